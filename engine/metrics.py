"""What is measured in each season.

A metric is one function here. It returns a whole number for each season and the unit to divide it by:
whole numbers add up the same in any order, so results never depend on how the work was cut.
A unit of 0 says that the format has no such figure.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import by_season, order_of, rows_of
from leaguesweep.engine.formats import Prizes
from leaguesweep.engine.prospects import Prospect, title_dates
from leaguesweep.engine.seasons import Seasons

Counts = tuple[NDArray[np.integer] | NDArray[np.bool_], int]
Kind = Literal["accuracy", "suspense"]


Count = Callable[[Seasons, Prizes], Counts]


@dataclass(frozen=True)
class Metric:
    """`sign` is +1 where more is better. A `binary` metric is 0 or 1 in every season."""

    name: str
    label: str
    meaning: str
    kind: Kind
    sign: int
    binary: bool
    uses_prizes: bool
    count: Count


METRICS: dict[str, Metric] = {}
PAPER_METRICS = ("kendall_tau", "footrule", "best_wins")


def metric(
    label: str, kind: Kind, sign: int = 1, binary: bool = False, uses_prizes: bool = False
) -> Callable[[Count], Count]:
    def register(count: Count) -> Count:
        name = count.__name__
        METRICS[name] = Metric(name, label, count.__doc__ or "", kind, sign, binary, uses_prizes, count)
        return count

    return register


def tau(discordant: NDArray[np.int32], teams: int) -> Counts:
    pairs = teams * (teams - 1) // 2
    return pairs - 2 * discordant, pairs


def persistence(seasons: Seasons, prizes: Prizes) -> Counts:
    """Kendall's tau between the strengths at the start and at the end. It describes the teams, not the format."""
    return tau(seasons.teams.squads.reversed_pairs(seasons.teams.rounds), len(seasons.places))


@metric("Kendall's tau", "accuracy")
def kendall_tau(seasons: Seasons, prizes: Prizes) -> Counts:
    """Agreement between the final table and the true ranking, from -1 to 1."""
    steps = seasons.teams.squads.luck.steps
    return tau(steps.discordant_pairs(seasons.places, seasons.true_places), len(seasons.places))


@metric("Footrule", "accuracy", sign=-1)
def footrule(seasons: Seasons, prizes: Prizes) -> Counts:
    """How many places a team finishes from its true rank, on average."""
    return np.abs(seasons.places - seasons.true_places).sum(axis=0, dtype=np.int32), len(seasons.places)


@metric("Best team wins", "accuracy", binary=True)
def best_wins(seasons: Seasons, prizes: Prizes) -> Counts:
    """The share of seasons in which the strongest team is champion."""
    return (seasons.places | seasons.true_places).min(axis=0) == 0, 1


@metric("Weighted inversions", "accuracy", sign=-1)
def weighted_inversions(seasons: Seasons, prizes: Prizes) -> Counts:
    """Places gained over the true rank, each weighted by 1 / ln(place), so that errors at the top count most."""
    unit = 10**7
    depth = np.cumsum([0, *(1 / np.log(np.arange(2, len(seasons.places) + 1)))])
    steps = np.rint(depth * unit).astype(np.int64)
    return np.maximum(steps[seasons.true_places] - steps[seasons.places], 0).sum(axis=0), unit


@metric("Top places found", "accuracy", uses_prizes=True)
def top_overlap(seasons: Seasons, prizes: Prizes) -> Counts:
    """The share of the truly best teams that finish in the top places."""
    return (np.maximum(seasons.places, seasons.true_places) < prizes.top).sum(axis=0), prizes.top


@metric("Bottom places found", "accuracy", uses_prizes=True)
def bottom_overlap(seasons: Seasons, prizes: Prizes) -> Counts:
    """The share of the truly worst teams that finish in the bottom places."""
    safe = len(seasons.places) - prizes.bottom
    return (np.minimum(seasons.places, seasons.true_places) >= safe).sum(axis=0), prizes.bottom


@metric("Kendall's tau, shared clubs", "accuracy")
def shared_kendall_tau(seasons: Seasons, prizes: Prizes) -> Counts:
    """Kendall's tau among the clubs of the pool that play at every league size."""
    world, luck = seasons.teams.squads.world, seasons.teams.squads.luck
    strongest = order_of(luck.rank(luck.ratings[0] + luck.ratings[1]))[: world.shared]
    rows = rows_of(seasons.places, strongest)
    return tau(luck.steps.discordant_pairs(seasons.places.take(rows), seasons.true_places.take(rows)), len(rows))


def title_race(seasons: Seasons) -> Iterator[Prospect]:
    """The prospects before each date that bears on the title, from the last backwards."""
    dates = title_dates(tuple(table.stage for table in seasons.table.history))
    return (prospect for prospect in seasons.prospects() if prospect.date in dates)


@metric("Title open in the last round", "suspense", binary=True)
def title_open_last_round(seasons: Seasons, prizes: Prizes) -> Counts:
    """The share of seasons in which more than one team can be champion before the last round that bears on it."""
    return next(title_race(seasons)).worst.min(axis=0) > 0, 1


@metric("Rounds left when the title is won", "suspense", sign=-1)
def title_rounds_left(seasons: Seasons, prizes: Prizes) -> Counts:
    """Rounds of the title race still to play when no rival can catch the leader on points any more."""
    rounds, won = np.zeros_like(seasons.places[0]), np.True_
    for prospect in title_race(seasons):
        won = won & (prospect.worst.min(axis=0) == 0)
        if not won.any():
            break
        rounds += won
    return rounds, 1


@metric("Dead matches", "suspense", sign=-1, uses_prizes=True)
def dead_matches(seasons: Seasons, prizes: Prizes) -> Counts:
    """The share of matches in which neither team's prize can change. Bounds on points undercount them."""
    places = seasons.places
    matches, idle = np.zeros_like(places[0]), np.ones(places.shape, np.bool_)
    for prospect in seasons.prospects():
        for line in prizes.lines(len(places)):
            idle &= (prospect.worst < line) | (prospect.best >= line)
        if not idle.any():
            break
        for day in prospect.matches:
            home, away = by_season(day.home), by_season(day.away)
            matches += (idle.take(rows_of(idle, home)) & idle.take(rows_of(idle, away))).sum(axis=0, dtype=np.int32)
    return matches, sum(table.stage.matches for table in seasons.table.history)


@metric("Leader loses the title", "suspense", binary=True)
def leader_loses_title(seasons: Seasons, prizes: Prizes) -> Counts:
    """The share of seasons in which the leader after the first stage is not champion."""
    return (seasons.table.history[0].places | seasons.places).min(axis=0) > 0, 1
