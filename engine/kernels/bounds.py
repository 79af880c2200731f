"""Who is sure to finish above whom, from the fewest and the most points that each team can reach."""

import numpy as np
from numpy import int8, int32, uint8

from leaguesweep.engine.arrays import AS_THEY_STAND, BY_POINTS, LANES, Bytes, Ints, Sides
from leaguesweep.engine.kernels.compiling import kernel
from leaguesweep.engine.kernels.lanes import cast, full, where
from leaguesweep.engine.kernels.memory import add, load, prefetch, side_of, store
from leaguesweep.engine.kernels.ranks import narrow_into

NO_LIMIT = np.iinfo(int32).max


@kernel
def settle_points(bounds: Ints, home: Sides, away: Sides, goals: Ints, to_win: int, to_draw: int) -> None:
    for match in range(len(home)):
        for side, teams in enumerate((home, away)):
            for s in range(0, bounds.shape[2], LANES):
                team = side_of(teams, match, s)
                own, other = load(goals, (side, match, s)), load(goals, (1 - side, match, s))
                earned = where(own > other, to_win, where(own == other, to_draw, 0))
                add(bounds, (0, team, s), earned)
                add(bounds, (1, team, s), earned - to_win)


@kernel
def sure_above(level: Ints, least: Ints, most: Ints) -> Bytes:
    teams, seasons = level.shape
    above, levels = np.empty((teams, teams, seasons), uint8), np.empty((teams, LANES), int8)
    mosts = np.empty((teams, LANES), int32)
    for s in range(0, seasons, LANES):
        narrow_into(levels, level, s)
        narrow_into(mosts, most, s)
        for i in range(teams):
            own_level, own_least = load(levels, (i, 0)), load(least, (i, s))
            for j in range(teams):
                # Being out of reach on points is worth one level.
                rival = own_level - cast(own_least > load(mosts, (j, 0)), int8)
                store(above, (i, j, s), cast(rival < load(levels, (j, 0)), uint8))
                prefetch(above, (i, j, s + 2 * LANES))
    return above


@kernel
def reach(above: Bytes) -> Bytes:
    teams, _, seasons = above.shape
    places = np.zeros((2, teams, seasons), uint8)
    places[1].fill(teams - 1)
    for i in range(teams):
        for j in range(teams):
            for s in range(0, seasons, LANES):
                add(places, (0, j, s), load(above, (i, j, s)))
                add(places, (1, i, s), 0 - load(above, (i, j, s)))
    return places


@kernel
def between_lines(places: Bytes, lines: Bytes) -> Bytes:
    found: Bytes = np.empty_like(places[0])
    for i in range(len(found)):
        for s in range(0, found.shape[1], LANES):
            best, worst, is_between = load(places, (0, i, s)), load(places, (1, i, s)), full(1, uint8)
            for line in lines:
                is_between = where((best < line) ^ (worst < line), 0, is_between)
            store(found, (i, s), is_between)
    return found


@kernel
def through_stage(above: Bytes, places: Bytes, groups: Ints, carried: Ints) -> tuple[Bytes, Ints]:
    """i is clear of j in a group if its floor is above j's ceiling. A team that cannot join it is clear of all."""
    teams, _, seasons = above.shape
    sure, bounds, yes = np.empty_like(above), np.empty((2, teams, seasons), int32), full(1, uint8)
    floors, ceilings = np.empty((len(groups), teams, LANES), int32), np.empty((len(groups), teams, LANES), int32)
    spans = np.empty((2, teams, LANES), uint8)
    for s in range(0, seasons, LANES):
        for i in range(teams):
            best, worst = load(places, (0, i, s)), load(places, (1, i, s))
            fewest, most = full(NO_LIMIT, int32), full(-NO_LIMIT, int32)
            top_group = bottom_group = full(0, uint8)
            for g, (start, stop, ranking, all_lost, all_won) in enumerate(groups):
                may_join, by_points = (best < stop) ^ (worst < start), int32(ranking == BY_POINTS)
                own = min(g, len(carried) - 1)
                low, high = load(carried, (own, 0, i, s)) + all_lost, load(carried, (own, 1, i, s)) + all_won
                fewest = where(may_join & (low < fewest), low, fewest)
                most = where(may_join & (high > most), high, most)
                top_group = top_group + where(best < stop, 0, yes)
                bottom_group = bottom_group + where(worst < stop, 0, yes)
                store(floors, (g, i, 0), where(may_join, low & -by_points, NO_LIMIT))
                store(ceilings, (g, i, 0), where(may_join, high & -by_points, -NO_LIMIT))
            store(bounds, (0, i, s), fewest)
            store(bounds, (1, i, s), most)
            store(spans, (0, i, 0), top_group)
            store(spans, (1, i, 0), bottom_group)
        for i in range(teams):
            for j in range(teams):
                may_swap = load(spans, (1, i, 0)) > load(spans, (0, j, 0))
                store(sure, (i, j, s), where(may_swap, load(above, (i, j, s)), yes))
                prefetch(above, (i, j, s + 2 * LANES))
                prefetch(sure, (i, j, s + 2 * LANES))
            for g in range(len(groups)):
                floor, stands = load(floors, (g, i, 0)), uint8(groups[g, 2] == AS_THEY_STAND)
                for j in range(teams):
                    holds = cast(floor > load(ceilings, (g, j, 0)), uint8) | (load(above, (i, j, s)) & stands)
                    store(sure, (i, j, s), load(sure, (i, j, s)) & holds)
    return sure, bounds
