"""How the loops are compiled, and the one instruction that numba doesn't find by itself."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from recla_builtin.trees.table import LANES


def compiled(function: Callable[..., Any]) -> Any:
    """Compile on first use, free of the GIL, and keep the result on disk if any place allows."""
    try:
        return numba.njit(function, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return numba.njit(function, nogil=True, error_model="numpy")


def part(function: Callable[..., Any]) -> Any:
    """Compile a function that only other compiled functions call."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "forceinline": True}
    return numba.njit(function, error_model="numpy", **options)


def _add_lanes(typing: Any, totals: Any, at: Any, terms: Any, start: Any) -> Any:
    """Do ``totals[at : at + LANES] += terms[start : start + LANES]`` as one vector addition."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def vector(position: int) -> Any:
            array = context.make_array(signature.args[position])
            data = array(context, builder, arguments[position]).data
            pointer = ir.VectorType(ir.DoubleType(), LANES).as_pointer()
            return builder.bitcast(builder.gep(data, [arguments[position + 1]]), pointer)

        old, term = (builder.load(vector(position), align=8) for position in (0, 2))
        builder.store(builder.fadd(old, term), vector(0), align=8)

    return numba.void(totals, numba.intp, terms, numba.intp), generate


add_lanes: Any = intrinsic(_add_lanes)
