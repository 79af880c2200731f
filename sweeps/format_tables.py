"""A format as users write it in TOML."""

from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats import (
    MAX_LEGS,
    MAX_TEAMS,
    POINT,
    Format,
    Group,
    Knockout,
    LevelTie,
    Measure,
    Points,
    Prizes,
    Rounding,
    Rule,
    Stage,
    Tie,
    TieBreak,
)
from leaguesweep.sweeps.prize_table import PrizeTable, prize_keys
from leaguesweep.sweeps.reading import OneOrMore, PointValue, Table, Whole, Word

RuleName = Literal[
    "goal_difference",
    "goals",
    "wins",
    "away_wins",
    "away_goals",
    "head_to_head",
    "earlier_points",
    "earlier_rank",
    "rounding",
    "lots",
]
RULES: dict[RuleName, Rule] = {
    "goal_difference": "goal_difference",
    "goals": "goals",
    "wins": "wins",
    "away_wins": "away_wins",
    "away_goals": "away_goals",
    "head_to_head": "head_to_head",
    "earlier_points": "points",
    "earlier_rank": "rank",
    "rounding": "rounding",
}
LOOKS_BACK = ("earlier_points", "earlier_rank", "rounding")


def share(text: str) -> str:
    try:
        fraction = Fraction(text.replace("½", "1/2").replace(" ", ""))
    except (ValueError, ZeroDivisionError):
        fraction = Fraction(-1)
    if not 0 <= fraction <= 1 or fraction.denominator > 1000:
        raise ValueError(f"'{text}' is not a share from 0 to 1, such as 0.5 or \"1/3\"")
    return str(fraction)


Share = Annotated[str, BeforeValidator(str), AfterValidator(share)]
Size = Annotated[Whole, Field(ge=1, le=MAX_TEAMS)]
TieLegs = Annotated[Whole, Field(ge=1, le=2)]


class PointsTable(Table):
    win: PointValue = 3
    draw: PointValue = 1
    loss: PointValue = 0

    @model_validator(mode="after")
    def check_order(self) -> Self:
        if not self.loss <= self.draw <= self.win or self.loss == self.win:
            raise ValueError("a win must be worth more than a loss, and a draw must lie between them")
        return self

    def build(self) -> Points:
        return Points(*(round(points * POINT) for points in (self.win, self.draw, self.loss)))


class TieBreakTable(Table):
    rule: Word[RuleName]
    stage: Annotated[Whole, Field(ge=1)] | None = None
    by: OneOrMore[Word[Measure]] | None = None
    reapply: bool = False

    @model_validator(mode="after")
    def check_options(self) -> Self:
        if self.rule != "head_to_head" and (self.by or self.reapply):
            raise ValueError(f"'by' and 'reapply' belong to head_to_head, not to {self.rule}")
        if self.rule in ("rounding", "lots") and self.stage:
            raise ValueError(f"{self.rule} takes no 'stage'. Leave it out")
        return self

    def applies_to(self, number: int) -> bool:
        return (self.stage or 1) + (self.rule in LOOKS_BACK) <= number

    def build(self) -> TieBreak:
        by = tuple(self.by or ("points",)) if self.rule == "head_to_head" else ()
        return TieBreak(RULES[self.rule], self.stage and self.stage - 1, by, self.reapply)


def lots_last(rules: list[TieBreakTable]) -> list[TieBreakTable]:
    if any(rule.rule == "lots" for rule in rules[:-1]):
        raise ValueError("lots settle every tie, so they must come last")
    return rules


def short_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda given: {key: given} if isinstance(given, str | int) else given)


TieBreaks = Annotated[
    list[Annotated[TieBreakTable, short_for("rule")]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    AfterValidator(lots_last),
    Field(max_length=30),
]


class KnockoutTable(Table):
    legs: TieLegs = 1
    level: Word[LevelTie] = "extra_time"
    final_legs: TieLegs | None = None
    final_level: Word[LevelTie] | None = None
    reseed: bool = False

    def build(self) -> Knockout:
        final = Tie(self.final_legs or self.legs, self.final_level or self.level)
        return Knockout(Tie(self.legs, self.level), final, self.reseed)


class PlayTable(Table):
    """What a group says for itself, or a stage for all its groups."""

    legs: Annotated[Whole, Field(ge=0, le=MAX_LEGS)] | None = None
    knockout: Annotated[KnockoutTable, BeforeValidator(lambda given: {} if given is True else given)] | None = None
    carry: Share | None = None
    rounding: Word[Rounding] | None = None

    @model_validator(mode="after")
    def check_one_kind(self) -> Self:
        if self.legs is not None and self.knockout:
            raise ValueError("give 'legs' for a round robin or 'knockout', not both. A tie's legs go inside 'knockout'")
        return self


class GroupTable(PlayTable):
    size: Size | None = None

    def build(self, stage: PlayTable) -> Group:
        play = self if self.legs is not None or self.knockout else stage
        if play.legs is None and not play.knockout:
            raise InputError("a group plays nothing. Give it 'legs' (0 to rest) or 'knockout'")
        carry, rounding = Fraction(self.carry or stage.carry or 1), self.rounding or stage.rounding or "up"
        return Group(self.size or 0, play.legs or 0, play.knockout.build() if play.knockout else None, carry, rounding)


class StageTable(PlayTable):
    groups: OneOrMore[Annotated[GroupTable, short_for("size")]] | None = None
    places: Annotated[list[Size], Field(min_length=2, max_length=2)] | None = None
    tie_breaks: TieBreaks | None = None

    def build(self, number: int, usual: list[TieBreakTable]) -> Stage:
        if self.places:
            first, last = self.places
            if self.groups or first >= last:
                raise InputError("'places' is [first, last], as in [1, 4], and stands instead of 'groups'")
            above = [GroupTable(size=first - 1, legs=0)] if first > 1 else []
            groups = [group.build(self) for group in (*above, GroupTable(size=last - first + 1), GroupTable(legs=0))]
        else:
            groups = [group.build(self) for group in self.groups or [GroupTable()]]
        for rule in self.tie_breaks or []:
            if not rule.applies_to(number):
                raise InputError(f"the tie-break {rule.rule} looks at a stage that has not been played by then")
        rules = usual if self.tie_breaks is None else self.tie_breaks
        return Stage(tuple(groups), tuple(r.build() for r in rules if r.rule != "lots" and r.applies_to(number)))


class FormatTable(PrizeTable):
    """`tie_breaks` serves the stages that have none of their own. `title`, `season` and `assumed` are prose."""

    title: str | None = None
    season: str | None = None
    assumed: OneOrMore[str] | None = None
    teams: Annotated[Size, Field(ge=2)] | None = None
    points: PointsTable | None = None
    tie_breaks: TieBreaks | None = None
    stages: OneOrMore[StageTable]

    @model_validator(mode="after")
    def check_rules(self) -> Self:
        for rule in self.tie_breaks or []:
            if not rule.applies_to(len(self.stages)):
                raise ValueError(f"the tie-break {rule.rule} looks at a stage that the format does not have")
        self.build("")
        return self

    def build(self, name: str, sweep: PrizeTable | None = None) -> Format:
        """`sweep` gives the prizes that the format leaves open."""
        usual = [TieBreakTable(rule="head_to_head")] if self.tie_breaks is None else self.tie_breaks
        stages = []
        for number, stage in enumerate(self.stages, 1):
            try:
                stages.append(stage.build(number, usual))
            except InputError as error:
                raise InputError(f"stage {number}: {error}") from None
        points = self.points.build() if self.points else None
        return Format(name, tuple(stages), self.teams, points, self.over(sweep).prizes)


def group_table(group: Group) -> dict[str, Any]:
    table: dict[str, Any] = {"size": group.size} if group.size else {}
    if knockout := group.knockout:
        final = {"final_legs": knockout.final.legs, "final_level": knockout.final.level}
        table["knockout"] = {
            "legs": knockout.tie.legs,
            "level": knockout.tie.level,
            **final,
            "reseed": knockout.reseed,
        }
    else:
        table["legs"] = group.legs
    return table if group.carry == 1 else {**table, "carry": str(group.carry), "rounding": group.rounding}


def tie_break_table(tie_break: TieBreak) -> dict[str, Any] | str:
    name = next(name for name, rule in RULES.items() if rule == tie_break.rule)
    stage = None if tie_break.stage is None else tie_break.stage + 1
    options = {"stage": stage, "by": list(tie_break.by), "reapply": tie_break.reapply}
    return {"rule": name, **{key: value for key, value in options.items() if value}} if any(options.values()) else name


def table_of(format: Format) -> dict[str, Any]:
    """What a format file for this format would hold."""
    table: dict[str, Any] = {"teams": format.teams} if format.teams else {}
    if points := format.points:
        table["points"] = {
            "win": points.win / POINT,
            "draw": points.draw / POINT,
            "loss": points.loss / POINT,
        }
    if format.prizes != Prizes():
        table |= prize_keys(format.prizes)
    table["stages"] = [
        {
            "groups": list(map(group_table, stage.groups)),
            "tie_breaks": list(map(tie_break_table, stage.tie_breaks)),
        }
        for stage in format.stages
    ]
    return table
