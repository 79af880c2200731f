"""Four values of one team in one season, side by side, so that a single load picks them all.

A tile [team, 4, lane] holds one run of seasons. The four of lane 4k + q lie in row q, from column 4k on.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from leaguesweep.engine.arrays import LANES, Floats
from leaguesweep.engine.kernels.compiling import inlined
from leaguesweep.engine.kernels.lanes import I32, Emit, Lanes, LanesType, primitive
from leaguesweep.engine.kernels.memory import store

Four = tuple[Lanes, Lanes, Lanes, Lanes]
FOURS = range(0, LANES, 4)


def shuffled(builder: Any, one: Any, other: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(one, other, ir.VectorType(I32, len(lanes))(lanes))


def every_second(first: int) -> Emit:
    """Within each four lanes: two from one value, and then two from the other."""
    lanes = [k + first + step for k in FOURS for step in (0, 2, LANES, LANES + 2)]

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return shuffled(builder, args[0], args[1], lanes)

    return lambda typing, one, other: (one(one, other), lower)


evens, odds = primitive(every_second(0)), primitive(every_second(1))


@inlined
def transposed(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> Four:
    """Each four lanes, as a square."""
    p, q, r, s = evens(a, b), evens(c, d), odds(a, b), odds(c, d)
    return evens(p, q), evens(r, s), odds(p, q), odds(r, s)


@primitive
def picked_rows(typing: Any, tile: Any, teams: Any) -> Any:
    """The four rows of a tile, with each lane's four taken from its own team."""
    rows = types.UniTuple(LanesType(tile.dtype), 4)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, size = context.make_array(tile)(context, builder, args[0]).data, cgutils.intp_t

        def row(q: int) -> Any:
            parts = []
            for k in FOURS:
                team = builder.zext(builder.extract_element(args[1], I32(k + q)), size)
                first = builder.gep(data, [builder.add(builder.mul(team, size(4 * LANES)), size(q * LANES + k))])
                parts.append(builder.load(first, align=1, typ=ir.VectorType(data.type.pointee, 4)))
            while len(parts) > 1:
                both = [*range(2 * parts[0].type.count)]
                parts = [shuffled(builder, *pair, both) for pair in zip(parts[::2], parts[1::2], strict=True)]
            return parts[0]

        return context.make_tuple(builder, rows, [row(q) for q in range(4)])

    return rows(tile, teams), lower


@inlined
def store_fours(tile: Floats, team: int, values: Four) -> None:
    for q, row in enumerate(transposed(*values)):
        store(tile, (team, q, 0), row)


@inlined
def pick_fours(tile: Floats, teams: Lanes) -> Four:
    return transposed(*picked_rows(tile, teams))
