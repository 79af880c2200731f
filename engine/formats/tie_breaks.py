"""How teams that are level on points are parted.

A new tie-break is one decorated function here: a `@measure` if it adds something up over matches, which
head-to-head can then use too, or else a `@rule`. It gives a key [team, season], and the highest goes first.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from leaguesweep.engine.arrays import Ints, Key
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.words import listing

if TYPE_CHECKING:
    from leaguesweep.engine.standings import Standings

# From some matches, their points, and perhaps the levels within which alone they count.
Total = Callable[[Matches, Points, Ints | None], Key]
# From the table, and the stage that the rule looks at, if it names one.
KeyOf = Callable[["Standings", int | None], Key]


@dataclass(frozen=True)
class Measure:
    total: Total
    needs_goals: bool


@dataclass(frozen=True)
class Rule:
    """One that `looks_back` needs an earlier stage."""

    key: KeyOf
    words: str
    needs_goals: bool = False
    looks_back: bool = False
    takes_stage: bool = True


MEASURES: dict[str, Measure] = {"points": Measure(Matches.points, needs_goals=False)}
RULES: dict[str, Rule] = {}


def measure(words: str, needs_goals: bool = False) -> Callable[[Total], Total]:
    def register(total: Total) -> Total:
        MEASURES[total.__name__] = Measure(total, needs_goals)
        RULES[total.__name__] = Rule(lambda table, stage: table.total(total, stage), words, needs_goals)
        return total

    return register


def rule(
    words: str, needs_goals: bool = False, looks_back: bool = False, takes_stage: bool = True
) -> Callable[[KeyOf], KeyOf]:
    def register(key: KeyOf) -> KeyOf:
        RULES[key.__name__] = Rule(key, words, needs_goals, looks_back, takes_stage)
        return key

    return register


@measure("goal difference", needs_goals=True)
def goal_difference(matches: Matches, points: Points, among: Ints | None) -> Key:
    return matches.goals_scored(among, less_conceded=True)


@measure("goals scored", needs_goals=True)
def goals(matches: Matches, points: Points, among: Ints | None) -> Key:
    return matches.goals_scored(among)


@measure("away goals", needs_goals=True)
def away_goals(matches: Matches, points: Points, among: Ints | None) -> Key:
    return matches.goals_scored(among, away_only=True)


@measure("wins")
def wins(matches: Matches, points: Points, among: Ints | None) -> Key:
    return matches.points(Points(1, 0, 0), among)


@measure("away wins")
def away_wins(matches: Matches, points: Points, among: Ints | None) -> Key:
    one_goal_a_win = (matches.goals > matches.goals[::-1]).astype(np.int32)
    return replace(matches, goals=one_goal_a_win).goals_scored(among, away_only=True)


def of_opponents(table: "Standings", stage: int | None, total: Total, weights: Points = Points(1, 1, 1)) -> Key:
    values = table.total(total, stage).astype(np.int64)
    return table.total(lambda matches, *_: matches.of_opponents(values, weights), stage)


@rule("opponents' points")
def opponents_points(table: "Standings", stage: int | None) -> Key:
    return of_opponents(table, stage, Matches.points)


@rule("Buchholz (the opponents' points)")
def buchholz(table: "Standings", stage: int | None) -> Key:
    return opponents_points(table, stage)


@rule("Sonneborn-Berger (the points of the opponents beaten, and half of those drawn with)")
def sonneborn_berger(table: "Standings", stage: int | None) -> Key:
    return of_opponents(table, stage, Matches.points, Points(2, 1, 0))


@rule("opponents' goal difference", needs_goals=True)
def opponents_goal_difference(table: "Standings", stage: int | None) -> Key:
    return of_opponents(table, stage, goal_difference)


@rule("opponents' goals scored", needs_goals=True)
def opponents_goals(table: "Standings", stage: int | None) -> Key:
    return of_opponents(table, stage, goals)


@rule("points a match")
def points_per_match(table: "Standings", stage: int | None) -> Key:
    played = table.total(lambda matches, _, among: matches.points(Points(1, 1, 1)), stage)
    return (table.total(Matches.points, stage) / np.maximum(played, 1)).astype(np.float32)


@rule("the seeding list", takes_stage=False)
def seed(table: "Standings", stage: int | None) -> Key:
    return -table.source.seeding


@rule("points at the end", looks_back=True)
def earlier_points(table: "Standings", stage: int | None) -> Key:
    return table.earlier(stage).points


@rule("rank at the end", looks_back=True)
def earlier_rank(table: "Standings", stage: int | None) -> Key:
    return -table.earlier(stage).places


@rule("rounding (a team rounded down first, one rounded up last)", looks_back=True, takes_stage=False)
def rounding(table: "Standings", stage: int | None) -> Key:
    return table.lost_to_rounding


def spaced(name: str) -> str:
    return name.replace("_", " ")


@dataclass(frozen=True)
class ByRule:
    """One of `RULES`. `stage` counts from 0; without it, all matches so far count, or the stage before."""

    rule: str
    stage: int | None = None

    def separate(self, table: "Standings", level: Ints) -> Iterator[tuple[str, Ints]]:
        """The name of each step, and the teams' levels after it."""
        yield self.rule, table.refine(level, RULES[self.rule].key(table, self.stage))

    def keys_across_groups(self, table: "Standings") -> Iterator[Key]:
        yield RULES[self.rule].key(table, self.stage)

    @property
    def goal_rules(self) -> list[str]:
        return [spaced(self.rule)] if RULES[self.rule].needs_goals else []

    @property
    def words(self) -> str:
        known, stage = RULES[self.rule], None if self.stage is None else f"stage {self.stage + 1}"
        if known.looks_back and known.takes_stage:
            return f"{known.words} of {stage or 'the stage before'}"
        return f"{known.words} in {stage}" if stage else known.words

    @property
    def written(self) -> str | dict[str, Any]:
        """As a format file has it."""
        return self.rule if self.stage is None else {"rule": self.rule, "stage": self.stage + 1}


@dataclass(frozen=True)
class HeadToHead:
    """A mini-league of the level teams, judged `by` some of `MEASURES`. `reapply` starts anew among those left."""

    by: tuple[str, ...] = ("points",)
    stage: int | None = None
    reapply: bool = False

    def separate(self, table: "Standings", level: Ints) -> Iterator[tuple[str, Ints]]:
        while True:
            mini_league = level
            for name in self.by:
                level = table.refine(level, table.total(MEASURES[name].total, self.stage, mini_league))
                yield f"head_to_head_{name}", level
            if not (self.reapply and table.is_partly_parted(mini_league, level)):
                return

    def keys_across_groups(self, table: "Standings") -> Iterator[Key]:
        yield from ()

    @property
    def goal_rules(self) -> list[str]:
        return sorted(spaced(name) for name in self.by if MEASURES[name].needs_goals)

    @property
    def words(self) -> str:
        words = f"head-to-head {listing(map(spaced, self.by))}"
        if self.stage is not None:
            words += f" in stage {self.stage + 1}"
        return f"{words}, reapplied among those still level" if self.reapply else words

    @property
    def written(self) -> dict[str, Any]:
        options = {"stage": None if self.stage is None else self.stage + 1, "by": [*self.by], "reapply": self.reapply}
        return {"rule": "head_to_head", **{key: value for key, value in options.items() if value}}


TieBreak = ByRule | HeadToHead
PAPER_TIE_BREAKS: tuple[TieBreak, ...] = (HeadToHead(),)
BY_SEED = ByRule("seed")
