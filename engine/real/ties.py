"""Find a real season's knockout ties, and their winners."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from leaguesweep.engine.arrays import Flags, Ints, Longs, Sides
from leaguesweep.engine.entrants import Verdict
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.brackets import Bracket
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.real.replay import LeagueReplay


@dataclass(frozen=True)
class RealTie:
    """`dates` count from the start of its stage, and `matches` are its numbers on file. An open one has no winner."""

    stage: int
    rules: Tie
    dates: Ints
    teams: tuple[int, int]
    matches: Longs
    winner: int | None


@dataclass
class Replay(LeagueReplay):
    """With the knockouts too. Who meets whom is as on file, whatever the bracket or the draw would have it."""

    open_ties: int = 0
    ties: list[RealTie] = field(default_factory=list)
    beaten_by: dict[int, int] = field(default_factory=dict)  # in each team's last defeat
    defeats: Counter[tuple[int, int]] = field(default_factory=Counter)  # by stage and team

    def matches_left(self, team: int) -> Longs:
        return np.flatnonzero(self.left & ((self.home == team) | (self.away == team)))

    def knockout_order(self, bracket: Bracket) -> Sides:
        """The teams come into the bracket as they come into the file."""
        teams = dict.fromkeys([*np.column_stack([self.home, self.away]).ravel().tolist(), *range(self.shape[0])])
        order = np.empty(self.shape, np.uint8)
        order[[feed.number for _, pair in bracket.ties for feed in pair if feed.source == "seed"], 0] = [*teams]
        return order

    def as_paired(self, pairs: Sides, teams: Sides, date: int) -> Sides:
        """Two teams are a tie if the next match of both is the same."""
        seeds = pairs[..., 0].T.ravel().tolist()
        next_match = {seed: self.matches_left(teams[seed, 0])[:1].tolist() for seed in seeds}
        playing = {int(teams[seed, 0]) for seed in seeds}
        for seed in seeds:
            self.check_nobody_returns(int(teams[seed, 0]), next_match[seed], playing)
        for at in range(len(seeds)):
            for other in range(len(seeds)):
                if other // 2 != at // 2 and next_match[seeds[at]] == next_match[seeds[other]] != []:
                    seeds[at ^ 1], seeds[other] = seeds[other], seeds[at ^ 1]
        return np.array(seeds, np.uint8).reshape(-1, 2).T[..., None]

    def check_nobody_returns(self, team: int, next_match: list[int], playing: set[int]) -> None:
        """An unbeaten team meets a beaten one only where the bracket gives that a second chance."""
        for match in next_match if not self.defeats[self.stage, team] else ():
            rival = int(self.home[match] + self.away[match]) - team
            if self.defeats[self.stage, rival] and (rival not in playing or len(playing) > 2):
                names = self.start.names
                raise InputError(
                    f"{names[rival]} lost to {names[self.beaten_by[rival]]}, and yet play on in "
                    f"{self.start.titles[match]}. Check the scores of both teams, and the format{self.on_order}"
                )

    def decide_ties(
        self, tie: Tie, dates: Ints, high: Sides, low: Sides, seeded: bool, needed: Flags | None
    ) -> Verdict:
        upsets, left_before = np.zeros(high.shape, bool), self.left
        for number, pair in enumerate(zip(high.ravel().tolist(), low.ravel().tolist(), strict=True)):
            if needed is None or needed[number]:
                open_before, unused = self.open_ties, self.left
                upsets[number] = upset = self.wins_series(tie, *pair) if tie.best_of > 1 else self.is_upset(tie, *pair)
                found, winner = (
                    np.flatnonzero(unused & ~self.left),
                    pair[upset] if self.open_ties == open_before else None,
                )
                self.ties.append(RealTie(self.stage, tie, dates, pair, found, winner))
                if winner is not None:
                    self.beaten_by[pair[not upset]] = winner
                    self.defeats[self.stage, pair[not upset]] += 1
        return upsets, [self.take(left_before & ~self.left)]

    def next_matches(self, high: int, low: int, count: int) -> tuple[Longs, Matches]:
        found = np.flatnonzero(self.left & self.between(high, low))[:count]
        return found, self.take(np.isin(np.arange(len(self.left)), found))

    def winner_on_file(self, tie: Tie, high: int, found: Longs, legs: Matches) -> int:
        """1 for the higher seed, -1 for the lower, and 0 if these legs do not say."""
        if decider := int(self.start.deciders[found[-1]]):
            return decider if self.home[found[-1]] == high else -decider
        return int(np.sign(legs.goals_scored(less_conceded=True)[high, 0])) or int(not tie.has_penalties)

    def wins_series(self, tie: Tie, high: int, low: int) -> bool:
        """Whether the lower seed does."""
        results: list[int] = []
        while max(results.count(1), results.count(-1)) < tie.wins_needed and len(results) < tie.best_of:
            found, match = self.next_matches(high, low, 1)
            if not len(found):
                return self.lower_plays_on(high, low, is_all_on_file=0 in results)
            results.append(self.winner_on_file(tie, high, found, match))
        if max(results.count(1), results.count(-1)) < tie.wins_needed:
            return self.lower_plays_on(high, low, is_all_on_file=True)
        return sum(results) < 0

    def is_upset(self, tie: Tie, high: int, low: int) -> bool:
        found, legs = self.next_matches(high, low, tie.legs)
        if len(found) == tie.legs:
            if winner := self.winner_on_file(tie, high, found, legs):
                return winner < 0
            later = np.union1d(self.matches_left(high), self.matches_left(low))
            if len(later) and self.between(high, low)[later[0]]:  # a replay
                return self.is_upset(replace(tie, legs=1), high, low)
        return self.lower_plays_on(high, low, is_all_on_file=len(found) == tie.legs)

    def lower_plays_on(self, high: int, low: int, is_all_on_file: bool) -> bool:
        """The file lacks the shoot-out or a match, but the winner plays on: in the final, if the loser does too."""
        ahead = [self.matches_left(team).tolist() for team in (high, low)]
        pair = f"{self.start.names[high]} and {self.start.names[low]}"
        if is_all_on_file and [*map(len, ahead)] == [1, 1] and max(ahead) == [len(self.left) - 1] != min(ahead):
            self.notes.append(f"{pair} ended level. The side that plays the last match is taken to have won")
            return bool(ahead[1] > ahead[0])
        if bool(ahead[0]) != bool(ahead[1]):
            if not is_all_on_file:
                self.notes.append(f"the tie of {pair} is not all on file. The side that plays on has won it")
        elif is_all_on_file:
            self.notes.append(f"{pair} ended level, and we find no winner on file: the seed stands")
        else:
            self.open_ties += 1
        return bool(ahead[1] and not ahead[0])
