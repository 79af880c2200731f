"""What `compare` shows on the screen."""

import polars as pl

from leaguesweep.analysis.wording import ACROSS_SIZES, chance_rows, chance_words, setting_words, with_error
from leaguesweep.cli.cells import print_caveats, print_cells, varying_keys
from leaguesweep.cli.printing import print_json, print_table
from leaguesweep.engine.clubs import CLUB_FIGURES
from leaguesweep.study import Comparison


def print_peers(cells: pl.DataFrame, comparison: Comparison) -> None:
    print_cells(cells, comparison.metrics)
    names, varying = [*comparison.metrics], varying_keys(cells)
    names.sort(key=lambda name: "teams" in varying and name != ACROSS_SIZES[0])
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
        chances, groups = (rows.filter(cell=cell) for rows in (comparison.club_chances, comparison.club_groups))
        print_table(
            chance_rows(chances, groups, comparison.rivals),
            f"Each club's chances under {label}: {chance_words(chances)}",
        )


def club_records(comparison: Comparison, cell: int) -> list[dict[str, object]]:
    group = pl.struct("stage", "first_place", "last_place", "chance", "chance_se")
    places = comparison.club_places.filter(cell=cell).group_by("club").agg(places="chance", places_se="chance_se")
    groups = comparison.club_groups.filter(cell=cell).group_by("club").agg(groups=group)
    figures = f"^({'|'.join(['title', 'top', 'relegation', *CLUB_FIGURES])})(_se)?$"
    clubs = comparison.club_chances.filter(cell=cell).select("club", figures)
    for more in places, groups:
        clubs = clubs.join(more, on="club", how="left", maintain_order="left")
    return clubs.to_dicts()


def print_comparison(comparison: Comparison, as_json: bool) -> None:
    cells = comparison.table
    if as_json:
        rows, chances = cells.drop("peers").to_dicts(), comparison.club_chances
        for row in rows if len(chances) else ():
            row["chances"] = club_records(comparison, row["cell"])
        print_json(rows)
        return
    for peers in cells.partition_by("peers", maintain_order=True):
        print_peers(peers, comparison)
    print_caveats(cells, comparison.compares_scoring)
