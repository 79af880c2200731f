"""Tell which years a season's label stands for, and which seasons a user asks for."""

import datetime
import re
from collections.abc import Sequence
from typing import NamedTuple

from leaguesweep.analysis.matches.dates import full_year
from leaguesweep.analysis.matches.rows import NO_DAY

YEAR = r"(\d{4}|\d\d)"
SPAN = re.compile(rf"{YEAR} ?(?:[-/_ \u2013\u2014]|\.\.|to) ?{YEAR}")
SEASON = r"\d{2,4}(?:[-/]\d{2,4})?"
RANGE = re.compile(rf"({SEASON}) ?(?:[-:\u2013\u2014]|\.\.|to) ?({SEASON})")
DAYS_A_YEAR = 365.25
SPRING_ENDS = 7  # a season that starts before July and ends in that year is called by the one year


class Dated(NamedTuple):
    """A season's label, and the ordinals of its first and last match."""

    label: str
    first: int
    last: int


class Years(NamedTuple):
    """`named` is the single year that picks a season. `start` is set if it is known to run into the next."""

    named: int | None
    start: int | None


def calendar_label(first_day: int, last_day: int) -> str:
    if first_day == NO_DAY:
        return ""
    first, last = map(datetime.date.fromordinal, (first_day, last_day))
    return (
        str(first.year)
        if first.year == last.year and first.month < SPRING_ENDS
        else f"{first.year}/{(first.year + 1) % 100:02}"
    )


def is_code(label: str) -> bool:
    """As in football-data.co.uk's 1617."""
    return bool(re.fullmatch(r"\d{4}", label)) and (int(label[:2]) + 1) % 100 == int(label[2:])


def years_in(label: str, codes: bool = False) -> tuple[int, int] | None:
    """The first and the last. 1920 and 2021 are years, unless they stand among `codes`."""
    label = label.strip().removesuffix(".0")
    if is_code(label) and (codes or label not in ("1920", "2021")):
        label = f"{label[:2]}/{label[2:]}"
    if re.fullmatch(YEAR, label):
        return full_year(int(label)), full_year(int(label))
    if not (found := SPAN.fullmatch(label) or re.fullmatch(r"(\d{4})(\d{4}|\d\d)", label)):
        return None
    first = full_year(int(found[1]))
    return first, int(found[2]) if len(found[2]) == 4 else first + (int(found[2]) - first) % 100


def season_key(label: str) -> str:
    """2016/17, 2016-2017 and 16/17 are one season."""
    return str(years_in(label) or label.casefold())


def years_of(seasons: Sequence[Dated]) -> list[Years]:
    """A label of one year may be the season's first or its last. The dates of the whole file say which."""
    codes = len(seasons) > 1 and all(is_code(season.label) for season in seasons)
    both = [
        (years_in(re.sub(r"^\D+|\D+$", "", label), codes), years_in(calendar_label(first, last)))
        for label, first, last in seasons
    ]
    by_year = [(own[0], played) for own, played in both if own and played and own[0] == own[1]]
    by_end = 2 * sum(played[0] == year - 1 for year, played in by_year) >= len(by_year) > 0
    years = []
    for own, played in both:
        if played and (not own or abs(own[0] - played[0]) > 1):  # the label is a name or a number
            years.append(Years(played[0], played[0] if played[1] > played[0] else None))
        elif not own:
            years.append(Years(None, None))
        elif own[1] > own[0]:
            years.append(Years(own[0], own[0]))
        else:
            years.append(Years(own[0], own[0] - by_end if by_end or (played and played != own) else None))
    return years


def picked(seasons: Sequence[Dated], wanted: str) -> list[int]:
    """The seasons that a label, a year, a range or a list of those stands for. Empty if any of them has none."""
    wanted = wanted.strip()
    if exact := [at for at, season in enumerate(seasons) if season.label.casefold() == wanted.casefold()]:
        return exact
    if "," in wanted:
        parts = [picked(seasons, part) for part in wanted.split(",")]
        return sorted({at for part in parts for at in part}) if all(parts) else []
    years, span = years_of(seasons), years_in(wanted)
    if span and span[1] == span[0] + 1:
        found = [at for at, own in enumerate(years) if own.start == span[0]]
        if found or "/" in wanted or any(own.start for own in years):
            return found
    if span:
        return [at for at, own in enumerate(years) if own.named and span[0] <= own.named <= span[1]]
    if (ends := RANGE.fullmatch(wanted)) and (low := years_in(ends[1])) and (high := years_in(ends[2])):
        return [at for at, own in enumerate(years) if low[0] <= (own.start or own.named or 0) <= high[0]]
    return []


def start_years(seasons: Sequence[Dated]) -> list[float]:
    """When each began: by their dates, or else by their labels, or else a year apart in the order given."""
    if all(season.first != NO_DAY for season in seasons):
        return [season.first / DAYS_A_YEAR for season in seasons]
    years = [own.start or own.named or 0 for own in years_of(seasons)]
    return [*years] if all(years) else [*range(len(seasons))]
