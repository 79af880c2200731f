"""Sort a file's fixtures into seasons, never merging two seasons or two leagues."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from leaguesweep.analysis.matches import checks
from leaguesweep.analysis.matches.checks import BREAK_DAYS, LONGEST_SEASON_DAYS, teams_of
from leaguesweep.analysis.matches.dates import DateOrder, full_year
from leaguesweep.analysis.matches.reading import Fixture, read_fixtures
from leaguesweep.analysis.matches.sources import shown_name
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import counted, listing

LONGEST_BREAK_DAYS = 150
ODD_SCORE = 30

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class RealSeason:
    """Played matches in order of date. `days` are ordinals, all alike where the file has no dates.

    `chances` [match, outcome] are the bookmakers', and NaN where there are none.
    """

    source: str
    label: str
    teams: tuple[str, ...]
    days: Integers
    home: Integers
    away: Integers
    goals: Integers  # [side, match]
    chances: NDArray[np.float64]
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.source, self.label]))

    @property
    def outcomes(self) -> Integers:
        """0 for a home win, 1 for a draw, 2 for an away win."""
        outcomes: Integers = 1 - np.sign(self.goals[0] - self.goals[1])
        return outcomes


def grouped(
    fixtures: Iterable[Fixture], key: Callable[[Fixture], str], fold: Callable[[str], str] = str.casefold
) -> dict[str, list[Fixture]]:
    """Labels that fold to the same are one, spelled as it first stands."""
    groups, spellings = dict[str, list[Fixture]](), dict[str, str]()
    for fixture in fixtures:
        label = key(fixture)
        groups.setdefault(spellings.setdefault(fold(label), label), []).append(fixture)
    return groups


def one_tier(fixtures: list[Fixture], wanted: str | None) -> list[Fixture]:
    countries = len({fixture.tier[0].casefold() for fixture in fixtures}) > 1
    tiers = grouped(fixtures, lambda fixture: " ".join(fixture.tier).strip() if countries else fixture.tier[1])
    chosen = [label for label in tiers if wanted is None or label.casefold() == wanted.strip().casefold()]
    if len(chosen) != 1:
        problem = "holds several leagues" if chosen else f"has no league '{wanted}'"
        raise InputError(f"{problem}. Give --tier one of: {listing((label or '(unnamed)' for label in tiers), 30)}")
    return tiers[chosen[0]]


def by_calendar(fixtures: list[Fixture]) -> list[list[Fixture]]:
    """A break ends a season if other teams come back from it, or if going on would take over a year."""
    played = sorted((fixture for fixture in fixtures if fixture.goals), key=lambda fixture: fixture.date)
    breaks = [k for k in range(1, len(played)) if (played[k].date - played[k - 1].date).days >= BREAK_DAYS]
    starts, first = [datetime.date.min], 0
    for cut, stop in pairwise([*breaks, len(played)]):
        before, after = teams_of(played[first:cut]).keys(), teams_of(played[cut:stop]).keys()
        changed = cut - first >= 2 * len(before) and 2 * len(after) > len(before) and after - before and before - after
        long_break = (played[cut].date - played[cut - 1].date).days > LONGEST_BREAK_DAYS
        if changed or long_break or (played[stop - 1].date - played[first].date).days > LONGEST_SEASON_DAYS:
            starts.append(played[cut].date)
            first = cut
    parts: list[list[Fixture]] = [[] for _ in starts]
    for fixture in fixtures:
        parts[bisect_right(starts, fixture.date) - 1].append(fixture)
    for part in parts if len(parts) > 1 else ():
        stray, *others = [fixture for fixture in part if fixture.goals]
        if len(others) < 2 and len(played) > 20:
            raise InputError(
                f"{stray.place}: {stray.date} is far from the other dates. Mend it, or add a season column"
            )
    return parts


def calendar_label(fixtures: list[Fixture]) -> str:
    dates = [fixture.date for fixture in fixtures if fixture.goals]
    first, last = min(dates), max(dates)
    if first == datetime.date.min:
        return ""
    return (
        str(first.year) if first.year == last.year and first.month < 7 else f"{first.year}/{(first.year + 1) % 100:02}"
    )


def season_key(label: str) -> str:
    """2016/17, 2016-2017 and 16/17 are one season."""
    return f"{start_year(label)}/" if re.fullmatch(r"\d+\W+\d\d+", label) and start_year(label) else label.casefold()


def by_season(fixtures: list[Fixture]) -> list[tuple[str, list[Fixture]]]:
    labelled = grouped(fixtures, lambda fixture: fixture.season, season_key)
    if "" in labelled and len(labelled) > 1 and (stray := next((f for f in labelled[""] if f.goals), None)):
        raise InputError(f"{stray.place}: has no season, though other rows do")
    seasons = []
    for label, some in labelled.items():
        if any(fixture.goals for fixture in some):
            parts = [some] if label and len(labelled) > 1 else by_calendar(some)
            seasons += [(label if label and len(parts) == 1 else calendar_label(part), part) for part in parts]
    if not seasons:
        raise InputError("has fixtures, but no results yet")
    return seasons


def start_year(label: str) -> int | None:
    if re.fullmatch(r"\d{4}", label) and (int(label[:2]) + 1) % 100 == int(label[2:]) and label not in ("1920", "2021"):
        label = label[:2]  # football-data.co.uk's 1617
    found = re.fullmatch(r"(\d{4}|\d\d)(?:\.0|\s*\W?\s*(?:\d\d|\d{4}))?", label.strip())
    return full_year(int(found[1])) if found else None


def picked(seasons: list[tuple[str, list[Fixture]]], wanted: str) -> list[tuple[str, list[Fixture]]]:
    exact = [season for season in seasons if season[0].casefold() == wanted.strip().casefold()]
    near = [season for season in seasons if start_year(wanted) and start_year(season[0]) == start_year(wanted)]
    if not exact and not near:
        raise InputError(f"has no season '{wanted}'. Choose from: {listing((label for label, _ in seasons), 200)}")
    return exact or near


def real_season(source: str, label: str, fixtures: list[Fixture]) -> RealSeason:
    played = sorted((fixture for fixture in fixtures if fixture.goals), key=lambda fixture: fixture.date)
    notes = []
    if len(played) < len(fixtures):
        notes.append(f"left out {counted(len(fixtures) - len(played), 'unplayed fixture')}")
    checks.check_size(played)
    checks.check_names(played)
    visitors, rare = checks.rare_teams(played)
    if rare:
        notes.append(f"{listing(rare)} played very few matches. Check the spelling")
    if visitors:
        kept = [fixture for fixture in played if fixture.home not in visitors and fixture.away not in visitors]
        notes.append(
            f"left out {counted(len(played) - len(kept), 'play-off match')} of outside teams: {listing(visitors)}"
        )
        played = kept
    checks.check_one_league(played)
    if odd := next((fixture for fixture in played if max(fixture.goals or [0]) > ODD_SCORE), None):
        notes.append(f"{odd.place} has over {ODD_SCORE} goals for one side. Check that it is no slip")
    number = {team: index for index, team in enumerate(sorted(teams_of(played), key=str.casefold))}
    columns = np.array([(f.date.toordinal(), number[f.home], number[f.away], *(f.goals or ())) for f in played]).T
    chances = np.array([fixture.chances or [np.nan] * 3 for fixture in played])
    return RealSeason(
        source, label, tuple(number), columns[0], columns[1], columns[2], columns[3:], chances, tuple(notes)
    )


def read_seasons(
    source: str | Path,
    season: str | None = None,
    tier: str | None = None,
    date_order: DateOrder | None = None,
    single: bool = False,
) -> list[RealSeason]:
    """The file's seasons, oldest first. With `single`, a file of several needs `season`."""
    name = shown_name(source)
    try:
        fixtures, spellings = one_tier(read_fixtures(source, date_order), tier), dict[str, str]()
        for fixture in fixtures:
            fixture.home, fixture.away = (
                spellings.setdefault(team.casefold(), team) for team in (fixture.home, fixture.away)
            )
        seasons = by_season(fixtures) if season is None else picked(by_season(fixtures), season)
        if single and len(seasons) > 1:
            raise InputError(
                f"holds several seasons. Give --season one of: {listing((label for label, _ in seasons), 200)}"
            )
        return sorted((real_season(name, *entry) for entry in seasons), key=lambda entry: entry.days[0])
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
