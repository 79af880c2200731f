"""The teams of a block of seasons: their hidden ratings, and how far each drifts."""

import math
from functools import lru_cache

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Floats, Ints, Sides
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.models.distributions import looked_up, tabulated
from leaguesweep.engine.models.world import World


@lru_cache(maxsize=1024)
def drift_table(alpha: float) -> Floats:
    """1 / Gamma(alpha) at evenly spaced normal quantiles.

    Inversion, unlike rejection, keeps the same teams the most volatile at every alpha.
    """
    from scipy import special  # slow to import, and only playing needs it

    return tabulated(lambda z: 1 / special.gammainccinv(alpha, special.ndtr(z)))


def season_drift(alpha: float, luck: Luck) -> Floats:
    if math.isinf(alpha):
        return np.zeros(luck.volatility.shape, np.float32)
    return looked_up(drift_table(alpha), luck.volatility, luck)


class Teams:
    """The teams at the start of the season, which every format shares."""

    def __init__(self, world: World, luck: Luck) -> None:
        self.world, self.luck = world, luck
        self.start: Floats = world.strengths.ratings(luck)
        self.strength: Floats = self.start[0] + self.start[1]
        self.drift = season_drift(world.alpha, luck)
        self.reversals: dict[float, Ints] = {}

    @cached_property
    def identities(self) -> Ints | None:
        return self.world.strengths.identities(self.luck)

    @cached_property
    def shared_clubs(self) -> Sides:
        """In an order that all league sizes share."""
        strengths = self.world.strengths
        return self.luck.kernels.order_of(strengths.admission_places(self.luck))[: strengths.shared_clubs]

    @cached_property
    def seeding(self) -> Ints:
        """Each team's place in the list that seeds a draw: by its merit, blurred unless the seeding is perfect."""
        luck, strengths = self.luck, self.world.strengths
        clarity = strengths.usual_seeding if self.world.seeding is None else self.world.seeding
        score = strengths.merit(luck) * np.float32(clarity) + luck.reputation * np.float32(math.sqrt(1 - clarity**2))
        return luck.rank(score, Purpose.SEEDING)

    def reversed_pairs(self, rounds: int) -> Ints:
        """How many pairs of teams have changed order by the season's end.

        The sum of a season's steps is one normal step, so the first, scaled up, stands for it in every format.
        """
        reach = math.sqrt(rounds / (self.world.drift_rounds or rounds))
        if reach not in self.reversals:
            end = self.luck.kernels.drifted(self.strength, self.drift, reach, self.luck.dates.areas[2], 1.0)
            self.reversals[reach] = self.luck.kernels.discordant_pairs(self.strength, end)
        return self.reversals[reach]


class SeatedTeams(Teams):
    """The same teams with the same luck, numbered by their seats: `order[seat, season]` has their other numbers."""

    def __init__(self, teams: Teams, order: Sides, rounds: int) -> None:
        pick = teams.luck.kernels.pick
        self.world, self.luck, self.unseated, self.order = teams.world, teams.luck.seated(order, [rounds]), teams, order
        self.start, self.drift = pick(teams.start, order), pick(teams.drift, order)
        self.strength, self.reversals = self.start[0] + self.start[1], {}

    @cached_property
    def seeding(self) -> Ints:
        return self.luck.kernels.pick(self.unseated.seeding, self.order)

    @cached_property
    def identities(self) -> Ints | None:
        return (
            None if self.unseated.identities is None else self.luck.kernels.pick(self.unseated.identities, self.order)
        )

    @cached_property
    def shared_clubs(self) -> Sides:
        kernels = self.luck.kernels
        return kernels.pick(kernels.order_of(self.order.astype(np.int32)), self.unseated.shared_clubs)
