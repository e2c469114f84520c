"""What a longer search or a race changes, in test error and in time."""

from time import process_time

import numpy as np
from protocol import arguments, geometric_mean, pooled, print_table, tables

from recla_builtin.searches import IncrementallyImprove, VaryNumberOfIntervals
from recla_core import ReclaRegressor

CHOICES = {
    "default": {},
    "patience 3": {"search__patience": 3},
    "0.1.0's searches": {
        "search": [VaryNumberOfIntervals(2, 2, 3), IncrementallyImprove(2, 3, error="mean")]
    },
    "race": {"evaluator": "race"},
}


def measure(X, y, learner, options):
    model = ReclaRegressor(learner).set_params(**options)
    start = process_time()
    truth, predictions = pooled(X, y, lambda X, y, new: model.fit(X, y).predict(new))
    return np.abs(truth - predictions).mean(), process_time() - start


def rows(data, learners):
    for learner in learners:
        results = {
            choice: np.array([measure(X, y, learner, options) for _, X, y in data])
            for choice, options in CHOICES.items()
        }
        default = results.pop("default")
        yield (
            learner,
            *(
                f"{geometric_mean(each[:, 0] / default[:, 0]):.3f} "
                f"({each[:, 1].sum() / default[:, 1].sum():.2f})"
                for each in results.values()
            ),
        )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--learners", nargs="*", default=["knn", "lda", "tree"])
    options = parser.parse_args()
    print("MAE over the default's, and in brackets CPU time over the default's.")
    data = list(tables(options.folder, options.tables))
    print_table(["Learner", *list(CHOICES)[1:]], rows(data, options.learners))
