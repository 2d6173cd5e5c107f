"""This process's connection to the starter. No failure of it reaches the program, and no call waits for it."""

import atexit
import json
import os
import selectors
import socket
import sys
import threading
import time
from typing import Callable, Dict, List, Optional

REPORT_SECONDS = 0.2
PATIENCE_SECONDS = 1.0
UNSENT_BYTES = 1024 * 1024
WORKER_NAME = "ScansionWorker"

#: Called several times a second, and with True once more as the program ends.
reporters: List[Callable[[bool], None]] = []
#: By a knob's name: what to call with the value that is asked of it.
listeners: Dict[str, Callable[[int], None]] = {}


class _Link:
    def __init__(self, path: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self._lock = threading.RLock()
        self._unsent = bytearray()
        self._subscribed = False
        #: By knob on trial, the value to go back to if the starter dies.
        self._fallbacks: Dict[str, object] = {}
        self._closed = threading.Event()
        try:
            self.socket.settimeout(PATIENCE_SECONDS)
            self.socket.connect(path)
            self.socket.setblocking(False)
            self.send({"op": "init", "tool": "python"})
            self.send({"op": "subscribe", "name": "fallbacks"})
            self.send({"id": "subscribed", "op": "subscribe", "name": "request.*"})
            threading.Thread(target=self._run, name="ScansionLink", daemon=True).start()
        except (OSError, RuntimeError):
            self._closed.set()
            self.socket.close()

    def send(self, request: Optional[Dict[str, object]] = None) -> None:
        with self._lock:
            if self._closed.is_set():
                return
            # A starter that has stopped reading loses whole reports, and costs bounded memory.
            if request and len(self._unsent) < UNSENT_BYTES:
                self._unsent += json.dumps(request).encode() + b"\n"
            try:
                if self._unsent:
                    # The program may have given SIGPIPE its default action back.
                    del self._unsent[: self.socket.send(self._unsent, getattr(socket, "MSG_NOSIGNAL", 0))]
            except BlockingIOError:
                pass
            except OSError:
                self._closed.set()

    def leave(self) -> None:
        """Waits briefly for the answer, so that the last reports arrive before the job's end does."""
        self._fallbacks = {}
        for report in reporters:
            report(True)
        self.send({"id": "left", "op": "exit"})
        self._closed.wait(PATIENCE_SECONDS)

    def _run(self) -> None:
        try:
            self._converse()
        except (OSError, ValueError):
            pass
        finally:
            with self._lock:
                self._closed.set()
                self.socket.close()
        for name, value in self._fallbacks.items():
            _turn(name, value)

    def _converse(self) -> None:
        unread = b""
        due_seconds = time.monotonic() + REPORT_SECONDS
        with selectors.PollSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            while not self._closed.is_set():
                if selector.select(due_seconds - time.monotonic()):
                    received = self.socket.recv(65536)
                    if not received:
                        return
                    *lines, unread = (unread + received).split(b"\n")
                    for line in lines:
                        self._receive(json.loads(line))
                if time.monotonic() >= due_seconds:
                    due_seconds = time.monotonic() + REPORT_SECONDS
                    self.send()
                    for report in reporters:
                        report(False)

    def _receive(self, message: Dict[str, object]) -> None:
        if message.get("id") == "subscribed":
            self._subscribed = True
        elif message.get("id") == "left":
            self._closed.set()
        # What comes before the answer to `subscribe` is replayed: it was asked of an earlier program of the job.
        elif message.get("event") == "attribute" and self._subscribed:
            name, value = str(message.get("name")), message.get("value")
            if name != "fallbacks":
                _turn(name[len("request.") :], value)
            elif isinstance(value, dict):
                self._fallbacks = value


def _turn(knob: str, value: object) -> None:
    listener = listeners.get(knob)
    if listener and isinstance(value, int):
        listener(value)


_link: Optional[_Link] = None
_opening = threading.RLock()


def in_worker() -> bool:
    """Whether this is a farm's worker process, or a child that is still importing the main module."""
    module = sys.modules.get("multiprocessing.process")
    process = module.current_process() if module else None
    return getattr(process, "name", "") == WORKER_NAME or getattr(process, "_inheriting", False)


def connect() -> Optional[_Link]:
    """Connects on first use. None outside Scansion."""
    global _link
    if _link is None and os.environ.get("SCANSION_TDP"):
        with _opening:
            try:
                _link = _link or _Link(os.environ["SCANSION_TDP"])
            except OSError:
                pass  # Out of descriptors: the next use tries again.
    return _link


def send(op: str, **fields: object) -> None:
    link = connect()
    if link:
        link.send({"op": op, **fields})


def after_fork(reset: Callable[[], None]) -> None:
    """A forked child has the parent's state and locks, but none of the threads that look after them."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=reset)


@after_fork
def _drop_parents_link() -> None:
    global _link, _opening
    if _link:
        _link.socket.close()
    _link, _opening = None, threading.RLock()
    listeners.clear()


@atexit.register
def _leave() -> None:
    if _link:
        _link.leave()
