"""Give names to the formats and clubs that a caller has put in a grid as tables."""

from collections.abc import Mapping
from typing import Any

from leaguesweep.engine.errors import InputError
from leaguesweep.sweeps.overrides import Keys, overlaid
from leaguesweep.sweeps.spec.named_formats import preset_names
from leaguesweep.sweeps.spec.schema import snake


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


def format_texts(given: Any) -> list[str]:
    """The formats that are given as text, in some tables."""
    if isinstance(given, list | tuple):
        return [text for entry in given for text in format_texts(entry)]
    if isinstance(given, Mapping):
        return format_texts([given.get(key) for key in ("grid", "search", "format", "baseline")])
    return [given.strip().casefold()] if isinstance(given, str) else []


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
    for name in formats.keys() - own[0].keys():
        if str(name).strip().casefold() in {*format_texts(sweep)} & {*preset_names()}:
            raise InputError(f"formats: a table and a preset are both named '{name}'. Rename the table")
    return dict(overlaid(sweep, {**inner, **baseline, "formats": formats or None, "clubs": clubs or None}))
