"""Estimate a league's parameters by matching simulated seasons to its real ones (indirect inference).

For each alpha in a grid, six moments fix the other six parameters. The seventh, which measures changes of
form, then says which alphas the real seasons allow.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.ratings.fitting import poisson_dispersion
from leaguesweep.analysis.ratings.moment_matching import MatchedLeague, MomentMatcher, world_keys
from leaguesweep.engine.arrays import Doubles
from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.executors import Progress

ALPHAS = (math.inf, 20.0, 12.0, 9.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0)  # for football's scores
Z = float(special.ndtri(0.975))
# An upper limit for alpha is a claim that form drifts, and narrows the sweep, so it needs stronger evidence.
DRIFT_Z = float(special.ndtri(0.999))
# In standard errors of the real figures: how far a league of the sweep may miss them by more than one without
# drift does, and how far that one may.
CLOSE, FAR = 0.5, 4.0


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval. `value` is None where the data give a limit only."""

    value: float | None
    low: float
    high: float


@dataclass(frozen=True)
class LeagueFit:
    """`settings` are whole sets of grid keys, one for each of a few alphas, that each fit the real seasons."""

    estimates: dict[str, Estimate]
    settings: list[dict[str, float]]
    lowest_alpha_tried: float

    @property
    def middle_setting(self) -> dict[str, float]:
        return self.settings[len(self.settings) // 2]


def drift_at(z: float, drifts: Doubles, scores: Doubles) -> float:
    """The 1 / alpha at which the last moment's z-score, which falls with drift, is z."""
    return float(np.sqrt(np.interp(-z, np.maximum.accumulate(-scores), drifts**2)))


def parameter_estimates(unknowns: Doubles, covariance: Doubles) -> dict[str, tuple[float, float, float]]:
    keys, (_, _, strength, style, _, _) = world_keys(unknowns), unknowns
    variance, rho, reach = keys["sigma"] ** 2, keys["rho"], Z * np.sqrt(np.diag(covariance))
    slopes = np.array([[0.5, 0.5], np.array([style, -strength]) / (2 * variance**2)])
    variance_reach, rho_reach = Z * np.sqrt(np.diag(slopes @ covariance[2:4, 2:4] @ slopes.T))
    # A variance's error grows with it, so its interval reaches further up than down.
    low = math.sqrt(max(variance - variance_reach, 0))
    high = math.sqrt(variance + variance_reach * (1 + min(variance_reach / variance, 1)))
    return {
        "sigma": (keys["sigma"], low, high),
        "rho": (rho, max(rho - rho_reach, -1), min(rho + rho_reach, 1)),
        **{
            name: (keys[name], keys[name] - reach[k], keys[name] + reach[k])
            for k, name in {0: "intercept", 1: "home_advantage", 4: "dependence", 5: "skew"}.items()
        },
    }


def added_misfit(league: MatchedLeague | None, steady: MatchedLeague) -> float:
    """How much worse a league fits than the one without drift. Drift alone can spread the table too far."""
    return math.sqrt(max(league.misfit**2 - steady.misfit**2, 0)) if league else math.inf


def scan(
    matcher: MomentMatcher, alphas: Sequence[float], progress: Progress | None
) -> tuple[list[MatchedLeague], Doubles]:
    """The best league at each alpha, until the real seasons rule one out, and the z-score of each."""
    steady = matcher.fit(math.inf, matcher.first_guess)
    if not steady or steady.misfit > FAR:
        raise InputError(
            "no league of the Poisson model has these seasons' goals and spread of points, so the fit does not "
            "converge. Check the score columns, or rate the clubs with `fit --model ordinal --out clubs.toml`"
        )
    # Seasons that are steadier than no drift at all are as steady as that, and no more.
    found, calm = [steady], min(steady.excess, 0)
    scores = [(steady.excess - calm) / steady.excess_error]
    for alpha in alphas[1:]:
        if progress:
            progress(len(found), len(alphas))
        if scores[-1] < -Z:
            break
        if not (league := matcher.fit(alpha, found[-1].unknowns)):
            # No league fits here, and those between this alpha and the last are not ruled out.
            return [*found, replace(found[-1], alpha=alpha, misfit=math.inf)], np.array([*scores, -Z])
        found.append(league)
        form, misfit = (league.excess - calm) / league.excess_error, added_misfit(league, steady)
        scores.append(min(form, -misfit) if misfit > CLOSE else form)
    return found, np.array(scores)


def fitting_settings(matcher: MomentMatcher, found: Sequence[MatchedLeague], alpha: Estimate) -> list[dict[str, float]]:
    """At both ends of alpha's interval and within it. An alpha that cannot fit yields to the nearest that does."""
    steady, chosen = found[0], dict[float, MatchedLeague]()
    fitting = [league for league in found if added_misfit(league, steady) <= CLOSE]
    for wanted in sorted({round(value, 1) for value in (alpha.low, alpha.value or 2 * alpha.low, alpha.high)}):
        nearest = min(fitting, key=lambda league: abs(1 / league.alpha - 1 / wanted))
        own = nearest if nearest.alpha == wanted else matcher.fit(wanted, nearest.unknowns)
        best = own if own and added_misfit(own, steady) <= CLOSE else nearest
        chosen[best.alpha] = best
    return [
        {"alpha": value, **{key: round(v, 4) for key, v in world_keys(league.unknowns).items()}}
        for value, league in sorted(chosen.items())
    ]


def estimate_league(
    seasons: Sequence[RealSeason], pool: int | None, seed: int, progress: Progress | None = None
) -> LeagueFit:
    matcher = MomentMatcher.of(seasons, pool, seed)
    poisson_dispersion(seasons)  # for its refusal
    # With more goals, less drift shows.
    alphas = [round(alpha / matcher.scale**0.5, 1) for alpha in ALPHAS]
    found, z = scan(matcher, alphas, progress)

    drifts = 1 / np.array([league.alpha for league in found])
    least, likeliest, most = (drift_at(score, drifts, z) for score in (Z, 0, -Z))
    pinned = z[0] > DRIFT_Z
    least, likeliest = (least, likeliest) if pinned else (0, min(likeliest, most))

    def at(drift: float) -> dict[str, tuple[float, float, float]]:
        weights = [np.interp(drift**2, drifts**2, row) for row in np.eye(len(found))]
        unknowns = np.average([league.unknowns for league in found], 0, weights)
        return parameter_estimates(unknowns, np.average([league.covariance for league in found], 0, weights))

    # Each interval also takes in the doubt about alpha, which is independent of the rest.
    estimates, ends = {}, (at(least), at(most))
    for name, (value, low, high) in at(likeliest).items():
        shifts = [0, *(end[name][0] - value for end in ends)]
        low, high = value - math.hypot(value - low, min(shifts)), value + math.hypot(high - value, max(shifts))
        limits = {"sigma": (0, math.inf), "rho": (-1, 1)}.get(name, (-math.inf, math.inf))
        estimates[name] = Estimate(float(value), max(float(low), limits[0]), min(float(high), limits[1]))
    estimates["alpha"] = Estimate(1 / likeliest if pinned else None, 1 / most, 1 / least if pinned else math.inf)
    return LeagueFit(estimates, fitting_settings(matcher, found, estimates["alpha"]), alphas[-1])
