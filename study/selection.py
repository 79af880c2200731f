"""Which matches of a results file to read."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from leaguesweep.analysis.matches.dates import DateOrder
from leaguesweep.analysis.matches.seasons import RealSeason, read_seasons
from leaguesweep.engine.errors import InputError
from leaguesweep.study.arguments import Sources

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    """Which matches of a results file to read.

    Attributes:
        season: The one to take from a file of many, as in "2016/17".
        tier: The league to take from a file of many.
        date_order: "dmy" or "mdy", where the dates do not show it.
    """

    season: str | int | None = None
    tier: str | int | None = None
    date_order: DateOrder | None = None

    def read(self, sources: Sources, single: bool = False) -> list[RealSeason]:
        """The seasons of some files or URLs. With `single`, a file of several needs `season`."""
        wanted, tier = (None if value is None else str(value) for value in (self.season, self.tier))
        seasons, known = [], dict[bytes, RealSeason]()
        for source in [sources] if isinstance(sources, str | Path) else sources:
            seasons += read_seasons(source, wanted, tier, self.date_order, single)
        if not seasons:
            raise InputError("no results file was given")
        for season in seasons:
            first = known.setdefault(
                np.sort(np.vstack([season.days, season.goals]), axis=1).tobytes() + str(season.teams).encode(),
                season,
            )
            if first is not season and np.array_equal(first.goals, season.goals):
                raise InputError(f"{season}: is the same season as {first}. Give it once")
            for note in season.notes:
                log.info("%s: %s.", season, note)
        return seasons
