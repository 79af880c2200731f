"""Seven numbers that sum up a season's scores. `calibrate` looks for the league whose simulated seasons match them.

They need only be computed alike for real and simulated seasons: simulation takes care of their biases.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.ratings.likelihoods import FOOTBALL_GOALS
from leaguesweep.engine.arrays import Doubles, Longs, meetings_of
from leaguesweep.engine.errors import InputError

FEWEST_GAMES = 6
WAVES = (1, 2)


def meetings_and_dates(season: RealSeason) -> tuple[Longs, Longs]:
    """For each match: which meeting of its pair it is, from 1, and the first date on which both sides are free."""
    met, next_free = Counter[frozenset[int]](), np.zeros(len(season.teams), int)
    meeting, dates = np.empty_like(season.home), np.empty_like(season.home)
    for match, pair in enumerate(zip(season.home.tolist(), season.away.tolist(), strict=True)):
        met[frozenset(pair)] += 1
        meeting[match], dates[match] = met[frozenset(pair)], next_free[[*pair]].max()
        next_free[[*pair]] = dates[match] + 1
    return meeting, dates


def whole_legs(season: RealSeason) -> int:
    """How often every pair has met."""
    teams = len(season.teams)
    return int(meetings_of(season.home, season.away, teams)[np.triu_indices(teams, 1)].min())


@dataclass(frozen=True, eq=False)
class Calendar:
    """A real season's fixtures, on dates from 0 to `rounds` - 1.

    Scores count up to `most_goals`, so that one rout does not speak for a season. In football that is 12. For the
    home side's edge, a lead counts up to `most_lead`. In football that is 1, since results decide its tables.
    """

    teams: int
    rounds: int
    dates: Longs
    home: Longs
    away: Longs
    most_goals: int
    most_lead: int

    @classmethod
    def of(cls, season: RealSeason) -> tuple["Calendar", Longs]:
        """With the scores. Matches after a split are left out, since earlier results chose their pairs."""
        teams, (meeting, dates), legs = len(season.teams), meetings_and_dates(season), whole_legs(season)
        halfway = legs == 1 and meeting.max() == 2 and len(dates) > 0.75 * teams * (teams - 1)
        kept = meeting <= (legs if legs and not halfway else meeting.max())
        home, away = season.home[kept], season.away[kept]
        if teams < 4 or np.bincount([*home, *away], minlength=teams).min() < FEWEST_GAMES:
            raise InputError(
                f"{season}: is too small to calibrate on. It needs 4 teams, and {FEWEST_GAMES} matches a team"
            )
        usual = max(float(np.median(season.goals)), FOOTBALL_GOALS)
        limits = round(usual + 7 * usual**0.5), int(usual / FOOTBALL_GOALS)
        calendar = cls(teams, int(dates.max()) + 1, dates[kept], home, away, *limits)
        return calendar, season.goals[:, kept]

    @cached_property
    def sides(self) -> tuple[Longs, Longs]:
        """The scoring and the conceding team of every home score, and then of every away score."""
        return np.concatenate([self.home, self.away]), np.concatenate([self.away, self.home])

    def summing(self, weights: NDArray[np.floating]) -> sparse.csr_array:
        """Sums each team's own rows, weighted."""
        return sparse.csr_array((weights, (self.sides[0], np.arange(len(weights)))), (self.teams, len(weights)))

    @cached_property
    def totals(self) -> sparse.csr_array:
        return self.summing(np.ones(2 * len(self.home)))

    @cached_property
    def waves(self) -> list[sparse.csr_array]:
        """Slow cosines, centred and of length one for each team: a random walk's main ways to leave its mean."""
        phase, owner = np.pi * (np.tile(self.dates, 2) + 0.5) / (self.dates.max() + 1), self.sides[0]
        waves = [np.cos(k * phase) for k in WAVES]
        waves = [wave - (self.totals @ wave / self.totals.sum(axis=1))[owner] for wave in waves]
        return [self.summing(wave / np.sqrt(self.totals @ wave**2)[owner]) for wave in waves]

    def moments(self, goals: NDArray[np.integer]) -> Doubles:
        """[moment, season], from goals [side, match, season].

        They are the log of a side's goals, the home side's edge, the variance of points a match, that of attack less
        defence, the share of draws, the skewness of points, and how much form changes in the season.
        """
        scored = np.minimum(goals, self.most_goals).astype(float)
        usual, games = (scored.sum(axis=1) + 0.5) / len(self.home), self.totals.sum(axis=1)[:, None]
        own, conceded = (self.totals @ side.reshape(-1, goals.shape[-1]) for side in (scored, scored[::-1]))
        attack, leak = ((total + 0.5) / (games * usual.mean(axis=0)) for total in (own, conceded))
        a, d = (values - values.mean(axis=0) for values in (np.log(attack), -np.log(leak)))

        expected = usual[:, None] * np.array([attack[self.home] * leak[self.away], attack[self.away] * leak[self.home]])
        surprise = (scored[0] - expected[0] - scored[1] + expected[1]) / np.sqrt(expected.sum(axis=0))
        surprise = np.concatenate([surprise, -surprise])
        # Measured against the season's own noise, since real goals are not exactly Poisson.
        swings = sum((wave @ surprise) ** 2 / k**2 for k, wave in zip(WAVES, self.waves, strict=True))
        form = np.log1p(swings / (8 * (surprise**2).mean(axis=0) + 1e-9)).mean(axis=0)
        earned = 3.0 * (goals > goals[::-1]) + (goals == goals[::-1])
        points = self.totals @ earned.reshape(-1, goals.shape[-1]) / games
        skewness = ((points - points.mean(axis=0)) ** 3).mean(axis=0) / (points.var(axis=0) + 1e-9) ** 1.5
        edge = np.clip(goals[0] - goals[1], -self.most_lead, self.most_lead).mean(axis=0)
        main = np.log(usual.mean(axis=0)), edge, points.var(axis=0), (a - d).var(axis=0)
        return np.array([*main, (goals[0] == goals[1]).mean(axis=0), skewness, form])
