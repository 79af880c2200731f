"""A user's match model and strengths, in plain NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from leaguesweep.engine.arrays import Floats, Ints, all_level, by_season, rows_of, swapped
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.kernels.stream import MAX_GOALS, Purpose
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.models.distributions import Shape, quantile_table, tabulated
from leaguesweep.engine.models.match_models import CorrelatedPoisson, MatchDays, MatchModel, Ordinal, correlated
from leaguesweep.engine.own.code import UserCode
from leaguesweep.engine.own.parameters import with_parameters

LARGEST_RATING = 1e6


class WatchedLuck(np.ndarray[Any, Any]):
    """A NaN would vanish in a comparison with the luck, and SciPy returns some without a warning."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if any(not isinstance(value, WatchedLuck) and np.isnan(value).any() for value in inputs):
            raise FloatingPointError("it is set against the luck")
        plain = {"out": tuple(map(np.asarray, options["out"]))} if "out" in options else {}
        inputs = tuple(np.asarray(value) if isinstance(value, WatchedLuck) else value for value in inputs)
        return getattr(ufunc, method)(*inputs, **options | plain)


class Side:
    """The home or the away teams of some matches, as your own match model gets them. Arrays are [match, season].

    Attributes:
        luck: A uniform number between 0 and 1 for each. Take all chance from here, and formats stay paired.
    """

    def __init__(self, values: Floats, has_two_ratings: bool) -> None:
        self._ratings, self._has_two_ratings = values[:2], has_two_ratings
        self.luck: Floats = values[2].view(WatchedLuck)

    @cached_property
    def rating(self) -> Floats:
        """The strength on the day. With attack and defence, it is their sum."""
        rating: Floats = self.attack + self.defence if self._has_two_ratings else self._ratings[0]
        return rating

    @property
    def attack(self) -> Floats:
        """In a model with the parameter `rho`."""
        return self._one_of_two(0)

    @property
    def defence(self) -> Floats:
        """Likewise. The higher it is, the fewer goals the team concedes."""
        return self._one_of_two(1)

    def _one_of_two(self, kind: int) -> Floats:
        if not self._has_two_ratings:
            raise AttributeError("teams have one `rating`. For attack and defence, give the model a parameter `rho`")
        rating: Floats = self._ratings[kind]
        return rating


@dataclass(frozen=True)
class OwnModel(MatchModel):
    """It has attack and defence if it has the parameter rho. Without a method for extra time, none is played."""

    code: UserCode
    values: tuple[tuple[str, float], ...]
    scores_goals: bool
    method: str = "play"

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.code.name

    @property
    def has_goals(self) -> bool:  # type: ignore[override]
        return self.scores_goals

    @property
    def rating_kinds(self) -> tuple[str, ...]:  # type: ignore[override]
        return (CorrelatedPoisson if "rho" in self.keys else Ordinal).rating_kinds

    @property
    def mix(self) -> tuple[float, float]:
        return correlated(self.keys["rho"]) if "rho" in self.keys else Ordinal().mix

    @property
    def keys(self) -> dict[str, Any]:
        return {"model": self.name, **dict(self.values)}

    @property
    def settable(self) -> dict[str, tuple[float, float]]:
        return {key: CorrelatedPoisson().settable[key] if key == "rho" else (-np.inf, np.inf) for key, _ in self.values}

    def set_to(self, values: dict[str, float]) -> "OwnModel":
        return replace(self, values=tuple((dict(self.values) | values).items()))

    @cached_property
    def in_extra_time(self) -> MatchModel:
        return replace(self, method="extra_time")

    @cached_property
    def function(self) -> Callable[[Side, Side], Any] | None:
        made = self.code.call(with_parameters, self.code.target, dict(self.values))
        return getattr(made, self.method, made if self.method == "play" else None)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("function", "in_extra_time")}

    def play(self, days: MatchDays, fixtures: Fixtures) -> Ints:
        """It may favour the host in ways that we cannot see, so on neutral ground a coin says which side that is."""
        if not fixtures.neutral:
            return self.play_at_home(days, fixtures)
        uniforms = days.kernels.side_on_the_day(*days.arrays, fixtures.dates, fixtures.home)[2]
        swap = (uniforms * 2**23).astype(np.int32) % 2 == 1  # the last bit, which no score depends on
        sides = swapped(by_season(fixtures.home), by_season(fixtures.away), swap)
        goals = self.play_at_home(days, Fixtures(fixtures.dates, *sides))
        return np.where(swap, goals[::-1], goals)

    def play_at_home(self, days: MatchDays, fixtures: Fixtures) -> Ints:
        goals = np.zeros((2, len(fixtures.dates), days.step.shape[1]), np.int32)
        if not (goals.size and self.function):
            return goals
        sides = (
            days.kernels.side_on_the_day(*days.arrays, fixtures.dates, side) for side in (fixtures.home, fixtures.away)
        )
        returned = self.code.call(self.function, *(Side(side, "rho" in self.keys) for side in sides), nans="raise")
        if not hasattr(returned, "__len__") or getattr(returned, "ndim", 3) != 3 or len(returned) != 2:
            raise self.code.refusal(self.function, "it must return two arrays: the home and the away goals")
        for side, given in enumerate(returned):
            values = self.code.numbers(self.function, given, goals.shape[1:], "each side's goals [match, season]")
            with np.errstate(invalid="ignore"):
                goals[side] = values
            if values.dtype.kind != "b" and (
                values.min() < 0 or values.max() > MAX_GOALS or (goals[side] != values).any()
            ):
                wrong = values[(goals[side] != values) | (values < 0) | (values > MAX_GOALS)][0]
                problem = (
                    f"it returned {'NaN' if np.isnan(wrong) else wrong} goals. Give whole numbers from 0 to a billion"
                )
                raise self.code.refusal(self.function, problem)
        if not self.has_goals and (goals[0] + goals[1]).max() > 1:
            problem = "both sides won, or one scored twice. If these are goals, set has_goals = True"
            raise self.code.refusal(self.function, problem)
        return goals


class Inverted:
    """A user's own SciPy distribution, as a function of standard normals."""

    def __init__(self, distribution: Any, name: str) -> None:
        self.table = quantile_table(distribution, name)

    def __call__(self, normals: Floats) -> Any:
        return np.interp(normals, tabulated(np.asarray), self.table)


@dataclass(frozen=True)
class OwnShape(Shape):
    """Its rows are seated by lot, so that it may single some out without fixing where they stand in a draw."""

    code: UserCode

    @property
    def keys(self) -> dict[str, Any]:
        return {"strengths": self.code.name}

    def of(self, normals: Floats, luck: Luck) -> Floats:
        seats = rows_of(normals, luck.by_lot(all_level(*normals.shape), Purpose.OWN_STRENGTHS))
        ratings = np.empty_like(normals)
        needed = "a rating for each [team, season]"
        ratings.ravel()[seats] = self.code.finite(lambda: normals.take(seats), normals.shape, needed, LARGEST_RATING)
        return ratings
