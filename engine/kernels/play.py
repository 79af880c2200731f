"""Play a list of fixtures."""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import float32, float64, int32

from leaguesweep.engine.arrays import LANES, Floats, Ints, Sides
from leaguesweep.engine.kernels.compiling import inlined, kernel
from leaguesweep.engine.kernels.elementary import ROUNDER, clamp, exp
from leaguesweep.engine.kernels.form import pick_form, rate_teams, rating
from leaguesweep.engine.kernels.goals import (
    MANY,
    USUAL,
    any_goals,
    count_terms,
    dixon_coles_blanks,
    lane_rate,
    many_goals,
    usual_goals,
)
from leaguesweep.engine.kernels.lanes import fma, full, mask_bits, view, where
from leaguesweep.engine.kernels.memory import load, prefetch, side_of, store
from leaguesweep.engine.kernels.picking import line_up
from leaguesweep.engine.kernels.stream import MAX_GOALS

FEW_LANES = 3  # are done sooner one by one


Rows = tuple[Floats, Floats]  # each [season]
Score = tuple[Ints, Ints]


@inlined
def count_usual(
    side: int,
    rates: Floats,
    luck: Floats,
    dependence: float,
    score: Score,
    series: Floats,
    high_runs: Ints,
    ahead: Rows,
) -> int:
    """One side's goals up to USUAL. It lists the runs of seasons that may have more, and gives their number.

    Short loops without branches overlap best in the processor. Meanwhile, the rows `ahead` come from memory.
    """
    goals, high = score[side], 0
    for s in range(0, len(luck), LANES):
        store(series, (0, s), exp(load(rates, (side, s))))
        store(series, (1, s), 1 / load(rates, (side, s)))
        prefetch(goals, (s,))
    for s in range(0, len(luck), LANES):
        prefetch(ahead[0], (s,))
        prefetch(ahead[1], (s,))
        left, inverse = fma(load(luck, (s,)), load(series, (0, s)), -1), load(series, (1, s))
        if side and dependence:
            blanks = dixon_coles_blanks(dependence, load(score[0], (s,)), load(rates, (0, s)), load(rates, (1, s)))
            count, left = usual_goals(left, inverse, blanks)
        else:
            count, left = usual_goals(left, inverse, 0)
        store(goals, (s,), count)
        store(series, (0, s), left)
        high_runs[high] = s
        high += mask_bits(view(left, int32) > -1) != 0
    return high


@inlined
def count_high(goals: Ints, series: Floats, high_runs: Ints, queue: Ints) -> int:
    """Go on up to MANY. The seasons that may have still more go into the queue, whose length it gives."""
    waiting = 0
    for s in high_runs:
        count, _ = count_terms(load(goals, (s,)), load(series, (0, s)), load(series, (1, s)), USUAL, MANY)
        store(goals, (s,), count)
        waiting = line_up(queue, waiting, s, mask_bits(count == MANY))
    return waiting


@inlined
def count_many(queue: Ints, waiting: int, side: int, log_rates: Floats, luck: Rows, score: Score) -> None:
    """Redo the counts of the seasons that are waiting in the queue."""
    store(queue, (waiting,), full(queue[waiting - 1], int32))
    for first in range(0, waiting, LANES):
        doubtful = (1 << min(waiting - first, LANES)) - 1
        if waiting - first > FEW_LANES:
            some = load(queue, (first,))
            counts = many_goals(load(log_rates, (side, some)), load(luck[side], (some,)))
            store(score[side], (some,), counts)
            doubtful &= mask_bits(counts < 0)
        while doubtful:
            s, doubtful = queue[first + trailing_zeros(doubtful)], doubtful & (doubtful - 1)
            count = any_goals(float64(log_rates[side, s]), float64(luck[side][s]))
            score[side][s] = min(count, MAX_GOALS)
            if side and score[0][s] == MAX_GOALS == score[1][s]:
                hosts = any_goals(float64(log_rates[0, s]), float64(luck[0][s]))
                score[0][s] -= hosts < count
                score[1][s] -= count < hosts


@kernel
def play_poisson(
    start: Floats,
    step: Floats,
    walks: Floats,
    uniforms: Floats,
    intercept: float,
    home_advantage: float,
    dependence: float,
    dates: Ints,
    home: Sides,
    away: Sides,
) -> Ints:
    seasons, picking = step.shape[1], home.ndim == 2
    goals, series = np.empty((2, len(dates), seasons), int32), np.empty((2, seasons), float32)
    log_rates, rates = np.empty_like(series), np.empty_like(series)
    queue, high_runs = np.empty(seasons + LANES, int32), np.empty(seasons // LANES, int32)
    # Where each season has its own teams, this holds the form in one date's matches, from `first` to `stop`.
    form, first, stop = np.empty((3, 2, len(step) // 2 if picking else 0, seasons), float32), 0, 0
    for match, date in enumerate(dates):
        if picking and match == stop:
            first = match
            while stop < len(dates) and dates[stop] == date and stop - first < form.shape[2]:
                stop += 1
            pick_form(start, step, walks, uniforms, date, (home[first:stop], away[first:stop]), form)
        row, score = match - first, (goals[0, match], goals[1, match])
        for side in range(2):
            own, other, base = (away, home, intercept) if side else (home, away, intercept + home_advantage)
            if picking:
                luck = ahead = form[2, 0, row], form[2, 1, row]  # there is nothing more to fetch
            else:
                i, j, coming = own[match], other[match], min(match + side, len(dates) - 1)
                luck = uniforms[date, home[match]], uniforms[date, away[match]]
                ahead = walks[dates[coming], 0, other[coming]], walks[dates[coming], 1, own[coming]]
            for s in range(0, seasons, LANES):
                attack = load(form, (0, side, row, s)) if picking else rating(start, step, walks, date, 0, i, s)
                defence = load(form, (1, 1 - side, row, s)) if picking else rating(start, step, walks, date, 1, j, s)
                store(log_rates, (side, s), attack - defence + base)
                store(rates, (side, s), lane_rate(attack - defence + base))
                prefetch(luck[side], (s,))
            high = count_usual(side, rates, luck[side], dependence, score, series, high_runs, ahead)
            waiting = count_high(score[side], series, high_runs[:high], queue)
            if waiting:
                count_many(queue, waiting, side, log_rates, luck, score)
    return goals


@kernel
def play_ordinal(
    start: Floats,
    step: Floats,
    walks: Floats,
    uniforms: Floats,
    intercept: float,
    home_advantage: float,
    dates: Ints,
    home: Sides,
    away: Sides,
) -> Ints:
    seasons = step.shape[1]
    wins = np.empty((2, len(dates), seasons), int32)
    margin, ratings = math.exp(intercept), np.empty_like(step)
    for match, date in enumerate(dates):
        if match == 0 or date != dates[match - 1]:
            rate_teams(start, step, walks, date, ratings)
        for s in range(0, seasons, LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            gap = load(ratings, (i, s)) - load(ratings, (j, s))
            luck = load(uniforms, (date, i, s))
            # gap + logit(luck) against plus and minus the intercept, without the logarithm.
            lead, rest = exp(clamp(gap + home_advantage, -40.0, 40.0)) * luck, 1 - luck
            store(wins, (0, match, s), where(lead > rest * margin, 1, 0))
            store(wins, (1, match, s), where(lead * margin < rest, 1, 0))
    return wins


@kernel
def play_matrix(start: Floats, uniforms: Floats, cuts: Floats, dates: Ints, home: Sides, away: Sides) -> Ints:
    teams, seasons = cuts.shape[1], start.shape[2]
    wins, flat = np.empty((2, len(dates), seasons), int32), cuts.reshape(2, -1)
    for match, date in enumerate(dates):
        for s in range(0, seasons, LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            pair = view(ROUNDER - fma(load(start, (0, i, s)), teams, load(start, (0, j, s))), int32) & 0xFFFF
            luck = load(uniforms, (date, i, s))
            store(wins, (0, match, s), where(luck < load(flat, (0, pair)), 0, 1))
            store(wins, (1, match, s), where(luck < load(flat, (1, pair)), 1, 0))
    return wins
