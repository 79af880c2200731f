"""The file results.duckdb: build a new one beside it, and let that take its place when nobody is writing there."""

import logging
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from leaguesweep.analysis.additions import Additions, record
from leaguesweep.analysis.connections import Connection, InUse, attach, connect, reading
from leaguesweep.sweeps.store.drafts import draft_folder
from leaguesweep.sweeps.store.locations import STAGING, Location

DATABASE = "results.duckdb"
WAL = f"{DATABASE}.wal"
ATTEMPTS = 3

log = logging.getLogger(__name__)


def can_be_written_in(folder: str | Path) -> bool:
    """DuckDB looks for its log elsewhere if a path has a question mark."""
    return "?" not in str(folder)


def copy_with_log(path: Path, folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    for file in path, path.with_name(WAL):
        if file.exists():
            shutil.copyfile(file, folder / file.name)
    return folder / path.name


def with_log_applied(old: Path, scratch: Path) -> Path:
    """A leftover log holds a user's last changes, and DuckDB would replay it onto any file of this name."""
    if not old.with_name(WAL).exists():
        return old
    path = old if can_be_written_in(old) else copy_with_log(old, scratch / "old")
    with connect() as database:
        attach(database, path, "READ_WRITE")
        database.execute("CHECKPOINT")
    return path


def last_change(path: Path) -> list[tuple[int, int]]:
    files = (file for file in (path, path.with_name(WAL)) if file.exists())
    return [(stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, files)]


def is_not_the_files_fault(error: duckdb.Error) -> bool:
    return "No space left" in str(error) or isinstance(error, duckdb.InterruptException | duckdb.OutOfMemoryException)


def set_aside(home: Location, cause: str) -> None:
    for name in WAL, DATABASE:
        if home.exists(name):
            log.warning("%s %s. It is now %s.", home.address(name), cause, home.address(home.set_aside(name)))


def replace_keeping_additions(home: Location, fresh: Path) -> bool:
    """False if the old file changed meanwhile."""
    with home.fetched(DATABASE) as old:
        source = with_log_applied(old, fresh.parent)
        before, additions, obstacle = last_change(old), Additions.of(source, fresh), None
        try:
            complete = additions.merged(source, fresh) if additions.own else fresh
        except duckdb.Error as error:
            if is_not_the_files_fault(error):
                raise
            complete, obstacle = Path(shutil.copyfile(fresh, fresh.with_name("salvaged.duckdb"))), str(error)
            additions.salvage(source, complete)
        with reading(old):  # which keeps writers out
            if last_change(old) != before:
                return False
            if obstacle:
                cause = f"cannot be updated in place ({obstacle.splitlines()[0]})"
                set_aside(home, f"{cause}, so your tables go to a new one without their constraints")
            home.adopt(complete, DATABASE)
            home.delete(WAL)
    additions.tell_of_new_names()
    return True


def stand_in_for(home: Location) -> Location:
    """Where our tables wait while somebody writes to the usual file."""
    return home.child(STAGING)


def publish(home: Location, fresh: Path) -> Location:
    """Gives the folder whose results.duckdb now has the fresh tables."""
    try:
        if not home.exists(DATABASE):
            set_aside(home, "belongs to no database")
            home.adopt(fresh, DATABASE)
        elif not any(replace_keeping_additions(home, fresh) for _ in range(ATTEMPTS)):
            raise InUse
    except InUse:
        home.adopt(fresh, f"{STAGING}/{DATABASE}")
        return stand_in_for(home)
    except duckdb.Error as error:
        if is_not_the_files_fault(error):
            raise
        set_aside(home, f"cannot be read ({str(error).splitlines()[0]})")
        home.adopt(fresh, DATABASE)
    stand_in_for(home).delete(DATABASE)
    return home


@contextmanager
def scratch_folder(home: Location) -> Iterator[Path]:
    with home.draft_folder() if can_be_written_in(home.root) else draft_folder(Path(tempfile.gettempdir())) as folder:
        yield folder


@contextmanager
def creating(path: Path, memory_mb: int, fingerprint: str, warnings: list[str]) -> Iterator[Connection]:
    """A new file for our tables, with the `warnings` as they are when the block ends."""
    with connect(threads=2) as database:
        database.execute("SET temp_directory = ?", [str(path.with_name("spill"))])  # for what the memory cannot hold
        database.execute(f"SET memory_limit = '{memory_mb}MB'")
        attach(database, path, "STORAGE_VERSION 'v1.0.0'")  # the one that every DuckDB 1.x opens too
        yield database
        # DuckDB spells a definition otherwise once it has read it back, and the record must have that spelling.
        database.execute("USE memory; DETACH results")
        attach(database, path, "READ_WRITE")
        record(database, fingerprint, warnings)
        database.execute("CHECKPOINT results")
