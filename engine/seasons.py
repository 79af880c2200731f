"""Play blocks of seasons under many formats at once, and never the same match twice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from leaguesweep.engine.arrays import LANES, let_malloc_keep_large_blocks
from leaguesweep.engine.effort import play_with_effort
from leaguesweep.engine.formats.format import Contest, Stage
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.metrics import Seasons
from leaguesweep.engine.models.match_models import MatchModel
from leaguesweep.engine.models.teams import Teams
from leaguesweep.engine.models.world import World
from leaguesweep.engine.prospects import Prospects
from leaguesweep.engine.simulation import Simulation
from leaguesweep.engine.stages import StagePlan, plan_of, play_stage
from leaguesweep.engine.standings import Standings

# Enough seasons that Python's share of the time is small, unless their luck would fill the memory. It is an
# odd multiple of LANES, since rows that lie 4,096 bytes apart compete for the same lines of the cache.
MAX_BLOCK = 2080
PAIRS_A_BLOCK = 8_600_000  # of teams, in a cross table or a prospect
SWISS_PAIRS_A_BLOCK = 3_000_000  # pairing looks them up one by one, which is fast only in the cache
TEAM_DATES_A_BLOCK = 2_600_000  # with more, a block can pass the 64 MB that malloc keeps, and is paged in anew

# Called with a league's number, a contest's number in it, the numbers of the seasons, and the seasons.
Record = Callable[[int, int, range, Seasons], None]


@dataclass
class SameMatches:
    """Contests that play the same matches up to the end of a stage, by how they score that stage."""

    plan: StagePlan
    first_date: int
    points: Points
    scorings: "dict[tuple[Stage, Points], SameTable]" = field(default_factory=dict)


@dataclass
class SameTable:
    """Contests that have the same table so far: those that end here, by number, and the rest by what they play next."""

    finished: dict[int, Contest] = field(default_factory=dict)
    next_stages: dict[tuple[Stage, Points | None], SameMatches] = field(default_factory=dict)


# Contests play the same first stage if they have the same length, which sets any drift, and the same match model,
# and agree on overtime.
Trees = dict[tuple[int, MatchModel, bool], SameTable]


def share_work(contests: Sequence[Contest], world: World) -> Trees:
    trees: Trees = {}
    longest = max(contest.format.rounds for contest in contests)
    for number, contest in enumerate(contests):
        points, date = contest.points, 0
        calendar = contest.format.rounds if world.drifts else longest
        node = trees.setdefault((calendar, world.model.under(points), points.overtime_bonus > 0), SameTable())
        for stage in contest.format.stages:
            if (key := (stage.without_scoring, points if stage.follows_points else None)) not in node.next_stages:
                node.next_stages[key] = SameMatches(plan_of(stage.without_scoring), date, points)
            node = node.next_stages[key].scorings.setdefault((stage, points), SameTable())
            date += stage.rounds
        node.finished[number] = contest
    return trees


def play_tree(node: SameTable, simulation: Simulation, table: Standings | None) -> Iterator[tuple[int, Seasons]]:
    if table and node.finished:
        prospects = Prospects(table)
        for number, contest in node.finished.items():
            yield number, Seasons(simulation, table, contest.format.prizes, prospects)
    for alike in node.next_stages.values():
        source = simulation if table else simulation.seated_for(alike.plan.stage)
        played = play_stage(source, alike.plan, alike.first_date, table, alike.points)
        for (stage, points), rest in alike.scorings.items():
            yield from play_tree(rest, source, Standings(stage, points, played, table, source))


def contests_in(node: SameTable) -> Iterator[tuple[int, Contest]]:
    yield from node.finished.items()
    for alike in node.next_stages.values():
        for rest in alike.scorings.values():
            yield from contests_in(rest)


def play_apart(root: SameTable, simulation: Simulation) -> Iterator[tuple[int, Seasons]]:
    """Where effort rests on the table, the rules and the prizes bear on every match. So only luck is shared."""
    for number, contest in contests_in(root):
        seated = simulation.seated_for(contest.format.stages[0])
        table = play_with_effort(seated, contest)
        yield number, Seasons(seated, table, contest.format.prizes, Prospects(table))


def play_block(luck: Luck, leagues: dict[int, tuple[World, Trees]], block: range, record: Record) -> None:
    for league, (world, trees) in leagues.items():
        teams = Teams(world, luck)
        for (rounds, model, overtime), root in trees.items():
            simulation = Simulation(teams, rounds, model, overtime)
            for contest, seasons in (
                play_apart(root, simulation) if world.has_effort else play_tree(root, simulation, None)
            ):
                record(league, contest, block, seasons)


def blocks_of(span: range, teams: int, dates: int, pairs: int = PAIRS_A_BLOCK) -> Iterator[tuple[range, range]]:
    """Each block's seasons, and the same padded to whole lanes."""
    runs = min(MAX_BLOCK, pairs // teams**2, TEAM_DATES_A_BLOCK // (teams * dates)) // LANES
    size = max(runs - 1 + runs % 2, 1) * LANES
    for start in range(0, len(span), size):
        block = span[start : start + size]
        yield block, range(block.start, block.stop + -len(block) % LANES)


def play_seasons(
    kernels: Kernels, leagues: Sequence[tuple[World, Sequence[Contest]]], seed: int, span: range, record: Record
) -> None:
    """Play each league's contests, and `record` them block by block.

    A block is padded to whole lanes: only its first `len(season numbers)` seasons count. Each block is gone
    before the next is drawn, so that they take turns in the same cached memory.
    """
    let_malloc_keep_large_blocks()
    trees: dict[object, Trees] = {}
    by_luck: dict[object, dict[int, tuple[World, Trees]]] = {}
    for league, (world, contests) in enumerate(leagues):
        if (key := (id(contests), world.model, world.drifts)) not in trees:
            trees[key] = share_work(contests, world)
        by_luck.setdefault(world.luck_key, {})[league] = world, trees[key]
    for sharing in by_luck.values():
        calendars = {rounds for _, own in sharing.values() for rounds, *_ in own}
        world, _ = next(iter(sharing.values()))
        formats = (contest.format for league in sharing for contest in leagues[league][1])
        has_swiss = any(stage.follows_points for format in formats for stage in format.stages)
        pairs = SWISS_PAIRS_A_BLOCK if has_swiss else PAIRS_A_BLOCK
        for block, padded in blocks_of(span, world.clubs_drawn, max(calendars), pairs):
            play_block(world.draw_luck(kernels, seed, padded, calendars), sharing, block, record)
