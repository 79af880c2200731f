"""Rebuild a folder's tables and report."""

from leaguesweep.analysis.connections import storage_errors
from leaguesweep.analysis.rebuild import checked_inventory, write_analysis
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.folders import FolderLike, locate
from leaguesweep.study.results import Results, warned
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.inventory import Inventory


def analyzed(store: Store, inventory: Inventory) -> Results:
    with storage_errors(store.location):
        return warned(store.location, write_analysis(store, inventory, store.location))


@checks_arguments
def analyze(folder: FolderLike = None) -> Results:
    """Check every part, and rebuild results.duckdb and report.html. It works during a run, too.

    Args:
        folder: A results folder, an s3:// address or `Results`. By default the only folder in results/.

    Returns:
        The folder's tables and charts.

    Raises:
        InputError: The folder holds no results.
        RunError: It cannot be written.
    """
    location = locate(folder)
    with storage_errors(location):
        store = Store.open(location)
        return analyzed(store, checked_inventory(store))
