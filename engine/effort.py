"""Play a format a date at a time, so that teams with nothing at stake can slacken."""

from dataclasses import dataclass, field, replace

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Bytes, in_order
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.format import Contest, Group
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.models.match_models import MatchDays
from leaguesweep.engine.prospects import Outlook
from leaguesweep.engine.simulation import Simulation
from leaguesweep.engine.stages import entrants_of, opening_level, plan_of, play_stage, seating, with_knockouts
from leaguesweep.engine.standings import Played, Standings, by_group

NO_FIXTURES = Fixtures(np.empty(0, np.int32), np.empty(0, np.uint8), np.empty(0, np.uint8))


@dataclass(frozen=True, eq=False, kw_only=True)
class IdleStage(Simulation):
    """Some teams may be idle on the `open_dates`."""

    outlook: Outlook
    lines: Bytes
    open_dates: range
    is_first: bool
    by_date: dict[int, MatchDays] = field(default_factory=dict)

    @cached_property
    def keen(self) -> Simulation:
        """The same teams, as if none were ever idle."""
        return Simulation(self.teams, self.rounds, self.model, self.overtime)

    def days_on(self, date: int) -> MatchDays:
        """The first call fixes a date's ratings, so the outlook must then have counted just the earlier matches."""
        for day in self.open_dates[len(self.by_date) : max(date + 1 - self.open_dates.start, 0)]:
            days, idle = self.keen.days, self.outlook.idle(day, self.lines).view(np.uint8)
            if idle.any():
                days = replace(days, start=self.kernels.shift_ratings(days.start, idle, *self.teams.world.idle_shifts))
            self.by_date[day] = days
        return self.by_date.get(date, self.keen.days)

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        """Nobody stops being idle. So in a first stage, the dates before anyone is are found by halving."""
        dates = [date for date in np.unique(fixtures.dates).tolist() if date in self.open_dates]
        rows = [*np.searchsorted(fixtures.dates, dates).tolist(), len(fixtures.dates)]
        parts = [self.keen.play_schedule(fixtures.part(slice(rows[0])))]
        self.outlook.settle(parts[0])
        low, high = 0, (len(dates) if self.is_first else 0)
        while high - low > 2:  # with fewer dates, a trial saves next to nothing
            middle = (low + high) // 2
            trial = self.keen.play_schedule(fixtures.part(slice(rows[low], rows[middle])))
            self.outlook.settle(trial)
            if self.outlook.idle(dates[middle], self.lines).any():
                self.outlook.settle(trial, sign=-1)
                high = middle
            else:
                self.by_date.update(dict.fromkeys(range(self.open_dates.start, dates[middle] + 1), self.keen.days))
                parts.append(trial)
                low = middle
        for number in range(low, len(dates)):
            parts.append(self.play_for_points(dates[number], fixtures.part(slice(rows[number], rows[number + 1]))))
            self.outlook.settle(parts[-1])
        return Matches.joined(parts)


def dates_with_all_at_stake(contest: Contest) -> int:
    """In a single table, nobody is out of another's reach before playing over half its matches."""
    first = contest.format.stages[0]
    if not first.is_for_points or first.has_parallel_groups or not contest.format.prizes.lines(first.groups[0].size):
        return 0
    return min(int(first.layout.games.min()) // 2, first.rounds)


def play_idle_stage(simulation: Simulation, contest: Contest, before: Standings | None) -> Played:
    """Matches for points are played first, yet who is idle on a date also rests on how the stage's knockouts stand.

    They are first assumed to go as if nobody were idle, and the stage is played until they come out as was assumed.
    Each pass settles one more date.
    """
    number = len(before.history) if before else 0
    stages, points, (teams, seasons) = contest.format.stages, contest.points, simulation.shape
    stage, first_date = stages[number], sum(stage.rounds for stage in stages[:number])
    plan, layout = plan_of(stage.without_scoring), stage.layout
    if before:
        _, seats = seating(entrants_of(simulation, stage, first_date, before, points), before)
        level, carried = simulation.kernels.look_up(layout.levels, seats), by_group(stage, before, Group.carried)
    else:
        seats = in_order(teams, seasons).astype(np.int32)
        level, carried = opening_level(stage, seasons), np.zeros_like(seats)
    games = simulation.kernels.look_up(layout.games, seats)
    bounds = games * np.array([points.loss, points.win], np.int32)[:, None, None] + carried
    last_date = None
    if any(group.pairing.plays and not group.pairing.ranks_by_points for group in stage.groups):
        unplayed = Played(simulation.play_schedule(NO_FIXTURES), level)
        guess = with_knockouts(unplayed, entrants_of(simulation, stage, first_date, before, points))
        level, last_date = guess.level, guess.last_date
    open_dates = range(first_date if before else dates_with_all_at_stake(contest), first_date + stage.rounds)
    lines = np.array(contest.format.prizes.lines(teams), np.uint8)
    playing = simulation.teams, simulation.rounds, simulation.model, simulation.overtime
    while True:
        outlook = Outlook(simulation.kernels, stages[number:], points, bounds.copy(), level, last_date)
        source = IdleStage(*playing, outlook=outlook, lines=lines, open_dates=open_dates, is_first=not before)
        played = play_stage(source, plan, first_date, before, points)
        if last_date is None or (np.array_equal(played.level, level) and np.array_equal(played.last_date, last_date)):  # type: ignore[arg-type]
            return played
        level, last_date = played.level, played.last_date


def play_with_effort(simulation: Simulation, contest: Contest) -> Standings:
    table = None
    for stage in contest.format.stages:
        played = play_idle_stage(simulation, contest, table)
        table = Standings(stage, contest.points, played, table, simulation)
    assert table
    return table
