"""What is measured in each season.

A new metric is one decorated function here. It returns a whole number for each season and the unit to divide it by:
whole numbers add up the same in any order, so results never depend on how the work was cut. A `fractional` one may
return any numbers, whose whole parts and fractions are then added up apart.
A unit of 0 says that the format has no such figure.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from propcache.api import cached_property

from leaguesweep.engine.arrays import Bytes, Flags, Ints, Sides
from leaguesweep.engine.formats.points import POINT
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.prospects import Prospect, Prospects, title_dates
from leaguesweep.engine.standings import Standings

if TYPE_CHECKING:
    from leaguesweep.engine.simulation import Simulation
Counts = tuple[NDArray[np.number] | NDArray[np.bool_], int]
Kind = Literal["accuracy", "suspense", "description", "own"]  # more of a description is neither better nor worse

# Season s counts in batch s % BATCHES. So batches are equal in size, line up across cells however the work
# was cut, and are independent replicates of the whole sweep, from which any error can be had afterwards.
BATCHES = 128
# A batch has at most 2**24 seasons, so neither sum can overflow 64 bits.
LARGEST_VALUE, FRACTIONS_A_UNIT = 1e11, 2**38
FINE_UNIT = 2**30  # for a share of matches whose number varies


class Disagreement(NamedTuple):
    """Between two rankings, in each season. `leader` is the place in the second of the leader of the first."""

    discordant_pairs: Ints
    distance: Ints
    leader: Ints


@dataclass(frozen=True, eq=False)
class Seasons:
    """What a metric sees: a block of finished seasons of one format. Places are [team, season], and count from 0."""

    simulation: "Simulation"
    table: Standings
    prizes: Prizes
    prospects: Prospects

    @property
    def teams(self) -> int:
        return len(self.places)

    @property
    def places(self) -> Ints:
        return self.table.places

    @property
    def true_places(self) -> Ints:
        return self.simulation.true_places

    @property
    def first_stage_places(self) -> Ints:
        return self.table.history[0].places

    @property
    def matches(self) -> int | Ints:
        """How many were played: in each season, if that varies."""
        return sum(
            len(some.dates) if some.played is None else some.played.sum(0, np.int32) for some in self.all_matches
        )

    def share_of_matches(self, counts: Ints) -> Counts:
        if isinstance(matches := self.matches, int):
            return counts, matches
        return np.rint(counts / matches * FINE_UNIT).astype(np.int64), FINE_UNIT

    @property
    def all_matches(self) -> list[Matches]:
        return [some for table in self.table.history for some in (table.played.league, *table.played.knockout)]

    @cached_property
    def idle_sides(self) -> tuple[Ints, Ints]:
        """How many matches of each season have just one team with nothing at stake, and how many have two."""
        lines = np.array(self.prizes.lines(self.teams), np.uint8)
        counts = np.zeros((2, self.places.shape[1]), np.int32)
        for prospect in self.prospects:
            if not (idle := prospect.idle(lines)).any():
                break
            for day in prospect.matches:
                day.kernels.count_flagged(counts, idle.view(np.uint8), day.home, day.away, day.took_place)
        return counts[0], counts[1]

    @property
    def title_race(self) -> Iterator[Prospect]:
        """The prospects before each date that bears on the title, from the last backwards."""
        dates = title_dates(tuple(table.stage for table in self.table.history))
        return (prospect for prospect in self.prospects if prospect.date in dates)

    @property
    def shared_clubs(self) -> Sides:
        """[club, season]: the teams that play at every league size."""
        return self.simulation.teams.shared_clubs

    @property
    def club_identities(self) -> Ints | None:
        """Which named club is each team, if they have names."""
        return self.simulation.teams.identities

    def disagreement(self, one: Ints, other: Ints) -> Disagreement:
        return Disagreement(*self.simulation.kernels.disagreement(one, other))

    @cached_property
    def errors(self) -> Disagreement:
        """Of the final table, against the true ranking."""
        return self.disagreement(self.places, self.true_places)

    def pairs_reversed_by_drift(self) -> Ints:
        return self.simulation.teams.reversed_pairs(self.simulation.rounds)


Count = Callable[[Seasons], Counts]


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
    fractional: bool = False


METRICS: dict[str, Metric] = {}
PAPER_METRICS = ("kendall_tau", "footrule", "best_wins")


def metric(
    label: str, kind: Kind, sign: int = 1, binary: bool = False, uses_prizes: bool = False, fractional: bool = False
) -> Callable[[Count], Count]:
    def register(count: Count) -> Count:
        name = count.__name__
        METRICS[name] = Metric(name, label, count.__doc__ or "", kind, sign, binary, uses_prizes, count, fractional)
        return count

    return register


def tau(discordant: NDArray[np.int32], teams: int) -> Counts:
    pairs = teams * (teams - 1) // 2
    return pairs - 2 * discordant, pairs


def teams_with(flags: Flags) -> Bytes:
    count: Bytes = flags.view(np.uint8).sum(axis=0, dtype=np.uint8)
    return count


def persistence(seasons: Seasons) -> Counts:
    """Kendall's tau between the strengths at the start and at the end. It describes the teams, not the format."""
    return tau(seasons.pairs_reversed_by_drift(), seasons.teams)


PERSISTENCE = Metric("persistence", "Persistence", "", "description", 1, False, False, persistence)


@metric("Kendall's tau", "accuracy")
def kendall_tau(seasons: Seasons) -> Counts:
    """Agreement between the final table and the true ranking, from -1 to 1."""
    return tau(seasons.errors.discordant_pairs, seasons.teams)


@metric("Footrule", "accuracy", sign=-1)
def footrule(seasons: Seasons) -> Counts:
    """How many places a team finishes from its true rank, on average."""
    return seasons.errors.distance, seasons.teams


@metric("Best team wins", "accuracy", binary=True)
def best_wins(seasons: Seasons) -> Counts:
    """The share of seasons in which the strongest team is champion."""
    return seasons.errors.leader == 0, 1


@metric("Weighted inversions", "accuracy", sign=-1)
def weighted_inversions(seasons: Seasons) -> Counts:
    """Places gained over the true rank, each weighted by 1 / ln(place), so that errors at the top count most."""
    unit = 10**7
    depth = np.cumsum([0, *(1 / np.log(np.arange(2, seasons.teams + 1)))])
    weights, look_up = np.rint(depth * unit).astype(np.int32), seasons.simulation.kernels.look_up
    return np.maximum(look_up(weights, seasons.true_places) - look_up(weights, seasons.places), 0).sum(axis=0), unit


@metric("Top places found", "accuracy", uses_prizes=True)
def top_overlap(seasons: Seasons) -> Counts:
    """The share of the truly best teams that finish in the top places."""
    return teams_with(np.maximum(seasons.places, seasons.true_places) < seasons.prizes.top), seasons.prizes.top


@metric("Bottom places found", "accuracy", uses_prizes=True)
def bottom_overlap(seasons: Seasons) -> Counts:
    """The share of the truly worst teams that finish in the bottom places."""
    safe = seasons.teams - seasons.prizes.bottom
    return teams_with(np.minimum(seasons.places, seasons.true_places) >= safe), seasons.prizes.bottom


@metric("Kendall's tau, shared clubs", "accuracy")
def shared_kendall_tau(seasons: Seasons) -> Counts:
    """Kendall's tau among the clubs of the pool that play at every league size."""
    pick, clubs = seasons.simulation.kernels.pick, seasons.shared_clubs
    errors = seasons.disagreement(pick(seasons.places, clubs), pick(seasons.true_places, clubs))
    return tau(errors.discordant_pairs, len(clubs))


@metric("Title open in the last round", "suspense", binary=True)
def title_open_last_round(seasons: Seasons) -> Counts:
    """The share of seasons in which more than one team can be champion before the last round that bears on it."""
    return next(seasons.title_race).worst.min(axis=0) > 0, 1


@metric("Rounds left when the title is won", "suspense", sign=-1)
def title_rounds_left(seasons: Seasons) -> Counts:
    """Rounds of the title race still to play when no rival can catch the leader on points any more."""
    rounds, won = np.zeros_like(seasons.places[0]), np.True_
    for prospect in seasons.title_race:
        won = won & (prospect.worst.min(axis=0) == 0)
        if not won.any():
            break
        rounds += won
    return rounds, 1


@metric("Dead matches", "suspense", sign=-1, uses_prizes=True)
def dead_matches(seasons: Seasons) -> Counts:
    """The share of matches in which neither team's prize can change. Bounds on points undercount them."""
    return seasons.share_of_matches(seasons.idle_sides[1])


@metric("Leader loses the title", "suspense", binary=True)
def leader_loses_title(seasons: Seasons) -> Counts:
    """The share of seasons in which the leader after the first stage is not champion."""
    return seasons.disagreement(seasons.first_stage_places, seasons.places).leader > 0, 1


@metric("One-sided matches", "suspense", sign=-1, uses_prizes=True)
def one_sided_matches(seasons: Seasons) -> Counts:
    """The share of matches in which just one team's prize can still change."""
    return seasons.share_of_matches(seasons.idle_sides[0])


@metric("Champion's true rank", "accuracy", sign=-1)
def champion_rank(seasons: Seasons) -> Counts:
    """The champion's place in the true ranking, from 1."""
    return seasons.errors.leader + 1, 1


@metric("Champion's points", "description")
def champion_points(seasons: Seasons) -> Counts:
    """The champion's points in the final table, so after any halving."""
    for_points = any(table.stage.is_for_points for table in seasons.table.history)
    return (seasons.table.points * (seasons.places == 0)).sum(axis=0, dtype=np.int32), POINT * for_points


@metric("Draws", "description")
def draw_share(seasons: Seasons) -> Counts:
    """The share of matches that are level after normal time."""
    return seasons.share_of_matches(np.add.reduce([some.draws_and_goals[0] for some in seasons.all_matches]))


@metric("Goals a match", "description", fractional=True)
def goals_per_match(seasons: Seasons) -> Counts:
    """Both sides' goals in normal time."""
    goals = np.add.reduce([some.draws_and_goals[1] for some in seasons.all_matches])
    return goals / seasons.matches, int(seasons.simulation.model.has_goals)


@metric("Mean matches", "description")
def mean_matches(seasons: Seasons) -> Counts:
    """The matches played in a season. In a series or a double elimination, `matches` is only the most."""
    return np.zeros_like(seasons.places[0]) + seasons.matches, 1
