"""A report's figures, one by one and without the page."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from leaguesweep.analysis.report.blocks import Figure, Report, Row
from leaguesweep.engine.errors import InputError, suggestion

FigureFormat = Literal["svg", "pdf"]


@dataclass(frozen=True)
class Chart:
    """One of a report's figures. Jupyter draws it, with no network.

    Attributes:
        name: As `export` names its file, such as "matches-kendall_tau".
        caption: What it shows.
        spec: The Vega-Lite chart with its data, which `altair.Chart.from_dict` takes.
    """

    name: str
    caption: str
    spec: dict[str, Any] = field(repr=False)

    def svg(self) -> str:
        """The figure as SVG text."""
        import vl_convert

        return vl_convert.vegalite_to_svg(self.spec)

    def pdf(self) -> bytes:
        """The figure as the bytes of a PDF file."""
        import vl_convert

        return vl_convert.vegalite_to_pdf(self.spec)

    def _repr_svg_(self) -> str:
        return self.svg()


def chosen(report: Report, at: Mapping[str, object]) -> Row:
    """The first that fits. An alpha or a sigma asks for one setting, and not for the average."""
    choices = report.choices.filter(settings=1) if at.keys() & {"alpha", "sigma"} & {*report.keys} else report.choices
    for key, value in at.items():
        if key not in report.keys:
            raise InputError(f"at: '{key}' does not vary in this sweep. These do: {', '.join(report.keys) or 'none'}")
        known = choices[key].unique().sort()
        choices = choices.filter(pl.col(key) == pl.lit(str(value)).cast(known.dtype, strict=False))
        if choices.is_empty():
            raise InputError(f"at: no setting has {key} = {value}. Choose from: {', '.join(map(str, known))}")
    return choices.row(0, named=True) if len(choices) else {}


def drawn(data: Mapping[str, pl.DataFrame], figure: Figure, choice: Row) -> dict[str, Any] | None:
    """The figure with its data, as the page would show it for this choice."""
    # Every result can give charts, and few are asked to. These take a twentieth of a small command to import.
    from leaguesweep.analysis.report.charts import with_rows
    from leaguesweep.analysis.report.page import portable

    chosen = {**choice, **figure.when}
    rows = data[figure.data].filter(True, **{key: chosen[key] for key in figure.scope}, **figure.among)
    is_shown = rows[figure.across].n_unique() > 1 if figure.across else len(rows)
    return with_rows(figure.spec, portable(rows).to_dicts()) if is_shown else None


def charts_of(report: Report, at: Mapping[str, object]) -> dict[str, Chart]:
    """Those that have something to show at this setting, in the page's order."""
    choice, data = chosen(report, at), report.data
    specs = ((figure, drawn(data, figure, choice)) for figure in report.figures if choice or not figure.scope)
    return {figure.name: Chart(figure.name, figure.caption, spec) for figure, spec in specs if spec}


def pick_chart(charts: Mapping[str, Chart], name: str | None) -> Chart:
    """By its name or the first word of that. Without one, the first."""
    if not charts:
        raise InputError("there is no chart: a figure needs two or more formats, settings or point systems")
    for chart in charts.values():
        if name is None or name in (chart.name, chart.name.partition("-")[0]):
            return chart
    raise InputError(f"name: there is no chart '{name}'. {suggestion(str(name), charts)}")
