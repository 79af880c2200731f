"""The report in a real browser, and the exports."""

import csv
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from polars.testing import assert_frame_equal

from leaguesweep import study
from support.commands import leaguesweep, run_here

NAME = "=1+1</script><img src=x onerror=alert(1)>'\"; DROP TABLE cells; -- \\input{x} 5% & $_#"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    page, trouble = browser.new_page(viewport={"width": 1000, "height": 800}), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: trouble.append(dialog))
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

    def visit(results):
        page.goto(Path(results.location.path("report.html")).as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield visit
    page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    sweep = {
        "seasons": 200,
        "grid": {"sigma": [0.2, 0.3], "format": [NAME, "1RR"]},
        "formats": {NAME: {"stages": {"legs": 4}}},
    }
    return run_here(sweep, tmp_path_factory.mktemp('it\'s "hostile" [x]'))


def pick(page, name, label):
    page.select_option(f"[name={name}]", label=label)
    page.wait_for_selector("body[data-ready]")


def headings(page):
    return page.locator("h2:visible").all_inner_texts()


def test_the_controls_change_the_answer_the_tables_and_the_charts(visit, rich):
    page = visit(rich)
    assert headings(page)[0] == "The answer"
    assert len(headings(page)) == 16, "; ".join(headings(page))
    assert (
        "With 12 teams, 5RR (55 rounds, 330 matches) ranks teams most truly"
        in page.locator(".headline:visible").first.inner_text()
    )
    assert "2 points for a win rank best under 5RR" in page.locator(".headline:visible").last.inner_text()
    assert page.locator("figure:visible svg").count() == 7
    assert (
        "Among the paper's nine formats"
        in page.locator("section:has(h2:text('z-scores')) h3:visible").first.inner_text()
    )
    assert "do not say which size is better" in page.inner_text("main")

    for name, label in (
        ("teams", "8"),
        ("win_points", "2"),
        ("alpha", "inf"),
        ("sigma", "0.2"),
        ("metric", "Footrule"),
    ):
        pick(page, name, label)
    assert "With 8 teams, 5RR (35 rounds, 140 matches)" in page.locator(".headline:visible").first.inner_text()
    assert "Beside the published figures" not in headings(page)
    chart = page.locator("figure:visible").first
    assert "Footrule" in chart.locator("svg").text_content()
    chart.locator(".mark-symbol.role-mark path").last.hover(force=True)
    tip = dict(
        zip(
            *(page.locator(f"#vg-tooltip-element td.{part}").all_text_contents() for part in ("key", "value")),
            strict=True,
        )
    )
    average = rich.table("averages").filter(teams=8, win_points=2, metric="footrule", format=tip["format"])
    assert float(tip["mean"]) == pytest.approx(average["mean"].item(), rel=1e-5)


def test_it_fits_a_phone(visit, rich):
    page = visit(rich)
    page.set_viewport_size({"width": 375, "height": 700})
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_one_cell_has_no_empty_sections(visit, tmp_path):
    page = visit(run_here({"seasons": 100, "grid": {"teams": 5, "format": "2RR"}}, tmp_path))
    assert headings(page) == ["The answer", "The figures", "How far strengths drift", "How to run it again"]


def test_sizes_get_a_verdict_only_with_a_pool(visit, tmp_path):
    results = run_here({"seasons": 3000, "grid": {"teams": [6, 12], "pool": 12, "format": "2RR"}}, tmp_path)
    assert "The 6 clubs that play at every size are ranked better with 12 teams under 2RR" in visit(results).inner_text(
        "main"
    )


def test_the_reports_sweep_file_runs_again_to_the_same_cells(visit, hostile, tmp_path):
    (tmp_path / "again.toml").write_text(visit(hostile).text_content("details:has-text('The sweep:') pre"))
    assert_frame_equal(run_here(tmp_path / "again.toml", tmp_path / "out").table("cells"), hostile.table("cells"))


def test_names_stay_text(visit, hostile, tmp_path):
    page = visit(hostile)
    assert NAME in page.inner_text(".headline")
    assert page.locator("img").count() == 0
    assert hostile.paired({"format": NAME, "sigma": 0.2}, {"format": "1RR", "sigma": 0.2})["difference"][0] > 0

    study.export(hostile.location.uri, tmp_path, formats=["csv", "parquet", "latex", "svg"], tables=["cells"])
    assert next(csv.DictReader((tmp_path / "cells.csv").open()))["format"] == f"'{NAME}"
    assert_frame_equal(pl.read_parquet(tmp_path / "cells.parquet"), hostile.table("cells"))
    assert r"\textbackslash{}input\{x\} 5\% \& \$\_\#" in (tmp_path / "cells.tex").read_text()
    assert "<img" not in (tmp_path / "sigma-footrule.svg").read_text()


def test_export_writes_every_table_and_figure(rich, tmp_path):
    formats = [word for format in ("csv", "latex", "pdf", "svg") for word in ("--format", format)]
    leaguesweep("export", rich.location, "--out", tmp_path, *formats, "--at", "teams=8")
    assert_frame_equal(pl.read_csv(tmp_path / "cells.csv")[["footrule"]], rich.table("cells")[["footrule"]])
    assert re.search(r"& \$0\.\d+ \\pm 0\.\d+\$ &", (tmp_path / "zscores.tex").read_text())
    assert (tmp_path / "laws-kendall_tau.pdf").read_bytes().startswith(b"%PDF")
    assert "matches: 140" in (tmp_path / "matches-footrule.svg").read_text().lower().replace(
        " in a season (log scale)", ""
    )
    assert "Did you mean 'zscores'" in leaguesweep("export", rich.location, "--table", "zscore", code=2).stderr


def test_formats_share_a_label_only_where_they_share_a_point():
    formats = {name: {"stages": {"legs": 4}, "prize_places": places} for name, places in (("a", [1]), ("b", [1, 2, 3]))}
    comparison = study.compare([formats, "1RR"], teams=4, metrics="dead_matches", seasons=200)
    for chart, labels in ("matches", {"a, b", "", "1RR"}), ("suspense-dead_matches", {"a", "b", "1RR"}):
        assert {row["label"] for row in comparison.chart(chart).spec["data"]["values"]} == labels
