"""Which cells belong together, and which are set against which. `compare` and the SQL both start from these."""

from collections.abc import Mapping

import polars as pl
import pyarrow as pa

from leaguesweep.analysis.inputs import planned
from leaguesweep.analysis.queries import FAMILY_KEYS, OWN
from leaguesweep.sweeps.cells import Sweep

ALL_PAIRS_UP_TO = 32  # formats in a setting


def numbered(*keys: str | pl.Expr) -> pl.Expr:
    """From 1, in rows that are sorted by the keys."""
    return pl.struct(*keys).rle_id() + 1


def numbered_grid(sweep: Sweep, stops: Mapping[int, int]) -> pa.Table:
    """Every planned cell. A `setting` is all the grid keys but format; a `family` leaves out alpha and sigma too."""
    cells, keys = planned(sweep, stops), [*FAMILY_KEYS, *(OWN + key for key in sweep.own_keys)]
    # Keys that never vary would only take memory, but polars needs one to number by.
    family = [key for key in keys if key == "model" or pl.DataFrame(cells.select([key])).n_unique() > 1]
    setting = [*family, "alpha", "sigma"]
    numbers = (
        pl.DataFrame(cells.select([*setting, "position"]))
        .with_row_index()
        .sort(*setting, "position", nulls_last=True)
        .select("index", family=numbered(*family), setting=numbered(*setting), cell=pl.int_range(pl.len()) + 1)
        .sort("index")
        .cast(pl.Int32)
    )
    for place, name in enumerate(["family", "setting", "cell"]):
        cells = cells.add_column(place, name, numbers[name].to_arrow())
    return cells


def references(scores: pl.DataFrame, *apart: str) -> pl.DataFrame:
    """The cells that the others of their `setting` are set against: all, or among very many the best and the baseline.

    A higher `score` is better. Rows that differ in the columns `apart`, such as the metric, are not compared.
    """
    is_best = pl.col("cell") == pl.col("cell").filter(pl.col("score") == pl.col("score").max()).min()
    return scores.filter(pl.col("baseline") | ((pl.len() <= ALL_PAIRS_UP_TO) | is_best).over("setting", *apart))
