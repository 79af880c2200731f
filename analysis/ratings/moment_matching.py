"""Find the league whose simulated seasons, on the real fixture lists, match the real ones at a given alpha.

The unknowns are the intercept, the home advantage, and half the variances of attack plus defence (strength) and
of attack less defence (style). The first four moments are nearly linear in them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.ratings.likelihoods import FOOTBALL_GOALS
from leaguesweep.analysis.ratings.moments import Calendar
from leaguesweep.engine.arrays import LANES, Doubles
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.models.match_models import MOST_LOG_RATE, CorrelatedPoisson
from leaguesweep.engine.models.strengths import Drawn, Pool
from leaguesweep.engine.models.teams import Teams
from leaguesweep.engine.models.world import World
from leaguesweep.engine.simulation import Simulation

SIMULATED_SEASONS = 3072
NUDGE_OF_LOG_RATE, NUDGE_OF_VARIANCE = 0.02, 0.005
LEAST_VARIANCE, MOST_VARIANCE = 1e-4, 8.0
MAX_SLOPES, STEPS_A_SLOPE = 4, 4
SETTLED = 0.2  # standard errors by which a further step would move the moments


@dataclass(frozen=True)
class MatchedLeague:
    """The best league at one alpha.

    `misfit` is how many standard errors it is from the first four real moments: next to none, unless a variance
    would have to be negative. `excess` is the real fifth less its own.
    """

    alpha: float
    unknowns: Doubles
    covariance: Doubles
    misfit: float
    excess: float
    excess_error: float


def world_keys(unknowns: Doubles) -> dict[str, float]:
    intercept, home_advantage, strength, style = map(float, unknowns)
    return {
        "sigma": math.sqrt((strength + style) / 2),
        "rho": (strength - style) / (strength + style),
        "intercept": intercept,
        "home_advantage": home_advantage,
    }


@dataclass(frozen=True)
class MomentMatcher:
    """It plays with the same luck at every call. `real` has the real seasons' mean moments."""

    calendars: Sequence[Calendar]
    real: Doubles
    pool: int | None
    seed: int

    @classmethod
    def of(cls, seasons: Sequence[RealSeason], pool: int | None, seed: int) -> "MomentMatcher":
        calendars, scores = zip(*map(Calendar.of, seasons), strict=True)
        if not all(goals.any(axis=1).all() for goals in scores):
            raise InputError("a season has no home goals, or no away goals: check its score columns")
        real = [calendar.moments(goals[..., None])[:, 0] for calendar, goals in zip(calendars, scores, strict=True)]
        return cls(calendars, np.mean(real, axis=0), pool, seed)

    @property
    def copies(self) -> int:
        return -(-SIMULATED_SEASONS // (len(self.calendars) * LANES)) * LANES

    @property
    def scale(self) -> float:
        """The variance of ratings that matters as much as 1 does in football. It falls as scores rise."""
        return min(1.0, FOOTBALL_GOALS / math.exp(self.real[0]))

    @property
    def first_guess(self) -> Doubles:
        return np.array([self.real[0], self.real[1], 0.08 * self.scale, 0.02 * self.scale])

    def moments(self, alpha: float, unknowns: Doubles) -> Doubles:
        """[real season, moment, copy]"""
        keys, found = world_keys(unknowns), []
        sigma = keys.pop("sigma")
        model, strengths = CorrelatedPoisson(**keys), Pool(sigma, size=self.pool) if self.pool else Drawn(sigma)
        for number, calendar in enumerate(self.calendars):
            world, seasons = (
                World(model, strengths, calendar.teams, alpha),
                range(self.copies * number, self.copies * (number + 1)),
            )
            luck = world.draw_luck(kernels_of("numba"), self.seed, seasons, [calendar.rounds])
            fixtures = Fixtures(
                calendar.dates.astype(np.int32), calendar.home.astype(np.uint8), calendar.away.astype(np.uint8)
            )
            found.append(
                calendar.moments(
                    Simulation(Teams(world, luck), calendar.rounds, world.model).play_schedule(fixtures).goals
                )
            )
        return np.array(found)

    def slopes(self, alpha: float, unknowns: Doubles, centre: Doubles) -> Doubles:
        """[moment, unknown]"""
        of_variances = np.maximum(NUDGE_OF_VARIANCE * self.scale, unknowns[2:] / 10)
        nudges = np.array([NUDGE_OF_LOG_RATE, NUDGE_OF_LOG_RATE, *of_variances])
        moved = [self.moments(alpha, unknowns + nudge).mean(axis=(0, 2)) - centre for nudge in np.diag(nudges)]
        slopes: Doubles = np.transpose(moved) / nudges
        return slopes

    def fit(self, alpha: float, unknowns: Doubles) -> MatchedLeague | None:
        """By Gauss and Newton's method within bounds, from `unknowns`. None if it does not converge."""
        lowest = np.array([-MOST_LOG_RATE, -MOST_LOG_RATE, *[LEAST_VARIANCE * self.scale] * 2])
        highest = np.array([MOST_LOG_RATE, MOST_LOG_RATE, MOST_VARIANCE, MOST_VARIANCE])
        for iteration in range(MAX_SLOPES * STEPS_A_SLOPE):
            simulated = self.moments(alpha, unknowns)
            centre = simulated.mean(axis=(0, 2))
            if iteration % STEPS_A_SLOPE == 0:
                slopes = self.slopes(alpha, unknowns, centre)
            noise = np.mean([np.cov(season) for season in simulated], axis=0) / len(simulated) * (1 + 1 / self.copies)
            gap, errors = self.real - centre, np.sqrt(np.diag(noise)[:4])
            if not errors.all():
                return None
            scaled = slopes[:4] / errors[:, None]
            step = optimize.lsq_linear(scaled, gap[:4] / errors, (lowest - unknowns, highest - unknowns), "bvls").x
            unknowns = np.clip(unknowns + step, lowest, highest)
            if np.linalg.norm(scaled @ step) < SETTLED:
                break
        else:
            return None
        if (unknowns >= highest).any() or (unknowns[:2] <= lowest[:2]).any():
            return None
        remainder, inverse = gap - slopes @ step, np.linalg.pinv(slopes[:4])
        # What the first four moments cannot explain of the fifth.
        weights = np.append(-np.linalg.lstsq(noise[:4, :4], noise[:4, 4])[0], 1)
        return MatchedLeague(
            alpha,
            unknowns,
            covariance=inverse @ noise[:4, :4] @ inverse.T,
            misfit=float(np.linalg.norm(remainder[:4] / errors)),
            excess=float(weights @ remainder),
            excess_error=float(np.sqrt(weights @ noise @ weights)),
        )
