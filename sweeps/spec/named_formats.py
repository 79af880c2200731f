"""Find the format that a name means: a table in the sweep, a format file, a preset or the notation."""

import difflib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Format
from leaguesweep.engine.formats.notation import read_format
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.prize_table import PrizeTable
from leaguesweep.sweeps.spec.schema import checked, read_toml

PRESETS = Path(__file__).parents[1] / "presets"


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def check_name(name: str) -> str:
    if not name.strip() or len(name) > 200 or not name.isprintable():
        raise InputError(f"{name!r} cannot name a format. Use up to 200 printable characters")
    try:
        read_format(name)
    except InputError:
        return name
    raise InputError(f"'{name}' already means a format in the notation. Choose another name")


def find_format(
    text: str, tables: Mapping[str, FormatTable], folder: Path, sweep: PrizeTable | None = None
) -> tuple[Format, FormatTable | None]:
    """The format, with the table that defines it unless the notation does. Files are found from `folder`.

    What a user has written comes first: their own format's prizes, then the `sweep`'s, and only then a preset's.
    """
    key, sweep = text.strip().casefold(), sweep or PrizeTable()
    for name in [text] if text in tables else tables:
        if name.strip().casefold() == key:
            return tables[name].build(name, sweep), tables[name]
    names = preset_names()
    if key.endswith(".toml") or key in names:
        path = PRESETS / f"{key}.toml" if key in names else folder / Path(text.strip()).expanduser()
        table = checked(FormatTable, read_toml(path), str(path))
        if key in names:
            table = table.model_copy(update=dict(sweep.over(table)))
        return table.build(check_name(path.stem), sweep), table
    try:
        return replace(read_format(text), prizes=sweep.prizes), None
    except InputError as error:
        near = difflib.get_close_matches(key, [*tables, *names], n=1)
        if near:
            raise InputError(f"'{text}': there is none of that name. Did you mean '{near[0]}'?") from None
        presets = "" if any(map(str.isdigit, key[:1])) else ". `leaguesweep formats` lists the presets"
        raise InputError(f"'{text}': {error}{presets}") from None
