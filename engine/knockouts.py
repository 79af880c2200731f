"""Play a seeded knockout, and rank everyone in it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Ints, Sides, rows_of
from leaguesweep.engine.formats import Knockout, Tie
from leaguesweep.engine.results import Results
from leaguesweep.engine.stream import Purpose
from leaguesweep.engine.teams import Teams

# From a round's dates, higher seeds and lower seeds: which of the lower go through, and the matches played.
Decide = Callable[[Tie, Ints, Sides, Sides], tuple[NDArray[np.bool_], list[Results]]]


@dataclass(frozen=True, eq=False)
class Bracket:
    """`order` is the teams by finish: later exits first, and by seed within a round."""

    order: Sides
    last_date: Ints  # by finish, like `order`
    results: list[Results]


def play_knockout(decide: Decide, knockout: Knockout, seeded: Sides, dates: Ints) -> Bracket:
    """`seeded[seed, season]` names the teams. The top seeds get the byes; the best left meets the worst left."""
    size, seasons = seeded.shape
    alive = np.repeat(np.arange(size, dtype=np.uint8)[:, None], seasons, axis=1)
    finish, last_date = alive.copy(), np.full(size, dates[-1], np.int32)
    results: list[Results] = []
    for tie in knockout.ties(size):
        days, dates = dates[: tie.legs], dates[tie.legs :]
        through = 1 << (len(alive) - 1).bit_length() - 1
        byes = 2 * through - len(alive)
        one, other = alive[byes:through], alive[: through - 1 : -1]
        high, low = np.minimum(one, other), np.maximum(one, other)
        sides = (seeded.take(rows_of(seeded, seeds)) for seeds in (high, low))
        upset, legs = decide(tie, days, *sides)
        results += legs
        finish[through : len(alive)] = np.sort(np.where(upset, high, low), axis=0)
        last_date[through : len(alive)] = days[-1]
        alive = np.concatenate([alive[:byes], np.where(upset, low, high)])
        if knockout.reseed:
            alive.sort(axis=0)
    finish[0] = alive[0]
    return Bracket(seeded.take(rows_of(seeded, finish)), last_date, results)


def play_tie(teams: Teams, tie: Tie, dates: Ints, high: Sides, low: Sides) -> tuple[NDArray[np.bool_], list[Results]]:
    """Whether the lower seed goes through. The higher one hosts the only leg, or the second."""
    luck, legs = teams.squads.luck, []
    lead = np.zeros(high.shape, np.int64)
    for date, (home, away) in zip(dates, [(low, high), (high, low)][-tie.legs :], strict=True):
        days = np.full(len(high), date, np.int32)
        goals = teams.play(days, home, away)
        legs.append(Results(luck.steps, teams.squads.world.teams, days, home, away, goals))
        lead = goals[0] - goals[1] - lead
    last = int(dates[-1])
    if tie.level == "extra_time":
        goals = teams.play_extra_time(last, high, low, luck.uniform(Purpose.EXTRA_TIME.numbered(last)))
        lead = np.where(lead, lead, goals[0] - goals[1])
    if tie.level != "seed":
        coin = luck.uniform(Purpose.PENALTIES.numbered(last))
        lead = np.where(lead, lead, np.where(coin.take(rows_of(coin, high)) < 0.5, 1, -1))
    return lead < 0, legs


def play_drawn_tie(
    teams: Teams, tie: Tie, dates: Ints, one: Sides, other: Sides
) -> tuple[NDArray[np.bool_], list[Results]]:
    """Whether `other` goes through. Nobody has earned a seed, so a fresh lot says who has its advantages."""
    coin = teams.squads.luck.uniform(Purpose.VENUES.numbered(int(dates[0])))
    swapped = coin.take(rows_of(coin, one)) < 0.5
    upset, legs = play_tie(teams, tie, dates, np.where(swapped, other, one), np.where(swapped, one, other))
    return upset ^ swapped, legs
