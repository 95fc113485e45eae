"""Array types, bit packing and the compiler that the kernels share."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from phylomotif.notices import log

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Bits = NDArray[np.uint64]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compile for this machine's CPU, free of the interpreter lock.

    The code is cached on disk, unless Numba finds no folder that it can write to. Plain loops
    compile much faster than operations on whole arrays, and assigning an array is the slowest.
    """
    compiler = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    try:
        kernel: Any = compiler(cache=True)(function)
    except RuntimeError:
        _say_uncached()
        return cast(F, compiler()(function))
    lock = Path(kernel.stats.cache_path, f"{function.__module__}.{function.__name__}.lock")
    kernel.compile = partial(_in_turn, lock, kernel.compile)
    return cast(F, kernel)


#: For a function that only compiled code calls, and which needs no entry from Python.
inner: Callable[[F], F] = register_jitable(error_model="numpy", no_cfunc_wrapper=True)
#: The same for one that makes no array. It counts no references, and so compiles and runs faster.
light: Callable[[F], F] = register_jitable(error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
#: The same for a sum whose terms may be added in any order, and so several at a time.
summing: Callable[[F], F] = register_jitable(
    no_cfunc_wrapper=True, _nrt=False, fastmath={"reassoc"}
)


def _in_turn(lock: Path, compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Wait for a process that is compiling the same function, whose result is then cached."""
    with global_compiler_lock, ExitStack() as held:
        with suppress(OSError):
            held.enter_context(FileLock(lock))
        return compile_for(signature)


@cache
def _say_uncached() -> None:
    log.warning(
        "No folder for compiled code can be written, so each command compiles anew. Set "
        "NUMBA_CACHE_DIR to one that can."
    )


def _popcount(_context: Any, word: Any) -> Any:
    def generate(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


#: Set bits of one 64-bit word, for use inside compiled functions. LLVM picks the instruction.
popcount = cast(Callable[[Any], int], intrinsic(_popcount))


def pack(rows: Bools) -> Bits:
    """Pack the last axis into 64-bit words: item i is bit i % 64 of word i // 64."""
    words = (rows.shape[-1] + 63) // 64
    packed = np.zeros((*rows.shape[:-1], words * 8), np.uint8)
    packed[..., : (rows.shape[-1] + 7) // 8] = np.packbits(rows, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(bits: Bits, size: int) -> Bools:
    """Undo `pack`, for rows of `size` items."""
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.bool_)


def batches(rows: Array, size: int = 1024) -> list[Array]:
    """One or more views of at most `size` rows, so that work on them needs little memory."""
    return [rows[start : start + size] for start in range(0, len(rows) or 1, size)]


def count(bits: Bits) -> Ints:
    """Set bits in each packed row."""
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.int64))


def take_columns(bits: Bits, columns: Ints) -> Bits:
    """Packed rows of these items alone, in the order given."""
    size = 64 * bits.shape[1]
    return np.concatenate([pack(unpack(part, size).take(columns, 1)) for part in batches(bits)])


def transpose(bits: Bits, size: int) -> Bits:
    """The packed columns of packed rows of `size` items."""
    octets = np.zeros((-(-len(bits) // 64) * 64, 8 * bits.shape[1]), np.uint8)
    octets[: len(bits)] = np.ascontiguousarray(bits).view(np.uint8)
    # Each word now holds a square of 8 by 8 bits, which three swaps mirror (Warren 2012, 7-3).
    squares = np.ascontiguousarray(octets.T).view(np.uint64)
    for rows in batches(squares, 8):
        for step, mask in ((7, 0xAA00AA00AA00AA), (14, 0xCCCC0000CCCC), (28, 0xF0F0F0F0)):
            swapped = (rows ^ (rows >> step)) & mask
            rows ^= swapped ^ (swapped << step)
    columns = squares.view(np.uint8).reshape(*squares.shape, 8).swapaxes(1, 2)
    return np.ascontiguousarray(columns).reshape(8 * len(squares), -1)[:size].view(np.uint64)


def distinct(bits: Bits) -> tuple[Bits, Ints]:
    """The different rows, in an order that their contents fix, and which of them each row is."""
    rows = np.ascontiguousarray(bits).view(f"V{bits.shape[1] * 8}").ravel()
    _, first, which = np.unique(rows, return_index=True, return_inverse=True)
    return bits[first], which
