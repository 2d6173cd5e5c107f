"""multiprocessing's Pool and ThreadPool. Each already replaces workers that leave, so it only needs another count."""

import functools
import os
import threading
import weakref
from typing import Any, Optional, Tuple

from . import blas
from .adopted import MOST_THREADS, Adopted, is_watched, most_processes

#: By the id of a pool's list of workers, which is all that its threads are told of it.
_adopted: "weakref.WeakValueDictionary[int, _Pool]" = weakref.WeakValueDictionary()


class _Pool(Adopted):
    def __init__(self, pool: Any, module: Any) -> None:
        own, has_threads = pool._processes, isinstance(pool, module.ThreadPool)
        super().__init__(
            own,
            MOST_THREADS if has_threads else most_processes(own),
            is_chosen=has_threads or own < len(os.sched_getaffinity(0)),
            is_forked=not has_threads and pool._ctx.get_start_method() == "fork",
            has_processes=not has_threads,
        )
        self._pool, self._module = weakref.ref(pool), module
        self._put, self._get, self._cache = pool._quick_put, pool._quick_get, pool._cache
        #: The workers that there will be, once those that were told to leave have left.
        self.staying = own
        self._finished = self._lately_finished = 0

    @property
    def is_open(self) -> bool:
        return bool(self._cache) and getattr(self._pool(), "_state", None) in (self._module.RUN, self._module.CLOSE)

    def put(self, task: Optional[Tuple[Any, ...]]) -> None:
        """Tasks are held back from the pipe, where a worker's order to leave would wait behind them all."""
        if task is None:
            return self._put(task)
        handler: Any = threading.current_thread()
        with self.changed:
            self.meter.submit(1)
            # A task whose worker died never finishes.
            while self.under_way > 2 * self.workers + self._lately_finished and not self.is_stuck and handler._state == self._module.RUN:
                self.changed.wait(0.05)
            leaving = max(0, self.staying - self.limit)
            self.staying -= leaving
            self.send(task[:2])
        try:
            for _ in range(leaving):
                self._put(None)
            self._put(task)
        except BaseException:
            with self.changed:
                self.finish(task[:2])
            raise

    def get(self) -> Any:
        result = self._get()
        if result is not None:
            with self.changed:
                self.finish(tuple(result[:2]))
                self._finished += 1
                self.changed.notify()
        return result

    def look(self) -> None:
        pool = self._pool()
        self.closed = pool is None or pool._state not in (self._module.INIT, self._module.RUN)
        with self.changed:
            self._lately_finished, self._finished = self._finished, 0
            wanted = min(self.limit, self.under_way + self.meter.queued)
            grows = wanted > self.staying
            self.staying = max(self.staying, wanted)
        if grows and pool is not None:
            pool._change_notifier.put(None)


def adapt(module: Any) -> None:
    kind = module.Pool
    populate, maintain = kind._repopulate_pool, kind._maintain_pool
    blas.follow_in_workers()

    @functools.wraps(populate)
    def adopt(self: Any) -> None:
        """A pool calls this once, between making its queues and starting its threads."""
        populate(self)
        if is_watched() and self._state == module.INIT:
            adopted = _adopted[id(self._pool)] = _Pool(self, module)
            self._quick_put, self._quick_get = adopted.put, adopted.get
            adopted.enrol()
            blas.offer()

    @functools.wraps(maintain)
    def keep_count(context: Any, process: Any, count: int, workers: Any, *rest: Any) -> None:
        adopted = _adopted.get(id(workers))
        if adopted is None or adopted.staying == count:
            return maintain(context, process, count, workers, *rest)
        kind._join_exited_workers(workers)
        try:
            kind._repopulate_pool_static(context, process, adopted.staying, workers, *rest)
        except (OSError, RuntimeError):
            adopted.workers = adopted.staying = max(1, len(workers))

    kind._repopulate_pool, kind._maintain_pool = adopt, staticmethod(keep_count)
