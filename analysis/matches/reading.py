"""Read the fixtures in a results file."""

from dataclasses import replace

import numpy as np
import polars as pl

from leaguesweep.analysis.matches.cells import Block
from leaguesweep.analysis.matches.columns import Columns, Given, lacking, no_header, options_in
from leaguesweep.analysis.matches.dates import DateOrder
from leaguesweep.analysis.matches.names import SIDES
from leaguesweep.analysis.matches.rows import Rows
from leaguesweep.analysis.matches.sheets import Sheet, cells_of, sheets_of
from leaguesweep.analysis.matches.sources import ResultsSource
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import listing

SAMPLE = 60
HOME_WORDS = "(?i)team.?1|" + "|".join(word for word in SIDES["home"].split() if len(word) > 3)


def is_header(cells: list[str], given: Given) -> bool:
    return not lacking(options_in(cells, given), given)


def blocks_of(sheet: Sheet, given: Given) -> list[Block]:
    """Files that were pasted together repeat their header, perhaps with other columns."""
    first = next((row for row, cells in enumerate(sheet.top) if is_header(cells, given)), None)
    if first is None:
        return []
    rows, cells = sheet.rows[first:], pl.col("cells")
    if any(name.isdigit() for name in given.values()) and not options_in(cells_of(rows["cells"][0]), {}):
        return [Block.of(sheet.unit, rows, columns_of([""] * len(sheet.top[first]), rows, given))]  # there is no header
    wordy = rows.filter(cells.str.contains(HOME_WORDS) & ~cells.str.contains(r"\d[-/.:]\d"))["cells"].unique()
    headers = [
        rows["cells"][0],
        *(row for row in wordy if is_header(cells_of(row), {} if "".join(given.values()).isdigit() else given)),
    ]
    under = rows.with_columns(header=pl.when(cells.is_in(headers)).then(cells).forward_fill())
    blocks = []
    for (header,), some in under.group_by("header", maintain_order=True):
        below = some.filter(cells != header).drop("header")
        try:
            blocks += [Block.of(sheet.unit, below, columns_of(cells_of(header), below, given))] if len(below) else []
        except InputError as error:
            raise InputError(
                f"{sheet.unit} {some['number'][0]}: {error}" if some["number"][0] else str(error)
            ) from None
    return blocks


def columns_of(header: list[str], rows: pl.DataFrame, given: Given) -> Columns:
    filled = rows["cells"].filter(rows["cells"].str.contains(r"\w"))
    return Columns.of(header, [*map(cells_of, filled.gather_every(len(filled) // SAMPLE + 1))], given)


def labelled_by_sheet(found: dict[str, Rows]) -> list[Rows]:
    """Sheets without a team in common are leagues. Others are seasons, unless there are dates to go by."""
    teams = [{*rows.home} for rows in found.values()]
    if sum(map(len, teams)) == len(set[str]().union(*teams)):
        return [
            replace(rows, tier=np.where(rows.tier + rows.country == "", name, rows.tier))
            for name, rows in found.items()
        ]
    return [
        rows if rows.is_dated else replace(rows, season=np.where(rows.season == "", name, rows.season))
        for name, rows in found.items()
    ]


def read_fixtures(
    source: ResultsSource, given: Given, date_order: DateOrder | None, encoding: str | None
) -> tuple[Rows, list[str]]:
    """In the file's order, with notes for the user."""
    sheets = sheets_of(source, lambda cells: is_header(cells, given), encoding)
    found, spellings, notes = dict[str, Rows](), dict[str, str](), []
    for sheet in sheets:
        if parts := [rows for block in blocks_of(sheet, given) if (rows := block.fixtures(spellings, date_order))]:
            rows = Rows.joined(parts)
            found[sheet.name] = rows[np.argsort(rows.number, kind="stable")] if len(parts) > 1 else rows
    if not found:
        top = max(sheets, key=lambda sheet: len(sheet.rows)).top if sheets else []
        raise (
            InputError("has no matches below its header")
            if any(is_header(cells, given) for cells in top)
            else no_header(top, given)
        )
    accented = [name for name in spellings.values() if not name.isascii()]
    if accented and sheets[0].code_page:
        notes.append(
            f"read as {sheets[0].code_page}, which gives {listing(accented)}. If that is wrong, give --encoding"
        )
    return Rows.joined(labelled_by_sheet(found)) if len(found) > 1 else found.popitem()[1], notes
