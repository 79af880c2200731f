"""Play seasons straight on the engine."""

from dataclasses import replace

import numpy as np
from scipy import stats

from leaguesweep.engine.formats.format import Contest, sized
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.metrics import METRICS
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS
from leaguesweep.engine.models.strengths import Drawn, Pool
from leaguesweep.engine.models.world import World
from leaguesweep.engine.seasons import play_seasons
from leaguesweep.sweeps.spec.named_formats import find_format


def world_of(model="correlated-poisson", sigma=0.3, pool=None, shared=None, strengths=None, shape=None, **keys):
    parameters = {key: keys.pop(key) for key in MODEL_PARAMETERS if key in keys}
    drawn = Pool(sigma, shape, size=pool, shared=shared) if pool else Drawn(sigma, shape)
    return World(MODELS[model].set_to(parameters), strengths or drawn, **keys)


def blocks(format, seasons, engine="numba", seed=0, points=None, **keys):
    """The engine's own `Seasons`, block by block. `seasons` must be whole lanes."""
    format = find_format(format, {}, None)[0] if isinstance(format, str) else format
    world, played = world_of(**{"teams": format.teams or 12, **keys}), []
    contest = Contest(sized(format, world.teams), points or format.points or Points())
    play_seasons(kernels_of(engine), [(world, [contest])], seed, range(seasons), lambda *call: played.append(call[-1]))
    return played


def per_season(played, metric, prizes=Prizes()):
    counts = [METRICS[metric].count(replace(block, prizes=prizes.within(block.teams))) for block in played]
    return np.concatenate([values / unit for values, unit in counts])


def assert_mean(values, expected, errors=4):
    assert np.std(values) > 0, "values that never vary have no standard error to test by"
    assert abs(np.mean(values) - expected) <= errors * np.std(values, ddof=1) / len(values) ** 0.5


def assert_fits(counts, chances, tails):
    expected = counts.sum() * chances
    assert stats.chi2.sf(((counts - expected) ** 2 / expected).sum(), len(counts) - 1) > 1e-4
    for tail in tails:
        assert stats.binomtest(int(counts[tail].sum()), int(counts.sum()), chances[tail].sum()).pvalue > 1e-4


def dixon_coles_chances(home, away, t, most=6):
    """[home goals, away goals], of which the last counts all higher."""
    t = np.clip(t, -1 / max(home, away), min(1 / (home * away), 1))
    chances = np.outer(*(np.diff([0, *stats.poisson.cdf(range(most), rate), 1]) for rate in (home, away)))
    chances[:2, :2] *= [[1 - home * away * t, 1 + home * t], [1 + away * t, 1 - t]]
    return chances
