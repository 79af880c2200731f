"""Fit ratings by Newton's method on the penalised likelihood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy  # which loads each part on first use

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.ratings.likelihoods import HOME, INTERCEPT, LIKELIHOODS, MAX_STEPS, RATINGS, Likelihood
from leaguesweep.engine.arrays import Doubles
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.spec.schema import hyphenated

TOLERANCE = 1e-8
TUNING_TOLERANCE = 1e-4  # of a step, which leaves an error of about its square
MAX_TUNINGS = 200
VALUES_AT_ONCE = 100_000  # fits are taken together while their arrays stay in the processor's cache
# Lambda is tuned as if two more ratings of this size had been seen. That keeps it finite for a few rounds of
# results, which may show no spread at all.
TYPICAL_VARIANCE = 0.1

# Scores are refused if their variance is surely more than this many times that of Poisson counts.
MOST_DISPERSION, DISPERSION_RISK = 1.5, 1e-4
ALLOWED_FOR_FROM = 0.01  # a smaller excess counts if it is significant at this level
LARGEST_SQUARED_RESIDUAL = 12  # so that a few routs, or a slip, do not speak for a season


@dataclass(frozen=True)
class Method:
    """With `paper`, the Poisson models have no free intercept, as in Lasek and Gagolewski's code."""

    model: str
    rho: float = 0.0
    paper: bool = False


@dataclass(frozen=True, eq=False)
class Fits:
    """Several fits to one season: `used[fit, match]` marks the matches that each may see."""

    likelihood: Likelihood
    method: Method
    used: Doubles

    @classmethod
    def of(cls, season: RealSeason, method: Method, used: Doubles | None = None) -> "Fits":
        everything = np.ones((1, len(season.home)))
        return cls(LIKELIHOODS[method.model](season), method, everything if used is None else used)

    @cached_property
    def penalty(self) -> Doubles:
        """The inverse of the prior's covariance, for lambda = 1."""
        teams = np.eye(len(self.likelihood.season.teams))
        return np.pad(np.kron(self.likelihood.prior_precision(self.method.rho), teams), (RATINGS, 0))

    @cached_property
    def centring(self) -> Doubles:
        """Holds the mean ratings at zero where no penalty does. The likelihood cannot see them."""
        teams = len(self.likelihood.season.teams)
        return np.pad(np.kron(np.eye(len(self.likelihood.kinds)), np.ones((teams, teams))), (RATINGS, 0))

    def check(self) -> None:
        season = self.likelihood.season
        for name, counts in self.likelihood.needs.items():
            if not (self.used @ counts).all():
                raise InputError(
                    f"{season}: the matches to fit have no {name}, so the model has no fit. Give more matches"
                )

    def solve(
        self, lambdas: Doubles, start: Doubles | None = None, tolerance: float = TOLERANCE
    ) -> tuple[Doubles, Doubles]:
        """The parameters [fit, parameter], and the negated Hessian there."""
        likelihood = self.likelihood
        if start is None:
            self.check()
            start = np.zeros((len(self.used), likelihood.size))
            start[:, INTERCEPT] = likelihood.first_intercept
        precision = lambdas[:, None, None] * self.penalty + (0 if lambdas.all() else self.centring)
        is_fixed = likelihood.fixes_intercept(self.method.paper and bool(lambdas.all()))
        return self.climb(start, 0.0, precision, HOME if is_fixed else INTERCEPT, tolerance)

    def climb(
        self, start: Doubles, centre: Doubles | float, precision: Doubles, first_free: int, tolerance: float = TOLERANCE
    ) -> tuple[Doubles, Doubles]:
        """Likewise, under any normal prior. The parameters before `first_free` stay as they start."""
        likelihood, parameters, free = self.likelihood, start.copy(), slice(first_free, None)
        for _ in range(MAX_STEPS):
            gradient, hessian = likelihood.derivatives(parameters, self.used)
            gradient -= np.matvec(precision, parameters - centre)
            hessian += precision
            try:
                step = np.asarray(np.linalg.solve(hessian[:, free, free], gradient[:, free, None])[..., 0], float)
            except np.linalg.LinAlgError:
                break
            longest = np.abs(step).max(axis=1, keepdims=True)
            room = likelihood.room_for(step, parameters)
            parameters[:, free] += step * np.minimum(1 / np.maximum(longest, 1), room)
            if longest.max() < tolerance:
                return parameters, hessian
        raise self.failure(parameters)

    def failure(self, parameters: Doubles) -> InputError:
        season = self.likelihood.season
        sizes = np.abs(parameters[:, RATINGS:]).max(axis=0).reshape(-1, len(season.teams)).max(axis=0)
        runaways = [team for team, size in zip(season.teams, sizes, strict=True) if size > max(10, sizes.max() / 2)]
        cause = (
            f"the results set no limit to the rating of {listing(runaways)}" if runaways else "the results are too few"
        )
        return InputError(f"{season}: the fit does not converge: {cause}. Use a larger lambda, or let it be tuned")

    def solve_in_turn(self, lambda_: float | None) -> Doubles:
        """The parameters of fits that see more and more matches. Without a lambda, each tunes its own."""
        count = max(VALUES_AT_ONCE // (self.likelihood.size**2 + 2 * self.used.shape[1]), 1)
        found: list[Doubles] = []
        for first in range(0, len(self.used), count):
            some = replace(self, used=self.used[first : first + count])
            start = np.tile(found[-1][-1], (len(some.used), 1)) if found else None
            if lambda_ is None:
                lambdas, start = some.tuning(start, TUNING_TOLERANCE)
            else:
                lambdas = np.full(len(some.used), float(lambda_))
            found.append(some.solve(lambdas, start)[0])
        return np.concatenate(found)

    def tuned(self) -> Doubles:
        return self.tuning(None, TOLERANCE)[0]

    def tuning(self, parameters: Doubles | None, tolerance: float) -> tuple[Doubles, Doubles | None]:
        """For each fit, the lambda under which its matches are most likely, by MacKay's fixed point, and a start."""
        lambdas = np.full(len(self.used), 1 / TYPICAL_VARIANCE)
        ratings, typical = self.likelihood.size - RATINGS, TYPICAL_VARIANCE * self.likelihood.variance_scale(self.used)
        for _ in range(MAX_TUNINGS):
            parameters, hessian = self.solve(lambdas, parameters, tolerance)
            covariance, pull = np.linalg.inv(hessian), parameters @ self.penalty
            determined = ratings - lambdas * np.einsum("fij,ij->f", covariance, self.penalty)
            better = (determined + 2) / (np.vecdot(pull, parameters) + 2 * typical)
            moving = np.abs(better / lambdas - 1) > 1e-3  # each stops by itself, so none depends on later matches
            if not moving.any():
                break
            change = np.where(moving, better - lambdas, 0)
            if not self.likelihood.fixes_intercept(self.method.paper):  # the first-order shift saves Newton a step
                parameters -= np.matvec(covariance, pull) * np.minimum(change, lambdas)[:, None]
            lambdas = lambdas + change
        return lambdas, parameters


@dataclass(frozen=True, eq=False)
class Fit:
    """Ratings [attack and defence, or rating; team], and their covariance in that order."""

    season: RealSeason
    method: Method
    lambda_: float
    intercept: float
    home_advantage: float
    ratings: Doubles
    covariance: Doubles
    dependence: tuple[float, float] | None  # with its standard error

    def centred_on(self, teams: Sequence[str]) -> "Fit":
        """So that their mean ratings are 0. No match's chances change."""
        weights = np.isin(self.season.teams, teams) / len(teams)
        means, centre = self.ratings @ weights, np.kron(np.eye(len(self.ratings)), np.eye(len(weights)) - weights)
        return replace(
            self,
            intercept=LIKELIHOODS[self.method.model](self.season).centred_intercept(self.intercept, means),
            ratings=self.ratings - means[:, None],
            covariance=centre @ self.covariance @ centre.T,
        )

    def of_teams(self, teams: Sequence[str]) -> tuple[Doubles, Doubles]:
        """Their ratings and their covariance."""
        numbers = np.array([*map(self.season.teams.index, teams)])
        entries = np.concatenate([numbers + kind * len(self.season.teams) for kind in range(len(self.ratings))])
        return self.ratings[:, numbers], self.covariance[np.ix_(entries, entries)]

    @property
    def settings(self) -> dict[str, float]:
        """The model's parameters."""
        rho = {"rho": self.method.rho} if "rho" in MODELS[self.method.model].keys else {}
        dependence = {"dependence": self.dependence[0]} if self.dependence else {}
        return {"intercept": self.intercept, "home_advantage": self.home_advantage, **rho, **dependence}


def fit_season(season: RealSeason, method: Method, lambda_: float | None, dispersion: float = 1) -> Fit:
    """Without a lambda, it is tuned to the marginal likelihood. Each match counts for 1 / `dispersion`."""
    fits, teams = Fits.of(season, method, np.full((1, len(season.home)), 1 / dispersion)), len(season.teams)
    lambda_ = float(fits.tuned()[0]) if lambda_ is None else lambda_
    (parameters,), (hessian,) = fits.solve(np.array([lambda_], float))
    free = HOME if fits.likelihood.fixes_intercept(as_published=False) else INTERCEPT
    found = fits.likelihood.dependence(fits.likelihood.predictors(parameters[None]), fits.used)
    return Fit(
        season,
        method,
        lambda_,
        float(parameters[INTERCEPT]),
        float(parameters[HOME]),
        parameters[RATINGS:].reshape(-1, teams),
        np.linalg.inv(hessian[free:, free:])[RATINGS - free :, RATINGS - free :],
        (float(found[0][0]), float(found[1][0])) if found else None,
    ).centred_on(season.teams)


def method_of(model: str, rho: float | None, paper: bool, lambda_: float | None) -> Method:
    """From a user's arguments."""
    if (name := hyphenated(model)) not in LIKELIHOODS:
        raise InputError(f"model: '{model}' cannot be fitted. {suggestion(str(model), LIKELIHOODS)}")
    if rho and "rho" not in MODELS[name].settable:
        raise InputError(f"rho: the {name} model has none")
    if rho is not None and not -1 < float(rho) < 1:
        raise InputError(f"rho: {rho} cannot be used. It must lie strictly between -1 and 1")
    if lambda_ is not None and not 0 <= float(lambda_) <= 1e9:
        raise InputError(f"lambda: {lambda_} cannot be used. It must be from 0 to 1e9")
    return Method(name, MODELS[name].keys.get("rho", 0.0) if rho is None else float(rho), paper)


def poisson_dispersion(seasons: Sequence[RealSeason]) -> float:
    """How many times the variance of Poisson counts the scores have, or 1 if that is not clearly more.

    Far more is refused, since simulated seasons would then have too little luck.
    """
    squares, freedom = 0.0, 0
    for season in seasons:
        fits = Fits.of(season, Method("poisson"))
        (rates,) = np.exp(fits.likelihood.predictors(fits.solve(np.ones(1))[0]))
        squares += np.minimum((season.goals - rates) ** 2 / rates, LARGEST_SQUARED_RESIDUAL).sum()
        freedom += season.goals.size - 2 * len(season.teams)
    if freedom <= 0 or squares < freedom + 2 * math.sqrt(2 * freedom):  # which is never significant
        return 1.0
    chance = scipy.special.chdtrc(freedom, squares)
    if squares > MOST_DISPERSION * freedom and chance < DISPERSION_RISK:
        raise InputError(
            f"{seasons[0].source}: the scores vary at least {squares / freedom:.1f} times as much as Poisson counts, "
            "so a Poisson model would take luck for strength. Use the ordinal model, which counts only who won: "
            "give `fit` or `forecast` --model ordinal. `compare --clubs` takes the file from `fit --out`"
        )
    return squares / freedom if chance < ALLOWED_FOR_FROM else 1.0
