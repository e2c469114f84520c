"""RECLA beside the same jobs done by hand in scikit-learn, on one core."""

import warnings
from functools import partial
from time import process_time

import numpy as np
from protocol import print_table
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.datasets import make_friedman1
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from recla_core import ReclaRegressor, discretize, get
from recla_core.data.dataset import check_dataset
from recla_core.fitting.folds import make_folds

COUNTS = list(range(2, 21, 2))
STRATEGIES = {"ep": "quantile", "ew": "uniform", "km": "kmeans"}
TREE = DecisionTreeClassifier(random_state=0)
SEARCHES = [
    ("`knn`", "knn", make_pipeline(StandardScaler(), KNeighborsClassifier()), "cv"),
    ("`linear`", "linear", RidgeClassifier(alpha=1e-8), "cv"),
    ("`lda`", "lda", LinearDiscriminantAnalysis(), "cv"),
    ("scikit-learn's tree", TREE, TREE, "race"),
]


def binner(n_bins, strategy):
    return KBinsDiscretizer(n_bins, encode="ordinal", strategy=strategy, subsample=None)


class ByHand(RegressorMixin, BaseEstimator):
    """Bin the target, classify, and predict the class's median."""

    def __init__(self, classifier, n_bins=2, strategy="quantile"):
        self.classifier, self.n_bins, self.strategy = classifier, n_bins, strategy

    def fit(self, X, y):
        bins = binner(self.n_bins, self.strategy).fit_transform(y[:, None]).ravel()
        classes, labels = np.unique(bins, return_inverse=True)
        self.medians_ = np.array([np.median(y[labels == each]) for each in range(len(classes))])
        self.model_ = clone(self.classifier).fit(X, labels)
        return self

    def predict(self, X):
        return self.medians_[self.model_.predict(X)]


def seconds(*jobs, budget=4.0):
    """Return each job's least CPU time, taking turns for about `budget` seconds."""
    best, start = [np.inf] * len(jobs), process_time()
    while process_time() - start < budget:
        for index, job in enumerate(jobs):
            began = process_time()
            job()
            best[index] = min(best[index], process_time() - began)
    return best


def row(job, ours, theirs):
    a, b = seconds(ours, theirs)
    return job, f"{a * 1000:,.1f}", f"{b * 1000:,.1f}", f"{b / a:.3g}x"


def searches():
    for name, learner, classifier, evaluator in SEARCHES:
        for n_rows in (500, 10_000):
            X, y = make_friedman1(n_rows, noise=1.0, random_state=0)
            grid = {"n_bins": COUNTS, "strategy": list(STRATEGIES.values())}
            folds = make_folds(evaluator, check_dataset(X, y), seed=0)
            peer = GridSearchCV(
                ByHand(classifier), grid, cv=folds, scoring="neg_mean_absolute_error"
            )
            model = ReclaRegressor(learner, evaluator=evaluator, n_intervals=COUNTS)
            job = f"Search with {name}, `{evaluator}`, {n_rows:,} rows"
            yield row(job, partial(model.fit, X, y), partial(peer.fit, X, y))


def cutting():
    generator = np.random.default_rng(0)
    for shape in ("normal", "lognormal"):
        y = getattr(generator, shape)(size=1_000_000)
        for splitter, strategy in STRATEGIES.items():
            yield row(
                f"`{splitter}`: cut and assign 1,000,000 {shape} values, 10 intervals",
                lambda y=y, splitter=splitter: discretize(y, splitter, 10).assign(y),
                partial(binner(10, strategy).fit_transform, y[:, None]),
            )


def predicting():
    X, y = make_friedman1(110_000, noise=1.0, random_state=0)
    learners = {name: get("learner", name) for name in ("tree", "lda", "linear")}
    for name, learner in {**learners, "scikit-learn's tree": TREE}.items():
        model = ReclaRegressor(learner, "ep", n_intervals=10).fit(X[:10_000], y[:10_000])
        yield row(
            f"`predict` 100,000 rows with {name}, against its bare `predict_proba`",
            partial(model.predict, X[10_000:]),
            partial(model.learner_.predict_proba, X[10_000:]),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        jobs = (each for part in (cutting, predicting, searches) for each in part())
        print_table(["Job", "RECLA, ms", "By hand, ms", "Speed-up"], jobs)
