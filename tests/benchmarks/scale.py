"""Time and peak memory as the rows, columns, intervals, categories and trials grow.

Each case runs in a process of its own, on one core. Times are CPU seconds.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import process_time

import numpy as np
import polars as pl
from protocol import print_table
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from recla_core import ReclaRegressor

IMPORT = """
import sys, time
import sklearn.base, sklearn.impute, sklearn.pipeline
start = time.process_time()
from recla_core import ReclaRegressor
print(time.process_time() - start, "recla_builtin" in sys.modules)
"""


def timed(job, *arguments, **keywords):
    start = process_time()
    job(*arguments, **keywords)
    return process_time() - start


def measure(learner, n_rows, n_columns=20, n_categories=0, **options):
    X, y = make_friedman1(n_rows, n_columns, noise=1.0, random_state=0)
    if n_categories:
        codes = np.random.default_rng(0).integers(n_categories, size=n_rows)
        X = pl.DataFrame(X).with_columns(text="street " + pl.Series(codes).cast(pl.String))
        y += 3 * np.sin(codes)
    ReclaRegressor(learner, n_intervals=3).fit(X[:100], y[:100])  # Compiling is not to be timed.
    model = ReclaRegressor(learner, **options)
    with threadpool_limits(1):
        seconds = [
            timed(model.fit, X, y),
            timed(model.predict, X),
            timed(model.predict, X, quantiles=[0.05, 0.5, 0.95]),
        ]
        one_row = min(timed(model.predict, X[:1]) for _ in range(50))
    with open("/proc/self/status") as status:
        peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    return len(model.trials_), *(f"{s:.3g}" for s in seconds), f"{one_row * 1e3:.2f}", peak // 1024


def cases(sizes):
    for n_rows in sizes:
        yield f"{n_rows:,} rows", {"n_rows": n_rows}
    yield "10,000 rows, 1,000 columns", {"n_rows": 10_000, "n_columns": 1000}
    yield "100,000 rows, 256 intervals", {"n_rows": 100_000, "n_intervals": 256}
    yield "100,000 rows, text of 10,000 values", {"n_rows": 100_000, "n_categories": 10_000}


def rows(learners, sizes):
    jobs = [(name, learner, each) for learner in learners for name, each in cases(sizes)]
    for counts in ([20], list(range(2, 41))):
        jobs.append(("100,000 rows, fixed counts", "lda", {"n_rows": 10**5, "n_intervals": counts}))
    for name, learner, options in jobs:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            yield f"`{learner}`", name, *fresh.submit(measure, learner, **options).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", nargs="*", default=["scorecard", "lda", "tree"])
    parser.add_argument("--rows", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    options = parser.parse_args()
    runs = [subprocess.check_output([sys.executable, "-c", IMPORT]).split() for _ in range(3)]
    added = min(float(seconds) for seconds, _ in runs)
    print(f"Importing adds {added * 1e3:.0f} ms. A plugin is loaded: {runs[0][1].decode()}.")
    header = ["Learner", "Table", "Trials", "Fit, s", "Predict, s", "Quantiles, s"]
    print_table([*header, "One row, ms", "Peak MB"], rows(options.learners, options.rows))
