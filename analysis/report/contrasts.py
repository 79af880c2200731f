"""The sections that change one thing at a time: points, halving, structure and size."""

import polars as pl

from leaguesweep.analysis.queries import ASSUMPTIONS
from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.blocks import Block, Figure, Section, Table, Text
from leaguesweep.analysis.report.findings import MAX_FORMATS, MAX_LINES, Findings, groups, rows_of
from leaguesweep.analysis.report.rankings import BARS
from leaguesweep.analysis.wording import (
    NO_VERDICT_ON_SIZE,
    incentive_notes,
    option_rows,
    setting_words,
    status_quo_words,
    with_error,
)
from leaguesweep.engine.words import listing


def points_for_a_win(findings: Findings) -> tuple[Section, dict[str, pl.DataFrame]]:
    rows = findings.contrasts.filter(pl.col("format").rank("dense").over("scoring") <= MAX_LINES, kind="win_points")
    blocks: list[Block] = []
    for metric in [] if rows.is_empty() else findings.metrics:
        y = charts.axis("difference", f"Change in {metric.label}")
        fields = "win_points", "versus_points", "difference", "se"
        spec = charts.lines(charts.axis("win_points", "Points for a win"), y, "format", fields, charts.zero_line())
        caption = f"Paired differences from the system nearest to three points, averaged over the settings. {BARS}"
        when = {"metric": metric.name}
        blocks.append(
            Figure(f"points-{metric.name}", caption, spec, "points", ("scoring", "metric"), "win_points", when)
        )
    for key, some in groups(rows, "scoring", "metric"):
        metric, table = findings.metric(key["metric"]), []
        for _, systems in groups(some.sort(pl.col("difference") * -metric.sign, maintain_order=True), "format"):
            best = systems.row(0, named=True)
            gain = with_error(best["difference"], best["se"], signed=True) if best["se"] else ""
            table.append(
                {
                    "Format": best["format"],
                    "Points": f"{best['win_points']:g}",
                    f"Against {best['versus_points']:g}": gain,
                }
            )
        blocks.append(Table(f"The best system tried, on {metric.label}", table, key))
    columns = "scoring", "metric", "format", "win_points", "versus_points", "difference", "se", "low", "high"
    return Section("Points for a win", " ".join(incentive_notes(findings.settings, True)), blocks), {
        "points": rows.select(columns)
    }


def format_contrasts(findings: Findings, kind: str) -> list[Block]:
    blocks: list[Block] = []
    metrics = findings.metrics
    for family, rows in groups(findings.contrasts.filter(kind=kind), "family"):
        for start in range(0, len(metrics), 3):
            labels = {metric.name: metric.label for metric in metrics[start : start + 3]}
            table = [
                {"Format": pair["format"]}
                | ({} if kind == "assumptions" else {"Against": pair["versus"]})
                | ({"Matches": f"{some['matches'][0] - some['versus_matches'][0]:+}"} if kind == "round_robin" else {})
                | dict.fromkeys(labels.values(), "")
                | {
                    labels[r["metric"]]: with_error(r["difference"], r["se"], True)
                    for r in rows_of(some)
                    if r["metric"] in labels
                }
                for pair, some in list(groups(rows, "format", "versus"))[:MAX_FORMATS]
            ]
            blocks.append(
                Table(
                    "Paired differences, averaged over the settings",
                    table,
                    family,
                    labels=1 if kind == "assumptions" else 2,
                )
            )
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


def status_quo(findings: Findings) -> Section:
    blocks: list[Block] = []
    labels = {metric.name: metric.label for metric in findings.metrics}
    for key, rows in groups(findings.contrasts.filter(kind="status_quo"), "sizing", "versus_family", "versus"):
        first, table, when = rows.row(0, named=True), option_rows(rows, labels), {"sizing": key["sizing"]}
        verdicts = (
            f"{verdict} under {listing(str(row['option']) for row in table if row['ranks them'] == verdict)}"
            for verdict in dict.fromkeys(row["ranks them"] for row in table)
        )
        answer = f"Against {first['versus']}, the {first['shared']} clubs that play in every option are ranked "
        blocks.append(Text(f"{answer}{'; '.join(verdicts)}.", when, "headline"))
        blocks.append(Table(status_quo_words(first), table[:MAX_FORMATS], when, labels=2))
    intro = (
        "All options play on one pool of clubs, with the same luck. Across sizes, only the shared clubs compare like "
        "with like: a larger league adds weak clubs, which are easy to rank."
    )
    return Section("Against the status quo", intro, blocks)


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
    return Section("League sizes side by side", "", [*verdicts, *blocks])
