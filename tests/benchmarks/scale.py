"""What one driver can take, and how long a large search needs."""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import tomli_w

from benchmarks.processes import command, playing_times
from leaguesweep import study
from leaguesweep.cluster.executor import RayExecutor
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.store.claims import writing
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.tasks import Task


def memory(folder):
    grid = {"alpha": list(range(10, 110)), "sigma": [k / 200 for k in range(1, 101)], "teams": 4}
    grid["format"] = [f"{legs}RR" for legs in range(1, 11)]
    (folder / "wide.toml").write_text(tomli_w.dumps({"seasons": 256, "grid": grid}))
    wall, driver, _ = command("run", folder / "wide.toml", "--out", folder / "out")
    print(f"100,000 cells: the driver peaks at {driver:,.0f} MB, analysis included; {wall:.0f} s")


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
    for part in sys.argv[1:] or ["memory", "tasks", "search", "growth"]:
        with tempfile.TemporaryDirectory() as scratch:
            globals()[part](Path(scratch))
