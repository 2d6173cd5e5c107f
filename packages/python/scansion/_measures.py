"""Counters, timed regions and phases. They are added up here, and sent once a second."""

import contextlib
import functools
import math
import threading
import time
from typing import Dict, Iterator, Optional, Tuple

from . import _link
from ._knobs import check_name

SAMPLE_SECONDS = 1.0
#: The starter takes 500 series a second from all tools together.
MOST_SERIES = 400
EVENT_CHARS = 1000

#: A metric, and its focus unless that is the whole job.
Series = Tuple[str, Optional[str]]


class _Tally:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.amounts: Dict[Series, float] = {}
        #: For each region under way, the time up to which it has been counted.
        self.open: Dict[object, Tuple[Series, float]] = {}
        self.since_seconds: Optional[float] = None


_tally = _Tally()


def add(series: Series, amount: float) -> None:
    tally = _tally
    with tally.lock:
        if series in tally.amounts or len(tally.amounts) < MOST_SERIES:
            tally.amounts[series] = tally.amounts.get(series, 0.0) + amount
        if tally.since_seconds is not None:
            return
        tally.since_seconds = time.monotonic()
    # A worker's amounts go back with its results: samples of one series from two processes would replace each other.
    if not _link.in_worker():
        _link.connect()


def take() -> Dict[Series, float]:
    """What has been added since the last call, with the time of regions that are still under way."""
    tally = _tally
    with tally.lock:
        now_seconds = time.monotonic()
        for key, (series, from_seconds) in list(tally.open.items()):
            if series in tally.amounts:
                tally.amounts[series] += now_seconds - from_seconds
            tally.open[key] = series, now_seconds
        amounts, tally.amounts = tally.amounts, dict.fromkeys(tally.amounts, 0.0)
        return amounts


@functools.lru_cache(maxsize=MOST_SERIES)
def _counter_series(name: str) -> Series:
    check_name("counter", name)
    return name, None


@functools.lru_cache(maxsize=MOST_SERIES)
def _region_series(name: str) -> Tuple[Series, Series]:
    check_name("region", name)
    return ("region.busyThreads", f"/Code/{name}"), ("region.callsPerSecond", f"/Code/{name}")


def count(name: str, amount: float = 1) -> None:
    """Adds to a counter, which is recorded as a rate."""
    if not math.isfinite(amount):
        raise ValueError(f"The counter {name!r} cannot add {amount}. Give a finite number.")
    add(_counter_series(name), float(amount))


@contextlib.contextmanager
def region(name: str) -> Iterator[None]:
    """Times a `with` block, or each call of a function that it decorates."""
    busy, calls = _region_series(name)
    tally, key = _tally, object()
    add(busy, 0.0)
    with tally.lock:
        tally.open[key] = busy, time.monotonic()
    try:
        yield
    finally:
        # In a child that was forked inside the block, the region is the parent's.
        if tally is _tally:
            with tally.lock:
                add(busy, time.monotonic() - tally.open.pop(key)[1])
                add(calls, 1.0)


def phase(name: str) -> None:
    """Marks the start of a part of the program that behaves differently from what came before."""
    _link.send("event", kind="phase", text=str(name)[: EVENT_CHARS // 2])  # The limit counts UTF-16 units.


def _report(ending: bool) -> None:
    tally = _tally
    with tally.lock:
        if tally.since_seconds is None or _link.in_worker():
            return
        elapsed_seconds = time.monotonic() - tally.since_seconds
        if elapsed_seconds <= 0 or (elapsed_seconds < SAMPLE_SECONDS and not ending):
            return
        tally.since_seconds += elapsed_seconds
        amounts = take()
    values = [
        {"metric": metric, "value": amount / elapsed_seconds, **({"focus": focus} if focus else {})}
        for (metric, focus), amount in amounts.items()
    ]
    _link.send("sample", values=values)


@_link.after_fork
def _start_again() -> None:
    global _tally
    _tally = _Tally()


_link.reporters.append(_report)
