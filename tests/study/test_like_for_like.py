"""Prizes, and the baselines that we choose."""

import polars as pl
import pytest

from leaguesweep import study
from leaguesweep.study.search.procedure import candidates_of
from leaguesweep.sweeps.loading import load_sweep
from support.commands import ROOT, leaguesweep, run_here

PLACES = "top_places", "bottom_places", "prize_places"
MEXICAN_TIES = ["goal_difference", "goals", "head_to_head", "away_goals"]


@pytest.fixture(scope="module")
def europe(tmp_path_factory):
    return run_here("europe", tmp_path_factory.mktemp("europe"), seasons=1000)


def test_each_league_lies_between_two_round_robins_with_its_own_rules(europe):
    sweep, contrasts = load_sweep("europe"), europe.table("contrasts").filter(kind="round_robin", metric="dead_matches")
    for table in contrasts, europe.table("zscores"), europe.table("averages"):
        assert set(table["format"]) == set(sweep.file.formats)
    assert {*europe.table("answers")["format"], *europe.table("contenders")["format"]} <= set(sweep.file.formats)
    for (name, teams), rows in contrasts.group_by("format", "teams"):
        own, (shorter, longer) = sweep.formats[name, teams], (sweep.formats[v, teams] for v in rows["versus"])
        assert own.rounds - teams < shorter.rounds < own.rounds < longer.rounds < own.rounds + teams
        for other in shorter, longer:
            assert (other.stages[0].tie_breaks, other.prizes) == (own.stages[0].tie_breaks, own.prizes)


def test_mexicos_format_is_worse_than_its_own_round_robin(tmp_path):
    results = run_here({"round_robins": True, "grid": {"format": "mexico-2025"}}, tmp_path)
    gap = results.table("contrasts").filter(metric="kendall_tau", versus_rounds=17).row(0, named=True)
    assert abs(gap["difference"] + 0.0024) <= 3 * (gap["se"] ** 2 + 0.0004**2) ** 0.5
    assert gap["high"] < 0
    assert results.paired({"format": "mexico-2025"}, {"format": gap["versus"]})["difference"][0] == gap["difference"]


def test_a_round_robin_with_other_rules_is_never_the_yardstick(tmp_path):
    formats = {"alike": {"tie_breaks": MEXICAN_TIES, "stages": {"legs": 1}}}
    sweep = {"seasons": 100, "metrics": "all", "formats": formats, "grid": {"format": ["mexico-2025", "alike", "2RR"]}}
    contrasts = run_here(sweep, tmp_path).table("contrasts")
    assert contrasts.select("format", "versus").unique().rows() == [("mexico-2025", "alike")]
    assert "footrule" in contrasts["metric"]
    assert "dead_matches" not in contrasts["metric"]


def test_outputs_name_the_places_and_a_closed_league_has_no_figure_for_the_bottom(europe):
    cells = europe.table("cells")
    assert cells.filter(format="england").select(PLACES).row(0) == (6, 3, "1, 5, 6, 17")
    assert cells.filter(format="mexico-2025").select("bottom_places", "bottom_overlap").row(0) == (0, None)
    assert cells.filter(format="belgium-2023")["dead_matches"].item() < 0.03
    words = "the top 6 and the bottom 3, with lines below places 1, 5, 6, 17"
    assert words in europe.location.read("report.html").decode()
    assert words in " ".join(study.explain("england").rules)
    shown = leaguesweep("compare", "mexico-2025", "germany", "--metrics", "all", "--seasons", 100).stdout
    assert "Played for in mexico-2025: the top 8 and no relegation" in shown
    assert "compare the prizes as well" in shown


def test_a_users_format_comes_before_the_sweep_and_the_sweep_before_a_preset(tmp_path):
    sweep = {
        "seasons": 100,
        "top_places": 4,
        "formats": {"own": {"top_places": 2, "stages": {"legs": 1}}, "silent": {"stages": {"legs": 1}}},
        "grid": {"format": ["own", "silent", "2RR", "scotland"]},
    }
    assert run_here(sweep, tmp_path).table("cells").select(PLACES).rows() == [
        (2, 2, "1, 2, 10"), (4, 2, "1, 4, 10"), (4, 2, "1, 4, 10"), (4, 1, "1, 4, 11"),
    ]  # fmt: skip


def test_named_clubs_play_for_each_formats_places(tmp_path):
    (tmp_path / "closed.toml").write_text("top_places = 1\nbottom_places = 0\nstages = [{legs = 2}]")
    clubs = {"teams": {name: rating / 10 for rating, name in enumerate("ABCDE")}}
    chances = study.compare([str(tmp_path / "closed.toml"), "2RR"], clubs=clubs, seasons=500).club_chances
    totals = chances.group_by("format", maintain_order=True).agg(pl.sum("top", "relegation").round(9))
    assert totals.rows() == [("closed", 1, 0), ("2RR", 3, 2)]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"prize_places": [1, 12]}, "prize_places has 12"),
        ({"bottom_places": 0, "precision": "bottom_overlap=0.1"}, "relegates nobody"),
    ],
)
def test_prizes_that_cannot_be_are_refused(keys, message):
    with pytest.raises(study.InputError, match=message):
        study.plan("quick", **keys)


@pytest.mark.parametrize(
    ("grid", "limits", "baseline"),
    [
        ({}, {}, ("3RR+(1RR/1RR)", 12)),
        ({"clubs": "twenty.toml"}, {}, ("2RR", 20)),
        ({"format": ["england", "spain"]}, {}, ("2RR", 20)),
        ({}, {"max_matches": 200}, ("3RR", 12)),
        ({}, {"max_splits": 0}, ("3RR", 12)),
        ({}, {"equal_home": True}, ("2RR", 12)),
    ],
)
def test_a_searchs_baseline_has_the_leagues_size_and_meets_the_limits(tmp_path, monkeypatch, grid, limits, baseline):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "twenty.toml").write_text("[teams]\n" + "".join(f"c{k} = 0\n" for k in range(20)))
    assert list(load_sweep({"grid": grid, "search": {"max_rounds": 38, **limits}}).formats) == [baseline]


def test_a_searchs_candidates_and_finalists_play_for_the_baselines_places(tmp_path):
    formats = {"ours": {"top_places": 1, "bottom_places": 0, "stages": {"legs": 1}}}
    limits = {"max_rounds": 8, "tolerance": 0.05, "baseline": "ours"}
    sweep = {"seasons": 200, "metrics": "all", "formats": formats, "grid": {"teams": 6}, "search": limits}
    assert {candidate.contest.format.prizes.top for candidate in candidates_of(load_sweep(sweep))} == {1}
    run_here(sweep, tmp_path)
    assert study.sql(tmp_path / "finalists", "FROM cells").select(PLACES).unique().rows() == [(1, 0, "1")]


@pytest.mark.slow
def test_the_manuals_answers_on_cups(tmp_path):
    assert "Each option less world-cup-2022" in leaguesweep("run", "cups", "--out", tmp_path).stdout
    page, results = (ROOT / "docs/cups.md").read_text(), study.open_results(tmp_path)
    quoted = results.sql("""
        SELECT difference, low, high FROM contrasts WHERE se > 0 AND (
            (kind = 'status_quo' AND metric IN ('shared_kendall_tau', 'best_wins') AND seeding <> 0.5)
            OR (kind = 'seeding' AND metric = 'shared_kendall_tau' AND seeding IN (0, 1)))
    """)
    assert len(quoted) == 24 + 10
    for row in quoted.iter_rows():
        assert "{:+.4f} ({:+.4f} to {:+.4f})".format(*row) in page


def test_a_status_quo_of_another_size_is_paired_through_the_pool(tmp_path):
    grid = {"format": ["8:2x1RR", "12:3x1RR"], "pool": 12, "seeding": [0.8, 1]}
    results = run_here({"seasons": 400, "grid": grid}, tmp_path)
    cells = results.table("cells").filter(seeding=1)
    (row,) = results.table("contrasts").filter(kind="status_quo", metric="shared_kendall_tau", seeding=1).to_dicts()
    assert (row["versus"], row["versus_teams"]) == ("8:2x1RR", 8)
    assert row["difference"] == pytest.approx(cells["shared_kendall_tau"].diff()[1])
    assert "At putting the shared clubs in their true order" in (tmp_path / "report.html").read_text()


def test_a_default_seeding_is_named_where_it_matters(caplog):
    caplog.set_level("INFO")
    study.compare("8x1RR", seasons=64)
    assert "seeding" not in caplog.text
    study.compare("euro-2024", seasons=64)
    assert "the seeding list correlates with the teams' strengths at 0.8" in caplog.text
