"""Read a file's seasons, never merging two seasons or two leagues."""

import datetime
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from leaguesweep.analysis.matches import checks
from leaguesweep.analysis.matches.calendars import by_season
from leaguesweep.analysis.matches.columns import NoMatchesError, given_columns
from leaguesweep.analysis.matches.dates import DateOrder
from leaguesweep.analysis.matches.labels import picked
from leaguesweep.analysis.matches.leagues import league_fixtures
from leaguesweep.analysis.matches.reading import read_fixtures
from leaguesweep.analysis.matches.rows import NO_DAY, Rows, Texts
from leaguesweep.analysis.matches.sources import ResultsSource, shown_name
from leaguesweep.analysis.matches.statuses import Status
from leaguesweep.engine.arrays import Doubles, Flags, Longs
from leaguesweep.engine.errors import InputError, under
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

    def part(self, label: str, matches: Longs, unplayed: tuple[Fixture, ...]) -> "RealSeason":
        """Some of its matches, among the teams that play in them."""
        teams, sides = np.unique([self.home[matches], self.away[matches]], return_inverse=True)
        return replace(
            self,
            label=label,
            teams=tuple(self.teams[team] for team in teams),
            days=self.days[matches],
            home=sides[0],
            away=sides[1],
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
        raise InputError("has fixtures, but no results yet")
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
        notes.insert(0, f"left out {counted(len(waiting), 'unplayed fixture')}: {waiting.titles}")
        notes += waiting.remarks
    if played.day[-1] > datetime.date.today().toordinal() + 1:
        notes.append(f"{played.place(-1)} has a score, which counts, but is dated {played.date(-1)}")
    teams, listed = played.teams, rows[rows.status != Status.CALLED_OFF] if waiting else rows
    if waiting and played.usual_games <= FIRST_ROUNDS and listed.usual_games > (2 if is_cup else checks.FEW_MATCHES):
        teams = sorted(
            {*teams, *np.array(listed.teams, object)[2 * listed.games > listed.usual_games]}, key=str.casefold
        )
    home, away = np.array([*map(teams.index, played.teams)])[played.sides]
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


def refuse(problem: str) -> RealSeason:
    raise InputError(problem)


def season_readers(
    source: ResultsSource,
    season: str | None = None,
    tier: str | None = None,
    date_order: DateOrder | None = None,
    columns: str | Mapping[str, str] | None = None,
    encoding: str | None = None,
    single: bool = False,
    is_cup: bool = False,
) -> list[Callable[[], RealSeason]]:
    """One for each wanted season, oldest first, so that each can fail alone. With `single`, one must be wanted."""
    name, given = shown_name(source), given_columns(columns)
    try:
        rows, notes = read_fixtures(source, given, date_order, encoding)
        rows, left_out = league_fixtures(rows, tier, is_cup)
        for note in notes + left_out:
            log.warning("%s: %s.", name, note)
        if not rows:
            raise InputError("has only byes")
        seasons = every = by_season(rows)
        if season is not None:
            seasons = [every[at] for at in picked([dated for dated, _ in every], season)]
        elif single:  # next season's fixtures do not make a second season
            seasons = [entry for entry in every if entry[1].played.any()] or every[:1]
        choices = listing((dated.label for dated, _ in seasons or every), 200)
        if not seasons:
            raise InputError(
                f"has no season '{season}'. " + (f"Choose from: {choices}" if choices else "It has no dates")
            )
        if single and len(seasons) > 1:
            raise InputError(f"holds several seasons. Give --season one of: {choices}")
        if season is not None and len(seasons) > 1:
            log.info("%s: '%s' is the seasons %s.", name, season, choices)
    except NoMatchesError as error:
        return [partial(refuse, f"{name}: {error}")]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None

    def read(label: str, rows: Rows) -> RealSeason:
        with under(f"{name}, {label}: " if len(every) > 1 else f"{name}: "):
            return real_season(name, label, rows, is_cup)

    return [partial(read, dated.label, rows) for dated, rows in seasons]
