"""The sections that follow a metric along sigma, alpha and the number of rounds."""

from itertools import product

import polars as pl

from leaguesweep.analysis.queries import STRENGTH_KEYS
from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.blocks import Block, Figure, Row, Section, Table, Text
from leaguesweep.analysis.report.findings import Findings, groups, rows_of
from leaguesweep.analysis.wording import setting_words, with_error
from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.words import listing

LAW_NAMES = {"log": "Logarithmic law", "arctan": "Arctangent law"}


def against_settings(findings: Findings) -> Section:
    settings = findings.settings
    alpha = {"field": "alpha", "type": "ordinal", "title": "alpha: how steady their form is"}
    order = [f"{value:.10g}" for value in settings["alpha"].unique().sort()]
    axes = {
        "sigma": (charts.axis("sigma", "sigma: how unequal the teams are"), "alpha"),
        "alpha": (alpha | {"sort": order, "axis": {"labelAngle": 0, "labelOverlap": True}}, "sigma"),
    }
    facts, figures = charts.facts(format="{}", sigma="sigma {}", alpha="alpha {}"), []
    for (key, (x, other)), metric in product(axes.items(), findings.metrics):
        spec = charts.chart(
            charts.lines(x, charts.axis("mean", metric.label), "format"), [facts, charts.estimate(metric.label)]
        )
        place = "standings", ("family", "metric", other), key, {"metric": metric.name}, {"in_trends": True}, "format"
        if settings[key].n_unique() > 1:
            figures.append(Figure(f"{key}-{metric.name}", f"{metric.label} against {key}. {charts.BARS}", spec, *place))
    notes = [
        Text(
            f"Each chart holds the other at its value in: {setting['strength']}.",
            {"setting": setting["setting"]},
            "note",
        )
        for setting in rows_of(settings.filter(pl.len().over("family") > 1))
    ]
    return Section("Across sigma and alpha", "", [*notes, *figures])


def persistence(findings: Findings) -> Section:
    blocks: list[Block] = []
    keys = [key for key in STRENGTH_KEYS if key not in ("alpha", "sigma")]
    shown = findings.settings.select("family", *STRENGTH_KEYS)
    rows = shown.join(findings.database.table("persistence").pl(), on=STRENGTH_KEYS, nulls_equal=True)
    for key, some in groups(rows.sort("family", "rounds", "alpha", "sigma"), "family", "rounds", *keys):
        sigmas = some["sigma"].unique().sort()
        table = []
        for alpha, line in groups(some, "alpha"):
            known = {row["sigma"]: with_error(row["persistence"], None) for row in rows_of(line)}
            table.append({"alpha": f"{alpha['alpha']:.10g}"} | {f"sigma {s:.10g}": known.get(s, "") for s in sigmas})
        caption = "Persistence" + (f" over {key['rounds']} rounds" if key["rounds"] else "")
        caption += f" (no standard error is above {max(some['persistence_se'].fill_null(1)):.4f})"
        blocks.append(Table(caption, table, {"family": key["family"]}))
    intro = "Kendall's tau between the teams' strengths at the start of a season and at its end."
    return Section("How far strengths drift", intro, blocks)


def law_figures(metric: Metric) -> list[Figure]:
    x, y = charts.axis("rounds", "Rounds (log scale)", log=True), charts.axis("mean", metric.label)
    (colour, _), facts = charts.series("law"), charts.facts(format="{}", rounds="{} rounds", law="{}")
    fitted, residual = {**y, "field": "fitted"}, charts.axis("residual", "Simulated less fitted")

    def bounds(middle: str, error: str) -> list[charts.Spec]:
        ends = {"low": "-", "high": "+"}.items()
        return [{"calculate": f"datum.{middle} {sign} datum.t * datum.{error}", "as": end} for end, sign in ends]

    layers = [charts.line(x, fitted, colour, strokeWidth=2), charts.bars(x, y), charts.points(x, y, color=charts.GREY)]
    tip = f"{facts} + ': ' + {charts.shown('fitted', 'se')}", charts.estimate("Simulated")
    fits = charts.chart(layers, tip, bounds("mean", "se"))
    layers, tip = (
        [charts.zero_line(), *charts.lines(x, residual, "law")],
        (facts, charts.estimate("Missed by", "residual", "residual_se")),
    )
    misses = charts.chart(layers, tip, bounds("residual", "residual_se"), height=170)
    place = "laws", ("setting", "metric"), "rounds", {"metric": metric.name}
    return [
        Figure(f"laws-{metric.name}", f"Plain round robins, and the laws fitted to them. {charts.BARS}", fits, *place),
        Figure(f"residuals-{metric.name}", "What each law misses.", misses, *place),
    ]


def shown(row: Row, name: str) -> str:
    return with_error(row[name], row[f"{name}_se"])


def law_words(log: Row, arctan: Row | None) -> str:
    words = f"Logarithmic law: intercept {shown(log, 'intercept')}, slope {shown(log, 'slope')} on ln(rounds)"
    words += f", R² {shown(log, 'r2')}." if log["r2"] is not None else "."
    missed = f"Fitted to the shorter half alone, it misses the longer by {shown(log, 'holdout_rmse')}"
    if not arctan:
        return f"{words} {missed}."
    return f"{words} {missed}. Arctangent law: v = {shown(arctan, 'v')}; it misses by {shown(arctan, 'holdout_rmse')}."


def laws(findings: Findings) -> Section:
    logs = findings.table("log_law")
    if logs.is_empty():
        return Section("", "", [])
    blocks: list[Block] = [
        figure for metric in findings.metrics if metric.kind != "description" for figure in law_figures(metric)
    ]
    arctans = {(row["setting"], row["metric"]): row for row in rows_of(findings.table("arctan_law"))}
    for row in rows_of(logs):
        key = row["setting"], row["metric"]
        lead = f"{row['min_legs']}RR to {row['max_legs']}RR at {setting_words(row, ['alpha', 'sigma'])}."
        blocks.append(Text(law_words(row, arctans.get(key)), {"setting": key[0], "metric": key[1]}, lead=lead))
    for setting, rows in groups(findings.table("legs_needed", "target_tau BETWEEN 0.7 AND 0.9"), "setting"):
        needs = [f"{row['target_tau']:g} needs {shown(row, 'legs')}" for row in rows_of(rows)]
        blocks.append(
            Text(
                f"By the arctangent law, a tau of {listing(needs)} round robins.",
                {**setting, "metric": "kendall_tau"},
            )
        )

    columns = "setting", "metric", "format", "rounds", "mean", "se", "fitted", "residual", "residual_se"
    reach = findings.database.sql("SELECT max(t) FROM student SEMI JOIN batches USING (df) WHERE tails = 2").fetchall()[
        0
    ][0]
    data = findings.table("law_residuals").select(*columns, law=pl.col("law").replace(LAW_NAMES), t=pl.lit(reach))
    intro = (
        "The paper's law is a straight line in ln(rounds), which must in the end pass a tau of 1. The arctangent law, "
        "tau = 1 - (2/π) arctan √(v/k) for k round robins, cannot. Misses are root mean squares."
    )
    blocks.sort(key=lambda block: isinstance(block, Figure))
    return Section("What another round robin buys", intro, blocks, {"laws": data})
