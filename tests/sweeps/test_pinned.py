"""Stored results rest on these ids and numbers. docs/development.md says what a change to them takes."""

import hashlib
import json
from pathlib import Path

import polars as pl

from support.commands import run_here

PINNED = Path(__file__).with_name("pinned.json")


def digests(folder):
    parts = pl.read_ipc(folder / "data/**/*.arrow")
    assert parts["cell_id"].is_unique().all()
    sums = parts.select("cell_id", "format", pl.col("^.*_(sums|unit)$"), "club_places").sort("cell_id")
    return {
        str(cell): f"{name} {hashlib.sha256(str(rest).encode()).hexdigest()[:12]}" for cell, name, *rest in sums.rows()
    }


def test_cell_ids_and_numbers_never_change(tmp_path):
    run_here(PINNED.with_suffix(".toml"), tmp_path)
    assert digests(tmp_path) == json.loads(PINNED.read_text())
