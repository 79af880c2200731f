"""The file results.duckdb. We replace our own objects in it, and keep all that users have added."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from leaguesweep.engine.errors import RunError
from leaguesweep.sweeps.store.drafts import draft_folder
from leaguesweep.sweeps.store.locations import STAGING, Location

DATABASE = "results.duckdb"
WAL = f"{DATABASE}.wal"
OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}
# A file of store version 1 has no record of our objects. They were today's, but for these.
SINCE_VERSION_1, ONLY_IN_VERSION_1 = {"software", "padded_se"}, {("MACRO", "main", "doubt")}
ATTEMPTS = 3

log = logging.getLogger("leaguesweep")
Connection = duckdb.DuckDBPyConnection


class InUse(RunError):
    """Another connection has the file open for writing."""


class Entry(NamedTuple):
    """An object of the database. A table's `shape` shows whether it has been cut, added to or replaced."""

    kind: str
    schema: str
    name: str
    shape: str = ""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def connect(threads: int | None = None) -> Iterator[Connection]:
    """An empty database in memory, to work in and to attach files to."""
    with duckdb.connect(config={**OFFLINE, "threads": threads or os.cpu_count() or 1}) as database:
        database.execute("SET enable_progress_bar = false")
        try:
            yield database
        except (RuntimeError, duckdb.Error) as error:
            # DuckDB turns Ctrl-C into an error of its own.
            if str(error) == "Query interrupted" or "KeyboardInterrupt" in str(error):
                raise KeyboardInterrupt from None
            raise


def attach(database: Connection, path: Path, options: str, name: str = "results") -> None:
    try:
        database.execute(f"ATTACH {duckdb.ConstantExpression(str(path))} AS {name} ({options}); USE {name}")
    except duckdb.Error as error:
        if any(words in str(error) for words in ("Conflicting lock", "file handle conflict", "already open in")):
            raise InUse(f"{path} is open in another program or connection. Close it there, and try again") from None
        raise


@contextmanager
def reading(path: Path) -> Iterator[Connection]:
    """Attached to a database of its own, since DuckDB would reuse an open file that has since been replaced."""
    with connect() as database:
        attach(database, path, "READ_ONLY")
        yield database


def entries(database: Connection) -> set[Entry]:
    found = database.sql("""
        FROM (
            SELECT 'TABLE', schema_name, table_name, column_count, database_name FROM duckdb_tables()
            UNION ALL SELECT 'VIEW', schema_name, view_name, 0, database_name FROM duckdb_views() WHERE NOT internal
            UNION ALL SELECT if(function_type = 'macro', 'MACRO', 'MACRO TABLE'), schema_name, function_name, 0,
                database_name FROM duckdb_functions() WHERE NOT internal
            UNION ALL SELECT 'TYPE', schema_name, type_name, 0, database_name FROM duckdb_types() WHERE NOT internal
            UNION ALL SELECT 'SEQUENCE', schema_name, sequence_name, 0, database_name FROM duckdb_sequences()
            UNION ALL SELECT 'SCHEMA', schema_name, '', 0, database_name FROM duckdb_schemas()
                WHERE schema_name <> 'main'
        ) WHERE database_name = current_database() AND schema_name <> 'leaguesweep'
    """).fetchall()

    def shape(schema: str, name: str, columns: int) -> str:
        ((rows,),) = database.sql(f"SELECT count(*) FROM {quoted(schema)}.{quoted(name)}").fetchall()
        return f"{rows} x {columns}"

    return {
        Entry(kind, schema, name, shape(schema, name, columns) if kind == "TABLE" else "")
        for kind, schema, name, columns, _ in found
    }


def our_entries(database: Connection) -> set[Entry] | None:
    """As we built them. None in a file from before we kept that record."""
    record = "FROM duckdb_tables() WHERE database_name = 'results' AND schema_name = 'leaguesweep'"
    if len(database.sql(record)) < 2:
        return None
    return {Entry(*row) for row in database.sql("FROM results.leaguesweep.entries").fetchall()}


def record_entries(database: Connection, fingerprint: str) -> None:
    built = sorted(entries(database))
    database.execute("CREATE SCHEMA leaguesweep")
    database.execute("CREATE TABLE leaguesweep.source AS SELECT ? AS fingerprint", [fingerprint])
    database.execute(
        "CREATE TABLE leaguesweep.entries AS SELECT unnest(?) AS kind, unnest(?) AS schema, unnest(?) AS name, "
        "unnest(?) AS shape",
        [list(column) for column in zip(*built, strict=True)],
    )


def is_current(home: Location, fingerprint: str) -> bool:
    """Whether the file in this folder has all our tables, whole, and built from these very parts and code."""
    try:
        with home.fetched(DATABASE) as path, reading(path) as database:
            ours = our_entries(database)
            built_from = ours and database.sql("FROM results.leaguesweep.source").fetchall()
            return ours is not None and built_from == [(fingerprint,)] and ours <= entries(database)
    except (duckdb.Error, FileNotFoundError):
        return False


def merged(old: Path, fresh: Path) -> Path:
    """The fresh file or, if users have added to the old, a copy of that with the fresh objects in place of ours."""
    with reading(fresh) as database:
        new = entries(database)
    with reading(old) as database:
        present, ours = entries(database), our_entries(database)
    if ours is None:
        known = {entry[:3] for entry in new if entry.name not in SINCE_VERSION_1} | ONLY_IN_VERSION_1
        ours = {entry for entry in present if entry[:3] in known}
    if present <= ours:
        return fresh
    copy, taken = fresh.with_name("merged.duckdb"), {entry.name.lower() for entry in new | present}
    shutil.copyfile(old, copy)
    with connect() as database:
        attach(database, fresh, "READ_ONLY", "fresh")
        attach(database, copy, "READ_WRITE")
        for entry in present & ours:
            database.execute(f"DROP {entry.kind} {quoted(entry.name)}")
        for entry in present - ours:
            if entry.schema == "main" and entry.name.lower() in {e.name for e in new if e.kind in ("TABLE", "VIEW")}:
                keep_under_another_name(database, entry, taken)
        database.execute("DROP SCHEMA IF EXISTS leaguesweep CASCADE; COPY FROM DATABASE fresh TO results; CHECKPOINT")
    return copy


def keep_under_another_name(database: Connection, entry: Entry, taken: set[str]) -> None:
    if entry.kind not in ("TABLE", "VIEW"):
        return
    name = f"{entry.name}_yours"
    while name.lower() in taken:
        name += "_too"
    database.execute(f"ALTER {entry.kind} {quoted(entry.name)} RENAME TO {quoted(name)}")
    log.warning("You made or changed `%s`, and we build a table of that name. Yours is now `%s`.", entry.name, name)


def last_change(path: Path) -> list[tuple[int, int]]:
    return [(stat.st_mtime_ns, stat.st_size) for stat in (f.stat() for f in (path, path.with_name(WAL)) if f.exists())]


def replace_keeping_additions(home: Location, fresh: Path) -> None:
    for _ in range(ATTEMPTS):
        with home.fetched(DATABASE) as old:
            if old.with_name(WAL).exists():
                # It holds a user's last changes, and DuckDB would replay it onto any file of this name.
                with connect() as database:
                    attach(database, old, "READ_WRITE")
                    database.execute("CHECKPOINT")
            before = last_change(old)
            complete = merged(old, fresh)
            with reading(old):  # which keeps writers out
                if last_change(old) == before:
                    home.adopt(complete, DATABASE)
                    return
    raise InUse(f"{home.address(DATABASE)} keeps changing")


def set_aside(home: Location, cause: str) -> None:
    for name in WAL, DATABASE:
        if home.exists(name):
            log.warning("%s %s. It is now %s.", home.address(name), cause, home.address(home.set_aside(name)))


def stand_in_for(home: Location) -> Location:
    """Where our tables wait while somebody writes to the usual file."""
    return home.child(STAGING)


def publish(home: Location, fresh: Path) -> Location:
    """Gives the folder whose results.duckdb now has the fresh tables."""
    try:
        if home.exists(DATABASE):
            replace_keeping_additions(home, fresh)
        else:
            set_aside(home, "belongs to no database")
            home.adopt(fresh, DATABASE)
    except InUse:
        home.adopt(fresh, f"{STAGING}/{DATABASE}")
        return stand_in_for(home)
    except duckdb.Error as error:
        if "No space left" in str(error) or "interrupt" in str(error).lower():
            raise
        set_aside(home, f"cannot be updated ({str(error).splitlines()[0]})")
        home.adopt(fresh, DATABASE)
    stand_in_for(home).delete(DATABASE)
    return home


@contextmanager
def scratch_folder(home: Location) -> Iterator[Path]:
    """DuckDB cannot write where a path has a question mark."""
    with draft_folder(Path(tempfile.gettempdir())) if "?" in home.root else home.draft_folder() as folder:
        yield folder


@contextmanager
def creating(path: Path, memory_mb: int, fingerprint: str) -> Iterator[Connection]:
    """A new file for our tables. What does not fit the memory spills beside it."""
    with connect(threads=2) as database:
        database.execute("SET temp_directory = ?", [str(path.with_name("spill"))])
        database.execute(f"SET memory_limit = '{memory_mb}MB'")
        attach(database, path, "STORAGE_VERSION 'v1.0.0'")  # the one that every DuckDB 1.x opens too
        yield database
        record_entries(database, fingerprint)
        database.execute("CHECKPOINT results")


@contextmanager
def storage_errors(location: Location) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        duckdb.IOException,
        duckdb.TransactionException,
        duckdb.FatalException,
        duckdb.OutOfMemoryException,
    ) as error:
        mend = "Finished work is kept. Free some space" if "No space left" in str(error) else "Mend that"
        raise RunError(f"{location}: {str(error).rstrip('.')}. {mend}, then run the same command again") from None
