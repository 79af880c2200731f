"""Which format is best, in football's words: the first screen, and the same for each length of calendar."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.blocks import Block, Figure, Row, Section, Table, Text
from leaguesweep.analysis.report.cards import KEY
from leaguesweep.analysis.report.findings import MAX_LINES, VIEW, Findings, row_groups
from leaguesweep.analysis.report.plain import aim_of, plain_of, sentence_of
from leaguesweep.analysis.report.worth import worth_in_rounds
from leaguesweep.engine.metrics import METRICS, Metric
from leaguesweep.engine.words import counted, listing

MOST_NAMED = 3  # formats in one sentence
EVERYDAY = ("best_wins", "footrule")


def everyday_metrics(metric: Metric) -> list[Metric]:
    """The two that a headline gives. Kendall's tau says less to a supporter than they do."""
    own = [] if metric.name == "kendall_tau" else [metric]
    return [*own, *(METRICS[name] for name in EVERYDAY if name != metric.name)][:2]


def figures_sentence(metric: Metric, figures: Mapping[str, Row]) -> str:
    """From one format's `mean` and `se`, by metric."""
    known = (own for own in everyday_metrics(metric) if own.name in figures)
    return sentence_of(*(plain_of(own).words(figures[own.name]["mean"], figures[own.name]["se"]) for own in known))


def lead_sentences(findings: Findings, lead: Row, rows: Sequence[Row]) -> str:
    """`rows` are the view's standings on the lead's metric."""
    metric, name = findings.metric(lead["metric"]), lead["format"]
    if lead["runner_up"] is None:
        return f"That is {name}, the only format here."
    best = "highest" if metric.kind == "description" else "best"
    found = f"That is {name}, the {best} of {counted(rows[0]['formats'], 'format')} {aim_of(metric)}"
    if lead["as_good"]:
        return f"{found}, though {listing(lead['as_good'], MOST_NAMED)} cannot be told from it."
    plain, rival = plain_of(metric), next(row for row in rows if row["format"] == lead["runner_up"])
    formats = {row["format"]: findings.cards[row["format"], row["teams"]].format for row in rows}
    round_robins = [row for row in rows if formats[row["format"]].legs]
    worth = worth_in_rounds(metric, lead["margin"], lead["margin_se"], rival, round_robins)
    extra = lead["rounds"] - rival["rounds"]
    length = (
        f"With {counted(abs(extra), 'more round' if extra > 0 else 'fewer round')}" if extra else "In as many rounds"
    )
    gap = f"{length}, it leads {rival['format']} by {plain.amount(lead['margin'], lead['margin_se'])}"
    # Between two round robins, it would only repeat their lengths.
    is_league = not formats[rival["format"]].is_cup and not (formats[name].legs and formats[rival["format"]].legs)
    return f"{found}. {gap}, which is worth {worth} of play." if worth and is_league else f"{found}. {gap}."


def other_winners(findings: Findings, lead: Row, leads: Sequence[Row]) -> str:
    """The metrics on which the format is surely not the best."""
    winners: dict[str, list[str]] = {}
    for other in leads:
        metric = findings.metric(other["metric"])
        if metric.kind != "description" and lead["format"] not in (other["format"], *other["as_good"]):
            winners.setdefault(other["format"], []).append(aim_of(metric))
    named = [f"{format} is best {listing(aims, MOST_NAMED)}" for format, aims in winners.items()]
    more = f"; {len(named) - MOST_NAMED} more win on others" if len(named) > MOST_NAMED else ""
    return f" Other measures name other winners: {'; '.join(named[:MOST_NAMED])}{more}." if named else ""


def points_sentence(metric: Metric, systems: Sequence[Row]) -> str:
    """From one format's contrasts between point systems."""
    best, plain = max(systems, key=lambda row: metric.sign * row["difference"]), plain_of(metric)
    usual = f"{best['versus_points']:g}"
    if metric.kind == "description":
        return ""
    if best["low"] <= 0 <= best["high"]:
        return f" Under it, no system tried does clearly better than {usual} points for a win."
    gap = plain.amount(best["difference"], best["se"])
    return f" Under it, {best['win_points']:g} points for a win do best, ahead of {usual} by {gap}."


def ranking_table(findings: Findings, key: Row, by_metric: Mapping[str, Sequence[Row]]) -> Table:
    metric, rows = findings.metric(key["metric"]), by_metric[key["metric"]]
    shown = {own.name: plain_of(own) for own in (metric, *everyday_metrics(metric)) if own.name in by_metric}
    figures = {
        plain.heading: {row["format"]: plain.figure(row["mean"], row["se"]) for row in by_metric[name]}
        for name, plain in shown.items()
    }
    table = [
        {"Format": findings.cards[row["format"], row["teams"]]}
        | {heading: own.get(row["format"], "") for heading, own in figures.items()}
        | {"Rounds": row["rounds"]}
        for row in rows[:MAX_LINES]
    ]
    caption = f"The first {MAX_LINES} of {rows[0]['formats']:,} formats" if len(rows) > MAX_LINES else ""
    return Table(caption, table, key)


def answer_figure(metric: Metric, most: int) -> Figure:
    plain, names = plain_of(metric), ("Best in so many rounds", "Another does better")
    x, y = charts.axis("rounds", "Rounds in a season"), charts.axis("mean", plain.heading)
    tip = charts.FORMAT_FACTS, charts.estimate(plain.heading)
    spec = charts.front(x, y, names, tip, most, before=charts.in_units(plain))
    caption = f"A longer season nearly always ranks better, so compare formats of like length. {charts.BARS}"
    caption = caption if metric.kind == "accuracy" else charts.BARS
    scope, when = (*VIEW, "metric"), {"metric": metric.name}
    return Figure(f"answer-{metric.name}", caption, spec, "standings", scope, "format", when, {"is_leading": True})


def headlines(findings: Findings, points: pl.DataFrame) -> Iterator[Block]:
    longest = findings.leads.filter(pl.col("max_rounds") == pl.max("max_rounds").over(VIEW))
    leads = {tuple(key.values()): rows for key, rows in row_groups(longest, *VIEW)}
    systems = {tuple(key.values()): rows for key, rows in row_groups(points, "scoring", "strength", "metric", "format")}
    for view, rows in row_groups(findings.standings, *VIEW):
        by_metric: dict[str, list[Row]] = {}
        for row in rows:
            by_metric.setdefault(row["metric"], []).append(row)
        for lead in (own := leads.get(tuple(view.values()), [])):
            metric, when = findings.metric(lead["metric"]), {**view, "metric": lead["metric"]}
            figures = {row["metric"]: row for row in rows if row["format"] == lead["format"]}
            rules = findings.cards[lead["format"], lead["teams"]].sentence
            if lead["as_good"] and len(lead["as_good"]) == by_metric[metric.name][0]["formats"] - 1:
                yield Text("More seasons may part them.", when, "headline", "No format can be told from the others.")
            else:
                yield Text(figures_sentence(metric, figures), when, "headline", rules)
            text = lead_sentences(findings, lead, by_metric[metric.name]) + other_winners(findings, lead, own)
            tried = systems.get((lead["scoring"], lead["strength"], metric.name, lead["format"]))
            yield Text(text + (points_sentence(metric, tried) if tried else ""), when)
        for metric in findings.metrics:
            when = {**view, "metric": metric.name}
            if metric.name in by_metric:
                yield ranking_table(findings, when, by_metric)
            elif own:
                yield Text(f"These formats have no figure for “{metric.label}”.", when)


def chart_data(findings: Findings) -> pl.DataFrame:
    """`is_leading` marks the best few, and the best of each length.

    `in_trends` marks the single settings of each family's most accurate formats.
    """
    accuracy = -pl.col("mean").filter(metric="kendall_tau").mean().over("family", "format")
    rank = pl.struct(accuracy, "format").rank("dense").over("family")
    turn = pl.struct(pl.col("place") > MOST_NAMED, ~pl.col("front"), order="place").rank().over(*VIEW, "metric")
    return findings.standings.select(
        *VIEW, "metric", "format", "rounds", "matches", "alpha", "sigma", "mean", "se", "low", "high", "front",
        is_leading=turn <= MAX_LINES,
        in_trends=(pl.col("settings") == 1) & (rank <= MAX_LINES),
    )  # fmt: skip


def best_format(findings: Findings, points: pl.DataFrame) -> Section:
    """`points` are the contrasts between point systems."""
    blocks = [*headlines(findings, points), *(answer_figure(metric, MAX_LINES) for metric in findings.metrics)]
    for view in findings.views.join(findings.leads, on=VIEW, how="anti").select(VIEW).iter_rows(named=True):
        blocks.insert(0, Text("This setting has not finished all its formats yet, so none is named best.", view))
    blocks.append(Text(KEY, style="note") if len(findings.views) else Text("No seasons have been played yet."))
    return Section("The best format", "", blocks, {"standings": chart_data(findings)}, side_by_side=True)


def calendars(findings: Findings) -> Section:
    """A format stands for all the lengths of calendar at which it is the best."""
    blocks: list[Block] = []
    for key, rows in row_groups(findings.leads.filter(pl.len().over(*VIEW, "metric") > 1), *VIEW, "metric"):
        plain, best = plain_of(findings.metric(key["metric"])), {row["format"]: row for row in rows}
        limits = [f"{row['rounds']}" for row in best.values()]
        table = [
            {
                "Rounds available": f"{limit} or more"
                if end is None
                else " to ".join(dict.fromkeys([limit, str(end - 1)])),
                "Best format": findings.cards[row["format"], row["teams"]],
                "As good": listing(row["as_good"], MOST_NAMED),
                plain.heading: plain.figure(row["mean"], row["se"]),
                "Lead": "" if row["margin"] is None else plain.gap(row["margin"], row["margin_se"], signed=False),
            }
            for row, limit, end in zip(best.values(), limits, [*map(int, limits[1:]), None], strict=True)
        ]
        blocks.append(Table("", table[-2 * MAX_LINES :], key, labels=3))
    intro = (
        "Formats that are as good cannot be told from the best, in paired tests. The lead is over the next that fits."
    )
    return Section("The best format for each calendar", intro, blocks)
