"""Hand the slow implementation the scores and lots of one of the engine's seasons."""

import numpy as np

from leaguesweep.engine.kernels.stream import Purpose


def matches_of(results, s):
    """(date, home, away, goals, goals) of those that were played."""
    rows = zip(results.dates, *(side[:, s] for side in results.sides), *results.goals[:, :, s], strict=True)
    return [tuple(map(int, row)) for k, row in enumerate(rows) if results.played is None or results.played[k, s]]


class SameLuck:
    def __init__(self, block, s):
        self.block, self.s, self.luck = block, s, block.simulation.luck

    def league(self, stage):
        return matches_of(self.block.table.history[stage].played.league, self.s)

    def byes(self, stage):
        return [int(team[self.s]) for _, team in self.block.table.history[stage].played.league.byes]

    def knockout_matches(self, stage, teams):
        rounds = self.block.table.history[stage].played.knockout
        return sorted(match for round in rounds for match in matches_of(round, self.s) if match[1] in teams)

    def extra_time(self, date, home, away, neutral):
        sides = (np.full((1, self.block.places.shape[1]), team, np.uint8) for team in (home, away))
        day = self.block.simulation.match_day(date, *sides, neutral)
        uniforms = self.luck.uniform(Purpose.EXTRA_TIME.numbered(date))[[home, away]]
        return day.goals(day.model.in_extra_time, uniforms)[:, 0, self.s]

    def draw(self, date, first_place, teams, pots):
        uniforms, seats = self.luck.uniform(Purpose.POTS.numbered(date))[first_place:, self.s].tolist(), []
        for size in pots:
            pot = []
            for team, uniform in zip(teams[len(seats) :][:size], uniforms[len(seats) :], strict=False):
                pot.append(team)
                pot[-1], pot[int(uniform * len(pot))] = pot[int(uniform * len(pot))], team
            seats += pot
        return seats

    def seeding(self, team):
        return self.block.simulation.seeding[team, self.s]

    def wins_penalties(self, date, team):
        return self.luck.uniform(Purpose.PENALTIES.numbered(date))[team, self.s] < 0.5

    def loses_the_draw(self, date, team):
        return self.luck.uniform(Purpose.VENUES.numbered(date))[team, self.s] < 0.5

    def lot(self, stage, team):
        return self.luck.uniform(Purpose.TABLE_LOTS.numbered(stage))[team, self.s]
