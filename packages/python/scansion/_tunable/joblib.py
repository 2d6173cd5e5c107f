"""joblib's Parallel keeps two tasks under way for each of n_jobs, so a pool that has grown needs it to send more."""

import functools
from typing import Any, Optional

from .adopted import Adopted


def _pool_of(backend: Any) -> Optional[Adopted]:
    ids = getattr(getattr(backend, "_workers", None), "_work_ids", None)
    put = getattr(getattr(backend, "_pool", None), "_quick_put", None)
    return next((each for each in (ids, getattr(put, "__self__", None)) if isinstance(each, Adopted)), None)


def adapt(module: Any) -> None:
    dispatch = module.Parallel.dispatch_next

    @functools.wraps(dispatch)
    def dispatch_next(self: Any) -> None:
        dispatch(self)
        pool, tasks = _pool_of(self._backend), self._original_iterator
        if pool is None or tasks is None or pool.workers <= pool.own:
            return
        counted, extra = getattr(self, "_scansion_extra", (None, 0))
        extra = extra if counted is tasks else 0
        self._scansion_extra = tasks, max(extra, 2 * (pool.workers - pool.own))
        for _ in range(extra, 2 * (pool.workers - pool.own)):
            if self._original_iterator is not None:
                dispatch(self)

    module.Parallel.dispatch_next = dispatch_next
