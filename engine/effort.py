"""Play a format a date at a time, so that teams with nothing at stake can slacken."""

from dataclasses import dataclass, field, replace

import numpy as np

from leaguesweep.engine.arrays import Bytes, Floats, Ints, all_level
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.format import Contest, Group
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.models.match_models import MatchDays
from leaguesweep.engine.prospects import Outlook
from leaguesweep.engine.simulation import Simulation
from leaguesweep.engine.stages import plan_of, play_stage
from leaguesweep.engine.standings import Played, Standings, by_group


@dataclass(frozen=True, eq=False)
class IdleStage(Simulation):
    """`starts` has the ratings before drift on each of the `open_dates`: when some may be idle."""

    outlook: Outlook
    lines: Bytes
    open_dates: range
    starts: dict[int, Floats] = field(default_factory=dict)

    def days_on(self, date: int) -> MatchDays:
        return replace(self.days, start=self.starts[date]) if date in self.starts else self.days

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        kernels, shifts = self.luck.kernels, self.teams.world.idle_shifts
        goals = np.empty((2, len(fixtures.dates), self.shape[1]), np.int32)
        cuts = [0, *np.searchsorted(fixtures.dates, [*self.open_dates, self.open_dates.stop]).tolist()]
        for date, first, stop in zip([-1, *self.open_dates], cuts, cuts[1:], strict=False):
            if date >= 0:
                self.starts[date] = kernels.shift_ratings(
                    self.teams.start, self.outlook.prospect(date).idle(self.lines).view(np.uint8), *shifts
                )
            some = self.play_on(
                date, Fixtures(fixtures.dates[first:stop], fixtures.home[first:stop], fixtures.away[first:stop])
            )
            self.outlook.settle(some)
            goals[:, first:stop] = some.goals
        return Matches(kernels, self.shape[0], fixtures.dates, fixtures.home, fixtures.away, goals)


def dates_with_all_at_stake(contest: Contest) -> int:
    """Nobody is out of another's reach before playing over half its matches."""
    first = contest.format.stages[0]
    if not first.is_for_points or not contest.format.prizes.lines(first.groups[0].size):
        return 0
    return min(first.groups[0].games_for_points // 2, first.rounds)


def play_idle_stage(simulation: Simulation, contest: Contest, before: Standings | None) -> Played:
    """Matches for points are played first, yet who is idle on a date also rests on how the stage's knockouts stand.

    So a stage with a knockout is played again until that comes out as was assumed. Each pass settles one more date.
    """
    number = len(before.history) if before else 0
    stages, points, (teams, seasons) = contest.format.stages, contest.points, simulation.shape
    stage, first_date = stages[number], sum(stage.rounds for stage in stages[:number])
    plan = plan_of(stage.without_scoring)
    places = before.places if before else np.repeat(np.arange(teams, dtype=np.int32)[:, None], seasons, axis=1)
    games = np.bincount(np.concatenate([plan.schedule.home, plan.schedule.away]), minlength=teams).astype(np.int32)
    ends = np.array([points.loss, points.win], np.int32)[:, None] * games
    bounds = (
        ends.take(places, axis=1) + by_group(stage, before, Group.carried)
        if before
        else np.repeat(ends[..., None], seasons, axis=2)
    )
    in_knockout = np.repeat(
        [group.pairing.plays and not group.pairing.ranks_by_points for group in stage.groups],
        [group.size for group in stage.groups],
    )
    level: Ints = plan.levels.take(places) if before else all_level(teams, seasons)
    last_date = (
        np.where(in_knockout, first_date + stage.rounds, -1).astype(np.int32).take(places)
        if in_knockout.any()
        else None
    )
    open_dates = range(first_date if before else dates_with_all_at_stake(contest), first_date + stage.rounds)
    lines = np.array(contest.format.prizes.lines(teams), np.uint8)
    while True:
        outlook = Outlook(simulation.luck.kernels, stages[number:], points, bounds.copy(), level, last_date)
        source = IdleStage(simulation.teams, simulation.rounds, simulation.model, outlook, lines, open_dates)
        played = play_stage(source, plan, first_date, before)
        if last_date is None or (np.array_equal(played.level, level) and np.array_equal(played.last_date, last_date)):  # type: ignore[arg-type]
            return played
        level, last_date = played.level, played.last_date


def play_with_effort(simulation: Simulation, contest: Contest) -> Standings:
    table = None
    for number, stage in enumerate(contest.format.stages):
        played = play_idle_stage(simulation, contest, table)
        table = Standings(stage, contest.points, played, table, simulation.table_lots(number))
    assert table
    return table
