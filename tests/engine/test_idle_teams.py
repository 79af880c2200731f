"""Idle teams against the slow, obvious implementation."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from leaguesweep import study
from leaguesweep.engine.formats.format import sized
from leaguesweep.engine.formats.points import Points
from leaguesweep.engine.formats.prizes import Prizes
from leaguesweep.engine.kernels.stream import Purpose
from leaguesweep.sweeps.spec.named_formats import find_format
from support import one_season
from support.commands import ROOT, leaguesweep, run_here
from support.generators import formats
from support.idle_teams import idle_on
from support.same_luck import SameLuck, matches_of
from support.seasons import blocks, per_season

SHIFTS = -0.4, -0.9


class IdleLuck(SameLuck):
    """It works a score out from the ratings and the uniforms."""

    def __init__(self, block, s, backwards):
        super().__init__(block, s)
        self.backwards = backwards

    def goals(self, date, home, away, idle, uniforms, neutral, minutes=90):
        days = self.block.simulation.days
        ratings = days.start[..., self.s] + days.step[:, self.s].astype(float) * days.walks[date, ..., self.s]
        attack, defence = ratings + np.outer(SHIFTS, [team in idle for team in range(len(days.step))])
        score = []
        for own, other, edge in (home, away, 0.156 if neutral else 0.312), (away, home, 0.156 * neutral):
            rate, count, below = math.exp(0.091 + edge + attack[own] - defence[other]) * minutes / 90, -1, 0
            while below < uniforms[own, self.s]:
                count += 1
                below += math.exp(-rate) * rate**count / math.factorial(count)
            score.append(count)
        return tuple(score)

    def extra_time(self, date, home, away, neutral):
        idle = np.flatnonzero(self.backwards[date][:, self.s])
        return self.goals(date, home, away, idle, self.luck.uniform(Purpose.EXTRA_TIME.numbered(date)), neutral, 30)


def assert_agrees(format, seed, seasons, engine="numba", who_is_idle=True):
    """By induction over the dates: each score is the one that the matches before it call for.

    The slow implementation knows who is idle in round robins and plain knockouts only.
    """
    (block,) = blocks(format, 32, engine, seed, idle_attack=SHIFTS[0], idle_defence=SHIFTS[1])
    lines = block.prizes.lines(block.teams)
    backwards = {prospect.date: prospect.idle(np.uint8(lines)) for prospect in block.prospects}
    for s in range(seasons):
        luck = IdleLuck(block, s, backwards)
        season, idle_sides = one_season.Season(format, luck), []
        assert block.table.order[:, s].tolist() == season.order
        for number, table in enumerate(block.table.history):
            league_dates = table.played.league.dates
            for some in table.played.league, *table.played.knockout:
                for date, home, away, *score in matches_of(some, s):
                    idle, uniforms = {*np.flatnonzero(backwards[date][:, s])}, luck.luck.dates.uniforms[date]
                    assert not who_is_idle or idle == idle_on(date, number, season, format, league_dates, lines)
                    may_be_neutral = {table.stage.neutral} if some is table.played.league else {False, not who_is_idle}
                    assert tuple(score) in [luck.goals(date, home, away, idle, uniforms, n) for n in may_be_neutral]
                    idle_sides.append(len({home, away} & idle))
        for name, count in ("one_sided_matches", 1), ("dead_matches", 2):
            assert per_season([block], name, block.prizes)[s] == pytest.approx(
                np.mean(np.equal(idle_sides, count)), abs=1e-8
            )


@settings(max_examples=80)
@given(
    formats(every_kind=False),
    st.integers(0, 2**63 - 1),
    st.sets(st.integers(1, 8), min_size=1, max_size=3),
    st.booleans(),
)
def test_random_formats(format, seed, lines, compiled):
    prizes = Prizes(places=tuple(sorted({min(line, format.teams - 1) for line in lines})))
    assert_agrees(replace(format, prizes=prizes), seed, 5, "numba" if compiled else "numpy")


@settings(max_examples=60)
@given(formats(), st.integers(0, 2**63 - 1), st.integers(1, 8))
def test_random_formats_of_every_kind(format, seed, line):
    assume(not any(stage.follows_points and len(stage.groups) > 1 for stage in format.stages))
    assert_agrees(replace(format, prizes=Prizes(places=(min(line, format.teams - 1),))), seed, 4, who_is_idle=False)


@pytest.mark.parametrize("name", ["2RR", "1/2*2RR+(2RR/2RR)", "czechia", "mexico-2025", "1RR+(4:KO/2RR)+(3:-/2:KO/-)"])
def test_real_formats(name):
    format, _ = find_format(name, {}, None)
    assert_agrees(replace(sized(format, format.teams or 12), points=Points()), 1, 3)


@pytest.mark.parametrize(("name", "teams", "line"), [("4RR", 4, 3), ("3RR", 7, 1), ("2x4RR+(2:KO)", 8, 2)])
def test_overtime_is_played_in_the_form_of_its_own_date(name, teams, line):
    """It must not fix who is idle on dates that are only being tried."""
    format = sized(find_format(name, {}, None)[0], teams)
    rules = {"points": Points(overtime_bonus=100), "prizes": Prizes(places=(line,))}
    assert_agrees(replace(format, **rules), 1, 32, who_is_idle=False)


def test_cells_with_idle_teams_share_luck_but_no_matches():
    formats, keys = ["2RR", "1RR+(1RR)", "1/2*1RR+(1RR)"], {"idle_defence": -1, "seasons": 300, "metrics": "draw_share"}
    together = study.compare(formats, win_points=[2, 3], **keys).cells
    assert together["draw_share"].n_unique() == 6
    for row in together.iter_rows(named=True):
        alone = study.compare(row["format"], win_points=row["win_points"], **keys).cells
        assert (alone["kendall_tau"].item(), alone["draw_share"].item()) == (row["kendall_tau"], row["draw_share"])


def test_a_folder_with_idle_teams_keeps_to_its_prizes(tmp_path):
    sweep = {"seasons": 300, "grid": {"format": "2RR", "idle_defence": [0, -1]}}
    results = run_here(sweep, tmp_path)
    (contrast,) = results.table("contrasts").filter(kind="assumptions", metric="kendall_tau").iter_rows(named=True)
    paired = results.paired({"idle_defence": -1}, {"idle_defence": 0}).row(0, named=True)
    assert (contrast["difference"], contrast["se"]) == pytest.approx((paired["difference"], paired["se"]))
    assert contrast["se"] < results.table("cells")["kendall_tau_se"].min()
    page = (tmp_path / "report.html").read_text()
    assert "What the assumptions change" in page
    assert "Assumed: a team whose prize" in page
    with pytest.raises(study.InputError, match="plays for other places"):
        run_here(sweep, tmp_path, top_places=5)


@pytest.mark.slow
def test_the_manuals_answers_on_incentives(tmp_path):
    shown = leaguesweep("run", "incentives", "--out", tmp_path).stdout
    assert "Paired differences from the correlated-poisson model" in shown
    page, results = (ROOT / "docs/incentives.md").read_text(), study.open_results(tmp_path)
    quoted = results.sql("""
        SELECT difference, low, high FROM contrasts WHERE metric = 'kendall_tau' AND se > 0
            AND (kind = 'win_points' OR (kind = 'assumptions' AND idle_defence < 0))
    """)
    assert len(quoted) == 15
    for row in quoted.iter_rows():
        assert "{:+.4f} ({:+.4f} to {:+.4f})".format(*row) in page
