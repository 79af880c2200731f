"""Add up results."""

import numpy as np
from numpy import int8, int32, int64, uint8

from leaguesweep.engine.arrays import LANES, Bytes, Ints, Longs, Sides, Values
from leaguesweep.engine.kernels.compiling import inlined, kernel
from leaguesweep.engine.kernels.elementary import clamp
from leaguesweep.engine.kernels.lanes import Lanes, cast, full, where
from leaguesweep.engine.kernels.memory import add, load, side_of, store


@inlined
def lead_in(goals: Ints, match: int, s: int) -> Lanes:
    """The host's, as far as a byte holds it."""
    return cast(clamp(load(goals, (0, match, s)) - load(goals, (1, match, s)), -128, 127), int8)


@kernel
def fill_cross_table(table: Values, home: Sides, away: Sides, goals: Ints) -> None:
    for match in range(len(home)):
        if home.ndim == 1:
            host, guest = home[match], away[match]
            for s in range(0, goals.shape[2], LANES):
                lead = lead_in(goals, match, s)
                add(table, (0, host, guest, s), cast(lead > 0, table.dtype))
                add(table, (0, guest, host, s), cast(lead < 0, table.dtype))
                add(table, (1, min(host, guest), max(host, guest), s), cast(lead == 0, table.dtype))
        else:  # each season's own entry costs most, so only the one that grows is touched
            for s in range(0, goals.shape[2], LANES):
                i, j, lead = load(home, (match, s)), load(away, (match, s)), lead_in(goals, match, s)
                first = where((lead > 0) | ((lead == 0) & (i < j)), i, j)
                add(table, (cast(lead == 0, uint8), first, first ^ i ^ j, s), full(1, table.dtype))


@kernel
def record_among(table: Values, level: Ints, with_losses: bool) -> Values:
    teams, seasons = level.shape
    record, levels = np.zeros((2 + with_losses, teams, seasons), table.dtype), np.empty(level.shape, uint8)
    for team in range(teams):
        for s in range(0, seasons, LANES):
            store(levels, (team, s), cast(load(level, (team, s)), uint8))
    for i in range(teams):
        for j in range(teams):
            for s in range(0, seasons if i != j else 0, LANES):
                counts = load(levels, (j, s)) == load(levels, (i, s))
                add(record, (0, i, s), where(counts, load(table, (0, i, j, s)), 0))
                add(record, (1, i, s), where(counts, load(table, (1, min(i, j), max(i, j), s)), 0))
                if with_losses:
                    add(record, (2, i, s), where(counts, load(table, (0, j, i, s)), 0))
    return record


@kernel
def points_for(record: Values, win: int, draw: int, loss: int) -> Ints:
    _, teams, seasons = record.shape
    points = np.empty((teams, seasons), int32)
    for team in range(teams):
        for s in range(0, seasons, LANES):
            total = cast(load(record, (0, team, s)), int32) * win + cast(load(record, (1, team, s)), int32) * draw
            store(points, (team, s), total + cast(load(record, (2, team, s)), int32) * loss if loss else total)
    return points


@kernel
def tally_goals(totals: Values, home: Sides, away: Sides, goals: Ints, level: Ints, at_home: bool, net: bool) -> None:
    home_mask, net_mask = -int32(at_home), -int32(net)
    for match in range(len(home)):
        for s in range(0, level.shape[1], LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            x, y = load(goals, (0, match, s)), load(goals, (1, match, s))
            host, guest = (x - (y & net_mask)) & home_mask, y - (x & net_mask)
            if len(level) > 1:
                counts = load(level, (i, s)) == load(level, (j, s))
                host, guest = where(counts, host, 0), where(counts, guest, 0)
            add(totals, (i, s), cast(host, totals.dtype))
            add(totals, (j, s), cast(guest, totals.dtype))


@inlined
def flag_of(flags: Bytes, match: int, s: int) -> Lanes:
    return cast(full(0, uint8) + side_of(flags, match, s), int32)


@kernel
def total_scores(goals: Ints, played: Bytes) -> tuple[Ints, Longs]:
    draws, scored = np.zeros(goals.shape[2], int32), np.zeros(goals.shape[2], int64)
    for match in range(len(played)):
        for s in range(0, len(draws), LANES):
            x, y, counts = load(goals, (0, match, s)), load(goals, (1, match, s)), flag_of(played, match, s)
            add(draws, (s,), cast(x == y, int32) & counts)
            add(scored, (s,), cast((x + y) & (0 - counts), int64))
    return draws, scored


@kernel
def count_flagged(counts: Ints, flags: Bytes, home: Sides, away: Sides, played: Bytes) -> None:
    for match in range(len(home)):
        for s in range(0, flags.shape[1], LANES):
            x, y = load(flags, (side_of(home, match, s), s)), load(flags, (side_of(away, match, s), s))
            add(counts, (0, s), cast(x ^ y, int32) & flag_of(played, match, s))
            add(counts, (1, s), cast(x & y, int32) & flag_of(played, match, s))


@inlined
def earned(goals: Ints, match: int, s: int, win: int, draw: int, loss: int) -> tuple[Lanes, Lanes]:
    """By the host and by the guest."""
    x, y = load(goals, (0, match, s)), load(goals, (1, match, s))
    not_won = where(x == y, draw, loss)
    return where(x > y, win, not_won), where(x < y, win, not_won)


@kernel
def tally_points(home: Sides, away: Sides, goals: Ints, level: Ints, win: int, draw: int, loss: int) -> Ints:
    totals = np.zeros_like(level)
    for match in range(len(home)):
        for s in range(0, level.shape[1], LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            host, guest = earned(goals, match, s, win, draw, loss)
            counts = load(level, (i, s)) == load(level, (j, s))
            add(totals, (i, s), where(counts, host, 0))
            add(totals, (j, s), where(counts, guest, 0))
    return totals


@kernel
def tally_opponents(home: Sides, away: Sides, goals: Ints, values: Longs, win: int, draw: int, loss: int) -> Longs:
    totals = np.zeros_like(values)
    for match in range(len(home)):
        for s in range(0, values.shape[1], LANES):
            i, j = side_of(home, match, s), side_of(away, match, s)
            host, guest = earned(goals, match, s, win, draw, loss)
            add(totals, (i, s), load(values, (j, s)) * cast(host, int64))
            add(totals, (j, s), load(values, (i, s)) * cast(guest, int64))
    return totals


@kernel
def add_in_turn(sums: Longs, first: int, values: Longs) -> None:
    turns, count = sums.shape[1], values.shape[1]
    for row in range(len(sums)):
        for start in range(-(first % turns), count, turns):
            own, dealt = sums[row, max(-start, 0) :], values[row, max(start, 0) : start + turns]
            for k in range(len(dealt)):
                own[k] += dealt[k]
