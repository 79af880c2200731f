"""Open a results folder."""

from leaguesweep.analysis.connections import storage_errors
from leaguesweep.analysis.rebuild import readable_home
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FolderLike
from leaguesweep.study.results import Results, locate, warned
from leaguesweep.sweeps.store.folder import Store


@checks_arguments
def open_results(folder: FolderLike = None) -> Results:
    """Open stored results. They are analysed first only if their tables are missing, not whole, or out of date.

    Args:
        folder: A results folder, an s3:// address or `Results`. By default the only folder in results/.

    Returns:
        The folder's tables and charts.

    Raises:
        InputError: The folder holds no results.
    """
    location = locate(folder)
    with storage_errors(location):
        store = Store.open(location)
        home = readable_home(store)
    return warned(Results(location, home), store)
