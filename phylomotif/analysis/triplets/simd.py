"""A SIMD vector of sixteen float32 numbers, for use inside the compiled loops of `screen.py`.

Numba has no such type, so this module adds one with `numba.extending`. Its operations are LLVM's
generic vector ones, so each CPU gets the widest instructions that it has. A vector supports
``+ - *``, ``abs``, ``min`` and ``max``, with another vector or with a number. ``>=`` gives an
integer with one bit for each of the sixteen lanes. Nothing here checks bounds: the rows that are
read must be contiguous, and padded to a multiple of `WIDTH`.

An *intrinsic* is a function that Numba calls at compile time with the types of the arguments. It
returns the signature and a `generate` function, which emits instructions with an LLVM `builder`.
Neither Numba nor llvmlite publishes static types for these objects, so they are `Any`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

#: Sixteen float32 numbers fill a register of AVX-512, the widest that is in common use.
WIDTH = 16

_INT32 = ir.IntType(32)
_INT_VECTOR = ir.VectorType(_INT32, WIDTH)
_FLOAT_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _VectorType(types.Type):
    """Numba's name for a value that LLVM holds as a `_FLOAT_VECTOR`."""


_VECTOR = _VectorType("vector")
register_model(_VectorType)(lambda manager, t: models.PrimitiveModel(manager, t, _FLOAT_VECTOR))


def _broadcast(builder: Any, value: Any, vector_type: Any) -> Any:
    """Emit a vector that holds one number in every lane. A vector is returned as it is."""
    if value.type == vector_type:
        return value
    first_lane = builder.insert_element(vector_type(ir.Undefined), value, _INT32(0))
    return builder.shuffle_vector(first_lane, first_lane, _INT_VECTOR(None))


def _call_llvm(builder: Any, name: str, value: Any) -> Any:
    """Emit a call of one of LLVM's built-in functions, whose result has its argument's type."""
    signature = ir.FunctionType(value.type, [value.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), [value])


def _address(target: Any, builder: Any, array_type: Any, array: Any, *indices: Any) -> Any:
    """Emit the address of `array[indices]`."""
    view = target.make_array(array_type)(target, builder, array)
    return cgutils.get_item_pointer(target, builder, array_type, view, indices)


def _read_vector(builder: Any, address: Any, vector_type: Any) -> Any:
    """Emit a load of one vector, from an address that is aligned only to a 4-byte element."""
    return builder.load(builder.bitcast(address, vector_type.as_pointer()), align=4)


def _load(_context: Any, table: Any, row: Any, start: Any) -> Any:
    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _read_vector(builder, _address(target, builder, table, *arguments), _FLOAT_VECTOR)

    return _VECTOR(table, types.intp, types.intp), generate


def _store(_context: Any, table: Any, row: Any, start: Any, vector: Any) -> Any:
    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = _address(target, builder, table, *arguments[:3])
        builder.store(arguments[3], builder.bitcast(address, _FLOAT_VECTOR.as_pointer()), align=4)

    return types.none(table, types.intp, types.intp, _VECTOR), generate


def _common_bits(_context: Any, left: Any, column: Any, right: Any, start: Any, words: Any) -> Any:
    def generate(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        left_table, left_column, right_table, first_column, n_words = arguments
        total = cgutils.alloca_once_value(builder, _INT_VECTOR(None))
        with cgutils.for_range(builder, n_words) as loop:
            at_left = _address(target, builder, left, left_table, loop.index, left_column)
            at_right = _address(target, builder, right, right_table, loop.index, first_column)
            left_words = _broadcast(builder, builder.load(at_left), _INT_VECTOR)
            common = builder.and_(left_words, _read_vector(builder, at_right, _INT_VECTOR))
            n_bits = _call_llvm(builder, f"llvm.ctpop.v{WIDTH}i32", common)
            builder.store(builder.add(builder.load(total), n_bits), total)
        return builder.sitofp(builder.load(total), _FLOAT_VECTOR)

    return _VECTOR(left, types.intp, right, types.intp, types.intp), generate


#: ``load(table, row, start)`` returns the `WIDTH` float32 values from ``table[row, start]`` on.
load: Any = intrinsic(_load)
#: ``store(table, row, start, vector)`` writes a vector to that same place.
store: Any = intrinsic(_store)
#: ``common_bits(left, column, right, start, words)`` counts the bits that one column of `left`
#: shares with each of the `WIDTH` columns of `right` from `start` on, in the first `words` rows.
#: Both tables are uint32, and the counts are returned as a vector.
common_bits: Any = intrinsic(_common_bits)


#: This decorator compiles a function of vectors as part of its caller.
inlined = njit(inline="always")


def _overload_binary(function: Any, emit: Callable[..., Any], result_type: Any = _VECTOR) -> None:
    """Let compiled code apply a function of two numbers to vectors, by `emit(builder, x, y)`."""

    def typed(_context: Any, left: Any, right: Any) -> Any:
        def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            x, y = (_broadcast(builder, value, _FLOAT_VECTOR) for value in arguments)
            return emit(builder, x, y)

        return result_type(*(t if t == _VECTOR else types.float32 for t in (left, right))), generate

    apply: Any = intrinsic(typed)
    # Numba asks with the arguments' types, and None leaves other types to its own definitions.
    overload(function)(lambda x, y: (lambda x, y: apply(x, y)) if _VECTOR in (x, y) else None)


def _greater_or_equal(builder: Any, x: Any, y: Any) -> Any:
    """Emit a 64-bit integer whose bit i is set if x >= y in lane i."""
    mask = builder.bitcast(builder.fcmp_ordered(">=", x, y), ir.IntType(WIDTH))
    return builder.zext(mask, ir.IntType(64))


def _abs(_context: Any, vector: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _call_llvm(builder, f"llvm.fabs.v{WIDTH}f32", arguments[0])

    return _VECTOR(_VECTOR), generate


_vector_abs: Any = intrinsic(_abs)
overload(abs)(lambda x: (lambda x: _vector_abs(x)) if x == _VECTOR else None)
# The flag "contract" lets LLVM fuse a multiplication with an addition.
_overload_binary(operator.add, lambda builder, x, y: builder.fadd(x, y, flags=["contract"]))
_overload_binary(operator.sub, lambda builder, x, y: builder.fsub(x, y, flags=["contract"]))
_overload_binary(operator.mul, lambda builder, x, y: builder.fmul(x, y, flags=["contract"]))
_overload_binary(max, lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y))
_overload_binary(min, lambda builder, x, y: builder.select(builder.fcmp_ordered("<", x, y), x, y))
_overload_binary(operator.ge, _greater_or_equal, types.int64)
