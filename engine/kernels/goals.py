"""Turn a uniform into a Poisson count, by inversion: in lanes where the count is small, else one by one."""

import math

from numpy import float32, int32

from leaguesweep.engine.kernels.compiling import helper, inlined
from leaguesweep.engine.kernels.elementary import clamp, exp
from leaguesweep.engine.kernels.lanes import Lanes, fma, full, view, where
from leaguesweep.engine.kernels.stream import MAX_LOG_RATE

# Counts below this come from the lanes. About one in 2,000 is higher at the default parameters.
MANY = 10
MINUS_INVERSE_FACTORIALS = tuple(-1 / math.factorial(k) for k in range(MANY))
# At this rate (54.6) even the smallest uniform gives MANY, and exp(rate) still fits a float32.
HIGHEST_LANE_LOG_RATE = 4.0
# Under this rate (1.5e-8) even the largest uniform gives no goal.
LOWEST_LANE_LOG_RATE = -18.0
SEARCH_BELOW = 100.0


@inlined
def lane_rate(log_rate: Lanes) -> Lanes:
    return exp(clamp(log_rate, LOWEST_LANE_LOG_RATE, HIGHEST_LANE_LOG_RATE))


@inlined
def few_goals(rate: Lanes, uniform: Lanes, more_blanks: Lanes) -> Lanes:
    """The count, or MANY if it is at least that. `more_blanks` is the share by which 0 gains from 1.

    The count is the first k at which the series of exp(rate) passes uniform * exp(rate). What is left of
    the latter is kept divided by rate**k, so that a term costs one instruction.
    """
    left, inverse = fma(uniform, exp(rate), -1), 1 / rate
    goals = (view(left - more_blanks, int32) >> 31) + MANY
    for k in range(1, MANY):
        left = fma(left, inverse, MINUS_INVERSE_FACTORIALS[k])
        goals = goals + (view(left, int32) >> 31)
    return goals


@inlined
def dixon_coles_blanks(dependence: float, home_goals: Lanes, home_rate: Lanes, away_rate: Lanes) -> Lanes:
    """The share by which the home score raises the guest's chance of no goal."""
    limit = home_rate * away_rate if dependence > 0 else where(home_rate > away_rate, home_rate, away_rate)
    excess = limit * abs(dependence)
    held = dependence / where(excess > 1, excess, 1)
    return held * away_rate * where(home_goals == 0, 0 - home_rate, where(home_goals == 1, full(1, float32), 0))


@helper
def normal_quantile(uniform: float) -> float:
    """Halley's method, from Abramowitz and Stegun's 26.2.22."""
    tail = min(uniform, 1 - uniform)
    t = math.sqrt(-2 * math.log(tail))
    z = t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t))
    for _ in range(2):
        step = (math.erfc(z / math.sqrt(2)) / 2 - tail) * math.sqrt(2 * math.pi) * math.exp(z * z / 2)
        z += step / (1 - z * step / 2)
    return z if uniform > 0.5 else -z


@helper
def any_goals(log_rate: float, uniform: float) -> float:
    """The count at any rate, in bounded time."""
    rate = math.exp(min(log_rate, MAX_LOG_RATE)) * (1 + max(log_rate - MAX_LOG_RATE, 0))
    if rate < SEARCH_BELOW:
        goals, chance = 0.0, math.exp(-rate)
        uniform -= chance
        while uniform > 0:
            goals += 1
            chance *= rate / goals
            uniform -= chance
        return goals
    # The expansion of the Poisson quantile in Giles (2016), "Algorithm 955".
    z, root = normal_quantile(uniform), math.sqrt(rate)
    count = rate + root * z + (2 + z**2) / 6 - (2 * z + z**3) / (72 * root)
    return (count + (3 * z**4 + 7 * z**2 - 16) / (810 * rate)) // 1
