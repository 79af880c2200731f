"""Where each team can still finish, round by round.

Every pair of teams is judged alone, on the most and the fewest points that each can reach, and a team that
can draw level can overtake. So a place that is ruled out here is truly out of reach, but not the reverse.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import AS_THEY_STAND, BY_POINTS, UNKNOWN, Bytes, Flags, Ints, chosen
from leaguesweep.engine.fixtures import spread
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.standings import Standings


def widened(places: Bytes, ends: Ints) -> Bytes:
    """The best and the worst places, where each leads on to any from `ends[0, place]` to `ends[1, place]`."""
    return np.array([ends[side].astype(np.uint8)[places[side]] for side in (0, 1)])


def group_ends(stage: Stage) -> Ints:
    """[first or last, place]: where its team may end the stage."""
    ends = np.tile(np.arange(len(stage.layout.levels), dtype=np.int32), (2, 1))
    for places, group in stage.placed_groups:
        if group.pairing.plays:
            ends[:, places] = [[places.start], [places.stop - 1]]
    return ends


@dataclass(frozen=True, eq=False)
class Prospect:
    """Just before a date: `above[i, j, season]` if i is sure to finish above j. `matches` are that date's.

    Parallel groups show more than pairs do, so they bring `limits` on the best and the worst place.
    """

    kernels: Kernels
    date: int
    above: Bytes
    matches: Sequence[Matches] = ()
    limits: Bytes | None = None

    @cached_property
    def places(self) -> Bytes:
        """[best or worst, team, season]"""
        places, limits = self.kernels.reach(self.above), self.limits
        return (
            places if limits is None else np.array([np.maximum(places[0], limits[0]), np.minimum(places[1], limits[1])])
        )

    @property
    def best(self) -> Bytes:
        """The best final place [team, season]."""
        best: Bytes = self.places[0]
        return best

    @property
    def worst(self) -> Bytes:
        worst: Bytes = self.places[1]
        return worst

    def idle(self, lines: Bytes) -> Flags:
        """[team, season]: whether it can no longer cross any of the lines below these places."""
        return self.kernels.between_lines(self.places, lines).view(np.bool_)


@lru_cache(maxsize=1024)
def title_dates(stages: tuple[Stage, ...]) -> frozenset[int]:
    """The dates that bear on the title: in each stage, those of the longest group that can still give the champion."""
    dates: list[int] = []
    first_date, places_in_race = sum(stage.rounds for stage in stages), 1
    for stage in reversed(stages):
        first_date -= stage.rounds
        racing = [
            (places, group) for places, group in stage.placed_groups if group.rounds and places.start < places_in_race
        ]
        if racing:
            dates += (first_date + spread(max(group.rounds for _, group in racing), stage.rounds)).tolist()
            places_in_race = max(places_in_race, *(places.stop for places, _ in racing))
    return frozenset(dates)


def group_rows(stage: Stage, points: Points) -> Ints:
    """For each group: its first place and its end, how it is ranked, and the points for losing and winning all."""
    rows = []
    for places, group in stage.placed_groups:
        one_table, games = (
            group.pairing.ranks_by_points and group.pairing.parallel_groups == 1,
            stage.layout.games[places],
        )
        ranking = BY_POINTS if one_table else UNKNOWN if group.pairing.plays else AS_THEY_STAND
        rows.append((places.start, places.stop, ranking, games.min() * points.loss, games.max() * points.win))
    return np.array(rows, np.int32)


def carried_into(stage: Stage, bounds: Ints) -> Ints:
    """For each group, or once if they all keep the same share."""
    if stage.carries_alike:
        return stage.groups[0].carried(bounds)[None]
    return np.array([group.carried(bounds) for group in stage.groups])


@dataclass(frozen=True, eq=False)
class Outlook:
    """Part of the way through a stage. `bounds[fewest or most, team, season]` are the points that it may end with.

    `level` and `last_date` are as in `Played`. Only what they show of the dates before a prospect's is used.
    """

    kernels: Kernels
    stages: Sequence[Stage]  # this one, and those to come
    points: Points
    bounds: Ints
    level: Ints
    last_date: Ints | None

    @cached_property
    def later_groups(self) -> list[Ints]:
        return [group_rows(stage, self.points) for stage in self.stages[1:]]

    @cached_property
    def group_starts(self) -> Ints:
        """The first place of each team's group."""
        starts = [places.start for places, group in self.stages[0].placed_groups for _ in range(group.size)]
        group_starts: Ints = self.kernels.look_up(np.array(starts, np.int32), self.level)
        return group_starts

    def settle(self, matches: Matches, sign: int = 1) -> None:
        """Count these matches as played or, with a sign of -1, as still to play."""
        to_win, to_draw = (sign * (earned - self.points.loss) for earned in (self.points.win, self.points.draw))
        self.kernels.settle_points(self.bounds, matches.home, matches.away, matches.goals, to_win, to_draw)
        if matches.overtime is not None:
            self.bounds[:] += sign * matches.overtime_points(self.points, matches.everyone)
        if matches.byes:
            self.bounds[0] += to_win * matches.bye_counts

    def prospect(self, date: int, matches: Sequence[Matches] = ()) -> Prospect:
        return deque(self.stage_by_stage(date, matches), maxlen=1).pop()

    def idle(self, date: int, lines: Bytes) -> Flags:
        """As its prospect has it. A later stage makes nothing more certain, so it matters only if someone is idle."""
        for prospect in self.stage_by_stage(date, ()):
            if not (idle := prospect.idle(lines)).any():
                break
        return idle

    def stage_by_stage(self, date: int, matches: Sequence[Matches]) -> Iterator[Prospect]:
        """The prospects for the end of this stage, and of each that follows."""
        kernels, level, bounds, least = self.kernels, self.level, self.bounds, self.bounds[0]
        if self.last_date is not None:  # the teams that are still in a knockout are level, whatever their points
            alive = self.last_date >= date
            level, least = chosen(alive, self.group_starts, level), chosen(alive, np.iinfo(np.int32).min, least)
        above, limits = kernels.sure_above(level, least, bounds[1]), None
        if self.stages[0].has_parallel_groups:  # so far they are stacked, which says nothing across them
            limits = widened(kernels.reach(above), self.stages[0].layout.tiers)
            above = ((above > 0) & (level[:, None] == level) | (limits[1][:, None] < limits[0])).view(np.uint8)
        for stage, groups in zip(self.stages[1:], self.later_groups, strict=True):
            yield (so_far := Prospect(kernels, date, above, matches, limits))
            places = so_far.places
            above, bounds = kernels.through_stage(above, places, groups, carried_into(stage, bounds))
            limits = None if limits is None else widened(places, group_ends(stage))
        yield Prospect(kernels, date, above, matches, limits)


def prospects(final: Standings) -> Iterator[Prospect]:
    """From the last date backwards."""
    history = final.history
    stages = [table.stage for table in history]
    date = sum(stage.rounds for stage in stages)
    for number, table in reversed(list(enumerate(history))):
        played, bounds = table.played, np.array([table.points, table.points])
        outlook = Outlook(played.league.kernels, stages[number:], final.scoring, bounds, played.level, played.last_date)
        for _ in range(table.stage.rounds):
            date -= 1
            outlook.settle(today := played.league.on(date), sign=-1)
            yield outlook.prospect(date, [today, *(leg for leg in played.knockout if leg.dates[0] == date)])


class Prospects:
    """A final table's prospects, from the last date backwards, worked out once and only as far as is asked."""

    def __init__(self, final: Standings) -> None:
        self.known: list[Prospect] = []
        self.rest = prospects(final)

    def __iter__(self) -> Iterator[Prospect]:
        yield from self.known
        for prospect in self.rest:
            self.known.append(prospect)
            yield prospect
