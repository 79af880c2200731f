"""How two teams meet in a knockout."""

from dataclasses import dataclass
from typing import Any, Literal

from leaguesweep.engine.words import counted

LevelTie = Literal["extra_time", "penalties", "seed"]
LEVEL_WORDS = {"extra_time": "extra time and penalties", "penalties": "penalties", "seed": "the higher seed"}
LONGEST_SERIES = 15
EXTRA_TIME = "extra time"  # the one rule about goals that a model without any can skip


@dataclass(frozen=True)
class Tie:
    """One or two `legs` on aggregate, or a series of matches that each have a winner."""

    legs: int = 1
    level: LevelTie = "extra_time"
    best_of: int = 1
    neutral: bool = False

    @property
    def rounds(self) -> int:
        return max(self.legs, self.best_of)

    @property
    def wins_needed(self) -> int:
        return self.best_of // 2 + 1

    @property
    def fewest_matches(self) -> int:
        return max(self.legs, self.wins_needed)

    @property
    def high_hosts(self) -> list[bool]:
        """For each match, whether the higher seed is at home. It always hosts the last."""
        opening = [True, True, False, False] if self.best_of > 3 else []
        return opening + [left % 2 == 1 for left in range(self.rounds - len(opening), 0, -1)]

    @property
    def home_matches(self) -> tuple[int, int]:
        """The fewest and the most for either side."""
        certain = self.high_hosts[: self.fewest_matches]
        return (0, 0) if self.neutral else (min(certain.count(True), certain.count(False)), sum(self.high_hosts))

    @property
    def has_penalties(self) -> bool:
        return self.level != "seed"

    @property
    def goal_rules(self) -> list[str]:
        uses = {"aggregate goals": self.legs > 1, EXTRA_TIME: self.level == "extra_time"}
        return [words for words, is_used in uses.items() if is_used]

    @property
    def words(self) -> str:
        ground = " on neutral ground" if self.neutral else ""
        if self.best_of > 1:
            return f"the best of {self.best_of} matches{ground}, a level match decided by {LEVEL_WORDS[self.level]}"
        return f"{counted(self.legs, 'leg')}{ground}, a level tie decided by {LEVEL_WORDS[self.level]}"

    def written(self, usual: "Tie") -> dict[str, Any]:
        """Its keys in a format file, where they would otherwise be `usual`."""
        length = {"best_of": self.best_of} if self.best_of > 1 else {"legs": self.legs}
        return {**length, "level": self.level, **({"neutral": self.neutral} if self.neutral != usual.neutral else {})}
