"""The product against Lasek and Gagolewski's tables, at the tolerances that their own error allows."""

import polars as pl
import pytest

from leaguesweep.analysis.inputs import PUBLISHED
from leaguesweep.sweeps.loading import load_sweep
from support.commands import run_here

METRICS = "kendall_tau", "footrule", "best_wins"


def assert_within(results, table, count, tolerances):
    rows = results.table("published").filter(table=table)
    assert len(rows) == count
    assert rows.filter(pl.col("difference").abs() > pl.col("metric").replace_strict(tolerances)).is_empty()


@pytest.mark.parametrize(
    ("name", "model", "tolerances"),
    [("poisson", "correlated-poisson", (0.004, 0.015, 0.012)), ("ordinal", "ordinal", (0.007, 0.03, 0.015))],
)
def test_cells(tmp_path, name, model, tolerances):
    figures = pl.read_csv(PUBLISHED / f"{name}_cells.csv")
    grid = [{"model": model, **setting} for setting in figures.select("alpha", "sigma").unique().to_dicts()]
    assert_within(
        run_here({"grid": grid}, tmp_path),
        "cells",
        3 * len(figures),
        dict(zip(METRICS, tolerances, strict=True)),
    )


@pytest.mark.parametrize("name", ["paper", "ordinal"])
def test_zscores(tmp_path, name):
    """With a sixth of the seasons that the tolerances are meant for, to keep the tests short."""
    results = run_here(name, tmp_path, seasons=16_000)
    assert_within(results, "zscores", 27, dict(zip(METRICS, (0.03, 0.03, 0.08), strict=True)))


def test_persistence(tmp_path):
    grid = {**load_sweep("ordinal").file.grid[0].model_dump(exclude_none=True), "format": "1RR"}
    assert_within(run_here({"grid": grid}, tmp_path), "persistence", 49, {"persistence": 0.006})


def test_the_laws(tmp_path):
    results = run_here("rounds", tmp_path)
    printed = {"kendall_tau": (0.29, 0.12), "footrule": (3.07, -0.49), "best_wins": (0.15, 0.13)}
    for law in results.table("log_law").iter_rows(named=True):
        for key, value in zip(("intercept", "slope"), printed[law["metric"]], strict=True):
            # Half a printed digit, and four errors of the difference between two runs of this size.
            assert law[key] == pytest.approx(value, abs=0.005 + 4 * 2**0.5 * law[f"{key}_se"])
        assert law["r2"] > 0.98
    arctan = results.table("arctan_law").row(0, named=True)
    assert arctan["v"] == pytest.approx(0.70, abs=0.005 + 4 * arctan["v_se"])
    assert arctan["holdout_rmse"] < results.table("log_law")["holdout_rmse"][0] / 3


def test_two_points_for_a_win_rank_best(tmp_path):
    cells = run_here("points", tmp_path).table("cells")
    tau = dict(cells.select("win_points", "kendall_tau").iter_rows())
    assert max(tau, key=tau.get) == 2
    assert [tau[2], tau[3], tau[5]] == pytest.approx([0.733, 0.730, 0.722], abs=0.004)
