"""The SQL behind each table. The files are Jinja templates, filled in with column names and counts only."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2

from leaguesweep.engine.metrics import PAPER_METRICS
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS
from leaguesweep.engine.models.world import WORLD_KEYS
from leaguesweep.sweeps.cell_rows import BATCHES

SETTING_KEYS = (*WORLD_KEYS[:4], "win_points", *WORLD_KEYS[4:])
FAMILY_KEYS = tuple(key for key in SETTING_KEYS if key not in ("alpha", "sigma"))
# Those that bear on the teams themselves. Of the models' parameters, only rho does.
STRENGTH_KEYS = tuple(key for key in WORLD_KEYS if key == "rho" or key not in (*MODEL_PARAMETERS, "shared"))
OPTIONAL_KEYS = ("drift_rounds", "pool", "clubs")

# In the order in which they run.
BATCH_SCRIPTS = ("grid", "batches")
CELL_SCRIPTS = ("cells", "differences")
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
def templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "sql")
    environment = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined)
    environment.filters["of"] = lambda keys, table: Columns(f"{table}.{key}" for key in keys)
    environment.filters["without"] = lambda keys, *left_out: Columns(key for key in keys if key not in left_out)
    return environment


def script(name: str, metrics: Sequence[str], cells: int = 1) -> str:
    template = templates().get_template(f"{name}.sql")
    return template.render(
        metrics=metrics,
        paper_metrics=PAPER_METRICS,
        measures=[*metrics, "persistence"],
        batches=BATCHES,
        chunks=-(-cells * max(len(metrics), 1) // LISTS_A_CHUNK),
        setting_keys=Columns(SETTING_KEYS),
        model_keys=Columns(MODEL_PARAMETERS),
        family_keys=Columns(FAMILY_KEYS),
        strength_keys=Columns(STRENGTH_KEYS),
        unset_keys=" AND ".join(f"{key} IS NULL" for key in OPTIONAL_KEYS),
    )
