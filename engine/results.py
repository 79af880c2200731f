"""Played matches, simulated or real, and what they add up to."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from leaguesweep.engine.arrays import Ints, Key, Sides, all_level, by_season
from leaguesweep.engine.formats import Measure, Points
from leaguesweep.engine.steps import Steps


@dataclass(frozen=True, eq=False)
class Results:
    """Matches in order of date, with goals [side, match, season]."""

    steps: Steps
    teams: int
    dates: Ints
    home: Sides
    away: Sides
    goals: Ints
    goal_totals: dict[Measure, Key] = field(default_factory=dict)

    @cached_property
    def everyone(self) -> Ints:
        """The level on which all teams stand together."""
        return all_level(self.teams, self.goals.shape[-1])

    @cached_property
    def cross_table(self) -> Ints:
        return self.steps.cross_table(self.home, self.away, self.goals, self.teams)

    def points(self, points: Points, among: Ints | None = None) -> Ints:
        level = self.everyone if among is None else among
        total = self.steps.points_among(self.cross_table, level, points.win, points.draw)
        if points.loss:
            total += self.steps.points_among(self.cross_table.transpose(1, 0, 2).copy(), level, points.loss, 0)
        return total

    def total(self, measure: Measure, points: Points, among: Ints | None = None) -> Key:
        """Each team's total: from all its matches, or from those against teams on its level of `among`."""
        if measure in ("points", "wins"):
            return self.points(points if measure == "points" else Points(1, 0, 0), among)
        if measure == "away_wins":
            wins = (self.goals > self.goals[::-1]).astype(np.int32)
            return self.steps.tally_goals(
                self.home, self.away, wins, self.everyone if among is None else among, False, False
            )
        if among is not None:
            at_home, net = measure != "away_goals", measure == "goal_difference"
            return self.steps.tally_goals(self.home, self.away, self.goals, among, at_home, net)
        if measure not in self.goal_totals:
            self.goal_totals[measure] = self.total(measure, points, self.everyone)
        return self.goal_totals[measure]

    def on(self, date: int) -> "Results":
        day = slice(*np.searchsorted(self.dates, [date, date + 1]))
        return Results(self.steps, self.teams, self.dates[day], self.home[day], self.away[day], self.goals[:, day])

    @cached_property
    def home_surplus(self) -> Ints:
        """[i, j, season]: i's home matches against j less j's against i. One season where all are alike."""
        home, away = by_season(self.home), by_season(self.away)
        seasons = home.shape[1]
        pairs = (home.astype(np.intp) * self.teams + away) * seasons + np.arange(seasons)
        hosted = np.bincount(pairs.ravel(), minlength=self.teams**2 * seasons).reshape(self.teams, self.teams, -1)
        return (hosted - hosted.transpose(1, 0, 2)).astype(np.int32)
