"""Play a bracket, a round at a time."""

from dataclasses import dataclass

import numpy as np

from leaguesweep.engine.arrays import Ints, Sides, in_order, swapped
from leaguesweep.engine.entrants import Entrants
from leaguesweep.engine.formats.brackets import Bracket, Feed, Redraw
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
    level = seeds.astype(np.int32)
    best_first = source.kernels.pick(seeds, source.kernels.order_of(source.kernels.refine(level, level)))
    return np.array([best_first[: pairs.shape[1]], best_first[pairs.shape[1] :][::-1]])


def play_bracket(bracket: Bracket, entrants: Entrants, slots: Sides) -> Finish:
    """`slots[slot, season]` has the seed that each `Feed("seed", slot)` brings."""
    source, before, dates = entrants.source, entrants.before, entrants.dates
    teams = before.order[entrants.places] if before else source.knockout_order(bracket)
    size, ties = len(slots), len(bracket.ties)
    first_row = {"seed": 0, "winner": size, "loser": size + ties}
    seeds = np.empty((size + 2 * ties, slots.shape[1]), np.uint8)  # that each feed brings
    seeds[:size], known_on = slots, np.zeros(len(seeds), np.int32)

    def row(feed: Feed) -> int:
        return first_row[feed.source] + feed.number

    played: list[Matches] = []
    ties_so_far, pairs = 0, seeds[None, :0]
    for round in bracket.rounds:
        count, days, dates = len(round.pairs), dates[: round.tie.rounds], dates[round.tie.rounds :]
        unbeaten, pairs = pairs[0], seeds[[[row(feed) for feed in side] for side in zip(*round.pairs, strict=True)]]
        needed = pairs[0] != unbeaten if round.if_needed else None
        if round.redraw:
            pairs = redrawn(pairs, round.redraw, entrants, int(days[0]))
        pairs = source.as_paired(pairs, teams)
        high, low = pairs.min(axis=0), pairs.max(axis=0)
        sides = source.kernels.pick(teams, high), source.kernels.pick(teams, low)
        upset, legs = source.decide_ties(
            round.tie, days, *sides, entrants.are_seeded and round.redraw != "lots", needed
        )
        if needed is not None:
            upset = np.where(needed, upset, low == unbeaten)
        played += legs
        for name, found in zip(("winner", "loser"), swapped(high, low, upset), strict=True):
            start = first_row[name] + ties_so_far
            seeds[start : start + count], known_on[start : start + count] = found, days[-1]
        ties_so_far += count

    rows, sizes = [row(feed) for feeds in bracket.finish for feed in feeds], [*map(len, bracket.finish)]
    ahead = np.repeat(np.cumsum([0, *sizes[:-1]], dtype=np.int32), sizes)
    level = np.empty(slots.shape, np.int32)
    source.kernels.put(level, seeds[rows], np.repeat(ahead[:, None], slots.shape[1], axis=1))
    if before or source.is_numbered_by_lot:  # the seeding list breaks no tie: the stage's rules and lots will
        level = source.kernels.refine(level, -in_order(*slots.shape).astype(np.int32))
    return Finish(teams, level, np.maximum.accumulate(known_on[rows][::-1])[::-1], played)
