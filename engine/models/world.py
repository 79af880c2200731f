"""A league without its rules: the match model, the teams' strengths, and their drift."""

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
WORLD_KEYS = ("model", "teams", "alpha", "sigma", *MODEL_PARAMETERS, "drift_rounds", "pool", "shared", "clubs")


@dataclass(frozen=True)
class World:
    model: MatchModel = CorrelatedPoisson()
    strengths: Strengths = Drawn()
    teams: int = 12
    alpha: float = 20.0
    drift_rounds: int | None = None

    @cached_property
    def keys(self) -> dict[str, Any]:
        """Each of `WORLD_KEYS`, with None where it is unset."""
        own = {"teams": self.teams, "alpha": self.alpha, "drift_rounds": self.drift_rounds}
        return dict.fromkeys(WORLD_KEYS) | own | self.model.keys | self.strengths.keys

    @property
    def clubs_drawn(self) -> int:
        return self.strengths.pool_size or self.teams

    @property
    def luck_key(self) -> tuple[int, int | None, tuple[float, float]]:
        """Worlds that agree in this use the very same random numbers."""
        return self.teams, self.strengths.pool_size, self.model.mix

    def draw_luck(self, kernels: Kernels, seed: int, seasons: range, calendars: Collection[int]) -> Luck:
        luck = Luck(kernels, self.clubs_drawn, self.model.mix, seed, seasons, calendars)
        self.strengths.admit(luck, self.teams)
        return luck
