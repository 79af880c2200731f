"""Options of any size against a league's status quo, for drawn and for named clubs."""

import math
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from leaguesweep import study
from leaguesweep.analysis.ratings.finished import finished_seasons
from leaguesweep.analysis.ratings.idleness import idle_effect
from leaguesweep.analysis.ratings.resemblance import figures_of, resemblance
from leaguesweep.engine.formats.notation import read_format
from leaguesweep.sweeps.loading import load_sweep
from support.commands import leaguesweep, run_here
from support.matches import MATCHES, needs_matches, scottish_files, text_of
from support.seasons import blocks
from support.studies import TRUTH, simulated_seasons

FOURTEEN = {"teams": 14, "stages": [{"legs": 2}, {"groups": [6, 8], "legs": 2}]}
TYPED = {"teams": {"D": -0.3, "A": 0.9, "F": -0.9, "B": 0.4, "E": -0.5, "C": 0.0}}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return scottish_files(tmp_path_factory.mktemp("scotland"))


def test_two_tiers_are_rated_on_one_scale_whatever_their_order(files):
    ratings = study.fit(files.values())
    top, second = (ratings.teams.filter(tier=tier) for tier in (1, 2))
    assert ({*top["team"][:2]}, len(top), ratings.clubs["league_size"]) == ({"Celtic", "Rangers"}, 12, 12)
    assert abs(top["rating"].mean()) < 1e-9
    assert abs(second["rating"].mean() + 1.0) < 3 * second["rating_se"].mean()  # the truth, in attack plus defence
    backwards = study.fit([*files.values()][::-1]).teams
    assert np.allclose(backwards["rating"], ratings.teams["rating"], atol=1e-6)


def test_leagues_that_no_club_links_are_refused(files):
    with pytest.raises(study.InputError, match="no club links"):
        study.fit([files[1, 2023], files[2, 2023]])


def test_clubs_are_followed_through_case_and_legal_forms(files, tmp_path):
    (tmp_path / "old.csv").write_text(files[1, 2022].read_text().upper().replace("CELTIC", "Celtic FC"))
    clean, other = (study.fit([old, files[1, 2023]]).teams for old in (files[1, 2022], tmp_path / "old.csv"))
    assert np.allclose(clean["rating"], other["rating"])


def test_each_club_has_its_places_groups_points_and_meetings(files):
    clubs = study.fit(files.values())
    found = study.compare(["scotland", {"fourteen": FOURTEEN}], clubs=clubs, rival="celtic", seasons=3000)
    assert found.club_places.group_by("cell", "place").agg(pl.sum("chance"))["chance"].to_list() == pytest.approx(
        [1] * 26
    )
    for format, size, (few, many) in ("scotland", 12, (19, 19)), ("fourteen", 14, (18, 20)):
        own, groups = found.club_chances.filter(format=format), found.club_groups.filter(format=format, first_place=1)
        assert {*own["club"]} == {*clubs.teams["team"][:size]}
        assert own["home_matches"].sum() == pytest.approx(found.cells.filter(format=format)["matches"].item())
        assert own["rival_visits"].sum() + own.filter(club="Celtic")["home_matches"].item() == pytest.approx(
            own["rival_meetings"].sum()
        )
        top_six = (
            found.club_places.filter(pl.col("place") <= 6, format=format).group_by("club").agg(top=pl.sum("chance"))
        )
        both = own.join(groups.select("club", "chance"), on="club").join(top_six.rename({"top": "six"}), on="club")
        assert np.allclose(both["chance"], both["six"])
        expected = both["chance"] * few + (1 - both["chance"]) * many
        assert ((both["home_matches"] - expected).abs() <= 4 * both["home_matches_se"] + 1e-9).all()


def test_a_pool_of_named_clubs_plays_as_those_clubs_alone_would():
    pooled = study.compare("2RR", clubs=TYPED, teams=[4, 6], seasons=20_000).club_chances.filter(teams=4)
    first_four = {"teams": {club: TYPED["teams"][club] for club in "ABCD"}}
    alone = study.compare("2RR", clubs=first_four, seasons=20_000, seed=1).club_chances
    assert pooled["club"].to_list() == alone["club"].to_list() == [*"ABCD"]
    for figure in "title", "expected_points":
        error = np.hypot(pooled[f"{figure}_se"], alone[f"{figure}_se"])
        assert ((pooled[figure] - alone[figure]).abs() < 4 * error).all()
    assert pooled.select("home_matches", "home_matches_se", "rival_meetings").unique().rows() == [(3, 0, None)]


def test_seeds_say_who_is_admitted():
    clubs = {"teams": {**TYPED["teams"], "F": {"rating": -0.9, "seed": 1}}}
    assert study.compare("2RR", clubs=clubs, teams=3, seasons=500).club_chances["club"].to_list() == [*"ABF"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"clubs": TYPED, "teams": 8}, "6 clubs, too few for 8"),
        ({"clubs": TYPED, "rival": "Z"}, "rival: .* has no team 'Z'"),
        ({"rival": "A"}, "only named clubs"),
    ],
)
def test_bad_input_is_named(keys, message):
    with pytest.raises(study.InputError, match=message):
        study.compare("2RR", **keys)


def test_a_folder_keeps_to_its_rival_and_extends_to_the_same_figures(tmp_path):
    sweep = {
        "rival": "A",
        "clubs": {"typed": TYPED},
        "grid": {"clubs": "typed", "teams": [4, 6], "format": "2RR+(1RR/1RR)"},
    }
    run_here(sweep, tmp_path / "a", seasons=100)
    extended, whole = (run_here(sweep, tmp_path / name, seasons=300) for name in "ab")
    assert all(
        extended.table(name).equals(whole.table(name)) for name in ("club_chances", "club_places", "club_groups")
    )
    with pytest.raises(study.InputError, match="rival is A there and B here"):
        run_here(sweep, tmp_path / "a", rival="B")


def test_options_take_a_league_and_lead_the_screen_and_the_report(tmp_path):
    (tmp_path / "league.toml").write_text('baseline = "scotland"\n[grid]\nteams = 12\npool = 18\nsigma = 0.4')
    (tmp_path / "board.toml").write_text(
        'league = "league.toml"\nseasons = 4000\n[formats.eighteen]\nteams = 18\nstages = [{legs = 2}]\n'
        '[grid]\nformat = "eighteen"'
    )
    assert {*load_sweep(tmp_path / "board.toml").formats} == {("scotland", 12), ("eighteen", 18)}
    title, header, _, row, *_ = leaguesweep("run", "board.toml", cwd=tmp_path).stdout.splitlines()
    assert (title[:26], header.split()[6], row.split()[:2]) == (
        "Each option less scotland ",
        "shared_kendall_tau",
        ["eighteen", "worse"],
    )
    page = (tmp_path / "results/board/report.html").read_text()
    assert page.index("“eighteen” would do worse") < page.index("Contents")


def test_the_figures_of_a_real_season_are_those_of_its_table(tmp_path):
    """A lead of three before the last round leaves the title open."""
    rows = [(1, "A", "B", 1, 0), (1, "C", "D", 1, 1), (2, "C", "A", 0, 2), (2, "B", "D", 3, 0)]
    rows += [(3, "A", "D", 1, 0), (3, "B", "C", 0, 0)]
    (tmp_path / "s.csv").write_text(text_of([(f"2020-08-1{day}", *rest) for day, *rest in rows], dates=None))
    (finished,) = finished_seasons(study.Selection().read(tmp_path / "s.csv"), None)
    assert figures_of(finished.table)[:, 0] == pytest.approx([100 / 3, 1.5, 50, np.std([9, 4, 2, 1]), 9, 5, 100])


def test_a_league_resembles_its_own_seasons_and_not_anothers():
    seasons = finished_seasons(list(simulated_seasons(math.inf, 3, count=120, teams=8)), None)
    setting = {**TRUTH, "alpha": math.inf, "dependence": 0, "skew": 0}
    inside = [resemblance(seasons[k::24], setting, None, 0)["inside"].mean() for k in range(24)]
    assert np.mean(inside) > 0.95 - 3 * np.std(inside) / 24**0.5
    unlike = resemblance(seasons, setting | {"sigma": 0.5}, None, 0).filter(~pl.col("inside"))
    assert {"spread of points", "champion's points"} <= {*unlike["figure"]}


@pytest.mark.parametrize("defence", [0, -0.3])
def test_the_idle_effect_is_recovered(defence):
    (blank,) = simulated_seasons(math.inf, 0, count=1, teams=12)
    keys = {"teams": 12, "alpha": math.inf, "idle_attack": 0, "idle_defence": defence}
    (league,) = (block.table.played.league for block in blocks("2RR", 128, **keys))
    sides = {side: getattr(league, side).astype(np.int64) for side in ("home", "away")}
    seasons = [replace(blank, days=730_000 + league.dates, **sides, goals=league.goals[..., k]) for k in range(128)]
    format = replace(read_format("2RR"), prizes=replace(read_format("2RR").prizes, places=(1, 3, 10)))
    found = idle_effect(finished_seasons(seasons, format))
    for name, truth in ("idle_attack", 0), ("idle_defence", defence):
        assert abs(found[name].value - truth) < 0.75 * (found[name].high - found[name].low) < 0.2


@pytest.mark.slow
def test_the_present_format_is_the_baseline_and_idle_teams_are_off_unless_asked_for(tmp_path):
    top = [path for (tier, _), path in scottish_files(tmp_path, years=5).items() if tier == 1]
    own = {"ours": {"tie_breaks": ["goal_difference", "goals"], "stages": [{"legs": 3}, {"groups": [6, 6], "legs": 1}]}}
    for idle in False, True:
        league = study.calibrate(top, format=own, idle=idle)
        league.save(tmp_path / "league.toml", force=True)
        sweep = load_sweep(tmp_path / "league.toml")
        assert (sweep.file.baseline, len(sweep.formats), sweep.leagues[0].world.has_effort) == ("ours", 10, idle)
        assert "5 seasons of ours" in league.checked_on


@needs_matches
@pytest.mark.slow
def test_nine_in_ten_figures_of_the_big_leagues_are_inside_their_intervals():
    leagues = (sorted(MATCHES.glob(f"open/big5/{league}_*"))[-10:] for league in ("D1", "E0", "F1", "I1", "SP1"))
    assert pl.concat(study.calibrate(files).resemblance for files in leagues)["inside"].mean() >= 0.9


def test_named_clubs_take_the_place_of_a_calibrated_leagues_teams():
    fitted = {"teams": 12, "pool": 18, "sigma": 0.3, "rho": 0.9, "intercept": 0.1, "home_advantage": 0.2, "skew": 0.3}
    league = {"grid": [{**fitted, "alpha": alpha} for alpha in (5, 10)]}
    cells = study.compare("2RR", league=league, clubs=TYPED, seasons=64).cells
    assert cells.select("alpha", "teams", "skew").rows() == [(5, 6, None), (10, 6, None)]


def test_a_status_quo_in_the_notation_keeps_its_own_size(tmp_path):
    sweep = {
        "baseline": "2RR",
        "formats": {"fourteen": FOURTEEN},
        "grid": {"teams": 12, "pool": 14, "format": "fourteen"},
    }
    results = run_here(sweep, tmp_path, seasons=64)
    assert results.table("cells").select("format", "teams").rows() == [("2RR", 12), ("fourteen", 14)]
    assert study.analyze(tmp_path).table("contrasts").filter(kind="status_quo")["versus_teams"].unique().item() == 12
