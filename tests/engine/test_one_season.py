"""The engine against the slow, obvious implementation, on random formats."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaguesweep.engine.formats.format import sized
from leaguesweep.engine.formats.notation import PAPER_FORMATS
from leaguesweep.engine.formats.points import Points
from leaguesweep.sweeps.spec.named_formats import find_format, preset_names
from support import one_season
from support.generators import formats
from support.same_luck import SameLuck
from support.seasons import blocks, per_season


def assert_agrees(format, seed, seasons):
    # Few goals and like teams make many ties.
    (block,) = blocks(format, 32, seed=seed, sigma=0.1, intercept=-0.5)
    for s in range(seasons):
        season = one_season.Season(format, SameLuck(block, s))
        assert block.table.order[:, s].tolist() == season.order
        assert dict(enumerate(block.table.points[:, s].tolist())) == season.points
        for name, value in one_season.metrics(season.order, np.argsort(block.true_places[:, s]).tolist()).items():
            assert per_season([block], name)[s] == pytest.approx(value, abs=1e-5)
    history = block.table.history
    played = [results for table in history for results in (table.played.league, *table.played.knockout)]
    assert sum(len(results.dates) for results in played) == format.matches
    assert {int(date) for results in played for date in results.dates} == set(range(format.rounds))


@settings(max_examples=300)
@given(formats(), st.integers(0, 2**63 - 1))
def test_random_formats_rank_as_the_obvious_implementation_does(format, seed):
    assert_agrees(format, seed, 12)


@pytest.mark.parametrize("name", [*PAPER_FORMATS, *preset_names(), "0*8x1RR+(16:4x1RR)+(8:BO3)", "5x1RR+(10:DE)"])
def test_so_do_the_paper_formats_and_the_presets(name):
    format, _ = find_format(name, {}, None)
    format = sized(format, format.usual_teams or 12)
    assert_agrees(type(format)(name, format.stages, points=Points()), 1, 8)


def test_weighted_inversions_have_the_published_example():
    value = one_season.metrics([3, 5, 1, 4, 2], [1, 2, 3, 4, 5])["weighted_inversions"]
    assert value == pytest.approx(1 / np.log(2) + 2 / np.log(3) + 1 / np.log(4) + 1 / np.log(5))
