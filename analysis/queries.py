"""The SQL behind each table. The files are Jinja templates, filled in with column names and counts only."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from leaguesweep.engine.clubs import CLUB_FIGURES
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.metrics import BATCHES, FRACTIONS_A_UNIT, PAPER_METRICS, PERSISTENCE
from leaguesweep.engine.models.distributions import NORMAL
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS
from leaguesweep.engine.models.strengths import Strengths
from leaguesweep.engine.models.world import WORLD_KEYS

if TYPE_CHECKING:
    import jinja2

    from leaguesweep.sweeps.cells import Sweep

SETTING_KEYS = (*WORLD_KEYS[:4], "win_points", *WORLD_KEYS[4:])
FAMILY_KEYS = tuple(key for key in SETTING_KEYS if key not in ("alpha", "sigma"))
# Those that bear on the teams themselves. Of the models' parameters, only rho does.
STRENGTH_KEYS = ("model", "teams", "alpha", "sigma", "rho", "drift_rounds", "pool", "clubs", "skew", "strengths")
# Each is off where it is unset or has this value.
ASSUMPTIONS = {
    "dependence": 0,
    "points_response": 0,
    "skew": 0,
    "strengths": NORMAL,
    "idle_attack": 0,
    "idle_defence": 0,
}
OPTIONAL_KEYS = ("drift_rounds", "pool", "clubs", "skew", "strengths", "idle_attack", "idle_defence", "seeding")
OWN = "own_"  # in the scripts, it keeps the parameters of a user's model apart from all of our names

# In the order in which they run.
CELL_SCRIPTS = ("grid", "batches", "cells", "differences")
SUMMARY_SCRIPTS = (
    "persistence", "contenders", "replicates", "zscores", "rankings", "averages", "answers", "contrasts", "laws",
    "published", "about",
)  # fmt: skip

# Lists cannot spill to disk, so the steps that build them take this many at a time.
LISTS_A_CHUNK = 19_000


class Columns(tuple[str, ...]):
    """Names that a template prints with commas between."""

    def __str__(self) -> str:
        return ", ".join(self)


@cache
def templates() -> "jinja2.Environment":
    import jinja2  # slow to import

    loader = jinja2.FileSystemLoader(Path(__file__).parent / "sql")
    environment = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined)
    environment.filters["of"] = lambda keys, table: Columns(f"{table}.{key}" for key in keys)
    environment.filters["without"] = lambda keys, *left_out: Columns(key for key in keys if key not in left_out)
    return environment


def assumed_count() -> str:
    """SQL for how many of the `ASSUMPTIONS` are on."""
    return " + ".join(f"coalesce({key} <> {off!r}, false)::INTEGER" for key, off in ASSUMPTIONS.items())


def setting_keys_of(columns: Sequence[str]) -> list[str]:
    """Those of the table `cells`, which include the parameters of a user's models."""
    return list(columns[columns.index(SETTING_KEYS[0]) : columns.index("format")])


def own_name(key: str, columns: Sequence[str]) -> str:
    """For a parameter of a user's model, in a table with these columns."""
    return f"model_{key}" if key in columns else key


def chunks_of(sweep: "Sweep") -> int:
    return -(-sweep.cells * len(sweep.recording.metrics) // LISTS_A_CHUNK)


def take(chunk: int) -> str:
    """SQL that makes this the chunk at hand."""
    return f"SET VARIABLE chunk = (SELECT ends FROM chunk_ends WHERE chunk = {chunk});"


def script(name: str, sweep: "Sweep", chunks: int | None = None) -> str:
    metrics, own = sweep.recording.metrics, [OWN + key for key in sweep.own_keys]
    template = templates().get_template(f"{name}.sql")
    return template.render(
        metrics=list(metrics),
        paper_metrics=PAPER_METRICS,
        measures=[*metrics.values(), PERSISTENCE],
        batches=BATCHES,
        fractions_a_unit=FRACTIONS_A_UNIT,
        chunks=chunks or chunks_of(sweep),
        take=take,
        setting_keys=Columns([*SETTING_KEYS, *own]),
        model_keys=Columns(MODEL_PARAMETERS),
        family_keys=Columns([*FAMILY_KEYS, *own]),
        strength_keys=Columns(STRENGTH_KEYS),
        assumptions=ASSUMPTIONS,
        own_keys=own,
        assumed_count=assumed_count(),
        usual_seeding=Strengths.usual_seeding,
        optional_keys=OPTIONAL_KEYS,
        club_figures=CLUB_FIGURES,
        point=POINT,
    )
