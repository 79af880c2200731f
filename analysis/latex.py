"""Set a table in LaTeX, within the width of an article's page, with booktabs and longtable alone.

Keys that never vary go in the caption, and those that head runs of rows become headings. Columns that still do not
fit are continued in a further table, which repeats those that name a row. Widths are in ems, and on the safe side.
"""

import math
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb
import polars as pl

from leaguesweep.analysis.queries import SETTING_KEYS
from leaguesweep.analysis.wording import error_digits
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.metrics import METRICS
from leaguesweep.engine.words import listing

MAX_LATEX_ROWS = 20_000
PAGE, GAP, WIDEST_TEXT, NARROWEST_TEXT = 40.0, 0.8, 12.0, 4.5  # an article's line is 40.6, in type of 8 points
ROWS_A_HEADING = 2
DECIMAL = "r@{}l"
UNSET = ("family", "setting", "cell", "cell_id", "versus_family", "fingerprint")
HEADING_KEYS = ("table", "kind", "among", *SETTING_KEYS, "settings", "seasons", "complete", "law", "metric")
ROW_NAMES = ("format", "versus", "club", "place", "first_place", "max_rounds", "target_tau", "step")
ESCAPES = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # a row that began with one would join the \\ before it
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "\n": " ",
}
LETTER_WIDTHS = {
    r"[il.,:;'!\[\]]": 0.28,
    r"[jtfrs() I-]": 0.4,
    r"[acegoz\d/*]": 0.5,
    r"[bdhknpquvxy]": 0.56,
    r"[A-VX-Zw+]": 0.79,
    r"(?s).": 1.1,
}
SYMBOLS = {"alpha": r"$\alpha$", "sigma": r"$\sigma$", "rho": r"$\rho$"}
PHRASES = {
    "metric": "{}",
    "kind": "{}",
    "model": "the {} model",
    "teams": "{} teams",
    "win_points": "{} points for a win",
    "settings": "averaged over {} settings",
    "seasons": "{} seasons",
    "among": "among {} formats",
}
NAMES = ("metric", "kind")
TITLES = {"zscores": "z-scores", "r2": "R squared", "rmse": "RMSE", "holdout_rmse": "holdout RMSE"}
TRANSLATION = str.maketrans(ESCAPES)


def width_of(text: str) -> float:
    total = 0.0
    for letters, width in LETTER_WIDTHS.items():
        text, count = re.subn(letters, "", text)
        total += count * width
    return total


def escaped(text: str) -> str:
    return text.translate(TRANSLATION)


def breakable(text: str) -> str:
    """A line may end after a sign, and anywhere in a very long word."""
    words = (re.findall(r".{1,10}?(?:[-+/,_:;]|$)|.{1,6}", word) for word in text.split())
    return " ".join(r"\allowbreak{}".join(map(escaped, pieces)) for pieces in words)


def words_of(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return listing(map(words_of, value), 8)
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)


def label_of(name: str) -> str:
    return METRICS[name].label if name in METRICS else TITLES.get(name, name.replace("_", " "))


def number_parts(value: float | None, error: float | None) -> tuple[str, str]:
    """Before the decimal point, and from it on. The error is in the last digits: 0.6335(3)."""
    if value is None or not math.isfinite(value):
        return {math.inf: r"\infty", -math.inf: r"-\infty"}.get(value or 0, ""), ""
    if error and 1e-12 < error < math.inf:
        digits = error_digits(error, most=9)
        text = f"{value:z.{digits}f}({error * 10**digits:.0f})"
    else:
        text = f"{value:z.6f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
    whole = re.findall(r"-?\d+", text)[0]
    return whole, text[len(whole) :]


def number_width(text: str) -> float:
    return sum({"-": 0.78, ".": 0.28, "(": 0.39, ")": 0.39}.get(sign, 0.5) for sign in text)


@dataclass(frozen=True)
class Column:
    """A number takes two of LaTeX's columns, which meet at the decimal point."""

    name: str
    spec: str
    head: str
    cells: list[str]
    width: float

    @property
    def names_a_row(self) -> bool:
        is_estimate = self.spec == DECIMAL and any("(" in cell for cell in self.cells)
        return self.name in (*ROW_NAMES, *HEADING_KEYS) and not is_estimate

    @classmethod
    def of_numbers(cls, name: str, values: Sequence[Any], errors: Sequence[Any]) -> "Column":
        parts = [*map(number_parts, values, errors)]
        widths = [max(map(number_width, side), default=0) for side in zip(*parts, strict=True)]
        if sum(widths) > WIDEST_TEXT:
            return cls.of_text(name, values)
        cells = ["&".join(f"${part}$" if part else "" for part in own) for own in parts]
        head, width = stacked(name, sum(widths), "c")
        if not any(decimals for _, decimals in parts):
            return cls(name, "r", head, [cell.removesuffix("&") for cell in cells], width)
        return cls(name, DECIMAL, rf"\multicolumn{{2}}{{c}}{{{head}}}", cells, width)

    @classmethod
    def of_text(cls, name: str, values: Sequence[Any]) -> "Column":
        texts = [label_of(value) if name == "metric" and value else words_of(value) for value in values]
        widest = max(map(width_of, {*texts}), default=0)
        head, width = stacked(name, min(widest, WIDEST_TEXT), "l")
        if widest <= WIDEST_TEXT:
            return cls(name, "l", head, [*map(escaped, texts)], width)
        return cls(name, f"p{{{width:.1f}em}}", head, [rf"\raggedright {breakable(text)}" for text in texts], width)


def stacked(name: str, room: float, side: str) -> tuple[str, float]:
    """A column's heading, on as many lines as its cells' width asks for, and the width of both."""
    label = label_of(name)
    longest = min(max(map(len, label.split()), default=1), 11)
    lines = textwrap.wrap(label[:1].upper() + label[1:], max(longest, round(max(room, NARROWEST_TEXT) / 0.5)))
    text = r"\\".join(map(escaped, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}", max([room, *map(width_of, lines)])


def error_columns(names: Sequence[str]) -> dict[str, str]:
    """By the column that each is the error of."""
    errors = {name.removesuffix("_se"): name for name in names if name.endswith("_se") and name[:-3] in names}
    return errors | ({names[names.index("se") - 1]: "se"} if "se" in names[1:] else {})


def heading_keys(rows: pl.DataFrame, varying: Sequence[str]) -> list[str]:
    """The keys that change seldom enough."""
    keys: list[str] = []
    for key in (key for key in HEADING_KEYS if key in varying):
        runs = rows.select(pl.struct(*keys, key).rle_id().n_unique()).item()
        keys += [key] if runs * ROWS_A_HEADING <= len(rows) else []
    return keys


def fact(key: str, value: Any) -> str:
    if key in SYMBOLS and isinstance(value, float):
        return f"{SYMBOLS[key]}~=~${''.join(number_parts(value, None))}$"
    words = label_of(str(value)) if key in NAMES else words_of(value)
    if key in SYMBOLS:
        return SYMBOLS[key] + "~" + escaped(str(value)).replace("inf", r"$\infty$")
    return breakable(PHRASES[key].format(words) if key in PHRASES else f"{label_of(key)} {words}")


def facts(row: dict[str, Any], keys: Sequence[str]) -> str:
    return ", ".join(fact(key, row[key]) for key in keys if words_of(row[key]))


def panels(columns: Sequence[Column]) -> Iterator[list[Column]]:
    """As few as fit the page. Each starts with the columns that name a row, as far as they leave room."""
    naming: list[Column] = []
    for column in sorted(columns, key=lambda own: own.name not in ROW_NAMES):
        has_room = sum(own.width + GAP for own in (*naming, column)) + WIDEST_TEXT <= PAGE
        naming += [column] if column.names_a_row and has_room else []
    naming = [column for column in columns if column in naming] or [*columns[:1]]
    panel = [*naming]
    for column in (column for column in columns if column not in naming):
        if sum(own.width + GAP for own in panel) + column.width > PAGE:
            yield panel
            panel = [*naming]
        panel.append(column)
    yield panel


def longtable(panel: Sequence[Column], headings: Sequence[str], caption: str) -> Iterator[str]:
    span = sum(2 if column.spec == DECIMAL else 1 for column in panel)
    width = max(sum(column.width + GAP for column in panel) - GAP, PAGE / 2)
    head = rf"\toprule {' & '.join(column.head for column in panel)} \tabularnewline \midrule"
    yield rf"\begin{{longtable}}{{@{{}}{''.join(column.spec for column in panel)}@{{}}}}"
    yield from (rf"{caption} \tabularnewline", rf"{head} \endfirsthead", rf"{head} \endhead", r"\bottomrule \endfoot")
    for row, heading in enumerate(headings):
        if heading and (not row or heading != headings[row - 1]):
            text = rf"\makebox[0pt][l]{{\parbox[t]{{{width:.1f}em}}{{\raggedright\itshape\strut {heading}\strut}}}}"
            yield (r"\addlinespace " if row else "") + rf"\multicolumn{{{span}}}{{@{{}}l@{{}}}}{{{text}}} \\*"
        yield " & ".join(column.cells[row] for column in panel) + r" \tabularnewline"
    yield r"\end{longtable}"


def metrics_across(rows: pl.DataFrame) -> pl.DataFrame:
    """A pair of formats to a row, with its differences ahead of what else there is to say of it."""
    if not {"metric", "difference", "se", "low", "high", "format", "versus"} <= {*rows.columns}:
        return rows
    rows, figures = rows.drop("low", "high"), {"": "difference", "_se": "se"}
    keys = [key for key in rows.columns if key not in ("metric", *figures.values())]
    if rows.select(*keys, "metric").is_duplicated().any() or not {*keys}.isdisjoint(rows["metric"]):
        return rows
    wide = rows.group_by(keys, maintain_order=True).agg(
        pl.col(column).filter(metric=metric).first().alias(metric + end)
        for metric in rows["metric"].unique(maintain_order=True)
        for end, column in figures.items()
    )
    return wide.select("format", "versus", pl.exclude(keys), *(key for key in keys if key not in ("format", "versus")))


def latex(table: duckdb.DuckDBPyRelation, name: str) -> str:
    rows = table.limit(MAX_LATEX_ROWS + 1).pl()
    if len(rows) > MAX_LATEX_ROWS:
        raise InputError(f"the table {name} has over {MAX_LATEX_ROWS:,} rows, too many for LaTeX. Use csv or parquet")
    rows = metrics_across(rows.drop("complete") if "complete" in rows and rows["complete"].eq(True).all() else rows)
    errors = error_columns(rows.columns)
    unset = {*UNSET, *errors.values(), *(("low", "high") if "se" in rows else ())}
    exact = [key for key in rows.columns if key not in (*unset, *errors)]
    fixed = [key for key in exact if len(rows) > 1 and (rows[key].eq_missing(rows[key].shift())[1:]).all()]
    headed = heading_keys(rows, [key for key in exact if key not in fixed and len(rows) > 1])
    said = {*unset, *fixed, *headed}
    shown = [key for key in rows.columns if key not in said and not rows[key].is_null().all()] or rows.columns[:1]
    columns = [
        Column.of_numbers(
            key, rows[key].to_list(), rows[errors[key]].to_list() if key in errors else [None] * len(rows)
        )
        if rows[key].dtype.is_integer() or rows[key].dtype.is_float()
        else Column.of_text(key, rows[key].to_list())
        for key in shown
    ]
    title, setting = (
        breakable(TITLES.get(name) or label_of(name).capitalize()),
        facts(rows.row(0, named=True), fixed) if fixed else "",
    )
    note = " Standard errors in the last digits are in parentheses." if errors.keys() & shown else ""
    headings = [facts(row, headed) for row in rows.iter_rows(named=True)]
    lines = [
        r"% Needs \usepackage{booktabs,longtable}. Names beyond the Latin script need XeLaTeX, and a font",
        r"\begingroup\fontsize{8}{10}\selectfont\sloppy",
        rf"\setlength{{\tabcolsep}}{{{GAP / 2}em}}\setlength{{\LTcapwidth}}{{\linewidth}}",
    ]
    tag = re.sub("[^A-Za-z0-9]+", "-", name)
    for number, panel in enumerate(panels(columns)):
        caption = rf"\caption{{{title}{': ' * bool(setting)}{setting}.{note}}}\label{{tab:{tag}}}"
        lines += longtable(panel, headings, rf"\caption[]{{{title}, continued.}}" if number else caption)
        lines.append(r"\addtocounter{table}{-1}")
    return "\n".join([*lines[:-1], "\\endgroup\n"])
