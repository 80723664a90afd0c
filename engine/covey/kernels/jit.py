"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, cast

from numba import njit

from covey.kernels.lanes import LANES

_SOURCES = sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))).hexdigest()[:8]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that Python calls."""
    # numba's cache notices only edits to a kernel's own file. This name adds the kernels it calls, and their width.
    function.__qualname__ += f"_{_SOURCES}_{LANES}"
    compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with suppress(RuntimeError):  # no folder is writable, so every process compiles for itself
        compiled.enable_caching()
    return cast(Function, compiled)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call."""
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, njit(**options)(function))


def has_cache(function: Any) -> bool:
    """Whether numba found a folder to keep this kernel in."""
    return function.stats.cache_path is not None


def is_compiled(function: Any) -> bool:
    """Whether a kernel is in numba's cache on disk."""
    if not has_cache(function):
        return False
    return any(Path(function.stats.cache_path).glob(f"*{function.py_func.__qualname__}*.nbi"))
