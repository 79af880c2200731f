"""A forecast starts from the real table, plays just what is left, and knows nothing of later results."""

import datetime
import json
import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from leaguesweep import study
from leaguesweep.analysis.matches.pyramid import Pyramid
from leaguesweep.analysis.ratings.fitting import Method
from leaguesweep.analysis.ratings.history import fit_history
from support.commands import leaguesweep
from support.matches import FOOTBALL_DATA, HEADER, MATCHES, invented_scotland, needs_matches, scottish_files, text_of

ROWS = {(tier, year): rows for tier, year, rows in invented_scotland()}
LAST = ROWS[1, 2023]


def frame(rows):
    return pl.DataFrame(rows, HEADER, orient="row", infer_schema_length=None)


def unplayed(rows):
    return [(*row[:3], None, None) for row in rows]


def forecast(rows, format="scotland", seasons=2000, **keys):
    return study.forecast(frame(rows), format, seasons=seasons, **keys)


def by_team(rows, column):
    return dict(rows.select("team", column).iter_rows())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return scottish_files(tmp_path_factory.mktemp("scotland"))


def test_a_finished_season_gives_certainties():
    found, table = forecast(LAST, deduct={"Celtic": 2}), study.table(frame(LAST), "scotland", deduct={"Celtic": 2})
    assert found.notes == ["Deducted: 2 points from Celtic."]
    assert found.clubs["places"].to_list() == np.eye(12).tolist()
    assert found.clubs.select("team", "expected_points").rows() == table.select("team", "points").rows()
    assert not found.clubs.select("^.*_se$").explode("places_se").to_numpy().any()


@pytest.mark.parametrize("played", [6, 100, 197, 198, 210])
def test_every_club_plays_its_38_matches_whatever_is_left(played):
    """With two points a win, every match hands out two."""
    rules = {"tie_breaks": ["goal_difference", "goals"], "stages": [{"legs": 3}, {"groups": [6, 6], "legs": 1}]}
    found = forecast(LAST[:played], rules, win_points=2 if played < 200 else 3).clubs
    if played < 200:
        assert found["expected_points"].sum() == pytest.approx(2 * 228)
    if played >= 198:
        assert not np.array(found.head(6)["places"].to_list())[:, 6:].any()
    assert ((found["points_high"] - found["points"]) <= 3 * (38 - found["played"])).all()
    assert np.allclose(np.sum(found["places"].to_list(), axis=0), 1)


def test_the_last_match_has_the_chances_of_the_posterior():
    (season,), (_, host, guest, *_) = study.Selection().read(frame(LAST[:-1])), LAST[-1]
    fit = fit_history(Pyramid.of([season]), Method("correlated-poisson", 0.7), None).centred_on(season.teams)
    ratings, covariance = fit.of_teams([host, guest])
    a, b, d, e = np.random.default_rng(0).multivariate_normal(ratings.ravel(), covariance, 200_000).T
    rates = np.exp(fit.intercept + np.array([fit.home_advantage + a - e, b - d]))
    exact = np.mean(3 * stats.skellam.sf(0, *rates) + stats.skellam.pmf(0, *rates))
    club = forecast(LAST[:-1], seasons=200_000).clubs.filter(team=host).row(0, named=True)
    assert abs(club["expected_points"] - club["points"] - exact) < 4 * club["expected_points_se"]


def test_as_of_knows_no_later_result(files):
    day = ROWS[1, 2022][99][0]
    known = [row for row in ROWS[1, 2022] if row[0] <= day]
    cut = study.forecast(files.values(), "scotland", as_of=day, seasons=2000)
    other = [row for row in ROWS[2, 2022] if row[0] <= day]
    then = [files[1, 2021], files[2, 2021], frame(known + unplayed(ROWS[1, 2022][len(known) : 198])), frame(other)]
    assert_frame_equal(cut.clubs, study.forecast(then, "scotland", seasons=2000).clubs)
    assert cut.clubs["played"].sum() == 2 * len(known)


@pytest.mark.parametrize(
    ("last", "day", "played"), [(180, "2023-05-01", 360), (228, "2023-05-01", 0), (180, "2023-07-20", 0)]
)
def test_a_season_that_was_broken_off_stays_open_until_the_next_is_near(last, day, played):
    found = study.forecast([frame(ROWS[1, 2022][:last]), frame(LAST)], "scotland", as_of=day, seasons=64)
    assert found.clubs["played"].sum() == played


def test_a_season_years_later_is_not_the_next():
    assert study.forecast([frame(ROWS[1, 2021]), frame(LAST)], "scotland", as_of="2022-06-01").seasons == 0


def test_clubs_that_have_yet_to_play_are_not_forgotten(files):
    with pytest.raises(study.InputError, match="only 8 of 12 clubs appear"):
        study.forecast([files[1, 2022], frame(LAST[:4])], "3RR")


def test_places_that_a_finished_season_leaves_to_lots_are_not_certain():
    rows = [(day, host, guest, 1, 1) for day, host, guest, *_ in LAST[:66]]
    clubs = forecast(rows, "1RR", deduct={"Celtic": 1}).clubs
    assert (clubs["title"][-1], clubs["team"][-1]) == (0, "Celtic")
    assert ((clubs["title"] - 1 / 11).abs() < 4 * clubs["title_se"])[:11].all()


def test_listed_fixtures_give_the_venues_after_the_split():
    _, host, guest, *_ = LAST[-1]
    rows = LAST[:198] + unplayed(LAST[198:])
    assert f"Assumed: {host} 9-0 {guest}." in forecast(rows, assume=f"{host} 9-0 {guest}").notes[0]
    with pytest.raises(study.InputError, match="no further match at home"):
        forecast(rows, assume=f"{guest} 9-0 {host}")


@pytest.mark.parametrize("form", ["{} 0-2 {}", "{} v {} 0:2", " {}  0 \u2013 2  {}"])
def test_an_assumed_result_ends_the_season_as_a_real_one_would(form):
    day, host, guest, *_ = LAST[-1]
    found = forecast(LAST[:-1], assume=form.format(host.upper(), guest))
    table = study.table(frame([*LAST[:-1], (day, host, guest, 0, 2)]), "scotland")
    assert found.clubs.select("team", "expected_points").rows() == table.select("team", "points").rows()


def test_an_assumed_match_that_may_not_be_played_says_how_often_it_is():
    rows = LAST[:66]
    host, guest = study.table(frame(rows), "1RR")["team"][3:5]
    found = forecast(rows[:-12], "1RR+(1RR/1RR)", assume=[f"{host} 1-0 {guest}"])
    assert "% of seasons that have that match" in found.notes[0]


def test_play_offs_are_played_on_from_the_ties_on_file():
    rules = "1RR+(4:KO)"
    rows, day = LAST[:66], datetime.date(2024, 1, 20)
    first, second, third, fourth = study.table(frame(rows), rules)["team"][:4]
    title = by_team(forecast(rows, rules).clubs.filter(pl.col("title") > 0), "title")
    assert title.keys() == {first, second, third, fourth}
    title = by_team(forecast([*rows, (day, first, fourth, 0, 1)], rules).clubs.filter(pl.col("title") > 0), "title")
    assert title.keys() == {second, third, fourth}


def test_stopping_goes_by_points_a_match():
    rows = LAST[:171]
    found, table = forecast(rows, stop_now=True), study.table(frame(rows), "scotland")
    averages = table.select("team", average=pl.col("points") / pl.col("played"))
    assert by_team(found.clubs, "points_a_match") == pytest.approx(by_team(averages, "average"))
    assert found.clubs.sort("place_if_stopped")["points_a_match"].is_sorted(descending=True)
    assert np.allclose(found.clubs.select("higher", "same", "lower").sum_horizontal(), 1)
    played, stopped, gain = found.accuracy["kendall_tau"]
    assert gain == pytest.approx(played - stopped)
    assert gain > 4 * found.accuracy["kendall_tau_se"][2]


def test_earlier_seasons_give_the_prior_and_a_promoted_club_starts_low(files):
    fixtures = frame(unplayed(LAST[:198]))
    found = study.forecast([files[1, 2021], files[1, 2022], fixtures], "scotland", seasons=2000)
    (promoted,) = {row[1] for row in LAST} - {row[1] for row in ROWS[1, 2022]}
    assert {*found.clubs["team"][:2]} == {"Celtic", "Rangers"}
    assert promoted in found.clubs["team"][8:]
    assert promoted in found.notes[-1]
    with pytest.raises(study.InputError, match="no results yet"):
        study.forecast(fixtures, "scotland")


def test_the_figures_depend_on_neither_the_threads_nor_the_order_of_the_files(files):
    keys = {"as_of": "2023-12-31", "seasons": 20_000}
    one = study.forecast([files[1, 2022], files[1, 2023]], "scotland", workers=1, **keys)
    assert_frame_equal(one.clubs, study.forecast([files[1, 2023], files[1, 2022]], "scotland", **keys).clubs)


def test_errors_are_those_that_seeds_show():
    runs = [forecast(LAST[:120], seasons=512, seed=seed).clubs.sort("team") for seed in range(30)]
    ratios = np.std([run["expected_points"] for run in runs], axis=0, ddof=1) / runs[0]["expected_points_se"].to_numpy()
    assert abs(ratios.mean() - 1) < 4 / math.sqrt(2 * 29 * 12)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"as_of": "13/03/2020"}, "year first"),
        ({"assume": "Celtic beat Rangers"}, "Write it like"),
        ({"assume": "Celtik 1-0 Rangers"}, "Did you mean 'Celtic'"),
        ({"format": "england"}, "for 20 teams, not 12"),
        ({"format": "KO", "stop_now": True}, "no such table"),
        ({"seasons": 1}, "seasons"),
    ],
)
def test_bad_input_is_named(keys, message):
    with pytest.raises(study.InputError, match=message):
        forecast(LAST[:100], **keys)


def test_the_command_prints_rows_and_writes_a_page_in_which_names_stay_text(tmp_path):
    (tmp_path / "s.csv").write_text(text_of(LAST[:150]).replace("Celtic", "<b>Celtic"))
    shown = leaguesweep("forecast", "s.csv", "--format", "scotland", "--seasons", 1000, "--json", cwd=tmp_path).stdout
    rows, page = json.loads(shown), (tmp_path / "results/forecast.html").read_text()
    assert sum(row["title"] for row in rows) == pytest.approx(1)
    assert {"team", "points", "expected_points_se", "relegation_se", "places"} <= rows[0].keys()
    assert page.count("--heat:") == 144
    assert "<b>Celtic" not in page


@needs_matches
def test_real_seasons():
    england = study.forecast(MATCHES / "open/openfootball/en.1_2025-26.json", "england", seasons=10_000).clubs
    assert abs(england["title"][0] - 0.88) < 0.02
    stopped = study.forecast(FOOTBALL_DATA / "SC0_2019-20.csv", "scotland", stop_now=True, seasons=64).clubs
    official = "Livingston", "St Johnstone", "Hibernian", "Kilmarnock", "St Mirren", "Ross County", "Hamilton", "Hearts"
    assert tuple(stopped.sort("place_if_stopped")["team"][4:]) == official
