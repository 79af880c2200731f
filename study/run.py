"""Run, resume or extend a sweep."""

import logging
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Literal

from leaguesweep.analysis.connections import storage_errors
from leaguesweep.engine.kernels import Engine
from leaguesweep.study.analyze import analyzed
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import ClubsLike, FormatLike, Metrics, Names, SweepLike, Wholes, from_here, plain
from leaguesweep.study.execution import check_options, executors
from leaguesweep.study.folder_run import FolderRun
from leaguesweep.study.folders import RESULTS, FolderLike
from leaguesweep.study.precision import play_to_precision, seasons_reached
from leaguesweep.study.results import Results
from leaguesweep.study.search.procedure import candidates_of, run_search
from leaguesweep.study.sweep_arguments import sweep_from
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.executors import ChooseExecutor, Progress
from leaguesweep.sweeps.overrides import Keys
from leaguesweep.sweeps.store.claims import writing
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.tasks import whole_work

JOB_FOLDERS = "runtime_resources"

log = logging.getLogger(__name__)


def lasting_location(out: str | Path) -> Location:
    """A Ray job runs in a copy of its working folder that Ray deletes, so paths there move to the home folder."""
    location, here = Location.of(out), Path.cwd()
    if not location.is_local or JOB_FOLDERS not in (path := Path(location.root)).parts:
        return location
    return Location.of(Path.home() / (path.relative_to(here) if path.is_relative_to(here) else path.name))


def run_on(
    choose: ChooseExecutor, sweep: Sweep, location: Location, engine: Engine, progress: Progress | None = None
) -> tuple[Store, Inventory]:
    """Play what the folder lacks."""
    candidates = candidates_of(sweep) if sweep.file.search else []
    for note in sweep.notes:
        log.info(note)
    with (
        storage_errors(location),
        writing(location, Manifest.of(sweep, engine)) as store,
        store.part_writer() as writer,
    ):
        run = FolderRun(store, writer, choose, progress)
        if candidates:
            run_search(run, candidates)
            return store, store.inventory()
        if sweep.file.precision:
            return store, play_to_precision(run, sweep, seasons_reached(Store.open(location)))
        return store, run.play_missing(whole_work(sweep))


def run_and_analyze(
    sweep: Sweep,
    out: FolderLike,
    workers: int | None,
    engine: Engine,
    address: str | None,
    wait: float,
    progress: Progress | None,
) -> Results:
    check_options(workers, engine)
    location = lasting_location(plain(out) or RESULTS / sweep.name)
    with ThreadPoolExecutor(1) as meanwhile, ExitStack() as playing:
        choose = playing.enter_context(executors(address, plain(workers), wait))
        store, inventory = run_on(choose, sweep, location, engine, progress)
        stopping = meanwhile.submit(playing.pop_all().close)  # Ray takes about two seconds
        results = analyzed(store, inventory)
        stopping.result()
    return results


@checks_arguments
def run(
    sweep: SweepLike,
    out: FolderLike = None,
    *,
    format: FormatLike | Iterable[FormatLike] | None = None,
    seasons: int | None = None,
    seed: int | None = None,
    metrics: Metrics | None = None,
    top_places: int | None = None,
    bottom_places: int | None = None,
    prize_places: Wholes | None = None,
    precision: float | str | Mapping[str, float] | None = None,
    precision_of: Literal["means", "differences"] | None = None,
    keep_seasons: bool | None = None,
    rival: Names | None = None,
    baseline: FormatLike | None = None,
    round_robins: bool | None = None,
    grid: Keys | Iterable[Keys] | None = None,
    formats: Mapping[str, Keys] | None = None,
    clubs: Mapping[str, ClubsLike] | None = None,
    search: Keys | None = None,
    workers: int | None = None,
    engine: Engine = "numba",
    address: str | None = None,
    wait: float = 600,
    progress: Progress | None = None,
) -> Results:
    """Play what a folder still lacks of a sweep, and analyse it.

    Work of under about ten processor-seconds runs on threads. More starts a private Ray, in a process of its own.
    The figures are the same either way. The keywords from `seasons` to `search` replace the sweep's own keys.

    Args:
        sweep: A bundled sweep's name, a sweep file, a dict of what one would hold, or a `Calibration`.
        out: A folder, an s3:// address, or earlier `Results` to extend. By default results/NAME.
        format: Play these formats, in all the sweep's settings.
        seasons: For each cell. With `precision`, the cap.
        seed: Of the random stream.
        metrics: Those beyond the paper's three, or "all". Your own is a function, or named like "mine.py:upsets".
        top_places: How many places lead to Europe.
        bottom_places: How many go down.
        prize_places: Every place that is worth more than the next.
        precision: Play until 95% half-widths are this small: a number for Kendall's tau, or one for each metric.
        precision_of: Whether that is of "means" or of "differences".
        keep_seasons: Also store each season's final and true ranks.
        rival: A named club, or several, with which each club's meetings are counted.
        baseline: With over 32 formats, the one that `differences` sets each against.
        round_robins: Add the shorter and the longer round robin next to each format.
        grid: A whole `[grid]` table, or several.
        formats: Format tables, by name.
        clubs: Clubs tables or `Ratings`, by name.
        search: A whole `[search]` table.
        workers: How many cores to use. By default all.
        engine: The compiled kernels, or their plain NumPy twins.
        address: Join the Ray cluster at HOST:PORT, or "auto", from one of its nodes. By default RAY_ADDRESS, or
            else "local".
        wait: For how many seconds a cluster may be without CPUs.
        progress: Called with the work done and the work in all.

    Returns:
        The folder's tables and charts.

    Raises:
        InputError: The sweep cannot be used, or the folder holds something else.
        RunError: The work could not be finished. What was done is kept, and the same call resumes.
    """
    loaded = sweep_from(
        sweep,
        None if format is None else {"grid": {"format": from_here(format)}},
        seasons=seasons,
        seed=seed,
        metrics=metrics,
        top_places=top_places,
        bottom_places=bottom_places,
        prize_places=prize_places,
        precision=precision,
        precision_of=precision_of,
        keep_seasons=keep_seasons,
        rival=rival,
        baseline=from_here(baseline),
        round_robins=round_robins,
        grid=grid,
        formats=formats,
        clubs=clubs,
        search=search,
    )
    return run_and_analyze(loaded, out, workers, engine, address, wait, progress)
