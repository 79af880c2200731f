"""Users write in results.duckdb. What they add survives every rebuild, and our tables come out whole."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from support.commands import leaguesweep, run_here

SWEEP = {"seasons": 200, "grid": {"teams": 4, "format": ["1RR", "2RR"]}}
ADDITIONS = """
    CREATE TYPE mood AS ENUM ('good'); CREATE SEQUENCE numbers; CREATE SCHEMA own;
    CREATE TABLE notes (id INTEGER PRIMARY KEY DEFAULT nextval('numbers'), m mood);
    INSERT INTO notes (m) VALUES ('good');
    CREATE TABLE own.cells AS SELECT 7 AS seven; CREATE TABLE standings AS SELECT 8 AS eight;
    CREATE VIEW longest AS SELECT max(seasons) AS most FROM cells; CREATE MACRO twice(x) AS 2 * x;
"""
USING_THEM = "SELECT twice(id), m::VARCHAR, seven, eight, most FROM notes, own.cells, standings, longest"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return run_here(SWEEP, tmp_path_factory.mktemp("database"))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.location.root, tmp_path / "copy")


@pytest.mark.parametrize("changes", ["SELECT 1", ADDITIONS], ids=["as built", "added to"])
def test_tables_that_are_up_to_date_are_not_rebuilt(folder, changes):
    with duckdb.connect(folder / "results.duckdb") as database:
        database.execute(changes)
    study.analyze(folder)
    (folder / "report.html").unlink()
    study.open_results(folder)
    assert not (folder / "report.html").exists()


def test_additions_survive_analysis_and_extension(folder):
    with duckdb.connect(folder / "results.duckdb") as database:
        database.execute(ADDITIONS)
    assert study.analyze(folder).sql(USING_THEM).row(0) == (2, "good", 7, 8, 200)
    results = run_here(SWEEP, folder, seasons=300)
    assert results.sql(USING_THEM).row(0) == (2, "good", 7, 8, 300)
    assert len(results.sql("FROM paired(1, 2)")) == 3
    assert {path.stem for path in study.export(folder)}.isdisjoint({"notes", "standings"})


@pytest.mark.slow
def test_a_file_that_is_open_for_writing_is_left_alone_and_our_tables_can_still_be_read(folder, original):
    earlier = study.open_results(folder)
    with duckdb.connect(folder / "results.duckdb") as database:
        database.execute(ADDITIONS)
        assert_frame_equal(earlier.table("cells"), original.table("cells"))
        done = leaguesweep("sql", folder, "SELECT sum(seasons) FROM cells")
        assert ("400" in done.stdout, "open in another program" in done.stderr) == (True, True)
        assert set(run_here(SWEEP, folder, seasons=300).table("cells")["seasons"]) == {300}
        database.execute("INSERT INTO notes (m) VALUES ('good')")
    assert study.sql(folder, USING_THEM).rows() == [(2, "good", 7, 8, 300), (4, "good", 7, 8, 300)]
    assert not list((folder / "staging").iterdir())


@pytest.mark.parametrize(
    ("command", "name"), [(study.analyze, "a"), (study.open_results, "a"), (study.open_results, "a?")]
)
def test_a_leftover_log_gives_the_user_their_changes_and_us_whole_tables(folder, original, command, name):
    changes = f"{ADDITIONS} DELETE FROM cells WHERE format = '1RR'; DROP TABLE zscores"
    script = "import duckdb, os, sys; open_ = duckdb.connect(sys.argv[1]).execute(sys.argv[2]); os._exit(0)"
    subprocess.run([sys.executable, "-c", script, folder / "results.duckdb", changes], check=True)
    folder = folder.rename(folder.with_name(name))
    assert (folder / "results.duckdb.wal").exists()
    results = command(folder)
    assert not (folder / "results.duckdb.wal").exists()
    for name in "cells", "zscores":
        assert_frame_equal(results.table(name), original.table(name))
    assert results.sql(USING_THEM).row(0) == (2, "good", 7, 8, 200)
    assert results.table("cells_yours")["format"].to_list() == ["2RR"]


@pytest.mark.parametrize(
    ("changes", "query", "row"),
    [
        ("CREATE INDEX i ON cells (format)", "SELECT table_name FROM duckdb_indexes() WHERE index_name = 'i'", "cells"),
        (
            "ALTER TABLE cells ADD note TEXT DEFAULT 'mine'; CREATE INDEX i ON cells (format)",
            "SELECT note FROM cells_yours",
            "mine",
        ),
        ("CREATE OR REPLACE MACRO paired(a, b) AS TABLE SELECT 'mine'", "FROM paired_yours(1, 2)", "mine"),
        ("CREATE OR REPLACE MACRO arctan_tau(v, legs) AS 'mine'", "SELECT arctan_tau_yours(1, 2)", "mine"),
        ("CREATE OR REPLACE VIEW comparable AS SELECT 'mine'", "FROM comparable_yours", "mine"),
        ("CREATE TABLE leaguesweep.own AS SELECT 'mine'", "FROM leaguesweep.own", "mine"),
        (
            "ALTER TABLE cells ADD PRIMARY KEY (cell); CREATE TABLE tied (cell INTEGER REFERENCES cells (cell)); "
            "INSERT INTO tied VALUES (1)",
            "FROM tied",
            1,
        ),
    ],
)
@pytest.mark.slow
def test_what_users_do_to_our_objects_loses_nothing_of_theirs_or_ours(folder, original, changes, query, row):
    with duckdb.connect(folder / "results.duckdb") as database:
        database.execute(ADDITIONS + changes)
    for _ in range(2):
        results = study.analyze(folder)
        assert results.sql(query).row(0) == (row,)
        assert results.sql(USING_THEM).row(0) == (2, "good", 7, 8, 200)
        for ours in "FROM cells", "FROM paired(1, 2)":
            assert_frame_equal(results.sql(ours), original.sql(ours))


@pytest.mark.parametrize("name", ["results.duckdb", "results.duckdb.wal"])
def test_a_file_that_cannot_be_used_is_set_aside(folder, original, name):
    (folder / "results.duckdb").unlink()
    (folder / name).write_text("not a database")
    assert_frame_equal(study.sql(folder, "FROM cells"), original.table("cells"))
    assert (folder / "set-aside" / name).read_text() == "not a database"


def test_a_question_mark_in_the_path(tmp_path, original):
    folder = tmp_path / "which format?" / "a*b[1]?"
    assert_frame_equal(run_here(SWEEP, folder).table("cells"), original.table("cells"))
    assert all(path.stat().st_size for path in study.export(folder, formats=["csv", "parquet"]))
    assert [path.name for path in tmp_path.iterdir()] == ["which format?"]


@pytest.mark.slow
def test_many_kept_seasons_are_analysed_within_the_memory_limit(tmp_path):
    results = run_here({"seasons": 500_000, "keep_seasons": True, "grid": {"teams": 12}}, tmp_path)
    own = results.sql("""
        SELECT count(DISTINCT season) AS seasons, avg((true_ranks[list_position(final_ranks, 1)] = 1)::INT) AS best_wins
        FROM seasons GROUP BY cell ORDER BY cell
    """)
    assert_frame_equal(own, results.table("cells").select(own.columns))


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.0.0", "1.4.1"])
def test_duckdb_1_reads_every_view_and_macro(original, tmp_path, version):
    install = [Path(sys.executable).with_name("uv"), "pip", "install", "-q", "--only-binary", ":all:"]
    subprocess.run([*install, "--python", sys.executable, "--target", tmp_path, f"duckdb=={version}"], check=True)
    query = "SELECT count(low), max(legs_for_tau(1, arctan_tau(1, 2))) FROM paired(1, 2)"
    script = """
import duckdb, sys
with duckdb.connect(sys.argv[1], read_only=True) as database:
    print(duckdb.__version__, *database.sql(sys.argv[2]).fetchone())
"""
    command = [sys.executable, "-c", script, original.location.path("results.duckdb"), query]
    used, rows, legs = subprocess.check_output(command, env={**os.environ, "PYTHONPATH": tmp_path}, text=True).split()
    assert (used, int(rows), float(legs)) == (version, 3, pytest.approx(2))
