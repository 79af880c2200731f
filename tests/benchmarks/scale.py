"""What one driver can take, and how long a large search needs."""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.processes import PYTHON, command, playing_times, watched
from leaguesweep import study
from leaguesweep.cluster.executor import RayExecutor
from leaguesweep.study.analyze import analyzed
from leaguesweep.study.run import run_on
from leaguesweep.study.sweep_arguments import sweep_from
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.store.claims import writing
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.tasks import Task


def run_then_analyze(folder, advantages):
    """A thousand cells for each home advantage. Prints the seconds of both steps."""
    grid = {"home_advantage": np.arange(advantages) / 1000, "alpha": [10, 20], "sigma": np.arange(1, 6) / 10}
    grid |= {"win_points": np.arange(3, 13) / 2, "teams": 4, "format": [f"{legs}RR" for legs in range(1, 11)]}
    start = time.perf_counter()
    with closing(RayExecutor()) as ray:
        played = run_on(lambda seconds: ray, sweep_from({"seasons": 256, "grid": grid}), Location.of(folder), "numba")
    middle = time.perf_counter()
    analyzed(*played)
    Path(folder, "seconds").write_text(f"{middle - start} {time.perf_counter() - middle}")


def million(folder):
    times = []
    for advantages in 100, 1000:
        out = folder / str(advantages)
        script = f"from benchmarks.scale import run_then_analyze; run_then_analyze({str(out)!r}, {advantages})"
        _, driver, everything = watched([PYTHON, "-c", script])
        times.append(np.array((out / "seconds").read_text().split(), float))
        size = (out / "results.duckdb").stat().st_size / 1e9
        print(
            f"{1000 * advantages:,} cells: {times[-1][0]:.0f} s to run, {times[-1][1]:.0f} s to analyse "
            f"into {size:.1f} GB; the driver peaks at {driver:,.0f} MB, and all processes at {everything:,.0f}",
            flush=True,
        )
    print("Ten times the cells take {:.1f} times as long to run, and {:.1f} to analyse".format(*times[1] / times[0]))


def growth(folder):
    spans = []
    for seasons in 100_000, 1_000_000:
        (folder / str(seasons)).mkdir()
        (wall, driver, _), tasks = playing_times(folder / str(seasons), "paper", 2, seasons)
        spans.append(max(end for _, end in tasks) - min(start for start, _ in tasks))
        print(f"{seasons:,} seasons: {wall:.0f} s, {spans[-1]:.0f} playing, {len(tasks)} parts, {driver:.0f} MB")
    print(f"Ten times the seasons play for {spans[1] / spans[0]:.1f} times as long")


def tasks(folder):
    sweep = load_sweep({"grid": {}})
    manifest = Manifest.of(sweep, "numba")
    with writing(Location.of(folder), manifest) as store, store.part_writer() as writer, closing(RayExecutor()) as ray:
        for count in 10, 2000:
            wall, busy = time.perf_counter(), time.process_time()
            tiny = (Task(manifest.job, sweep.leagues, range(k, k + 1), 0) for k in range(count))
            store.commit(writer, (part for _, part in ray.map(tiny, writer.hand_in)))
        wall, busy = time.perf_counter() - wall, time.process_time() - busy
    print(f"One-season tasks: {count / wall:.0f} a second, at {busy / count * 1000:.1f} ms of driver CPU each")


def search(folder):
    wall, _, _ = command("search", "--teams", 12, "--max-rounds", 38, "--out", folder)
    about = study.sql(folder, "FROM about").row(0, named=True)
    share = about["race_seasons"] / (about["candidates"] * about["longest_race"])
    print(f"Search of {about['candidates']:,} formats: {wall:.0f} s, with {share:.2%} of an exhaustive run's seasons")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["tasks", "search", "growth", "million"]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[part](Path(scratch))
