"""The table after a stage: points, carry-over and tie-breaks."""

import operator
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Ints, Key, Refine, Sides, chosen, is_in_order
from leaguesweep.engine.entrants import MatchSource
from leaguesweep.engine.formats.format import Group, Stage
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.tie_breaks import BY_SEED, Total
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.knockout import Finish
from leaguesweep.engine.matches import Matches


@dataclass(frozen=True, eq=False)
class Played:
    """A stage's matches, before any scoring. `league` are those for points.

    `level[team, season]` is how many teams are ahead of it: so far, those of the groups above, or of its own
    knockout. `last_dates[place]` is when a place in a knockout was settled, and -1 for the others.
    """

    league: Matches
    level: Ints
    knockout: tuple[Matches, ...] = ()
    last_dates: Ints | None = None

    @cached_property
    def last_date(self) -> Ints | None:
        """[team, season]"""
        return None if self.last_dates is None else self.league.kernels.look_up(self.last_dates, self.level)

    def with_finish(self, places: slice, finish: Finish) -> "Played":
        if is_in_order(finish.teams):  # the whole field, in a first stage
            level = finish.level
        else:
            level = self.level.copy()
            self.league.kernels.put(level, finish.teams, finish.level + places.start)
        last_dates = np.full(len(level), -1, np.int32) if self.last_dates is None else self.last_dates.copy()
        last_dates[places] = finish.last_dates
        return Played(self.league, level, (*self.knockout, *finish.matches), last_dates)


@dataclass(frozen=True, eq=False)
class Standings:
    """The table at the end of a stage. Places count from 0. `deducted` comes off this stage's points."""

    stage: Stage
    scoring: Points
    played: Played
    before: "Standings | None"
    source: MatchSource
    deducted: Ints | None = None

    @cached_property
    def kernels(self) -> Kernels:
        return self.source.kernels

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
    def stacked_places(self) -> Ints:
        """With any parallel groups one below another."""
        if self.before and not self.stage.is_for_points:
            return self.played.level
        _, places = deque(self.rulings(), maxlen=1).pop()
        return places

    @cached_property
    def stacked_order(self) -> Sides:
        return self.kernels.order_of(self.stacked_places)

    @cached_property
    def places(self) -> Ints:
        """Across parallel groups, teams rank by their position in their own, then by the rules but head-to-head."""
        if not self.stage.has_parallel_groups:
            return self.stacked_places
        layout, order, pick = self.stage.layout, self.stacked_order, self.kernels.pick
        tiers = np.repeat(layout.tiers[0][:, None], order.shape[1], axis=1)
        rows = len(order) // (self.group_size or 1)

        def refine(level: Ints, key: Key) -> Ints:
            """In the stacked order, where each tier stands side by side with the others."""
            return refine_side_by_side(self.kernels, level, pick(key, order), rows)

        level = refine(tiers, self.points_across_groups)
        for key in (key for tie_break in self.stage.tie_breaks for key in tie_break.keys_across_groups(self)):
            if self.kernels.is_settled(level := refine(level, key)):
                break
        places = np.empty_like(level)
        self.kernels.put(places, order, self.by_lot(level, refine))
        return places

    @property
    def points_across_groups(self) -> Key:
        """Those won in a smaller group are scaled up to the matches of the larger."""
        if self.group_size:
            return self.points
        scale, layout = np.ones(len(self.points)), self.stage.layout
        for places, group in self.stage.placed_groups:
            if group.pairing.parallel_groups > 1:
                scale[layout.stacked[places]] = layout.games[places].max() / layout.games[places]
        won = self.played.league.points(self.scoring)
        return (self.points - won + won * scale.take(self.stacked_places)).astype(np.float32)

    def places_by_group(self, tier: range) -> Ints:
        """[group, season]: the places of a tier's teams, that of group A first."""
        teams = self.stacked_order[self.stage.layout.stacked[tier]]
        places: Ints = self.kernels.pick(self.places, teams)
        return places

    @cached_property
    def order(self) -> Sides:
        return self.kernels.order_of(self.places)

    def by_lot(self, level: Ints, refine: Refine) -> Ints:
        return self.source.by_lot(level, Purpose.TABLE_LOTS.numbered(len(self.history) - 1), refine)

    @cached_property
    def group_size(self) -> int:
        """Where teams are numbered by their seats in equal parallel groups. Else 0."""
        size, left_over = divmod(len(self.played.level), self.stage.groups[0].pairing.parallel_groups)
        if self.before or left_over or not self.stage.has_parallel_groups:
            return 0
        return size if np.array_equal(self.played.level[:, 0], self.stage.layout.levels) else 0

    def refine(self, level: Ints, key: Key) -> Ints:
        """Part the teams on each level by a key, highest first."""
        return refine_side_by_side(self.kernels, level, key, self.group_size or len(level))

    def is_partly_parted(self, level: Ints, finer: Ints) -> bool:
        """Whether some group, in some season, has teams that the finer levels part and teams that they leave level."""
        rows = self.group_size or len(level)
        level, finer = level.reshape(rows, -1), finer.reshape(rows, -1)  # as in `refine_side_by_side`
        # Each pair that is parted adds one to the sum of the levels.
        before, after = level.sum(axis=0, dtype=np.int32), finer.sum(axis=0, dtype=np.int32)
        all_parted = finer.min(axis=0) * rows + rows * (rows - 1) // 2
        return bool(((before < after) & (after < all_parted)).any())

    def rulings(self) -> Iterator[tuple[str, Ints]]:
        """Each rule in turn, with the teams' levels after it, until nobody is level."""
        if not self.stage.is_for_points:
            yield from self.knockout_rulings()
            return
        level = self.refine(self.played.level, self.points)
        yield "points", level
        for number, tie_break in enumerate(self.stage.tie_breaks):
            if number and self.kernels.is_settled(level):  # some season of a block is always level on points
                return
            for name, finer in tie_break.separate(self, level):
                yield name, finer
            level = finer
        yield "lots", self.by_lot(level, self.refine)

    def knockout_rulings(self) -> Iterator[tuple[str, Ints]]:
        """Among those that went out in the same round of a first stage."""
        level = self.played.level
        yield "round", level
        if BY_SEED in self.stage.tie_breaks:
            yield BY_SEED.rule, (level := self.refine(level, -self.source.seeding))
        if self.source.is_numbered_by_lot:
            yield "lots", self.kernels.refine_by_number(level)
        else:
            yield "lots", self.by_lot(level, self.refine)

    def total(self, total: Total, stage: int | None = None, among: Ints | None = None) -> Key:
        """Over the league matches of one stage, or of all so far."""
        counted = self.history if stage is None else [self.history[stage]]
        return reduce(operator.add, (total(table.played.league, self.scoring, among) for table in counted))


def refine_side_by_side(kernels: Kernels, level: Ints, key: Key, rows: int) -> Ints:
    """Where every k-th team is in one small league of so many rows, each such passes for seasons of its own."""
    return kernels.refine(level.reshape(rows, -1), key.reshape(rows, -1)).reshape(level.shape)


def by_group(stage: Stage, before: Standings, convert: Callable[[Group, Ints], Ints]) -> Ints:
    """Convert each team's earlier points by the rules of its group in this stage."""
    values = convert(stage.groups[0], before.points)
    if not stage.carries_alike:
        for places, group in stage.placed_groups[1:]:
            values = chosen(before.places >= places.start, convert(group, before.points), values)
    return values
