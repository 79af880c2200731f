"""Play the seasons that a store lacks."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import duckdb

from leaguesweep.analysis.sums import Sums
from leaguesweep.engine.errors import InputError, RunError
from leaguesweep.engine.kernel_cache import announce_compiling
from leaguesweep.sweeps.grid import Sweep
from leaguesweep.sweeps.runners import Runner
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.parts import PartWriter
from leaguesweep.sweeps.tasks import Work, costs, cut_tasks, task_seconds

log = logging.getLogger("leaguesweep")

MAX_WORKERS = 4096

# Called with the work done and the work in all, in estimated seconds.
Progress = Callable[[float, float], None]


def quietly(done: float, total: float) -> None:
    """Report no progress."""


def check_options(workers: int | None, engine: str) -> None:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers: {workers} cannot be used. It must be from 1 to {MAX_WORKERS}")
    if engine not in ("numba", "numpy"):
        raise InputError(f"engine: '{engine}' is unknown. Use numba or numpy")


def whole_work(sweep: Sweep) -> list[Work]:
    return [Work(league, range(sweep.file.seasons)) for league in sweep.leagues]


@contextmanager
def storage_errors(location: Location) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        duckdb.IOException,
        duckdb.TransactionException,
        duckdb.FatalException,
        duckdb.OutOfMemoryException,
    ) as error:
        mend = "Finished work is kept. Free some space" if "No space left" in str(error) else "Mend that"
        raise RunError(f"{location}: {str(error).rstrip('.')}. {mend}, then run the same command again") from None


@dataclass(frozen=True)
class Filler:
    store: Store
    writer: PartWriter
    runner: Runner
    progress: Progress = quietly

    def take_stock(self) -> Inventory:
        """Set aside the parts that do not count, so that data/ can be read as it stands."""
        location, inventory = self.store.location, self.store.inventory()
        for name, fault in inventory.faults.items():
            log.warning("%s %s. It is now %s.", location.address(name), fault, location.set_aside(name))
        for name in inventory.surplus:
            location.set_aside(name)
        return replace(inventory, damaged=[], foreign=[], surplus=[])

    def gather(self, wanted: Sequence[Work], sums: Sums) -> Inventory:
        """Fill one span of seasons, and add it to the sums."""
        inventory, span = self.fill(wanted), wanted[0].span
        names = (name for name, held in inventory.parts.items() if held.start in span)
        sums.add(self.store.read_parts(names, sums.columns), {cell for work in wanted for cell in work.league.cell_ids})
        return inventory

    def fill(self, wanted: Sequence[Work]) -> Inventory:
        job, inventory = self.store.manifest.job, self.take_stock()
        if not (missing := inventory.missing(wanted)):
            return inventory
        if job.engine == "numba":
            announce_compiling()
        seconds = costs(missing, job)
        done, total = 0.0, sum(seconds)
        tasks = cut_tasks(missing, seconds, job, task_seconds(total, self.runner.workers()))
        self.progress(done, total)
        for task, part in self.runner.run(tasks, self.writer):
            self.writer.commit(part)
            done += task.seconds
            self.progress(done, total)
        inventory = self.take_stock()
        if inventory.missing(wanted):
            raise RunError(f"{self.store.location}: some parts were lost during the run. The same command replays them")
        return inventory
