"""Played matches, simulated or real, and what they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Bytes, Flags, Ints, Key, Longs, Sides, Values, all_level, by_season, in_order
from leaguesweep.engine.fixtures import Byes, rows_on
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.kernels import Kernels

BYTE = 255
FEW_GOALS = 2**24  # in a stage: those of all stages then add up within 32 bits
PAIRS_A_MATCH = 6  # with more pairs of teams than this to each match, a cross table costs more than it saves


@dataclass(frozen=True, eq=False)
class Matches:
    """In order of date, with goals [side, match, season].

    Where a series may be over, `played` [match, season] says which took place. `overtime` is like the goals, with a
    1 for the side that won a level match in it.

    A total is [team, season]. With `among`, it counts only the matches between teams on the same level of that.
    """

    kernels: Kernels
    teams: int
    dates: Ints
    home: Sides
    away: Sides
    goals: Ints
    byes: Byes = ()
    played: Flags | None = None
    overtime: Ints | None = None
    neutral: bool = False
    records: dict[bool, Values] = field(default_factory=dict, init=False)
    goal_totals: dict[tuple[bool, bool], Key] = field(default_factory=dict, init=False)

    @classmethod
    def joined(cls, parts: Sequence["Matches"]) -> "Matches":
        """Of matches for points."""
        first, *others = parts = [part for part in parts if len(part.dates)] or parts[:1]
        if not others:
            return first
        dates = np.concatenate([part.dates for part in parts])
        order = slice(None) if (np.diff(dates) >= 0).all() else np.argsort(dates, kind="stable")

        def in_turn(scores: list[Ints]) -> Ints:
            return np.ascontiguousarray(np.concatenate(scores, axis=1)[:, order])

        shared = all(part.home.ndim == 1 for part in parts)
        sides = zip(*((part.home, part.away) if shared else part.sides for part in parts), strict=True)
        home, away = (np.ascontiguousarray(np.concatenate(side)[order]) for side in sides)
        goals, byes = in_turn([part.goals for part in parts]), tuple(bye for part in parts for bye in part.byes)
        overtime = [part.overtime for part in parts if part.overtime is not None]
        return cls(
            first.kernels,
            first.teams,
            dates[order],
            home,
            away,
            goals,
            byes,
            None,
            in_turn(overtime) if overtime else None,
            first.neutral,
        )

    @property
    def sides(self) -> tuple[Sides, Sides]:
        """[match, season], even where all seasons play the same list."""
        shape = self.goals.shape[1:]
        return np.broadcast_to(by_season(self.home), shape), np.broadcast_to(by_season(self.away), shape)

    @cached_property
    def everyone(self) -> Ints:
        """The level on which all teams stand together."""
        return all_level(self.teams, self.goals.shape[-1])

    @cached_property
    def cross_table(self) -> Values:
        """In bytes, unless a team may have more matches than one can count."""
        most = len(self.dates)
        if most > BYTE and self.home.ndim == 1:
            most = int(np.bincount(np.append(self.home, self.away)).max())
        table = np.zeros((2, self.teams, *self.everyone.shape), np.uint8 if most <= BYTE else np.int32)
        self.kernels.fill_cross_table(table, self.home, self.away, self.goals)
        return table

    def record(self, with_losses: bool, among: Ints | None = None) -> Values:
        """[wins, draws and perhaps losses; team, season]. All systems of points share it."""
        if among is not None:
            return self.kernels.record_among(self.cross_table, among, with_losses)
        if with_losses not in self.records:
            self.records[with_losses] = self.record(with_losses, self.everyone)
        return self.records[with_losses]

    def points(self, points: Points, among: Ints | None = None) -> Ints:
        level, worth = self.everyone if among is None else among, (points.win, points.draw, points.loss)
        if PAIRS_A_MATCH * len(self.dates) < self.teams**2:
            total = self.kernels.tally_points(self.home, self.away, self.goals, level, *worth)
        else:
            total = self.kernels.points_for(self.record(bool(points.loss), among), *worth)
        if points.overtime_bonus:
            total += self.overtime_points(points, level)
        return total + self.bye_counts * points.win if self.byes and among is None else total

    def overtime_points(self, points: Points, among: Ints) -> Ints:
        assert self.overtime is not None
        return self.kernels.tally_points(self.home, self.away, self.overtime, among, points.overtime_bonus, 0, 0)

    @cached_property
    def bye_counts(self) -> Ints:
        teams = in_order(*self.everyone.shape)
        counts: Ints = np.add.reduce([teams == lucky for _, lucky in self.byes], dtype=np.int32)
        return counts

    def of_opponents(self, values: Longs, weights: Points) -> Longs:
        """The sum over its matches of the opponent's value, times a weight for the team's own result."""
        worth = weights.win, weights.draw, weights.loss
        return self.kernels.tally_opponents(self.home, self.away, self.goals, values, *worth)

    @cached_property
    def goal_type(self) -> type:
        """For a team's totals."""
        return np.int32 if int(self.goals.max(initial=0)) * len(self.dates) < FEW_GOALS else np.int64

    def goals_scored(self, among: Ints | None = None, away_only: bool = False, less_conceded: bool = False) -> Key:
        if among is not None:
            totals: Key = np.zeros(self.everyone.shape, self.goal_type)
            self.kernels.tally_goals(totals, self.home, self.away, self.goals, among, not away_only, less_conceded)
            return totals
        if (kind := (away_only, less_conceded)) not in self.goal_totals:
            self.goal_totals[kind] = self.goals_scored(self.everyone[:1], *kind)  # one row stands for all teams
        return self.goal_totals[kind]

    @property
    def are_level(self) -> Flags:
        level: Flags = self.goals[0] == self.goals[1]
        return level

    @property
    def took_place(self) -> Bytes:
        """[match], or [match, season] where that varies."""
        return np.ones(len(self.dates), np.uint8) if self.played is None else self.played.view(np.uint8)

    @cached_property
    def draws_and_goals(self) -> tuple[Ints, Longs]:
        """In each season."""
        return self.kernels.total_scores(self.goals, self.took_place)

    def on(self, date: int) -> "Matches":
        """Of matches for points."""
        day, byes = rows_on(self.dates, date), tuple(b for b in self.byes if b[0] == date)
        goals, overtime = self.goals[:, day].copy(), None if self.overtime is None else self.overtime[:, day].copy()
        sides = self.home[day], self.away[day]
        return Matches(self.kernels, self.teams, self.dates[day], *sides, goals, byes, None, overtime)

    @cached_property
    def home_surplus(self) -> Ints:
        """[i, j, season]: i's home matches against j less j's against i. One season where all are alike."""
        home, away = by_season(self.home), by_season(self.away)
        seasons = home.shape[1]
        pairs = (home.astype(np.intp) * self.teams + away) * seasons + np.arange(seasons)
        hosted = np.bincount(pairs.ravel(), minlength=self.teams**2 * seasons).reshape(self.teams, self.teams, -1)
        return (hosted - hosted.transpose(1, 0, 2)).astype(np.int32)
