"""Every splitter with every search, beside the automatic choice and a regression tree.

It needs recla-optimal and recla-optuna.
"""

import attrs
import numpy as np
import polars as pl
from protocol import arguments, tables
from sklearn.tree import DecisionTreeRegressor

from recla_core import ReclaRegressor, compare

SPLITTERS = ["ep", "ew", "km", "optimal", "supervised"]
SEARCHES = ["vni", "ini", "optuna"]
# Holm's correction for all 136 pairs leaves little power, so each question gets its own tests.
QUESTIONS = {
    "The splitters": [f"{splitter} + vni" for splitter in SPLITTERS],
    "The searches": [f"ep + {search}" for search in SEARCHES],
    "Moving the cuts": ["ep + optuna", "ep + optuna, one move"],
}


def sample(X, y, n_rows):
    rows = np.sort(np.random.RandomState(0).permutation(len(y))[:n_rows])
    return X.iloc[rows], y[rows]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--learner", default="tree")
    parser.add_argument("--rows", type=int, default=1000, help="the most to take from a table")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--csv", help="where to write each fold's error")
    parser.add_argument("--plot", help="where to draw the ranks")
    options = parser.parse_args()
    whole = tables(options.folder, options.tables)
    data = {name: sample(X, y, options.rows) for name, X, y in whole}
    comparison = compare(
        data,
        {
            "auto": ReclaRegressor(options.learner),
            "regression tree": DecisionTreeRegressor(min_samples_leaf=5),
        },
        splitters=SPLITTERS,
        searches=SEARCHES,
        learners=[options.learner],
        n_jobs=options.jobs,
        verbose=True,
    )
    print(f"# All methods\n\n{comparison}")
    unmoved = ReclaRegressor(options.learner, "ep", "optuna").set_params(search__n_trials=1)
    control = compare(data, {"ep + optuna, one move": unmoved}, n_jobs=options.jobs)
    for title, methods in QUESTIONS.items():
        folds = pl.concat([comparison.folds, control.folds]).filter(pl.col("method").is_in(methods))
        print(f"# {title}\n\n{attrs.evolve(comparison, folds=folds)}")
    if options.csv:
        comparison.to_csv(options.csv)
    if options.plot:
        comparison.plot().figure_.savefig(options.plot, dpi=100)
