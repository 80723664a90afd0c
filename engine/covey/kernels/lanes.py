"""A value of many floats that kernels compute with at once. LLVM maps it to whatever SIMD registers the CPU has.

numba's own vectoriser gives up on loops that track a minimum and its place, which most of Covey's hot loops do. So each
operation here is a numba intrinsic that emits one LLVM vector instruction. Inside a kernel:

    nearest = lesser(load(distances, 0), spread(limit))  # LANES minima at once
    store(distances, 0, nearest)

`load` and `store` check no bounds, so arrays are padded to a multiple of `LANES`. The module uses internals of numba
and llvmlite, which is why `pyproject.toml` caps both.
"""

import operator
import os
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

# Four registers a value. More would spill out of the registers, which halves the speed.
_NATIVE_LANES = 32 if "+avx512f" in binding.get_host_cpu_features().flatten() else 16
LANES = {"16": 16, "32": 32}.get(os.environ.get("COVEY_LANES", ""), _NATIVE_LANES)  # any CPU can run either width
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_lanes = _LanesType()


def _operation(signature: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic of a fixed signature, whose LLVM code is `emit(builder, *arguments)`."""
    typed = (signature, lambda _context, builder, _signature, arguments: emit(builder, *arguments))
    by_arity = {
        1: lambda _context, a: typed,
        2: lambda _context, a, b: typed,
        3: lambda _context, a, b, c: typed,
        4: lambda _context, a, b, c, d: typed,
    }
    return intrinsic(by_arity[len(signature.args)])


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(arguments))
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64"), arguments)

    return emit


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _if_below(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _bits_where(comparison: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered(comparison, a, b), ir.IntType(LANES)), ir.IntType(64))

    return emit


def _sum(builder: Any, value: Any) -> Any:
    while (half := value.type.count // 2) > 0:
        places = (ir.VectorType(ir.IntType(32), half)(list(range(start, start + half))) for start in (0, half))
        value = builder.fadd(*(builder.shuffle_vector(value, value, each) for each in places))
    return builder.extract_element(value, ir.IntType(32)(0))


_binary = _lanes(_lanes, _lanes)
spread = _operation(_lanes(types.float64), _spread)
root = _operation(_lanes(_lanes), _llvm("sqrt"))
sum_of = _operation(types.float64(_lanes), _sum)
multiply_add = _operation(_lanes(_lanes, _lanes, _lanes), _llvm("fmuladd"))
if_below = _operation(_lanes(_lanes, _lanes, _lanes, _lanes), _if_below)
lesser = _operation(_binary, lambda builder, a, b: _if_below(builder, a, b, a, b))
greater = _operation(_binary, lambda builder, a, b: _if_below(builder, a, b, b, a))
bits_below = _operation(types.int64(_lanes, _lanes), _bits_where("<"))  # bit i is set where a[i] < b[i]
bits_unequal = _operation(types.int64(_lanes, _lanes), _bits_where("!="))
lowest_bit = _operation(types.int64(types.int64), lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))


def _overload(symbol: Callable[[Any, Any], Any], instruction: str) -> None:
    operation = _operation(_binary, lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if a == b == _lanes else None)


_overload(operator.add, "fadd")
_overload(operator.sub, "fsub")
_overload(operator.mul, "fmul")


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    if array_type.dtype != types.float64 or array_type.layout != "C":
        raise TypeError("Lanes live in C-contiguous float64 arrays")
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


@intrinsic
def load(_context: Any, array: Any, offset: Any) -> Any:
    """The lanes that start at a flat offset into an array."""

    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8, typ=_VECTOR)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_context: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _lanes), emit
