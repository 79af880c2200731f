"""Timings as ratios within one run, since the machine's speed drifts."""

import statistics
import time

import numpy as np

from leaguesweep.sweeps.cell_rows import run_task
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.tasks import Job, Task

PAIRS = 9
GENERATOR = np.random.default_rng(0)
# Each match has its own two rates, spread as in the default setting. They are made outside the timing.
RATES = np.exp(GENERATOR.normal([[0.091 + 0.312], [0.091]], 0.3 * 2**0.5, (2, 132 * 256)))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def yardstick():
    """Nanoseconds for NumPy only to draw one match's two Poisson counts and four float32 normals."""

    def draw():
        for _ in range(30):
            GENERATOR.poisson(RATES)
            GENERATOR.standard_normal((4, RATES.shape[1]), dtype=np.float32)

    return seconds(draw) / (30 * RATES.shape[1]) * 1e9


def match_timer(sweep, seasons, engine="numba", metrics=None):
    """A function that plays whole tasks, as a worker does, and gives nanoseconds for each cell's match."""
    loaded = load_sweep(sweep if isinstance(sweep, str) else {"grid": sweep}, metrics=metrics)
    job = Job(0, engine, loaded.recording)
    sizes = {league.world.teams for league in loaded.leagues}
    groups = [tuple(league for league in loaded.leagues if league.world.teams == size) for size in sizes]
    matches = seasons * sum(contest.format.matches for league in loaded.leagues for contest in league.contests)

    def play(count):
        for leagues in groups:
            for league in leagues:
                run_task(Task(job, (league,), range(count), 0))

    play(32)
    return lambda: seconds(lambda: play(seasons)) / matches * 1e9


def interleaved(one, other, pairs=PAIRS):
    """The medians of one / other, of one, and of other."""
    timings = [(one(), other()) for _ in range(pairs)]
    return [statistics.median(values) for values in ([a / b for a, b in timings], *zip(*timings, strict=True))]
