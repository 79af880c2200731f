"""The sections that change one thing at a time: points, halving, structure and size."""

import polars as pl

from leaguesweep.analysis.queries import ASSUMPTIONS
from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.blocks import Block, Figure, Row, Section, Table, Text
from leaguesweep.analysis.report.findings import MAX_FORMATS, MAX_LINES, Findings, groups, row_groups, rows_of
from leaguesweep.analysis.report.plain import aim_of, plain_of, verdict_on
from leaguesweep.analysis.wording import (
    NO_VERDICT_ON_SIZE,
    incentive_notes,
    setting_words,
    with_error,
)
from leaguesweep.engine.metrics import Metric
from leaguesweep.engine.words import listing


def points_figure(metric: Metric) -> Figure:
    x, y = charts.axis("win_points", "Points for a win"), charts.axis("difference", f"Change in {metric.label}")
    facts = charts.facts(format="{}", win_points="{} points for a win", versus_points="less {}")
    tip = facts, charts.estimate(metric.label, "difference")
    spec = charts.chart([charts.zero_line(), *charts.lines(x, y, "format")], tip)
    caption = f"Paired differences from the system nearest to three points. {charts.BARS}"
    scope, when = ("scoring", "strength", "metric"), {"metric": metric.name}
    return Figure(f"points-{metric.name}", caption, spec, "points", scope, "win_points", when, series="format")


def best_points(findings: Findings, points: pl.DataFrame) -> Section:
    """The first screen of a sweep that has one format. Its figures draw on the data of `points_for_a_win`."""
    blocks: list[Block] = [points_figure(metric) for metric in findings.metrics]
    for key, rows in row_groups(points.sort("win_points"), "scoring", "strength", "metric"):
        metric, usual = findings.metric(key["metric"]), f"{rows[0]['versus_points']:g}"
        best, plain = max(rows, key=lambda row: metric.sign * row["difference"]), plain_of(metric)
        lead, text = f"No system tried does clearly better than {usual} points for a win.", ""
        if verdict_on(metric, best["low"], best["high"]) == "better":
            lead = f"{best['win_points']:g} points for a win do best {aim_of(metric)}."
            text = f"They lead {usual} points by {plain.amount(best['difference'], best['se'])}."
        table = [
            {"Points for a win": f"{row['win_points']:g}"}
            | {f"Against {usual}": verdict_on(metric, row["low"], row["high"]) if row["se"] else ""}
            | {f"Change, {plain.unit}": plain.gap(row["difference"], row["se"]) if row["se"] else ""}
            for row in rows
        ]
        rules = f"The format is {best['format']}. {findings.cards[best['format'], best['teams']].sentence}"
        blocks += [Text(text, key, "headline", lead), Text(rules, key), Table("", table, key, labels=2)]
    return Section("The best points for a win", "", blocks, side_by_side=True)


def points_for_a_win(findings: Findings, points: pl.DataFrame) -> Section:
    """From the contrasts between point systems, by view."""
    rows = points.filter(pl.col("format").rank("dense").over("scoring") <= MAX_LINES)
    blocks: list[Block] = [points_figure(metric) for metric in findings.metrics if len(rows)]
    for key, some in row_groups(rows, "scoring", "strength", "metric"):
        metric, table = findings.metric(key["metric"]), dict[str, Row]()
        for best in sorted(some, key=lambda row: -metric.sign * row["difference"]):
            gain = with_error(best["difference"], best["se"], signed=True) if best["se"] else ""
            entry = {"Format": best["format"], "Points": f"{best['win_points']:g}"}
            table.setdefault(best["format"], entry | {f"Against {best['versus_points']:g}": gain})
        blocks.append(Table(f"The best system tried, on {metric.label}", [*table.values()], key))
    columns = (
        "scoring",
        "strength",
        "metric",
        "format",
        "win_points",
        "versus_points",
        "difference",
        "se",
        "low",
        "high",
    )
    intro = " ".join(incentive_notes(findings.settings, True))
    return Section("Points for a win", intro, blocks, {"points": rows.select(columns)})


def format_contrasts(findings: Findings, kind: str) -> list[Block]:
    blocks: list[Block] = []
    labels = {metric.name: metric.label for metric in findings.metrics}
    for family, rows in groups(findings.contrasts.filter(kind=kind), "family"):
        table = [
            {"Format": pair["format"]}
            | ({} if kind == "assumptions" else {"Against": pair["versus"]})
            | ({"Matches": f"{some[0]['matches'] - some[0]['versus_matches']:+}"} if kind == "round_robin" else {})
            | dict.fromkeys(labels.values(), "")
            | {labels[row["metric"]]: with_error(row["difference"], row["se"], True) for row in some}
            for pair, some in list(row_groups(rows, "format", "versus"))[:MAX_FORMATS]
        ]
        caption = "Paired differences, averaged over the settings"
        blocks.append(Table(caption, table, family, labels=1 if kind == "assumptions" else 2))
    return blocks


def halving(findings: Findings) -> Section:
    intro = "Each format that cuts the points at its split, less the same format with all points carried."
    return Section("The cost of halving", intro, format_contrasts(findings, "halving"))


def structure(findings: Findings) -> Section:
    intro = (
        "Each format less the nearest shorter and longer round robins that have its size, tie-breaks and points. "
        "Figures that rest on prizes are given only where those are the same too. With round_robins = true, a "
        "sweep adds such round robins by itself."
    )
    return Section("Against a plain round robin", intro, format_contrasts(findings, "round_robin"))


def seeding(findings: Findings) -> Section:
    blocks: list[Block] = []
    usual = {row["family"]: row["seeding"] for row in rows_of(findings.every_setting)}
    for key, rows in groups(findings.contrasts.filter(kind="seeding"), "versus_family", "metric"):
        table = [
            {"Format": format["format"]}
            | {f"At {row['seeding']:g}": with_error(row["difference"], row["se"], True) for row in rows_of(some)}
            for format, some in list(groups(rows, "format"))[:MAX_FORMATS]
        ]
        caption = f"{findings.metric(key['metric']).label}, less that at a seeding of {usual[key['versus_family']]:g}"
        for family in key["versus_family"], *rows["family"].unique(maintain_order=True):
            blocks.append(Table(caption, table, {"family": family, "metric": key["metric"]}))
    intro = "The seeding is how well the list behind pots and seeds knows the teams: 0 is chance, and 1 is perfect."
    return Section("What rests on the seeding", intro, blocks)


def assumptions(findings: Findings) -> Section:
    blocks: list[Block] = []
    plainer = {row["family"]: row for row in rows_of(findings.every_setting)}
    for family, rows in groups(findings.contrasts.filter(kind="assumptions"), "family"):
        keys = ["model", *ASSUMPTIONS, *findings.manifest.sweep.own_keys]
        own, other = (
            setting_words(row, keys) for row in (plainer[family["family"]], plainer[rows["versus_family"][0]])
        )
        blocks.append(Text(f"The {own}, less the {other}.", family))
    intro = (
        "Each format under this setting's assumptions, less itself under the plainest in the sweep, on the same "
        "teams and luck."
    )
    return Section("What the assumptions change", intro, [*blocks, *format_contrasts(findings, "assumptions")])


def size_verdicts(rows: pl.DataFrame) -> str:
    verdicts = []
    for row in rows_of(rows, MAX_LINES):
        size = row["teams"] if row["low"] > 0 else row["versus_teams"] if row["high"] < 0 else None
        better = (
            f"better with {size} teams" if size else f"about as well with {row['teams']} as with {row['versus_teams']}"
        )
        verdicts.append(f"{better} under {row['format']} (by {with_error(abs(row['difference']), row['se'])})")
    return f"The {rows['shared'][0]} clubs that play at every size are ranked {listing(verdicts, MAX_LINES)}."


def sizes(findings: Findings) -> Section:
    blocks: list[Block] = []
    for key, rows in groups(
        findings.averages.filter(pl.col("teams").n_unique().over("sizing", "format") > 1), "sizing", "metric"
    ):
        table = []
        for format, some in list(groups(rows, "format"))[:MAX_FORMATS]:
            known = {
                r["teams"]: f"{with_error(r['mean'], r['se'])} ({r['rounds']}, {r['matches']})" for r in rows_of(some)
            }
            table.append(
                {"Format": format["format"]} | {f"{n} teams": known.get(n, "") for n in rows["teams"].unique().sort()}
            )
        if rows["pool"][0] is None:
            blocks.append(Text(NO_VERDICT_ON_SIZE, key))
        blocks.append(Table(f"{findings.metric(key['metric']).label} (rounds, matches)", table, key))
    pooled = findings.contrasts.filter(kind="teams", metric="shared_kendall_tau")
    verdicts = [Text(size_verdicts(rows), key) for key, rows in groups(pooled, "sizing")]
    return Section("League sizes side by side", "Averaged over the settings.", [*verdicts, *blocks])
