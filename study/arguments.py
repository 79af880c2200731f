"""Turn what a notebook has at hand into what a sweep file would hold."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Format
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.code.files import REFERENCE
from leaguesweep.sweeps.inline_tables import format_names
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.overrides import Keys
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.named_formats import find_format
from leaguesweep.sweeps.spec.schema import checked
from leaguesweep.sweeps.store.locations import Location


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
FormatLike = str | Path | Keys | StandsForFormat
ClubsLike = str | Path | Keys | StandsForClubs
SweepLike = str | Path | Keys | StandsForSweep
FolderLike = str | Path | Location | StandsForFolder | None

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


def code_from_here(value: Any) -> Any:
    """Likewise for the files in references such as mine.py:Elo, wherever they stand."""
    if isinstance(value, dict):
        split = {key: own.split(",") for key, own in value.items() if key == "metrics" and isinstance(own, str)}
        return {key: code_from_here(own) for key, own in (value | split).items()}
    if isinstance(value, list):
        return list(map(code_from_here, value))
    found = REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return f"{plain(Path(found['file']))}:{found['name']}" if found else value


def listed(value: Any) -> list[Any]:
    found = plain(value)
    return found if isinstance(found, list) else [found]


def one_format(given: FormatLike) -> tuple[Format, FormatTable | None]:
    """The format, with the table that defines it unless the notation does."""
    tables: dict[str, Any] = {}
    names = format_names(plain(given), tables)
    if len(names) != 1 or not isinstance(names[0], str):
        raise InputError(f"format: needs one name, file or table, not {given!r}")
    checked_tables = {name: checked(FormatTable, table, "format") for name, table in tables.items()}
    return find_format(names[0], checked_tables, Path())


def sweep_from(
    sweep: SweepLike | None,
    within: Keys | None = None,
    without: Iterable[str] = (),
    argument: str = "sweep",
    **keys: Any,
) -> Sweep:
    """`load_sweep`, for any arguments that `plain` takes."""
    given = sweep if isinstance(sweep, str | Path) else plain(sweep)
    return load_sweep(given, code_from_here(plain(within)), without, argument, **code_from_here(plain(keys)))
