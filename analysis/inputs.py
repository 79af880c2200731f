"""The tables that the SQL starts from."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from scipy import special

from leaguesweep.engine.formats import Format, Points
from leaguesweep.engine.metrics import METRICS
from leaguesweep.engine.notation import PAPER_FORMATS
from leaguesweep.engine.worlds import MODEL_DEFAULTS
from leaguesweep.sweeps.grid import Sweep, identity, load_sweep
from leaguesweep.sweeps.parts import BATCHES, cell_columns

PUBLISHED = Path(__file__).parent / "published"
PUBLISHED_SWEEPS = {"poisson": "paper", "ordinal": "ordinal"}
FORMAT_COLUMNS = pa.schema(
    {
        **dict.fromkeys(["rounds", "matches", "legs", "position", "top_places", "bottom_places"], pa.int32()),
        **dict.fromkeys(["uncut", "prize_places"], pa.string()),
        **dict.fromkeys(["in_paper", "baseline", "named", "round_robin"], pa.bool_()),
        "scoring": pa.int64(),
    }
)


def describe(format: Format, teams: int, position: int, baseline: str, named: bool) -> dict[str, object]:
    """`named` is false for the round robins that `round_robins` adds."""
    name, legs = format.name, format.stages[0].groups[0].legs
    points = format.points or Points()
    return {
        "rounds": format.rounds,
        "matches": format.matches,
        "legs": legs if name == f"{legs}RR" else None,
        "uncut": cut[1] if (cut := re.fullmatch(r"[\d/]+\*(.+)", name)) else None,
        "in_paper": name in PAPER_FORMATS,
        "baseline": name == baseline,
        "position": position,
        "named": named,
        "round_robin": format.is_round_robin,
        "scoring": identity(format.stages[0].tie_breaks, points.draw, points.loss),
        "top_places": format.prizes.top,
        "bottom_places": format.prizes.bottom,
        "prize_places": ", ".join(map(str, format.prizes.lines(teams))),
    }


def planned(sweep: Sweep, stops: Mapping[int, int]) -> pa.Table:
    """`stops` gives the seasons of the cells that are to have other than the sweep's."""
    positions: dict[str, int] = {}
    known: dict[tuple[str, int], int] = {}
    rows, picks = list[dict[str, object]](), []
    baseline = sweep.file.baseline or sweep.file.grid[0].format[0]
    named = {name for block in sweep.file.grid for name in block.format}
    for league in sweep.leagues:
        for format in (contest.format for contest in league.contests):
            if (key := (format.name, league.world.teams)) not in known:
                known[key] = len(rows)
                position = positions.setdefault(format.name, len(positions))
                rows.append(describe(format, league.world.teams, position, baseline, format.name in named))
            picks.append(known[key])
    formats = pa.Table.from_pylist(rows, FORMAT_COLUMNS).take(picks)
    columns = cell_columns(sweep.leagues)
    seasons = [stops.get(cell, sweep.file.seasons) for cell in columns["cell_id"].to_pylist()]
    return pa.table({**columns, **{name: formats[name] for name in formats.column_names}, "planned_seasons": seasons})


def club_names(sweep: Sweep) -> pa.Table:
    tables = sweep.file.clubs.items()
    rows = [
        {"clubs": name, "club_number": k, "club": club} for name, table in tables for k, club in enumerate(table.teams)
    ]
    return pa.Table.from_pylist(rows)


def metric_table(names: Sequence[str]) -> pa.Table:
    keys = "label", "meaning", "kind", "sign", "binary", "uses_prizes"
    rows = [
        {"metric": name, "number": k, **{key: getattr(METRICS[name], key) for key in keys}}
        for k, name in enumerate(names)
    ]
    return pa.Table.from_pylist(rows)


def student(sweep: Sweep) -> pa.Table:
    """Student's t where so many tails share 5%: two for any run, and one a rival for finished cells."""
    formats = len({name for name, _ in sweep.formats})
    finished = [min(sweep.file.seasons, BATCHES) - 1]
    df, tails = np.array(sorted({*product(range(1, BATCHES), [2]), *product(finished, range(1, formats))})).T
    return pa.table({"df": df, "tails": tails, "t": -special.stdtrit(df, 0.05 / tails)})


def published_tables() -> dict[str, pl.DataFrame]:
    worlds = {name: [league.world for league in load_sweep(sweep).leagues] for name, sweep in PUBLISHED_SWEEPS.items()}
    files = [(f"{name}_{table}", table, name) for name in worlds for table in ("cells", "zscores")]
    figures = [
        pl.read_csv(PUBLISHED / f"{file}.csv").with_columns(table=pl.lit(table), model=pl.lit(worlds[name][0].model))
        for file, table, name in [*files, ("persistence", "persistence", "ordinal")]
    ]
    grid = [(world.model, world.alpha, world.sigma) for some in worlds.values() for world in some]
    models = [(model, *values) for model, values in MODEL_DEFAULTS.items()]
    return {
        "their_figures": pl.concat(figures, how="diagonal_relaxed").cast({"alpha": pl.Float64}).with_row_index("line"),
        "their_grid": pl.DataFrame(grid, ["model", "alpha", "sigma"], orient="row"),
        "their_models": pl.DataFrame(models, ["model", "rho", "intercept", "home_advantage"], orient="row"),
    }
