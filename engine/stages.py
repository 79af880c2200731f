"""Play the matches of one stage, whether they are simulated or real."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Ints, Sides, all_level, rows_of
from leaguesweep.engine.fixtures import Fixtures, Schedule, spread
from leaguesweep.engine.formats.brackets import Tie
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.standings import Played, Standings

# For each tie and season, whether the second team goes through; and the legs played.
Verdict = tuple[NDArray[np.bool_], list[Matches]]


class MatchSource(Protocol):
    """Where scores come from: a `Simulation`, or the `Start` that a real season has made."""

    @property
    def shape(self) -> tuple[int, int]:
        """Teams, and seasons."""

    def play_schedule(self, fixtures: Fixtures) -> Matches: ...

    def decide_ties(self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool) -> Verdict:
        """Unless the teams are `seeded`, which of them is `high` means nothing."""


@dataclass(frozen=True, eq=False)
class Entrants:
    """A group's teams as its stage begins, with what a pairing needs to play them."""

    source: MatchSource
    before: Standings | None
    places: slice
    rounds: int
    stage_dates: range

    @cached_property
    def order(self) -> Sides:
        """[seed, season]. Before the first stage, it is the order in which the teams were drawn: a random one."""
        if self.before:
            return self.before.order[self.places]
        teams, seasons = self.source.shape
        return np.repeat(np.arange(teams, dtype=np.uint8)[self.places, None], seasons, axis=1)

    @property
    def dates(self) -> Ints:
        """Of the group's rounds."""
        return spread(self.rounds, len(self.stage_dates)) + self.stage_dates.start

    def decide_ties(self, tie: Tie, dates: Ints, high: Sides, low: Sides) -> Verdict:
        return self.source.decide_ties(tie, dates, high, low, seeded=self.before is not None)


@dataclass(frozen=True, eq=False)
class StagePlan:
    """What is known of a stage before it is played.

    The `schedule` has all the groups' together, so that one call of a kernel plays them. `levels` gives each place
    the first of its group, where points will rank that, or else the place itself.
    """

    stage: Stage
    schedule: Schedule
    levels: Ints


@lru_cache(maxsize=1024)
def plan_of(stage: Stage) -> StagePlan:
    schedules, levels = [], list[int]()
    for places, group in stage.placed_groups:
        schedules.append((group.pairing.schedule(group.size), places.start, spread(group.rounds, stage.rounds)))
        levels += [places.start] * group.size if group.pairing.ranks_by_points else range(places.start, places.stop)
    schedule = Schedule.side_by_side(schedules)
    # A team has one piece of luck a date.
    appearances = np.concatenate([schedule.dates * len(levels) + side for side in (schedule.home, schedule.away)])
    assert np.bincount(appearances, minlength=1).max() <= 1, "a pairing has a team play twice in one round"
    return StagePlan(stage, schedule, np.array(levels, np.int32))


def sides_after(before: Standings, schedule: Schedule) -> tuple[Sides, Sides]:
    """Fill the schedule's places with teams. A pair's odd match goes to whichever has hosted the other less."""
    home, away = before.order[schedule.home], before.order[schedule.away]
    uneven = [table.played.league for table in before.history if table.stage.leaves_pairs_uneven]
    if not uneven or not schedule.surplus.any():
        return home, away
    pairs = home.astype(np.int16) * len(before.places) + away
    surplus = np.zeros(home.shape, np.int32)
    for league in uneven:
        known = league.home_surplus
        surplus += known.take(pairs if known.shape[-1] == 1 else rows_of(known, pairs))
    # Swapping by XOR is several times as fast as np.where on bytes.
    exchange = (home ^ away) * (surplus * schedule.surplus[:, None] > 0)
    return home ^ exchange, away ^ exchange


def play_stage(source: MatchSource, plan: StagePlan, first_date: int, before: Standings | None) -> Played:
    """First the matches that are scheduled, and then those that each group's pairing makes as it goes."""
    stage, schedule = plan.stage, plan.schedule
    home, away = sides_after(before, schedule) if before else (schedule.home, schedule.away)
    league = source.play_schedule(Fixtures(schedule.dates + first_date, home, away))
    played = Played(league, plan.levels.take(before.places) if before else all_level(*source.shape))
    dates = range(first_date, first_date + stage.rounds)
    for places, group in stage.placed_groups:
        if finish := group.pairing.play_out(Entrants(source, before, places, group.rounds, dates)):
            played = played.with_finish(places, finish)
    return played
