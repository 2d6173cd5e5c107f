"""A farm's running totals, as the attribute `work.farm` wants them. The pool's lock guards them."""

import time
from typing import Any, Dict, List, Tuple

from ._lanes import LaneLog

#: A program that has submitted nothing for this long is taken to have submitted everything.
SETTLED_SECONDS = 1.0


class Meter:
    def __init__(self) -> None:
        self.busy_workers = 0
        self._lanes = LaneLog()
        self._born_seconds = self._counted_seconds = self._submitted_seconds = time.monotonic()
        self._queued = self._started = self._finished = self._messages = 0
        self._busy_seconds = self._task_seconds = self._task_squares = self._message_seconds = 0.0

    def submit(self, items: int) -> None:
        self._queued += items
        self._submitted_seconds = time.monotonic()

    def drop(self, items: int) -> None:
        self._queued -= items

    def start(self, items: int) -> Tuple[float, int]:
        self._advance()
        self.busy_workers += 1
        self._queued -= items
        self._started += items
        return self._counted_seconds, self._lanes.begin(self._age_seconds)

    def finish(self, items: int, start: Tuple[float, int], item_seconds: List[float]) -> None:
        self._advance()
        started_seconds, lane = start
        self._lanes.end(lane, self._age_seconds, items)
        self.busy_workers -= 1
        self._finished += items
        self._messages += 1
        held_seconds = self._counted_seconds - started_seconds
        # A worker that died told nothing of its time, which was the task's and not the message's.
        item_seconds = item_seconds or [held_seconds]
        self._task_seconds += sum(item_seconds)
        self._task_squares += sum(seconds * seconds for seconds in item_seconds)
        self._message_seconds += max(0.0, held_seconds - sum(item_seconds))

    def read(self, closed: bool) -> Dict[str, Any]:
        self._advance()
        totals: Dict[str, Any] = {
            "atSeconds": self._age_seconds,
            "busySeconds": self._busy_seconds,
            "started": self._started,
            "finished": self._finished,
            "taskSeconds": self._task_seconds,
            "taskSquares": self._task_squares,
            "messages": self._messages,
            "messageSeconds": self._message_seconds,
            "queued": self._queued,
            "spans": self._lanes.take(self._age_seconds),
        }
        if closed or self._counted_seconds - self._submitted_seconds >= SETTLED_SECONDS:
            totals["total"] = self._started + self._queued
        return totals

    @property
    def queued(self) -> int:
        return self._queued

    @property
    def _age_seconds(self) -> float:
        return self._counted_seconds - self._born_seconds

    def _advance(self) -> None:
        now_seconds = time.monotonic()
        self._busy_seconds += self.busy_workers * (now_seconds - self._counted_seconds)
        self._counted_seconds = now_seconds
