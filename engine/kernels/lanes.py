"""`Lanes`: a run of seasons as one value inside a kernel, with NumPy's operators.

It is an LLVM vector, so every operation runs in full vector registers on whatever processor compiles it,
without relying on the loop vectoriser. It is wider than a register so that independent work overlaps.
A plain number beside it is cast to its type.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from leaguesweep.engine.arrays import LANES

Lanes = Any  # for annotations: the type exists only in compiled code
Emit = Callable[..., Any]
primitive: Callable[[Emit], Emit] = intrinsic
I32 = ir.IntType(32)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int = LANES) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


class LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager[lanes.dtype].get_value_type(), lanes.count))


register_model(LanesType)(LanesModel)


def lanes_among(*operands: Any) -> LanesType | None:
    return next((operand for operand in operands if isinstance(operand, LanesType)), None)


def spread(context: Any, builder: Any, value: Any, given: Any, lanes: Any) -> Any:
    if given == lanes:
        return value
    empty = context.get_value_type(lanes)(ir.Undefined)
    first = builder.insert_element(empty, context.cast(builder, value, given, lanes.dtype), I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(I32, lanes.count)(None))


def lanewise(emit: Emit, lanes: Any) -> Emit:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        operands = zip(values, signature.args, strict=True)
        return emit(builder, *(spread(context, builder, *operand, lanes) for operand in operands))

    return lower


def call(name: str) -> Emit:
    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        signature = ir.FunctionType(vector, [vector] * len(values))
        function = cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{vector.count}f32")
        return builder.call(function, values)

    return emit


def define(symbol: Any, emitters: tuple[Emit | None, ...], compares: bool = False) -> None:
    """Give Lanes an operator, from its instructions for floats, signed and unsigned integers."""

    def typer(context: Any) -> Emit:
        def result(a: Any, b: Any) -> LanesType | None:
            lanes = lanes_among(a, b)
            return LanesType(types.boolean, lanes.count) if lanes and compares else lanes

        return result

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes: Any = lanes_among(*signature.args)
        emit = emitters[0 if lanes.dtype == types.float32 else 1 if getattr(lanes.dtype, "signed", 0) else 2]
        assert emit, f"{lanes} has no {symbol.__name__}"
        return lanewise(emit, lanes)(context, builder, signature, values)

    type_callable(symbol)(typer)
    for operands in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        lower_builtin(symbol, *operands)(lower)


def comparison(sign: str) -> tuple[Emit, Emit, Emit]:
    return (
        lambda builder, a, b: builder.fcmp_ordered(sign, a, b),
        lambda builder, a, b: builder.icmp_signed(sign, a, b),
        lambda builder, a, b: builder.icmp_unsigned(sign, a, b),
    )


B = ir.IRBuilder
define(operator.add, (B.fadd, B.add, B.add))
define(operator.sub, (B.fsub, B.sub, B.sub))
define(operator.mul, (B.fmul, B.mul, B.mul))
define(operator.truediv, (B.fdiv, None, None))
define(operator.and_, (None, B.and_, B.and_))
define(operator.or_, (None, B.or_, B.or_))
define(operator.xor, (None, B.xor, B.xor))
define(operator.lshift, (None, B.shl, B.shl))
define(operator.rshift, (None, B.ashr, B.lshr))
define(operator.lt, comparison("<"), compares=True)
define(operator.gt, comparison(">"), compares=True)
define(operator.eq, comparison("=="), compares=True)


@primitive
def fma(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c with one rounding, on every processor."""
    lanes: Any = lanes_among(a, b, c)
    return lanes(a, b, c), lanewise(call("llvm.fma"), lanes)


@primitive
def sqrt(typing: Any, x: Any) -> Any:
    return x(x), lanewise(call("llvm.sqrt"), x)


@primitive
def full(typing: Any, value: Any, dtype: Any) -> Any:
    lanes: Any = LanesType(dtype.dtype)
    return lanes(value, dtype), lambda context, builder, _, args: spread(context, builder, args[0], value, lanes)


@primitive
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    lanes: Any = lanes_among(yes, no) or LanesType(types.int32)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choices = (spread(context, builder, args[k], signature.args[k], lanes) for k in (1, 2))
        return builder.select(args[0], *choices)

    return lanes(mask, yes, no), lower


@primitive
def mask_bits(typing: Any, mask: Any) -> Any:
    """Bit k is lane k's truth."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.int64(mask), lower


@primitive
def view(typing: Any, x: Any, dtype: Any) -> Any:
    """The same bits, as another type."""
    lanes: Any = LanesType(dtype.dtype, x.count * x.dtype.bitwidth // dtype.dtype.bitwidth)
    return lanes(x, dtype), lambda context, builder, _, args: builder.bitcast(args[0], context.get_value_type(lanes))


@primitive
def cast(typing: Any, x: Any, dtype: Any) -> Any:
    """As NumPy's astype."""
    lanes: Any = LanesType(dtype.dtype, x.count)
    if types.float32 in (x.dtype, lanes.dtype):
        emit = B.fptosi if x.dtype == types.float32 else B.sitofp
    elif lanes.dtype.bitwidth < getattr(x.dtype, "bitwidth", 1):
        emit = B.trunc
    else:
        emit = B.sext if getattr(x.dtype, "signed", False) else B.zext

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return args[0] if x == lanes else emit(builder, args[0], context.get_value_type(lanes))

    return lanes(x, dtype), lower
