"""Read the fixtures in a results file."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from leaguesweep.analysis.matches.columns import NAMES, Columns, key_of
from leaguesweep.analysis.matches.dates import DateOrder, read_dates
from leaguesweep.analysis.matches.sources import HEADER_WITHIN, MAX_ROWS, Sheet, sheets_of
from leaguesweep.engine.errors import InputError

HEADER_WORDS = frozenset(NAMES["home"].split() + NAMES["away"].split())


@dataclass(slots=True)
class Fixture:
    """`goals` is None where it has not been played. `tier` has the country and the division, where given."""

    place: str
    home: str
    away: str
    goals: tuple[int, int] | None
    chances: list[float] | None
    season: str
    tier: tuple[str, str]
    written_date: str
    date: datetime.date = datetime.date.min


def fixture_in(place: str, cells: list[str], columns: Columns) -> Fixture | None:
    """None for a row that is not a fixture: an empty one, a heading, a note or a total."""
    home, away, date = (columns.get(cells, column) for column in ("home", "away", "date"))
    filled = [cell for cell in cells if cell]
    if not (home and away) and (len(filled) <= 1 or filled[0].lower().startswith(("total", "sum", "#"))):
        return None
    goals = columns.score(cells)
    if not (home and away):
        if goals is None:
            return None
        raise InputError("has a score, but not both teams")
    if home.casefold() == away.casefold() and goals:
        raise InputError(f"{home} plays itself")
    if goals and "date" in columns.at and not date:
        raise InputError("has a score, but no date")
    tier = columns.get(cells, "country"), columns.get(cells, "tier")
    season = columns.get(cells, "season") or columns.get(cells, "year") * ("date" not in columns.at)
    return Fixture(place, home, away, goals, columns.chances(cells), season, tier, date.lstrip("'"))


def fixtures_in(sheet: Sheet) -> Iterator[Fixture]:
    columns = None
    for number, (place, cells) in enumerate(sheet.rows):
        if number > MAX_ROWS:
            raise InputError(f"has over {MAX_ROWS:,} rows. Split it by league or by season")
        try:
            # Files that were pasted together repeat their header, perhaps with other columns.
            if columns is None or not HEADER_WORDS.isdisjoint(map(key_of, cells[: max(columns.at["home"], 8) + 2])):
                if header := Columns.of(cells):
                    columns = header
                    continue
                if columns is None and number > HEADER_WITHIN:
                    return
            if columns and (fixture := fixture_in(place, cells, columns)):
                yield fixture
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def label_sheets(found: dict[str, list[Fixture]]) -> None:
    """Sheets without a team in common are leagues. Others are seasons, unless there are dates to go by."""
    teams = [{fixture.home for fixture in fixtures} for fixtures in found.values()]
    apart = sum(map(len, teams)) == len(set[str]().union(*teams))
    for name, fixtures in found.items():
        for fixture in fixtures:
            if apart:
                fixture.tier = fixture.tier if any(fixture.tier) else ("", name)
            elif not fixture.written_date:
                fixture.season = fixture.season or name


def read_fixtures(source: str | Path, date_order: DateOrder | None) -> list[Fixture]:
    """In the file's order."""
    sheets = sheets_of(source, lambda cells: Columns.of(cells) is not None)
    found = {sheet.name: fixtures for sheet in sheets if (fixtures := list(fixtures_in(sheet)))}
    if not found:
        raise InputError(
            "has no matches under a header that names the teams and the score. "
            "Use the columns date, home, away, home_goals and away_goals (or score)"
        )
    if len(found) > 1:
        label_sheets(found)
    fixtures = [fixture for some in found.values() for fixture in some]
    places: dict[str, str] = {}
    for fixture in fixtures:
        if fixture.written_date and (fixture.goals or fixture.written_date[-1].isdigit()):
            places.setdefault(fixture.written_date, fixture.place)
    dates = read_dates(places, date_order)
    for fixture in fixtures:
        fixture.date = dates.get(fixture.written_date, fixture.date)
    return fixtures
