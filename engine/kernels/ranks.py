"""Rank by keys, and compare rankings."""

import numpy as np
from numpy import float32, int8, int32

from leaguesweep.engine.arrays import LANES, Floats, Ints, Key, Values
from leaguesweep.engine.kernels.compiling import inlined, kernel
from leaguesweep.engine.kernels.lanes import Lanes, cast, full, mask_bits, view, where
from leaguesweep.engine.kernels.memory import is_whole, load, prefetch, store

KEY_BITS = 23  # which a lot needs; they leave 8 for the level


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
def condense(key: Key, s: int, gaps: Ints, bits: int) -> Lanes:
    """Fill in whole numbers of so many bits that rise as one run of keys falls, and give the lowest key."""
    low = high = load(key, (0, s))
    for team in range(1, len(key)):
        own = load(key, (team, s))
        low, high = where(own < low, own, low), where(own > high, own, high)
    if is_whole(key) and not mask_bits((high - low > (1 << bits) - 1) | (high - low < 0)):
        for team in range(len(key)):
            store(gaps, (team, 0), cast(high - load(key, (team, s)), int32))
    else:
        count_higher(key, s, gaps, 0, full(0, int32))
    return low


@kernel
def refine(level: Ints, key: Key) -> Ints:
    """Both go into one number, so that a pair of teams takes one comparison."""
    teams, seasons = level.shape
    finer, merit = np.empty_like(level), np.empty((teams, LANES), int32)
    depth = np.empty_like(merit)
    for s in range(0, seasons, LANES):
        condense(key, s, merit, KEY_BITS)
        top = condense(level, s, depth, 31 - KEY_BITS)
        for team in range(teams):
            store(merit, (team, 0), (load(depth, (team, 0)) << KEY_BITS) - load(merit, (team, 0)))
            prefetch(key, (team, s + LANES))
            prefetch(level, (team, s + LANES))
            prefetch(finer, (team, s))
        count_higher(merit, 0, finer, s, top)
    return finer


@kernel
def is_settled(level: Ints) -> bool:
    teams, seasons = level.shape
    for s in range(0, seasons, LANES):
        total = full(0, int32)
        for team in range(teams):
            total = total + load(level, (team, s))
        if mask_bits(total < teams * (teams - 1) // 2):
            return False
    return True


@inlined
def narrow_into(tile: Values, values: Values, s: int) -> None:
    """One run of lanes as [team, lane], in a type of which a register may hold more. Adding 0 clears a -0.0."""
    for team in range(len(values)):
        store(tile, (team, 0), cast(load(values, (team, s)), tile.dtype) + 0)


@inlined
def opposed_pairs(one: Values, other: Values, counter: type) -> Lanes:
    """In two tiles. `counter` is an integer type as wide as their values."""
    pairs = full(0, int32)
    for i in range(len(one)):
        x, y, own = load(one, (i, 0)), load(other, (i, 0)), full(0, counter)
        for j in range(i):
            signs = view(load(one, (j, 0)) - x, counter) ^ view(load(other, (j, 0)) - y, counter)
            own = own + cast(signs < 0, counter)
        pairs = pairs + cast(own, int32)
    return pairs


@kernel
def discordant_pairs(one: Floats, other: Floats) -> Ints:
    pairs, ones = np.empty(one.shape[1], int32), np.empty((len(one), LANES), float32)
    others = np.empty_like(ones)
    for s in range(0, len(pairs), LANES):
        narrow_into(ones, one, s)
        narrow_into(others, other, s)
        store(pairs, (s,), opposed_pairs(ones, others, int32))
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
        for row, values in enumerate((opposed_pairs(ones, others, int8), distance, cast(leader, int32))):
            store(found, (row, s), values)
    return found
