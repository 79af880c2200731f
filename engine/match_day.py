"""Simulated matches that need a winner: one date's, two legs, or a series."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from propcache.api import cached_property

from leaguesweep.engine.arrays import Flags, Floats, Ints, Sides, all_level
from leaguesweep.engine.entrants import Verdict
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.ties import LevelTie, Tie
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.luck import Luck
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.models.match_models import MatchDays, MatchModel


@lru_cache(maxsize=256)
def halves_meeting(teams: int, neutral: bool) -> Fixtures:
    home, away = np.arange(teams, dtype=np.uint8).reshape(2, -1)
    return Fixtures(np.zeros(len(home), np.int32), home, away, neutral)


@dataclass(frozen=True, eq=False)
class MatchDay:
    """`teams[row, season]` are the hosts, and then their guests. Their ratings are picked once, for extra time too."""

    luck: Luck
    model: MatchModel
    days: MatchDays
    date: int
    teams: Sides
    neutral: bool

    @cached_property
    def form(self) -> Floats:
        """[attack, defence or uniform; row, season]"""
        return self.luck.kernels.teams_on_the_day(*self.days.arrays, self.date, self.teams)

    def goals(self, model: MatchModel, uniforms: Floats) -> Ints:
        ratings, no_steps = self.form[:2], all_level(*self.teams.shape).view(np.float32)
        # With no steps any walks will do, and these need no further memory.
        day = MatchDays(self.luck.kernels, ratings, no_steps, ratings[None], uniforms[None])
        return model.play(day, halves_meeting(len(self.teams), self.neutral))

    def play(self, played: Flags | None) -> Matches:
        goals = self.goals(self.model, self.form[2])
        home, away = self.teams.reshape(goals.shape)
        dates = np.full(len(home), self.date, np.int32)
        return Matches(
            self.luck.kernels, len(self.days.step), dates, home, away, goals, played=played, neutral=self.neutral
        )

    def guest_wins(self, goals: Ints, level: LevelTie, high_hosts: bool = True) -> Flags:
        """Luck is drawn only where the match or the tie is still level. The others get 0.5, which no draw gives."""
        wins: Flags = goals[0] < goals[1]
        draw, are_level = self.luck.uniforms_of, goals[0] == goals[1]
        if level == "seed":
            return wins if high_hosts else wins | are_level
        if level == "extra_time" and self.model.has_goals:
            uniforms = draw(Purpose.EXTRA_TIME.numbered(self.date), self.teams, np.concatenate([are_level, are_level]))
            host, guest = self.goals(self.model.in_extra_time, uniforms)
            wins |= are_level & (host < guest)
            are_level &= host == guest
        wins |= draw(Purpose.PENALTIES.numbered(self.date), self.teams[: len(wins)], are_level) > 0.5
        return wins


def play_legs(tie: Tie, days: Sequence[MatchDay], needed: Flags | None) -> Verdict:
    legs = [day.play(needed) for day in days]
    aggregate = legs[-1].goals + legs[0].goals[::-1] if tie.legs == 2 else legs[0].goals
    return days[-1].guest_wins(aggregate, tie.level), legs


def play_series(tie: Tie, days: Sequence[MatchDay], needed: Flags | None) -> Verdict:
    """Every match gets a score, which cannot undo a series that is won. Those after that are marked unplayed."""
    lows_wins, matches = np.zeros_like(days[0].teams[::2]), list[Matches]()
    for day, high_hosts in zip(days, tie.high_hosts, strict=True):
        is_open = needed
        if len(matches) >= tie.wins_needed:
            is_open = np.maximum(lows_wins, len(matches) - lows_wins) < tie.wins_needed
            is_open = is_open if needed is None else is_open & needed
        matches.append(day.play(is_open))
        guest_wins = day.guest_wins(matches[-1].goals, tie.level, high_hosts)
        lows_wins += guest_wins if high_hosts else ~guest_wins
    return lows_wins >= tie.wins_needed, matches
