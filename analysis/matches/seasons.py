"""One league's season, from its rows in a file."""

import datetime
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from leaguesweep.analysis.matches import checks
from leaguesweep.analysis.matches.rows import NO_DAY, Rows, Texts
from leaguesweep.analysis.matches.statuses import Status
from leaguesweep.engine.arrays import Doubles, Flags, Longs
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import counted, listing

FIRST_ROUNDS = 3

log = logging.getLogger(__name__)
T = TypeVar("T")


class Fixture(NamedTuple):
    """A match that is still to play."""

    date: datetime.date | None
    home: str
    away: str


@dataclass(frozen=True, eq=False)
class RealSeason:
    """Played matches in order of date. `days` are ordinals, all alike where the file has no dates.

    `chances` [match, outcome] are the bookmakers', and NaN where there are none. `deciders` are 1 or -1 where the
    home or the away side won after the goals shown, and `extra_time` says where those take it in. `rounds` are the
    file's names for them.
    """

    source: str
    label: str
    teams: tuple[str, ...]
    days: Longs
    home: Longs
    away: Longs
    goals: Longs  # [side, match]
    chances: Doubles
    deciders: Longs
    extra_time: Flags
    rounds: Texts
    unplayed: tuple[Fixture, ...] = ()
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.source, self.label]))

    @property
    def outcomes(self) -> Longs:
        """0 for a home win, 1 for a draw, 2 for an away win."""
        outcomes: Longs = 1 - np.sign(self.goals[0] - self.goals[1])
        return outcomes

    @property
    def games(self) -> Longs:
        return np.bincount(np.concatenate([self.home, self.away]), minlength=len(self.teams))

    @property
    def is_dated(self) -> bool:
        return bool((self.days != NO_DAY).any()) or any(fixture.date for fixture in self.unplayed)

    @property
    def span(self) -> tuple[int, int]:
        """The days of its first and last result or, before any, of its fixtures."""
        days = self.days.tolist() or [fixture.date.toordinal() for fixture in self.unplayed if fixture.date]
        return min(days, default=NO_DAY), max(days, default=NO_DAY)

    @property
    def listed(self) -> Longs:
        """[side, fixture]: those of `unplayed` that are among its teams, in order of date, and undated ones first."""
        numbers = {team: number for number, team in enumerate(self.teams)}
        fixtures = sorted(self.unplayed, key=lambda fixture: fixture.date or datetime.date.min)
        sides = [(numbers[home], numbers[away]) for _, home, away in fixtures if {home, away} <= numbers.keys()]
        return np.array(sides, np.int64).reshape(-1, 2).T

    def as_of(self, date: datetime.date) -> "RealSeason":
        """With the matches after that day as fixtures."""
        is_later = self.days > date.toordinal()
        later = zip(self.days[is_later].tolist(), self.home[is_later], self.away[is_later], strict=True)
        fixtures = (Fixture(date.fromordinal(day), self.teams[home], self.teams[away]) for day, home, away in later)
        return self.with_only(np.flatnonzero(~is_later), (*fixtures, *self.unplayed))

    def part(self, label: str, matches: Longs, unplayed: tuple[Fixture, ...]) -> "RealSeason":
        """Some of its matches and fixtures, among the teams that are in them."""
        some = self.with_only(matches, unplayed)
        teams = np.unique([*some.home, *some.away, *some.listed.ravel()])
        home, away = np.searchsorted(teams, [some.home, some.away])
        return replace(some, label=label, teams=tuple(self.teams[team] for team in teams), home=home, away=away)

    def with_only(self, matches: Longs, unplayed: tuple[Fixture, ...]) -> "RealSeason":
        return replace(
            self,
            days=self.days[matches],
            home=self.home[matches],
            away=self.away[matches],
            goals=self.goals[:, matches],
            chances=self.chances[matches],
            deciders=self.deciders[matches],
            extra_time=self.extra_time[matches],
            rounds=self.rounds[matches],
            unplayed=unplayed,
        )


def league_matches(rows: Rows, is_cup: bool) -> tuple[Rows, list[str]]:
    """A season's played matches in order of date, with notes on those that are left out or in doubt.

    In a cup, teams may play few matches and never meet, so only its format can say what is amiss.
    """
    if (faulty := np.flatnonzero(rows.fault != "")).size:
        raise InputError(f"{rows.place(faulty[0])}: {rows.fault[faulty[0]]}")
    if not (played := rows[rows.played].by_date):
        checks.check_size(replace(rows, day=np.full_like(rows.day, NO_DAY)))
        return played, []
    notes = []
    checks.check_size(played)
    if is_cup:
        checks.check_no_repeats(played)
        return played, played.remarks
    checks.check_names(played)
    if (outsiders := checks.outsiders(played)).any():
        outside, names = outsiders[played.sides].any(axis=0), listing(np.array(played.teams)[outsiders])
        notes.append(
            f"left out {counted(int(outside.sum()), 'play-off or cup match')} of outside teams ({names}): "
            f"{played[outside].titles}"
        )
        played = played[~outside]
    checks.check_no_repeats(played)
    checks.check_one_league(played)
    return played, notes + checks.doubts(played)


def real_season(source: str, label: str, rows: Rows, is_cup: bool) -> RealSeason:
    (played, notes), waiting = league_matches(rows, is_cup), rows[~rows.played]
    if waiting:
        notes += waiting.remarks
    if played and played.day[-1] > datetime.date.today().toordinal() + 1:
        notes.append(f"{played.place(-1)} has a score, which counts, but is dated {played.date(-1)}")
    teams, listed = played.teams, rows[rows.status != Status.CALLED_OFF] if waiting else rows
    if not played:
        teams = rows.teams
    elif waiting and played.usual_games <= FIRST_ROUNDS and listed.usual_games > (2 if is_cup else checks.FEW_MATCHES):
        teams = sorted(
            {*teams, *np.array(listed.teams, object)[2 * listed.games > listed.usual_games]}, key=str.casefold
        )
    home, away = np.array([*map(teams.index, played.teams)], np.int64)[played.sides]
    unplayed = tuple(
        Fixture(None if waiting.day[row] == NO_DAY else waiting.date(row), waiting.home[row], waiting.away[row])
        for row in range(len(waiting))
    )
    return RealSeason(
        source, label, tuple(teams), played.day, home, away, played.goals.T.copy(), played.chances, played.decider,
        played.extra_time, played.round, unplayed, tuple(notes),
    )  # fmt: skip


def usable(seasons: Iterable[Callable[[], T]]) -> list[T]:
    """Those that give no error. The others are left out by name, unless that leaves none."""
    found, errors = [], []
    for season in seasons:
        try:
            found.append(season())
        except InputError as error:
            errors.append(error)
    if errors and not found:
        raise errors[0]
    for reason in errors:
        log.warning("Left out %s.", str(reason).rstrip("."))
    return found
