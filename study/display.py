"""Show results as tables, in Jupyter and at a prompt."""

from collections.abc import Mapping
from html import escape
from typing import Any

import polars as pl

from leaguesweep.analysis.report.blocks import Report
from leaguesweep.analysis.report.figures import Chart, charts_of, pick_chart
from leaguesweep.study.argument_kinds import checks_arguments
from leaguesweep.study.arguments import plain

MAX_ROWS = 60
ROW_NUMBERS = ("family", "setting", "cell", "peers")


def readable(frame: pl.DataFrame) -> pl.DataFrame:
    """As text, with each error beside its figure, and without the columns that say nothing."""
    # These bring the whole engine, which a plain query has no need of.
    from leaguesweep.analysis.queries import SETTING_KEYS
    from leaguesweep.analysis.wording import with_error

    def says_something(name: str) -> bool:
        varies = name not in (*SETTING_KEYS, "complete") or frame[name].n_unique() > 1
        return varies and name not in ROW_NUMBERS and not name.endswith("_se") and not frame[name].is_null().all()

    def text(row: Mapping[str, Any], name: str) -> str:
        if f"{name}_se" in row:
            return with_error(row[name], row[f"{name}_se"])
        return "" if row[name] is None else f"{row[name]:.6g}" if isinstance(row[name], float) else str(row[name])

    rows = frame.head(MAX_ROWS).to_dicts()
    names = filter(says_something, frame.columns)
    return pl.DataFrame([pl.Series(name, [text(row, name) for row in rows], pl.String) for name in names])


class Displayed:
    """Its `_tables` are what Jupyter and `print` show."""

    def _tables(self) -> dict[str, pl.DataFrame]:
        raise NotImplementedError

    def _notes(self) -> list[str]:
        return []

    def _shown(self) -> list[tuple[str, pl.DataFrame]]:
        return [
            (
                title if len(frame) <= MAX_ROWS else f"{title}: the first {MAX_ROWS} of {len(frame):,} rows",
                readable(frame),
            )
            for title, frame in self._tables().items()
            if len(frame)
        ]

    def __repr__(self) -> str:
        layout = {"tbl_rows": -1, "tbl_cols": -1, "tbl_width_chars": -1, "fmt_str_lengths": 200}
        with pl.Config(**layout, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True):  # type: ignore[arg-type]
            return "\n".join([*(f"{title}\n{frame}" for title, frame in self._shown()), *self._notes()])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: tuple[str, ...] | list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        tables = (
            f"<table><caption>{escape(title)}</caption><thead>{row('th', frame.columns)}</thead>"
            f"<tbody>{''.join(row('td', cells) for cells in frame.iter_rows())}</tbody></table>"
            for title, frame in self._shown()
        )
        return "".join([*tables, *(f"<p>{escape(note)}</p>" for note in self._notes())])


class Charted:
    """It gives the figures of its `_report`."""

    def _report(self) -> Report:
        raise NotImplementedError

    @checks_arguments
    def charts(self, at: Mapping[str, object] | None = None) -> dict[str, Chart]:
        """All the report's figures that have something to show, by name.

        Args:
            at: The setting to show, as in `{"teams": 16}`. By default the report's first.
        """
        return charts_of(self._report(), plain(at or {}))

    @checks_arguments
    def chart(self, name: str | None = None, at: Mapping[str, object] | None = None) -> Chart:
        """One of the report's figures.

        Args:
            name: A key of `charts()`, such as "sigma-footrule", or its first word. By default the first figure.
            at: The setting to show, as in `{"teams": 16}`. By default the report's first.
        """
        return pick_chart(self.charts(at), name)
