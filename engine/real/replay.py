"""Deal a real season's matches out to the stages that ask for them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from leaguesweep.engine.arrays import Flags, Ints, Longs, Refine, Sides, linked_groups, meetings_of
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.words import NAMED_MATCHES, counted, listing

if TYPE_CHECKING:
    from leaguesweep.engine.real.start import Start

WEEK = 7


def best_end(own: Longs, others: Longs) -> int:
    """The time that best parts a stage's own matches from the others, which should follow. Both are sorted."""
    ends = np.unique(own)[::-1]
    misplaced = len(own) - np.searchsorted(own, ends, "right") + np.searchsorted(others, ends, "right")
    return int(ends[misplaced.argmin()]) if len(ends) else -1


@dataclass
class LeagueReplay:
    """Each pair's meetings go to the stages in order of date, but none takes the place of a match that is missing.

    Masks have an entry for each real match.
    """

    start: "Start"
    stage: int = 1
    missing: int = 0
    notes: list[str] = field(default_factory=list)
    notes_on_what_is_left: list[str] = field(default_factory=list)  # those of them that a forecast can do without
    drawn_groups: dict[int, str] = field(default_factory=dict)  # each team's latest
    lots: dict[int, Ints] = field(default_factory=dict)
    is_numbered_by_lot = False

    def __post_init__(self) -> None:
        real = self.start.matches
        self.home, self.away = real.home.astype(np.int64), real.away.astype(np.int64)
        self.times = real.dates.astype(np.int64) if self.is_dated else np.arange(len(real.dates))
        self.left = np.ones(len(real.dates), bool)

    @property
    def is_dated(self) -> bool:
        return len(np.unique(self.start.matches.dates)) > 1

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.start.names), 1

    @property
    def kernels(self) -> Kernels:
        return self.start.matches.kernels

    @property
    def seeding(self) -> Ints:
        """A file has no such list, so it parts nobody."""
        return np.zeros(self.shape, np.int32)

    @property
    def offered(self) -> Flags:
        """The matches that may count for points in this stage."""
        return self.left & ~self.start.play_offs if self.stage == 1 else self.left

    @property
    def on_order(self) -> str:
        """For the end of an error that the order of the rows may have caused."""
        return "" if self.is_dated else ". Without dates, the rows must be in the order played"

    def by_lot(self, level: Ints, purpose: int, refine: Refine) -> Ints:
        """A team that plays on has won the lot, or whatever stood for it, against one that does not."""
        if purpose not in self.lots:
            teams, plays_on = len(level), (self.meetings(self.left) + self.start.listed_meetings).any(axis=1)
            self.lots[purpose] = (np.random.default_rng(0).permutation(teams) + teams * plays_on).astype(np.int32)
        return refine(level, self.lots[purpose][:, None])

    def shuffled(self, order: Sides, pots: Sequence[int], purpose: int, first_place: int) -> Sides:
        """The real draw shows in the matches."""
        return order

    def note_left(self, note: str) -> None:
        self.notes.append(note)
        self.notes_on_what_is_left.append(note)

    def named(self, matches: Flags) -> str:
        return listing((self.start.titles[match] for match in np.flatnonzero(matches).tolist()), NAMED_MATCHES)

    def meetings(self, matches: Flags) -> Longs:
        return meetings_of(self.home[matches], self.away[matches], len(self.start.names))

    def between(self, one: int, other: int) -> Flags:
        found: Flags = ((self.home == one) & (self.away == other)) | ((self.home == other) & (self.away == one))
        return found

    def earliest(self, wanted: Longs, offered: Flags) -> Flags:
        """Each pair's first meetings, as many as are wanted."""
        taken, owed = np.zeros_like(offered), wanted.copy()
        for match in np.flatnonzero(offered):
            one, other = self.home[match], self.away[match]
            taken[match] = owed[one, other] > 0
            owed[one, other] = owed[other, one] = owed[one, other] - 1
        return taken

    def take(self, taken: Flags) -> Matches:
        real, self.left = self.start.matches, self.left & ~taken
        sides, overtime = (
            (real.home[taken], real.away[taken]),
            None if real.overtime is None else real.overtime[:, taken],
        )
        return Matches(real.kernels, real.teams, real.dates[taken], *sides, real.goals[:, taken], overtime=overtime)

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        wanted = meetings_of(fixtures.home.ravel(), fixtures.away.ravel(), len(self.start.names))
        taken = self.earliest(wanted, self.offered)
        if not wanted.any():
            return self.take(taken)
        in_stage, groups = wanted[self.home, self.away] > 0, linked_groups(wanted > 0)
        further = self.left & in_stage & ~taken
        ends = np.array(
            [
                best_end(*(self.times[some & (groups[self.home] == group)] for some in (taken, further)))
                for group in range(len(groups))
            ]
        )[groups]
        in_time = self.times <= np.minimum(ends[self.home], ends[self.away])
        surplus = self.meetings(self.left) - wanted
        usual = int(np.bincount(surplus[surplus > 0], minlength=1).argmax())
        # A late match was only postponed if its pair still meets as often as the others that go on.
        taken &= in_time | (surplus[self.home, self.away] >= usual)
        all_meet_again = 2 * (surplus[wanted > 0] > 0).sum() > (wanted > 0).sum()
        if not all_meet_again:
            taken &= ~self.first_leg_of_a_play_off(taken, surplus)
        self.check_none_too_many(further & in_time & (surplus[self.home, self.away] > usual * all_meet_again), wanted)
        self.check_grounds(taken, wanted, further & ~all_meet_again)
        self.note_missing(taken, wanted)
        strays = self.left & ~in_stage & in_time
        if self.missing and strays.any():
            raise InputError(
                f"{'; '.join(self.notes)}; and yet {self.named(strays)} has no place in it. Check the format, and "
                "whether a deduction (--deduct) or a missing match changed the groups"
            )
        return self.take(taken)

    def first_leg_of_a_play_off(self, taken: Flags, surplus: Longs) -> Flags:
        """A stage's last match, if it comes a week after the others and its pair meets again."""
        found, last = np.zeros_like(taken), np.flatnonzero(taken)[-2:]
        if len(last) == 2 and np.diff(self.start.matches.dates[last]) >= WEEK:
            found[last[1]] = surplus[self.home[last[1]], self.away[last[1]]] > 0
        return found

    def groups_on_file(self, table: Standings, stage: Stage) -> Standings:
        """With a result missing, the table may split otherwise than the real one did. The next matches show how."""
        opening = self.left & (np.cumsum(self.left) <= 3 * stage.matches // 4)
        groups = linked_groups(self.meetings(opening) > 0)
        members = sorted(
            (np.flatnonzero(groups == group) for group in np.unique(groups)),
            key=lambda teams: table.places[teams].mean(),
        )
        if [*map(len, members)] != [group.size for group in stage.groups]:
            return table
        level = np.empty_like(table.places)
        for teams, (places, _) in zip(members, stage.placed_groups, strict=True):
            level[teams] = places.start
        regrouped = replace(table, played=replace(table.played, level=level))
        if not np.array_equal(regrouped.places, table.places):
            self.notes.append(f"the groups of stage {self.stage} are taken from its matches")
        return regrouped

    def too_many(self, match: int, wanted: Longs) -> InputError:
        one, other = self.home[match], self.away[match]
        pair = self.between(one, other) & self.left & (self.times <= self.times[match])
        host, guest = max((one, other), (other, one), key=lambda sides: (pair & (self.home == sides[0])).sum())
        hosted = (pair & (self.home == host)).sum()
        names, times = self.start.names, "twice" if hosted == 2 else counted(hosted, "time")
        return InputError(
            f"{names[host]} host {names[guest]} {times}, and stage {self.stage} has "
            f"{counted(wanted[one, other], 'match')} between them in all: {self.named(pair)}. "
            "Remove the replayed or cup match, or check the grounds and the format"
        )

    def check_none_too_many(self, extra: Flags, wanted: Longs) -> None:
        if extra.any():
            raise self.too_many(int(extra.argmax()), wanted)

    def check_grounds(self, taken: Flags, wanted: Longs, further: Flags) -> None:
        """Where a pair should share its home matches evenly and does not, the right match may have been passed over."""
        hosted = np.zeros_like(wanted)
        np.add.at(hosted, (self.home[taken], self.away[taken]), 1)
        lopsided = np.argwhere((2 * hosted > wanted) & (wanted % 2 == 0))
        for host, guest in lopsided:
            returns = np.flatnonzero(further & (self.home == guest) & (self.away == host))
            if len(returns) and len(np.unique(self.times[further])) == 1:
                raise self.too_many(int(returns[0]), wanted)
            # In a finished stage, the return match was moved to the other ground.
            if len(lopsided) <= 2 < taken.sum() // len(wanted) and taken.sum() < wanted.sum() // 2:
                raise self.too_many(int(np.flatnonzero(taken & self.between(host, guest))[-1]), wanted)
            pair = self.named(taken & self.between(host, guest))
            self.notes.append(f"{self.start.names[host]} host more than their share of {pair}. All count")

    def note_missing(self, taken: Flags, wanted: Longs) -> None:
        """A missing match is named with the side that has hosted the other less as its host."""
        owed, names, titles = np.triu(wanted - self.meetings(taken)), self.start.names, []
        self.missing = int(owed.sum())
        for one, other in np.argwhere(owed)[:NAMED_MATCHES]:
            lead = int(np.where(self.home == one, 1, -1)[self.between(one, other) & (taken | ~self.left)].sum())
            for _ in range(owed[one, other]):
                titles.append(f"{names[other]} v {names[one]}" if lead > 0 else f"{names[one]} v {names[other]}")
                lead += -1 if lead > 0 else 1
        if self.missing:
            named = listing(titles + [""] * (self.missing - len(titles)), NAMED_MATCHES)
            self.note_left(f"stage {self.stage} has {counted(self.missing, 'match')} missing or still to play: {named}")
