"""Tell our objects in results.duckdb from those that users have added, and carry theirs over to a rebuilt file."""

import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from leaguesweep.analysis.connections import Connection, attach, connect, quoted, reading

RECORD = ("leaguesweep.entries", "leaguesweep.source")
# A file of store version 1 has no such record. Our objects were today's, but for these.
SINCE_VERSION_1 = {"software", "padded_se"}
ONLY_IN_VERSION_1 = {("MACRO", "main", "doubt"): {"se", "binary", "seasons"}}
COLUMNS_ONLY_IN_VERSION_1 = {"fingerprint"}

LISTING = """
    FROM (
        SELECT 'TABLE' AS kind, database_name, schema_name, table_name AS name,
            list(column_name ORDER BY column_index) AS columns, '' AS content
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_name, table_oid) GROUP BY ALL
        UNION ALL SELECT 'VIEW', database_name, schema_name, view_name, [], sql FROM duckdb_views() WHERE NOT internal
        UNION ALL SELECT if(function_type = 'macro', 'MACRO', 'MACRO TABLE'), database_name, schema_name,
            function_name, parameters, macro_definition FROM duckdb_functions() WHERE NOT internal
        UNION ALL SELECT 'INDEX', database_name, schema_name, index_name, [table_name], sql FROM duckdb_indexes()
        UNION ALL SELECT 'TYPE', database_name, schema_name, type_name, [], '' FROM duckdb_types() WHERE NOT internal
        UNION ALL SELECT 'SEQUENCE', database_name, schema_name, sequence_name, [], '' FROM duckdb_sequences()
        UNION ALL SELECT 'SCHEMA', database_name, schema_name, '', [], '' FROM duckdb_schemas()
            WHERE schema_name NOT IN ('main', 'leaguesweep')
    ) WHERE database_name = current_database()
"""

log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """An object of the database. `content` is a table's number of rows, or another object's definition.

    `columns` are a macro's parameters, and an index's table.
    """

    kind: str
    schema: str
    name: str
    columns: tuple[str, ...]
    content: str

    @property
    def path(self) -> str:
        return f"{quoted(self.schema)}.{quoted(self.name)}"

    @property
    def is_macro(self) -> bool:
        return self.kind.startswith("MACRO")

    def collides_with(self, other: "Entry") -> bool:
        named_alike = (self.schema, self.name.lower()) == (other.schema, other.name.lower())
        return named_alike and ((self.is_macro and other.is_macro) or {self.kind, other.kind} <= {"TABLE", "VIEW"})


def entries(database: Connection) -> set[Entry]:
    listed = (
        Entry(kind, schema, name, tuple(columns), content or "")
        for kind, _, schema, name, columns, content in database.sql(LISTING).fetchall()
    )
    found = {entry for entry in listed if f"{entry.schema}.{entry.name}" not in RECORD}
    tables = [entry for entry in found if entry.kind == "TABLE"]
    counts = ", ".join(f"(SELECT count(*) FROM {table.path})" for table in tables)
    (rows,) = database.execute(f"SELECT {counts}").fetchall() if tables else [()]
    return found - {*tables} | {table._replace(content=str(count)) for table, count in zip(tables, rows, strict=True)}


def recorded(database: Connection) -> tuple[set[Entry], str] | None:
    """Our objects as we built them, and the fingerprint of what they were built from. None without that record."""
    tables = "SELECT schema_name || '.' || table_name FROM duckdb_tables() WHERE database_name = current_database()"
    if not {*RECORD} <= {name for (name,) in database.sql(tables).fetchall()}:
        return None
    rows, source = (database.sql(f"FROM {table}").fetchall() for table in RECORD)
    built = {Entry(kind, schema, name, tuple(columns), content) for kind, schema, name, columns, content in rows}
    return built, source[0][0] if source else ""


def record(database: Connection, fingerprint: str, warnings: list[str]) -> None:
    built = sorted(entries(database))
    database.execute("CREATE SCHEMA leaguesweep")
    source = "SELECT ? AS fingerprint, ?::VARCHAR[] AS warnings"
    database.execute(f"CREATE TABLE leaguesweep.source AS {source}", [fingerprint, warnings])
    database.from_arrow(pa.Table.from_pylist([entry._asdict() for entry in built])).create("leaguesweep.entries")


def ours_in_version_1(present: set[Entry], new: set[Entry]) -> set[Entry]:
    """Those with one of our names, and no column or parameter that ours lacks."""
    known = {entry[:3]: {*entry.columns} for entry in new if entry.name not in SINCE_VERSION_1} | ONLY_IN_VERSION_1
    return {
        entry
        for entry in present
        if entry[:3] in known and {*entry.columns} - COLUMNS_ONLY_IN_VERSION_1 <= known[entry[:3]]
    }


class Additions(NamedTuple):
    """What an old file holds: `ours`, and the user's `own`. `renamed` has those of theirs that we need the name of."""

    ours: set[Entry]
    own: set[Entry]
    renamed: dict[Entry, str]

    @classmethod
    def of(cls, old: Path, fresh: Path) -> "Additions":
        with reading(fresh) as database:
            new, _ = recorded(database) or (set(), "")
        with reading(old) as database:
            present, built = entries(database), recorded(database)
        # Another DuckDB may spell our definitions otherwise than the record does, and then the fresh file has them.
        ours = present & (built[0] | new) if built else ours_in_version_1(present, new)
        renamed, taken = {}, {entry.name.lower() for entry in new | present}
        for entry in sorted(present - ours):
            if any(map(entry.collides_with, new)):
                name = f"{entry.name}_yours"
                while name.lower() in taken:
                    name += "_too"
                renamed[entry] = name
                taken.add(name.lower())
        return cls(ours, present - ours, renamed)

    def tell_of_new_names(self) -> None:
        for entry, name in self.renamed.items():
            log.warning("You made or changed `%s`, and we need that name. Yours is now `%s`.", entry.name, name)

    def merged(self, old: Path, fresh: Path) -> Path:
        """A copy of the old file, so that nothing of theirs is touched, with the fresh objects in place of ours."""
        copy = shutil.copyfile(old, fresh.with_name("merged.duckdb"))
        replaced = {entry.name for entry in (*self.ours, *self.renamed)}
        indexes = [
            entry
            for entry in self.own
            if entry.kind == "INDEX" and entry.schema == "main" and entry.columns[0] in replaced
        ]
        with connect() as database:
            attach(database, fresh, "READ_ONLY", "fresh")
            attach(database, copy, "READ_WRITE")
            for entry, name in self.renamed.items():
                if entry.is_macro:
                    create_macro(database, entry._replace(name=name))
            for entry in *indexes, *self.ours, *(entry for entry in self.renamed if entry.is_macro):
                database.execute(f"DROP {entry.kind} IF EXISTS {entry.path}")
            for entry, name in self.renamed.items():
                if not entry.is_macro:
                    database.execute(f"ALTER {entry.kind} {entry.path} RENAME TO {quoted(name)}")
            for table in RECORD:
                database.execute(f"DROP TABLE IF EXISTS {table}")
            database.execute("COPY FROM DATABASE fresh TO results")
            for index in indexes:
                with suppress(duckdb.BinderException, duckdb.ConstraintException):  # it no longer fits our table
                    database.execute(index.content)
            database.execute("CHECKPOINT")
        return copy

    def salvage(self, old: Path, fresh: Path) -> None:
        """Copy their rows, views and macros into the fresh file, where a constraint ties theirs to ours in the old."""
        order = "SCHEMA", "TABLE", "MACRO", "VIEW", "MACRO TABLE"
        with connect() as database:
            attach(database, old, "READ_ONLY", "old")
            attach(database, fresh, "READ_WRITE")
            for entry in sorted((e for e in self.own if e.kind in order), key=lambda e: order.index(e.kind)):
                target = entry._replace(name=self.renamed.get(entry, entry.name))
                with suppress(duckdb.CatalogException, duckdb.BinderException):  # the old file still has it
                    database.execute(f"CREATE SCHEMA IF NOT EXISTS {quoted(entry.schema)}")
                    if entry.kind == "TABLE":
                        database.execute(f"CREATE TABLE {target.path} AS FROM old.{entry.path}")
                    elif entry.is_macro:
                        create_macro(database, target)
                    elif entry.kind == "VIEW":
                        database.execute(entry.content)
            database.execute("CHECKPOINT")


def create_macro(database: Connection, macro: Entry) -> None:
    body = f"TABLE {macro.content}" if macro.kind == "MACRO TABLE" else macro.content
    database.execute(f"CREATE MACRO {macro.path}({', '.join(map(quoted, macro.columns))}) AS {body}")
