import math

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

from leaguesweep.engine.formats.format import sized
from leaguesweep.engine.formats.notation import read_format
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.prospects import title_dates
from support.generators import formats
from support.seasons import blocks, per_season


def points_before(league, s, date):
    points = np.zeros(league.teams, int)
    for day, home, away, x, y in zip(league.dates, league.home, league.away, *league.goals[:, :, s], strict=True):
        if day < date:
            points[[home, away]] += (3, 0) if x > y else (0, 3) if x < y else (1, 1)
    return points


def test_a_round_robin_matches_the_arithmetic_of_a_newspaper():
    (block,) = blocks("2RR", 64, teams=8, sigma=0.6)
    league, expected = block.table.played.league, []
    for s in range(64):
        left = dead = 0
        for date in range(14):
            points, reach = points_before(league, s, date), 3 * (14 - date)
            best = [sum(other > own + reach for other in points) for own in points]
            worst = [sum(other + reach >= own for other in points) - 1 for own in points]
            idle = np.array(
                [all(w < line or b >= line for line in (1, 3, 6)) for b, w in zip(best, worst, strict=True)]
            )
            left += min(worst) == 0
            dead += (idle[league.home] & idle[league.away] & (league.dates == date)).sum()
        expected.append((left == 0, left, dead / 56))
    names = "title_open_last_round", "title_rounds_left", "dead_matches"
    measured = np.transpose([per_season([block], name) for name in names])
    np.testing.assert_allclose(measured, expected)
    assert measured.max(axis=0).all()


@pytest.mark.parametrize(("name", "share"), [("4RR+(1RR/1RR)", 1), ("1/2*4RR+(1RR/1RR)", 0.5)])
def test_a_title_won_before_the_split_allows_for_halving(name, share):
    (block,) = blocks(name, 256, teams=4, sigma=1.0)
    league, left = block.table.before.played.league, per_season([block], "title_rounds_left")
    for s in range(256):
        early = 0
        for date in range(12):
            second, first = np.sort(points_before(league, s, date))[-2:]
            early += math.ceil(first * share) > math.ceil((second + 3 * (12 - date)) * share) + 3
        assert max(left[s] - 1, 0) == early
    assert left.max() > 1


@settings(max_examples=200)
@given(formats())
def test_every_team_finishes_within_its_prospects(format):
    (block,) = blocks(format, 64, sigma=0.8)
    prospects = list(block.prospects)
    assert len(prospects) == format.rounds
    assert sum(len(day.dates) for prospect in prospects for day in prospect.matches) == format.matches
    for prospect in prospects:
        assert ((prospect.best <= block.places) & (block.places <= prospect.worst)).all()


def test_a_play_off_keeps_the_title_open_and_can_unseat_the_leader():
    played = blocks("2RR+(4:KO)", 256, sigma=1.0)
    assert per_season(played, "title_open_last_round").all()
    assert not per_season(played, "title_rounds_left").any()
    table = played[0].table
    assert np.array_equal(per_season(played, "leader_loses_title"), table.order[0] != table.before.order[0])
    assert not per_season(blocks("2RR", 32), "leader_loses_title").any()


@pytest.mark.parametrize(
    ("name", "for_the_title"),
    [
        ("2RR+(-/2:KO)", "2RR"),
        ("2RR+(1:-/2RR)", "2RR"),
        ("2RR+(4:1RR/8:3RR)", "2RR+(4:1RR/-)"),
        ("2RR+(4:KO/8:2RR)", "2RR+(4:KO)"),
        ("1RR+(4:1RR/8:2RR)+(2:1RR/-)+(-/4:KO)", "1RR+(4:1RR/-)+(2:1RR/-)"),
    ],
)
@pytest.mark.parametrize("metric", ["title_open_last_round", "title_rounds_left"])
def test_dates_that_cannot_affect_the_title_add_nothing_to_its_suspense(name, for_the_title, metric):
    one, other = (per_season(blocks(format, 8000, alpha=math.inf), metric) for format in (name, for_the_title))
    # Other dates bring other luck, so the two are compared as independent samples.
    assert abs(one.mean() - other.mean()) <= 4 * math.hypot(stats.sem(one), stats.sem(other))
    assert one.mean() > 0.3 or "KO/" in name


def test_a_lower_group_counts_where_it_can_still_give_the_champion():
    stages = sized(read_format("1RR+(4:1RR/8:1RR)+(2:-/4:KO/-)+(3:KO)"), 12).stages
    assert title_dates(stages) == set(range(11 + 7 + 2 + 2))


def test_dead_matches_go_by_every_line_that_is_played_for():
    played = blocks("2RR", 256, sigma=0.6)
    title, usual, spelled_out, every = (
        per_season(played, "dead_matches", Prizes(places=places))
        for places in [(1,), (), (1, 3, 10), tuple(range(1, 12))]
    )
    assert np.array_equal(usual, spelled_out)
    assert title.mean() > usual.mean() > every.mean()
