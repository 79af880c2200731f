"""Vega-Lite charts. Bars are 95% intervals, from the columns `low` and `high`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from leaguesweep.analysis.report.plain import Plain

Spec = dict[str, Any]

# Okabe and Ito's first. All show on white and on black. Shapes repeat at another length, to tell like colours apart.
COLOURS = [
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#808080", "#9C5B3F",
    "#8B5CF6", "#A9B300", "#E11D63", "#00B8B0", "#4D7C0F", "#F59A8C", "#B13BC4", "#8A94D6",
]  # fmt: skip
SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]
GREY = "#8a929c"
DATA = "rows"  # the name that a chart's data gets
NAME_HEIGHT, FEWEST_NAMES, LONGEST_NAME = 15, 22, 40
CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None, "discreteWidth": 560},
    "axis": {"labelFontSize": 11, "titleFontSize": 12, "gridColor": "#e8ebef", "titlePadding": 8, "tickCount": 6},
    "legend": {"orient": "bottom", "columns": 4, "labelFontSize": 11, "labelLimit": 160, "symbolOpacity": 1},
    "text": {"fontSize": 11, "limit": 260},
    "range": {"category": COLOURS, "symbol": SHAPES},
}
BARS = "Bars are 95% intervals, and are often smaller than the points."


def axis(field: str, title: str, log: bool = False) -> Spec:
    scale = {"type": "log"} if log else {"zero": False}
    return {"field": field, "type": "quantitative", "title": title, "scale": {**scale, "nice": False, "padding": 12}}


def shown(field: str, error: str) -> str:
    """An expression for a figure, to the digits that `with_error` gives it."""
    digits = f"datum.{error} > 1e-12 ? clamp(-floor(log(datum.{error} / 2) / LN10), 0, 6) : 3"
    return f"format(datum.{field}, '.' + ({digits}) + 'f')"


def estimate(title: str, mean: str = "mean", se: str = "se", low: str = "low", high: str = "high") -> str:
    """An expression for a line of a tooltip."""
    figure = f"{json.dumps(f'{title}: ')} + {shown(mean, se)} + ' ± ' + {shown(se, se)}"
    return f"{figure} + ' (95% interval ' + {shown(low, se)} + ' to ' + {shown(high, se)} + ')'"


def facts(**words: str) -> str:
    """Likewise, from fields and the words around each, as in rounds='{} rounds'."""
    parts = (f" + datum.{field} + ".join(map(json.dumps, text.split("{}"))) for field, text in words.items())
    return " + ', ' + ".join(parts)


FORMAT_FACTS = facts(format="{}", rounds="{} rounds", matches="{} matches")


def in_units(plain: Plain, is_gap: bool = False) -> list[Spec]:
    offsets = {"se": 0, **dict.fromkeys(["mean", "low", "high"], 0 if is_gap else plain.offset)}
    return [{"calculate": f"{offset} + {plain.scale} * datum.{name}", "as": name} for name, offset in offsets.items()]


def chart(layers: Sequence[Spec], tip: Sequence[str], before: Sequence[Spec] = (), height: float | Spec = 320) -> Spec:
    """`tip` has the lines of each point's tooltip. `before` are transforms."""
    transform = [*before, {"calculate": " + '\\n' + ".join(tip), "as": "tip"}]
    return {"height": height, "transform": transform, "layer": [*layers], "config": CONFIG, "background": "white"}


def rule(encoding: Spec, **mark: Any) -> Spec:
    return {"mark": {"type": "rule", "color": GREY, "aria": False, **mark}, "encoding": encoding}


def bars(x: Spec, y: Spec, colour: Spec | None = None) -> Spec:
    return rule({"x": x, "y": {**y, "field": "low"}, "y2": {"field": "high"}, **(colour or {})}, strokeWidth=1.5)


def bars_across(x: Spec, y: Spec, low: str = "low", high: str = "high", **more: Spec) -> Spec:
    return rule({"x": {**x, "field": low}, "x2": {"field": high}, "y": y, **more}, strokeWidth=1.5)


def points(x: Spec, y: Spec, marks: Spec | None = None, **mark: Any) -> Spec:
    """The page reads out each one's description, on a hover, a tap or a key."""
    tips = {channel: {"field": "tip"} for channel in ("tooltip", "description")}
    return {
        "mark": {"type": "point", "filled": True, "size": 55, "opacity": 1, "color": COLOURS[0], **mark},
        "encoding": {"x": x, "y": y, **(marks or {}), **tips},
    }


def line(x: Spec, y: Spec, colour: Spec | None = None, **mark: Any) -> Spec:
    return {
        "mark": {"type": "line", "strokeWidth": 1.3, "aria": False, "color": COLOURS[0], **mark},
        "encoding": {"x": x, "y": y, **(colour or {})},
    }


def zero_line(channel: str = "y") -> Spec:
    return rule({channel: {"datum": 0, "type": "quantitative"}})


def series(field: str) -> tuple[Spec, Spec]:
    """The colour for lines, and the colour and shape for points. One stated domain gives them one legend."""
    colour = {"field": field, "type": "nominal", "title": None}
    both = {**colour, "scale": {"domain": {"expr": f"pluck(data('{DATA}'), '{field}')"}}}
    return {"color": colour}, {"color": both, "shape": both}


def lines(x: Spec, y: Spec, by: str) -> list[Spec]:
    """A line with points and bars for each value of `by`."""
    colour, marks = series(by)
    return [line(x, y, colour), bars(x, y, colour), points(x, y, marks, size=45)]


def names_beside(x: Spec, y: Spec, most: int) -> list[Spec]:
    """Each point's `format`, in a column on the right. Names keep their order, and move apart as they must."""
    by_height, step = [{"field": "mean"}, {"field": "format"}], "datum.slot * datum.step"
    ends = {"min": "low", "max": "high", "count": "mean"}
    spread = [
        {"window": [{"op": "row_number", "as": "slot"}], "sort": by_height},
        {"joinaggregate": [{"op": op, "field": field, "as": op} for op, field in ends.items()]},
        {"calculate": f"(datum.max - datum.min) / {max(most, FEWEST_NAMES)}", "as": "step"},
        {"calculate": f"datum.mean - {step}", "as": "own"},
        {"window": [{"op": "max", "field": "own", "as": "up"}], "sort": by_height, "frame": [None, 0]},
        {"window": [{"op": "min", "field": "own", "as": "down"}], "sort": by_height, "frame": [0, None]},
        {"calculate": "datum.max - datum.count * datum.step", "as": "highest"},
        {"calculate": f"truncate(datum.format, {LONGEST_NAME}, 'center')", "as": "name"},
        {
            "calculate": f"clamp((datum.up + datum.down) / 2, datum.min - datum.step, datum.highest) + {step}",
            "as": "at",
        },
    ]
    edge = {"value": "width"}
    leader = rule({"x": x, "y": y, "x2": edge, "y2": {"field": "at"}}, x2Offset=14, strokeWidth=0.6, strokeDash=[2, 2])
    name = {
        "mark": {"type": "text", "align": "left", "dx": 17, "aria": False},
        "encoding": {"x": edge, "y": {**y, "field": "at"}, "text": {"field": "name"}},
    }
    return [{**layer, "transform": spread} for layer in (leader, name)]


def front(
    x: Spec, y: Spec, names: tuple[str, str], tip: Sequence[str], most: int, *extra: Spec, before: Sequence[Spec] = ()
) -> Spec:
    """At most so many named points. Those on the `front` are joined up."""
    status = {"field": "status", "title": None, "scale": {"domain": names}}
    marks = {"color": {**status, "scale": {"domain": names, "range": [COLOURS[0], COLOURS[4]]}}, "shape": status}
    joined = {**line(x, y, opacity=0.4), "transform": [{"filter": "datum.front"}]}
    before = [*before, {"calculate": f"datum.front ? '{names[0]}' : '{names[1]}'", "as": "status"}]
    layers = [*names_beside(x, y, most), joined, bars(x, y), *extra, points(x, y, marks)]
    return chart(layers, tip, before, NAME_HEIGHT * max(most, FEWEST_NAMES))


def gaps_by_row(title: str, by: str | None, tip: Sequence[str], before: Sequence[Spec] = ()) -> Spec:
    """Differences in `mean`, with a named row for each `format`, in the order of the data."""
    names = {"grid": True, "ticks": False, "domain": False, "labelPadding": 8}
    x, y = axis("mean", title), {"field": "format", "type": "nominal", "title": None, "sort": None, "axis": names}
    colour, marks = series(by) if by else (dict[str, Any](), None)
    return chart([zero_line("x"), bars_across(x, y, **colour), points(x, y, marks, size=70)], tip, before, {"step": 34})


def with_rows(spec: Mapping[str, Any], rows: Sequence[Mapping[str, Any]]) -> Spec:
    return {**spec, "width": 560, "data": {"name": DATA, "values": [*rows]}}
