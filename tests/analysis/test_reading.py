import io
from datetime import timedelta

import numpy as np
import openpyxl
import pytest

from leaguesweep.analysis.matches import sources
from leaguesweep.engine.errors import InputError
from support.matches import (
    FOOTBALL_DATA,
    HEADER,
    MATCHES,
    made_up_rows,
    matches_of,
    needs_matches,
    read_seasons,
    text_of,
)

ROWS = list(made_up_rows())


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"{2016 + number}-{17 + number}")
        for row in [["Our league"], [], HEADER, *rows]:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


VARIANTS = {
    "semicolons": text_of(ROWS, delimiter=";"),
    "tabs in UTF-16": text_of(ROWS, delimiter="\t").encode("utf-16"),
    "Windows": text_of(ROWS).encode("cp1252"),
    "a title and notes": f"\ufeffOur league, 2016\n\n{text_of(ROWS)},,,,\nSource: the club secretary\n",
    "other case and spaces": text_of(
        [(d, f" {h} ", a, x, y) for d, h, a, x, y in ROWS], ["DATE ", "Home Team", "AWAY", " HG", "ag"]
    ),
    "one score column": text_of(
        [(d, h, f"{x} \N{EN DASH} {y}", a) for d, h, a, x, y in ROWS], ["Date", "Home", "Score", "Away"]
    ),
    "reversed": text_of(ROWS[::-1]),
    "a repeated header": text_of(ROWS[:9]) + text_of(ROWS[9:]),
    "one season on two sheets": workbook(ROWS[:15], ROWS[15:]),
    "two spellings of the season": text_of(
        [(*row, f"2016{'/-'[k % 2]}17") for k, row in enumerate(ROWS)], [*HEADER, "season"]
    ),
    "xlsx": workbook(ROWS),
    **{
        dates: text_of(ROWS, dates=dates)
        for dates in ("%d/%m/%y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%a %b %d %Y", "%d-%b-%y", "%Y%m%d", "%d %B %Y")
    },
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, name):
    assert matches_of(read(VARIANTS[name])) == sorted((day.toordinal(), *rest) for day, *rest in ROWS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text_of([*ROWS[:3], (*ROWS[3][:3], "two", 1)]), "line 5: cannot read the score 'two' and '1'"),
        (text_of([*ROWS[:3], (*ROWS[3][:3], 2, "")]), "line 5: cannot read the score"),
        (text_of([*ROWS[:3], (*ROWS[3][:3], -1, 1)]), "line 5: cannot read the score"),
        (text_of(ROWS[:3], dates="%d/%m/%Y"), "line 2: 06/08/2016 may have the day or the month first"),
        (text_of(ROWS[:6], dates="%d/%m/%Y") + "08/27/2016,A,B,1,1", "line 5 has the day first.*line 8 the month"),
        (text_of(ROWS, dates="%d %b"), "line 2: cannot read the date '06 Aug'"),
        (text_of([*ROWS, ROWS[0]]), "line 32: repeats the match of line 2"),
        (text_of(made_up_rows(2)), "several seasons. Give --season one of: 2016/17 and 2017/18"),
        (text_of([*ROWS, *((d, h + " B", a + " B", x, y) for d, h, a, x, y in ROWS)]), "mixes leagues that never meet"),
        (
            text_of(ROWS).replace("M'gladbach", "M'gladbch", 1),
            "line .: M'gladbch plays only 1 match. Is it M'gladbach",
        ),
        (workbook(ROWS, list(made_up_rows(2))[30:]), "several seasons. Give --season one of: 2016/17 and 2017/18"),
        (
            text_of(
                [
                    (d, *("Spurs" if t == "Alba" and k > 20 else t for t in ts), x, y)
                    for k, (d, *ts, x, y) in enumerate(ROWS)
                ]
            ),
            "Spurs plays only 3 matches. Is it Alba",
        ),
        (
            text_of([(ROWS[0][0].replace(year=2061), *ROWS[0][1:]), *ROWS[1:]]),
            "line 2: 2061-08-06 is far from the other dates",
        ),
        (text_of([*ROWS, *((d + timedelta(250), *rest) for d, *rest in ROWS)]), "several seasons"),
        ("year,home,away,score\n2015,A,B,1-0\n2016,A,B,1-1", "several seasons"),
        (text_of(ROWS[:3], dates="%Y-%d-%m") + "13/08/2016,A,B,1,1", "probably swapped day and month"),
        (workbook(ROWS, [(d, h + " B", a + " B", x, y) for d, h, a, x, y in ROWS]), "several leagues"),
        ("name,age\nAda,36\n", "has no column for home, away and score. Its columns are name and age. .*--columns"),
        (b"", "is empty"),
        (b"PK\x03\x04broken", "not an xlsx workbook"),
        ('{"matches": [{"team1": "A"}]}', "has no column for away and score. Its columns are team1"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_unclear_file_is_refused_with_its_line(read, content, message):
    with pytest.raises(InputError, match=f"mine.csv: .*{message}"):
        read(content)


def test_odds_in_any_notation(read):
    rows = [
        (*ROWS[k], *odds) for k, odds in enumerate([("1.5", "4", "6"), ("1/2", "3/1", "5/1"), ("-200", "+300", "+500")])
    ]
    season = read(text_of(rows, [*HEADER, "home_odds", "draw_odds", "away_odds"]))
    np.testing.assert_allclose(season.chances, [[8 / 13, 3 / 13, 2 / 13]] * 3)


def test_the_date_order_can_be_given(read):
    days = [read(text_of(ROWS[:3], dates="%d/%m/%Y"), date_order=order).days[0] for order in ("dmy", "mdy")]
    assert days == [ROWS[0][0].toordinal(), ROWS[0][0].replace(month=6, day=8).toordinal()]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="over the limit"):
        read(text_of(ROWS))


@needs_matches
def test_every_real_file_reads_and_agrees_with_its_twin_in_another_layout():
    for path in (*MATCHES.glob("restricted/f*/*"), *MATCHES.glob("open/[fo]*/*")):
        seasons = read_seasons(path)
        assert len(seasons) == (9 if path.stem in ("POL", "ROU", "AUT") else 1), path
        assert all(10 <= len(season.teams) <= 22 for season in seasons), path
        if (twin := MATCHES / "open/big5" / path.name).exists():
            assert matches_of(seasons[0]) == matches_of(read_seasons(twin)[0]), path
    (poland,) = read_seasons(FOOTBALL_DATA / "POL.csv", "2016-17")
    assert matches_of(poland) == matches_of(read_seasons(MATCHES / "open/footballcsv/pl.1_2016-17.csv")[0])


@needs_matches
@pytest.mark.parametrize(
    ("path", "options", "teams", "matches", "note"),
    [
        (
            "restricted/football-data/ROU.csv",
            {"season": "2016/17"},
            14,
            268,
            "2 play-off or cup matches of outside teams (UTA Arad): Poli Timisoara v UTA Arad (2017-06-12)",
        ),
        ("open/footballcsv/ro.1_2016-17.csv", {}, 14, 268, "UTA Arad"),
        ("restricted/football-data/AUT.csv", {"season": "2017"}, 10, 180, "Neustadt"),
        ("restricted/fixturedownload/epl-2023-GMTStandardTime.csv", {}, 20, 256, "124 unplayed fixtures"),
        ("open/openfootball/sco.1_2019-20.json", {}, 12, 179, "19 unplayed fixtures"),
        ("restricted/engsoccerdata/scotland_2015-2016.csv", {"season": "2016/17", "tier": "1"}, 12, 228, ""),
    ],
)
def test_what_is_left_out_is_counted(path, options, teams, matches, note):
    (season,) = read_seasons(MATCHES / path, **options)
    assert (len(season.teams), len(season.home)) == (teams, matches)
    assert note in " ".join(season.notes)


@needs_matches
def test_tiers_are_not_merged_and_odds_are_found():
    with pytest.raises(InputError, match="Give --tier one of: 1, 2, 3 and 4"):
        read_seasons(MATCHES / "restricted/engsoccerdata/scotland_2015-2016.csv")
    for name in "POL_2024-25_partial", "SC0_2018-19", "SC0_2019-20", "D1_2024-25":
        np.testing.assert_allclose(read_seasons(FOOTBALL_DATA / f"{name}.csv")[0].chances.sum(axis=1), 1)
