"""Write tables as CSV, Parquet or LaTeX. Text stays text in each."""

import math
import re
from pathlib import Path
from typing import Any, Literal

import duckdb

from leaguesweep.analysis.connections import quoted
from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.wording import with_error
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import listing

TableFormat = Literal["csv", "parquet", "latex"]
ENDINGS = {"csv": "csv", "parquet": "parquet", "latex": "tex"}
MAX_LATEX_ROWS = 20_000
ROW_NUMBERS = ("family", "setting", "cell", "cell_id")
LATEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # a row that began with one would join the \\ before it
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        '"': r"\texttt{\char34}",
        "\n": " ",
    }
)


def write_csv(table: duckdb.DuckDBPyRelation, path: Path) -> None:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    columns = [
        rf"""regexp_replace({name}, '^(\s*[=+@-])', '''\1') AS {name}""" if kind == "VARCHAR" else name
        for name, kind in zip(map(quoted, table.columns), map(str, table.types), strict=True)
    ]
    table.select(", ".join(columns)).write_csv(str(path))


def latex_cell(value: Any, error: float | None = None) -> str:
    if isinstance(value, float) and math.isinf(value):
        return r"$\infty$"
    if isinstance(value, float):
        return f"${with_error(value, error) if error is not None else f'{value:.6g}'}$".replace("±", r"\pm")
    text = listing(map(str, value), 8) if isinstance(value, list) else "" if value is None else str(value)
    return text.translate(LATEX)


def latex(table: duckdb.DuckDBPyRelation, name: str) -> str:
    """A longtable with each error beside its figure, and the keys that never vary in the caption."""
    rows = table.limit(MAX_LATEX_ROWS + 1).pl()
    if len(rows) > MAX_LATEX_ROWS:
        raise InputError(f"the table {name} has over {MAX_LATEX_ROWS:,} rows, too many for LaTeX. Use csv or parquet")
    fixed = [key for key in (*SETTING_KEYS, "seasons", "complete") if key in rows.columns and rows[key].n_unique() == 1]
    errors = {column.removesuffix("_se"): column for column in rows.columns if column.endswith("_se")}
    if "se" in rows.columns:
        errors[rows.columns[rows.columns.index("se") - 1]] = "se"
    shown = [column for column in rows.columns if column not in (*ROW_NUMBERS, *fixed, *errors.values())]
    facts = [f"{latex_cell(key)} {latex_cell(rows[key][0])}" for key in fixed if rows[key][0] is not None]
    body = (
        " & ".join(latex_cell(row[column], row.get(errors.get(column, ""))) for column in shown) + r" \\"
        for row in rows.iter_rows(named=True)
    )
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begin{{longtable}}{{{''.join('r' if rows[column].dtype.is_numeric() else 'l' for column in shown)}}}",
            rf"\caption{{{latex_cell(name)}{': ' if facts else ''}{', '.join(facts)}}} \\",
            r"\toprule",
            " & ".join(map(latex_cell, shown)) + r" \\",
            r"\midrule \endhead",
            *body,
            r"\bottomrule",
            "\\end{longtable}\n",
        ]
    )


def write_table(database: duckdb.DuckDBPyConnection, name: str, format: TableFormat, folder: Path) -> Path:
    stem = re.sub(r"[^\w -]", "_", name)  # users name tables of their own
    table, path = database.sql(f"FROM {quoted(name)}"), folder / f"{stem}.{ENDINGS[format]}"
    if format == "csv":
        write_csv(table, path)
    elif format == "parquet":
        table.write_parquet(str(path))
    else:
        path.write_text(latex(table, name), encoding="utf-8")
    return path
