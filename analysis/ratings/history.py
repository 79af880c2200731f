"""Rate clubs over several seasons and tiers, by a Kalman filter whose step is a year.

Each year's posterior is taken to be normal, about its mode. Drawn in towards each league's mean and blurred, it is
the next year's prior, so older matches count for less. The state has the likelihood's parameters, then each league's
mean rating, and last how far below that newcomers start.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy  # which loads each part on first use

from leaguesweep.analysis.matches.pyramid import Pyramid, Year, newcomers
from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.ratings.fitting import TYPICAL_VARIANCE, Fit, Fits, Method, poisson_dispersion
from leaguesweep.analysis.ratings.likelihoods import HOME, INTERCEPT, LIKELIHOODS, RATINGS
from leaguesweep.engine.arrays import Doubles
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.models.match_models import MODELS, DixonColes

MOST_YEARS = 10  # older ones would change nothing
USUAL_RHO = 0.7
KEPT_A_YEAR = 0.9  # of a club's distance from its league's mean
TUNING_SEASONS, TUNING_GAMES = 3, 4  # a league's spread is from its latest seasons with so many matches a team
# Priors, as a mean and a standard deviation. These two are in units of the spread of a league's ratings.
TIER_STEP, NEWCOMER_SHIFT = (-1.5, 0.35), (-0.8, 0.4)
NEWCOMER_VARIANCE = 0.5  # of the league's
HOME_SPREAD, DRAW_MARGIN_SPREAD, DEPENDENCE_SPREAD = 0.15, 0.3, 0.1  # about the model's defaults
SETTINGS_DRIFT = 0.03  # of the intercept and the home advantage, in a year
DRAWLESS_FROM = 30  # so many matches without a draw show a sport that has none


@dataclass(frozen=True, eq=False)
class Belief:
    mean: Doubles
    covariance: Doubles


def side_by_side(year: Year) -> RealSeason:
    """All of a year's matches as one season's, with its teams in the order of `Year.leagues`."""
    seasons = [*year.seasons.values()]
    firsts = np.cumsum([0, *(len(season.teams) for season in seasons)])
    home, away = np.hstack(
        [np.array([own.home, own.away]) + first for own, first in zip(seasons, firsts, strict=False)]
    )
    return replace(
        seasons[0], teams=tuple(year.leagues), home=home, away=away, goals=np.hstack([own.goals for own in seasons])
    )


def can_be_tuned_on(season: RealSeason, method: Method) -> bool:
    needs = LIKELIHOODS[method.model](season).needs.values()
    return bool(season.games.mean() >= TUNING_GAMES) and all(counts.any() for counts in needs)


def spread_of(seasons: Sequence[RealSeason], method: Method, dispersion: float) -> float:
    """The standard deviation of one league's ratings."""
    if not (latest := [season for season in seasons if can_be_tuned_on(season, method)][-TUNING_SEASONS:]):
        return math.sqrt(TYPICAL_VARIANCE)
    fits = (Fits.of(season, method, np.full((1, len(season.home)), 1 / dispersion)) for season in latest)
    return math.sqrt(np.average([1 / own.tuned()[0] for own in fits], weights=[len(own.home) for own in latest]))


@dataclass(frozen=True, eq=False)
class Filter:
    """`spreads` are by league. Each match counts for 1 / `dispersion`."""

    pyramid: Pyramid
    method: Method
    spreads: Doubles
    dispersion: float
    is_drawless: bool

    @property
    def kinds(self) -> int:
        return len(MODELS[self.method.model].rating_kinds)

    def first_belief(self) -> Belief:
        """Before there are any clubs."""
        model, tiers, spread = MODELS[self.method.model], np.array(self.pyramid.tiers), self.spreads.mean()
        home = model.keys["home_advantage"]
        if model.has_goals:
            goals = np.hstack([season.goals.ravel() for season in self.pyramid.seasons])
            intercept = math.log((goals.sum() + 1) / (len(goals) + 1)) - home / 2, 1.0
        else:
            intercept = 0.0 if self.is_drawless else model.keys["intercept"], DRAW_MARGIN_SPREAD
        means = [intercept[0], home, *(TIER_STEP[0] * spread * tiers), NEWCOMER_SHIFT[0]]
        spreads = [intercept[1], HOME_SPREAD, *(TIER_STEP[1] * spread * np.sqrt(1 + tiers)), NEWCOMER_SHIFT[1]]
        return Belief(np.array(means), np.diag(spreads) ** 2)

    def carried_on(self, belief: Belief, before: Year | None, year: Year) -> Belief:
        """From the end of one year to the start of the next."""
        known, arrived = ([*before.leagues], newcomers(before, year)) if before else ([], [])
        elapsed, leagues = year.start - before.start if before else 0, np.array([*year.leagues.values()])
        stayed = np.equal.outer(np.array([*year.leagues], object), np.array(known, object))
        kept, is_new = stayed.any(axis=1) * KEPT_A_YEAR**elapsed, np.isin([*year.leagues], arrived)
        of_leagues = np.eye(len(self.spreads))[leagues] * (1 - kept[:, None])
        of_rest = np.column_stack([of_leagues, is_new * self.spreads[leagues]])

        ratings, rest = self.kinds * len(leagues), len(self.spreads) + 1
        step = scipy.linalg.block_diag(
            np.eye(RATINGS), np.kron(np.eye(self.kinds), stayed * kept[:, None]), np.eye(rest)
        )
        step[RATINGS : RATINGS + ratings, -rest:] = np.tile(of_rest, (self.kinds, 1))
        variances = self.spreads[leagues] ** 2 * np.where(is_new, NEWCOMER_VARIANCE, 1 - kept**2)
        within_club = np.array([[1, self.method.rho], [self.method.rho, 1]])[: self.kinds, : self.kinds]
        noise = scipy.linalg.block_diag(
            np.eye(RATINGS) * SETTINGS_DRIFT**2 * elapsed,
            np.kron(within_club, np.diag(variances)),
            np.zeros((rest, rest)),
        )
        return Belief(step @ belief.mean, step @ belief.covariance @ step.T + noise)

    def updated(self, prior: Belief, season: RealSeason) -> tuple[Belief, tuple[Doubles, Doubles] | None]:
        """By a year's matches. Also gives their dependence and its error, in the model that has one."""
        if not len(season.home):
            return prior, None
        fits = Fits.of(season, self.method, np.full((1, len(season.home)), 1 / self.dispersion))
        seen = slice(fits.likelihood.size)
        centre, precision = prior.mean[None, seen], scipy.linalg.inv(prior.covariance[seen, seen])
        mode, (hessian,) = fits.climb(centre, centre, precision[None], HOME if self.is_drawless else INTERCEPT)
        gain = prior.covariance[:, seen] @ precision
        learnt = prior.covariance[seen, seen] - np.linalg.inv(hessian)
        belief = Belief(prior.mean + gain @ (mode - centre)[0], prior.covariance - gain @ learnt @ gain.T)
        return belief, fits.likelihood.dependence(fits.likelihood.predictors(mode), fits.used)

    def fit(self) -> Fit:
        """Of the last year's clubs."""
        belief, before, dependences = self.first_belief(), None, [(DixonColes.dependence, DEPENDENCE_SPREAD)]
        for year in self.pyramid.years:
            belief, found = self.updated(self.carried_on(belief, before, year), season := side_by_side(year))
            dependences += [(found[0][0], found[1][0])] if found else []
            before = year
        own, (values, errors) = slice(RATINGS, RATINGS + self.kinds * len(season.teams)), np.transpose(dependences)
        dependence = float(np.average(values, weights=errors**-2)), float(np.sum(errors**-2) ** -0.5)
        return Fit(
            season,
            self.method,
            float(self.spreads[np.argmin(self.pyramid.tiers)] ** -2),
            float(belief.mean[INTERCEPT]),
            float(belief.mean[HOME]),
            belief.mean[own].reshape(self.kinds, -1),
            (belief.covariance + belief.covariance.T)[own, own] / 2,
            dependence if self.method.model == DixonColes.name else None,
        )


def over_years(method: Method, rho: float | None) -> Method:
    """Over years, attack and defence go together more closely than in one season's fit."""
    return replace(method, rho=USUAL_RHO) if rho is None and "rho" in MODELS[method.model].settable else method


def fit_history(pyramid: Pyramid, method: Method, lambda_: float | None) -> Fit:
    """The ratings are not centred. Without a lambda, each league's is tuned on its latest seasons."""
    pyramid = replace(pyramid, years=pyramid.years[-MOST_YEARS:])
    seasons, has_goals = pyramid.seasons, MODELS[method.model].has_goals
    if not len(outcomes := np.concatenate([season.outcomes for season in seasons])):
        raise InputError(f"{seasons[-1]}: has no results yet to rate the clubs by. Give the season before as well")
    if lambda_ == 0:
        raise InputError("lambda: 0 cannot be used here, since earlier seasons count through the prior")
    long_enough = [season for season in seasons if has_goals and can_be_tuned_on(season, method)]
    dispersion = poisson_dispersion(long_enough[-TUNING_SEASONS:])
    spreads = [
        lambda_**-0.5
        if lambda_
        else spread_of([year.seasons[league] for year in pyramid.years if league in year.seasons], method, dispersion)
        for league in range(len(pyramid.tiers))
    ]
    is_drawless = not has_goals and len(outcomes) >= DRAWLESS_FROM and not (outcomes == 1).any()
    return Filter(pyramid, method, np.array(spreads), dispersion, is_drawless).fit()
