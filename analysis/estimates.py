"""Statistics in NumPy, and batch sums in memory for the loops that decide what to play next.

A race cannot afford DuckDB at every checkpoint, so two things stand both here and in the SQL: the batch errors of
`sql/batches.sql` and the `padded_se` of `sql/differences.sql`. A test holds the two together.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray
from scipy import special

from leaguesweep.engine.metrics import METRICS
from leaguesweep.sweeps.cell_rows import BATCHES

Doubles = NDArray[np.float64]


TAIL = 0.025  # of a 95% interval


def degrees_of_freedom(seasons: int) -> int:
    return min(seasons, BATCHES) - 1


def student_t(df: ArrayLike, tail: ArrayLike = TAIL) -> Doubles:
    t: Doubles = -special.stdtrit(np.asarray(df, float), np.asarray(tail, float))
    return t


def wilson_interval(share: Doubles, seasons: ArrayLike) -> tuple[Doubles, Doubles]:
    """The 95% interval of a share of seasons, which holds near 0 and 1 too."""
    pull = special.ndtri(TAIL) ** 2 / np.asarray(seasons, float)
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * np.abs(share * (1 - share)) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)


def pareto_front(first: ArrayLike, second: ArrayLike) -> NDArray[np.intp]:
    """The entries that no other matches on both counts, from the best on the `first`. Of equal ones, the earliest."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    order = np.lexsort((-second, -first))
    best_before = np.maximum.accumulate(np.concatenate([[-np.inf], second[order]]))[:-1]
    return order[second[order] > best_before]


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

    def t(self, tail: float = TAIL) -> float:
        return float(student_t(degrees_of_freedom(self.seasons), tail))

    def padded(self, se: Doubles) -> Doubles:
        """For a share of seasons, with two disagreeing seasons added."""
        return np.sqrt(se**2 + 2 / self.seasons**2) if METRICS[self.metric].binary else se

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
