"""The learner `tree`: its MAE and CPU time on the tables, and its time on long ones."""

import json
import subprocess
import sys
from time import process_time

import numpy as np
from protocol import arguments, geometric_mean, pooled, print_table, tables
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from recla_core import ReclaRegressor


def fit_predict(X, y, new):
    return ReclaRegressor("tree").fit(X, y).predict(new)


def measure(folder, names, sizes):
    """Yield each table's name, MAE and seconds."""
    X, y = make_friedman1(100)
    fit_predict(X, y, X)  # Compiling is not to be timed.
    for name, X, y in tables(folder, names):
        start = process_time()
        truth, predicted = pooled(X, y, fit_predict)
        yield name, np.abs(truth - predicted).mean(), process_time() - start
    for n_rows in sizes:
        X, y = make_friedman1(n_rows + 5000, 20, noise=1.0, random_state=0)
        start = process_time()
        predicted = fit_predict(X[:n_rows], y[:n_rows], X[n_rows:])
        yield f"{n_rows:,} by 20", np.abs(y[n_rows:] - predicted).mean(), process_time() - start


def compared(new, old, n_tables):
    for (name, error, seconds), (_, old_error, old_seconds) in zip(new, old, strict=True):
        yield name, error / old_error, seconds, old_seconds, old_seconds / seconds
    (errors, times), (old_errors, old_times) = (
        np.array([row[1:] for row in each[:n_tables]]).reshape(-1, 2).T for each in (new, old)
    )
    seconds, old_seconds = times.sum(), old_times.sum()
    yield (
        "The tables",
        geometric_mean(errors / old_errors),
        seconds,
        old_seconds,
        old_seconds / seconds,
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--rows", nargs="*", type=int, default=[10_000, 100_000])
    parser.add_argument("--old-python", help="the python of an environment with release 0.1.0")
    parser.add_argument("--json", action="store_true", help="print this release's figures as JSON")
    options = parser.parse_args()
    with threadpool_limits(1):
        new = list(measure(options.folder, options.tables, options.rows))
    if options.json:
        print(json.dumps(new))
    elif options.old_python:
        # With -E, so that PYTHONPATH can't hide the release.
        old = json.loads(subprocess.check_output([options.old_python, "-E", *sys.argv, "--json"]))
        header = ["Table", "MAE over 0.1.0's", "Seconds", "0.1.0's seconds", "Speed-up"]
        print_table(header, compared(new, old, len(new) - len(options.rows)))
    else:
        print_table(["Table", "MAE", "Seconds"], new)
