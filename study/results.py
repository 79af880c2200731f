"""Read a results folder."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
import polars as pl

from leaguesweep.analysis import database as files
from leaguesweep.analysis.catalogue import build_tables, fingerprint, memory_mb
from leaguesweep.analysis.database import CATALOGUE, InUse
from leaguesweep.analysis.outcome import OUTCOME, Outcome
from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.report.findings import Findings
from leaguesweep.analysis.report.page import REPORT, render
from leaguesweep.analysis.report.search_report import search_report
from leaguesweep.analysis.report.sweep_report import sweep_report
from leaguesweep.analysis.wording import caveats_of, gaps_in
from leaguesweep.engine.errors import InputError, RunError, suggestion
from leaguesweep.study.filling import log, storage_errors
from leaguesweep.sweeps.named_formats import find_format
from leaguesweep.sweeps.store.folder import MANIFEST, STOPS, Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.locations import Location

RESULTS = Path("results")
Folder = str | Path | None


@dataclass(frozen=True)
class Status:
    sweep: str
    complete: bool
    cells: int
    cells_done: int
    seasons: int
    seasons_done: int
    parts: int
    damaged: tuple[str, ...]
    foreign: tuple[str, ...]


@dataclass(frozen=True)
class Results:
    """The analysed results in a folder. `home` has their results.duckdb: the folder itself, where that can be."""

    location: Location
    home: Location

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A read-only DuckDB connection."""
        with storage_errors(self.location), ExitStack() as stack:

            def opened(home: Location) -> duckdb.DuckDBPyConnection:
                return stack.enter_context(files.reading(stack.enter_context(home.fetched(CATALOGUE))))

            try:
                database = opened(self.home)
            except (InUse, duckdb.Error):  # it has been taken or removed since
                database = opened(open_results(self.location.uri).home)
            yield database

    def sql(self, query: str, parameters: Sequence[object] = ()) -> pl.DataFrame:
        """Run a query. `parameters` fill its question marks."""
        if not query.strip(" \n\t;"):
            raise InputError('the query is empty. Try "SELECT * FROM cells", or "SHOW TABLES"')
        with self.connection() as database:
            try:
                rows = database.sql(query, params=parameters or None)
                return pl.DataFrame(None if rows is None else rows.pl())
            except (duckdb.Error, pl.exceptions.PolarsError) as error:
                if "Corrupt database" in str(error):
                    raise RunError(
                        f"{self.home.address(CATALOGUE)}: is damaged. `leaguesweep analyze` rebuilds it"
                    ) from None
                raise InputError(str(error)) from None

    @property
    def tables(self) -> list[str]:
        return (
            self.sql("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main' ORDER BY 1")
            .to_series()
            .to_list()
        )

    def table(self, name: str) -> pl.DataFrame:
        if name not in self.tables:
            raise InputError(f"there is no table '{name}'. {suggestion(name, self.tables)}")
        return self.sql(f"FROM {files.quoted(name)}")

    def paired(self, first: Mapping[str, object], second: Mapping[str, object]) -> pl.DataFrame:
        """The first cell less the second, for every metric. Each is named by enough grid keys to single it out."""
        return self.sql("FROM paired(?, ?)", [self.cell_number(first), self.cell_number(second)])

    def cell_number(self, keys: Mapping[str, object]) -> int:
        known, values = (*SETTING_KEYS, "format"), dict(keys)
        for key in values:
            if key not in known:
                raise InputError(f"'{key}' is not a grid key. {suggestion(key, known)}")
        sweep = Store.open(self.location).manifest.sweep
        if "format" in values and values["format"] not in {name for name, _ in sweep.formats}:
            values["format"] = find_format(str(values["format"]), sweep.file.formats, Path())[0].name
        conditions = " AND ".join(["true", *(f"{key} IS NOT DISTINCT FROM ?" for key in values)])
        cells = self.sql(f"FROM cells WHERE {conditions}", list(values.values()))
        if len(cells) != 1:
            varying = [key for key in known if cells[key].n_unique() > 1]
            mend = f"Also give {', '.join(varying)}" if varying else "See the table `cells`"
            raise InputError(f"{dict(keys)} matches {len(cells)} cells, not one. {mend}")
        return int(cells["cell"][0])


def locate(folder: Folder) -> Location:
    """Without a folder, the only one in results/."""
    if folder is not None:
        return Location.of(folder)
    choices = sorted(str(path.parent) for path in RESULTS.glob(f"*/{MANIFEST}"))
    if not choices:
        raise InputError(f"there are no results in {RESULTS}/. Name a folder, or start with `leaguesweep run quick`")
    if len(choices) > 1:
        raise InputError(f"name the folder to use: {', '.join(choices)}")
    return Location.of(choices[0])


def checked_inventory(store: Store) -> Inventory:
    inventory, address = store.inventory(), store.location.address
    for name, fault in inventory.faults.items():
        log.warning("%s %s, and is left out. The next run plays what is missing.", address(name), fault)
    if store.stops_by_sweep() is None:
        log.warning("%s is damaged, so no cell counts as finished. The same run mends it.", address(STOPS))
    return inventory


def report_of(database: duckdb.DuckDBPyConnection, store: Store) -> Report:
    if store.manifest.sweep.file.search:
        return search_report(Outcome.needed(store), store.manifest, database.table("software").pl())
    return sweep_report(Findings(database, store.manifest))


def write_analysis(store: Store, inventory: Inventory, home: Location) -> Location:
    """Write the tables and the report to `home`. Gives the folder that then has the tables."""
    with files.scratch_folder(home) as scratch:
        fresh, memory = scratch / CATALOGUE, memory_mb(store.manifest.sweep)
        with files.creating(fresh, memory, fingerprint(store, inventory.names)) as database:
            build_tables(database, store, inventory)
            report = render(report_of(database, store))
        home.write(REPORT, report.encode())
        return files.publish(home, fresh)


def warned(results: Results, store: Store) -> Results:
    if results.home == files.stand_in_for(results.location):
        log.warning(
            "%s is open in another program or connection, and is left as it is. Until it is closed, leaguesweep "
            "reads a copy of its own tables, without yours.",
            results.location.address(CATALOGUE),
        )
    for warning in *caveats_of(store.manifest), *gaps_in(results.sql("FROM about").row(0, named=True)):
        log.warning(warning)
    return results


def analyze(folder: Folder = None) -> Results:
    """Rebuild the tables and the report from the parts. It works during a run, too."""
    location = locate(folder)
    with storage_errors(location):
        store = Store.open(location)
        home = write_analysis(store, checked_inventory(store), location)
    return warned(Results(location, home), store)


def current_home(store: Store) -> Location | None:
    """The folder whose results.duckdb can be read, and is up to date."""
    wanted, stand_in = fingerprint(store, store.part_names()), files.stand_in_for(store.location)
    try:
        return store.location if files.is_current(store.location, wanted) else None
    except InUse:
        return stand_in if files.is_current(stand_in, wanted) else None


def writable_home(location: Location) -> Location:
    """A folder that cannot be written, such as an archive's, gets its tables in a temporary one."""
    if not location.is_local or os.access(location.root, os.W_OK):
        return location
    scratch = tempfile.mkdtemp(prefix="leaguesweep-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    if location.exists(CATALOGUE):
        shutil.copyfile(location.path(CATALOGUE), Path(scratch, CATALOGUE))
    return Location.of(scratch)


def open_results(folder: Folder = None) -> Results:
    """Analyses the folder first if its tables are missing, not whole, or behind its parts or our SQL."""
    location = locate(folder)
    with storage_errors(location):
        store = Store.open(location)
        location.clear_drafts()
        home = current_home(store) or write_analysis(store, checked_inventory(store), writable_home(location))
    return warned(Results(location, home), store)


def sql(folder: Folder, query: str, parameters: Sequence[object] = ()) -> pl.DataFrame:
    return open_results(folder).sql(query, parameters)


def status(folder: Folder = None) -> Status:
    """What is done and what is left, with every part and record checked."""
    location = locate(folder)
    with storage_errors(location):
        store = Store.open(location).latest
        inventory, sweep, outcome = checked_inventory(store), store.manifest.sweep, Outcome.load(store)
        wanted, damaged = store.seasons_wanted(), list(inventory.damaged)
        if store.stops_by_sweep() is None:
            damaged.append(STOPS)
        if sweep.file.search and not outcome and location.exists(OUTCOME):
            log.warning("%s is damaged. The same search mends it.", location.address(OUTCOME))
            damaged.append(OUTCOME)
    checked = len(inventory.parts), tuple(damaged), tuple(inventory.foreign)
    if sweep.file.search:
        # How many seasons a search needs is known only once it ends.
        about = outcome.about if outcome else {"complete": False, "candidates": 0, "left": 0}
        played = sum(len(span) for spans in inventory.spans.values() for span in spans)
        judged = about["candidates"] - (0 if about["complete"] else about["left"])
        return Status(
            sweep.name, bool(about["complete"]) and not damaged, about["candidates"], judged, played, played, *checked
        )
    left = [sum(map(len, inventory.gaps(cell, range(seasons)))) for cell, seasons in wanted.items()]
    seasons = sum(wanted.values())
    return Status(sweep.name, not any(left), len(wanted), left.count(0), seasons, seasons - sum(left), *checked)
