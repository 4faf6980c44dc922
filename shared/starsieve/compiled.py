"""How kernels are compiled, the array types that they take, and the few instructions that Numba lacks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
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


def inlined(function: Function) -> Function:
    """Copied into the kernels that call it, so that it may return a view."""
    return cast(Function, numba.njit(inline="always")(function))


@contextmanager
def announcing_compilation(announce: Callable[[], None] | None) -> Iterator[None]:
    """Call `announce` once, if a kernel is not in the cache."""
    waiting = [announce] if announce else []

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _event: object) -> None:
            if waiting:
                waiting.pop()()

        def on_end(self, _event: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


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
def rows_at(_typing: Any, address: Any, size: Any, dtype: Any) -> Any:
    """The array at an address. Whoever stores an address must keep its array alive."""
    array_type = numba.types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(array_type)(context, builder)
        stride = context.get_constant(numba.intp, context.get_abi_sizeof(context.get_data_type(dtype.dtype)))
        data = builder.inttoptr(args[0], array.data.type)
        context.populate_array(array, data=data, shape=[args[1]], strides=[stride], itemsize=stride, meminfo=None)
        return array._getvalue()

    return array_type(numba.int64, numba.int64, dtype), generate
