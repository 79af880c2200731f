"""Walk forward through a season: refit before each round, forecast it, and score the forecasts."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from leaguesweep.analysis.matches.seasons import RealSeason
from leaguesweep.analysis.ratings.fitting import Fits, Method
from leaguesweep.engine.arrays import Doubles, Longs
from leaguesweep.engine.errors import InputError

TRAINING_SHARE = 0.4
PAPER_LAMBDAS = np.arange(1, 101) / 2
MAX_REFITS = 200  # longer seasons take several rounds at a time


def rounds_by_teams(season: RealSeason) -> Longs:
    """A round ends before a day on which one of its teams plays again. A day is never split."""
    dated = season.days[0] != season.days[-1]
    days = np.unique(season.days, return_inverse=True)[1] if dated else np.arange(len(season.days))
    numbers, busy, number = np.empty_like(days), set[int](), 0
    for day in np.split(np.arange(len(days)), np.flatnonzero(np.diff(days)) + 1):
        playing = {*season.home[day].tolist(), *season.away[day].tolist()}
        number, busy = (number + 1, playing) if busy & playing else (number, busy | playing)
        numbers[day] = number
    return numbers


def rounds_as_published(season: RealSeason) -> Longs:
    """A round ends at a gap of over a day, or with n / 2 + 1 matches. One of under three joins its neighbour."""
    sizes = [0]
    for gap in np.diff(season.days, prepend=season.days[0]):
        if gap > 1 or sizes[-1] > len(season.teams) // 2:
            sizes.append(0)
        sizes[-1] += 1
    starts_anew = np.array(sizes) >= 3
    starts_anew[1:2] &= starts_anew[0]
    starts_anew[0] = False
    return np.repeat(np.cumsum(starts_anew), sizes)


@dataclass(frozen=True, eq=False)
class WalkForward:
    """`tested` are the matches to forecast, and `refit` says which fit forecasts each."""

    fits: Fits
    tested: Longs
    refit: Longs

    @classmethod
    def of(cls, season: RealSeason, method: Method) -> "WalkForward":
        rounds = (rounds_as_published if method.paper else rounds_by_teams)(season)
        starts = np.flatnonzero(np.diff(rounds, prepend=-1))
        starts = starts[starts >= TRAINING_SHARE * len(rounds)]
        if not len(starts):
            raise InputError(f"{season}: has too few rounds to forecast any. Give more matches")
        starts = starts[:: -(-len(starts) // MAX_REFITS)]
        tested, used = np.arange(starts[0], len(rounds)), np.arange(len(rounds)) < starts[:, None]
        return cls(Fits.of(season, method, used.astype(float)), tested, np.searchsorted(starts, tested, "right") - 1)

    def chances(self, parameters: Doubles) -> Doubles:
        return self.fits.likelihood.chances(parameters, self.fits.used, self.refit, self.tested)

    def forecast(self, lambda_: float | None) -> Doubles:
        """[tested match, outcome]. Without a lambda, each refit tunes its own on the matches before it."""
        return self.chances(self.fits.solve_in_turn(lambda_))

    @property
    def outcomes(self) -> Longs:
        return self.fits.likelihood.season.outcomes[self.tested]

    def best_lambda(self) -> float:
        """By bisection on the published grid, which takes the log-loss to have a single minimum."""
        parameters = None

        @cache
        def loss(index: int) -> float:
            nonlocal parameters
            parameters, _ = self.fits.solve(np.full(len(self.fits.used), PAPER_LAMBDAS[index]), parameters)
            return float(scores(self.chances(parameters), self.outcomes)["logloss"].mean())

        low, high = 0, len(PAPER_LAMBDAS) - 1
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if loss(middle) <= loss(middle + 1) else (middle + 1, high)
        return float(PAPER_LAMBDAS[low])


def tune(season: RealSeason, method: Method) -> float:
    """The paper's way, by forecasts; or else by marginal likelihood, which uses every match and is steadier."""
    return WalkForward.of(season, method).best_lambda() if method.paper else float(Fits.of(season, method).tuned()[0])


def scores(chances: Doubles, outcomes: Longs) -> dict[str, Doubles]:
    """For each match. Brier's score sums over the three outcomes; the ranked one averages over the two cuts."""
    happened = np.eye(3)[outcomes]
    return {
        "logloss": -np.log(np.maximum((chances * happened).sum(axis=1), 1e-300)),
        "accuracy": (chances.argmax(axis=1) == outcomes).astype(float),
        "rps": ((chances - happened).cumsum(axis=1)[:, :2] ** 2).mean(axis=1),
        "brier": ((chances - happened) ** 2).sum(axis=1),
    }
