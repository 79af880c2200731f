"""A knockout as users write it in TOML."""

from dataclasses import replace
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from leaguesweep.engine.formats.brackets import Redraw
from leaguesweep.engine.formats.format import MAX_TEAMS
from leaguesweep.engine.formats.knockouts import LOSERS_KEYS, Knockout, RoundRules
from leaguesweep.engine.formats.ties import LONGEST_SERIES, LevelTie, Tie
from leaguesweep.engine.formats.written_ties import standard_tie
from leaguesweep.engine.words import listing
from leaguesweep.sweeps.spec.schema import OneOrMore, Table, Whole, Word


def odd(matches: int) -> int:
    if matches % 2 == 0:
        raise ValueError(f"the best of {matches} can end level. Use an odd number")
    return matches


TieLegs = Annotated[Whole, Field(ge=1, le=2)]
BestOf = Annotated[Whole, Field(ge=1, le=LONGEST_SERIES), AfterValidator(odd)]


def changed(usual: Tie, legs: int | None, level: LevelTie | None, best_of: int | None, neutral: bool | None) -> Tie:
    """Legs stand instead of a series, and a series instead of legs."""
    if (legs or 1) > 1 and (best_of or 1) > 1:
        raise ValueError("a tie has two legs or is a series. Give 'legs' or 'best_of'")
    tie = replace(usual, legs=legs or 1, best_of=best_of or 1) if legs or best_of else usual
    return replace(tie, level=level or usual.level, neutral=usual.neutral if neutral is None else neutral)


class TieTable(Table):
    """What a round says for itself, or a knockout for all its rounds."""

    legs: TieLegs | None = None
    best_of: BestOf | None = None
    level: Word[LevelTie] | None = None
    neutral: bool | None = None
    draw: Word[Literal["seeded", "lots"]] | None = None
    reseed: bool | None = None

    @model_validator(mode="after")
    def check_draw(self) -> Self:
        if self.reseed and self.draw == "lots":
            raise ValueError("a round is reseeded or drawn by lot. Give one of 'reseed' and 'draw'")
        return self

    def tie(self, usual: Tie) -> Tie:
        return changed(usual, self.legs, self.level, self.best_of, self.neutral)

    @property
    def redraw(self) -> Redraw | None:
        return "reseed" if self.reseed else "lots" if self.draw == "lots" else None


class RoundTable(TieTable):
    ties: Annotated[OneOrMore[Annotated[str, AfterValidator(standard_tie)]], Field(max_length=MAX_TEAMS)] | None = None

    def build(self, tie: Tie, redraw: Redraw | None) -> RoundRules:
        """The knockout's own way of pairing holds unless the round has one."""
        has_its_own = self.ties or self.draw or self.reseed is not None
        return RoundRules(self.tie(tie), self.redraw if has_its_own else redraw, tuple(self.ties or ()))


class KnockoutTable(TieTable):
    final_legs: TieLegs | None = None
    final_best_of: BestOf | None = None
    final_level: Word[LevelTie] | None = None
    final_neutral: bool | None = None
    third_place: bool | None = None
    placement: bool | None = None
    double_elimination: bool | None = None
    rounds: Annotated[OneOrMore[RoundTable], Field(max_length=MAX_TEAMS)] | None = None

    def build(self, neutral: bool) -> Knockout:
        losers = [kind for kind, key in LOSERS_KEYS.items() if getattr(self, key)]
        if len(losers) > 1:
            raise ValueError(f"give only one of {listing(LOSERS_KEYS[kind] for kind in losers)}")
        tie = self.tie(Tie(neutral=neutral))
        keys = self.final_legs, self.final_level, self.final_best_of, self.final_neutral
        final = None if self.rounds and all(key is None for key in keys) else changed(tie, *keys)
        rounds = tuple(round.build(tie, self.redraw) for round in self.rounds or ())
        return Knockout(tie, final, self.redraw, losers[0] if losers else "out", self.draw == "seeded", 0, rounds)
