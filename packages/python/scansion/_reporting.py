"""Tells the starter about one farm at a time, since a job has one `workers` knob. A farm keeps it while it has work."""

import os
import threading
from typing import Dict, List, Optional, Protocol

from . import _link
from ._meter import Meter


class Pool(Protocol):
    name: str
    #: What a person should know before resizing it.
    warning: Optional[str]
    workers: int
    requested: int
    max_workers: int
    closed: bool
    changed: threading.Condition
    meter: Meter

    @property
    def has_work(self) -> bool: ...

    def resize(self, workers: int) -> None: ...

    def look(self) -> None: ...


class _Reporter:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.pools: List[Pool] = []
        self._shown: Optional[Pool] = None
        self._run = ""
        self._knob: Dict[str, object] = {}

    def report(self, ending: bool) -> None:
        with self.lock:
            for pool in self.pools:
                pool.look()
            self.pools = [pool for pool in self.pools if not ending and (pool.has_work or not pool.closed)]
            busy = next((pool for pool in self.pools if pool.has_work), None)
            shown = self._shown
            if shown and (shown not in self.pools or (busy and not shown.has_work)):
                self._put(shown, done=True)
                self._shown = None
                _link.listeners.pop("workers", None)
            if self.pools and not self._shown:
                self._shown, self._run, self._knob = busy or self.pools[0], os.urandom(16).hex(), {}
                _link.listeners["workers"] = self._resize
                _link.send("put", name="pattern", value={"kind": "farm", "program": self._shown.name})
            if self._shown:
                self._put(self._shown, done=False)

    def _resize(self, workers: int) -> None:
        with self.lock:
            if self._shown:
                self._shown.resize(workers)
                self._put(self._shown, done=False)

    def _put(self, pool: Pool, done: bool) -> None:
        with pool.changed:
            # While it shrinks, a farm still has the workers that are finishing their tasks.
            workers = max(pool.workers, pool.meter.busy_workers)
            work = {**pool.meter.read(pool.closed), "run": self._run, "workers": workers, "done": done}
            knob = {"value": workers, "requested": pool.requested, "min": 1, "max": pool.max_workers}
        knob["available"] = not done
        if pool.warning:
            knob["warning"] = pool.warning
        if knob != self._knob:
            self._knob = knob
            _link.send("put", name="knob.workers", value=knob)
        _link.send("put", name="work.farm", value=work)


_reporter = _Reporter()


def enrol(pool: Pool) -> None:
    if not _link.in_worker() and _link.connect():
        with _reporter.lock:
            _reporter.pools.append(pool)
            report()


def pools() -> List[Pool]:
    return _reporter.pools


def report(ending: bool = False) -> None:
    _reporter.report(ending)


@_link.after_fork
def _start_again() -> None:
    global _reporter
    _reporter = _Reporter()


_link.reporters.append(report)
