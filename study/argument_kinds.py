"""Refuse an argument of the wrong kind, by name, before it can pass for a path or end in a traceback.

Only the kind is judged here, as loosely as `plain` converts. Whoever uses a value checks its range.
"""

import datetime
import inspect
import os
import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from leaguesweep.analysis.matches.sources import Frame
from leaguesweep.engine.errors import InputError
from leaguesweep.study.arguments import (
    Invertible,
    Playable,
    StandsForClubs,
    StandsForFolder,
    StandsForFormat,
    StandsForSweep,
)

P = ParamSpec("P")
T = TypeVar("T")
WORDS = {
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    str: "text",
    Literal: "text",
    Path: "a path",
    datetime.date: "a date",
    Frame: "a table",
    Playable: "a model",
    Invertible: "a distribution",
    Mapping: "a dict",
    Iterable: "a list of them",
    Callable: "a function",
    StandsForFormat: "an Explanation",
    StandsForClubs: "Ratings",
    StandsForSweep: "a Calibration",
    StandsForFolder: "Results",
}
ALSO_TAKES = {bool: bool | np.bool_, Literal: str, Path: os.PathLike}


def choices(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def is_list_of(value: Any, hint: Any) -> bool:
    if not isinstance(value, Iterable) or isinstance(value, str) or hasattr(value, "columns"):
        return False
    return isinstance(value, Iterator | range) or all(fits(entry, hint) for entry in value)


def is_of_kind(value: Any, hint: Any) -> bool:
    kind = get_origin(hint) or hint
    if kind is Iterable:
        return is_list_of(value, *get_args(hint))
    if kind is float:
        return isinstance(value, Real) or (isinstance(value, str) and value == "inf")  # as --json writes alpha
    if kind is int:
        return isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    return isinstance(value, ALSO_TAKES.get(kind, kind))


def fits(value: Any, hint: Any) -> bool:
    value = value[()] if isinstance(value, np.ndarray) and not value.ndim else value
    return any(is_of_kind(value, choice) for choice in choices(hint))


def needed(hint: Any) -> str:
    kinds = (get_origin(choice) or choice for choice in choices(hint) if choice is not NoneType)
    *first, last = dict.fromkeys(WORDS.get(kind) or f"a {kind.__name__}" for kind in kinds)
    return f"{', '.join(first)} or {last}" if first else last


def described(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"a list with {', '.join(dict.fromkeys(map(described, value[:6]))) or 'nothing'}"
    return reprlib.repr(value) if isinstance(value, str | Real | None) else type(value).__name__


def checks_arguments(function: Callable[P, T]) -> Callable[P, T]:
    """Against the function's own annotations."""

    @wraps(function)
    def checking(*arguments: P.args, **keywords: P.kwargs) -> T:
        hints = get_type_hints(function)
        for name, value in inspect.signature(function).bind(*arguments, **keywords).arguments.items():
            if name in hints and not fits(value, hints[name]):
                raise InputError(f"{name}: needs {needed(hints[name])}, not {described(value)}")
        return function(*arguments, **keywords)

    return checking
