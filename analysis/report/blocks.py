"""What a report is made of.

The reader's choice is a row of keys: a setting, a metric and perhaps a club. A block shows when its `when` agrees with
it, and a figure draws the rows of its data that agree with it on `scope`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import polars as pl
from markupsafe import Markup

Row = Mapping[str, Any]


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    when: Row = field(default_factory=dict)
    style: str = ""
    lead: str = ""


@dataclass(frozen=True)
class Noted:
    """A cell of a table, with small print below it."""

    text: str
    note: str

    def __html__(self) -> Markup:
        return Markup("<b>{}</b> <small>{}</small>").format(self.text, self.note.replace(" ± ", "\N{NBSP}±\N{NBSP}"))


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold words, and the rest figures. A format's `Card` can stand for its name."""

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
    """`spec` is Vega-Lite without data. The figure shows only if its rows hold two values of `across`, if any.

    `among` narrows the rows further. The reader can single out a value of `series`.
    """

    kind: ClassVar[str] = "figure"
    name: str
    caption: str
    spec: Row
    data: str
    scope: tuple[str, ...]
    across: str
    when: Row = field(default_factory=dict)
    among: Row = field(default_factory=dict)
    series: str = ""


@dataclass(frozen=True)
class HeatMap:
    """Chances of places, by the name of their row. A line follows each of the places in `lines`."""

    kind: ClassVar[str] = "heat map"
    rows: Mapping[str, Sequence[float]]
    largest_error: float
    lines: Sequence[int] = ()
    when: Row = field(default_factory=dict)


Block = Text | Table | Code | Figure | HeatMap


@dataclass(frozen=True)
class Picker:
    """`options` are labels by value, and `first` is picked at the start. It stands at the top, or in a `section`."""

    name: str
    label: str
    options: Mapping[str, str]
    first: str
    section: str = ""


@dataclass(frozen=True)
class Section:
    """`data` is for its figures. With `side_by_side`, a wide screen has its figure beside its table."""

    title: str
    intro: str
    blocks: Sequence[Block]
    data: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    side_by_side: bool = False


@dataclass(frozen=True)
class Report:
    """The first section is the first screen.

    `choices` has a row for each setting that the reader can pick, the default first. Its column `picks` has the
    pickers' values for it. `keys` are the grid keys that vary, and `hint` explains the pickers.
    """

    title: str
    subtitle: str
    sections: Sequence[Section]
    choices: pl.DataFrame = field(default_factory=pl.DataFrame)
    pickers: Sequence[Picker] = ()
    keys: Sequence[str] = ()
    hint: str = ""
    warnings: Sequence[str] = ()

    @property
    def figures(self) -> list[Figure]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Figure)]

    @property
    def data(self) -> dict[str, pl.DataFrame]:
        every = {name: rows for section in self.sections for name, rows in section.data.items()}
        return {figure.data: every[figure.data] for figure in self.figures}
