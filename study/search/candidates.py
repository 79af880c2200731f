"""List the formats that a search may choose from.

A candidate is some round robins or, where none fits, a league phase or Swiss rounds; then perhaps a split into two or
three groups; then perhaps a second split that cuts one or both of two groups in two; then perhaps a play-off. Each is
built once, in one way.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Contest, Format, Group, Stage, sized
from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.notation import usual_tie_breaks, write_stages
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.formats.tie_breaks import PAPER_TIE_BREAKS, ByRule, TieBreak
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.sweeps.baselines import first_stages
from leaguesweep.sweeps.spec.search_table import SearchTable

MAX_CANDIDATES = 100_000
MAX_SHAPES = 400_000  # looked at, whether or not they meet the limits
GROUP_LEGS = range(1, 5)
CARRIES = (Fraction(1), Fraction(1, 2), Fraction(0))
PLAY_OFF_SIZES = (2, 4)
WIN_POINTS = (2 * POINT, 3 * POINT)
TIE_BREAKS = {
    "head-to-head": PAPER_TIE_BREAKS,
    "goal difference": (ByRule("goal_difference"), ByRule("goals"), *PAPER_TIE_BREAKS),
    "wins": (ByRule("wins"), *PAPER_TIE_BREAKS),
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

    @property
    def has_own_points(self) -> bool:
        return self.points != Points(self.points.win)


@dataclass(frozen=True)
class Candidate:
    """`shape` numbers its structure: those that share one differ in scoring only.

    It is `in_notation` if its name alone says all of it.
    """

    contest: Contest
    shape: int
    baseline_scoring: bool
    in_notation: bool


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
    lengths = [RoundRobin().rounds(size) for size in sizes]
    if free:
        legs = list(product(GROUP_LEGS, repeat=len(sizes)))
    else:
        filled = (tuple(min(k * max(lengths) // length, GROUP_LEGS[-1]) for length in lengths) for k in GROUP_LEGS)
        legs = list(dict.fromkeys([*((k,) * len(sizes) for k in GROUP_LEGS), *filled]))
    return [Stage(tuple(map(Group, sizes, map(RoundRobin, choice)))) for choice in legs]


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
    knockouts = (Group(size, Knockout(tie, tie)) for size, tie in product(sizes, ties))
    return [(), *((Stage((group, Group(teams - group.size))),) for group in knockouts)]


@cache
def carrying(stage: Stage, carry: Fraction) -> Stage:
    return Stage(tuple(replace(group, carry=carry) for group in stage.groups))


def shapes(teams: int, limits: SearchTable, goals: bool) -> Iterator[Shape]:
    endings, looked_at = play_offs(teams, limits, goals), 0
    for first in first_stages(teams, limits):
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
    leagues = [
        PAPER_TIE_BREAKS if stage.tie_breaks == usual_tie_breaks(stage.groups) else stage.tie_breaks
        for stage in baseline.format.stages
        if stage.is_for_points
    ]
    first = leagues[0] if leagues else PAPER_TIE_BREAKS
    later = leagues[1] if len(leagues) > 1 else first
    own = "" if first == later == PAPER_TIE_BREAKS else f"tie-breaks of {baseline.format.name}"
    found = {(first, later, baseline.points): own}
    if limits.vary:
        level_at_best = baseline.points.draw + baseline.points.overtime_bonus
        points = [
            baseline.points,
            *(replace(baseline.points, win=win) for win in WIN_POINTS if win >= level_at_best),
        ]
        for worth in points:
            found.setdefault((first, later, worth), own)
            for label, rules in TIE_BREAKS.items():
                if goals or not any(rule.goal_rules for rule in rules):
                    found.setdefault((rules, rules, worth), "" if rules == PAPER_TIE_BREAKS else f"ties by {label}")
    return [Scoring(label, *rules) for rules, label in found.items()]


@cache
def as_written(stage: Stage, first: bool) -> Stage:
    """Without the sizes that the notation would fill in by itself."""
    groups = stage.groups
    if not stage.is_for_points:
        return Stage((groups[0], Group()))
    even = first or len({group.size for group in groups}) == 1
    return Stage(tuple(replace(group, size=0) for group in groups)) if even else stage


@cache
def with_tie_breaks(stage: Stage, rules: tuple[TieBreak, ...]) -> Stage:
    """The paper's stand for those that the notation gives the stage."""
    return Stage(stage.groups, rules) if stage.is_for_points and rules != PAPER_TIE_BREAKS else stage


def remarks_on(shape: Shape, scoring: Scoring, goals: bool) -> list[str]:
    """What the notation leaves out."""
    remarks = [scoring.label] if scoring.label else []
    if not goals and not shape[-1].is_for_points:
        remarks.append("penalties")
    if scoring.has_own_points:
        remarks += ["own points", f"{scoring.points.win / POINT:g} a win"]
    return remarks


def contest_of(shape: Shape, scoring: Scoring, prizes: Prizes, remarks: list[str]) -> Contest:
    notation = write_stages(tuple(as_written(stage, first=number == 0) for number, stage in enumerate(shape)))
    name = f"{notation} ({', '.join(remarks)})" if remarks else notation
    stages = tuple(
        with_tie_breaks(stage, scoring.later if number else scoring.first) for number, stage in enumerate(shape)
    )
    return Contest(
        Format(name, stages, points=scoring.points if scoring.has_own_points else None, prizes=prizes), scoring.points
    )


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
        remarks = remarks_on(shape, scoring, goals)
        contest = contest_of(shape, scoring, baseline.format.prizes, remarks)
        is_baseline = (contest.format.stages, contest.points) == own
        found.append(Candidate(baseline if is_baseline else contest, number, scoring is ways[0], not remarks))
    if not found:
        least = "2LP, the least with equal home matches," if limits.equal_home else "One round"
        raise InputError(f"no format meets these limits. {least} takes {(1 + limits.equal_home) * teams // 2} matches")
    return found
