"""The same seed gives the same seasons: with either engine, and on any processor."""

import os
import platform
import subprocess
import sys
from itertools import count as counter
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


@pytest.mark.parametrize("levels", [1, 12, 256, 257, 2**31 - 1])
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


def form_of(random, teams, seasons, dates):
    start, walks = random.normal(0, 0.5, (2, teams, seasons)), random.normal(0, 1, (dates, 2, teams, seasons))
    step, uniforms = random.random((teams, seasons)) / 4, random.uniform(1e-6, 1 - 1e-6, (dates, teams, seasons))
    return [values.astype(np.float32) for values in (start, step, walks, uniforms)]


@pytest.mark.parametrize(("teams", "seasons"), [(2, 32), (7, 13 * 32), (128, 14 * 32), (255, 27 * 32)])
def test_each_season_picks_the_form_of_its_own_teams(teams, seasons):
    random = np.random.default_rng(teams)
    form, picked = form_of(random, teams, seasons, 3), random.integers(0, teams, (5, seasons), np.uint8)
    one_by_one = compiled.side_on_the_day(*form, np.full(5, 2, np.int32), picked)
    assert np.array_equal(compiled.teams_on_the_day(*form, 2, picked), one_by_one)


@pytest.mark.parametrize(("intercept", "dependence"), [(0.1, 0.0), (0.1, -0.3), (1.8, 0.0), (4.0, 0.2)])
def test_fixtures_give_the_same_goals_whether_seasons_share_them_or_not(intercept, dependence):
    """The second date has more matches than five teams could play at once."""
    form = form_of(np.random.default_rng(0), 5, 15 * 32, 4)
    dates, sides = np.int32([0, 1, 1, 1, 1, 1, 3, 3]), np.uint8([[0, 1, 2, 3, 4, 0, 1, 2], [1, 2, 3, 4, 0, 2, 3, 4]])
    settings = intercept, 0.3, dependence, dates
    by_season = np.repeat(sides[..., None], 15 * 32, axis=2)
    assert np.array_equal(*(compiled.play_poisson(*form, *settings, *own) for own in (sides, by_season)))


@pytest.mark.parametrize("steps", [compiled, twins])
@pytest.mark.parametrize(("first", "count"), [(0, 1), (5, 3), (127, 2), (130, 126), (300, 1000), (2**31 + 9, 128)])
def test_a_season_counts_in_the_batch_of_its_number(steps, first, count):
    values, sums, expected = np.arange(2 * count).reshape(2, -1) - 7, *np.ones((2, 2, 128), np.int64)
    for season in range(count):
        expected[:, (first + season) % 128] += values[:, season]
    steps.add_in_turn(sums, first, values)
    assert np.array_equal(sums, expected)


@pytest.mark.parametrize("steps", [compiled, twins])
@pytest.mark.parametrize("season", [0, 31, 32, 95])
def test_one_tie_in_one_season_is_found(steps, season):
    level = np.repeat(np.int32([[2], [0], [3], [1]]), 96, axis=1)
    assert steps.is_settled(level)
    level[2, season] = 2
    assert not steps.is_settled(level)


@pytest.mark.parametrize("steps", [compiled, twins])
def test_systems_of_points_share_a_record_but_not_their_points(steps):
    """Team 0 wins by more than a byte holds, draws, and loses twice."""
    goals = np.repeat(np.int32([[256, 1, 0, 2], [0, 1, 10**9, 3]])[..., None], 32, axis=2)
    matches = Matches(steps, 2, np.arange(4, dtype=np.int32), np.zeros(4, np.uint8), np.ones(4, np.uint8), goals)
    for points, expected in (Points(3, 1, 0), [4, 7]), (Points(100, 10, 1), [112, 211]), (Points(2, 1, 0), [3, 5]):
        assert (expected == matches.points(points).T).all()


@pytest.mark.parametrize("arrays_returned", [0, 1, 2])
def test_ctrl_c_as_a_kernel_returns_is_a_keyboard_interrupt(monkeypatch, arrays_returned):
    """A signal that comes during a kernel is handled in the first Python code after it, which is numba's own."""
    streams, calls = compiled.open_streams(0, 0, 0, 2, 32), counter()
    arguments = streams, np.float32([0, 1]), np.zeros((2, 32), np.float32), np.int32([2]), True
    compiled.walk(*arguments)

    class Interrupted(dict):
        def __getitem__(self, key):
            if next(calls) == arrays_returned:
                raise KeyboardInterrupt
            return np.ndarray

    monkeypatch.setattr("numba.core.serialize._unpickled_memo", Interrupted())
    with pytest.raises(KeyboardInterrupt):
        compiled.walk(*arguments)


@pytest.mark.parametrize(("teams", "keys"), [(2, 1), (7, 3), (128, 1), (128, 5), (128, 1000)])
def test_level_teams_are_ranked_by_number_alike(teams, keys):
    level = twins.rank(np.random.default_rng(0).integers(0, keys, (teams, 64)).astype(np.float32))
    assert np.array_equal(compiled.refine_by_number(level), twins.refine_by_number(level))
