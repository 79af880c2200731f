"""Play the matches of one stage, whether they are simulated or real."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from leaguesweep.engine.arrays import Ints, Sides, all_level, rows_of, swapped
from leaguesweep.engine.entrants import Entrants, MatchSource
from leaguesweep.engine.fixtures import Fixtures, Schedule, spread
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.standings import Played, Standings


@dataclass(frozen=True, eq=False)
class StagePlan:
    """What is known of a stage before it is played. The `schedule` has all the groups', for one call of a kernel."""

    stage: Stage
    schedule: Schedule


@lru_cache(maxsize=1024)
def plan_of(stage: Stage) -> StagePlan:
    schedule = Schedule.side_by_side(
        [
            (group.pairing.schedule(group.size), places.start, spread(group.rounds, stage.rounds))
            for places, group in stage.placed_groups
        ]
    )
    # A team has one piece of luck a date.
    teams = len(stage.layout.levels)
    appearances = np.concatenate([schedule.dates * teams + side for side in (schedule.home, schedule.away)])
    assert np.bincount(appearances, minlength=1).max() <= 1, "a pairing has a team play twice in one round"
    return StagePlan(stage, schedule)


def sides_after(before: Standings, seated: Sides, schedule: Schedule) -> tuple[Sides, Sides]:
    """Fill the schedule's seats with teams. A pair's odd match goes to whichever has hosted the other less."""
    home, away = seated[schedule.home], seated[schedule.away]
    uneven = [table.played.league for table in before.history if table.stage.leaves_pairs_uneven]
    if not uneven or not schedule.surplus.any():
        return home, away
    pairs = home.astype(np.int32) * len(before.places) + away
    surplus = np.zeros(home.shape, np.int32)
    for league in uneven:
        known = league.home_surplus
        surplus += (
            before.kernels.look_up(known.ravel(), pairs) if known.shape[-1] == 1 else known.take(rows_of(known, pairs))
        )
    return swapped(home, away, surplus * schedule.surplus[:, None] > 0)


def entrants_of(
    source: MatchSource, stage: Stage, first_date: int, before: Standings | None, scoring: Points
) -> list[Entrants]:
    return [Entrants(source, before, stage, group, at, first_date, scoring) for at, group in stage.placed_groups]


def seating(groups: list[Entrants], before: Standings) -> tuple[Sides, Ints]:
    """Each seat's team, and each team's seat, after any draws."""
    drawn = [(entrants, pots) for entrants in groups if (pots := entrants.group.pairing.pot_sizes(entrants.size))]
    if not drawn:
        return before.order, before.places
    seated = before.order.copy()
    for entrants, pots in drawn:
        seated[entrants.places] = entrants.drawn(seated[entrants.places], pots)
    return seated, before.kernels.order_of(seated.astype(np.int32)).astype(np.int32)


def opening_level(stage: Stage, seasons: int) -> Ints:
    """In a first stage, where the teams are numbered by their seats."""
    levels = stage.layout.levels
    return np.repeat(levels[:, None], seasons, axis=1) if stage.has_parallel_groups else all_level(len(levels), seasons)


def play_stage(
    source: MatchSource, plan: StagePlan, first_date: int, before: Standings | None, scoring: Points
) -> Played:
    """First the matches that are scheduled, and then those that each group's pairing makes as it goes."""
    stage, schedule = plan.stage, plan.schedule
    groups = entrants_of(source, stage, first_date, before, scoring)
    if before:
        seated, seats = seating(groups, before)
        sides, level = sides_after(before, seated, schedule), source.kernels.look_up(stage.layout.levels, seats)
    else:
        sides, level = (schedule.home, schedule.away), opening_level(stage, source.shape[1])
    league = [source.play_schedule(Fixtures(schedule.dates + first_date, *sides, stage.neutral))]
    league += (round for entrants in groups for round in entrants.group.pairing.play_for_points(entrants))
    return with_knockouts(Played(Matches.joined(league), level), groups)


def with_knockouts(played: Played, groups: list[Entrants]) -> Played:
    for entrants in groups:
        if finish := entrants.group.pairing.play_out(entrants):
            played = played.with_finish(entrants.places, finish)
    return played
