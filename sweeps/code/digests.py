"""Take the digest of a user's function, class or object, with all of the user's that it reaches.

It follows the code as it is loaded, so it works in a notebook too, and takes in the files of the user's modules.
Libraries count by name only.
"""

import functools
import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from leaguesweep.engine.own.code import is_library, location_of

RANDOM_STATE = ("_random_state", "random_state")  # SciPy keeps the global generator there


def is_users(module: ModuleType | None) -> bool:
    """A module that is not imported is a file that we ran."""
    if module is None or module.__name__ == "__main__":
        return True
    file = location_of(module)
    return bool(file and not is_library(file))


def names_in(code: CodeType) -> set[str]:
    return {*code.co_names}.union(*(names_in(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


@dataclass
class Walk:
    modules: set[str] = field(default_factory=set)
    seen: dict[int, Any] = field(default_factory=dict)

    def is_own(self, value: Any) -> bool:
        name = value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", "builtins"))
        if own := is_users(value if isinstance(value, ModuleType) else sys.modules.get(name)):
            self.modules |= {name} - {"__main__"}
        return own

    def parts_of(self, function: FunctionType) -> list[Any]:
        names, cells = sorted(names_in(function.__code__)), []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # it is empty
                cells.append(cell.cell_contents)
        reached = [*cells, *(function.__globals__[name] for name in names if name in function.__globals__)]
        modules = [module for module in reached if isinstance(module, ModuleType) and self.is_own(module)]
        reached += [vars(module)[name] for module in modules for name in names if name in vars(module)]
        return [function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), reached]

    def inside(self, value: Any) -> Any:
        """What stands for a value that is not plain data."""
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, ModuleType):
            parts = [
                part for name, part in vars(value).items() if isinstance(part, ModuleType) and name != "__builtins__"
            ]
            return [value.__name__, parts if self.is_own(value) else []]
        if isinstance(value, FunctionType) and self.is_own(value):
            return self.parts_of(value)
        if isinstance(value, type) and self.is_own(value):
            own = {
                name: part
                for name, part in vars(value).items()
                if not name.startswith("__") or inspect.isfunction(part)
            }
            return [value.__bases__, own]
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if isinstance(value, MethodType):
            return [value.__self__, value.__func__]
        for name in "__wrapped__", "fget", "func", "pyfunc":  # as decorators keep a function
            if inspect.isfunction(inner := getattr(value, name, None)):
                return inner
        if self.is_own(type(value)):
            return [type(value), value.__getstate__()]
        if callable(value) and hasattr(value, "__name__"):
            return value.__name__
        if isinstance(value, SimpleNamespace) or type(value).__module__.startswith("scipy.stats"):
            return [
                type(value),
                {name: part for name, part in getattr(value, "__dict__", {}).items() if name not in RANDOM_STATE},
            ]
        with suppress(Exception):
            return pickle.dumps(value)
        return type(value)

    def pieces(self, value: Any) -> Iterator[bytes]:
        if isinstance(value, str | bytes | int | float | complex | None):
            yield repr(value).encode()
        elif isinstance(value, set | frozenset):
            yield from sorted(b"".join(self.pieces(entry)) for entry in value)
        elif isinstance(value, tuple):
            yield from (piece for entry in (len(value), *value) for piece in self.pieces(entry))
        elif id(value) not in self.seen:
            self.seen[id(value)] = value  # kept, so that its id is not used again
            entries = (
                value.items()
                if isinstance(value, Mapping)
                else value
                if isinstance(value, list)
                else [self.inside(value)]
            )
            yield from self.pieces(tuple(entries))


def digest_and_modules(target: Any, sources: Iterable[Path]) -> tuple[str, list[str]]:
    """`sources` are the files that were run to make it. Also gives the user's modules that it reaches."""
    walk = Walk()
    pieces = list(walk.pieces(target))
    imported = (getattr(sys.modules.get(name), "__file__", None) for name in walk.modules)
    files = {*sources, *map(Path, filter(None, imported))}
    pieces += sorted(file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.is_file())
    return hashlib.sha256(b"\0".join(pieces)).hexdigest()[:16], sorted(walk.modules)
