"""Batch sums in memory, for the loops that look at results and decide what to play next."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from leaguesweep.analysis.estimates import Estimates
from leaguesweep.engine.arrays import Doubles
from leaguesweep.engine.metrics import BATCHES, FRACTIONS_A_UNIT, Metric


class Sums:
    """Whole numbers, so that a decision never depends on how the work was cut."""

    def __init__(self, metrics: Iterable[Metric]) -> None:
        self.metrics = {metric.name: metric for metric in metrics}
        fractions = (f"{name}_fractions" for name, metric in self.metrics.items() if metric.fractional)
        self.lists = ["batch_seasons", *(f"{name}_sums" for name in self.metrics), *fractions]
        self.columns = ["cell_id", *self.lists, *(f"{name}_unit" for name in self.metrics)]
        self.sums: dict[int, NDArray[np.int64]] = {}  # by cell: [each of `lists`, batch]
        self.units: dict[int, NDArray[np.int64]] = {}

    def add(self, parts: Iterable[pa.Table], wanted: Collection[int]) -> None:
        for part in parts:
            lists = pl.DataFrame(part.select(self.lists)).cast(pl.Array(pl.Int64, BATCHES))
            sums = np.stack([values.to_numpy() for values in lists], axis=1)
            units = np.column_stack([part[f"{name}_unit"].to_numpy() for name in self.metrics])
            for row, cell in enumerate(part["cell_id"].to_pylist()):
                if cell in wanted:
                    self.sums[cell], self.units[cell] = self.sums.get(cell, 0) + sums[row], units[row]

    def of(self, column: str, cells: Sequence[int]) -> Doubles:
        row = self.lists.index(column)
        return np.array([self.sums[cell][row] for cell in cells], float)

    def keep(self, cells: set[int]) -> None:
        self.sums = {cell: sums for cell, sums in self.sums.items() if cell in cells}

    def estimates(self, metric: str, cells: Sequence[Sequence[int]]) -> Estimates:
        """`cells[setting][k]`: each k is averaged over the settings."""
        index, means, errors, fewest = [*self.metrics].index(metric), [], np.zeros((len(cells[0]), BATCHES)), []
        for setting in cells:
            sizes, sums = self.of("batch_seasons", setting), self.of(f"{metric}_sums", setting)
            if self.metrics[metric].fractional:
                sums += self.of(f"{metric}_fractions", setting) / FRACTIONS_A_UNIT
            unit = np.array([[self.units[cell][index] or np.nan] for cell in setting])
            seasons, batches = sizes.sum(axis=1, keepdims=True), (sizes > 0).sum(axis=1, keepdims=True)
            mean = sums.sum(axis=1, keepdims=True) / seasons
            errors += (sums - sizes * mean) / (seasons * unit) * np.sqrt(batches / (batches - 1))
            means.append((mean / unit)[:, 0])
            fewest.append(seasons.min())
        return Estimates(self.metrics[metric], np.mean(means, axis=0), errors / len(cells), int(min(fewest)))
