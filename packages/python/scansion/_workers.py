"""The two places where a task can run. A worker belongs to one thread of the pool, and holds one task at a time."""

import multiprocessing.connection
import os
import pickle
import signal
import threading
import weakref
from multiprocessing.context import BaseContext
from multiprocessing.reduction import ForkingPickler
from typing import Optional, Protocol

from . import _child, _knobs, _link, _measures
from ._errors import RemoteTraceback, WorkerDied, with_note
from ._task import Call, Outcome, describe, raised_in, run

GUARD_ADVICE = "Is the program's own work under `if __name__ == '__main__':`?"

#: Held while a process starts, so that a sibling forked meanwhile does not inherit the child's end of its pipe.
_starting = threading.Lock()
_pipes: "weakref.WeakSet[multiprocessing.connection.Connection]" = weakref.WeakSet()


class Worker(Protocol):
    def is_alive(self) -> bool: ...
    def run(self, call: Call) -> Outcome: ...
    def stop(self) -> None: ...


class ThreadWorker:
    def __init__(self, setup: Optional[Call]) -> None:
        if setup:
            setup.function(*setup.items[0])

    def is_alive(self) -> bool:
        return True

    def run(self, call: Call) -> Outcome:
        outcome = run(call)
        if outcome.error is not None:
            with_note(outcome.error, raised_in(call, outcome.seconds))
        return outcome

    def stop(self) -> None:
        pass


class ProcessWorker:
    def __init__(self, setup: Optional[Call], context: BaseContext, main_path: Optional[str]) -> None:
        with _starting:
            self._pipe, far_end = context.Pipe()
            _pipes.add(self._pipe)
            with far_end:
                # As an argument, the initializer may hold locks and queues, which cross only when a process starts.
                arguments = (far_end, _child.MainModule(main_path), setup)
                self._process = context.Process(target=_child.serve, args=arguments, name=_link.WORKER_NAME)
                try:
                    self._process.start()
                except (EOFError, ConnectionError) as fault:
                    raise WorkerDied(f"The fork server ended as it started. {GUARD_ADVICE}") from fault
        try:
            error = self._outcome(self._receive(), setup).error
        except (EOFError, OSError):
            error = WorkerDied(f"A worker process {self._ending()} as it started. {GUARD_ADVICE}")
        if error is not None:
            self.stop()
            raise error

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(self, call: Call) -> Outcome:
        try:
            message = bytes(ForkingPickler.dumps((dict(_knobs.values), call)))
        except Exception as error:
            return Outcome([], [], with_note(error, f"Could not send {describe(call)} to a worker process"))
        try:
            self._pipe.send_bytes(message)
            reply = self._receive()
        except (EOFError, OSError):
            return Outcome([], [], WorkerDied(f"A worker process {self._ending()} while it ran {describe(call)}"))
        return self._outcome(reply, call)

    def stop(self) -> None:
        self._pipe.close()
        self._process.join()

    def _receive(self) -> bytes:
        # The pipe alone would not do: a process that the task started may keep it open.
        while not multiprocessing.connection.wait([self._pipe], timeout=1):
            if not self.is_alive() and not self._pipe.poll():
                raise EOFError
        return self._pipe.recv_bytes()

    def _outcome(self, message: bytes, call: Optional[Call]) -> Outcome:
        reply: _child.Reply = pickle.loads(message)
        for series, amount in reply.amounts.items():
            _measures.add(series, amount)
        try:
            value = pickle.loads(reply.value)
        except Exception as error:
            value, reply = error, reply._replace(failed="result")
        if not reply.failed:
            return Outcome(value, reply.seconds)
        if reply.traceback:
            value.__cause__ = RemoteTraceback(f"\n{reply.traceback}")
        if call and reply.failed == "task":
            with_note(value, raised_in(call, reply.seconds))
        elif call and reply.failed == "call":
            with_note(value, f"A worker process could not read {describe(call)}")
        elif call:
            with_note(value, f"Could not bring back the outcome of {describe(call)}")
        return Outcome([], reply.seconds, value)

    def _ending(self) -> str:
        self._process.join(1)
        if self.is_alive():
            self._process.kill()  # It closed its pipe, so it can be of no more use.
            self._process.join()
        code = self._process.exitcode or 0
        names = {each.value: each.name for each in signal.Signals}
        return f"exited with status {code}" if code >= 0 else f"was killed by {names.get(-code, f'signal {-code}')}"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@_link.after_fork
def _close_parents_pipes() -> None:
    """A worker ends when its pipe does, which it would not while a forked child kept a copy."""
    global _starting
    _starting = threading.Lock()
    for pipe in list(_pipes):
        pipe.close()
