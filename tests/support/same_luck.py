"""Hand the slow implementation the scores and lots of one of the engine's seasons."""

import numpy as np

from leaguesweep.engine.arrays import by_season
from leaguesweep.engine.kernels.stream import Purpose


def matches_of(results, s):
    sides = (np.broadcast_to(by_season(side), results.goals[0].shape)[:, s] for side in (results.home, results.away))
    return list(zip(*(side.tolist() for side in sides), *results.goals[:, :, s].tolist(), strict=True))


class SameLuck:
    def __init__(self, block, s):
        self.block, self.s, self.luck = block, s, block.simulation.luck

    def league(self, stage):
        return matches_of(self.block.table.history[stage].played.league, self.s)

    def score(self, date, home, away):
        legs = [leg for table in self.block.table.history for leg in table.played.knockout if leg.dates[0] == date]
        (score,) = [match[2:] for leg in legs for match in matches_of(leg, self.s) if match[:2] == (home, away)]
        return score

    def extra_time(self, date, home, away):
        return self.block.simulation.play_extra_time(date, np.uint8([home]), np.uint8([away]))[:, 0, self.s]

    def wins_penalties(self, date, team):
        return self.luck.uniform(Purpose.PENALTIES.numbered(date))[team, self.s] < 0.5

    def loses_the_draw(self, date, team):
        return self.luck.uniform(Purpose.VENUES.numbered(date))[team, self.s] < 0.5

    def lot(self, stage, team):
        return self.luck.uniform(Purpose.TABLE_LOTS.numbered(stage))[team, self.s]
