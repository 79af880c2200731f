"""Add up results, and rank by keys."""

import numpy as np
from numpy import int32, int64

from leaguesweep.engine.arrays import LANES, ONE_WIN, Floats, Ints, Key, Longs, Sides
from leaguesweep.engine.kernels.compiling import kernel
from leaguesweep.engine.kernels.lanes import full, view, where, widen
from leaguesweep.engine.kernels.memory import add, load, side_of, store


@kernel
def cross_table(home: Sides, away: Sides, goals: Ints, teams: int) -> Ints:
    seasons = goals.shape[2]
    table = np.zeros((teams, teams, seasons), int32)
    for match in range(len(home)):
        for s in range(0, seasons, LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            x, y = load(goals, (0, match, s)), load(goals, (1, match, s))
            drawn = where(x == y, 1, 0)
            add(table, (i, j, s), where(x > y, ONE_WIN, drawn))
            add(table, (j, i, s), where(x < y, ONE_WIN, drawn))
    return table


@kernel
def points_among(table: Ints, level: Ints, win: int, draw: int) -> Ints:
    teams, seasons = level.shape
    points = np.empty_like(level)
    for i in range(teams):
        for s in range(0, seasons, LANES):
            own_level, record = load(level, (i, s)), full(0, int32)
            for j in range(teams):
                record = record + where(load(level, (j, s)) == own_level, load(table, (i, j, s)), 0)
            store(points, (i, s), (record >> 16) * win + (record & 0xFFFF) * draw)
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
            add(totals, (i, s), widen(where(counts, host, 0), int64))
            add(totals, (j, s), widen(where(counts, guest, 0), int64))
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
            add(totals, (i, s), load(values, (j, s)) * widen(where(x > y, win, not_won), int64))
            add(totals, (j, s), load(values, (i, s)) * widen(where(x < y, win, not_won), int64))
    return totals


@kernel
def rank(key: Floats) -> Ints:
    places = np.empty(key.shape, int32)
    for s in range(0, key.shape[1], LANES):
        for i in range(len(key)):
            own, ahead = load(key, (i, s)), full(0, int32)
            for j in range(len(key)):
                ahead = ahead - where(load(key, (j, s)) > own, -1, 0)
            store(places, (i, s), ahead)
    return places


@kernel
def refine(level: Ints, key: Key) -> Ints:
    teams, seasons = level.shape
    finer = np.empty_like(level)
    for s in range(0, seasons, LANES):
        top = load(level, (0, s))
        for i in range(1, teams):
            top = where(load(level, (i, s)) < top, load(level, (i, s)), top)
        for i in range(teams):
            own_level, own_key, ahead = load(level, (i, s)), load(key, (i, s)), top
            for j in range(teams):
                # A higher key is worth one level, which is just enough to pass a team that was level.
                rival = load(level, (j, s)) + where(load(key, (j, s)) > own_key, -1, 0)
                ahead = ahead - where(rival < own_level, -1, 0)
            store(finer, (i, s), ahead)
    return finer


@kernel
def discordant_pairs(one: Ints | Floats, other: Ints | Floats) -> Ints:
    teams, seasons = one.shape
    pairs = np.empty(seasons, int32)
    for s in range(0, seasons, LANES):
        count = full(0, int32)
        for i in range(teams):
            x, y = load(one, (i, s)), load(other, (i, s))
            for j in range(i):
                # Adding 0 takes the sign off a -0.0.
                signs = view(load(one, (j, s)) - x + 0, int32) ^ view(load(other, (j, s)) - y + 0, int32)
                count = count - (signs >> 31)
        store(pairs, (s,), count)
    return pairs
