"""A forecast in words and tables, for the screen and for its page."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from leaguesweep.analysis.report import guide
from leaguesweep.analysis.report.blocks import Block, HeatMap, Report, Row, Section, Table, Text
from leaguesweep.analysis.report.cards import DIAGRAMS, Card
from leaguesweep.analysis.report.plain import Plain
from leaguesweep.analysis.wording import ERRORS, ends_words, group_words, per_cent, with_error
from leaguesweep.engine.formats.format import Format
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.words import listing

STOPPING = "The table on points a match, and where playing on would leave each club"
NAMED_FROM = 0.01  # the least chance that a sentence mentions


def in_a_hundred(chance: float, se: float) -> str:
    return "over 99" if chance >= 0.995 else Plain("", "{}", "").words(chance, se)


def is_detail(column: str) -> bool:
    """A phone shows only the first columns."""
    return column != "club" and not column.endswith("%")


@dataclass(frozen=True)
class ForecastTables:
    """Those of a `Forecast`. `state` says how far the season has come, and `given` what the user has changed in it."""

    season: str
    state: str
    card: Card
    clubs: pl.DataFrame
    groups: pl.DataFrame
    accuracy: pl.DataFrame
    given: Sequence[str]
    notes: Sequence[str]

    @property
    def format(self) -> Format:
        return self.card.format

    @property
    def prizes(self) -> Prizes:
        return self.format.prizes

    @property
    def legend(self) -> str:
        points = " Nine seasons in ten end within the range of points." if "points" in self.clubs else ""
        return f"Played for: the title, {ends_words(self.prizes.top, self.prizes.bottom)}.{points} {ERRORS}"

    def points_cells(self, club: Row) -> Row:
        if "points" not in club:
            return {}
        return {
            "played": club["played"],
            "points": int(club["points"]) if club["points"].is_integer() else club["points"],
            "expected": with_error(club["expected_points"], club["expected_points_se"], least=1, most=2),
            "range": f"{club['points_low']:g} to {club['points_high']:g}",
        }

    @property
    def club_rows(self) -> list[Row]:
        prizes = {"title": "title", "top": f"top {self.prizes.top}"}
        if self.prizes.bottom:
            prizes["relegation"] = f"bottom {self.prizes.bottom}" if self.format.is_cup else "relegation"
        return [
            {"club": club["team"], **self.points_cells(club)}
            | {f"{label}, %": per_cent(club, prize) for prize, label in prizes.items()}
            for club in self.clubs.iter_rows(named=True)
        ]

    @property
    def group_rows(self) -> list[Row]:
        """Only while it is open who plays in which."""
        rows = {team: {"club": team} for team in self.clubs["team"]}
        for _, group in self.groups.group_by("stage", "first_place", maintain_order=True) if len(self.groups) else ():
            for row in group.iter_rows(named=True) if not group["chance"].is_in([0.0, 1.0]).all() else ():
                rows[row["team"]][f"{group_words(row)}, %"] = per_cent(row, "chance")
        return [row for row in rows.values() if len(row) > 1]

    @property
    def stopped_rows(self) -> list[Row]:
        return [
            {"club": club["team"], "place": club["place_if_stopped"], "points a match": f"{club['points_a_match']:.3f}"}
            | {f"{way}, %": per_cent(club, way) for way in ("higher", "same", "lower")}
            for club in self.clubs.sort("place_if_stopped").iter_rows(named=True)
        ]

    @property
    def stopped_verdict(self) -> list[str]:
        order, bottom = self.clubs.sort("place_if_stopped").to_dicts(), self.prizes.bottom
        sentences = [
            f"Stopping now makes {order[0]['team']} champion, which playing on does in "
            f"{per_cent(order[0], 'title')}% of seasons."
        ]
        if down := [f"{club['team']} ({per_cent(club, 'relegation')}%)" for club in order[len(order) - bottom :]]:
            sentences.append(f"It relegates {listing(down)}, with the chance of that by playing on in brackets.")
        if any(group.carry != 1 for stage in self.format.stages for group in stage.groups):
            sentences.append(
                "Once points are cut, the matches before the cut count for as much less in points a match."
            )
        played, stopped, gain = (
            with_error(row["kendall_tau"], row["kendall_tau_se"], signed=row["ending"] == "difference")
            for row in self.accuracy.iter_rows(named=True)
        )
        return [
            *sentences,
            f"Against the clubs' true order, Kendall's tau is {played} by playing on and {stopped} on stopping "
            f"({gain}).",
        ]

    @property
    def tables(self) -> dict[str, list[Row]]:
        """For the screen, by title."""
        tables = {f"{self.season}\n{self.state}": self.club_rows, "The chance of each group": self.group_rows}
        tables[STOPPING] = self.stopped_rows if len(self.accuracy) else []
        return {title: rows for title, rows in tables.items() if rows}

    @property
    def sentences(self) -> list[str]:
        return [self.legend, *(self.stopped_verdict if len(self.accuracy) else ()), *self.given, *self.notes]

    def race(self, prize: str, most: int, verb: str) -> str:
        """Such as 'Celtic win the title in 88 seasons of 100 and Rangers in 12'."""
        ahead = self.clubs.filter(pl.col(prize) >= NAMED_FROM).sort(prize, descending=True, maintain_order=True)
        if len(sure := ahead.filter(pl.col(prize) == 1, pl.col(f"{prize}_se") == 0)):
            return f"{listing(sure['team'])} {verb}."
        clauses = [
            f"{club['team']} {'' if number else f'{verb} '}in {in_a_hundred(club[prize], club[f'{prize}_se'])}"
            + ("" if number else " seasons of 100")
            for number, club in enumerate(ahead.head(most).iter_rows(named=True))
        ]
        return f"{listing(clauses)}." if clauses else ""

    @property
    def heat_map(self) -> HeatMap:
        rows, largest = dict(self.clubs.select("team", "places").iter_rows()), max(self.clubs["places_se"].list.max())
        return HeatMap(rows, largest, self.prizes.lines(len(rows)))

    @property
    def report(self) -> Report:
        title, drop = self.race("title", 3, "win the title"), self.race("relegation", self.prizes.bottom + 2, "go down")
        answer: list[Block] = [
            Text("" if self.format.is_cup else drop, style="headline", lead=title),
            Table("", [{"The format": self.card}]),
            self.heat_map,
            Table("", [{key: row[key] for key in sorted(row, key=is_detail)} for row in self.club_rows]),
            Text(f"{self.legend} {DIAGRAMS}", style="note"),
        ]
        stopping: list[Block] = []
        if len(self.accuracy):
            stopping = [*map(Text, self.stopped_verdict), Table(STOPPING, self.stopped_rows)]
        groups = [Table("The chance to play in each", self.group_rows)] if self.group_rows else []
        return Report(
            title="How will the season end?",
            subtitle=f"{self.season}. {self.state}",
            sections=[
                Section("The forecast", "", answer),
                Section("Groups", "", groups),
                Section("Playing on, or stopping now", "", stopping),
                Section("What it assumes", "", [*map(Text, self.notes)]),
                guide.rules([(self.card, {})]),
            ],
            warnings=self.given,
        )
