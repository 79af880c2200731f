"""Load a sweep from a name, a file or a dict, with some of its keys replaced by a caller's arguments."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.models.distributions import NORMAL, distribution_table
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.code.declarations import with_code_named
from leaguesweep.sweeps.code.trial import tried
from leaguesweep.sweeps.grid import expand
from leaguesweep.sweeps.inline_tables import with_tables_named
from leaguesweep.sweeps.overrides import Keys, changed_grid, fitted_alphas, overlaid, with_league
from leaguesweep.sweeps.spec.schema import checked, read_toml, snake
from leaguesweep.sweeps.spec.sweep_file import SweepFile, find_sweep

MAX_KEPT_SEASONS, MAX_KEPT_BYTES = 500_000_000, 10_000_000_000  # their analysis stays within 2 GB
KEY_PATH = re.compile(r"(?:(?P<table>grid|search)(?:\[\d+\])?\.)?(?P<key>\w+)")


def blamed(fault: str, source: str | None, arguments: Iterable[tuple[str | None, str]]) -> str:
    """A fault in an argument, which is a (table, key), is the argument's. Any other is the source's."""
    path = KEY_PATH.match(fault)
    if path and (source is None or (path["table"], path["key"]) in arguments):
        return fault[path.start("key") :]
    if path and (None, path["table"] or path["key"]) in arguments:
        return fault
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


def check_distributions(sweep: Sweep) -> None:
    for name in {name for block in sweep.file.grid for name in block.strengths or ()} - {NORMAL, *sweep.file.code}:
        with under("grid.strengths: "):
            distribution_table(name)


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
    elif sweep is not None:
        given, source = dict(sweep), argument
    with under(f"{source}: league: "):
        given = {key: value for key, value in with_league(given, folder).items() if snake(key) not in without}
    tables = {snake(key): value for key, value in given.items()}
    if "search" in within and "search" not in tables:
        name = f"{name}-search" if isinstance(sweep, str | Path) else "search"
    if keys.get("grid") is not None:
        if fitted_alphas(tables.get("grid")):
            raise InputError(
                "grid: it would replace all of the calibrated league. To play other formats, give `format`"
            )
        tables["grid"] = keys["grid"]
    inner = {
        table: (changed_grid if table == "grid" else overlaid)(tables.get(table, {}), changes)
        for table, changes in within.items()
    }
    changes = [(None, keys), *within.items()]
    arguments = {(table, key) for table, some in changes for key, value in some.items() if value is not None}
    try:
        whole = with_code_named(overlaid(given, {**keys, **inner}), folder)
        loaded = expand(checked(SweepFile, with_tables_named(whole)), name, folder)
        check_distributions(loaded)
        check_kept_size(loaded)  # here and not in `expand`, since stored results open at any size
    except InputError as error:
        raise InputError(
            "\n".join(blamed(fault, source, arguments) for fault in str(error).splitlines())
        ) from error.__cause__
    return tried(loaded) if loaded.file.code else loaded
