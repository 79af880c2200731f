"""A bracket, as data: rounds of ties, each fed by a seed or by an earlier tie's winner or loser."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Ints, Sides, rows_of
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.words import counted

LevelTie = Literal["extra_time", "penalties", "seed"]
LEVEL_WORDS = {"extra_time": "extra time and penalties", "penalties": "penalties", "seed": "the higher seed"}


@dataclass(frozen=True)
class Tie:
    """How two teams meet in a knockout. The higher seed hosts the only leg, or the second."""

    legs: int = 1
    level: LevelTie = "extra_time"

    @property
    def has_extra_time(self) -> bool:
        return self.level == "extra_time"

    @property
    def has_penalties(self) -> bool:
        return self.level != "seed"

    @property
    def goal_rules(self) -> list[str]:
        needs = {"aggregate goals": self.legs > 1, "extra time": self.has_extra_time}
        return [words for words, needed in needs.items() if needed]

    @property
    def words(self) -> str:
        return f"{counted(self.legs, 'leg')}, a level tie decided by {LEVEL_WORDS[self.level]}"


class Feed(NamedTuple):
    """Where a team comes from. Seeds count from 0, and so do ties, through all the rounds."""

    source: Literal["seed", "winner", "loser"]
    number: int


@dataclass(frozen=True)
class Round:
    """With `reseed`, the teams that the feeds bring are paired afresh: the best seed with the worst."""

    pairs: tuple[tuple[Feed, Feed], ...]
    tie: Tie
    reseed: bool = False


@dataclass(frozen=True)
class Bracket:
    """`finish` runs from the first place down. The teams of one entry, such as a round's losers, stand by seed."""

    rounds: tuple[Round, ...]
    finish: tuple[tuple[Feed, ...], ...]


@dataclass(frozen=True, eq=False)
class Finish:
    """A group's teams [place, season], the date on which each place was settled, and the matches that did it."""

    order: Sides
    last_date: Ints
    matches: list[Matches]


# From a round's dates, higher seeds and lower seeds: which of the lower go through, and the matches played.
Decide = Callable[[Tie, Ints, Sides, Sides], tuple[NDArray[np.bool_], list[Matches]]]


@lru_cache(maxsize=256)
def single_elimination(size: int, tie: Tie, final: Tie, reseed: bool) -> Bracket:
    """The top seeds get the byes, and the best left meets the worst left."""
    alive = [Feed("seed", seed) for seed in range(size)]
    rounds: list[Round] = []
    exits: list[tuple[Feed, ...]] = []
    ties_so_far = 0
    while len(alive) > 1:
        going_through = 2 ** ((len(alive) - 1).bit_length() - 1)
        byes = 2 * going_through - len(alive)
        pairs = tuple(zip(alive[byes:going_through], reversed(alive[going_through:]), strict=True))
        rounds.append(Round(pairs, final if len(alive) == 2 else tie, reseed))
        numbers = range(ties_so_far, ties_so_far + len(pairs))
        exits.append(tuple(Feed("loser", number) for number in numbers))
        alive = alive[:byes] + [Feed("winner", number) for number in numbers]
        ties_so_far += len(pairs)
    return Bracket(tuple(rounds), (tuple(alive), *reversed(exits)))


def by_seed(seeds: Sides) -> Sides:
    """NumPy sorts each season's column by itself, which is slow even where there is nothing to sort."""
    return np.sort(seeds, axis=0) if len(seeds) > 1 else seeds


def play_bracket(bracket: Bracket, seeded: Sides, dates: Ints, decide: Decide) -> Finish:
    """`seeded[seed, season]` names the teams."""
    size, seasons = seeded.shape
    ties = sum(len(round.pairs) for round in bracket.rounds)
    first_row = {"seed": 0, "winner": size, "loser": size + ties}
    seeds = np.empty((size + 2 * ties, seasons), np.uint8)  # the seed that each feed brings
    seeds[:size] = np.arange(size, dtype=np.uint8)[:, None]
    known_on = np.zeros(len(seeds), np.int32)

    def rows(feeds: tuple[Feed, ...]) -> list[int]:
        return [first_row[feed.source] + feed.number for feed in feeds]

    played: list[Matches] = []
    ties_so_far = 0
    for round in bracket.rounds:
        count, days, dates = len(round.pairs), dates[: round.tie.legs], dates[round.tie.legs :]
        one, other = (seeds[rows(side)] for side in zip(*round.pairs, strict=True))
        if round.reseed:
            best_first = by_seed(np.concatenate([one, other]))
            one, other = best_first[:count], best_first[count:][::-1]
        high, low = np.minimum(one, other), np.maximum(one, other)
        upset, legs = decide(round.tie, days, seeded.take(rows_of(seeded, high)), seeded.take(rows_of(seeded, low)))
        played += legs
        for source, found in ("winner", np.where(upset, low, high)), ("loser", np.where(upset, high, low)):
            start = first_row[source] + ties_so_far
            seeds[start : start + count], known_on[start : start + count] = found, days[-1]
        ties_so_far += count
    by_place = np.concatenate([by_seed(seeds[rows(feeds)]) for feeds in bracket.finish])
    last_date = np.concatenate([known_on[rows(feeds)] for feeds in bracket.finish])
    return Finish(seeded.take(rows_of(seeded, by_place)), last_date, played)
