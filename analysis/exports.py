"""Write tables as CSV, Parquet or LaTeX. Text stays text in each."""

import re
from pathlib import Path
from typing import Literal

import duckdb

from leaguesweep.analysis.connections import quoted
from leaguesweep.analysis.latex import latex

TableFormat = Literal["csv", "parquet", "latex"]
BY_FAMILY = ("zscores", "rankings", "averages", "answers", "contrasts")
ENDINGS = {"csv": "csv", "parquet": "parquet", "latex": "tex"}


def write_csv(table: duckdb.DuckDBPyRelation, path: Path) -> None:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    columns = [
        rf"""regexp_replace({name}, '^(\s*[=+@-])', '''\1') AS {name}""" if kind == "VARCHAR" else name
        for name, kind in zip(map(quoted, table.columns), map(str, table.types), strict=True)
    ]
    table.select(", ".join(columns)).write_csv(str(path))


def with_what_it_averages(
    database: duckdb.DuckDBPyConnection, table: duckdb.DuckDBPyRelation, name: str
) -> duckdb.DuckDBPyRelation:
    """A printed table stands alone, so one by family needs the range of its alphas and sigmas."""
    if name not in BY_FAMILY:
        return table
    ranges = ", ".join(
        f"format('{{:g}}', min({key})) || if(min({key}) < max({key}), format(' to {{:g}}', max({key})), '') AS {key}"
        for key in ("alpha", "sigma")
    )
    families = f"SELECT family, {ranges} FROM cells GROUP BY family"
    return database.sql(f"FROM {name} JOIN ({families}) USING (family) ORDER BY {name}.rowid")


def write_table(database: duckdb.DuckDBPyConnection, name: str, format: TableFormat, folder: Path) -> Path:
    stem = re.sub(r"[^\w -]", "_", name)  # users name tables of their own
    table, path = database.sql(f"FROM {quoted(name)}"), folder / f"{stem}.{ENDINGS[format]}"
    if format == "csv":
        write_csv(table, path)
    elif format == "parquet":
        table.write_parquet(str(path))
    else:
        path.write_text(latex(with_what_it_averages(database, table, name), name), encoding="utf-8")
    return path
