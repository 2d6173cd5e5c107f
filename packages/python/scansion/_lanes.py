"""Which worker held a task, and when: the `spans` of a report."""

from typing import Dict, List

LANES = 32
#: Briefer tasks share a span.
SHORTEST_SECONDS = 0.04
#: A farm that nobody watches is never asked for its spans.
MOST_SPANS_A_LANE = 15


class LaneLog:
    def __init__(self) -> None:
        self._open_since_seconds: Dict[int, float] = {}
        self._spans: Dict[int, List[List[float]]] = {}

    def begin(self, at_seconds: float) -> int:
        lane = next((lane for lane in range(LANES) if lane not in self._open_since_seconds), -1)
        if lane >= 0:
            self._open_since_seconds[lane] = at_seconds
        return lane

    def end(self, lane: int, at_seconds: float, finished: int) -> None:
        if lane < 0:
            return
        from_seconds = self._open_since_seconds.pop(lane)
        spans = self._spans.setdefault(lane, [])
        is_brief = bool(spans) and finished > 0 and at_seconds - spans[-1][1] < SHORTEST_SECONDS
        if not is_brief and len(spans) < MOST_SPANS_A_LANE:
            spans.append([lane, from_seconds, at_seconds, 0, 0])
        spans[-1][2:] = at_seconds, spans[-1][3] + finished, spans[-1][4] + at_seconds - from_seconds

    def take(self, at_seconds: float) -> List[List[float]]:
        """The spans since the last call. A task under way is cut here, so that a long one shows before it ends."""
        for lane in list(self._open_since_seconds):
            self.end(lane, at_seconds, 0)
            self._open_since_seconds[lane] = at_seconds
        taken, self._spans = self._spans, {}
        return [[round(number, 5) for number in span] for spans in taken.values() for span in spans]
