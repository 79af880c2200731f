"""What `compare` shows on the screen."""

import polars as pl

from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.wording import chance_rows, chance_words, setting_words, with_error
from leaguesweep.cli.cells import print_caveats, print_cells
from leaguesweep.cli.printing import print_json, print_table
from leaguesweep.study import Comparison


def against_best(comparison: Comparison) -> pl.DataFrame:
    """The cells, best first, each with its paired differences from the best."""
    wide = comparison.gaps.select("cell", "heat", "versus").unique(maintain_order=True)
    cells = comparison.cells.join(wide, on="cell", maintain_order="right")
    for (name,), gaps in comparison.gaps.group_by("metric", maintain_order=True):
        columns = {f"{name}_difference": "difference", f"{name}_difference_se": "se"}
        cells = cells.join(gaps.select("cell", **columns), on="cell", how="left", maintain_order="left")
    return cells


def print_heat(cells: pl.DataFrame, comparison: Comparison) -> None:
    print_cells(cells)
    names, varying = (
        comparison.gaps["metric"].unique(maintain_order=True),
        [k for k in SETTING_KEYS if cells[k].n_unique() > 1],
    )
    labels = [
        ", ".join(filter(None, [row["format"], setting_words(row, varying)])) for row in cells.iter_rows(named=True)
    ]
    gaps = [
        {"format": label}
        | {name: with_error(row[f"{name}_difference"], row[f"{name}_difference_se"], True) for name in names}
        for label, row in zip(labels[1:], cells[1:].iter_rows(named=True), strict=True)
    ]
    if gaps:
        print_table(gaps, f"Paired differences from {labels[0]}")
    for label, cell in zip(labels, cells["cell"], strict=True) if len(comparison.club_chances) else ():
        chances = comparison.club_chances.filter(cell=cell).to_dicts()
        print_table(chance_rows(chances), f"Each club's chances under {label}: {chance_words(chances[0])}")


def print_comparison(comparison: Comparison, as_json: bool) -> None:
    cells = against_best(comparison)
    if as_json:
        rows, chances = cells.drop("heat").to_dicts(), comparison.club_chances
        for row in rows if len(chances) else ():
            row["chances"] = (
                chances.filter(cell=row["cell"]).select("club", "^(title|top|relegation)(_se)?$").to_dicts()
            )
        print_json(rows)
        return
    for heat in cells.partition_by("heat", maintain_order=True):
        print_heat(heat, comparison)
    print_caveats(cells, comparison.compares_scoring)
