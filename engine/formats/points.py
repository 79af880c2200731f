"""What a result is worth."""

from dataclasses import dataclass

POINT = 100  # points are whole hundredths, so that sums are exact


@dataclass(frozen=True)
class Points:
    """In hundredths."""

    win: int = 3 * POINT
    draw: int = POINT
    loss: int = 0
