"""Shapes for the teams' strengths. Each is made from the same standard normals, so all are paired."""

import ast
import math
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from leaguesweep.engine.arrays import Doubles, Floats
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.luck import Luck

NORMAL_REACH = 6  # no drawn normal passes 5.8
TABLE_STEPS_A_UNIT = 512
NORMAL = "normal"


def tabulated(function: Callable[[Doubles], Doubles]) -> Floats:
    """A function of a standard normal, at evenly spaced values."""
    steps = NORMAL_REACH * TABLE_STEPS_A_UNIT
    return function(np.arange(-steps, steps + 1) / TABLE_STEPS_A_UNIT).astype(np.float32)


def looked_up(table: Floats, normals: Floats, luck: Luck) -> Floats:
    return luck.kernels.interpolate(table, normals, float(TABLE_STEPS_A_UNIT))


class Shape(ABC):
    """A frozen dataclass."""

    @property
    @abstractmethod
    def keys(self) -> dict[str, Any]:
        """What it adds to a cell's id and columns."""

    @abstractmethod
    def of(self, normals: Floats, luck: Luck) -> Floats:
        """One kind of rating [team, season], in units of sigma."""


@lru_cache(maxsize=256)
def skew_table(skew: float) -> Floats:
    spread = math.copysign(math.sqrt(math.expm1(skew**2)), skew)
    return tabulated(lambda z: np.expm1(skew * z - skew**2 / 2) / spread)


@dataclass(frozen=True)
class Skewed(Shape):
    """exp(skew z), centred and scaled to a variance of one. A negative skew mirrors it."""

    skew: float

    @property
    def keys(self) -> dict[str, Any]:
        return {"skew": self.skew}

    def of(self, normals: Floats, luck: Luck) -> Floats:
        return looked_up(skew_table(self.skew), normals, luck) if self.skew**2 else normals


def read_distribution(text: str) -> tuple[str, list[float], dict[str, float]]:
    """The name and the numbers in a text such as pareto(5) or beta(a=2, b=5). Nothing in it is run."""
    name, bracket, rest = text.strip().partition("(")
    try:
        call: Any = ast.parse(f"f({rest if bracket else ')'}", mode="eval").body
        numbers = [float(ast.literal_eval(argument)) for argument in call.args]
        named = {str(keyword.arg): float(ast.literal_eval(keyword.value)) for keyword in call.keywords}
    except (SyntaxError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"cannot read '{text}'. Write it like uniform, pareto(5) or mine.py:giants") from None
    return name.strip().lower().removeprefix("scipy.").removeprefix("stats."), numbers, named


def distribution_name(name: str, numbers: list[float], named: dict[str, float]) -> str:
    """One spelling for each."""
    arguments = [*(f"{number:.12g}" for number in numbers), *(f"{key}={named[key]:.12g}" for key in sorted(named))]
    if name in ("norm", NORMAL) and len(numbers) <= 2 and named.keys() <= {"loc", "scale"}:
        return NORMAL
    return f"{name}({', '.join(arguments)})" if arguments else name


def scipys_own() -> dict[str, Any]:
    from scipy import stats  # slow to import

    return {name: own for name, own in vars(stats).items() if isinstance(own, stats.rv_continuous | stats.rv_discrete)}


def quantile_table(distribution: Any, name: str) -> Floats:
    """Centred and scaled."""
    from scipy import special

    def quantiles(z: Doubles) -> Doubles:
        return np.append(distribution.ppf(special.ndtr(z[z < 0])), distribution.isf(special.ndtr(-z[z >= 0])))

    with warnings.catch_warnings(action="ignore"):
        mean, spread = distribution.mean(), distribution.std()
        if not 0 < spread < math.inf:
            raise InputError(f"'{name}' has no finite variance to scale to sigma, or its parameters are out of range")
        table = tabulated(lambda z: (quantiles(z) - mean) / spread)
    if not np.isfinite(table).all():
        raise InputError(f"SciPy cannot give the far quantiles of '{name}'. Use another distribution")
    return table


@lru_cache(maxsize=256)
def distribution_table(text: str) -> Floats:
    (name, numbers, named), known = read_distribution(text), scipys_own()
    if name not in known:
        raise InputError(f"SciPy has no distribution '{name}'. {suggestion(name, known)}")
    try:
        return quantile_table(known[name](*numbers, **named), text)
    except TypeError:
        raise InputError(f"'{text}' has the wrong parameters. Write {name}({known[name].shapes or ''})") from None


@dataclass(frozen=True)
class Distribution(Shape):
    """One of SciPy's, by inversion, centred and scaled to a variance of one."""

    name: str

    @property
    def keys(self) -> dict[str, Any]:
        return {"strengths": self.name}

    def of(self, normals: Floats, luck: Luck) -> Floats:
        return normals if self.name == NORMAL else looked_up(distribution_table(self.name), normals, luck)
