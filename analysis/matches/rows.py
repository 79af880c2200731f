"""The fixtures of a file, as columns."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Doubles, Flags, Longs, meetings_of
from leaguesweep.engine.words import NAMED_MATCHES, listing

NO_DAY = 1  # the least ordinal

Texts = NDArray[np.object_]


def match_title(home: str, away: str, day: int) -> str:
    return f"{home} v {away}" + (f" ({datetime.date.fromordinal(day)})" if day != NO_DAY else "")


@dataclass(frozen=True, eq=False)
class Rows:
    """Each array has an entry for each fixture, played or not.

    A `fault` says why a row cannot be read, and a `remark` what the user should know of it. Both wait here until
    it is known whether the row's season is wanted.
    """

    unit: Texts
    number: Longs
    home: Texts
    away: Texts
    day: Longs
    played: Flags
    goals: Longs  # [row, side]
    decider: Longs
    extra_time: Flags  # whether the goals take it in
    status: Longs
    chances: Doubles  # [row, outcome]
    season: Texts
    country: Texts
    tier: Texts
    round: Texts
    fault: Texts
    remark: Texts

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, which: Any) -> "Rows":
        return Rows(*(getattr(self, field.name)[which] for field in fields(self)))

    def place(self, row: int | np.integer) -> str:
        return f"{self.unit[row]} {self.number[row]}"

    def date(self, row: int | np.integer) -> datetime.date:
        return datetime.date.fromordinal(self.day[row])

    @property
    def titles(self) -> str:
        return listing(map(match_title, self.home, self.away, self.day), NAMED_MATCHES)

    @property
    def remarks(self) -> list[str]:
        texts = filter(None, dict.fromkeys(self.remark))
        return [f"{listing(map(self.place, np.flatnonzero(self.remark == text)))}: {text}" for text in texts]

    @property
    def is_dated(self) -> bool:
        return bool((self.day != NO_DAY).any())

    @property
    def times(self) -> Longs:
        """Days or, without dates, the rows' order."""
        return self.day if self.is_dated else np.arange(len(self))

    @property
    def by_date(self) -> "Rows":
        return self[np.argsort(self.day, kind="stable")]

    @cached_property
    def teams(self) -> list[str]:
        return sorted({*self.home, *self.away}, key=str.casefold)

    @cached_property
    def sides(self) -> Longs:
        """[side, row]: the teams' places in `teams`."""
        number = {team: index for index, team in enumerate(self.teams)}
        return np.array([[*map(number.__getitem__, side)] for side in (self.home, self.away)], np.int64)

    @cached_property
    def games(self) -> Longs:
        return np.bincount(self.sides.ravel(), minlength=len(self.teams))

    @cached_property
    def usual_games(self) -> int:
        """Those of the team that a random row shows, so that many outsiders do not lower it."""
        return int(np.sort(self.games[self.sides].ravel())[len(self)])

    @cached_property
    def meetings(self) -> Longs:
        return meetings_of(self.sides[0], self.sides[1], len(self.teams))


def rows_by_code(codes: Longs) -> list[Longs]:
    """The rows whose code is 0, those whose code is 1, and so on."""
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


def grouped(labels: Texts, fold: Callable[[str], str] = str.casefold) -> dict[str, Longs]:
    """The rows of each label. Labels that fold to the same are one, spelled as it first stands."""
    first: dict[str, tuple[int, str]] = {}
    numbers = {label: first.setdefault(fold(label), (len(first), label))[0] for label in dict.fromkeys(labels)}
    codes = np.fromiter(map(numbers.__getitem__, labels), np.int64, len(labels))
    return {label: part for (_, label), part in zip(first.values(), rows_by_code(codes), strict=False)}
