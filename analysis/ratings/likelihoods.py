"""The match models as functions of their parameters, with exact first and second derivatives.

The parameters are the intercept, the home advantage, and then each team's attack and defence, or rating.
A match has two linear predictors of them, and its log-likelihood is a concave function of each. Arrays carry
a leading axis of fits, so that all the refits of a season are done at once.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import scipy  # which loads each part on first use
from numpy.typing import NDArray

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.engine.arrays import Doubles, Longs
from leaguesweep.engine.models.match_models import CorrelatedPoisson, DixonColes, Ordinal, Poisson

INTERCEPT, HOME, RATINGS = 0, 1, 2
MAX_STEPS = 60
FOOTBALL_GOALS = 2.0  # for a side in a match, at the most. Where scores are higher, ratings lie closer together


def dependence_range(rates: Doubles) -> tuple[Doubles, Doubles]:
    """Where none of the four lowest scores has a negative chance, from rates [..., side, match]."""
    return -1 / np.maximum(rates.max(axis=-2), 1), 1 / np.maximum(rates.prod(axis=-2), 1)


@dataclass(frozen=True, eq=False)
class Likelihood(ABC):
    """A predictor is a side's first rating less its rival's last, with the intercept and home advantage by `signs`."""

    season: RealSeason
    kinds: ClassVar[tuple[str, ...]]
    signs: ClassVar[tuple[tuple[int, int], tuple[int, int]]]  # in the home predictor, and in the away one

    @abstractmethod
    def slope_and_curvature(self, predictors: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        """The log-likelihood's first and negated second derivative by each predictor."""

    @abstractmethod
    def wins(self, predictors: Doubles) -> Doubles:
        """Each side's chance of a win [side, match]."""

    @abstractmethod
    def prior_precision(self, rho: float) -> Doubles:
        """[kind, kind], of one team's ratings."""

    @property
    @abstractmethod
    def needs(self) -> dict[str, NDArray[np.int64 | np.bool_]]:
        """What some match must have, or else the intercept or the home advantage is infinite."""

    @abstractmethod
    def fixes_intercept(self, as_published: bool) -> bool:
        """Whether it stays at 0."""

    @property
    def first_intercept(self) -> float:
        return 0.0

    def room_for(self, step: Doubles, parameters: Doubles) -> Doubles | float:
        """How much of a step keeps the parameters where the likelihood is defined."""
        return 1.0

    def variance_scale(self, used: Doubles) -> Doubles | float:
        """How the variance of ratings compares with football's."""
        return 1.0

    def centred_intercept(self, intercept: float, mean_ratings: Doubles) -> float:
        return intercept

    @property
    def size(self) -> int:
        return RATINGS + len(self.season.teams) * len(self.kinds)

    @cached_property
    def sides(self) -> Longs:
        """[side, match]"""
        return np.array([self.season.home, self.season.away], np.int64)

    @cached_property
    def pairs(self) -> Longs:
        """Each predictor's place in a flat [side, team, rival]."""
        teams = len(self.season.teams)
        pairs: Longs = ((np.arange(2)[:, None] * teams + self.sides) * teams + self.sides[::-1]).ravel()
        return pairs

    @property
    def ratings(self) -> tuple[slice, slice]:
        """Among the parameters: the ratings that raise a side's predictor, and those that lower its rival's."""
        teams = len(self.season.teams)
        return slice(RATINGS, RATINGS + teams), slice(self.size - teams, self.size)

    def predictors(self, parameters: Doubles) -> Doubles:
        """[fit, side, match]"""
        own, other = (parameters[:, some] for some in self.ratings)
        values: Doubles = own.take(self.sides, axis=1) - other.take(self.sides, axis=1)[:, ::-1]
        values += (parameters[:, :RATINGS] @ np.transpose(self.signs))[..., None]
        return values

    def by_pair(self, values: Doubles) -> Doubles:
        """Add up values [fit, side, match] as [fit, side, team, rival]."""
        teams = len(self.season.teams)
        places = self.pairs if len(values) == 1 else self.pairs + 2 * teams**2 * np.arange(len(values))[:, None]
        sums = np.bincount(places.ravel(), values.ravel(), len(values) * 2 * teams**2)
        return np.asarray(sums, float).reshape(-1, 2, teams, teams)

    def by_parameter(self, teams: Doubles, rivals: Doubles) -> Doubles:
        """[..., parameter]: from sums [..., side, team] by each side's team and by its rival, with their signs."""
        sums, (own, other) = np.zeros((*teams.shape[:-2], self.size)), self.ratings
        sums[..., :RATINGS] = teams.sum(axis=-1) @ self.signs
        sums[..., own] += teams.sum(axis=-2)
        sums[..., other] -= rivals.sum(axis=-2)
        return sums

    def derivatives(self, parameters: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        """The gradient and the negated Hessian, over the matches that `used[fit, match]` marks."""
        slope, curvature = (
            self.by_pair(values * used[:, None])
            for values in self.slope_and_curvature(self.predictors(parameters), used)
        )
        hessian, (own, other) = np.zeros((len(parameters), self.size, self.size)), self.ratings
        links, diagonal = curvature.sum(axis=1), np.arange(self.size)
        hessian[:, own, other] -= links
        hessian[:, other, own] -= links.swapaxes(1, 2)
        hessian[:, diagonal, diagonal] -= hessian.sum(axis=2)  # moving all ratings alike changes nothing
        signs = np.transpose(self.signs)[..., None]
        border = self.by_parameter(*(curvature.sum(axis=axis)[:, None] * signs for axis in (3, 2)))
        hessian[:, :RATINGS], hessian[:, :, :RATINGS] = border, border.swapaxes(1, 2)
        return self.by_parameter(slope.sum(axis=3), slope.sum(axis=2)), hessian

    def dependence(self, predictors: Doubles, used: Doubles) -> tuple[Doubles, Doubles] | None:
        """For each fit, Dixon and Coles's, and its standard error. None in the other models."""
        return None

    def chances(self, parameters: Doubles, used: Doubles, fit: Longs, match: Longs) -> Doubles:
        """[match, outcome], for some matches, each by one of the fits."""
        every = self.predictors(parameters)
        predictors = every[fit, :, match].T
        home, away = self.wins(predictors)
        if found := self.dependence(every, used):  # 1-0 and 0-1 gain alike
            rates = np.exp(predictors)
            gain = np.clip(found[0][fit], *dependence_range(rates)) * rates.prod(axis=0) * np.exp(-rates.sum(axis=0))
            home, away = home + gain, away + gain
        return np.column_stack([home, 1 - home - away, away])


class PoissonLikelihood(Likelihood):
    """The predictors are the log rates, c + h + a_i - d_j and c + a_j - d_i."""

    kinds = CorrelatedPoisson.rating_kinds
    signs = (1, 1), (1, 0)

    def slope_and_curvature(self, predictors: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        rates = np.exp(predictors)
        return np.subtract(self.season.goals, rates, dtype=float), rates

    def wins(self, predictors: Doubles) -> Doubles:
        """The tails of Skellam's distribution."""
        rates = 2 * np.exp(predictors)
        return np.asarray(scipy.special.chndtr(rates, 2, rates[::-1]), float)

    def prior_precision(self, rho: float) -> Doubles:
        precision: Doubles = np.array([[1, -rho], [-rho, 1]]) / (1 - rho**2)
        return precision

    @property
    def needs(self) -> dict[str, NDArray[np.int64 | np.bool_]]:
        return {"home goal": self.season.goals[0], "away goal": self.season.goals[1]}

    def fixes_intercept(self, as_published: bool) -> bool:
        return as_published

    def variance_scale(self, used: Doubles) -> Doubles:
        goals = used @ self.season.goals.mean(axis=0) / used.sum(axis=1)
        scale: Doubles = FOOTBALL_GOALS / np.maximum(goals, FOOTBALL_GOALS)
        return scale

    def centred_intercept(self, intercept: float, mean_ratings: Doubles) -> float:
        return float(intercept + mean_ratings[0] - mean_ratings[1])


class DixonColesLikelihood(PoissonLikelihood):
    """A score of at most one a side has the further factor 1 + t w, where w is -l m, l, m or -1.

    The dependence t is at its best for the ratings at hand, within -1 to 1. The factor's curvature is left out of the
    Hessian, to which it adds next to nothing.
    """

    @cached_property
    def low(self) -> Longs:
        return np.flatnonzero(self.season.goals.max(axis=0) < 2)

    @cached_property
    def blanks(self) -> Doubles:
        """[side, low score]: 1 for no goal."""
        return np.asarray(self.season.goals[:, self.low] == 0, float)

    def weights(self, predictors: Doubles, used: Doubles) -> Doubles:
        """w [fit, low score], or 0 where the fit does not see it."""
        home, away = (predictors[:, side].take(self.low, axis=1) * self.blanks[side] for side in range(2))
        signs = 2 * np.abs(self.blanks[0] - self.blanks[1]) - 1
        weights: Doubles = np.exp(home + away) * signs * (used.take(self.low, axis=1) > 0)
        return weights

    def dependence(self, predictors: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        return self.best_dependence(self.weights(predictors, used), used.take(self.low, axis=1))

    def best_dependence(self, w: Doubles, seen: Doubles) -> tuple[Doubles, Doubles]:
        low, high = -1 / w.max(axis=1, initial=1), -1 / w.min(axis=1, initial=-1)
        t = np.zeros(len(w))
        for _ in range(MAX_STEPS):
            slopes = w / (1 + t[:, None] * w)
            information = np.maximum(np.vecdot(seen, slopes**2), 1e-12)
            # No step goes more than most of the way to where the likelihood ends.
            step = np.clip(np.vecdot(seen, slopes) / information, 0.9 * (low - t), 0.9 * (high - t))
            t += step
            if np.abs(step).max() < 1e-12:
                break
        return t, information**-0.5

    def slope_and_curvature(self, predictors: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        slope, curvature = super().slope_and_curvature(predictors, used)
        w = self.weights(predictors, used)
        moved = self.best_dependence(w, used.take(self.low, axis=1))[0][:, None] * w
        slope[..., self.low] += (moved / (1 + moved))[:, None] * self.blanks
        return slope, curvature


class OrdinalLikelihood(Likelihood):
    """With x = h + r_i - r_j, the predictors are u = x - c and v = -x - c.

    A draw's chance is expit(-u) expit(-v) (1 - exp(-2c)). In a sport without draws, c is 0.
    """

    kinds = Ordinal.rating_kinds
    signs = (-1, 1), (-1, -1)

    @cached_property
    def has_draws(self) -> bool:
        return bool((self.season.outcomes == 1).any())

    def slope_and_curvature(self, predictors: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        goals, chance = self.season.goals, scipy.special.expit(predictors)
        won, not_lost = goals > goals[::-1], goals >= goals[::-1]
        return won - not_lost * chance, not_lost * chance * (1 - chance)

    def derivatives(self, parameters: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        gradient, hessian = super().derivatives(parameters, used)
        if self.has_draws:
            draws, c = used @ (self.season.outcomes == 1), parameters[:, INTERCEPT]
            gradient[:, INTERCEPT] += 2 * draws / np.expm1(2 * c)
            hessian[:, INTERCEPT, INTERCEPT] += draws / np.sinh(c) ** 2
        return gradient, hessian

    def wins(self, predictors: Doubles) -> Doubles:
        return scipy.special.expit(predictors)

    def prior_precision(self, rho: float) -> Doubles:
        return np.ones((1, 1))

    @property
    def needs(self) -> dict[str, NDArray[np.int64 | np.bool_]]:
        outcomes = enumerate(("home win", "draw", "away win"))
        return {name: self.season.outcomes == k for k, name in outcomes if self.has_draws or name != "draw"}

    def fixes_intercept(self, as_published: bool) -> bool:
        return not self.has_draws

    @property
    def first_intercept(self) -> float:
        return 0.5 if self.has_draws else 0.0

    def room_for(self, step: Doubles, parameters: Doubles) -> Doubles | float:
        """The intercept must stay positive, so a step may at most halve it."""
        return parameters[:, :1] / 2 / np.maximum(-step[:, :1], 1e-300) if self.has_draws else 1.0


# The models that can be fitted.
LIKELIHOODS: dict[str, type[Likelihood]] = {
    CorrelatedPoisson.name: PoissonLikelihood,
    Poisson.name: PoissonLikelihood,
    Ordinal.name: OrdinalLikelihood,
    DixonColes.name: DixonColesLikelihood,
}
