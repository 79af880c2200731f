"""Play seasons straight on the engine."""

import numpy as np

from leaguesweep.engine.formats import Points, Prizes, sized
from leaguesweep.engine.metrics import METRICS
from leaguesweep.engine.seasons import Contest, play_seasons
from leaguesweep.engine.steps import steps_of
from leaguesweep.engine.worlds import MODEL_DEFAULTS, World
from leaguesweep.sweeps.named_formats import find_format


def world_of(model="correlated-poisson", **keys):
    defaults = dict(zip(("rho", "intercept", "home_advantage"), MODEL_DEFAULTS[model], strict=True))
    return World(model, **{**defaults, **keys})


def blocks(format, seasons, engine="numba", seed=0, points=None, **keys):
    """The engine's own `Seasons`, block by block. `seasons` must be whole lanes."""
    format = find_format(format, {}, None)[0] if isinstance(format, str) else format
    world, played = world_of(**{"teams": format.teams or 12, **keys}), []
    contest = Contest(sized(format, world.teams), points or format.points or Points())
    play_seasons(steps_of(engine), [(world, [contest])], seed, range(seasons), lambda *call: played.append(call[-1]))
    return played


def per_season(played, metric, prizes=Prizes()):
    counts = [METRICS[metric].count(block, prizes.within(len(block.places))) for block in played]
    return np.concatenate([values / unit for values, unit in counts])


def assert_mean(values, expected, errors=4):
    assert np.std(values) > 0, "values that never vary have no standard error to test by"
    assert abs(np.mean(values) - expected) <= errors * np.std(values, ddof=1) / len(values) ** 0.5
