"""Exports hold what the database does, and LaTeX tables fit a page."""

import csv
import re
import shutil
import subprocess

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.analysis.latex import latex, number_parts
from support.commands import leaguesweep
from support.pages import HOSTILE_NAME

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on the PATH")


def faults_in(folder, size="10pt"):
    """What LaTeX says of an article with all the folder's tables. Their columns settle on the second pass."""
    tables = "".join(rf"\input{{{path.name}}}" for path in sorted(folder.glob("*.tex")))
    preamble = rf"\documentclass[{size}]{{article}}\usepackage{{booktabs,longtable}}"
    (folder / "all.ltx").write_text(rf"{preamble}\begin{{document}}{tables}\end{{document}}")
    for _ in range(2):
        subprocess.run(["pdflatex", "-interaction=nonstopmode", "all.ltx"], cwd=folder, capture_output=True, check=True)
    return re.findall(r"^(?:Overfull|!).*", (folder / "all.log").read_text("latin-1"), re.MULTILINE)


@needs_latex
@pytest.mark.parametrize(("results", "size"), [("rich", "10pt"), ("hostile", "12pt"), ("named", "11pt")])
def test_every_latex_table_fits_an_articles_page(results, size, request, tmp_path):
    assert len(study.export(request.getfixturevalue(results), tmp_path, formats="latex")) >= 10
    assert faults_in(tmp_path, size) == []


@needs_latex
def test_so_does_a_wide_table_of_ones_own_and_an_overflow_would_be_seen(tmp_path):
    wide = ", ".join(f"-range * 1234.5678 AS long_column_name_{k}, 0.02 AS long_column_name_{k}_se" for k in range(12))
    rows = duckdb.connect().sql(
        f"SELECT repeat('WM', 40) || range AS format, 1e300 * range AS huge, {wide} FROM range(3)"
    )
    (tmp_path / "own.tex").write_text(latex(rows, "own"))
    assert faults_in(tmp_path) == []
    (tmp_path / "too-wide.tex").write_text(r"\begin{longtable}{l}" + "W" * 80 + r"\end{longtable}")
    assert faults_in(tmp_path)


@pytest.mark.parametrize(
    ("value", "error", "parts"),
    [
        (0.63349, 0.0003, ("0", ".6335(3)")),
        (-2.4, 0.016, ("-2", ".400(16)")),
        (245.2, 31.0, ("245", "(31)")),
        (0.5, 0, ("0", ".5")),
    ],
)
def test_an_error_is_set_in_the_last_digits(value, error, parts):
    assert number_parts(value, error) == parts


def test_names_stay_text(hostile, tmp_path):
    assert hostile.paired({"format": HOSTILE_NAME, "sigma": 0.2}, {"format": "1RR", "sigma": 0.2})["difference"][0] > 0
    study.export(hostile.location.uri, tmp_path, formats=["csv", "parquet", "latex", "svg"], tables=["cells"])
    assert next(csv.DictReader((tmp_path / "cells.csv").open()))["format"] == f"'{HOSTILE_NAME}"
    assert_frame_equal(pl.read_parquet(tmp_path / "cells.parquet"), hostile.table("cells"))
    text = (tmp_path / "cells.tex").read_text().replace(r"\allowbreak{}", "")
    assert r"\textbackslash{}input\{x\} 5\% \& \$\_\#" in text
    assert "<img" not in (tmp_path / "sigma-footrule.svg").read_text()


@pytest.mark.slow
def test_export_writes_every_table_and_figure(rich, tmp_path):
    formats = [word for format in ("csv", "latex", "pdf", "svg") for word in ("--format", format)]
    leaguesweep("export", rich.location, "--out", tmp_path, *formats, "--at", "teams=8")
    assert_frame_equal(pl.read_csv(tmp_path / "cells.csv")[["footrule"]], rich.table("cells")[["footrule"]])
    first = rich.table("zscores").row(0, named=True)
    assert (
        "${}$&${}$".format(*number_parts(first["footrule"], first["footrule_se"]))
        in (tmp_path / "zscores.tex").read_text()
    )
    assert (tmp_path / "laws-kendall_tau.pdf").read_bytes().startswith(b"%PDF")
    assert "35 rounds, 140 matches" in (tmp_path / "matches-footrule.svg").read_text()
    assert "Did you mean 'zscores'" in leaguesweep("export", rich.location, "--table", "zscore", code=2).stderr
