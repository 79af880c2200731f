"""Read pre-season title odds: the columns team and odds, and season where there are several."""

import math

from leaguesweep.analysis.matches.names import key_of
from leaguesweep.analysis.matches.odds import price
from leaguesweep.analysis.matches.sheets import cells_of, sheets_of
from leaguesweep.analysis.matches.sources import ResultsSource, shown_name
from leaguesweep.engine.errors import InputError

NAMES = {
    "team": "team",
    "club": "team",
    "odds": "odds",
    "titleodds": "odds",
    "price": "odds",
    "season": "season",
}


def named(cells: list[str]) -> list[str]:
    return [NAMES.get(key_of(cell), "") for cell in cells]


def is_header(cells: list[str]) -> bool:
    return {"team", "odds"} <= {*named(cells)}


def read_title_odds(source: ResultsSource, encoding: str | None) -> dict[str, dict[str, float]]:
    """Decimal odds, by season (or "") and team."""
    found: dict[str, dict[str, float]] = {}
    try:
        for sheet in sheets_of(source, is_header, encoding):
            header: list[str] = []
            for number, text in sheet.rows.iter_rows():
                place, cells = f"{sheet.unit} {number}", cells_of(text)
                row = dict(zip(header, cells, strict=False))
                if is_header(cells):
                    header = named(cells)
                elif row.get("team") and sum(map(bool, cells)) > 1:
                    odds, season = price(row.get("odds", "")), found.setdefault(row.get("season", ""), {})
                    if math.isnan(odds) or row["team"] in season:
                        raise InputError(f"{place}: {row['team']} needs one price, such as 2.5 or 3/2")
                    season[row["team"]] = odds
        if not found:
            raise InputError("has no rows under the columns team and odds")
    except InputError as error:
        raise InputError(f"{shown_name(source)}: {error}") from None
    return found
