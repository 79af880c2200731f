"""The compiled kernels. `twins.py` says in plain NumPy what each of them does."""

from leaguesweep.engine.kernels.bounds import reach, settle_points, sure_above, through_stage
from leaguesweep.engine.kernels.draws import interpolate, open_streams, walk
from leaguesweep.engine.kernels.play import play_matrix, play_ordinal, play_poisson, shift_ratings, side_on_the_day
from leaguesweep.engine.kernels.ranks import cross_table, discordant_pairs, points_among, refine, tally_goals

__all__ = [
    "cross_table",
    "discordant_pairs",
    "interpolate",
    "open_streams",
    "play_matrix",
    "play_ordinal",
    "play_poisson",
    "points_among",
    "reach",
    "refine",
    "settle_points",
    "shift_ratings",
    "side_on_the_day",
    "sure_above",
    "tally_goals",
    "through_stage",
    "walk",
]
