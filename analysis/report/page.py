"""Write a report as HTML, and its figures as files."""

import base64
import gzip
import json
import math
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import jinja2
import platformdirs
import polars as pl

from leaguesweep.analysis.report.blocks import Figure, Report, Row
from leaguesweep.analysis.report.charts import DATA
from leaguesweep.sweeps.store.drafts import write_whole
from leaguesweep.sweeps.store.seals import BLANK_SEAL, is_intact, sealed

HERE = Path(__file__).parent
REPORT = "report.html"
FigureFormat = Literal["svg", "pdf"]


def vega_script() -> str:
    """Vega, Vega-Lite and Vega-Embed. Bundling them takes seconds, so the bundle is cached."""
    cached = Path(platformdirs.user_cache_dir("leaguesweep")) / f"charts-{version('vl-convert-python')}.js"
    with suppress(OSError):
        if is_intact(content := cached.read_bytes()):
            return content.decode().partition("\n")[2]
    import vl_convert

    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    with suppress(OSError):
        write_whole(cached, sealed(f"// {BLANK_SEAL}\n{script}".encode()))
    return script


def portable(frame: pl.DataFrame) -> pl.DataFrame:
    """JSON has no infinity, so alpha travels as text."""
    frame = frame.with_columns(pl.selectors.float().exclude("alpha").round_sig_figs(6).fill_nan(None))
    if "alpha" not in frame.columns or frame["alpha"].dtype == pl.String:
        return frame
    names = {alpha: f"{alpha:.10g}" for alpha in frame["alpha"].unique().drop_nulls()}
    return frame.with_columns(pl.col("alpha").replace_strict(names, default=None, return_dtype=pl.String))


def render(report: Report) -> str:
    columns = {name: portable(frame).to_dict(as_series=False) for name, frame in report.data.items()}
    packed = gzip.compress(json.dumps(columns, separators=(",", ":")).encode(), compresslevel=5, mtime=0)
    choices = portable(report.choices).to_dicts()
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    return environment.get_template("page.html.jinja").render(
        report=report,
        sections=[section for section in report.sections if section.blocks],
        pickers={key: sorted({row[key] for row in choices}, key=in_order) for key in report.pickers},
        choices=choices,
        data=base64.b64encode(packed).decode(),
        vega=vega_script() if report.figures else "",
    )


def in_order(value: Any) -> tuple[float, str]:
    try:
        return float(value), ""
    except (TypeError, ValueError):
        return -math.inf, str(value)


def drawn(report: Report, figure: Figure, choice: Row) -> dict[str, Any] | None:
    """The figure with its data, as the page would show it for this choice."""
    chosen = {**choice, **figure.when}
    rows = report.data[figure.data].filter(True, *(pl.col(key) == chosen[key] for key in figure.scope))
    if rows[figure.across].n_unique() < 2:
        return None
    return {**figure.spec, "width": 560, "data": {"name": DATA, "values": portable(rows).to_dicts()}}


def figure_files(report: Report, choice: Row, format: FigureFormat) -> Iterator[tuple[str, bytes]]:
    import vl_convert

    for figure in report.figures:
        if spec := drawn(report, figure, choice):
            content = vl_convert.vegalite_to_pdf(spec) if format == "pdf" else vl_convert.vegalite_to_svg(spec).encode()
            yield f"{figure.name}.{format}", content
