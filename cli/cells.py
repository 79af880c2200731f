"""Cells and their caveats, on the screen."""

from collections.abc import Sequence

import polars as pl

from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.wording import INCENTIVES, NO_VERDICT_ON_SIZE, prize_notes, setting_words, with_error
from leaguesweep.cli.printing import Row, out, print_table
from leaguesweep.engine.metrics import METRICS

MAX_ROWS = 40
ERRORS = "± is one Monte Carlo standard error."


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


def rests_on_prizes(frame: pl.DataFrame) -> bool:
    return any(metric.uses_prizes for name, metric in METRICS.items() if name in frame.columns)


def print_cells(cells: pl.DataFrame) -> None:
    varying = [key for key in SETTING_KEYS if cells[key].n_unique() > 1]
    first = cells.row(0, named=True)
    fixed = [key for key in SETTING_KEYS if key not in varying]
    seasons = f"{min(cells['seasons']):,}" + (" or more" if cells["seasons"].n_unique() > 1 else "")
    rows = ranked(cells.sort("setting", "kendall_tau", descending=[False, True], maintain_order=True), varying)
    more = [f"The table `cells` has {len(cells) - len(rows):,} more rows."] * (len(cells) > len(rows))
    if rests_on_prizes(cells):
        for size in cells.partition_by("teams", maintain_order=True):
            more += prize_notes(size.iter_rows(named=True))
    title = "; ".join(filter(None, [setting_words(first, fixed), f"{seasons} seasons"]))
    print_table(rows, title, [f"{ERRORS} {lower_is_better(cells)}", *more])


def print_caveats(cells: pl.DataFrame, scoring: bool) -> None:
    if scoring:
        out.print(INCENTIVES, soft_wrap=True)
    if cells["teams"].n_unique() > 1 and cells["pool"].has_nulls():
        out.print(NO_VERDICT_ON_SIZE, soft_wrap=True)
