"""The same seed gives the same seasons: with either engine, and on any processor."""

import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from llvmlite import binding

from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.kernels import compiled, twins
from leaguesweep.engine.kernels.cache import cache_folder
from leaguesweep.engine.matches import Matches
from leaguesweep.engine.models.distributions import Skewed
from support.commands import ROOT
from support.seasons import blocks

SCRIPT = """
import hashlib
from support.seasons import blocks
digest = hashlib.sha256()
for block in *blocks("3RR+(1RR/1RR)", 2048, alpha=2.0), *blocks("2RR", 2048, model="ordinal"), *blocks(
    "2RR", 2048, model="dixon-coles", idle_defence=-0.2
):
    for values in block.places, block.true_places, block.simulation.luck.dates.walks, block.table.played.league.goals:
        digest.update(values.tobytes())
print(digest.hexdigest())
"""


@pytest.mark.parametrize(
    ("format", "keys"),
    [
        ("1/2*3RR+(1RR/1RR)", {}),
        ("2RR+(1RR/1RR)", {"model": "ordinal", "teams": 7, "alpha": 2.0}),
        ("2RR", {"model": "poisson", "teams": 2, "alpha": float("inf")}),
        ("2RR", {"alpha": 2.0, "teams": 8}),
        ("1RR", {"alpha": 1.0, "teams": 8}),
        ("1RR", {"alpha": 0.5, "teams": 6}),
        ("czechia", {"pool": 20}),
        ("1RR+(1RR/1RR)", {"model": "dixon-coles", "dependence": -0.3, "shape": Skewed(0.5)}),
        ("1/2*1RR+(1RR/1RR)", {"idle_defence": -0.5, "teams": 8}),
        ("euro-2024", {"pool": 30}),
        ("3SW+(4:BO3/2LP)", {"teams": 9}),
    ],
)
def test_the_twins_play_the_same_seasons(format, keys):
    fast, plain = (
        np.hstack([np.vstack([block.places, block.true_places]) for block in blocks(format, 4000, engine, **keys)])
        for engine in ("numba", "numpy")
    )
    assert (fast != plain).any(axis=0).mean() <= 0.001


@pytest.mark.parametrize(("format", "teams"), [("1RR+(1RR/1RR)", 128), ("100RR", 3), ("KO", 127), ("1RR", 2)])
def test_the_limits_play_to_a_full_ranking(format, teams):
    (block,) = blocks(format, 32, teams=teams, alpha=1.0)
    for places in block.places, block.true_places:
        assert (np.sort(places, axis=0) == np.arange(teams)[:, None]).all()


def digest_with(**settings):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "tests"), **settings}
    return subprocess.run([sys.executable, "-c", SCRIPT], env=environment, check=True, capture_output=True).stdout


@pytest.mark.slow
@pytest.mark.parametrize(("cpu", "needs"), [("generic", None), ("haswell", "avx2"), ("skylake-avx512", "avx512bw")])
def test_every_processor_gives_the_same_bits(cpu, needs):
    if needs and not (platform.machine() == "x86_64" and binding.get_host_cpu_features().get(needs)):
        pytest.skip(f"this processor has no {needs}")
    assert digest_with(NUMBA_CPU_NAME=cpu, NUMBA_CPU_FEATURES="") == digest_with()


def test_an_edit_to_any_kernel_file_moves_the_cache(monkeypatch):
    before, read = cache_folder(), Path.read_bytes
    for name in "elementary.py", "stream.py":
        monkeypatch.setattr(Path, "read_bytes", lambda path, name=name: read(path) + b"#" * (path.name == name))
        assert cache_folder() != before


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    script = (
        "from leaguesweep.engine.kernels.compiled import open_streams; print(open_streams(0, 0, 0, 2, 32)[0, 0, 0])"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "file/cache")}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == f"{0x6627E8D5}\n"


@pytest.mark.parametrize("levels", [1, 12, 256])
@pytest.mark.parametrize(
    "keys",
    [
        np.int32([0, 1, 2**23 - 1]),
        np.int32([0, 1, 2**23]),
        np.int32([-(2**31), 0, 2**31 - 1]),
        np.int64([2**40, 2**40 + 1]),
        np.int64([-(2**32), 0, 2**32, 2**32 + 1]),
        np.float32([-0.0, 0, 0.25, 0.5, np.inf]),
    ],
)
def test_any_levels_and_keys_are_ranked_alike(levels, keys):
    random = np.random.default_rng(0)
    level, key = random.choice(np.int32([0, levels // 2, levels - 1]), (128, 64)), random.choice(keys, (128, 64))
    assert np.array_equal(compiled.refine(level, key), twins.refine(level, key))


@pytest.mark.parametrize("steps", [compiled, twins])
@pytest.mark.parametrize("wins", [255, 256, 700])
@pytest.mark.parametrize("by_season", [(), (32,)])
def test_a_cross_table_counts_more_wins_than_fit_a_byte(steps, wins, by_season):
    home, goals = np.zeros((wins, *by_season), np.uint8), np.zeros((2, wins, 32), np.int32)
    goals[0] = 1
    points = Matches(steps, 2, np.zeros(wins, np.int32), home, home + 1, goals).points(Points(3, 2, 1))
    assert ([3 * wins, wins] == points.T).all()
