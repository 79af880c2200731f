"""The analysed results in a folder."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import duckdb
import polars as pl

from leaguesweep.analysis.connections import InUse, quoted, reading, storage_errors
from leaguesweep.analysis.database import DATABASE, stand_in_for
from leaguesweep.analysis.freshness import Tables, current_tables
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.engine.errors import InputError, RunError, suggestion
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import StandsForFolder, listed, plain
from leaguesweep.study.display import Charted, Displayed
from leaguesweep.sweeps.store.locations import Location

log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class Results(Displayed, Charted, StandsForFolder):
    """The tables and charts of a results folder. It can stand wherever a folder is asked for.

    Attributes:
        location: The folder. `str` gives its path or address.
        home: The folder that has its results.duckdb: the same one, unless that cannot be written or is in use.
    """

    location: Location
    home: Location
    _database: duckdb.DuckDBPyConnection | None = None

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A read-only DuckDB connection."""
        if self._database:
            yield self._database
            return
        with storage_errors(self.location), ExitStack() as stack:

            def opened(home: Location) -> duckdb.DuckDBPyConnection:
                return stack.enter_context(reading(stack.enter_context(home.fetched(DATABASE))))

            try:
                database = opened(self.home)
            except (InUse, duckdb.Error):  # it has been taken or removed since
                database = opened(readable_tables(self.location).home)
            yield database

    @contextmanager
    def kept_open(self) -> Iterator["Results"]:
        """The same results on one connection, which makes a run of small queries several times as fast."""
        with self.connection() as database:
            yield replace(self, _database=database)

    @checks_arguments
    def sql(self, query: str, parameters: object = ()) -> pl.DataFrame:
        """Run a read-only DuckDB query.

        Args:
            query: The SQL.
            parameters: A value for its question mark, or a list of them.
        """
        if not query.strip(" \n\t;"):
            raise InputError('the query is empty. Try "SELECT * FROM cells", or "SHOW TABLES"')
        values = plain(parameters) if isinstance(parameters, Mapping | None) else listed(parameters)
        with self.connection() as database:
            try:
                rows = database.sql(query, params=values or None)
                return pl.DataFrame(None if rows is None else rows.pl())
            except (duckdb.Error, pl.exceptions.PolarsError) as error:
                if "Corrupt database" in str(error):
                    raise RunError(
                        f"{self.home.address(DATABASE)}: is damaged. `leaguesweep analyze` rebuilds it"
                    ) from None
                raise InputError(str(error)) from None

    @property
    def tables(self) -> list[str]:
        """The names of the tables, with any of your own."""
        return (
            self.sql("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'main' ORDER BY 1")
            .to_series()
            .to_list()
        )

    @checks_arguments
    def table(self, name: str) -> pl.DataFrame:
        """One of `tables`, such as "cells", "differences" or "zscores"."""
        with self.kept_open() as results:
            if name not in (known := results.tables):
                raise InputError(f"there is no table '{name}'. {suggestion(name, known)}")
            return results.sql(f"FROM {quoted(name)}")

    @checks_arguments
    def paired(self, first: Mapping[str, object], second: Mapping[str, object]) -> pl.DataFrame:
        """The first cell less the second, on every metric, with the paired error and the 95% interval.

        Args:
            first: Enough grid keys to single out a cell, as in `{"format": "2RR", "win_points": 2}`.
            second: Likewise.
        """
        from leaguesweep.study.result_views import cell_number

        return self.sql("FROM paired(?, ?)", [cell_number(self, first), cell_number(self, second)])

    def _as_argument(self) -> str:
        return self.location.uri

    def _report(self) -> Report:
        from leaguesweep.study.result_views import report

        return report(self)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from leaguesweep.study.result_views import main_tables

        return main_tables(self)

    def _notes(self) -> list[str]:
        from leaguesweep.study.result_views import notes

        return notes(self)


def readable_tables(location: Location) -> Tables:
    """Up to date, once they have been rebuilt if need be."""
    if tables := current_tables(location):
        return tables
    from leaguesweep.analysis.rebuild import rebuilt_tables

    return rebuilt_tables(location)


def warned(location: Location, tables: Tables) -> Results:
    if tables.home == stand_in_for(location):
        log.warning(
            "%s is open in another program or connection, and is left as it is. Until it is closed, leaguesweep "
            "reads a copy of its own tables, without yours.",
            location.address(DATABASE),
        )
    for warning in tables.warnings:
        log.warning(warning)
    return Results(location, tables.home)
