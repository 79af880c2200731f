"""Write a report as one HTML page.

Its HTML shows the first choice, so it reads without scripts. The blocks of every choice travel compressed, and the
script swaps them in. They share most of their lines, so each line is stored once.
"""

import base64
import gzip
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs
import polars as pl
from markupsafe import Markup, escape

from leaguesweep.analysis.report.blocks import Block, Figure, Report, Row, Table
from leaguesweep.sweeps.store.drafts import write_whole
from leaguesweep.sweeps.store.seals import BLANK_SEAL, is_intact, sealed

if TYPE_CHECKING:
    import jinja2
HERE = Path(__file__).parent
REPORT = "report.html"
MOST_COLUMNS, COLUMNS_A_PART = 11, 6
ERROR, SMALL_ERROR = re.compile(r" (± [\d.]+)"), r" <small>\1</small>"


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
    floats = pl.selectors.float().exclude("alpha", "sigma")
    frame = frame.with_columns(floats.round_sig_figs(6).fill_nan(None))
    frame = frame.with_columns((pl.selectors.float() & pl.selectors.matches("(^|_)se$")).round_sig_figs(3))
    if "alpha" not in frame.columns or frame["alpha"].dtype == pl.String:
        return frame
    names = {alpha: f"{alpha:.10g}" for alpha in frame["alpha"].unique().drop_nulls()}
    return frame.with_columns(pl.col("alpha").replace_strict(names, default=None, return_dtype=pl.String))


def cells(values: Iterable[object]) -> Markup:
    """A table's row, with the errors in small print. In a template, this takes most of a large report's time."""
    first, *others = map(escape, values)
    return Markup(f"<th>{first}" + ERROR.sub(SMALL_ERROR, "<td>".join(["", *others])))


@cache
def templates() -> "jinja2.Environment":
    import jinja2  # slow to import

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HERE), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["anchor"] = lambda title: re.sub(r"\W+", "-", title.lower().replace("'", ""))
    environment.filters["cells"] = cells
    return environment


def portable_keys(keys: Row) -> Row:
    return {**keys, "alpha": f"{keys['alpha']:.10g}"} if "alpha" in keys else keys


def agrees(block: Block, choice: Row) -> bool:
    return all(choice.get(key) == value for key, value in block.when.items())


def narrowed(block: Block) -> Iterator[Block]:
    """A table too wide for paper goes on in further ones, which repeat its labels."""
    if not isinstance(block, Table) or len(columns := [*block.rows[0]]) <= MOST_COLUMNS:
        yield block
        return
    for start in range(block.labels, len(columns), COLUMNS_A_PART):
        own = [*columns[: block.labels], *columns[start : start + COLUMNS_A_PART]]
        caption = block.caption if start == block.labels else f"{block.caption}, continued"
        yield replace(block, caption=caption, rows=[{name: row.get(name, "") for name in own} for row in block.rows])


def packed(content: object) -> str:
    text = json.dumps(content, separators=(",", ":"), ensure_ascii=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()


def render(report: Report) -> str:
    macros: Any = templates().get_template("blocks.html.jinja").module
    choices, lines = report.choices.to_dicts(), dict[str, int]()
    first = {picker.name: picker.first for picker in report.pickers} | (choices[0] if choices else {})
    sections, variants = [], []
    for section in (section for section in report.sections if section.blocks):
        blocks = [(block, macros.block(block)) for whole in section.blocks for block in narrowed(whole)]
        shown = [(block, html) for block, html in blocks if agrees(block, first)]
        has_text = any(not isinstance(block, Figure) for block, _ in shown)
        sections.append((section, [html for _, html in shown], has_text))
        variants.append(
            [
                (portable_keys(block.when), [lines.setdefault(line, len(lines)) for line in str(html).split("\n")])
                for block, html in blocks
            ]
        )
    content = {
        "choices": [*map(portable_keys, choices)],
        "variants": variants,
        "lines": [*lines],
        "tables": {name: portable(frame).to_dict(as_series=False) for name, frame in report.data.items()},
    }
    return (
        templates()
        .get_template("page.html.jinja")
        .render(report=report, sections=sections, content=packed(content), vega=vega_script() if report.figures else "")
    )
