"""Find the columns of a results table: as the user says, by their names, and by what they hold."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product

from leaguesweep.analysis.matches.dates import TIME_OF_DAY, looks_like_date
from leaguesweep.analysis.matches.names import ROLES, SIDES, candidates, key_of
from leaguesweep.analysis.matches.scores import read_score
from leaguesweep.analysis.matches.statuses import Status, status_of
from leaguesweep.engine.errors import InputError, suggestion
from leaguesweep.engine.words import listing

BOOKMAKERS = ("b365", "bw", "iw", "lb", "ps", "wh", "vc")
# Sets of bookmakers, of which the first with a price is used.
BOOKS = (BOOKMAKERS, *((name,) for name in ("avg", "bbav", "avgc", "psc", "p")))
ODDS = ("home_odds", "draw_odds", "away_odds")
DECIMAL = re.compile(r"\d+[.,]\d*[1-9]\d*|\d+/\d+|[+-]\d{3,}")
NUMBER = re.compile(r"[-+\d.,:/ ]+")
EXAMPLE = "--columns home=Heim,away=Gast,score=Ergebnis"

Given = Mapping[str, str]


class NoMatchesError(InputError):
    """Unlike a file that cannot be understood, it can be left out from among others."""


def given_columns(written: str | Given | None) -> dict[str, str]:
    """From a mapping, or from text such as home=Heim,away=Gast. An empty name switches a role off."""
    if isinstance(written, str):
        entries = [entry.partition("=") for entry in re.split(r"[,;](?=[\w\s-]+=)", written)]
        if not all(equals for _, equals, _ in entries):
            raise InputError(f"columns: cannot read '{written}'. Write it like {EXAMPLE}")
        written = {role: name for role, _, name in entries}
    given = {re.sub(r"[ -]", "_", str(role).strip().lower()): str(name or "") for role, name in (written or {}).items()}
    if unknown := next((role for role in given if role not in ROLES), None):
        raise InputError(f"columns: '{unknown}' is nothing that a column holds. {suggestion(unknown, ROLES)}")
    return {role: name.strip() for role, name in given.items()}


def named(header: list[str], name: str) -> list[int]:
    """The columns of that name, or else the column of that number."""
    for fold in str, key_of:
        if found := [index for index, own in enumerate(header) if fold(own) == fold(name) != ""]:
            return found
    return [int(name) - 1] if re.fullmatch(r"[1-9]\d{0,2}", name) and int(name) <= len(header) else []


def options_in(header: list[str], given: Given) -> dict[str, list[int]]:
    chosen = {role: named(header, name) for role, name in given.items()}
    taken = {index for indexes in chosen.values() for index in indexes}
    found = {role: [index for index in indexes if index not in taken] for role, indexes in candidates(header).items()}
    if not (found.get("score") or found.get("home_goals")):  # beside a score, points are those for the table
        found |= {f"{side}_goals": found.get(f"{side}_points", []) for side in SIDES}
    if given.get("score"):
        found["home_goals"] = found["away_goals"] = []
    return {role: indexes for role, indexes in (found | chosen).items() if indexes}


def lacking(roles: Mapping[str, object], given: Given) -> list[str]:
    """What a header must have and does not."""
    score = [] if "score" in roles or {"home_goals", "away_goals"} <= roles.keys() else ["score"]
    wanted = ["home", "away", *score, *(role for role, name in given.items() if name)]
    return [role for role in dict.fromkeys(wanted) if role not in roles]


def mostly(values: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(value)) for value in values) > len(values)


def status_column(values: Mapping[int, list[str]]) -> dict[str, int]:
    """One that holds words such as Finished and Scheduled, under any name."""

    def is_status(text: str) -> bool:
        return text.lower() not in ("true", "false") and len(text) > 3 and status_of(text) != Status.UNKNOWN

    return next(({"status": index} for index, own in values.items() if mostly(own, is_status)), {})


def team_columns(header: list[str], options: dict[str, list[int]], values: Mapping[int, list[str]]) -> tuple[int, int]:
    """The two that hold the same names, unlike a venue. Names go before numbers, and odds are never teams."""
    for side in SIDES:
        priced = [index for index in options[side] if mostly(values[index], DECIMAL.fullmatch)]
        if priced == options[side]:
            raise InputError(f"the column {header[priced[0]]} holds odds, not teams. Name the teams': {EXAMPLE}")
        options[f"{side}_odds"] = options.get(f"{side}_odds", []) + priced
        options[side] = [index for index in options[side] if index not in priced]

    def merit(pair: tuple[int, int]) -> tuple[bool, bool]:
        home, away = (values[index] for index in pair)
        return not mostly(home + away, NUMBER.fullmatch), not {*home}.isdisjoint(away)

    return max(product(options["home"], options["away"]), key=merit)


def date_column(header: list[str], values: Mapping[int, list[str]]) -> dict[str, int]:
    """One that holds dates under a name that we do not know. A single date is when the file was made."""
    dated = [
        index
        for index, own in values.items()
        if mostly(own, partial(looks_like_date, column=header[index]))
        and len({TIME_OF_DAY.sub("", text) for text in own}) > 1
    ]
    if len(dated) > 1:
        names = listing(header[index] for index in dated)
        raise InputError(f"{names} all hold dates. Say which is the match's: --columns date={header[dated[0]]}")
    return {"date": dated[0]} if dated else {}


@dataclass(frozen=True)
class Columns:
    """`at` gives each role's column. `odds` lists sets of bookmakers, each with its three columns."""

    at: dict[str, int]
    odds: list[list[list[int]]]

    @classmethod
    def of(cls, header: list[str], sample: list[list[str]], given: Given) -> "Columns":
        """`sample` has some of the rows below the header."""
        options, keys = options_in(header, given), [key_of(name) for name in header]
        values = {k: [cells[k] for cells in sample if k < len(cells) and cells[k]] for k in range(len(header))}
        teams = dict(zip(SIDES, team_columns(header, options, values), strict=True))
        options.get("score", []).sort(key=lambda index: not any(map(read_score, values[index])))
        at = {role: indexes[0] for role, indexes in options.items() if indexes} | teams
        for role in at.keys() & {"home", "away", "home_goals", "away_goals", "score", "date", "season", "tier"}:
            if any(
                header[index].casefold() == header[at[role]].casefold() for index in options[role] if index != at[role]
            ):
                raise InputError(
                    f"two columns are named {header[at[role]]}. Give them by their numbers, as in "
                    "--columns home_goals=3,away_goals=5"
                )
        split_date = all(role in at and mostly(values[at[role]], str.isdigit) for role in ("year", "month", "day"))
        if not split_date:
            at = {role: index for role, index in at.items() if role not in ("month", "day")}
            if "date" not in at and "date" not in given:
                used = {*at.values()}
                at |= date_column(header, {index: own for index, own in values.items() if index not in used})
        if "status" not in at and "status" not in given:
            at |= status_column({index: own for index, own in values.items() if index not in at.values()})
        books = [[[name + side for side in "hda"] for name in names] for names in BOOKS]
        odds = [[[*map(keys.index, trio)] for trio in trios if {*trio} <= {*keys}] for trios in books]
        if {*ODDS} <= at.keys():
            odds.insert(0 if "home_odds" in given else len(odds), [[at[role] for role in ODDS]])
        return cls(at, [trios for trios in odds if trios])


def no_header(top: list[list[str]], given: Given) -> InputError:
    """Say why a sheet's first rows hold no header."""
    filled = [cells for row in top if (cells := [cell for cell in row if cell])]
    if not filled:
        return NoMatchesError("is empty")
    if filled[0][0].startswith("= "):
        return InputError("is in openfootball's Football.TXT layout. Use that project's JSON, or CSV")
    if filled[0][0].startswith("<"):
        return InputError("is a web page, not a results file. Save its table as CSV or xlsx")
    # A title has few cells, and a row of results may chance to have one that reads as a name.
    width = sorted(map(len, filled))[len(filled) // 2]
    header = max(top, key=lambda row: (len(options_in(row, given)) > 1, 2 * sum(map(bool, row)) > width))
    if len({*header[1:]} & {cells[0] for cells in filled}) > 2:
        return InputError("is a cross table, with the teams along both edges. Give it a row for each match")
    missing = lacking(options_in(header, given), given)
    wanted = listing(f"'{given[role]}'" if given.get(role) else role for role in missing)
    return InputError(
        f"has no column for {wanted}. Its columns are {listing(filter(None, header), 60)}. "
        f"Say which is which, by name or number, as in {EXAMPLE}"
    )
