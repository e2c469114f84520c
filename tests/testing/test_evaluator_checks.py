import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from recla_core import available
from recla_core.testing import check_evaluator, run_checks


class Alternate:
    def split(self, X, y, groups):
        rows = self.rows(X, y, groups)
        yield rows[::2], rows[1::2]

    def rows(self, X, y, groups):
        return np.arange(len(y))

    def get_n_splits(self, X, y, groups):
        return 1


class Leaky(Alternate):
    def split(self, X, y, groups):
        yield np.arange(len(y)), np.arange(10)


class Masks(Alternate):
    def split(self, X, y, groups):
        yield y < 5, y >= 5


class NeedsASpread(Alternate):
    def rows(self, X, y, groups):
        return np.flatnonzero(X[:, 0] > 5)[2:]


class Overflows(Alternate):
    def rows(self, X, y, groups):
        return np.flatnonzero(np.abs(X[:, 0]) < 1e6)


class ChokesOnGroups(Alternate):
    def rows(self, X, y, groups):
        return groups if groups else np.arange(len(y))


class Miscounts(Alternate):
    def get_n_splits(self, X, y, groups):
        return 5


class DropsEquals(Alternate):
    def is_beaten(self, losses, best_losses):
        return losses.mean() >= best_losses.mean()


class AnswersForEachRow(Alternate):
    def is_beaten(self, losses, best_losses):
        return losses > best_losses


class Unseeded(Alternate):
    def rows(self, X, y, groups):
        return np.random.default_rng().permutation(len(y))


class HoldsALambda(Alternate):
    def __init__(self):
        self.rows = lambda X, y, groups: np.arange(len(y))


class SortsY(Alternate):
    def rows(self, X, y, groups):
        y.sort()
        return np.arange(len(y))


SOUND = [Alternate(), KFold(5), GroupKFold(3), StratifiedKFold(5, shuffle=True)]


@pytest.mark.parametrize("evaluator", [*available("evaluator"), *SOUND])
def test_a_sound_evaluator_passes(evaluator):
    check_evaluator(evaluator)


WRONG = [
    (Leaky(), "ordinary", "the same row on both sides"),
    (Masks(), "ordinary", "must hold positions"),
    (NeedsASpread(), "ties", "must hold positions"),
    (NeedsASpread(), "constant", "y = [7, 7,"),
    (KFold(20), "few_rows", "n_samples=12"),
    (Overflows(), "scales", "e+1"),
    (ChokesOnGroups(), "groups", "groups = [0, 1, ..."),
    (Miscounts(), "count", "get_n_splits gave 5, but split made 1"),
    (DropsEquals(), "is_beaten", "no loss is higher"),
    (AnswersForEachRow(), "is_beaten", "not True or False"),
    (Unseeded(), "determinism", "on another run"),
    (HoldsALambda(), "pickling", "can't be pickled"),
    (SortsY(), "mutation", "It changed y"),
]


@pytest.mark.parametrize(("evaluator", "rule", "words"), WRONG)
def test_a_wrong_evaluator_breaks_its_rule(evaluator, rule, words):
    outcome = next(each for each in run_checks("evaluator", evaluator) if each.name == rule)
    assert outcome.status == "failed"
    assert words in str(outcome)


def test_every_rule_has_a_wrong_evaluator():
    assert {each.name for each in run_checks("evaluator", "cv")} == {rule for _, rule, _ in WRONG}


def test_splitting_groups_is_noted_but_allowed():
    outcome = next(each for each in run_checks("evaluator", KFold(5)) if each.name == "groups")
    assert outcome.status == "skipped"
    assert "a fit with groups will refuse it" in outcome.detail
