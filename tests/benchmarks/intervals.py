"""Coverage and width of 90% intervals beside MAPIE's, the totals of the means, and the tails."""

from time import process_time

import numpy as np
from mapie.regression import CrossConformalRegressor
from protocol import arguments, coverage, for_peers, geometric_mean, pooled, print_table, tables
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from recla_core import ReclaRegressor

QUICK = ["scorecard", "tree", "knn", "lda", "linear", "naive_bayes"]
MATCHING_REGRESSOR = {
    "scorecard": LinearRegression(),
    "tree": DecisionTreeRegressor(random_state=0),
    "knn": make_pipeline(StandardScaler(), KNeighborsRegressor()),
    "lda": LinearRegression(),
    "linear": LinearRegression(),
    "naive_bayes": LinearRegression(),
    "logistic": LinearRegression(),
    "forest": RandomForestRegressor(max_features=0.5, random_state=0),
    "ordinal_forest": ExtraTreesRegressor(random_state=0),
    "boosting": HistGradientBoostingRegressor(random_state=0),
    "mlp": TransformedTargetRegressor(
        make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=(128, 64), random_state=0)),
        transformer=StandardScaler(),
    ),
}


def ours(learner):
    def fit_predict(X, y, new):
        predicted = ReclaRegressor(learner).fit(X, y).predict_distribution(new)
        return np.c_[predicted.quantile([0.05, 0.95, 0.01, 0.99]), predicted.mean()]

    return fit_predict


def mapie(learner):
    def fit_predict(X, y, new):
        train, test = for_peers(X, new)
        folds = KFold(5, shuffle=True, random_state=0)
        model = CrossConformalRegressor(MATCHING_REGRESSOR[learner], 0.9, cv=folds)
        return model.fit_conformalize(train, y).predict_interval(test)[1][:, :, 0]

    return fit_predict


def interval_figures(results):
    """Return each table's coverage, and its mean width."""
    return np.array([(coverage(y, *a[:, :2].T), np.diff(a[:, :2]).mean()) for y, a in results]).T


def tail_figures(results):
    """Return the mean shares of rows below the 1% quantile and above the 99% one."""
    return np.mean([[np.mean(y < a[:, 2]), np.mean(y > a[:, 3])] for y, a in results], axis=0)


def total_is_off(y, means):
    """Say whether the means miss the total by over 3%, and by over two standard errors too."""
    misses = means - y
    return abs(misses.sum()) > max(0.03 * abs(y.sum()), 2 * misses.std() * np.sqrt(len(y)))


def training_mean_miss(X, y):
    """Return the share by which the training rows' own mean misses the held-out total."""
    truth, means = pooled(X, y, lambda X, y, new: np.full(len(new), y.mean()))
    return means.sum() / truth.sum() - 1


def rows(data, learners):
    names = [name for name, _, _ in data]
    for learner in learners:
        start = process_time()
        results = [pooled(X, y, ours(learner)) for _, X, y in data]
        seconds = round(process_time() - start)
        covered, widths = interval_figures(results)
        peer_covered, peer_widths = interval_figures(
            pooled(X, y, mapie(learner)) for _, X, y in data
        )
        off = [
            f"{name} {answers[:, 4].sum() / y.sum() - 1:+.1%} ({training_mean_miss(*table):+.1%})"
            for (name, *table), (y, answers) in zip(data, results, strict=True)
            if total_is_off(y, answers[:, 4])
        ]
        yield (
            f"`{learner}`",
            covered.mean(),
            f"{covered.min():.3f} ({names[covered.argmin()]})",
            peer_covered.mean(),
            geometric_mean(widths / peer_widths),
            *(f"{share:.1%}" for share in tail_figures(results)),
            ", ".join(off) or "none",
            seconds,
        )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--learners", nargs="*", default=QUICK, choices=MATCHING_REGRESSOR)
    options = parser.parse_args()
    header = ["Learner", "Mean coverage", "Lowest", "MAPIE's mean", "Width over MAPIE's"]
    header += ["Below 1%", "Above 99%", "Totals that miss", "CPU s"]
    print_table(header, rows(list(tables(options.folder, options.tables)), options.learners))
