"""First screens that span league sizes: options against a status quo, and leagues against plain round robins."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import polars as pl

from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.answer import MOST_NAMED, figures_sentence
from leaguesweep.analysis.report.blocks import Block, Figure, Noted, Row, Section, Table, Text
from leaguesweep.analysis.report.cards import KEY
from leaguesweep.analysis.report.findings import MAX_FORMATS, Findings, row_groups
from leaguesweep.analysis.report.plain import aim_of, name_of, plain_of, sentence_of, verdict_on
from leaguesweep.analysis.report.worth import worth_in_rounds
from leaguesweep.analysis.wording import ACROSS_SIZES, with_error
from leaguesweep.engine.metrics import METRICS, Metric
from leaguesweep.engine.words import counted, listing

ACROSS_VIEW = "sizing", "strength"  # a view, at all its sizes
ACROSS_TITLES = "Against the status quo", "Every league against a plain one"
LENGTHS = {False: "Against a shorter plain league", True: "Against a longer one"}
SHARED = (
    "They are judged on the clubs that all of them have. A larger league would otherwise look better only because its "
    "added weak clubs are easy to rank."
)


def best_first(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """With a `name` that tells a format's sizes apart."""
    signs = {metric.name: -metric.sign for metric in findings.metrics}
    sized = pl.format("{} with {} teams", "format", "teams")
    rows = rows.with_columns(
        name=pl.when(pl.col("teams").n_unique().over("format") > 1).then(sized).otherwise("format")
    )
    return rows.sort(pl.col("difference") * pl.col("metric").replace_strict(signs, default=1), maintain_order=True)


def gap_figure(name: str, metric: Metric, picked: str, by: str | None) -> Figure:
    plain = plain_of(metric)
    tip = charts.FORMAT_FACTS, charts.facts(versus="Less {}"), charts.estimate(plain.heading)
    spec = charts.gaps_by_row(f"Change, {plain.unit}", by, tip, charts.in_units(plain, is_gap=True))
    better = "" if metric.kind == "description" else f"To the {'right' if metric.sign > 0 else 'left'} is better. "
    when, among = {"metric": picked}, {"metric": metric.name}
    return Figure(f"{name}-{metric.name}", better + charts.BARS, spec, name, ACROSS_VIEW, "", when, among)


def gap_data(rows: pl.DataFrame, *more: str) -> pl.DataFrame:
    columns = "metric", "versus", "rounds", "matches", "se", "low", "high"
    return rows.select(*ACROSS_VIEW, *columns, *more, format="name", mean="difference")


def option_verdict(
    findings: Findings, metric: Metric, options: Sequence[Row], standings: Sequence[Row]
) -> tuple[str, str, str]:
    """On those against one status quo, the best first: a headline, the winner in words, and the other verdicts."""
    best, versus, by_verdict = options[0], options[0]["versus"], dict[str, list[str]]()
    for row in options:
        by_verdict.setdefault(verdict_on(metric, row["low"], row["high"]), []).append(f"“{row['name']}”")
    wins = "better" in by_verdict
    winner = (best["format"], best["teams"]) if wins else (versus, best["versus_teams"])
    headline = f"“{best['name']}” would do better than “{versus}”." if wins else f"No option beats “{versus}”."
    figures = {row["metric"]: row for row in standings if (row["format"], row["teams"]) == winner}
    everyday = figures_sentence(METRICS["best_wins"] if metric.name.endswith("tau") else metric, figures)
    about = f"{winner[1]} teams. {findings.cards[winner].sentence} {everyday}"
    verdicts = "; ".join(f"{listing(names)} would do {verdict}" for verdict, names in by_verdict.items())
    text = sentence_of(f"{aim_of(metric)}, {verdicts}")
    own = (row for row in standings if (row["format"], row["teams"]) == (versus, best["versus_teams"]))
    rival = next((row for row in own if row["metric"] == metric.name), None)
    clear = next((row for row in options if not row["low"] <= 0 <= row["high"]), None)
    is_league = not findings.cards[versus, best["versus_teams"]].format.is_cup
    if rival and clear and is_league:
        worth = worth_in_rounds(metric, metric.sign * clear["difference"], clear["se"], rival)
        text += f" A change to “{clear['name']}” is like playing {worth} of “{versus}”." if worth else ""
    return headline, f"It has {about}", text


def option_rows(findings: Findings, metric: Metric, options: Sequence[Row]) -> Iterator[Row]:
    first, plain = options[0], plain_of(metric)
    gaps: dict[str, Callable[[float, float], str]] = {f"Change, {plain.unit}": plain.gap}
    if metric.name.endswith("tau"):
        gaps["In Kendall's tau"] = partial(with_error, signed=True)
    now = {"Option": findings.cards[first["versus"], first["versus_teams"]], "Verdict": "status quo"}
    yield now | dict.fromkeys(gaps, "") | {"Teams": first["versus_teams"], "Rounds": first["versus_rounds"]}
    for row in options[:MAX_FORMATS]:
        yield {
            "Option": findings.cards[row["format"], row["teams"]],
            "Verdict": Noted(verdict_on(metric, row["low"], row["high"]), f"against {row['versus']}"),
            **{heading: gap(row["difference"], row["se"]) for heading, gap in gaps.items()},
            "Teams": row["teams"],
            "Rounds": row["rounds"],
        }


def other_verdicts(findings: Findings, metric: Metric, rows: Sequence[Row]) -> str:
    """From one view's contrasts on all fair metrics, the best first: where another metric favours another option."""
    better = [row for row in rows if verdict_on(findings.metric(row["metric"]), row["low"], row["high"]) == "better"]
    chosen, aims = {row["name"] for row in better if row["metric"] == metric.name}, dict[str, list[str]]()
    for row in {row["metric"]: row for row in reversed(better)}.values():
        if row["name"] not in chosen:
            aims.setdefault(f"“{row['name']}” beats “{row['versus']}”", []).append(
                aim_of(findings.metric(row["metric"]))
            )
    said = [f"{option} {listing(own, MOST_NAMED)}" for option, own in aims.items()][:MOST_NAMED]
    return f" Other measures disagree: {'; '.join(said)}." if said else ""


def status_quo(findings: Findings) -> Section:
    rows, blocks = best_first(findings.contrasts_in_views("status_quo"), findings), list[Block]()
    if rows.is_empty():
        return Section("", "", [])
    standings = {tuple(key.values()): own for key, own in row_groups(findings.standings, *ACROSS_VIEW)}
    spans_sizes = (rows["teams"] != rows["versus_teams"]).any()
    fair = [m.name for m in findings.metrics if m.kind != "description" and (m.name in ACROSS_SIZES or not spans_sizes)]
    views = [*row_groups(rows.filter(pl.col("metric").is_in(fair)), *ACROSS_VIEW)]
    for picked in findings.metrics:
        metric, when = findings.metric(picked.name if picked.name in fair else ACROSS_SIZES[0]), {"metric": picked.name}
        if metric is not picked:
            why = "is neither better nor worse" if picked.kind == "description" else "means something else at each size"
            instead = f"They are judged by “{name_of(metric)}” instead. Further down, your pick holds for one size."
            blocks.append(
                Text(instead, when, "warning", f"“{name_of(picked)}” {why}, so it cannot judge these options.")
            )
        for view, every in views:
            by_status_quo = dict[object, list[Row]]()
            for row in (row for row in every if row["metric"] == metric.name):
                by_status_quo.setdefault((row["versus"], row["versus_teams"]), []).append(row)
            verdicts = [
                option_verdict(findings, metric, own, standings[*view.values()]) for own in by_status_quo.values()
            ]
            if verdicts:
                headlines, (about, *others), texts = zip(*verdicts, strict=True)
                text = f"That is {aim_of(metric)}, each against what it would replace." if others else texts[0]
                table = [row for options in by_status_quo.values() for row in option_rows(findings, metric, options)]
                blocks.append(Text("" if others else about, {**view, **when}, "headline", " ".join(headlines)))
                blocks.append(Text(text + other_verdicts(findings, metric, every), {**view, **when}))
                blocks.append(Table("", table, {**view, **when}, labels=2))
        blocks.append(gap_figure("options", metric, picked.name, "versus" if rows["versus"].n_unique() > 1 else None))
        blocks += [Text(SHARED, when, "note")] if spans_sizes and metric.name == ACROSS_SIZES[0] else []
    blocks.append(Text(f"All options play the same clubs with the same luck. {KEY}", style="note"))
    return Section(ACROSS_TITLES[0], "", blocks, {"options": gap_data(rows)}, side_by_side=True)


def leagues_headline(metric: Metric, rows: Sequence[Row]) -> tuple[str, str]:
    shorter, longer = ([row for row in rows if row["is_longer"] == is_longer] for is_longer in (False, True))

    def tally(some: Sequence[Row]) -> str:
        verdicts = Counter(verdict_on(metric, row["low"], row["high"]) for row in some)
        return listing(
            f"{count} {'does' if count == 1 else 'do'} {verdict}" for verdict, count in verdicts.most_common()
        )

    lead = f"Of {counted(len(shorter), 'league')}, {tally(shorter)} {aim_of(metric)} than a shorter plain league."
    return lead * bool(shorter), f"Against the next longer one, {tally(longer)}." * bool(longer)


def leagues(findings: Findings) -> Section:
    rows = findings.contrasts_in_views("round_robin").with_columns(is_longer=pl.col("versus_rounds") > pl.col("rounds"))
    rows, blocks = best_first(rows, findings).sort("is_longer", maintain_order=True), list[Block]()
    for key, own in row_groups(rows, *ACROSS_VIEW, "metric"):
        metric, table = findings.metric(key["metric"]), dict[object, dict[str, object]]()
        lead, text = leagues_headline(metric, own)
        for row in own:
            card, gap = findings.cards[row["format"], row["teams"]], plain_of(metric).gap(row["difference"], row["se"])
            entry = {
                "League": card,
                **dict.fromkeys(LENGTHS.values(), ""),
                "Teams": row["teams"],
                "Rounds": row["rounds"],
            }
            verdict, legs = (
                verdict_on(metric, row["low"], row["high"]),
                findings.cards[row["versus"], row["teams"]].format.legs,
            )
            words = Noted(verdict, f"{gap} {plain_of(metric).unit}, against {legs}RR, of {row['versus_rounds']} rounds")
            table.setdefault(card, entry)[LENGTHS[row["is_longer"]]] = words
        blocks += [Text(text, key, "headline", lead), Table("", [*table.values()][: 2 * MAX_FORMATS], key, labels=3)]
    blocks += [gap_figure("leagues", metric, metric.name, "against") for metric in findings.metrics]
    note = (
        "In kRR everyone plays everyone k times, with the league's own size, points, tie-breaks and prizes. The "
        "shorter one may be just as long. A league that lacks the figure is left out."
    )
    blocks.append(Text(f"{note} {KEY}", style="note"))
    data = gap_data(rows.with_columns(against=pl.col("is_longer").replace_strict(LENGTHS)), "against")
    return Section(ACROSS_TITLES[1], "", blocks, {"leagues": data}, side_by_side=True)
