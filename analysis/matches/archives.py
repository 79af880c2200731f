"""Find the seasons in a file, so that each can be chosen, and can fail, before the others are read."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leaguesweep.analysis.matches.calendars import by_season
from leaguesweep.analysis.matches.columns import NoMatchesError, given_columns
from leaguesweep.analysis.matches.dates import DateOrder
from leaguesweep.analysis.matches.labels import Dated, picked
from leaguesweep.analysis.matches.leagues import league_fixtures, wanted_tiers
from leaguesweep.analysis.matches.reading import read_fixtures
from leaguesweep.analysis.matches.rows import Rows
from leaguesweep.analysis.matches.seasons import RealSeason, real_season
from leaguesweep.analysis.matches.sources import ResultsSource, shown_name
from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.words import listing

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class SeasonOnFile:
    """One league's rows of one season. `place` begins its errors."""

    source: str
    place: str
    dated: Dated
    rows: Rows
    is_cup: bool

    def read(self) -> RealSeason:
        with under(f"{self.place}: "):
            return real_season(self.source, self.dated.label, self.rows, self.is_cup)


def seasons_on_file(
    source: ResultsSource,
    tiers: Sequence[str],
    date_order: DateOrder | None,
    columns: str | Mapping[str, str] | None,
    encoding: str | None,
    is_cup: bool,
) -> list[SeasonOnFile]:
    """Of each wanted league in turn, oldest first."""
    name, given, found = shown_name(source), given_columns(columns), []
    try:
        every, notes = read_fixtures(source, given, date_order, encoding)
        for tier in (wanted := wanted_tiers(every, tiers)):
            rows, left_out = league_fixtures(every, tier, is_cup)
            if not rows:
                raise InputError("has only byes")
            league, seasons = name if len(wanted) == 1 else f"{name}, tier {tier}", by_season(rows)
            found += [
                SeasonOnFile(league, f"{league}, {dated.label}" if len(seasons) > 1 else league, dated, own, is_cup)
                for dated, own in seasons
            ]
            notes += left_out
    except InputError as error:
        raise (NoMatchesError if isinstance(error, NoMatchesError) else InputError)(f"{name}: {error}") from None
    for note in notes:
        log.warning("%s: %s.", name, note)
    return found


def labels_of(seasons: Sequence[SeasonOnFile]) -> str:
    return listing(dict.fromkeys(season.dated.label for season in seasons), 200)


def wanted_seasons(seasons: Sequence[SeasonOnFile], wanted: str, source: str) -> list[SeasonOnFile]:
    """By a label, a year or a range."""
    if not (found := [seasons[at] for at in picked([season.dated for season in seasons], wanted)]):
        choices = labels_of(seasons)
        raise InputError(
            f"{source}: has no season '{wanted}'. " + (f"Choose from: {choices}" if choices else "It has no dates")
        )
    if len({season.dated.label for season in found}) > 1:
        log.info("%s: '%s' is the seasons %s.", source, wanted, labels_of(found))
    return found
