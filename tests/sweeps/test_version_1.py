"""Folders that release 0.1.0 wrote, as it wrote them, but for their reports."""

import json
import shutil
import tarfile
from pathlib import Path

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from support.commands import InterruptedAt, run_here


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("store-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def tables_in(folder):
    with duckdb.connect(folder / "results.duckdb", read_only=True) as database:
        names = database.sql("SELECT table_name FROM duckdb_tables()").pl().to_series()
        return {name: database.table(name).pl() for name in names}


def sweep_of(folder):
    return json.loads((folder / "manifest.json").read_text())["sweep"]


def assert_whole(results, before):
    for name, old in before.items():
        new = results.table(name)
        if name == "contrasts":  # those with round robins are now like for like
            old, new = (rows.filter(pl.col("kind") != "round_robin") for rows in (old, new))
        columns = [column for column in old.columns if column not in ("fingerprint", "meaning", "uncut")]
        assert_frame_equal(new.select(columns), old.select(columns), check_row_order=False)


@pytest.mark.parametrize("name", ["sweep", "precision", "search", "search/finalists", "clubs", "kept", "revised"])
def test_it_opens_whole(stored, name):
    before = tables_in(stored / name)
    assert_whole(study.open_results(stored / name), before)
    status = study.status(stored / name)
    assert (status.complete, status.damaged, status.foreign) == (True, (), ())


@pytest.mark.parametrize("name", ["sweep", "precision", "search", "clubs", "kept"])
@pytest.mark.slow
def test_it_resumes_without_playing_and_has_the_numbers_of_a_fresh_run(stored, name):
    before, sweep = tables_in(stored / name), sweep_of(stored / name)
    assert_whole(run_here(sweep, stored / name, executor=InterruptedAt(0)), before)
    assert_whole(run_here(sweep, stored / "fresh"), before)


@pytest.mark.parametrize(("name", "more"), [("kept", {"seasons": 300}), ("precision", {"precision": 0.008})])
@pytest.mark.slow
def test_it_extends_and_stays_whole_while_that_is_unfinished(stored, name, more):
    folder, before, sweep = stored / name, tables_in(stored / name), sweep_of(stored / name)
    with pytest.raises(KeyboardInterrupt):
        run_here(sweep, folder, executor=InterruptedAt(0), **more)
    assert_whole(study.open_results(folder), before)
    extended, fresh = (run_here(sweep, out, **more) for out in (folder, stored / "fresh"))
    assert_frame_equal(extended.table("cells"), fresh.table("cells"), check_exact=True)
    assert extended.table("software")["leaguesweep"][0] == "0.1.0" != extended.table("software")["leaguesweep"][1]
    assert len(pl.read_ipc(folder / "data/**/*.arrow")) > len(before["cells"])


def test_a_preset_that_has_only_gained_prizes_extends(stored):
    sweep = {key: value for key, value in sweep_of(stored / "sweep").items() if key in ("seasons", "grid")}
    assert set(run_here(sweep, stored / "sweep", seasons=400).table("cells")["seasons"]) == {400}


def test_seasons_that_would_now_come_out_differently_are_named_and_never_added_to(stored, caplog):
    study.open_results(stored / "revised")
    for words in "venues of 'KO'", "suspense of '2RR+(-/2:KO)'", "carry in '1/2*2RR+(6:1RR/-)+(1RR)'":
        assert words in caplog.text
    assert "'2RR'" not in caplog.text
    with pytest.raises(study.InputError, match=r"we have since corrected the venues.*Use another --out"):
        run_here(sweep_of(stored / "revised"), stored / "revised", seasons=300)


def test_merged_folders_never_give_the_other_formats_figure(stored):
    right = tables_in(stored / "four-legs")["cells"]
    folder = shutil.copytree(stored / "four-legs", stored / "one-leg", dirs_exist_ok=True)
    assert study.sql(folder, "FROM cells").is_empty()
    assert_frame_equal(run_here(sweep_of(folder), folder).table("cells").select(right.columns), right)
    assert len(list(folder.glob("set-aside/data/*/*/*"))) == 2


def test_a_flipped_bit_in_its_search_record_is_found(stored):
    record = stored / "search/search.arrow"
    record.write_bytes(record.read_bytes().replace(b'"left": 1', b'"left": 3').replace(b'"seed": 0', b'"seed": 1'))
    assert study.status(stored / "search").damaged == ("search.arrow",)


def test_its_users_tables_survive_the_first_rebuild(stored):
    with duckdb.connect(stored / "sweep/results.duckdb") as database:
        database.execute("CREATE TABLE notes AS SELECT 1; CREATE TABLE software AS SELECT 2")
        database.execute("ALTER TABLE cells ADD note INT DEFAULT 3; CREATE OR REPLACE TABLE answers AS SELECT 4 AS x")
    own = "FROM notes, software_yours, (SELECT DISTINCT note FROM cells_yours), answers_yours"
    assert study.sql(stored / "sweep", own).row(0) == (1, 2, 3, 4)


@pytest.mark.parametrize("name", ["sweep", "search", "kept", "clubs"])
def test_nothing_of_ours_is_taken_for_a_users(stored, name, caplog):
    left = "SELECT count(*) FROM duckdb_functions() WHERE function_name = 'doubt'"
    assert study.sql(stored / name, left).item() == 0
    assert "yours" not in caplog.text


def test_a_changed_digit_in_its_stops_is_found(stored):
    record = stored / "precision/stops.json"
    record.write_text(json.dumps({cell: stop + 10 for cell, stop in json.loads(record.read_text()).items()}))
    assert study.status(stored / "precision").damaged == ("stops.json",)
