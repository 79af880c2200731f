import shutil
import signal

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.analysis.sums import Sums
from leaguesweep.sweeps.checkpoints import checkpoints
from support.commands import InterruptedAt, run_here
from support.studies import stopped_intervals

GRID = {"teams": 6, "sigma": [0.1, 0.8], "win_points": [2, 3], "format": ["1RR", "2RR"]}
SWEEP = {"precision": {"kendall_tau": 0.008, "best_wins": 0.02}, "grid": GRID}


@pytest.fixture(scope="module")
def precise(tmp_path_factory):
    return run_here(SWEEP, tmp_path_factory.mktemp("precise"))


def half_width(results, table, metric):
    return results.table(table).filter(metric=metric).select((pl.col("high") - pl.col("low")).max() / 2).item()


def test_each_setting_stops_at_the_first_checkpoint_that_is_precise_enough(precise, tmp_path):
    assert half_width(precise, "estimates", "kendall_tau") <= 0.008
    assert half_width(precise, "estimates", "best_wins") <= 0.02
    cells = precise.table("cells")
    assert cells["seasons"].n_unique() > 1
    assert study.status(precise.location.uri).complete
    noisy = cells.filter(sigma=0.1, win_points=3)
    *_, before, seasons = checkpoints(noisy["seasons"][0])
    grid = {**GRID, "sigma": 0.1, "win_points": 3}
    assert half_width(run_here({"seasons": before, "grid": grid}, tmp_path), "estimates", "kendall_tau") > 0.008
    assert run_here({"seasons": seasons, "grid": grid}, tmp_path).table("cells")["footrule"].equals(noisy["footrule"])


def test_interrupting_and_tightening_give_the_same_cells(precise, tmp_path):
    run_here(SWEEP, tmp_path, precision=0.02, metrics=["best_wins"])
    with pytest.raises(KeyboardInterrupt):
        run_here(SWEEP, tmp_path, executor=InterruptedAt(3072))
    assert not study.status(tmp_path).complete
    assert_frame_equal(run_here(SWEEP, tmp_path).table("cells"), precise.table("cells"), check_exact=True)
    with pytest.raises(study.InputError, match="precision is asked for there only"):
        run_here({"seasons": 10**7, "grid": GRID}, tmp_path)


def test_a_coarser_precision_takes_no_seasons_away(precise, tmp_path):
    folder = shutil.copytree(precise.location.root, tmp_path / "copy")
    assert_frame_equal(run_here(SWEEP, folder, precision=0.5).table("cells"), precise.table("cells"), check_exact=True)


@pytest.mark.parametrize("precision", [SWEEP["precision"], 0.0001])
def test_an_interrupted_rerun_or_finer_run_leaves_the_finished_one(precise, tmp_path, precision, monkeypatch):
    folder = shutil.copytree(precise.location.root, tmp_path / "copy")
    with monkeypatch.context() as patch:
        patch.setattr(Sums, "keep", lambda *_: signal.default_int_handler(0, None))
        with pytest.raises(KeyboardInterrupt):
            run_here(SWEEP, folder, precision=precision)
    for results in study.analyze(folder), run_here(SWEEP, folder):
        assert_frame_equal(results.table("zscores"), precise.table("zscores"))
    assert study.status(folder).complete


@pytest.mark.parametrize("harm", [lambda text: "", lambda text: "[]", lambda text: text.replace("\n    }", "0\n    }")])
def test_a_damaged_record_of_stops_is_named_and_mended(precise, tmp_path, harm):
    folder = shutil.copytree(precise.location.root, tmp_path / "copy")
    record = folder / "stops.json"
    record.write_text(harm(record.read_text()))
    assert study.status(folder).damaged == ("stops.json",)
    assert_frame_equal(run_here(SWEEP, folder, precision=0.5).table("cells"), precise.table("cells"))


def test_differences_need_fewer_seasons_than_means(tmp_path):
    sweep = {
        "precision": 0.002,
        "precision_of": "differences",
        "grid": {"format": ["2RR+(1RR/1RR)", "1/2*2RR+(1RR/1RR)"]},
    }
    results = run_here(sweep, tmp_path)
    assert half_width(results, "differences", "kendall_tau") <= 0.002 < half_width(results, "estimates", "kendall_tau")


def test_reaching_the_cap_is_said(tmp_path, caplog):
    assert set(run_here(SWEEP, tmp_path, seasons=1100).table("cells")["seasons"]) == {1100}
    assert "8 cells reached the cap" in caplog.text
    assert "8 cells reached the cap" in (tmp_path / "report.html").read_text()


def test_the_pilot_foresees_the_seasons(precise):
    # One checkpoint is at most half as large again as the one before.
    assert 2 / 3 <= study.plan(SWEEP, pilot=True).seasons / precise.table("cells")["seasons"].sum() <= 3 / 2


@pytest.mark.slow
@pytest.mark.parametrize("of", ["means", "differences"])
def test_intervals_still_cover_after_stopping(of):
    short, long = study.compare(["1RR", "2RR"], teams=4, seasons=10**6, seed=10**6).cells["kendall_tau"]
    means, reaches = np.transpose([stopped_intervals(seed, of) for seed in range(600)])
    covered = np.mean(np.abs(means - (long - short * (of == "differences"))) <= reaches)
    assert abs(covered - 0.95) <= 3 * (0.95 * 0.05 / 600) ** 0.5  # from 92.3% to 97.7%
