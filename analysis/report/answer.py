"""The report's opening: which format is best, in sentences."""

from collections.abc import Iterator

import polars as pl

from leaguesweep.analysis.report.blocks import Block, Row, Section, Table, Text
from leaguesweep.analysis.report.findings import MAX_FORMATS, Findings, groups, rows_of
from leaguesweep.analysis.wording import direction_words, has_idle_teams, incentive_notes, setting_words, with_error
from leaguesweep.engine.metrics import PAPER_METRICS
from leaguesweep.engine.words import counted, listing

MAX_CALENDARS = 16


def with_length(row: Row) -> str:
    return f"{row['format']} ({counted(row['rounds'], 'round')}, {counted(row['matches'], 'match')})"


def lead_words(row: Row) -> str:
    if row["runner_up"] is None:
        return ""
    if not row["margin"]:
        return f"; {listing(row['as_good'])} cannot be told from it"
    lead = f", ahead of {row['runner_up']} by {with_error(row['margin'], row['margin_se'])}"
    return lead + (f"; {listing(row['as_good'])} cannot be told from it" if row["as_good"] else "")


def headline(row: Row) -> str:
    pairs = with_error(50 * (1 + row["mean"]), 50 * row["se"], most=2)
    verb = "is the only format here. It" if row["runner_up"] is None else "ranks teams most truly. It"
    if row["as_good"]:
        verb = "comes out on top, though not clearly. It"
    where = f", on average over {counted(row['settings'], 'setting')} of alpha and sigma" if row["settings"] > 1 else ""
    return (
        f"With {row['teams']} teams, {with_length(row)} {verb} puts {pairs}% of the pairs of teams in their true "
        f"order{where}: a Kendall's tau of {with_error(row['mean'], row['se'])}{lead_words(row)}."
    )


def calendar_blocks(findings: Findings, family: Row, answers: pl.DataFrame) -> Iterator[Block]:
    longest_first = answers.sort("max_rounds", descending=True, maintain_order=True)
    top = longest_first.row(0, named=True)
    yield Text(headline(top), family, "headline")
    lengths = list(groups(longest_first, "max_rounds"))
    for _, rows in lengths[:MAX_CALENDARS]:
        first = rows.row(0, named=True)
        alone = first["runner_up"] is None
        only = f"only {with_length(first)} fits." if alone else ""
        yield Text(only, family, "calendar", f"Within {counted(first['max_rounds'], 'round')}{',' if alone else ''}")
        for row in rows_of(rows):
            if (metric := findings.metric(row["metric"])).kind == "description":
                continue
            when = family if metric.name in PAPER_METRICS else {**family, "metric": metric.name}
            best = "" if alone else f"{with_length(row)} is best, at "
            yield Text(f"{metric.label}: {best}{with_error(row['mean'], row['se'])}{lead_words(row)}.", when, "item")
    if len(lengths) > MAX_CALENDARS:
        yield Text("The table `answers` has the shorter calendars too.", family, "note")


def best_points(findings: Findings) -> Iterator[Block]:
    """For the most accurate format of each set of families that differ in points only."""
    rows = findings.contrasts.filter(kind="win_points", metric="kendall_tau")
    leaders = (
        findings.averages.filter(metric="kendall_tau").sort("mean", descending=True).unique("scoring", keep="first")
    )
    for scoring, some in groups(rows.join(leaders, on=["scoring", "format"], how="semi"), "scoring"):
        best = some.sort("difference").row(-1, named=True)
        words = f"Of the systems tried, {best['win_points']:g} points for a win rank best under {best['format']}"
        if best["se"]:
            words += f": tau is {with_error(best['difference'], best['se'])} higher than with {best['versus_points']:g}"
        yield Text(f"{words}.", scoring, "headline")


def answer(findings: Findings) -> Section:
    answers, blocks = findings.table("answers"), list[Block]()
    by_family = [list(calendar_blocks(findings, family, rows)) for family, rows in groups(answers, "family")]
    blocks += [*(some[0] for some in by_family), *best_points(findings), *(b for some in by_family for b in some[1:])]
    for number in set(findings.settings["family"]) - set(answers["family"]):
        blocks.append(Text("No setting has finished all its formats yet, so none is named best.", {"family": number}))
    if not blocks:
        blocks.append(Text("No seasons have been played yet."))
    blocks += [
        Text(note, style="note") for note in incentive_notes(findings.settings, findings.about["compares_scoring"])
    ]
    return Section("The answer", "", blocks)


def one_setting(findings: Findings) -> Section:
    """Each setting's figures are in a chart; here are those that may be its best."""
    blocks: list[Block] = []
    contenders = (
        findings.table("contenders")
        .group_by("setting", "metric", maintain_order=True)
        .agg(pl.col("format", "rounds", "matches").head(8), pl.len(), pl.col("model", "alpha", "sigma").first())
    )
    rivals = set(findings.settings.filter(pl.col("formats") > 1)["setting"])
    for row in rows_of(contenders.filter(pl.col("setting").is_in(rivals))):
        lengths = zip(row["format"], row["rounds"], row["matches"], strict=True)
        names = [
            with_length({"format": name, "rounds": rounds, "matches": matches}) for name, rounds, matches in lengths
        ]
        best = "highest" if (metric := findings.metric(row["metric"])).kind == "description" else "best"
        verdict = f"{names[0]} is the {best}" if row["len"] == 1 else f"{row['len']} formats may be the {best}"
        which = "" if row["len"] == 1 else f": {listing(names, 8)}"
        if row["len"] > len(names):
            which += " and others"
        text = f"At {setting_words(row, ['alpha', 'sigma'])}, {verdict} on {metric.label}{which}."
        blocks.append(Text(text, {"setting": row["setting"], "metric": row["metric"]}))
    intro = "The formats that paired tests do not rule out. They include the true best at least 95 times in 100."
    return Section("Which may be the best", intro, blocks)


def figures_table(findings: Findings) -> Section:
    blocks: list[Block] = []
    for family, rows in groups(findings.averages, "family"):
        order = rows.filter(metric="kendall_tau").sort("mean", descending=True, maintain_order=True)
        shown = {(row["format"], row["metric"]): with_error(row["mean"], row["se"]) for row in rows_of(rows)}
        for start in range(0, len(findings.metrics), 3):
            metrics = findings.metrics[start : start + 3]
            table = [
                {"Format": row["format"], "Rounds": row["rounds"], "Matches": row["matches"]}
                | {metric.label: shown.get((row["format"], metric.name), "") for metric in metrics}
                for row in rows_of(order, MAX_FORMATS)
            ]
            caption = f"Means over {counted(order['settings'][0], 'setting')}" + cut_short(len(order))
            blocks.append(Table(caption, table, family))
        if any(metric.uses_prizes for metric in findings.metrics) or has_idle_teams(rows):
            blocks += findings.prize_notes(family)
    blocks += [
        Text(
            f"{metric.meaning} {direction_words(metric)}",
            {},
            "note",
            f"{metric.label}.",
        )
        for metric in (findings.metrics if blocks else [])
    ]
    return Section("The figures", "", blocks)


def cut_short(formats: int) -> str:
    return f": the best {MAX_FORMATS} of {formats:,} formats" if formats > MAX_FORMATS else ""
