"""List the formats that a search may choose from.

A candidate is some round robins; then perhaps a split into two or three groups; then perhaps a second split
that cuts one or both of two groups in two; then perhaps a play-off. Each is built once, in one way.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats import (
    MAX_LEGS,
    PAPER_TIE_BREAKS,
    POINT,
    Format,
    Group,
    Knockout,
    Points,
    Prizes,
    Stage,
    Tie,
    TieBreak,
    sized,
)
from leaguesweep.engine.notation import write_stages
from leaguesweep.engine.seasons import Contest
from leaguesweep.sweeps.search_table import SearchTable

MAX_CANDIDATES = 100_000
MAX_SHAPES = 400_000  # looked at, whether or not they meet the limits
GROUP_LEGS = range(1, 5)
CARRIES = (Fraction(1), Fraction(1, 2), Fraction(0))
PLAY_OFF_SIZES = (2, 4)
WIN_POINTS = (2 * POINT, 3 * POINT)
TIE_BREAKS = {
    "head-to-head": PAPER_TIE_BREAKS,
    "goal difference": (TieBreak("goal_difference"), TieBreak("goals"), *PAPER_TIE_BREAKS),
    "wins": (TieBreak("wins"), *PAPER_TIE_BREAKS),
}

Sizes = tuple[int, ...]
Shape = tuple[Stage, ...]


@dataclass(frozen=True)
class Scoring:
    """Tie-breaks for the first stage and for later ones. `label` names them, unless they are the paper's."""

    label: str
    first: tuple[TieBreak, ...]
    later: tuple[TieBreak, ...]
    points: Points


@dataclass(frozen=True)
class Candidate:
    """`shape` numbers its structure: those that share one differ in scoring only."""

    contest: Contest
    shape: int
    baseline_scoring: bool


def too_many() -> InputError:
    return InputError(
        f"more than {MAX_CANDIDATES:,} formats are within reach. Raise min_group, or lower max_splits or max_rounds"
    )


def cuts(teams: int, groups: int, smallest: int) -> Iterator[Sizes]:
    for borders in combinations(range(smallest, teams - smallest + 1), groups - 1):
        sizes = tuple(stop - start for start, stop in pairwise((0, *borders, teams)))
        if min(sizes) >= smallest:
            yield sizes


@cache
def split_stages(sizes: Sizes, free: bool) -> list[Stage]:
    """Each group has its own legs if `free`. Else all play alike, or each as many legs as fit the longest."""
    lengths = [Group(size, 1).rounds for size in sizes]
    if free:
        legs = list(product(GROUP_LEGS, repeat=len(sizes)))
    else:
        filled = (tuple(min(k * max(lengths) // length, GROUP_LEGS[-1]) for length in lengths) for k in GROUP_LEGS)
        legs = list(dict.fromkeys([*((k,) * len(sizes) for k in GROUP_LEGS), *filled]))
    return [Stage(tuple(map(Group, sizes, choice))) for choice in legs]


def splits(teams: int, rounds: int, limits: SearchTable) -> Iterator[Shape]:
    """The later league stages that fit into so many rounds."""
    smallest = limits.min_group or max(3, teams // 4)
    yield ()
    for groups in (2, 3) if limits.max_splits and rounds >= smallest - 1 else ():
        for sizes in cuts(teams, groups, smallest):
            yield from ((stage,) for stage in split_stages(sizes, groups == 2) if stage.rounds <= rounds)
            if groups > 2 or limits.max_splits < 2:
                continue
            for stage in (stage for stage in split_stages(sizes, False) if stage.rounds < rounds):
                for upper, lower in product(*([(size,), *cuts(size, 2, smallest)] for size in sizes)):
                    finer = split_stages(upper + lower, False) if upper + lower != sizes else []
                    yield from ((stage, last) for last in finer if stage.rounds + last.rounds <= rounds)


def play_offs(teams: int, limits: SearchTable, goals: bool) -> list[Shape]:
    ties = [Tie(1), Tie(2)] if goals else [Tie(1, "penalties")]
    sizes = [size for size in PLAY_OFF_SIZES if size < teams and limits.play_offs]
    knockouts = (Group(size, knockout=Knockout(tie, tie)) for size, tie in product(sizes, ties))
    return [(), *((Stage((group, Group(teams - group.size))),) for group in knockouts)]


@cache
def carrying(stage: Stage, carry: Fraction) -> Stage:
    return Stage(tuple(replace(group, carry=carry) for group in stage.groups))


def shapes(teams: int, limits: SearchTable, goals: bool) -> Iterator[Shape]:
    endings, looked_at = play_offs(teams, limits, goals), 0
    for legs in range(1, min(limits.max_rounds // Group(teams, 1).rounds, MAX_LEGS) + 1):
        first = Stage((Group(teams, legs),))
        middles = splits(teams, limits.max_rounds - first.rounds, limits)
        for later, ending in ((middle, ending) for middle in middles for ending in endings):
            if (looked_at := looked_at + 1) * len(CARRIES) > MAX_SHAPES:
                raise too_many()
            if not limits.admits((first, *later, *ending)):
                continue
            for carry in CARRIES if later else CARRIES[:1]:
                yield (first, *(carrying(stage, carry) for stage in later), *ending)


def scorings(baseline: Contest, limits: SearchTable, goals: bool) -> list[Scoring]:
    """The baseline's own comes first."""
    leagues = [stage.tie_breaks for stage in baseline.format.stages if any(group.legs for group in stage.groups)]
    first, later = (leagues * 2 or [PAPER_TIE_BREAKS] * 2)[:2]
    own = "" if first == later == PAPER_TIE_BREAKS else f"tie-breaks of {baseline.format.name}"
    found = {(first, later, baseline.points): own}
    if limits.vary:
        points = [
            baseline.points,
            *(replace(baseline.points, win=win) for win in WIN_POINTS if win >= baseline.points.draw),
        ]
        for worth in points:
            found.setdefault((first, later, worth), own)
            for label, rules in TIE_BREAKS.items():
                if goals or label != "goal difference":
                    found.setdefault((rules, rules, worth), "" if rules == PAPER_TIE_BREAKS else f"ties by {label}")
    return [Scoring(label, *rules) for rules, label in found.items()]


@cache
def as_written(stage: Stage, first: bool) -> Stage:
    """Without the sizes that the notation would fill in by itself."""
    groups = stage.groups
    if groups[0].knockout:
        return Stage((groups[0], Group()))
    even = first or len({group.size for group in groups}) == 1
    return Stage(tuple(replace(group, size=0) for group in groups)) if even else stage


@cache
def with_tie_breaks(stage: Stage, rules: tuple[TieBreak, ...]) -> Stage:
    return stage if stage.groups[0].knockout else Stage(stage.groups, rules)


def contest_of(shape: Shape, scoring: Scoring, prizes: Prizes, goals: bool) -> Contest:
    notation = write_stages(tuple(as_written(stage, not number) for number, stage in enumerate(shape)))
    unusual = (scoring.points.draw, scoring.points.loss) != (Points.draw, Points.loss)
    remarks = [scoring.label, "penalties" * (not goals and bool(shape[-1].groups[0].knockout)), "own points" * unusual]
    name = f"{notation} ({', '.join(filter(None, remarks))})" if any(remarks) else notation
    if unusual:
        name = f"{name[:-1]}, {scoring.points.win / POINT:g} a win)"
    stages = tuple(
        with_tie_breaks(stage, scoring.later if number else scoring.first) for number, stage in enumerate(shape)
    )
    return Contest(Format(name, stages, points=scoring.points if unusual else None, prizes=prizes), scoring.points)


def candidates(baseline: Contest, limits: SearchTable, goals: bool) -> list[Candidate]:
    """The baseline is among them, under its own name, if it is one of these formats."""
    teams, ways, found = baseline.format.stages[0].groups[0].size, scorings(baseline, limits, goals), []
    every_shape = []
    for shape in shapes(teams, limits, goals):
        every_shape.append(shape)
        if len(every_shape) * len(ways) > MAX_CANDIDATES:
            raise too_many()
    own = sized(baseline.format, teams).stages, baseline.points
    for (number, shape), scoring in product(enumerate(every_shape), ways):
        contest = contest_of(shape, scoring, baseline.format.prizes, goals)
        is_baseline = (contest.format.stages, contest.points) == own
        found.append(Candidate(baseline if is_baseline else contest, number, scoring is ways[0]))
    if not found:
        shortest = Group(teams, 1)
        raise InputError(
            f"no format meets these limits. One round robin of {teams} teams takes {shortest.rounds} rounds and "
            f"{shortest.matches} matches"
            + (", and equal home matches need two" if limits.equal_home and teams % 2 == 0 else "")
        )
    return found
