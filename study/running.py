"""Run, resume or extend a sweep or a search."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from leaguesweep.cluster.runner import RayRunner
from leaguesweep.engine.steps import Engine
from leaguesweep.study.filling import Filler, Progress, check_options, log, quietly, storage_errors, whole_work
from leaguesweep.study.planning import SweepSource
from leaguesweep.study.precision import fill_to_precision, seasons_reached
from leaguesweep.study.results import RESULTS, Results, warned, write_analysis
from leaguesweep.study.searching import candidates_of, run_search
from leaguesweep.sweeps.grid import Sweep, load_sweep
from leaguesweep.sweeps.runners import Runner
from leaguesweep.sweeps.store.claims import writing
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest

JOB_FOLDERS = "runtime_resources"


def lasting_location(out: str | Path) -> Location:
    """A Ray job runs in a copy of its working folder that Ray deletes, so paths there move to the home folder."""
    location, here = Location.of(out), Path.cwd()
    if not location.is_local or JOB_FOLDERS not in (path := Path(location.root)).parts:
        return location
    return Location.of(Path.home() / (path.relative_to(here) if path.is_relative_to(here) else path.name))


def run_on(runner: Runner, sweep: Sweep, location: Location, engine: Engine, progress: Progress = quietly) -> Results:
    candidates = candidates_of(sweep) if sweep.file.search else []
    for note in sweep.notes:
        log.info(note)
    with storage_errors(location):
        with (
            writing(location, Manifest.of(sweep, engine)) as store,
            store.part_writer() as writer,
            closing(runner),
        ):
            filler = Filler(store, writer, runner, progress)
            if candidates:
                run_search(filler, candidates)
                inventory = store.inventory()
            elif sweep.file.precision:
                inventory = fill_to_precision(filler, sweep, seasons_reached(Store.open(location)))
            else:
                inventory = filler.fill(whole_work(sweep))
        results = Results(location, write_analysis(store, inventory, location))
    return warned(results, store)


def run(
    sweep: SweepSource,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    engine: Engine = "numba",
    address: str | None = None,
    wait: float = 60,
    progress: Progress = quietly,
    **keys: Any,
) -> Results:
    """Play what `out` still lacks of a sweep, on Ray, and analyse it.

    `sweep` is a bundled sweep's name, a file, or a dict of what a file would hold. Further keywords replace its
    top-level keys, as in `seasons=1000, seed=1`. Without `address`, Ray starts on this machine. `wait` is how
    many seconds a cluster may be without CPUs.
    """
    check_options(workers, engine)
    loaded = load_sweep(sweep, **keys)
    location = lasting_location(out or RESULTS / loaded.name)
    return run_on(RayRunner(address, workers, wait), loaded, location, engine, progress)


def search(
    sweep: SweepSource | None = None,
    out: str | Path | None = None,
    *,
    grid: Mapping[str, Any] | None = None,
    limits: Mapping[str, Any] | None = None,
    **options: Any,
) -> Results:
    """Find the best format. `limits` holds `[search]` keys and `grid` grid keys, which replace the sweep's.

    The other keywords are `run`'s. The table `search` has the result.
    """
    return run(sweep or {}, out, within={"grid": grid or {}, "search": limits or {}}, **options)
