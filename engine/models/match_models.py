"""How two sides' ratings become a score.

A new model is one subclass here, listed in `MODELS`. Its fields become grid keys and columns of the results.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from leaguesweep.engine.arrays import Floats, Ints
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.kernels import Kernels

MOST_LOG_RATE = 10
ROUNDING = 1e-6  # in typed chances
# The change from three points for a win to two, in five leagues' five seasons on either side of the reform.
TWO_POINTS_INTERCEPT, TWO_POINTS_DEPENDENCE = -0.07, -0.10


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

    @property
    def arrays(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.start, self.step, self.walks, self.uniforms


def correlated(rho: float) -> tuple[float, float]:
    return rho, math.sqrt(1 - rho**2)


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
        return {"model": self.name, **{known.name: getattr(self, known.name) for known in fields(self) if known.repr}}

    @property
    def settable(self) -> dict[str, tuple[float, float]]:
        """The parameters that can be set, each with its range."""
        return {known.name: known.metadata["range"] for known in fields(self) if known.metadata}

    def set_to(self, values: dict[str, float]) -> "MatchModel":
        return replace(self, **values)

    @property
    def on_neutral_ground(self) -> "MatchModel":
        return self.set_to({"home_advantage": 0.0}) if "home_advantage" in self.settable else self

    def under(self, points: Points) -> "MatchModel":
        """As teams play for these points."""
        return self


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
        return self.play_with(0.0, days, fixtures)

    def play_with(self, dependence: float, days: MatchDays, fixtures: Fixtures) -> Ints:
        settings = self.intercept, self.home_advantage, dependence
        return days.kernels.play_poisson(*days.arrays, *settings, fixtures.dates, fixtures.home, fixtures.away)

    @property
    def mix(self) -> tuple[float, float]:
        return correlated(self.rho)

    @property
    def on_neutral_ground(self) -> MatchModel:
        """Both sides get half the home advantage, so that the goals stay about as many."""
        return replace(self, intercept=self.intercept + self.home_advantage / 2, home_advantage=0.0)

    @cached_property
    def in_extra_time(self) -> MatchModel:
        """Thirty minutes: independent goals, at a third of the usual rates."""
        return CorrelatedPoisson(
            rho=self.rho, intercept=self.intercept - math.log(3), home_advantage=self.home_advantage
        )


@dataclass(frozen=True, kw_only=True)
class Poisson(CorrelatedPoisson):
    """The correlated Poisson model with attack and defence uncorrelated."""

    name = "poisson"

    rho: float = field(default=0.0, init=False)


@dataclass(frozen=True, kw_only=True)
class DixonColes(CorrelatedPoisson):
    """The correlated Poisson model, with Dixon and Coles's (1997) `dependence` among the four lowest scores.

    With rates l and m, it multiplies the chances of 0-0, 0-1, 1-0 and 1-1 by 1 - l m t, 1 + l t, 1 + m t and 1 - t.
    In each match, t is held to where none is negative. At a `points_response` of 1, teams change their play with the
    worth of a draw by all that real leagues did.
    """

    name = "dixon-coles"

    dependence: float = parameter(-0.07, -1, 1)
    points_response: float = parameter(0.0)

    def play(self, days: MatchDays, fixtures: Fixtures) -> Ints:
        return self.play_with(self.dependence, days, fixtures)

    def under(self, points: Points) -> MatchModel:
        win, draw = points.win - points.loss, points.draw + points.overtime_bonus / 2 - points.loss
        caution = self.points_response * (6 * draw - 2 * win) / win if win else 0.0  # 0 at three points, r at two
        dependence = min(max(self.dependence + TWO_POINTS_DEPENDENCE * caution, -1.0), 1.0)
        return replace(self, intercept=self.intercept + TWO_POINTS_INTERCEPT * caution, dependence=dependence)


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
        settings = self.intercept, self.home_advantage
        return days.kernels.play_ordinal(*days.arrays, *settings, fixtures.dates, fixtures.home, fixtures.away)

    @property
    def mix(self) -> tuple[float, float]:
        return 0.0, 0.0


@dataclass(frozen=True)
class Matrix(MatchModel):
    """`beats[i][j]` is club i's chance of beating club j, at either ground. Club k must have the rating -k."""

    name = "matrix"
    rating_kinds = ("place",)
    has_goals = False

    beats: tuple[tuple[float, ...], ...] = field(default=(), repr=False, hash=False)

    @cached_property
    def cuts(self) -> Floats:
        """Where two chances add up to one, both cuts are the same number, so that rounding leaves no draws."""
        beats = np.array(self.beats)
        return np.array([np.where(beats + beats.T > 1 - ROUNDING, beats.T, 1 - beats), beats.T], np.float32)

    def play(self, days: MatchDays, fixtures: Fixtures) -> Ints:
        return days.kernels.play_matrix(
            days.start, days.uniforms, self.cuts, fixtures.dates, fixtures.home, fixtures.away
        )

    @property
    def mix(self) -> tuple[float, float]:
        return Ordinal().mix


# Each at its defaults.
MODELS: dict[str, MatchModel] = {
    model.name: model for model in (CorrelatedPoisson(), Poisson(), DixonColes(), Ordinal(), Matrix())
}
MODEL_PARAMETERS = tuple(dict.fromkeys(key for model in MODELS.values() for key in model.settable))
