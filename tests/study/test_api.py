"""The Python API, as a notebook uses it."""

import inspect
import json
import pydoc
import subprocess
import sys
import typing

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from leaguesweep import study
from leaguesweep.cli import compare as compare_command
from leaguesweep.cli.main import app
from leaguesweep.engine.models.match_models import MODEL_PARAMETERS, MODELS
from leaguesweep.sweeps.spec.prize_table import PrizeTable
from leaguesweep.sweeps.spec.search_table import SearchTable
from leaguesweep.sweeps.spec.sweep_file import GridTable, SweepFile
from support.matches import TEAMS, made_up_rows

VERBS = [name for name in study.__all__ if name.islower()]
FINAL = {"stages": [{"legs": 2}, {"places": [1, 2], "knockout": True}]}
FITTED = {"teams": 4, "rho": 0.7, "intercept": 0.1, "home_advantage": 0.2}
LEAGUE = {"grid": [{"alpha": 4, "sigma": 0.2, **FITTED}, {"alpha": np.inf, "sigma": 0.27, **FITTED}]}


@pytest.fixture(scope="module")
def results_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "results.csv"
    pl.DataFrame(list(made_up_rows(3)), ["date", "home", "away", "hg", "ag"], orient="row").write_csv(path)
    return path


@pytest.mark.parametrize("verb", VERBS)
def test_each_verb_has_explicit_typed_and_documented_keywords(verb):
    function = getattr(study, verb)
    assert function.__module__.endswith(f".{verb}")
    assert typing.get_type_hints(function).keys() == {*inspect.signature(function).parameters, "return"}
    for name, parameter in inspect.signature(function).parameters.items():
        assert parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        assert f"\n        {name}: " in function.__doc__
    assert "Returns:" in function.__doc__


@pytest.mark.parametrize(
    ("function", "keys"),
    [
        (study.compare, {*GridTable.model_fields, *PrizeTable.model_fields} - {"format"}),
        (compare_command.compare, {*GridTable.model_fields, *PrizeTable.model_fields} - {"format"}),
        (study.run, SweepFile.model_fields),
        (study.plan, SweepFile.model_fields),
        (study.search, SearchTable.model_fields),
    ],
)
def test_every_key_of_a_file_is_a_keyword(function, keys):
    assert {*keys} - {"code"} <= inspect.signature(function).parameters.keys()


@pytest.mark.parametrize("key", MODEL_PARAMETERS)
def test_compare_passes_each_parameter_of_a_model_on(key):
    model = next(name for name, kind in MODELS.items() if key in kind.settable)
    value = MODELS[model].keys[key] / 2 + 0.01
    options = "compare", "1RR", "--seasons", "2", "--json", "--model", model, f"--{key.replace('_', '-')}", str(value)
    assert json.loads(CliRunner().invoke(app, options).stdout)[0][key] == value


def test_dir_and_help_show_the_api():
    assert dir(study) == sorted([*study.__all__, "__version__"])
    shown = pydoc.render_doc(study, renderer=pydoc.plaintext)
    assert all(f"{name}(" in shown for name in study.__all__)
    assert "home_advantage: By default" in shown


def test_importing_a_verbs_module_leaves_the_verb_and_allocates_nothing_large():
    script = """
import numpy, tracemalloc
tracemalloc.start()
import leaguesweep.engine.seasons
assert tracemalloc.get_traced_memory()[1] < 10**7
tracemalloc.stop()
import leaguesweep.study.search.search
from leaguesweep import study
assert callable(study.run) and callable(study.search)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_numpy_values_give_the_cells_that_plain_ones_do():
    arrays = study.compare(
        np.array(["1RR", "2RR"]),
        teams=np.int64(4),
        sigma=np.arange(0.1, 0.35, 0.1),
        alpha=pl.Series([5.0, np.inf]),
        win_points=np.float32([2.1]),
        metrics=np.array(["top_overlap"]),
        seasons=np.int32(64),
    )
    keys = {"sigma": [0.1, 0.2, 0.3], "alpha": (5, np.inf), "win_points": 2.1, "metrics": "top_overlap", "seasons": 64}
    assert_frame_equal(arrays.cells, study.compare(["1RR", "2RR"], teams=range(4, 5), **keys).cells, check_exact=True)


def test_a_format_may_be_a_name_a_path_a_table_or_an_explanation(tmp_path):
    path = tmp_path / "final.toml"
    path.write_text('stages = [{legs = 2}, {places = [1, 2], pairing = "ko"}]')
    formats = ["2RR+(2:KO)", path, FINAL, {"named": FINAL}, {"title": "Titled", **FINAL}, study.explain({"own": FINAL})]
    table = study.compare(formats, seasons=64).table
    assert table["format"].to_list() == ["2RR+(2:KO)", "final", "format-1", "named", "Titled", "own"]
    assert table["kendall_tau_difference"].to_list() == [None, 0, 0, 0, 0, 0]
    assert study.plan({"grid": {"format": formats}}, baseline={"named": FINAL}).cells == 6


def test_our_own_objects_stand_for_files_and_folders(results_file, tmp_path):
    ratings = study.fit(results_file, selection=study.Selection(2016))
    league = study.calibrate(results_file.parent.glob("*.csv"))
    assert set(study.compare("2RR", clubs=ratings, seasons=64).club_chances["club"]) == set(TEAMS)
    compared = study.compare("2RR", league=league, seasons=64).cells
    results = study.run(league, tmp_path / "out", seasons=64)
    assert_frame_equal(compared.drop("cell"), results.table("cells").filter(format="2RR").drop("cell"))
    assert study.status(study.run(league, results, seasons=96)).seasons_done == 96 * 9 * len(compared)
    assert study.sql(results, "SELECT ? AS x", [np.int64(1)]).item() == 1
    assert len(study.table(results_file, {"stages": {"legs": 2}}, selection=study.Selection("2016"))) == 6
    for shown in ratings, league, study.backtest(results_file), study.plan(league), study.status(results):
        assert shown._repr_html_().count("<td>") > 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: study.compare("2RR", sigma=-1), "sigma: -1 cannot be used"),
        (lambda: study.compare("2RR+"), r"format: '2RR\+': cannot read it"),
        (lambda: study.compare("2RR", pool=3), "pool: 3 clubs cannot fill"),
        (lambda: study.compare({"mine": {"stages": {"leg": 1}}}), "formats.mine.stages: unknown key 'leg'"),
        (lambda: study.compare("2RR", clubs={"teams": {"A": 1}}), "clubs"),
        (lambda: study.compare("2RR", league="nowhere.toml"), "league: nowhere.toml: no such sweep file"),
        (lambda: study.plan("quick", seasons=1), "seasons: 1 cannot be used"),
        (lambda: study.plan({"grid": {"sigma": -1}}), "sweep: grid.sigma: -1"),
        (lambda: study.plan(7), "sweep: needs text, a path, a dict or a Calibration, not 7"),
        (lambda: study.plan("quick", grid={"sigma": -1}), "grid.sigma: -1"),
        (lambda: study.compare(["scotland", {"Scotland": FINAL}]), "formats: a table and a preset are both named"),
        (lambda: study.compare("2RR", league=LEAGUE, alpha=20), "alpha: the league is fitted at 4 and inf"),
        (lambda: study.plan(LEAGUE, grid={"format": "2RR"}), "grid: it would replace all of the calibrated league"),
        (lambda: study.compare("2RR", seed=10**400), "seed: 1000.* cannot be used"),
        (lambda: study.search(max_rounds=0), "max_rounds: 0 cannot be used"),
        (lambda: study.search("quick", max_rounds=9, teams=1), "teams: 1 cannot be used"),
    ],
)
def test_an_error_begins_with_the_argument_at_fault(call, message):
    with pytest.raises(study.InputError, match=f"^{message}"):
        call()


@pytest.mark.parametrize("verb", VERBS)
def test_every_argument_refuses_the_wrong_kind_briefly_and_by_name(verb):
    function = getattr(study, verb)
    parameters = inspect.signature(function).parameters
    needed = {name: "2RR" for name, parameter in parameters.items() if parameter.default is parameter.empty}
    for name in parameters.keys() - {"parameters"}:
        takes_tables = name in ("source", "sources", "tune_on", "title_odds")
        for wrong in object(), {1.5} if takes_tables else pl.DataFrame({"a": ["2RR"]}), [object()] * 99:
            with pytest.raises(study.InputError, match=f"^{name}: needs .{{4,90}}$"):
                function(**{**needed, name: wrong})


def test_our_own_objects_stand_only_where_they_belong(rich, results_file):
    ratings = study.fit(results_file, lambda_=np.float32(10), selection=study.Selection(2016))
    assert json.loads(json.dumps(ratings.summary))["lambda"] == 10
    for call, message in (
        (lambda: study.run(rich), "sweep: needs .* a Calibration, not Results"),
        (lambda: study.compare(["2RR", rich]), "formats: needs .* not a list with '2RR', Results"),
        (lambda: study.compare("2RR", league=ratings), "league: needs .* not Ratings"),
        (lambda: study.compare("2RR", clubs=[ratings]), "clubs: needs .* not a list with Ratings"),
        (lambda: rich.paired(0, 1), "first: needs a dict, not 0"),
        (lambda: rich.chart(at=3), "at: needs a dict, not 3"),
    ):
        with pytest.raises(study.InputError, match=f"^{message}$"):
            call()


def test_the_status_quo_is_the_first_named_even_where_a_smaller_league_lacks_it():
    table = study.compare(["2RR+(3:1RR/3:1RR)", "2RR"], teams=[4, 6], seasons=8).table
    assert table.filter(teams=6)["versus"].to_list() == ["2RR+(3:1RR/3:1RR)"] * 2


def test_a_calibrated_league_keeps_its_fit_under_another_alpha_or_format(tmp_path):
    cells = study.compare("2RR", league=LEAGUE, alpha="inf", seasons=8).cells
    assert cells.select("alpha", "sigma").rows() == [(np.inf, 0.27)]
    results = study.run(LEAGUE, tmp_path, format=["2RR", FINAL], seasons=8)
    assert results.sql("SELECT format, sigma FROM cells WHERE alpha = ?", 4).rows() == [("2RR", 0.2), ("format-1", 0.2)]
    by_table, by_name = (
        results.paired({"format": format, "alpha": 4}, {"format": "2rr", "alpha": 4}) for format in (FINAL, "format-1")
    )
    assert_frame_equal(by_table, by_name)


def test_a_range_through_zero_and_a_narrow_series_give_the_plain_cells():
    keys = {"home_advantage": np.arange(-0.3, 0.05, 0.1), "sigma": pl.Series([0.3], dtype=pl.Float32)}
    cells = study.compare("1RR", teams=2, seasons=2, **keys).cells
    assert cells.select("home_advantage", "sigma").rows() == [(-0.3, 0.3), (-0.2, 0.3), (-0.1, 0.3), (0, 0.3)]


def test_results_display_as_tables_with_their_errors_and_names_stay_text(rich):
    comparison = study.compare(["2RR", {"<b>&": FINAL}], seasons=200)
    for shown in comparison._repr_html_(), repr(comparison), rich._repr_html_(), repr(rich):
        assert shown.count("±") > 6
    assert "<td>&lt;b&gt;&amp;</td>" in comparison._repr_html_()


def test_charts_are_the_reports_figures(rich):
    chart = rich.chart("matches-footrule", at={"teams": np.int64(8)})
    averages = rich.table("averages").filter(teams=8, win_points=3, metric="footrule")
    assert [row["mean"] for row in chart.spec["data"]["values"]] == pytest.approx(averages["mean"].to_list(), rel=1e-5)
    assert chart._repr_svg_().startswith("<svg")
    assert (rich.chart().name, rich.chart("matches").name) == ("answer-kendall_tau", "matches-kendall_tau")
    comparison = study.compare(["1RR", "2RR"], sigma=[0.1, 0.3], seasons=200)
    assert {"matches-best_wins", "sigma-kendall_tau"} <= comparison.charts().keys()
    with pytest.raises(study.InputError, match="Did you mean 'sigma-footrule'"):
        comparison.chart("sigma-footrul")
