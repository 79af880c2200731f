"""Turn bookmakers' prices into chances."""

import math
import re

import numpy as np

from leaguesweep.engine.arrays import Doubles

LEAST_BOOK = 0.8  # inverse odds add up to about one, or they are not odds


def price(text: str) -> float:
    """Decimal odds, from 2.5, 2,5, 3/2, or the American +150 or -200. NaN for anything else."""
    if re.fullmatch(r"[+-][1-9]\d{2,6}", text):
        return 1 + (int(text) / 100 if text[0] == "+" else -100 / int(text))
    numerator, slash, denominator = text.replace(",", ".").partition("/")
    try:
        odds = 1 + float(numerator) / float(denominator) if slash else float(numerator)
    except (ValueError, ZeroDivisionError):
        return math.nan
    return odds if 1 < odds < 1e9 else math.nan


def chances_of(prices: Doubles) -> Doubles:
    """[match, outcome] from [bookmaker, outcome, match]: inverse odds, scaled to one and averaged. NaN without any."""
    books = (1 / prices).sum(axis=1, keepdims=True)
    sound = books > LEAST_BOOK
    with np.errstate(invalid="ignore"):
        chances: Doubles = np.where(sound, 1 / prices / books, 0).sum(axis=0) / sound.sum(axis=0)
    return chances.T
