"""Who meets whom, where and when."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from leaguesweep.engine.arrays import Ints, Sides

Byes = tuple[tuple[int, Sides], ...]  # each a date, and the team [season] that gets a win without playing


def rows_on(dates: Ints, date: int) -> slice:
    """Of matches in order of date."""
    return slice(*np.searchsorted(dates, [date, date + 1]))


@dataclass(frozen=True, eq=False)
class Fixtures:
    """Matches to play, in order of date."""

    dates: Ints
    home: Sides
    away: Sides
    neutral: bool = False
    byes: Byes = ()

    def rows_on(self, date: int) -> slice:
        return rows_on(self.dates, date)

    def part(self, rows: slice) -> "Fixtures":
        byes = tuple(bye for bye in self.byes if bye[0] in self.dates[rows])
        return Fixtures(self.dates[rows], self.home[rows], self.away[rows], self.neutral, byes)


@dataclass(frozen=True, eq=False)
class Schedule:
    """Fixtures between seats, before it is known who will hold them.

    `surplus` is +1 or -1 where a pair meets an odd number of times, by whether this host has the extra home match.
    """

    dates: Ints
    home: Sides
    away: Sides
    surplus: Ints

    @classmethod
    def of(cls, matches: ArrayLike) -> "Schedule":
        """From a row (date, home, away, surplus) for each match, in any order."""
        rows = np.asarray(matches, np.int32).reshape(-1, 4)
        dates, home, away, surplus = rows[np.argsort(rows[:, 0], kind="stable")].T.copy()
        return cls(dates, home.astype(np.uint8), away.astype(np.uint8), surplus)

    @classmethod
    def side_by_side(cls, groups: Sequence[tuple["Schedule", int, Ints]]) -> "Schedule":
        """From each group's own schedule, its first place, and the dates of its rounds."""
        rows = [
            np.column_stack([dates[own.dates], first + own.home, first + own.away, own.surplus])
            for own, first, dates in groups
        ]
        return cls.of(np.concatenate(rows))


def single_leg(size: int) -> list[tuple[int, int, int]]:
    """(round, home, away) by the circle method. In an even group, the upper half has the extra home match."""
    circle = size - 1 + size % 2
    matches = []
    for day in range(circle):
        if size % 2 == 0:
            matches.append((day, day, circle) if day % 2 else (day, circle, day))
        for gap in range(1, circle // 2 + 1):
            up, down = (day + gap) % circle, (day - gap) % circle
            matches.append((day, down, up) if gap % 2 else (day, up, down))
    at_home = np.bincount([home for _, home, _ in matches], minlength=size)
    place = np.argsort(np.argsort(-at_home, kind="stable")).tolist()
    return [(day, place[home], place[away]) for day, home, away in matches]


def spread(rounds: int, dates: int) -> Ints:
    """The dates of a group's rounds in a stage that may be longer: evenly spaced, and ending with it."""
    return (((np.arange(rounds) + 1) * dates - 1) // rounds).astype(np.int32)
