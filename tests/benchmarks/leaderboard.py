"""`ReclaEnsemble` on TabArena's regression tables, beside the published RMSE of other methods.

Each table's rows are in the order of TabArena's first split, whose first third is the test.
"""

import subprocess
import sys
from time import process_time

import numpy as np
import pandas as pd
from protocol import arguments, geometric_mean, print_table, tables
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from recla_core import ReclaEnsemble

REFERENCE = "CAT (default)"


def run(effort, folder, names):
    """Return each table's RMSE of the predicted mean, and the CPU seconds of them all."""
    model, errors = ReclaEnsemble(effort), {}
    if "point" in model.get_params():  # Release 0.1.0 has no such parameter.
        model.set_params(point="mean")
    model.fit(*make_friedman1(100))  # Compiling is not to be timed.
    data, start = list(tables(folder, names)), process_time()
    with threadpool_limits(1):
        for name, X, y in data:
            n_test = -(-len(y) // 3)
            predicted = model.fit(X[n_test:], y[n_test:]).predict_distribution(X[:n_test])
            errors[name] = np.sqrt(np.mean((predicted.mean() - y[:n_test]) ** 2))
    return pd.Series(errors), process_time() - start


def report(effort, errors, seconds, published):
    """Print the ratios to the reference, and the methods whose geometric mean is lower."""
    ratios = errors / published[REFERENCE][errors.index]
    others = published.loc[errors.index].dropna(axis=1)
    others = others.div(others[REFERENCE], axis=0).apply(geometric_mean).sort_values()
    ahead = others[others < geometric_mean(ratios)]
    print_table(["Table", "RMSE over CatBoost's"], ratios.items())
    print_table(["Method ahead", "RMSE over CatBoost's"], ahead.items())
    print(
        f"\n{effort}: geometric mean {geometric_mean(ratios):.3f}, median {ratios.median():.3f}, "
        f"worst {ratios.max():.3f}, place {len(ahead) + 1} of {len(others) + 1}, "
        f"{seconds:.1f} CPU s"
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("scores", help="a CSV file of the published table, method and rmse")
    parser.add_argument("--efforts", nargs="+", default=["default", "fast"])
    parser.add_argument("--old-python", help="the python of an environment with release 0.1.0")
    options = parser.parse_args()
    published = pd.read_csv(options.scores).pivot(index="table", columns="method", values="rmse")
    for effort in options.efforts:
        report(effort, *run(effort, options.folder, options.tables), published)
    if options.old_python:
        print("\nRelease 0.1.0:", flush=True)
        # With -E, so that PYTHONPATH can't hide the release.
        command = [options.old_python, "-E", sys.argv[0], str(options.folder), options.scores]
        command += ["--efforts", *options.efforts, "--tables", *(options.tables or [])]
        subprocess.run(command, check=True)
