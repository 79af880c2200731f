"""Statistics in NumPy.

A race or a `compare` cannot afford DuckDB, so batch errors, paired errors and `padded_se` stand both here (with
`sums.py`) and in `sql/batches.sql` and `sql/differences.sql`. One test holds the two together.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads each part on first use
from numpy.typing import ArrayLike, NDArray

from leaguesweep.engine.arrays import Doubles
from leaguesweep.engine.metrics import BATCHES, Metric

TAIL = 0.025  # of a 95% interval


def degrees_of_freedom(seasons: int) -> int:
    return min(seasons, BATCHES) - 1


def student_t(df: ArrayLike, tail: ArrayLike = TAIL) -> Doubles:
    t: Doubles = -scipy.special.stdtrit(np.asarray(df, float), np.asarray(tail, float))
    return t


def wilson_interval(share: Doubles, seasons: ArrayLike) -> tuple[Doubles, Doubles]:
    """The 95% interval of a share of seasons, which holds near 0 and 1 too."""
    pull = scipy.special.ndtri(TAIL) ** 2 / np.asarray(seasons, float)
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

    metric: Metric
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
        return np.sqrt(se**2 + 2 / self.seasons**2) if self.metric.binary else se

    def paired_se(self, others: NDArray[np.intp]) -> Doubles:
        """[cell, other]"""
        squares = self.se**2
        return np.sqrt(np.maximum(squares[:, None] + squares[others] - 2 * self.errors @ self.errors[others].T, 0))
