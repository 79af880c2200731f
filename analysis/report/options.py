"""First screens that span league sizes: options against a status quo, and leagues against plain round robins."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import polars as pl

from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.answer import figures_sentence
from leaguesweep.analysis.report.blocks import Block, Figure, Noted, Row, Section, Table, Text
from leaguesweep.analysis.report.cards import DIAGRAMS
from leaguesweep.analysis.report.findings import MAX_FORMATS, Findings, row_groups
from leaguesweep.analysis.report.plain import aim_of, plain_of, sentence_of, verdict_on
from leaguesweep.analysis.report.worth import worth_in_rounds
from leaguesweep.analysis.wording import ACROSS_SIZES, with_error
from leaguesweep.engine.metrics import METRICS, Metric
from leaguesweep.engine.words import counted, listing

ACROSS_VIEW = "sizing", "strength"  # a view, at all its sizes
LENGTHS = {False: "Against a shorter plain league", True: "Against a longer one"}
SHARED = (
    "All options play the same clubs with the same luck, and are judged on the clubs that all of them have. A larger "
    "league would otherwise look better only because its added weak clubs are easy to rank."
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
    return Figure(f"{name}-{picked}", better + charts.BARS, spec, name, ACROSS_VIEW, "", when, among)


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
    now = {"Option": findings.cards[first["versus"], first["versus_teams"]], "Verdict": "as it is"}
    yield now | {"Teams": first["versus_teams"], "Rounds": first["versus_rounds"]} | dict.fromkeys(gaps, "")
    for row in options[:MAX_FORMATS]:
        yield {
            "Option": findings.cards[row["format"], row["teams"]],
            "Verdict": verdict_on(metric, row["low"], row["high"]),
            "Teams": row["teams"],
            "Rounds": row["rounds"],
            **{heading: gap(row["difference"], row["se"]) for heading, gap in gaps.items()},
        }


def status_quo(findings: Findings) -> Section:
    rows, blocks = best_first(findings.contrasts_in_views("status_quo"), findings), list[Block]()
    if rows.is_empty():
        return Section("", "", [])
    standings = {tuple(key.values()): own for key, own in row_groups(findings.standings, *ACROSS_VIEW)}
    spans_sizes = (rows["teams"] != rows["versus_teams"]).any()
    for picked in findings.metrics:
        is_fair = picked.kind != "description" and (picked.name in ACROSS_SIZES or not spans_sizes)
        metric, when = picked if is_fair else findings.metric(ACROSS_SIZES[0]), {"metric": picked.name}
        for view, own in row_groups(rows.filter(metric=metric.name), *ACROSS_VIEW):
            by_status_quo = dict[object, list[Row]]()
            for row in own:
                by_status_quo.setdefault((row["versus"], row["versus_teams"]), []).append(row)
            verdicts = [
                option_verdict(findings, metric, options, standings[*view.values()])
                for options in by_status_quo.values()
            ]
            headlines, (about, *others), texts = zip(*verdicts, strict=True)
            blocks.append(Text("" if others else about, {**view, **when}, "headline", " ".join(headlines)))
            blocks.append(Text(f"That is {aim_of(metric)}." if others else texts[0], {**view, **when}))
            table = [row for options in by_status_quo.values() for row in option_rows(findings, metric, options)]
            blocks.append(Table("", table, {**view, **when}, labels=2))
        if not is_fair:
            blocks.append(
                Text(f"“{picked.label}” cannot judge these options, so the shared clubs do.", when, "warning")
            )
        blocks.append(gap_figure("options", metric, picked.name, None))
    blocks.append(Text(f"{SHARED} {DIAGRAMS}", style="note"))
    return Section("Against the status quo", "", blocks, {"options": gap_data(rows)}, side_by_side=True)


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
            words = Noted(verdict, f"{gap} against {legs}RR, of {row['versus_rounds']} rounds")
            table.setdefault(card, entry)[LENGTHS[row["is_longer"]]] = words
        blocks += [Text(text, key, "headline", lead), Table("", [*table.values()][: 2 * MAX_FORMATS], key, labels=3)]
    blocks += [gap_figure("leagues", metric, metric.name, "against") for metric in findings.metrics]
    note = (
        "In kRR everyone plays everyone k times, with the league's own size, points, tie-breaks and prizes. The "
        "shorter one may be just as long."
    )
    blocks.append(Text(f"{note} {DIAGRAMS}", style="note"))
    data = gap_data(rows.with_columns(against=pl.col("is_longer").replace_strict(LENGTHS)), "against")
    return Section("Every league against a plain one", "", blocks, {"leagues": data}, side_by_side=True)
