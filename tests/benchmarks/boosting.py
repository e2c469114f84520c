"""The boosted regressors on TabArena's tables, averaged over five folds as in the ensemble."""

from time import process_time

import numpy as np
import pandas as pd
from leaderboard import REFERENCE
from protocol import arguments, for_peers, geometric_mean, print_table, tables
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from recla_core import get

SETTINGS = [("boosted_trees", {}), ("boosted_trees", {"effort": 0.25}), ("histogram_boosting", {})]


def error(model, X, y):
    n_test = -(-len(y) // 3)
    (train, test), truth, y = for_peers(X[n_test:], X[:n_test]), y[:n_test], y[n_test:]
    answers = [
        model.set_params(random_state=seed).fit(train[rows], y[rows]).predict(test)
        for seed, (rows, _) in enumerate(KFold(5, shuffle=True, random_state=0).split(y))
    ]
    return np.sqrt(np.mean((np.mean(answers, axis=0) - truth) ** 2))


def rows(data, reference):
    get("regressor", "boosted_trees").fit(np.eye(3), [0, 1, 2])  # Compiling is not to be timed.
    for name, options in SETTINGS:
        model, start = get("regressor", name).set_params(**options), process_time()
        ratios = [error(model, X, y) / reference[table] for table, X, y in data]
        yield name, options, geometric_mean(ratios), max(ratios), process_time() - start


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("scores", help="a CSV file of the published table, method and rmse")
    options = parser.parse_args()
    published = pd.read_csv(options.scores).pivot(index="table", columns="method", values="rmse")
    header = ["Regressor", "Options", "RMSE over CatBoost's", "Worst", "Seconds"]
    with threadpool_limits(1):
        print_table(
            header, rows(list(tables(options.folder, options.tables)), published[REFERENCE])
        )
