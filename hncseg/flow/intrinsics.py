"""Two hints to the processor that Numba has no words for. Neither changes any result."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload

from hncseg.arrays import Array
from hncseg.jit import STEP_OPTIONS


def choose[T](condition: bool, if_true: T, if_false: T) -> T:
    """Pick one of two values of one type without a branch, for conditions that are coin tosses."""
    return if_true if condition else if_false


def prefetch(array: Array, index: int) -> None:
    """Start loading an entry into the cache. The index may be out of range."""


@intrinsic
def _select(context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        condition, if_true, if_false = arguments
        # Empty assembly hides the value, or LLVM would rewrite the choice and lose the hint.
        kind = ir.FunctionType(if_true.type, [if_true.type])
        hidden = builder.asm(kind, "", "=r,0", [if_true], side_effect=False)
        chosen = builder.select(condition, hidden, if_false)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return if_true(types.boolean, if_true, if_true), generate


@intrinsic
def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # to read, into all caches, as data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in flags)])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *flags])
        return context.get_dummy_value()

    return types.none(array, types.uint64), generate


@overload(choose, jit_options=STEP_OPTIONS, strict=False)
def _compile_choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    return lambda condition, if_true, if_false: _select(condition, if_true, if_false)  # type: ignore[call-arg]


@overload(prefetch, jit_options=STEP_OPTIONS, strict=False)
def _compile_prefetch(array: Any, index: Any) -> Any:
    return lambda array, index: _prefetch(array, index)  # type: ignore[call-arg]
