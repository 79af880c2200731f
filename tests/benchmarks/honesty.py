"""Seeded studies: do the intervals cover, does the search find the best, does calibration recover a league?"""

import math
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np

from leaguesweep import study
from leaguesweep.analysis.ratings.calibration import estimate_league
from support import studies


def share(hits):
    return f"{np.mean(hits):.1%} ± {np.std(hits, ddof=1) / len(hits) ** 0.5:.1%}"


def intervals(pool):
    truth = studies.intervals(4_000_000, 10**6)
    for seasons in 50, 2000:
        print(f"95% intervals from {seasons:,} seasons, 300 seeds:")
        for kind, covered, se in studies.coverage(
            pool.map(partial(studies.intervals, seasons), range(300)), truth
        ).iter_rows():
            print(f"  {kind}: {covered:.1%} ± {se:.1%}")


def precision(pool):
    short, long = study.compare(["1RR", "2RR"], teams=4, seasons=10**7, seed=10**6).cells["kendall_tau"]
    for of, truth in ("means", long), ("differences", long - short):
        means, reaches = np.transpose(list(pool.map(partial(studies.stopped_intervals, of=of), range(1000))))
        print(f"After stopping on {of}, 1,000 seeds: {share(np.abs(means - truth) <= reaches)} cover")


def winner(seed):
    return studies.raced(seed).winner


def search(pool):
    truth, tolerance = studies.exhaustive(1_000_000), studies.SMALL_SEARCH["search"]["tolerance"]
    gaps = truth.max() - truth[list(pool.map(winner, range(100)))]
    print(f"Search of {len(truth)} formats, 100 seeds: {sum(gaps <= tolerance)} near enough, {sum(gaps == 0)} the best")


def calibrated(alpha, seed):
    return estimate_league(list(studies.simulated_seasons(alpha, seed)), None, seed).estimates


def calibration(pool):
    for alpha in 5, 20, math.inf:
        runs = list(pool.map(partial(calibrated, alpha), range(100, 140)))
        truth = {**studies.TRUTH, "alpha": alpha, "dependence": 0, "skew": 0}
        covered = {name: sum(run[name].low <= value <= run[name].high for run in runs) for name, value in truth.items()}
        below, unbounded = (
            sum(test(run["alpha"].high) for run in runs) for test in (lambda high: high < 20, math.isinf)
        )
        print(f"Calibration at alpha {alpha}, of 40 leagues: covered {covered}; under 20: {below}; to inf: {unbounded}")


if __name__ == "__main__":
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for part in sys.argv[1:] or ["intervals", "precision", "search", "calibration"]:
            globals()[part](pool)
