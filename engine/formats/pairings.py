"""Who meets whom within a group.

A new pairing is one subclass here, listed in `PAIRINGS`. The notation, format files, `formats NAME`, the engine and
the suspense metrics all learn of it through these methods.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Schedule, single_leg
from leaguesweep.engine.formats.brackets import Bracket, Finish, Tie, play_bracket, single_elimination
from leaguesweep.engine.words import counted

if TYPE_CHECKING:
    from leaguesweep.engine.stages import Entrants

MAX_LEGS = 100


class Pairing(ABC):
    """A frozen dataclass. Its matches come from `schedule`, from `play_out`, or from both."""

    plays: ClassVar[bool] = True
    ranks_by_points: ClassVar[bool]  # or else it settles its places itself

    @classmethod
    @abstractmethod
    def read(cls, text: str) -> Self | None:
        """From the notation, in capitals. None if the text is not of this kind."""

    @property
    @abstractmethod
    def notation(self) -> str: ...

    @abstractmethod
    def words(self, seeded: bool) -> str:
        """What the teams do, such as 'play 2 round robins'. They are `seeded` if there is a table before."""

    @abstractmethod
    def rounds(self, size: int) -> int: ...

    @abstractmethod
    def matches(self, size: int) -> int: ...

    @abstractmethod
    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        """The fewest and the most for a team. `uneven_so_far` if some pairs have met an odd number of times."""

    @property
    def written(self) -> dict[str, Any]:
        """Its keys in a format file."""
        return {"pairing": self.notation}

    @property
    def goal_rules(self) -> list[str]:
        """Those of its rules, in words, that need goals and not only results."""
        return []

    @property
    def meetings(self) -> int:
        """How often every pair meets for points: a round robin's legs. 0 for anything else."""
        return 0

    @property
    def fewest_teams(self) -> int:
        return 2 if self.plays else 0

    @property
    def leaves_pairs_uneven(self) -> bool:
        """Whether some team may host a rival for points more often than it visits. Later stages even that out."""
        return self.ranks_by_points and not (self.meetings and self.meetings % 2 == 0)

    def games_for_points(self, size: int) -> int:
        """The most that a team plays."""
        schedule = self.schedule(size)
        return int(np.bincount(np.concatenate([schedule.home, schedule.away]), minlength=size).max())

    def schedule(self, size: int) -> Schedule:
        """The matches for points that are known when the stage begins, by place and round within the group."""
        return Schedule.of([])

    def play_out(self, entrants: "Entrants") -> Finish | None:
        """Play the matches that depend on results, a round at a time, and settle the group's places."""
        return None


@dataclass(frozen=True)
class Rest(Pairing):
    """The teams keep their places."""

    plays = False
    ranks_by_points = False

    @classmethod
    def read(cls, text: str) -> Self | None:
        return cls() if text == "-" else None

    @property
    def notation(self) -> str:
        return "-"

    @property
    def written(self) -> dict[str, Any]:
        return {"legs": 0}

    def words(self, seeded: bool) -> str:
        return "stay as they are"

    def rounds(self, size: int) -> int:
        return 0

    def matches(self, size: int) -> int:
        return 0

    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        return 0, 0


@dataclass(frozen=True)
class RoundRobin(Pairing):
    """Everyone plays everyone, with the venues swapped from leg to leg."""

    legs: int = 1
    ranks_by_points = True

    @classmethod
    def read(cls, text: str) -> Self | None:
        if not (found := re.fullmatch(r"(\d{1,9})RR", text)):
            return None
        if not 1 <= int(found[1]) <= MAX_LEGS:
            raise InputError(f"'{text}' has {found[1]} legs. Use 1 to {MAX_LEGS}")
        return cls(int(found[1]))

    @property
    def notation(self) -> str:
        return f"{self.legs}RR"

    @property
    def written(self) -> dict[str, Any]:
        return {"legs": self.legs}

    @property
    def meetings(self) -> int:
        return self.legs

    def games_for_points(self, size: int) -> int:
        return self.legs * (size - 1)

    def words(self, seeded: bool) -> str:
        return f"play {counted(self.legs, 'round robin')}"

    def rounds(self, size: int) -> int:
        return self.legs * (size - 1 + size % 2)

    def matches(self, size: int) -> int:
        return self.legs * size * (size - 1) // 2

    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        """A pair's odd match evens out that pair's earlier ones, so a team may then host all its rivals, or none."""
        rivals = size - 1
        fewest = self.legs // 2 * rivals
        if self.legs % 2 and not uneven_so_far:
            fewest += rivals // 2
        return fewest, self.legs * rivals - fewest

    def schedule(self, size: int) -> Schedule:
        day, home, away = np.transpose(single_leg(size))
        legs, surplus = [], np.full_like(day, self.legs % 2)
        for leg in range(self.legs):
            legs.append(np.column_stack([day + leg * self.rounds(size) // self.legs, home, away, surplus]))
            home, away, surplus = away, home, -surplus
        return Schedule.of(np.concatenate(legs))


@dataclass(frozen=True)
class Knockout(Pairing):
    """Single elimination."""

    tie: Tie = Tie()
    final: Tie = Tie()
    reseed: bool = False
    ranks_by_points = False

    @classmethod
    def read(cls, text: str) -> Self | None:
        legs = {"KO": 1, "1KO": 1, "2KO": 2}.get(text)
        return cls(Tie(legs), Tie(legs)) if legs else None

    @property
    def notation(self) -> str:
        return "2KO" if self.tie.legs == 2 else "KO"

    @property
    def written(self) -> dict[str, Any]:
        final = {"final_legs": self.final.legs, "final_level": self.final.level}
        return {"knockout": {"legs": self.tie.legs, "level": self.tie.level, **final, "reseed": self.reseed}}

    @property
    def goal_rules(self) -> list[str]:
        return self.tie.goal_rules + self.final.goal_rules

    def words(self, seeded: bool) -> str:
        seeding = "reseeded every round" if self.reseed else "seeded by the table"
        final = f"; the final has {self.final.words}" if self.final != self.tie else ""
        drawn = "drawn by lot, as is each tie's venue"
        return f"play a knockout, {seeding if seeded else drawn}: {self.tie.words}{final}"

    def bracket(self, size: int) -> Bracket:
        return single_elimination(size, self.tie, self.final, self.reseed)

    def rounds(self, size: int) -> int:
        return sum(round.tie.legs for round in self.bracket(size).rounds)

    def matches(self, size: int) -> int:
        return sum(round.tie.legs * len(round.pairs) for round in self.bracket(size).rounds)

    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        """Everyone hosts one of two legs, and at best every single leg. A bye may lead to a single leg away."""
        rounds = self.bracket(size).rounds
        first_ties = rounds[:1] if 2 * len(rounds[0].pairs) == size else rounds[:2]
        return int(all(round.tie.legs == 2 for round in first_ties)), len(rounds)

    def play_out(self, entrants: "Entrants") -> Finish:
        return play_bracket(self.bracket(len(entrants.order)), entrants.order, entrants.dates, entrants.decide_ties)


PAIRINGS: tuple[type[Pairing], ...] = (RoundRobin, Knockout, Rest)


def read_pairing(text: str) -> Pairing | None:
    return next(filter(None, (kind.read(text) for kind in PAIRINGS)), None)
