"""Estimate how much worse real teams play once their prize can no longer change.

Ratings come from the first three quarters of each season. The later goals are then regressed on who is idle.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from leaguesweep.analysis.ratings.calibration import Estimate, Z
from leaguesweep.analysis.ratings.finished import FinishedSeason
from leaguesweep.analysis.ratings.fitting import TOLERANCE, Fits, Method
from leaguesweep.analysis.ratings.history import USUAL_RHO
from leaguesweep.analysis.ratings.likelihoods import MAX_STEPS
from leaguesweep.engine.arrays import Doubles, Flags
from leaguesweep.engine.models.match_models import CorrelatedPoisson
from leaguesweep.engine.prospects import Outlook

RATED_SHARE = 0.75
FEWEST_IDLE_SIDES = 20


def idle_by_day(finished: FinishedSeason, since: int) -> Iterator[tuple[int, Flags]]:
    """From the last day of matches for points backwards: who is idle on its morning."""
    stages, points = finished.contest.format.stages, finished.contest.points
    lines = np.array(finished.contest.format.prizes.lines(len(finished.season.teams)), np.uint8)
    for number, table in enumerate(finished.table.history):
        league, bounds = table.played.league, np.array([table.points, table.points])
        outlook = Outlook(league.kernels, stages[number:], points, bounds, table.played.level, None)
        for day in np.unique(league.dates[league.dates >= since])[::-1].tolist() if not table.played.knockout else ():
            outlook.settle(league.on(day), sign=-1)
            yield day, outlook.idle(day, lines)[:, 0]


def late_scores(finished: FinishedSeason) -> Doubles:
    """[column, score]: its goals, their expected log, and whether the side and its rival are idle."""
    season = finished.season
    since = season.days[int(RATED_SHARE * len(season.days))]
    fits = Fits.of(season, Method(CorrelatedPoisson.name, USUAL_RHO), (season.days < since)[None].astype(float))
    (expected,), sides = fits.likelihood.predictors(fits.solve(fits.tuned())[0]), np.array([season.home, season.away])
    idle = np.full(sides.shape, np.nan)
    for day, flags in idle_by_day(finished, since):
        idle[:, season.days == day] = flags[sides[:, season.days == day]]
    return np.array([season.goals, expected, idle, idle[::-1]])[:, ~np.isnan(idle)]


def idle_effect(seasons: Sequence[FinishedSeason]) -> dict[str, Estimate]:
    """Empty if too few sides were idle."""
    goals, expected, idle, rival_is_idle = np.hstack(
        [np.zeros((4, 0)), *(late_scores(season) for season in seasons if season.is_whole)]
    )
    if min(idle @ goals, rival_is_idle @ goals, (idle > rival_is_idle).sum()) < FEWEST_IDLE_SIDES:
        return {}
    design, effects = np.array([idle, -rival_is_idle, np.ones_like(idle)]), np.zeros(3)
    for _ in range(MAX_STEPS):
        rates = np.exp(expected + effects @ design)
        covariance = np.linalg.inv(design * rates @ design.T)
        effects += (step := covariance @ design @ (goals - rates))
        if np.abs(step).max() < TOLERANCE:
            break
    reaches = Z * np.sqrt(np.diag(covariance) * max(np.mean((goals - rates) ** 2 / rates), 1))
    return {
        name: Estimate(effect, effect - reach, effect + reach)
        for name, effect, reach in zip(
            ("idle_attack", "idle_defence"), effects.tolist(), reaches.tolist(), strict=False
        )
    }
