"""Ordinary uses of Python's pools, NumPy and scikit-learn: work.py NAME [cured]"""
import gc
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import Pool

IS_CURED = len(sys.argv) > 2


def count(size):
    return sum(at * at % 7 for at in range(size))


def invert(seed):
    import numpy

    rows = numpy.random.default_rng(seed).random((128, 128))
    for _ in range(30):
        rows = numpy.linalg.inv(rows @ rows.T + numpy.eye(128))


def look_up(words, at):
    return len(words[str(at)]) + count(20_000)


def keep(words):
    global WORDS
    WORDS = words


def look_up_kept(at):
    return look_up(WORDS, at)


def pool_even():
    with Pool(2) as pool:
        pool.map(count, [2_000_000] * 100, chunksize=1)


def pool_blas():
    with Pool(2) as pool:
        pool.map(invert, range(600), chunksize=1)


def pool_argument():
    words = {str(at): [at] * 5 for at in range(20_000)}
    with Pool(2, keep, (words,)) as pool:
        sum(pool.imap(look_up_kept if IS_CURED else partial(look_up, words), range(800)))


def threads():
    with (ProcessPoolExecutor if IS_CURED else ThreadPoolExecutor)(2) as pool:
        sum(pool.map(count, [2_000_000] * 50))


def records():
    if IS_CURED:
        gc.disable()
    for _ in range(2):
        kept = [{"key": [at], "parts": [[], []]} for at in range(800_000)]
        del kept


def product():
    import numpy

    rows = numpy.random.default_rng(0).random((2500, 2500))
    for _ in range(16):
        rows @ rows


def temporaries():
    import numpy

    rows = numpy.ones(5_000_000)
    out = numpy.empty_like(rows)
    for _ in range(250):
        numpy.add(rows, 1, out=out if IS_CURED else None)


def forest():
    from sklearn.datasets import make_classification
    from sklearn.ensemble import RandomForestClassifier

    rows, labels = make_classification(20_000, 40, random_state=0)
    RandomForestClassifier(70, n_jobs=-1 if IS_CURED else 1, random_state=0).fit(rows, labels)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
