"""The executor of joblib's default backend, which is a fork of ProcessPoolExecutor."""

import functools
from typing import Any, Optional

from .adopted import is_watched
from .processes import WorkIds


class _WorkIds(WorkIds):
    def put(self, work_id: int) -> None:
        # joblib keeps one executor, and resizes it for a call with another n_jobs.
        executor = self._executor()
        if executor is not None and not self.under_way + self.meter.queued and executor._max_workers != self.own:
            self.own = self.workers = self.requested = executor._max_workers
            self.max_workers = max(self.own, self.max_workers)
        super().put(work_id)

    def _is_shut(self, executor: Any) -> bool:
        return bool(executor._flags.shutdown)

    def _add_workers(self, executor: Any, wanted: int) -> None:
        if executor._flags.shutdown or executor._flags.broken or not executor._processes_management_lock.acquire(False):
            return
        own, executor._max_workers = executor._max_workers, wanted
        try:
            executor._adjust_process_count()
        finally:
            executor._max_workers = own
            executor._processes_management_lock.release()


def adapt(module: Any) -> None:
    kind = module.ProcessPoolExecutor
    create = kind.__init__

    @functools.wraps(create)
    def __init__(self: Any, max_workers: Optional[int] = None, *args: Any, **kwargs: Any) -> None:
        create(self, max_workers, *args, **kwargs)
        if is_watched() and hasattr(self, "_shutdown_lock"):
            self._work_ids = _WorkIds(self, module, True, self._context)
            self._work_ids.enrol()

    kind.__init__ = __init__
