"""The manual's examples run."""

import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from leaguesweep import study
from leaguesweep.sweeps.loading import load_sweep
from support.commands import ROOT
from support.matches import scottish_files
from support.own_code import MINE, write_example

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]


def examples(language):
    return [code for page in PAGES for code in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def run_page(page, file, folder):
    """Its commands, with its first TOML example saved as `file`."""
    text = (ROOT / "docs" / page).read_text()
    (folder / file).write_text(re.findall(r"```toml\n(.*?)```", text, re.DOTALL)[0])
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(["bash", "-ec", script], cwd=folder, env={**os.environ, "PATH": path}, text=True)


def test_the_ten_queries_give_rows_in_stock_duckdb(rich):
    queries = re.split(r"\n(?=-- \d)", examples("sql")[0])
    assert len(queries) == 10
    shell = [Path(sys.executable).with_name("duckdb"), "-readonly", "-csv", rich.location.path("results.duckdb")]
    for query in queries:
        assert len(subprocess.check_output(shell, input=query, text=True).splitlines()) > 1, query
        assert len(rich.sql(query)), query


@pytest.mark.parametrize("code", [code for code in examples("python") if code != MINE], ids=["compare", "run"])
def test_the_python_examples(code, tmp_path):
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).count("┌") >= 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "file"),
    [("tutorial.md", "split.toml"), ("how-to/own-format.md", "final.toml"), ("how-to/own-code.md", "elo.toml")],
)
def test_a_pages_commands_run(page, file, tmp_path):
    write_example(tmp_path)
    assert "Paired differences from" in run_page(page, file, tmp_path)


@pytest.mark.slow
def test_scotland_goes_from_its_files_to_the_boards_report(tmp_path):
    scottish_files(tmp_path)
    shown = run_page("how-to/real-league.md", "board.toml", tmp_path)
    assert all(
        words in shown
        for words in ("Real beside", "Each option less scotland", "matches with Celtic and Rangers", "Assumed")
    )
    assert (
        "than “scotland”" in (page := (tmp_path / "results/board/report.html").read_text())
        or "beats “scotland”" in page
    )


def test_the_reference_names_the_whole_api():
    text = (ROOT / "docs/reference/python.md").read_text()
    assert [name for name in study.__all__ if f"`{name}" not in text] == []


@pytest.mark.parametrize("text", examples("toml"), ids=lambda text: text[:20])
def test_each_toml_example_loads(text, tmp_path):
    keys, path = tomllib.loads(text), tmp_path / "example.toml"
    path.write_text(text)
    (tmp_path / "league.toml").write_text("[grid]\npool = 18")
    write_example(tmp_path)
    if "stages" in keys:
        assert study.explain(str(path)).matches
    else:
        assert load_sweep(path if "grid" in keys else {"grid": {"clubs": str(path), "format": "2RR"}}).cells


def test_links_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / file if file else page).read_text(errors="replace")
            headings = [
                re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-")
                for line in re.findall("^#.*", text, re.M)
            ]
            assert not anchor or anchor in headings, (page.name, file, anchor)
