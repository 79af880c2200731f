"""The three match models as functions of their parameters, with exact first and second derivatives.

The parameters are the intercept, the home advantage, and then each team's attack and defence, or rating.
A match has two linear predictors of them, and its log-likelihood is a concave function of each. Arrays carry
a leading axis of fits, so that all the refits of a season are done at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from leaguesweep.analysis.ratings.seasons import RealSeason

Doubles = NDArray[np.float64]
INTERCEPT, HOME, RATINGS = 0, 1, 2


@dataclass(frozen=True, eq=False)
class Likelihood:
    season: RealSeason
    ordinal: bool

    @property
    def size(self) -> int:
        return RATINGS + len(self.season.teams) * (1 if self.ordinal else 2)

    @cached_property
    def drawless(self) -> bool:
        """In a sport without draws, the ordinal model's intercept is 0."""
        return bool((self.season.outcomes != 1).all())

    @cached_property
    def terms(self) -> tuple[NDArray[np.int64], Doubles]:
        """The four parameters in each predictor, and their signs: all home predictors, then all away ones.

        Poisson: c + h + a_i - d_j and c + a_j - d_i. Ordinal, with x = h + r_i - r_j: x - c and -x - c.
        """
        home, away = RATINGS + self.season.home, RATINGS + self.season.away
        defences = 0 if self.ordinal else len(self.season.teams)
        own, other = np.concatenate([home, away]), np.concatenate([away, home]) + defences
        signs = [[-1, 1, 1, -1], [-1, -1, 1, -1]] if self.ordinal else [[1, 1, 1, -1], [1, 0, 1, -1]]
        return np.column_stack([0 * own + INTERCEPT, 0 * own + HOME, own, other]), np.repeat(
            np.array(signs, float), len(home), 0
        )

    @cached_property
    def design(self) -> sparse.csc_array:
        """[parameter, predictor]"""
        columns, signs = self.terms
        return sparse.csc_array(
            (signs.ravel(), columns.ravel(), 4 * np.arange(len(signs) + 1)), (self.size, len(signs))
        )

    @cached_property
    def outer_products(self) -> sparse.csc_array:
        """[pair of parameters, predictor]"""
        columns, signs = self.terms
        pairs, products = (
            columns[:, :, None] * self.size + columns[:, None],
            signs[:, :, None] * signs[:, None],
        )
        return sparse.csc_array(
            (products.ravel(), pairs.ravel(), 16 * np.arange(len(signs) + 1)), (self.size**2, len(signs))
        )

    def predictors(self, parameters: Doubles) -> Doubles:
        """[fit, side, match]"""
        columns, signs = self.terms
        values: Doubles = np.einsum("fpk,pk->fp", parameters[:, columns], signs)
        return values.reshape(len(parameters), 2, -1)

    def derivatives(self, parameters: Doubles, used: Doubles) -> tuple[Doubles, Doubles]:
        """The gradient and the negated Hessian, over the matches that `used[fit, match]` marks."""
        predictors, goals = self.predictors(parameters), self.season.goals
        if self.ordinal:
            # A draw's chance is expit(-u) expit(-v) (1 - exp(-2c)), for the predictors u and v.
            won, not_lost, chance = goals > goals[::-1], goals >= goals[::-1], special.expit(predictors)
            slope, curvature = won - not_lost * chance, not_lost * chance * (1 - chance)
        else:
            curvature = np.exp(predictors)
            slope = goals - curvature
        fits = len(parameters)
        gradient = (self.design @ (slope * used[:, None]).reshape(fits, -1).T).T
        hessian = (self.outer_products @ (curvature * used[:, None]).reshape(fits, -1).T).T.reshape(fits, self.size, -1)
        if self.ordinal and not self.drawless:
            draws, c = used @ (goals[0] == goals[1]), parameters[:, INTERCEPT]
            gradient[:, INTERCEPT] += 2 * draws / np.expm1(2 * c)
            hessian[:, INTERCEPT, INTERCEPT] += draws / np.sinh(c) ** 2
        return gradient, hessian

    def chances(self, predictors: Doubles) -> Doubles:
        """[match, outcome], from predictors [side, match]. Poisson wins are the tails of Skellam's distribution."""
        rates = 2 * np.exp(predictors)
        home, away = special.expit(predictors) if self.ordinal else special.chndtr(rates, 2, rates[::-1])
        return np.column_stack([home, 1 - home - away, away])
