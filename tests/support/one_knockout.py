"""One knockout of the slow, obvious season."""

import math
import re
from collections import Counter
from string import ascii_uppercase


class Cup:
    """`seeds` are the teams, best first. `labels` name them by group, as in 1A. It leaves their `order`."""

    def __init__(self, rules, seeds, season, first_place, labels):
        self.rules, self.seeds, self.season, self.luck, self.labels = rules, seeds, season, season.luck, labels
        self.seeded = bool(season.tables) or rules.seeded or rules.pots > 1 or bool(rules.written_ties)
        self.unplayed = self.luck.knockout_matches(len(season.tables), seeds)
        slots, self.is_drawn = seeds, False
        if rules.pots:
            slots = self.luck.draw(season.date, first_place, seeds, [len(seeds) // rules.pots] * rules.pots)
        if rules.written_ties:
            levels = self.written(slots)
        else:
            slots = slots + [None] * (2 ** math.ceil(math.log2(len(slots))) - len(slots))
            levels = self.double(slots) if rules.losers == "second_chance" else self.single(slots, 0)
        assert not self.unplayed
        rules = [rule for rule in season.stage.tie_breaks if getattr(rule, "rule", "") == "seed"]
        by_rules = (self.seeded or rules) and not season.tables
        self.order = [
            team
            for level in levels
            for team in (season.settle(level, rules) if by_rules else sorted(level, key=seeds.index))
        ]

    def rules_of(self, round, is_final):
        own = self.rules.first_rounds[round] if round < len(self.rules.first_rounds) else self.rules
        return (is_final and self.rules.final) or own.tie, own.redraw

    def next_opponent(self, team):
        return next(match[1] + match[2] - team for match in self.unplayed if team in match[1:3])

    def single(self, slots, round):
        """The first slot meets the last, and so on inwards. Gives the teams that finish level, from the top."""
        if len(slots) == 1:
            return [slots] if slots[0] is not None else []
        tie, redraw = self.rules_of(round, len(slots) == 2)
        pairs = list(zip(slots[: len(slots) // 2], reversed(slots), strict=False))
        playing = sorted((team for pair in pairs if None not in pair for team in pair), key=self.seeds.index)
        self.is_drawn |= redraw == "lots" or (redraw == "reseed" and bool(self.rules.written_ties))
        for number, pair in enumerate(pairs):
            if (redraw or self.is_drawn) and None not in pair:
                rival = playing[-1] if redraw == "reseed" else self.next_opponent(playing[0])
                pairs[number] = playing.pop(0), playing.pop(playing.index(rival))
        winners, losers = self.round(pairs, tie, redraw)
        if self.rules.losers == "placement":
            return self.single(winners, round + 1) + self.single(losers, round + 1)
        beaten = [team for team in losers if team is not None]
        if self.rules.losers == "third_place" and len(slots) == 4 and len(beaten) == 2:
            return self.single(winners, round + 1) + self.single(beaten, round + 1)
        return [*self.single(winners, round + 1), beaten]

    def double(self, slots):
        order = [0]
        while len(order) < len(slots):
            order = [seed for high in order for seed in (high, 2 * len(order) - 1 - high)]
        upper, lower = self.neighbours([slots[seed] for seed in order])
        out, flip = [], True
        while len(upper) > 1:
            lower, beaten = self.neighbours(lower)
            upper, dropping = self.neighbours(upper)
            lower, beaten_too = self.round(
                zip(dropping[::-1] if flip else dropping, lower, strict=True), self.rules.tie
            )
            out, flip = [beaten_too, beaten, *out], not flip
        winner, loser = self.round([(*upper, *lower)], self.rules.final)
        if winner != upper:
            winner, loser = self.round([(*upper, *lower)], self.rules.final)
        return [winner, loser, *([team for team in level if team is not None] for level in out)]

    def neighbours(self, slots):
        return self.round(zip(slots[::2], slots[1::2], strict=True), self.rules.tie)

    def written(self, slots):
        """Without ties that take losers."""
        winners, waiting, out = [], [], []

        def team(side, other=None):
            if side[0] == "W":
                return waiting.pop(waiting.index(winners[int(side[1:]) - 1]))
            place, groups = re.fullmatch(r"(\d+)(\D*)", side).groups()
            if len(groups) < 2:
                return self.labels[side] if groups else slots[int(place) - 1]
            assert self.next_opponent(other) in [self.labels[place + group] for group in groups]
            return self.next_opponent(other)

        for round, ties in enumerate(self.rules.written_ties):
            pairs = [(one := team(tie.split("-")[0]), team(tie.split("-")[1], one)) for tie in ties]
            won, lost = self.round(pairs, self.rules_of(round, False)[0])
            winners, waiting = winners + won, waiting + won
            out = [*(self.single(folded(lost), round + 1) if self.rules.losers == "placement" else [lost]), *out]
        if self.rules.losers == "third_place" and len(waiting) == 2 and len(lost) == 2:
            out[:1] = self.single(lost, round + 1)
        return self.single(folded(waiting), round + 1) + out

    def round(self, pairs, tie, redraw=None):
        results = [
            (one if other is None else other, None) if None in (one, other) else self.play(tie, one, other, redraw)
            for one, other in pairs
        ]
        return [winner for winner, _ in results], [loser for _, loser in results]

    def match(self, home, away):
        found = next(match for match in self.unplayed if {home, away} & {*match[1:3]})
        assert found[1:3] == (home, away)
        self.unplayed.remove(found)
        self.season.last_dates |= {(len(self.season.tables), team): found[0] for team in (home, away)}
        return found[0], *found[3:]

    def play(self, tie, one, other, redraw):
        high, low = sorted((one, other), key=self.seeds.index)
        first_date = next(match[0] for match in self.unplayed if high in match[1:3])
        if (not self.seeded or redraw == "lots") and self.luck.loses_the_draw(first_date, high):
            high, low = low, high
        hosts, wins = {1: "H", 3: "HLH", 5: "HHLLH", 7: "HHLLHLH"}[tie.best_of], Counter()
        while 2 * max(wins.values(), default=0) < tie.best_of:
            home, away = (high, low) if hosts[wins.total()] == "H" else (low, high)
            _, conceded, scored = self.match(away, home) if tie.legs == 2 else (None, 0, 0)
            date, own, theirs = self.match(home, away)
            own, theirs = own + scored, theirs + conceded
            if own == theirs and tie.level == "seed":
                wins[high] += 1
            else:
                wins[self.season.winner(date, home, away, own, theirs, tie.level == "extra_time", tie.neutral)] += 1
        return (high, low) if wins[high] > wins[low] else (low, high)


def folded(slots):
    """From an order in which neighbours meet, to one in which the ends do."""
    return slots if len(slots) == 1 else folded(slots[::2]) + folded(slots[1::2])[::-1]


def labels_of(groups):
    """From each parallel group's teams in their order."""
    return {
        f"{place}{letter}": team
        for letter, teams in zip(ascii_uppercase, groups, strict=False)
        for place, team in enumerate(teams, 1)
    }
