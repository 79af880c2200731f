"""The inner loops: compiled kernels, and their twins in plain NumPy."""

from collections.abc import Callable
from importlib import import_module
from typing import Literal, Protocol, cast

from leaguesweep.engine.arrays import Bytes, Floats, Ints, Key, Longs, Sides, Values, Words

Engine = Literal["numba", "numpy"]


class Kernels(Protocol):
    """`twins.py` says what each does. The compiled ones need C-contiguous arrays."""

    open_streams: Callable[[int, int, int, int, int], Words]
    draw: Callable[[Words, Floats], Floats]
    walk: Callable[[Words, Floats, Floats, Ints, bool], tuple[Floats, Floats, Floats]]
    drifted: Callable[[Floats, Floats, float, Floats, float], Floats]
    draw_uniforms: Callable[[int, int, int, Sides], Floats]
    draw_some_uniforms: Callable[[int, int, int, Sides, Bytes], Floats]
    interpolate: Callable[[Floats, Floats, float], Floats]
    play_poisson: Callable[[Floats, Floats, Floats, Floats, float, float, float, Ints, Sides, Sides], Ints]
    play_ordinal: Callable[[Floats, Floats, Floats, Floats, float, float, Ints, Sides, Sides], Ints]
    play_matrix: Callable[[Floats, Floats, Floats, Ints, Sides, Sides], Ints]
    side_on_the_day: Callable[[Floats, Floats, Floats, Floats, Ints, Sides], Floats]
    teams_on_the_day: Callable[[Floats, Floats, Floats, Floats, int, Sides], Floats]
    shift_ratings: Callable[[Floats, Bytes, float, float], Floats]
    fill_cross_table: Callable[[Values, Sides, Sides, Ints], None]
    record_among: Callable[[Values, Ints, bool], Values]
    points_for: Callable[[Values, int, int, int], Ints]
    tally_goals: Callable[[Values, Sides, Sides, Ints, Ints, bool, bool], None]
    total_scores: Callable[[Ints, Bytes], tuple[Ints, Longs]]
    count_flagged: Callable[[Ints, Bytes, Sides, Sides, Bytes], None]
    tally_points: Callable[[Sides, Sides, Ints, Ints, int, int, int], Ints]
    tally_opponents: Callable[[Sides, Sides, Ints, Longs, int, int, int], Longs]
    rank: Callable[[Floats], Ints]
    refine: Callable[[Ints, Key], Ints]
    refine_by_number: Callable[[Ints], Ints]
    is_settled: Callable[[Ints], bool]
    discordant_pairs: Callable[[Floats, Floats], Ints]
    disagreement: Callable[[Ints, Ints], Ints]
    add_in_turn: Callable[[Longs, int, Longs], None]
    pick: Callable[[Values, Sides], Values]
    put: Callable[[Values, Sides, Values], None]
    look_up: Callable[[Values, Ints], Values]
    order_of: Callable[[Ints], Sides]
    shuffle_pots: Callable[[Sides, Floats, Ints], Sides]
    pair_swiss_round: Callable[[Sides, Ints, Bytes, Values, int], tuple[Sides, Sides, Sides]]
    settle_points: Callable[[Ints, Sides, Sides, Ints, int, int], None]
    sure_above: Callable[[Ints, Ints, Ints], Bytes]
    reach: Callable[[Bytes], Bytes]
    between_lines: Callable[[Bytes, Bytes], Bytes]
    through_stage: Callable[[Bytes, Bytes, Ints, Ints], tuple[Bytes, Ints]]


def kernels_of(engine: Engine) -> Kernels:
    """Imported on demand, so that commands which play nothing never load numba."""
    module = {"numba": "compiled", "numpy": "twins"}[engine]
    return cast(Kernels, import_module(f"{__name__}.{module}"))
