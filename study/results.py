"""The analysed results in a folder."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from leaguesweep.analysis.connections import InUse, quoted, reading, storage_errors
from leaguesweep.analysis.database import DATABASE, stand_in_for
from leaguesweep.analysis.outcome import Outcome
from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.rebuild import readable_home, report_of, write_analysis
from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.report.rankings import averages_settings, distinct_sets
from leaguesweep.analysis.search_words import leaders, search_assumptions, search_prizes, verdict
from leaguesweep.analysis.wording import ERRORS, caveats_of, cell_notes, gaps_in
from leaguesweep.engine.errors import InputError, RunError, suggestion
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import FolderLike, StandsForFolder, listed, one_format, plain
from leaguesweep.study.display import Charted, Displayed
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.spec.named_formats import find_format
from leaguesweep.sweeps.store.folder import MANIFEST, Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.locations import Location

RESULTS = Path("results")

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

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A read-only DuckDB connection."""
        with storage_errors(self.location), ExitStack() as stack:

            def opened(home: Location) -> duckdb.DuckDBPyConnection:
                return stack.enter_context(reading(stack.enter_context(home.fetched(DATABASE))))

            try:
                database = opened(self.home)
            except (InUse, duckdb.Error):  # it has been taken or removed since
                database = opened(readable_home(Store.open(self.location)))
            yield database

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
        if name not in (known := self.tables):
            raise InputError(f"there is no table '{name}'. {suggestion(name, known)}")
        return self.sql(f"FROM {quoted(name)}")

    @checks_arguments
    def paired(self, first: Mapping[str, object], second: Mapping[str, object]) -> pl.DataFrame:
        """The first cell less the second, on every metric, with the paired error and the 95% interval.

        Args:
            first: Enough grid keys to single out a cell, as in `{"format": "2RR", "win_points": 2}`.
            second: Likewise.
        """
        return self.sql("FROM paired(?, ?)", [self._cell_number(first), self._cell_number(second)])

    def _cell_number(self, keys: Mapping[str, object]) -> int:
        sweep = Store.open(self.location).manifest.sweep
        known, values = (*SETTING_KEYS, *sweep.own_keys, "format"), plain(keys)
        for key in values:
            if key not in known:
                raise InputError(f"'{key}' is not a grid key. {suggestion(key, known)}")
        if "format" in values:
            values["format"] = name_in(sweep, values["format"])
        conditions = " AND ".join(["true", *(f"{quoted(key)} IS NOT DISTINCT FROM ?" for key in values)])
        cells = self.sql(f"FROM cells WHERE {conditions}", list(values.values()))
        if len(cells) != 1:
            varying = [key for key in known if cells[key].n_unique() > 1]
            mend = f"Also give {', '.join(varying)}" if varying else "See the table `cells`"
            raise InputError(f"{dict(keys)} matches {len(cells)} cells, not one. {mend}")
        return int(cells["cell"][0])

    def _as_argument(self) -> str:
        return self.location.uri

    def _report(self) -> Report:
        with self.connection() as database:
            return report_of(database, Store.open(self.location))

    def _tables(self) -> dict[str, pl.DataFrame]:
        if "search" in self.tables and (outcome := Outcome.load(Store.open(self.location))):
            return {f"{self.location}: the leaders": pl.DataFrame(leaders(outcome))}
        scores = self.table("zscores")
        if averages_settings(scores):
            return {f"{self.location}: z-scores": distinct_sets(scores)}
        return {f"{self.location}: cells": self.table("cells").drop("top_places", "bottom_places", "prize_places")}

    def _notes(self) -> list[str]:
        store, about = Store.open(self.location), self.table("about").row(0, named=True)
        if outcome := Outcome.load(store):
            return [
                *verdict(outcome, store.manifest),
                *search_assumptions(outcome, store.manifest),
                ERRORS,
                *search_prizes(store.manifest),
            ]
        return [
            *cell_notes(self.table("cells"), about["compares_scoring"]),
            *caveats_of(store.manifest),
            *gaps_in(about),
        ]


def name_in(sweep: Sweep, format: Any) -> str:
    """What the sweep calls a format. A table is known by its rules, since it may have had no name."""
    if isinstance(format, str):
        known = format in {name for name, _ in sweep.formats}
        return format if known else find_format(format, sweep.file.formats, Path())[0].name
    given, table = one_format(format)
    names = [name for name, other in sweep.file.formats.items() if table and other.model_dump() == table.model_dump()]
    if not names:
        raise InputError("format: this sweep has no such table. Give the format's name")
    return given.name if given.name in names else names[0]


def locate(folder: FolderLike) -> Location:
    """Without a folder, the only one in results/."""
    if folder is not None:
        return Location.of(plain(folder))
    choices = sorted(str(path.parent) for path in RESULTS.glob(f"*/{MANIFEST}"))
    if not choices:
        raise InputError(f"there are no results in {RESULTS}/. Name a folder, or start with `leaguesweep run quick`")
    if len(choices) > 1:
        raise InputError(f"name the folder to use: {', '.join(choices)}")
    return Location.of(choices[0])


def warned(results: Results, store: Store) -> Results:
    if results.home == stand_in_for(results.location):
        log.warning(
            "%s is open in another program or connection, and is left as it is. Until it is closed, leaguesweep "
            "reads a copy of its own tables, without yours.",
            results.location.address(DATABASE),
        )
    for warning in *caveats_of(store.manifest), *gaps_in(results.sql("FROM about").row(0, named=True)):
        log.warning(warning)
    return results


def analyzed(store: Store, inventory: Inventory) -> Results:
    with storage_errors(store.location):
        home = write_analysis(store, inventory, store.location)
    return warned(Results(store.location, home), store)
