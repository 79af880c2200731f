"""The engine against what can be worked out exactly."""

from dataclasses import dataclass
from itertools import permutations, product

import numpy as np
import pytest
from scipy import special, stats

from leaguesweep.engine.fixtures import single_leg
from leaguesweep.engine.formats.format import Format, Group, Stage
from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.engine.models.strengths import Strengths
from leaguesweep.sweeps.spec.format_tables import FormatTable
from leaguesweep.sweeps.spec.named_formats import preset_names
from support import one_season
from support.seasons import assert_mean, blocks, per_season

INF = float("inf")
RATINGS = np.array([0.3, 0.1, -0.1, -0.3])


@dataclass(frozen=True)
class Fixed(Strengths):
    """The same four teams in the same seats, every season."""

    keys = property(lambda self: {})

    def ratings(self, luck):
        return np.broadcast_to(np.float32(RATINGS)[:, None], (2, *luck.shape)).copy()

    def merit(self, luck):
        return self.ratings(luck)[0]


FIXED = {"teams": 4, "alpha": INF, "intercept": 0.0, "home_advantage": 0.0, "strengths": Fixed()}


def poisson_chances(one, other):
    return (
        stats.skellam.sf(0, one, other),
        stats.skellam.pmf(0, one, other),
        stats.skellam.cdf(-1, one, other),
    )


def enumerate_round_robin(chances, head_to_head):
    """The exact means for four teams, one leg and 3-1-0."""
    pairs, totals = [match[1:] for match in single_leg(4)], {"kendall_tau": 0, "footrule": 0, "best_wins": 0}
    odds = [chances(RATINGS[home], RATINGS[away]) for home, away in pairs]
    for outcomes in product(range(3), repeat=6):
        earned = np.zeros((4, 4))
        for (home, away), outcome in zip(pairs, outcomes, strict=True):
            earned[home, away], earned[away, home] = (3, 1, 0)[outcome], (0, 1, 3)[outcome]
        points = earned.sum(axis=1)
        key = (100 * points + head_to_head * (earned * (points[:, None] == points)).sum(axis=1)).tolist()
        orders = [order for order in permutations(range(4)) if [key[t] for t in order] == sorted(key, reverse=True)]
        chance = np.prod([odd[outcome] for odd, outcome in zip(odds, outcomes, strict=True)]) / len(orders)
        for order in orders:
            measured = one_season.metrics(order, [0, 1, 2, 3])
            totals = {name: total + chance * measured[name] for name, total in totals.items()}
    return totals


@pytest.mark.parametrize("head_to_head", [False, True])
def test_four_teams_meet_the_enumeration(head_to_head):
    exact = enumerate_round_robin(lambda a, b: poisson_chances(np.exp(a - b), np.exp(b - a)), head_to_head)
    if not head_to_head:
        assert (exact["best_wins"], exact["kendall_tau"]) == pytest.approx((0.522339, 0.435328), abs=1e-6)
    played = blocks(
        "1RR" if head_to_head else Format("", (Stage((Group(pairing=RoundRobin()),), ()),)), 400_000, **FIXED
    )
    for name, value in exact.items():
        assert_mean(per_season(played, name), value)


def test_the_ordinal_model_meets_the_enumeration():
    def chances(a, b):
        home, away = special.expit(a - b + 0.345 - 0.582), special.expit(-(a - b + 0.345) - 0.582)
        return home, 1 - home - away, away

    played = blocks("1RR", 400_000, model="ordinal", teams=4, alpha=INF, strengths=Fixed())
    for name, value in enumerate_round_robin(chances, True).items():
        assert_mean(per_season(played, name), value)


@pytest.mark.parametrize("legs", [1, 2])
@pytest.mark.parametrize("level", ["extra_time", "penalties", "seed"])
def test_a_knockout_meets_its_closed_form(legs, level):
    home = np.exp(0.3)

    def as_seed(high, low):
        own, other = np.exp(RATINGS[high] - RATINGS[low]), np.exp(RATINGS[low] - RATINGS[high])
        win, draw, _ = poisson_chances(own * (home + legs - 1), other * (1 + home * (legs - 1)))
        late, still, _ = poisson_chances(own * home / 3, other / 3)
        return win + draw * {"seed": 1, "penalties": 0.5, "extra_time": late + still / 2}[level]

    def advances(one, other):
        """In a cup that is drawn by lot, each tie has its own draw for the seed's advantages."""
        return (as_seed(one, other) + 1 - as_seed(other, one)) / 2

    exact = advances(0, 3) * (advances(1, 2) * advances(0, 1) + (1 - advances(1, 2)) * advances(0, 2))
    cup = Format("", (Stage((Group(pairing=Knockout(Tie(legs, level), Tie(legs, level))),)),))
    assert_mean(per_season(blocks(cup, 200_000, **{**FIXED, "home_advantage": 0.3}), "best_wins"), exact)

    play_off = Format("", (Stage((Group(pairing=RoundRobin()),)), *cup.stages))
    played = blocks(play_off, 200_000, **{**FIXED, "home_advantage": 0.3})
    seeded_in_order = np.concatenate([(range(4) == block.table.before.order.T).all(axis=1) for block in played])
    exact = as_seed(0, 3) * (as_seed(1, 2) * as_seed(0, 1) + (1 - as_seed(1, 2)) * as_seed(0, 2))
    assert_mean(per_season(played, "best_wins")[seeded_in_order], exact)


@pytest.mark.parametrize("level", ["extra_time", "seed"])
def test_no_lot_carries_a_team_through_a_drawn_cup(level):
    cup = Format("", (Stage((Group(pairing=Knockout(Tie(1, level), Tie(1, level))),)),))
    played = blocks(cup, 16_000, teams=8, sigma=0.0, alpha=INF, home_advantage=1.0)
    for seat in np.hstack([block.places for block in played]):
        assert_mean(seat == 0, 1 / 8)


@pytest.mark.parametrize("name", ["1RR", "1/2*3RR+(1RR/1RR)", "KO", *preset_names()])
def test_equal_teams_finish_everywhere_equally_often(name):
    played = blocks(name, 8000, sigma=0.0, alpha=INF)
    places, truth = (np.hstack([getattr(block, key) for block in played]) for key in ("places", "true_places"))
    n = len(places)
    counts = np.bincount((truth * n + places).ravel(), minlength=n * n)
    # Each season gives a whole permutation, which leaves (n - 1)**2 degrees of freedom.
    assert stats.chi2.sf(stats.chisquare(counts).statistic * (n - 1) / n, (n - 1) ** 2) > 1e-4
    assert_mean(per_season(played, "kendall_tau"), 0)
    assert_mean(per_season(played, "best_wins"), 1 / n)


def test_without_home_advantage_no_seat_in_the_schedule_is_favoured():
    played = blocks("1RR+(1RR/1RR)", 32_000, teams=7, sigma=0.0, alpha=INF, home_advantage=0.0, intercept=-2.0)
    for seat in np.hstack([block.places for block in played]):
        assert_mean(seat, 3)


def test_a_round_robin_in_two_stages_is_as_true_as_in_one():
    one, other = (per_season(blocks(name, 32_000), "kendall_tau") for name in ("4RR", "2RR+(2RR)"))
    assert_mean(one - other, 0)


def test_sizes_that_the_notation_would_fill_in_change_nothing():
    (one,), (other,), (uneven,) = (blocks(f"2RR+({a}1RR/{b}1RR)", 256) for a, b in [("", ""), ("6:", "6:"), ("5:", "")])
    assert np.array_equal(one.places, other.places)
    assert not np.array_equal(one.places, uneven.places)


@pytest.mark.parametrize(
    ("notation", "split"),
    [
        ("1/2*2RR+(6:1RR/-)+(1RR)", {"groups": [{"size": 6, "legs": 1}, {"legs": 0}]}),
        ("1/2*2RR+(6:1RR/-)+(1RR)", {"places": [1, 6], "legs": 1}),
        ("1/2*2RR+(6:1RR/KO)+(1RR)", {"groups": [{"size": 6, "legs": 1}, {"knockout": True}]}),
    ],
)
def test_a_split_halves_the_points_of_teams_that_play_no_round_robin_too(notation, split):
    table = FormatTable(stages=[{"legs": 2}, {**split, "carry": 0.5}, {"legs": 1, "carry": 0.5}])
    (written,), (in_a_file,) = blocks(notation, 256), blocks(table.build("file"), 256)
    assert np.array_equal(written.places, in_a_file.places)
    first, second, _ = written.table.history
    assert np.array_equal(second.points[first.places >= 6], np.ceil(first.points[first.places >= 6] / 200) * 100)


@pytest.mark.parametrize(("drift_rounds", "rounds_worth"), [(None, 1), (11, 2)])
def test_drift_has_its_variance_correlation_and_truth(drift_rounds, rounds_worth):
    played = blocks("2RR", 6400, alpha=20.0, drift_rounds=drift_rounds)
    moved = np.concatenate([block.simulation.step * block.simulation.luck.dates.walks[21] for block in played], axis=-1)
    variance = rounds_worth * (21 / 22) / (19 * 18)  # the mean of 1 / w**2 is 1 / ((alpha - 1)(alpha - 2))
    assert_mean(moved[0].ravel() ** 2, variance)
    assert_mean(moved[1].ravel() ** 2, variance)
    assert_mean((moved[0] * moved[1]).ravel(), 0.45 * variance)
    simulation = played[0].simulation
    daily = simulation.teams.start.astype(float) + simulation.step * simulation.luck.dates.walks[:22]
    assert np.array_equal(
        np.argsort(np.argsort(-daily.sum(axis=1).mean(axis=0), axis=0), axis=0), simulation.true_places
    )


def test_a_pool_gives_each_size_its_strongest_clubs_with_their_own_drift():
    (small,), (large,) = (blocks("2RR", 1024, teams=n, pool=16, shared=12) for n in (12, 16))
    few, many = small.simulation.teams, large.simulation.teams
    for values in "strength", "drift":
        by_strength = [
            np.take_along_axis(getattr(s, values), np.argsort(-s.strength, axis=0), axis=0) for s in (few, many)
        ]
        assert np.array_equal(by_strength[0], by_strength[1][:12])
    assert stats.chisquare(np.bincount(few.strength.argmax(axis=0))).pvalue > 1e-4
    assert np.array_equal(per_season([small], "shared_kendall_tau"), per_season([small], "kendall_tau"))
    shared = np.argsort(-many.strength[:, 0])[:12]
    tau = stats.kendalltau(large.places[shared, 0], large.true_places[shared, 0]).statistic
    assert per_season([large], "shared_kendall_tau")[0] == pytest.approx(tau)


@pytest.mark.parametrize("engine", ["numba", "numpy"])
def test_equal_teams_that_never_drift_persist_wholly(engine):
    (block,) = blocks("1RR", 64, engine, sigma=0.0, alpha=INF)
    assert not block.pairs_reversed_by_drift().any()
