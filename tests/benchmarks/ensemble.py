"""`ReclaEnsemble` beside five probabilistic regressors: CRPS, MAE, coverage and CPU time."""

import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from time import process_time

import numpy as np
from protocol import (
    LEVELS,
    arguments,
    coverage,
    crps,
    for_peers,
    geometric_mean,
    pooled,
    print_table,
    tables,
)
from threadpoolctl import threadpool_limits

from recla_core import ReclaEnsemble


def lightgbm(X, y, new):
    from lightgbm import LGBMRegressor

    options = {"n_estimators": 300, "learning_rate": 0.05, "min_child_samples": 10}
    model = partial(LGBMRegressor, objective="quantile", n_jobs=1, verbose=-1, random_state=0)
    return np.column_stack([model(alpha=a, **options).fit(X, y).predict(new) for a in LEVELS])


def catboost(X, y, new):
    from catboost import CatBoostRegressor

    loss = "MultiQuantile:alpha=" + ",".join(map(str, LEVELS))
    options = {"thread_count": 1, "random_seed": 0, "verbose": 0, "allow_writing_files": False}
    model = CatBoostRegressor(loss_function=loss, iterations=500, learning_rate=0.06, **options)
    return model.fit(X, y).predict(new, thread_count=1)


def ngboost(X, y, new):
    from ngboost import NGBRegressor

    model = NGBRegressor(n_estimators=500, learning_rate=0.03, verbose=False, random_state=0)
    return model.fit(X, y).pred_dist(new).ppf(LEVELS[:, None]).T


def quantile_forest(X, y, new, extra):
    from quantile_forest import ExtraTreesQuantileRegressor, RandomForestQuantileRegressor

    forest = (
        ExtraTreesQuantileRegressor
        if extra
        else partial(RandomForestQuantileRegressor, max_features=0.5)
    )
    model = forest(200, min_samples_leaf=2, max_samples_leaf=None, random_state=0)
    return model.fit(X, y).predict(new, quantiles=LEVELS.tolist())


PEERS = {
    "Quantile extra trees": partial(quantile_forest, extra=True),
    "Quantile random forest": partial(quantile_forest, extra=False),
    "CatBoost": catboost,
    "LightGBM": lightgbm,
    "NGBoost": ngboost,
}
OURS = {
    "Default": {},
    "Fast": {"effort": "fast"},
    "Classifiers only": {"members": ["ordinal_forest", "boosting", "mlp"], "centres": []},
}


def quantiles(name, X, y, new):
    if name in OURS:
        return ReclaEnsemble(**OURS[name]).fit(X, y).predict(new, LEVELS)
    train, test = for_peers(X, new)
    return np.sort(PEERS[name](train, y, test), axis=1)


def measure(run):
    """Return CRPS, MAE, coverage and CPU seconds of `run()`, which gives targets and quantiles."""
    with threadpool_limits(1):
        start = process_time()
        y, predicted = run()
        seconds = process_time() - start
    error = np.abs(y - predicted[:, len(LEVELS) // 2]).mean()
    return crps(y, predicted), error, coverage(y, predicted[:, 0], predicted[:, -1]), seconds


def compare(data):
    import catboost, lightgbm, ngboost, quantile_forest  # noqa: E401, F401, I001  # Not to be timed.

    names, results = [*OURS, *PEERS], []

    def by_table():
        for table, X, y in data:
            runs = (partial(pooled, X, y, partial(quantiles, name)) for name in names)
            result = np.array([measure(run) for run in runs])
            best = names[len(OURS) + result[len(OURS) :, 0].argmin()]
            result[:, :2] /= result[len(OURS) :, :2].min(axis=0)
            results.append(result)
            yield table, best, *result[: len(OURS), 0], *result[:2, 2]

    print_table(["Table", "Best peer", *OURS, "Default's coverage", "Fast's"], by_table())
    scores, errors, covered, seconds = np.transpose(results, (2, 1, 0))
    print_table(
        ["Model", "CRPS", "Worst table", "MAE", "90% coverage", "CPU s"],
        zip(
            names,
            map(geometric_mean, scores),
            scores.max(axis=1),
            map(geometric_mean, errors),
            covered.mean(axis=1),
            seconds.sum(axis=1).round().astype(int),
            strict=True,
        ),
    )
    total = dict(zip(names, seconds.sum(axis=1), strict=True))
    print(f"\nCPU time, default over CatBoost: {total['Default'] / total['CatBoost']:.2f}")
    print(f"CPU time, fast over LightGBM: {total['Fast'] / total['LightGBM']:.2f}")


def whole_table(folder, table, name):
    """Train on 80% of the rows. Run it in a new process, so that the peak memory is its own."""
    [(_, X, y)] = tables(folder, [table])
    train, test = np.split(np.random.RandomState(0).permutation(len(y)), [len(y) * 4 // 5])
    *scores, seconds = measure(
        lambda: (y[test], quantiles(name, X.iloc[train], y[train], X.iloc[test]))
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return table, name, *scores, round(seconds), peak


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument(
        "--whole",
        nargs="+",
        help="instead, run these models on the whole tables",
        choices=[*OURS, *PEERS],
    )
    options = parser.parse_args()
    data = list(tables(options.folder, options.tables))
    if options.whole:
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            jobs = [(options.folder, table, name) for table, *_ in data for name in options.whole]
            header = ["Table", "Model", "CRPS", "MAE", "90% coverage", "CPU s", "Peak MB"]
            print_table(header, (pool.submit(whole_table, *job).result() for job in jobs))
    else:
        compare(data)
