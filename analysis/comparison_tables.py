"""The tables of `compare`, in memory.

DuckDB takes several times as long to plan its queries as a small comparison takes to play. So these are made without
it, from the statistics of `estimates.py`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa

from leaguesweep.analysis.estimates import Estimates
from leaguesweep.analysis.numbering import numbered, numbered_grid, references
from leaguesweep.analysis.queries import OWN, SETTING_KEYS, own_name
from leaguesweep.analysis.sums import Sums
from leaguesweep.engine.arrays import Doubles, Longs
from leaguesweep.sweeps.cells import Sweep

PAIRS_AT_ONCE = 10_000


def gaps_between(estimates: Estimates, one: Longs, other: Longs) -> dict[str, Doubles]:
    steps, errors = range(0, len(one), PAIRS_AT_ONCE), estimates.errors
    se = (np.linalg.norm(errors[one[k:][: steps.step]] - errors[other[k:][: steps.step]], axis=1) for k in steps)
    return {"difference": estimates.means[one] - estimates.means[other], "se": np.concatenate([[], *se])}


@dataclass(frozen=True)
class ComparisonTables:
    """Of a sweep whose `rows` are all there."""

    sweep: Sweep
    rows: Iterable[pa.Table]

    @property
    def own_keys(self) -> list[str]:
        return [OWN + key for key in self.sweep.own_keys]

    def named(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.rename({OWN + key: own_name(key, table.columns) for key in self.sweep.own_keys})

    @cached_property
    def grid(self) -> pl.DataFrame:
        cells = pl.DataFrame(numbered_grid(self.sweep, {})).sort("cell")
        return cells.with_columns(seasons="planned_seasons", complete=True)

    @cached_property
    def estimates(self) -> dict[str, Estimates]:
        """With NaN for a cell that has no such figure."""
        sums, cells = Sums(self.sweep.recording.metrics.values()), self.grid["cell_id"].to_list()
        sums.add(self.rows, {*cells})
        return {name: sums.estimates(name, [cells]) for name in sums.metrics}

    def cells(self) -> pl.DataFrame:
        figures = (
            pl.Series(name + end, values, nan_to_null=True)
            for name, own in self.estimates.items()
            for end, values in (("", own.means), ("_se", own.se))
        )
        keys = "family", "setting", "cell", *SETTING_KEYS, *self.own_keys, "format"
        sizes, prizes = ("rounds", "matches", "seasons", "complete"), ("top_places", "bottom_places", "prize_places")
        return self.named(self.grid.select(*keys, *sizes, *figures, *prizes))

    def pairs(self, estimates: Estimates) -> tuple[Longs, Longs]:
        """Each cell with the references of its setting, as rows of the grid."""
        score = pl.Series("score", estimates.metric.sign * estimates.means)
        scores = self.grid.select("setting", "cell", "baseline", score).drop_nans()
        pairs = scores.join(references(scores), on="setting").filter(pl.col("cell") != pl.col("cell_right"))
        one, other = pairs.select("cell", "cell_right").to_numpy().T.astype(np.int64) - 1
        return one, other

    def differences(self) -> pl.DataFrame:
        parts = []
        for name, estimates in self.estimates.items():
            one, other = self.pairs(estimates)
            gaps = gaps_between(estimates, one, other)
            reach = estimates.t() * estimates.padded(gaps["se"])
            ends = {"low": gaps["difference"] - reach, "high": gaps["difference"] + reach}
            part = pl.DataFrame({"one": one, "other": other, **gaps, **ends})
            parts.append(
                part.insert_column(2, pl.lit(name).alias("metric")).insert_column(3, pl.lit(True).alias("complete"))
            )
        found = pl.concat(parts).sort("one", "other", maintain_order=True)
        keys = self.grid.select("family", "setting", *SETTING_KEYS, *self.own_keys, "format")[found["one"]]
        versus = self.grid["format"].gather(found["other"]).alias("versus")
        return self.named(keys.hstack([versus, *found.drop("one", "other")]))

    def gaps(self) -> pl.DataFrame:
        """Each cell less the status quo among its peers.

        Peers are the cells that play the same clubs, so they span point systems, and with a pool sizes too. The status
        quo is the first format named, with the points nearest to three, in its smallest league.
        """
        size = pl.when(pl.col("pool").is_null()).then("teams").otherwise(0).alias("own size")
        alike: list[str | pl.Expr] = [
            *(key for key in SETTING_KEYS if key not in ("win_points", "teams")),
            *self.own_keys,
            size,
        ]
        ordered = self.grid.sort(
            *alike, "position", (pl.col("win_points") - 3).abs(), "win_points", "teams", nulls_last=True
        ).select("cell", "format", peers=numbered(*alike).cast(pl.Int64))
        peers, cell = ordered["peers"].to_numpy(), ordered["cell"].to_numpy()
        first = np.searchsorted(peers, peers)
        place, versus = np.arange(len(peers)) - first + 1, ordered["format"].gather(first)
        keys, parts = {"peers": peers, "place": place, "cell": cell, "versus_cell": cell[first], "versus": versus}, []
        for name, estimates in self.estimates.items():
            gaps = gaps_between(estimates, cell - 1, cell[first] - 1)
            columns = {**keys, "metric": name, **{key: np.where(place > 1, own, np.nan) for key, own in gaps.items()}}
            parts.append(pl.DataFrame(columns, nan_to_null=True).filter(~np.isnan(estimates.means[cell - 1])))
        return pl.concat(parts).sort("peers", "place", maintain_order=True)
