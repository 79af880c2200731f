"""Play the rest of a real season, many times over."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from leaguesweep.engine.arrays import Flags, Ints, Sides, by_season
from leaguesweep.engine.entrants import Verdict
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.engine.match_day import MatchDay
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.real.remainder import FixedResult, KnownTie, Remainder, StageSoFar
from leaguesweep.engine.simulation import Simulation
from leaguesweep.engine.stages import entrants_of, plan_of, play_stage, with_knockouts
from leaguesweep.engine.standings import Played, Standings


@dataclass(frozen=True, eq=False)
class Script:
    """Scores that are fixed beforehand. `waiting[result, season]` until a match has taken one."""

    results: Sequence[FixedResult]
    waiting: Flags

    def impose(self, dates: Ints, home: Sides, away: Sides, goals: Ints, neutral: bool) -> None:
        free = np.ones(goals.shape[1:], bool) if self.results else None
        for result, waiting in zip(self.results, self.waiting, strict=True):
            assert free is not None
            ways = [(result.host, result.guest, result.goals), (result.guest, result.host, result.goals[::-1])]
            for host, guest, score in ways if neutral or result.date is not None else ways[:1]:
                meet = (by_season(home) == host) & (by_season(away) == guest)
                for row in np.flatnonzero(meet.any(axis=1) & (result.date is None or dates == result.date)):
                    now = meet[row] & waiting & free[row]
                    goals[:, row, now], waiting[now], free[row, now] = np.array(score)[:, None], False, False


@dataclass(frozen=True, eq=False)
class ScriptedDay(MatchDay):
    script: Script

    def play(self, played: Flags | None) -> Matches:
        matches = super().play(played)
        self.script.impose(matches.dates, matches.home, matches.away, matches.goals, self.neutral)
        return matches


@dataclass(frozen=True, eq=False, kw_only=True)
class Resumed(Simulation):
    """Its teams are numbered as the real ones are."""

    rest: Remainder
    assumed: Sequence[FixedResult]

    @cached_property
    def script(self) -> Script:
        results = [*self.rest.results, *self.assumed]
        return Script(results, np.ones((len(results), self.shape[1]), bool))

    @property
    def assumptions_met(self) -> Flags:
        """[assumed result, season]: whether its match was played."""
        return ~self.script.waiting[len(self.rest.results) :]

    def in_every_season(self, real: Ints) -> Ints:
        return np.repeat(real, self.shape[1], axis=-1)

    def goals_of(self, date: int, fixtures: Fixtures) -> Ints:
        goals = super().goals_of(date, fixtures)
        self.script.impose(fixtures.dates, fixtures.home, fixtures.away, goals, fixtures.neutral)
        return goals

    def match_day(self, date: int, home: Sides, away: Sides, neutral: bool) -> MatchDay:
        return ScriptedDay(**vars(super().match_day(date, home, away, neutral)), script=self.script)

    def as_paired(self, pairs: Sides, teams: Sides, date: int) -> Sides:
        """The higher seed of a known tie keeps its place in the bracket, and its rival comes to it."""
        seeds, ties = pairs.reshape(-1, pairs.shape[-1]).copy(), pairs.shape[1]
        for tie in self.rest.ties.get(date, ()):
            high, low = (self.kernels.pick(teams, seeds) == team for team in tie.teams)
            both = np.flatnonzero(high.any(axis=0) & low.any(axis=0))
            opposite, rival = ((high.argmax(axis=0)[both] + ties) % len(seeds), both), (low.argmax(axis=0)[both], both)
            seeds[opposite], seeds[rival] = seeds[rival], seeds[opposite]
        return seeds.reshape(pairs.shape)

    def known_ties(self, date: int, high: Sides, low: Sides) -> Iterator[tuple[KnownTie, Flags]]:
        for tie in self.rest.ties.get(date, ()):
            one, other = tie.teams
            yield tie, ((high == one) & (low == other)) | ((high == other) & (low == one))

    def swaps_venues(self, tie: Tie, date: int, high: Sides, low: Sides, seeded: bool) -> Flags | None:
        swap = super().swaps_venues(tie, date, high, low, seeded)
        for known, meet in self.known_ties(date, high, low):
            if known.host is not None and (tie.has_penalties or not seeded):  # else the seed would change hands
                swap = np.where(meet, (high == known.host) != tie.high_hosts[0], False if swap is None else swap)
        return swap

    def decide_ties(
        self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool, needed: Flags | None
    ) -> Verdict:
        upset, matches = super().decide_ties(tie, dates, high, low, seeded, needed)
        for known, meet in self.known_ties(int(dates[0]), high, low):
            upset = upset if known.winner is None else np.where(meet, low == known.winner, upset)
        return upset, matches

    def league_matches(self, stage: StageSoFar) -> Matches:
        """The real ones, which come before all dates, and then those that were owed."""
        real, seasons = stage.table.played.league, self.shape[1]
        overtime = None if real.overtime is None else self.in_every_season(real.overtime)
        byes = tuple((-1, np.repeat(team, seasons)) for _, team in real.byes)
        dates, goals = np.full_like(real.dates, -1), self.in_every_season(real.goals)
        played = Matches(self.kernels, real.teams, dates, real.home, real.away, goals, byes, None, overtime)
        return Matches.joined([played, self.play_schedule(stage.owed)])

    def final_table(self) -> Standings:
        rest, points, table = self.rest, self.rest.contest.points, None
        for stage in rest.stages:
            real, is_closed = stage.table, stage is not rest.stages[-1] or rest.is_over
            level = self.in_every_season(real.stacked_places if is_closed else real.played.level)
            played = Played(self.league_matches(stage), level)
            if not is_closed:
                played = with_knockouts(played, entrants_of(self, real.stage, stage.first_date, table, points))
            table = replace(real, played=played, before=table, source=self)
        date = rest.next_date
        for rules in rest.contest.format.stages[len(rest.stages) :]:
            table = Standings(rules, points, play_stage(self, plan_of(rules), date, table, points), table, self)
            date += rules.rounds
        assert table
        return table
