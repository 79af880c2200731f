"""Which rows are a season's league matches, and which season a label picks."""

import csv
import datetime
import json
import re
from collections import Counter, defaultdict

import polars as pl
import pytest

from leaguesweep import study
from leaguesweep.analysis.matches.labels import Dated, picked
from leaguesweep.study import InputError, Selection
from support.matches import HEADER, MATCHES, made_up_rows, matches_of, needs_matches, read_seasons, text_of

ROWS = list(made_up_rows())
DAY = datetime.timedelta(1)


def frame(rows, *more):
    return pl.DataFrame(rows, [*HEADER, *more], orient="row")


def counted_points(rows):
    points = Counter()
    for _, home, away, x, y, *_ in rows:
        points.update({home: 3 * (x > y) + (x == y), away: 3 * (y > x) + (x == y)})
    return dict(points)


def table_points(rows, format="2RR", *more, **selection):
    table = study.table(frame(rows, *more), format, selection=Selection(**selection))
    return dict(table.select("team", "points").rows())


def seasons_from(labels, first_year, month):
    days = [datetime.date(first_year + k, month, 10).toordinal() if month else 1 for k in range(len(labels))]
    return [Dated(label, day, day + 250 * bool(month)) for label, day in zip(labels, days, strict=True)]


@pytest.mark.parametrize(
    ("labels", "month", "wanted"),
    [
        ("2019 2020 2021", 8, {"2020/21": [1], "2020-2021": [1], "2020": [1], "2019-2021": [0, 1, 2]}),
        ("2020 2021 2022", 8, {"2020/21": [1], "20-21": [1], "2020": [0], "2019/20-2020/21": [0, 1], "2022/23": []}),
        ("1920 2021 2122", 8, {"2020/21": [1], "2019": [0], "2021": [1], "2020 to 2024": [1, 2]}),
        ("1920 2021 2122", None, {"2020/21": [1], "2019/2020": [0]}),
        ("2019/20 2020/21 2021/22", 8, {"2021": [2], "2019,2021": [0, 2], "2019..2020": [0], "2019,2030": []}),
        ("2019 2020 2021", 3, {"2019-2020": [0, 1], "2019/20": [], "2020": [1]}),
        ("2019 2020 2021", None, {"2019/20": [], "2019-2021": [0, 1, 2]}),
        ("27 28 29", 8, {"2020/21": [1], "28": [1]}),
    ],
)
def test_what_a_label_picks(labels, month, wanted):
    assert {text: picked(seasons_from(labels.split(), 2019, month), text) for text in wanted} == wanted


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("fault", [{3: "two"}, {0: "sometime"}, {1: ""}])
def test_one_unreadable_season_does_not_block_the_others(tmp_path, caplog, labelled, fault):
    rows = [[*row, 2016 + k // 30 if labelled else ""] for k, row in enumerate(made_up_rows(3))]
    rows[40] = [fault.get(k, cell) for k, cell in enumerate(rows[40])]
    (tmp_path / "all.csv").write_text(text_of(rows, [*HEADER, "season"], dates=None))
    assert [season.label[:4] for season in read_seasons(tmp_path / "all.csv")] == ["2016", "2018"]
    assert re.search(r"Left out .*all.csv, 2017.*: line 42: ", caplog.text)
    assert len(read_seasons(tmp_path / "all.csv", "2018/19", single=True)[0].home) == 30
    with pytest.raises(InputError, match="line 42"):
        read_seasons(tmp_path / "all.csv", "2017/18")


@pytest.mark.parametrize("count", [1, 3, 12])
def test_a_new_season_with_the_same_clubs(count):
    spring = [(datetime.date(2018, 3, 3) + (day - ROWS[0][0]) * 4, *rest) for day, *rest in ROWS]
    rows = spring + [(day + 364 * DAY, *rest) for day, *rest in spring[:count]]
    assert [len(read_seasons(frame(rows), year)[0].home) for year in (2018, 2019)] == [30, count]


@pytest.mark.parametrize(
    ("left", "status", "later"),
    [(3, "Postponed", 0), (3, "false", 0), (3, "Match Cancelled", 0), (1, "", 99 * 365), (12, "", 0)],
)
def test_fixtures_stored_as_goalless_are_no_draws(left, status, later):
    rows = [(*row, "") for row in ROWS[:-left]] + [
        (d + later * DAY, h, a, 0, 0, status) for d, h, a, *_ in ROWS[-left:]
    ]
    assert table_points(rows, "2RR", "status") == counted_points(ROWS[:-left])


def test_a_last_goalless_round_counts():
    rows = ROWS[:-3] + [(*row[:3], 0, 0) for row in ROWS[-3:]]
    assert table_points(rows) == counted_points(rows)


def test_a_kick_off_time_is_no_score(read):
    rows = [(d, h, a, f"{x}:{y}" if k < 27 else "15:30") for k, (d, h, a, x, y) in enumerate(ROWS)]
    assert len(read(text_of(rows, ["date", "home", "away", "result"])).unplayed) == 3


def test_a_club_that_has_yet_to_play_is_in_the_table():
    rows = ROWS[:2] + [(*row[:3], None, None) for row in ROWS[2:]]
    assert table_points(rows) == dict.fromkeys(counted_points(ROWS), 0) | counted_points(ROWS[:2])


@pytest.mark.parametrize(
    ("column", "league", "other"),
    [
        ("status", "FT", "Abandoned"),
        ("competition", "Liga", "DFB-Pokal"),
        ("round", "Matchday 3", "League Cup, Round 2"),
    ],
)
def test_a_match_that_is_marked_as_no_league_match_is_named(caplog, column, league, other):
    extra = ROWS[0][0] + 3 * DAY, *ROWS[20][1:3], 9, 0, other
    assert table_points([extra] + [(*row, league) for row in ROWS], "2RR", column) == counted_points(ROWS)
    assert f"{extra[1]} v {extra[2]} ({extra[0]})" in caplog.text


@pytest.mark.parametrize("pair", range(30))
def test_an_unmarked_cup_match_displaces_none(pair):
    with pytest.raises(InputError, match=re.escape(f"{ROWS[pair][1]} host {ROWS[pair][2]} twice")):
        table_points([*ROWS, (ROWS[0][0] + 3 * DAY, *ROWS[pair][1:3], 9, 0)])


def test_a_cup_match_against_an_outsider_is_left_out(caplog):
    assert table_points([*ROWS, (ROWS[9][0] + 3 * DAY, "Alba", "Minnows", 9, 0)]) == counted_points(ROWS)
    assert "Alba v Minnows" in caplog.text


def ordered_league(teams, legs, first_day):
    """In which the earlier letter always wins."""
    circle, rows = list(teams), []
    for number in range(legs * (len(teams) - 1)):
        for pair in zip(circle[: len(teams) // 2], circle[::-1], strict=False):
            home, away = pair[:: (-1) ** (number // (len(teams) - 1))]
            rows.append(
                (
                    datetime.date(2020, 8, 1) + (first_day + 7 * number) * DAY,
                    home,
                    away,
                    int(home < away),
                    int(home > away),
                )
            )
        circle.insert(1, circle.pop())
    return rows


def test_a_later_stage_does_not_fill_the_place_of_a_missing_match(caplog):
    first, second = ordered_league("ABCDEFGH", 2, 0), ordered_league("ABCD", 2, 98) + ordered_league("EFGH", 2, 98)
    for gone in (row for row in first if {*row[1:3]} in ({"A", "D"}, {"E", "H"}, {"A", "H"})):
        kept = [row for row in first if row != gone]
        carried = {team: -(-points // 2) for team, points in counted_points(kept).items()}
        expected = {team: carried[team] + points for team, points in counted_points(second).items()}
        assert table_points(kept + second, "1/2*2RR+(2RR/2RR)") == expected
        assert f"stage 1 has 1 match missing or still to play: {gone[1]} v {gone[2]}." in caplog.messages[-1]


def test_a_second_tournament_does_not_fill_the_place_of_a_missing_match(caplog):
    first, second = ordered_league("ABCDEFGH", 1, 0), ordered_league("HGFEDCBA", 1, 100)
    final = [(first[-1][0] + 7 * DAY, "A", "B", 0, 1)]
    rows = first[1:] + final + second
    assert [*table_points(rows, "1RR+(2:KO)")][:2] == ["B", "A"]
    assert table_points(rows, "1RR") == counted_points(first[1:])
    assert table_points(rows, "1RR", tournament=2) == counted_points(second)
    named = [(*row, "Apertura, Final" if row in second else "Clausura, Matchday 1") for row in rows]
    assert len(read_seasons(frame(named, "round"), tournament="apertura")[0].home) == 28


def test_a_play_off_by_name_does_not_fill_the_place_of_a_missing_match():
    rows = [(*row, "Matchday") for row in ROWS[1:]] + [(ROWS[-1][0] + 7 * DAY, *ROWS[0][1:3], 9, 0, "Play-off")]
    assert table_points(rows, "2RR", "round") == counted_points(ROWS[1:])


def plain_rows(path):
    """(season, date, home, away, home goals, away goals), with none of the product's code."""
    if path.suffix == ".json":
        matches = [match for match in json.loads(path.read_text())["matches"] if match["score"]]
        return [("", match["date"], match["team1"], match["team2"], *match["score"]["ft"]) for match in matches]
    rows = []
    for row in csv.DictReader(path.read_bytes().decode("utf-8-sig", "replace").splitlines()):
        home, away = (next(filter(None, map(row.get, names.split("|"))), "").strip() for names in (
            "HomeTeam|Home|home|Team 1|Home Team", "AwayTeam|Away|visitor|Team 2|Away Team"))  # fmt: skip
        score = (
            row.get("FT")
            or row.get("Result")
            or f"{row.get('FTHG') or row.get('HG')}-{row.get('FTAG') or row.get('AG')}"
        )
        if (goals := re.findall(r"\d+", score)) and row.get("tier", "1") == "1":
            rows.append((row.get("Season", ""), row["Date"], home, away, *map(int, goals)))
    return rows


def ordinal(text):
    for layout in "%Y-%m-%d", "%d/%m/%y", "%d/%m/%Y", "%d/%m/%Y %H:%M", "%a %b %d %Y":
        try:
            return datetime.datetime.strptime(text, layout).toordinal()
        except ValueError:
            continue
    raise AssertionError(text)


@needs_matches
@pytest.mark.parametrize("folder", ["open/big5", "open/[fo]*", "restricted/*"])
@pytest.mark.slow
def test_fit_and_table_agree_with_a_plain_count_on_every_real_season(folder):
    for path in MATCHES.glob(f"{folder}/*"):
        seasons = defaultdict(list)
        for label, date, *rest in plain_rows(path):
            seasons[label].append((ordinal(date), *rest))
        for label, rows in seasons.items():
            games = Counter(team for row in rows for team in row[1:3])
            outsiders = {team for team in games if games[team] <= 4 and max(games.values()) > 20}
            rows = sorted((row for row in rows if not outsiders & {*row[1:3]}), key=lambda row: row[0])
            selection = Selection(label or None, 1 if "engsoccerdata" in str(path) else None)
            assert matches_of(study.fit(path, lambda_=10, selection=selection).fit.season) == sorted(rows), (
                path,
                label,
            )

            # The round robins that everyone played, or would have.
            met = Counter(frozenset(row[1:3]) for row in rows)
            legs = min(met.values()) if max(met.values()) > 2 else 2
            if path.stem == "MEX":
                selection, legs = Selection(label, tournament=1), 1
                rows = [row for row in rows if row[0] < rows[0][0] + 160]
            elif (path.stem, label) in (("sco.1_2019-20", ""), ("SC0_2019-20", ""), ("SWZ", "2020/2021")):
                legs = 3
            elif (path.stem, label) == ("ROU", "2019/2020"):  # which lacks a match of its first stage
                rows = [row for row in rows if row[0] < ordinal("2020-02-28")]
            so_far, first = Counter(), []
            for row in rows:
                so_far[frozenset(row[1:3])] += 1
                first += [row] if so_far[frozenset(row[1:3])] <= legs else []
            table = study.table(path, f"{legs}RR", selection=selection)
            assert dict(table.select("team", "points").rows()) == counted_points(first), (path, label)
            assert table["goals_for"].sum() == sum(row[3] + row[4] for row in first)


@needs_matches
@pytest.mark.parametrize(
    "name", ["awkward/DNK", "awkward/JPN", "awkward/MEX", "football-data/AUT", "football-data/ROU"]
)
def test_real_archives_have_the_same_seasons_without_their_labels(name):
    path = MATCHES / f"restricted/{name}.csv"
    labelled, bare = ([len(season.home) for season in read_seasons(path, columns=given)] for given in (None, "season="))
    assert bare[1:] == labelled[1:]  # Romania's first season has a play-off in the week before the next


@needs_matches
def test_mexico_has_two_tournaments_a_season():
    found = [read_seasons(MATCHES / "restricted/awkward/MEX.csv", "2012-2019", tournament=number) for number in (1, 2)]
    assert [[len(season.home) for season in some] for some in found] == [[167] * 7 + [184], [167] * 7 + [90]]


def test_a_second_name_is_caught_in_an_unfinished_season():
    rows = [(ROWS[0][0], "Spurs", *ROWS[0][2:]), *ROWS[1:18]]
    with pytest.raises(InputError, match=f"Spurs plays only 1 match. Is it {ROWS[0][1]}"):
        table_points(rows)


@pytest.mark.parametrize(
    ("column", "played", "waiting"),
    [
        ("Spielstatus", "Finished", "Scheduled"),
        ("status", "Pelattu", "Tulossa"),
        ("notes", "", "Postponed - snow"),
        ("status", "P", "N"),
    ],
)
def test_a_status_under_any_name_or_in_any_words(column, played, waiting):
    done = [(*ROWS[0][:3], 0, 0), *ROWS[1:-2]]
    rows = [(*row, played) for row in done] + [(*row[:3], 0, 0, waiting) for row in ROWS[-2:]]
    assert table_points(rows, "2RR", column) == counted_points(done)


def test_a_bye_under_any_name():
    rows = [
        (d, *(team.replace("Alba", "Free week") for team in (h, a)), *((0, 0) if "Alba" in (h, a) else goals))
        for d, h, a, *goals in ROWS
    ]
    assert table_points(rows) == counted_points([row for row in ROWS if "Alba" not in row])


def test_a_walkover_entered_ahead_makes_no_draws_of_the_fixtures_before_it():
    shift = datetime.date.today() - ROWS[18][0] + DAY
    rows = [(d + shift, h, a, *((0, 0) if 18 <= k < 29 else goals)) for k, (d, h, a, *goals) in enumerate(ROWS)]
    assert table_points(rows) == counted_points(ROWS[:18] + ROWS[29:])


def test_a_split_season_is_not_merged_with_the_next():
    rows = ordered_league("ABCDEFGH", 4, 0) + ordered_league("ABCD", 2, 196) + ordered_league("EFGH", 2, 196)
    rows += ordered_league("ABCDEFGH", 1, 330)[:12]
    assert len(read_seasons(frame(rows), "2020/21")[0].home) == 136


def test_a_missing_result_that_would_change_the_groups(caplog):
    first, second = ordered_league("ABCDEFGH", 1, 0), ordered_league("ABCD", 2, 98) + ordered_league("EFGH", 2, 98)
    kept = [row for row in first if not ("D" in row and {"F", "G"} & {*row})]
    assert table_points(kept + second, "1RR+(2RR/2RR)") == counted_points(kept + second)
    assert "the groups of stage 2 are taken from its matches" in caplog.text


def test_a_missing_semi_final_and_a_replayed_final():
    rows, day = ordered_league("ABCDEFGH", 1, 0), datetime.date(2020, 10, 1)
    rows += [(day, "A", "D", 1, 0), (day + 7 * DAY, "A", "C", 1, 1), (day + 14 * DAY, "C", "A", 1, 0)]
    assert [*table_points(rows, "1RR+(4:KO)")][:4] == ["C", "A", "B", "D"]


def test_an_unnamed_play_off_does_not_fill_the_place_of_a_missing_match():
    _, home, away, *_ = ROWS[0]
    rows = [*ROWS[1:], (ROWS[-1][0] + 15 * DAY, home, away, 9, 0), (ROWS[-1][0] + 19 * DAY, away, home, 0, 9)]
    assert table_points(rows) == counted_points(ROWS[1:])


def test_an_empty_file_among_others_is_left_out(tmp_path, caplog):
    (tmp_path / "next.csv").write_text(",".join(HEADER))
    assert len(read_seasons([frame(ROWS), tmp_path / "next.csv"])) == 1
    assert "next.csv: has no matches" in caplog.text


def test_a_replay_in_an_unfinished_season(caplog):
    rows = [
        *ROWS[:12],
        (ROWS[0][0] + 3 * DAY, *ROWS[0][1:3], 9, 0),
        *(row for row in ROWS[12:24] if {*row[1:3]} != {*ROWS[0][1:3]}),
    ]
    with pytest.raises(InputError, match=re.escape(f"{ROWS[0][1]} host {ROWS[0][2]} twice")):
        table_points(rows)
    assert "one pair meets more often than the rest" in caplog.text
