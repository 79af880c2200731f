"""Every league that `calibrate` writes fits the real one, and scores that cannot be fitted are refused."""

import math
from contextlib import suppress
from dataclasses import astuple, replace

import numpy as np
import polars as pl
import pytest
from scipy import stats

from leaguesweep import study
from leaguesweep.analysis.ratings import moment_matching
from leaguesweep.analysis.ratings.calibration import Z, estimate_league
from leaguesweep.analysis.ratings.fitting import fit_season, poisson_dispersion
from leaguesweep.engine.models.distributions import Skewed
from support.matches import FOOTBALL_DATA, MATCHES, needs_matches
from support.seasons import blocks
from support.studies import simulated_seasons

FIXTURES = list(simulated_seasons(math.inf, 0, count=5, teams=12))


def scored(draw, sigma, seed=1):
    """Seasons of a sport with about 25 points a side, and `draw(random, means)` for its scores."""
    random = np.random.default_rng(seed)
    for season in FIXTURES:
        attack, defence = random.normal(0, sigma, (2, 12))
        gaps = [attack[season.home] - defence[season.away] + 0.1, attack[season.away] - defence[season.home]]
        yield replace(season, goals=draw(random, np.exp(3.2 + np.array(gaps))))


def poisson(random, means):
    return random.poisson(means)


def rugby(random, means):
    return 5 * random.poisson(means / 7) + 2 * random.poisson(means / 7)


def written(seasons, path):
    rows = [
        {"season": season.label, "home": f"T{home}", "away": f"T{away}", "score": f"{x}-{y}"}
        for season in seasons
        for home, away, x, y in zip(season.home, season.away, *season.goals, strict=True)
    ]
    pl.DataFrame(rows).write_csv(path)
    return path


def points_variance(season):
    earned = 3 * (season.goals > season.goals[::-1]) + (season.goals == season.goals[::-1])
    return np.bincount([*season.home, *season.away], earned.ravel()).var()


def assert_each_setting_has_the_real_spread(seasons):
    settings, teams = estimate_league(seasons, None, 0).settings, len(seasons[0].teams)
    assert len(settings) > 1
    for setting in settings:
        keys = {**setting}
        keys["shape"] = Skewed(keys.pop("skew"))
        simulated = np.hstack(
            [block.table.points / 100 for block in blocks("2RR", 4096, teams=teams, model="dixon-coles", **keys)]
        )
        error = simulated.var(axis=0).std() / len(seasons) ** 0.5
        assert abs(simulated.var(axis=0).mean() - np.mean([*map(points_variance, seasons)])) <= error, setting


def test_each_setting_of_a_close_league_has_its_spread_of_points():
    assert_each_setting_has_the_real_spread(list(scored(lambda random, means: random.poisson(means / 18), 0.15)))


@needs_matches
@pytest.mark.slow
def test_so_has_each_of_polands():
    first_stages = [
        replace(season, **{key: getattr(season, key)[..., :240] for key in ("days", "home", "away", "goals")})
        for season in study.Selection().read(FOOTBALL_DATA / "POL.csv")
        if len(season.home) >= 240
    ]
    assert_each_setting_has_the_real_spread(first_stages)


@pytest.mark.slow
def test_high_scores_are_recovered():
    # One 95% interval misses once in twenty by design, so the mean of several leagues is held to its own error.
    leagues = [estimate_league(list(scored(poisson, 0.08, seed)), None, 0).estimates for seed in range(1, 9)]
    for name, truth, width in ("intercept", 3.2, 0.1), ("sigma", 0.08, 0.05), ("home_advantage", 0.1, 0.05):
        value, low, high = np.mean([astuple(league[name]) for league in leagues], axis=0)
        assert abs(value - truth) <= 3 * (high - low) / (2 * Z) / len(leagues) ** 0.5
        assert high - low < width


def test_a_fit_that_has_not_converged_is_refused(monkeypatch):
    monkeypatch.setattr(moment_matching, "SETTLED", 0)
    with pytest.raises(study.InputError, match="does not converge"):
        estimate_league(FIXTURES, None, 0)


def test_scores_that_vary_far_more_than_poisson_counts_go_to_the_ordinal_model(tmp_path):
    path, last = written(scored(rugby, 0), tmp_path / "rugby.csv"), study.Selection("2004")
    for call in study.calibrate, study.fit:
        with pytest.raises(study.InputError, match=r"as much as Poisson counts.*--model ordinal"):
            call(path, selection=last)
    clubs = study.fit(path, model="ordinal", selection=last).clubs
    assert study.compare("2RR", clubs=clubs, seasons=2000).club_chances["title"].max() < 0.25


def test_equal_clubs_with_high_poisson_scores_get_no_runaway_favourite(tmp_path):
    path = written(scored(poisson, 0), tmp_path / "equal.csv")
    clubs = [study.fit(path, selection=study.Selection(season.label)).clubs for season in FIXTURES]
    assert np.mean([study.compare("2RR", clubs=c, seasons=1000).club_chances["title"].max() for c in clubs]) < 0.25


def test_a_smaller_excess_of_variance_is_allowed_for(tmp_path):
    def noisy(random, means):
        return random.negative_binomial(10, 10 / (10 + means / 6))  # about 4 goals, with 1.4 times the variance

    seasons = list(scored(noisy, 0))
    path, allowed = written(seasons, tmp_path / "noisy.csv"), 0
    for season in seasons:
        with suppress(study.InputError):
            ratings = study.fit(path, selection=study.Selection(season.label))
            naive = fit_season(ratings.fit.season, ratings.fit.method, None)
            allowed += np.abs(ratings.fit.ratings).sum() < 0.9 * np.abs(naive.ratings).sum()
    assert allowed >= 2


def test_the_ordinal_model_fits_a_sport_without_draws(tmp_path):
    (season, *_) = scored(lambda random, means: 2 * rugby(random, means) + [[1], [0]], 0.2)
    ratings = study.fit(written([season], tmp_path / "no-draws.csv"), model="ordinal")
    wins = np.bincount(np.where(season.outcomes == 0, season.home, season.away), minlength=12)
    assert ratings.summary["intercept"] == 0
    assert stats.spearmanr(ratings.teams["rating"], [wins[int(team[1:])] for team in ratings.teams["team"]])[0] > 0.95


@needs_matches
def test_no_real_football_season_is_taken_for_overdispersed():
    seasons = study.Selection().read(sorted(MATCHES.glob("open/big5/*")))
    assert len(seasons) == 125
    assert np.median([poisson_dispersion([season]) for season in seasons]) == 1
