"""Batch sums in memory, for the loops that look at results and decide what to play next."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from leaguesweep.analysis.estimates import Estimates
from leaguesweep.sweeps.cell_rows import BATCHES


class Sums:
    """Whole numbers, so that a decision never depends on how the work was cut."""

    def __init__(self, metrics: Sequence[str]) -> None:
        self.metrics = list(metrics)
        self.columns = ["cell_id", "batch_seasons", *(f"{name}_{end}" for end in ("sums", "unit") for name in metrics)]
        self.sums: dict[int, NDArray[np.int64]] = {}  # by cell: [seasons and each metric, batch]
        self.units: dict[int, NDArray[np.int64]] = {}

    def add(self, parts: Iterable[pa.Table], wanted: Collection[int]) -> None:
        for part in parts:
            lists = [
                part[name].combine_chunks().flatten().to_numpy() for name in self.columns[1 : len(self.metrics) + 2]
            ]
            sums = np.stack([values.reshape(-1, BATCHES) for values in lists], axis=1)
            units = np.column_stack([part[f"{name}_unit"].to_numpy() for name in self.metrics])
            for row, cell in enumerate(part["cell_id"].to_pylist()):
                if cell in wanted:
                    self.sums[cell], self.units[cell] = self.sums.get(cell, 0) + sums[row], units[row]

    def keep(self, cells: set[int]) -> None:
        self.sums = {cell: sums for cell, sums in self.sums.items() if cell in cells}

    def estimates(self, metric: str, cells: Sequence[Sequence[int]]) -> Estimates:
        """`cells[setting][k]`: each k is averaged over the settings."""
        index, means, errors, fewest = self.metrics.index(metric), [], np.zeros((len(cells[0]), BATCHES)), []
        for setting in cells:
            sizes, sums = (np.array([self.sums[cell][row] for cell in setting]) for row in (0, index + 1))
            unit = np.array([[self.units[cell][index] or np.nan] for cell in setting])
            seasons, batches = sizes.sum(axis=1, keepdims=True), (sizes > 0).sum(axis=1, keepdims=True)
            mean = sums.sum(axis=1, keepdims=True) / seasons
            errors += (sums - sizes * mean) / (seasons * unit) * np.sqrt(batches / (batches - 1))
            means.append((mean / unit)[:, 0])
            fewest.append(seasons.min())
        return Estimates(metric, np.mean(means, axis=0), errors / len(cells), int(min(fewest)))
