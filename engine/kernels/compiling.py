"""The decorators that compile kernels, and a cache that can fail without harm."""

import contextlib
import functools
import pickle
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast, get_origin

import numba
from filelock import FileLock
from llvmlite import binding
from numba.core import caching
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from leaguesweep.engine.kernels.cache import cache_folder

Function = TypeVar("Function", bound=Callable[..., object])

# No fastmath: every processor then rounds alike. The NumPy error model keeps branches out of divisions.
OPTIONS = {"error_model": "numpy", "nogil": True}

FOLDER = cache_folder()
COMPILING = FileLock(FOLDER / "compiling.lock")


def names_only(bitcode: bytes) -> bytes:
    """Beside machine code, numba keeps bitcode for other kernels to link. None of ours does, and it is slow to load."""
    names = (function.name for function in binding.parse_bitcode(bitcode).functions if not function.is_declaration)
    stub: bytes = binding.parse_assembly("".join(f'@"{name}" = global i8 0\n' for name in names)).as_bitcode()
    return stub


class CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Machine code is stored with its key and zlib's checksum, since a damaged or misfiled piece would still run."""

    def save(self, key: Any, data: Any) -> None:
        (name, kind, (code, bitcode)), *rest = data
        lean = (name, kind, (code, names_only(bitcode))), *rest
        super().save(key, zlib.compress(self._dump((key, lean)), 1))

    def load(self, key: Any) -> Any:
        with contextlib.suppress(Exception):  # damaged pickles fail in many ways
            stored_key, data = pickle.loads(zlib.decompress(super().load(key)))
            return data if stored_key == key else None
        return None

    def _load_index(self) -> Any:
        with contextlib.suppress(Exception):
            return super()._load_index()
        return {}


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., object]) -> None:
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(FOLDER)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = before
        if not Path(self.cache_path).is_relative_to(FOLDER):
            raise OSError("numba fell back on a folder in which a kernel could go stale")
        self._cache_file = CheckedFiles(
            self.cache_path, self._impl.filename_base, self._impl.locator.get_source_stamp()
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first load all that it needs to compile, which takes longer than a small run."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # it is then compiled again next time
            super().save_overload(signature, compiled)


@contextlib.contextmanager
def in_turn() -> Iterator[None]:
    """One worker compiles; the others wait, and then find it cached."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.enter_context(COMPILING)
        yield


def interruptible(dispatcher: Any) -> Callable[..., Any]:
    """numba runs Python code for each array that it returns. Ctrl-C there, amid a tuple, becomes a SystemError."""

    @functools.wraps(dispatcher.py_func)
    def call(*arguments: object) -> Any:
        try:
            return dispatcher(*arguments)
        except SystemError as error:
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    return call


def kernel(function: Function) -> Function:
    """Compile a function that only Python calls, and cache it if the folder can be written."""
    dispatcher: Any = helper(function)
    with contextlib.suppress(OSError, RuntimeError):  # the latter is numba's word for no folder at all
        FOLDER.mkdir(parents=True, exist_ok=True)
        dispatcher._cache = KernelCache(function)
        dispatcher.compile = in_turn()(dispatcher.compile)
    returned: object = function.__annotations__["return"]
    return cast(Function, interruptible(dispatcher) if get_origin(returned) is tuple else dispatcher)


def inlined(function: Function) -> Function:
    """Compile a function into its callers, where Lanes stay in registers."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **OPTIONS)(function))


def helper(function: Function) -> Function:
    """Compile a function without a cache of its own: a kernel's cache includes what it calls."""
    return cast(Function, numba.njit(**OPTIONS)(function))


def also_compiled(*functions: Callable[..., object]) -> None:
    """Let kernels call these plain functions, which stay as they are for Python. They may allocate nothing."""
    for function in functions:
        register_jitable(forceinline=True, _nrt=False, **OPTIONS)(function)
