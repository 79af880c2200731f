"""Write a report as one HTML page."""

import base64
import gzip
import json
import math
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import platformdirs
import polars as pl

from leaguesweep.analysis.report.blocks import Report
from leaguesweep.sweeps.store.drafts import write_whole
from leaguesweep.sweeps.store.seals import BLANK_SEAL, is_intact, sealed

HERE = Path(__file__).parent
REPORT = "report.html"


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
