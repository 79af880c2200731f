"""Bring a folder's tables and report up to date with its parts."""

import atexit
import logging
import os
import shutil
import tempfile
from pathlib import Path

import duckdb
import pyarrow as pa

from leaguesweep.analysis.database import (
    DATABASE,
    copy_with_log,
    creating,
    publish,
    scratch_folder,
)
from leaguesweep.analysis.freshness import Tables, fingerprint
from leaguesweep.analysis.outcome import FINALISTS, Outcome
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.report.findings import Findings
from leaguesweep.analysis.report.page import REPORT, render
from leaguesweep.analysis.report.search_report import search_report
from leaguesweep.analysis.report.sweep_report import sweep_report
from leaguesweep.analysis.tables import (
    build_software,
    build_summaries,
    build_tables,
    in_memory,
    memory_mb,
    name_own_keys,
)
from leaguesweep.analysis.wording import caveats_of, gaps_in
from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.store.names import STOPS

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


def report_in_memory(manifest: Manifest, rows: list[pa.Table]) -> Report:
    with in_memory(manifest.sweep, rows) as database:
        build_summaries(database, manifest.sweep, manifest.engine, {})
        build_software(database, Inventory())
        name_own_keys(database, manifest.sweep)
        return sweep_report(Findings(database, manifest))


def write_analysis(store: Store, inventory: Inventory, home: Location) -> Tables:
    """Write the tables and the report to `home`."""
    sources = fingerprint(store.location, store.manifest_as_read or store.manifest.to_json(), inventory.names)
    with scratch_folder(home) as scratch:
        fresh, warnings = scratch / DATABASE, caveats_of(store.manifest)
        with creating(fresh, memory_mb(store.manifest.sweep), sources, warnings) as database:
            build_tables(database, store, inventory, scratch)
            warnings += gaps_in(database.table("about").pl().row(0, named=True))
            report = render(report_of(database, store))
        home.write(REPORT, report.encode())
        return Tables(publish(home, fresh), warnings)


def writable_home(location: Location) -> Location:
    """A folder that cannot be written, such as an archive's, gets its tables in a temporary one."""
    if not location.is_local or os.access(location.root, os.W_OK):
        return location
    scratch = tempfile.mkdtemp(prefix="leaguesweep-")
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    copy_with_log(Path(location.path(DATABASE)), Path(scratch))
    return Location.of(scratch)


def rebuilt_tables(location: Location) -> Tables:
    store = Store.open(location)
    return write_analysis(store, checked_inventory(store), writable_home(location))
