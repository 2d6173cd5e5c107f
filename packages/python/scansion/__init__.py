"""Executors that Scansion can tune, and a program's own measurements. Outside Scansion, they just run."""

from ._errors import WorkerDied
from ._farms import ProcessFarm, ThreadFarm
from ._knobs import Knob
from ._measures import count, phase, region

__all__ = ["Knob", "ProcessFarm", "ThreadFarm", "WorkerDied", "count", "phase", "region"]
