"""Round robins side by side, as in a World Cup, perhaps with some matches across, as between conferences."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, product
from typing import Any, Self

import numpy as np

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Schedule, spread
from leaguesweep.engine.formats.pairings import Pairing, RoundRobin, seeds_words
from leaguesweep.engine.words import counted

USUAL_GROUP = 4


def crossings(groups: int, size: int, across: int) -> Iterator[tuple[int, int, int]]:
    """(host group, guest group, shift): the hosts each meet the guest that is so many seats further on.

    Once a team has met all the others, another lap begins, at the other grounds.
    """
    left = across
    for lap, shift, distance in product(range(across), range(size), range(1, groups // 2 + 1)):
        games = 1 if 2 * distance == groups else 2  # opposite groups take turns to host
        if games <= left:
            left -= games
            for one in range(groups * games // 2):
                other, is_swapped = (one + distance) % groups, (lap + shift * games) % 2
                yield (other, one, -shift) if is_swapped else (one, other, shift)
    if left:
        raise InputError(f"the teams of {groups} groups cannot each play {across} across. Use an even number")


@lru_cache(maxsize=256)
def schedule_of(pairing: "ParallelGroups", teams: int) -> Schedule:
    """The matches across come first, each as early as both its groups are free."""
    groups, sizes, rows, busy = pairing.count, pairing.sizes(teams), [], set[tuple[int, int]]()
    for hosts, guests, shift in crossings(groups, sizes[0], pairing.across):
        date = next(date for date in count() if not {(date, hosts), (date, guests)} & busy)
        busy |= {(date, hosts), (date, guests)}
        rows += [(date, k * groups + hosts, (k + shift) % sizes[0] * groups + guests, 0) for k in range(sizes[0])]
    first_date, longest = max((date + 1 for date, _ in busy), default=0), pairing.within.rounds(sizes[0])
    for group, size in enumerate(sizes):
        own, dates = pairing.within.schedule(size), first_date + spread(pairing.within.rounds(size), longest)
        matches = zip(dates[own.dates].tolist(), own.home.tolist(), own.away.tolist(), strict=True)
        rows += [(date, home * groups + group, away * groups + group, 0) for date, home, away in matches]
    return Schedule.of(rows)


@dataclass(frozen=True)
class ParallelGroups(Pairing):
    """Each team also plays `across` matches against other groups. The first groups take any teams left over."""

    count: int
    within: RoundRobin = RoundRobin()
    pots: int = 0
    across: int = 0
    ranks_by_points = True
    is_drawn = True

    @classmethod
    def read(cls, text: str) -> Self | None:
        found = re.fullmatch(r"(\d{1,9})X(.+)", text)
        if not (found and (within := RoundRobin.read(found[2]))):
            return None
        if int(found[1]) < 2:
            raise InputError(f"'{text.replace('X', 'x')}' has under 2 groups. For one, write {found[2]}")
        return cls(int(found[1]), within)

    @property
    def notation(self) -> str:
        return f"{self.count}x{self.within.notation}"

    @property
    def written(self) -> dict[str, Any]:
        return super().written | {key: getattr(self, key) for key in ("pots", "across") if getattr(self, key)}

    @property
    def parallel_groups(self) -> int:
        return self.count

    @property
    def fewest_teams(self) -> int:
        return 2 * self.count

    @property
    def usual_teams(self) -> int:
        return max(USUAL_GROUP, self.pots) * self.count

    @property
    def uses_seeding(self) -> bool:
        return self.pots > 1

    @property
    def leaves_pairs_uneven(self) -> bool:
        return bool(self.across) or self.within.leaves_pairs_uneven

    def drawn_from(self, pots: int, across: int) -> Pairing:
        return replace(self, pots=pots, across=across)

    def sizes(self, size: int) -> list[int]:
        return [len(range(group, size, self.count)) for group in range(self.count)]

    def pot_sizes(self, size: int) -> list[int]:
        """With uneven groups, the last is short or long."""
        sizes, pots = self.sizes(size), self.pots or 1
        if not (fitting := [own for own in sizes if own % pots == 0]):
            raise InputError(f"groups of {sizes[0]} cannot take equally many teams from each of {pots} pots")
        full = fitting[0] // pots * self.count
        return [full] * (pots - 1) + [size - (pots - 1) * full]

    def check(self, size: int) -> None:
        if self.across and size % self.count:
            raise InputError(f"matches across need equal groups, and {size} teams do not make {self.count}")
        self.pot_sizes(size)
        self.schedule(size)

    def words(self, seeded: bool) -> str:
        draw = f"from {self.pots} pots by {seeds_words(seeded)}" if self.pots > 1 else "by lot"
        across = f", and each team {counted(self.across, 'match')} against other groups" if self.across else ""
        return f"are drawn {draw} into {self.count} groups, which {self.within.words(seeded)}{across}"

    def schedule(self, size: int) -> Schedule:
        return schedule_of(self, size)

    def rounds(self, size: int) -> int:
        return int(self.schedule(size).dates[-1]) + 1

    def matches(self, size: int) -> int:
        return len(self.schedule(size).dates)

    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        hosted = np.bincount(self.schedule(size).home, minlength=size)
        return int(hosted.min()), int(hosted.max())
