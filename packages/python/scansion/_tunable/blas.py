"""The `threads` knob. Each process sets its own BLAS's threads, at a moment when it is not inside BLAS."""

import functools
import mmap
import os
import re
import threading
from typing import Any, Callable, Dict, List, Tuple

from .. import _link, _reporting
from .adopted import is_watched

LIBRARY = re.compile(r"/\S*lib(?:\w*openblas|mkl_rt)[^/\s]*$", re.MULTILINE)
NAMES = [(f"{prefix}openblas_get_num_threads{suffix}", f"{prefix}openblas_set_num_threads{suffix}") for prefix in ("", "scipy_") for suffix in ("", "64_")]
NAMES.append(("MKL_Get_Max_Threads", "MKL_Set_Num_Threads"))
#: The places in the file that the job's processes share: the count that is asked for, and the one that BLAS began with.
WANTED, FIRST = 0, 1

_calls: Dict[str, Tuple[Callable[[], int], Callable[[int], None]]] = {}
_applied = 0
_pending: List[Any] = []
_shown: Dict[str, object] = {}


@functools.lru_cache(maxsize=None)
def _shared() -> Any:
    try:
        descriptor = os.open(os.environ["SCANSION_TDP"] + ".blas", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            os.ftruncate(descriptor, 8)
            return memoryview(mmap.mmap(descriptor, 8)).cast("i")
        finally:
            os.close(descriptor)
    except (KeyError, OSError):
        return [0, 0]


def _find_libraries() -> None:
    import ctypes

    with open("/proc/self/maps", errors="replace") as maps:
        paths = set(LIBRARY.findall(maps.read())) - set(_calls)
    for path in paths:
        try:
            library = ctypes.CDLL(path, os.RTLD_NOLOAD)
        except OSError:
            continue
        for getter, setter in NAMES:
            if hasattr(library, getter):
                _calls[path] = getattr(library, getter), getattr(library, setter)


def _apply(_: object = None) -> int:
    global _applied
    wanted = _shared()[WANTED]
    if _calls and wanted not in (0, _applied):
        _applied = wanted
        _find_libraries()
        for _get, set_threads in _calls.values():
            set_threads(wanted)
    return 0


def _is_alone() -> bool:
    return all(thread is threading.main_thread() or thread.name == "ScansionLink" for thread in threading.enumerate())


def _set(threads: int) -> None:
    import ctypes

    _shared()[WANTED] = max(1, threads)
    if _is_alone():
        # Python runs this in its main thread, between two instructions.
        _pending[:] = _pending or [ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(_apply)]
        ctypes.pythonapi.Py_AddPendingCall(_pending[0], None)
    _report(False)


def _report(ending: bool) -> None:
    global _shown
    first = _shared()[FIRST] if "threads" in _link.listeners else 0
    if first:
        has_workers = any(getattr(pool, "has_processes", False) and pool.has_work for pool in _reporting.pools())
        value = _shared()[WANTED] or first
        most = max(first, len(os.sched_getaffinity(0)))
        knob = {"value": value, "requested": value, "min": 1, "max": most, "available": not ending and (has_workers or _is_alone())}
        if knob != _shown:
            _shown = knob
            _link.send("put", name="knob.threads", value=knob)


def offer() -> None:
    if is_watched() and _link.connect():
        _link.listeners.setdefault("threads", _set)


@functools.lru_cache(maxsize=None)
def follow_in_workers() -> None:
    """A worker is between two tasks when it has just taken one from its queue."""
    import multiprocessing.queues as queues

    def after(get: Any) -> Any:
        @functools.wraps(get)
        def get_and_apply(*args: Any, **kwargs: Any) -> Any:
            task = get(*args, **kwargs)
            if _calls and threading.active_count() == 1:
                _apply()
            return task

        return get_and_apply

    for kind in (queues.Queue, queues.SimpleQueue):
        kind.get = after(kind.get)


def adapt(_numpy: Any) -> None:
    _find_libraries()
    if _calls and not _shared()[FIRST]:
        _shared()[FIRST] = max(get() for get, _ in _calls.values())
    offer()


_link.reporters.append(_report)
