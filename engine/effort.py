"""Play a format a date at a time, so that teams with nothing at stake can slacken."""

from dataclasses import dataclass, field, replace

import numpy as np

from leaguesweep.engine.arrays import Bytes, Floats, in_order
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.format import Contest, Group
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.models.match_models import MatchDays
from leaguesweep.engine.prospects import Outlook
from leaguesweep.engine.simulation import Simulation
from leaguesweep.engine.stages import entrants_of, opening_level, plan_of, play_stage, seating
from leaguesweep.engine.standings import Played, Standings, by_group


@dataclass(frozen=True, eq=False, kw_only=True)
class IdleStage(Simulation):
    """`starts` has the ratings before drift on each of the `open_dates`: when some may be idle."""

    outlook: Outlook
    lines: Bytes
    open_dates: range
    starts: dict[int, Floats] = field(default_factory=dict)

    def days_on(self, date: int) -> MatchDays:
        """A date's ratings are fixed before any of its matches, or any later one, is counted."""
        for day in self.open_dates[len(self.starts) : max(date + 1 - self.open_dates.start, 0)]:
            idle, start = self.outlook.idle(day, self.lines).view(np.uint8), self.teams.start
            self.starts[day] = (
                self.kernels.shift_ratings(start, idle, *self.teams.world.idle_shifts) if idle.any() else start
            )
        return replace(self.days, start=self.starts[date]) if date in self.starts else self.days

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        open_dates = [date for date in np.unique(fixtures.dates).tolist() if date in self.open_dates]
        early = slice(fixtures.rows_on(self.open_dates.start).start)
        parts = []
        for date, rows in (-1, early), *((date, fixtures.rows_on(date)) for date in open_dates):
            parts.append(self.play_for_points(date, fixtures.part(rows)))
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

    So a stage with a knockout is played again until that comes out as was assumed. Each pass settles one more date.
    """
    number = len(before.history) if before else 0
    stages, points, (teams, seasons) = contest.format.stages, contest.points, simulation.shape
    stage, first_date = stages[number], sum(stage.rounds for stage in stages[:number])
    plan, layout = plan_of(stage.without_scoring), stage.layout
    if before:
        _, seats = seating(entrants_of(simulation, stage, first_date, before, points), before)
        level, carried = layout.levels.take(seats), by_group(stage, before, Group.carried)
    else:
        seats = in_order(teams, seasons).astype(np.int32)
        level, carried = opening_level(stage, seasons), np.zeros_like(seats)
    bounds = (np.array([points.loss, points.win], np.int32)[:, None] * layout.games).take(seats, axis=1) + carried
    in_knockout = np.repeat(
        [group.pairing.plays and not group.pairing.ranks_by_points for group in stage.groups],
        [group.size for group in stage.groups],
    )
    last_date = None
    if in_knockout.any():
        last_date = np.where(in_knockout, first_date + stage.rounds, -1).astype(np.int32).take(seats)
    open_dates = range(first_date if before else dates_with_all_at_stake(contest), first_date + stage.rounds)
    lines = np.array(contest.format.prizes.lines(teams), np.uint8)
    playing = simulation.teams, simulation.rounds, simulation.model, simulation.overtime
    while True:
        outlook = Outlook(simulation.kernels, stages[number:], points, bounds.copy(), level, last_date)
        source = IdleStage(*playing, outlook=outlook, lines=lines, open_dates=open_dates)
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
