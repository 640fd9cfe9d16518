"""How the loops over samples and frames are compiled, on their first use after an install.

A kernel is given every array that it fills, and can make none: that alone would add half to the time to compile.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """It may reorder its sums, and must never see NaN or infinity."""
    return cached(compiled(function, nogil=True, fastmath=True))


def strict_kernel(function: F) -> F:
    """It keeps to the rules of floating point."""
    return cached(compiled(function, nogil=True))


def inner_kernel(function: F) -> F:
    """A `kernel` that only others call."""
    return compiled(function, fastmath=True, no_cpython_wrapper=True)


def compiled(function: F, **options: Any) -> F:
    options |= {"no_cfunc_wrapper": True, "_nrt": False}  # no wrapper for C, and no counting of references
    return cast(F, njit(function, error_model="numpy", **options))


class _QuickCache(FunctionCache):
    """Before it loads anything, numba's own imports the whole compiler, which takes 0.25 s. Kernels need none of it."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return cast(Any, self)._load_overload(sig, target_context)


def cached(function: F) -> F:
    dispatcher = cast(Any, function)
    dispatcher._cache = cast(Any, _QuickCache)(dispatcher.py_func)
    return function
