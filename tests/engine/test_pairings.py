"""Every pairing is held to its rules."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from leaguesweep import study
from leaguesweep.engine.formats.format import Format, Group, Stage, sized
from leaguesweep.engine.formats.league_phase import LeaguePhase
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.formats.parallel_groups import ParallelGroups
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.swiss import Swiss, most_rounds
from leaguesweep.engine.models.strengths import NamedClubs
from leaguesweep.sweeps.spec.format_tables import FormatTable, table_of
from leaguesweep.sweeps.spec.named_formats import find_format
from leaguesweep.sweeps.spec.schema import checked
from support.generators import formats, pairings
from support.same_luck import matches_of
from support.seasons import assert_mean, blocks, per_season


def format_of(*stages, **keys):
    return checked(FormatTable, {"stages": list(stages), **keys}).build("own")


def alone(pairing, teams):
    return Format("own", (Stage((Group(teams, pairing),)),))


def rounds_of(block, s, stage=-1):
    """A knockout's matches (host, guest), by date."""
    by_date = {}
    for some in block.table.history[stage].played.knockout:
        for date, home, away, *_ in matches_of(some, s):
            by_date.setdefault(date, []).append((home, away))
    return [by_date[date] for date in sorted(by_date)]


@settings(max_examples=60)
@given(st.integers(3, 40).flatmap(lambda size: st.tuples(st.just(size), pairings("phase", size))))
def test_a_league_phase_has_different_opponents_and_hosts_and_visits_every_pot_alike(size_and_phase):
    size, phase = size_and_phase
    schedule, pot = phase.schedule(size), size // phase.pots
    pairs = [*zip(schedule.home.tolist(), schedule.away.tolist(), strict=True)]
    assert len({*map(frozenset, pairs)}) == len(pairs) == phase.matches(size)
    hosted, visited = (
        Counter((team, rival // pot) for team, rival in (pair[::side] for pair in pairs)) for side in (1, -1)
    )
    assert [*(hosted + visited).values()] == [phase.opponents // phase.pots] * size * phase.pots
    assert max(((hosted - visited) + (visited - hosted)).values(), default=0) == phase.opponents // phase.pots % 2
    assert set(np.bincount(schedule.home)) == {phase.opponents // 2}
    assert schedule.dates.max() + 1 == phase.opponents + size % 2
    assert len({(date, team) for date, pair in zip(schedule.dates, pairs, strict=True) for team in pair}) == 2 * len(
        pairs
    )


def test_the_largest_league_phases_find_their_rounds():
    for size, opponents in (128, 40), (41, 40), (128, 2):
        assert len(LeaguePhase(opponents).schedule(size).dates) == size * opponents // 2


@settings(max_examples=40)
@given(st.integers(2, 22), st.integers(0, 2**32))
def test_swiss_rounds_have_no_rematch_and_one_bye_at_most_even_at_the_limit(size, seed):
    swiss = Swiss(most_rounds(size))
    (block,) = blocks(alone(swiss, size), 512, seed=seed, sigma=1.0)
    league = block.table.played.league
    pairs = np.sort(np.minimum(*league.sides).astype(int) * size + np.maximum(*league.sides), axis=0)
    assert np.diff(pairs, axis=0).all()
    assert (league.points(Points(1, 1, 1)) == swiss.length).all()
    assert not size % 2 or league.bye_counts.max() == 1
    fewest, most = swiss.home_matches(size, False)
    hosted = (league.home[:, None] == np.arange(size)[:, None]).sum(axis=0)
    assert fewest <= hosted.min() <= hosted.max() <= most


def test_swiss_rounds_pair_from_the_top_and_give_the_bye_to_the_last():
    (block,) = blocks("2SW", 256, teams=15, model="ordinal", intercept=0.0)
    league = block.table.played.league
    first, second = league.on(0), league.on(1)
    points, seasons = first.points(Points(1, 0, 0)), np.arange(256)
    assert not points[second.byes[0][1], seasons].any()
    assert np.array_equal(points[second.home, seasons], points[second.away, seasons])
    assert np.mean(np.abs(league.home_surplus.sum(axis=1)) == 2) < 0.2


def test_a_later_swiss_stage_pairs_by_the_points_carried():
    (block,) = blocks("2RR+(8:1SW)", 64)
    league, before = block.table.played.league, block.table.before
    for s in range(64):
        pairs = sorted(sorted(before.points[[home, away], s]) for _, home, away, *_ in matches_of(league, s))
        assert sum(pairs, []) == sorted(before.points[before.order[:8, s], s])  # noqa: RUF017


@pytest.mark.parametrize("name", ["champions-league-2024", "world-cup-2026"])
def test_pots_follow_the_seeding_list_and_are_shuffled(name):
    (block,) = blocks(name, 1024, seeding=1.0)
    seeding, pot = block.simulation.seeding, block.teams // 4
    assert (seeding // pot == np.arange(block.teams)[:, None] // pot).all()
    assert np.array_equal(seeding, np.argsort(np.argsort(-block.simulation.teams.strength, axis=0), axis=0))
    assert stats.chisquare(np.bincount(seeding[1])).pvalue > 1e-4


@pytest.mark.parametrize("seeding", [0.0, 0.5, None])
def test_the_seeding_list_correlates_with_strength_as_asked(seeding):
    played = blocks(format_of({"knockout": {"draw": "seeded"}}), 576, teams=128, seeding=seeding)
    scores = stats.norm.ppf((127.5 - np.hstack([block.simulation.seeding for block in played])) / 128)
    found = stats.pearsonr(scores, np.hstack([block.simulation.teams.strength for block in played])).statistic
    # Ranks stand in for the list's scores, which lowers the correlation by under 1% at this size.
    wanted, error = 0.8 if seeding is None else seeding, 4 * stats.sem(found)
    assert 0.99 * wanted - error < found.mean() < wanted + error


def test_a_draw_keeps_the_teams_and_their_luck():
    (plain,), (seated,) = (blocks(format, 64, pool=40, shared=20, teams=32) for format in ("7SW", "world-cup-2022"))
    assert np.array_equal(
        np.sort(plain.simulation.mean_strength, axis=0), np.sort(seated.simulation.mean_strength, axis=0)
    )
    ranks = [np.take_along_axis(block.true_places, block.shared_clubs, axis=0) for block in (plain, seated)]
    assert np.array_equal(*ranks)


@pytest.mark.parametrize("knockout", [{"draw": "seeded"}, {}])
def test_the_seeding_list_breaks_no_tie_unless_the_format_says_so(knockout):
    def losers_in_seeded_order(**keys):
        (block,) = blocks(format_of({"knockout": knockout}, **keys), 1024, teams=4)
        third, fourth = np.take_along_axis(block.simulation.seeding, block.table.order[2:], axis=0)
        return third < fourth

    assert_mean(losers_in_seeded_order(), 0.5)
    assert losers_in_seeded_order(tie_breaks="seed").all()


def test_named_clubs_are_seeded_by_their_own_seeds_and_then_by_rating():
    cup = {"stages": {"knockout": {"draw": "seeded", "level": "seed"}}}
    draws = [0.0] * 4  # every match is level, so the higher seed wins
    clubs = {"teams": {name: {"beats": draws} for name in "ABCD"}}
    assert study.compare(cup, clubs=clubs, seasons=64).club_chances.filter(title=1)["club"].item() == "A"
    clubs["teams"]["C"]["seed"] = 1
    assert study.compare(cup, clubs=clubs, seasons=64).club_chances.filter(title=1)["club"].item() == "C"
    assert study.compare(cup, clubs=clubs, seasons=64, seeding=0).club_chances["title"].max() < 0.6


@pytest.mark.parametrize("name", ["8x1RR+(16:KO)", "world-cup-2022"])
def test_winners_meet_runners_up_and_group_mates_only_in_the_last_round(name):
    (block,) = blocks(name, 64, teams=32)
    for s in range(64):
        first, *middle, _ = rounds_of(block, s)
        assert all(block.first_stage_places[home, s] < 8 <= block.first_stage_places[away, s] for home, away in first)
        assert all(home % 8 != away % 8 for round in (first, *middle) for home, away in round)


def test_the_champions_league_draws_within_pairs_of_places():
    (block,) = blocks("champions-league-2024", 256)
    seen = set()
    for s in range(256):
        place, rounds = block.first_stage_places[:, s], rounds_of(block, s)
        assert all(place[high] // 2 + place[low] // 2 == 15 and place[high] < 16 for high, low in rounds[1])
        assert all(
            abs(place[high] // 2 + place[low] // 2 - 7) in (0, 2 * (place[high] // 2) + 1) for high, low in rounds[3]
        )
        assert not any(place[high] // 2 == place[low] // 2 for round in rounds[:-1] for high, low in round)
        seen |= {(place[high], place[low]) for high, low in rounds[1]}
    assert len(seen) == 16


def test_a_bye_is_no_venue():
    (block,) = blocks("8SW", 1024, teams=35)
    assert np.abs(block.table.played.league.home_surplus.sum(axis=1)).max() == 2


@pytest.mark.parametrize(("groups", "size", "across"), [(2, 15, 30), (2, 16, 32), (2, 15, 16), (3, 4, 16), (4, 3, 18)])
def test_conferences_meet_again_at_the_other_ground(groups, size, across):
    schedule = ParallelGroups(groups, RoundRobin(2), across=across).schedule(groups * size)
    assert len({*zip(schedule.home, schedule.away, strict=True)}) == len(schedule.home)
    assert set(np.bincount(schedule.home)) == set(np.bincount(schedule.away)) == {size - 1 + across // 2}


@pytest.mark.parametrize(
    ("stage", "matches", "home_matches"),
    [
        ({"knockout": {"rounds": [{"legs": 2}, {"legs": 2}], "final_legs": 1}}, 5, (1, 2)),
        ({"knockout": {"rounds": [{"best_of": 3}, {"best_of": 5}]}}, 11, (1, 5)),
        ({"knockout": {"final_neutral": False}, "neutral": True}, 3, (0, 1)),
        ({"pairing": "2KO", "neutral": True}, 6, (0, 0)),
    ],
)
def test_the_more_particular_key_holds(stage, matches, home_matches):
    explained = study.explain({"stages": stage}, 4)
    assert (explained.matches, explained.home_matches) == (matches, home_matches)


def test_an_open_draw_pairs_anyone_with_anyone():
    (block,) = blocks(format_of({"legs": 1}, {"places": [1, 4], "knockout": {"draw": "lots"}}), 1024)
    semi_finals = [(block.first_stage_places[[*pair], s]) for s in range(1024) for pair in rounds_of(block, s)[0]]
    counts = Counter(tuple(pair) for pair in semi_finals if 0 in pair)
    assert len(counts) == 6
    assert_mean([np.less(*block.first_stage_places[[*rounds_of(block, s)[1][0]], s]) for s in range(1024)], 0.5)
    assert stats.chisquare([*counts.values()]).pvalue > 1e-4


@pytest.mark.parametrize("size", [2, 3, 5, 8, 13])
def test_in_double_elimination_all_but_the_champion_lose_twice(size):
    (block,) = blocks("DE", 64, teams=size, model="ordinal", intercept=0.0)
    for s in range(64):
        matches = [match for some in block.all_matches for match in matches_of(some, s)]
        defeats = Counter(away if x else home for _, home, away, x, _ in matches)
        assert [defeats[team] for team in block.table.order[1:, s]] == [2] * (size - 1)
    assert set(per_season([block], "mean_matches")) == {2 * size - 2, 2 * size - 1}


def test_written_ties_may_give_a_loser_a_second_chance():
    page = {"rounds": [{"ties": ["1-2", "3-4"]}, {"ties": ["L1-W2"]}, {"ties": ["W1-W3"]}]}
    (block,) = blocks(format_of({"legs": 1}, {"places": [1, 4], "knockout": page}), 512)
    assert set(block.places[block.first_stage_places == 0]) == {0, 1, 2}
    assert set(block.places[block.first_stage_places == 3]) == {0, 1, 2, 3}


@pytest.mark.parametrize(("name", "matches"), [("KO", 1), ("BO3", 2.5), ("BO7", 93 / 16)])
def test_without_goals_a_level_match_goes_to_a_coin(name, matches):
    played = blocks(name, 8192, teams=2, model="ordinal", intercept=10.0, sigma=1.0)
    assert_mean(per_season(played, "best_wins"), 0.5)
    counts = per_season(played, "mean_matches")
    assert abs(counts.mean() - matches) <= 4 * stats.sem(counts)
    assert per_season(played, "draw_share").mean() > 0.99


def test_on_neutral_ground_neither_side_has_the_advantage():
    (block,) = blocks(format_of({"legs": 4, "neutral": True}), 1024, sigma=0.0, alpha=math.inf)
    for goals in block.table.played.league.goals:
        assert_mean(goals.ravel(), math.exp(0.091 + 0.312 / 2))


def test_a_users_model_is_fair_on_neutral_ground():
    def hosts_win(home, away):
        return home.luck > 0, away.luck < 0

    def points_spread(seasons):
        return seasons.points.var(axis=0)

    cells = study.compare(
        {"stages": {"legs": 2, "neutral": True}}, model=hosts_win, metrics=points_spread, teams=2
    ).cells
    assert abs(cells["points_spread"].item() - 4.5) < 4 * cells["points_spread_se"].item()


def test_a_users_metric_counts_only_the_matches_played():
    def level_matches(seasons):
        return (seasons.matches.home_goals == seasons.matches.away_goals).mean(axis=0)

    cells = study.compare("BO5", metrics=[level_matches, "draw_share"], seasons=500).cells
    assert cells["level_matches"].item() == pytest.approx(cells["draw_share"].item())


EVERY_KIND = [
    *(find_format(name, {}, None)[0] for name in ("world-cup-2026", "champions-league-2023", "champions-league-2024")),
    format_of({"pairing": "2x1RR", "across": 3}, teams=8),
    format_of({"pairing": "3x1RR", "pots": 2}, {"pairing": "2LP"}, teams=11),
    format_of({"pairing": "3SW"}, {"places": [1, 4], "pairing": "BO3"}, teams=7),
    format_of({"knockout": {"double_elimination": True, "draw": "seeded"}}, teams=6),
    format_of({"knockout": {"placement": True}}, teams=6),
]


@pytest.mark.parametrize("format", EVERY_KIND)
def test_equal_teams_finish_everywhere_equally_often(format):
    size = format.teams
    clubs = NamedClubs.of("equal", tuple(map(str, range(size))), np.zeros((2, size)), np.zeros((2 * size, 2 * size)))
    played, counts = blocks(format, 4096, strengths=clubs, alpha=math.inf), np.zeros((2, size, size))
    for block in played:
        np.add.at(counts[0], (block.club_identities, block.places), 1)
        np.add.at(counts[1], (block.true_places, block.places), 1)
    # Every row and every column has the same sum.
    statistics = ((counts - counts.mean()) ** 2).sum(axis=(1, 2)) / counts.mean() * (size - 1) / size
    assert stats.chi2.sf(statistics, (size - 1) ** 2).min() > 1e-4


@settings(max_examples=200)
@given(formats())
def test_a_format_written_as_a_file_reads_back_the_same(format):
    again = sized(checked(FormatTable, table_of(format)).build(format.name), format.teams)
    assert again == format
