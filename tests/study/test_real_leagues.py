"""Tables of real seasons, calibration, and named clubs."""

import json
import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from leaguesweep import study
from leaguesweep.analysis.ratings.calibration import estimate_league
from leaguesweep.sweeps.loading import load_sweep
from support.commands import leaguesweep, run_here
from support.matches import FOOTBALL_DATA, MATCHES, TEAMS, made_up_rows, needs_matches
from support.studies import TRUTH, simulated_seasons


@pytest.fixture(scope="module")
def results_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("league") / "results.csv"
    pl.DataFrame(list(made_up_rows(6)), ["date", "home", "away", "hg", "ag"], orient="row").write_csv(path)
    return path


@needs_matches
@pytest.mark.parametrize(
    ("name", "file", "format"),
    [
        ("scotland_2016-17", "SC0_2016-17.csv", "scotland"),
        ("scotland_2024-25", "SC0_2024-25.csv", "scotland"),
        ("poland_2015-16", "POL.csv", "poland-2016"),
        ("austria_2018-19", "AUT.csv", "austria-2018"),
    ],
)
def test_the_reference_tables(name, file, format):
    expected = pl.read_csv(MATCHES / f"expected/standings/{name}.csv")
    deduct = dict(expected.select("team", "deduction").iter_rows())
    table = study.table(FOOTBALL_DATA / file, format, deduct=deduct, selection=study.Selection(name[-7:]))
    columns = "rank", "team", "played", "won", "drawn", "lost", "goals_for", "goals_against", "points"
    assert_frame_equal(table.select(columns), expected.select(columns), check_dtypes=False)


@needs_matches
def test_a_missing_deduction_that_changed_the_groups_is_refused():
    with pytest.raises(study.InputError, match="--deduct"):
        study.table(
            FOOTBALL_DATA / "POL.csv", "1/2*2RR+(1RR/1RR)", deduct={"Ruch": 5}, selection=study.Selection("2015")
        )


def test_a_table_names_the_rule_behind_each_tie_and_follows_a_final(tmp_path):
    scores = ["A,B,1-0", "C,D,5-0", "A,C,0-1", "B,D,4-0", "A,D,1-0", "B,C,2-0"]
    (tmp_path / "cup.csv").write_text("\n".join(["home,away,score", *scores]))
    rules = (
        'tie_breaks = ["head_to_head", "goal_difference"]\nstages = [{legs = 1}, {places = [1, 2], knockout = true}]'
    )
    (tmp_path / "cup.toml").write_text(rules)
    rows = json.loads(leaguesweep("table", "cup.csv", "--format", "cup.toml", "--json", cwd=tmp_path).stdout)
    assert [(row["team"], row["points"], row["settled_by"]) for row in rows] == [
        ("B", 6, "goal_difference"), ("C", 6, "goal_difference"), ("A", 6, "goal_difference"), ("D", 0, None),
    ]  # fmt: skip
    (tmp_path / "cup.csv").write_text("\n".join(["home,away,score", *scores, "B,C,0-1"]))
    assert study.table(tmp_path / "cup.csv", str(tmp_path / "cup.toml"))["team"].to_list() == ["C", "B", "A", "D"]


@pytest.mark.slow
def test_calibration_recovers_simulated_leagues():
    misses = 0
    for seed, alpha in enumerate([5, 20, math.inf]):
        found = estimate_league(list(simulated_seasons(alpha, seed)), None, 0).estimates
        misses += sum(not found[name].low <= value <= found[name].high for name, value in TRUTH.items())
        assert found["sigma"].high - found["sigma"].low < 0.1
        assert found["alpha"].low <= alpha
        assert (
            found["alpha"].high < 20 if alpha == 5 else (found["alpha"].value, found["alpha"].high) == (None, math.inf)
        )
    assert misses <= stats.binom.ppf(0.99, 12, 0.05)


def test_calibrate_writes_a_sweep_that_runs_and_keeps_an_existing_file(results_file, tmp_path):
    final = study.table(results_file, "2RR", selection=study.Selection("2016"))["team"]
    odds = "".join(f'2016/17;"{team}";{place}/2\n' for place, team in enumerate(final[::-1], 1))
    (tmp_path / "odds.csv").write_text(f"Season;Team;Odds\n{odds}")
    arguments = "calibrate", results_file, "--pool", 8, "--title-odds", "odds.csv", "--format", "2RR", "--json"
    assert json.loads(leaguesweep(*arguments, cwd=tmp_path).stdout)[-1]["estimate"] == pytest.approx(-1)
    worlds = [league.world for league in load_sweep(tmp_path / "league.toml").leagues]
    assert (worlds[-1].alpha, worlds[-1].teams, worlds[-1].keys["pool"]) == (math.inf, 6, 8)
    assert "exists already" in leaguesweep(*arguments, code=2, cwd=tmp_path).stderr


def test_typed_ratings_are_exact_unless_given_a_spread():
    teams = {name: 2 * rating for name, rating in zip("ABCD", (0.3, 0.1, -0.1, -0.3), strict=True)}
    sweep = {"clubs": {"teams": teams, "intercept": 0, "home_advantage": 0}, "alpha": math.inf}
    comparison = study.compare("1RR", **sweep)
    chances = comparison.club_chances
    assert chances["club"].to_list() == list("ABCD")
    assert chances["title"][0] == pytest.approx(comparison.cells["best_wins"].item())
    assert chances.select("title", "top", "relegation").sum().row(0) == pytest.approx((1, 3, 2))
    unsure = study.compare("1RR", **{**sweep, "clubs": {**sweep["clubs"], "spread": 0.3}}).club_chances
    assert unsure["title"][0] < chances["title"][0] - 10 * chances["title_se"][0]


def test_equal_named_clubs_are_shuffled_over_the_schedule():
    clubs = {"teams": dict.fromkeys("ABCD", 0), "home_advantage": 1.5}
    titles = study.compare("1RR", clubs=clubs, alpha=math.inf).club_chances["title"].to_numpy()
    assert stats.chisquare(titles * 100_000).pvalue > 1e-4


def test_fitted_clubs_are_drawn_from_the_posterior_and_reach_the_report(results_file, tmp_path):
    ratings = study.fit(results_file, selection=study.Selection("2016"))
    ratings.save(tmp_path / "fitted.toml")
    (tmp_path / "sweep.toml").write_text('seasons = 500\n[grid]\nclubs = "fitted.toml"\nformat = ["2RR", "2RR+(2:KO)"]')
    clubs = load_sweep(tmp_path / "sweep.toml").leagues[0].world.strengths
    np.testing.assert_allclose(clubs.factor @ clubs.factor.T, ratings.fit.covariance, atol=2e-7)
    results = run_here(load_sweep(tmp_path / "sweep.toml").file.model_dump(exclude_none=True), tmp_path / "out")
    (tmp_path / "fitted.toml").unlink()
    assert set(study.analyze(results.location.uri).table("club_chances")["club"]) == set(TEAMS)
    assert "M&#39;gladbach" in (tmp_path / "out/report.html").read_text()
    with pytest.raises(study.InputError, match="ratings for another model"):
        study.compare("2RR", clubs=ratings.clubs, model="ordinal")
