"""exp, log and sine for float32 Lanes.

The maths library's would work lane by lane, and differ between machines. These are Chebyshev interpolants,
good to a few units in the last place.
"""

import math

from numpy import float32, int32

from leaguesweep.engine.kernels.compiling import inlined
from leaguesweep.engine.kernels.lanes import Lanes, cast, fma, view, where

# Highest power first.
EXP2 = (0.00133908634, 0.00967603192, 0.0555035711, 0.240221075, 0.693147188, 1.0)
MINUS_TWO_LOG1P_OVER_X = (
    0.197907015, -0.322524958, 0.345564121, -0.398266958, 0.499378139, -0.66669212, 1.0000075, -2.0,
)  # fmt: skip
SIN_PI_OVER_X = (0.0776559122, -0.598290411, 2.55007739, -5.16771008, 3.14159264)
COS_PI = (0.219682424, -1.33187297, 4.05841079, -4.9347928, 0.999999953)

LOG_2 = math.log(2)
ROUNDER = 1.5 * 2**23  # adding it leaves the nearest whole number in the low bits
ROOT_HALF_BITS = 0x3F3504F3


@inlined
def polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    total = fma(x, coefficients[0], coefficients[1])
    for power in range(2, len(coefficients)):
        total = fma(total, x, coefficients[power])
    return total


@inlined
def clamp(x: Lanes, low: float, high: float) -> Lanes:
    x = where(x > low, x, low)
    return where(x < high, x, high)


@inlined
def exp(x: Lanes) -> Lanes:
    """For |x| < 87."""
    shifted = fma(x, 1 / LOG_2, ROUNDER)
    fraction = polynomial(EXP2, fma(x, 1 / LOG_2, ROUNDER - shifted))
    return view(view(fraction, int32) + (view(shifted, int32) << 23), float32)


@inlined
def minus_two_log(x: Lanes) -> Lanes:
    exponent = (view(x, int32) - ROOT_HALF_BITS) >> 23
    near_zero = view(view(x, int32) - (exponent << 23), float32) - 1
    return fma(cast(exponent, float32), -2 * LOG_2, near_zero * polynomial(MINUS_TWO_LOG1P_OVER_X, near_zero))


@inlined
def cos_sin_pi(x: Lanes) -> tuple[Lanes, Lanes]:
    """cos(pi x) and sin(pi x), for |x| <= 1/2."""
    return polynomial(COS_PI, x * x), x * polynomial(SIN_PI_OVER_X, x * x)
