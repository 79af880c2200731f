import pytest

from leaguesweep import study
from leaguesweep.engine.errors import InputError
from leaguesweep.engine.formats.format import Group
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.tie_breaks import ByRule
from leaguesweep.sweeps.loading import load_sweep
from leaguesweep.sweeps.spec.named_formats import find_format, preset_names
from leaguesweep.sweeps.store.manifest import Manifest

FINAL = """
teams = 14
tie_breaks = ["Goal difference", "lots"]
[[stages]]
legs = 2
[[stages]]
groups = [6, 8]
legs = 1
carry = 0.5
[[stages]]
places = [1, 2]
knockout = { legs = 2 }
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "mine.toml").write_text(text)
        return load_sweep(tmp_path / "mine.toml")

    return load


def cells(sweep):
    return [(league.world.teams, c.format.name, c.points.win) for league in sweep.leagues for c in league.contests]


@pytest.mark.parametrize(
    ("name", "count", "seasons"),
    [
        ("quick", 36, 10_000),
        *(
            (name, count, 100_000)
            for name, count in [
                ("paper", 441),
                ("ordinal", 441),
                ("rounds", 10),
                ("points", 8),
                ("full", 12_544),
            ]
        ),
    ],
)
def test_the_bundled_sweeps(name, count, seasons):
    sweep = load_sweep(name)
    assert (sweep.cells, sweep.file.seasons) == (count, seasons)


def test_every_preset_has_its_season_and_prizes():
    tables = [find_format(name, {}, None)[1] for name in preset_names()]
    assert all(table.season and table.assumed and len(table.stated_prizes) == 3 for table in tables)


REAL_MATCHES = {
    "champions-league-2023": 125, "champions-league-2024": 189, "world-cup-2022": 64, "world-cup-2026": 104,
    "euro-2024": 51, "mls-2025": 510 + 33, "argentina-2025": 240 + 15, "championship-2026": 552 + 7, "italy": 380,
    "france": 306, "netherlands": 306, "portugal": 306, "brazil": 380, "belgium-2026": 306, "austria-2026": 192,
    "poland-2026": 306,
}  # fmt: skip


def test_the_presets_have_the_real_numbers_of_matches():
    assert {name: study.explain(name).matches for name in REAL_MATCHES} == REAL_MATCHES


GROUPS = {"pairing": "4x1RR"}


@pytest.mark.parametrize(
    ("stages", "cause"),
    [
        ({"pairing": "7LP"}, "cannot have half of its matches at home"),
        ({"pairing": "16LP"}, "It needs 17 teams"),
        ({"pairing": "8LP", "pots": 3}, "Use 4 pots"),
        ({"pairing": "6LP", "pots": 3}, "16 teams do not divide into 3 equal pots"),
        ({"pairing": "10SW"}, "Use at most 9"),
        ({"legs": 1, "pots": 2}, "'pots' is for parallel groups"),
        ({**GROUPS, "pots": 3}, "groups of 4 cannot take equally many"),
        ({"pairing": "4LP", "pots": 4, "across": 2}, "'across' is for parallel groups"),
        ({"pots": 2, "knockout": {"draw": "lots"}}, "pots draw the first round"),
        ([GROUPS, {"places": [1, 3], "knockout": {"third_place": True}}], "two beaten semi-finalists"),
        ({"pairing": "3x1RR", "across": 2}, "need equal groups"),
        ({"knockout": {"legs": 2, "best_of": 3}}, "two legs or is a series"),
        ({"knockout": {"best_of": 4}}, "Use an odd number"),
        ({"knockout": {"placement": True, "reseed": True}}, "needs a fixed bracket"),
        ({"knockout": {"rounds": [{}] * 5}}, "'rounds' lists 5"),
        ({"legs": 1, "third_place": True}, "belongs inside 'knockout'"),
        *(
            ([first, {"places": [1, 6], "knockout": {"rounds": [{"ties": ties.split()} for ties in rounds]}}], cause)
            for first, rounds, cause in [
                ({"legs": 1}, ["1A-2B"], "do not come straight from parallel groups"),
                (GROUPS, ["1A-1E"], "no group E"),
                (GROUPS, ["1A-1B 1A-1C"], "'1A' is in two ties"),
                (GROUPS, ["1A-2A 1B-2B", "1C-W1 1D-W2"], "no room for the teams in place 2 if those of groups A, C"),
                (GROUPS, ["1A-1B 1C-3A"], "has 0 teams from place 3"),
                (GROUPS, ["3-6 4-5"], "seed 1 is in none of the ties"),
                (GROUPS, ["1-6 2-5 3-4"], "3 winners"),
                (GROUPS, ["1-W1"], "the rounds before it have 0 ties"),
                (GROUPS, ["1/2"], "cannot read the tie"),
            ]
        ),
    ],
)
def test_an_impossible_competition_is_refused_with_its_cause(stages, cause):
    with pytest.raises(study.InputError, match=cause):
        study.explain({"stages": stages}, 16)


@pytest.mark.parametrize(
    ("name", "stage", "rules"),
    [
        ("germany", 1, "goal difference; goals scored; head-to-head goal difference and away goals; away goals"),
        ("england", 1, "goal difference; goals scored; head-to-head points and away goals"),
        ("czechia", 1, "head-to-head points, goal difference and goals; goal difference; goals scored"),
        ("czechia", 2, "rank at the end of the stage before"),
        ("switzerland", 2, "goal difference; goals scored; head-to-head points, goal difference and goals"),
        ("romania-2024", 2, "head-to-head points, goal difference and goals in stage 2; goal difference; goals scored"),
        ("romania-2016", 2, "in stage 2; goal difference in stage 2; goals scored in stage 2"),
        ("austria-2024", 2, "goals and away goals; goal difference; goals scored; wins; away wins; away goals"),
    ],
)
def test_the_presets_tie_breaks(name, stage, rules):
    assert [line for line in study.explain(name).rules if "Level" in line][stage - 1].endswith(f"{rules}; lots.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[grid]\nsigmma = 1", "grid: unknown key 'sigmma'. Did you mean 'sigma'"),
        ("seeds = 1\n[grid]", "Did you mean 'seed'"),
        ("alpha = 1\n[grid]", r"belongs under \[grid\]"),
        ("[grid]\nseasons = 10", "belongs at the top"),
        ("seed = 1", "grid: is missing"),
        ("[grid]\nsigma = []", "grid.sigma: is empty"),
        ("[grid]\nsigma = -1", "grid.sigma: -1 cannot be used.*greater than or equal to 0"),
        ("[grid]\nsigma = nan", "grid.sigma: nan cannot"),
        ("[grid]\nsigma = true", "needs a number"),
        ("[grid]\nsigma = 0,3", r"line 2.*decimal point"),
        ("[grid]\nalpha = 0", "grid.alpha: .*0.5 or more, or inf"),
        ("[[grid]]\n[[grid]]\nteams = 129", r"grid\[2\].teams: 129.*128"),
        ("[grid]\nteams = 12.5", "grid.teams: 12.5"),
        ("[grid]\nwin_points = 2.125", "finer than hundredths"),
        ("[grid]\nmodel = 'elo'", "grid.model: unknown model 'elo'.*ordinal"),
        ("[grid]\nmodel = 'poisson'\nrho = 0.3", "grid.rho: only"),
        ("[grid]\nmodel = 'ordinal'\nintercept = -1", "grid.intercept"),
        ("[grid]\nformat = '2RR+'", r"grid.format: '2RR\+': cannot read it. Write it like"),
        ("[grid]\nformat = 'scotlnd'", "Did you mean 'scotland'"),
        ("[grid]\nteams = 3", "grid.format: .*too small to play.*at least 4"),
        ("[grid]\nteams = 12\nformat = '2RR+(6:1RR/8:1RR)'", "is for 14 teams"),
        (
            "[grid]\nmodel = 'ordinal'\nformat = 'scotland'",
            "uses goal difference, goals, but the ordinal model",
        ),
        ("[grid]\nmodel = 'ordinal'\nformat = '2KO'", "aggregate goals, but"),
        (
            "keep_seasons = true\nseasons = 1_000_000_000\n[grid]",
            "216.0 GB of ranks. The limits are 500,000,000 and 10 GB",
        ),
        ("[grid]\npool = 10", "cannot fill a league of 12"),
        ("metrics = ['dead_match']\n[grid]", "Did you mean 'dead_matches'"),
        ("baseline = 'scotlund'\n[grid]", "baseline: .*Did you mean 'scotland'"),
        (
            f"[grid]\nalpha = {list(range(1, 1001))}\nsigma = {[k / 1000 for k in range(1000)]}",
            "9,000,000 cells",
        ),
        ("[grid]\n[formats.2RR]\nstages = {legs = 1}", "already means a format"),
        (
            "[grid]\n[formats.a]\nteams = 12\nstages = [{legs = 1}, {legs = 1, groups = [6, 8]}]",
            "add up to 14 teams, not 12",
        ),
        ("[grid]\n[formats.a]\nstages = [{legs = 1}, {groups = [6, 8]}]", "stage 2: a group plays nothing"),
        ("[grid]\n[formats.a]\nstages = [{leg = 1}]", r"formats.a.stages\[1\]: unknown key 'leg'"),
        ("[grid]\n[formats.a]\nstages = [{legs = 1, tie_breaks = ['lots', 'goals']}]", "must come last"),
        ("[grid]\n[formats.a]\nstages = [{legs = 1, tie_breaks = ['earlier_rank']}]", "has not been played"),
        ("[grid]\n[formats.a]\nstages = [{legs = 1}, {legs = 1, carry = '1/0'}]", "not a share"),
        ("[grid]\n[formats.a]\npoints = {draw = 4}\nstages = {legs = 1}", "a draw must lie between"),
    ],
)
def test_bad_input_names_the_file_the_key_and_the_mend(load, text, message):
    with pytest.raises(InputError, match=f"mine.toml: .*{message}"):
        load(text)


def test_spelling_and_repeats_do_not_matter(load):
    clean = load('[grid]\nmodel = "correlated-poisson"\nalpha = inf\nformat = "1/2*2RR+(1RR/1RR)"\nwin_points = 2')
    typed = '\ufeff[Grid]\r\nModel = "Correlated Poisson"\r\nalpha = ["inf", inf]\r\nWin-Points = 2.0\r\n'
    assert load(typed + 'format = ["½·2rr + (1rr/1rr)", "1/2*2RR+(1RR/1RR)"]').leagues == clean.leagues


def test_blocks_form_a_union(load):
    sweep = load('[[grid]]\nformat = ["1RR", "2RR"]\n[[grid]]\nteams = [12, 4]\nformat = ["2RR", "3RR"]')
    assert sorted(cells(sweep)) == [
        (4, "2RR", 300),
        (4, "3RR", 300),
        *((12, f"{k}RR", 300) for k in (1, 2, 3)),
    ]


def test_a_format_of_fixed_size_or_points_runs_where_it_fits_and_counts_once(load):
    own = "[formats.own]\npoints = {win = 2}\nstages = {legs = 1}"
    sweep = load(f'[grid]\nteams = [12, 16]\nwin_points = [3, 4]\nformat = ["Scotland", "own"]\n{own}')
    assert cells(sweep) == [(12, "scotland", 300), (12, "scotland", 400), (12, "own", 200), (16, "own", 200)]
    assert sweep.notes == (
        "'scotland' runs with 12 teams only.",
        "'own' states its own points, so it ignores win_points and counts once.",
    )


def test_a_format_file_is_found_beside_the_sweep_and_travels_in_the_manifest(load, tmp_path):
    (tmp_path / "final.toml").write_text(FINAL)
    sweep = load('[grid]\nalpha = inf\nformat = ["final.toml", "2RR"]')
    assert cells(sweep) == [(14, "final", 300), (14, "2RR", 300)]
    format, points = sweep.leagues[0].contests[0].format, sweep.leagues[0].contests[0].points
    assert (format.rounds, format.matches, points) == (26 + 7 + 2, 182 + 15 + 28 + 2, Points())
    assert format.stages[1].tie_breaks == (ByRule("goal_difference"),)
    assert format.stages[2].groups[1] == Group(12)
    (tmp_path / "final.toml").unlink()
    assert Manifest.from_json(Manifest.of(sweep, "numba").to_json(), "").sweep.leagues == sweep.leagues
