"""Coverage and width of 90% intervals, beside MAPIE's cross-conformal ones."""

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

MATCHING_REGRESSOR = {
    "knn": make_pipeline(StandardScaler(), KNeighborsRegressor()),
    "lda": LinearRegression(),
    "linear": LinearRegression(),
    "naive_bayes": LinearRegression(),
    "tree": DecisionTreeRegressor(random_state=0),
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
    return lambda X, y, new: ReclaRegressor(learner).fit(X, y).predict_interval(new)


def mapie(learner):
    def fit_predict(X, y, new):
        train, test = for_peers(X, new)
        folds = KFold(5, shuffle=True, random_state=0)
        model = CrossConformalRegressor(MATCHING_REGRESSOR[learner], 0.9, cv=folds)
        return model.fit_conformalize(train, y).predict_interval(test)[1][:, :, 0]

    return fit_predict


def measure(data, fit_predict):
    """Return each table's coverage, and its mean width."""
    results = [pooled(X, y, fit_predict) for _, X, y in data]
    return np.array([(coverage(y, *ends.T), np.diff(ends).mean()) for y, ends in results]).T


def rows(data, learners):
    for learner in learners:
        start = process_time()
        covered, widths = measure(data, ours(learner))
        seconds = round(process_time() - start)
        peer_covered, peer_widths = measure(data, mapie(learner))
        lowest = f"{covered.min():.3f} ({data[covered.argmin()][0]})"
        ratio = geometric_mean(widths / peer_widths)
        yield f"`{learner}`", covered.mean(), lowest, peer_covered.mean(), ratio, seconds


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--learners", nargs="*", default=list(MATCHING_REGRESSOR))
    options = parser.parse_args()
    header = ["Learner", "Mean coverage", "Lowest", "MAPIE's mean", "Width over MAPIE's", "CPU s"]
    print_table(header, rows(list(tables(options.folder, options.tables)), options.learners))
