"""Simulated matches: a block's teams, drifting over a calendar of so many rounds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from leaguesweep.engine.arrays import Floats, Ints, Sides, rows_of
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.brackets import Tie
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.models.match_models import MatchDays, MatchModel
from leaguesweep.engine.models.teams import Teams
from leaguesweep.engine.stages import Verdict


@dataclass(frozen=True, eq=False)
class Simulation:
    teams: Teams
    rounds: int
    model: MatchModel

    @property
    def luck(self) -> Luck:
        return self.teams.luck

    @property
    def shape(self) -> tuple[int, int]:
        teams, seasons = self.teams.strength.shape
        return teams, seasons

    @cached_property
    def step(self) -> Floats:
        """The size of each team's step from one date to the next."""
        return self.teams.drift * np.float32((self.teams.world.drift_rounds or self.rounds) ** -0.5)

    @cached_property
    def mean_strength(self) -> Floats:
        """Over the rounds."""
        return self.teams.strength + self.step * (self.luck.areas[self.rounds] * np.float32(1 / self.rounds))

    @cached_property
    def true_places(self) -> Ints:
        return self.luck.rank(self.mean_strength)

    @cached_property
    def days(self) -> MatchDays:
        return MatchDays(self.luck.kernels, self.teams.start, self.step, self.luck.walks, self.luck.uniforms)

    def days_on(self, date: int) -> MatchDays:
        """Teams try as hard on every date, unless a subclass says otherwise."""
        return self.days

    def table_lots(self, stage: int) -> Callable[[Ints], Ints]:
        return partial(self.luck.by_lot, purpose=Purpose.TABLE_LOTS.numbered(stage))

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        return self.play_on(0, fixtures)

    def play_on(self, date: int, fixtures: Fixtures) -> Matches:
        """With the effort of that date."""
        goals = self.model.play(self.days_on(date), fixtures)
        return Matches(self.luck.kernels, self.teams.world.teams, fixtures.dates, fixtures.home, fixtures.away, goals)

    def play_extra_time(self, date: int, home: Sides, away: Sides) -> Ints:
        """With that date's ratings, and luck of its own."""
        uniforms = self.luck.uniform(Purpose.EXTRA_TIME.numbered(date))
        day = replace(self.days_on(date), walks=self.luck.walks[date : date + 1], uniforms=uniforms[None])
        return self.model.in_extra_time.play(day, Fixtures.on(0, home, away))

    def wins_toss(self, purpose: int, teams: Sides) -> NDArray[np.bool_]:
        coin = self.luck.uniform(purpose)
        return coin.take(rows_of(coin, teams)) < 0.5

    def decide_ties(self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool) -> Verdict:
        if not seeded:  # nobody has earned a seed's advantages, so a fresh lot hands them out in each tie
            swapped = self.wins_toss(Purpose.VENUES.numbered(int(dates[0])), high)
            high, low = np.where(swapped, low, high), np.where(swapped, high, low)
            upset, legs = self.decide_ties(tie, dates, high, low, seeded=True)
            return upset ^ swapped, legs
        first, last = int(dates[0]), int(dates[-1])
        legs = [self.play_on(last, Fixtures.on(last, high, low))]
        lead = legs[0].goals[0].astype(np.int64) - legs[0].goals[1]  # of the higher seed
        if tie.legs == 2:
            legs.insert(0, self.play_on(first, Fixtures.on(first, low, high)))
            lead += legs[0].goals[1] - legs[0].goals[0]
        if tie.has_extra_time:
            goals = self.play_extra_time(last, high, low)
            lead = np.where(lead, lead, goals[0] - goals[1])
        if tie.has_penalties:
            lead = np.where(lead, lead, np.where(self.wins_toss(Purpose.PENALTIES.numbered(last), high), 1, -1))
        return lead < 0, legs
