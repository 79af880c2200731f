"""Seeded studies of the statistics. The tests run them small, and `make bench B=honesty` in full."""

from dataclasses import replace

import numpy as np
import polars as pl

from leaguesweep.analysis.connections import connect
from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.sums import Sums
from leaguesweep.analysis.tables import build_cells, build_summaries
from leaguesweep.study.precision import play_to_precision
from leaguesweep.study.search.procedure import candidates_of, estimated
from leaguesweep.study.search.race import Race
from leaguesweep.sweeps.cell_rows import run_task
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.tasks import Job, Task

# The second setting is so lopsided that the best team nearly always wins.
COVERAGE_GRID = {"teams": 4, "sigma": [0.3, 1.2], "format": ["1RR", "2RR", "2RR+(1RR/1RR)", "8RR"]}
INTERVALS = {
    "means": "SELECT (cell, metric)::VARCHAR AS key, mean, low, high FROM estimates WHERE metric <> 'best_wins'",
    "shares": "SELECT cell::VARCHAR AS key, mean, low, high FROM estimates WHERE metric = 'best_wins'",
    "differences": "SELECT (setting, format, versus, metric)::VARCHAR AS key, difference AS mean, low, high "
    "FROM differences WHERE format < versus",
    "z-scores": "SELECT format AS key, footrule AS mean, mean - t * footrule_se AS low, mean + t * footrule_se AS high "
    "FROM zscores, runs",
    "log law": "SELECT (setting, metric)::VARCHAR AS key, slope AS mean, slope - t * slope_se AS low, "
    "slope + t * slope_se AS high FROM log_law, runs",
    "arctan law": "SELECT setting::VARCHAR AS key, v AS mean, v - t * v_se AS low, v + t * v_se AS high "
    "FROM arctan_law, runs",
}
SMALL_SEARCH = {"grid": {"teams": 6}, "search": {"max_rounds": 13, "tolerance": 0.004}}


def intervals(seasons, seed):
    sweep = load_sweep({"seasons": seasons, "seed": seed, "grid": COVERAGE_GRID})
    part = run_task(Task(Job(seed, "numba", sweep.recording), sweep.leagues, range(seasons), 0))
    with connect() as database:
        build_cells(database, sweep, [part], {})
        build_summaries(database, sweep, "numba", {})
        frames = [database.sql(query).pl().with_columns(kind=pl.lit(kind)) for kind, query in INTERVALS.items()]
    return pl.concat(frames).with_columns(seed=seed)


def coverage(runs, truth):
    """For each kind of interval, the share that holds the truth, with its standard error over the seeds."""
    hits = pl.concat(runs).join(truth.select("kind", "key", truth="mean"), on=["kind", "key"])
    by_seed = hits.group_by("kind", "seed").agg(hit=pl.col("truth").is_between("low", "high").mean())
    return by_seed.group_by("kind").agg(covered=pl.mean("hit"), se=pl.std("hit") / pl.len().sqrt()).sort("kind")


class InMemory:
    """Stands in for a FolderRun and its store."""

    def __init__(self, sweep):
        self.store, self.manifest, self.sums = (
            self,
            Manifest(sweep, "numba", 0, {}),
            Sums(sweep.recording.metrics.values()),
        )

    def stops(self):
        return {}

    def record_stops(self, stops):
        pass

    def play_and_add(self, wanted, sums):
        for work in wanted:
            part = run_task(Task(self.manifest.job, (work.league,), work.span, 0))
            for some in sums, self.sums:
                some.add([part], set(work.league.cell_ids))


def stopped_intervals(seed, of):
    """The mean of 2RR, or its difference from 1RR, and its half-width, where the precision rule stopped."""
    keys = {"precision": {"kendall_tau": 0.012}, "precision_of": of, "seed": seed}
    sweep = load_sweep({"grid": {"teams": 4, "format": ["1RR", "2RR"]}, **keys})
    run = InMemory(sweep)
    play_to_precision(run, sweep, {})
    found = run.sums.estimates("kendall_tau", [sweep.leagues[0].cell_ids])
    weights = np.array([-(of == "differences"), 1])
    return weights @ found.means, found.t(0.025) * np.linalg.norm(weights @ found.errors)


def exhaustive(seasons):
    sweep = load_sweep(SMALL_SEARCH, seed=10**6)
    run, contests = InMemory(sweep), [candidate.contest for candidate in candidates_of(sweep)]
    return estimated(run, Sums([sweep.recording.metrics["kendall_tau"]]), contests, range(seasons))["kendall_tau"].means


def raced(seed):
    sweep = load_sweep(SMALL_SEARCH, seed=seed)
    race, sums = (
        Race(candidates_of(sweep), sweep.file.search, sweep.recording.metrics),
        Sums(sweep.recording.metrics.values()),
    )
    run = InMemory(sweep)
    race.run(lambda playing, span: estimated(run, sums, [race.candidates[k].contest for k in playing], span))
    return race


TRUTH = {"sigma": 0.25, "rho": 0.45, "intercept": 0.091, "home_advantage": 0.312}


def simulated_seasons(alpha, seed, count=24, teams=20):
    """Drawn with NumPy alone, so that calibration is not checked against its own simulator."""
    random, rounds = np.random.default_rng(seed), 2 * (teams - 1)
    circle = [np.append(np.roll(np.arange(teams - 1), day), teams - 1) for day in range(teams - 1)]
    leg = np.array(
        [(seats[: teams // 2], seats[::-1][: teams // 2])[:: (-1) ** day] for day, seats in enumerate(circle)]
    )
    home, away = np.concatenate([leg, leg[:, ::-1]]).transpose(1, 0, 2).reshape(2, -1)
    dates, shape = np.repeat(np.arange(rounds), teams // 2), [[1, TRUTH["rho"]], [TRUTH["rho"], 1]]
    no_odds, no_deciders, no_rounds = np.full((len(home), 3), np.nan), 0 * home, np.full(len(home), "")
    blank = RealSeason(
        "",
        "",
        tuple(map(str, range(teams))),
        dates,
        home,
        away,
        dates,
        no_odds,
        no_deciders,
        no_deciders > 0,
        no_rounds,
    )
    for number in range(count):
        steps = random.multivariate_normal([0, 0], shape, (rounds, teams))
        steps[0] *= TRUTH["sigma"]
        steps[1:] *= (0 if np.isinf(alpha) else 1 / random.gamma(alpha, size=(teams, 1))) / rounds**0.5
        attack, defence = steps.cumsum(axis=0).transpose(2, 0, 1)
        gaps = [
            attack[dates, home] - defence[dates, away] + TRUTH["home_advantage"],
            attack[dates, away] - defence[dates, home],
        ]
        goals = random.poisson(np.exp(np.minimum(np.array(gaps) + TRUTH["intercept"], 10)))
        yield replace(blank, label=str(2000 + number), days=730_000 + 365 * number + 7 * dates, goals=goals)
