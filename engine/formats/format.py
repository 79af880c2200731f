"""A league format: its stages, their groups, what carries over, and how ties are broken."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal

import numpy as np

from leaguesweep.engine.arrays import Ints
from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.formats.layout import Layout
from leaguesweep.engine.formats.pairings import Pairing, Rest
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.formats.tie_breaks import BY_SEED, PAPER_TIE_BREAKS, TieBreak
from leaguesweep.engine.formats.written_ties import GroupsBefore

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
    """Its groups run down the table, and nobody finishes the stage above a team of a higher group.

    `neutral` says where its matches for points are played.
    """

    groups: tuple[Group, ...]
    tie_breaks: tuple[TieBreak, ...] = PAPER_TIE_BREAKS
    neutral: bool = False

    @cached_property
    def rounds(self) -> int:
        return max(group.rounds for group in self.groups)

    @cached_property
    def matches(self) -> int:
        return sum(group.matches for group in self.groups)

    @cached_property
    def is_for_points(self) -> bool:
        """Whether some group is ranked by points, as against a stage of play-offs."""
        return any(group.pairing.ranks_by_points for group in self.groups)

    @cached_property
    def leaves_pairs_uneven(self) -> bool:
        return not self.neutral and any(group.pairing.leaves_pairs_uneven for group in self.groups)

    @cached_property
    def has_parallel_groups(self) -> bool:
        return any(group.pairing.parallel_groups > 1 for group in self.groups)

    @property
    def is_drawn(self) -> bool:
        return any(group.pairing.is_drawn for group in self.groups)

    @cached_property
    def follows_points(self) -> bool:
        return any(group.pairing.follows_points for group in self.groups)

    @cached_property
    def carries_alike(self) -> bool:
        """Whether all its groups keep the same share of their points."""
        return len({(group.carry, group.rounding) for group in self.groups}) == 1

    @cached_property
    def layout(self) -> Layout:
        return Layout.of([(places, group.pairing) for places, group in self.placed_groups])

    def groups_at(self, places: slice) -> GroupsBefore | None:
        """The parallel groups that fill these places, if any do."""
        for own, group in self.placed_groups:
            if group.pairing.parallel_groups > 1 and own.start <= places.start and places.stop <= own.stop:
                return GroupsBefore(group.pairing.parallel_groups, group.size, own.start - places.start)
        return None

    @cached_property
    def placed_groups(self) -> list[tuple[slice, Group]]:
        ends = accumulate(group.size for group in self.groups)
        return [(slice(end - group.size, end), group) for end, group in zip(ends, self.groups, strict=True)]

    @cached_property
    def without_scoring(self) -> "Stage":
        """Stages that are equal in this play the same matches, for the same points if they follow those."""
        groups = (group if group.pairing.follows_points else Group(group.size, group.pairing) for group in self.groups)
        return Stage(tuple(groups), neutral=self.neutral)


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
            raise InputError(
                "the first stage has no table yet to split, nor points to carry. Write parallel groups like 8x1RR"
            )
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

    @cached_property
    def fewest_matches(self) -> int:
        return sum(group.pairing.fewest_matches(group.size) for stage in self.stages for group in stage.groups)

    @property
    def is_cup(self) -> bool:
        """Whether it begins with anything but a round robin of all."""
        return not self.stages[0].groups[0].pairing.meetings

    @property
    def uses_seeding(self) -> bool:
        by_seed = any(BY_SEED in stage.tie_breaks for stage in self.stages)
        return by_seed or self.stages[0].groups[0].pairing.uses_seeding

    @property
    def usual_teams(self) -> int:
        """Its own size, or the one that its first stage suggests. 0 if any will do."""
        return self.teams or min(self.stages[0].groups[0].pairing.usual_teams, MAX_TEAMS)

    @property
    def legs(self) -> int | None:
        """Those of a plain round robin, whatever its name and tie-breaks. None for any other format."""
        meetings = self.stages[0].groups[0].pairing.meetings
        return meetings if meetings and len(self.stages) == 1 and not self.stages[0].neutral else None

    @property
    def has_points(self) -> bool:
        return any(stage.is_for_points for stage in self.stages)

    @property
    def with_all_points_carried(self) -> tuple[Stage, ...]:
        return tuple(
            replace(stage, groups=tuple(Group(group.size, group.pairing) for group in stage.groups))
            for stage in self.stages
        )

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


def sized_stage(stage: Stage, number: int, teams: int, before: Stage | None) -> Stage:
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
    settled = []
    with under(f"stage {number}: "):
        for places, group in Stage(tuple(group for group in groups if group.size)).placed_groups:
            pairing = group.pairing.after(before.groups_at(places) if before else None, group.size)
            pairing.check(group.size)
            settled.append(replace(group, pairing=pairing))
    return replace(stage, groups=tuple(settled))


@lru_cache(maxsize=4096)
def sized(format: Format, teams: int) -> Format:
    """The format for a league of this size, with every group's size filled in."""
    if format.teams not in (None, teams):
        raise InputError(f"it is a format for {format.teams} teams, not {teams}")
    stages: list[Stage] = []
    for number, stage in enumerate(format.stages, 1):
        stages.append(sized_stage(stage, number, teams, stages[-1] if stages else None))
    result = replace(format, stages=tuple(stages), prizes=format.prizes.within(teams))
    if max(format.prizes.places, default=0) >= teams:
        raise InputError(f"prize_places has {max(format.prizes.places)}, but the last line is below place {teams - 1}")
    if result.rounds > MAX_ROUNDS:
        raise InputError(f"it lasts {result.rounds:,} rounds, and the limit is {MAX_ROUNDS:,}. Use fewer legs")
    return result
