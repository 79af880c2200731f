"""The speed tables in docs/validation.md. Name parts, as in `speed.py corners`, since the whole runs take long."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from pl_winner.data import SeasonState
from pl_winner.model import DixonColesModel
from pl_winner.simulate import simulate_season

from benchmarks.processes import COMMAND, command, playing_times
from benchmarks.released import side_by_side
from benchmarks.timing import interleaved, match_timer, seconds, yardstick
from leaguesweep import study
from leaguesweep.engine.kernels import compiled as kernels
from leaguesweep.sweeps.loading import load_sweep
from support.own_code import write_example
from support.seasons import blocks


def row(work, figure):
    print(f"{work:<52}{figure}", flush=True)


def pl_winner(teams=12, seasons=2000):
    """Nanoseconds a match, with fixed ratings and none of our metrics."""
    names = [str(team) for team in range(teams)]
    fixtures = pd.DataFrame([(h, a) for h in names for a in names if h != a], columns=["HomeTeam", "AwayTeam"])
    state = SeasonState(fixtures[:0].assign(FTHG=0, FTAG=0, FTR=""), fixtures, names)
    flat = pd.Series(0.0, names).to_numpy()
    model = DixonColesModel(names, flat, flat, 0.312, 0.0)
    return seconds(lambda: simulate_season(state, model, seasons, show_progress=False)) / seasons / len(fixtures) * 1e9


def engine():
    full = {**load_sweep("full").file.grid[0].model_dump(exclude_none=True), "alpha": 20, "sigma": 0.25}
    plain = match_timer({"format": "2RR"}, 100_000)
    for work, timer in [
        ("2RR, 12 teams, drift, three metrics", plain),
        ("the nine formats together", match_timer({}, 20_000)),
        ("the `full` grid's 256 cells at one alpha and sigma", match_timer(full, 3168)),
        ("2RR with --engine numpy", match_timer({"format": "2RR"}, 4000, "numpy")),
        ("2RR in pl-winner", pl_winner),
    ]:
        ratio, _, own = interleaved(yardstick, timer)
        row(work, f"{ratio:.3g} times the yardstick ({own:,.1f} ns)")
    for teams in 20, 36:
        larger = match_timer({"format": "2RR", "teams": teams}, 14_400_000 // teams**2)
        row(f"cost a match at {teams} teams, against 12", f"{interleaved(larger, plain)[0]:.2f}")
    real, paper = (match_timer({"format": name}, 40_000) for name in ("scotland", "3RR+(1RR/1RR)"))
    row("cost a match of scotland, against 3RR+(1RR/1RR)", f"{interleaved(real, paper)[0]:.2f}")
    nine = [*COMMAND, "compare", *load_sweep("paper").file.grid[0].format]
    times = [seconds(lambda: subprocess.run(nine, check=True, capture_output=True)) for _ in range(7)]
    row("compare of the nine formats, whole process", f"{statistics.median(times):.1f} s")


def corners():
    """What real leagues use, each against a plain 2RR of 12 teams."""
    plain, idle = match_timer({"format": "2RR"}, 100_000), {"idle_attack": -0.046, "idle_defence": -0.205}
    cups = "champions-league-2023", "champions-league-2024", "world-cup-2026"
    print(f"\n{'Cost a match, against 2RR at 12 teams':<52}{'Measured':<12}At most")
    with tempfile.TemporaryDirectory() as folder:
        write_example(Path(folder))
        for work, keys, metrics, most in [
            ("25 goals a side", {"intercept": 3.2}, [], 4),
            ("100 goals a side", {"intercept": 4.6}, [], 4),
            ("KO, 64 teams", {"format": "64:KO"}, [], 8),
            *((f"{name}, all metrics", {"format": name}, "all", 3) for name in ("scotland", "belgium-2023", "czechia")),
            ("alpha 2", {"alpha": 2}, [], 2),
            ("a pool of 40", {"pool": 40}, [], 1.7),
            ("dixon-coles", {"model": "dixon-coles"}, [], 1.3),
            ("skew", {"skew": 0.3}, [], 1.3),
            ("idle teams", idle, [], 3),
            ("idle teams, at 20 teams", {**idle, "teams": 20}, [], 3),
            *((f"idle teams, in {name}", {**idle, "format": name}, [], 3) for name in ("scotland", "czechia")),
            ("the manual's Elo model", {"model": f"{folder}/mine.py:Elo"}, [], 8),
            *((name, {"format": name}, [], 6) for name in cups),
            ("7SW, 32 teams", {"format": "32:7SW"}, [], 15),
        ]:
            timer = match_timer({"format": "2RR", **keys}, 31_200, metrics=metrics)
            row(work, f"{interleaved(timer, plain)[0]:<12.2f}{most}")


def release():
    print(f"\n{'Times as fast as 0.1.0, and both times':<52}{'Measured':<36}At least")
    for work, least, ratio, before, now in side_by_side():
        row(work.replace("`", ""), f"{f'{ratio:.2f} ({before:.3g} s, {now:.3g} s)':<36}{least}")


def features():
    """Each one's cost a match, against a plain 2RR's."""
    plain = match_timer({"format": "2RR"}, 100_000)
    beats = np.full((12, 12), 0.4).tolist()
    with tempfile.TemporaryDirectory() as folder:
        write_example(Path(folder))
        for work, keys, metrics in [
            ("pareto(5) strengths", {"strengths": "pareto(5)"}, []),
            ("matrix", {"clubs": {"teams": {str(k): {"beats": row} for k, row in enumerate(beats)}}}, []),
            ("all metrics", {}, "all"),
            ("the manual's strengths", {"strengths": f"{folder}/mine.py:two_giants"}, []),
            ("the manual's metric", {}, f"{folder}/mine.py:title_margin"),
        ]:
            timer = match_timer({"format": "2RR", **keys}, 30_000, metrics=metrics)
            row(f"{work}, against 2RR", f"{interleaved(timer, plain)[0]:.2f}")


def competitions():
    """Each one's cost a match, against that of a 2RR of 12 teams, and of as many as its own."""
    plain = match_timer({"format": "2RR"}, 100_000)
    hockey = {"title": "2RR with overtime", "points": {"overtime_win": 2, "overtime_loss": 1}, "stages": {"legs": 2}}
    for format in "world-cup-2022", "mls-2025", "127:9SW", "36:8LP", "32:DE", "16:BO7", hockey:
        explained, timer = study.explain(format), match_timer({"format": format}, 21_120)
        alike = match_timer({"format": "2RR", "teams": explained.teams}, max(14_400_000 // explained.teams**2, 2000))
        ratios = (interleaved(timer, other)[0] for other in (plain, alike))
        row(f"{explained.format}, against 2RR", "{:.1f} at 12 teams, {:.1f} at its own size".format(*ratios))


def twins():
    for format, keys in ("3RR+(1RR/1RR)", {}), ("2RR", {"teams": 20}), ("3RR+(1RR/1RR)", {"alpha": 2.0}):
        compiled, plain = (
            np.hstack([np.vstack([b.places, b.true_places]) for b in blocks(format, 200_000, engine, **keys)])
            for engine in ("numba", "numpy")
        )
        row(f"the engines differ, {format} {keys}", f"{(compiled != plain).any(axis=0).sum()} of 200,000 seasons")


def profile():
    """Each kernel's share of the time. The rest is NumPy and Python."""
    spent = Counter()

    def timed(name, kernel):
        def call(*arguments):
            start, result = time.perf_counter(), kernel(*arguments)
            spent[name] += time.perf_counter() - start
            return result

        return call

    with mock.patch.multiple(kernels, **{name: timed(name, getattr(kernels, name)) for name in kernels.__all__}):
        for work, timer in ("2RR", match_timer({"format": "2RR"}, 10**6)), ("nine", match_timer({}, 200_000)):
            spent.clear()
            total = seconds(timer)
            print(f"{work}: " + ", ".join(f"{name} {own / total:.0%}" for name, own in spent.most_common()))
    with tempfile.TemporaryDirectory() as cache:
        every_kernel = [*COMMAND, "compare", "scotland", "2KO", "--seasons", "32"]
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        cold = seconds(lambda: subprocess.run(every_kernel, env=environment, check=True, capture_output=True))
    row("a first-ever compare, which compiles the kernels", f"{cold:.0f} s")


def playing_seconds(workers):
    with tempfile.TemporaryDirectory() as folder:
        _, tasks = playing_times(folder, "quick", workers, 150_000)
    # From when every worker has loaded its kernels, scaled to the whole work.
    warm = sorted(end for _, end in tasks)[workers - 1]
    return (max(end for _, end in tasks) - warm) * len(tasks) / (len(tasks) - workers)


def runs():
    ratio = interleaved(lambda: playing_seconds(1), lambda: playing_seconds(2), pairs=7)[0]
    row("two workers against one, start-up aside", f"{ratio:.2f} times")
    with tempfile.TemporaryDirectory() as folder:
        (wall, _, memory), tasks = playing_times(folder, "full", 2, 100_000)
        overhead = 1 - sum(end - start for start, end in tasks) / (2 * wall)
        row("a whole `full` run on two cores", f"{memory:,.0f} MB; {overhead:.1%} is Ray, writing and analysis")
        wall, memory, _ = command("analyze", Path(folder, "out"))
        page = Path(folder, "out/report.html").stat().st_size / 1e6
        row("analyze on `full`", f"{wall:.1f} s, {memory:,.0f} MB, a {page:.1f} MB page")


if __name__ == "__main__":
    row("Work", "Measured")
    for part in sys.argv[1:] or [
        "engine",
        "features",
        "competitions",
        "twins",
        "profile",
        "runs",
        "corners",
        "release",
    ]:
        globals()[part]()
