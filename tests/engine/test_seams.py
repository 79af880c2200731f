"""A new tie-break, pairing or model is one definition, and everything else learns of it from there."""

from dataclasses import dataclass

import numpy as np
import pytest

from leaguesweep import study
from leaguesweep.engine.fixtures import Schedule
from leaguesweep.engine.formats import notation, pairings, tie_breaks
from leaguesweep.engine.formats.brackets import Bracket, Feed, Round
from leaguesweep.engine.formats.ties import Tie
from leaguesweep.engine.knockout import play_bracket
from leaguesweep.engine.models import match_models
from support.commands import run_here
from support.seasons import blocks


def test_a_new_tie_break(monkeypatch):
    for registry in tie_breaks.MEASURES, tie_breaks.RULES:
        monkeypatch.setitem(registry, "draws", None)  # so that it is removed afterwards

    @tie_breaks.measure("drawn matches")
    def draws(matches, points, among):
        return matches.points(type(points)(0, 1, 0), among)

    format = {"stages": {"legs": 2}, "tie_breaks": ["draws", {"rule": "head_to_head", "by": "draws"}]}
    assert "drawn matches; head-to-head draws; lots" in study.explain(format).rules[-1]
    by_wins = {"stages": {"legs": 2}, "tie_breaks": "wins"}
    assert study.compare([by_wins, format], seasons=500).table["footrule_difference_se"][1] > 0


@dataclass(frozen=True)
class Stepladder(pairings.Pairing):
    """The last meets the last but one, the winner the next, and so on up."""

    notation, ranks_by_points = "LADDER", False

    @classmethod
    def read(cls, text):
        return cls() if text == cls.notation else None

    def words(self, seeded):
        return "climb a ladder"

    def rounds(self, size):
        return size - 1

    matches = rounds

    def home_matches(self, size, uneven_so_far):
        return 0, size - 1

    def play_out(self, entrants):
        size = entrants.size
        climbers = [Feed("seed", size - 1), *(Feed("winner", tie) for tie in range(size - 1))]
        rounds = [Round(((Feed("seed", size - 2 - k), climbers[k]),), Tie(1, "seed")) for k in range(size - 1)]
        return play_bracket(Bracket(tuple(rounds)), entrants, entrants.seeds)


def test_a_new_pairing_that_settles_its_own_places(monkeypatch, tmp_path):
    monkeypatch.setattr(notation, "PAIRINGS", (*notation.PAIRINGS, Stepladder))
    (block,) = blocks("1RR+(4:ladder)", 256)
    assert set(block.places[block.first_stage_places == 0]) == {0, 1}
    assert set(block.places[block.first_stage_places == 3]) == {0, 1, 2, 3}
    assert all(
        ((prospect.best <= block.places) & (block.places <= prospect.worst)).all() for prospect in block.prospects
    )
    in_a_file = {"stages": [{"legs": 1}, {"places": [1, 4], "pairing": "ladder"}]}
    assert "  Places 1 to 4 climb a ladder." in study.explain(in_a_file).rules
    sweep = {"seasons": 100, "metrics": "all", "grid": {"format": ["1RR+(4:LADDER)", in_a_file]}}
    assert run_here(sweep, tmp_path).table("cells").drop("cell", "format").n_unique() == 1


@dataclass(frozen=True)
class Neighbours(pairings.Pairing):
    """Round a circle, each team hosts the next and visits the one before, for points."""

    notation, ranks_by_points, fewest_teams = "RING", True, 4

    @classmethod
    def read(cls, text):
        return cls() if text == cls.notation else None

    def words(self, seeded):
        return "play their neighbours"

    def rounds(self, size):
        return 2 + size % 2

    def matches(self, size):
        return size

    def home_matches(self, size, uneven_so_far):
        return (0, 2) if uneven_so_far else (1, 1)

    def schedule(self, size):
        rounds = [*(team % 2 for team in range(size - 1)), self.rounds(size) - 1]
        return Schedule.of([(rounds[team], team, (team + 1) % size, 1) for team in range(size)])


@pytest.mark.parametrize("name", ["RING+(1RR)", "1RR+(RING/5:RING)"])
def test_a_new_pairing_for_points(monkeypatch, name):
    monkeypatch.setattr(notation, "PAIRINGS", (*notation.PAIRINGS, Neighbours))
    (block,) = blocks(name, 256, teams=9)
    assert (block.places != block.first_stage_places).any()
    assert all(
        ((prospect.best <= block.places) & (block.places <= prospect.worst)).all() for prospect in block.prospects
    )
    assert np.abs(sum(table.played.league.home_surplus for table in block.table.history)).max() == 1
    with pytest.raises(study.InputError, match="It needs 4 teams"):
        study.explain("ring", teams=3)


def test_a_new_model(monkeypatch, tmp_path):
    @dataclass(frozen=True)
    class StrongerWins(match_models.MatchModel):
        name, rating_kinds, has_goals, mix = "stronger-wins", ("rating",), False, (0.0, 0.0)

        def play(self, days, fixtures):
            host, guest = days.start[0, fixtures.home], days.start[0, fixtures.away]
            return np.array([host > guest, guest > host], np.int32)

    monkeypatch.setitem(match_models.MODELS, StrongerWins.name, StrongerWins())
    grid = {"model": "stronger-wins", "alpha": np.inf, "format": "1RR"}
    assert run_here({"seasons": 100, "grid": grid}, tmp_path).table("cells")["kendall_tau"].item() == 1
    with pytest.raises(study.InputError, match="the stronger-wins model has no goals"):
        study.compare("england", model="stronger-wins")
