"""Dixon-Coles, the matrix, the shapes of strengths and the response to points, against their exact values."""

import math

import numpy as np
import pytest
from scipy import stats

from leaguesweep import study
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.kernels import kernels_of
from leaguesweep.engine.models.distributions import Distribution, Skewed
from leaguesweep.engine.models.match_models import DixonColes
from support.seasons import assert_fits, assert_mean, blocks, dixon_coles_chances, per_season

BEATS = {"A": [0.5, 0.70, 0.76], "B": [0.30, 0.5, 0.55], "C": [0.04, 0.25, 0.5]}
MATRIX = {"model": "matrix", "teams": {club: {"beats": row} for club, row in BEATS.items()}}


@pytest.mark.parametrize("engine", ["numba", "numpy"])
@pytest.mark.parametrize(
    ("home", "away", "t"), [(1.5, 1.1, -0.07), (1.5, 1.1, 0.2), (0.9, 1.4, -0.3), (3.0, 1.2, -0.9), (2.0, 1.5, 0.8)]
)
def test_dixon_coles_scores(engine, home, away, t):
    seasons = 4_000_000 if engine == "numba" else 400_000
    uniforms = np.random.default_rng(1).random((1, 2, seasons), np.float32)
    flat, sides = np.zeros((1, 2, 2, seasons), np.float32), np.uint8([[0], [1]])
    settings = math.log(away), math.log(home / away), t
    goals = kernels_of(engine).play_poisson(flat[0], flat[0, 0], flat, uniforms, *settings, np.int32([0]), *sides)
    counts = np.bincount(np.minimum(goals[:, 0], 6).T @ [7, 1], minlength=49)
    chances = dixon_coles_chances(home, away, t).ravel()
    assert counts[chances < 1e-12].sum() <= 2  # a uniform may fall in the rounding between two cuts
    assert_fits(counts[chances > 1e-12], chances[chances > 1e-12], [])


def test_without_dependence_or_skew_the_seasons_are_the_plain_ones():
    (plain,) = blocks("2RR+(4:KO)", 256)
    for keys in {"model": "dixon-coles", "dependence": 0}, {"shape": Skewed(0)}, {"shape": Distribution("normal")}:
        (same,) = blocks("2RR+(4:KO)", 256, **keys)
        assert np.array_equal(same.table.history[0].played.league.goals, plain.table.history[0].played.league.goals)
        assert np.array_equal(same.places, plain.places)


@pytest.mark.parametrize(("win", "response", "x"), [(2, 1, 1), (3, 1, 0), (2, 0.5, 0.5), (4, 1, -0.5)])
def test_the_response_to_points(win, response, x):
    keys = {"model": "dixon-coles", "sigma": 0, "alpha": math.inf, "points_response": response}
    played = blocks("2RR", 20_000, points=Points(100 * win), **keys)
    rates = np.exp(np.array([0.091 + 0.312, 0.091]) - 0.07 * x)
    assert_mean(per_season(played, "goals_per_match"), rates.sum())
    assert_mean(per_season(played, "draw_share"), np.trace(dixon_coles_chances(*rates, -0.07 - 0.1 * x, 20)))


def test_contests_share_matches_only_where_they_play_alike():
    together = study.compare("2RR", model="dixon-coles", points_response=1, win_points=[2, 3], seasons=500).cells
    for row in together.iter_rows(named=True):
        alone = study.compare("2RR", model="dixon-coles", points_response=1, win_points=row["win_points"], seasons=500)
        assert alone.cells["kendall_tau"].item() == row["kendall_tau"]
    assert DixonColes().under(Points(200)) == DixonColes() == DixonColes(points_response=0).under(Points())


@pytest.mark.parametrize("engine", ["numba", "numpy"])
def test_the_matrix_gives_its_chances_at_either_ground(engine):
    def result(one, other):
        def share(seasons):
            matches, columns = seasons.matches, np.arange(seasons.ranks.shape[1])
            host, guest = (seasons.true_ranks[side, columns] - 1 for side in (matches.home, matches.away))
            return ((host == one) & (guest == other) & (matches.home_goals > matches.away_goals)).any(axis=0)

        share.__name__ = f"won_{one}_{other}"
        return share

    pairs = [(one, other) for one in range(3) for other in range(3) if one != other]
    metrics = ["draw_share", *(result(*pair) for pair in pairs)]
    cell = study.compare("2RR", clubs=MATRIX, metrics=metrics, seasons=40_000, engine=engine).cells.row(0, named=True)
    for name, chance in [("draw_share", 0.4 / 3), *((f"won_{i}_{j}", [*BEATS.values()][i][j]) for i, j in pairs)]:
        assert abs(cell[name] - chance) < 4 * cell[f"{name}_se"]
    assert cell["alpha"] == math.inf


@pytest.mark.parametrize(
    ("shape", "exact"),
    [
        (Skewed(0.3), stats.lognorm(0.3)),
        (Distribution("uniform"), stats.uniform()),
        (Distribution("pareto(5)"), stats.pareto(5)),
        (Distribution("beta(a=2, b=5)"), stats.beta(2, 5)),
    ],
)
def test_strengths_follow_their_distribution_and_keep_their_order(shape, exact):
    plain, shaped = (
        np.concatenate([block.simulation.teams.start for block in blocks("KO", 64_000, teams=8, shape=own)], axis=2)
        for own in (None, shape)
    )
    for kind in 0, 1:
        assert stats.kstest(shaped[kind].ravel() / 0.3 * exact.std() + exact.mean(), exact.cdf).pvalue > 1e-3
        assert (np.diff(shaped[kind].ravel()[np.argsort(plain[kind].ravel())]) > -1e-6).all()


def test_a_pool_admits_the_strongest_after_the_skew():
    (whole,), (league,) = (blocks("1RR", 64, teams=teams, pool=10, shape=Skewed(1.5)) for teams in (10, 4))
    strongest, admitted = (np.sort(block.simulation.teams.strength, axis=0)[-4:] for block in (whole, league))
    assert np.array_equal(strongest, admitted)


def test_the_ordinal_model_without_draws_is_bradley_terry():
    elo = {"A": 1700, "B": 1500}
    clubs = {"teams": {club: (rating - 1600) * math.log(10) / 400 for club, rating in elo.items()}}
    cell = study.compare("1RR", clubs=clubs, model="ordinal", intercept=0, home_advantage=0, alpha=math.inf).cells
    assert abs(cell["best_wins"].item() - 1 / (1 + 10 ** (-200 / 400))) < 4 * cell["best_wins_se"].item()


def test_equal_clubs_are_said_to_be_ordered_by_lot(caplog):
    caplog.set_level("INFO")
    study.compare("1RR", clubs={"teams": {"A": 0.1, "B": 0.2, "C": 0.3}}, seasons=2)
    assert "Lots" not in caplog.text
    study.compare("1RR", clubs={"teams": {"A": 0.1, "B": 0.1, "C": 0.3}}, seasons=2)
    assert "Lots order them in the true ranking" in caplog.text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"dependence": -0.1}, "dependence: only the dixon-coles model has it"),
        ({"points_response": 1}, "points_response: only the dixon-coles model has it"),
        ({"strengths": "cauchy"}, "strengths: 'cauchy' has no finite variance"),
        ({"strengths": "pareto"}, r"strengths: .* Write pareto\(b\)"),
        ({"strengths": "unifrom"}, "Did you mean 'uniform'"),
        ({"strengths": "pareto(__import__('os'))"}, "strengths: cannot read"),
        ({"strengths": "uniform", "skew": 0.3}, "skew: it shapes the normal"),
        ({"model": "matrix"}, "takes its chances from a clubs file"),
        ({"clubs": MATRIX, "alpha": 20}, "alpha: the matrix model has no drift"),
        ({"clubs": MATRIX, "idle_defence": -0.2}, "no ratings for idle teams"),
        ({"clubs": MATRIX, "model": "ordinal"}, "has ratings for another model"),
        ({"clubs": {"teams": {"A": {"beats": [0, 0.7]}, "B": {"beats": [0.4, 0]}}}}, "A and B .* add up to 1.1"),
        ({"clubs": {"teams": {"A": {"beats": [0.7]}, "B": {"beats": [0.3, 0]}}}}, "A needs `beats`"),
    ],
)
def test_what_cannot_be_played_is_refused(keys, message):
    with pytest.raises(study.InputError, match=message):
        study.compare("2RR", **keys)
