"""Connections to DuckDB, and its errors in our words."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from leaguesweep.engine.errors import RunError
from leaguesweep.sweeps.cores import usable_cores
from leaguesweep.sweeps.store.locations import Location

OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}

Connection = duckdb.DuckDBPyConnection


class InUse(RunError):
    """Another connection has the file open for writing."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def connect(threads: int | None = None) -> Iterator[Connection]:
    """An empty database in memory, to work in and to attach files to."""
    cores = usable_cores()
    with duckdb.connect(config={**OFFLINE, "threads": min(threads or cores, cores)}) as database:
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
