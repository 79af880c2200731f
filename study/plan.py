"""How large a sweep is, before it runs."""

import math
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Literal

import polars as pl

from leaguesweep.analysis.sums import Sums
from leaguesweep.engine.kernels import Engine
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import ClubsLike, FormatLike, Metrics, Names, SweepLike, Wholes, from_here, plain
from leaguesweep.study.display import Displayed
from leaguesweep.study.execution import RAY_FROM_SECONDS, check_options
from leaguesweep.study.precision import joined, settings_of, shortfall
from leaguesweep.study.search.procedure import candidates_of
from leaguesweep.study.search.race import CHECKPOINTS
from leaguesweep.study.sweep_arguments import sweep_from
from leaguesweep.sweeps.cells import League, Sweep
from leaguesweep.sweeps.checkpoints import FIRST_CHECKPOINT, checkpoints
from leaguesweep.sweeps.cores import usable_cores
from leaguesweep.sweeps.executors import Threads, as_they_are, play
from leaguesweep.sweeps.overrides import Keys
from leaguesweep.sweeps.tasks import Job, Work, costs, kept_bytes, whole_work

START_SECONDS, RAY_START_SECONDS = 2, 4  # the first includes the analysis of a small sweep
ANALYSIS_SECONDS_A_CELL, ANALYSIS_SECONDS_A_KEPT_SEASON = 0.001, 5e-7
PILOT_LEAGUES = 25


@dataclass(frozen=True)
class Plan(Displayed):
    """How large a sweep is.

    Attributes:
        sweep: Its name.
        settings: The combinations of all grid keys but the format.
        cells: Each format in each setting.
        seasons: Over all cells.
        matches: Over all cells.
        workers: The cores that `seconds` is for.
        seconds: The estimated wall time.
        kept_bytes: The size of the kept seasons, before compression.
        notes: What else a user should know.
    """

    sweep: str
    settings: int
    cells: int
    seasons: int
    matches: int
    workers: int
    seconds: float
    kept_bytes: int
    notes: tuple[str, ...]

    def _tables(self) -> dict[str, pl.DataFrame]:
        return {"Plan": pl.DataFrame([asdict(self)]).drop("notes")}

    def _notes(self) -> list[str]:
        return list(self.notes)


def pilot_works(sweep: Sweep, job: Job) -> tuple[list[Work], float, float]:
    """Play some leagues to the first checkpoint. Gives their work to the end, its share, and the pace.

    The pace is measured time over estimated time. Errors fall with the root of the seasons.
    """
    sample, works = sweep.leagues[:: -(-len(sweep.leagues) // PILOT_LEAGUES)], []
    first = [Work(league, range(min(FIRST_CHECKPOINT, sweep.file.seasons))) for league in sample]
    list(play([Work(sample[0], range(2))], job, lambda seconds: Threads(1), as_they_are))  # loads the kernels
    sums, started = Sums(job.recording.metrics.values()), time.perf_counter()
    sums.add(play(first, job, lambda seconds: Threads(1), as_they_are), sweep.cell_ids)
    pace = (time.perf_counter() - started) / sum(costs(first, job))
    for league in sample:
        by_stop: dict[int, list[League]] = {}
        for setting in settings_of(league):
            needed = (
                len(first[0].span) * shortfall(sums, setting, sweep.file) ** 2 if sweep.file.precision else math.inf
            )
            stop = next(
                (seasons for seasons in checkpoints(sweep.file.seasons) if seasons >= needed), sweep.file.seasons
            )
            by_stop.setdefault(stop, []).append(setting)
        works += [Work(joined(settings)[0], range(stop)) for stop, settings in by_stop.items()]
    return works, sum(len(league.contests) for league in sample) / sweep.cells, pace


@checks_arguments
def plan(
    sweep: SweepLike,
    *,
    pilot: bool = False,
    format: FormatLike | Iterable[FormatLike] | None = None,
    seasons: int | None = None,
    seed: int | None = None,
    metrics: Metrics | None = None,
    top_places: int | None = None,
    bottom_places: int | None = None,
    prize_places: Wholes | None = None,
    precision: float | str | Mapping[str, float] | None = None,
    precision_of: Literal["means", "differences"] | None = None,
    keep_seasons: bool | None = None,
    rival: Names | None = None,
    baseline: FormatLike | None = None,
    round_robins: bool | None = None,
    grid: Keys | Iterable[Keys] | None = None,
    formats: Mapping[str, Keys] | None = None,
    clubs: Mapping[str, ClubsLike] | None = None,
    search: Keys | None = None,
    workers: int | None = None,
    engine: Engine = "numba",
) -> Plan:
    """Check a sweep, and give its size and estimated time, without running it.

    The keywords from `seasons` to `search` replace the sweep's own keys.

    Args:
        sweep: A bundled sweep's name, a sweep file, a dict of what one would hold, or a `Calibration`.
        pilot: First play a few seasons, to measure this machine and to see what a precision takes.
        format: Play these formats, in all the sweep's settings.
        seasons: For each cell. With `precision`, the cap.
        seed: Of the random stream.
        metrics: Those beyond the paper's three, or "all". Your own is a function, or named like "mine.py:upsets".
        top_places: How many places lead to Europe.
        bottom_places: How many go down.
        prize_places: Every place that is worth more than the next.
        precision: Play until 95% half-widths are this small: a number for Kendall's tau, or one for each metric.
        precision_of: Whether that is of "means" or of "differences".
        keep_seasons: Also store each season's final and true ranks.
        rival: A named club, or several, with which each club's meetings are counted.
        baseline: With over 32 formats, the one that `differences` sets each against.
        round_robins: Add the shorter and the longer round robin next to each format.
        grid: A whole `[grid]` table, or several.
        formats: Format tables, by name.
        clubs: Clubs tables or `Ratings`, by name.
        search: A whole `[search]` table.
        workers: The cores to estimate the time for. By default all.
        engine: The compiled kernels, or their plain NumPy twins.

    Returns:
        The sizes and the time.

    Raises:
        InputError: The sweep cannot be used.
    """
    check_options(workers, engine)
    loaded = sweep_from(
        sweep,
        None if format is None else {"grid": {"format": from_here(format)}},
        seasons=seasons,
        seed=seed,
        metrics=metrics,
        top_places=top_places,
        bottom_places=bottom_places,
        prize_places=prize_places,
        precision=precision,
        precision_of=precision_of,
        keep_seasons=keep_seasons,
        rival=rival,
        baseline=from_here(baseline),
        round_robins=round_robins,
        grid=grid,
        formats=formats,
        clubs=clubs,
        search=search,
    )
    job, works, notes = Job(loaded.file.seed, engine, loaded.recording), whole_work(loaded), list(loaded.notes)
    workers, share, pace = plain(workers) or usable_cores(), 1.0, 1.0
    settings = sum(len({contest.points.win for contest in league.contests}) for league in loaded.leagues)
    if loaded.file.search:
        contests = tuple(candidate.contest for candidate in candidates_of(loaded))
        works = [Work(League(league.world, contests), range(CHECKPOINTS[0])) for league in loaded.leagues]
        notes.append(
            f"This is the first stretch of a race of {len(contests):,} formats. The rest depends on how close they are."
        )
    elif pilot:
        works, share, pace = pilot_works(loaded, job)
        if loaded.file.precision and any(work.span.stop == loaded.file.seasons for work in works):
            notes.append(f"Some settings would reach the cap of {loaded.file.seasons:,} seasons.")
    elif loaded.file.precision:
        notes.append("This is the most that it can take. `plan --pilot` estimates what the precision needs.")

    alike = {id(work.league.contests): work.league.contests for work in works}
    matches = {key: sum(contest.format.matches for contest in contests) for key, contests in alike.items()}
    cells = round(sum(len(work.league.contests) for work in works) / share)
    playing = sum(costs(works, job)) * pace / share
    overhead = (
        START_SECONDS + ANALYSIS_SECONDS_A_CELL * cells + (RAY_START_SECONDS if playing >= RAY_FROM_SECONDS else 0)
    )
    seasons_in_all = round(sum(len(work.league.contests) * len(work.span) for work in works) / share)
    if loaded.file.keep_seasons:
        overhead += ANALYSIS_SECONDS_A_KEPT_SEASON * seasons_in_all
    return Plan(
        sweep=loaded.name,
        settings=settings,
        cells=cells,
        seasons=seasons_in_all,
        matches=round(sum(matches[id(work.league.contests)] * len(work.span) for work in works) / share),
        workers=workers,
        seconds=round(playing / workers + overhead, 1),
        kept_bytes=round(kept_bytes(works, job) / share),
        notes=tuple(notes),
    )
