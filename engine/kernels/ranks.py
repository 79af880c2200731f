"""Rank by keys, and compare rankings."""

import numpy as np
from numpy import float32, int8, int32

from leaguesweep.engine.arrays import LANES, Floats, Ints, Key, Values
from leaguesweep.engine.kernels.compiling import inlined, kernel
from leaguesweep.engine.kernels.lanes import Lanes, cast, full, mask_bits, view, where
from leaguesweep.engine.kernels.memory import is_whole, load, prefetch, store

KEY_BITS = 23  # which a lot needs; they leave 8 for the level


@inlined
def count_lower(values: Values, s: int, counts: Ints, at: int, start: Lanes) -> None:
    """In one run of lanes: for each team, `start` plus the teams with a lower value. x86 counts higher ones slower."""
    for i in range(len(values)):
        own, lower = load(values, (i, s)), start
        for j in range(len(values)):
            lower = lower - where(own > load(values, (j, s)), -1, 0)
        store(counts, (i, at), lower)


@kernel
def rank(key: Floats) -> Ints:
    places, negated = np.empty(key.shape, int32), np.empty((len(key), LANES), float32)
    for s in range(0, key.shape[1], LANES):
        for team in range(len(key)):
            store(negated, (team, 0), 0 - load(key, (team, s)))
        count_lower(negated, 0, places, s, full(0, int32))
    return places


@inlined
def extremes(values: Values, s: int) -> tuple[Lanes, Lanes]:
    low = high = load(values, (0, s))
    for team in range(1, len(values)):
        own = load(values, (team, s))
        low, high = where(own < low, own, low), where(own > high, own, high)
    return low, high


@inlined
def fits(span: Lanes, bits: int) -> bool:
    """A span that has overflowed is negative."""
    return not mask_bits((span > (1 << bits) - 1) | (span < 0))


@kernel
def refine(level: Ints, key: Key) -> Ints:
    """Both go into one number, so that a pair of teams takes one comparison. If they do not fit, their ranks do."""
    teams, seasons = level.shape
    finer, lag, beaten = np.empty_like(level), np.empty((teams, LANES), int32), np.empty((teams, LANES), int32)
    for s in range(0, seasons, LANES):
        (low, high), (top, bottom) = extremes(key, s), extremes(level, s)
        if is_whole(key) and fits(high - low, KEY_BITS) and fits(bottom - top, 31 - KEY_BITS):
            for team in range(teams):
                levels_down = load(level, (team, s)) - top
                store(lag, (team, 0), (levels_down << KEY_BITS) + cast(high - load(key, (team, s)), int32))
                prefetch(key, (team, s + LANES))
                prefetch(level, (team, s + LANES))
                prefetch(finer, (team, s))
        else:
            count_lower(level, s, lag, 0, full(0, int32))
            count_lower(key, s, beaten, 0, full(0, int32))
            for team in range(teams):
                store(lag, (team, 0), (load(lag, (team, 0)) << KEY_BITS) - load(beaten, (team, 0)))
        count_lower(lag, 0, finer, s, top)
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
        prefetch(values, (team, s + LANES))


@kernel
def refine_by_number(level: Ints) -> Ints:
    places, levels = np.empty_like(level), np.empty((len(level), LANES), int8)
    for s in range(0, level.shape[1], LANES):
        narrow_into(levels, level, s)
        for i in range(len(level)):
            own = place = load(levels, (i, 0))
            for j in range(i):
                place = place + cast(load(levels, (j, 0)) == own, int8)
            store(places, (i, s), cast(place, int32))
            prefetch(places, (i, s + LANES))
    return places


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
