"""The matches that a real season has already played, ranked by the engine's own code."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from leaguesweep.engine.arrays import Ints, Sides
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.brackets import Tie
from leaguesweep.engine.formats.format import Contest
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.stages import Verdict, plan_of, play_stage
from leaguesweep.engine.standings import Standings
from leaguesweep.engine.words import counted

Pair = frozenset[int]


def pairs_of(home: Sides, away: Sides) -> list[Pair]:
    return [frozenset(pair) for pair in zip(home.ravel().tolist(), away.ravel().tolist(), strict=True)]


@dataclass(frozen=True, eq=False)
class Start:
    """One season's matches, and the hundredths of points `deducted[team, season]` in its first stage."""

    names: tuple[str, ...]
    matches: Matches
    deducted: Ints

    def standings(self, contest: Contest) -> tuple[Standings, list[str]]:
        """The table as far as the matches go, and notes for the user."""
        replay, table = Replay(self), None
        lots = np.random.default_rng(0).permutation(len(self.names)).astype(np.int32)[:, None]

        def by_lot(level: Ints) -> Ints:
            return self.matches.kernels.refine(level, lots)

        for number, stage in enumerate(contest.format.stages, 1):
            if table and not replay.left:
                return table, [*replay.notes, f"the file ends before stage {number}"]
            played = play_stage(replay, plan_of(stage), 0, table)
            table = Standings(stage, contest.points, played, table, by_lot, None if table else self.deducted)
            if replay.missing or replay.open_ties:
                return table, replay.notes_on_unfinished(number)
        assert table
        if replay.left:
            replay.notes.append(f"left out {counted(len(replay.left), 'match')} beyond those of {contest.format.name}")
        return table, replay.notes


@dataclass
class Replay:
    """Deals the real matches out: each pair's meetings go, in order, to whichever stage asks for them."""

    start: Start
    missing: int = 0
    open_ties: int = 0
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.left = dict(enumerate(pairs_of(self.start.matches.home, self.start.matches.away)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.start.names), 1

    def take(self, pairs: Iterable[Pair]) -> Matches:
        wanted, taken, real = Counter(pairs), [], self.start.matches
        for match, pair in list(self.left.items()):
            if wanted[pair]:
                wanted[pair] -= 1
                taken.append(match)
                del self.left[match]
        return Matches(
            real.kernels, real.teams, real.dates[taken], real.home[taken], real.away[taken], real.goals[:, taken]
        )

    def play(self, fixtures: Fixtures) -> Matches:
        found = self.take(pairs_of(fixtures.home, fixtures.away))
        self.missing = len(fixtures.dates) - len(found.dates)
        return found

    def decide_ties(self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool) -> Verdict:
        sides = zip(high.ravel().tolist(), low.ravel().tolist(), strict=True)
        return np.array([[self.is_upset(tie, *pair)] for pair in sides]), []

    def is_upset(self, tie: Tie, high: int, low: int) -> bool:
        legs = self.take([frozenset((high, low))] * tie.legs)
        if len(legs.dates) < tie.legs:
            self.open_ties += 1
            return False
        lead = int(legs.goals_scored(less_conceded=True)[high, 0])
        if lead or not tie.has_penalties:
            return lead < 0
        # Files do not record a shoot-out, but its winner plays on.
        high_goes_on, low_goes_on = (any(team in pair for pair in self.left.values()) for team in (high, low))
        if high_goes_on == low_goes_on:
            names = self.start.names
            self.notes.append(f"{names[high]} and {names[low]} ended level, with no winner on file: the seed stands")
        return low_goes_on and not high_goes_on

    def notes_on_unfinished(self, stage: int) -> list[str]:
        if self.missing and self.left and not self.open_ties:
            real, match = self.start.matches, next(iter(self.left))
            home, away = (self.start.names[side[match]] for side in (real.home, real.away))
            raise InputError(
                f"stage {stage} lacks {counted(self.missing, 'match')}, and yet {home} v {away} "
                "has no place in it. Check the format, and whether a deduction (--deduct) changed the groups"
            )
        notes = list(self.notes)
        if self.open_ties:
            notes.append(f"a knockout of stage {stage} is unfinished, so its open ties go to the higher seed")
        if self.missing:
            notes.append(f"stage {stage} has {counted(self.missing, 'match')} still to play")
        return notes
