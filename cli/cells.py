"""Cells and their caveats, on the screen."""

from collections.abc import Sequence

import polars as pl

from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.wording import ERRORS, comparison_caveats, places_used, setting_words, with_error
from leaguesweep.cli.printing import Row, out, print_table
from leaguesweep.engine.metrics import METRICS

MAX_ROWS = 40


def metric_cells(row: Row, signed: bool = False) -> dict[str, str]:
    return {name: with_error(row[name], row[f"{name}_se"], signed) for name in METRICS if name in row}


def ranked(rows: pl.DataFrame, keys: Sequence[str] = (), signed: bool = False) -> list[Row]:
    return [
        {**{key: row[key] for key in (*keys, "format", "rounds", "matches")}, **metric_cells(row, signed)}
        for row in rows.head(MAX_ROWS).iter_rows(named=True)
    ]


def lower_is_better(frame: pl.DataFrame) -> str:
    names = [name for name in METRICS if name in frame.columns and METRICS[name].sign < 0]
    return f"Lower is better for {', '.join(names)}."


def print_cells(cells: pl.DataFrame) -> None:
    varying = [key for key in SETTING_KEYS if cells[key].n_unique() > 1]
    fixed = [key for key in SETTING_KEYS if key not in varying]
    seasons = f"{min(cells['seasons']):,}" + (" or more" if cells["seasons"].n_unique() > 1 else "")
    title = "; ".join(filter(None, [setting_words(cells.row(0, named=True), fixed), f"{seasons} seasons"]))
    rows, notes = ranked(cells, varying), [f"{ERRORS} {lower_is_better(cells)}", *places_used(cells)]
    if len(cells) > len(rows):
        notes.append(f"The table `cells` has {len(cells) - len(rows):,} more rows.")
    print_table(rows, title, notes)


def print_caveats(cells: pl.DataFrame, scoring: bool) -> None:
    for caveat in comparison_caveats(cells, scoring):
        out.print(caveat, soft_wrap=True)
