"""Run a user's Python file, for a reference such as mine.py:Elo."""

import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.own.code import is_library, location_of, what_went_wrong

REFERENCE = re.compile(r"\s*(?P<file>.+\.py)\s*:\s*(?P<name>\w+)\s*", re.IGNORECASE)


def module_of(path: Path) -> tuple[ModuleType, list[Path]]:
    """With its file, and those beside it that it imports. None stays imported, so an edit shows at the next load."""
    module = ModuleType(f"leaguesweep_user_{path.stem}")
    module.__file__ = str(path)
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    known, writes_bytecode = {*sys.modules}, sys.dont_write_bytecode
    sources = []
    sys.path.append(str(path.parent))
    sys.modules[module.__name__], sys.dont_write_bytecode = module, True
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise InputError(f"{Path(error.filename or path).name}, line {error.lineno}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        raise InputError(what_went_wrong(error)) from error
    finally:
        sys.dont_write_bytecode = writes_bytecode
        del sys.path[len(sys.path) - 1 - sys.path[::-1].index(str(path.parent))]
        for name in {*sys.modules} - known:
            file = location_of(sys.modules[name])
            if file and Path(file).is_relative_to(path.parent) and not is_library(file):
                del sys.modules[name]
                sources.append(Path(file))
    return module, sources


def defined_in(module: ModuleType, name: str) -> Any:
    if name not in vars(module):
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise InputError(f"{Path(str(module.__file__)).name} has no '{name}'. {suggestion(name, own)}")
    return vars(module)[name]
