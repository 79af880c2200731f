"""Find, among the seasons on file, the one that is under way and those that lead up to it."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from leaguesweep.analysis.matches.archives import SeasonOnFile, wanted_seasons
from leaguesweep.analysis.matches.labels import start_years
from leaguesweep.analysis.matches.rows import NO_DAY
from leaguesweep.engine.errors import InputError

SAME_YEAR = 0.5
EVE_DAYS, BREAK_DAYS = 30, 200  # before a season


def has_fixtures_to_come(season: SeasonOnFile) -> bool:
    """A match that was put off, and never played, is not one."""
    rows = season.rows
    return bool(rows.played.any() and (rows.day[~rows.played] >= rows.day[rows.played].max()).any())


@dataclass(frozen=True)
class Timeline:
    """`seasons` are in the order given."""

    seasons: Sequence[SeasonOnFile]

    @cached_property
    def starts(self) -> dict[SeasonOnFile, float]:
        return dict(zip(self.seasons, start_years([season.dated for season in self.seasons]), strict=True))

    def are_side_by_side(self, one: SeasonOnFile, other: SeasonOnFile) -> bool:
        is_same_year = abs(self.starts[one] - self.starts[other]) < SAME_YEAR
        return is_same_year and (one is other or {*one.rows.teams}.isdisjoint(other.rows.teams))

    def latest(self, among: Sequence[SeasonOnFile]) -> SeasonOnFile:
        """Next season's fixtures wait until this one is over."""
        last = max(among, key=self.starts.__getitem__)
        begun = max((own for own in among if own.rows.played.any()), key=self.starts.__getitem__, default=last)
        return begun if has_fixtures_to_come(begun) else last

    def on(
        self, date: datetime.date, among: Sequence[SeasonOnFile], is_over: Callable[[SeasonOnFile], bool]
    ) -> SeasonOnFile:
        """The last to have begun, or the next if that comes soon. One that was broken off stays open for longer."""
        for season in (season for season in among if season.dated.first == NO_DAY):
            raise InputError(f"{season.place}: has no dates, so it cannot be taken as of {date}")
        day, start = date.toordinal(), self.starts.__getitem__
        begun = max((season for season in among if season.dated.first <= day), key=start, default=None)
        coming = min((season for season in among if season.dated.first > day), key=start, default=None)
        if not (begun and coming):
            return begun or min(among, key=start)
        wait, has_ended = coming.dated.first - day, begun.dated.last < day
        return coming if has_ended and (wait <= EVE_DAYS or (wait <= BREAK_DAYS and is_over(begun))) else begun

    def current(
        self, wanted: str | None, date: datetime.date | None, teams: int | None, is_over: Callable[[SeasonOnFile], bool]
    ) -> tuple[SeasonOnFile, list[SeasonOnFile]]:
        """That season, and the others that tell of its clubs. Of several leagues, it is the first with so many teams.

        A range of `wanted` seasons also limits the others.
        """
        sources = ", ".join(dict.fromkeys(season.source for season in self.seasons))
        among = wanted_seasons(self.seasons, wanted, sources) if wanted else self.seasons
        anchor = self.on(date, among, is_over) if date else self.latest(among)
        beside = [season for season in among if self.are_side_by_side(season, anchor)]
        current = min(beside, key=lambda season: teams is not None and abs(len(season.rows.teams) - teams) > 1)
        return current, [
            season
            for season in (among if wanted and len(among) > len(beside) else self.seasons)
            if season is not current and (season in beside or self.starts[season] <= self.starts[current])
        ]
