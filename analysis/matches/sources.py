"""Turn a file or a URL into numbered rows of text, whatever it was saved as."""

import csv
import datetime
import io
import json
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import urlopen

import charset_normalizer

from leaguesweep.engine.errors import InputError

# The largest real archive, all of English league football since 1888, has about 200,000 rows.
MAX_BYTES = 100_000_000
MAX_ROWS = 1_100_000  # more than a worksheet holds
MAX_COLUMNS = 500
HEADER_WITHIN = 60
ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250"]
DOWNLOAD_SECONDS = 30

Row = tuple[str, list[str]]  # where it is, in words, and its cells
IsHeader = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Iterator[Row]


def is_url(source: str | Path) -> bool:
    return str(source).lower().startswith(("http://", "https://"))


def shown_name(source: str | Path) -> str:
    """Without the password or token that a URL may hold."""
    if not is_url(source):
        return str(source)
    return re.sub(r"//[^/]*@", "//", str(source)).partition("?")[0]


def fetch(source: str | Path) -> bytes:
    try:
        if is_url(source) and urlsplit(str(source)).username:
            raise InputError("a URL with a user name is not supported. Download the file first")
        with (
            urlopen(str(source), timeout=DOWNLOAD_SECONDS)
            if is_url(source)
            else Path(source).expanduser().open("rb") as file
        ):
            content: bytes = file.read(MAX_BYTES + 1)
            if getattr(file, "length", 0) and len(content) <= MAX_BYTES:
                raise InputError("the download broke off. Try again")
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"is over the limit of {MAX_BYTES // 10**6} MB. Split it by league or by season")
    return content


def tidy(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return cell.date().isoformat()
    text = "" if cell is None else str(cell)
    return " ".join((text if text.isascii() else unicodedata.normalize("NFKC", text).strip("\ufeff\u200b")).split())


def text_rows(text: str, is_header: IsHeader) -> Iterator[Row]:
    """The separator is the one under which a header appears."""

    def read(separator: str) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                yield f"line {reader.line_num}", [tidy(cell) for cell in cells]
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}. Look for an unclosed quote") from None

    fitting = (sign for sign in ",;\t|" if any(is_header(cells) for _, cells in islice(read(sign), HEADER_WITHIN)))
    return read(next(fitting, ","))


def workbook_sheets(content: bytes) -> list[Sheet]:
    import openpyxl

    def rows(sheet: Any) -> Iterator[Row]:
        sheet.reset_dimensions()
        for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
            yield f"sheet {sheet.title}, row {number}", [tidy(cell) for cell in cells[:MAX_COLUMNS]]

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > 10 * MAX_BYTES:
            raise InputError(f"unpacks to over {10 * MAX_BYTES // 10**6} MB. Split it by league or by season")
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError):
        raise InputError("is not an xlsx workbook. Unpack it, or save it as xlsx or CSV") from None
    return [Sheet(sheet.title, rows(sheet)) for sheet in workbook.worksheets]


def openfootball_rows(text: str) -> Iterator[Row]:
    def name(team: Any) -> Any:
        return team["name"] if isinstance(team, dict) else team

    yield "the header", ["date", "home", "away", "score"]
    where = "the top level"
    try:
        document = json.loads(text)
        matches = [match for part in document.get("rounds") or [document] for match in part["matches"]]
        for number, match in enumerate(matches, 1):
            where, score = f"match {number}", match.get("score") or {}
            goals = score.get("ft") or [] if isinstance(score, dict) else score
            cells = match.get("date"), name(match["team1"]), name(match["team2"]), "-".join(map(tidy, goals))
            yield where, [tidy(cell) for cell in cells]
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: is not valid JSON: {error.msg}") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{where}: is not openfootball's JSON, whose `matches` have team1, team2 and score") from None


def sheets_of(source: str | Path, is_header: IsHeader) -> list[Sheet]:
    content = fetch(source)
    if content.startswith(b"PK\x03\x04"):
        return workbook_sheets(content)
    decoded = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("is neither text nor xlsx. Save it as CSV in UTF-8, or as xlsx")
    return [Sheet("", openfootball_rows(text) if text.lstrip().startswith("{") else text_rows(text, is_header))]
