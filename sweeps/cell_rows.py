"""Run a task, and lay its results out as one Arrow table: a row for each cell."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Doubles
from leaguesweep.engine.clubs import club_totals, rival_numbers
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.metrics import BATCHES, FRACTIONS_A_UNIT, PERSISTENCE, Seasons
from leaguesweep.engine.models.world import WORLD_KEYS
from leaguesweep.engine.seasons import play_seasons
from leaguesweep.sweeps.cells import League, own_keys
from leaguesweep.sweeps.tasks import Task

KEY_TYPES = {
    **dict.fromkeys(["model", "clubs", "strengths"], pa.string()),
    **dict.fromkeys(["teams", "drift_rounds", "pool", "shared"], pa.int32()),
}


def cell_columns(leagues: Sequence[League]) -> dict[str, pa.Array]:
    """The id and the grid keys of every cell."""
    contests = [contest for league in leagues for contest in league.contests]
    worlds = [league.world.keys for league in leagues for _ in league.contests]
    return {
        "cell_id": pa.array([cell for league in leagues for cell in league.cell_ids], pa.int64()),
        **{
            key: pa.array([world.get(key) for world in worlds], KEY_TYPES.get(key, pa.float64()))
            for key in (*WORLD_KEYS, *own_keys(leagues))
        },
        "win_points": pa.array([contest.points.win / POINT for contest in contests], pa.float64()),
        "format": pa.array([contest.format.name for contest in contests], pa.string()),
    }


def batch_sizes(span: range) -> NDArray[np.int64]:
    batch = np.arange(BATCHES)
    return (span.stop - 1 - batch) // BATCHES - (span.start - 1 - batch) // BATCHES


def as_lists(values: NDArray[np.integer]) -> pa.Array:
    """[row, ...] as nested lists."""
    array = pa.array(values.ravel())
    for length in reversed(values.shape[1:]):
        array = pa.ListArray.from_arrays(np.arange(0, len(array) + 1, length, dtype=np.int32), array)
    return array


def run_task(task: Task) -> pa.Table:
    kernels, recording, teams = kernels_of(task.job.engine), task.job.recording, task.leagues[0].world.teams
    metrics = [PERSISTENCE, *recording.metrics.values()]
    first_rows = list(accumulate((len(league.contests) for league in task.leagues), initial=0))
    rows = first_rows[-1]
    sums, fractions = np.zeros((2, rows, len(metrics), BATCHES), np.int64)
    units = np.zeros((rows, len(metrics)), np.int64)
    ranks = np.empty((2, rows, len(task.span) if recording.keep_seasons else 0, teams), np.uint8)

    club_places: dict[int, NDArray[np.int64]] = {}  # how often club c finished in place p, at c * teams + p
    totals_by_club: dict[int, Doubles] = {}
    rivals = [rival_numbers(league.world.strengths, recording.rivals) for league in task.leagues]

    def record(league: int, contest: int, block: range, seasons: Seasons) -> None:
        row, whole_numbers = first_rows[league] + contest, np.empty((len(metrics), len(block)), np.int64)
        for index, metric in enumerate(metrics):
            counts, units[row, index] = metric.count(seasons)
            if metric.fractional:
                counts, rest = np.divmod(counts.astype(float), 1)
                parts = np.rint(rest[None, : len(block)] * FRACTIONS_A_UNIT).astype(np.int64)
                kernels.add_in_turn(fractions[row, index : index + 1], block.start, parts)
            elif counts.dtype.kind == "f":
                raise TypeError(f"{metric.name} gives fractions, so it must be declared fractional")
            whole_numbers[index] = counts[: len(block)]
        kernels.add_in_turn(sums[row], block.start, whole_numbers)
        if (clubs := seasons.club_identities) is not None:
            finishes = (clubs * teams + seasons.places)[:, : len(block)]
            club_places[row] = club_places.get(row, 0) + np.bincount(finishes.ravel(), minlength=teams**2)
            format = task.leagues[league].contests[contest].format
            more = club_totals(seasons, format, rivals[league], len(block)).ravel()
            totals_by_club[row] = totals_by_club.get(row, 0) + more
        if recording.keep_seasons:
            where = slice(block.start - task.span.start, block.stop - task.span.start)
            ranks[:, row, where] = np.array([seasons.places.T, seasons.true_places.T])[:, : len(block)] + 1

    leagues = [(league.world, league.contests) for league in task.leagues]
    play_seasons(kernels, leagues, task.job.seed, task.span, record)

    columns = cell_columns(task.leagues)
    columns["first_season"] = np.full(rows, task.span.start)
    columns["seasons"] = np.full(rows, len(task.span))
    columns["batch_seasons"] = as_lists(np.tile(batch_sizes(task.span), (rows, 1)))
    for index, metric in enumerate(metrics):
        name, totals = metric.name, (sums[:, index] + fractions[:, index] / FRACTIONS_A_UNIT).sum(axis=1)
        means = totals / (np.maximum(units[:, index], 1) * len(task.span))
        columns[name] = pa.array(means, mask=units[:, index] == 0)
        columns[f"{name}_sums"], columns[f"{name}_unit"] = as_lists(sums[:, index]), units[:, index]
        if metric.fractional:
            columns[f"{name}_fractions"] = as_lists(fractions[:, index])
    columns["club_places"] = pa.array([club_places.get(row) for row in range(rows)], pa.list_(pa.int64()))
    columns["club_totals"] = pa.array([totals_by_club.get(row) for row in range(rows)], pa.list_(pa.float64()))
    if recording.keep_seasons:
        columns["final_ranks"], columns["true_ranks"] = as_lists(ranks[0]), as_lists(ranks[1])
    return pa.table(columns)
