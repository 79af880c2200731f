"""Fit ratings by Newton's method on the penalised likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from leaguesweep.analysis.ratings.likelihoods import HOME, INTERCEPT, RATINGS, Doubles, Likelihood
from leaguesweep.analysis.ratings.seasons import RealSeason
from leaguesweep.analysis.wording import listing
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.worlds import Model

MAX_STEPS = 60
TOLERANCE = 1e-8
MAX_TUNINGS = 200
# Lambda is tuned as if two more ratings of this size had been seen. That keeps it finite for a few rounds of
# results, which may show no spread at all.
TYPICAL_VARIANCE = 0.1
FOOTBALL_GOALS = 2.0  # for a side in a match, at the most. Where scores are higher, ratings lie closer together

# Scores are refused if their variance is surely more than this many times that of Poisson counts.
MOST_DISPERSION, DISPERSION_RISK = 1.5, 1e-4
LARGEST_SQUARED_RESIDUAL = 12  # so that a few routs, or a slip, do not speak for a season


@dataclass(frozen=True)
class Method:
    """With `paper`, the Poisson models have no free intercept, as in Lasek and Gagolewski's code."""

    model: Model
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
        return cls(Likelihood(season, method.model == "ordinal"), method, everything if used is None else used)

    @cached_property
    def penalty(self) -> Doubles:
        """The inverse of the prior's covariance, for lambda = 1."""
        rho, teams = self.method.rho, np.eye(len(self.likelihood.season.teams))
        block = teams if self.likelihood.ordinal else np.kron([[1, -rho], [-rho, 1]], teams) / (1 - rho**2)
        return np.pad(block, (RATINGS, 0))

    @cached_property
    def centring(self) -> Doubles:
        """Holds the mean ratings at zero where no penalty does. The likelihood cannot see them."""
        teams = len(self.likelihood.season.teams)
        return np.pad(np.kron(np.eye(1 if self.likelihood.ordinal else 2), np.ones((teams, teams))), (RATINGS, 0))

    def check(self) -> None:
        """Without these, the intercept or the home advantage is infinite."""
        season = self.likelihood.season
        if self.likelihood.ordinal:
            needs = {name: season.outcomes == k for k, name in enumerate(("home win", "draw", "away win"))}
            if self.likelihood.drawless:
                del needs["draw"]
        else:
            needs = {"home goal": season.goals[0], "away goal": season.goals[1]}
        for name, counts in needs.items():
            if not (self.used @ counts).all():
                raise InputError(
                    f"{season}: the matches to fit have no {name}, so the model has no fit. Give more matches"
                )

    def solve(self, lambdas: Doubles, start: Doubles | None = None) -> tuple[Doubles, Doubles]:
        """The parameters [fit, parameter], and the negated Hessian there."""
        likelihood = self.likelihood
        if start is None:
            self.check()
            start = np.zeros((len(self.used), likelihood.size))
            start[:, INTERCEPT] = 0.5 if likelihood.ordinal and not likelihood.drawless else 0
        parameters, prior = start.copy(), lambdas[:, None, None] * self.penalty
        if not lambdas.all():
            prior = prior + self.centring
        no_intercept = likelihood.drawless if likelihood.ordinal else self.method.paper and lambdas.all()
        free = slice(int(no_intercept), None)
        for _ in range(MAX_STEPS):
            gradient, hessian = likelihood.derivatives(parameters, self.used)
            gradient, hessian = gradient - np.einsum("fij,fj->fi", prior, parameters), hessian + prior
            try:
                step = np.linalg.solve(hessian[:, free, free], gradient[:, free, None])[..., 0]
            except np.linalg.LinAlgError:
                break
            longest = np.abs(step).max(axis=1, keepdims=True)
            room = (
                parameters[:, :1] / 2 / np.maximum(-step[:, :1], 1e-300)
                if likelihood.ordinal and not no_intercept
                else 1
            )
            parameters[:, free] += step * np.minimum(1 / np.maximum(longest, 1), room)
            if longest.max() < TOLERANCE:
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

    def tuned(self) -> Doubles:
        """For each fit, the lambda under which its matches are most likely, by MacKay's fixed point."""
        lambdas, parameters = np.full(len(self.used), 1 / TYPICAL_VARIANCE), None
        ratings, typical = self.likelihood.size - RATINGS, np.full(len(self.used), TYPICAL_VARIANCE)
        if not self.likelihood.ordinal:
            goals = self.used @ self.likelihood.season.goals.mean(axis=0) / self.used.sum(axis=1)
            typical *= FOOTBALL_GOALS / np.maximum(goals, FOOTBALL_GOALS)
        for _ in range(MAX_TUNINGS):
            parameters, hessian = self.solve(lambdas, parameters)
            determined = ratings - lambdas * np.einsum("fij,ij->f", np.linalg.inv(hessian), self.penalty)
            spread = np.einsum("fi,fi->f", parameters @ self.penalty, parameters)
            better = (determined + 2) / (spread + 2 * typical)
            moving = np.abs(better / lambdas - 1) > 1e-3  # each stops by itself, so none depends on later matches
            if not moving.any():
                break
            lambdas = np.where(moving, better, lambdas)
        return lambdas


@dataclass(frozen=True, eq=False)
class Fit:
    """Centred ratings [attack and defence, or rating; team], and their covariance in that order."""

    season: RealSeason
    method: Method
    lambda_: float
    intercept: float
    home_advantage: float
    ratings: Doubles
    covariance: Doubles


def fit_season(season: RealSeason, method: Method, lambda_: float) -> Fit:
    fits, teams = Fits.of(season, method), len(season.teams)
    (parameters,), (hessian,) = fits.solve(np.array([lambda_], float))
    ratings = parameters[RATINGS:].reshape(-1, teams)
    means = ratings.mean(axis=1)
    intercept = parameters[INTERCEPT] + (0 if fits.likelihood.ordinal else means[0] - means[1])
    centre = np.eye(ratings.size) - fits.centring[RATINGS:, RATINGS:] / teams
    free = int(fits.likelihood.ordinal and fits.likelihood.drawless)
    covariance = centre @ np.linalg.inv(hessian[free:, free:])[RATINGS - free :, RATINGS - free :] @ centre
    return Fit(
        season,
        method,
        lambda_,
        float(intercept),
        float(parameters[HOME]),
        ratings - means[:, None],
        covariance,
    )


def check_poisson(seasons: Sequence[RealSeason]) -> None:
    """Refuse scores that vary far more than Poisson counts, whose luck a Poisson model would take for strength."""
    squares, freedom = 0.0, 0
    for season in seasons:
        fits = Fits.of(season, Method("poisson"))
        (rates,) = np.exp(fits.likelihood.predictors(fits.solve(np.ones(1))[0]))
        squares += np.minimum((season.goals - rates) ** 2 / rates, LARGEST_SQUARED_RESIDUAL).sum()
        freedom += season.goals.size - 2 * len(season.teams)
    if freedom > 0 and squares > MOST_DISPERSION * freedom and special.chdtrc(freedom, squares) < DISPERSION_RISK:
        raise InputError(
            f"{seasons[0].source}: the scores vary at least {squares / freedom:.1f} times as much as Poisson counts, "
            "so a Poisson model would take luck for strength. Use the ordinal model, which counts only who won: "
            "`fit --model ordinal --out clubs.toml`, and then `compare --clubs clubs.toml`"
        )
