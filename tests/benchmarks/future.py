"""90% intervals for later dates, beside LightGBM with a split-conformal margin.

Each table has a column `date` and is sorted by it. The first 80% of its rows train.
"""

from time import process_time

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from protocol import arguments, coverage, geometric_mean, print_table, tables
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from recla_core import ReclaEnsemble, ReclaRegressor

MODELS = {"Default regressor": ReclaRegressor(), "Fast ensemble": ReclaEnsemble("fast")}


def interval_score(y, low, high):
    return np.mean(high - low + 20 * np.maximum(low - y, 0) + 20 * np.maximum(y - high, 0))


def peer(X, y, n_train):
    days = X["date"].dt
    X = X.assign(m=days.month, wd=days.day_of_week, date=(X["date"] - X["date"].iloc[0]).dt.days)
    X = X.astype({name: "category" for name in X if not pd.api.types.is_numeric_dtype(X[name])})
    model, n_fit = LGBMRegressor(verbose=-1, n_jobs=1), int(0.8 * n_train)
    misses = model.fit(X[:n_fit], y[:n_fit]).predict(X[n_fit:n_train]) - y[n_fit:n_train]
    margin = np.quantile(np.abs(misses), 0.9)
    points = model.fit(X[:n_train], y[:n_train]).predict(X[n_train:])
    return points - margin, points + margin


def made_up():
    """Yield two tables with no drift, one whose level wanders and one that grows."""
    for seed, name in enumerate(["steady", "steady too", "wandering", "growing"]):
        draw, n_rows = np.random.default_rng(seed), 1500
        X = pd.DataFrame(draw.normal(size=(n_rows, 3)), columns=list("abc"))
        y = 20 + 3 * X["a"] + 2 * X["b"].abs() + draw.normal(size=n_rows) * (1 + (X["c"] > 0))
        y += (name == "wandering") * draw.normal(0, 0.15, n_rows).cumsum()
        y *= np.exp((name == "growing") * np.linspace(0, 0.6, n_rows))
        yield name, X.assign(date=pd.date_range("2015", periods=n_rows)), y.to_numpy()


def measure(model, X, y, train, n_train):
    """Return the coverage, the interval score and the fit's CPU time."""
    start = process_time()
    model = model.fit(X.iloc[train], y[train])
    seconds, ends = process_time() - start, model.predict_interval(X[n_train:]).T
    return np.array([coverage(y[n_train:], *ends), interval_score(y[n_train:], *ends), seconds])


def rows(data, model):
    results = []
    for name, X, y in data:
        X, n_train = X.assign(date=pd.to_datetime(X["date"])), int(0.8 * len(y))
        theirs, train = interval_score(y[n_train:], *peer(X, y, n_train)), np.arange(n_train)
        plain, timed, shuffled = (
            measure(clone(model).set_params(time=time), X, y, order, n_train) / [1, theirs, 1]
            for time, order in [(None, train), ("auto", train), ("auto", shuffle(train))]
        )
        results.append([*timed[:2], *shuffled[:2], *plain[:2], timed[2] / plain[2]])
        yield name, *results[-1]
    means = [np.mean, geometric_mean] * 3 + [geometric_mean]
    yield "Mean", *(mean(each) for mean, each in zip(means, np.transpose(results), strict=True))


def shuffle(positions):
    return np.random.default_rng(0).permutation(positions)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--made-up", action="store_true", help="use made-up tables instead")
    options = parser.parse_args()
    data = list(made_up() if options.made_up else tables(options.folder, options.tables))
    kinds = [
        f"{what}{how}"
        for how in ("", ", shuffled", ", time=None")
        for what in ("Coverage", "Score")
    ]
    with threadpool_limits(1):
        for title, model in MODELS.items():
            clone(model).fit(np.eye(30), np.arange(30))  # Compiling is not to be timed.
            print_table([title, *kinds, "Fit time over time=None's"], rows(data, model))
