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
LISTS_TRIED, TRIES_A_MATCH = 1000, 50
MOST_OPPONENTS = 40


def shuffled(values: range | list[int], chance: Chance) -> list[int]:
    """Of Python's generator, only `random()` is promised to stay the same from version to version."""
    return sorted(values, key=lambda _: chance())


def hosting_in_turn(pairs: list[Match]) -> Iterator[Match]:
    """Where every team is in an even number of pairs, a walk along them leaves each as often as it arrives."""
    left = pairs.copy()
    while left:
        team = left[0][0]
        while pair := next((pair for pair in left if team in pair), None):
            left.remove(pair)
            yield team, (team := sum(pair) - team)


def pairs_of(pots: int, size: int, from_each: int, chance: Chance) -> list[Match]:
    """Each team meets so many of every pot: those some seats further on, round the pot. It hosts every other one."""
    pairs, odd_ones = list[Match](), list[Match]()
    for first in range(0, pots * size, size):
        for shift in shuffled(range(1, (size + 1) // 2), chance)[: from_each // 2]:
            pairs += ((first + k, first + (k + shift) % size) for k in range(size))
        odd_ones += ((first + k, first + k + size // 2) for k in range(size // 2 if from_each % 2 else 0))
    for one, other in combinations(range(0, pots * size, size), 2):
        rivals = shuffled(range(other, other + size), chance)
        for number, shift in enumerate(shuffled(range(size), chance)[:from_each], 1):
            some = [(one + k, rivals[(k + shift) % size]) for k in range(size)]
            if number % 2 and number == from_each:
                odd_ones += some
            else:
                pairs += some if number % 2 else [(guest, host) for host, guest in some]
    return [*pairs, *hosting_in_turn(odd_ones)]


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
    for _ in range(LISTS_TRIED):
        pairs = pairs_of(pots, teams // pots, phase.opponents // pots, chance)
        home, away = np.transpose(pairs)
        if linked_groups(meetings_of(home, away, teams) > 0).any():
            continue  # teams that never meet, even through others, are no league
        if opponents := in_rounds(pairs, teams, phase.rounds(teams), chance):
            dates = {(team, rival): day for team, own in enumerate(opponents) for day, rival in own.items()}
            return Schedule.of([(dates[pair], *pair, 0) for pair in pairs])
    raise InputError(f"we found no way to fit {phase.notation} among {teams} teams into its rounds. Use other pots")


@dataclass(frozen=True)
class LeaguePhase(Pairing):
    """With `pots`, a team meets equally many of every pot, and hosts half of them as nearly as it can."""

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
        if self.opponents % (pots or 1):
            raise InputError(
                f"{self.opponents} opponents cannot be equally many from each of {pots} pots. "
                f"Use {self.opponents // 2} pots, for one at home and one away from each"
            )
        return replace(self, pots=pots)

    def pot_sizes(self, size: int) -> list[int]:
        return even_pots(size, self.pots or 1)

    def check(self, size: int) -> None:
        pot, *others = self.pot_sizes(size)
        if pot % 2 and (each := self.opponents // (len(others) + 1)) % 2:
            raise InputError(f"the {pot} teams of a pot cannot each meet {each} of the others. Use other pots")
        self.schedule(size)

    def words(self, seeded: bool) -> str:
        if self.pots < 2:
            return f"each play {self.opponents} different opponents, drawn by lot, half of them at home"
        each, is_odd = divmod(self.opponents // self.pots, 2)
        share = f", half at home: {2 * each + 1}" if is_odd else f": {each} at home and {each} away"
        pots = f"{self.pots} pots by {seeds_words(seeded)}"
        return f"each play {self.opponents} different opponents{share} from each of {pots}"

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
