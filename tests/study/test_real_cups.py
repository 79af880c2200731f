"""`table` on cups. Invented ones, in which the better club always wins, have known right answers."""

import datetime
from itertools import combinations

import numpy as np
import polars as pl
import pytest

from leaguesweep import study
from support.commands import leaguesweep
from support.same_luck import matches_of
from support.seasons import blocks


def frame(matches, **columns):
    """From (day, home, away, score)."""
    day = [datetime.date(2022, 6, 1) + datetime.timedelta(3 * match[0]) for match in matches]
    sides = {name: [str(match[k]) for match in matches] for k, name in enumerate(("home", "away", "score"), 1)}
    return pl.DataFrame({"date": day, **sides, **columns})


def written_out(block, s):
    """Under names that say nothing of the seats."""
    names = [f"Club {k}" for k in np.random.default_rng(s).permutation(block.teams)]
    matches = sorted(match for some in block.all_matches for match in matches_of(some, s))
    return names, frame([(date, names[home], names[away], f"{x}-{y}") for date, home, away, x, y in matches])


@pytest.mark.parametrize(
    ("name", "teams"),
    [
        *((name, None) for name in ("world-cup-2022", "world-cup-2026", "euro-2024", "argentina-2025", "mls-2025")),
        *((name, None) for name in ("champions-league-2023", "champions-league-2024", "championship-2026")),
        ("5SW+(4:BO5)", 13),
        ("0*4x1RR+(8:2x2RR)+(4:DE)", 18),
    ],
)
def test_a_simulated_cup_is_ranked_alike_from_its_file(name, teams):
    """With thousands of goals nothing ends level, and the tie-breaks that read them leave nothing to lots."""
    (block,) = blocks(name, 32, intercept=10.0, **({"teams": teams} if teams else {}))
    for s in range(3):
        names, results = written_out(block, s)
        table = study.table(results, name)
        first_stage, engines = block.table.history[0], [names[team] for team in block.table.order[:, s]]
        assert table["team"][0] == engines[0]
        assert dict(table.select("team", "points").iter_rows()) == dict(
            zip(names, block.table.points[:, s] / 100, strict=True)
        )
        if teams is None:
            assert table["team"].to_list() == engines
        if first_stage.stage.has_parallel_groups and teams is None:
            groups = table.group_by("drawn_group").agg("team")["team"].to_list()
            assert sorted(map(sorted, groups)) == sorted(sorted(names[k :: len(groups)]) for k in range(len(groups)))


@pytest.mark.parametrize(("name", "teams"), [("KO", 16), ("KO", 11), ("2KO", 8), ("BO3", 6), ("DE", 8), ("DE", 12)])
def test_a_knockout_is_paired_as_on_file(name, teams, caplog):
    (block,) = blocks(name, 32, intercept=10.0, teams=teams)
    for s in range(8):
        names, results = written_out(block, s)
        table = study.table(results, name)
        went_out = dict(zip(names, block.table.played.last_date[:, s], strict=True))
        assert table["team"][0] == names[block.table.order[0, s]]
        assert [*map(went_out.get, table["team"])] == sorted(went_out.values(), reverse=True)
        assert table["played"].sum() == 2 * len(results)
    assert not caplog.text


SEMI_FINALS = [
    (0, "Zulu", "Alpha", "2-0"),
    (0, "Mike", "Bravo", "1-1"),
    (1, "Alpha", "Mike", "0-3"),
    (2, "Zulu", "Bravo", "0-0 (3-4 pens)"),
]


def test_the_command_names_who_beat_whom(tmp_path):
    frame(SEMI_FINALS).write_csv(tmp_path / "cup.csv")
    (tmp_path / "cup.toml").write_text("[[stages]]\nknockout = { third_place = true }\n")
    shown = leaguesweep("table", tmp_path / "cup.csv", "--format", tmp_path / "cup.toml")
    assert "last match is taken to have won" in shown.stderr
    table = study.table(tmp_path / "cup.csv", tmp_path / "cup.toml")
    assert table.select("team", "beaten_by").rows() == [
        ("Bravo", None),
        ("Zulu", "Bravo"),
        ("Mike", "Bravo"),
        ("Alpha", "Mike"),
    ]


GROUPS = [
    (day, f"{group}{one}", f"{group}{other}", "1-0")
    for day, pairs in enumerate([((1, 2), (3, 4)), ((1, 3), (2, 4)), ((1, 4), (2, 3))])
    for group in "XY"
    for one, other in pairs
]


def test_a_group_stage_that_has_only_begun_needs_its_labels(caplog):
    with pytest.raises(study.InputError, match=r"do not show 2 groups of 4.*add a group column"):
        study.table(frame(GROUPS[:4]), "2x1RR")
    table = study.table(frame(GROUPS[:4], Group=["Group F", "Group F", "C", "C"]), "2x1RR")
    assert set(table.filter(drawn_group="F")["team"]) == {"X1", "X2", "X3", "X4"}
    assert "8 matches missing or still to play" in caplog.text
    table = study.table(frame(GROUPS[:8]), "2x1RR+(4:KO)")
    assert table.filter(place_in_group=1).sort("team").select("team", "drawn_group").rows() == [
        ("X1", "A"),
        ("Y1", "B"),
    ]


def test_a_team_that_plays_on_has_won_the_lot_and_no_other_may_play_on():
    level = [(*match[:3], "0-0") for match in GROUPS]
    for x, y in combinations(range(1, 5), 2):
        table = study.table(frame([*level, (5, f"X{x}", f"Y{y}", "1-0")]), "2x1RR+(2:KO)")
        assert table["team"][:2].to_list() == [f"X{x}", f"Y{y}"]
    with pytest.raises(study.InputError, match=r"Y2 play on after stage 1, but the format leaves them in place [34]"):
        study.table(frame([*GROUPS, (5, "X1", "Y2", "1-0")]), "2x1RR+(2:KO)")


@pytest.mark.parametrize(("name", "cause"), [("3x1RR", "do not show 3 groups of 3 or 2"), ("KO", "and yet")])
def test_a_file_that_is_no_such_cup_is_refused(name, cause):
    with pytest.raises(study.InputError, match=cause):
        study.table(frame(GROUPS[2:]), name)


@pytest.mark.parametrize(("score", "status"), [("3-2 OT", ""), ("3-2 SO", ""), ("2-2 (4-3 pens)", ""), ("3-2", "OT")])
def test_points_for_overtime(score, status):
    hockey = {"points": {"win": 3, "overtime_win": 2, "overtime_loss": 1}, "stages": {"legs": 1}}
    results = frame([(0, "A", "B", score), (1, "B", "C", "4-1"), (2, "C", "A", "0-1")], overtime=[status, "", ""])
    assert study.table(results, hockey).select("team", "points").rows() == [("A", 5), ("B", 4), ("C", 0)]


KNOCKOUT = [(4, "X1", "Y2", "1-0"), (4, "Y1", "X2", "1-0"), (5, "X1", "Y1", "1-0")]
THIRD_PLACE = {"stages": [{"pairing": "2x1RR"}, {"places": [1, 4], "knockout": {"third_place": True}}]}


@pytest.mark.parametrize("more", [[], [(5, "X2", "Y2", "1-0")]])
def test_a_beaten_team_that_plays_on_is_refused(more):
    with pytest.raises(study.InputError, match=r"X\d lost to Y\d, and yet play on in X\d v Y\d"):
        study.table(frame([*GROUPS, (4, "X1", "Y2", "0-1"), *KNOCKOUT[1:], *more]), THIRD_PLACE)


def test_a_later_meeting_does_not_stand_in_for_a_missing_group_match(caplog):
    ties = [(4, "X1", "Y2", "1-0"), (4, "Y1", "X2", "0-1"), (5, "X1", "X2", "0-1")]
    table = study.table(frame([*GROUPS[1:], *ties]), "2x1RR+(4:KO)")
    assert table.select("team", "played", "points").rows()[:2] == [("X2", 2, 6), ("X1", 2, 6)]
    assert "1 match missing or still to play, of X1 and X2" in caplog.text


@pytest.mark.parametrize("missing", [None, 0, 4])
def test_the_byes_of_whole_swiss_rounds_count(missing):
    games = [
        (0, "A", "B", "1-0"),
        (0, "C", "D", "1-0"),
        (1, "A", "E", "½-½"),
        (1, "C", "B", "1-0"),
        (2, "A", "C", "1-0"),
    ]
    table = study.table(frame([game for k, game in enumerate(games) if k != missing]), "3SW")
    assert dict(table.filter(pl.col("team") > "C").select("team", "points").rows()) == {
        "D": 3,
        "E": 1 if missing == 0 else 4,
    }


def test_a_misspelt_team_is_named(caplog):
    ties = frame([(0, "Arsenal", "Bolton", "1-0"), (0, "Chelsea", "Derby", "1-0"), (1, "Arsenal", "Chelsae", "1-0")])
    with pytest.raises(study.InputError, match=r"not 5\. Are Chelsae and Chelsea one team\?"):
        study.table(ties, "4:KO")
    study.table(ties, "KO")
    assert "Are Chelsae and Chelsea one team?" in caplog.text
