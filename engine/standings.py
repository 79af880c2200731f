"""The table after a stage: points, carry-over and tie-breaks."""

import operator
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from leaguesweep.engine.arrays import Ints, Key, Sides, is_settled, order_of, rows_of
from leaguesweep.engine.formats.brackets import Finish
from leaguesweep.engine.formats.format import Group, Stage
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.tie_breaks import Total
from leaguesweep.engine.matches import Matches


@dataclass(frozen=True, eq=False)
class Played:
    """A stage's matches, before any scoring. `league` are those for points. Arrays are [team, season].

    A team's `level` is how many teams are ahead of it: so far, those of the groups above, or of its own knockout.
    `last_date` is when a team in a knockout played last, and -1 for the others.
    """

    league: Matches
    level: Ints
    knockout: tuple[Matches, ...] = ()
    last_date: Ints | None = None

    def with_finish(self, places: slice, finish: Finish) -> "Played":
        level = self.level.copy()
        last_date = np.full_like(level, -1) if self.last_date is None else self.last_date.copy()
        finishers = rows_of(level, finish.order)
        level.ravel()[finishers] = np.arange(places.start, places.stop)[:, None]
        last_date.ravel()[finishers] = finish.last_date[:, None]
        return Played(self.league, level, (*self.knockout, *finish.matches), last_date)


@dataclass(frozen=True, eq=False)
class Standings:
    """The table at the end of a stage. Places count from 0. `deducted` comes off this stage's points."""

    stage: Stage
    scoring: Points
    played: Played
    before: "Standings | None"
    by_lot: Callable[[Ints], Ints]
    deducted: Ints | None = None

    @property
    def history(self) -> "list[Standings]":
        return [*self.before.history, self] if self.before else [self]

    def earlier(self, stage: int | None) -> "Standings":
        """The table after that stage, or else after the one before this."""
        return self.history[-2 if stage is None else stage]

    @cached_property
    def points(self) -> Ints:
        points = self.played.league.points(self.scoring)
        if self.before:
            points += by_group(self.stage, self.before, Group.carried)
        return points if self.deducted is None else points - self.deducted

    @property
    def lost_to_rounding(self) -> Ints:
        assert self.before
        return by_group(self.stage, self.before, Group.lost_to_rounding)

    @cached_property
    def places(self) -> Ints:
        if not len(self.played.league.dates) and is_settled(self.played.level):
            return self.played.level
        _, places = deque(self.rulings(), maxlen=1).pop()
        return places

    @cached_property
    def order(self) -> Sides:
        return order_of(self.places)

    def refine(self, level: Ints, key: Key) -> Ints:
        """Part the teams on each level by a key, highest first."""
        return self.played.league.kernels.refine(level, key)

    def rulings(self) -> Iterator[tuple[str, Ints]]:
        """Each rule in turn, with the teams' levels after it, until nobody is level."""
        level = self.refine(self.played.level, self.points)
        yield "points", level
        for number, tie_break in enumerate(self.stage.tie_breaks):
            if number and is_settled(level):  # some season of a block is always level on points
                return
            for name, finer in tie_break.separate(self, level):
                yield name, finer
            level = finer
        yield "lots", self.by_lot(level)

    def total(self, total: Total, stage: int | None = None, among: Ints | None = None) -> Key:
        """Over the league matches of one stage, or of all so far."""
        counted = self.history if stage is None else [self.history[stage]]
        return reduce(operator.add, (total(table.played.league, self.scoring, among) for table in counted))


def by_group(stage: Stage, before: Standings, convert: Callable[[Group, Ints], Ints]) -> Ints:
    """Convert each team's earlier points by the rules of its group in this stage."""
    previous = stage.groups[0]
    values = convert(previous, before.points)
    for places, group in stage.placed_groups[1:]:
        if (group.carry, group.rounding) != (previous.carry, previous.rounding):
            values = np.where(before.places >= places.start, convert(group, before.points), values)
        previous = group
    return values
