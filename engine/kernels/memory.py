"""Read and write `Lanes` in C-contiguous arrays.

An index is a tuple whose last entry is the first season. The teams before it may be Lanes:
each season then takes its own team's row. An index that ends in Lanes looks up a table.
"""

from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import overload

from leaguesweep.engine.arrays import LANES
from leaguesweep.engine.kernels.lanes import I32, Emit, LanesType, primitive, spread

HALF = LANES // 2
CACHE_LINE = 64


def pointers_to(
    context: Any, builder: Any, signature: Any, args: Any, lanes: LanesType, inbounds: bool = True
) -> list[Any]:
    """One pointer to the whole run, or one for each lane."""
    array_type, index_type = signature.args[:2]
    assert array_type.layout == "C"
    array = context.make_array(array_type)(context, builder, args[0])
    offsets = LanesType(types.uint32, lanes.count)
    offset_type, start, rows = context.get_value_type(offsets), cgutils.intp_t(0), None
    sizes, index = cgutils.unpack_tuple(builder, array.shape), cgutils.unpack_tuple(builder, args[1])
    for size, value, kind in zip(sizes, index, index_type, strict=True):
        start = builder.mul(start, size)
        if rows is not None:
            rows = builder.mul(rows, spread(context, builder, size, types.intp, offsets))
        if isinstance(kind, LanesType):
            rows = builder.add(rows or offset_type(None), builder.zext(value, offset_type))
        else:
            start = builder.add(start, context.cast(builder, value, kind, types.intp))
    first = builder.gep(array.data, [start], inbounds=inbounds)
    if rows is None:
        return [builder.bitcast(first, context.get_value_type(lanes).as_pointer())]
    if not isinstance(index_type[-1], LanesType):
        rows = builder.add(rows, offset_type(list(range(lanes.count))))
    each = (builder.zext(builder.extract_element(rows, I32(k)), cgutils.intp_t) for k in range(lanes.count))
    return [builder.gep(first, [offset], inbounds=True) for offset in each]


def reader(count: int) -> Emit:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = pointers_to(context, builder, signature, args, signature.return_type)
        if len(pointers) == 1:
            return builder.load(pointers[0], align=1)
        values = context.get_value_type(signature.return_type)(ir.Undefined)
        for k, pointer in enumerate(pointers):
            values = builder.insert_element(values, builder.load(pointer), I32(k))
        return values

    return lambda typing, array, index: (cast(Any, LanesType(array.dtype, count))(array, index), lower)


def writer(adds: bool) -> Emit:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = pointers_to(context, builder, signature, args, signature.args[2])
        for k, pointer in enumerate(pointers):
            value = args[2] if len(pointers) == 1 else builder.extract_element(args[2], I32(k))
            builder.store(builder.add(builder.load(pointer, align=1), value) if adds else value, pointer, align=1)
        return context.get_dummy_value()

    return lambda typing, array, index, values: (types.none(array, index, values), lower)


load = primitive(reader(LANES))
load_half = primitive(reader(HALF))  # for loops whose values would not fit the registers
store = primitive(writer(adds=False))
add = primitive(writer(adds=True))  # for integers


@primitive
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for a run of lanes that will be needed soon, so that it comes from memory while other work goes on.

    It is only a hint, so it may lie past the array's end.
    """

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (run,) = pointers_to(context, builder, signature, args, LanesType(array.dtype), inbounds=False)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in range(0, LANES * array.dtype.bitwidth // 8, CACHE_LINE):
            line = builder.gep(builder.bitcast(run, cgutils.voidptr_t), [I32(offset)])
            builder.call(function, [line, I32(0), I32(3), I32(1)])  # to read, into the nearest cache, as data
        return context.get_dummy_value()

    return types.none(array, index), lower


@primitive
def is_whole(typing: Any, array: Any) -> Any:
    """Whether it holds integers."""
    return types.boolean(array), lambda context, *_: context.get_constant(
        types.boolean, array.dtype in types.integer_domain
    )


def side_of(sides: Any, match: int, s: int) -> Any:
    """Who takes one side of a match: a team, or Lanes of teams where fixtures differ between seasons."""
    raise NotImplementedError("only compiled code can call this")


def typed_side_of(sides: Any, match: Any, s: Any) -> Any:
    def fixed(sides: Any, match: Any, s: Any) -> Any:
        return sides[match]

    def by_season(sides: Any, match: Any, s: Any) -> Any:
        return load(sides, (match, s))

    return fixed if sides.ndim == 1 else by_season


overload(side_of, jit_options={"forceinline": True})(typed_side_of)
