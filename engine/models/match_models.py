"""How two sides' ratings become a score.

A new model is one subclass here, listed in `MODELS`. Its fields become grid keys and columns of the results.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar

from leaguesweep.engine.arrays import Floats, Ints
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.kernels import Kernels, Play

MOST_LOG_RATE = 10


def parameter(default: float, low: float = -MOST_LOG_RATE, high: float = MOST_LOG_RATE) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True, eq=False)
class MatchDays:
    """What a match depends on. A rating is start[kind, team, season] + step * walks[date, kind, team, season].

    `uniforms[date, team, season]` is each side's fortune on the day: a model must take all its luck from there.
    """

    kernels: Kernels
    start: Floats
    step: Floats
    walks: Floats
    uniforms: Floats

    def play_with(self, kernel: Play, intercept: float, home_advantage: float, fixtures: Fixtures) -> Ints:
        arrays = self.start, self.step, self.walks, self.uniforms
        return kernel(*arrays, intercept, home_advantage, fixtures.dates, fixtures.home, fixtures.away)


@dataclass(frozen=True)
class MatchModel(ABC):
    """A model with one kind of rating keeps it as the first of two."""

    name: ClassVar[str]
    rating_kinds: ClassVar[tuple[str, ...]]
    has_goals: ClassVar[bool]

    @abstractmethod
    def play(self, days: MatchDays, fixtures: Fixtures) -> Ints:
        """Goals [side, match, season]. A model without goals gives 1-0, 0-0 or 0-1."""

    @property
    @abstractmethod
    def mix(self) -> tuple[float, float]:
        """The second kind of rating, as a mix of the first and fresh noise."""

    @property
    def in_extra_time(self) -> "MatchModel":
        """A model with goals must give this."""
        raise NotImplementedError

    @property
    def keys(self) -> dict[str, Any]:
        """What it adds to a cell's id and columns."""
        return {"model": self.name, **{known.name: getattr(self, known.name) for known in fields(self)}}

    @classmethod
    def parameters(cls) -> dict[str, tuple[float, float]]:
        """Those that can be set, each with its range."""
        return {known.name: known.metadata["range"] for known in fields(cls) if known.init}


@dataclass(frozen=True, kw_only=True)
class CorrelatedPoisson(MatchModel):
    """Independent Poisson goals, from attack and defence ratings that correlate at `rho`.

    The log rates are intercept + home_advantage + the host's attack - the guest's defence, and intercept + the
    guest's attack - the host's defence. The defaults are as Lasek and Gagolewski (2018) fitted them.
    """

    name = "correlated-poisson"
    rating_kinds = ("attack", "defence")
    has_goals = True

    rho: float = parameter(0.45, -1, 1)
    intercept: float = parameter(0.091)
    home_advantage: float = parameter(0.312)

    def play(self, days: MatchDays, fixtures: Fixtures) -> Ints:
        return days.play_with(days.kernels.play_poisson, self.intercept, self.home_advantage, fixtures)

    @property
    def mix(self) -> tuple[float, float]:
        return self.rho, math.sqrt(1 - self.rho**2)

    @property
    def in_extra_time(self) -> MatchModel:
        """Thirty minutes: a third of the usual rates."""
        return replace(self, intercept=self.intercept - math.log(3))


@dataclass(frozen=True, kw_only=True)
class Poisson(CorrelatedPoisson):
    """The correlated Poisson model with attack and defence uncorrelated."""

    name = "poisson"

    rho: float = field(default=0.0, init=False)


@dataclass(frozen=True, kw_only=True)
class Ordinal(MatchModel):
    """A win, a draw or a loss by ordinal logistic regression on one rating, with no goals.

    With x = the host's rating - the guest's + home_advantage, the host wins with chance expit(x - intercept) and the
    guest with expit(-x - intercept). The defaults are as Lasek and Gagolewski (2018) fitted them.
    """

    name = "ordinal"
    rating_kinds = ("rating",)
    has_goals = False

    intercept: float = parameter(0.582, low=0)  # it sets the share of draws
    home_advantage: float = parameter(0.345)

    def play(self, days: MatchDays, fixtures: Fixtures) -> Ints:
        return days.play_with(days.kernels.play_ordinal, self.intercept, self.home_advantage, fixtures)

    @property
    def mix(self) -> tuple[float, float]:
        return 0.0, 0.0


MODELS: dict[str, type[MatchModel]] = {model.name: model for model in (CorrelatedPoisson, Poisson, Ordinal)}
MODEL_PARAMETERS = tuple(dict.fromkeys(key for model in MODELS.values() for key in model.parameters()))
