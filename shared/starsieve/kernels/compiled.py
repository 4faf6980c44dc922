"""How kernels are compiled, the array types that they take, and the few instructions that Numba lacks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic
from numpy.typing import NDArray

from starsieve.kernels.cache import cached
from starsieve.kernels.collector import collector_paused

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
LANES = 16


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    It allocates nothing, and so needs no reference counts: they would cost more than its work.
    """
    return cast(Function, cached(_compiled(function, nogil=True)))


def step(function: Function) -> Function:
    """A kernel that only other kernels call. It is inlined: passing arrays costs more than most steps do."""
    return cast(Function, _compiled(function, no_cpython_wrapper=True, forceinline=True))


def routine(function: Function) -> Function:
    """A larger step, which is compiled once however many kernels call it."""
    return cast(Function, _compiled(function, no_cpython_wrapper=True))


def _compiled(function: Callable[..., Any], **options: bool) -> Any:
    """Left alone, Numba compiles a function again for each constant that it is called with, and collects garbage."""
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, _nrt=False, **options)(function)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda types, named: template(tuple(map(numba.types.unliteral, types)), named)
    dispatcher.compile = collector_paused()(lambda signature: type(dispatcher).compile(dispatcher, signature))
    return dispatcher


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
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(define))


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
def prefetch(_typing: Any, address: Any) -> Any:
    """Ask for the cache line at an address, which need not be valid."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.inttoptr(args[0], cgutils.voidptr_t), number(0), number(3), number(1)])
        return context.get_dummy_value()

    return numba.void(numba.int64), generate


@step
def fetch_bytes(address: int, size: int) -> None:
    for offset in range(0, size, 64):
        prefetch(address + offset)


@step
def fetch_rows(array: Records, first: int, count: int) -> None:
    """Have rows on their way from memory while other work goes on."""
    fetch_bytes(np.int64(array.ctypes.data) + first * array.strides[0], count * array.strides[0])  # type: ignore[arg-type]


@_instruction
def layer(_typing: Any, inputs: Any, weights: Any, outputs: Any, width: Any) -> Any:
    """`outputs = inputs @ weights[:-1] + weights[-1]` in float32, for a constant width. The sums stay in registers."""
    if not isinstance(width, numba.types.IntegerLiteral):
        return None
    vector = ir.VectorType(ir.FloatType(), width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, matrix, target = (context.make_array(signature.args[i])(context, builder, args[i]) for i in range(3))

        def row(array: Any, number: Any) -> Any:
            start = builder.gep(array.data, [builder.mul(number, number.type(vector.count))])
            return builder.bitcast(start, vector.as_pointer())

        sums = cgutils.alloca_once_value(builder, builder.load(row(matrix, source.nitems), align=4))
        with cgutils.for_range(builder, source.nitems) as loop:
            value = builder.load(builder.gep(source.data, [loop.index]))
            first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
            spread = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))
            product = builder.fmul(spread, builder.load(row(matrix, loop.index), align=4))
            builder.store(builder.fadd(builder.load(sums), product), sums)
        builder.store(builder.load(sums), row(target, source.nitems.type(0)), align=4)
        return context.get_dummy_value()

    return numba.void(inputs, weights, outputs, width), generate


@_instruction
def _sum_in_lanes(_typing: Any, one: Any, other: Any) -> Any:
    """The sum of products over whole runs of LANES numbers, in an order that is the same on every processor."""
    vector = ir.VectorType(ir.FloatType(), LANES)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = [context.make_array(signature.args[i])(context, builder, args[i]) for i in range(2)]

        def run(array: Any, number: Any) -> Any:
            kind = ir.VectorType(array.data.type.pointee, LANES)
            start = builder.gep(array.data, [builder.mul(number, number.type(LANES))])
            numbers = builder.load(builder.bitcast(start, kind.as_pointer()), align=1)
            return numbers if kind == vector else builder.sitofp(numbers, vector)

        sums, count = cgutils.alloca_once_value(builder, vector(None)), arrays[0].nitems
        with cgutils.for_range(builder, builder.udiv(count, count.type(LANES))) as loop:
            product = builder.fmul(run(arrays[0], loop.index), run(arrays[1], loop.index))
            builder.store(builder.fadd(builder.load(sums), product), sums)
        lanes = [builder.extract_element(builder.load(sums), ir.IntType(32)(i)) for i in range(LANES)]
        while len(lanes) > 1:
            lanes = list(map(builder.fadd, lanes[: len(lanes) // 2], lanes[len(lanes) // 2 :]))
        return lanes[0]

    return numba.float32(one, other), generate


@step
def sum_of_products(one: Records, other: Records) -> float:
    """Of contiguous bytes or float32, for the length of the first."""
    total: float = _sum_in_lanes(one, other)
    for i in range(len(one) // LANES * LANES, len(one)):
        total += one[i] * other[i]
    return total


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
