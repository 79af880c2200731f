"""A group's teams as its stage begins, and the source of their scores and lots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Flags, Ints, Refine, Sides, in_order
from leaguesweep.engine.fixtures import Fixtures, spread
from leaguesweep.engine.formats.brackets import Bracket
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.matches import Matches

if TYPE_CHECKING:
    from leaguesweep.engine.formats.format import Group, Stage
    from leaguesweep.engine.standings import Standings

# For each tie and season, whether the second team goes through; and the matches played.
Verdict = tuple[Flags, list[Matches]]


class MatchSource(Protocol):
    """Where scores and lots come from: a `Simulation`, or the `Replay` of a real season."""

    @property
    def kernels(self) -> Kernels: ...

    @property
    def shape(self) -> tuple[int, int]:
        """Teams, and seasons."""

    @property
    def seeding(self) -> Ints:
        """Each team's place in the seeding list."""

    @property
    def is_numbered_by_lot(self) -> bool:
        """Whether the teams' own numbers are as good as a lot."""

    def by_lot(self, level: Ints, purpose: int, refine: Refine) -> Ints:
        """Places, with level teams in a random order."""

    def shuffled(self, order: Sides, pots: Sequence[int], purpose: int, first_place: int) -> Sides:
        """Each pot of `order[seat, season]` in a random order. Groups that begin at other places draw apart."""

    def play_schedule(self, fixtures: Fixtures) -> Matches: ...

    def knockout_order(self, bracket: Bracket) -> Sides:
        """The team in each slot of a first-stage bracket."""

    def as_paired(self, pairs: Sides, teams: Sides, date: int) -> Sides:
        """A round's seeds [side, tie, season] as they do meet, where `teams[seed, season]` names them."""

    def decide_ties(
        self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool, needed: Flags | None
    ) -> Verdict:
        """Unless the teams are `seeded`, which is `high` means nothing. Ties that are not `needed` are not played."""


@dataclass(frozen=True, eq=False)
class Entrants:
    """With what a pairing needs to play them. Arrays are [team, season], or [seed, season] within the group."""

    source: MatchSource
    before: "Standings | None"
    stage: "Stage"
    group: "Group"
    places: slice
    first_date: int
    scoring: Points

    @property
    def size(self) -> int:
        return self.group.size

    @property
    def neutral(self) -> bool:
        return self.stage.neutral

    @cached_property
    def dates(self) -> Ints:
        """Of the group's rounds."""
        return spread(self.group.rounds, self.stage.rounds) + self.first_date

    @property
    def seeds(self) -> Sides:
        return in_order(self.size, self.source.shape[1]).copy()

    @property
    def are_seeded(self) -> bool:
        """Whether a better seed has been earned."""
        return self.before is not None or self.group.pairing.uses_seeding

    @property
    def members(self) -> Flags:
        assert self.before
        members: Flags = (self.before.places >= self.places.start) & (self.before.places < self.places.stop)
        return members

    @property
    def carried_points(self) -> Ints:
        return self.group.carried(self.before.points) if self.before else np.zeros(self.source.shape, np.int32)

    def seeds_by_group(self, tier: range) -> Sides:
        """[group, season]: the seeds of the teams that had one position in the parallel groups before."""
        assert self.before
        first: int = self.places.start
        return (self.before.places_by_group(range(first + tier.start, first + tier.stop)) - first).astype(np.uint8)

    def drawn(self, order: Sides, pots: Sequence[int]) -> Sides:
        return self.source.shuffled(order, pots, Purpose.POTS.numbered(self.first_date), self.places.start)
