from collections import Counter
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaguesweep.analysis.inputs import PUBLISHED
from leaguesweep.engine.formats.format import Group, Stage, sized
from leaguesweep.engine.formats.home_matches import home_match_range
from leaguesweep.engine.formats.notation import read_format
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.stages import plan_of
from support.generators import formats
from support.same_luck import matches_of
from support.seasons import blocks


@settings(max_examples=60)
@given(st.integers(2, 128), st.integers(1, 4))
def test_a_round_robin_is_complete_and_balanced(teams, legs):
    schedule = plan_of(Stage((Group(teams, RoundRobin(legs)),))).schedule
    home, away = schedule.home.reshape(legs, -1), schedule.away.reshape(legs, -1)
    assert sorted(map(sorted, zip(home[0], away[0], strict=True))) == list(map(list, combinations(range(teams), 2)))
    assert np.array_equal(home[1:], away[:-1])
    assert np.array_equal(away[1:], home[:-1])
    assert np.ptp(np.bincount(home[0], minlength=teams)) == (teams + 1) % 2
    assert set(Counter(schedule.dates).values()) == {teams // 2}
    assert (
        len(
            {
                *zip(schedule.dates, schedule.home, strict=True),
                *zip(schedule.dates, schedule.away, strict=True),
            }
        )
        == 2 * home.size
    )


def test_the_calendar_is_the_published_one():
    for name, teams, rounds, matches in pl.read_csv(PUBLISHED / "calendar.csv").iter_rows():
        format = sized(read_format(name), teams)
        assert (format.rounds, format.matches) == (rounds, matches)


def test_the_upper_group_is_the_smaller_and_a_short_group_is_spread_out():
    assert [group.size for group in sized(read_format("2RR+(1RR/1RR)"), 13).stages[1].groups] == [6, 7]
    schedule = plan_of(read_format("2RR+(6:2RR/6:1RR)").stages[1]).schedule
    assert sorted(set(schedule.dates[schedule.home >= 6])) == [1, 3, 5, 7, 9]


@pytest.mark.parametrize(
    "name", ["3RR+(1RR/1RR)", "1RR+(3RR/1RR)", "2RR+(1RR/1RR)+(1RR/1RR/1RR)", "1RR+(1RR/1RR)+(1RR)"]
)
def test_an_odd_stage_evens_out_each_pair(name):
    (block,) = blocks(name, 64)
    surplus = sum(table.played.league.home_surplus for table in block.table.history)
    assert np.abs(surplus).max() == 1


def test_after_an_even_stage_the_better_placed_get_the_extra_home_match():
    (block,) = blocks("2RR+(1RR/1RR)", 32)
    for s in range(32):
        at_home = np.bincount(block.table.played.league.home[:, s], minlength=12)
        assert at_home[block.table.before.order[:, s]].tolist() == [3, 3, 3, 2, 2, 2] * 2


@settings(max_examples=200)
@given(formats())
def test_nobody_plays_twice_a_day_or_outside_the_stated_home_matches(format):
    (block,) = blocks(format, 32)
    fewest, most = home_match_range(format.stages)
    # On neutral ground the hosts are so only in name, and the bounds leave them out.
    has_neutral = "neutral=True" in repr(format)
    for s in range(32):
        dates, home, away, *_ = np.transpose([match for some in block.all_matches for match in matches_of(some, s)])
        assert len({*zip(dates, home, strict=True), *zip(dates, away, strict=True)}) == 2 * len(dates)
        assert format.fewest_matches <= len(dates) <= format.matches
        counts = np.bincount(home, minlength=format.teams)
        assert fewest <= counts.min()
        assert has_neutral or counts.max() <= most


@pytest.mark.parametrize(
    ("name", "teams", "home_matches"),
    [
        ("1RR+(18:1RR)", 18, (17, 17)),
        ("1RR+(2RR/2RR)+(3RR)", 12, (27, 27)),
        ("2RR+(1RR/1RR)+(1RR/1RR)", 12, (16, 16)),
        ("1RR+(1RR)+(1RR)", 12, (16, 17)),
        ("1RR+(1RR/1RR)", 12, (5, 11)),
        ("8LP", 35, (4, 4)),
        ("4x2RR", 20, (4, 4)),
        ("8SW", 36, (3, 5)),
    ],
)
def test_home_matches_are_exact_where_they_are_certain(name, teams, home_matches):
    assert home_match_range(sized(read_format(name), teams).stages) == home_matches
    (block,) = blocks(name, 1024, teams=teams)
    hosts = np.vstack([some.sides[0] for some in block.all_matches])
    hosted = (hosts[:, None] == np.arange(teams)[:, None]).sum(axis=0)
    assert (hosted.min(), hosted.max()) == home_matches
