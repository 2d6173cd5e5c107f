"""ProcessPoolExecutor. Its manager thread is handed only so many tasks, and starts the workers that they need."""

import functools
import queue
import weakref
from typing import Any, Optional

from . import blas
from .adopted import Adopted, is_watched, most_processes


class WorkIds(Adopted):
    """Takes the place of the executor's queue of tasks' ids."""

    def __init__(self, executor: Any, module: Any, is_chosen: bool, context: Any) -> None:
        own, is_forked = executor._max_workers, context.get_start_method() == "fork"
        super().__init__(own, most_processes(own), is_chosen=is_chosen, is_forked=is_forked, has_processes=True)
        self._executor, self._module = weakref.ref(executor), module
        self._ids, self._pending, self._processes = executor._work_ids, executor._pending_work_items, executor._processes
        self.may_grow = True

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ids, name)

    @property
    def is_open(self) -> bool:
        return bool(self._pending)

    def put(self, work_id: int) -> None:
        with self.changed:
            self.meter.submit(1)
        self._ids.put(work_id)

    def get(self, block: bool = True) -> int:
        """Only the manager thread calls this. The executor's own queue of calls bounds a pool that has not been resized."""
        self._grow()
        with self.changed:
            if len(self._processes) > self.limit <= self.under_way:
                raise queue.Empty
            work_id = self._ids.get(block)
            self.send(work_id)
        item = self._pending.get(work_id)
        if item:
            item.future.add_done_callback(lambda _: self._finish(work_id))
        else:
            self._finish(work_id)
        return work_id

    def _finish(self, work_id: int) -> None:
        with self.changed:
            self.finish(work_id)

    def look(self) -> None:
        executor = self._executor()
        self.closed = executor is None or not self._pending and self._is_shut(executor)
        if executor is None or len(self._processes) == self.workers or self.workers == self.own >= len(self._processes):
            return
        if self._pending and executor._shutdown_lock.acquire(blocking=False):
            try:
                executor._executor_manager_thread_wakeup.wakeup()
            except (AttributeError, OSError):
                pass  # It has just shut down.
            finally:
                executor._shutdown_lock.release()

    def _grow(self) -> None:
        wanted = min(self.workers, len(self._pending))
        executor = self._executor() if wanted > max(self.own, len(self._processes)) else None
        if executor is None or not executor._shutdown_lock.acquire(blocking=False):
            return
        try:
            if not self._module._global_shutdown:
                self._add_workers(executor, wanted)
        except OSError:
            self.workers = max(self.own, len(self._processes))
        finally:
            executor._shutdown_lock.release()

    def _is_shut(self, executor: Any) -> bool:
        return bool(executor._shutdown_thread)

    def _add_workers(self, executor: Any, wanted: int) -> None:
        while self.may_grow and not executor._broken and len(self._processes) < wanted:
            executor._spawn_process()
            executor._call_queue._sem.release()


def adapt(module: Any) -> None:
    kind = module.ProcessPoolExecutor
    create, shutdown = kind.__init__, kind.shutdown
    blas.follow_in_workers()

    @functools.wraps(create)
    def __init__(self: Any, max_workers: Optional[int] = None, *args: Any, **kwargs: Any) -> None:
        create(self, max_workers, *args, **kwargs)
        if is_watched() and hasattr(self, "_spawn_process") and not getattr(self, "_max_tasks_per_child", None):
            # The queue of calls has room for one more than the workers, and gains a place with each new one.
            self._call_queue._sem = self._mp_context.Semaphore(self._call_queue._maxsize)
            self._work_ids = WorkIds(self, module, max_workers is not None, self._mp_context)
            self._work_ids.enrol()
            blas.offer()

    @functools.wraps(shutdown)
    def stop_growing(self: Any, wait: bool = True, **kwargs: Any) -> None:
        # An executor that does not wait lets go of its queues.
        if not wait and isinstance(self._work_ids, WorkIds):
            self._work_ids.may_grow = False
        shutdown(self, wait, **kwargs)

    kind.__init__, kind.shutdown = __init__, stop_growing
