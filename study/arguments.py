"""Turn what a notebook has at hand into what a sweep file would hold."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np


class StandIn:
    """One of our own results, which can stand as an argument."""

    def _as_argument(self) -> Any:
        raise NotImplementedError


class StandsForFormat(StandIn):
    """An `Explanation`."""


class StandsForClubs(StandIn):
    """`Ratings`."""


class StandsForSweep(StandIn):
    """A `Calibration`."""


class StandsForFolder(StandIn):
    """`Results`."""


@runtime_checkable
class Playable(Protocol):
    """A user's match model."""

    def play(self, home: Any, away: Any, /) -> Any: ...


@runtime_checkable
class Invertible(Protocol):
    """A SciPy distribution."""

    def ppf(self, q: Any, /) -> Any: ...


Numbers = float | Iterable[float]
Wholes = int | Iterable[int]
Names = str | Iterable[str]
MetricLike = str | Callable[..., Any]
Metrics = MetricLike | Iterable[MetricLike]
ModelLike = str | Callable[..., Any] | Playable
Models = ModelLike | Iterable[ModelLike]
ShapeLike = str | Callable[..., Any] | Invertible
Shapes = ShapeLike | Iterable[ShapeLike]
Source = str | Path
FormatLike = str | Path | Mapping[str, Any] | StandsForFormat
ClubsLike = str | Path | Mapping[str, Any] | StandsForClubs
SweepLike = str | Path | Mapping[str, Any] | StandsForSweep

DIGITS = 12  # so that np.arange(0.1, 0.4, 0.1) ends in the very cell that 0.3 gives, and a range through 0 has 0


def plain(value: Any) -> Any:
    """As dicts, lists, text and numbers. Our own objects say in `_as_argument` what they stand for."""
    if isinstance(value, StandIn):
        return plain(value._as_argument())
    if isinstance(value, np.floating):
        return round(float(f"{float(str(value)):.{DIGITS}g}"), DIGITS) + 0.0
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and not value.ndim:
        return plain(value[()])
    if hasattr(value, "dtype") and hasattr(value, "to_numpy"):  # a series would widen its float32 first
        return plain(value.to_numpy())
    if isinstance(value, os.PathLike):
        return str(Path(value).expanduser().absolute())
    if isinstance(value, Mapping):
        return {plain(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Playable):
        return [plain(entry) for entry in value]
    return value


def from_here(value: Any) -> Any:
    """Formats or clubs, as `plain` gives them, with files found from the working folder and not the sweep's."""
    value = plain(value)
    if isinstance(value, list):
        return list(map(from_here, value))
    return plain(Path(value.strip())) if isinstance(value, str) and value.strip().lower().endswith(".toml") else value


def listed(value: Any) -> list[Any]:
    found = plain(value)
    return found if isinstance(found, list) else [found]
