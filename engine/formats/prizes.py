"""The places that are played for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Prizes:
    """How many places lead to Europe, and to relegation. `places` lists every line that is played for."""

    top: int = 3
    bottom: int = 2
    places: tuple[int, ...] = ()

    def within(self, teams: int) -> "Prizes":
        return Prizes(min(self.top, teams - 1), min(self.bottom, teams - 1), self.places)

    def lines(self, teams: int) -> list[int]:
        """The places, from 1, that are worth more than the next: by default the title, the top and survival."""
        return sorted({place for place in self.places or (1, self.top, teams - self.bottom) if place < teams})
