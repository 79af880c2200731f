"""Where each team can still finish, round by round.

Every pair of teams is judged alone, on the most and the fewest points that each can reach, and a team that
can draw level can overtake. So a place that is ruled out here is truly out of reach, but not the reverse.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Ints, by_season, rows_of
from leaguesweep.engine.fixtures import spread
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.standings import Standings

Above = NDArray[np.bool_]  # [i, j, season]: i is sure to finish above j


@dataclass(frozen=True, eq=False)
class Prospect:
    """The best and worst final place [team, season] just before a date, and that date's matches."""

    date: int
    best: NDArray[np.int16]
    worst: NDArray[np.int16]
    matches: list[Matches]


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


def reach(above: Above) -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """Each team's best and worst place."""
    counts = above.view(np.uint8)
    behind, ahead_of = counts.sum(axis=0, dtype=np.uint8), counts.sum(axis=1, dtype=np.uint8)
    return behind.astype(np.int16), len(above) - 1 - ahead_of.astype(np.int16)


def through(stage: Stage, points: Points, above: Above, least: Ints, most: Ints) -> tuple[Above, Ints, Ints]:
    """Carry what is certain through a stage that has not begun."""
    best, worst = reach(above)
    sure = np.ones_like(above)
    fewest, highest = np.full_like(least, np.iinfo(np.int32).max), np.full_like(most, np.iinfo(np.int32).min)
    top_group, bottom_group = np.zeros_like(best), np.zeros_like(best)
    for places, group in stage.placed_groups:
        top_group += best >= places.stop
        bottom_group += worst >= places.stop
        may_join = (best < places.stop) & (worst >= places.start)
        games = group.games_for_points
        low, high = group.carried(least) + games * points.loss, group.carried(most) + games * points.win
        fewest = np.where(may_join, np.minimum(fewest, low), fewest)
        highest = np.where(may_join, np.maximum(highest, high), highest)
        holds = group.pairing.stays_above(low[:, None] > high, above)
        sure &= holds | ~(may_join[:, None] & may_join)
    return sure & (above | (bottom_group[:, None] <= top_group)), fewest, highest


def prospects(final: Standings) -> Iterator[Prospect]:
    """From the last date backwards."""
    history, points = final.history, final.scoring
    date = sum(table.stage.rounds for table in history)
    for number, table in reversed(list(enumerate(history))):
        played, level = table.played, table.played.level
        least, most = table.points.copy(), table.points.copy()
        higher, together = level[:, None] < level, level[:, None] == level
        for _ in range(table.stage.rounds):
            date -= 1
            today = played.league.on(date)
            for side, own, other in (today.home, *today.goals), (today.away, *today.goals[::-1]):
                earned = np.where(own > other, points.win, np.where(own < other, points.loss, points.draw))
                rows = rows_of(level, by_season(side))
                least.ravel()[rows] -= earned - points.loss
                most.ravel()[rows] += points.win - earned
            above = higher | (together & (least[:, None] > most))
            if played.last_date is not None:
                above &= ~still_in_one_knockout(table, played.last_date >= date)
            fewest, highest = least, most
            for later in history[number + 1 :]:
                above, fewest, highest = through(later.stage, points, above, fewest, highest)
            yield Prospect(date, *reach(above), [today, *(leg for leg in played.knockout if leg.dates[0] == date)])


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


def still_in_one_knockout(table: Standings, alive: NDArray[np.bool_]) -> Above:
    starts = [places.start for places, group in table.stage.placed_groups for _ in range(group.size)]
    group = np.array(starts, np.uint8).take(table.played.level)
    rivals: Above = alive[:, None] & alive & (group[:, None] == group)
    return rivals
