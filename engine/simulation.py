"""Simulated matches: a block's teams, drifting over a calendar of so many rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Flags, Floats, Ints, Refine, Sides, in_order, swapped
from leaguesweep.engine.entrants import Verdict
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.brackets import Bracket
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.match_day import MatchDay, play_legs, play_series
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.models.match_models import MatchDays, MatchModel
from leaguesweep.engine.models.teams import SeatedTeams, Teams


@dataclass(frozen=True, eq=False)
class Simulation:
    """With `overtime`, level matches for points are played on to a winner."""

    teams: Teams
    rounds: int
    model: MatchModel
    overtime: bool = False

    @cached_property
    def luck(self) -> Luck:
        return self.teams.luck

    @cached_property
    def kernels(self) -> Kernels:
        return self.luck.kernels

    @property
    def shape(self) -> tuple[int, int]:
        teams, seasons = self.teams.strength.shape
        return teams, seasons

    @property
    def pace(self) -> float:
        """A date's step, as a share of a season's drift."""
        return float((self.teams.world.drift_rounds or self.rounds) ** -0.5)

    @cached_property
    def step(self) -> Floats:
        """The size of each team's step from one date to the next."""
        return self.teams.drift * np.float32(self.pace)

    @property
    def mean_strength(self) -> Floats:
        """Over the rounds."""
        teams, area = self.teams, self.luck.dates.areas[self.rounds]
        return self.kernels.drifted(teams.strength, teams.drift, self.pace, area, 1 / self.rounds)

    @cached_property
    def true_places(self) -> Ints:
        return self.luck.rank(self.mean_strength)

    @cached_property
    def days(self) -> MatchDays:
        return MatchDays(self.kernels, self.teams.start, self.step, self.luck.dates.walks, self.luck.dates.uniforms)

    @cached_property
    def neutral_model(self) -> MatchModel:
        return self.model.on_neutral_ground

    def model_on(self, neutral_ground: bool) -> MatchModel:
        return self.neutral_model if neutral_ground else self.model

    def days_on(self, date: int) -> MatchDays:
        """Teams try as hard on every date, unless a subclass says otherwise."""
        return self.days

    @property
    def seeding(self) -> Ints:
        return self.teams.seeding

    @property
    def is_numbered_by_lot(self) -> bool:
        return not isinstance(self.teams, SeatedTeams)

    def seated_for(self, first: Stage) -> "Simulation":
        """The same teams and luck, numbered by their seats in a first stage, whose matches all seasons then share."""
        (group,) = first.groups
        if not group.pairing.uses_seeding:
            return self
        order = self.kernels.order_of(self.seeding)
        if pots := group.pairing.pot_sizes(group.size):
            order = self.shuffled(order, pots, Purpose.POTS, 0)
        return replace(self, teams=SeatedTeams(self.teams, order, self.rounds))

    def by_lot(self, level: Ints, purpose: int, refine: Refine) -> Ints:
        return self.luck.by_lot(level, purpose, refine)

    def shuffled(self, order: Sides, pots: Sequence[int], purpose: int, first_place: int) -> Sides:
        places = in_order(*self.shape)[first_place : first_place + len(order)]
        return self.kernels.shuffle_pots(order, self.luck.uniforms_of(purpose, places), np.array(pots, np.int32))

    def knockout_order(self, bracket: Bracket) -> Sides:
        return in_order(*self.shape)

    def as_paired(self, pairs: Sides, teams: Sides, date: int) -> Sides:
        return pairs

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        return self.play_for_points(0, fixtures)

    def goals_of(self, date: int, fixtures: Fixtures) -> Ints:
        """With the effort of that date."""
        return self.model_on(fixtures.neutral).play(self.days_on(date), fixtures)

    def play_for_points(self, date: int, fixtures: Fixtures) -> Matches:
        goals, sides = self.goals_of(date, fixtures), (fixtures.home, fixtures.away)
        matches = Matches(
            self.kernels, self.shape[0], fixtures.dates, *sides, goals, fixtures.byes, neutral=fixtures.neutral
        )
        if not self.overtime:
            return matches
        host_wins, (home, away) = np.empty(goals.shape[1:], bool), map(np.ascontiguousarray, matches.sides)
        for day in np.unique(fixtures.dates).tolist():
            rows = fixtures.rows_on(day)
            match_day = self.match_day(day, home[rows], away[rows], fixtures.neutral)
            host_wins[rows] = ~match_day.guest_wins(goals[:, rows], "extra_time")
        return replace(matches, overtime=(np.array([host_wins, ~host_wins]) & matches.are_level).astype(np.int32))

    def match_day(self, date: int, home: Sides, away: Sides, neutral: bool) -> MatchDay:
        return MatchDay(
            self.luck, self.model_on(neutral), self.days_on(date), date, np.concatenate([home, away]), neutral
        )

    def swaps_venues(self, tie: Tie, date: int, high: Sides, low: Sides, seeded: bool) -> Flags | None:
        """Where nobody has earned a seed's advantages, a fresh lot hands them out in each tie."""
        return None if seeded else self.luck.uniforms_of(Purpose.VENUES.numbered(date), high) < 0.5

    def decide_ties(
        self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool, needed: Flags | None
    ) -> Verdict:
        if (swap := self.swaps_venues(tie, int(dates[0]), high, low, seeded)) is not None:
            high, low = swapped(high, low, swap)
        days = [
            self.match_day(date, *((high, low) if high_hosts else (low, high)), tie.neutral)
            for date, high_hosts in zip(dates.tolist(), tie.high_hosts, strict=True)
        ]
        upset, matches = play_series(tie, days, needed) if tie.best_of > 1 else play_legs(tie, days, needed)
        return upset if swap is None else upset ^ swap, matches
