"""Values of the program's own that can be changed while it runs."""

import operator
import re
from typing import Dict

from . import _link

#: By name. A worker process gets the parent's with each task.
values: Dict[str, int] = {}
_offered: Dict[str, "Knob"] = {}


def check_name(what: str, name: str) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][\w.-]{0,79}", name, re.ASCII):
        raise ValueError(f"{name!r} cannot name a {what}. Use a letter, then up to 79 letters, digits or any of . _ -")


class Knob:
    """A whole number from `min` to `max`, which the dashboard and `scansion tune` can set. Read `value` at each use."""

    __module__ = "scansion"

    def __init__(self, name: str, value: int, *, min: int, max: int) -> None:
        check_name("knob", name)
        if name in ("workers", "chunk", "cutoff", "affinity") or name.startswith("replicas."):
            raise ValueError(f"{name!r} is the name of a built-in knob. Choose another.")
        self._name, self._min, self._max = name, operator.index(min), operator.index(max)
        if not min <= operator.index(value) <= max:
            raise ValueError(f"The knob {name!r} starts at {value}, which is not from {min} to {max}.")
        if _link.in_worker():
            values.setdefault(name, operator.index(value))
            return
        _offered[name] = self
        _link.listeners[name] = self._set
        self._set(operator.index(value))

    @property
    def value(self) -> int:
        return values[self._name]

    def __repr__(self) -> str:
        return f"Knob({self._name!r}, {self.value}, min={self._min}, max={self._max})"

    def _set(self, value: int) -> None:
        values[self._name] = min(self._max, max(self._min, value))
        self._put(available=True)

    def _put(self, available: bool) -> None:
        state = {"value": self.value, "requested": self.value, "min": self._min, "max": self._max}
        _link.send("put", name=f"knob.{self._name}", value={**state, "available": available})


def _withdraw(ending: bool) -> None:
    if ending:
        for knob in list(_offered.values()):
            knob._put(available=False)


_link.reporters.append(_withdraw)
_link.after_fork(_offered.clear)
