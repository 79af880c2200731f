"""Open a results folder."""

from leaguesweep.analysis.connections import storage_errors
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.folders import FolderLike, locate
from leaguesweep.study.results import Results, readable_tables, warned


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
        return warned(location, readable_tables(location))
