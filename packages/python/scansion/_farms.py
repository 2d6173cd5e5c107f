"""The executors: the standard interface, over a pool whose size can change."""

import atexit
import functools
import itertools
import multiprocessing
import multiprocessing.util  # Its exit hook waits for child processes, so it must be registered before ours.
import operator
import os
import sys
import threading
import time
import weakref
from concurrent.futures import Executor, Future
from multiprocessing.context import BaseContext
from typing import Callable, Iterable, Iterator, List, Optional, Sequence, TypeVar, cast

from . import _link, _reporting
from ._pool import Pool
from ._task import Call, Task
from ._workers import ProcessWorker, ThreadWorker, Worker, usable_cores

Result = TypeVar("Result")

MOST_THREADS = 256
MOST_PROCESSES_PER_CORE = 8
NAME_CHARS = 100

_pools: "weakref.WeakSet[Pool]" = weakref.WeakSet()


class _Farm(Executor):
    def __init__(
        self,
        workers: Optional[int],
        max_workers: Optional[int],
        name: Optional[str],
        usual_workers: int,
        usual_max_workers: int,
        hire: Callable[[], Worker],
    ) -> None:
        if max_workers is None:
            max_workers = max(usual_max_workers, workers or 1)
        if operator.index(max_workers) < 1:
            raise ValueError(f"max_workers must be at least 1, not {max_workers}.")
        if workers is None:
            workers = min(usual_workers, max_workers)
        script = os.path.basename(sys.argv[0]) if sys.argv and not sys.argv[0].startswith("-") else ""
        self._pool = Pool(str(name or script or "python")[:NAME_CHARS], 1, operator.index(max_workers), hire)
        self._pid = os.getpid()
        self.workers = workers
        _pools.add(self._pool)
        _reporting.enrol(self._pool)
        # A farm that is dropped finishes its tasks and lets its workers go.
        weakref.finalize(self, _release, self._pool).atexit = False

    @property
    def workers(self) -> int:
        """How many tasks may run at once. When it is lowered, tasks under way finish first."""
        return self._pool.workers

    @workers.setter
    def workers(self, workers: int) -> None:
        if not 1 <= operator.index(workers) <= self._pool.max_workers:
            raise ValueError(f"workers must be from 1 to max_workers ({self._pool.max_workers}), not {workers}.")
        self._pool.resize(operator.index(workers))

    def submit(self, fn: Callable[..., Result], /, *args: object, **kwargs: object) -> "Future[Result]":
        return cast("Future[Result]", self._submit(Call(fn, [args], kwargs), is_chunk=False))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if os.getpid() != self._pid:
            return
        self._pool.close(cancel_futures)
        if wait:
            _finish([self._pool])

    def __exit__(self, kind: object, error: Optional[BaseException], traceback: object) -> None:
        self.shutdown(cancel_futures=isinstance(error, KeyboardInterrupt))

    def _submit(self, call: Call, is_chunk: bool) -> "Future[object]":
        if os.getpid() != self._pid:
            raise RuntimeError("This farm's workers belong to the parent process. Make a new farm after a fork.")
        future: "Future[object]" = Future()
        self._pool.submit(Task(future, call, is_chunk))
        return future


class ThreadFarm(_Farm):
    """Like `ThreadPoolExecutor`, for tasks that wait. It starts with `workers`, tunable up to `max_workers`."""

    __module__ = "scansion"

    def __init__(
        self,
        workers: Optional[int] = None,
        *,
        max_workers: Optional[int] = None,
        name: Optional[str] = None,
        initializer: Optional[Callable[..., object]] = None,
        initargs: Sequence[object] = (),
    ) -> None:
        hire = functools.partial(ThreadWorker, _setup(initializer, initargs))
        super().__init__(workers, max_workers, name, min(32, usable_cores() + 4), MOST_THREADS, hire)


class ProcessFarm(_Farm):
    """Like `ProcessPoolExecutor`, for tasks that compute. It starts with `workers`, tunable up to `max_workers`."""

    __module__ = "scansion"

    def __init__(
        self,
        workers: Optional[int] = None,
        *,
        max_workers: Optional[int] = None,
        name: Optional[str] = None,
        initializer: Optional[Callable[..., object]] = None,
        initargs: Sequence[object] = (),
        mp_context: Optional[BaseContext] = None,
    ) -> None:
        # Workers are added while threads run, and a plain fork then could copy a lock that is held.
        method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
        main = sys.modules["__main__"]
        path = None if getattr(main, "__spec__", None) else getattr(main, "__file__", None)
        context = mp_context or multiprocessing.get_context(method)
        hire = functools.partial(ProcessWorker, _setup(initializer, initargs), context, path and os.path.abspath(path))
        super().__init__(workers, max_workers, name, usable_cores(), MOST_PROCESSES_PER_CORE * usable_cores(), hire)

    def map(
        self,
        fn: Callable[..., Result],
        *iterables: Iterable[object],
        timeout: Optional[float] = None,
        chunksize: int = 1,
    ) -> Iterator[Result]:
        if chunksize < 1:
            raise ValueError("chunksize must be >= 1.")
        end_seconds = None if timeout is None else time.monotonic() + timeout
        items = zip(*iterables)
        chunks = iter(lambda: list(itertools.islice(items, chunksize)), [])
        futures = [self._submit(Call(fn, chunk, {}), is_chunk=True) for chunk in chunks]
        return _in_order(cast("List[Future[List[Result]]]", futures[::-1]), end_seconds)


def _in_order(last_first: "List[Future[List[Result]]]", end_seconds: Optional[float]) -> Iterator[Result]:
    try:
        while last_first:
            yield from last_first[-1].result(None if end_seconds is None else end_seconds - time.monotonic())
            last_first.pop()
    finally:
        for future in last_first:
            future.cancel()


def _setup(initializer: Optional[Callable[..., object]], initargs: Sequence[object]) -> Optional[Call]:
    if initializer is not None and not callable(initializer):
        raise TypeError("initializer must be a callable")
    return None if initializer is None else Call(initializer, [tuple(initargs)], {})


def _release(pool: Pool) -> None:
    if pool in _pools:
        pool.close()


def _finish(pools: List[Pool]) -> None:
    try:
        for pool in pools:
            pool.join()
    except KeyboardInterrupt:
        for pool in pools:
            pool.close(cancel=True)
        raise
    _reporting.report()


def _finish_all() -> None:
    pools = list(_pools)
    for pool in pools:
        pool.close(cancel=isinstance(getattr(sys, "last_value", None), KeyboardInterrupt))
    _finish(pools)


_link.after_fork(_pools.clear)
# The standard executors' hook. It runs before `atexit`, and in children of multiprocessing too. Python 3.8 lacks it.
getattr(threading, "_register_atexit", atexit.register)(_finish_all)
