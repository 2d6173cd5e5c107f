"""The executors outside Scansion. tests/cli/python.test.ts runs these, and tests the rest inside a job."""

import gc
import multiprocessing
import os
import queue
import random
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
import unittest
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from pathlib import Path

import scansion
from scansion import ProcessFarm, ThreadFarm, WorkerDied
from tasks import misbehave, record, square

FARMS = (ThreadFarm, ProcessFarm)


def printed(error):
    return "".join(traceback.format_exception(type(error), error, error.__traceback__))


class Case(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def start(self, source):
        script = self.directory / "script.py"
        script.write_text(source)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        child = subprocess.Popen([sys.executable, str(script)], text=True, start_new_session=True, **pipes)
        self.addCleanup(child.kill)
        return child


class Resizing(Case):
    def test_each_item_is_done_once_whatever_the_changes(self):
        for Farm, seed in [(ThreadFarm, seed) for seed in range(20)] + [(ProcessFarm, 0), (ProcessFarm, 1)]:
            with self.subTest(farm=Farm.__name__, seed=seed):
                chance, log, futures = random.Random(seed), self.directory / f"{Farm.__name__}-{seed}", []
                with Farm(1, max_workers=6) as farm:
                    for item in range(300):
                        futures.append(farm.submit(record, log, item))
                        if chance.random() < 0.1:
                            farm.workers = chance.randint(1, 6)
                        if chance.random() < 0.05:
                            wait(futures[-chance.randint(1, 20) :], return_when=FIRST_COMPLETED)
                self.assertEqual([future.result() for future in futures], list(range(300)))
                self.assertEqual(sorted(map(int, log.read_text().split())), list(range(300)))

    def test_growing_starts_tasks_and_shrinking_drains(self):
        started, gate = queue.Queue(), threading.Semaphore(0)

        def hold():
            started.put(None)
            gate.acquire()

        with ThreadFarm(1) as farm:
            held = [farm.submit(hold) for _ in range(3)]
            last = farm.submit(lambda: [future.done() for future in held])
            farm.workers = 3
            for _ in held:
                started.get()
            farm.workers = 1
            for _ in held:
                gate.release()
            self.assertEqual(last.result(), [True] * 3)

    def test_bad_settings_are_refused(self):
        for make in [
            lambda: ThreadFarm(0),
            lambda: ProcessFarm(3, max_workers=2),
            lambda: scansion.Knob("depth", 9, min=1, max=5),
            lambda: scansion.Knob("workers", 1, min=1, max=5),
            lambda: scansion.count("two words"),
            lambda: scansion.count("rows", float("nan")),
        ]:
            self.assertRaises(ValueError, make)


class Failing(Case):
    def test_an_error_keeps_its_type_and_names_the_item(self):
        for Farm in FARMS:
            with Farm(1) as farm, self.assertRaises(KeyError) as caught:
                list(farm.map(misbehave, ["fine", "raise", "fine"], chunksize=3))
            self.assertIn("misbehave('raise')", printed(caught.exception))

    def test_what_goes_wrong_in_a_process_fails_that_item_alone(self):
        cases = [
            ("exit", WorkerDied, "exited with status 3 while it ran misbehave('exit')"),
            ("kill", WorkerDied, "killed by SIGKILL while it ran misbehave('kill')"),
            ("lock", Exception, "outcome of misbehave('lock')"),
            ("stubborn", TypeError, "outcome of misbehave('stubborn')"),
            (threading.Lock(), TypeError, "send misbehave(<unlocked"),
        ]
        for method in ("forkserver", "fork", "spawn"):
            with ProcessFarm(1, mp_context=multiprocessing.get_context(method)) as farm:
                for how, kind, words in cases:
                    with self.subTest(method=method, how=how):
                        error = farm.submit(misbehave, how).exception()
                        self.assertIsInstance(error, kind)
                        self.assertIn(words, printed(error))
                        self.assertEqual(farm.submit(square, 3).result(), 9)

    def test_an_initializer_that_raises_breaks_the_farm(self):
        for Farm in FARMS:
            with Farm(2, initializer=misbehave, initargs=["raise"]) as farm:
                self.assertRaisesRegex(BrokenExecutor, r"square\(2\).*no such key", farm.submit(square, 2).result)
                self.assertRaises(BrokenExecutor, farm.submit, square, 2)

    def test_a_script_with_no_main_guard_is_told_so(self):
        child = self.start("import scansion\nprint(scansion.ProcessFarm(1).submit(abs, -1).result())")
        self.assertIn("__main__", child.communicate()[1].splitlines()[-1])


class Ending(Case):
    def test_shutdown_can_cancel_what_has_not_started(self):
        farm, meeting = ThreadFarm(1), threading.Barrier(2)
        running, queued = farm.submit(lambda: [meeting.wait(), meeting.wait()]), farm.submit(square, 2)
        meeting.wait()
        farm.shutdown(wait=False, cancel_futures=True)
        meeting.wait()
        wait([running, queued])
        self.assertEqual((running.cancelled(), queued.cancelled()), (False, True))
        self.assertRaises(RuntimeError, farm.submit, square, 2)

    def test_a_dropped_farm_lets_its_workers_go(self):
        thread = ThreadFarm(1).submit(threading.current_thread).result()
        gc.collect()
        thread.join()

    def test_exit_without_shutdown_finishes_the_work(self):
        for Farm in FARMS:
            child = self.start(f"""
import os, scansion
def say(item): os.write(1, b"%d " % item)
if __name__ == "__main__":
    farm = scansion.{Farm.__name__}(2)
    for item in range(20): farm.submit(say, item)
""")
            output, errors = child.communicate()
            self.assertEqual((sorted(map(int, output.split())), errors), (list(range(20)), ""))

    def test_ctrl_c_stops_running_tasks_and_drops_the_rest(self):
        child = self.start("""
import scansion, signal, time
def hold():
    print("started", flush=True)
    time.sleep(60)
if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with scansion.ProcessFarm(1) as farm:
        for _ in range(50): farm.submit(hold)
""")
        child.stdout.readline()
        os.killpg(child.pid, signal.SIGINT)
        output, errors = child.communicate()
        self.assertEqual((child.returncode, output, errors.splitlines()[-1]), (-signal.SIGINT, "", "KeyboardInterrupt"))
