"""Coverage of 90% intervals with extensions that could overfit the rows that calibrate.

It needs recla-optimal and recla-optuna.
"""

from itertools import product

import numpy as np
from protocol import arguments, coverage, pooled, print_table, tables

from recla_core import ReclaRegressor

# The first is the control: it reads no features and tries few candidates.
METHODS = [("ep", "vni"), ("supervised", "auto"), ("ep", "optuna"), ("supervised", "optuna")]


def covered(model, X, y):
    held_out, ends = pooled(X, y, lambda X, y, new: model.fit(X, y).predict_interval(new))
    return coverage(held_out, *ends.T)


def rows(data, learners):
    for learner, method in product(learners, METHODS):
        shares = np.array([covered(ReclaRegressor(learner, *method), X, y) for _, X, y in data])
        extremes = [f"{shares[i]:.3f} ({data[i][0]})" for i in (shares.argmin(), shares.argmax())]
        yield *(f"`{name}`" for name in (learner, *method)), shares.mean(), *extremes


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--learners", nargs="*", default=["tree", "knn"])
    options = parser.parse_args()
    header = ["Learner", "Splitter", "Search", "Mean coverage", "Lowest", "Highest"]
    print_table(header, rows(list(tables(options.folder, options.tables)), options.learners))
