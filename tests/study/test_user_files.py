"""We replace only files that we wrote and that nobody has edited, and never leave half a file."""

import shutil
import subprocess
import sys

import duckdb
import polars as pl
import pytest

from leaguesweep import study
from support.commands import run_here
from support.matches import made_up_rows

SWEEP = {"seasons": 200, "grid": {"teams": 4, "format": ["1RR", "2RR"]}}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return run_here(SWEEP, tmp_path_factory.mktemp("exported")).location.root


def test_an_export_replaces_its_own_files(results, tmp_path):
    folder = shutil.copytree(results, tmp_path / "copy")
    study.export(folder)
    run_here(SWEEP, folder, seasons=300)
    study.export(folder)
    assert set(pl.read_csv(folder / "export/cells.csv")["seasons"]) == {300}


@pytest.mark.parametrize("exported_before", [False, True])
@pytest.mark.parametrize("name", ["zscores.csv", "matches-footrule.svg"])
def test_an_export_refuses_a_file_that_is_not_as_it_wrote_it(results, tmp_path, exported_before, name):
    if exported_before:
        study.export(results, tmp_path, formats=["csv", "svg"])
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(study.InputError, match=f"{name}: exists.*--force"):
        study.export(results, tmp_path, formats=["csv", "svg"])
    assert contents(tmp_path) == before
    study.export(results, tmp_path, formats=["csv", "svg"], force=True)
    assert (tmp_path / name).read_text() != "mine"


def test_a_killed_export_leaves_no_file_under_its_final_name(results, tmp_path):
    script = """
import os, sys
from leaguesweep import study
from leaguesweep.analysis import exports
exports.write_csv = lambda table, path: (path.write_text("half"), os._exit(9))
study.export(*sys.argv[1:])
"""
    assert subprocess.run([sys.executable, "-c", script, results, tmp_path], check=False).returncode == 9
    assert not list(tmp_path.glob("*.csv"))
    study.export(results, tmp_path)
    assert not any(path.is_dir() for path in tmp_path.iterdir())


def test_the_name_of_a_users_table_stays_text(results, tmp_path):
    folder, name = shutil.copytree(results, tmp_path / "copy"), '../a"b.c'
    with duckdb.connect(folder / "results.duckdb") as database:
        database.execute("""CREATE TABLE "../a""b.c" AS SELECT '=1' AS "x""y" """)
    (path,) = study.export(folder, tables=[name])
    assert (path.parent, pl.read_csv(path).to_dicts()[0].popitem()[1]) == (folder / "export", "'=1")


def test_backtest_replaces_only_its_own_unedited_page(tmp_path):
    pl.DataFrame(list(made_up_rows(3)), ["date", "home", "away", "hg", "ag"], orient="row").write_csv(
        tmp_path / "r.csv"
    )
    page = tmp_path / "plots.html"
    study.backtest(tmp_path / "r.csv", lambda_=10).save_report(page)
    tested = study.backtest(tmp_path / "r.csv", lambda_=20)
    tested.save_report(page)
    for text in page.read_text().replace("<h1>", "<h1>Ours: "), "somebody's page":
        page.write_text(text)
        with pytest.raises(study.InputError, match="not as we wrote it"):
            tested.save_report(page)
        assert page.read_text() == text
