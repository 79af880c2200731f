"""Let a caller's arguments replace the keys of a sweep's tables."""

from collections.abc import Mapping
from typing import Any

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.spec.schema import checked, snake
from leaguesweep.sweeps.spec.sweep_file import GridTable

CALIBRATED_KEYS = ("alpha", "sigma", "rho", "intercept", "home_advantage")
Keys = Mapping[str, Any]


def overlaid(given: Any, changes: Keys) -> Any:
    """A table, or each of several, with the changes that are not None. Anything else is left to be refused."""
    if isinstance(given, list):
        return [overlaid(table, changes) for table in given]
    if not isinstance(given, Mapping):
        return given
    new = {key: value for key, value in changes.items() if value is not None}
    return {**{key: value for key, value in given.items() if snake(key) not in new}, **new}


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
    return overlaid(grid, changes)
