"""The compiled kernels. `twins.py` says in plain NumPy what each of them does."""

from leaguesweep.engine.kernels.draws import interpolate, open_streams, walk
from leaguesweep.engine.kernels.play import play_ordinal, play_poisson
from leaguesweep.engine.kernels.ranks import cross_table, discordant_pairs, points_among, refine, tally_goals

__all__ = [
    "cross_table",
    "discordant_pairs",
    "interpolate",
    "open_streams",
    "play_ordinal",
    "play_poisson",
    "points_among",
    "refine",
    "tally_goals",
    "walk",
]
