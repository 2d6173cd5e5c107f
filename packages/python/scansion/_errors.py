"""Errors that say which item they are about, while keeping the type that the program expects to catch."""

import sys


class WorkerDied(RuntimeError):
    """A worker process ended while it held this task. The farm goes on with the other tasks."""

    __module__ = "scansion"


class RemoteTraceback(Exception):
    """A worker's traceback as text, since frames do not survive pickling."""


class FailedItem(Exception):
    """Stands in for a note where Python is too old to print one."""


def with_note(error: BaseException, note: str) -> BaseException:
    try:
        error.__notes__ = [*getattr(error, "__notes__", ()), note]  # type: ignore[attr-defined]
        if sys.version_info < (3, 11):
            item = FailedItem(note)
            item.__cause__ = error.__cause__ or error.__context__
            error.__cause__ = item
    except Exception:
        pass  # A frozen exception is better delivered bare than not at all.
    return error
