"""Tasks for the tests, in a module that worker processes can import."""

import os
import signal
import threading


def square(number):
    return number * number


def record(path, item):
    with open(path, "a") as file:
        file.write(f"{item}\n")
    return item


class Stubborn(Exception):
    """It pickles, but cannot be made again from its arguments."""

    def __init__(self, first, second):
        super().__init__(first)


def misbehave(how):
    if how == "raise":
        raise KeyError("no such key")
    if how == "stubborn":
        raise Stubborn(1, 2)
    if how == "exit":
        os._exit(3)
    if how == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    return threading.Lock() if how == "lock" else how
