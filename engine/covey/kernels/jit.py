"""How every kernel is compiled."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_SOURCES = sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()[:8]


def kernel(function: Function) -> Function:
    """A kernel that Python calls."""
    # numba's cache notices edits to a kernel's own file only. This name makes it notice edits to those it calls.
    function.__qualname__ += f"_{_SOURCES}"
    return cast(Function, njit(nogil=True, cache=True, error_model="numpy", no_cfunc_wrapper=True)(function))


def helper(function: Function) -> Function:
    """A function that only kernels call."""
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, njit(**options)(function))


def is_compiled(function: Any) -> bool:
    """Whether a kernel is in numba's cache on disk."""
    return any(Path(function.stats.cache_path).glob(f"*{function.py_func.__qualname__}*.nbi"))
