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
        for s in range(0, bounds.shape[2], LANES):
            for side, teams in enumerate((home, away)):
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
    teams, _, seasons = above.shape
    sure, bounds, yes = np.empty_like(above), np.empty((2, teams, seasons), int32), full(1, uint8)
    joins, spans = np.empty((len(groups), teams, LANES), uint8), np.empty((2, teams, LANES), uint8)
    for s in range(0, seasons, LANES):
        for i in range(teams):
            best, worst = load(places, (0, i, s)), load(places, (1, i, s))
            fewest, most = full(NO_LIMIT, int32), full(-NO_LIMIT, int32)
            top_group, bottom_group = full(0, uint8), full(0, uint8)
            for g, (start, stop, _, all_lost, all_won) in enumerate(groups):
                may_join = (best < stop) ^ (worst < start)
                low, high = load(carried, (g, 0, i, s)) + all_lost, load(carried, (g, 1, i, s)) + all_won
                fewest, most = (
                    where(may_join & (low < fewest), low, fewest),
                    where(may_join & (high > most), high, most),
                )
                top_group, bottom_group = (
                    top_group + where(best < stop, 0, yes),
                    bottom_group + where(worst < stop, 0, yes),
                )
                store(joins, (g, i, 0), where(may_join, yes, 0))
            store(bounds, (0, i, s), fewest)
            store(bounds, (1, i, s), most)
            store(spans, (0, i, 0), top_group)
            store(spans, (1, i, 0), bottom_group)
        for i in range(teams):
            for j in range(teams):
                stays = where(load(spans, (1, i, 0)) > load(spans, (0, j, 0)), load(above, (i, j, s)), yes)
                for g in range(len(groups)):
                    holds = load(above, (i, j, s)) & uint8(groups[g, 2] == AS_THEY_STAND)
                    if groups[g, 2] == BY_POINTS:
                        lead = load(carried, (g, 0, i, s)) - load(carried, (g, 1, j, s))
                        holds = where(lead > groups[g, 4] - groups[g, 3], yes, 0)
                    stays = stays & (holds | ((load(joins, (g, i, 0)) & load(joins, (g, j, 0))) ^ 1))
                store(sure, (i, j, s), stays)
    return sure, bounds
