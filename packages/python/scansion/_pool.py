"""A queue, and a changing number of threads that each drive one worker.

A task leaves the queue once, under the lock, and a thread retires only between tasks. So whatever is done to the
number of workers, each task is done exactly once.
"""

import collections
import logging
import threading
from concurrent.futures import BrokenExecutor
from typing import Callable, Deque, List, Optional, Set

from ._meter import Meter
from ._task import Task, describe
from ._workers import Worker

INTERRUPT_SECONDS = 1.0


class Pool:
    def __init__(self, name: str, workers: int, max_workers: int, hire: Callable[[], Worker]) -> None:
        self.name, self.max_workers = name, max_workers
        self.warning = None
        self.workers = self.requested = workers
        self.closed = False
        self.meter = Meter()
        self.changed = threading.Condition()
        self._hire = hire
        self._queue: Deque[Task] = collections.deque()
        #: The threads that may still take a task. `_threads` also has those that are stopping their workers.
        self._lanes: Set[threading.Thread] = set()
        self._threads: Set[threading.Thread] = set()
        self._fault: Optional[BaseException] = None

    @property
    def has_work(self) -> bool:
        return bool(self._queue or self.meter.busy_workers)

    def submit(self, task: Task) -> None:
        with self.changed:
            if self._fault is not None:
                raise BrokenExecutor(f"No worker of this farm could start: {self._fault}") from self._fault
            if self.closed:
                raise RuntimeError("cannot schedule new futures after shutdown")
            if not self._lanes:
                self._add_lane()  # Here a failure still has a caller to go to.
            self._queue.append(task)
            self.meter.submit(len(task.call.items))
            self.changed.notify()
            self._grow()

    def look(self) -> None:
        """Its own threads keep it up to date."""

    def resize(self, workers: int) -> None:
        with self.changed:
            self.workers = self.requested = min(self.max_workers, max(1, workers))
            self.changed.notify_all()
            self._grow()

    def close(self, cancel: bool = False) -> None:
        with self.changed:
            self.closed = True
            dropped = self._empty_queue() if cancel else []
            self.changed.notify_all()
        for task in dropped:
            task.future.cancel()
            task.future.set_running_or_notify_cancel()  # Or `wait` and `as_completed` would never hear of it.

    def join(self) -> None:
        with self.changed:
            if threading.current_thread() in self._threads:
                raise RuntimeError("A farm's own task cannot wait for it. Use shutdown(wait=False).")
            self.changed.wait_for(lambda: not self._threads)

    def _empty_queue(self) -> List[Task]:
        tasks = list(self._queue)
        self._queue.clear()
        self.meter.drop(sum(len(task.call.items) for task in tasks))
        return tasks

    def _grow(self) -> None:
        try:
            while len(self._lanes) < min(self.workers, self.meter.busy_workers + len(self._queue)):
                self._add_lane()
        except RuntimeError:
            self.workers = max(1, len(self._lanes))  # The system has no more threads to give.

    def _add_lane(self) -> None:
        # A daemon, because idle workers must not keep the program alive. The farm's exit hook waits for the work.
        thread = threading.Thread(target=self._drive, name=f"{self.name}-worker", daemon=True)
        thread.start()
        self._lanes.add(thread)
        self._threads.add(thread)

    def _drive(self) -> None:
        thread = threading.current_thread()
        with self.changed:
            # Ctrl-C can land between a thread's start and its entry in the books.
            if thread not in self._lanes:
                return
        worker = None
        try:
            worker = self._hire()
            while self._await_task(thread):
                if worker.is_alive():
                    self._do_next(worker)
                else:
                    worker.stop()
                    worker = self._hire()
        except BaseException as error:
            self._give_up(thread, error)
        finally:
            if worker:
                worker.stop()
            with self.changed:
                self._threads.discard(thread)
                self.changed.notify_all()

    def _await_task(self, thread: threading.Thread) -> bool:
        """False once this thread has retired."""
        with self.changed:
            self.changed.wait_for(lambda: self._queue or self.closed or len(self._lanes) > self.workers)
            if self._queue and len(self._lanes) <= self.workers:
                return True
            self._lanes.discard(thread)
            self.changed.notify_all()  # This thread may have been the one woken for a task.
            return False

    def _do_next(self, worker: Worker) -> None:
        with self.changed:
            if not self._queue or len(self._lanes) > self.workers:
                return
            future, call, is_chunk = self._queue.popleft()
            if not future.set_running_or_notify_cancel():
                self.meter.drop(len(call.items))
                return
            start = self.meter.start(len(call.items))
        try:
            results, seconds, error = worker.run(call)
        except BaseException as fault:
            results, seconds, error = [], [], fault
        with self.changed:
            self.meter.finish(len(call.items), start, seconds)
        if error is not None:
            future.set_exception(error)
        else:
            future.set_result(results if is_chunk else results[0])
        if isinstance(error, KeyboardInterrupt):
            # The main thread got the same Ctrl-C. A task started before it cancels the rest would run to its end.
            with self.changed:
                self.changed.wait_for(lambda: not self._queue, INTERRUPT_SECONDS)

    def _give_up(self, thread: threading.Thread, error: BaseException) -> None:
        """A worker could not start. Growing must not break a farm that works, so only the last such failure does."""
        with self.changed:
            self._lanes.discard(thread)
            self.workers = max(1, min(self.workers, len(self._lanes)))
            if not self._lanes:
                self._fault = error
            stranded = [] if self._lanes else self._empty_queue()
            carries_on = self.meter.busy_workers > 0
        if carries_on:
            logging.getLogger("scansion").warning("A worker could not start, so the farm has fewer: %r", error)
        for future, call, _ in stranded:
            if future.set_running_or_notify_cancel():
                broken = BrokenExecutor(f"No worker could start for {describe(call)}: {error}")
                broken.__cause__ = error
                future.set_exception(broken)
