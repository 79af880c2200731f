"""Compare a few formats in one process, without Ray and without files."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl

from leaguesweep.analysis.catalogue import build_cells, build_club_chances
from leaguesweep.analysis.database import connect
from leaguesweep.analysis.queries import script
from leaguesweep.analysis.wording import compares_scoring
from leaguesweep.engine.kernel_cache import announce_compiling
from leaguesweep.engine.steps import Engine
from leaguesweep.study.filling import Progress, check_options, log, quietly, whole_work
from leaguesweep.sweeps.grid import expand
from leaguesweep.sweeps.parts import run_task
from leaguesweep.sweeps.reading import checked
from leaguesweep.sweeps.sweep_file import SweepFile
from leaguesweep.sweeps.tasks import Job, costs, cut_tasks

TASK_SECONDS = 0.2
MAX_THREADS = 3  # kernels release the interpreter, but the Python between them does not


@dataclass(frozen=True)
class Comparison:
    """The tables of these names, as a run would give them. `gaps` has each cell less the best that shares its clubs."""

    cells: pl.DataFrame
    differences: pl.DataFrame
    gaps: pl.DataFrame
    club_chances: pl.DataFrame
    compares_scoring: bool


def compare(
    formats: Sequence[str] | str,
    *,
    seasons: int | None = None,
    seed: int | None = None,
    metrics: list[str] | str | None = None,
    top_places: int | None = None,
    bottom_places: int | None = None,
    engine: Engine = "numba",
    progress: Progress = quietly,
    **grid: object,
) -> Comparison:
    """Play formats on the same teams and luck. Further keywords are grid keys, as in `teams=16, alpha=10`."""
    check_options(None, engine)
    block = {"format": formats, **{key: value for key, value in grid.items() if value is not None}}
    tables = None
    if isinstance(clubs := block.get("clubs"), Mapping):
        block["clubs"], tables = "clubs", {"clubs": clubs}
    given = {"clubs": tables, "seasons": seasons, "seed": seed, "metrics": metrics, "grid": block}
    given |= {"top_places": top_places, "bottom_places": bottom_places}
    file = checked(SweepFile, {key: value for key, value in given.items() if value is not None}, "compare")
    sweep = expand(file, "compare", "compare")
    for note in sweep.notes:
        log.info(note)
    if engine == "numba":
        announce_compiling()

    job, works = Job(file.seed, engine, sweep.recording), whole_work(sweep)
    seconds, parts, done = costs(works, job), [], 0.0
    progress(done, sum(seconds))
    tasks = list(cut_tasks(works, seconds, job, TASK_SECONDS))
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS))
    try:
        for task, part in zip(tasks, pool.map(run_task, tasks), strict=True):
            parts.append(part)
            done += task.seconds
            progress(done, sum(seconds))
    finally:
        pool.shutdown(cancel_futures=True)
    with connect(threads=2) as database:
        build_cells(database, sweep, parts, {})
        chances = pl.DataFrame()
        if sweep.file.clubs:
            build_club_chances(database, sweep, parts)
            chances = database.table("club_chances").pl()
        database.execute(script("gaps", job.recording.metrics))
        cells, differences, gaps = (database.table(name).pl() for name in ("cells", "differences", "gaps"))
    return Comparison(cells, differences, gaps, chances, compares_scoring(sweep))
