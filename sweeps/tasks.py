"""Cut the seasons that are still to play into tasks of about equal cost."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.kernels import Engine
from leaguesweep.engine.models.match_models import MODELS
from leaguesweep.engine.models.world import World
from leaguesweep.engine.seasons import MAX_BLOCK
from leaguesweep.sweeps.cells import League, Recording, Sweep

# Nanoseconds on one core of a Zen 3 processor.
LUCK_A_TEAM_DATE = 1.4
FIRST_STAGE_MATCH = 3.0
LATER_MATCH, SWISS_MATCH = 9, 60
IDLE_MATCH, OWN_MODEL_MATCH = 10, 8
TIE_BREAK_A_MATCH = 0.1
RANKING_A_PAIR = 0.5
SUSPENSE_A_PAIR = 12
METRICS_A_SEASON, KEEPING_A_SEASON = 40, 100
PYTHON_A_CELL = 250_000
NUMPY_SLOWDOWN = 40

MAX_CELLS_A_TASK = 500
# More would save little luck, and each cell would be stored in more pieces.
SETTINGS_A_BUNDLE, CELLS_A_BUNDLE = 4, 256
FEWEST_BUNDLES = 8  # so that an interrupted run has finished some settings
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


def kept_bytes(works: Iterable[Work], job: Job) -> int:
    return sum(work.league.kept_bytes(len(work.span)) for work in works) if job.recording.keep_seasons else 0


def bundles(works: Sequence[Work], seconds: Iterable[float]) -> Iterator[tuple[list[Work], float]]:
    """Cells that are played together, with their seconds. A setting's share matches, and a few settings share luck."""

    def luck(entry: tuple[Work, float]) -> object:
        return entry[0].span, entry[0].league.world.model.name, entry[0].league.world.luck_key

    most = min(max(len(works) // FEWEST_BUNDLES, 1), SETTINGS_A_BUNDLE)
    for _, alike in groupby(zip(works, seconds, strict=True), luck):
        bundle: list[Work] = []
        total = 0.0
        for work, cost in alike:
            world, contests = work.league.world, work.league.contests
            for start in range(0, len(contests), MAX_CELLS_A_TASK):
                some = Work(League(world, contests[start : start + MAX_CELLS_A_TASK]), work.span)
                if bundle and (len(bundle) == most or cells_in([*bundle, some]) > CELLS_A_BUNDLE):
                    yield bundle, total
                    bundle, total = [], 0.0
                bundle.append(some)
                total += cost * len(some.league.contests) / len(contests)
        yield bundle, total


def cells_in(works: Iterable[Work]) -> int:
    return sum(len(work.league.contests) for work in works)


def pieces(bundle: list[Work], seconds: float, job: Job, target: float) -> Iterator[tuple[list[Work], float]]:
    """Split by seasons."""
    span, overhead = bundle[0].span, cells_in(bundle) * PYTHON_A_CELL * 1e-9  # every piece pays it again
    count = max(
        round(seconds / max(target, 8 * overhead)), math.ceil(kept_bytes(bundle, job) / MAX_KEPT_BYTES_A_TASK), 1
    )
    unit = MAX_BLOCK if len(span) >= count * MAX_BLOCK else 32
    cuts = sorted({len(span) * k // count // unit * unit for k in range(count)} | {len(span)})
    for first, stop in pairwise(cuts):
        yield [Work(work.league, span[first:stop]) for work in bundle], seconds * (stop - first) / len(span)


def cut_tasks(works: Sequence[Work], seconds: Iterable[float], job: Job, target: float) -> Iterator[Task]:
    """Tasks of about `target` seconds, bundle by bundle, so that a half-finished run has whole settings."""
    packed: list[Work] = []
    total, cells, size = 0.0, 0, 0

    def task() -> Task:
        return Task(job, tuple(work.league for work in packed), packed[0].span, total)

    def kind(work: Work) -> object:
        return work.span, work.league.world.model.name, work.league.world.teams

    for bundle in bundles(works, seconds):
        for piece, cost in pieces(*bundle, job, target):
            more_cells, more_size = cells_in(piece), kept_bytes(piece, job)
            full = total + cost > target or cells + more_cells > MAX_CELLS_A_TASK
            if packed and (full or size + more_size > MAX_KEPT_BYTES_A_TASK or kind(piece[0]) != kind(packed[0])):
                yield task()
                packed, total, cells, size = [], 0.0, 0, 0
            packed += piece
            total, cells, size = total + cost, cells + more_cells, size + more_size
    if packed:
        yield task()
