"""A league format: its stages, their groups, what carries over, and how ties are broken."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal

import numpy as np

from leaguesweep.engine.arrays import Ints
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.pairings import Pairing, Rest
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.formats.tie_breaks import PAPER_TIE_BREAKS, TieBreak

MAX_TEAMS = 128
MAX_STAGES = 20
MAX_ROUNDS = 26_000  # two stages of 100 legs among 128 teams

Rounding = Literal["up", "down"]


@dataclass(frozen=True)
class Group:
    """Neighbouring places that play each other, keeping the share `carry` of their points.

    Groups without a size share the places that the others leave.
    """

    size: int = 0
    pairing: Pairing = Rest()
    carry: Fraction = Fraction(1)
    rounding: Rounding = "up"

    @cached_property
    def rounds(self) -> int:
        return self.pairing.rounds(self.size)

    @cached_property
    def matches(self) -> int:
        return self.pairing.matches(self.size)

    @cached_property
    def games_for_points(self) -> int:
        return self.pairing.games_for_points(self.size)

    def carried(self, points: Ints) -> Ints:
        """The share of the points that is kept, rounded to a whole point."""
        if self.carry == 1:
            return points
        wide = points if self.carry.numerator <= 1 else points.astype(np.int64)
        share, unit = wide * self.carry.numerator, POINT * self.carry.denominator
        return ((share + (unit - 1 if self.rounding == "up" else 0)) // unit * POINT).astype(np.int32)

    def lost_to_rounding(self, points: Ints) -> Ints:
        """Positive for a team that was rounded down, negative for one that was rounded up."""
        exact = points.astype(np.int64) * self.carry.numerator
        return (exact - self.carried(points).astype(np.int64) * self.carry.denominator).astype(np.int32)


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

    @property
    def is_for_points(self) -> bool:
        """Whether some group is ranked by points, as against a stage of play-offs."""
        return any(group.pairing.ranks_by_points for group in self.groups)

    @cached_property
    def leaves_pairs_uneven(self) -> bool:
        return any(group.pairing.leaves_pairs_uneven for group in self.groups)

    @cached_property
    def placed_groups(self) -> list[tuple[slice, Group]]:
        ends = accumulate(group.size for group in self.groups)
        return [(slice(end - group.size, end), group) for end, group in zip(ends, self.groups, strict=True)]

    @cached_property
    def without_scoring(self) -> "Stage":
        """Stages that are equal in this play the same matches."""
        return Stage(tuple(Group(group.size, group.pairing) for group in self.groups))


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
            if not any(group.pairing.plays for group in stage.groups):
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
    def legs(self) -> int | None:
        """Those of a plain round robin, whatever its name and tie-breaks. None for any other format."""
        meetings = self.stages[0].groups[0].pairing.meetings
        return meetings if meetings and len(self.stages) == 1 else None

    @property
    def has_points(self) -> bool:
        return any(stage.is_for_points for stage in self.stages)

    @property
    def with_all_points_carried(self) -> tuple[Stage, ...]:
        return tuple(replace(stage, groups=stage.without_scoring.groups) for stage in self.stages)

    @cached_property
    def goal_rules(self) -> list[str]:
        """The rules, in words, that need goals and not only results."""
        parts = (part for stage in self.stages for part in (*stage.tie_breaks, *(g.pairing for g in stage.groups)))
        return list(dict.fromkeys(rule for part in parts for rule in part.goal_rules))


@dataclass(frozen=True)
class Contest:
    """A sized format, and the points that it is played for."""

    format: Format
    points: Points


def sized_stage(stage: Stage, number: int, teams: int) -> Stage:
    unsized = sum(not group.size for group in stage.groups)
    left = teams - sum(group.size for group in stage.groups)
    shares = iter((left + k) // unsized for k in range(unsized))  # the upper groups are the smaller
    groups = [replace(group, size=group.size or next(shares)) for group in stage.groups]
    if short := [group.pairing.fewest_teams for group in groups if group.size < group.pairing.fewest_teams]:
        needed = sum(group.size or group.pairing.fewest_teams for group in stage.groups)
        raise InputError(
            f"with {teams} teams, stage {number} has a group too small to play. "
            f"It needs {short[0]} teams, so use at least {max(needed, teams + 1)}"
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


def home_match_range(stages: tuple[Stage, ...]) -> tuple[int, int]:
    """Bounds on a club's home matches in sized stages."""
    teams = stages[0].groups[0].size
    fewest, most, uneven = np.zeros(teams, int), np.zeros(teams, int), False
    for stage in stages:
        for places, group in stage.placed_groups:
            if group.pairing.plays:
                low, high = group.pairing.home_matches(group.size, uneven)
                fewest[places], most[places] = fewest[places].min() + low, most[places].max() + high
        uneven |= stage.leaves_pairs_uneven
    return int(fewest.min()), int(most.max())
