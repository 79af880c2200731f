"""Stored results rest on these ids and numbers. docs/development.md says what a change to them takes."""

import hashlib
import json
from pathlib import Path

import polars as pl
import pytest

from support.commands import run_here


def digests(folder):
    parts = pl.read_ipc(folder / "data/**/*.arrow")
    assert parts["cell_id"].is_unique().all()
    sums = parts.select("cell_id", "format", pl.col("^.*_(sums|unit)$"), "club_places").sort("cell_id")
    return {
        str(cell): f"{name} {hashlib.sha256(str(rest).encode()).hexdigest()[:12]}" for cell, name, *rest in sums.rows()
    }


@pytest.mark.parametrize("name", ["pinned", "pinned-2"])
def test_cell_ids_and_numbers_never_change(tmp_path, name):
    run_here(Path(__file__).with_name(f"{name}.toml"), tmp_path)
    assert digests(tmp_path) == json.loads(Path(__file__).with_name(f"{name}.json").read_text())
