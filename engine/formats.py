"""A league format, as data: stages, their groups, what carries over, and how ties are broken."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal

from leaguesweep.engine.errors import InputError

MAX_TEAMS = 128
MAX_LEGS = 100
MAX_STAGES = 20
MAX_ROUNDS = 26_000  # two stages of 100 legs among 128 teams
POINT = 100  # points are whole hundredths, so that sums are exact

Rounding = Literal["up", "down"]
LevelTie = Literal["extra_time", "penalties", "seed"]
Measure = Literal["points", "goal_difference", "goals", "away_goals", "wins", "away_wins"]
Rule = Literal[Measure, "head_to_head", "rank", "rounding"]
GOAL_MEASURES = frozenset({"goal_difference", "goals", "away_goals"})


@dataclass(frozen=True)
class Points:
    """In hundredths."""

    win: int = 3 * POINT
    draw: int = POINT
    loss: int = 0


@dataclass(frozen=True)
class Prizes:
    """How many places lead to Europe, and to relegation. `places` lists every line that is played for."""

    top: int = 3
    bottom: int = 2
    places: tuple[int, ...] = ()

    def within(self, teams: int) -> "Prizes":
        return Prizes(min(self.top, teams - 1), min(self.bottom, teams - 1), self.places)

    def lines(self, teams: int) -> list[int]:
        """The places, from 1, that are worth more than the next: by default the title, the top and survival."""
        return sorted({place for place in self.places or (1, self.top, teams - self.bottom) if place < teams})


@dataclass(frozen=True)
class TieBreak:
    """`stage` counts from 0; without it, all matches so far count. `by` and `reapply` are head-to-head's."""

    rule: Rule
    stage: int | None = None
    by: tuple[Measure, ...] = ()
    reapply: bool = False


PAPER_TIE_BREAKS = (TieBreak("head_to_head", by=("points",)),)


@dataclass(frozen=True)
class Tie:
    """How two teams meet in a knockout."""

    legs: int = 1
    level: LevelTie = "extra_time"


@dataclass(frozen=True)
class Knockout:
    tie: Tie = Tie()
    final: Tie = Tie()
    reseed: bool = False

    def ties(self, size: int) -> list[Tie]:
        """One for each knockout round."""
        return [self.tie] * ((size - 1).bit_length() - 1) + [self.final]


@dataclass(frozen=True)
class Group:
    """Neighbouring places that play a round robin, a knockout or, with neither, nothing.

    Groups without a size share the places that the others leave.
    """

    size: int = 0
    legs: int = 0
    knockout: Knockout | None = None
    carry: Fraction = Fraction(1)
    rounding: Rounding = "up"

    @cached_property
    def rounds(self) -> int:
        if self.knockout:
            return sum(tie.legs for tie in self.knockout.ties(self.size))
        return self.legs * (self.size - 1 + self.size % 2)

    @cached_property
    def matches(self) -> int:
        if self.knockout:
            return (self.size - 2) * self.knockout.tie.legs + self.knockout.final.legs
        return self.legs * self.size * (self.size - 1) // 2


@dataclass(frozen=True)
class Stage:
    """Its groups run down the table, and nobody finishes the stage above a team of a higher group."""

    groups: tuple[Group, ...]
    tie_breaks: tuple[TieBreak, ...] = PAPER_TIE_BREAKS

    @cached_property
    def rounds(self) -> int:
        return max(group.rounds for group in self.groups)

    @cached_property
    def matches(self) -> int:
        return sum(group.matches for group in self.groups)

    @cached_property
    def placed_groups(self) -> list[tuple[slice, Group]]:
        ends = accumulate(group.size for group in self.groups)
        return [(slice(end - group.size, end), group) for end, group in zip(ends, self.groups, strict=True)]

    @cached_property
    def play(self) -> "Stage":
        """The stage without its scoring: stages that are equal in this play the same matches."""
        return Stage(tuple(Group(group.size, group.legs, group.knockout) for group in self.groups))


@dataclass(frozen=True)
class Format:
    """`teams` and `points` are set where the format fixes them. `rounds` and `matches` need `sized`."""

    name: str
    stages: tuple[Stage, ...]
    teams: int | None = None
    points: Points | None = None
    prizes: Prizes = Prizes()

    def __post_init__(self) -> None:
        if not 1 <= len(self.stages) <= MAX_STAGES:
            raise InputError(f"a format has 1 to {MAX_STAGES} stages, not {len(self.stages)}")
        first, *others = self.stages[0].groups
        if others or first.carry != 1:
            raise InputError("the first stage has one group and carries no points: there is no table yet")
        for number, stage in enumerate(self.stages, 1):
            if not any(group.legs or group.knockout for group in stage.groups):
                raise InputError(f"nobody plays in stage {number}: give a group some legs, or a knockout")
            if all(group.size for group in stage.groups):
                total = sum(group.size for group in stage.groups)
                if self.teams not in (None, total):
                    raise InputError(f"the groups of stage {number} add up to {total} teams, not {self.teams}")
                object.__setattr__(self, "teams", total)
        if self.teams is not None and not 2 <= self.teams <= MAX_TEAMS:
            raise InputError(f"a league has 2 to {MAX_TEAMS} teams, not {self.teams}")

    @cached_property
    def rounds(self) -> int:
        return sum(stage.rounds for stage in self.stages)

    @cached_property
    def matches(self) -> int:
        return sum(stage.matches for stage in self.stages)

    @property
    def is_round_robin(self) -> bool:
        return len(self.stages) == 1 and self.stages[0].groups[0].legs > 0

    @cached_property
    def goal_rules(self) -> list[str]:
        """The rules, in words, that need goals and not only results."""
        rules: list[str] = []
        for stage in self.stages:
            for tie_break in stage.tie_breaks:
                rules += sorted(GOAL_MEASURES & {tie_break.rule, *tie_break.by})
            for knockout in filter(None, (group.knockout for group in stage.groups)):
                for tie in knockout.tie, knockout.final:
                    rules += ["aggregate goals"] * (tie.legs > 1) + ["extra time"] * (tie.level == "extra_time")
        return list(dict.fromkeys(rule.replace("_", " ") for rule in rules))


def sized_stage(stage: Stage, number: int, teams: int) -> Stage:
    unsized = sum(not group.size for group in stage.groups)
    left = teams - sum(group.size for group in stage.groups)
    shares = iter((left + k) // unsized for k in range(unsized))  # the upper groups are the smaller
    groups = [replace(group, size=group.size or next(shares)) for group in stage.groups]
    for group in groups:
        if group.size < (2 if group.legs or group.knockout else 0):
            needed = sum(g.size or 2 * bool(g.legs or g.knockout) for g in stage.groups)
            raise InputError(
                f"with {teams} teams, stage {number} has a group too small to play. "
                f"A group needs 2 teams, so use at least {max(needed, teams + 1)}"
            )
    return replace(stage, groups=tuple(group for group in groups if group.size))


@lru_cache(maxsize=4096)
def sized(format: Format, teams: int) -> Format:
    """The format for a league of this size, with every group's size filled in."""
    if format.teams not in (None, teams):
        raise InputError(f"it is a format for {format.teams} teams, not {teams}")
    stages = tuple(sized_stage(stage, number, teams) for number, stage in enumerate(format.stages, 1))
    result = replace(format, stages=stages, prizes=format.prizes.within(teams))
    if max(format.prizes.places, default=0) >= teams:
        raise InputError(f"prize_places has {max(format.prizes.places)}, but the last line is below place {teams - 1}")
    if result.rounds > MAX_ROUNDS:
        raise InputError(f"it lasts {result.rounds:,} rounds, and the limit is {MAX_ROUNDS:,}. Use fewer legs")
    return result
