"""No fault, and no way of cutting the work, loses or doubles a season."""

import json
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.sweeps import tasks
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.store import locks
from leaguesweep.sweeps.store.claims import writing
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.locations import Location
from leaguesweep.sweeps.store.manifest import Manifest
from leaguesweep.sweeps.store.seals import BLANK_SEAL, sealed_json
from support.commands import OneThread, run_here

GRID = {"teams": 6, "alpha": [5, 20], "format": ["2RR", "1RR+(1RR/1RR)", "1/2*1RR+(1RR/1RR)"]}
SWEEP = {"seasons": 1000, "grid": GRID}


class Watched(OneThread):
    def __init__(self, stop_after=None):
        super().__init__()
        self.tasks, self.stop_after = [], stop_after

    def map(self, tasks, hand_in):
        for task, part in super().map(tasks, hand_in):
            if len(self.tasks) == self.stop_after:
                raise KeyboardInterrupt
            self.tasks.append(task)
            yield task, part

    @property
    def seasons(self):
        return sum(len(task.span) * len(league.contests) for task in self.tasks for league in task.leagues)


@pytest.fixture
def small_tasks(monkeypatch):
    monkeypatch.setattr(OneThread, "task_seconds", lambda self, total: total / 18)
    monkeypatch.setattr(tasks, "MAX_CELLS_A_TASK", 2)
    monkeypatch.setattr(tasks, "PYTHON_A_CELL", 0)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run_here(SWEEP, tmp_path_factory.mktemp("whole"))


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole.location.root, tmp_path / "copy")


def assert_same(results, whole):
    for name in "cells", "differences", "persistence":
        assert_frame_equal(results.table(name), whole.table(name), check_exact=True)
    parts = pl.scan_ipc(results.location.path("data/**/*.arrow"))
    assert parts.group_by("cell_id").agg(pl.sum("seasons")).collect()["seasons"].to_list() == [1000] * 6


def parts_in(folder):
    return sorted(folder.glob("data/*/*/*.arrow"))


@pytest.mark.usefixtures("small_tasks")
def test_the_size_of_tasks_does_not_matter(whole, tmp_path):
    assert_same(run_here(SWEEP, tmp_path), whole)
    assert len(parts_in(tmp_path)) > 8


def test_the_other_cells_do_not_matter(whole, tmp_path):
    alone = run_here({**SWEEP, "grid": {**GRID, "alpha": 20, "format": "1/2*1RR+(1RR/1RR)"}}, tmp_path)
    query = "SELECT * EXCLUDE (family, setting, cell) FROM cells WHERE alpha = 20 AND format LIKE '1/2%'"
    assert_frame_equal(alone.sql(query), whole.sql(query), check_exact=True)


def test_polars_reads_the_parts_directly(whole):
    parts = pl.read_ipc(whole.location.path("data/**/*.arrow"))
    means = parts.group_by("alpha", "format").agg((pl.col("footrule") * pl.col("seasons")).sum() / pl.sum("seasons"))
    assert_frame_equal(means, whole.table("cells").select(means.columns), check_row_order=False)


@pytest.mark.usefixtures("small_tasks")
def test_an_interrupted_run_is_marked_partial_and_resumes_with_what_is_missing(whole, tmp_path):
    first, second, third = Watched(stop_after=11), Watched(), Watched()
    with pytest.raises(KeyboardInterrupt):
        run_here(SWEEP, tmp_path, executor=first)
    status = study.status(tmp_path)
    assert (status.complete, status.seasons_done) == (False, first.seasons)
    partial = study.analyze(tmp_path)
    assert not partial.table("about")["complete"].item()
    assert not partial.table("cells")["complete"].all()
    assert partial.sql("SELECT DISTINCT settings FROM zscores UNION SELECT settings FROM rankings").item() == 1
    assert partial.sql("SELECT DISTINCT alpha FROM contenders").item() == 5
    assert "Partial results" in (tmp_path / "report.html").read_text()

    assert_same(run_here(SWEEP, tmp_path, executor=second), whole)
    run_here(SWEEP, tmp_path, executor=third)
    assert (first.seasons + second.seasons, third.seasons) == (6000, 0)


def test_a_folder_with_no_parts_yet_can_be_analysed(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_here(SWEEP, tmp_path, executor=Watched(stop_after=0))
    assert study.sql(tmp_path, "FROM cells").is_empty()


def test_a_larger_sweep_extends_the_folder_to_the_numbers_of_a_fresh_run(whole, tmp_path):
    run_here({"seasons": 333, "grid": {**GRID, "alpha": 20, "format": "2RR"}}, tmp_path)
    assert_same(run_here(SWEEP, tmp_path, executor=(executor := Watched())), whole)
    assert executor.seasons == 6000 - 333


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed is 0 there and 1 here"),
        ({"engine": "numpy"}, "engine is numba there and numpy here"),
        ({"seasons": 999}, "seasons is 1,000 there and only 999 here"),
        ({"metrics": ["top_overlap"]}, "metrics is .*top_overlap here"),
        ({"grid": {**GRID, "alpha": 5}}, "3 of its cells are not in this grid, such as format 2RR.*alpha 20"),
    ],
)
def test_another_sweep_is_refused_with_the_difference(copy, change, named):
    before = {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()}
    with pytest.raises(study.InputError, match=named):
        run_here(SWEEP, copy, **change)
    assert before == {path: path.read_bytes() for path in copy.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("key", "named"), [("stream_version", "random-stream version is 99"), ("store_version", "newer")]
)
def test_another_version_is_refused(copy, key, named):
    manifest = copy / "manifest.json"
    manifest.write_bytes(sealed_json({**json.loads(manifest.read_text()), key: 99, "seal": BLANK_SEAL}))
    with pytest.raises(study.InputError, match=named):
        run_here(SWEEP, copy)


def test_a_format_with_changed_rules_is_refused(tmp_path):
    sweep = {"seasons": 10, "grid": {"format": "mine"}}
    run_here(sweep, tmp_path, formats={"mine": {"stages": {"legs": 1}}})
    with pytest.raises(study.InputError, match="'mine' has other rules"):
        run_here(sweep, tmp_path, formats={"mine": {"stages": {"legs": 2}}})


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "staging/notes.txt", "data/x.arrow", ".hidden"])
def test_somebody_elses_folder_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(study.InputError, match=r"other files|not leaguesweep's"):
        run_here(SWEEP, tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.rglob("*") if path.is_file()] == [
        (name.split("/")[-1], "{}")
    ]


def test_a_second_driver_is_refused_while_status_and_analyze_work(copy):
    with writing(Location.of(copy), Manifest.of(load_sweep(SWEEP), "numba")):
        with pytest.raises(study.InputError, match="another run"):
            run_here(SWEEP, copy)
        assert study.status(copy).complete
        assert len(study.analyze(copy).table("cells")) == 6


def test_a_lease_is_refused_while_it_is_renewed_and_taken_once_it_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "RENEW_SECONDS", 0.1)
    location = Location.of(tmp_path)
    location.make_folder("staging")
    location.put(f"{locks.LEASES}killed", b"left by a killed run")
    with locks.leased(location), pytest.raises(study.InputError, match="another run"), locks.leased(location):
        pass
    assert not location.names("staging")


@pytest.mark.parametrize("stalls_midway", [False, True])
def test_a_stalled_run_never_wins_back_a_lease_that_it_has_lost(tmp_path, monkeypatch, stalls_midway):
    monkeypatch.setattr(locks, "RENEW_SECONDS", 0.05)
    location = Location.of(tmp_path)
    location.make_folder("staging")
    (stalled := locks.Lease(location)).take()
    with locks.leased(location) as guard:
        if stalls_midway:  # it had already seen that its lease was there
            location.put(stalled.name, b"")
        with pytest.raises(study.RunError, match="taken the folder over"):
            stalled.check()
        assert location.exists(stalled.name) == stalls_midway
        guard()


def test_a_run_clears_only_its_own_staged_parts_at_its_end(tmp_path):
    store = Store(Location.of(tmp_path), Manifest.of(load_sweep("quick"), "numba"))
    stalled = store.part_writer()
    stalled.__enter__()
    with store.part_writer() as successor:
        stalled.__exit__(None, None, None)
        assert store.location.exists(successor.marker)


def test_a_fetch_makes_a_new_folder_each_time(rich, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [str(study.fetch(rich)) for _ in range(2)] == ["results/rich", "results/rich-2"]
    assert study.open_results("results/rich-2").table("cells").equals(rich.table("cells"))
    with pytest.raises(study.InputError, match="exists already"):
        study.fetch(rich, "results/rich")


@pytest.mark.parametrize("harm", [lambda b: b[:-100], lambda b: b[:900] + bytes([b[900] ^ 1]) + b[901:], lambda b: b""])
def test_a_damaged_part_is_named_left_out_and_played_again(whole, copy, harm, caplog):
    part = parts_in(copy)[0]
    part.write_bytes(harm(part.read_bytes()))
    assert study.status(copy).damaged == (str(part.relative_to(copy)),)
    assert not study.analyze(copy).table("about")["complete"].item()
    assert part.name in caplog.text
    assert_same(run_here(SWEEP, copy), whole)


@pytest.mark.usefixtures("small_tasks")
@pytest.mark.parametrize("seed", [0, 1])
def test_parts_that_repeat_seasons_or_belong_to_another_sweep_never_count(whole, copy, tmp_path, seed):
    run_here(SWEEP, tmp_path / "other", seed=seed)
    shutil.copytree(tmp_path / "other/data", copy / "data", dirs_exist_ok=True)
    assert_frame_equal(study.analyze(copy).table("cells"), whole.table("cells"), check_exact=True)
    assert_same(run_here(SWEEP, copy), whole)


def test_a_part_that_is_staged_twice_counts_once(whole, tmp_path):
    class Twice(OneThread):
        def map(self, tasks, hand_in):
            return super().map(tasks, lambda task, rows: [hand_in(task, rows), hand_in(task, rows)][1])

    assert_same(run_here(SWEEP, tmp_path, executor=Twice()), whole)
    assert not list((tmp_path / "staging").iterdir())


@pytest.mark.hosts
@pytest.mark.usefixtures("small_tasks")
@pytest.mark.parametrize("size", ["4k", "40k", "1m"])
def test_a_full_disk_gives_a_clear_error_and_a_folder_that_resumes(whole, tmp_path, size):
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", tmp_path], check=True)
    try:
        with pytest.raises(study.RunError, match=r"No space left.*Free some space"):
            run_here(SWEEP, tmp_path / "out")
        subprocess.run(["mount", "-o", "remount,size=100m", tmp_path], check=True)
        assert_same(run_here(SWEEP, tmp_path / "out"), whole)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.mark.parametrize(
    "uri", ["s3://key:se/cret@bucket/x", "s3://key:secret@bucket", "s3://bucket/x?secret_key=secret"]
)
def test_credentials_in_an_address_are_refused_without_being_repeated(uri):
    with pytest.raises(study.InputError, match="no credentials") as refusal:
        Location.of(uri)
    assert "cret" not in str(refusal.value)


def test_tasks_cover_the_work_once_at_about_their_target_cost():
    sweep = load_sweep("full")
    job, works = (
        tasks.Job(0, "numba", sweep.recording),
        [tasks.Work(league, range(100_000)) for league in sweep.leagues],
    )
    cut = list(tasks.cut_tasks(works, tasks.costs(works, job), job, 5.0))
    assert sum(len(task.span) * len(league.contests) for task in cut for league in task.leagues) == 12_544 * 100_000
    assert all(2.5 <= task.seconds <= 7.5 for task in cut)


def test_kept_seasons_give_the_metrics_back(tmp_path):
    sweep = {"seasons": 1100, "keep_seasons": True, "grid": GRID}
    assert study.plan(sweep).kept_bytes == 6 * 1100 * 6 * 2
    results = run_here(sweep, tmp_path)
    own = results.sql("""
        SELECT cell, count(DISTINCT season) AS seasons,
            avg((list_position(final_ranks, 1) = list_position(true_ranks, 1))::INT) AS best_wins
        FROM seasons GROUP BY cell ORDER BY cell
    """)
    assert_frame_equal(own, results.table("cells").select(own.columns))


def test_a_fresh_run_gives_the_cells_that_release_0_1_stored(tmp_path):
    """The folder also pins the random stream: if this fails after a change to it, raise STREAM_VERSION."""
    stored = study.analyze(shutil.copytree(Path(__file__).with_name("store-1"), tmp_path / "stored"))
    sweep = Store.open(stored.location).manifest.sweep.file.model_dump(exclude_none=True)
    assert_frame_equal(stored.table("cells"), run_here(sweep, tmp_path / "fresh").table("cells"), check_exact=True)


def test_settings_that_share_luck_and_matches_have_the_numbers_that_they_have_alone():
    grid = {"alpha": [5, 20, float("inf")], "sigma": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6], "teams": 8}
    grid["format"] = ["2RR", "2RR+(1RR/1RR)", "KO"]
    sweep = load_sweep({"grid": grid, "seasons": 3000})
    job, works = tasks.Job(0, "numba", sweep.recording), tasks.whole_work(sweep)
    cut = list(tasks.cut_tasks(works, tasks.costs(works, job), job, 1e-6))
    assert [len(task.leagues) for task in cut if not task.span.start] == [2] * 9
    together = study.compare(grid["format"], alpha=grid["alpha"], sigma=grid["sigma"], teams=8, seasons=3000).cells
    for cell in together.iter_rows(named=True):
        alone = study.compare(cell["format"], alpha=cell["alpha"], sigma=cell["sigma"], teams=8, seasons=3000).cells
        assert (alone["kendall_tau"][0], alone["footrule"][0]) == (cell["kendall_tau"], cell["footrule"])
