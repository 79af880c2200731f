"""Batch sums in memory, for the loops that look at results and decide what to play next.

The errors are those of `sql/batches.sql`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import special

from leaguesweep.engine.metrics import METRICS
from leaguesweep.sweeps.parts import BATCHES

Doubles = NDArray[np.float64]


def student_t(seasons: int, tail: float = 0.025) -> float:
    return float(-special.stdtrit(min(seasons, BATCHES) - 1, tail))


@dataclass(frozen=True)
class Estimates:
    """One metric in several cells: means [cell], their errors [cell, batch], and the fewest seasons of any."""

    metric: str
    means: Doubles
    errors: Doubles
    seasons: int

    @property
    def se(self) -> Doubles:
        se: Doubles = np.linalg.norm(self.errors, axis=-1)
        return se

    def t(self, tail: float) -> float:
        return student_t(self.seasons, tail)

    def doubt(self, se: Doubles) -> Doubles:
        """As `doubt` in `sql/differences.sql`."""
        return np.sqrt(se**2 + 2 * METRICS[self.metric].binary / self.seasons**2)

    def paired_se(self, others: NDArray[np.intp]) -> Doubles:
        """[cell, other]"""
        squares = self.se**2
        return np.sqrt(np.maximum(squares[:, None] + squares[others] - 2 * self.errors @ self.errors[others].T, 0))


class Sums:
    """Whole numbers, so that a decision never depends on how the work was cut."""

    def __init__(self, metrics: Sequence[str]) -> None:
        self.metrics = list(metrics)
        self.columns = ["cell_id", "batch_seasons", *(f"{name}_{end}" for end in ("sums", "unit") for name in metrics)]
        self.sums: dict[int, NDArray[np.int64]] = {}  # by cell: [seasons and each metric, batch]
        self.units: dict[int, NDArray[np.int64]] = {}

    def add(self, parts: Iterable[pa.Table], wanted: set[int]) -> None:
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
