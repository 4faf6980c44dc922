"""How kernels are compiled, the array types that they take, and the few instructions that Numba lacks."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])

Bytes = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Terms = NDArray[np.uint32]
Hashes = NDArray[np.uint64]
Records = NDArray[Any]  # a structured array
Record = Any  # one row of one


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so needs no reference counts: they would cost more than its work."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function))


def step(function: Function) -> Function:
    """A lean kernel that only other kernels call. Without an entry from Python it compiles in half the time."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def _instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(define))


@_instruction
def count_bits(_typing: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@_instruction
def lowest_bit(_typing: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not zero."""
    return numba.int64(word), lambda context, builder, _, args: builder.cttz(
        args[0], context.get_constant(numba.boolean, True)
    )


@_instruction
def pointer(_typing: Any, address: Any) -> Any:
    """For `numba.carray`. Whoever stores an address must keep its array alive."""
    return numba.types.voidptr(address), lambda context, builder, _, args: builder.inttoptr(
        args[0], context.get_value_type(numba.types.voidptr)
    )
