"""The compiled kernels. `twins.py` says in plain NumPy what each of them does."""

from leaguesweep.engine.kernels import sequential
from leaguesweep.engine.kernels.bounds import between_lines, reach, settle_points, sure_above, through_stage
from leaguesweep.engine.kernels.compiling import also_compiled, kernel
from leaguesweep.engine.kernels.draws import (
    draw,
    draw_some_uniforms,
    draw_uniforms,
    drifted,
    interpolate,
    open_streams,
    walk,
)
from leaguesweep.engine.kernels.form import shift_ratings, side_on_the_day, teams_on_the_day
from leaguesweep.engine.kernels.picking import look_up, order_of, pick, put
from leaguesweep.engine.kernels.play import play_matrix, play_ordinal, play_poisson
from leaguesweep.engine.kernels.ranks import disagreement, discordant_pairs, is_settled, rank, refine, refine_by_number
from leaguesweep.engine.kernels.tallies import (
    add_in_turn,
    count_flagged,
    fill_cross_table,
    points_for,
    record_among,
    tally_goals,
    tally_opponents,
    tally_points,
    total_scores,
)

also_compiled(*sequential.HELPERS)
pair_swiss_round, shuffle_pots = kernel(sequential.pair_swiss_round), kernel(sequential.shuffle_pots)

__all__ = [
    "add_in_turn",
    "between_lines",
    "count_flagged",
    "disagreement",
    "discordant_pairs",
    "draw",
    "draw_some_uniforms",
    "draw_uniforms",
    "drifted",
    "fill_cross_table",
    "interpolate",
    "is_settled",
    "look_up",
    "open_streams",
    "order_of",
    "pair_swiss_round",
    "pick",
    "play_matrix",
    "play_ordinal",
    "play_poisson",
    "points_for",
    "put",
    "rank",
    "reach",
    "record_among",
    "refine",
    "refine_by_number",
    "settle_points",
    "shift_ratings",
    "shuffle_pots",
    "side_on_the_day",
    "sure_above",
    "tally_goals",
    "tally_opponents",
    "tally_points",
    "teams_on_the_day",
    "through_stage",
    "total_scores",
    "walk",
]
