"""Query a results folder."""

import polars as pl

from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.folders import FolderLike
from leaguesweep.study.open_results import open_results


@checks_arguments
def sql(folder: FolderLike, query: str, parameters: object = ()) -> pl.DataFrame:
    """Run a read-only DuckDB query on a folder's tables.

    Args:
        folder: A results folder, an s3:// address or `Results`. None takes the only folder in results/.
        query: The SQL, such as "FROM cells WHERE teams = ?".
        parameters: A value for its question mark, or a list of them.

    Returns:
        The rows.

    Raises:
        InputError: The folder holds no results, or the query is wrong.
    """
    return open_results(folder).sql(query, parameters)
