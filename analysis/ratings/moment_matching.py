"""Find the league whose simulated seasons, on the real fixture lists, match the real ones at a given alpha.

The main unknowns are the intercept, the home advantage, and half the variances of attack plus defence (strength) and
of attack less defence (style). The first four moments are nearly linear in them. The fine ones, the dependence and
the skew, are fitted to what those leave of the next two moments. So a misfit there never spoils the main four.
"""

import math
from collections.abc import Mapping, Sequence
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
from leaguesweep.engine.models.distributions import Skewed
from leaguesweep.engine.models.match_models import MOST_LOG_RATE, DixonColes
from leaguesweep.engine.models.strengths import Drawn, Pool
from leaguesweep.engine.models.teams import Teams
from leaguesweep.engine.models.world import World
from leaguesweep.engine.simulation import Simulation

SIMULATED_SEASONS = 3072
MAIN, FINE = slice(4), slice(4, 6)  # of the unknowns, and of the moments
# A few seasons say little of the fine unknowns, so they have a weak normal prior.
USUAL_FINE, FINE_SPREADS, FINE_LIMITS = (
    np.array([DixonColes.dependence, 0.1]),
    np.array([0.1, 0.25]),
    np.array([0.5, 1]),
)
NUDGE_OF_LOG_RATE, NUDGE_OF_VARIANCE, NUDGE_OF_FINE = 0.02, 0.005, 0.05
LEAST_VARIANCE, MOST_VARIANCE = 1e-4, 8.0
MAX_SLOPES, STEPS_A_SLOPE = 4, 4
SETTLED = 0.2  # standard errors by which a further step would move the moments


@dataclass(frozen=True)
class MatchedLeague:
    """The best league at one alpha.

    `misfit` is how many standard errors it is from the first four real moments: next to none, unless a variance
    would have to be negative. `excess` is the real last less its own.
    """

    alpha: float
    unknowns: Doubles
    covariance: Doubles
    misfit: float
    excess: float
    excess_error: float


def world_keys(unknowns: Doubles) -> dict[str, float]:
    intercept, home_advantage, strength, style, dependence, skew = map(float, unknowns)
    return {
        "sigma": math.sqrt((strength + style) / 2),
        "rho": (strength - style) / (strength + style),
        "intercept": intercept,
        "home_advantage": home_advantage,
        "dependence": dependence,
        "skew": skew,
    }


def calibrated_world(keys: Mapping[str, float], teams: int, pool: int | None) -> World:
    model, shape = DixonColes(), Skewed(keys["skew"])
    strengths = Pool(keys["sigma"], shape, size=pool) if pool else Drawn(keys["sigma"], shape)
    model_keys = {key: value for key, value in keys.items() if key in model.settable}
    idle = keys.get("idle_attack"), keys.get("idle_defence")
    return World(model.set_to(model_keys), strengths, teams, keys["alpha"], None, *idle)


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
    def fine_prior(self) -> tuple[Doubles, Doubles]:
        """Means and variances. No dependence would do away with all draws, so a sport without them gets none."""
        has_draws = np.array([self.real[FINE][0] > 0, True])
        return USUAL_FINE * has_draws, FINE_SPREADS**2 * has_draws

    @property
    def first_guess(self) -> Doubles:
        goals, lead = math.exp(self.real[0]), self.calendars[0].most_lead
        home = self.real[1] / (goals * math.erf(lead / (2 * math.sqrt(goals))))  # if goal differences were normal
        return np.array([self.real[0] - home / 2, home, 0.08 * self.scale, 0.02 * self.scale, *self.fine_prior[0]])

    def moments(self, alpha: float, unknowns: Doubles) -> Doubles:
        """[real season, moment, copy]"""
        keys, found = {"alpha": alpha, **world_keys(unknowns)}, []
        for number, calendar in enumerate(self.calendars):
            world, seasons = (
                calibrated_world(keys, calendar.teams, self.pool),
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
        of_variances = np.maximum(NUDGE_OF_VARIANCE * self.scale, unknowns[2:4] / 10)
        nudges = np.array([NUDGE_OF_LOG_RATE, NUDGE_OF_LOG_RATE, *of_variances, NUDGE_OF_FINE, NUDGE_OF_FINE])
        moved = [self.moments(alpha, unknowns + nudge).mean(axis=(0, 2)) - centre for nudge in np.diag(nudges)]
        slopes: Doubles = np.transpose(moved) / nudges
        return slopes

    def fine_gain(self, slopes: Doubles, noise: Doubles) -> tuple[Doubles, Doubles]:
        """How the fine unknowns move with a gap in each moment, and how far their prior then still holds them."""
        unexplained = np.hstack([-slopes[FINE, MAIN] @ np.linalg.pinv(slopes[MAIN, MAIN]), np.eye(2), np.zeros((2, 1))])
        own, prior = unexplained @ slopes[:, FINE], np.diag(self.fine_prior[1])
        gain = prior @ own.T @ np.linalg.pinv(own @ prior @ own.T + unexplained @ noise @ unexplained.T)
        return gain @ unexplained, np.eye(2) - gain @ own

    def covariance(self, slopes: Doubles, noise: Doubles) -> Doubles:
        inverse, (gain, held) = np.linalg.pinv(slopes[MAIN, MAIN]), self.fine_gain(slopes, noise)
        with_fine = np.vstack([-inverse @ slopes[MAIN, FINE], np.eye(2)])
        by_moment, by_prior = np.pad(inverse, [(0, 2), (0, 3)]) + with_fine @ gain, with_fine @ held
        covariance: Doubles = by_moment @ noise @ by_moment.T + by_prior * self.fine_prior[1] @ by_prior.T
        return covariance

    def fit(self, alpha: float, unknowns: Doubles) -> MatchedLeague | None:
        """By Gauss and Newton's method within bounds, from `unknowns`. None if it does not converge."""
        lowest = np.array([-MOST_LOG_RATE, -MOST_LOG_RATE, *[LEAST_VARIANCE * self.scale] * 2])
        highest = np.array([MOST_LOG_RATE, MOST_LOG_RATE, MOST_VARIANCE, MOST_VARIANCE])
        for iteration in range(MAX_SLOPES * STEPS_A_SLOPE):
            simulated = self.moments(alpha, unknowns)
            centre, main, fine = simulated.mean(axis=(0, 2)), unknowns[MAIN], unknowns[FINE]
            if iteration % STEPS_A_SLOPE == 0:
                slopes = self.slopes(alpha, unknowns, centre)
            noise = np.mean([np.cov(season) for season in simulated], axis=0) / len(simulated) * (1 + 1 / self.copies)
            gap, errors = self.real - centre, np.sqrt(np.diag(noise))
            if not errors[MAIN].all():
                return None
            gain, held = self.fine_gain(slopes, noise)
            finer = np.clip(fine + gain @ gap + held @ (self.fine_prior[0] - fine), -FINE_LIMITS, FINE_LIMITS)
            left, scaled = gap[MAIN] - slopes[MAIN, FINE] @ (finer - fine), slopes[MAIN, MAIN] / errors[MAIN, None]
            moved = optimize.lsq_linear(scaled, left / errors[MAIN], (lowest - main, highest - main), "bvls").x
            step = np.append(np.clip(main + moved, lowest, highest), finer) - unknowns
            unknowns = unknowns + step
            if np.linalg.norm((slopes @ step)[:-1] / np.maximum(errors[:-1], 1e-9)) < SETTLED:
                break
        else:
            return None
        if np.isclose(unknowns[MAIN], highest).any() or np.isclose(unknowns[:2], lowest[:2]).any():
            return None
        remainder = gap - slopes @ step
        # What the main moments cannot explain of the last.
        weights = np.array([*-np.linalg.lstsq(noise[MAIN, MAIN], noise[MAIN, -1])[0], 0, 0, 1])
        return MatchedLeague(
            alpha,
            unknowns,
            covariance=self.covariance(slopes, noise),
            misfit=float(np.linalg.norm(remainder[MAIN] / errors[MAIN])),
            excess=float(weights @ remainder),
            excess_error=float(np.sqrt(weights @ noise @ weights)),
        )
