import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import optimize, special, stats

from leaguesweep import study
from leaguesweep.analysis.ratings.fitting import Fits, Method, fit_season
from leaguesweep.analysis.ratings.forecasts import WalkForward, scores, tune
from leaguesweep.analysis.ratings.likelihoods import OrdinalLikelihood, PoissonLikelihood
from leaguesweep.study.backtest import free_ratings
from support.commands import leaguesweep
from support.matches import FOOTBALL_DATA, MATCHES, needs_matches
from support.seasons import dixon_coles_chances
from support.studies import simulated_seasons

SEASON = next(simulated_seasons(20, 0, teams=8))
FILES = {
    "D1": ("D1_2016-17.csv", "D1_2015-16.csv"),
    "POL": ("POL.csv", "POL.csv"),
    "SC0": ("SC0_2016-17.csv", "SC0_2015-16.csv"),
}
LATEST = study.Selection("2016/17")


def log_likelihood(parameters, ordinal):
    """Straight from the definitions."""
    (c, h), ratings, i, j = parameters[:2], parameters[2:].reshape(-1, 8), SEASON.home, SEASON.away
    if not ordinal:
        a, d = ratings
        return stats.poisson.logpmf(SEASON.goals, np.exp([c + h + a[i] - d[j], c + a[j] - d[i]])).sum()
    x = ratings[0, i] - ratings[0, j] + h
    home, away = 1 / (1 + np.exp(c - x)), 1 - special.expit(c + x)
    return np.log(np.choose(SEASON.outcomes, [home, 1 - home - away, away])).sum()


@pytest.mark.parametrize("ordinal", [False, True])
def test_the_derivatives_are_exact(ordinal):
    likelihood, used = (OrdinalLikelihood if ordinal else PoissonLikelihood)(SEASON), np.ones((1, 56))
    point = np.random.default_rng(0).uniform(0.1, 0.6, likelihood.size)
    (gradient,), (hessian,) = likelihood.derivatives(point[None], used)
    np.testing.assert_allclose(gradient, optimize.approx_fprime(point, log_likelihood, 1e-7, ordinal), atol=1e-4)
    numeric = optimize.approx_fprime(point, lambda x: likelihood.derivatives(x[None], used)[0][0], 1e-7)
    np.testing.assert_allclose(-hessian, numeric, atol=1e-4)


def test_the_fit_maximises_the_penalised_likelihood():
    def loss(x):
        a, d = x[2:].reshape(2, 8)
        return 9 / (1 - 0.45**2) * ((a @ a + d @ d) / 2 - 0.45 * a @ d) - log_likelihood(x, False)

    fit = fit_season(SEASON, Method("correlated-poisson", 0.45), 9)
    np.testing.assert_allclose(
        [fit.intercept, fit.home_advantage, *fit.ratings.ravel()], optimize.minimize(loss, np.zeros(18)).x, atol=1e-4
    )


def test_tuning_recovers_sigma():
    sigmas = [tune(season, Method("correlated-poisson", 0.45)) ** -0.5 for season in simulated_seasons(np.inf, 1, 12)]
    assert abs(np.mean(sigmas) - 0.25) < 3 * stats.sem(sigmas)


def test_a_team_that_never_scored_is_rated_only_with_a_penalty():
    season = replace(SEASON, goals=SEASON.goals * [SEASON.home != 3, SEASON.away != 3])
    assert fit_season(season, Method("poisson"), 10).ratings[0].argmin() == 3
    with pytest.raises(study.InputError, match="no limit to the rating of 3"):
        fit_season(season, Method("poisson"), 0)
    with pytest.raises(study.InputError, match="no away goal"):
        fit_season(replace(SEASON, goals=SEASON.goals * [[1], [0]]), Method("poisson"), 10)


@pytest.mark.parametrize("model", ["poisson", "ordinal"])
def test_a_forecast_never_sees_its_own_round_or_a_later_one(model):
    later = replace(SEASON, goals=np.where(np.arange(56) >= 40, SEASON.goals[::-1] + 1, SEASON.goals))
    (walk, one), (_, other) = (
        (w := WalkForward.of(season, Method(model)), w.forecast(None)) for season in (SEASON, later)
    )
    assert walk.tested[0] == 24
    np.testing.assert_allclose(one[walk.tested < 44], other[walk.tested < 44], atol=1e-8)
    assert not np.allclose(one[-1], other[-1], atol=1e-3)


def test_scores_by_hand():
    found = {name: value[0] for name, value in scores(np.array([[0.5, 0.3, 0.2]]), np.array([1])).items()}
    assert found == pytest.approx({"logloss": -np.log(0.3), "accuracy": 0, "rps": (0.25 + 0.04) / 2, "brier": 0.78})


@needs_matches
def test_the_reference_fits():
    ratings = pl.read_csv(MATCHES / "expected/ratings_2016-17.csv")
    for row in pl.read_csv(MATCHES / "expected/fits_2016-17.csv").iter_rows(named=True):
        model, path = row["model"].replace("correlated", "correlated-poisson"), FOOTBALL_DATA / FILES[row["league"]][0]
        fitted = study.fit(path, model=model, lambda_=row["lambda"], paper=True, selection=LATEST)
        assert (fitted.fit.intercept, fitted.fit.home_advantage) == pytest.approx((row["c"], row["h"]), abs=1e-4)
        expected = ratings.filter(league=row["league"], model=row["model"]).select("team", "rating")
        assert_frame_equal(fitted.teams[["team", "rating"]], expected, check_row_order=False, abs_tol=1e-4)


@needs_matches
@pytest.mark.parametrize(
    ("league", "lambda_", "ours", "bookmakers"),
    [
        ("D1", 14.5, (1.010, 0.494), (1.000, 0.533)),
        ("POL", 27.5, (1.023, 0.517), (0.980, 0.534)),
        ("SC0", 13, (0.944, 0.559), (0.912, 0.559)),
    ],
)
def test_the_published_backtests(league, lambda_, ours, bookmakers):
    tested, earlier = (FOOTBALL_DATA / name for name in FILES[league])
    first, *_, last = study.backtest(tested, tune_on=earlier, paper=True, selection=LATEST).models.to_dicts()
    assert first["lambda"] == pytest.approx(lambda_, abs=1.5)
    for row, (logloss, accuracy) in (first, ours), (last, bookmakers):
        assert row["logloss"] == pytest.approx(logloss, abs=0.001)
        assert abs(round(row["accuracy"] * row["matches"]) - round(accuracy * row["matches"])) <= 1


@pytest.mark.slow
@needs_matches
def test_many_seasons_meet_the_reference_walk_forward(tmp_path):
    files = sorted(MATCHES.glob("open/big5/[DE]*_199[3-5]-*.csv"))
    output = leaguesweep("backtest", *files, "--paper", "--json", "--out", tmp_path / "plots.html").stdout
    reference = pl.read_csv(MATCHES / "expected/big5_walk_forward.csv", infer_schema_length=None)
    reference = reference.filter(pl.col("league").is_in(["D1", "E0"]), pl.col("tested_on") < "1996")
    plain = reference.filter(rho=0)["test_logloss"]
    shares = {rho: (rows["test_logloss"] < plain).mean() for (rho,), rows in reference.group_by("rho") if rho}
    assert {row["rho"]: row["share"] for row in json.loads(output)[0]["by_rho"]} == shares
    assert "Does correlation help?" in (tmp_path / "plots.html").read_text()


@needs_matches
def test_attack_and_defence_correlate_as_published():
    seasons = study.Selection().read([path for path in MATCHES.glob("open/big5/*") if "2017-18" not in path.name])
    assert (len(seasons), sum(len(season.home) for season in seasons)) == (120, 42_968)
    assert free_ratings(seasons).select(pl.corr("attack", "defence")).item() == pytest.approx(0.467, abs=0.0005)


@needs_matches
def test_lambda_is_never_tuned_on_the_scored_season():
    with pytest.raises(study.InputError, match="holds the matches that are being scored"):
        study.backtest(FOOTBALL_DATA / "D1_2016-17.csv", tune_on=MATCHES / "open/openfootball/de.1_2016-17.json")


def test_dixon_coles_is_at_the_maximum_of_its_likelihood():
    season = next(simulated_seasons(20, 3, 1, teams=8))
    fit = fit_season(season, Method("dixon-coles", 0.45), 5.0)
    x, y = season.goals

    def loss(values):
        (c, h, t), (a, d) = values[:3], values[3:].reshape(2, -1)
        home, away = np.exp(c + h + a[season.home] - d[season.away]), np.exp(c + a[season.away] - d[season.home])
        factor = np.select(
            [x + y == 0, (x == 0) & (y == 1), (x == 1) & (y == 0), x * y == 1],
            [1 - home * away * t, 1 + home * t, 1 + away * t, 1 - t],
            1,
        )
        penalty = 5 / (1 - 0.45**2) * ((a @ a + d @ d) / 2 - 0.45 * a @ d)
        return (
            penalty
            - (stats.poisson.logpmf(x, home) + stats.poisson.logpmf(y, away) + np.log(np.maximum(factor, 1e-9))).sum()
        )

    ours = [fit.intercept, fit.home_advantage, fit.dependence[0], *fit.ratings.ravel()]
    np.testing.assert_allclose(ours, optimize.minimize(loss, np.zeros(19)).x, atol=1e-4)


def test_dixon_coles_forecasts_are_sums_over_its_scores():
    season = next(simulated_seasons(20, 3, 1, teams=8))
    fits = Fits.of(season, Method("dixon-coles", 0.45))
    parameters, _ = fits.solve(np.array([5.0]))
    predictors = fits.likelihood.predictors(parameters)
    scores = dixon_coles_chances(
        *np.exp(predictors[0, :, 0]), fits.likelihood.dependence(predictors, fits.used)[0][0], 30
    )
    expected = np.tril(scores, -1).sum(), np.trace(scores), np.triu(scores, 1).sum()
    assert fits.likelihood.chances(parameters, fits.used, [0], [0])[0] == pytest.approx(expected)


@needs_matches
def test_real_seasons_have_the_default_dependence():
    seasons = [s for s in study.Selection().read(sorted(MATCHES.glob("open/big5/*"))) if s.label >= "1995"]
    found = np.array([fit_season(season, Method("dixon-coles", 0.45), 15.0).dependence for season in seasons])
    mean, error = np.average(found[:, 0], weights=found[:, 1] ** -2), (found[:, 1] ** -2).sum() ** -0.5
    assert abs(mean + 0.07) < 2 * error < 0.02
