"""List the formats that come with leaguesweep."""

import polars as pl

from leaguesweep.engine.formats.notation import PAPER_FORMATS
from leaguesweep.study.explain import explain
from leaguesweep.sweeps.spec.named_formats import preset_names


def formats() -> pl.DataFrame:
    """List the presets, and the paper's nine formats for 12 teams. `explain` says more of any one.

    Returns:
        A row for each, with its season, teams, rounds, matches and stages.
    """
    keys = "format", "season", "teams", "rounds", "matches", "carried", "stages"
    explained = [explain(name) for name in (*preset_names(), *PAPER_FORMATS)]
    return pl.DataFrame([{key: getattr(entry, key) for key in keys} for entry in explained])
