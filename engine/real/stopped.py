"""The table of a season that is stopped where it stands."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leaguesweep.engine.arrays import Doubles, Ints
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.standings import Standings


def matches_behind(table: Standings) -> Doubles:
    """[team, season]: how many matches its points are from. Those before a cut in points count for as much less."""
    matches = table.played.league.points(Points(1, 1, 1)).astype(np.float64)
    if table.before:
        carry = np.array([float(group.carry) for group in table.stage.groups for _ in range(group.size)])
        matches += carry[table.before.places] * matches_behind(table.before)
    return matches


@dataclass(frozen=True, eq=False)
class OnPointsAMatch(Standings):
    """Groups stand, and the usual tie-breaks part equal averages."""

    @classmethod
    def of(cls, table: Standings) -> "OnPointsAMatch":
        """Unfinished play-offs are void."""
        last = [earlier for earlier in table.history if earlier.stage.is_for_points][-1]
        return cls(last.stage, last.scoring, last.played, last.before, last.source, last.deducted)

    @cached_property
    def averages(self) -> Doubles:
        table = Standings(self.stage, self.scoring, self.played, self.before, self.source, self.deducted)
        averages: Doubles = table.points / np.maximum(matches_behind(table), 1)
        return averages

    @cached_property
    def points(self) -> Ints:
        """Only their order counts."""
        return np.unique(self.averages.round(9), return_inverse=True)[1].astype(np.int32)

    @property
    def points_across_groups(self) -> Ints:
        return self.points
