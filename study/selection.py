"""Which matches of a results file to read."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from leaguesweep.analysis.matches.archives import SeasonOnFile, labels_of, seasons_on_file, wanted_seasons
from leaguesweep.analysis.matches.columns import NoMatchesError
from leaguesweep.analysis.matches.dates import DateOrder
from leaguesweep.analysis.matches.seasons import RealSeason, usable
from leaguesweep.analysis.matches.sources import Frame, ResultsSource, shown_name
from leaguesweep.analysis.matches.tournaments import chosen_tournament
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import counted
from leaguesweep.study import arguments

ResultsSources = ResultsSource | Iterable[ResultsSource]
FEWEST_GAMES = 6

log = logging.getLogger(__name__)


def listed(sources: ResultsSources) -> list[ResultsSource]:
    return [sources] if isinstance(sources, str | Path | Frame) else list(sources)


def refuse(problem: str) -> RealSeason:
    raise InputError(problem)


def with_results(found: SeasonOnFile) -> RealSeason:
    season, waiting = found.read(), found.rows[~found.rows.played]
    if not len(season.home):
        raise InputError(f"{found.place}: has fixtures, but no results yet")
    left_out = [f"left out {counted(len(waiting), 'unplayed fixture')}: {waiting.titles}"] if waiting else []
    return replace(season, notes=(*left_out, *season.notes))


def under_way(season: RealSeason, longest: int) -> RealSeason:
    if season.games.min() < FEWEST_GAMES and 2 * len(season.home) < longest:
        raise InputError(f"{season}: has barely begun, with {counted(len(season.home), 'match')}")
    return season


@dataclass(frozen=True)
class Selection:
    """Which matches of a results file to read, and how.

    Attributes:
        season: The one to take from a file of many, as in "2016/17", or a range, as in "2016-2019".
        tier: The league to take from a file of many. `fit` and `forecast` take several.
        date_order: "dmy", "mdy" or "ymd", where the dates do not show it.
        columns: Which column holds what, as in {"home": "Heim", "score": "result.text"}, where the names do not say.
        encoding: That of a text file, such as "cp1254". By default it is detected.
        tournament: 1 or 2, or "Apertura" or "Clausura", where a season has two.
    """

    season: str | int | None = None
    tier: str | int | Sequence[str | int] | None = None
    date_order: DateOrder | None = None
    columns: str | Mapping[str, str] | None = None
    encoding: str | None = None
    tournament: str | int | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, *get_args(DateOrder)):
            raise InputError(f"date_order: '{self.date_order}' cannot be used. Give dmy, mdy or ymd")
        if not isinstance(self.columns, str | Mapping | None):
            raise InputError("columns: needs a dict, such as {'home': 'Heim'}")

    @property
    def asks_for_one(self) -> bool:
        """Whether a file of several seasons would leave it open which is meant."""
        return self.season is None and len(arguments.listed(self.tier)) == 1 and "," not in str(self.tier)

    def on_file(self, source: ResultsSource, cup: bool = False) -> list[SeasonOnFile]:
        """All its seasons, of the wanted leagues. A `cup` is spared the checks that hold for leagues alone."""
        tiers = [str(tier) for tier in arguments.listed(self.tier) if tier is not None]
        encoding = None if self.encoding is None else str(self.encoding)
        return seasons_on_file(source, tiers, self.date_order, self.columns, encoding, cup)

    def readers(self, source: ResultsSource, single: bool, cup: bool) -> list[Callable[[], RealSeason]]:
        try:
            seasons, name = self.on_file(source, cup), shown_name(source)
        except NoMatchesError as error:
            return [partial(refuse, str(error))]
        if self.season is not None:
            seasons = wanted_seasons(seasons, str(self.season), name)
        elif single:  # next season's fixtures do not make a second season
            seasons = [season for season in seasons if season.rows.played.any()] or seasons[:1]
        if single and len({season.source for season in seasons}) > 1:
            raise InputError(f"{name}: give one league as --tier")
        if single and len(seasons) > 1:
            raise InputError(f"{name}: holds several seasons. Give --season one of: {labels_of(seasons)}")
        return [partial(with_results, season) for season in seasons]

    def read(self, sources: ResultsSources, single: bool = False, cup: bool = False) -> list[RealSeason]:
        """The seasons of some files, URLs or tables. With `single`, one of several needs `season`.

        Among several, one that cannot be read or has barely begun is left out, with a warning.
        """
        seasons = usable([reader for source in listed(sources) for reader in self.readers(source, single, cup)])
        if not seasons:
            raise InputError("no results file was given")
        if self.tournament is not None:
            seasons = usable(partial(chosen_tournament, season, str(self.tournament)) for season in seasons)
        longest = max(len(season.home) for season in seasons)
        seasons, known = usable(partial(under_way, season, longest) for season in seasons), dict[bytes, RealSeason]()
        for season in seasons:
            first = known.setdefault(
                np.sort(np.vstack([season.days, season.goals]), axis=1).tobytes() + str(season.teams).encode(),
                season,
            )
            if first is not season and np.array_equal(first.goals, season.goals):
                raise InputError(f"{season}: is the same season as {first}. Give it once")
            for note in season.notes:
                log.warning("%s: %s.", season, note)
        return seasons
