"""The tables that the SQL starts from."""

from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from leaguesweep.analysis.estimates import degrees_of_freedom, student_t, wilson_interval
from leaguesweep.analysis.queries import OWN
from leaguesweep.engine.clubs import later_groups
from leaguesweep.engine.formats.notation import PAPER_FORMATS
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.metrics import BATCHES, Metric
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS
from leaguesweep.sweeps.cell_rows import cell_columns
from leaguesweep.sweeps.cells import Sweep
from leaguesweep.sweeps.loading import load_sweep

PUBLISHED = Path(__file__).parent / "published"
PUBLISHED_SWEEPS = {"poisson": "paper", "ordinal": "ordinal"}
FORMAT_COLUMNS = pa.schema(
    {
        **dict.fromkeys(["rounds", "matches", "legs", "position", "top_places", "bottom_places"], pa.int32()),
        **dict.fromkeys(["uncut", "prize_places", "status_quo"], pa.string()),
        **dict.fromkeys(["in_paper", "baseline", "named"], pa.bool_()),
        "ranking_rules": pa.int64(),
    }
)
GROUP_COLUMNS = pa.schema(
    {"format": pa.string()} | dict.fromkeys(["teams", "group_number", "stage", "first_place", "last_place"], pa.int32())
)


def format_rows(sweep: Sweep) -> Iterator[dict[str, object]]:
    """A row for each of `sweep.formats`.

    `named` is false for the round robins that `round_robins` adds. `uncut` is the format that differs only in
    carrying all points. `ranking_rules` numbers the first stage's tie-breaks, with the points for a draw and a loss.
    `status_quo` is the sweep's baseline, or else the first format of the first block that names this one.
    """
    baseline = sweep.file.baseline or sweep.file.grid[0].format[0]
    named = dict.fromkeys(name for block in sweep.file.grid for name in block.format)
    positions = {name: position for position, name in enumerate(named)}
    status_quo = {
        name: sweep.file.baseline or block.format[0] for block in sweep.file.grid[::-1] for name in block.format
    }
    scorings, by_rules = dict[object, int](), dict[object, str]()
    for format in sweep.formats.values():
        by_rules.setdefault((format.stages, format.points), format.name)
    for (name, teams), format in sweep.formats.items():
        points, carrying_all = format.points or Points(), format.with_all_points_carried
        yield {
            "rounds": format.rounds,
            "matches": format.matches,
            "legs": format.legs,
            "uncut": None if carrying_all == format.stages else by_rules.get((carrying_all, format.points)),
            "in_paper": name in PAPER_FORMATS,
            "baseline": name == baseline,
            "status_quo": status_quo.get(name),
            "position": positions.setdefault(name, len(positions)),
            "named": name in named,
            "ranking_rules": scorings.setdefault(
                (format.stages[0].tie_breaks, points.draw, points.loss, points.overtime_bonus), len(scorings)
            ),
            "top_places": format.prizes.top,
            "bottom_places": format.prizes.bottom,
            "prize_places": ", ".join(map(str, format.prizes.lines(teams))),
        }


def planned(sweep: Sweep, stops: Mapping[int, int]) -> pa.Table:
    """`stops` gives the seasons of the cells that are to have other than the sweep's."""
    row_of = {key: row for row, key in enumerate(sweep.formats)}
    rows = [row_of[c.format.name, league.world.teams] for league in sweep.leagues for c in league.contests]
    described = list(format_rows(sweep))
    formats = pa.Table.from_pylist([described[row] for row in rows], FORMAT_COLUMNS)
    columns = {
        OWN + key if key in sweep.own_keys else key: values for key, values in cell_columns(sweep.leagues).items()
    }
    seasons = [stops.get(cell, sweep.file.seasons) for cell in columns["cell_id"].to_pylist()]
    return pa.table({**columns, **{name: formats[name] for name in formats.column_names}, "planned_seasons": seasons})


def share_intervals(shares: pa.Table) -> pa.Table:
    """From the `cell`, `metric`, `mean` and `seasons` of each share of seasons."""
    low, high = wilson_interval(shares["mean"].to_numpy(), shares["seasons"].to_numpy())
    return pa.table({"cell": shares["cell"], "metric": shares["metric"], "wilson_low": low, "wilson_high": high})


def club_names(sweep: Sweep) -> pa.Table:
    """A pool numbers its clubs in the order in which they are admitted."""
    named = {(clubs.name, bool(clubs.pool_size)): clubs.clubs for clubs in sweep.named_clubs}
    rows = [
        {"clubs": name, "pooled": pooled, "club_number": number, "club": club}
        for (name, pooled), clubs in named.items()
        for number, club in enumerate(clubs)
    ]
    return pa.Table.from_pylist(rows)


def group_places(sweep: Sweep) -> pa.Table:
    rows = [
        dict(zip(GROUP_COLUMNS.names, (*key, number, stage + 1, places.start + 1, places.stop), strict=True))
        for key, format in sweep.formats.items()
        for number, (stage, places) in enumerate(later_groups(format))
    ]
    return pa.Table.from_pylist(rows, GROUP_COLUMNS)


def metric_table(metrics: Mapping[str, Metric]) -> pa.Table:
    keys = "label", "meaning", "kind", "sign", "binary", "uses_prizes"
    rows = [
        {"metric": name, "number": k, **{key: getattr(metrics[name], key) for key in keys}}
        for k, name in enumerate(metrics)
    ]
    return pa.Table.from_pylist(rows)


def student(sweep: Sweep) -> pa.Table:
    """Student's t where so many tails share 5%: two for any run, and one a rival for finished cells."""
    formats = len({name for name, _ in sweep.formats})
    finished = [degrees_of_freedom(sweep.file.seasons)]
    df, tails = np.array(sorted({*product(range(1, BATCHES), [2]), *product(finished, range(1, formats))})).T
    return pa.table({"df": df, "tails": tails, "t": student_t(df, 0.05 / tails)})


def published_tables() -> dict[str, pl.DataFrame]:
    worlds = {name: [league.world for league in load_sweep(sweep).leagues] for name, sweep in PUBLISHED_SWEEPS.items()}
    files = [(f"{name}_{table}", table, name) for name in worlds for table in ("cells", "zscores")]
    figures = [
        pl.read_csv(PUBLISHED / f"{file}.csv").with_columns(
            table=pl.lit(table), model=pl.lit(worlds[name][0].model.name)
        )
        for file, table, name in [*files, ("persistence", "persistence", "ordinal")]
    ]
    grid = [(world.model.name, world.alpha, world.keys["sigma"]) for some in worlds.values() for world in some]
    return {
        "their_figures": pl.concat(figures, how="diagonal_relaxed").cast({"alpha": pl.Float64}).with_row_index("line"),
        "their_grid": pl.DataFrame(grid, ["model", "alpha", "sigma"], orient="row"),
        "their_models": pl.DataFrame(
            [dict.fromkeys(MODEL_PARAMETERS) | model.keys for model in MODELS.values()], infer_schema_length=None
        ),
    }
