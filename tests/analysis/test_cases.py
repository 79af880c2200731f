"""Invented files, each of a kind that was once misread or refused, with their right answers."""

from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.study import InputError, Selection
from support.commands import leaguesweep

CASES = Path(__file__).parent / "cases"
REFERENCE = {
    "Brindle United": 19, "Ashford Town": 18, "Farley Rovers": 15, "Elmstead": 13, "Dunmore City": 11, "Corby Vale": 7,
}  # fmt: skip


def points(name, format="2RR", **selection):
    return dict(study.table(CASES / name, format, selection=Selection(**selection)).select("team", "points").rows())


def sizes(name, **selection):
    return {season.label: len(season.home) for season in Selection(**selection).read(CASES / name)}


@pytest.mark.parametrize(
    "name",
    [
        *("footballcsv-postponed-mark.csv", "date-yy-mm-dd.csv", "results.parquet", "host-country-column.csv"),
        *("odds-named-home-away.csv", "json-api.json", "json-array.json"),
        *(f"header-{kind}.csv" for kind in ("german", "kaggle-events", "spanish", "understat")),
    ],
)
def test_a_layout_reads_as_the_reference(name):
    assert_frame_equal(study.table(CASES / name, "2RR"), study.table(CASES / "reference.csv", "2RR"))
    assert points(name) == REFERENCE
    (season,), (reference,) = (Selection().read(CASES / file) for file in (name, "reference.csv"))
    assert season.days.tolist() == reference.days.tolist()


def test_odds_named_as_teams_are_odds():
    (season,) = Selection().read(CASES / "odds-named-home-away.csv")
    assert season.chances[0, 0] == pytest.approx(1 / 1.5 / (1 / 1.5 + 1 / 3.4 + 1 / 6.001))


def test_a_league_match_with_a_shoot_out_is_a_draw():
    assert points("score-shootout-fbref.csv") == REFERENCE | {"Elmstead": 11, "Dunmore City": 12}


def test_spelling(caplog):
    assert "桜台" in points("utf8-garbled.csv")
    assert not caplog.text
    assert {"Nordhøj", "Sørvik", "São Brás", "Atlètic Vall"} < points("windows-1252.csv").keys()
    assert "read as Windows-1252, which gives Nordhøj" in caplog.text
    assert "Sřrvik" in leaguesweep("fit", CASES / "windows-1252.csv", "--encoding", "cp1250").stdout


def test_seasons_are_told_apart_and_picked(caplog):
    table = points("season-end-year.csv", season="2022/23")
    assert table["Corby Vale"] == table["Farley Rovers"] == 16
    assert sizes("season-end-year.csv", season="2022/23") == {"2023": 30}
    assert sizes("season-codes.csv", season="2020/21") == {"2021": 30}
    assert sizes("date-header-unknown.csv") == {"2022/23": 30, "2023/24": 30}
    assert [sizes("next-season-same-clubs.csv", season=year) for year in (2018, 2019)] == [{"2018": 90}, {"2019": 12}]
    with pytest.raises(InputError, match="Give --season one of: 2018 and 2019"):
        study.fit(CASES / "next-season-same-clubs.csv")
    full = ["2021/2022", "2022/2023", "2023/2024"]
    assert [*sizes("current-season-just-begun.csv", season="2021-2023")] == full
    assert study.calibrate(CASES / "current-season-just-begun.csv").seasons == 3
    assert "2024/2025: has barely begun, with 9 matches" in caplog.text


def test_scheduled_fixtures_are_kept_apart():
    table = study.table(CASES / "status-scheduled.csv", "2RR")
    assert table["played"].to_list() == [6] * 6
    assert dict(table.select("team", "points").rows()[:2]) == {"Ashford Town": 13, "Brindle United": 13}
    (season,) = Selection().read(CASES / "status-scheduled.csv")
    assert len(season.unplayed) == 12
    assert (str(season.unplayed[-1].date), *season.unplayed[-1][1:]) == ("2023-10-21", "Dunmore City", "Elmstead")


def test_a_bye_is_no_team():
    table = points("bye-nil-nil.csv")
    assert (len(table), table["Brindle United"]) == (5, 17)


@pytest.mark.parametrize(
    ("name", "format", "champion"),
    [("germany-aggregate.csv", "germany", "Club A"), ("playin-shootout.json", "mexico-2025", "Club H")],
)
def test_the_champion(name, format, champion, caplog):
    assert next(iter(points(name, format))) == champion
    assert not caplog.text


def test_a_missing_match_and_a_play_off_are_named(caplog):
    assert len(points("split-missing-match.csv", "2RR+(2RR/2RR)")) == 6
    assert "1 match missing or still to play: Dunmore City v Elmstead" in caplog.text
    assert "no place in 2RR+(2RR/2RR): Corby Vale v Dunmore City (2024-11-13)" in caplog.text


def test_an_outsider_is_no_renamed_club(caplog):
    fitted = study.fit(CASES / "outsider-taken-for-rename.csv")
    assert (fitted.summary["matches"], len(fitted.teams)) == (110, 8)
    assert "Ironbridge v Glenholm (2025-01-15) and Glenholm v Ironbridge (2025-01-19)" in caplog.text


def test_both_tournaments(caplog):
    assert points("two-tournaments.csv", "1RR")["Ashford Town"] == 15
    assert "give --tournament 2" in caplog.text
    assert points("two-tournaments.csv", "1RR", tournament=2)["Farley Rovers"] == 15
    assert sizes("two-tournaments.csv", tournament="clausura") == {"2024/25 tournament 2": 15}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("replayed-match.csv", "Farley Rovers host Ashford Town twice"),
        ("openfootball.txt", "Football.TXT"),
        ("cross-table.csv", "is a cross table"),
    ],
)
def test_a_refusal_names_the_cause(name, message):
    with pytest.raises(InputError, match=message):
        points(name)
