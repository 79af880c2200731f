"""Read pre-season title odds: the columns team and odds, and season where there are several."""

from pathlib import Path

from leaguesweep.analysis.matches.columns import key_of, price
from leaguesweep.analysis.matches.sources import sheets_of, shown_name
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


def read_title_odds(source: str | Path) -> dict[str, dict[str, float]]:
    """Decimal odds, by season (or "") and team."""
    found: dict[str, dict[str, float]] = {}
    try:
        for sheet in sheets_of(source, is_header):
            header: list[str] = []
            for place, cells in sheet.rows:
                row = dict(zip(header, cells, strict=False))
                if is_header(cells):
                    header = named(cells)
                elif row.get("team") and sum(map(bool, cells)) > 1:
                    odds, season = price(row.get("odds", "")), found.setdefault(row.get("season", ""), {})
                    if odds is None or row["team"] in season:
                        raise InputError(f"{place}: {row['team']} needs one price, such as 2.5 or 3/2")
                    season[row["team"]] = odds
        if not found:
            raise InputError("has no rows under the columns team and odds")
    except InputError as error:
        raise InputError(f"{shown_name(source)}: {error}") from None
    return found
