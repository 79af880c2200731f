"""How a stage's seats turn into places, where some of its groups may be played side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leaguesweep.engine.arrays import Ints
from leaguesweep.engine.formats.pairings import Pairing


@dataclass(frozen=True, eq=False)
class Layout:
    """Parallel groups are first ranked *stacked*: all of A, then all of B. Then the teams of each *tier*, which have
    the same position in their groups, are ranked against each other.

    levels [seat]          where its team starts: at the top of its group if points will rank that, else in its place
    games [seat]           its matches for points
    stacked [place]        the stacked place of a tier's team from group A, from group B, and so on
    tiers [2, stacked]     the first and the last place of that team's tier
    """

    levels: Ints
    games: Ints
    stacked: Ints
    tiers: Ints

    @classmethod
    def of(cls, groups: Sequence[tuple[slice, Pairing]]) -> "Layout":
        teams = groups[-1][0].stop
        levels, games, stacked = (np.arange(teams, dtype=np.int32) for _ in range(3))
        tiers = np.array([stacked, stacked])
        for places, pairing in groups:
            size, count = places.stop - places.start, pairing.parallel_groups
            games[places] = pairing.games_for_points(size)
            position, group = np.divmod(np.arange(size), count)
            if pairing.ranks_by_points:
                levels[places] = places.start + (group[:, None] > group).sum(axis=1)
                stacked[places] = levels[places] + position
                first = places.start + position * count
                tiers[:, stacked[places]] = first, np.minimum(first + count, places.stop) - 1
        return cls(levels, games, stacked, tiers)
