"""Find the columns of a results table by their names, and read one row's score and odds."""

import re
from dataclasses import dataclass

from leaguesweep.engine.errors import InputError

# In order of preference, without case, spaces or punctuation.
NAMES = {
    "home": "hometeam home team1 homeclub homeside homename host",
    "away": "awayteam away team2 visitor awayclub awayside awayname guest visitors visitingteam",
    "home_goals": "fthg hg hgoal homegoals homescore homegoal goalshome scorehome hometeamgoals hometeamscore "
    "goals1 score1",
    "away_goals": "ftag ag vgoal awaygoals awayscore awaygoal goalsaway scoreaway awayteamgoals awayteamscore "
    "goals2 score2 visitorgoals visitorscore",
    "score": "ft score result fulltime finalscore ftscore fulltimescore",
    "date": "date matchdate datetime gamedate dateutc",
    "season": "season",
    "year": "year",
    "country": "country",
    "tier": "tier div division league competition",
}
BOOKMAKERS = ("b365", "bw", "iw", "lb", "ps", "wh", "vc")
ODDS = (
    [[f"{name}{side}" for side in "hda"] for name in BOOKMAKERS],
    *([[f"{name}{side}" for side in "hda"]] for name in ("avg", "bbav", "avgc", "psc", "p", "odds")),
    [["homeodds", "drawodds", "awayodds"], ["oddshome", "oddsdraw", "oddsaway"]],
)
UNPLAYED = {
    "", "-", "?", "?-?", "-:-", "v", "vs", "vs.", "p", "pp", "p-p", "na", "n/a", "#n/a", "nan", "null", "none", "tbd",
    "postponed", "cancelled", "canceled", "abandoned",
}  # fmt: skip
LEAST_BOOK = 0.8  # inverse odds add up to about one, or they are not odds
DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"))
GOALS = re.compile(r"(\d{1,9})(?:[.,]0+)?")
SCORE = re.compile(r"(\d{1,9}) ?[-:] ?(\d{1,9})(?: ?\(\d+ ?[-:] ?\d+\))?")


def key_of(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def price(text: str) -> float | None:
    """Decimal odds, from 2.5, 2,5, 3/2, or the American +150 or -200."""
    if re.fullmatch(r"[+-][1-9]\d{2,6}", text):
        return 1 + (int(text) / 100 if text[0] == "+" else -100 / int(text))
    numerator, slash, denominator = text.replace(",", ".").partition("/")
    try:
        odds = 1 + float(numerator) / float(denominator) if slash else float(numerator)
    except (ValueError, ZeroDivisionError):
        return None
    return odds if 1 < odds < 1e9 else None


@dataclass(frozen=True)
class Columns:
    """`odds` lists sets of bookmakers, of which the first with a price is used."""

    at: dict[str, int]
    odds: list[list[list[int]]]

    @classmethod
    def of(cls, header: list[str]) -> "Columns | None":
        keys = [key_of(name) for name in header]
        at = {}
        for column, names in NAMES.items():
            if name := next((name for name in names.split() if name in keys), None):
                at[column] = keys.index(name)
        if not {"home", "away"} <= at.keys() or not ("score" in at or {"home_goals", "away_goals"} <= at.keys()):
            return None
        for index in at.values():
            if keys.count(keys[index]) > 1:
                raise InputError(
                    f"two columns are named {header[index]}. Tell them apart, as in home_goals, away_goals"
                )
        odds = [[[keys.index(name) for name in trio] for trio in trios if {*trio} <= {*keys}] for trios in ODDS]
        return cls(at, [trios for trios in odds if trios])

    def get(self, cells: list[str], column: str) -> str:
        index = self.at.get(column, len(cells))
        return cells[index] if index < len(cells) else ""

    def score(self, cells: list[str]) -> tuple[int, int] | None:
        """None for a fixture that has not been played."""
        apart = "home_goals" in self.at and "away_goals" in self.at
        given = [self.get(cells, name) for name in (["home_goals", "away_goals"] if apart else ["score"])]
        texts = [text.translate(DASHES).lstrip("'") for text in given]
        if all(text.lower() in UNPLAYED for text in texts):
            return None
        found = [(GOALS if apart else SCORE).fullmatch(text) for text in texts]
        goals = [int(number) for match in found if match for number in match.groups()]
        if len(goals) != 2:
            mend = "Goals are whole numbers" if apart else "Write it like 2-1, as text and not as a date"
            raise InputError(f"cannot read the score {' and '.join(map(repr, given))}. {mend}, or leave it empty")
        return goals[0], goals[1]

    def chances(self, cells: list[str]) -> list[float] | None:
        """Of a home win, a draw and an away win: inverse odds, scaled to one, averaged over the bookmakers."""
        for trios in self.odds:
            prices = ([price(cells[index]) for index in trio if index < len(cells)] for trio in trios)
            inverses = [[1 / odds for odds in trio if odds] for trio in prices]
            if books := [
                [chance / sum(book) for chance in book]
                for book in inverses
                if len(book) == 3 and sum(book) > LEAST_BOOK
            ]:
                return [sum(side) / len(books) for side in zip(*books, strict=True)]
        return None
