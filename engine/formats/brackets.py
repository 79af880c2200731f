"""A bracket, as data: rounds of ties, each fed by a seed or by an earlier tie's winner or loser."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from leaguesweep.engine.arrays import Ints
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.ties import Tie

Redraw = Literal["reseed", "lots"]


class Feed(NamedTuple):
    """Where a team comes from. Seeds count from 0, and so do ties, through all the rounds."""

    source: Literal["seed", "winner", "loser"]
    number: int


Pair = tuple[Feed, Feed]
Slots = list[Feed | None]  # neighbours meet, and None is a bye


@dataclass(frozen=True)
class Round:
    """With `redraw`, the teams that the feeds bring are paired afresh: the best seed with the worst, or by lot.
    The last round's ties are for different places, so there lots give only the venues.

    A round that is played `if_needed` repeats the tie before it, should that tie's first feed have lost it.
    """

    pairs: tuple[Pair, ...]
    tie: Tie
    redraw: Redraw | None = None
    if_needed: bool = False


def defeats_of(ties: Sequence[tuple[int, Pair]]) -> dict[Feed, tuple[int, ...]]:
    """For each tie's winner and loser, the rounds lost on the best way there, negated: so the better sort first."""
    defeats: dict[Feed, tuple[int, ...]] = {}
    for number, (round, pair) in enumerate(ties):
        so_far = min(defeats.get(feed, ()) for feed in pair)
        defeats[Feed("winner", number)], defeats[Feed("loser", number)] = so_far, (*so_far, -round)
    return defeats


class FeedRows(NamedTuple):
    """A bracket's feeds as rows of an array: first the seeds, then each tie's winner, then each tie's loser.

    For each place, `finish` has its row, `levels` the first place of its entry, and `last_rounds` the match date, from
    0, on which it is settled with all those below.
    """

    rounds: list[Ints]  # [side, tie]
    finish: Ints
    levels: Ints
    last_rounds: Ints


@dataclass(frozen=True)
class Bracket:
    rounds: tuple[Round, ...]

    @cached_property
    def ties(self) -> list[tuple[int, Pair]]:
        """Each with the number of its round."""
        return [(number, pair) for number, round in enumerate(self.rounds) for pair in round.pairs]

    @cached_property
    def finish(self) -> list[list[Feed]]:
        """Those that go no further, from the first place down. One entry has such as a round's losers."""
        defeats, going_on = defeats_of(self.ties), {feed for _, pair in self.ties for feed in pair}
        left = sorted((feed for feed in defeats if feed not in going_on), key=defeats.__getitem__)
        return [list(feeds) for _, feeds in groupby(left, defeats.__getitem__)]

    @cached_property
    def rows(self) -> FeedRows:
        finish, sizes = [feed for feeds in self.finish for feed in feeds], [*map(len, self.finish)]
        first_row = {"seed": 0, "winner": len(finish), "loser": len(finish) + len(self.ties)}

        def rows_of(feeds: Sequence[Feed]) -> Ints:
            return np.array([first_row[feed.source] + feed.number for feed in feeds], np.int32)

        ends = np.cumsum([round.tie.rounds for round in self.rounds], dtype=np.int32) - 1
        settled = ends[[self.ties[feed.number][0] for feed in finish]]
        return FeedRows(
            [np.column_stack([*map(rows_of, round.pairs)]) for round in self.rounds],
            rows_of(finish),
            np.repeat(np.cumsum([0, *sizes[:-1]], dtype=np.int32), sizes),
            np.maximum.accumulate(settled[::-1])[::-1],
        )

    @property
    def home_matches(self) -> tuple[int, int]:
        """The fewest and the most for a team."""
        hosted: dict[Feed, tuple[int, int]] = {}
        for number, (round_number, pair) in enumerate(self.ties):
            round = self.rounds[round_number]
            feeds = [feed for other in round.pairs for feed in other] if round.redraw else pair
            lows, highs = zip(*(hosted.get(feed, (0, 0)) for feed in feeds), strict=True)
            low, high = round.tie.home_matches
            so_far = min(lows) + (0 if round.if_needed else low), max(highs) + high
            hosted[Feed("winner", number)] = hosted[Feed("loser", number)] = so_far
        lows, highs = zip(*(hosted[feed] for feeds in self.finish for feed in feeds), strict=True)
        return min(lows), max(highs)


def in_bracket_order(feeds: Sequence[Feed]) -> Slots:
    """The first get the byes, and would each meet the last that are left."""
    order = [0]
    while len(order) < len(feeds):
        order = [seed for high in order for seed in (high, 2 * len(order) - 1 - high)]
    return [feeds[seed] if seed < len(feeds) else None for seed in order]


@dataclass
class Draft:
    """A bracket's ties as they are made, each with the number of its round."""

    ties: list[tuple[int, Pair]] = field(default_factory=list)

    def pair_off(self, slots: Slots, round: int) -> tuple[Slots, Slots]:
        """The winners and the losers."""
        winners: Slots = []
        losers: Slots = []
        for one, other in zip(slots[::2], slots[1::2], strict=True):
            winners.append(Feed("winner", len(self.ties)) if one and other else one or other)
            losers.append(Feed("loser", len(self.ties)) if one and other else None)
            if one and other:
                self.ties.append((round, (one, other)))
        return winners, losers

    def eliminate(self, slots: Slots, round: int, for_every_place: bool) -> None:
        while len(slots) > 1:
            slots, losers = self.pair_off(slots, round)
            round += 1
            if for_every_place:
                self.eliminate(losers, round, for_every_place)

    def eliminate_twice(self, slots: Slots) -> None:
        """Each round's losers drop into the losers' bracket, from alternate ends so that few meet again soon."""
        slots, survivors = self.pair_off(slots, 0)
        round = 0
        while len(slots) > 1:
            round += 1
            survivors, _ = self.pair_off(survivors, 2 * round - 1)
            slots, dropping = self.pair_off(slots, round)
            meeting = zip(dropping[::-1] if round % 2 else dropping, survivors, strict=True)
            survivors, _ = self.pair_off([feed for pair in meeting for feed in pair], 2 * round)
        winner, loser = self.pair_off(slots + survivors, 2 * round + 1)
        self.pair_off(winner + loser, 2 * round + 2)

    def add_third_place(self) -> None:
        round, final = self.ties[-1]
        losers = [Feed("loser", feed.number) for feed in final if feed.source == "winner"]
        if len(losers) < 2 or any(feed in pair for _, pair in self.ties for feed in losers):
            raise InputError("third_place needs two beaten semi-finalists who have no other tie. Leave it out")
        self.pair_off([*losers], round)

    def rounds(self) -> list[tuple[Pair, ...]]:
        """Those that have ties, which are numbered anew: in each the best seed's first, as reseeding has them."""
        favoured: dict[Feed, int] = {}
        for number, (_, pair) in enumerate(self.ties):
            seeds = sorted(favoured.get(feed, feed.number) for feed in pair)
            favoured[Feed("winner", number)], favoured[Feed("loser", number)] = seeds
        order = sorted(
            range(len(self.ties)), key=lambda number: (self.ties[number][0], favoured[Feed("winner", number)])
        )

        def renumbered(feed: Feed) -> Feed:
            return feed if feed.source == "seed" else feed._replace(number=order.index(feed.number))

        by_round = groupby((self.ties[number] for number in order), lambda tie: tie[0])
        return [tuple((renumbered(one), renumbered(other)) for _, (one, other) in ties) for _, ties in by_round]
