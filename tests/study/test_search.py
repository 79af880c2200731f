import shutil

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.analysis.outcome import Outcome
from leaguesweep.engine.formats.format import sized
from leaguesweep.engine.formats.home_matches import home_match_range
from leaguesweep.engine.formats.notation import read_format
from leaguesweep.study.search.finalists import fresh_seed
from leaguesweep.study.search.procedure import candidates_of
from leaguesweep.study.search.race import BENCHMARKS, benchmarks_among
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.store.folder import Store
from leaguesweep.sweeps.store.locations import Location
from support.commands import InterruptedAt, run_here
from support.studies import SMALL_SEARCH, exhaustive, raced

SEARCH = {**SMALL_SEARCH, "seasons": 3000}


def contests(teams=12, **limits):
    return [candidate.contest for candidate in candidates_of(load_sweep({"grid": {"teams": teams}, "search": limits}))]


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    return run_here(SEARCH, tmp_path_factory.mktemp("search"))


def test_candidates_are_distinct_fit_the_calendar_and_mean_what_their_names_say():
    found = [contest.format for contest in contests(max_rounds=38)]
    assert len({format.stages for format in found}) == len({format.name for format in found}) == len(found) >= 5000
    assert {"3RR+(1RR/1RR)", "1/2*2RR+(2RR/2RR)", "2RR+(4:2KO)", "2RR+(4:2RR/8:1RR)"} <= {
        format.name for format in found
    }
    assert max(format.rounds for format in found) == 38
    for format in found[::20]:
        assert sized(read_format(format.name), 12).stages == format.stages


def test_limits_hold():
    found = contests(max_rounds=38, max_matches=185, min_group=4, equal_home=True)
    assert "2RR+(2RR/2RR/2RR)" in [contest.format.name for contest in found]
    for format in (contest.format for contest in found):
        assert format.matches <= 185
        assert len(set(home_match_range(format.stages))) == 1
        assert all(group.size >= 4 for stage in format.stages for group in stage.groups)


def test_scoring_stays_the_baselines_unless_it_is_freed():
    rules = load_sweep({"grid": {"format": "scotland"}}).leagues[0].contests[0].format.stages[0].tie_breaks
    kept, freed = (contests(max_rounds=25, baseline="scotland", max_splits=1, vary=vary) for vary in (None, "scoring"))
    assert {(contest.format.stages[0].tie_breaks, contest.points.win) for contest in kept} == {(rules, 300)}
    assert len({(contest.format.name, contest.points) for contest in freed}) == len(freed) == 6 * len(kept)


def test_a_calendar_too_short_for_a_round_robin_gets_league_phases_and_swiss_rounds(tmp_path):
    limits = {"max_rounds": 6, "max_splits": 0, "tolerance": 0.02}
    found = study.search({"seasons": 500, "grid": {"teams": 10}}, out=tmp_path, limits=limits).table("search")
    assert {"6LP", "4LP+(4:KO)", "5SW", "3SW+(2:2KO)"} <= {*found["format"]}
    assert found["rounds"].max() == 6
    assert "break ties by Buchholz" in (tmp_path / "report.html").read_text()
    assert load_sweep({"search": limits, "grid": {"teams": 10}}).file.baseline == "6LP"


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"max_rounds": 38, "max_matches": 5}, "no format meets these limits. One round takes 6 matches"),
        ({"max_rounds": 400}, "more than 100,000 formats"),
        ({"max_rounds": 38, "floor": "footrule=1"}, "not a suspense metric"),
        ({"max_rounds": 38, "floor": "title_open_last_round=1.4"}, "from 0 to 1"),
        ({}, "max_rounds: is missing"),
    ],
)
def test_refusals_come_before_any_work(tmp_path, limits, message):
    with pytest.raises(study.InputError, match=message):
        study.search(out=tmp_path / "out", limits=limits)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_race_finds_what_an_exhaustive_run_does():
    truth = exhaustive(200_000)
    for seed in range(8):
        race = raced(seed)
        assert race.certified
        assert truth[race.winner] >= truth.max() - 0.004
        assert race.seasons.sum() < race.seasons.max() * len(truth) / 2


def test_a_wide_tolerance_prefers_fewer_matches(searched, tmp_path):
    loose = run_here({**SEARCH, "search": {"max_rounds": 13, "tolerance": 0.15}}, tmp_path)
    (lenient,), (strict,) = (results.table("search").filter("winner").to_dicts() for results in (loose, searched))
    assert lenient["matches"] < strict["matches"]
    assert lenient["kendall_tau"] >= strict["kendall_tau"] - 0.15


def test_a_winners_figure_is_from_fresh_seasons_and_its_file_plays_the_same(searched):
    winner = searched.table("search").filter("winner").row(0, named=True)
    for format in winner["format"], searched.location.path(winner["definition"]):
        (again,) = study.compare(format, teams=6, seasons=3000, seed=fresh_seed(0)).cells.to_dicts()
        assert (again["kendall_tau"], again["footrule_se"]) == pytest.approx(
            (winner["kendall_tau"], winner["footrule_se"])
        )


def test_a_search_resumes_to_the_same_answer_and_refuses_other_limits(searched, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run_here(SEARCH, tmp_path, executor=InterruptedAt(1024))
    assert not study.status(tmp_path).complete
    assert not study.analyze(tmp_path).table("search")["finalist"].any()
    assert "Partial results" in (tmp_path / "report.html").read_text()
    assert_frame_equal(run_here(SEARCH, tmp_path).table("search"), searched.table("search"))
    assert study.status(tmp_path).complete
    with pytest.raises(study.InputError, match="max_rounds is 13 there and 14 here"):
        run_here({**SEARCH, "search": {"max_rounds": 14, "tolerance": 0.004}}, tmp_path)


def test_any_flipped_bit_in_the_record_is_found_and_mended(searched, tmp_path):
    folder = shutil.copytree(searched.location.root, tmp_path / "copy")
    record, store = folder / "search.arrow", Store.open(Location.of(folder))
    content = record.read_bytes()
    for at in range(0, len(content), 7):
        record.write_bytes(content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :])
        assert Outcome.load(store) is None
    assert study.status(folder).damaged == ("search.arrow",)
    with pytest.raises(study.RunError, match=r"search\.arrow: is damaged"):
        study.open_results(folder)
    assert_frame_equal(run_here(SEARCH, folder).table("search"), searched.table("search"))


def test_damaged_finalists_are_named_and_mended(searched, tmp_path):
    folder = shutil.copytree(searched.location.root, tmp_path / "copy")
    shutil.rmtree(folder / "finalists/data")
    (folder / "finalists/manifest.json").write_text("")
    assert study.status(folder).damaged == ("finalists",)
    assert_frame_equal(run_here(SEARCH, folder).table("search"), searched.table("search"))
    assert study.status(folder).complete


def test_a_rerun_keeps_a_format_file_that_was_edited(searched, tmp_path):
    folder = shutil.copytree(searched.location.root, tmp_path / "copy")
    ours = (folder / "formats/winner.toml").read_text()
    (folder / "formats/winner.toml").write_text("mine")
    for _ in range(2):
        definition = run_here(SEARCH, folder).table("search").filter("winner")["definition"].item()
        assert (folder / "formats/winner.toml").read_text() == "mine"
        assert (folder / definition).read_text() == ours
        assert len(list(folder.glob("formats/winner*"))) == 2


def test_a_floor_on_suspense_over_several_settings(tmp_path):
    limits = {**SMALL_SEARCH["search"], "floor": {"title_open_last_round": 0.7}}
    sweep = {**SEARCH, "grid": {"teams": 6, "alpha": [5, 20]}, "search": limits}
    winner = run_here(sweep, tmp_path / "a").table("search").filter("winner").row(0, named=True)
    assert winner["title_open_last_round"] >= 0.7 - 3 * winner["title_open_last_round_se"]
    with pytest.raises(study.InputError, match="no format within these limits meets the floor"):
        run_here(
            {**sweep, "search": {**limits, "play_offs": False, "floor": "title_open_last_round=0.99"}}, tmp_path / "b"
        )


@pytest.mark.parametrize(("model", "objective"), [("correlated-poisson", "kendall_tau"), ("ordinal", "footrule")])
def test_gains_are_positive_and_add_up_when_scoring_varies(tmp_path, model, objective):
    limits = {"objective": objective, "max_rounds": 11, "tolerance": 0.02, "vary": "scoring", "baseline": "1RR"}
    results = run_here({**SEARCH, "grid": {"teams": 6, "model": model}, "search": limits}, tmp_path)
    *steps, total = results.table("gains")["gain"]
    assert sum(steps) == pytest.approx(total) == results.table("search").filter(pl.col("winner"))["gain"].item()
    assert steps[1] > 0.05


def test_the_shortest_good_format_is_a_benchmark_however_many_are_better():
    merit, length = -np.arange(1000.0), np.arange(1000, 0, -1)
    benchmarks = benchmarks_among(np.arange(1000), merit, length)
    assert (benchmarks[0], benchmarks[-1]) == (0, 999)
    assert len(benchmarks) <= 2 * BENCHMARKS
