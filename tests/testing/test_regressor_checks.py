import numpy as np
import pytest
from sklearn.linear_model import Ridge

from recla_core.testing import check_regressor, run_checks


def test_a_plain_regressor_passes():
    check_regressor(Ridge())


class CentresTheBatch(Ridge):
    def predict(self, X):
        return super().predict(X - X.mean(axis=0))


class TakesLogarithms(Ridge):
    def fit(self, X, y):
        return super().fit(X, np.log(y))


class GivesAColumn(Ridge):
    def predict(self, X):
        return super().predict(X)[:, None]


@pytest.mark.parametrize(
    ("regressor", "rule"),
    [(CentresTheBatch(), "one_row"), (TakesLogarithms(), "signs"), (GivesAColumn(), "ordinary")],
)
def test_a_fault_breaks_its_own_rule_alone(regressor, rule):
    outcomes = run_checks("regressor", regressor)
    assert [each.name for each in outcomes if each.status == "failed"] == [rule]
