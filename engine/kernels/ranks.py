"""Add up results, and rank by keys."""

import numpy as np
from numpy import int8, int32, int64, uint8

from leaguesweep.engine.arrays import LANES, Floats, Ints, Key, Longs, Sides, Values
from leaguesweep.engine.kernels.compiling import inlined, kernel
from leaguesweep.engine.kernels.lanes import Lanes, cast, full, mask_bits, where
from leaguesweep.engine.kernels.memory import add, is_whole, load, side_of, store

KEY_BITS = 23  # which a lot needs


@kernel
def fill_cross_table(table: Values, home: Sides, away: Sides, goals: Ints) -> None:
    for match in range(len(home)):
        for s in range(0, goals.shape[2], LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            x, y = load(goals, (0, match, s)), load(goals, (1, match, s))
            if home.ndim == 1:
                add(table, (0, i, j, s), cast(x > y, table.dtype))
                add(table, (0, j, i, s), cast(x < y, table.dtype))
                add(table, (1, min(i, j), max(i, j), s), cast(x == y, table.dtype))
            else:  # each season's own entry costs most, so only the one that grows is touched
                first = where((x > y) | ((x == y) & (i < j)), i, j)
                add(table, (cast(x == y, uint8), first, first ^ i ^ j, s), full(1, table.dtype))


@inlined
def narrow_into(tile: Values, values: Values, s: int) -> None:
    """One run of lanes [team, lane], in a type of which a register holds more."""
    for team in range(len(values)):
        store(tile, (team, 0), cast(load(values, (team, s)), tile.dtype))


@kernel
def points_among(table: Values, level: Ints, win: int, draw: int, loss: int) -> Ints:
    teams, seasons = level.shape
    points, levels = np.empty_like(level), np.empty(level.shape, uint8)
    record = np.empty((3, seasons), table.dtype)
    for team in range(teams):
        for s in range(0, seasons, LANES):
            store(levels, (team, s), cast(load(level, (team, s)), uint8))
    for i in range(teams):
        record.fill(0)
        for j in range(teams):
            for s in range(0, seasons if i != j else 0, LANES):
                counts = load(levels, (j, s)) == load(levels, (i, s))
                add(record, (0, s), where(counts, load(table, (0, i, j, s)), 0))
                add(record, (1, s), where(counts, load(table, (1, min(i, j), max(i, j), s)), 0))
                if loss:
                    add(record, (2, s), where(counts, load(table, (0, j, i, s)), 0))
        for s in range(0, seasons, LANES):
            total = full(0, int32)
            for outcome, worth in enumerate((win, draw, loss)):
                total = total + cast(load(record, (outcome, s)), int32) * worth
            store(points, (i, s), total)
    return points


@kernel
def tally_goals(home: Sides, away: Sides, goals: Ints, level: Ints, at_home: bool, net: bool) -> Longs:
    totals = np.zeros(level.shape, int64)
    home_mask, net_mask = -int32(at_home), -int32(net)
    for match in range(len(home)):
        for s in range(0, level.shape[1], LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            x, y = load(goals, (0, match, s)), load(goals, (1, match, s))
            counts = load(level, (i, s)) == load(level, (j, s))
            host, guest = (x - (y & net_mask)) & home_mask, y - (x & net_mask)
            add(totals, (i, s), cast(where(counts, host, 0), int64))
            add(totals, (j, s), cast(where(counts, guest, 0), int64))
    return totals


@kernel
def tally_points(home: Sides, away: Sides, goals: Ints, level: Ints, win: int, draw: int, loss: int) -> Ints:
    totals = np.zeros_like(level)
    for s in range(0, level.shape[1], LANES):
        for match in range(len(home)):
            i, j = side_of(home, match, s), side_of(away, match, s)
            x, y = load(goals, (0, match, s)), load(goals, (1, match, s))
            counts, not_won = load(level, (i, s)) == load(level, (j, s)), where(x == y, draw, loss)
            add(totals, (i, s), where(counts, where(x > y, win, not_won), 0))
            add(totals, (j, s), where(counts, where(x < y, win, not_won), 0))
    return totals


@kernel
def tally_opponents(home: Sides, away: Sides, goals: Ints, values: Longs, win: int, draw: int, loss: int) -> Longs:
    totals = np.zeros_like(values)
    for s in range(0, values.shape[1], LANES):
        for match in range(len(home)):
            i, j = side_of(home, match, s), side_of(away, match, s)
            x, y = load(goals, (0, match, s)), load(goals, (1, match, s))
            not_won = where(x == y, draw, loss)
            add(totals, (i, s), load(values, (j, s)) * cast(where(x > y, win, not_won), int64))
            add(totals, (j, s), load(values, (i, s)) * cast(where(x < y, win, not_won), int64))
    return totals


@inlined
def count_higher(values: Values, s: int, counts: Ints, at: int, start: Lanes) -> None:
    """In one run of lanes: for each team, `start` plus the teams with a higher value."""
    for i in range(len(values)):
        own, ahead = load(values, (i, s)), start
        for j in range(len(values)):
            ahead = ahead - where(load(values, (j, s)) > own, -1, 0)
        store(counts, (i, at), ahead)


@kernel
def rank(key: Floats) -> Ints:
    places = np.empty(key.shape, int32)
    for s in range(0, key.shape[1], LANES):
        count_higher(key, s, places, s, full(0, int32))
    return places


@inlined
def condense(values: Values, s: int, limit: int, gaps: Ints) -> Lanes:
    """Whole numbers from 0 to the limit that rise as one run of values falls. Returns its lowest value."""
    low = high = load(values, (0, s))
    for team in range(1, len(values)):
        own = load(values, (team, s))
        low, high = where(own < low, own, low), where(own > high, own, high)
    if is_whole(values) and not mask_bits((high - low > limit) | (high - low < 0)):
        for team in range(len(values)):
            store(gaps, (team, 0), cast(high - load(values, (team, s)), int32))
    else:
        count_higher(values, s, gaps, 0, full(0, int32))
    return low


@kernel
def refine(level: Ints, key: Key) -> Ints:
    """Both go into one number, so that a pair of teams takes one comparison."""
    teams, seasons = level.shape
    finer, merit, behind = np.empty_like(level), np.empty((teams, LANES), int32), np.empty((teams, LANES), int32)
    for s in range(0, seasons, LANES):
        top = condense(level, s, 0xFF, merit)
        condense(key, s, (1 << KEY_BITS) - 1, behind)
        for team in range(teams):
            store(merit, (team, 0), (load(merit, (team, 0)) << KEY_BITS) - load(behind, (team, 0)))
        count_higher(merit, 0, finer, s, top)
    return finer


@inlined
def opposed_pairs(one: Values, other: Values, s: int, counter: type) -> Lanes:
    """`counter` is an integer type as wide as the values."""
    pairs = full(0, int32)
    for i in range(len(one)):
        x, y, own = load(one, (i, s)), load(other, (i, s)), full(0, counter)
        for j in range(i):
            own = own + cast((load(one, (j, s)) < x) ^ (load(other, (j, s)) < y), counter)
        pairs = pairs + cast(own, int32)
    return pairs


@kernel
def discordant_pairs(one: Floats, other: Floats) -> Ints:
    pairs = np.empty(one.shape[1], int32)
    for s in range(0, len(pairs), LANES):
        store(pairs, (s,), opposed_pairs(one, other, s, int32))
    return pairs


@kernel
def disagreement(one: Ints, other: Ints) -> Ints:
    teams, seasons = one.shape
    found, ones, others = np.empty((3, seasons), int32), np.empty((teams, LANES), int8), np.empty((teams, LANES), int8)
    for s in range(0, seasons, LANES):
        narrow_into(ones, one, s)
        narrow_into(others, other, s)
        distance, leader = full(0, int32), full(0, int8)
        for i in range(teams):
            x, y = load(ones, (i, 0)), load(others, (i, 0))
            distance, leader = distance + cast(where(x > y, x - y, y - x), int32), where(x == 0, y, leader)
        for row, values in enumerate((opposed_pairs(ones, others, 0, int8), distance, cast(leader, int32))):
            store(found, (row, s), values)
    return found


@kernel
def add_in_turn(sums: Longs, first: int, values: Longs) -> None:
    turn = first % len(sums)
    for value in values:
        sums[turn] += value
        turn = turn + 1 if turn + 1 < len(sums) else 0
