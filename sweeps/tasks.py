"""Cut the seasons that are still to play into tasks of about equal cost."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.kernels import Engine
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.engine.models.world import World
from leaguesweep.engine.seasons import MAX_BLOCK
from leaguesweep.sweeps.cells import League, Recording, Sweep

# Nanoseconds on one core of a Zen 3 processor.
LUCK_A_TEAM_DATE = 2.2
FIRST_STAGE_MATCH = 3.6
LATER_MATCH, SWISS_MATCH = 20, 60
IDLE_MATCH, OWN_MODEL_MATCH = 15, 12
TIE_BREAK_A_MATCH = 0.4
RANKING_A_PAIR = 2.0
SUSPENSE_A_PAIR = 60
METRICS_A_SEASON, KEEPING_A_SEASON = 30, 100
PYTHON_A_CELL = 250_000
NUMPY_SLOWDOWN = 40

MAX_CELLS_A_TASK = 500
MAX_KEPT_BYTES_A_TASK = 64_000_000


@dataclass(frozen=True)
class Job:
    """What the tasks of a run have in common."""

    seed: int
    engine: Engine
    recording: Recording


@dataclass(frozen=True)
class Work:
    """Some seasons of some cells."""

    league: League
    span: range


@dataclass(frozen=True)
class Task:
    """Its leagues are of one model and size, and become one part."""

    job: Job
    leagues: tuple[League, ...]
    span: range
    seconds: float


def whole_work(sweep: Sweep) -> list[Work]:
    return [Work(league, range(sweep.file.seasons)) for league in sweep.leagues]


def season_seconds(contests: Sequence[Contest], world: World, job: Job) -> float:
    """An estimate of one season's time, given that contests share what they can."""
    suspense = any(metric.kind == "suspense" for metric in job.recording.metrics.values())
    teams, first_stages, longest, total = world.teams, set(), 0, 0.0
    own_play = 0 if world.model.name in MODELS else OWN_MODEL_MATCH
    for contest in contests:
        format = contest.format
        rounds, first = format.rounds, format.stages[0].groups[0].matches
        first_stages.add((rounds, first, world.model.under(contest.points)))
        total += format.matches * (own_play + (IDLE_MATCH if world.has_effort else 0))
        total += sum(stage.matches for stage in format.stages if stage.follows_points) * SWISS_MATCH
        longest = max(longest, rounds)
        total += (format.matches - first) * LATER_MATCH + first * TIE_BREAK_A_MATCH * len(format.stages)
        total += teams**2 * (RANKING_A_PAIR * len(format.stages) + (SUSPENSE_A_PAIR if suspense else 0))
    total += len(contests) * (METRICS_A_SEASON + (KEEPING_A_SEASON if job.recording.keep_seasons else 0))
    total += longest * teams * LUCK_A_TEAM_DATE + sum(matches for _, matches, _ in first_stages) * FIRST_STAGE_MATCH
    return total * 1e-9 * (NUMPY_SLOWDOWN if job.engine == "numpy" else 1)


def costs(works: Sequence[Work], job: Job) -> list[float]:
    """Estimated seconds on one core."""
    rates: dict[object, float] = {}
    seconds = []
    for work in works:
        contests, world = work.league.contests, work.league.world
        if (alike := (id(contests), world.model, world.has_effort)) not in rates:
            rates[alike] = season_seconds(contests, world, job)
        seconds.append(rates[alike] * len(work.span) + len(contests) * PYTHON_A_CELL * 1e-9)
    return seconds


def kept_bytes(work: Work, job: Job) -> int:
    return work.league.kept_bytes(len(work.span)) if job.recording.keep_seasons else 0


def pieces(work: Work, seconds: float, job: Job, target: float) -> Iterator[tuple[Work, float]]:
    """Split by seasons, and by cells only where there are very many, since cells together share matches."""
    world, contests = work.league.world, work.league.contests
    for start in range(0, len(contests), MAX_CELLS_A_TASK):
        some = Work(League(world, contests[start : start + MAX_CELLS_A_TASK]), work.span)
        share = seconds * len(some.league.contests) / len(contests)
        overhead = len(some.league.contests) * PYTHON_A_CELL * 1e-9  # every piece pays it again
        count = max(
            round(share / max(target, 8 * overhead)), math.ceil(kept_bytes(some, job) / MAX_KEPT_BYTES_A_TASK), 1
        )
        unit = MAX_BLOCK if len(work.span) >= count * MAX_BLOCK else 32
        cuts = sorted({len(work.span) * k // count // unit * unit for k in range(count)} | {len(work.span)})
        for first, stop in pairwise(cuts):
            yield Work(some.league, work.span[first:stop]), share * (stop - first) / len(work.span)


def cut_tasks(works: Sequence[Work], seconds: Iterable[float], job: Job, target: float) -> Iterator[Task]:
    """Tasks of about `target` seconds, setting by setting, so that a half-finished run has whole settings."""
    packed: list[Work] = []
    total, cells, size = 0.0, 0, 0

    def task() -> Task:
        return Task(job, tuple(work.league for work in packed), packed[0].span, total)

    def kind(work: Work) -> object:
        return work.span, work.league.world.model.name, work.league.world.teams

    for work, work_seconds in zip(works, seconds, strict=True):
        for piece, cost in pieces(work, work_seconds, job, target):
            more_cells, more_size = len(piece.league.contests), kept_bytes(piece, job)
            full = total + cost > target or cells + more_cells > MAX_CELLS_A_TASK
            if packed and (full or size + more_size > MAX_KEPT_BYTES_A_TASK or kind(piece) != kind(packed[0])):
                yield task()
                packed, total, cells, size = [], 0.0, 0, 0
            packed.append(piece)
            total, cells, size = total + cost, cells + more_cells, size + more_size
    if packed:
        yield task()
