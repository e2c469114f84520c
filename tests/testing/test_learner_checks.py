import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from recla_core import TreeNodes, available, get
from recla_core.testing import check_learner, run_checks


class Centroids(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.centres_ = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
        self.scale_ = X.std() or 1
        return self

    def predict_proba(self, X):
        nearness = 1 / (1 + (((X[:, None] - self.centres_) / self.scale_) ** 2).sum(axis=2)) ** 4
        return nearness / nearness.sum(axis=1, keepdims=True)


class Unnormalised(Centroids):
    def predict_proba(self, X):
        return 2 * super().predict_proba(X)


class Interpolates(Centroids):
    def fit(self, X, y):
        np.linalg.inv(np.linalg.norm(X[:, None] - X, axis=2))
        return super().fit(X, y)


class DividesByEachSpread(Centroids):
    def fit(self, X, y):
        super().fit(X, y).scale_ = X.std(axis=0)
        return self


class Underflows(Centroids):
    def fit(self, X, y):
        super().fit(X, y).scale_ = X.std().round(6)
        return self


class ChokesOnWeights(Centroids):
    def fit(self, X, y, sample_weight=None):
        return super().fit(X * (sample_weight or 1), y)


class SortsLabelsAsText(Centroids):
    def fit(self, X, y):
        return super().fit(X, y.astype(str))


class CentresEachBatch(Centroids):
    def predict_proba(self, X):
        return super().predict_proba(X - X.mean(axis=0))


class KeepsAClosure(Centroids):
    def fit(self, X, y):
        self.undo_ = lambda rows: rows
        return super().fit(X, y)


class PreparesOnce(Centroids):
    def prepare(self, X_train, X_test):
        def answer(labels):
            if not hasattr(self, "centres_"):
                self.fit(X_train, labels)
            return self.predict_proba(X_test)

        return answer


class PreparesOtherwise(Centroids):
    def prepare(self, X_train, X_test):
        return lambda labels: Centroids().fit(X_train, labels).predict_proba(X_test + 1)


class HasABrokenTree(Centroids):
    def rules(self):
        root = np.zeros(1, dtype=int)
        return TreeNodes(root + 5, root + 6, root, root, np.ones((1, 3)), root)


class Unseeded(Centroids):
    def fit(self, X, y):
        return super().fit(X + np.random.default_rng().normal(size=X.shape), y)


class WithOption(Centroids):
    def __init__(self, option=None):
        self.option = option


class ScalesInPlace(Centroids):
    def fit(self, X, y, sample_weight=None):
        X /= 2
        return super().fit(X, y)


SOUND = [Centroids(), RidgeClassifier(), make_pipeline(StandardScaler(), LogisticRegression())]


@pytest.mark.parametrize("learner", SOUND)
def test_a_sound_learner_passes(learner):
    check_learner(learner)


@pytest.mark.parametrize("name", available("learner"))
def test_an_installed_learner_passes(name):
    learner = get("learner", name)
    if "n_estimators" in learner.get_params():
        learner.set_params(n_estimators=10)
    check_learner(learner)


WRONG = [
    (Unnormalised(), "ordinary", "don't sum to 1"),
    (Interpolates(), "ties", "Singular matrix"),
    (DividesByEachSpread(), "constant", "7, 7]"),
    (KNeighborsClassifier(10), "few_rows", "n_samples_fit = 6"),
    (Underflows(), "scales", "e-12"),
    (ChokesOnWeights(), "weights", "sample_weight = [5, 6,"),
    (SortsLabelsAsText(), "order", "sorted as text"),
    (CentresEachBatch(), "one_row", "on its own"),
    (KeepsAClosure(), "fitted_copy", "can't be pickled"),
    (PreparesOnce(), "prepare", "shape (20, 3), not (20, 2)"),
    (PreparesOtherwise(), "prepare", "from fit"),
    (HasABrokenTree(), "rules", "out of range"),
    (Unseeded(), "determinism", "on another run"),
    (WithOption(lambda: None), "pickling", "can't be pickled"),
    (ScalesInPlace(), "mutation", "It changed X"),
]


@pytest.mark.parametrize(("learner", "rule", "words"), WRONG)
def test_a_wrong_learner_breaks_its_rule(learner, rule, words):
    outcome = next(each for each in run_checks("learner", learner) if each.name == rule)
    assert outcome.status == "failed"
    assert words in str(outcome)


def test_every_rule_has_a_wrong_learner():
    assert {each.name for each in run_checks("learner", "lda")} == {rule for _, rule, _ in WRONG}


class ReadsTheTarget(DecisionTreeClassifier):
    def fit(self, X, y, target, cuts):
        assert (np.searchsorted(cuts, target) == y).all() and len(np.unique(target)) > y.max() + 1
        return super().fit(X, y)

    def prepare(self, X_train, X_test):
        return lambda y, target, cuts: self.fit(X_train, y, target, cuts).predict_proba(X_test)


def test_a_learner_gets_a_target_and_cuts_that_agree_with_its_labels():
    outcomes = run_checks("learner", ReadsTheTarget(), skip=["fitted_copy", "pickling"])
    assert [str(each) for each in outcomes if each.status == "failed"] == []
