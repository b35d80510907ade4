"""Compilation with Numba. Import this module only when a kernel is needed: it is slow to load."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


def kernel(function: FunctionT) -> FunctionT:
    """Compile on first use, and keep the result beside the package or else in the user's cache."""
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(FunctionT, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder can be written, so each process compiles
        return cast(FunctionT, numba.njit(**options)(function))


def _larger(_context: Any, first: Any, second: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        flags = ("nnan", "nsz")
        return builder.select(builder.fcmp_ordered(">", *values, flags=flags), *values, flags=flags)

    return numba.float64(first, second), generate


larger = cast("Callable[[float, float], float]", intrinsic(_larger))
"""In kernels, the larger of two floats that are not NaN. Unlike `max`, it lets a loop use vector instructions."""
