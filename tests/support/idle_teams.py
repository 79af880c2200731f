"""Who has nothing at stake on a date, slowly and obviously, from what a `Season` had played before it."""

import math
from fractions import Fraction

from leaguesweep.engine.formats.knockouts import Knockout
from leaguesweep.engine.formats.pairings import RoundRobin
from support.one_season import value


def kept(points, group):
    exact = Fraction(points, 100) * group.carry
    return points if group.carry == 1 else 100 * (math.ceil(exact) if group.rounding == "up" else math.floor(exact))


def legs_of(group):
    return group.pairing.legs if isinstance(group.pairing, RoundRobin) else 0


def places_of(team, above, teams):
    """From 0."""
    behind, ahead_of = (sum(pair[side] == team for pair in above) for side in (1, 0))
    return range(behind, len(teams) - ahead_of)


def through(stage, scoring, above, bounds):
    """A pair stays in order if it does in every group that both may join, and they cannot join groups the other way."""
    seats = [group_number for group_number, group in enumerate(stage.groups) for _ in range(group.size)]
    groups = {team: {seats[place] for place in places_of(team, above, bounds)} for team in bounds}

    def ends(team, number):
        group = stage.groups[number]
        games = legs_of(group) * (group.size - 1)
        return kept(bounds[team][0], group) + games * scoring.loss, kept(bounds[team][1], group) + games * scoring.win

    def stays(one, other, number):
        if legs_of(stage.groups[number]):
            return ends(one, number)[0] > ends(other, number)[1]
        return (one, other) in above and not isinstance(stage.groups[number].pairing, Knockout)

    sure = {
        (one, other)
        for one in bounds
        for other in bounds
        if ((one, other) in above or max(groups[one]) <= min(groups[other]))
        and all(stays(one, other, number) for number in groups[one] & groups[other])
    }
    return sure, {
        team: (min(ends(team, n)[0] for n in groups[team]), max(ends(team, n)[1] for n in groups[team]))
        for team in bounds
    }


def idle_on(date, number, season, format, league_dates, lines):
    """In stage `number`, whose matches for points have those dates."""
    scoring, (final_order, _) = format.points, season.tables[number]
    order, points = season.tables[number - 1] if number else (sorted(final_order), dict.fromkeys(final_order, 0))
    played = [match for match, day in zip(season.matches[number], league_dates, strict=True) if day < date]
    above, bounds, higher = set(), {}, []
    for group in format.stages[number].groups:
        teams = order[len(higher) : len(higher) + group.size]
        for team in teams:
            left = legs_of(group) * (group.size - 1) - sum(team in match[:2] for match in played)
            so_far = kept(points[team], group) + value("points", scoring, team, played)
            bounds[team] = so_far + left * scoring.loss, so_far + left * scoring.win
        for one in teams:
            above |= {(other, one) for other in higher}
            for other in teams:
                if legs_of(group):
                    sure = bounds[one][0] > bounds[other][1]
                else:
                    is_out = season.last_dates.get((number, other), -1) < date
                    exits = {season.last_dates.get((number, team)) for team in (one, other)}
                    awaits_lots = number == 0 and len(exits) == 1 and one != final_order[0]
                    sure = is_out and not awaits_lots and final_order.index(one) < final_order.index(other)
                above |= {(one, other)} if sure else set()
        higher += teams
    for stage in format.stages[number + 1 :]:
        above, bounds = through(stage, scoring, above, bounds)
    return {
        team
        for team in order
        if len({sum(place >= line for line in lines) for place in places_of(team, above, order)}) == 1
    }
