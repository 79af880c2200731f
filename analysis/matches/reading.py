"""Read the fixtures in a results file."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from leaguesweep.analysis.matches.cells import Block
from leaguesweep.analysis.matches.columns import Columns, Given, NoMatchesError, lacking, no_header, options_in
from leaguesweep.analysis.matches.dates import DateOrder
from leaguesweep.analysis.matches.names import SIDES
from leaguesweep.analysis.matches.rows import Rows
from leaguesweep.analysis.matches.sheets import Sheet, cells_of, sheets_of
from leaguesweep.analysis.matches.sources import ResultsSource
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.words import listing

SAMPLE = 60
HEADING = r"^[^\d\x00]*((?:19|20)\d\d(?:[-/]\d{2,4})?)[^\d\x00]*\x00*$"
HOME_WORDS = "(?i)team.?1|" + "|".join(word for word in SIDES["home"].split() if len(word) > 3)


def is_header(cells: list[str], given: Given) -> bool:
    return not lacking(options_in(cells, given), given)


def with_headings(rows: pl.DataFrame) -> pl.DataFrame:
    """With the season that the last heading named, as in Season 2023/24, if there are several."""
    headings = rows["cells"].str.extract(HEADING)
    return rows.with_columns(heading=headings.forward_fill().fill_null("") if headings.n_unique() > 2 else pl.lit(""))


def blocks_of(sheet: Sheet, given: Given) -> list[Block]:
    """Files that were pasted together repeat their header, perhaps with other columns."""
    first = next((row for row, cells in enumerate(sheet.top) if is_header(cells, given)), None)
    if first is None:
        return []
    rows, cells, header = with_headings(sheet.rows)[first:], pl.col("cells"), sheet.top[first]
    if any(name.isdigit() for name in given.values()):
        options = options_in(header, given)
        if re.search(r"\d", header[(options.get("home_goals") or options["score"])[0]]):  # so there is no header
            return [Block.of(sheet.unit, rows, columns_of([""] * len(header), rows, given))]
        others = []
    else:
        wordy = rows.filter(cells.str.contains(HOME_WORDS) & ~cells.str.contains(r"\d[-/.:]\d"))["cells"].unique()
        others = [row for row in wordy if is_header(cells_of(row), given)]
    headers = [rows["cells"][0], *others]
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
        elif sum(sum(map(bool, cells)) > 2 for cells in sheet.top) > 3:
            notes.append(f"left out the sheet {sheet.name}, which has no matches under a header that we know")
    if not found:
        top = max(sheets, key=lambda sheet: len(sheet.rows)).top if sheets else []
        raise (
            NoMatchesError("has no matches below its header")
            if any(is_header(cells, given) for cells in top)
            else no_header(top, given)
        )
    accented = [name for name in spellings.values() if not name.isascii()]
    if accented and sheets[0].code_page:
        notes.append(
            f"read as {sheets[0].code_page}, which gives {listing(accented)}. If that is wrong, give --encoding"
        )
    return Rows.joined(labelled_by_sheet(found)) if len(found) > 1 else found.popitem()[1], notes
