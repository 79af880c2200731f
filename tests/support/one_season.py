"""One season, slowly and obviously. It shares no logic with the engine: only rules, scores and lots."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations, groupby

from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.league_phase import LeaguePhase
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.formats.parallel_groups import ParallelGroups
from leaguesweep.engine.formats.swiss import Swiss
from leaguesweep.engine.formats.tie_breaks import HeadToHead
from support.one_knockout import Cup, labels_of

OF_OPPONENTS = {
    "buchholz": "points",
    "opponents_points": "points",
    "sonneborn_berger": "points",
    "opponents_goal_difference": "goal_difference",
    "opponents_goals": "goals",
}


def value(measure, points, team, matches):
    """A match is (home, away, goals, goals, who won in overtime), and a bye has no away side."""
    total = 0
    for home, away, x, y, overtime in matches:
        if team == home and away is None:
            total += {"points": points.win, "wins": 1, "played": 1}.get(measure, 0)
        elif team in (home, away):
            scored, conceded = (x, y) if team == home else (y, x)
            level = points.draw + points.overtime_bonus * (overtime == team)
            total += {
                "points": points.win if scored > conceded else level if scored == conceded else points.loss,
                "played": 1,
                "wins": scored > conceded,
                "goal_difference": scored - conceded,
                "goals": scored,
                "away_goals": scored * (team == away),
                "away_wins": scored > conceded and team == away,
            }[measure]
    return total


def parted(teams, key):
    return [list(level) for _, level in groupby(sorted(teams, key=key, reverse=True), key)]


def check_matches(pairing, groups, matches):
    """Those of some teams, which are in one group unless the pairing has several."""
    teams = [team for group in groups for team in group]
    own = [match[:2] for match in matches if match[0] in teams]
    met = Counter(frozenset(pair) for pair in own)
    assert {team for pair in met for team in pair} <= {*teams, None}
    if isinstance(pairing, LeaguePhase | Swiss):
        assert set(met.values()) == {1}
        games = pairing.opponents if isinstance(pairing, LeaguePhase) else pairing.length
        assert all(sum(team in pair for pair in met) == games for team in teams)
        return
    within = pairing.within if isinstance(pairing, ParallelGroups) else pairing
    legs = within.legs if isinstance(within, RoundRobin) else 0
    assert all(met.pop(frozenset(pair), 0) == legs for group in groups for pair in combinations(group, 2))
    assert set(met.values()) <= {1}
    assert all(sum(team in pair for pair in met) == getattr(pairing, "across", 0) for team in teams)


class Season:
    """`luck` answers: league(stage), byes(stage), knockout_matches(stage, teams), wins_penalties(date, team),
    extra_time(date, home, away, neutral), loses_the_draw(date, team), draw(date, place, teams, pots), seeding(team)
    and lot(stage, team)."""

    def __init__(self, format, luck):
        self.scoring, self.luck = format.points, luck
        self.order, self.points = list(range(format.teams)), dict.fromkeys(range(format.teams), 0)
        self.matches, self.tables, self.date, self.labels = [], [], 0, {}
        self.last_dates = {}  # by stage and team, for those in a knockout
        for self.stage in format.stages:
            self.play(self.stage)

    def winner(self, date, home, away, own, theirs, extra_time, neutral):
        if own == theirs and extra_time:
            own, theirs = self.luck.extra_time(date, home, away, neutral)
        if own == theirs:
            return home if self.luck.wins_penalties(date, home) else away
        return home if own > theirs else away

    def league(self, stage):
        for date, home, away, x, y in self.luck.league(len(self.tables)):
            goes_on = x == y and self.scoring.overtime_bonus
            yield home, away, x, y, self.winner(date, home, away, x, y, True, stage.neutral) if goes_on else None
        yield from ((team, None, 0, 0, None) for team in self.luck.byes(len(self.tables)))

    def play(self, stage):
        self.matches.append(list(self.league(stage)))
        order, self.rounded, labels = [], {}, {}
        for team in self.order:
            group = stage.groups[sum(places.stop <= self.order.index(team) for places, _ in stage.placed_groups)]
            exact = Fraction(self.points[team], 100) * group.carry
            kept = exact if group.carry == 1 else math.ceil(exact) if group.rounding == "up" else math.floor(exact)
            self.rounded[team] = exact - kept
            self.points[team] = int(kept * 100) + value("points", self.scoring, team, self.matches[-1])
        for group in stage.groups:
            teams, pairing = self.order[len(order) : len(order) + group.size], group.pairing
            groups = self.drawn_groups(pairing, teams, len(order)) if isinstance(pairing, ParallelGroups) else [teams]
            check_matches(pairing, groups, self.matches[-1])
            if isinstance(pairing, Knockout):
                order += Cup(pairing, teams, self, len(order), self.labels.get(teams[0])).order
            elif pairing.plays:
                groups = [self.ranked(own, self.points.get, stage.tie_breaks) for own in groups]
                labels |= dict.fromkeys(teams, labels_of(groups))
                order += self.across(groups)
            else:
                order += teams
        self.order, self.date, self.labels = order, self.date + stage.rounds, labels
        self.tables.append((order, dict(self.points)))

    def drawn_groups(self, pairing, teams, first_place):
        """In a first stage, the engine has numbered the teams by their seats."""
        pot = math.ceil(len(teams) / pairing.count) // (pairing.pots or 1) * pairing.count
        pots = [len(teams[first : first + pot]) for first in range(0, len(teams), pot)]
        seats = self.luck.draw(self.date, first_place, teams, pots) if self.tables else teams
        return [seats[group :: pairing.count] for group in range(pairing.count)]

    def across(self, groups):
        def games(team):
            return value("played", self.scoring, team, self.matches[-1])

        def points(team):
            won = value("points", self.scoring, team, self.matches[-1])
            return self.points[team] - won + Fraction(won * max(games(own[0]) for own in groups), games(team))

        rules = [rule for rule in self.stage.tie_breaks if not isinstance(rule, HeadToHead)]
        tiers = ([own[place] for own in groups if place < len(own)] for place in range(len(groups[0])))
        return [team for tier in tiers for team in self.ranked(tier, points, rules)]

    def ranked(self, teams, points, rules):
        return [team for level in parted(teams, points) for team in self.settle(level, rules)]

    def settle(self, teams, rules):
        if not rules or len(teams) == 1:
            return sorted(teams, key=lambda team: -self.luck.lot(len(self.tables), team))
        return [team for level in self.apply(rules[0], teams) for team in self.settle(level, rules[1:])]

    def apply(self, rule, teams):
        counted = sum(self.matches, []) if rule.stage is None else self.matches[rule.stage]  # noqa: RUF017
        if isinstance(rule, HeadToHead):
            among = [match for match in counted if match[0] in teams and match[1] in teams]
            levels = parted(teams, lambda team: [value(measure, self.scoring, team, among) for measure in rule.by])
            again = rule.reapply and len(levels) > 1
            return [finer for level in levels for finer in self.apply(rule, level)] if again else levels
        if rule.rule in ("earlier_points", "earlier_rank"):
            order, points = self.tables[-1 if rule.stage is None else rule.stage]
            return parted(teams, points.get if rule.rule == "earlier_points" else lambda team: -order.index(team))
        return parted(teams, lambda team: self.key(rule.rule, team, counted))

    def key(self, rule, team, counted):
        if rule in ("rounding", "seed"):
            return self.rounded[team] if rule == "rounding" else -self.luck.seeding(team)
        if rule == "points_per_match":
            return Fraction(self.key("points", team, counted), self.key("played", team, counted) or 1)
        if rule not in OF_OPPONENTS:
            return value(rule, self.scoring, team, counted)
        total = 0
        for home, away, x, y, _ in counted:
            if team in (home, away) and away is not None:
                result = 0.5 if x == y else (x > y) == (team == home)
                total += self.key(OF_OPPONENTS[rule], home + away - team, counted) * (
                    result if rule == "sonneborn_berger" else 1
                )
        return total


def metrics(order, truth, top=3, bottom=2):
    """`order` and `truth` list the teams from first to last."""
    n = len(order)
    top, bottom = min(top, n - 1), min(bottom, n - 1)
    agree = [1 if truth.index(a) < truth.index(b) else -1 for a, b in combinations(order, 2)]
    return {
        "kendall_tau": sum(agree) / len(agree),
        "footrule": sum(abs(order.index(team) - truth.index(team)) for team in order) / n,
        "best_wins": int(order[0] == truth[0]),
        "weighted_inversions": sum(
            1 / math.log(k) for i, team in enumerate(order, 1) for k in range(i + 1, truth.index(team) + 2)
        ),
        "top_overlap": len({*order[:top]} & {*truth[:top]}) / top,
        "bottom_overlap": len({*order[-bottom:]} & {*truth[-bottom:]}) / bottom,
    }
