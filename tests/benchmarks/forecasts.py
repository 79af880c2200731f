"""Forecast the big five leagues' seasons from part of the way through, and time a forecast beside a `compare`.

Give it the folder of those seasons. Each forecast sees its league's earlier files, and no result after its day.
"""

import datetime
import logging
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.processes import COMMAND
from benchmarks.timing import interleaved, seconds
from leaguesweep import study
from leaguesweep.analysis.report import charts
from support.matches import MATCHES

LEAGUE = {"tie_breaks": ["goal_difference", "goals"], "stages": [{"legs": 2}]}
SHARES = (0.25, 0.5, 0.75)
BINS = (0, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98, 1.0001)
PLOT = Path("results/forecast-calibration.svg")


def last_day_within(season, share):
    return datetime.date.fromordinal(season.days[int(share * len(season.days))] - 1)


def judged(files, share):
    """A row for each club of the last file."""
    (season,) = study.Selection().read(files[-1])
    final = study.table(files[-1], LEAGUE).select("team", "rank", final_points="points")
    clubs = study.forecast(files[-11:], LEAGUE, as_of=last_day_within(season, share), seasons=10_000).clubs
    return clubs.join(final, on="team").select(
        share=share,
        season=pl.lit(files[-1].name),
        covered=pl.col("final_points").is_between("points_low", "points_high"),
        chance=pl.col("places").list.eval(pl.element().cum_sum()).list.head(len(clubs) - 1),
        happened=pl.int_ranges(1, len(clubs)) - pl.col("rank"),
    )


def mean_over_seasons(rows, keys, value):
    """Clubs of one season are not independent, so the error is from the seasons' sums."""
    sums = rows.group_by(*keys, "season").agg(total=value.sum(), count=pl.len())
    mean = pl.sum("total") / pl.sum("count")
    error = ((pl.col("total") - mean * pl.col("count")) ** 2).sum().sqrt() / pl.sum("count")
    return sums.group_by(keys).agg(mean=mean, se=error).sort(keys)


def plot(lines):
    bins = lines.with_columns(bin=np.digitize(lines["chance"], BINS), played=pl.format("{} played", "share"))
    stated = bins.group_by("played", "bin").agg(stated=pl.mean("chance"))
    rows = mean_over_seasons(bins, ["played", "bin"], pl.col("happened")).join(
        stated, on=["played", "bin"], maintain_order="left"
    )
    rows = rows.with_columns(low=pl.col("mean") - 1.96 * pl.col("se"), high=pl.col("mean") + 1.96 * pl.col("se"))
    x, y = (
        charts.axis("stated", "Stated chance of finishing above a line"),
        charts.axis("mean", "How often it happened"),
    )
    layers = [charts.line(x, {**y, "field": "stated"}, color=charts.GREY), *charts.lines(x, y, "played")]
    spec = charts.chart(layers, ["datum.played"], height=400)
    PLOT.parent.mkdir(exist_ok=True)
    PLOT.write_text(study.Chart("calibration", "", charts.with_rows(spec, rows.to_dicts())).svg())
    worst = rows.select(gap=(pl.col("mean") - pl.col("stated")).abs(), se="se").sort("gap").row(-1)
    print(
        f"Stated chances against frequencies: {PLOT}. The widest gap of {len(rows)} is {worst[0]:.3f} ± {worst[1]:.3f}"
    )


def accuracy(files):
    leagues = [[other for other in files if other.name[:2] == file.name[:2] and other <= file] for file in files]
    clubs = pl.concat(judged(league, share) for league in leagues for share in SHARES)
    lines = clubs.explode("chance", "happened").with_columns(pl.col("happened") >= 0)
    covered = mean_over_seasons(clubs, ["share"], pl.col("covered"))
    scores = mean_over_seasons(lines, ["share"], (pl.col("chance") - pl.col("happened")) ** 2)
    print(f"{len(files)} seasons")
    for (share, cover, cover_se), (_, score, se) in zip(covered.rows(), scores.rows(), strict=True):
        print(f"  {share:.0%} played: 90% intervals cover {cover:.1%} ± {cover_se:.1%}; RPS {score:.4f} ± {se:.4f}")
    plot(lines)


def leaguesweep(*arguments):
    subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True)


def speed(files):
    """Early in the season, when most is still to play."""
    (season,) = study.Selection().read(files[-1])
    day, clubs, page = last_day_within(season, 0.1), Path("results/bench-clubs.toml"), "results/bench-forecast.html"
    study.fit(files[-1]).save(clubs, force=True)
    calls = {
        "Python": (
            lambda: study.forecast(files, "england", as_of=day),
            lambda: study.compare("england", clubs=clubs),
        ),
        "whole process": (
            lambda: leaguesweep("forecast", *files, "--format", "england", "--as-of", day, "--out", page),
            lambda: leaguesweep("compare", "england", "--clubs", clubs),
        ),
    }
    for name, (forecast, compare) in calls.items():
        ratio, own, _ = interleaved(lambda call=forecast: seconds(call), lambda call=compare: seconds(call), pairs=7)
        print(f"100,000 seasons on {len(files)} files, {name}: {own:.2f} s, {ratio:.2f} times a compare")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    paths = sorted(Path(sys.argv[1] if sys.argv[1:] else MATCHES / "open/big5").glob("*.csv"))
    england = [path for path in paths if path.name.startswith("E0")]
    speed(england[-1:])
    speed(england[-10:])
    accuracy(paths)
