"""ThreadPoolExecutor. Its queue is replaced by one that lets only so many threads take a task."""

import collections
import functools
import os
import queue
import sys
import threading
import weakref
from typing import Any, Deque, Optional

from .adopted import MOST_THREADS, Adopted, is_watched


class _Queue(Adopted):
    def __init__(self, executor: Any, module: Any, is_chosen: bool) -> None:
        super().__init__(executor._max_workers, MOST_THREADS, is_chosen=is_chosen)
        self._executor, self._module = weakref.ref(executor), module
        self._items: Deque[Any] = collections.deque()

    def put(self, item: Any, block: bool = True, timeout: Optional[float] = None) -> None:
        """None tells the threads to end."""
        if os.getpid() != self.pid:
            return self._items.append(item)  # The lock may have been held at the fork.
        with self.changed:
            self._items.append(item)
            self.meter.submit(item is not None)
            self.closed = self.closed or item is None
            self.changed.notify()

    put_nowait = put

    def get(self, block: bool = True, timeout: Optional[float] = None) -> Any:
        """A thread that asks for a task has finished its last."""
        with self.changed:
            self.finish(threading.get_ident())
            while not (self._items and (self._items[0] is None or self.under_way < self.limit)):
                if not block:
                    raise queue.Empty
                self.changed.wait()
            item = self._items.popleft()
            if item is not None:
                self.send(threading.get_ident())
            if self._items:
                self.changed.notify()
            return item

    def get_nowait(self) -> Any:
        if sys._getframe(1).f_code.co_name == "_worker":
            return self.get(block=False)
        with self.changed:  # The executor is cancelling its tasks.
            if not self._items:
                raise queue.Empty
            self.meter.drop(self._items[0] is not None)
            return self._items.popleft()

    def qsize(self) -> int:
        return len(self._items)

    def empty(self) -> bool:
        return not self._items

    def look(self) -> None:
        with self.changed:
            self.changed.notify()
            wanted = min(self.workers, self.under_way + self.meter.queued)
        executor = self._executor()
        if executor is None or self.workers <= self.own or not executor._shutdown_lock.acquire(blocking=False):
            return
        try:
            executor._max_workers = max(executor._max_workers, wanted)
            # Each call either starts a thread, or uses up one of the times that a thread was idle.
            while len(executor._threads) < wanted and not (self._module._shutdown or executor._broken):
                executor._adjust_thread_count()
        except RuntimeError:
            self.workers = max(self.own, len(executor._threads))
        finally:
            executor._max_workers = self.own
            executor._shutdown_lock.release()


def adapt(module: Any) -> None:
    kind = module.ThreadPoolExecutor
    create, shutdown = kind.__init__, kind.shutdown

    @functools.wraps(create)
    def __init__(self: Any, max_workers: Optional[int] = None, *args: Any, **kwargs: Any) -> None:
        create(self, max_workers, *args, **kwargs)
        if is_watched():
            self._work_queue = _Queue(self, module, is_chosen=max_workers is not None)
            self._work_queue.enrol()

    @functools.wraps(shutdown)
    def wait_for_all(self: Any, wait: bool = True, **kwargs: Any) -> None:
        if not isinstance(self._work_queue, _Queue):
            return shutdown(self, wait, **kwargs)
        shutdown(self, False, **kwargs)
        # Threads may be added meanwhile.
        joined: Any = set()
        while wait:
            with self._shutdown_lock:
                threads = set(self._threads) - joined
            for thread in threads:
                thread.join()
            joined |= threads
            wait = bool(threads)

    kind.__init__, kind.shutdown = __init__, wait_for_all
