"""Let a caller's arguments replace the keys of a sweep's tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.spec.schema import checked, read_toml, snake
from leaguesweep.sweeps.spec.sweep_file import GridTable

CALIBRATED_KEYS = ("alpha", "sigma", "rho", "intercept", "home_advantage")
OF_DRAWN_TEAMS = (*CALIBRATED_KEYS[1:], "model", "dependence", "skew", "teams", "pool")
Keys = Mapping[str, Any]


def overlaid(given: Any, changes: Keys) -> Any:
    """A table, or each of several, with the changes that are not None. Anything else is left to be refused."""
    if isinstance(given, list):
        return [overlaid(table, changes) for table in given]
    if not isinstance(given, Mapping):
        return given
    new = {key: value for key, value in changes.items() if value is not None}
    replaced = {*map(snake, new)}
    return {**{key: value for key, value in given.items() if snake(key) not in replaced}, **new}


def fitted_alphas(grid: Any) -> list[Any]:
    """Those of a calibrated league, whose blocks each have the other parameters fitted at one alpha. Else none."""
    blocks = grid if isinstance(grid, list) and all(isinstance(block, Mapping) for block in grid) else []
    calibrated = all(isinstance(block.get(key), int | float) for block in blocks for key in CALIBRATED_KEYS)
    return [block["alpha"] for block in blocks] if calibrated else []


def changed_grid(grid: Any, changes: Keys) -> Any:
    """In a calibrated league, alpha picks blocks: replaced, it would leave the other parameters unfitted."""
    if (fitted := fitted_alphas(grid)) and changes.get("alpha") is not None:
        wanted = checked(GridTable, {"alpha": changes["alpha"]}).alpha
        if others := [alpha for alpha in wanted if alpha not in fitted]:
            raise InputError(
                f"alpha: the league is fitted at {listing(f'{alpha:g}' for alpha in fitted)}, and would not fit at "
                f"{others[0]:g}. Choose from those"
            )
        grid, changes = [block for block in grid if block["alpha"] in wanted], {**changes, "alpha": None}
    if fitted and changes.get("clubs") is not None:  # they bring their own ratings, goals and size
        grid = [{key: value for key, value in block.items() if snake(key) not in OF_DRAWN_TEAMS} for block in grid]
    return overlaid(grid, changes)


def with_league(given: Keys, folder: Path) -> Keys:
    """A sweep that names a `league` is that file, with its own keys in place of the league's."""
    own = {snake(key): value for key, value in given.items()}
    if "league" not in own:
        return given
    if not isinstance(name := own.pop("league"), str):
        raise InputError('needs the name of a sweep file, such as "league.toml"')
    league = {snake(key): value for key, value in read_toml(folder / Path(name).expanduser()).items()}
    if "league" in league or "grid" not in league:
        raise InputError(f"{name} needs a [grid] and no league of its own, as in the file that `calibrate` writes")
    tables = {key: value for key, value in own.items() if isinstance(value, Mapping) and key in league}
    own |= {key: overlaid(league[key], table) for key, table in tables.items() if key != "grid"}
    blocks = []
    for block in own["grid"] if isinstance(own.get("grid"), list) else [own.get("grid", {})]:
        changed = changed_grid(league["grid"], block) if isinstance(block, Mapping) else block
        blocks += changed if isinstance(changed, list) else [changed]
    return {**league, **own, "grid": blocks}
