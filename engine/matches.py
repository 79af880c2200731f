"""Played matches, simulated or real, and what they add up to."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from leaguesweep.engine.arrays import Ints, Longs, Sides, all_level, by_season
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.kernels import Kernels


@dataclass(frozen=True, eq=False)
class Matches:
    """In order of date, with goals [side, match, season].

    A total is [team, season]. With `among`, it counts only the matches between teams on the same level of that.
    """

    kernels: Kernels
    teams: int
    dates: Ints
    home: Sides
    away: Sides
    goals: Ints
    goal_totals: dict[tuple[bool, bool], Longs] = field(default_factory=dict, init=False)

    @cached_property
    def everyone(self) -> Ints:
        """The level on which all teams stand together."""
        return all_level(self.teams, self.goals.shape[-1])

    @cached_property
    def cross_table(self) -> Ints:
        return self.kernels.cross_table(self.home, self.away, self.goals, self.teams)

    def points(self, points: Points, among: Ints | None = None) -> Ints:
        level = self.everyone if among is None else among
        total = self.kernels.points_among(self.cross_table, level, points.win, points.draw)
        if points.loss:
            total += self.kernels.points_among(self.cross_table.transpose(1, 0, 2).copy(), level, points.loss, 0)
        return total

    def goals_scored(self, among: Ints | None = None, away_only: bool = False, less_conceded: bool = False) -> Longs:
        if among is not None:
            return self.kernels.tally_goals(self.home, self.away, self.goals, among, not away_only, less_conceded)
        if (kind := (away_only, less_conceded)) not in self.goal_totals:
            self.goal_totals[kind] = self.goals_scored(self.everyone, away_only, less_conceded)
        return self.goal_totals[kind]

    @cached_property
    def draws(self) -> Ints:
        """In each season."""
        draws: Ints = (self.goals[0] == self.goals[1]).sum(axis=0, dtype=np.int32)
        return draws

    @cached_property
    def all_goals(self) -> Longs:
        goals: Longs = self.goals.sum(axis=(0, 1), dtype=np.int64)
        return goals

    def on(self, date: int) -> "Matches":
        day = slice(*np.searchsorted(self.dates, [date, date + 1]))
        return Matches(
            self.kernels, self.teams, self.dates[day], self.home[day], self.away[day], self.goals[:, day].copy()
        )

    @cached_property
    def home_surplus(self) -> Ints:
        """[i, j, season]: i's home matches against j less j's against i. One season where all are alike."""
        home, away = by_season(self.home), by_season(self.away)
        seasons = home.shape[1]
        pairs = (home.astype(np.intp) * self.teams + away) * seasons + np.arange(seasons)
        hosted = np.bincount(pairs.ravel(), minlength=self.teams**2 * seasons).reshape(self.teams, self.teams, -1)
        return (hosted - hosted.transpose(1, 0, 2)).astype(np.int32)
