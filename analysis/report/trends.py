"""The sections that follow a metric along sigma, alpha and the number of rounds."""

import polars as pl

from leaguesweep.analysis.queries import STRENGTH_KEYS
from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.blocks import Block, Figure, Row, Section, Table, Text
from leaguesweep.analysis.report.findings import Findings, groups, rows_of
from leaguesweep.analysis.report.rankings import BARS
from leaguesweep.analysis.wording import setting_words, with_error
from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.words import listing

LAW_NAMES = {"log": "Logarithmic law", "arctan": "Arctangent law"}


def against_settings(findings: Findings) -> tuple[Section, dict[str, pl.DataFrame]]:
    columns = "family", "metric", "format", "alpha", "sigma", "seasons", "mean", "se", "low", "high"
    data, fields = findings.estimates.select(columns), columns[3:8]
    order = [f"{alpha:.10g}" for alpha in data["alpha"].unique().sort()]
    axes = {
        "sigma": (charts.axis("sigma", "sigma: the spread of the teams' ratings"), "alpha"),
        "alpha": (
            {"field": "alpha", "type": "ordinal", "title": "alpha: the steadiness of their form"},
            "sigma",
        ),
    }
    axes["alpha"][0].update(scale={"domain": order}, axis={"labelAngle": 0, "labelOverlap": True})
    figures = [
        Figure(
            f"{key}-{metric.name}",
            f"{metric.label} against {key}, at the chosen {other}. {BARS}",
            charts.lines(x, charts.axis("mean", metric.label), "format", fields),
            "estimates",
            ("family", "metric", other),
            key,
            {"metric": metric.name},
        )
        for key, (x, other) in axes.items()
        for metric in findings.metrics
        if data[key].n_unique() > 1
    ]
    return Section("Across sigma and alpha", "", figures), {"estimates": data} if figures else {}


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
    (colour, _), fields = charts.series("law"), ("format", "rounds", "mean", "se", "fitted", "residual")
    fits = charts.chart(
        {
            **(line := charts.line(x, {**y, "field": "fitted"}, colour)),
            "mark": {**line["mark"], "strokeWidth": 2},
        },
        charts.bars(x, y),
        charts.points(x, y, {"color": {"value": "black"}}, fields),
    )
    residual = charts.axis("residual", "Simulated less fitted")
    misses = charts.lines(x, residual, "law", fields, charts.zero_line(), height=170)

    def bounded(spec: charts.Spec, middle: str, error: str) -> charts.Spec:
        ends = {"low": "-", "high": "+"}
        steps = [
            {"calculate": f"datum.{middle} {sign} datum.t * datum.{error}", "as": end} for end, sign in ends.items()
        ]
        return {**spec, "transform": steps}

    place = "laws", ("setting", "metric"), "rounds", {"metric": metric.name}
    return [
        Figure(
            f"laws-{metric.name}",
            f"Plain round robins, and the laws fitted to them. {BARS}",
            bounded(fits, "mean", "se"),
            *place,
        ),
        Figure(
            f"residuals-{metric.name}",
            "What each law misses.",
            bounded(misses, "residual", "residual_se"),
            *place,
        ),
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


def laws(findings: Findings) -> tuple[Section, dict[str, pl.DataFrame]]:
    logs = findings.table("log_law")
    if logs.is_empty():
        return Section("", "", []), {}
    blocks: list[Block] = [figure for metric in findings.metrics for figure in law_figures(metric)]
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
    return Section("What another round robin buys", intro, blocks), {"laws": data}
