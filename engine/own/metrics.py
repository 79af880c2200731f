"""What a user's own metric sees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leaguesweep.engine.arrays import Doubles, Flags, Longs, by_season
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.metrics import LARGEST_VALUE, Counts, Seasons
from leaguesweep.engine.own.code import UserCode


class PlayedMatches:
    """All the matches of some seasons, knockouts included, in order of date. Arrays are [match, season]."""

    def __init__(self, seasons: Seasons) -> None:
        self._parts, self._seasons = seasons.all_matches, seasons.places.shape[1]
        self._order = np.argsort(np.concatenate([part.dates for part in self._parts]), kind="stable")

    def _joined(self, parts: list[np.ndarray]) -> Longs:
        rows = [np.broadcast_to(by_season(part), (len(part), self._seasons)) for part in parts]
        joined: Longs = np.concatenate(rows, dtype=np.int64)[self._order]
        return joined

    @cached_property
    def round(self) -> Longs:
        """The date, from 1."""
        return self._joined([part.dates + 1 for part in self._parts])

    @cached_property
    def home(self) -> Longs:
        """The host, as a row of `ranks`, `strengths` and `points`."""
        return self._joined([part.home for part in self._parts])

    @cached_property
    def away(self) -> Longs:
        """The guest, likewise."""
        return self._joined([part.away for part in self._parts])

    @cached_property
    def home_goals(self) -> Longs:
        """In normal time. A model without goals has 1-0, 0-0 or 0-1. Matches that were not played are masked."""
        return self._goals(0)

    @cached_property
    def away_goals(self) -> Longs:
        """Likewise."""
        return self._goals(1)

    @cached_property
    def played(self) -> Flags:
        """False for the matches that a series or a double elimination did not need."""
        flags = [np.ones(len(part.dates), bool) if part.played is None else part.played for part in self._parts]
        return self._joined(flags) > 0

    def _goals(self, side: int) -> Longs:
        goals = self._joined([part.goals[side] for part in self._parts])
        return goals if all(part.played is None for part in self._parts) else np.ma.array(goals, mask=~self.played)


class PlayedSeasons:
    """Some finished seasons of one format, as your own metric gets them. Arrays are [team, season]."""

    def __init__(self, seasons: Seasons) -> None:
        self._seasons = seasons

    @cached_property
    def ranks(self) -> Longs:
        """In the final table, from 1."""
        return self._seasons.places.astype(np.int64) + 1

    @cached_property
    def true_ranks(self) -> Longs:
        """By strength, from 1."""
        return self._seasons.true_places.astype(np.int64) + 1

    @cached_property
    def strengths(self) -> Doubles:
        """Averaged over the season."""
        return self._seasons.simulation.mean_strength.astype(float)

    @cached_property
    def points(self) -> Doubles:
        """In the final table, so after any halving."""
        return self._seasons.table.points / POINT

    @cached_property
    def matches(self) -> PlayedMatches:
        """With `home`, `away`, `home_goals`, `away_goals`, `round` and `played`."""
        return PlayedMatches(self._seasons)


@dataclass(frozen=True)
class OwnCount:
    code: UserCode

    def __call__(self, seasons: Seasons) -> Counts:
        shape = seasons.places.shape[1:]
        return self.code.finite(lambda: PlayedSeasons(seasons), shape, "a number for each season", LARGEST_VALUE), 1
