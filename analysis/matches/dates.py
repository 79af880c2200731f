"""Read a column of dates, without ever guessing which number is the day."""

import datetime
import re
from collections.abc import Mapping
from typing import Literal

from dateutil import parser

from leaguesweep.engine.errors import InputError

DateOrder = Literal["dmy", "mdy"]
TIME = r"(?:[T, ].*)?"
WEEKDAY = r"(?:[A-Za-z]{2,9}\.?,? )?"
YEAR_FIRST = re.compile(rf"{WEEKDAY}(\d{{4}})[-/. ]? ?(\d\d?)[-/. ]? ?(\d\d?)\.?{TIME}")
YEAR_LAST = re.compile(rf"{WEEKDAY}(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{{4}}|\d\d)\.?{TIME}")
SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def full_year(year: int) -> int:
    """Results are of the past, or at most of next year."""
    return year if year > 99 else year + (2000 if year <= datetime.date.today().year % 100 + 1 else 1900)


def read_date(text: str, order: DateOrder) -> datetime.date:
    if found := SERIAL.fullmatch(text):
        return SPREADSHEET_EPOCH + datetime.timedelta(int(found[1]))
    if found := YEAR_LAST.fullmatch(text):
        day, month = map(int, found.groups()[:2][:: 1 if order == "dmy" else -1])
        return datetime.date(full_year(int(found[3])), month, day)
    if found := YEAR_FIRST.fullmatch(text):
        return datetime.date(*map(int, found.groups()))
    if not re.search("[A-Za-z]{3}", text):
        raise ValueError(text)
    # The parser fills in whatever is missing, which two different defaults give away.
    one, other = (parser.parse(text, default=datetime.datetime(2000 + k, k, k), ignoretz=True).date() for k in (1, 3))
    if one != other:
        raise ValueError(text)
    return one if str(one.year) in text else one.replace(year=full_year(one.year % 100))


def order_of(places: Mapping[str, str]) -> DateOrder:
    numbers = {text: (int(found[1]), int(found[2])) for text in places if (found := YEAR_LAST.fullmatch(text))}
    day_first, month_first = (next((text for text, pair in numbers.items() if pair[k] > 12), None) for k in (0, 1))
    if day_first and month_first:
        raise InputError(
            f"{places[day_first]} has the day first ({day_first}), but {places[month_first]} the month "
            f"({month_first}). Write all dates one way"
        )
    unclear = next((text for text, (one, other) in numbers.items() if one != other), None)
    if unclear and not day_first and not month_first:
        raise InputError(
            f"{places[unclear]}: {unclear} may have the day or the month first. Give --date-order dmy or mdy"
        )
    return "mdy" if month_first else "dmy"


def check_not_half_converted(places: Mapping[str, str], dates: Mapping[str, datetime.date]) -> None:
    """A spreadsheet that expects the other order swaps the dates that it can, and leaves the rest as text."""
    converted = [text for text in places if YEAR_FIRST.fullmatch(text) or SERIAL.fullmatch(text)]
    left = [text for text in places if YEAR_LAST.fullmatch(text)]
    if converted and left and all(dates[text].day <= 12 for text in converted) and all(dates[t].day > 12 for t in left):
        raise InputError(
            f"{places[converted[0]]} holds a date ({converted[0]}), but {places[left[0]]} text ({left[0]}): a "
            "spreadsheet has probably swapped day and month. Use the original file, or write all dates one way"
        )


def read_dates(places: Mapping[str, str], order: DateOrder | None) -> dict[str, datetime.date]:
    """`places` says where each distinct text first stands."""
    order, dates = order or order_of(places), {}
    for text, place in places.items():
        try:
            dates[text] = read_date(text, order)
        except (ValueError, OverflowError):
            raise InputError(f"{place}: cannot read the date {text!r}. Write it like 2016-08-27") from None
    check_not_half_converted(places, dates)
    return dates
