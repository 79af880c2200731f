"""Play a bracket, a round at a time."""

from dataclasses import dataclass

import numpy as np

from leaguesweep.engine.arrays import Ints, Sides, is_in_order, swapped
from leaguesweep.engine.entrants import Entrants
from leaguesweep.engine.formats.brackets import Bracket, Redraw
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.matches import Matches


@dataclass(frozen=True, eq=False)
class Finish:
    """A group's `teams` [seed, season] with their levels in it, and the matches that gave them.

    `last_dates` says when each place is settled, and with it all those below.
    """

    teams: Sides
    level: Ints
    last_dates: Ints
    matches: list[Matches]


def redrawn(pairs: Sides, redraw: Redraw, entrants: Entrants, date: int) -> Sides:
    """Of seeds [side, tie, season]."""
    source, seeds = entrants.source, pairs.reshape(-1, pairs.shape[-1])
    if redraw == "lots":
        purpose = Purpose.OPEN_DRAW.numbered(date)
        return source.shuffled(seeds, [len(seeds)], purpose, entrants.places.start).reshape(pairs.shape)
    best_first = source.kernels.pick(seeds, source.kernels.order_of(source.kernels.rank(-seeds.astype(np.float32))))
    return np.array([best_first[: pairs.shape[1]], best_first[pairs.shape[1] :][::-1]])


def play_bracket(bracket: Bracket, entrants: Entrants, slots: Sides) -> Finish:
    """`slots[slot, season]` has the seed that each `Feed("seed", slot)` brings."""
    source, kernels, before, dates = entrants.source, entrants.source.kernels, entrants.before, entrants.dates
    teams = before.order[entrants.places] if before else source.knockout_order(bracket)
    size, ties, rows = len(slots), len(bracket.ties), bracket.rows
    seeds = np.empty((size + 2 * ties, slots.shape[1]), np.uint8)  # that each feed brings
    seeds[:size] = slots
    played: list[Matches] = []
    winners, pairs = size, seeds[None, :0]
    for round, feeds in zip(bracket.rounds, rows.rounds, strict=True):
        count, days, dates = len(round.pairs), dates[: round.tie.rounds], dates[round.tie.rounds :]
        unbeaten, pairs = pairs[0], seeds[feeds]
        needed = pairs[0] != unbeaten if round.if_needed else None
        if round.redraw and round is not bracket.rounds[-1]:
            pairs = redrawn(pairs, round.redraw, entrants, int(days[0]))
        pairs = source.as_paired(pairs, teams, int(days[0]))
        high, low = np.minimum(*pairs), np.maximum(*pairs)
        higher, lower = (high, low) if is_in_order(teams) else (kernels.pick(teams, high), kernels.pick(teams, low))
        seeded = entrants.are_seeded and round.redraw != "lots"
        upset, legs = source.decide_ties(round.tie, days, higher, lower, seeded, needed)
        if needed is not None:
            upset = np.where(needed, upset, low == unbeaten)
        losers = winners + ties
        seeds[winners : winners + count], seeds[losers : losers + count] = swapped(high, low, upset)
        played += legs
        winners += count

    level = np.empty(slots.shape, np.int32)
    kernels.put(level, seeds[rows.finish], np.repeat(rows.levels[:, None], slots.shape[1], axis=1))
    if before:  # the seeding list breaks no tie, unless the stage's rules say so
        level = kernels.refine_by_number(level)
    return Finish(teams, level, entrants.dates[rows.last_rounds], played)
