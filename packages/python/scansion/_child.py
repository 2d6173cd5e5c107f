"""What a worker process does. It answers every message, and ends when its pipe closes."""

import multiprocessing.spawn
import pickle
import signal
import sys
import traceback
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from typing import Callable, Dict, List, NamedTuple, Optional, Tuple

from . import _knobs, _measures
from ._task import Call, Outcome, run


class Reply(NamedTuple):
    #: The results or the error, pickled apart so that the rest can be read even if they cannot.
    value: bytes
    #: "", or what failed: reading the "call", the "task" itself, or sending its "result".
    failed: str
    traceback: str
    seconds: List[float]
    amounts: Dict[_measures.Series, float]


class MainModule:
    """Imports the script as it is unpickled. Python forgets the script's path at its last line, and work may go on."""

    def __init__(self, path: Optional[str]) -> None:
        self._path = path

    def __reduce__(self) -> Tuple[Callable[[Optional[str]], None], Tuple[Optional[str]]]:
        return _import_main, (self._path,)


def _import_main(path: Optional[str]) -> None:
    if path and not hasattr(sys.modules["__main__"], "__file__"):
        multiprocessing.spawn.import_main_path(path)


def _reply(outcome: Outcome, step: str) -> Reply:
    error = outcome.error
    text = "" if error is None else "".join(traceback.format_exception(type(error), error, error.__traceback__))
    failed = "" if error is None else step
    try:
        value = bytes(ForkingPickler.dumps(outcome.results if error is None else error))
    except Exception as refusal:
        value, failed = pickle.dumps(pickle.PicklingError(str(refusal))), "result"
    return Reply(value, failed, text, outcome.seconds, _measures.take())


def serve(pipe: Connection, _main: object, setup: Optional[Call]) -> None:
    working = False

    def interrupt(_number: int, _frame: object) -> None:
        # Ctrl-C reaches every process of the terminal. It stops a task, and leaves the rest to the parent.
        if working:
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    reply = _reply(run(setup)._replace(results=[]) if setup else Outcome([], []), "task")
    while True:
        try:
            pipe.send_bytes(pickle.dumps(reply))
            message = pipe.recv_bytes()
        except (EOFError, OSError):
            return
        try:
            working = True
            knobs, call = pickle.loads(message)
            _knobs.values.update(knobs)
            outcome, step = run(call), "task"
            working = False
        except BaseException as error:
            working = False
            outcome, step = Outcome([], [], error), "call"
        reply = _reply(outcome, step)
