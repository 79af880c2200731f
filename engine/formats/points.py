"""What a result is worth."""

from dataclasses import dataclass

POINT = 100  # points are whole hundredths, so that sums are exact


@dataclass(frozen=True)
class Points:
    """In hundredths. With an `overtime_bonus`, a level match is played on: its winner gets that on top of a draw."""

    win: int = 3 * POINT
    draw: int = POINT
    loss: int = 0
    overtime_bonus: int = 0
