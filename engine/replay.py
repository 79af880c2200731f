"""Deal a real season's matches out to the stages that ask for them."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Ints, Longs, Sides, linked_groups, meetings_of
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.brackets import Tie
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.stages import Verdict
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.words import NAMED_MATCHES, counted, listing

if TYPE_CHECKING:
    from leaguesweep.engine.start import Start

Flags = NDArray[np.bool_]
WEEK = 7


def best_end(own: Longs, others: Longs) -> int:
    """The time that best parts a stage's own matches from the others, which should follow. Both are sorted."""
    ends = np.unique(own)[::-1]
    misplaced = len(own) - np.searchsorted(own, ends, "right") + np.searchsorted(others, ends, "right")
    return int(ends[misplaced.argmin()]) if len(ends) else -1


@dataclass
class Replay:
    """Each pair's meetings go to the stages in order of date, but none takes the place of a match that is missing.

    Masks have an entry for each real match.
    """

    start: "Start"
    stage: int = 1
    missing: int = 0
    open_ties: int = 0
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        real = self.start.matches
        self.home, self.away = real.home.astype(np.int64), real.away.astype(np.int64)
        self.times = real.dates.astype(np.int64) if real.dates[0] < real.dates[-1] else np.arange(len(real.dates))
        self.left = np.ones(len(real.dates), bool)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.start.names), 1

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
        return Matches(
            real.kernels, real.teams, real.dates[taken], real.home[taken], real.away[taken], real.goals[:, taken]
        )

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        wanted = meetings_of(fixtures.home.ravel(), fixtures.away.ravel(), len(self.start.names))
        offered = self.left & ~self.start.play_offs if self.stage == 1 else self.left
        taken = self.earliest(wanted, offered)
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
            self.notes.append(
                f"stage {self.stage} has {counted(self.missing, 'match')} missing or still to play: {named}"
            )

    def decide_ties(self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool) -> Verdict:
        sides = zip(high.ravel().tolist(), low.ravel().tolist(), strict=True)
        return np.array([[self.is_upset(tie, *pair)] for pair in sides]), []

    def is_upset(self, tie: Tie, high: int, low: int) -> bool:
        found = np.flatnonzero(self.left & self.between(high, low))[: tie.legs]
        legs = self.take(np.isin(np.arange(len(self.left)), found))
        if len(found) == tie.legs:
            if decider := self.start.deciders[found[-1]]:
                return bool((decider > 0) == (self.home[found[-1]] == low))
            lead = int(legs.goals_scored(less_conceded=True)[high, 0])
            if lead or not tie.has_penalties:
                return lead < 0
            later = np.flatnonzero(self.left & (np.isin(self.home, (high, low)) | np.isin(self.away, (high, low))))
            if len(later) and self.between(high, low)[later[0]]:  # a replay
                return self.is_upset(replace(tie, legs=1), high, low)
        # The file lacks the shoot-out or a match, but the winner plays on.
        high_goes_on, low_goes_on = (self.meetings(self.left)[team].any() for team in (high, low))
        pair = f"{self.start.names[high]} and {self.start.names[low]}"
        if len(found) < tie.legs and high_goes_on == low_goes_on:
            self.open_ties += 1
        elif len(found) < tie.legs:
            self.notes.append(f"the tie of {pair} is not all on file. The side that plays on has won it")
        elif high_goes_on == low_goes_on:
            self.notes.append(f"{pair} ended level, and we find no winner on file: the seed stands")
        return bool(low_goes_on and not high_goes_on)
