"""Tell whether a folder's tables are up to date, without reading its sweep, which takes longer than a query."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import duckdb

from leaguesweep.analysis.additions import entries, recorded
from leaguesweep.analysis.connections import InUse, reading
from leaguesweep.analysis.database import DATABASE, WAL, stand_in_for
from leaguesweep.engine.kernels.cache import digest_of
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.names import MANIFEST, OUTCOME, STOPS, part_names
from leaguesweep.sweeps.store.seals import digest


class Tables(NamedTuple):
    """The folder that has them, and what a reader must know before trusting them."""

    home: Location
    warnings: list[str]


@cache
def code_digest() -> str:
    """Of all that turns parts into tables and the report."""
    kinds = ".py", ".sql", ".csv", ".jinja", ".js", ".css", ".txt"
    return digest_of(path for path in Path(__file__).parent.rglob("*") if path.suffix in kinds)


def fingerprint(location: Location, manifest: bytes, parts: Iterable[str]) -> str:
    """Changes whenever the tables would."""
    records = {name: digest(location.read(name)) for name in (STOPS, OUTCOME) if location.exists(name)}
    sources = [records, sorted(parts), code_digest()]
    return digest(manifest + json.dumps(sources).encode())


def tables_in(home: Location, wanted: str) -> Tables | None:
    """If the file in this folder has them all, whole, and built from these very parts and code."""
    try:
        with home.fetched(DATABASE) as path, reading(path) as database:
            built = recorded(database)
            if built and built[1] == wanted and built[0] <= entries(database) and not home.exists(WAL):
                return Tables(home, database.sql("SELECT warnings FROM leaguesweep.source").fetchall()[0][0])
    except (duckdb.Error, FileNotFoundError):
        pass
    return None


def current_tables(location: Location) -> Tables | None:
    """Those that can be read, and are up to date."""
    if not location.exists(MANIFEST):
        return None
    location.clear_drafts()
    wanted = fingerprint(location, location.read(MANIFEST), part_names(location))
    try:
        return tables_in(location, wanted)
    except InUse:
        return tables_in(stand_in_for(location), wanted)
