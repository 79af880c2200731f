"""A user's own match model, strengths and metric."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from leaguesweep import study
from leaguesweep.study import InputError
from leaguesweep.sweeps.executors import Threads
from leaguesweep.sweeps.loading import load_sweep
from support.commands import ROOT, leaguesweep, run_here
from support.own_code import MINE, write_example


@dataclass
class MyPoisson:
    rho: float = 0.45
    intercept: float = 0.091
    home_advantage: float = 0.312

    def play(self, home, away, share=1):
        rates = np.exp([home.attack - away.defence + self.home_advantage, away.attack - home.defence])
        rates = rates.astype(float) * np.exp(self.intercept) * share
        goals, left, chance = np.zeros(rates.shape, int), [home.luck, away.luck] - np.exp(-rates), np.exp(-rates)
        while (left > 0).any():
            goals += left > 0
            chance = chance * rates / np.maximum(goals, 1)
            left = left - chance
        return goals

    def extra_time(self, home, away):
        return self.play(home, away, 1 / 3)


def test_a_copy_of_our_poisson_model_gives_our_means():
    keys = {"seasons": 1000, "metrics": "all", "idle_defence": [0, -0.5], "intercept": [0.091, -0.5]}
    ours, theirs = (
        study.compare(["2RR", "1RR+(4:KO)"], model=m, **keys).cells for m in ("correlated-poisson", MyPoisson)
    )
    for name in "kendall_tau", "best_wins", "goals_per_match", "dead_matches":
        # The luck is the same, so they differ only where rounding tips a goal.
        assert ((ours[name] - theirs[name]).abs() < 0.1 * ours[f"{name}_se"]).all()


def three_tenths(seasons):
    return np.full(seasons.ranks.shape[1], 0.3)


def my_footrule(seasons):
    return np.abs(seasons.ranks - seasons.true_ranks).mean(axis=0)


def my_goals(seasons):
    return (seasons.matches.home_goals + seasons.matches.away_goals).mean(axis=0)


def my_draws(seasons):
    return (seasons.matches.home_goals == seasons.matches.away_goals).mean(axis=0)


def my_points(seasons):
    return seasons.points[seasons.ranks.argmin(axis=0), np.arange(seasons.ranks.shape[1])]


def my_champion(seasons):
    return (seasons.strengths >= (seasons.strengths * (seasons.ranks == 1)).sum(axis=0)).sum(axis=0)


def order(seasons):
    return (seasons.ranks == seasons.true_ranks).all(axis=0)


def revenue(seasons):
    return -1e10 * np.sqrt(seasons.points).mean(axis=0)


def test_own_metrics_agree_with_ours_and_keep_their_fractions():
    twins = {my_footrule: "footrule", my_goals: "goals_per_match", my_draws: "draw_share"}
    twins |= {my_points: "champion_points", my_champion: "champion_rank"}
    cells = study.compare(["1/2*1RR+(1RR/4:2KO)"], metrics=[*twins, *twins.values(), three_tenths], seasons=999).cells
    for own, name in twins.items():
        assert cells.select(own.__name__, f"{own.__name__}_se").row(0) == pytest.approx(
            cells.select(name, f"{name}_se").row(0)
        )
    assert cells["three_tenths"].item() == pytest.approx(0.3, abs=1e-11)


class SmallTasks(Threads):
    def task_seconds(self, total):
        return 1e-4


def test_fractions_do_not_depend_on_how_the_work_was_cut(tmp_path):
    sweep = {"metrics": [revenue, my_goals, order], "grid": {"format": ["1RR", "2RR"]}}
    whole = run_here(sweep, tmp_path / "whole", seasons=5000)
    run_here(sweep, tmp_path / "cut", seasons=777)
    cut = run_here(sweep, tmp_path / "cut", seasons=5000, executor=SmallTasks(2))
    assert_frame_equal(whole.table("cells"), cut.table("cells"), check_exact=True)
    never = whole.table("estimates").filter(metric="order", format="1RR").row(0, named=True)
    assert never["mean"] == 0 < never["high"]


@pytest.mark.slow
def test_the_docs_example_runs_resumes_and_opens_without_its_code(tmp_path):
    write_example(tmp_path)
    (tmp_path / "mine.py").write_text(MINE + "\nopen('ran', 'w').close()\n")
    leaguesweep("run", "elo.toml", "--seasons", 500, cwd=tmp_path)
    shown = leaguesweep("run", "elo.toml", "--seasons", 1000, cwd=tmp_path).stdout
    assert "title_margin" in shown
    folder = tmp_path / "results/elo"
    cells = study.open_results(folder).table("cells")
    assert (len(cells), {*cells["home_edge"]}, {*cells["model"]}) == (8, {0, 60}, {"mine.py:Elo"})
    by_strengths = dict(cells.select("strengths", "best_wins").group_by("strengths").mean().rows())
    assert by_strengths["mine.py:two_giants"] > by_strengths["normal"]
    page = (folder / "report.html").read_text()
    assert "lead over the runner-up" in page
    assert "mine.py:title_margin" in page

    (tmp_path / "mine.py").write_text(MINE.replace("173.7", "170"))
    assert "the code of 'mine.py:Elo' has changed" in " ".join(
        leaguesweep("run", "elo.toml", code=2, cwd=tmp_path).stderr.split()
    )
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()")
    (tmp_path / "ran").unlink()
    (folder / "results.duckdb").unlink()
    assert json.loads(
        leaguesweep("sql", "SELECT count(title_margin) AS n FROM cells", "--json", cwd=tmp_path).stdout
    ) == [{"n": 8}]
    assert not (tmp_path / "ran").exists()
    (tmp_path / "mine.py").unlink()
    assert study.status(folder).complete
    assert_frame_equal(study.analyze(folder).table("cells"), cells)
    assert study.export(folder, formats="csv")


def test_parts_of_other_code_never_count(tmp_path):
    for name, code in ("one", MINE), ("other", MINE.replace("173.7", "17")):
        write_example(tmp_path / name)
        (tmp_path / name / "mine.py").write_text(code)
        run_here(tmp_path / name / "elo.toml", tmp_path / name / "out", seasons=200 if name == "one" else 100)
    before = study.open_results(tmp_path / "other/out").table("cells")
    shutil.rmtree(tmp_path / "other/out/data")
    shutil.copytree(tmp_path / "one/out/data", tmp_path / "other/out/data")
    assert_frame_equal(
        run_here(tmp_path / "other/elo.toml", tmp_path / "other/out", seasons=100).table("cells"), before
    )


def test_a_change_in_a_helper_or_a_value_is_a_change_of_code(tmp_path):
    (tmp_path / "my_helper.py").write_text("def twice(x):\n    return 2 * x\n")
    (tmp_path / "mine.py").write_text("import my_helper\ndef lead(s):\n    return my_helper.twice(s.points[0])\n")
    sweep = {"seasons": 50, "metrics": f"{tmp_path}/mine.py:lead", "grid": {"format": "1RR"}}
    run_here(sweep, tmp_path / "out")
    run_here(sweep, tmp_path / "out", seasons=60)
    (tmp_path / "my_helper.py").write_text("def twice(x):\n    return 3 * x\n")
    with pytest.raises(InputError, match="the code of 'lead' has changed"):
        run_here(sweep, tmp_path / "out", seasons=70)

    def scaled(weights):
        def lead(seasons):
            return weights @ seasons.points

        return {**sweep, "metrics": [lead]}

    run_here(scaled(np.ones(12)), tmp_path / "again")
    run_here(scaled(np.ones(12)), tmp_path / "again", seasons=60)
    with pytest.raises(InputError, match="has changed"):
        run_here(scaled(np.arange(12.0)), tmp_path / "again", seasons=70)


class Coin:
    def __init__(self, slope=1.0, rounds_=3):
        self.slope, self.rounds_, self.steep = slope, rounds_, 2 * slope

    def play(self, home, away):
        won = home.luck > 1 / (1 + np.exp(self.steep * (home.rating - away.rating)))
        return won, ~won


class Slope(NamedTuple):
    slope: float = 1.0

    def play(self, home, away):
        return Coin(self.slope).play(home, away)


def coin(home, away, slope=1.0):
    return Coin(slope).play(home, away)


def test_parameters_are_swept_in_any_form_and_may_share_a_name_with_a_column(tmp_path):
    def taus(model, **keys):
        return study.compare("1RR", model=model, seasons=300, **keys).cells.select("slope", "kendall_tau").rows()

    expected = taus(coin, parameters={"slope": [1, 4]})
    assert expected[0][1] < expected[1][1]
    assert (
        taus(Coin, parameters={"slope": [1, 4]}) == taus([partial(coin, slope=1), partial(coin, slope=4)]) == expected
    )
    assert taus([Slope(1), Slope(4)]) == taus(Slope(2), parameters={"slope": [1, 4]}) == expected
    objects = study.compare("1RR", model=[Coin(1), Coin(4)], seasons=300).cells
    assert objects["kendall_tau"].to_list() == [tau for _, tau in expected]
    with pytest.raises(InputError, match="Give the class"):
        taus(Coin(), parameters={"slope": [1, 4]})
    results = run_here(
        {"seasons": 300, "grid": {"model": coin, "slope": [1, 4], "format": ["1RR", "2RR", "3RR"]}}, tmp_path
    )
    assert {*results.table("log_law")["model_slope"]} == {1, 4}
    assert results.paired({"slope": 4, "format": "1RR"}, {"slope": 1, "format": "1RR"})["low"][0] > 0
    assert results.table("contrasts").filter(kind="assumptions", metric="kendall_tau")["slope"].to_list() == [4] * 3


def test_a_search_and_a_precision_take_own_code(tmp_path):
    write_example(tmp_path)
    keys = {"model": f"{tmp_path}/mine.py:Elo", "teams": 4, "max_rounds": 6, "seasons": 500, "tolerance": 0.05}
    found = study.search(out=tmp_path / "search", objective=my_draws, **keys).table("search")
    assert found["my_draws"].max() > 0.2
    cells = run_here(
        {"metrics": [my_goals], "precision": {"my_goals": 0.01}, "grid": {"format": "1RR"}}, tmp_path / "p"
    ).table("cells")
    assert 0 < cells["my_goals_se"].item() < 0.01 / 1.96


def test_a_scipy_distribution_is_its_name():
    cells = study.compare("1RR", strengths=[stats.pareto(5), "Pareto(5.0)", stats.uniform], seasons=50).cells
    assert cells["strengths"].to_list() == ["pareto(5)", "uniform"]


def test_a_scipy_distribution_of_ones_own():
    def top(seasons):
        return (seasons.strengths > 0).mean(axis=0)

    own = stats.rv_discrete(name="uniform", values=([0, 1], [0.8, 0.2]))
    cell = study.compare("1RR", strengths=own, model="ordinal", alpha=np.inf, metrics=top, seasons=2000).cells
    assert abs(cell["top"].item() - 0.2) < 4 * cell["top_se"].item()


@pytest.mark.parametrize("package", ["plain", "namespace"])
def test_a_change_deep_in_a_package_is_a_change_of_code(tmp_path, package):
    (tmp_path / "lib").mkdir()
    if package == "plain":
        (tmp_path / "lib/__init__.py").touch()
    (tmp_path / "mine.py").write_text("import lib.helper\ndef lead(s):\n    return lib.helper.times(s.points[0])\n")
    digests = []
    for factor in 2, 2, 3:
        (tmp_path / "lib/helper.py").write_text(f"import numpy\ntimes = numpy.vectorize(lambda x: {factor} * x)\n")
        digests.append(
            load_sweep({"metrics": f"{tmp_path}/mine.py:lead", "grid": {"format": "1RR"}}).file.code["lead"].digest
        )
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("model", "return home.luck[0] > 0.5, away.luck[0] < 0", r"line 2, in mine: it returned bool of shape \(96,\)"),
        ("model", "return home.luck > 0.5", "line 2, in mine: it must return two arrays"),
        ("model", "pass", "line 2, in mine: it must return two arrays"),
        ("model", "return np.log(home.rating) > home.luck, home.luck < 0", "line 3, in mine: a NaN arose"),
        ("model", "return np.full(home.luck.shape, np.nan), home.luck < 0", "line 2, in mine: it returned NaN goals"),
        ("model", "from scipy import stats; return home.luck > stats.norm.cdf(0, scale=0), 0", "line 3.*a NaN"),
        ("model", "return home.luck, home.luck < 0", "Give whole numbers"),
        ("model", "return 2 * (home.luck > 0.5), home.luck < 0", "set has_goals = True"),
        ("model", "return home.attack, away.attack", "line 3, in mine: AttributeError: .*`rho`"),
        ("model", "return np.random.default_rng().random(home.luck.shape) > 0.5, home.luck < 0", "Draw no random"),
        ("strengths", "return home - home.mean()", "let each season, a column, stand by itself"),
        ("strengths", "return np.sqrt(home)", "line 3, in mine: a NaN arose"),
        ("metrics", "return home.points", r"line 2, in mine: it returned float64 of shape \(12, 96\).*\(96,\)"),
        ("metrics", "return 0.3", r"of shape \(\)"),
        ("metrics", "return 1 / (home.points[0] * 0)", "line 2, in mine: it returned inf"),
        ("metrics", "return np.linalg.inv(home.points)", "line 3, in mine: LinAlgError"),
        ("metrics", "raise SystemExit", "line 3, in mine: SystemExit"),
        ("metrics", "return (", "line 3: '\\(' was never closed"),
    ],
)
def test_a_fault_is_caught_before_the_sweep_starts(tmp_path, kind, body, message):
    (tmp_path / "mine.py").write_text(f"import numpy as np\ndef mine(home, away=None):\n    {body}\n")
    own = {kind: f"{tmp_path}/mine.py:mine"}
    sweep = {**own, "grid": {"format": "1RR"}} if kind == "metrics" else {"grid": {"format": "1RR", **own}}
    with pytest.raises(InputError, match=message):
        study.run(sweep, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "nowhere.py:Elo"}, "model: .*nowhere.py: cannot be read"),
        ({"model": f"{ROOT}/tests/support/own_code.py:write_exampel"}, "Did you mean 'write_example'"),
        ({"model": lambda home, away, D=1, d=2: None}, "must differ in more than case"),
        ({"model": "mine.py"}, "named like mine.py:Elo"),
        ({"model": coin, "parameters": {"slop": 1}}, "parameters: no model of your own here has 'slop'"),
        ({"model": lambda home, away, alpha=1: None}, "the parameter 'alpha' has the name of one of our columns"),
    ],
)
def test_what_cannot_be_loaded_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        study.compare("1RR", **keys)


NOTEBOOK = """
import sys
from mine import Elo, title_margin
from leaguesweep import study
from leaguesweep.study import execution

def two_giants(z):
    z[:2] += 3
    return z

execution.RAY_FROM_SECONDS = 0
grid = {"model": Elo, "home_edge": [0, 60], "strengths": ["normal", two_giants], "format": ["2RR", "3RR+(1RR/1RR)"]}
study.run({"seasons": int(sys.argv[1]), "metrics": [title_margin], "grid": grid}, "objects", workers=2)
"""


@pytest.mark.slow
def test_objects_reach_embedded_ray_and_resume_in_another_process(tmp_path):
    write_example(tmp_path / "code")
    (tmp_path / "code/notebook.py").write_text(NOTEBOOK)
    for seasons in "500", "1000":
        subprocess.run([sys.executable, "code/notebook.py", seasons], cwd=tmp_path, check=True)
    on_threads = run_here(tmp_path / "code/elo.toml", tmp_path / "files", seasons=1000)
    found, expected = (
        results.table("cells")["title_margin"].sort()
        for results in (study.open_results(tmp_path / "objects"), on_threads)
    )
    assert found.to_list() == expected.to_list()
