"""Cells and their caveats, on the screen."""

from collections.abc import Mapping, Sequence

import polars as pl

from leaguesweep.analysis.queries import setting_keys_of
from leaguesweep.analysis.wording import ERRORS, comparison_caveats, places_used, setting_words, with_error
from leaguesweep.cli.printing import Row, out, print_table
from leaguesweep.engine.metrics import Metric

MAX_ROWS = 40


def metric_cells(row: Row, signed: bool = False) -> dict[str, str]:
    return {
        name: with_error(row[name], row[f"{name}_se"], signed)
        for name in row
        if f"{name}_se" in row and not name.endswith("_difference")
    }


def ranked(rows: pl.DataFrame, keys: Sequence[str] = (), signed: bool = False) -> list[Row]:
    return [
        {**{key: row[key] for key in (*keys, "format", "rounds", "matches")}, **metric_cells(row, signed)}
        for row in rows.head(MAX_ROWS).iter_rows(named=True)
    ]


def lower_is_better(metrics: Mapping[str, Metric]) -> str:
    names = [name for name, metric in metrics.items() if metric.sign < 0]
    return f"Lower is better for {', '.join(names)}."


def varying_keys(cells: pl.DataFrame) -> list[str]:
    return [key for key in setting_keys_of(cells.columns) if cells[key].n_unique() > 1]


def print_cells(cells: pl.DataFrame, metrics: Mapping[str, Metric]) -> None:
    varying = varying_keys(cells)
    fixed = [key for key in setting_keys_of(cells.columns) if key not in varying]
    seasons = f"{min(cells['seasons']):,}" + (" or more" if cells["seasons"].n_unique() > 1 else "")
    title = "; ".join(filter(None, [setting_words(cells.row(0, named=True), fixed), f"{seasons} seasons"]))
    rows, notes = ranked(cells, varying), [f"{ERRORS} {lower_is_better(metrics)}", *places_used(cells)]
    if len(cells) > len(rows):
        notes.append(f"The table `cells` has {len(cells) - len(rows):,} more rows.")
    print_table(rows, title, notes)


def print_caveats(cells: pl.DataFrame, scoring: bool) -> None:
    for caveat in comparison_caveats(cells, scoring):
        out.print(caveat, soft_wrap=True)
