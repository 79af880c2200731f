"""Load a sweep from a name, a file or a dict, with some of its keys replaced by a caller's arguments."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.grid import expand, under
from leaguesweep.sweeps.spec.schema import checked, read_toml, snake
from leaguesweep.sweeps.spec.sweep_file import SweepFile, find_sweep

MAX_KEPT_SEASONS, MAX_KEPT_BYTES = 500_000_000, 10_000_000_000  # their analysis stays within 2 GB
KEY_PATH = re.compile(r"(?:(?P<table>grid|search)(?:\[\d+\])?\.)?(?P<key>\w+)")

Keys = Mapping[str, Any]


def overlaid(given: Any, changes: Keys) -> Any:
    """A table, or each of several, with the changes that are not None. Anything else is left to be refused."""
    if isinstance(given, list):
        return [overlaid(table, changes) for table in given]
    if not isinstance(given, Mapping):
        return given
    new = {key: value for key, value in changes.items() if value is not None}
    return {**{key: value for key, value in given.items() if snake(key) not in new}, **new}


def format_names(given: Any, tables: dict[str, Any]) -> list[Any]:
    """Names for formats that may be given as tables, or as tables by name. Those tables are added to `tables`."""
    if isinstance(given, list | tuple):
        return [name for entry in given for name in format_names(entry, tables)]
    if not isinstance(given, Mapping):
        return [given]
    if "stages" in map(snake, given) or not all(isinstance(table, Mapping) for table in given.values()):
        known = (name for name, table in tables.items() if table == given)
        given = {str(given.get("title") or next(known, f"format-{len(tables) + 1}")): given}
    for name, table in given.items():
        if tables.setdefault(name, table) != table:
            raise InputError(f"formats: two different formats are named '{name}'. Rename one")
    return list(given)


def with_tables_named(sweep: Keys) -> Keys:
    """Move formats and clubs that stand in the grid as tables to the sweep's own, where a file has them."""
    own = [sweep.get(key, {}) for key in ("formats", "clubs")]
    if not all(isinstance(tables, Mapping) for tables in own):
        return sweep
    formats, clubs = map(dict, own)

    def named(table: Any) -> Any:
        if isinstance(table, list):
            return list(map(named, table))
        if not isinstance(table, Mapping):
            return table
        table = dict(table)
        if "format" in table:
            table["format"] = format_names(table["format"], formats)
        if isinstance(table.get("baseline"), Mapping):
            table["baseline"] = format_names(table["baseline"], formats)[0]
        if isinstance(given := table.get("clubs"), Mapping):
            known = (name for name, other in clubs.items() if other == given)
            table["clubs"] = next(known, f"clubs-{len(clubs) + 1}" if clubs else "clubs")
            clubs[table["clubs"]] = given
        return table

    inner = {key: named(sweep[key]) for key in ("grid", "search") if key in sweep}
    baseline = named({"baseline": sweep.get("baseline")})
    return dict(overlaid(sweep, {**inner, **baseline, "formats": formats or None, "clubs": clubs or None}))


def blamed(fault: str, source: str | None, arguments: Iterable[tuple[str | None, str]]) -> str:
    """A fault in an argument, which is a (table, key), is the argument's. Any other is the source's."""
    path = KEY_PATH.match(fault)
    if path and (source is None or (path["table"], path["key"]) in arguments):
        return fault[path.start("key") :]
    return f"{source}: {fault}" if source else fault


def check_kept_size(sweep: Sweep) -> None:
    if not sweep.file.keep_seasons:
        return
    size, seasons = (
        sum(league.kept_bytes(sweep.file.seasons) for league in sweep.leagues),
        sweep.cells * sweep.file.seasons,
    )
    if size > MAX_KEPT_BYTES or seasons > MAX_KEPT_SEASONS:
        raise InputError(
            f"keep_seasons: that is {seasons:,} seasons, with {size / 1e9:,.1f} GB of ranks. The limits are "
            f"{MAX_KEPT_SEASONS:,} and {MAX_KEPT_BYTES / 1e9:.0f} GB. Lower seasons, or keep them for fewer cells"
        )


def load_sweep(
    sweep: str | Path | Keys | None,
    within: Mapping[str, Keys] | None = None,
    without: Iterable[str] = (),
    argument: str = "sweep",
    **keys: Any,
) -> Sweep:
    """From a bundled name, a file, what a file would hold, or the arguments alone.

    `keys` replace its top-level keys, and `within` those of its tables, as in `{"grid": {"teams": 16}}`. None
    replaces nothing. The top-level keys in `without` are ignored. Errors know the sweep as `argument`.
    """
    within, given, name, source, folder = within or {}, dict[str, Any](), "sweep", None, Path()
    if isinstance(sweep, str | Path):
        with under(f"{argument}: "):
            path = find_sweep(sweep)
        given, name, source, folder = read_toml(path), path.stem, str(sweep), path.parent
    elif isinstance(sweep, Mapping):
        given, source = dict(sweep), argument
    elif sweep is not None:
        raise InputError(f"{argument}: needs a name, a file or a dict, not {type(sweep).__name__}")
    given = {key: value for key, value in given.items() if snake(key) not in without}
    tables = {snake(key): value for key, value in given.items()}
    if "search" in within and "search" not in tables:
        name = f"{name}-search" if isinstance(sweep, str | Path) else "search"
    inner = {table: overlaid(tables.get(table, {}), changes) for table, changes in within.items()}
    changes = [(None, keys), *within.items()]
    arguments = {(table, key) for table, some in changes for key, value in some.items() if value is not None}
    try:
        loaded = expand(checked(SweepFile, with_tables_named(overlaid(given, {**keys, **inner}))), name, folder)
        check_kept_size(loaded)  # here and not in `expand`, since stored results open at any size
    except InputError as error:
        raise InputError("\n".join(blamed(fault, source, arguments) for fault in str(error).splitlines())) from None
    return loaded
