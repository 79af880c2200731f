"""Simulated matches: a block's teams, drifting over a calendar of so many rounds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from leaguesweep.engine.arrays import Flags, Floats, Ints, Refine, Sides, in_order, swapped
from leaguesweep.engine.entrants import Verdict
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.brackets import Bracket
from leaguesweep.engine.formats.format import Stage
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.engine.kernels import Kernels
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.luck import Luck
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

    @property
    def luck(self) -> Luck:
        return self.teams.luck

    @property
    def kernels(self) -> Kernels:
        return self.luck.kernels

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
        return self.teams.strength + self.step * (self.luck.dates.areas[self.rounds] * np.float32(1 / self.rounds))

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

    def as_paired(self, pairs: Sides, teams: Sides) -> Sides:
        return pairs

    def play_schedule(self, fixtures: Fixtures) -> Matches:
        return self.play_for_points(0, fixtures)

    def play_for_points(self, date: int, fixtures: Fixtures) -> Matches:
        matches = self.play_on(date, fixtures)
        if not self.overtime:
            return matches
        host_wins = np.empty(matches.goals.shape[1:], bool)
        (home, away), tie = map(np.ascontiguousarray, matches.sides), Tie(neutral=fixtures.neutral)
        for day in np.unique(fixtures.dates).tolist():
            rows = fixtures.rows_on(day)
            host_wins[rows] = ~self.guest_wins_if_level(tie, day, home[rows], away[rows])
        return replace(matches, overtime=(np.array([host_wins, ~host_wins]) & matches.are_level).astype(np.int32))

    def play_on(self, date: int, fixtures: Fixtures, played: Flags | None = None) -> Matches:
        """With the effort of that date."""
        goals = self.model_on(fixtures.neutral).play(self.days_on(date), fixtures)
        sides = fixtures.home, fixtures.away
        return Matches(self.kernels, self.shape[0], fixtures.dates, *sides, goals, fixtures.byes, played)

    def play_extra_time(self, date: int, home: Sides, away: Sides, neutral: bool) -> Ints:
        """With that date's ratings, and luck of its own."""
        uniforms, sides = np.empty((1, *self.shape), np.float32), np.concatenate([home, away])
        self.kernels.put(uniforms[0], sides, self.luck.uniforms_of(Purpose.EXTRA_TIME.numbered(date), sides))
        days = self.days_on(date)
        day = MatchDays(self.kernels, days.start, days.step, days.walks[date : date + 1], uniforms)
        return self.model_on(neutral).in_extra_time.play(day, Fixtures.on(0, home, away, neutral))

    def wins_toss(self, purpose: int, teams: Sides) -> Flags:
        return self.luck.uniforms_of(purpose, teams) < 0.5

    def guest_wins_if_level(self, tie: Tie, date: int, home: Sides, away: Sides, high_hosts: bool = True) -> Flags:
        if not tie.has_penalties:
            return np.full(home.shape, not high_hosts)
        guest_wins = ~self.wins_toss(Purpose.PENALTIES.numbered(date), home)
        if tie.level == "extra_time" and self.model.has_goals:
            return guest_ahead_or(self.play_extra_time(date, home, away, tie.neutral), guest_wins)
        return guest_wins

    def decide_ties(
        self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool, needed: Flags | None
    ) -> Verdict:
        if not seeded:  # nobody has earned a seed's advantages, so a fresh lot hands them out in each tie
            swap = self.wins_toss(Purpose.VENUES.numbered(int(dates[0])), high)
            upset, matches = self.decide_ties(tie, dates, *swapped(high, low, swap), True, needed)
            return upset ^ swap, matches
        if tie.best_of > 1:
            return self.play_series(tie, dates, high, low, needed)
        first, last = int(dates[0]), int(dates[-1])
        legs = [self.play_on(last, Fixtures.on(last, high, low, tie.neutral), needed)]
        aggregate = legs[0].goals
        if tie.legs == 2:
            legs.insert(0, self.play_on(first, Fixtures.on(first, low, high, tie.neutral), needed))
            aggregate = aggregate + legs[0].goals[::-1]
        return guest_ahead_or(aggregate, self.guest_wins_if_level(tie, last, high, low)), legs

    def play_series(self, tie: Tie, dates: Ints, high: Sides, low: Sides, needed: Flags | None) -> Verdict:
        """Every match gets a score, which cannot undo a series that is won. Those after that are marked unplayed."""
        lows_wins, matches = np.zeros(high.shape, np.uint8), list[Matches]()
        for date, high_hosts in zip(dates.tolist(), tie.high_hosts, strict=True):
            is_open = needed
            if len(matches) >= tie.wins_needed:
                is_open = np.maximum(lows_wins, len(matches) - lows_wins) < tie.wins_needed
                is_open = is_open if needed is None else is_open & needed
            home, away = (high, low) if high_hosts else (low, high)
            matches.append(self.play_on(date, Fixtures.on(date, home, away, tie.neutral), is_open))
            guest_wins = guest_ahead_or(matches[-1].goals, self.guest_wins_if_level(tie, date, home, away, high_hosts))
            lows_wins += guest_wins if high_hosts else ~guest_wins
        return lows_wins >= tie.wins_needed, matches


def guest_ahead_or(goals: Ints, wins_if_level: Flags) -> Flags:
    wins: Flags = (goals[0] < goals[1]) | ((goals[0] == goals[1]) & wins_if_level)
    return wins
