"""Call a user's code, say where it went wrong, and carry it to other processes."""

import inspect
import pickle
import site
import sys
import sysconfig
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.errors import InputError


@cache
def is_library(file: str) -> bool:
    """Whether a file is Python's, ours or an installed package's, and so not the user's."""
    ours = [Path(__file__).parents[2] / package for package in ("engine", "sweeps")]
    folders: list[str | Path] = [
        *ours,
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
        site.getusersitepackages(),
    ]
    installed = not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts) or file.startswith("<frozen")
    return installed or any(Path(file).is_relative_to(folder) for folder in folders)


def location_of(module: ModuleType) -> str | None:
    """Its file or, for a package without an __init__.py, its folder."""
    own = vars(module)
    return own.get("__file__") or next(iter(getattr(own.get("__path__"), "_path", ())), None)


def what_went_wrong(error: BaseException) -> str:
    """With the last line of the user's that was running."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not is_library(frame.filename)]
    frames = [frame for frame in frames if frame.filename.endswith(".py") or frame is frames[0] or frame.line]
    frames = [frame for frame in frames if not frame.filename.endswith(".pyx")]
    where = f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}, in {frames[-1].name}: " if frames else ""
    problem = f"a NaN arose ({error})" if isinstance(error, FloatingPointError) else f"{type(error).__name__}: {error}"
    return where + problem


@dataclass(frozen=True)
class UserCode:
    """`target` is the function, class or object. A results folder opens without it.

    `modules` are those of the user's that it reaches. They travel with it, since a node may not have them.
    """

    name: str
    digest: str
    target: Any = field(default=None, compare=False, repr=False)
    modules: Sequence[str] = field(default=(), compare=False, repr=False)

    @cached_property
    def packed(self) -> bytes:
        import cloudpickle

        modules = [
            sys.modules[name]
            for name in {*self.modules} - cloudpickle.list_registry_pickle_by_value()
            if name in sys.modules
        ]
        try:
            for module in modules:
                cloudpickle.register_pickle_by_value(module)
            return bytes(cloudpickle.dumps(self.target))
        except Exception as error:
            raise InputError(f"{self.name} cannot be sent to Ray's workers: {error}") from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def __reduce__(self) -> tuple[Any, ...]:
        return unpacked, (self.name, self.digest, self.packed)

    def refusal(self, function: Callable[..., Any], problem: str) -> InputError:
        """For a fault in what it returned."""
        inner = inspect.unwrap(getattr(function, "func", function))
        code = getattr(inner, "__code__", None) or getattr(type(inner).__call__, "__code__", None)
        where = f"{Path(code.co_filename).name}, line {code.co_firstlineno}, in {code.co_name}: " if code else ""
        return InputError(f"{self.name}: {where}{problem}")

    def call(self, function: Callable[..., Any], *arguments: Any, nans: Literal["raise", "ignore"] = "ignore") -> Any:
        try:
            with np.errstate(all="ignore", invalid=nans):
                return function(*arguments)
        except (Exception, SystemExit) as error:
            raise InputError(f"{self.name}: {what_went_wrong(error)}") from error

    def numbers(self, function: Callable[..., Any], returned: Any, shape: tuple[int, ...], needed: str) -> NDArray[Any]:
        """What it returned, as a real array of that shape."""
        with suppress(ValueError):  # as for a ragged list
            returned = (
                np.asarray(returned) if isinstance(returned, list | tuple | int | float | np.generic) else returned
            )
        if not isinstance(returned, np.ndarray) or returned.dtype.kind not in "biuf" or returned.shape != shape:
            found = (
                f"{returned.dtype} of shape {returned.shape}"
                if isinstance(returned, np.ndarray)
                else type(returned).__name__
            )
            raise self.refusal(function, f"it returned {found}, but must return {needed}, of shape {shape}")
        return np.ma.filled(returned.astype(float), np.nan) if np.ma.isMaskedArray(returned) else returned

    def finite(self, argument: Callable[[], Any], shape: tuple[int, ...], needed: str, largest: float) -> NDArray[Any]:
        """Call it. A NaN on the way is harmless, as in np.where(n, x / n, 0), unless one is returned."""
        values = self.numbers(self.target, self.call(self.target, argument()), shape, needed)
        if values.dtype.kind != "b" and not -largest <= float(values.min()) <= float(values.max()) <= largest:
            if np.isnan(values).any():
                self.call(self.target, argument(), nans="raise")  # which finds the line
                raise self.refusal(self.target, "it returned NaN")
            raise self.refusal(self.target, f"it returned {np.abs(values).max():g}, and the limit is {largest:g}")
        return values


@lru_cache(maxsize=64)
def unpacked(name: str, digest: str, packed: bytes) -> UserCode:
    try:
        return UserCode(name, digest, pickle.loads(packed))
    except Exception as error:
        raise InputError(
            f"{name} cannot be loaded on a worker: {error}. Install what it imports on every node"
        ) from None
