"""Merged folders, unfinished extensions and damaged records lose nothing and give no wrong figure."""

import json
import shutil
import subprocess
import sys

import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.analysis import freshness, tables
from leaguesweep.cli.clusters import fetch_command
from leaguesweep.sweeps.store import parts
from support.commands import InterruptedAt, run_here

SWEEP = {"seasons": 500, "grid": {"teams": 4, "sigma": [0.2, 0.3], "format": ["1RR", "2RR"]}}


def mine(legs=1, **keys):
    formats = {"mine": {"stages": {"legs": legs}, **keys}}
    return {"seasons": 500, "metrics": ["top_overlap"], "formats": formats, "grid": {"format": ["mine", "2RR"]}}


def arrow_files(folder):
    return {path.read_bytes() for path in folder.rglob("seasons-*.arrow")}


@pytest.mark.parametrize(
    "other",
    [
        mine(legs=4),
        mine(tie_breaks=["goals"]),
        mine(points={"win": 3, "draw": 2}),
        mine(top_places=5),
        {**mine(), "seed": 1},
        {**mine(), "precision": 0.5},
    ],
)
@pytest.mark.slow
def test_a_folder_copied_over_another_shows_its_own_figures_and_loses_no_part(tmp_path, other):
    for lower, upper, folder in (mine(), other, tmp_path / "a"), (other, mine(), tmp_path / "b"):
        run_here(lower, folder)
        right = run_here(upper, folder.with_suffix(".upper"))
        shutil.copytree(right.location.root, folder, dirs_exist_ok=True)
        before = arrow_files(folder)
        assert_frame_equal(study.sql(folder, "FROM cells"), right.table("cells"))
        assert len(study.status(folder).foreign) == 1
        assert_frame_equal(run_here(upper, folder).table("cells"), right.table("cells"))
        assert arrow_files(folder) == before
        assert arrow_files(folder / "data") == arrow_files(folder.with_suffix(".upper"))


def test_a_sweep_copied_over_a_search_is_not_taken_for_it(tmp_path):
    run_here({"seasons": 100, "grid": {"teams": 4}, "search": {"max_rounds": 6, "tolerance": 0.1}}, tmp_path / "a")
    right = run_here(SWEEP, tmp_path / "b")
    shutil.copytree(tmp_path / "b", tmp_path / "a", dirs_exist_ok=True)
    assert_frame_equal(study.analyze(tmp_path / "a").table("cells"), right.table("cells"))


def test_the_fetch_command_never_copies_into_a_folder_that_exists(tmp_path):
    command = f"ray() {{ :; }}; {fetch_command('/home/it is/results/a b')}"
    first, second = (subprocess.check_output(command, shell=True, cwd=tmp_path, text=True).strip() for _ in range(2))
    assert first == "results/a b"
    assert second.startswith("results/a b-2")


@pytest.mark.parametrize("grid", [SWEEP["grid"], {**SWEEP["grid"], "format": ["1RR", "2RR", "3RR"]}])
@pytest.mark.slow
def test_an_unfinished_extension_leaves_what_was_finished_usable(tmp_path, grid, caplog):
    finished = run_here(SWEEP, tmp_path / "a").table("zscores")
    with pytest.raises(KeyboardInterrupt):
        run_here(SWEEP, tmp_path / "a", seasons=10**7, grid=grid, executor=InterruptedAt(501))
    assert not study.status(tmp_path / "a").complete
    assert_frame_equal(study.sql(tmp_path / "a", "FROM zscores"), finished)
    assert "is unfinished" in caplog.text
    played = arrow_files(tmp_path / "a")
    assert_frame_equal(run_here(SWEEP, tmp_path / "a").table("zscores"), finished)
    assert study.status(tmp_path / "a").complete
    # The extension's parts run past these seasons.
    middle, fresh = (run_here(SWEEP, tmp_path / name, seasons=1500).table("cells") for name in "ab")
    assert_frame_equal(middle, fresh, check_exact=True)
    assert played < arrow_files(tmp_path / "a")


def test_a_first_run_that_was_far_too_long_can_be_run_shorter(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_here(SWEEP, tmp_path / "a", seasons=10**7, executor=InterruptedAt(1))
    assert_frame_equal(*(run_here(SWEEP, tmp_path / name).table("cells") for name in "ab"))


@pytest.mark.parametrize("harm", [lambda text: "", lambda text: text.replace("0.3", "0.1")])
def test_a_damaged_manifest_is_named_and_the_same_run_mends_it(tmp_path, harm):
    cells, manifest = run_here(SWEEP, tmp_path).table("cells"), tmp_path / "manifest.json"
    manifest.write_text(harm(manifest.read_text()))
    with pytest.raises(study.InputError, match=r"manifest\.json: is damaged"):
        study.status(tmp_path)
    assert_frame_equal(run_here(SWEEP, tmp_path, executor=InterruptedAt(0)).table("cells"), cells)


def test_other_line_endings_do_no_harm(tmp_path):
    run_here(SWEEP, tmp_path)
    (tmp_path / "manifest.json").write_text((tmp_path / "manifest.json").read_text(), newline="\r\n")
    assert study.status(tmp_path).complete


def test_a_resume_keeps_which_software_played_what(tmp_path, monkeypatch):
    run_here(SWEEP, tmp_path)
    first = json.loads((tmp_path / "manifest.json").read_text())["software"]
    monkeypatch.setattr(parts, "installed_software", lambda: {**first, "numba": "99.0"})
    software = run_here(SWEEP, tmp_path, seasons=600).table("software")
    spans = {numba: {parts.span_of(name) for name in names} for numba, names in software["numba", "parts"].iter_rows()}
    assert spans == {first["numba"]: {range(500)}, "99.0": {range(500, 600)}}
    assert all(f"numba {numba}" in (tmp_path / "report.html").read_text() for numba in spans)


def test_tables_built_by_other_sql_are_rebuilt(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        script = tables.script
        patch.setattr(tables, "script", lambda *given: script(*given).replace("average / unit", "0.5"))
        patch.setattr(freshness, "code_digest", lambda: "older")
        assert set(run_here(SWEEP, tmp_path).table("cells")["footrule"]) == {0.5}
    assert 0.5 not in study.sql(tmp_path, "FROM cells")["footrule"]


def test_the_drafts_of_a_killed_analysis_are_cleared_and_a_live_ones_are_not(tmp_path):
    location = run_here(SWEEP, tmp_path).location
    script = (
        "import os, sys; from leaguesweep import study; from leaguesweep.analysis import rebuild; "
        "rebuild.render = lambda report: os._exit(9); study.analyze(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path], check=False).returncode == 9
    (left,) = (tmp_path / "staging").iterdir()
    with location.draft_folder() as live:
        study.sql(tmp_path, "FROM cells")
        assert list(left.parent.iterdir()) == [live]
