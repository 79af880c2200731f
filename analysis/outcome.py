"""What a search found, as its folder keeps it."""

import json
from dataclasses import dataclass
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa

from leaguesweep.analysis.connections import InUse, reading
from leaguesweep.analysis.database import DATABASE
from leaguesweep.engine.errors import RunError
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.names import OUTCOME
from leaguesweep.sweeps.store.parts import arrow_bytes
from leaguesweep.sweeps.store.seals import BLANK_SEAL, SEAL, digest, is_intact, sealed

FINALISTS = "finalists"  # an ordinary results folder inside the search's


def is_sound(content: bytes, store: Store) -> bool:
    """Store version 1 has no seals, but its tables hold the digest of the finished record that they came from."""
    if SEAL.search(content) or not store.manifest.began_as_version_1:
        return is_intact(content)
    try:
        with store.location.fetched(DATABASE) as path, reading(path) as database:
            return database.sql("SELECT fingerprint FROM about WHERE complete").fetchall() in ([], [(digest(content),)])
    except (duckdb.Error, InUse, FileNotFoundError):
        return True


@dataclass(frozen=True)
class Outcome:
    about: dict[str, Any]
    search: pl.DataFrame
    gains: list[dict[str, Any]]

    def save(self, store: Store) -> None:
        labels = {b"seal": BLANK_SEAL, b"search": store.manifest.key, b"summary": json.dumps([self.about, self.gains])}
        store.guard()
        store.location.write(OUTCOME, sealed(arrow_bytes(self.search.to_arrow(), labels)))

    @classmethod
    def load(cls, store: Store) -> "Outcome | None":
        """None if there is none yet, or it is damaged or another search's: the parts can give it again."""
        if not (store.manifest.sweep.file.search and store.location.exists(OUTCOME)):
            return None
        content, key = store.location.read(OUTCOME), store.manifest.key.encode()
        if not is_sound(content, store):
            return None
        try:
            table = pa.ipc.open_file(content).read_all()
            about, gains = json.loads(table.schema.metadata[b"summary"])
        except (pa.ArrowException, OSError, ValueError, KeyError):
            return None
        return cls(about, pl.DataFrame(table), gains) if table.schema.metadata.get(b"search", key) == key else None

    @classmethod
    def needed(cls, store: Store) -> "Outcome":
        if outcome := cls.load(store):
            return outcome
        if store.location.exists(OUTCOME):
            raise RunError(
                f"{store.location.address(OUTCOME)}: is damaged, or is another search's. Run the same search again, "
                "which rebuilds it from the seasons already played"
            )
        raise RunError(f"{store.location}: the search has no standings yet. Let it run, or run the same command again")

    def build_tables(self, database: duckdb.DuckDBPyConnection, fingerprint: str) -> None:
        database.from_arrow(self.search.to_arrow()).create("search")
        database.from_arrow(pa.Table.from_pylist([{**self.about, "fingerprint": fingerprint}])).create("about")
        if self.gains:
            database.from_arrow(pa.Table.from_pylist(self.gains)).create("gains")
