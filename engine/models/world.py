"""A league without its rules: the match model, the teams' strengths, and their drift."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, CorrelatedPoisson, MatchModel
from leaguesweep.engine.models.strengths import Drawn, Strengths

MIN_ALPHA = 0.5  # below it a season's drift can overflow a float32

# Their order is part of every cell's id.
WORLD_KEYS = (
    "model",
    "teams",
    "alpha",
    "sigma",
    *MODEL_PARAMETERS,
    "drift_rounds",
    "pool",
    "shared",
    "clubs",
    "skew",
    "strengths",
    "idle_attack",
    "idle_defence",
    "seeding",
)


@dataclass(frozen=True)
class World:
    """A team with nothing at stake plays with `idle_attack` and `idle_defence` added to its ratings.

    `seeding` is how well the list that seeds a draw correlates with the strengths, where that is not as usual.
    """

    model: MatchModel = CorrelatedPoisson()
    strengths: Strengths = Drawn()
    teams: int = 12
    alpha: float = 20.0
    drift_rounds: int | None = None
    idle_attack: float | None = None
    idle_defence: float | None = None
    seeding: float | None = None

    @cached_property
    def keys(self) -> dict[str, Any]:
        """Each of `WORLD_KEYS`, with None where it is unset, and then the parameters of a user's model."""
        own = {"teams": self.teams, "alpha": self.alpha, "drift_rounds": self.drift_rounds, "seeding": self.seeding}
        idle = {"idle_attack": self.idle_attack, "idle_defence": self.idle_defence}
        return dict.fromkeys(WORLD_KEYS) | own | idle | self.model.keys | self.strengths.keys

    @property
    def drifts(self) -> bool:
        return math.isfinite(self.alpha)

    @property
    def has_effort(self) -> bool:
        return bool(self.idle_attack or self.idle_defence)

    @cached_property
    def idle_shifts(self) -> tuple[float, float]:
        """For each kind of rating. A lone rating takes both."""
        attack, defence = self.idle_attack or 0.0, self.idle_defence or 0.0
        return (attack, defence) if len(self.model.rating_kinds) == 2 else (attack + defence, 0.0)

    @property
    def clubs_drawn(self) -> int:
        return self.strengths.pool_size or self.teams

    @property
    def luck_key(self) -> object:
        """Worlds that agree in this use the very same random numbers."""
        return self.teams, self.strengths.admission, self.model.mix, self.drifts

    def draw_luck(self, kernels: Kernels, seed: int, seasons: range, calendars: Collection[int]) -> Luck:
        return self.strengths.admit(
            Luck(kernels, self.clubs_drawn, self.model.mix, seed, seasons, calendars, self.drifts), self.teams
        )
