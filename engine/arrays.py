"""The array types that the engine passes around. Seasons are always the last axis."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

# Kernels work on this many seasons at once, so a block holds a multiple of it.
LANES = 32

# How a group that is still to play will be ranked.
BY_POINTS, AS_THEY_STAND, UNKNOWN = range(3)

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Words = NDArray[np.uint32]
Key = Floats | Ints | Longs
Values = NDArray[Any]
Refine = Callable[[Ints, Key], Ints]  # parts the teams on each level by a key

# A team for each match: [match] where every season plays the same list, else [match, season].
Sides = NDArray[np.uint8]

T = TypeVar("T")


@lru_cache(maxsize=24)
def all_level(teams: int, seasons: int) -> Ints:
    """The levels of teams that nothing has parted yet. It is shared: never write to it."""
    return np.zeros((teams, seasons), np.int32)


@lru_cache(maxsize=8)
def in_order(teams: int, seasons: int) -> Sides:
    """0, 1, 2 and so on in every season. It is shared too."""
    return np.repeat(np.arange(teams, dtype=np.uint8)[:, None], seasons, axis=1)


def is_in_order(teams: Sides) -> bool:
    """Whether this is the very array of `in_order`, by which picking or placing changes nothing. A copy is not."""
    return teams is in_order(*teams.shape)


def swapped(one: Sides, other: Sides, where: Flags) -> tuple[Sides, Sides]:
    """By XOR, which is several times as fast as np.where on bytes."""
    exchange = (one ^ other) * where
    return one ^ exchange, other ^ exchange


def chosen(where: Flags, yes: Ints | int, no: Ints) -> Ints:
    """As np.where, which is several times as slow where the flags follow no pattern."""
    either: Ints = no ^ ((yes ^ no) * where)
    return either


def by_season(side: Sides) -> Sides:
    """[match, season], where a list that all seasons share has a single column."""
    return side if side.ndim == 2 else side[:, None]


def rows_of(values: NDArray[np.generic], who: NDArray[np.integer]) -> NDArray[np.intp]:
    """Flat positions in `values[team, season]` of the teams `who[..., season]`."""
    seasons = values.shape[-1]
    rows: NDArray[np.intp] = who.astype(np.intp) * seasons + np.arange(seasons)
    return rows


def meetings_of(home: NDArray[np.integer], away: NDArray[np.integer], teams: int) -> Longs:
    """[team, team], at either ground."""
    hosted = np.bincount(home.astype(np.int64) * teams + away, minlength=teams**2).reshape(teams, teams)
    return hosted + hosted.T


def linked_groups(meet: Flags) -> Longs:
    """For each team, the first of those that a chain of matches links it to."""
    groups = np.arange(len(meet))
    while ((lower := np.where(meet, groups, groups[:, None]).min(axis=1)) < groups).any():
        groups = np.minimum(groups, lower)
    return groups


def thinned(entries: Sequence[T], most: int) -> list[T]:
    """At most so many, evenly spread from the first to the last."""
    return [entries[k] for k in np.linspace(0, len(entries) - 1, min(most, len(entries))).round().astype(int)]


def product(matrix: NDArray[Any], by_season: NDArray[Any]) -> NDArray[Any]:
    """matrix @ by_season, some lanes at a time. A larger product would wake BLAS's threads, which then spin."""
    lanes = by_season.reshape(len(by_season), -1, math.gcd(by_season.shape[1], LANES)).swapaxes(0, 1)
    result: NDArray[Any] = (matrix @ lanes).swapaxes(0, 1).reshape(len(matrix), -1)
    return result


def let_malloc_keep_large_blocks() -> None:
    """glibc hands them back to the system, only to fault them in again, until one this large has been freed.

    The next then comes from this thread's heap, for which NumPy asks for huge pages.
    """
    for megabytes in 31, 30:
        np.empty(megabytes << 20, np.uint8)
