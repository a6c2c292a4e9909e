"""How Numba compiles and caches: `kernel` for entry points, `step` for their named parts.

Give each kernel one signature, by normalising dtype, layout and writability in the function that
calls it, or make a `variant` for each: processes that cache two signatures of one kernel at once
can corrupt its index.
"""

import functools
import hashlib
import logging
import math
import os
import pickle
import time
import types
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core import caching, event, serialize
from numba.core.runtime.nrt import rtsys

_PACKAGE = Path(__file__).parent
# Wrappers and rewrites that nothing here uses would only take time to compile.
_OPTIONS: Any = {"error_model": "numpy", "no_cfunc_wrapper": True}
KERNEL_OPTIONS = _OPTIONS | {"nogil": True}
STEP_OPTIONS = _OPTIONS | {"_nrt": False, "forceinline": True}
STEP_OPTIONS |= {"no_cpython_wrapper": True, "no_rewrites": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls. It is cached on disk and releases the GIL."""
    folder = _cache_folder(Path(function.__code__.co_filename).parent)
    compiled: Any = numba.njit(**KERNEL_OPTIONS)(function)
    if folder:
        compiled._cache = _MendingCache(function, folder)  # where `cache=True` puts Numba's own
    return cast(Function, compiled)


@functools.cache
def variant[Function: Callable[..., Any]](function: Function, name: str) -> Function:
    """Return a kernel for one of several signatures of a function, cached under its own name."""
    copy = types.FunctionType(function.__code__, function.__globals__)
    copy.__qualname__ = f"{function.__qualname__}_{name}"
    return kernel(cast(Function, copy))


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a part of a kernel from the same folder. It is inlined and cannot allocate.

    Without reference counting (`_nrt`), passing a tuple of arrays costs nothing.
    """
    return cast(Function, numba.njit(**STEP_OPTIONS)(function))


@functools.cache
def _cache_folder(source_folder: Path) -> str:
    """Return a writable folder named after the kernels' sources, or "" if there is none.

    Numba alone would not notice that a step or a constant in another file has changed.
    """
    sources = [path.read_bytes() for path in sorted(source_folder.glob("*.py"))]
    compiled = [source for source in sources if b"hncseg.jit" in source]
    shared = [(_PACKAGE / name).read_bytes() for name in ("jit.py", "arrays.py")]
    name = hashlib.sha256(b"".join(compiled + shared)).hexdigest()[:16]
    preferred = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("hncseg")
    for root in (Path(preferred), _PACKAGE / "__pycache__"):
        try:
            (root / name).mkdir(parents=True, exist_ok=True)
        except OSError:
            continue
        if os.access(root / name, os.W_OK):
            return str(root / name)
    return ""


class _CheckedCode(caching.CompileResultCacheImpl):
    """Stores machine code under zlib's checksum, since damaged code could load and then crash."""

    def reduce(self, compiled: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(compiled)), level=0)

    def rebuild(self, context: Any, stored: bytes) -> Any:
        return super().rebuild(context, pickle.loads(zlib.decompress(stored)))


class _MendingCache(caching.FunctionCache):
    """A kernel's cache in a folder of our choice. A fault in it costs only a compilation."""

    _impl_class = _CheckedCode

    def __init__(self, function: Callable[..., Any], folder: str) -> None:
        config: Any = numba.config
        usual, config.CACHE_DIR = config.CACHE_DIR, folder
        try:
            super().__init__(function)
        finally:  # the host program's own kernels keep their folder
            config.CACHE_DIR = usual

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # Numba would first load all that it needs to compile, which is a fifth of a command.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            try:
                self.flush()
            except OSError:
                self.disable()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # such as a full disk
            super().save_overload(signature, compiled)


class _CompileNotice(event.Listener):
    """Explain, once, the pause that compiling causes."""

    told, depth, ended = False, 0, -math.inf

    def on_start(self, started: Any) -> None:
        self.depth += 1
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("hncseg."):
            self.told = True
            logging.getLogger("hncseg").info("Compiling for this machine; later runs skip this.")

    def on_end(self, ended: Any) -> None:
        self.depth, self.ended = self.depth - 1, time.monotonic()


def is_compiling() -> bool:
    """Tell whether any thread compiles, or is just between two kernels."""
    return _NOTICE.depth > 0 or time.monotonic() - _NOTICE.ended < 1 / 2


_NOTICE = _CompileNotice()
event.register("numba:compile", _NOTICE)
