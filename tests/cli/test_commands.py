import json
import os
import shutil
import site
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from support.commands import ROOT, leaguesweep


def rows(*arguments, **options):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(leaguesweep(*arguments, "--json", **options).stdout, parse_constant=refuse)


@pytest.mark.parametrize("arguments", [["--help"], ["plan", "full"], ["formats"], ["formats", "czechia"]])
def test_commands_that_play_nothing_load_neither_ray_nor_numba(arguments):
    done = leaguesweep(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"ray", "numba"}


def test_version():
    assert leaguesweep("--version").stdout == f"leaguesweep {version('leaguesweep')}\n"


def test_a_small_run_starts_no_ray(tmp_path):
    done = leaguesweep("run", "quick", cwd=tmp_path, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported
    assert "ray" not in imported


def test_names_that_a_legacy_code_page_lacks_are_escaped(tmp_path):
    (tmp_path / "r.csv").write_text("home,away,score\nŁódź,Köln,1-0\nKöln,Łódź,0-0", encoding="utf-8")
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    assert "Köln" in leaguesweep("table", "r.csv", "--format", "2RR", **options).stdout
    assert [row["team"] for row in rows("table", "r.csv", "--format", "2RR", **options)] == ["Łódź", "Köln"]


def test_compare_takes_a_league_and_any_key_over_it(tmp_path):
    blocks = "".join(
        f"[[grid]]\nteams = 6\nalpha = {alpha}\nsigma = {sigma}\n" for alpha, sigma in [(5, 0.1), (9, 0.2)]
    )
    (tmp_path / "league.toml").write_text(f"precision = 0.0001\n{blocks}")
    options = "--rho", 0.1, "--home-advantage", 0, "--drift-rounds", 9, "--prize-places", "1,4", "--seasons", 100
    found = rows("compare", "3RR", "1RR", "--league", tmp_path / "league.toml", *options)
    assert [(row["format"], row["versus"], row["alpha"], row["sigma"]) for row in found] == [
        (format, "3RR", *setting) for setting in [(5, 0.1), (9, 0.2)] for format in ("3RR", "1RR")
    ]
    keys = "teams", "rho", "home_advantage", "drift_rounds", "prize_places", "seasons"
    assert {tuple(row[key] for key in keys) for row in found} == {(6, 0.1, 0, 9, "1, 4", 100)}


def test_plan():
    (plan,) = rows("plan", "paper")
    assert (plan["settings"], plan["cells"], plan["seasons"], plan["matches"]) == (
        49,
        441,
        44_100_000,
        7_644_000_000,
    )


def test_compare_pairs_each_format_with_the_first():
    first, other = rows("compare", "2rr", "3RR", "--alpha", "inf", "--seasons", 500, "--metrics", "top_overlap")
    assert (first["format"], other["format"], other["versus"], other["alpha"]) == ("2RR", "3RR", "2RR", "inf")
    assert other["top_overlap_difference"] == pytest.approx(other["top_overlap"] - first["top_overlap"])
    assert "ignore incentives" in leaguesweep("compare", "scotland", "3RR", "--seasons", 100).stdout


def test_compare_pairs_point_systems_and_pooled_sizes():
    options = "--teams", 4, "--teams", 6, "--pool", 6, "--win-points", 2, "--win-points", 3, "--seasons", 2000
    first, *others = rows("compare", "2RR", *options)
    assert (first["teams"], first["win_points"], len(others)) == (4, 3, 3)
    assert [row["footrule_difference"] for row in others] == pytest.approx(
        [row["footrule"] - first["footrule"] for row in others]
    )


def test_formats_explains_a_preset():
    text = leaguesweep("formats", "romania-2016").stdout
    assert "14 teams, 40 rounds, 268 matches, 18 to 20 home matches a club" in text
    assert "Places 7 to 14 play 2 round robins, starting with 1/2 of their points, rounded up." in text


def test_without_a_folder_commands_take_the_only_one(rich, tmp_path):
    assert "no results in results/" in leaguesweep("status", code=2, cwd=tmp_path).stderr
    shutil.copytree(rich.location.root, tmp_path / "results/a")
    assert rows("sql", "SELECT count(*) AS n, sum(teams) > 0 AS some FROM cells", cwd=tmp_path) == [
        {"n": 176, "some": True}
    ]
    assert "[red]x" in leaguesweep("sql", "SELECT '[red]x' AS \"[/]\"", cwd=tmp_path).stdout
    shutil.copytree(rich.location.root, tmp_path / "results/b")
    assert "results/a, results/b" in leaguesweep("analyze", code=2, cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "papre"], "Did you mean 'paper'"),
        (["run", "quick", "--seasons", "0"], "seasons: 0 cannot be used"),
        (["run", "quick", "--workers", "0"], "workers: 0 cannot be used"),
        (["run", "quick", "--out", "gs://bucket"], "not to gs://"),
        (["compare", "2RR+(1RR/1RR)", "--teams", "3"], "too small to play"),
        (["formats", "atlantis"], "`leaguesweep formats` lists"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(tmp_path, arguments, message):
    assert message in leaguesweep(*arguments, code=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("query", ["SELECT nothing FROM cells", "DROP TABLE cells", " "])
def test_a_bad_query_exits_with_2(rich, query):
    assert "Error" in leaguesweep("sql", rich.location, query, code=2).stderr


@pytest.mark.slow
def test_the_wheel_holds_everything_and_runs_outside_the_checkout(tmp_path):
    source, uv = tmp_path / "source", Path(sys.executable).with_name("uv")
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "results", "build", "__pycache__", "*.egg-info"))
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    subprocess.run(
        [uv, "pip", "install", "-q", "--no-deps", "--python", tmp_path / "venv/bin/python", source],
        check=True,
    )
    (packages / "dependencies.pth").write_text(site.getsitepackages()[0])
    for package in "analysis", "cli", "cluster", "engine", "study", "sweeps":
        files = {path.relative_to(ROOT) for path in (ROOT / package).rglob("*.*") if path.suffix != ".pyc"}
        assert {path for path in files if not (packages / "leaguesweep" / path).exists()} == set()
    shutil.rmtree(source)
    (tmp_path / "analysis.py").write_text("raise SystemExit('a script of the same name was imported')")
    subprocess.run([tmp_path / "venv/bin/leaguesweep", "run", "quick"], cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "results/quick/report.html").exists()
