"""One table, in which each team meets so many different opponents, half of them at home."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import Any, Self

import numpy as np

from leaguesweep.engine.arrays import Ints, linked_groups, meetings_of
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Schedule
from leaguesweep.engine.formats.pairings import Pairing, even_pots, seeds_words

Match = tuple[int, int]
Chance = Callable[[], float]
TRIES_A_MATCH = 200
MOST_OPPONENTS = 40


def shuffled(values: range | list[int], chance: Chance) -> list[int]:
    """Of Python's generator, only `random()` is promised to stay the same from version to version."""
    return sorted(values, key=lambda _: chance())


def pairs_of(pots: int, size: int, hosted: int, chance: Chance) -> Iterator[Match]:
    """Each team hosts so many of every pot, and visits as many others: those some seats further on, round the pot."""
    for pot in range(pots):
        for shift in shuffled(range(1, (size + 1) // 2), chance)[:hosted]:
            yield from ((pot * size + k, pot * size + (k + shift) % size) for k in range(size))
    for one, other in combinations(range(0, pots * size, size), 2):
        for number, shift in enumerate(shuffled(range(size), chance)[: 2 * hosted]):
            pairs = ((one + k, other + (k + shift) % size) for k in range(size))
            yield from (pair[::-1] if number % 2 else pair for pair in pairs)


def in_rounds(pairs: list[Match], teams: int, rounds: int, chance: Chance) -> list[dict[int, int]] | None:
    """Each team's opponents by round, or None if no way was found.

    Where two teams are free in different rounds, a chain of matches swaps those rounds. If that chain would lead
    from one to the other, the pair displaces a match instead.
    """
    opponents, waiting = [dict[int, int]() for _ in range(teams)], pairs.copy()

    def take_out(team: int, round: int) -> Match:
        rival = opponents[team].pop(round)
        del opponents[rival][round]
        return team, rival

    def put_in(pair: Match, round: int) -> None:
        opponents[pair[1]][round], opponents[pair[0]][round] = pair

    for _ in range(TRIES_A_MATCH * len(pairs)):
        if not waiting:
            return opponents
        one, other = waiting.pop()
        free, others_free = ([day for day in range(rounds) if day not in opponents[team]] for team in (one, other))
        days = [
            own[int(chance() * len(own))] for own in ([*filter(others_free.__contains__, free)] or free, others_free)
        ]
        chain = [other]
        while (day := days[(len(chain) - 1) % 2]) in opponents[chain[-1]]:
            chain.append(opponents[chain[-1]][day])
        if chain[-1] == one:
            day = int(chance() * rounds)
            waiting += [take_out(team, day) for team in (one, other) if day in opponents[team]]
            put_in((one, other), day)
            continue
        links = [take_out(team, days[step % 2]) for step, team in enumerate(chain[:-1])]
        for step, link in enumerate(links):
            put_in(link, days[1 - step % 2])
        put_in((one, other), days[0])
    return None


@lru_cache(maxsize=256)
def schedule_of(phase: "LeaguePhase", teams: int) -> Schedule:
    """One fixed list of matches between seats. The draw then says who sits where."""
    chance, pots = Random(0).random, phase.pots or 1
    while True:
        pairs = list(pairs_of(pots, teams // pots, phase.opponents // (2 * pots), chance))
        home, away = np.transpose(pairs)
        if linked_groups(meetings_of(home, away, teams) > 0).any():
            continue  # teams that never meet, even through others, are no league
        if opponents := in_rounds(pairs, teams, phase.rounds(teams), chance):
            dates = {(team, rival): day for team, own in enumerate(opponents) for day, rival in own.items()}
            return Schedule.of([(dates[pair], *pair, 0) for pair in pairs])


@dataclass(frozen=True)
class LeaguePhase(Pairing):
    """With `pots`, a team hosts equally many of every pot, and visits as many."""

    opponents: int
    pots: int = 0
    ranks_by_points = True
    is_drawn = True

    @classmethod
    def read(cls, text: str) -> Self | None:
        if not (found := re.fullmatch(r"(\d{1,9})LP", text)):
            return None
        if int(found[1]) % 2 or not int(found[1]):
            raise InputError(f"'{text}' cannot have half of its matches at home. Use 2, 4, 6 or more opponents")
        if int(found[1]) > MOST_OPPONENTS:
            raise InputError(f"'{text}' has over the limit of {MOST_OPPONENTS} opponents. Use fewer, or a round robin")
        return cls(int(found[1]))

    @property
    def notation(self) -> str:
        return f"{self.opponents}LP"

    @property
    def written(self) -> dict[str, Any]:
        return super().written | ({"pots": self.pots} if self.pots else {})

    @property
    def fewest_teams(self) -> int:
        return self.opponents + (self.pots or 1)

    @property
    def uses_seeding(self) -> bool:
        return self.pots > 1

    def drawn_from(self, pots: int, across: int) -> Pairing:
        super().drawn_from(0, across)
        if self.opponents % (2 * (pots or 1)):
            raise InputError(
                f"{self.opponents} opponents cannot be one at home and one away from each of {pots} pots. "
                f"Use {self.opponents // 2} pots"
            )
        return replace(self, pots=pots)

    def pot_sizes(self, size: int) -> list[int]:
        return even_pots(size, self.pots or 1)

    def check(self, size: int) -> None:
        self.pot_sizes(size)

    def words(self, seeded: bool) -> str:
        if self.pots < 2:
            return f"each play {self.opponents} different opponents, drawn by lot, half of them at home"
        each = self.opponents // (2 * self.pots)
        return (
            f"each play {self.opponents} different opponents: {each} at home and {each} away from each of "
            f"{self.pots} pots by {seeds_words(seeded)}"
        )

    def schedule(self, size: int) -> Schedule:
        return schedule_of(self, size)

    def rounds(self, size: int) -> int:
        return self.opponents + size % 2

    def matches(self, size: int) -> int:
        return self.opponents * size // 2

    def games_for_points(self, size: int) -> Ints:
        return np.full(size, self.opponents, np.int32)

    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        return self.opponents // 2, self.opponents // 2
