"""Ties that a format writes out, such as 1-8, 1A-2B, 1E-3ABCDF or W1-W2."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from string import ascii_uppercase as LETTERS

import numpy as np

from leaguesweep.engine.arrays import Bytes, Sides
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.brackets import Draft, Feed, Slots, defeats_of
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.words import counted

SIDE = r"(?:[WL]\d{1,3}|\d{1,3}[A-Z]*)"
MOST_GROUPS_TO_PICK_FROM = 16


def standard_tie(text: str) -> str:
    """From such spellings as 'A1 v B2' and '1e - 3(abc)'."""
    sides = re.split(r"\s*[-\u2013]\s*|\s+VS?\.?\s+", re.sub(r"[()/]", "", text.upper().strip()))
    tie = "-".join(re.sub(r"^([A-KM-VX-Z])(\d+)$", r"\2\1", side) for side in sides)
    if not re.fullmatch(f"{SIDE}-{SIDE}", tie):
        raise InputError(f"cannot read the tie '{text}'. Write it like 1-8, 1A-2B, 1E-3ABCD or W1-W2")
    return tie


@dataclass(frozen=True)
class GroupsBefore:
    """The parallel groups that a knockout follows. Their `teams` hold its seeds from `first`, which may be negative."""

    count: int
    teams: int
    first: int

    def tier(self, position: int) -> range:
        """The seeds of the teams that have this position, from 0, in their groups."""
        start = self.first + position * self.count
        return range(start, min(start + self.count, self.first + self.teams))

    def crossed_ties(self, size: int) -> tuple[str, ...]:
        """Where two of each group go on: 1A-2B and so on, with group-mates in opposite halves."""
        high, within = divmod(-self.first, self.count)
        fits = size == 2 * self.count and 0 <= -self.first <= self.teams - size and not within
        if not fits or self.count not in (2, 4, 8, 16):
            return ()
        groups = [*range(0, self.count, 2), *range(1, self.count, 2)]
        return tuple(f"{high + 1}{LETTERS[group]}-{high + 2}{LETTERS[group ^ 1]}" for group in groups)


def assignment(choices: Sequence[Sequence[int]], groups: Sequence[int]) -> list[int] | None:
    """A different one of the groups for each list of choices, by augmenting paths."""
    holder: dict[int, int] = {}

    def place(slot: int, tried: set[int]) -> bool:
        for group in (group for group in choices[slot] if group in groups and group not in tried):
            tried.add(group)
            if group not in holder or place(holder[group], tried):
                holder[group] = slot
                return True
        return False

    return sorted(holder, key=holder.__getitem__) if all(place(slot, set()) for slot in range(len(choices))) else None


@dataclass
class Tier:
    """The teams of one position in their groups. Those that go on take `slots`, each from its `choices` of group."""

    position: int
    seeds: range
    slots: range
    choices: list[list[int]] = field(default_factory=list)

    @cached_property
    def assignments(self) -> Bytes:
        """[slot, the groups that send a team, as bits]"""
        if len(self.seeds) > MOST_GROUPS_TO_PICK_FROM:
            raise InputError(f"ties can pick among {MOST_GROUPS_TO_PICK_FROM} groups at most")
        table = np.zeros((len(self.slots), 2 ** len(self.seeds)), np.uint8)
        for groups in combinations(range(len(self.seeds)), len(self.slots)):
            if (found := assignment(self.choices, groups)) is None:
                names = ", ".join(LETTERS[group] for group in groups)
                raise InputError(
                    f"the ties have no room for the teams in place {self.position + 1} if those of groups {names} "
                    "go on. Give them more groups to come from, as in 3ABCD"
                )
            table[:, sum(1 << group for group in groups)] = found
        return table

    @cached_property
    def is_fixed(self) -> bool:
        return sorted(self.choices) == [[group] for group in range(len(self.seeds))]

    def filled(self, seeds: Sides, kernels: Kernels) -> Sides:
        """The seed in each slot [slot, season], from that of each group's team. Others wrap round beyond the slots."""
        if self.is_fixed:
            return seeds[[group for (group,) in self.choices]]
        goes_on = (seeds >= self.slots.start) & (seeds < self.slots.stop)
        bits = (goes_on * (1 << np.arange(len(seeds), dtype=np.uint16))[:, None]).sum(axis=0, dtype=np.uint16)
        return kernels.pick(seeds, self.assignments.take(bits, axis=1))


@dataclass
class WrittenRounds:
    """Reads a knockout's first rounds into a draft, and checks that every team comes in once."""

    size: int
    groups: GroupsBefore | None
    draft: Draft = field(default_factory=Draft)
    tiers: dict[int, Tier] = field(default_factory=dict)
    used: set[Feed] = field(default_factory=set)

    def from_groups(self, side: str, position: int, letters: str) -> Feed:
        if not self.groups:
            raise InputError(f"'{side}' names a group, but these teams do not come straight from parallel groups")
        seeds = self.groups.tier(position) if position >= 0 else range(0)
        slots = range(max(seeds.start, 0), min(seeds.stop, self.size))
        tier = self.tiers.setdefault(position, Tier(position, seeds, slots))
        choices = [LETTERS.index(letter) for letter in letters]
        if max(choices) >= len(seeds):
            raise InputError(f"'{side}': no group {LETTERS[max(choices)]} has a place {position + 1}")
        if len(tier.choices) == len(slots):
            raise InputError(f"'{side}': the knockout has {counted(len(slots), 'team')} from place {position + 1}")
        if len(choices) == 1 and choices in tier.choices:
            raise InputError(f"'{side}' is in two ties")
        tier.choices.append(choices)
        return Feed("seed", slots[len(tier.choices) - 1])

    def feed(self, side: str, ties_before: int) -> Feed:
        number, letters = int(re.sub(r"\D", "", side)) - 1, re.sub(r"\d", "", side)
        if side[0] in "WL":
            feed = Feed("winner" if side[0] == "W" else "loser", number)
            if not 0 <= number < ties_before:
                raise InputError(f"'{side}': the rounds before it have {counted(ties_before, 'tie')}, numbered from 1")
        else:
            feed = self.from_groups(side, number, letters) if letters else Feed("seed", number)
            if not 0 <= feed.number < self.size:
                raise InputError(f"'{side}': the knockout has the seeds 1 to {self.size}")
        if feed in self.used:
            raise InputError(f"'{side}' is in two ties, under this name or another")
        self.used.add(feed)
        return feed

    def add(self, ties: Sequence[str], round: int) -> Slots:
        """Gives its losers."""
        before = len(self.draft.ties)
        return self.draft.pair_off([self.feed(side, before) for tie in ties for side in tie.split("-")], round)[1]

    def unbeaten(self) -> Slots:
        """Those that go on to the rounds that are not written."""
        for tier in self.tiers.values():
            if len(tier.choices) < len(tier.slots):
                raise InputError(
                    f"the ties name {len(tier.choices)} of the {len(tier.slots)} teams from place "
                    f"{tier.position + 1} of the groups. Name them all"
                )
            if not tier.is_fixed:
                _ = tier.assignments
        if missing := [seed for seed in range(self.size) if Feed("seed", seed) not in self.used]:
            raise InputError(f"seed {missing[0] + 1} is in none of the ties. Write out the round in which it comes in")
        left: Slots = [feed for feed, lost in defeats_of(self.draft.ties).items() if not lost and feed not in self.used]
        if len(left).bit_count() > 1:
            raise InputError(f"the ties leave {len(left)} winners, who cannot pair off. Write out the next round")
        return left
