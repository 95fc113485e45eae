"""Array types, yes-or-no matrices packed into bits, and the Numba decorators of the kernels.

A *kernel* is a function that Numba compiles to machine code. A *packed* row holds 64 yes-or-no
items in each 64-bit word: item i is bit i % 64 of word i // 64, and the unused bits are 0.
"""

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
#: Packed rows, as `pack` makes them.
Bits = NDArray[np.uint64]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Make a function a kernel, which is compiled at its first call and releases Python's GIL.

    The machine code is cached on disk, unless Numba finds no folder that it can write to. Division
    by zero raises no error, as in NumPy. Write plain loops in a kernel: they compile much faster
    than operations on whole arrays, of which assigning to a slice is the slowest.
    """
    compiler = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    try:
        kernel: Any = compiler(cache=True)(function)
    except RuntimeError:
        _warn_once_of_no_cache()
        return cast(F, compiler()(function))
    lock_file = Path(kernel.stats.cache_path, f"{function.__module__}.{function.__name__}.lock")
    kernel.compile = partial(_compile_under_lock, lock_file, kernel.compile)
    return cast(F, kernel)


_helper = partial(register_jitable, no_cfunc_wrapper=True)
#: A decorator for a function that kernels call. Called from Python, it runs uncompiled.
compiled_helper: Callable[[F], F] = _helper(error_model="numpy")
#: `compiled_helper` for a function that allocates no array. It does without Numba's reference
#: counting, and so compiles and runs faster.
compiled_helper_no_alloc: Callable[[F], F] = _helper(error_model="numpy", _nrt=False)
#: A decorator for a helper that computes a sum and allocates no array. The compiler may reorder the
#: additions, to do several in one instruction.
compiled_sum: Callable[[F], F] = _helper(_nrt=False, fastmath={"reassoc"})


def _compile_under_lock(lock_file: Path, compile_for: Callable[[Any], Any], signature: Any) -> Any:
    """Compile a kernel, but first wait for any process that is compiling it, to reuse its code."""
    with global_compiler_lock, ExitStack() as locks:
        with suppress(OSError):
            locks.enter_context(FileLock(lock_file))
        return compile_for(signature)


@cache
def _warn_once_of_no_cache() -> None:
    problem = "No folder for compiled code can be written, so each command compiles anew."
    log.warning(f"{problem} Set NUMBA_CACHE_DIR to one that can.")


def _popcount(_context: Any, word: Any) -> Any:
    """Return the signature and the LLVM code generator from which Numba builds `popcount`.

    `ctpop` is the LLVM instruction that counts the 1 bits.
    """
    return numba.int64(numba.uint64), lambda _target, builder, _types, args: builder.ctpop(args[0])


#: The number of 1 bits in one 64-bit word. Only compiled code can call it.
popcount = cast(Callable[[Any], int], intrinsic(_popcount))


def pack(rows: Bools) -> Bits:
    """Pack the last axis of a boolean array into 64-bit words."""
    n_words = (rows.shape[-1] + 63) // 64
    packed = np.zeros((*rows.shape[:-1], n_words * 8), np.uint8)
    packed[..., : (rows.shape[-1] + 7) // 8] = np.packbits(rows, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(bits: Bits, size: int) -> Bools:
    """Return packed rows as booleans, with `size` items in each row."""
    as_bytes = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=size, bitorder="little").view(np.bool_)


def row_batches(rows: Array, size: int = 1024) -> list[Array]:
    """Split an array into views of at most `size` rows, to limit the memory that work on it takes.

    An empty array gives one empty view.
    """
    return [rows[start : start + size] for start in range(0, len(rows) or 1, size)]


def count_bits(bits: Bits) -> Ints:
    """Return the number of 1 bits in each packed row."""
    return np.asarray(np.bitwise_count(bits).sum(axis=-1, dtype=np.int64))


def take_columns(bits: Bits, columns: Ints) -> Bits:
    """Return packed rows that have only the items at these positions, in the order given."""
    size = 64 * bits.shape[1]
    return np.concatenate([pack(unpack(part, size).take(columns, 1)) for part in row_batches(bits)])


def transpose(bits: Bits, size: int) -> Bits:
    """Transpose a packed matrix that has `size` columns, without unpacking it.

    References
    ----------
    Warren (2012), Hacker's Delight, section 7-3, gives the three swaps and their masks.
    """
    padded_rows = (len(bits) + 63) // 64 * 64
    as_bytes = np.zeros((padded_rows, 8 * bits.shape[1]), np.uint8)
    as_bytes[: len(bits)] = np.ascontiguousarray(bits).view(np.uint8)
    # With the bytes transposed, each word holds a square of 8 by 8 bits, which is then transposed.
    squares = np.ascontiguousarray(as_bytes.T).view(np.uint64)
    for rows in row_batches(squares, 8):  # The size of a batch affects only speed and memory.
        for shift, mask in ((7, 0xAA00AA00AA00AA), (14, 0xCCCC0000CCCC), (28, 0xF0F0F0F0)):
            swapped = (rows ^ (rows >> shift)) & mask
            rows ^= swapped ^ (swapped << shift)
    columns = squares.view(np.uint8).reshape(*squares.shape, 8).swapaxes(1, 2)
    return np.ascontiguousarray(columns).reshape(8 * len(squares), -1)[:size].view(np.uint64)


def unique_rows(bits: Bits) -> tuple[Bits, Ints]:
    """Return the unique packed rows, and for each given row its position among them.

    The unique rows are sorted by their bytes, so their order does not depend on that of the input.
    """
    rows = np.ascontiguousarray(bits).view(f"V{bits.shape[1] * 8}").ravel()
    _, first_occurrences, positions = np.unique(rows, return_index=True, return_inverse=True)
    return bits[first_occurrences], positions
