"""Numba's decorators, with a cache that never stops a run.

Numba's own cache raises an error where no folder can be written, and trusts a damaged file, whose machine code may then
crash the process. Here either only means that the kernel is compiled again.
"""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.ccallback import CFunc
from numba.core.runtime import rtsys

_CHECKSUM_BYTES = 4


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `njit(cache=True, **options)`."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**options)(function)
        dispatcher._cache = _cache_for(function)
        return dispatcher

    return decorate


def compiled_callback(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a decorator like `cfunc(signature, cache=True)`."""

    def decorate(function: Callable[..., Any]) -> Any:
        callback: Any = CFunc(function, (signature.args, signature.return_type), locals={}, options={})
        callback._cache = _cache_for(function)
        callback.compile()
        return callback

    return decorate


def is_kept(kernel: Any) -> bool:
    """Tell whether a kernel has a folder in which to stay for later runs."""
    return not isinstance(kernel._cache, NullCache)


def _cache_for(function: Callable[..., Any]) -> Any:
    try:
        return _KernelCache(function)
    except RuntimeError:  # no folder can be written
        return NullCache()


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        name = f"{self._impl.filename_base}.checked"  # apart from the files that Numba itself would read
        self._cache_file = _CheckedFiles(self.cache_path, name, source_stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba's own would first import all that compiling needs, which takes longer than loading a build's kernels.
        rtsys.initialize(target_context)
        with suppress(OSError):
            return self._load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # such as a full disk
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    """A kernel's index and machine code. A file that is damaged counts as absent, and so is written again."""

    def _load_index(self) -> dict:
        try:
            return super()._load_index()
        except Exception:  # a damaged pickle raises errors of any kind
            return {}

    def load(self, key: Any) -> Any:
        # After an index is lost, a file's number may go to another signature, so each file holds its own key.
        stored_key, data = super().load(key) or (None, None)
        return data if stored_key == key else None

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def _load_data(self, name: str) -> Any:
        content = Path(self._data_path(name)).read_bytes()
        checksum, pickled = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return pickle.loads(pickled) if pickled and checksum == _checksum(pickled) else None

    def _save_data(self, name: str, data: Any) -> None:
        pickled = self._dump(data)
        with self._open_for_write(self._data_path(name)) as file:
            file.write(_checksum(pickled) + pickled)


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)
