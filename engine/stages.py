"""Play the matches of one stage."""

from functools import lru_cache, partial

import numpy as np

from leaguesweep.engine.arrays import Ints, Sides, all_level, order_of, rows_of
from leaguesweep.engine.formats import Stage
from leaguesweep.engine.knockouts import Decide, play_drawn_tie, play_knockout, play_tie
from leaguesweep.engine.results import Results
from leaguesweep.engine.schedules import Schedule, spread
from leaguesweep.engine.standings import Played, Standings
from leaguesweep.engine.teams import Teams


@lru_cache(maxsize=1024)
def place_levels(stage: Stage) -> Ints:
    """For each place, the first place of its round robin, or else the place itself."""
    levels = [
        places.start if group.legs else place
        for places, group in stage.placed_groups
        for place in range(places.start, places.stop)
    ]
    return np.array(levels, np.int32)


def sides_after(before: Standings, schedule: Schedule) -> tuple[Sides, Sides]:
    """Fill the schedule's places with teams. A pair's odd match goes to whichever has hosted the other less."""
    home, away = before.order[schedule.home], before.order[schedule.away]
    uneven = [table.played.league for table in before.history if any(group.legs % 2 for group in table.stage.groups)]
    if not uneven or not schedule.surplus.any():
        return home, away
    pairs = home.astype(np.int16) * len(before.places) + away
    surplus = np.zeros(home.shape, np.int32)
    for league in uneven:
        known = league.home_surplus
        surplus += known.take(pairs if known.shape[-1] == 1 else rows_of(known, pairs))
    exchange = (home ^ away) * (surplus * schedule.surplus[:, None] > 0)
    return home ^ exchange, away ^ exchange


def play_stage(teams: Teams, stage: Stage, schedule: Schedule, first_date: int, before: Standings | None) -> Played:
    """Before the first stage, teams are in the order in which they were drawn, which is a random one."""
    count, seasons = teams.step.shape
    if before:
        home, away = sides_after(before, schedule)
        level = place_levels(stage).take(before.places)
    else:
        home, away = schedule.home, schedule.away
        level = all_level(count, seasons)
    dates = schedule.dates + first_date
    league = Results(teams.squads.luck.steps, count, dates, home, away, teams.play(dates, home, away))
    played = Played(league, level)
    if not any(group.knockout for group in stage.groups):
        return played
    places = before.places if before else level + np.arange(count, dtype=np.int32)[:, None]
    return with_knockouts(played, stage, places, first_date, partial(play_tie if before else play_drawn_tie, teams))


def with_knockouts(played: Played, stage: Stage, places: Ints, first_date: int, decide: Decide) -> Played:
    """Play the stage's knockouts, seeded by `places`."""
    order, level, last_date, results = order_of(places), played.level.copy(), np.full_like(places, -1), []
    for span, group in stage.placed_groups:
        if group.knockout:
            dates = spread(group.rounds, stage.rounds) + first_date
            bracket = play_knockout(decide, group.knockout, order[span], dates)
            finishers = rows_of(level, bracket.order)
            level.ravel()[finishers] = np.arange(span.start, span.stop)[:, None]
            last_date.ravel()[finishers] = bracket.last_date[:, None]
            results += bracket.results
    return Played(played.league, level, tuple(results), last_date)
