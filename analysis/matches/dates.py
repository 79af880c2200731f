"""Read a column of dates, without ever guessing which number is the day."""

import datetime
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from dateutil import parser

from leaguesweep.analysis.matches.names import plain_letters
from leaguesweep.engine.errors import InputError

DateOrder = Literal["dmy", "mdy", "ymd"]
Place = Callable[[str], str]  # where a text first stands
TIME = r"(?:[T, ].*)?"
WEEKDAY = r"(?:(?:[^\W\d]|-){2,13}\.?,? )?"
YEAR_FIRST = re.compile(rf"{WEEKDAY}(\d{{4}})[-/. ]? ?(\d\d?)[-/. ]? ?(\d\d?)\.?{TIME}")
YEAR_LAST = re.compile(rf"{WEEKDAY}(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{{4}}|\d\d)\.?{TIME}")
SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3})?(?:\.0)?")
NAMED_MONTH = re.compile(
    rf"{WEEKDAY}(\d\d?)(?:er|st|nd|rd|th)?\.?(?: de)?[-/ ]?([a-z]{{3,}})\.?,?(?: de)?[-/ ]?(\d{{4}}|\d\d)(?:[, ].*)?"
)
TIME_OF_DAY = re.compile(r"(^|[T ])\d\d?:\d\d\S*( [AP]M)?")
DAY_AND_MONTH = re.compile(rf"{WEEKDAY}(?:\d\d?\.\d\d?\.|\d\d/\d\d|\d\d?\.?[- ](?P<month>[a-z]{{3,12}})\.?)")
MARK = re.compile(r" ?(?:\([^()]*\)|\[[^][]*\]|\*+)")  # footballcsv's (P) for postponed, or a week's number
# How the months begin, in the languages of the columns' names.
MONTHS = (
    "jan ene gen sty", "feb fev lut", "mar mrz", "apr abr avr kwi", "may mai mag maj", "jun juin giu cze",
    "jul juil lug lip", "aug ago aou sie", "sep set wrz", "oct okt out ott paz", "nov lis", "dec dez dic gru",
)  # fmt: skip
SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)


def full_year(year: int) -> int:
    """Results are of the past, or at most of next year."""
    return year if year > 99 else year + (2000 if year <= datetime.date.today().year % 100 + 1 else 1900)


def month_of(word: str) -> int | None:
    return next((month for month, starts in enumerate(MONTHS, 1) if word.startswith(tuple(starts.split()))), None)


def looks_like_date(text: str, column: str) -> bool:
    """Even without its year. A serial number is a date only in a column whose name hints at one."""
    text = unmarked(TIME_OF_DAY.sub("", text))
    if SERIAL.fullmatch(text) or UNIX_TIME.fullmatch(text):
        return bool(re.search("dat|time|kick|day|when|start", column, re.IGNORECASE))
    if text.isdigit():
        return bool(re.fullmatch(r"(19|20)\d{6}", text) and date_in(text, "dmy"))
    found = DAY_AND_MONTH.fullmatch(plain_letters(text))
    without_year = found and (not found["month"] or month_of(found["month"]))
    return bool(without_year) or any(date_in(text, order) for order in ("dmy", "mdy"))


def unmarked(text: str) -> str:
    return re.sub(r"^\d\d?:\d\d,? ", "", MARK.sub("", text)).lstrip("' ")


def date_in(text: str, order: DateOrder) -> datetime.date | None:
    try:
        return read_date(text, order)
    except (ValueError, OverflowError):
        return None


def read_date(text: str, order: DateOrder) -> datetime.date:
    if found := SERIAL.fullmatch(text):
        return SPREADSHEET_EPOCH + datetime.timedelta(int(found[1]))
    if found := UNIX_TIME.fullmatch(text):
        return datetime.datetime.fromtimestamp(int(found[1]), datetime.UTC).date()
    if found := YEAR_LAST.fullmatch(text):
        parts = dict(zip(order, map(int, found.groups()), strict=True))
        return datetime.date(full_year(parts["y"]), parts["m"], parts["d"])
    if found := YEAR_FIRST.fullmatch(text):
        return datetime.date(*map(int, found.groups()))
    if (found := NAMED_MONTH.fullmatch(plain_letters(text))) and (month := month_of(found[2])):
        return datetime.date(full_year(int(found[3])), month, int(found[1]))
    if not re.search("[A-Za-z]{3}", text):
        raise ValueError(text)
    # The parser fills in whatever is missing, which two different defaults give away.
    one, other = (parser.parse(text, default=datetime.datetime(2000 + k, k, k), ignoretz=True).date() for k in (1, 3))
    if one != other:
        raise ValueError(text)
    return one if str(one.year) in text else one.replace(year=full_year(one.year % 100))


def order_of(texts: Sequence[str], place: Place) -> DateOrder:
    triples = {text: [*map(int, found.groups())] for text in texts if (found := YEAR_LAST.fullmatch(text))}
    # A league plays on more days of the month than in different years.
    firsts, lasts = ({triple[k] for triple in triples.values()} for k in (0, 2))
    if len(firsts) < len(lasts) and all(date_in(text, "ymd") for text in triples):
        return "ymd"
    numbers = {text: triple[:2] for text, triple in triples.items()}
    day_first, month_first = (next((text for text, pair in numbers.items() if pair[k] > 12), None) for k in (0, 1))
    if day_first and month_first:
        counts = [sum(pair[k] > 12 for pair in numbers.values()) for k in (0, 1)]
        if max(counts) > 20 * min(counts):  # a slip in an archive, which then stops its own season only
            return "dmy" if counts[0] > counts[1] else "mdy"
        raise InputError(
            f"{place(day_first)} has the day first ({day_first}), but {place(month_first)} the month "
            f"({month_first}). Write all dates one way"
        )
    unclear = next((text for text, (one, other) in numbers.items() if one != other), None)
    if unclear and not day_first and not month_first:
        raise InputError(
            f"{place(unclear)}: {unclear} may have the day or the month first. Give --date-order dmy or mdy"
        )
    return "mdy" if month_first else "dmy"


def check_not_half_converted(dates: Mapping[str, datetime.date], place: Place) -> None:
    """A spreadsheet that expects the other order swaps the dates that it can, and leaves the rest as text."""
    converted = [text for text in dates if YEAR_FIRST.fullmatch(text) or SERIAL.fullmatch(text)]
    left = [text for text in dates if YEAR_LAST.fullmatch(text)]
    if converted and left and all(dates[text].day <= 12 for text in converted) and all(dates[t].day > 12 for t in left):
        raise InputError(
            f"{place(converted[0])} holds a date ({converted[0]}), but {place(left[0])} text ({left[0]}): a "
            "spreadsheet has probably swapped day and month. Use the original file, or write all dates one way"
        )


def read_dates(texts: Sequence[str], order: DateOrder | None, place: Place) -> dict[str, datetime.date]:
    """Those of the texts that are dates."""
    order = order or order_of(texts, place)
    dates = {text: date for text in texts if (date := date_in(text, order))}
    check_not_half_converted(dates, place)
    return dates
