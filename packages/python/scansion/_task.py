"""One message's worth of work, and what came of it."""

import reprlib
import time
from concurrent.futures import Future
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

Arguments = Tuple[object, ...]

_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 120


class Call(NamedTuple):
    function: Callable[..., object]
    #: The arguments of each item. There are several only in a chunk of `map`.
    items: Sequence[Arguments]
    keywords: Dict[str, object]


class Outcome(NamedTuple):
    results: List[object]
    #: The time of each item that ran. The last is the one that raised, if any did.
    seconds: List[float]
    error: Optional[BaseException] = None


class Task(NamedTuple):
    future: "Future[object]"
    call: Call
    #: Whether the future gets the list of results, rather than the only one.
    is_chunk: bool


def run(call: Call) -> Outcome:
    results: List[object] = []
    seconds: List[float] = []
    for arguments in call.items:
        started_seconds = time.perf_counter()
        try:
            results.append(call.function(*arguments, **call.keywords))
        except BaseException as error:
            return Outcome([], [*seconds, time.perf_counter() - started_seconds], error)
        seconds.append(time.perf_counter() - started_seconds)
    return Outcome(results, seconds)


def _show(value: object) -> str:
    try:
        return _brief.repr(value)
    except Exception:
        return f"<{type(value).__name__}>"


def describe(call: Call, index: Optional[int] = None) -> str:
    """One item as it would be written, such as `resize('a.png')`. With no index, all of them."""
    if index is None and len(call.items) > 1:
        return f"one of the {len(call.items)} items from {describe(call, 0)} to {describe(call, -1)}"
    words = [_show(value) for value in call.items[index or 0]]
    words += [f"{name}={_show(value)}" for name, value in call.keywords.items()]
    return f"{getattr(call.function, '__name__', None) or _show(call.function)}({', '.join(words)})"


def raised_in(call: Call, seconds: List[float]) -> str:
    return f"Raised by {describe(call, len(seconds) - 1)}"
