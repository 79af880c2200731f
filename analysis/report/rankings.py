"""The sections that set formats against each other."""

import polars as pl

from leaguesweep.analysis.estimates import pareto_front
from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.blocks import Block, Figure, Section, Table
from leaguesweep.analysis.report.findings import MAX_FORMATS, VIEW, Findings, groups, row_groups, rows_of
from leaguesweep.analysis.report.plain import plain_of
from leaguesweep.analysis.wording import has_idle_teams, with_error
from leaguesweep.engine.metrics import METRICS, Metric
from leaguesweep.engine.words import counted


def cut_short(formats: int) -> str:
    return f": the best {MAX_FORMATS} of {formats:,} formats" if formats > MAX_FORMATS else ""


def figures_table(findings: Findings) -> Section:
    blocks: list[Block] = []
    for view, rows in row_groups(findings.standings, *VIEW):
        order, first = [row for row in rows if row["metric"] == "kendall_tau"], rows[0]
        shown = {(row["format"], row["metric"]): with_error(row["mean"], row["se"]) for row in rows}
        table = [
            {"Format": row["format"], "Rounds": row["rounds"], "Matches": row["matches"]}
            | {metric.label: shown.get((row["format"], metric.name), "") for metric in findings.metrics}
            for row in order[:MAX_FORMATS]
        ]
        where = f"Means over {first['settings']} settings" if first["settings"] > 1 else f"At {first['strength']}"
        blocks.append(Table(where + cut_short(first["formats"]), table, view))
    for family, settings in groups(findings.settings, "family") if blocks else ():
        if any(metric.uses_prizes for metric in findings.metrics) or has_idle_teams(settings):
            blocks += findings.prize_notes(family)
    return Section("The figures", "", blocks)


def among_words(rows: pl.DataFrame) -> str:
    return "the paper's nine formats" if rows["among"][0] == "paper" else f"all {len(rows):,} formats"


def averages_settings(scores: pl.DataFrame) -> bool:
    """Whether the z-scores say more than the cells themselves would."""
    return not scores.filter(pl.col("settings") > 1, pl.col("kendall_tau").is_not_null()).is_empty()


def distinct_sets(frame: pl.DataFrame) -> pl.DataFrame:
    """Without `all`, where that is just the paper's nine again."""
    just_nine = (pl.col("among") == "paper").any().over("family") & (pl.col("format").n_unique().over("family") == 9)
    return frame.filter(~(just_nine & (pl.col("among") == "all")), pl.col("format").n_unique().over("family") > 1)


def zscores(findings: Findings) -> Section:
    blocks: list[Block] = []
    for key, rows in groups(distinct_sets(findings.table("zscores")), "family", "among"):
        table = [
            {"Format": row["format"], "Rounds": row["rounds"], "Matches": row["matches"]}
            | {m.label: with_error(row[m.name], row[f"{m.name}_se"], signed=True) for m in findings.metrics}
            for row in rows_of(rows, MAX_FORMATS)
        ]
        caption = f"Among {among_words(rows)}, over {counted(rows['settings'][0], 'setting')}{cut_short(len(rows))}"
        blocks.append(Table(caption, table, {"family": key["family"]}))
    intro = (
        "Each metric is standardised across the formats of a setting, then averaged over the settings. A z-score is "
        "relative to its set of formats, and more matches nearly always help."
    )
    return Section("z-scores", intro, blocks)


def stability(findings: Findings) -> Section:
    blocks: list[Block] = []
    for key, rows in groups(distinct_sets(findings.table("rankings", "settings > 1")), "family", "among", "metric"):
        table = [
            {
                "Format": row["format"],
                "Mean rank": with_error(row["mean_rank"], row["mean_rank_se"], most=2),
                "Best": row["best_rank"],
                "Worst": row["worst_rank"],
                "Settings won, %": with_error(100 * row["share_won"], 100 * row["share_won_se"], most=0),
            }
            for row in rows_of(rows, MAX_FORMATS)
        ]
        caption = f"Rank on {findings.metric(key['metric']).label} among {among_words(rows)}{cut_short(len(rows))}"
        blocks.append(Table(caption, table, {"family": key["family"], "metric": key["metric"]}))
    return Section("How stable the ranking is", "Each format's rank, setting by setting.", blocks)


def leading(rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """As many as a chart can name: those on the front first."""
    order = pl.struct(~pl.col("front"), -pl.col("mean")).rank("ordinal").over(keys)
    return rows.filter(order <= MAX_FORMATS)


def most_of(rows: pl.DataFrame, *keys: str) -> int:
    return max(rows.group_by(keys).len()["len"], default=0)


def matches_figure(metric: Metric, most: int) -> Figure:
    x, y = charts.axis("matches", "Matches in a season (log scale)", log=True), charts.axis("mean", metric.label)
    names, tip = (
        ("No shorter format beats it", "A shorter one is better"),
        (charts.FORMAT_FACTS, charts.estimate(metric.label)),
    )
    caption = f"{metric.label} against matches played, averaged over the settings. {charts.BARS}"
    spec, when = charts.front(x, y, names, tip, most), {"metric": metric.name}
    return Figure(f"matches-{metric.name}", caption, spec, "averages", ("family", "metric"), "format", when)


def against_matches(findings: Findings) -> Section:
    columns = "family", "metric", "format", "rounds", "matches", "mean", "se", "low", "high", "front"
    data = leading(findings.averages.select(columns), "family", "metric")
    most = most_of(data, "family", "metric")
    figures = [matches_figure(metric, most) for metric in findings.metrics if most > 1]
    return Section("What the matches buy", "", figures, {"averages": data})


def trade_off(accuracy: pl.DataFrame, suspense: pl.DataFrame, signs: tuple[int, int], *keys: str) -> pl.DataFrame:
    """Accuracy beside suspense, with `front` where no format has more of both."""
    renamed = suspense.select(*keys, "format", suspense="mean", suspense_se="se", left="low", right="high")
    both = accuracy.join(renamed, on=[*keys, "format"]).sort(pl.col("suspense") * signs[1], descending=True)

    def with_front(rows: pl.DataFrame) -> pl.DataFrame:
        front = pareto_front(rows["mean"].to_numpy() * signs[0], rows["suspense"].to_numpy() * signs[1])
        # Formats that play out alike are on the front together.
        return rows.with_columns(front=pl.int_range(pl.len()).is_in(front.tolist())).with_columns(
            pl.col("front").any().over("mean", "suspense")
        )

    return leading(pl.concat(map(with_front, both.partition_by(keys) or [both])), *keys)


def suspense_figure(
    metric: Metric, scope: tuple[str, ...], most: int, accuracy: Metric = METRICS["kendall_tau"]
) -> Figure:
    plain, y = plain_of(metric), charts.axis("mean", accuracy.label)
    x = charts.axis("suspense", plain.heading)
    x["scale"]["reverse"], columns = metric.sign < 0, ("suspense", "suspense_se", "left", "right")
    units = [{"calculate": f"{plain.scale} * datum.{name}", "as": name} for name in columns]
    tip = charts.FORMAT_FACTS, charts.estimate(accuracy.label), charts.estimate(plain.heading, *columns)
    names, across = ("Not beaten on both", "Beaten on both"), charts.bars_across(x, y, "left", "right")
    spec = charts.front(x, y, names, tip, most, across, before=units)
    caption = f"{metric.meaning} More suspense is to the right. {charts.BARS}"
    return Figure(f"suspense-{metric.name}", caption, spec, metric.name, scope, "format")


def against_suspense(findings: Findings) -> Section:
    averages = findings.averages.select("family", "metric", "format", "rounds", "matches", "mean", "se", "low", "high")
    metrics = [metric for metric in findings.metrics if metric.kind == "suspense" and averages["format"].n_unique() > 1]
    accuracy = averages.filter(metric="kendall_tau")
    data = {m.name: trade_off(accuracy, averages.filter(metric=m.name), (1, m.sign), "family") for m in metrics}
    intro = (
        "Leagues halve points and add play-offs to keep the season open. This is what that costs in accuracy, averaged "
        "over the settings."
    )
    figures = [suspense_figure(metric, ("family",), most_of(data[metric.name], "family")) for metric in metrics]
    return Section("Accuracy against suspense", intro, figures, data)
