"""How the loops over samples and frames are compiled, on their first use after an install.

A kernel is given every array that it fills. Making one inside, or assigning to a slice, doubles the time to compile.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])

_PLAIN: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: F) -> F:
    """It may reorder its sums, and never sees NaN or infinity."""
    return cast(F, njit(function, cache=True, nogil=True, fastmath=True, **_PLAIN))


def strict_kernel(function: F) -> F:
    """It keeps to the rules of floating point."""
    return cast(F, njit(function, cache=True, nogil=True, **_PLAIN))


def inner_kernel(function: F) -> F:
    """A `kernel` that only others call."""
    return cast(F, njit(function, fastmath=True, no_cpython_wrapper=True, **_PLAIN))
