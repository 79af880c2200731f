"""Race candidates on shared seasons, and drop those that are clearly beaten.

Every bound is one-sided, at 5% over all rivals and checkpoints. If none of the bounds between the truly best
candidate and a rival fails, the best is never dropped, and so a winner that is certified against all who are
left is within the tolerance of the best.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from leaguesweep.analysis.estimates import Estimates, pareto_front
from leaguesweep.engine.arrays import Doubles
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.metrics import Metric
from leaguesweep.study.search.candidates import Candidate
from leaguesweep.sweeps.spec.search_table import SearchTable

CHECKPOINTS = tuple(256 << doublings for doublings in range(15))
RISK = 0.05
BENCHMARKS = 48  # of each kind, in `benchmarks_among`
# A candidate this close to a floor after so many seasons is taken at its estimate.
FLOOR_SEASONS = 1 << 17
# The best few of each length, and the front, play on until here even if beaten: the report shows them.
SHOWN_SEASONS, SHOWN_A_LENGTH = 1 << 14, 4

Indices = NDArray[np.intp]
# Plays these seasons of these candidates, and returns their estimates over all their seasons so far.
Play = Callable[[Indices, range], Mapping[str, Estimates]]


def benchmarks_among(entries: Indices, merit: Doubles, length: NDArray[np.int64]) -> Indices:
    """Whom the others are tested against, best first: the leaders, and those that no shorter format outdoes."""
    by_merit = entries[np.lexsort((length[entries], -merit[entries]))]
    front = pareto_front(merit[by_merit], -length[by_merit])
    spaced = front[:: -(len(front) // BENCHMARKS + 1)]
    return by_merit[np.union1d(np.arange(min(BENCHMARKS, len(entries))), spaced)]


@dataclass
class Race:
    """`means` and `errors` are each candidate's last, after its `seasons`."""

    candidates: Sequence[Candidate]
    limits: SearchTable
    metrics: Mapping[str, Metric]
    winner: int | None = None
    certified: bool = False

    def __post_init__(self) -> None:
        formats = [candidate.contest.format for candidate in self.candidates]
        self.rounds = np.array([format.rounds for format in formats])
        # Fewer matches are shorter, and then fewer stages.
        self.length = np.array([format.matches * 100 + len(format.stages) for format in formats])
        self.usual = np.array([candidate.baseline_scoring for candidate in self.candidates])
        self.seasons = np.zeros(len(formats), np.int64)
        self.alive, self.allowed = np.ones(len(formats), bool), np.full(len(formats), not self.limits.floor)
        self.barred = np.zeros(len(formats), bool)
        self.means: dict[str, Doubles] = {}
        self.errors: dict[str, Doubles] = {}
        tests = 3 if self.limits.floor else 1  # a floor can wrongly admit, and wrongly bar
        self.tail = RISK / (tests * max(len(self.limits.floor), 1) * len(formats) * len(CHECKPOINTS))

    def merit(self, metric: str) -> Doubles:
        return self.metrics[metric].sign * self.means[metric]

    def run(self, play: Play, after_checkpoint: Callable[["Race"], None] = lambda race: None) -> None:
        playing = np.arange(len(self.candidates))
        for start, stop in pairwise([0, *CHECKPOINTS]):
            found = play(playing, range(start, stop))
            self.note(playing, found, stop)
            self.check_floors(playing, found)
            if not self.certified:
                self.drop_beaten(playing, found[self.limits.objective])
            after_checkpoint(self)
            going_on = self.alive[playing] & (not self.certified)
            if stop < SHOWN_SEASONS:
                going_on |= np.isin(playing, [*self.best_by_length(playing, SHOWN_A_LENGTH), *self.front(playing)])
            if not len(playing := playing[going_on]):
                return

    def note(self, playing: Indices, found: Mapping[str, Estimates], seasons: int) -> None:
        self.seasons[playing] = seasons
        for name, estimates in found.items():
            self.means.setdefault(name, np.zeros(len(self.seasons)))[playing] = estimates.means
            self.errors.setdefault(name, np.zeros(len(self.seasons)))[playing] = estimates.se

    def check_floors(self, playing: Indices, found: Mapping[str, Estimates]) -> None:
        meets = np.ones(len(playing), bool)
        for name, floor in self.limits.floor.items():
            estimates = found[name]
            room = estimates.metric.sign * (estimates.means - floor)
            reach = estimates.t(self.tail) * estimates.padded(estimates.se)
            if estimates.seasons >= FLOOR_SEASONS:
                reach[:] = 0
            meets &= room >= reach
            self.barred[playing] |= (room < -reach) & ~self.allowed[playing]
        self.allowed[playing] |= meets & ~self.barred[playing]
        self.alive &= ~self.barred
        if not self.alive.any():
            best = ", ".join(f"{name} {self.means[name][self.merit(name).argmax()]:.3g}" for name in self.limits.floor)
            raise InputError(f"no format within these limits meets the floor. The most suspense found is {best}")

    def drop_beaten(self, playing: Indices, found: Estimates) -> None:
        tolerance, merit, length = self.limits.tolerance, self.merit(found.metric.name)[playing], self.length[playing]
        benchmarks = benchmarks_among(np.flatnonzero((self.alive & self.allowed)[playing]), merit, length)
        if not len(benchmarks):
            return
        # [candidate, benchmark]: how far ahead the benchmark may be
        gap, reach = merit[benchmarks] - merit[:, None], found.t(self.tail) * found.padded(found.paired_se(benchmarks))
        # A shorter format stays while it may be within half the tolerance, which leaves room to settle it.
        slack = np.where(length[benchmarks] <= length[:, None], 0, tolerance / 2)
        self.alive[playing] &= ~(gap - reach > slack + 1e-12).any(axis=1)

        alive = self.alive[playing]
        sure = benchmarks[alive[benchmarks] & ((reach - gap)[alive].max(axis=0) <= tolerance)]
        chosen = min(sure, key=lambda benchmark: length[benchmark], default=benchmarks[0])
        self.winner = int(playing[chosen])
        self.certified = len(sure) > 0 and bool(
            length[chosen] == length[alive].min() or found.seasons == CHECKPOINTS[-1]
        )

    def best_by_length(self, among: Indices, count: int) -> list[int]:
        """The best of each number of rounds; and those with the baseline's scoring, which the gains go through."""
        merit, best = self.merit(self.limits.objective), []
        ordered = among[np.argsort(-merit[among], kind="stable")]
        ordered = ordered[~self.barred[ordered]]
        for some in ordered, ordered[self.usual[ordered]]:
            for rounds in np.unique(self.rounds[some]):
                best += some[self.rounds[some] == rounds][:count].tolist()
        return list(dict.fromkeys(best))

    def front(self, among: Indices) -> list[int]:
        """Those that no other beats on both the objective and suspense, from the least suspense to the most."""
        merit, suspense = (self.merit(name)[among] for name in (self.limits.objective, self.limits.suspense))
        return [int(index) for index in among[pareto_front(merit, suspense)]]
