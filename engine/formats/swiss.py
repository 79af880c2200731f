"""Swiss rounds: teams meet those that have about as many points, and never twice."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from leaguesweep.engine.arrays import Ints, all_level
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.fixtures import Fixtures
from leaguesweep.engine.formats.pairings import Pairing
from leaguesweep.engine.formats.tie_breaks import ByRule
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.words import counted

if TYPE_CHECKING:
    from leaguesweep.engine.entrants import Entrants


def most_rounds(size: int) -> int:
    """That can be paired whatever the results. One more, and those yet to meet may form two odd camps."""
    seats = size + size % 2
    return seats + 1 - 2 * -(-seats // 4)


@dataclass(frozen=True)
class Swiss(Pairing):
    """In an odd field, the lowest team that has had no bye gets one, and the points of a win."""

    length: int
    ranks_by_points = True
    is_drawn = True
    follows_points = True
    usual_tie_breaks = (ByRule("buchholz"),)

    @classmethod
    def read(cls, text: str) -> Self | None:
        if not (found := re.fullmatch(r"(\d{1,9})SW", text)):
            return None
        if not int(found[1]):
            raise InputError(f"'{text}' has no rounds. Use 1 or more")
        return cls(int(found[1]))

    @property
    def notation(self) -> str:
        return f"{self.length}SW"

    def check(self, size: int) -> None:
        if self.length > most_rounds(size):
            raise InputError(
                f"{self.length} Swiss rounds among {size} teams can leave no way to pair them without a rematch. "
                f"Use at most {most_rounds(size)}, more teams, or a round robin"
            )

    def words(self, seeded: bool) -> str:
        return (
            f"play {counted(self.length, 'Swiss round')}, each against the nearest on points that they have not met; "
            "in an odd field, a bye counts as a win"
        )

    def rounds(self, size: int) -> int:
        return self.length

    def matches(self, size: int) -> int:
        return self.length * (size // 2)

    def games_for_points(self, size: int) -> Ints:
        return np.full(size, self.length, np.int32)

    def home_matches(self, size: int, uneven_so_far: bool) -> tuple[int, int]:
        """Home and away matches differ by two at most, for as long as Ore's condition leaves a way to see to it."""
        assured = max((size + 3) // 5, 2) if size % 2 else (size // 4 + 3) // 2 * 2
        gap = min(2 + max(self.length - assured, 0), self.length)
        return max((self.length - size % 2 - gap + 1) // 2, 0), (self.length + gap) // 2

    def play_for_points(self, entrants: "Entrants") -> list[Matches]:
        source, size, (teams, seasons) = entrants.source, entrants.size, entrants.source.shape
        points, rounds = entrants.carried_points, []
        outsiders = all_level(teams, seasons) if size == teams else (~entrants.members).astype(np.int32)
        met, leans = np.zeros((seasons, teams + 1, teams + 1), np.uint8), np.zeros((seasons, teams + 1), np.int8)
        for number, date in enumerate(entrants.dates.tolist()):
            level = source.kernels.refine(outsiders, points)
            places = source.by_lot(level, Purpose.SWISS_LOTS.numbered(date), source.kernels.refine)
            order = source.kernels.order_of(places)[:size]
            home, away, bye = source.kernels.pair_swiss_round(order, points, met, leans, number)
            dates, byes = np.full(size // 2, date, np.int32), ((date, bye),) if size % 2 else ()
            rounds.append(source.play_schedule(Fixtures(dates, home, away, entrants.neutral, byes)))
            points = points + rounds[-1].points(entrants.scoring)
        return rounds
