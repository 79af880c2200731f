"""Arguments that name a sweep or a format. The verbs that take none start sooner without these imports."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Format
from leaguesweep.study.arguments import FormatLike, SweepLike, plain
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.code.files import REFERENCE
from leaguesweep.sweeps.inline_tables import format_names
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.overrides import Keys
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.named_formats import find_format
from leaguesweep.sweeps.spec.schema import checked


def code_from_here(value: Any) -> Any:
    """Likewise for the files in references such as mine.py:Elo, wherever they stand."""
    if isinstance(value, dict):
        split = {key: own.split(",") for key, own in value.items() if key == "metrics" and isinstance(own, str)}
        return {key: code_from_here(own) for key, own in (value | split).items()}
    if isinstance(value, list):
        return list(map(code_from_here, value))
    found = REFERENCE.fullmatch(value) if isinstance(value, str) else None
    return f"{plain(Path(found['file']))}:{found['name']}" if found else value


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


def name_in(sweep: Sweep, format: Any) -> str:
    """What the sweep calls a format. A table is known by its rules, since it may have had no name."""
    if isinstance(format, str):
        known = format in {name for name, _ in sweep.formats}
        return format if known else find_format(format, sweep.file.formats, Path())[0].name
    given, table = one_format(format)
    names = [name for name, other in sweep.file.formats.items() if table and other.model_dump() == table.model_dump()]
    if not names:
        raise InputError("format: this sweep has no such table. Give the format's name")
    return given.name if given.name in names else names[0]
