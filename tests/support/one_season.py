"""One season, slowly and obviously. It shares no logic with the engine: only rules, scores and lots."""

import math
from fractions import Fraction
from itertools import combinations, groupby

from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.pairings import RoundRobin
from leaguesweep.engine.formats.tie_breaks import HeadToHead


def value(measure, points, team, matches):
    total = 0
    for home, away, x, y in matches:
        if team in (home, away):
            scored, conceded = (x, y) if team == home else (y, x)
            total += {
                "points": points.win if scored > conceded else points.draw if scored == conceded else points.loss,
                "wins": scored > conceded,
                "goal_difference": scored - conceded,
                "goals": scored,
                "away_goals": scored * (team == away),
                "away_wins": scored > conceded and team == away,
            }[measure]
    return total


def parted(teams, key):
    return [list(level) for _, level in groupby(sorted(teams, key=key, reverse=True), key)]


class Season:
    """`luck` answers: league(stage), score(date, home, away), extra_time(date, home, away),
    wins_penalties(date, team), loses_the_draw(date, team) and lot(stage, team)."""

    def __init__(self, format, luck):
        self.scoring, self.luck = format.points, luck
        self.order, self.points = list(range(format.teams)), dict.fromkeys(range(format.teams), 0)
        self.matches, self.tables, self.date = [], [], 0
        self.last_dates = {}  # by stage and team, for those in a knockout
        for stage in format.stages:
            self.play(stage)

    def play(self, stage):
        self.matches.append(self.luck.league(len(self.matches)))
        rest, order, self.rounded, expected = self.order, [], {}, []
        for group in stage.groups:
            teams, rest = rest[: group.size], rest[group.size :]
            legs = group.pairing.legs if isinstance(group.pairing, RoundRobin) else 0
            expected += [sorted(pair) for pair in combinations(teams, 2)] * legs
            for team in teams:
                exact = Fraction(self.points[team], 100) * group.carry
                kept = exact if group.carry == 1 else math.ceil(exact) if group.rounding == "up" else math.floor(exact)
                self.rounded[team] = exact - kept
                self.points[team] = int(kept * 100) + value("points", self.scoring, team, self.matches[-1])
            if isinstance(group.pairing, Knockout):
                dates = [
                    self.date + math.ceil(Fraction(k + 1, group.rounds) * stage.rounds) - 1 for k in range(group.rounds)
                ]
                order += self.knockout(group.pairing, teams, dates)
            elif legs:
                order += [
                    team for level in parted(teams, self.points.get) for team in self.settle(level, stage.tie_breaks)
                ]
            else:
                order += teams
        assert sorted(expected) == sorted(sorted(match[:2]) for match in self.matches[-1])
        self.order, self.date = order, self.date + stage.rounds
        self.tables.append((order, dict(self.points)))

    def settle(self, teams, rules):
        if not rules:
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
        if rule.rule == "rounding":
            return parted(teams, self.rounded.get)
        return parted(teams, lambda team: value(rule.rule, self.scoring, team, counted))

    def knockout(self, knockout, seeded, dates):
        slots = seeded + [None] * (2 ** math.ceil(math.log2(len(seeded))) - len(seeded))
        beaten = []
        while len(slots) > 1:
            tie = knockout.final if len(slots) == 2 else knockout.tie
            days, dates, winners = dates[: tie.legs], dates[tie.legs :], []
            for one, other in zip(slots[: len(slots) // 2], reversed(slots), strict=False):
                winners.append(
                    one if other is None else self.winner(tie, days, *sorted((one, other), key=seeded.index))
                )
            self.last_dates |= {(len(self.tables), team): days[-1] for team in slots if team is not None}
            beaten = [team for team in seeded if team in slots and team not in winners] + beaten
            slots = sorted(winners, key=seeded.index) if knockout.reseed else winners
        return slots + beaten

    def winner(self, tie, days, high, low):
        if not self.tables and self.luck.loses_the_draw(days[0], high):
            high, low = low, high
        own, theirs = self.luck.score(days[-1], high, low)
        if tie.legs == 2:
            conceded, scored = self.luck.score(days[0], low, high)
            own, theirs = own + scored, theirs + conceded
        if own == theirs and tie.level == "extra_time":
            own, theirs = self.luck.extra_time(days[-1], high, low)
        if own == theirs:
            return high if tie.level == "seed" or self.luck.wins_penalties(days[-1], high) else low
        return high if own > theirs else low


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
