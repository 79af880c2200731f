"""Bring a folder's tables and report up to date with its parts."""

import atexit
import logging
import os
import shutil
import tempfile
from pathlib import Path

import duckdb

from leaguesweep.analysis.connections import InUse
from leaguesweep.analysis.database import (
    DATABASE,
    copy_with_log,
    creating,
    is_current,
    publish,
    scratch_folder,
    stand_in_for,
)
from leaguesweep.analysis.outcome import FINALISTS, Outcome
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.report.findings import Findings
from leaguesweep.analysis.report.page import REPORT, render
from leaguesweep.analysis.report.search_report import search_report
from leaguesweep.analysis.report.sweep_report import sweep_report
from leaguesweep.analysis.tables import build_tables, fingerprint, memory_mb
from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.store.folder import STOPS, Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.locations import Location

log = logging.getLogger(__name__)


def checked_inventory(store: Store) -> Inventory:
    inventory, address = store.inventory(), store.location.address
    for name, fault in inventory.faults.items():
        log.warning("%s %s, and is left out. The next run plays what is missing.", address(name), fault)
    if store.stops_by_sweep() is None:
        log.warning("%s is damaged, so no cell counts as finished. The same run mends it.", address(STOPS))
    return inventory


def report_of(database: duckdb.DuckDBPyConnection, store: Store) -> Report:
    if store.manifest.sweep.file.search:
        folder = store.location.child(FINALISTS)
        try:
            finalists = Store.open(folder).manifest.sweep
        except InputError:
            finalists = None
        return search_report(Outcome.needed(store), store.manifest, finalists, database.table("software").pl())
    return sweep_report(Findings(database, store.manifest))


def write_analysis(store: Store, inventory: Inventory, home: Location) -> Location:
    """Write the tables and the report to `home`. Gives the folder that then has the tables."""
    with scratch_folder(home) as scratch:
        fresh, memory = scratch / DATABASE, memory_mb(store.manifest.sweep)
        with creating(fresh, memory, fingerprint(store, inventory.names)) as database:
            build_tables(database, store, inventory, scratch)
            report = render(report_of(database, store))
        home.write(REPORT, report.encode())
        return publish(home, fresh)


def current_home(store: Store) -> Location | None:
    """The folder whose results.duckdb can be read, and is up to date."""
    wanted, stand_in = fingerprint(store, store.part_names()), stand_in_for(store.location)
    try:
        return store.location if is_current(store.location, wanted) else None
    except InUse:
        return stand_in if is_current(stand_in, wanted) else None


def writable_home(location: Location) -> Location:
    """A folder that cannot be written, such as an archive's, gets its tables in a temporary one."""
    if not location.is_local or os.access(location.root, os.W_OK):
        return location
    scratch = tempfile.mkdtemp(prefix="leaguesweep-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    copy_with_log(Path(location.path(DATABASE)), Path(scratch))
    return Location.of(scratch)


def readable_home(store: Store) -> Location:
    """The folder with tables that are up to date, once they have been rebuilt if need be."""
    store.location.clear_drafts()
    return current_home(store) or write_analysis(store, checked_inventory(store), writable_home(store.location))
