"""The pages, in a real browser."""

import itertools
import math
import re
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from polars.testing import assert_frame_equal

from leaguesweep import study
from leaguesweep.analysis.format_words import in_a_sentence
from leaguesweep.analysis.report.worth import worth_in_rounds
from leaguesweep.analysis.wording import with_error
from leaguesweep.engine.formats.format import sized
from leaguesweep.engine.metrics import METRICS
from leaguesweep.study.sweep_arguments import one_format
from support.commands import run_here
from support.matches import scottish_files
from support.pages import HOSTILE_NAME

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
POINTS = ".role-mark [aria-roledescription=point]"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("there is no Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    pages, trouble = [], []

    def visit(results, address="", **options):
        pages.append(page := browser.new_page(**{"viewport": {"width": 1360, "height": 860}, **options}))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        path = results if isinstance(results, Path) else Path(results.location.path("report.html"))
        page.goto(path.as_uri() + address)
        return ready(page) if options.get("java_script_enabled", True) else page

    yield visit
    for page in pages:
        page.close()
    assert trouble == []


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    """A page of each kind that is not a sweep's."""
    folder = tmp_path_factory.mktemp("pages")
    top = [path for (tier, _), path in scottish_files(folder).items() if tier == 1]
    study.backtest(top).save_report(folder / "backtest.html")
    study.forecast(top, "scotland", as_of="2024-01-31", stop_now=True, seasons=2000).save_report(
        folder / "forecast.html"
    )
    for name, baseline in ("kept", "2RR"), ("beaten", "1RR"):
        study.search(out=folder / name, teams=4, max_rounds=6, baseline=baseline, seasons=4000, tolerance=0.02)
    return {"backtest": folder / "backtest.html", "forecast": folder / "forecast.html"} | {
        name: folder / name / "report.html" for name in ("kept", "beaten")
    }


def ready(page):
    page.wait_for_selector("body[data-ready]")
    return page


def pick(page, **values):
    for name, value in values.items():
        page.select_option(f"[name={name}]", value)
        ready(page)


def picks(page):
    return page.evaluate(
        "Object.fromEntries([...document.querySelectorAll('form select')].map(s => [s.name, s.value]))"
    )


def text(page, selector="section"):
    return " ".join(page.locator(selector).first.inner_text().split())


def headings(page):
    return page.locator("nav li:visible").all_inner_texts()


def centre(point):
    point.scroll_into_view_if_needed()
    return point.evaluate("point => [point.getScreenCTM().e, point.getScreenCTM().f]")


def test_the_first_screen_has_the_answer_a_chart_and_a_table(visit, rich):
    page, means = visit(rich), rich.table("averages").filter(teams=12, win_points=3, format="5RR")
    footrule = means.filter(metric="footrule")["mean"].item()
    assert text(page, ".headline").startswith("Everyone plays everyone five times. The strongest team is champion in ")
    assert text(page, ".headline").endswith(f"a club finishes {footrule:.1f} places from its true rank.")
    assert re.search(r"With 11 more rounds, it leads 4RR by [\d.]+ ± [\d.]+ pairs in 100\.", text(page))
    assert re.search(r"other winners: \S+ is best at keeping the title open", text(page))
    for part in ".chart svg", "tbody .stages":
        assert page.locator(part).first.bounding_box()["y"] < 500
    assert page.locator("#the-best-format .stages").count() == 11
    assert "Copyright (c) 2015-2023, University of Washington" in page.text_content("footer")


def test_all_follows_the_pickers(visit, rich):
    page = visit(rich)
    pick(page, teams="8", win_points="2", strength="sigma 0.2, alpha inf", metric="best_wins")
    cells = rich.table("cells").filter(teams=8, win_points=2, sigma=0.2, alpha=math.inf).sort("best_wins")
    best = cells.row(-1, named=True)
    share = with_error(100 * best["best_wins"], 100 * best["best_wins_se"])
    assert text(page, ".kicker") == "8 teams, 2 points a win; sigma 0.2, alpha inf"
    assert f"champion in {share} seasons" in text(page, ".headline")
    assert f"That is {best['format']}, the best of 11 formats at crowning the strongest team" in text(page)
    assert text(page, "tbody tr").startswith(best["format"])
    for cell in cells.iter_rows(named=True):
        assert with_error(cell["footrule"], cell["footrule_se"]) in text(page, "#the-figures")
    assert "Beside the published figures" not in headings(page)
    within_20 = cells.filter(pl.col("rounds") <= 20)["format"][-1]
    assert re.search(rf"\b20 {re.escape(within_20)} ", text(page, "#the-best-format-for-each-calendar"))


@pytest.mark.parametrize("metric", ["kendall_tau", "footrule", "best_wins"])
@pytest.mark.slow
def test_the_headline_on_points_agrees_with_the_paired_difference(visit, rich, metric):
    page = visit(rich, f"#metric={metric}&strength=sigma+0.3,+alpha+20")
    cell = {"teams": 12, "sigma": 0.3, "alpha": 20, "format": text(page, ".card b")}
    gap = rich.paired({**cell, "win_points": 2}, {**cell, "win_points": 3}).filter(metric=metric).row(0, named=True)
    is_better = min(METRICS[metric].sign * gap[end] for end in ("low", "high")) > 0
    assert ("2 points for a win do best" if is_better else "no system tried does clearly better than 3") in text(page)
    assert not is_better or with_error(gap["difference"], gap["se"], signed=True) in text(page, "#points-for-a-win")


@pytest.mark.slow
def test_a_link_a_reload_and_back_keep_every_pick(visit, rich):
    page, history = visit(rich), []
    for name, value in ("teams", "8"), ("metric", "footrule"), ("strength", "sigma 0.2, alpha 20"):
        history.append((picks(page), text(page)))
        pick(page, **{name: value})
    page.click("nav >> text=z-scores")
    last, address = (picks(page), text(page)), "#" + page.url.partition("#")[2]
    page.reload()
    for again in ready(page), visit(rich, address):
        assert (picks(again), text(again)) == last
        assert 0 <= again.locator("#z-scores").bounding_box()["y"] < 100
    for state in last, *history[::-1]:
        page.go_back()
        page.wait_for_function("want => document.querySelector('[name=teams]').value === want", arg=state[0]["teams"])
        page.wait_for_function("want => document.querySelector('[name=metric]').value === want", arg=state[0]["metric"])
        assert (picks(ready(page)), text(page)) == state
    assert visit(rich, "#teams=99").is_visible("#stale")


@pytest.mark.slow
def test_no_pick_changes_another(visit, tmp_path):
    blocks = [{"teams": 4, "sigma": [0.2, 0.3]}, {"teams": 6, "model": "ordinal"}]
    page = visit(
        run_here({"seasons": 64, "grid": [own | {"win_points": [2, 3], "format": "2RR"} for own in blocks]}, tmp_path)
    )
    options = {
        name: page.locator(f"[name={name}] option").evaluate_all("all => all.map(o => o.value)") for name in picks(page)
    }
    assert {name: len(own) for name, own in options.items()} == {"metric": 3, "win_points": 2, "setting": 4}
    labels = set()
    for points, setting in itertools.product(options["win_points"], options["setting"]):
        pick(page, win_points=points, setting=setting)
        assert picks(page) == {"metric": "kendall_tau", "win_points": points, "setting": setting}
        labels.add(text(page, ".kicker"))
    assert len(labels) == 8


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
@pytest.mark.slow
def test_every_point_has_a_name_and_no_text_overlaps_or_is_cut_off(visit, rich, options):
    page = visit(rich, **options)
    for chart in page.locator(".chart:visible").all():
        frame = chart.locator("svg").bounding_box()
        names, titles = (
            [own.bounding_box() for own in chart.locator(f"{role} text").all()]
            for role in (".role-mark", ".role-axis-title")
        )
        assert len(names) in (0, 11)
        tops = sorted(name["y"] for name in names)
        assert all(below - above >= 11 for above, below in itertools.pairwise(tops))
        assert all(
            frame["x"] - 1 <= box["x"] <= frame["x"] + frame["width"] - box["width"] + 1 for box in names + titles
        )
    ticks = page.locator("#accuracy-against-suspense .role-axis-label").first.locator("text").all_text_contents()
    assert all(0 <= float(tick) <= 100 for tick in ticks)


@pytest.mark.slow
def test_a_hover_a_tap_and_the_keys_read_out_a_point(visit, rich):
    row = rich.table("averages").filter(teams=12, win_points=3, metric="kendall_tau", format="2RR").row(0, named=True)
    for page in visit(rich), visit(rich, **PHONE):
        point = page.locator(f"#what-the-matches-buy {POINTS}[aria-label^='2RR,']")
        (page.touchscreen.tap if page.viewport_size["width"] == 390 else page.mouse.move)(*centre(point))
        mean, low, high = (with_error(row[name], row["se"]) for name in ("mean", "low", "high"))
        interval = f"(95% interval {low.split()[0]} to {high.split()[0]})"
        assert text(page, "#tip") == f"2RR, 22 rounds, 132 matches Kendall's tau: {mean} {interval}"
    page.locator("#what-another-round-robin-buys .chart").first.focus()
    read = set()
    for _ in range(10):
        page.keyboard.press("ArrowRight")
        read.add(re.match(r"(\dRR), .*, (\w+) law", text(page, "#tip")).groups())
    assert len(read) == 10


@pytest.mark.slow
def test_a_line_can_be_singled_out_and_each_has_its_own_colour(visit, rich):
    page = visit(rich)
    points = page.locator(f"#points-for-a-win {POINTS}")
    assert len(set(points.evaluate_all("all => all.map(point => point.getAttribute('fill'))"))) == 11
    page.select_option("#points-for-a-win select", "3RR")
    for shown in ready(page), visit(rich, "#" + page.url.partition("#")[2]):
        labels = shown.locator(f"#points-for-a-win {POINTS}").evaluate_all("all => all.map(point => point.ariaLabel)")
        assert [label.split(",")[0] for label in labels] == ["3RR", "3RR"]


@pytest.mark.slow
def test_every_kind_of_page_fits_a_phone_and_keeps_its_row_names_in_view(visit, rich, named, others):
    for results in rich, named, *others.values():
        page = visit(results, **PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert text(page, ".headline")
        page.evaluate("document.querySelectorAll('.scroll').forEach(table => table.scrollLeft = 999)")
        lefts = page.locator("tbody tr:first-child th:visible").evaluate_all(
            "all => all.map(th => th.getBoundingClientRect().x)"
        )
        assert min(lefts) >= 0


@pytest.mark.slow
def test_a_dark_screen_has_light_text_in_its_charts_too(visit, rich):
    page = visit(rich, color_scheme="dark")
    paper, ink = (
        page.locator(part).first.evaluate(f"own => parseInt(getComputedStyle(own).{colour}.slice(4))")
        for part, colour in (("body", "backgroundColor"), (".chart text", "fill"))
    )
    assert paper < 50 < 200 < ink


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="there is no pdftotext on the PATH")
@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.slow
def test_print_has_the_folded_tables_and_says_what_it_leaves_out(visit, named, scripts):
    page = visit(named, java_script_enabled=scripts)
    assert page.locator("details.table:not([open])").count() == 2
    printed = " ".join(subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=page.pdf()).decode().split())
    chances = named.table("club_chances").filter(teams=8, format="1RR+(4:KO)", club="Club <F>").row(0, named=True)
    assert f" {with_error(chances['expected_points'], chances['expected_points_se'], least=1).split()[0]} " in printed
    assert "(folded, and not printed)" in printed


def test_without_scripts_there_is_one_labelled_answer(visit, rich):
    page = visit(rich, java_script_enabled=False)
    assert page.locator(".headline").count() == 1
    assert text(page, ".kicker").startswith(
        "12 teams, 3 points a win; the average of 4 kinds of league, with sigma 0.2"
    )
    assert text(page, "#the-figures") == text(visit(rich), "#the-figures")
    assert (page.locator("select:visible, figure:visible").count(), page.is_visible("noscript p")) == (0, True)


@pytest.mark.slow
def test_leagues_of_all_sizes_are_in_one_table_with_verdicts_in_words(visit, tmp_path):
    sweep = {"seasons": 2000, "round_robins": True, "grid": {"format": ["belgium-2023", "denmark", "romania-2016"]}}
    page = visit(run_here(sweep, tmp_path))
    verdicts = {
        row.locator(".card b").inner_text(): row.locator("td b").all_inner_texts()
        for row in page.locator("section").first.locator("tbody tr").all()
    }
    assert verdicts == {
        "denmark": ["better", "worse"],
        "belgium-2023": ["better", "worse"],
        "romania-2016": ["worse", "worse"],
    }


@pytest.mark.slow
def test_one_club_can_be_followed_across_formats_and_sizes(visit, named):
    page = visit(named)
    pick(page, club="Club <F>")
    shown = text(page, "#one-club-under-each-format")
    for row in named.table("club_chances").filter(club="Club <F>").iter_rows(named=True):
        assert with_error(100 * row["relegation"], 100 * row["relegation_se"], least=1) in shown
    assert "clubs clubs" not in page.inner_text("body")


@pytest.mark.slow
def test_a_search_says_what_its_baseline_is_and_has_no_rows_of_nothing(visit, others):
    kept, beaten = visit(others["kept"]), visit(others["beaten"])
    assert "It is also the baseline" in text(kept)
    assert "Where the gain comes from" not in headings(kept)
    assert re.search(
        "leads 1RR by .* 1RR is the baseline, .* set out to beat, in 3 rounds: Everyone plays everyone once",
        text(beaten),
    )
    assert "+0 " not in text(beaten, "#where-the-gain-comes-from")


@pytest.mark.slow
def test_options_say_where_metrics_disagree_and_which_cannot_judge_them(visit, tmp_path):
    grid = {"format": ["4RR", "short"], "teams": 6, "pool": 8}
    formats = {"short": {"teams": 8, "stages": [{"legs": 1}]}}
    sweep = {"seasons": 4000, "metrics": "title_open_last_round", "baseline": "4RR", "formats": formats, "grid": grid}
    page = visit(run_here(sweep, tmp_path))
    assert re.search("“short” beats “4RR” at keeping the title open", text(page))
    pick(page, metric="footrule")
    assert "cannot judge these options" in text(page, "section .warning")


@pytest.mark.slow
def test_a_sweep_of_point_systems_opens_with_them_and_a_tie_has_no_winner(visit, tmp_path):
    page = visit(run_here({"seasons": 20_000, "grid": {"format": "2RR", "win_points": [2, 3, 9]}}, tmp_path / "a"))
    assert text(page, ".headline").startswith("2 points for a win do best at putting clubs in their true order.")
    same = {"formats": {"a": {"stages": {"legs": 2}}}, "grid": {"format": ["2RR", "a"]}, "seasons": 64}
    assert text(visit(run_here(same, tmp_path / "b")), ".headline").startswith("No format can be told from the others")


def test_one_cell_has_no_empty_sections(visit, tmp_path):
    page = visit(run_here({"seasons": 100, "grid": {"teams": 5, "format": "2RR"}}, tmp_path))
    sections = [
        "How to read this page",
        "The formats' rules",
        "The figures",
        "How far strengths drift",
        "How to run it again",
    ]
    assert headings(page) == page.locator("section h2:visible").all_inner_texts()[1:] == sections


@pytest.mark.slow
def test_sizes_get_a_verdict_only_with_a_pool(visit, rich, tmp_path):
    results = run_here({"seasons": 3000, "grid": {"teams": [6, 12], "pool": 12, "format": "2RR"}}, tmp_path)
    assert "The 6 clubs that play at every size are ranked better with 12 teams under 2RR" in text(
        visit(results), "main"
    )
    assert "do not say which size is better" in text(visit(rich), "main")


def test_the_reports_sweep_file_runs_again_to_the_same_cells(visit, hostile, tmp_path):
    (tmp_path / "again.toml").write_text(visit(hostile).text_content("details:has-text('The sweep:') pre"))
    assert_frame_equal(run_here(tmp_path / "again.toml", tmp_path / "out").table("cells"), hostile.table("cells"))


def test_names_stay_text(visit, hostile):
    page = visit(hostile)
    page.mouse.move(*centre(page.locator(POINTS).first))
    assert HOSTILE_NAME in text(page, ".card")
    assert HOSTILE_NAME in text(page, "#tip")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("format", "teams", "words"),
    [
        (
            "1/2*2RR+(2RR/2RR)",
            12,
            "Everyone plays everyone twice, then points are halved and the league splits in two to meet twice more.",
        ),
        ("BO7", 16, "Teams play a knockout of best-of-7 series."),
        ("DE", 16, "Teams play a knockout with a second life for each."),
        ("1RR+(4:KO)", 12, "Everyone plays everyone once, then the top 4 play a knockout."),
        ("8x1RR+(16:KO)", 32, "Teams are drawn into 8 groups and meet once in each, then the top 16 play a knockout."),
    ],
)
def test_a_format_in_a_sentence(format, teams, words):
    assert in_a_sentence(sized(one_format(format)[0], teams)) == words


def test_the_arctangent_law_gives_the_rounds_that_a_lead_really_takes():
    cells = study.compare(["4RR", "5RR"], seasons=20_000).table
    lead, rival = cells["kendall_tau_difference"][1], {"rounds": 44, "mean": cells["kendall_tau"][0]}
    assert abs(int(worth_in_rounds(METRICS["kendall_tau"], lead, 0, rival).split()[1]) - 11) <= 1
