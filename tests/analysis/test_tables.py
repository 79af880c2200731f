"""The SQL against the same statistics in polars and SciPy."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import optimize, stats

from leaguesweep import study
from leaguesweep.analysis import queries
from leaguesweep.analysis.estimates import pareto_front
from leaguesweep.analysis.sums import Sums
from leaguesweep.engine import metrics
from leaguesweep.engine.formats.notation import PAPER_FORMATS
from leaguesweep.sweeps.cell_rows import run_task
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.tasks import Job, Task
from support.commands import run_here
from support.seasons import blocks, per_season

USUAL = {"teams": 12, "win_points": 3, "alpha": 20, "sigma": 0.3}


@pytest.mark.parametrize("among", ["paper", "all"])
def test_zscores_and_rankings(rich, among):
    cells = rich.table("cells").filter(pl.col("format").is_in(PAPER_FORMATS) | (among == "all"))
    footrule, keys = pl.col("footrule"), ["family", "format"]
    scored = cells.with_columns(
        z=((footrule - footrule.mean()) / footrule.std()).over("setting"),
        rank=footrule.rank("min").over("setting"),
    )
    rank = pl.col("rank").cast(pl.Int32)
    expected = scored.group_by(keys).agg(
        footrule=pl.mean("z"),
        mean_rank=rank.mean(),
        best_rank=rank.min(),
        worst_rank=rank.max(),
        share_won=(rank == 1).mean(),
    )
    ours = (
        rich.table("zscores")
        .filter(among=among)
        .join(rich.table("rankings").filter(among=among, metric="footrule"), on=keys)
    )
    assert_frame_equal(ours.select(expected.columns), expected, check_row_order=False)


def test_a_zscore_without_a_spread_is_null(tmp_path):
    grid = [{"teams": 4, "format": "1RR"}, {"teams": 6, "format": ["1RR+(1RR/1RR)", "1RR+(3:1RR/3:1RR)"]}]
    scores = run_here({"seasons": 100, "grid": grid}, tmp_path).table("zscores")
    assert scores.select("kendall_tau", "kendall_tau_se", "best_wins").null_count().row(0) == (3, 3, 3)


def test_equal_teams_get_no_arctangent_law(tmp_path):
    results = run_here(
        {"seasons": 300, "grid": {"teams": 3, "sigma": 0, "alpha": "inf", "format": ["1RR", "2RR", "3RR"]}}, tmp_path
    )
    assert results.table("legs_needed").is_empty()


def test_with_a_season_a_batch_errors_are_the_textbook_ones():
    comparison = study.compare(["2RR", "3RR"], seasons=96)
    short, long = (per_season(blocks(name, 96), "kendall_tau") for name in ("2RR", "3RR"))
    assert comparison.cells["kendall_tau_se"].to_list() == pytest.approx([stats.sem(short), stats.sem(long)])
    gap = comparison.differences.filter(format="3RR", metric="kendall_tau").row(0, named=True)
    assert (gap["low"], gap["high"]) == pytest.approx(stats.ttest_rel(long, short).confidence_interval())


def test_shares_get_wilsons_interval(rich):
    for row in rich.table("estimates").filter(metric="best_wins").head(5).iter_rows(named=True):
        exact = stats.binomtest(round(row["mean"] * 2000), 2000).proportion_ci(method="wilson")
        assert (row["low"], row["high"]) == pytest.approx(exact)


def test_any_two_cells_pair_and_pairing_pays(rich):
    three = {**USUAL, "format": "3rr"}
    gap = rich.paired({**three, "win_points": 2}, three).row(0, named=True)
    cells = rich.table("cells").filter(teams=12, alpha=20, sigma=0.3, format="3RR")
    assert gap["difference"] == pytest.approx(cells["kendall_tau"][0] - cells["kendall_tau"][1])
    assert 0 < gap["se"] < cells["kendall_tau_se"][0] / 2
    stored = rich.table("differences").filter(**USUAL, format="3RR", versus="2RR")
    macro = rich.paired(three, {**three, "format": "2RR"})
    assert_frame_equal(stored.select(macro.columns), macro)
    with pytest.raises(study.InputError, match="Also give teams, alpha, sigma, win_points"):
        rich.paired({"format": "3RR"}, three)


def test_beyond_32_formats_each_meets_the_best_and_the_baseline(tmp_path):
    sweep = {
        "seasons": 500,
        "baseline": "2RR",
        "grid": {"teams": 4, "format": [f"{k}RR" for k in range(1, 34)]},
    }
    results = run_here(sweep, tmp_path)
    best = results.table("cells").sort("kendall_tau", descending=True, maintain_order=True)["format"][0]
    versus = results.table("differences").filter(metric="kendall_tau")["versus"]
    assert dict(versus.value_counts().iter_rows()) == {best: 32, "2RR": 32}
    assert "1RR" not in results.table("contenders")["format"]


def test_the_laws_are_least_squares(rich):
    cells = rich.table("cells").filter(pl.col("format").str.contains(r"^\dRR$"), **USUAL).sort("rounds")
    x, y = np.log(cells["rounds"].to_numpy()), cells["kendall_tau"].to_numpy()
    line, law = (
        stats.linregress(x, y),
        rich.table("log_law").filter(**USUAL, metric="kendall_tau").row(0, named=True),
    )
    assert (law["intercept"], law["slope"], law["r2"]) == pytest.approx((line.intercept, line.slope, line.rvalue**2))
    misses = y[3:] - np.polyval(np.polyfit(x[:3], y[:3], 1), x[3:])
    assert law["holdout_rmse"] == pytest.approx(np.sqrt(np.mean(misses**2)))

    def arctan(legs, v):
        return 1 - 2 / np.pi * np.arctan(np.sqrt(v / legs))

    ((v,), _), law = optimize.curve_fit(arctan, np.arange(1, 6), y), rich.table("arctan_law").filter(**USUAL)
    assert law["v"].item() == pytest.approx(v, abs=law["v_se"].item() / 10)
    assert arctan(
        rich.table("legs_needed").filter(**USUAL, target_tau=0.8)["legs"].item(), law["v"].item()
    ) == pytest.approx(0.8)


def test_answers_fronts_and_contrasts_follow_the_averages(rich):
    usual = {"teams": 12, "win_points": 3}
    means = rich.table("cells").filter(**usual).group_by("format", "rounds", "matches").agg(pl.mean("footrule"))
    footrule = dict(means.select("format", "footrule").iter_rows())
    for answer in rich.table("answers").filter(**usual, metric="footrule").iter_rows(named=True):
        best, *rest = means.filter(pl.col("rounds") <= answer["max_rounds"]).sort("footrule")["format"]
        assert (answer["format"], answer["runner_up"]) == (best, next(iter(rest), None))
    for row in rich.table("averages").filter(**usual, metric="footrule").iter_rows(named=True):
        assert row["front"] == (means.filter(pl.col("matches") < row["matches"])["footrule"] > row["mean"]).all()
    contrasts = rich.table("contrasts").filter(**usual, metric="footrule", format="1/2*2RR+(2RR/2RR)")
    assert contrasts.filter(kind="round_robin")["versus"].to_list() == ["2RR", "3RR"]
    halving = contrasts.filter(kind="halving")["difference"].item()
    assert halving == pytest.approx(footrule["1/2*2RR+(2RR/2RR)"] - footrule["2RR+(2RR/2RR)"])


def test_the_papers_table_is_the_same_inside_a_larger_sweep(rich, tmp_path):
    alone = run_here({"seasons": 2000, "grid": {"alpha": [20, "inf"], "sigma": [0.2, 0.3]}}, tmp_path)
    query = (
        "SELECT format, kendall_tau, best_wins_se FROM zscores WHERE among = 'paper' AND teams = 12 AND win_points = 3"
    )
    assert_frame_equal(alone.sql(query), rich.sql(query))


def test_stock_duckdb_opens_a_moved_catalogue(rich, tmp_path):
    shutil.copy(rich.location.path("results.duckdb"), tmp_path / "it's moved.duckdb")
    query = "SELECT count(*) FROM cells; SELECT count(*) FROM paired(1, 2)"
    command = [
        Path(sys.executable).with_name("duckdb"),
        "-readonly",
        "-csv",
        "-noheader",
        tmp_path / "it's moved.duckdb",
        query,
    ]
    assert subprocess.check_output(command, cwd="/", text=True).split() == ["176", "4"]


def test_a_new_metric_needs_one_definition(tmp_path):
    try:

        @metrics.metric("Worst team last", "accuracy", binary=True)
        def worst_last(seasons):
            """The weakest team finishes last."""
            return np.minimum(seasons.places, seasons.true_places).max(axis=0) == len(seasons.places) - 1, 1

        results = run_here({"seasons": 500, "metrics": ["worst_last"], "grid": {"format": ["1RR", "9RR"]}}, tmp_path)
    finally:
        del metrics.METRICS["worst_last"]
    assert results.table("rankings").filter(metric="worst_last")["format"].to_list() == ["9RR", "1RR"]
    assert "The weakest team finishes last." in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("seasons", [50, 700])
def test_the_race_and_the_sql_have_the_same_errors_and_intervals(seasons, tmp_path):
    """The statistic stands twice, since a race or a `compare` cannot afford DuckDB."""
    keys = {"teams": 4, "sigma": 1.5, "format": ["2RR", "8RR", "9RR"]}
    sweep, stored = (
        load_sweep({"seasons": seasons, "grid": keys}),
        run_here({"seasons": seasons, "grid": keys}, tmp_path),
    )
    sums = Sums(sweep.recording.metrics.values())
    sums.add([run_task(Task(Job(0, "numba", sweep.recording), sweep.leagues, range(seasons), 0))], sweep.cell_ids)
    for name in sums.metrics:
        found = sums.estimates(name, [sweep.leagues[0].cell_ids])
        np.testing.assert_allclose(
            [found.means, found.se], stored.table("cells")[name, f"{name}_se"].to_numpy().T, atol=1e-12
        )
        gaps = stored.table("differences").filter(metric=name, versus="2RR")
        reach = found.t() * found.padded(found.paired_se(np.array([0])))[1:, 0]
        np.testing.assert_allclose(reach, (gaps["high"] - gaps["low"]) / 2)


def test_the_pareto_front_has_those_that_no_other_matches_on_both_counts():
    first, second = np.random.default_rng(0).integers(0, 12, (2, 40))
    points = list(zip(first.tolist(), second.tolist(), strict=True))
    best = {p for p in points if not any(q != p and q[0] >= p[0] and q[1] >= p[1] for q in points)}
    assert [points[k] for k in pareto_front(first, second)] == sorted(best, reverse=True)


def test_the_race_and_the_sql_have_the_same_front(rich):
    """The SQL also marks a format that only one of its own length beats, so each length's best is taken."""
    on_front = []
    for rows in rich.table("averages").filter(metric="best_wins").partition_by("family"):
        best = rows.sort("mean", descending=True).unique("matches", keep="first", maintain_order=True)
        assert pareto_front(best["mean"], -best["matches"]).tolist() == best["front"].arg_true().to_list()
        on_front += best["front"].to_list()
    assert set(on_front) == {True, False}


def test_a_formats_properties_come_from_its_rules_and_not_from_its_name(tmp_path):
    def league(legs, *later):
        return {"tie_breaks": ["goals"], "stages": [{"legs": legs}, *later]}

    split = {"groups": [2, 2], "legs": 1}
    formats = {"one": league(1), "two": league(2), "three": league(3), "1/2*two": league(2, split)}
    formats["halved"] = league(2, {**split, "carry": 0.5})
    results = run_here(
        {"seasons": 500, "formats": formats, "grid": {"teams": 4, "format": [*formats, "4RR"]}}, tmp_path
    )
    assert set(results.table("law_residuals")["format"]) == {"one", "two", "three"}
    assert results.table("contrasts").filter(kind="halving")["format", "versus"].unique().rows() == [
        ("halved", "1/2*two")
    ]


def test_the_tables_are_the_same_when_built_in_chunks(rich, tmp_path, monkeypatch):
    monkeypatch.setattr(queries, "LISTS_A_CHUNK", 250)  # which parts families between chunks
    chunked = study.analyze(shutil.copytree(rich.location.root, tmp_path / "copy"))
    assert rich.tables == chunked.tables
    for name in rich.tables:
        assert_frame_equal(chunked.table(name), rich.table(name), check_row_order=False, rel_tol=1e-9, abs_tol=1e-12)


@pytest.mark.parametrize(
    ("grid", "seasons"),
    [
        ({"format": ["3RR", "KO", "1RR+(4:KO)"], "teams": [8, 6], "alpha": [np.inf, 5], "win_points": [3, 2]}, 300),
        ({"format": [f"{legs}RR" for legs in range(2, 36)], "teams": 3, "model": ["poisson", "ordinal"]}, 50),
        ({"format": ["2RR", "1RR"], "teams": [6, 4], "pool": 9, "skew": [0, 0.3]}, 3),
        ({"format": ["KO"], "model": "ordinal"}, 2),
    ],
)
def test_compare_has_the_tables_that_the_sql_makes(grid, seasons, tmp_path):
    stored = run_here({"grid": grid, "seasons": seasons, "metrics": "all"}, tmp_path)
    keys = {key: values for key, values in grid.items() if key != "format"}
    compared = study.compare(grid["format"], **keys, seasons=seasons, metrics="all")
    for name in "cells", "differences":
        assert_frame_equal(getattr(compared, name), stored.table(name), rel_tol=1e-10, abs_tol=1e-13)
