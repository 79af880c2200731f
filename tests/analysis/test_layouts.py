"""Columns, scores, encodings and containers, as other people's files have them."""

import csv
import functools
import http.server
import io
import json
import threading
import time
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest

from leaguesweep import study
from leaguesweep.analysis.matches import sources
from leaguesweep.analysis.matches.scores import read_score
from leaguesweep.study import InputError
from support.commands import leaguesweep
from support.matches import HEADER, TEAMS, made_up_rows, matches_of, read_seasons, text_of

ROWS = list(made_up_rows())
CLEAN = sorted((day.toordinal(), *rest) for day, *rest in ROWS)


def filled(header, line):
    """A file whose rows follow a template."""
    text = io.StringIO()
    rows = ([cell.format(d=d, h=h, a=a, x=x, y=y) for cell in line.split(",")] for d, h, a, x, y in ROWS)
    csv.writer(text).writerows([header.split(","), *rows])
    return text.getvalue()


APART, JOINED = "{d},{h},{a},{x},{y}", "{d},{h},{a},{x}:{y}"
LAYOUTS = [
    ("Datum,Heimmannschaft,Gastmannschaft,Tore Heim,Tore Gast", APART),
    ("Spieldatum,Heim,Auswärts,Heimtore,Auswärtstore", APART),
    ("Fecha,Equipo local,Equipo visitante,Goles local,Goles visitante", APART),
    ("Fecha,Local,Visitante,Resultado", JOINED),
    ("Data,Local,Mandante,Placar,Visitante", "{d},Estádio,{h},{x} x {y},{a}"),
    ("data,mandante,visitante,mandante_Placar,visitante_Placar", APART),
    ("Data,Equipa da casa,Equipa de fora,Golos casa,Golos fora", APART),
    ("Date,Équipe à domicile,Équipe à l'extérieur,Buts domicile,Buts extérieur", APART),
    ("Date,Domicile,Extérieur,Résultat", JOINED),
    ("Data,Squadra di casa,Squadra ospite,Gol casa,Gol ospite", APART),
    ("Data,Casa,Trasferta,Risultato", JOINED),
    ("Data,Gospodarz,Gość,Wynik", JOINED),
    ("Data,Gospodarze,Goście,Bramki gospodarzy,Bramki gości", APART),
    ("Date,Home,Away,Score final,Home Points,Away Points", JOINED + ",3,0"),
    ("Date,Home,Away,Home Points,Away Points", APART),
    ("Date,Team 1,Team 2,Score,Host", JOINED + ",City of {h}"),
    ("Date,Home,Away,H Goals,A Goals,Home Goals 1,Away Goals 1", APART + ",0,0"),
    ("Pvm,Gastgeber,Auswaerts,Tore", "{d:%Y%m%d},{h},{a},{x}:{y}"),
    ("Pvm,Hosts,Guests,Match Result", "15:00 {d:%d/%m/%Y},{h},{a},{x}:{y}"),
    ("Date,Team A,Team B,Score A,Score B", APART),
    ("When,Home,Away,Result,Score,Updated", "{d:%d %B %Y},{h},{a},H,{x}-{y},2020-01-01"),
    ("Year,Month,Day,Home,Away,Score", "{d.year},{d.month},{d.day},{h},{a},{x}-{y}"),
    (
        "Wk,Day,Date,Time,Home,xG,Score,xG,Away,Venue,Notes",
        "1,Sat,{d},20:30 (14:30),{h},1.2,{x}\u2013{y},0.4,{a},Park,",
    ),
    ("Round,Date,Home,Score,Away", "League phase,{d},{h} de,{x}\u2013{y},eng {a}"),
    (
        "game_id,competition_id,season,round,date,home_club_id,away_club_id,home_club_goals,away_club_goals,"
        "home_club_position,home_club_manager_name,home_club_name,away_club_name,aggregate,competition_type",
        "1,L1,2016,1. Matchday,{d},7,8,{x},{y},3,Nobody,{h},{a},{x}:{y},domestic_league",
    ),
    ("Date,Time,Home team,Result,Away team", "{d:%a %m/%d/%y},3:00 PM,(3.) {h},{x}:{y},{a} (12.)"),
    ("id,isResult,h.id,h.title,a.title,goals.h,goals.a,xG.h,datetime", "1,True,5,{h},{a},{x},{y},1.3,{d} 15:00:00"),
]


@pytest.mark.parametrize(("header", "line"), LAYOUTS)
def test_plain_names_need_no_help(read, header, line):
    assert matches_of(read(filled(header, line))) == CLEAN


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("Pvm,Koti,Vieras,Tulos", "home=koti,away=Vieras,score=Tulos"),
        ("Date,Away,Home,Score", {"home": "Away", "away": "Home"}),
        ("Date,Team,Team,Score", "home=2,away=3"),
        ("Pvm,Koti,Vieras,Tulos", "home=2,away=3,score=Tulos"),
        (None, "date=1,home=2,away=3,score=4"),
    ],
)
def test_columns_maps_anything_else(read, header, columns):
    text = filled(header or "", JOINED).removeprefix('""\r\n')
    assert matches_of(read(text, columns=columns)) == CLEAN


def test_nested_fields_are_mapped_by_their_paths(tmp_path):
    matches = [{"on": str(d), "sides": [{"who": h, "n": x}, {"who": a, "n": y}]} for d, h, a, x, y in ROWS]
    (tmp_path / "api.json").write_text(json.dumps({"meta": [{"page": 1}], "data": {"events": matches}}))
    refusal = leaguesweep("fit", tmp_path / "api.json", code=2).stderr
    assert "page, on, sides.0.who, sides.0.n, sides.1.who and sides.1.n" in " ".join(refusal.split())
    columns = "home=sides.0.who,away=sides.1.who,home_goals=sides.0.n,away_goals=sides.1.n"
    assert matches_of(read_seasons(tmp_path / "api.json", columns=columns)[0]) == CLEAN
    assert "Zenit" in leaguesweep("fit", tmp_path / "api.json", "--columns", columns).stdout


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        (filled("Date,Home,Away,Score", "{d},1.57,2.1,{x}-{y}"), None, "the column Home holds odds, not teams"),
        (filled("From,Home,Away,Score,To", JOINED + ",{d}"), None, "From and To all hold dates.*--columns date=From"),
        (filled("When,Home,Away,Score", "{d:%d %b},{h},{a},{x}-{y}"), None, "cannot read the date '06 Aug'"),
        (text_of(ROWS), "home=Heim", "has no column for 'Heim'. Its columns are date, home, away"),
        (text_of(ROWS), "hom=home", "Did you mean 'home'"),
        (text_of(ROWS), "Heim", "Write it like --columns"),
    ],
    ids=range(6),
)
def test_unclear_columns_are_refused(read, content, columns, message):
    with pytest.raises(InputError, match=message):
        read(content, columns=columns)


@pytest.mark.parametrize(
    "august", ["{} août 2016", "{}. August 2016", "sáb, {} de agosto de 2016", "{} sierpnia 2016", "16/08/{:02}"]
)
def test_dates_in_other_spellings(read, august):
    rows = [row for row in ROWS if row[0].month == 8]
    text = text_of([(august.format(day.day), *rest) for day, *rest in rows], dates=None)
    assert matches_of(read(text)) == CLEAN[: len(rows)]


def test_a_date_that_stands_once_for_its_day(read):
    assert (
        matches_of(read(text_of([("" if k % 3 else d, *rest) for k, (d, *rest) in enumerate(ROWS)], dates=None)))
        == CLEAN
    )


@pytest.mark.parametrize(
    ("spellings", "score"),
    [
        (
            "2-1|2:1 (1:0)|2 x 1|2-1 aet|2-1 (a.e.t.)|2:1 n.V.|2:1 (1:1, 0:1) n.V.|2:1 n.V. (1:1)|1-1 (2-1 aet)",
            (2, 1, 0),
        ),
        ("2-1 OT|2-1 (OT)|2-1 2OT|2-1 a.p.|2-1 d.t.s.|2-1 pd.|2-1 awd.|2-1*|FT 2-1", (2, 1, 0)),
        ("1-1|1-1 (0-1)|1-1 aet|1-1 pens|1-1 (HT 1-0)", (1, 1, 0)),
        (
            "(3) 1\u20131 (4)|1 (3) - 1 (4)|1(3)-(4)1|1-1 (3-4)|1-1 (3-4 pen.)|1-1 (pens 3-4)|1-1 (3-4p)|1-1, P 3-4",
            (1, 1, -1),
        ),
        (
            "3-4 pen. 1-1 a.e.t. (1-1, 0-0)|1-1 aet (3-4 on penalties)|1:1 n.V., 3:4 i.E.|3:4 i.E. (1:1, 0:0)",
            (1, 1, -1),
        ),
        ("1-1 (3-4 t.a.b.)|1-1 (3-4 d.c.r.)|1:1 k. 3:4|1-1 (0-1) pen 0-1", (1, 1, -1)),
        (
            "1-1 (1-0, pen 3-4)|1-1 SO (0-1)|1-1 (0-1 aet)|1-1 (3 t.a.b. à 4)|1-2 SO|1:2 n.P.",
            (1, 1, -1),
        ),
        ("2-1 (3-4 pens)|3-4 pen. 2-1 a.e.t.|(3) 2-1 (4)|2-1 (3-4)|2-1 (1-0) pen 3-4", (2, 1, -1)),
        ("2023-01-02|02:01:00|2-1-0|2-1 maybe|2|2.1|-1-2|2-1 3", None),
    ],
)
def test_scores_in_their_common_spellings(spellings, score):
    for text in spellings.split("|"):
        assert ((found := read_score(text)) and found[:3]) == score, text


@pytest.mark.parametrize(
    "final",
    [
        {"score": {"ft": [1, 1], "et": [1, 2]}},
        {"score": {"ft": [1, 1], "et": [2, 2], "p": [3, 4]}},
        {"score": {"fullTime": {"home": 4, "away": 5}, "regularTime": {"home": 1, "away": 1}}},
        {"score1": 1, "score2": 1, "score1et": 1, "score2et": 1, "score1p": 2, "score2p": 4},
        {"home_goals": "1 (2)", "away_goals": "1 (4)"},
        {"score": "3:4 on pens"},
    ],
)
def test_the_outsider_wins_a_final_in_any_fields(tmp_path, final):
    (tmp_path / "cup.json").write_text(json.dumps([{"team1": "A", "team2": "B", **final}]))
    assert study.table(tmp_path / "cup.json", "KO")["team"].to_list() == ["B", "A"]
    assert study.table(tmp_path / "cup.json", "1RR")["points"].to_list() == [1, 1]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1254", "Beşiktaş Fenerbahçe Eskişehir Göztepe Başakşehir Gençlerbirliği"),
        ("cp1257", "Žalgiris Sūduva Panevėžys Šiauliai Džiugas Riteriai"),
        ("cp1250", "Śląsk Łódź Górnik Pogoń Wisła Zagłębie"),
        ("cp1252", "Brøndby Nordsjælland København Sønderjyske Århus Viborg"),
        ("cp1251", "Зенит Спартак Динамо Рубин Ростов Урал"),
        ("utf-8", "Málaga A B C D E"),
    ],
)
def test_names_keep_their_letters(read, encoding, names):
    renamed = dict(zip(TEAMS, names.split(), strict=True))
    content = text_of([(d, renamed[h], renamed[a], x, y) for d, h, a, x, y in ROWS]).encode(encoding)
    assert {*read(content).teams} == {*read(content, encoding=encoding).teams} == {*names.split()}


@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "is not in utf-8"), ("klingon", "is not an encoding")])
def test_a_wrong_encoding(read, encoding, message):
    with pytest.raises(InputError, match=message):
        read(text_of(ROWS).encode("cp1252"), encoding=encoding)


def test_tables_from_python():
    table = pl.DataFrame(ROWS, HEADER, orient="row")
    nested = table.select("date", "home", "away", score=pl.struct(ft=pl.concat_list("home_goals", "away_goals")))
    by_date = table.to_pandas().set_index("date").astype({"home": "category", "home_goals": float})
    for source in table, table.lazy(), nested, table.to_arrow(), pd.DataFrame(ROWS, columns=HEADER), by_date:
        assert matches_of(read_seasons(source)[0]) == CLEAN
        assert study.fit(source).summary["matches"] == 30
    assert (
        study.backtest([table], tune_on=pl.DataFrame([*made_up_rows(2)][30:], HEADER, orient="row")).models.height == 4
    )
    with pytest.raises(InputError, match="the table: row 1: cannot read the score"):
        study.fit(table.with_columns(home_goals=-1))


def test_damaged_containers_get_a_message(read):
    book, sound, parquet = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in HEADER, *ROWS:
        book.active.append(row)
    book.save(sound)
    pl.DataFrame(ROWS, HEADER, orient="row").write_parquet(parquet)
    damaged = [parquet.getvalue()[:-40]]
    for member in "xl/worksheets/sheet1.xml", "xl/workbook.xml", "xl/styles.xml":
        with zipfile.ZipFile(sound) as source, zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
            for name in source.namelist():
                copy.writestr(name, source.read(name)[: -200 if name == member else None])
        damaged.append(content.getvalue())
    for content in damaged:
        with pytest.raises(InputError, match="is damaged"):
            read(content)


class Files(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/slow.csv":
            return super().do_GET()
        self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        for _ in range(40):
            time.sleep(0.05)
            self.wfile.write(b",")
        return None


def test_a_url(tmp_path, monkeypatch):
    (tmp_path / "Süper Lig.csv").write_text(text_of(ROWS))
    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Files, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        for name in "Süper Lig.csv", "S%C3%BCper%20Lig.csv":
            assert matches_of(read_seasons(f"{address}/{name}")[0]) == CLEAN
        with pytest.raises(InputError, match=r"other\.csv: cannot be read: HTTP Error 404"):
            read_seasons(f"{address}/other.csv?token=secret")
        monkeypatch.setattr(sources, "DOWNLOAD_SECONDS", 0.5)
        with pytest.raises(InputError, match=r"the download took over 0\.5 seconds"):
            read_seasons(f"{address}/slow.csv")
        server.shutdown()


@pytest.mark.parametrize(
    "wrap",
    [
        lambda first, rest: json.dumps({"Round 1": first, "Round 2": rest, "teams": [{"name": "Alba"}] * 99}),
        lambda first, rest: json.dumps({"rounds": [{"name": "1", "games": first}, {"name": "2", "games": rest}]}),
        lambda first, rest: "\n".join(map(json.dumps, first + rest)),
    ],
)
def test_every_list_of_matches_in_json_is_read(read, wrap):
    matches = [dict(zip(HEADER, (str(day), *rest), strict=True)) for day, *rest in ROWS]
    assert matches_of(read(wrap(matches[:9], matches[9:]))) == CLEAN


def test_undated_seasons_under_headings_or_keys(read):
    rows = [dict(zip(HEADER[1:], row[1:], strict=True)) for row in ROWS]
    lines = text_of([row[1:] for row in ROWS], HEADER[1:], None).splitlines()
    headed = "\n".join(["Season 2021/22", *lines, "Season 2022/23", *lines[1:13]])
    for content in headed, json.dumps({"2021/22": rows, "2022/23": rows[:12]}):
        assert [len(read(content, season=year).home) for year in (2021, 2022)] == [30, 12]
