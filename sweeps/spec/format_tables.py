"""A format as users write it in TOML."""

from fractions import Fraction
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from leaguesweep.engine.errors import InputError, under
from leaguesweep.engine.formats.format import MAX_TEAMS, Format, Group, Rounding, Stage
from leaguesweep.engine.formats.notation import in_capitals, read_pairing, usual_tie_breaks
from leaguesweep.engine.formats.pairings import MAX_LEGS, Pairing, Rest, RoundRobin
from leaguesweep.engine.formats.points import POINT, Points
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.formats.tie_breaks import MEASURES, RULES, ByRule, HeadToHead, TieBreak
from leaguesweep.sweeps.spec.knockout_table import KnockoutTable
from leaguesweep.sweeps.spec.prize_table import PrizeTable, prize_keys
from leaguesweep.sweeps.spec.schema import OneOrMore, PointValue, Table, Whole, Word, one_of

RuleName = Annotated[Word[str], one_of("tie-break", lambda: [*RULES, "head_to_head", "lots"])]
MeasureName = Annotated[Word[str], one_of("measure", MEASURES.keys)]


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


class PointsTable(Table):
    win: PointValue = 3
    draw: PointValue | None = None
    loss: PointValue = 0
    overtime_win: PointValue | None = None
    overtime_loss: PointValue | None = None

    @model_validator(mode="after")
    def check_order(self) -> Self:
        if (self.overtime_win is None) != (self.overtime_loss is None) or (self.overtime_win and self.draw is not None):
            raise ValueError("give both overtime_win and overtime_loss, instead of draw")
        if self.overtime_win is not None and self.overtime_loss is not None:
            if not self.loss <= self.overtime_loss < self.overtime_win <= self.win:
                raise ValueError(
                    "an overtime win must be worth more than an overtime loss, and both lie from loss to win"
                )
        elif not self.loss <= self.level <= self.win or self.loss == self.win:
            raise ValueError("a win must be worth more than a loss, and a draw must lie between them")
        return self

    @property
    def level(self) -> float:
        """What both sides of a level match get."""
        return next(points for points in (self.overtime_loss, self.draw, 1) if points is not None)

    def build(self) -> Points:
        worths = self.win, self.level, self.loss, (self.overtime_win or self.level) - self.level
        return Points(*(round(points * POINT) for points in worths))


class TieBreakTable(Table):
    rule: RuleName
    stage: Annotated[Whole, Field(ge=1)] | None = None
    by: OneOrMore[MeasureName] | None = None
    reapply: bool = False

    @model_validator(mode="after")
    def check_options(self) -> Self:
        if self.rule != "head_to_head" and (self.by or self.reapply):
            raise ValueError(f"'by' and 'reapply' belong to head_to_head, not to {self.rule}")
        if self.stage and (self.rule == "lots" or (self.rule in RULES and not RULES[self.rule].takes_stage)):
            raise ValueError(f"{self.rule} takes no 'stage'. Leave it out")
        return self

    def applies_to(self, number: int) -> bool:
        """Whether the stage that it looks at has been played by the end of this one. Both count from 1."""
        looks_back = self.rule in RULES and RULES[self.rule].looks_back
        return (self.stage or 1) < number if looks_back else (self.stage or 1) <= number

    def build(self) -> TieBreak:
        stage = None if self.stage is None else self.stage - 1
        if self.rule == "head_to_head":
            return HeadToHead(tuple(self.by or ["points"]), stage, self.reapply)
        return ByRule(self.rule, stage)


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


def known_pairing(text: str) -> str:
    if not read_pairing(notation := in_capitals(text)):
        raise ValueError(f"cannot read '{text}'. Write it as in the notation, such as 2RR, 8x1RR, 8LP, 7SW or KO")
    return notation


class PlayTable(Table):
    """What a group says for itself, or a stage for all its groups."""

    legs: Annotated[Whole, Field(ge=0, le=MAX_LEGS)] | None = None
    knockout: Annotated[KnockoutTable, BeforeValidator(lambda given: {} if given is True else given)] | None = None
    pairing: Annotated[str, AfterValidator(known_pairing)] | None = None
    pots: Size | None = None
    across: Annotated[Whole, Field(ge=0, lt=MAX_TEAMS)] | None = None
    carry: Share | None = None
    rounding: Word[Rounding] | None = None

    @model_validator(mode="after")
    def check_one_kind(self) -> Self:
        if sum(given is not None for given in (self.legs, self.knockout, self.pairing)) > 1:
            raise ValueError("give one of 'legs', 'knockout' and 'pairing'. A tie's legs go inside 'knockout'")
        return self

    @classmethod
    def mend_for(cls, key: str) -> str:
        return "It belongs inside 'knockout'" if key in KnockoutTable.model_fields else super().mend_for(key)

    def own_pairing(self, neutral: bool) -> Pairing | None:
        if self.knockout:
            return self.knockout.build(neutral)
        if self.pairing and (pairing := read_pairing(self.pairing)):
            return pairing.on_neutral_ground() if neutral else pairing
        if self.legs is None:
            return None
        return RoundRobin(self.legs) if self.legs else Rest()


class GroupTable(PlayTable):
    size: Size | None = None

    def build(self, stage: "StageTable") -> Group:
        if not (pairing := self.own_pairing(bool(stage.neutral)) or stage.own_pairing(bool(stage.neutral))):
            raise InputError("a group plays nothing. Give it 'legs' (0 to rest), 'knockout' or 'pairing'")
        pairing = pairing.drawn_from(self.pots or stage.pots or 0, self.across or stage.across or 0)
        carry, rounding = Fraction(self.carry or stage.carry or 1), self.rounding or stage.rounding or "up"
        return Group(self.size or 0, pairing, carry, rounding)


class StageTable(PlayTable):
    groups: OneOrMore[Annotated[GroupTable, short_for("size")]] | None = None
    places: Annotated[list[Size], Field(min_length=2, max_length=2)] | None = None
    tie_breaks: TieBreaks | None = None
    neutral: bool | None = None

    def build(self, number: int, usual: list[TieBreakTable] | None) -> Stage:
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
        own = tuple(rule.build() for rule in rules or () if rule.rule != "lots" and rule.applies_to(number))
        neutral = bool(self.neutral) and any(group.pairing.ranks_by_points for group in groups)
        return Stage(tuple(groups), usual_tie_breaks(groups) if rules is None else own, neutral)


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
        stages = []
        for number, stage in enumerate(self.stages, 1):
            with under(f"stage {number}: "):
                stages.append(stage.build(number, self.tie_breaks))
        points = self.points.build() if self.points else None
        return Format(name, tuple(stages), self.teams, points, self.over(sweep).prizes)


def points_table(points: Points) -> dict[str, float]:
    level = {"draw": points.draw}
    if points.overtime_bonus:
        level = {"overtime_win": points.draw + points.overtime_bonus, "overtime_loss": points.draw}
    return {key: worth / POINT for key, worth in {"win": points.win, **level, "loss": points.loss}.items()}


def group_table(group: Group, stage: Stage) -> dict[str, Any]:
    size = {"size": group.size} if group.size else {}
    carry = {} if group.carry == 1 else {"carry": str(group.carry), "rounding": group.rounding}
    keys = group.pairing.written
    if stage.neutral and "knockout" in keys:
        keys["knockout"].setdefault("neutral", False)
    return {**size, **keys, **carry}


def table_of(format: Format) -> dict[str, Any]:
    """What a format file for this format would hold."""
    table: dict[str, Any] = {"teams": format.teams} if format.teams else {}
    if format.points:
        table["points"] = points_table(format.points)
    if format.prizes != Prizes():
        table |= prize_keys(format.prizes)
    table["stages"] = [
        {
            "groups": [group_table(group, stage) for group in stage.groups],
            "tie_breaks": [tie_break.written for tie_break in stage.tie_breaks],
            **({"neutral": True} if stage.neutral else {}),
        }
        for stage in format.stages
    ]
    return table
