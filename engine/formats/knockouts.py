"""Knockouts: single or double elimination, seeded, drawn or written out."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Literal, Self

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.brackets import Bracket, Draft, Feed, Redraw, Round, in_bracket_order
from leaguesweep.engine.formats.pairings import Pairing, even_pots, seeds_words
from leaguesweep.engine.formats.ties import LONGEST_SERIES, Tie
from leaguesweep.engine.formats.written_ties import GroupsBefore, Tier, WrittenRounds
from leaguesweep.engine.knockout import Finish, play_bracket
from leaguesweep.engine.words import counted

if TYPE_CHECKING:
    from leaguesweep.engine.entrants import Entrants

Losers = Literal["out", "third_place", "placement", "second_chance"]
LOSERS_KEYS: dict[Losers, str] = {
    "third_place": "third_place",
    "placement": "placement",
    "second_chance": "double_elimination",
}
LOSERS_WORDS = {
    "third_place": "The beaten semi-finalists play for third place",
    "placement": "Each round's losers play on for their places",
    "second_chance": "A team is out after two defeats, so the final is played again if the unbeaten side loses it",
}
REDRAW_WORDS = {None: "by the bracket", "reseed": "reseeded", "lots": "drawn by lot"}
REDRAW_KEYS: dict[Redraw | None, dict[str, Any]] = {None: {}, "reseed": {"reseed": True}, "lots": {"draw": "lots"}}


@dataclass(frozen=True)
class RoundRules:
    """For one of the first rounds, with its `ties` if they are written out."""

    tie: Tie
    redraw: Redraw | None = None
    ties: tuple[str, ...] = ()

    def words(self, usual: "RoundRules") -> str:
        """What is not as usual."""
        pairs = ", ".join(self.ties)
        if self.redraw if pairs else self.redraw != usual.redraw:
            pairs = f"the teams of {pairs}, but {REDRAW_WORDS[self.redraw]}" if pairs else REDRAW_WORDS[self.redraw]
        return "; ".join(filter(None, [pairs, "" if self.tie == usual.tie else self.tie.words]))


@dataclass(frozen=True)
class Knockout(Pairing):
    """It is `seeded` if the format insists: a first stage is otherwise drawn, and two from each group are crossed.

    With `pots`, the seeds of each pot take its places in the bracket by lot. Without a `final`, the last round is as
    `first_rounds` have it, if they go so far.
    """

    tie: Tie = Tie()
    final: Tie | None = Tie()
    redraw: Redraw | None = None
    losers: Losers = "out"
    seeded: bool = False
    pots: int = 0
    first_rounds: tuple[RoundRules, ...] = ()
    groups_before: GroupsBefore | None = None
    ranks_by_points = False

    def __post_init__(self) -> None:
        is_redrawn = self.redraw or any(round.redraw for round in self.first_rounds)
        if is_redrawn and self.losers in ("placement", "second_chance"):
            raise InputError(f"{LOSERS_KEYS[self.losers]} needs a fixed bracket. To draw that by lot, give pots = 1")
        if self.written_ties and self.losers == "second_chance":
            raise InputError("double_elimination makes its own ties. Leave out 'ties', or write its losers in as L1")
        if self.pots > 1 and (self.first_rounds[0] if self.first_rounds else self).redraw:
            raise InputError("pots draw the first round, so that cannot be drawn again or reseeded. Leave one out")
        if any(round.ties for round in self.first_rounds[len(self.written_ties) :]):
            raise InputError("a round's ties can be written out only if those of the rounds before it are")

    @classmethod
    def read(cls, text: str) -> Self | None:
        if found := re.fullmatch(r"BO(\d{1,9})", text):
            if int(found[1]) not in range(1, LONGEST_SERIES + 1, 2):
                raise InputError(
                    f"'{text}' cannot be played. A series is the best of 3, 5 and so on to {LONGEST_SERIES}"
                )
            return cls(Tie(best_of=int(found[1])), Tie(best_of=int(found[1])))
        legs = {"KO": 1, "1KO": 1, "2KO": 2}.get(text)
        return cls(Tie(legs), Tie(legs)) if legs else cls(losers="second_chance") if text == "DE" else None

    @property
    def notation(self) -> str:
        if self.losers == "second_chance":
            return "DE"
        return f"BO{self.tie.best_of}" if self.tie.best_of > 1 else "2KO" if self.tie.legs == 2 else "KO"

    @property
    def written(self) -> dict[str, Any]:
        final = {f"final_{key}": value for key, value in self.final.written(self.tie).items()} if self.final else {}
        keys = {**self.tie.written(Tie()), **final, "reseed": False, **REDRAW_KEYS[self.redraw]}
        keys |= {"draw": "seeded"} if self.seeded else {}
        keys |= {} if self.losers == "out" else {LOSERS_KEYS[self.losers]: True}
        rounds = [
            {**round.tie.written(self.tie), "draw": "seeded", **REDRAW_KEYS[round.redraw]}
            | ({"ties": [*round.ties]} if round.ties else {})
            for round in self.first_rounds
        ]
        return {"knockout": keys | ({"rounds": rounds} if rounds else {})} | ({"pots": self.pots} if self.pots else {})

    @cached_property
    def written_ties(self) -> list[tuple[str, ...]]:
        ties = [round.ties for round in self.first_rounds]
        return ties[: [*ties, ()].index(())]

    @property
    def goal_rules(self) -> list[str]:
        ties = self.tie, self.final or self.tie, *(round.tie for round in self.first_rounds)
        return [rule for tie in ties for rule in tie.goal_rules]

    @property
    def uses_seeding(self) -> bool:
        return bool(self.seeded or self.pots > 1 or self.written_ties)

    def drawn_from(self, pots: int, across: int) -> Pairing:
        super().drawn_from(0, across)
        return replace(self, pots=pots)

    def after(self, groups: GroupsBefore | None, size: int) -> Pairing:
        first = self.first_rounds[0] if self.first_rounds else RoundRules(self.tie, self.redraw)
        is_open = not (self.seeded or self.pots or first.ties or first.redraw or self.losers == "second_chance")
        if groups and is_open and (ties := groups.crossed_ties(size)):
            return replace(self, first_rounds=(replace(first, ties=ties), *self.first_rounds[1:]), groups_before=groups)
        return replace(self, groups_before=groups) if self.written_ties else self

    def check(self, size: int) -> None:
        _, tiers = layout_of(self, size)
        if self.pots and tiers:
            raise InputError("pots would mix up the ties that name groups. Leave pots out")
        even_pots(size, self.pots or 1)

    def on_neutral_ground(self) -> Pairing:
        rounds = tuple(replace(round, tie=replace(round.tie, neutral=True)) for round in self.first_rounds)
        tie, final = replace(self.tie, neutral=True), self.final and replace(self.final, neutral=True)
        return replace(self, tie=tie, final=final, first_rounds=rounds)

    def words(self, seeded: bool) -> str:
        if self.redraw == "lots" or not (seeded or self.uses_seeding):
            rounds = "" if not self.redraw else " in the other rounds" if self.first_rounds else " each round"
            draw = f"drawn by lot{rounds}{'' if self.tie.neutral else ', venues too'}"
        elif self.pots:
            draw = f"seeded by {seeds_words(seeded)}, with lots among the seeds of each of {counted(self.pots, 'pot')}"
        elif self.written_ties and not self.redraw:
            draw = "in which the winners of neighbouring ties meet"
        else:
            draw = f"{'reseeded every round' if self.redraw else 'seeded'} by {seeds_words(seeded)}"
        lines = [f"play a knockout, {draw}: {self.tie.words}"]
        for number, round in enumerate(self.first_rounds, 1):
            if own := round.words(RoundRules(self.tie, self.redraw)):
                lines.append(f"Round {number}: {own}")
        if self.final and {self.tie, *(round.tie for round in self.first_rounds)} != {self.final}:
            lines.append(f"The final: {self.final.words}")
        return ".\n".join(filter(None, [*lines, LOSERS_WORDS.get(self.losers)]))

    def bracket(self, size: int) -> Bracket:
        return layout_of(self, size)[0]

    def rounds(self, size: int) -> int:
        return sum(round.tie.rounds for round in self.bracket(size).rounds)

    def matches(self, size: int) -> int:
        return sum(round.tie.rounds * len(round.pairs) for round in self.bracket(size).rounds)

    def fewest_matches(self, size: int) -> int:
        rounds = (round for round in self.bracket(size).rounds if not round.if_needed)
        return sum(round.tie.fewest_matches * len(round.pairs) for round in rounds)

    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        return self.bracket(size).home_matches

    def play_out(self, entrants: "Entrants") -> Finish:
        bracket, tiers = layout_of(self, entrants.size)
        slots = entrants.seeds
        if self.pots:
            slots = entrants.drawn(slots, even_pots(entrants.size, self.pots))
        for tier in tiers:
            slots[tier.slots] = tier.filled(entrants.seeds_by_group(tier.seeds), entrants.source.kernels)
        return play_bracket(bracket, entrants, slots)


@lru_cache(maxsize=256)
def layout_of(knockout: Knockout, size: int) -> tuple[Bracket, list[Tier]]:
    """Its bracket for so many teams, and the tiers of the groups before it that the ties name."""
    written, placement = WrittenRounds(size, knockout.groups_before), knockout.losers == "placement"
    draft: Draft = written.draft
    losers = [written.add(ties, round) for round, ties in enumerate(knockout.written_ties)]
    slots = written.unbeaten() if losers else in_bracket_order([Feed("seed", seed) for seed in range(size)])
    for round, beaten in enumerate(losers if placement else [], 1):
        left = [feed for feed in beaten if feed and feed not in written.used]
        draft.eliminate([*left] if len(left).bit_count() == 1 else in_bracket_order(left), round, placement)
    if knockout.losers == "second_chance":
        draft.eliminate_twice(slots)
    else:
        draft.eliminate(slots, len(losers), placement)
    if knockout.losers == "third_place":
        draft.add_third_place()
    pairs, own = draft.rounds(), knockout.first_rounds
    if len(own) > len(pairs):
        raise InputError(f"'rounds' lists {len(own)}, but a knockout of {size} teams has {len(pairs)}")
    finals = 2 if knockout.losers == "second_chance" else 1
    rules = [*own, *[RoundRules(knockout.tie, knockout.redraw)] * (len(pairs) - len(own))]
    rules[-finals:] = [replace(rules[-finals], tie=knockout.final or rules[-finals].tie)] * finals
    rounds = [Round(ties, rule.tie, rule.redraw) for ties, rule in zip(pairs, rules, strict=True)]
    if any(round.redraw and feed.source == "loser" for round in rounds[:-1] for pair in round.pairs for feed in pair):
        raise InputError("a round in which losers play cannot be drawn or reseeded")
    rounds[-1] = replace(rounds[-1], if_needed=finals == 2)
    return Bracket(tuple(rounds)), [*written.tiers.values()]
