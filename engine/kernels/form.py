"""The teams' form on a date: their ratings after drift, and their fortune."""

import numpy as np
from numpy import float32

from leaguesweep.engine.arrays import LANES, Bytes, Floats, Ints, Sides
from leaguesweep.engine.kernels.compiling import helper, inlined, kernel
from leaguesweep.engine.kernels.fours import pick_fours, store_fours
from leaguesweep.engine.kernels.lanes import Lanes, fma, where
from leaguesweep.engine.kernels.memory import load, prefetch, side_of, store

RUNS_AT_ONCE = 13


@inlined
def rating(start: Floats, step: Floats, walks: Floats, date: int, kind: int, team: Lanes, s: int) -> Lanes:
    return fma(load(step, (team, s)), load(walks, (date, kind, team, s)), load(start, (kind, team, s)))


@helper
def rate_teams(start: Floats, step: Floats, walks: Floats, date: int, ratings: Floats) -> None:
    """Everyone's attack on one date. Where each season picks its own teams, it then picks from one row, not three."""
    for team in range(len(step)):
        for s in range(0, step.shape[1], LANES):
            store(ratings, (team, s), rating(start, step, walks, date, 0, team, s))


@helper
def pick_form(
    start: Floats, step: Floats, walks: Floats, uniforms: Floats, date: int, sides: tuple[Sides, ...], form: Floats
) -> None:
    """Fill `form[attack, defence or uniform; side, row, season]`, where each season has its own teams.

    It takes some runs of seasons at a time: enough to read memory in long strips, but few enough for the cache.
    """
    teams, seasons = step.shape
    tiles = np.empty((RUNS_AT_ONCE, teams, 4, LANES), float32)
    for first in range(0, seasons, RUNS_AT_ONCE * LANES):
        runs = range(first, min(first + RUNS_AT_ONCE * LANES, seasons), LANES)
        for team in range(teams):
            for run, s in enumerate(runs):
                attack = rating(start, step, walks, date, 0, team, s)
                defence = rating(start, step, walks, date, 1, team, s)
                uniform = load(uniforms, (date, team, s))
                store_fours(tiles[run], team, (attack, defence, uniform, uniform))
                prefetch(uniforms, (date, team + 1, s))
                for kind in range(2):
                    prefetch(walks, (date, kind, team + 1, s))
        for side in range(len(sides)):
            for run, s in enumerate(runs):
                for row in range(len(sides[side])):
                    picked = pick_fours(tiles[run], load(sides[side], (row, s)))
                    for kind in range(3):
                        store(form, (kind, side, row, s), picked[kind])


@kernel
def side_on_the_day(start: Floats, step: Floats, walks: Floats, uniforms: Floats, dates: Ints, side: Sides) -> Floats:
    found = np.empty((3, len(dates), step.shape[1]), float32)
    for match, date in enumerate(dates):
        for s in range(0, step.shape[1], LANES):
            team = side_of(side, match, s)
            for kind in range(2):
                store(found, (kind, match, s), rating(start, step, walks, date, kind, team, s))
            store(found, (2, match, s), load(uniforms, (date, team, s)))
    return found


@kernel
def teams_on_the_day(start: Floats, step: Floats, walks: Floats, uniforms: Floats, date: int, teams: Sides) -> Floats:
    form = np.empty((3, 1, *teams.shape), float32)
    pick_form(start, step, walks, uniforms, date, (teams,), form)
    return form.reshape((3, *teams.shape))


@kernel
def shift_ratings(start: Floats, idle: Bytes, attack: float, defence: float) -> Floats:
    shifted = np.empty_like(start)
    for kind, shift in enumerate((attack, defence)):
        for team in range(len(idle)):
            for s in range(0, idle.shape[1], LANES):
                own = load(start, (kind, team, s))
                store(shifted, (kind, team, s), where(load(idle, (team, s)) > 0, own + shift, own))
    return shifted
