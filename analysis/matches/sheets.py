"""Turn whatever results were saved as into numbered rows of text."""

import csv
import datetime
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import polars as pl

from leaguesweep.analysis.matches.sources import MAX_BYTES, ResultsSource, fetch
from leaguesweep.engine.errors import InputError

MAX_ROWS = 1_100_000  # more than a worksheet holds
MAX_COLUMNS = 500
MAX_CELLS = 100_000_000
HEADER_WITHIN = 60
JSON_DEPTH, JSON_ITEMS = 6, 4  # a match's long lists, such as its players, hold no result
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1257"]
ENCODINGS += [f"cp{page}" for page in range(1250, 1255)]
JSON_LABELS = {"name": "roundName", "round": "roundName", "season": "season"}
BETWEEN_CELLS = "\0"

IsHeader = Callable[[list[str]], bool]


def tidy(text: str) -> str:
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text).strip("\ufeff\u200b")).split())


def cells_of(row: str) -> list[str]:
    return [tidy(cell) for cell in row.split(BETWEEN_CELLS)[:MAX_COLUMNS]]


@dataclass(frozen=True)
class Sheet:
    """`rows` has each row's `number`, and its `cells` as one text. `unit` is what the numbers count, such as lines.

    `code_page` is set where one had to be guessed.
    """

    unit: str
    rows: pl.DataFrame
    name: str = ""
    code_page: str = ""

    @classmethod
    def of(cls, unit: str, rows: Iterable[tuple[int, Iterable[str]]], name: str = "") -> "Sheet":
        numbers, texts = [], []
        for number, cells in islice(rows, MAX_ROWS + 1):
            numbers.append(number)
            texts.append(BETWEEN_CELLS.join(cells))
        check_rows(len(texts))
        return cls(unit, pl.DataFrame([numbers, texts], {"number": pl.Int64, "cells": pl.String}, orient="col"), name)

    @property
    def top(self) -> list[list[str]]:
        """The rows among which a header is looked for."""
        return [cells_of(row) for row in self.rows["cells"].head(HEADER_WITHIN)]


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"has over {MAX_ROWS:,} rows. Split it by league or by season")


def text_sheet(text: str, is_header: IsHeader) -> Sheet:
    """The separator is the one under which a header appears, or else the one that gives most cells."""

    def read(separator: str, text: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            yield from ((reader.line_num, cells) for cells in reader)
        except csv.Error as error:
            raise InputError(f"line {reader.line_num}: {error}. Look for an unclosed quote") from None

    def merit(separator: str) -> tuple[bool, int]:
        top = Sheet.of("line", islice(read(separator, text[:100_000]), HEADER_WITHIN)).top
        return any(map(is_header, top)), sum(map(len, top))

    return Sheet.of("line", read(max(",;\t|", key=merit), text))


def cell_text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return cell.date().isoformat()
    return "" if cell is None else str(cell).replace(BETWEEN_CELLS, "")


def workbook_sheets(content: bytes) -> list[Sheet]:
    import openpyxl

    def sheet_of(sheet: Any) -> Sheet:
        sheet.reset_dimensions()
        rows = (map(cell_text, cells[:MAX_COLUMNS]) for cells in sheet.iter_rows(values_only=True))
        return Sheet.of(f"sheet {sheet.title}, row", enumerate(rows, 1), sheet.title)

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > 10 * MAX_BYTES:
            raise InputError(f"unpacks to over {10 * MAX_BYTES // 10**6} MB. Split it by league or by season")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no results
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return [sheet_of(sheet) for sheet in workbook.worksheets]
    except InputError:
        raise
    except Exception:
        raise InputError("is damaged, or is not an xlsx workbook. Unpack it, or save it as xlsx or CSV") from None


def json_fields(nested: Any, prefix: str, fields: dict[str, str], depth: int = JSON_DEPTH) -> dict[str, str]:
    """Nested fields go by their paths, as in homeTeam.name. A pair of numbers is also a score."""
    for key, value in nested.items() if type(nested) is dict else enumerate(nested[:JSON_ITEMS]):
        path, kind = f"{prefix}{key}", type(value)
        if kind is not dict and kind is not list:
            fields[path] = cell_text(value) if value is None or kind is str else str(value)
        elif depth:
            if kind is list and len(value) == 2 and not isinstance(value[0], dict | list):
                fields[path] = "-".join(map(cell_text, value))
            json_fields(value, f"{path}.", fields, depth - 1)
    return fields


def json_matches(value: Any, is_match: IsHeader, outer: dict[str, str]) -> Iterator[dict[str, str]]:
    """The objects of every list of matches. What holds such a list may name its season or its round."""
    if isinstance(value, dict):
        stated = {
            key: cell_text(value[name]) for name, key in JSON_LABELS.items() if isinstance(value.get(name), str | int)
        }
        for key, inner in value.items():
            named = {"season": key} if re.fullmatch(r"\d{4}([-/]\d+)?", key) else {}
            yield from json_matches(inner, is_match, outer | stated | named)
    elif isinstance(value, list) and (objects := [entry for entry in value if isinstance(entry, dict)]):
        if is_match([path for entry in objects[:HEADER_WITHIN] for path in json_fields(entry, "", {})][:MAX_COLUMNS]):
            yield from (json_fields(entry, "", dict(outer)) for entry in objects)
        else:
            yield from (match for entry in objects for match in json_matches(entry, is_match, outer))


def json_sheet(text: str, is_header: IsHeader) -> Sheet:
    """Where no list has teams, it has the objects of all, so that a refusal can list their fields."""
    try:
        is_lines = re.match(r"\s*\{.*\}\s*\n\s*\{", text)
        document = [json.loads(line) for line in text.split("\n") if line.strip()] if is_lines else json.loads(text)
        matches = list(json_matches(document, lambda paths: is_header([*paths, "score"]), {}))
        matches = matches or list(json_matches(document, bool, {}))
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON: {error}") from None
    if not matches:
        raise InputError("is JSON, but holds no list of matches. From pandas, write it with orient='records'")
    header = list(dict.fromkeys(path for match in matches for path in match))[:MAX_COLUMNS]
    return Sheet.of("match", enumerate([header, *([match.get(path, "") for path in header] for match in matches)]))


def frame_sheet(frame: pl.LazyFrame) -> Sheet:
    while nested := [name for name, kind in frame.collect_schema().items() if isinstance(kind, pl.Struct)]:
        frame = frame.unnest(nested, separator=".")
    columns = {}
    for place, (name, kind) in enumerate(islice(frame.collect_schema().items(), MAX_COLUMNS)):
        if isinstance(kind, pl.List | pl.Array) and kind.inner.is_numeric():
            columns[name] = pl.nth(place).cast(pl.List(pl.String)).list.join("-")
        elif not (kind.is_nested() or kind in (pl.Binary, pl.Duration, pl.Object)):
            columns[name] = pl.nth(place).cast(pl.String)
    check_rows(count := frame.select(pl.len()).collect().item())
    if count * len(columns) > MAX_CELLS:
        raise InputError(f"has over {MAX_CELLS:,} cells. Leave some columns out")
    cells = pl.concat_str(
        [column.fill_null("") for column in columns.values()] or [pl.lit("")], separator=BETWEEN_CELLS
    )
    rows = frame.select(cells=cells).with_row_index("number", 1).cast({"number": pl.Int64}).collect()
    return Sheet("row", pl.concat([Sheet.of("row", [(0, columns)]).rows, rows]))


def table_sheet(table: Any) -> Sheet:
    """From Parquet's bytes, or from a table in memory."""
    try:
        # pandas allows mixed columns and repeated names, and keeps dates in its index.
        if hasattr(table, "iloc") and not any(isinstance(cell, dict) for cell in table.head(1).to_numpy().flat):
            sheet = text_sheet(table.to_csv(), lambda cells: False)
            return Sheet("row", sheet.rows.with_columns(pl.col("number") - 1))
        if isinstance(table, bytes):
            return frame_sheet(pl.scan_parquet(table))
        return frame_sheet(table if isinstance(table, pl.LazyFrame) else pl.DataFrame(table).lazy())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, TypeError) as error:
        raise InputError(f"is damaged, or is not a table: {str(error).partition(chr(10))[0]}") from None


def sheets_of(source: ResultsSource, is_header: IsHeader, encoding: str | None = None) -> list[Sheet]:
    if not isinstance(source, str | Path):
        return [table_sheet(source)]
    content = fetch(source)
    if content.startswith(b"PK\x03\x04"):
        return workbook_sheets(content)
    if content.startswith(b"PAR1"):
        return [table_sheet(content)]
    codec = encoding or chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)["encoding"]
    try:
        text = content.decode(codec).lstrip("\ufeff") if codec else BETWEEN_CELLS
    except LookupError:
        raise InputError(f"'{codec}' is not an encoding. Give --encoding one such as utf-8 or cp1252") from None
    except UnicodeError as error:
        raise InputError(f"is not in {codec}: {error}. Give its --encoding") from None
    if BETWEEN_CELLS in text:
        raise InputError("is neither text, xlsx nor Parquet. Save it as CSV in UTF-8, or as xlsx")
    start = "".join(text[:1000].split())
    sheet = json_sheet(text, is_header) if start.startswith(("{", "[{", "[]")) else text_sheet(text, is_header)
    guessed = codec and not encoding and not codec.lower().startswith(("utf", "ascii"))
    return [replace(sheet, code_page=str(codec)) if guessed else sheet]
