"""Read the rows below one header. Each distinct text of a column is read once."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from leaguesweep.analysis.matches.columns import Columns
from leaguesweep.analysis.matches.dates import DateOrder, read_dates, unmarked
from leaguesweep.analysis.matches.names import key_of
from leaguesweep.analysis.matches.odds import chances_of, price
from leaguesweep.analysis.matches.rows import NO_DAY, Rows, Texts
from leaguesweep.analysis.matches.scores import Score, full_score, kick_offs
from leaguesweep.analysis.matches.sheets import BETWEEN_CELLS, cells_of, tidy
from leaguesweep.analysis.matches.statuses import Status, status_given_scores, status_in_note
from leaguesweep.engine.arrays import Doubles, Flags, Longs

SCORE_PARTS = {"goals": "score", "regular": "", "extra_time": "extra_time", "penalties": "penalties"}
OVERTIME = re.compile(r"\b(\d?OT|SO|AOT|AP|AET|PEN)\b|(?i:overtime|extra.time|shoot.?out|penalties)")
NORMAL_TIME = {"", "0", "false", "no", "n", "na", "ft", "reg", "regular", "regulation"}
TABLE_PLACE = re.compile(r"^\(\d+\.\) | \(\d+\.\)$")  # Transfermarkt's (3.) beside a name
HOME_COUNTRY, AWAY_COUNTRY = re.compile(r" [a-z]{2,3}$"), re.compile(r"^[a-z]{2,3} ")  # FBref's, in cups


@dataclass(frozen=True)
class Column:
    """A column's distinct texts, and which of them each row has."""

    texts: list[str]
    codes: NDArray[np.integer]

    @classmethod
    def of(cls, cells: pl.Series) -> "Column":
        distinct = cells.unique(maintain_order=True)
        return cls([*map(tidy, distinct.to_list())], cells.cast(pl.Enum(distinct)).to_physical().to_numpy())

    def map(self, read: Callable[[str], Any] = str, kind: type = object) -> NDArray[Any]:
        values: NDArray[Any] = np.array([*map(read, self.texts)], kind)[self.codes]
        return values


@dataclass(frozen=True)
class Block:
    """The rows of a sheet that stand under one header."""

    unit: str
    rows: pl.DataFrame
    columns: Columns

    @classmethod
    def of(cls, unit: str, rows: pl.DataFrame, columns: Columns) -> "Block":
        return cls(unit, rows.with_columns(split=pl.col("cells").str.split(BETWEEN_CELLS)), columns)

    def cells(self, index: int) -> pl.Series:
        return self.rows["split"].list.get(index, null_on_oob=True).fill_null("")

    def has(self, *roles: str) -> bool:
        return {*roles} <= self.columns.at.keys()

    def column(self, *roles: str, between: str = " ") -> Column:
        """Several roles are joined, and one that the header lacks is passed over."""
        found = [self.cells(self.columns.at[role]) for role in roles if self.has(role)]
        if not found:
            return Column([""], np.zeros(len(self.rows), np.uint8))
        return Column.of(pl.select(pl.concat_str(found, separator=between)).to_series())

    def teams(self, spellings: dict[str, str]) -> tuple[Texts, Texts]:
        """Names that differ only in letter case are spelled as they first stand."""
        home, away = self.column("home"), self.column("away")
        flagged = all(
            pattern.search(text)
            for pattern, side in ((HOME_COUNTRY, home), (AWAY_COUNTRY, away))
            for text in side.texts
            if text
        )

        def names(side: Column, country: re.Pattern[str]) -> Texts:
            def name(text: str) -> str:
                text = (country if flagged else TABLE_PLACE).sub("", text)
                return spellings.setdefault(text.casefold(), text)

            return side.map(name)

        return names(home, HOME_COUNTRY), names(away, AWAY_COUNTRY)

    def scores(self) -> tuple[list[Score | str | None], NDArray[np.integer]]:
        """The distinct ones, and which each row has."""
        parts = {}
        for part, whole in SCORE_PARTS.items():
            sides = [f"home_{part}", f"away_{part}"]
            parts[part] = sides if self.has(*sides) else [whole] if self.has(whole) else []
        roles = [role for some in parts.values() for role in some]
        column = self.column(*roles, between=BETWEEN_CELLS)
        cells = [dict(zip(roles, cells_of(text), strict=True)) for text in column.texts]
        times = kick_offs([row.get("score", "") for row in cells])
        return [
            None
            if row.get("score") in times
            else full_score({part: [row[role] for role in some] for part, some in parts.items()})
            for row in cells
        ], column.codes

    def statuses(self, written: Flags, has_goals: Flags) -> tuple[Longs, Texts]:
        """With each as it is written. Where there is none, a note may say it."""
        column = self.column("status")
        counts = (np.bincount(column.codes, flags, len(column.texts)) for flags in (written, has_goals))
        stated = np.array([*map(status_given_scores, column.texts, *counts)], np.int64)[column.codes]
        return np.where(stated == Status.UNSTATED, self.column("remark").map(status_in_note, int), stated), column.map()

    def days(self, wanted: Flags, order: DateOrder | None) -> tuple[Longs, Texts]:
        """Of the wanted rows, with each date as it is written. NO_DAY where there is none to read."""
        parts = ("year", "month", "day") if self.has("month") and not self.has("date") else ("date",)
        column, numbers = self.column(*parts, between="-"), self.rows["number"]
        written = column.map(unmarked)
        texts = [unmarked(column.texts[code]) for code in np.unique(column.codes[wanted])]
        dates = read_dates(texts, order, lambda text: f"{self.unit} {numbers[int(np.argmax(written == text))]}")
        days = column.map(lambda text: date.toordinal() if (date := dates.get(unmarked(text))) else NO_DAY, int)
        return days, written

    def chances(self) -> Doubles:
        chances = np.full((len(self.rows), 3), np.nan)
        for trios in self.columns.odds:
            if (unpriced := np.flatnonzero(np.isnan(chances[:, 0]))).size:
                prices = [
                    [Column.of(self.cells(index).gather(unpriced)).map(price, float) for index in trio]
                    for trio in trios
                ]
                chances[unpriced] = chances_of(np.array(prices))
        return chances

    def is_aside(self, row: int) -> bool:
        """Whether a row without two teams is a heading, a note or a total."""
        filled = [cell for cell in cells_of(self.rows["cells"][row]) if cell]
        return len(filled) <= 1 or filled[0].lower().startswith(("total", "sum", "#"))

    def dates_of(self, paired: Flags, played: Flags, order: DateOrder | None) -> tuple[Longs, Texts]:
        """With a fault for each played match that has none. That then takes its neighbour's, and so its season."""
        day, written = self.days(paired, order)
        fault = np.full(len(day), "", object)
        if (written == "").all():
            return day, fault
        above = day[np.maximum.accumulate(np.where(day != NO_DAY, np.arange(len(day)), 0))]
        undated, blank = played & (day == NO_DAY), written == ""
        # A list that gives each day's date once leaves many blank. One blank date is a slip.
        if 4 * (undated & blank).sum() >= played.sum():
            undated &= ~blank | (above == NO_DAY)
        fault[undated] = [
            f"cannot read the date {text!r}. Write it like 2016-08-27" if text else "has a score, but no date"
            for text in written[undated]
        ]
        return np.where(played, np.where(above == NO_DAY, day[np.argmax(day != NO_DAY)], above), day), fault

    def seasons(self, is_dated: bool) -> Texts:
        """Without dates, a column of years will do, or else headings such as Season 2023/24."""
        if self.has("season") or is_dated:
            return self.column("season").map()
        return (self.column("year") if self.has("year") else Column.of(self.rows["heading"])).map()

    def overtime(self) -> Flags:
        """Where a column of its own, the status or a note says that a match went beyond normal time."""
        marked = self.column("status", "remark").map(lambda text: bool(OVERTIME.search(text)), bool)
        flags: Flags = marked | self.column("overtime").map(lambda text: key_of(text) not in NORMAL_TIME, bool)
        return flags

    def rounds(self) -> Texts:
        """With the stage and the group."""
        groups = self.column("group").map(lambda text: f" group {text.split()[-1]}" if text else "")
        rounds: Texts = self.column("stage", "round").map() + groups
        return rounds

    def fixtures(self, spellings: dict[str, str], date_order: DateOrder | None) -> Rows:
        (home, away), (scores, codes) = self.teams(spellings), self.scores()
        numbers = np.array([score if isinstance(score, Score) else Score(0, 0) for score in scores], np.int64)[codes]
        fault = np.array([score if isinstance(score, str) else "" for score in scores], object)[codes]
        written, has_goals = np.array([score is not None for score in scores])[codes], numbers[:, :3].any(axis=1)
        status, stated = self.statuses(written, has_goals)
        played = written & (status < Status.UNFINISHED) & ((status != Status.WAITING) | has_goals)

        paired = (home != "") & (away != "")
        kept, alone = paired.copy(), paired & (home == away)
        kept[played & ~paired] = [not self.is_aside(int(row)) for row in np.flatnonzero(played & ~paired)]
        day, date_fault = self.dates_of(paired, played & kept, date_order)
        fault = np.where(fault == "", np.where(paired, date_fault, "has a score, but not both teams"), fault)
        fault[alone] = home[alone] + " plays itself"
        fault[~played] = ""

        remark, unknown = np.full(len(day), "", object), played & (status == Status.UNKNOWN)
        remark[played & (numbers[:, 3] > 0)] = "only the shoot-out is given, so the match counts as 0-0"
        remark[unknown] = "the status '" + stated[unknown] + "' is taken to mean played"
        return Rows(
            np.full(len(day), self.unit, object), self.rows["number"].to_numpy(), home, away, day, played,
            numbers[:, :2], numbers[:, 2], (numbers[:, 4] > 0) | self.overtime(), status, self.chances(),
            self.seasons(day.max() > NO_DAY), self.column("country").map(), self.column("tier").map(), self.rounds(),
            fault, remark,
        )[kept]  # fmt: skip
