"""Count where the clubs of a real season finish, over many playings of its rest."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from leaguesweep.engine.arrays import Ints, Longs, let_malloc_keep_large_blocks
from leaguesweep.engine.clubs import group_members
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.models.teams import Teams
from leaguesweep.engine.models.world import World
from leaguesweep.engine.real.remainder import FixedResult, Remainder
from leaguesweep.engine.real.resumed import Resumed
from leaguesweep.engine.seasons import blocks_of


def counts_by_club(values: Ints, size: int) -> Longs:
    """[club, value], from values [club, season] below `size`."""
    entries = values + np.arange(0, len(values) * size, size, dtype=np.int32)[:, None]
    return np.bincount(entries.ravel(), minlength=len(values) * size).reshape(-1, size)


@dataclass(frozen=True, eq=False)
class Finishes:
    """Counts of seasons, which add up.

    places [club, place]
    points [club, k]                  that it ends on the k-th of `Playing.possible_points`
    groups [later group, club]
    assumptions_met [assumed result]
    misplaced [kind, power]           of the pairs of clubs that are out of their true order: the sum, and the sum of
                                      squares. The kinds are after playing on, on stopping, and the difference
    """

    places: Longs
    points: Longs
    groups: Longs
    assumptions_met: Longs
    misplaced: Longs

    def __add__(self, other: "Finishes") -> "Finishes":
        return Finishes(*(getattr(self, own.name) + getattr(other, own.name) for own in fields(self)))


@dataclass(frozen=True, eq=False)
class Playing:
    """`stopped_places[club, 1]` are those that playing on is set against, if any."""

    kernels: Kernels
    world: World
    rest: Remainder
    assumed: Sequence[FixedResult]
    stopped_places: Ints | None
    seed: int

    @property
    def possible_points(self) -> range:
        """In hundredths. A cut in points rounds to a whole one."""
        points, real = self.rest.contest.points, self.rest.table.points
        worths = points.win, points.draw, points.loss, points.overtime_bonus
        step = int(np.gcd.reduce([100, *worths, *real.ravel()]))
        return range(min(int(real.min()), 0), max(int(real.max()), 0) + self.rest.dates * max(worths) + 101, step)

    def block(self, block: range, padded: range) -> Finishes:
        rest, world, count, scale = self.rest, self.world, len(block), self.possible_points
        teams = Teams(world, world.draw_luck(self.kernels, self.seed, padded, [rest.dates]))
        model, has_overtime = world.model.under(rest.contest.points), rest.contest.points.overtime_bonus > 0
        season = Resumed(teams, rest.dates, model, has_overtime, rest=rest, assumed=self.assumed)
        table, misplaced = season.final_table(), np.zeros((3, 2), np.int64)
        if self.stopped_places is not None:
            played, stopped = (
                self.kernels.disagreement(places, season.true_places)[0, :count].astype(np.int64)
                for places in (table.places, season.in_every_season(self.stopped_places))
            )
            misplaced[:] = [(pairs.sum(), pairs @ pairs) for pairs in (played, stopped, played - stopped)]
        groups = [members[:, :count].sum(axis=1) for members in group_members(table, rest.contest.format)]
        return Finishes(
            counts_by_club(table.places[:, :count], world.teams),
            counts_by_club((table.points[:, :count] - scale.start) // scale.step, len(scale)),
            np.array(groups, np.int64).reshape(-1, world.teams),
            season.assumptions_met[:, :count].sum(axis=1),
            misplaced,
        )

    def play(self, span: range) -> Finishes:
        let_malloc_keep_large_blocks()
        # Every season holds a copy of the real scores too.
        dates = max(self.rest.dates, self.rest.contest.format.rounds)
        blocks = (self.block(*seasons) for seasons in blocks_of(span, self.world.teams, dates))
        return sum(blocks, next(blocks))
