"""The sections that set formats against each other."""

import polars as pl

from leaguesweep.analysis.estimates import pareto_front
from leaguesweep.analysis.report import charts
from leaguesweep.analysis.report.answer import cut_short
from leaguesweep.analysis.report.blocks import Block, Figure, Section, Table
from leaguesweep.analysis.report.findings import MAX_FORMATS, Findings, groups, rows_of
from leaguesweep.analysis.wording import with_error
from leaguesweep.engine.metrics import METRICS, Metric
from leaguesweep.engine.words import counted, listing

MAX_LABELS = 12
BARS = "Bars are 95% intervals, and are often smaller than the points."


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
        for start in range(0, len(findings.metrics), 3):
            metrics = findings.metrics[start : start + 3]
            table = [
                {"Format": row["format"], "Rounds": row["rounds"], "Matches": row["matches"]}
                | {m.label: with_error(row[m.name], row[f"{m.name}_se"], signed=True) for m in metrics}
                for row in rows_of(rows, MAX_FORMATS)
            ]
            caption = f"Among {among_words(rows)}, over {counted(rows['settings'][0], 'setting')}{cut_short(len(rows))}"
            if start:
                caption += f": {listing(metric.label for metric in metrics)}"
            blocks.append(Table(caption, table, {"family": key["family"]}, folded=start > 0))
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


def labelled(frame: pl.DataFrame, across: str, *keys: str) -> pl.DataFrame:
    """Every point is named where they are few; else one of the front's in each band of height."""
    mean = pl.col("mean")
    band = (MAX_LABELS * (mean - mean.min()) / (mean.max() - mean.min())).round().over(keys)
    frame = frame.with_columns(band=band)
    named = (pl.len().over(keys) <= MAX_LABELS) | (pl.col("front") & (mean == mean.max().over(*keys, "band", "front")))
    spot = [*keys, "mean", across]  # formats on one point share its label
    label = pl.when(named & pl.col("format").cum_count().over(spot).eq(1)).then(
        pl.col("format").str.join(", ").over(spot)
    )
    return frame.with_columns(label=label.otherwise(pl.lit(""))).drop("band")


def matches_figure(metric: Metric) -> Figure:
    x = charts.axis("matches", "Matches in a season (log scale)", log=True)
    x["scale"]["padding"] = 70
    names = "No shorter format beats it", "A shorter format is better"
    fields = "format", "rounds", "matches", "mean", "se"
    spec = charts.front(x, charts.axis("mean", metric.label), names, fields, (-1, metric.sign))
    caption = f"{metric.label} against matches played, averaged over the settings. {BARS}"
    return Figure(
        f"matches-{metric.name}",
        caption,
        spec,
        "averages",
        ("family", "metric"),
        "format",
        {"metric": metric.name},
    )


def against_matches(findings: Findings) -> tuple[Section, dict[str, pl.DataFrame]]:
    columns = "family", "metric", "format", "rounds", "matches", "mean", "se", "low", "high", "front"
    data = labelled(findings.averages.select(columns), "matches", "family", "metric")
    figures = [matches_figure(metric) for metric in findings.metrics if data["format"].n_unique() > 1]
    return Section("What the matches buy", "", figures), {"averages": data}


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

    return labelled(pl.concat(map(with_front, both.partition_by(keys) or [both])), "suspense", *keys)


def suspense_figure(metric: Metric, scope: tuple[str, ...], accuracy: Metric = METRICS["kendall_tau"]) -> Figure:
    x = charts.axis("suspense", f"{metric.label} (more suspense to the right)")
    x["scale"] |= {"reverse": metric.sign < 0, "padding": 70}
    y = charts.axis("mean", accuracy.label)
    across = {"mark": "rule", "encoding": {"x": {**x, "field": "left"}, "x2": {"field": "right"}, "y": y}}
    names = "No format has more of both", "Another has more of both"
    fields = "format", "rounds", "matches", "mean", "se", "suspense", "suspense_se"
    spec = charts.front(x, y, names, fields, (1, accuracy.sign), across)
    return Figure(f"suspense-{metric.name}", f"{metric.meaning} {BARS}", spec, metric.name, scope, "format")


def against_suspense(findings: Findings) -> tuple[Section, dict[str, pl.DataFrame]]:
    averages = findings.averages.select("family", "metric", "format", "rounds", "matches", "mean", "se", "low", "high")
    metrics = [metric for metric in findings.metrics if metric.kind == "suspense" and averages["format"].n_unique() > 1]
    accuracy = averages.filter(metric="kendall_tau")
    data = {m.name: trade_off(accuracy, averages.filter(metric=m.name), (1, m.sign), "family") for m in metrics}
    intro = "Leagues halve points and add play-offs to keep the season open. This is what that costs in accuracy."
    return Section("Accuracy against suspense", intro, [suspense_figure(m, ("family",)) for m in metrics]), data
