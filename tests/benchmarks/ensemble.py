"""`ReclaEnsemble` beside five probabilistic regressors: CRPS, coverage, tails and totals."""

from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from intervals import tail_figures, total_is_off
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
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from recla_core import ReclaEnsemble

HEAVY_TIE = 0.1
"""A target has heavy ties if this share of the rows have one value."""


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


def peer(name, X, y, new):
    train, test = for_peers(X, new)
    return np.sort(PEERS[name](train, y, test), axis=1)


def best_peer(X, y):
    """Return the least CRPS and the least MAE of any peer."""
    results = [pooled(X, y, partial(peer, name)) for name in PEERS]
    return np.min([(crps(*each), median_error(*each)) for each in results], axis=0)


def median_error(y, quantiles):
    return np.abs(y - quantiles[:, len(LEVELS) // 2]).mean()


def ours(effort, X, y, new):
    """Return the 5%, 95%, 1% and 99% quantiles, the mean, and then the quantiles at LEVELS."""
    predicted = ReclaEnsemble(effort).fit(X, y).predict_distribution(new)
    ends = predicted.quantile([0.05, 0.95, 0.01, 0.99])
    return np.c_[ends, predicted.mean(), predicted.quantile(LEVELS)]


def measure(effort, name, X, y, best):
    start = process_time()
    truth, answers = pooled(X, y, partial(ours, effort))
    below, above = tail_figures([(truth, answers)])
    return {
        "Table": name,
        "CRPS": crps(truth, answers[:, 5:]) / best[0],
        "MAE": median_error(truth, answers[:, 5:]) / best[1],
        "90% coverage": coverage(truth, *answers[:, :2].T),
        "Below 1%": below,
        "Above 99%": above,
        "Means over total": answers[:, 4].sum() / truth.sum(),
        "Total is off": total_is_off(truth, answers[:, 4]),
        "Heavy ties": np.unique(y, return_counts=True)[1].max() > HEAVY_TIE * len(y),
        "CPU s": process_time() - start,
    }


def report(effort, data, best):
    results = pd.DataFrame(measure(effort, name, X, y, best[name]) for name, X, y in data)
    print_table(list(results), results.itertuples(index=False))
    print(
        f"\n{effort}: CRPS {geometric_mean(results['CRPS']):.3f}, "
        f"MAE {geometric_mean(results['MAE']):.3f}, coverage without heavy ties "
        f"{results['90% coverage'][~results['Heavy ties']].mean():.3f}, "
        f"below 1% {results['Below 1%'].mean():.2%}, above 99% {results['Above 99%'].mean():.2%}, "
        f"{results['Total is off'].sum()} totals off, {results['CPU s'].sum():.0f} CPU s"
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--efforts", nargs="+", default=["default", "fast"])
    parser.add_argument(
        "--peer-scores", help="a CSV file of the peers' table, crps and mae, to save running them"
    )
    options = parser.parse_args()
    data = list(tables(options.folder, options.tables))
    ReclaEnsemble("fast").fit(*make_friedman1(100))  # Compiling is not to be timed.
    with threadpool_limits(1):
        if options.peer_scores:
            scores = pd.read_csv(options.peer_scores).dropna(subset="crps")
            best = scores.groupby("table")[["crps", "mae"]].min().T.to_dict("list")
        else:
            best = {name: best_peer(X, y) for name, X, y in data}
        for effort in options.efforts:
            report(effort, data, best)
