"""Real seasons as final tables, to set beside simulated ones."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from statistics import median_high

import numpy as np

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.matches.tables import start_of
from leaguesweep.analysis.ratings.moments import meetings_and_dates, whole_legs
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Contest, Format, sized
from leaguesweep.engine.formats.notation import read_format
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.standings import Standings

TOP_SHARE, BOTTOM_SHARE = 0.3, 0.15  # of the teams, where no format states its prizes: 6 and 3 of 20


@dataclass(frozen=True, eq=False)
class FinishedSeason:
    """Unless `is_whole`, it is only the round robins before a split or play-offs."""

    season: RealSeason
    contest: Contest
    table: Standings
    is_whole: bool


def finished_under(format: Format, season: RealSeason, is_whole: bool = True) -> FinishedSeason | None:
    teams = len(season.teams)
    if format.prizes == Prizes():
        format = replace(format, prizes=Prizes(round(TOP_SHARE * teams), round(BOTTOM_SHARE * teams)))
    if not season.is_dated:
        dates = meetings_and_dates(season)[1]
        season = replace(season, days=dates + 1).with_only(np.argsort(dates, kind="stable"), ())
    with suppress(InputError):
        contest = Contest(sized(format, teams), format.points or Points())
        table, replay = start_of(season, contest.points, {})[0].standings(contest)
        if format.has_points and not replay.notes_on_what_is_left:
            return FinishedSeason(season, contest, table, is_whole)
    return None


def as_round_robins(season: RealSeason, legs: int) -> FinishedSeason | None:
    kept = np.flatnonzero(meetings_and_dates(season)[0] <= legs)
    is_whole = len(season.home) - len(kept) < len(season.teams) / 2
    return finished_under(read_format(f"{legs}RR"), season.with_only(kept, ()), is_whole)


def finished_seasons(seasons: Sequence[RealSeason], format: Format | None) -> list[FinishedSeason]:
    """Under the format where it fits, or else as plain round robins. One with fewer than is usual is unfinished."""
    usual, found = max(median_high(map(whole_legs, seasons)), 1), []
    for season in seasons:
        own, legs = finished_under(format, season) if format else None, whole_legs(season)
        found.append(own or (as_round_robins(season, legs) if legs >= usual else None))
    return [own for own in found if own]
