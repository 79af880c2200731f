"""Turn a uniform into a Poisson count, by inversion: in lanes where they are sure of it, else one by one."""

import math

from numpy import float32, int32

from leaguesweep.engine.kernels.compiling import helper, inlined
from leaguesweep.engine.kernels.elementary import ROUNDER, clamp, exp, minus_two_log, polynomial
from leaguesweep.engine.kernels.lanes import Lanes, fma, full, sqrt, view, where
from leaguesweep.engine.kernels.stream import MAX_LOG_RATE

# Counts below this come from the series. About one in 2,000 is higher at the default parameters.
MANY = 10
USUAL = 7  # most runs of lanes have no count this high
MINUS_INVERSE_FACTORIALS = tuple(-1 / math.factorial(k) for k in range(MANY))
# At this rate (54.6) even the smallest uniform gives MANY, and exp(rate) still fits a float32.
HIGHEST_LANE_LOG_RATE = 4.0
# Under this rate (1.5e-8) even the largest uniform gives no goal.
LOWEST_LANE_LOG_RATE = -18.0
SEARCH_BELOW = 100.0

# Fitted to SciPy's inverses, for normal quantiles z within Z_REACH and counts from 9. Highest power first.
Z_REACH, Z_CENTRE = 4.0, 2.125
Z_OVER_CENTRED_UNIFORM = (
    1.25472588e-05, -4.96165414e-05, -0.000254502487, 0.0008947693, 0.00265311405,
    -0.00816697494, -0.0294384487, 0.154966279, 0.746581265, 2.03854712,
)  # fmt: skip
SKEW = (-6.1524587e-05, 0.00050476925, -0.0016778036, 0.0040184817, -0.013826779, 0.16663384)
SHIFT = (-0.0011836247, 0.007598071, -0.028431856, 0.3332032)
LAST_TERM = -0.01418179
# The most by which `many_goals` can be off before it is rounded down, as a polynomial in the root of the rate.
DOUBT = (2e-6, 5e-5, 3e-3)
HIGHEST_SURE_LOG_RATE = 13.0  # where the doubt passes half a goal


@inlined
def lane_rate(log_rate: Lanes) -> Lanes:
    return exp(clamp(log_rate, LOWEST_LANE_LOG_RATE, HIGHEST_LANE_LOG_RATE))


@inlined
def count_terms(goals: Lanes, left: Lanes, inverse: Lanes, first: int, stop: int) -> tuple[Lanes, Lanes]:
    """Go on through these terms of the series. The count may be higher still where what is `left` is not negative.

    The count is the first k at which the series of exp(rate) passes uniform * exp(rate). `left` starts as the
    latter less 1, and is kept divided by rate**k through the rate's `inverse`, so that a term costs one instruction.
    """
    for k in range(first, stop):
        left = fma(left, inverse, MINUS_INVERSE_FACTORIALS[k])
        goals = goals + (view(left, int32) >> 31)
    return goals + (stop - first), left


@inlined
def usual_goals(left: Lanes, inverse: Lanes, more_blanks: Lanes) -> tuple[Lanes, Lanes]:
    """The counts up to USUAL, and what is left. `more_blanks` is the share by which 0 gains from 1."""
    return count_terms((view(left - more_blanks, int32) >> 31) + 1, left, inverse, 1, USUAL)


@inlined
def many_goals(log_rate: Lanes, uniform: Lanes) -> Lanes:
    """A count of about MANY or more, as `any_goals` gives it. It is -1 where it lies too near another to be sure.

    The quantile is expanded around the normal's z, in z over the root of the rate: see `any_goals` for the source.
    """
    rate = exp(clamp(log_rate, 0.0, HIGHEST_SURE_LOG_RATE))
    depth, root = sqrt(minus_two_log(4 * uniform * (1 - uniform))), sqrt(rate)
    z = fma(uniform, 2, -1) * polynomial(Z_OVER_CENTRED_UNIFORM, depth - Z_CENTRE)
    normal, lean = fma(root, z, rate), z / root
    between = normal + (fma(z * z, polynomial(SKEW, lean), polynomial(SHIFT, lean)) + LAST_TERM / normal - 0.5)
    rounded = between + ROUNDER
    off_centre, room = between - (rounded - ROUNDER), 0.5 - polynomial(DOUBT, root)
    is_sure = (off_centre < room) & (0 - room < off_centre) & (depth < 2 * Z_CENTRE) & (z * z < Z_REACH**2)
    return where(is_sure, view(rounded, int32) & 0x3FFFFF, -1)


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
