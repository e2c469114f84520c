"""Time, peak memory, file size and one row's latency of `ReclaEnsemble` on large tables."""

import argparse
import resource
import tempfile
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import process_time

from protocol import print_table
from sklearn.datasets import make_friedman1

from recla_core import ReclaEnsemble, save

SHAPES = ["10000x20", "100000x20", "1000000x20", "10000x1000"]
N_TEST = 2000


def measure(effort, shape):
    """Run this in a new process, so that the peak memory is its own."""
    n_rows, n_columns = map(int, shape.split("x"))
    X, y = make_friedman1(n_rows + N_TEST, n_columns, noise=1, random_state=0)
    ReclaEnsemble("fast").fit(X[:100, :5], y[:100])  # Compiling is not to be timed.
    start = process_time()
    model = ReclaEnsemble(effort, point="mean").fit(X[N_TEST:], y[N_TEST:])
    seconds = process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    error = float(((model.predict(X[:N_TEST]) - y[:N_TEST]) ** 2).mean() ** 0.5)
    latency = min(timeit.repeat(lambda: model.predict(X[:1]), timer=process_time, number=1))
    with tempfile.TemporaryDirectory() as folder:
        save(model, path := Path(folder, "model.recla"))
        size = path.stat().st_size / 2**20
    costs = round(seconds), peak, f"{size:.1f}", f"{1000 * latency:.0f}"
    return effort, f"{n_rows:,}", f"{n_columns:,}", *costs, error


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--efforts", nargs="+", default=["default", "fast"])
    parser.add_argument("--shapes", nargs="+", default=SHAPES, help="each as ROWSxCOLUMNS")
    options = parser.parse_args()
    header = ["Effort", "Rows", "Columns", "Fit, CPU s", "Peak MB", "File MB", "One row, ms"]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        jobs = [(effort, shape) for effort in options.efforts for shape in options.shapes]
        print_table([*header, "RMSE"], (pool.submit(measure, *job).result() for job in jobs))
