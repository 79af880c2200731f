"""The random stream: which bits go where. The kernels and their twins both follow it.

Every team has its own stream for each season and purpose. Philox4x32-10 (Salmon, Moraes, Dror and Shaw
2011), with the seed as its key and (season, team, purpose, 0) as its counter, gives the starting state of a
xoshiro128++ generator (Blackman and Vigna 2021). A draw takes two words from it. The top 23 bits of the first
are a Box-Muller radius, those of the second a uniform, and the other 18 bits the angle.
"""

from enum import IntEnum

# Raise it whenever the same seed would give other seasons: stored results then refuse to be extended.
STREAM_VERSION = 1

MAX_SEED = 2**63 - 1
PHILOX_ROUNDS = 10
PHILOX_MULTIPLIERS = (0xD2511F53, 0xCD9E8D57)
PHILOX_KEY_STEPS = (0x9E3779B9, 0xBB67AE85)

# Above this log rate a goal count grows linearly: the order of two rates survives, and nothing overflows.
MAX_LOG_RATE = 40.0
# Scores are stored up to here. Where both sides pass it, the loser gets one goal less.
MAX_GOALS = 10**9
REDRAW = 1 << 24  # added to a purpose, to draw lots again


class Purpose(IntEnum):
    """A purpose that recurs takes one stream for each stage or date: see `numbered`."""

    SEASON = 0
    RATINGS = 1
    SEATS = 2
    TRUTH_LOTS = 3
    TABLE_LOTS = 4
    EXTRA_TIME = 5
    PENALTIES = 6
    VENUES = 7
    OWN_STRENGTHS = 8
    SEEDING = 9
    POTS = 10
    OPEN_DRAW = 11
    SWISS_LOTS = 12

    def numbered(self, number: int) -> int:
        return self + (number << 8)
