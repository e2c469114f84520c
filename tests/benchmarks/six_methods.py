"""The six methods and the automatic choice, on the four tables of the RECLA papers."""

from itertools import product

import numpy as np
from protocol import arguments, pooled, print_table, tables

from recla_core import ReclaRegressor

METHODS = [*product(["ep", "ew", "km"], ["vni", "ini"]), ("auto", "auto")]


def mae(X, y, model):
    truth, predictions = pooled(X, y, lambda X, y, new: model.fit(X, y).predict(new))
    return f"{np.abs(truth - predictions).mean():#.3g}"


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    names = options.tables or ["housing", "servo", "auto_mpg", "machine"]
    print_table(
        ["Table", "Learner", *(f"{a} + {b}" for a, b in METHODS[:-1]), "auto"],
        (
            [name, learner, *(mae(X, y, ReclaRegressor(learner, *method)) for method in METHODS)]
            for name, X, y in tables(options.folder, names)
            for learner in ["scorecard", "tree", "knn", "lda"]
        ),
    )
