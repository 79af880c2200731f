"""Build the DuckDB tables from Arrow parts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from leaguesweep.analysis import inputs
from leaguesweep.analysis.chunks import rows_by_chunk
from leaguesweep.analysis.connections import connect, quoted
from leaguesweep.analysis.numbering import numbered_grid, references
from leaguesweep.analysis.outcome import Outcome
from leaguesweep.analysis.queries import CELL_SCRIPTS, OWN, SUMMARY_SCRIPTS, own_name, script, take
from leaguesweep.analysis.wording import compares_scoring
from leaguesweep.engine.kernels import Engine
from leaguesweep.engine.metrics import PERSISTENCE
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.inventory import Inventory
from leaguesweep.sweeps.store.manifest import SOFTWARE
from leaguesweep.sweeps.store.names import OUTCOME
from leaguesweep.sweeps.store.seals import digest

MEMORY_MB, MEANS_A_MB = 350, 5_000  # DuckDB spills the rest to disk
RANKS_A_BATCH = 1 << 20
PLACE = pa.schema(dict.fromkeys(["cell_id", "first_season", "seasons"], pa.int64()))
TOTALS = pa.field("club_totals", pa.list_(pa.float64()))
CLUB_PLACES = pa.schema([*PLACE, ("club_places", pa.list_(pa.int64())), TOTALS])
RANKS = dict.fromkeys(["final_ranks", "true_ranks"], pa.list_(pa.uint8()))
SEASONS = pa.schema({"cell": pa.int32(), "season": pa.int64(), **RANKS})


def sums_schema(sweep: Sweep) -> pa.Schema:
    lists, fields = pa.list_(pa.int64()), [*PLACE, ("batch_seasons", pa.list_(pa.int64()))]
    for metric in *sweep.recording.metrics.values(), PERSISTENCE:
        fields += [(f"{metric.name}_sums", lists), (f"{metric.name}_unit", pa.int64())]
        fields += [(f"{metric.name}_fractions", lists)] if metric.fractional else []
    return pa.schema(fields)


def streamed(parts: Iterable[pa.Table], schema: pa.Schema) -> pa.RecordBatchReader:
    return pa.RecordBatchReader.from_batches(
        schema, (b for part in parts for b in part.select(schema.names).to_batches())
    )


def build_cells(
    database: duckdb.DuckDBPyConnection,
    sweep: Sweep,
    parts: Iterable[pa.Table],
    stops: Mapping[int, int],
    scratch: Path | None = None,
) -> None:
    """The tables up to `cells` and `differences`."""
    metrics = sweep.recording.metrics
    database.register("planned", numbered_grid(sweep, stops))
    database.from_arrow(inputs.metric_table(metrics)).create("metrics")
    database.from_arrow(inputs.student(sweep)).create("student")
    grid, batches, cells, differences = (script(name, sweep) for name in CELL_SCRIPTS)
    database.execute(grid)
    chunks = pa.table(database.sql("SELECT cell_id, chunk FROM chunks ORDER BY cell_id"))
    for chunk, rows in rows_by_chunk(parts, sums_schema(sweep), chunks, scratch):
        database.register("parts", rows)
        database.execute(take(chunk) + batches)
    shares = "SELECT cell, metric, mean, seasons FROM batches JOIN metrics USING (metric) JOIN progress USING (cell)"
    database.register("share_intervals", inputs.share_intervals(pa.table(database.sql(f'{shares} WHERE "binary"'))))
    database.execute(cells)
    scores = "SELECT setting, cell, number, baseline, sign * mean AS score FROM batches JOIN metrics USING (metric)"
    found = references(database.sql(f"{scores} JOIN grid USING (cell)").pl(), "number")
    database.register("references_", found.select("cell", "number").to_arrow())
    database.execute(differences)


def build_summaries(
    database: duckdb.DuckDBPyConnection, sweep: Sweep, engine: Engine, stops: Mapping[int, int]
) -> None:
    described = {
        "sweep": sweep.name,
        "seed": sweep.file.seed,
        "engine": engine,
        "compares_scoring": compares_scoring(sweep),
        "cells_at_cap": sweep.cells - len(stops) if sweep.file.precision else 0,
    }
    for name, table in inputs.published_tables().items():
        database.register(name, table.to_arrow())
    database.register("described", pa.Table.from_pylist([described]))
    for name in SUMMARY_SCRIPTS:
        database.execute(script(name, sweep))


def build_club_chances(database: duckdb.DuckDBPyConnection, sweep: Sweep, parts: Iterable[pa.Table]) -> None:
    """Parts of store version 1 have no `club_totals`."""
    whole = (
        part if "club_totals" in part.schema.names else part.append_column(TOTALS, pa.nulls(len(part), TOTALS.type))
        for part in parts
    )
    database.register("placed", streamed(whole, CLUB_PLACES))
    database.register("group_places", inputs.group_places(sweep))
    database.register("club_names", inputs.club_names(sweep))
    database.execute(script("club_chances", sweep))


@contextmanager
def in_memory(sweep: Sweep, rows: list[pa.Table]) -> Iterator[duckdb.DuckDBPyConnection]:
    """The tables of the cells and the clubs, for rows that are in no folder."""
    with connect(threads=2) as database:
        build_cells(database, sweep, rows, {})
        if sweep.file.clubs:
            build_club_chances(database, sweep, rows)
        yield database


def name_own_keys(database: duckdb.DuckDBPyConnection, sweep: Sweep) -> None:
    """Once the scripts have run, a user's parameters get their names."""
    if not sweep.own_keys:
        return
    tables = (
        "SELECT table_name, list(column_name) FROM duckdb_columns() SEMI JOIN (FROM duckdb_tables() WHERE NOT "
        "temporary) USING (table_oid) GROUP BY ALL"
    )
    for table, columns in database.sql(tables).fetchall():
        for key in (key for key in sweep.own_keys if OWN + key in columns):
            database.execute(f"ALTER TABLE {quoted(table)} RENAME {OWN}{key} TO {quoted(own_name(key, columns))}")


def season_rows(parts: Iterable[pa.Table], cells: Mapping[int, tuple[int, int]]) -> Iterator[pa.RecordBatch]:
    """A row for each kept season. `cells` gives each id's number, and the seasons that it is to have."""
    for part in parts:
        first, count = part["first_season"][0].as_py(), part["seasons"][0].as_py()
        numbers, planned = np.transpose([cells.get(cell, (0, 0)) for cell in part["cell_id"].to_pylist()])
        wanted = first < planned
        some = part if wanted.all() else part.filter(wanted)
        numbers, ranks = numbers[wanted].astype(np.int32), [some[name].combine_chunks().flatten() for name in RANKS]
        total = len(numbers) * count
        step = RANKS_A_BATCH // len(ranks[0][0]) if total else 1
        for start in range(0, total, step):
            row, season = np.divmod(np.arange(start, min(start + step, total)), count)
            yield pa.record_batch([numbers[row], first + season, *(r.slice(start, step) for r in ranks)], SEASONS)


def build_seasons(database: duckdb.DuckDBPyConnection, store: Store, inventory: Inventory) -> None:
    """Streamed, since in SQL each cell's list of seasons would have to fit the memory, thousands at a time."""
    cells = {row[0]: row[1:] for row in database.sql("SELECT cell_id, cell, planned_seasons FROM grid").fetchall()}
    rows = season_rows(store.read_parts(inventory.parts, [*PLACE.names, *RANKS]), cells)
    database.from_arrow(pa.RecordBatchReader.from_batches(SEASONS, rows)).create("seasons")


def build_software(database: duckdb.DuckDBPyConnection, inventory: Inventory) -> None:
    """A row for each set of versions, with the parts that it played."""
    names, played = ("python", *SOFTWARE), dict[tuple[str | None, ...], list[str]]()
    for part, software in inventory.software.items():
        played.setdefault(tuple(map(software.get, names)), []).append(part)
    rows = [{**dict(zip(names, versions, strict=True)), "parts": parts} for versions, parts in played.items()]
    schema = pa.schema({**dict.fromkeys(names, pa.string()), "parts": pa.list_(pa.string())})
    database.from_arrow(pa.Table.from_pylist(rows, schema)).create("software")


def memory_mb(sweep: Sweep) -> int:
    return MEMORY_MB + sweep.cells * len(sweep.recording.metrics) // MEANS_A_MB


def build_tables(database: duckdb.DuckDBPyConnection, store: Store, inventory: Inventory, scratch: Path) -> None:
    sweep, stops = store.manifest.sweep, store.stops()
    build_software(database, inventory)
    if sweep.file.search:
        Outcome.needed(store).build_tables(database, digest(store.location.read(OUTCOME)))
        return
    build_cells(database, sweep, store.read_parts(inventory.parts, sums_schema(sweep).names), stops, scratch)
    build_summaries(database, sweep, store.manifest.engine, stops)
    if sweep.file.clubs:
        build_club_chances(database, sweep, store.read_parts(inventory.parts, CLUB_PLACES.names))
    if sweep.file.keep_seasons:
        build_seasons(database, store, inventory)
    name_own_keys(database, sweep)
