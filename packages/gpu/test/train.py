"""A training loop on the stand-in for CUDA. Times are in milliseconds. It runs until the file --until exists."""
import argparse, ctypes, itertools, multiprocessing, os, time

parser = argparse.ArgumentParser()
for name, default in dict(prepare=0, wait=0, copy=0, num_workers=0, steps=10**9, memory=2048, load=0).items():
    parser.add_argument("--" + name.replace("_", "-"), type=int, default=default)
parser.add_argument("--kernels", default="20", help="for each card")
parser.add_argument("--until", default="/nonexistent")
options = parser.parse_args()
cuda = ctypes.CDLL("libcuda.so.1")


def prepare(milliseconds, wait=0):
    end = time.thread_time() + milliseconds / 1000
    while time.thread_time() < end:
        sum(range(2000))
    time.sleep(wait / 1000)


def load(queue):
    while True:
        queue.put(prepare(options.prepare, options.wait))


prepare(options.load)
kernels = [int(each) for each in options.kernels.split(",")]
visible = os.environ.get("CUDA_VISIBLE_DEVICES", "0,1").replace("GPU-", "").replace("MIG-", "").split(",")
contexts = [cuda.open_card(int(name[0]), options.memory) for name in visible[: len(kernels)]]
forks = multiprocessing.get_context("fork")
batches = forks.Queue(4)
for _ in range(options.num_workers):
    forks.Process(target=load, args=(batches,), daemon=True).start()
for step in itertools.takewhile(lambda _: not os.path.exists(options.until), range(options.steps)):
    batches.get() if options.num_workers else prepare(options.prepare, options.wait)
    cuda.copy(options.copy)
    for context, milliseconds in zip(contexts, kernels):
        cuda.launch(context, milliseconds)
    for context in contexts:
        cuda.synchronise(context)
