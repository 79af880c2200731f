"""Who meets whom within a group.

A new pairing is one subclass of `Pairing`, listed in `notation.PAIRINGS`. The notation, format files, `formats NAME`,
the engine and the suspense metrics all learn of it through these methods.
"""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from leaguesweep.engine.arrays import Ints
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Schedule, single_leg
from leaguesweep.engine.formats.tie_breaks import PAPER_TIE_BREAKS, TieBreak
from leaguesweep.engine.words import counted

if TYPE_CHECKING:
    from leaguesweep.engine.entrants import Entrants
    from leaguesweep.engine.formats.written_ties import GroupsBefore
    from leaguesweep.engine.knockout import Finish
    from leaguesweep.engine.matches import Matches

MAX_LEGS = 100


def even_pots(size: int, pots: int) -> list[int]:
    """Their sizes."""
    if size % pots:
        raise InputError(f"{size} teams do not divide into {pots} equal pots")
    return [size // pots] * pots


def seeds_words(has_table: bool) -> str:
    return "the table" if has_table else "the seeding list"


class Pairing(ABC):
    """A frozen dataclass. Its matches come from `schedule`, from `play_for_points`, or from `play_out`.

    A group's teams take its *seats* in the order of the table, unless they are drawn from `pot_sizes`.
    """

    plays: ClassVar[bool] = True
    is_drawn: ClassVar[bool] = False  # whether a draw says who meets whom for points
    follows_points: ClassVar[bool] = False  # whether the points so far do
    usual_tie_breaks: ClassVar[tuple[TieBreak, ...]] = PAPER_TIE_BREAKS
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
        """What the teams do, such as 'play 2 round robins'. They are `seeded` if there is a table before.

        Further sentences may follow, a line each.
        """

    @abstractmethod
    def rounds(self, size: int) -> int: ...

    @abstractmethod
    def matches(self, size: int) -> int:
        """The most."""

    def fewest_matches(self, size: int) -> int:
        return self.matches(size)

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
    def usual_teams(self) -> int:
        """The size that it suggests for a league that states none. 0 if any will do."""
        return 0

    @property
    def parallel_groups(self) -> int:
        """How many are played side by side. Seat s is then in group s % that."""
        return 1

    @property
    def uses_seeding(self) -> bool:
        """Whether, as a first stage, it takes the teams in the order of the seeding list."""
        return False

    def drawn_from(self, pots: int, across: int) -> "Pairing":
        """With these keys of a format file, which are 0 where they are not given."""
        if across:
            raise InputError("'across' is for parallel groups, such as pairing = '2x2RR'")
        if pots:
            raise InputError("'pots' is for parallel groups, a league phase or a knockout")
        return self

    def on_neutral_ground(self) -> "Pairing":
        """With its knockout ties there. Where matches for points are played is the stage's to say."""
        return self

    def after(self, groups: "GroupsBefore | None", size: int) -> "Pairing":
        """As it is played by teams that come from these parallel groups, or from none."""
        return self

    def check(self, size: int) -> None:  # noqa: B027
        """Raise an InputError if it cannot be played by so many teams, though they are not too few."""

    def pot_sizes(self, size: int) -> list[int]:
        """From the top down. The teams of each pot take its seats by lot."""
        return []

    @property
    def leaves_pairs_uneven(self) -> bool:
        """Whether some team may host a rival for points more often than it visits. Later stages even that out."""
        return self.ranks_by_points and not (self.meetings and self.meetings % 2 == 0)

    def games_for_points(self, size: int) -> Ints:
        """For each seat."""
        schedule = self.schedule(size)
        return np.bincount(np.concatenate([schedule.home, schedule.away]), minlength=size).astype(np.int32)

    def schedule(self, size: int) -> Schedule:
        """The matches for points that are known when the stage begins, by seat and round within the group."""
        return Schedule.of([])

    def play_for_points(self, entrants: "Entrants") -> "list[Matches]":
        """Play the matches for points that depend on results, a round at a time."""
        return []

    def play_out(self, entrants: "Entrants") -> "Finish | None":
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

    def drawn_from(self, pots: int, across: int) -> Pairing:
        return self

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

    def games_for_points(self, size: int) -> Ints:
        return np.full(size, self.legs * (size - 1), np.int32)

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
