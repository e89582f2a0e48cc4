"""A Numba type of 16 floats that move as one, so that a kernel written for one frame analyses 16.

Each float is a lane. LLVM maps the type to the machine's vectors, of whatever width. Lanes support `+ - * /`, `>` and
`>=`, with one another or with numbers. Nothing here checks bounds.

Numba's cache does not see edits to this file, so the kernels that use it, in any package, keep their old code.
`make test` has a cache for each version of it. Elsewhere, set `NUMBA_CACHE_DIR` to a new folder after an edit.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from coartic.ingest.compiling import compiled

# Decorators for kernels that Python calls, and for those that only other kernels call.
kernel = compiled(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
inner = njit(nogil=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDICES = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
_lanes = _LanesType()


def new_rows(count: int) -> np.ndarray:
    """Return zeroed scratch memory for `count` rows of lanes, aligned as `rows_of` needs."""
    scratch = np.zeros((count + 1) * LANES, np.float32)
    skip = -scratch.ctypes.data // scratch.itemsize % LANES
    return scratch[skip : skip + count * LANES]


def _widened(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """Return the arguments as vectors: a number fills every lane."""
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if kind != _lanes:
            number = context.cast(builder, value, kind, types.float32)
            single = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(single, single, _INDICES(None))
        vectors.append(value)
    return vectors


def _define(functions: list[Callable], emit: Callable) -> None:
    """Teach Numba a function of two arguments, of which at least one is lanes."""

    def result_type(left: Any, right: Any) -> Any:
        return _lanes if _lanes in (left, right) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_widened(context, builder, signature, values))

    for function in functions:
        type_callable(function)(lambda _context: result_type)
        for kinds in ((_lanes, _lanes), (_lanes, types.Number), (types.Number, _lanes)):
            lower_builtin(function, *kinds)(lower)


def _arithmetic(instruction: str) -> Callable:
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=["contract"])


def _comparison(symbol: str) -> Callable:
    """A comparison gives 1.0 where it holds and 0.0 elsewhere, so `*` means "and"."""
    return lambda builder, left, right: builder.uitofp(builder.fcmp_ordered(symbol, left, right), _VECTOR)


_define([operator.add, operator.iadd], _arithmetic("fadd"))
_define([operator.sub, operator.isub], _arithmetic("fsub"))
_define([operator.mul, operator.imul], _arithmetic("fmul"))
_define([operator.truediv], _arithmetic("fdiv"))
_define([operator.gt], _comparison(">"))
_define([operator.ge], _comparison(">="))


@intrinsic
def every(_: Any, number: Any) -> Any:
    """Return a number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _widened(context, builder, signature, values)[0]

    return _lanes(number), emit


@intrinsic
def where(_: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """Return `chosen` in the lanes where the condition is not zero, and `otherwise` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        test, yes, no = _widened(context, builder, signature, values)
        return builder.select(builder.fcmp_unordered("!=", test, _VECTOR(None)), yes, no)

    return _lanes(condition, chosen, otherwise), emit


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    """Return the larger in each lane, and `right` where either is NaN."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, second = _widened(context, builder, signature, values)
        return builder.select(builder.fcmp_ordered(">", first, second), first, second)

    return _lanes(left, right), emit


@intrinsic
def anywhere(_: Any, condition: Any) -> Any:
    """Tell whether any lane is not zero."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("!=", values[0], _VECTOR(None)), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(condition), emit


@intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    """Return the number in one lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.extract_element(*values)

    return types.float32(vector, types.intp), emit


@intrinsic
def rows_of(_: Any, scratch: Any) -> Any:
    """Return an array from `new_rows` as rows of lanes. The array must be an argument of the kernel, to stay alive."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(context.make_array(scratch)(context, builder, values[0]).data, _VECTOR.as_pointer())

    return types.CPointer(_lanes)(scratch), emit


def _address(context: Any, builder: Any, kind: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    """Return the 16 values from a flat offset into a contiguous float32 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write the 16 lanes at a flat offset into a contiguous float32 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, vector), emit


@intrinsic
def cut_frames(_: Any, samples: Any, starts: Any, first: Any, width: Any, rows: Any) -> Any:
    """Set lane `l` of `rows[n]` to `samples[starts[first + l] + n]`, for `n` below `width` rounded up to 16.

    Each 16 by 16 tile is transposed in registers, by four perfect shuffles.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        audio, start_array, frame, length, target = values
        table = builder.gep(context.make_array(starts)(context, builder, start_array).data, [frame])
        half = LANES // 2
        constant = length.type  # makes an integer of the type of an index
        # These interleave the first halves of two vectors, and their second halves.
        masks = [_INDICES([base + i // 2 + i % 2 * LANES for i in range(LANES)]) for base in (0, half)]
        sources = [
            _address(context, builder, samples, audio, builder.load(builder.gep(table, [constant(i)])))
            for i in range(LANES)
        ]
        n_tiles = builder.udiv(builder.add(length, constant(LANES - 1)), constant(LANES))
        with cgutils.for_range(builder, n_tiles) as loop:
            tile = [builder.load(builder.gep(source, [loop.index]), align=4) for source in sources]
            for _round in range(4):
                tile = [builder.shuffle_vector(tile[i], tile[i + half], mask) for i in range(half) for mask in masks]
            corner = builder.gep(target, [builder.mul(loop.index, constant(LANES))])
            for i, row in enumerate(tile):
                builder.store(row, builder.gep(corner, [constant(i)]))

    return types.void(samples, starts, types.intp, types.intp, rows), emit
