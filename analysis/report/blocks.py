"""What a report is made of.

The reader's choice is a row of keys: a setting, and a metric. A block shows when its `when` agrees with it,
and a figure draws the rows of its data that agree with it on `scope`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import polars as pl

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    when: Row = field(default_factory=dict)
    style: str = ""
    lead: str = ""


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold words, and the rest figures."""

    kind: ClassVar[str] = "table"
    caption: str
    rows: Sequence[Row]
    when: Row = field(default_factory=dict)
    labels: int = 1
    folded: bool = False


@dataclass(frozen=True)
class Code:
    kind: ClassVar[str] = "code"
    caption: str
    text: str
    folded: bool = True
    when: Row = field(default_factory=dict)


@dataclass(frozen=True)
class Figure:
    """`spec` is Vega-Lite without data. The figure shows only if its rows hold two values of `across`."""

    kind: ClassVar[str] = "figure"
    name: str
    caption: str
    spec: Row
    data: str
    scope: tuple[str, ...]
    across: str
    when: Row = field(default_factory=dict)


@dataclass(frozen=True)
class HeatMap:
    """Chances, by the name of their row. A line follows each of the columns in `lines`, counted from 1."""

    kind: ClassVar[str] = "heat map"
    caption: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[float]]
    lines: Sequence[int] = ()
    when: Row = field(default_factory=dict)

    @classmethod
    def of_places(
        cls, rows: Mapping[str, Sequence[float]], largest_error: float, lines: Sequence[int], when: Row
    ) -> "HeatMap":
        caption = f"The chance of each final place, in per cent. No standard error is above {100 * largest_error:.2f}."
        return cls(caption, [str(place + 1) for place in range(len(rows))], rows, lines, when)


Block = Text | Table | Code | Figure | HeatMap


@dataclass(frozen=True)
class Section:
    title: str
    intro: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    """`choices` has a row for each thing that the reader can pick, the default first; `pickers` names its keys."""

    title: str
    subtitle: str
    sections: Sequence[Section]
    data: Mapping[str, pl.DataFrame]
    choices: pl.DataFrame = field(default_factory=pl.DataFrame)
    pickers: Sequence[str] = ()
    metrics: Mapping[str, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    @property
    def figures(self) -> list[Figure]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Figure)]
