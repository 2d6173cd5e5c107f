"""One of the program's own pools, as the reporter sees it. A task is one message to a worker."""

import os
import sys
import threading
import time
from typing import Dict, Hashable, Optional, Tuple

from .. import _reporting
from .._meter import Meter

MOST_THREADS = 256
MOST_PROCESSES_PER_CORE = 8
#: With no task finished for this long, and for ten times the longest so far, tasks may be waiting for each other.
STUCK_SECONDS = 5.0

ONE_WORKER = "This pool has one worker, so the program may rely on its tasks running in order."
SMALL_POOL = "The program chose this size, which may be a limit on the load that it puts on a server."
FORKED = "New workers are forked, so they see the program's variables as they are now, and not as they were at its start."


def most_processes(own: int) -> int:
    return max(own, MOST_PROCESSES_PER_CORE * len(os.sched_getaffinity(0)))


def is_watched() -> bool:
    """The pools of a pool's workers are left alone, since a job has one `workers` knob."""
    module = sys.modules.get("multiprocessing.process")
    if module and (module.parent_process() or getattr(module.current_process(), "_inheriting", False)):
        return False
    return "SCANSION_TDP" in os.environ


class Adopted:
    def __init__(self, own: int, most: int, *, is_chosen: bool, is_forked: bool = False, has_processes: bool = False) -> None:
        script = os.path.basename(sys.argv[0]) if sys.argv and not sys.argv[0].startswith("-") else ""
        self.name = (script or "python")[:100]
        self.own = self.workers = self.requested = own
        self.max_workers = max(own, most)
        self.warning = ONE_WORKER if own == 1 else FORKED if is_forked else SMALL_POOL if is_chosen else None
        self.has_processes = has_processes
        self.changed = threading.Condition()
        self.meter = Meter()
        self.closed = False
        self.pid = os.getpid()
        #: Tasks that have left for a worker, in order. Those that wait in its pipe have no start yet.
        self._sent: Dict[Hashable, None] = {}
        self._running: Dict[Hashable, Tuple[float, int]] = {}
        self._moved_seconds = time.monotonic()
        self._longest_seconds = 0.0
        self._is_enrolled = False

    @property
    def has_work(self) -> bool:
        return self.meter.queued + self.under_way > 0 and self.is_open

    @property
    def is_open(self) -> bool:
        """False once the pool has dropped the tasks that it had."""
        return True

    @property
    def under_way(self) -> int:
        return len(self._sent) + len(self._running)

    @property
    def is_stuck(self) -> bool:
        return time.monotonic() - self._moved_seconds > max(STUCK_SECONDS, 10 * self._longest_seconds)

    @property
    def limit(self) -> int:
        """Tasks that wait for each other get the workers that the program gave them."""
        return self.own if self.workers < self.own and self.is_stuck else self.workers

    def resize(self, workers: int) -> None:
        with self.changed:
            self.workers = self.requested = min(self.max_workers, max(1, workers))
            self.changed.notify_all()
        self.look()

    def look(self) -> None:
        """Called several times a second, and after a change."""

    def enrol(self) -> None:
        if not self._is_enrolled:
            self._is_enrolled = True
            _reporting.enrol(self)

    def send(self, task: Hashable) -> None:
        """This and `finish` need the lock."""
        if not self._running:
            self._moved_seconds = time.monotonic()
        self._sent[task] = None
        self._start_next()

    def finish(self, task: Hashable) -> None:
        if task in self._sent:
            del self._sent[task]
            self._running[task] = self.meter.start(1)
        start: Optional[Tuple[float, int]] = self._running.pop(task, None)
        if start:
            self._moved_seconds = time.monotonic()
            self._longest_seconds = max(self._longest_seconds, self._moved_seconds - start[0])
            self.meter.finish(1, start, [])
            self._start_next()

    def _start_next(self) -> None:
        while self._sent and len(self._running) < self.limit:
            task = next(iter(self._sent))
            del self._sent[task]
            self._running[task] = self.meter.start(1)
