"""One package from outside supplies each part of the ensemble by name."""

import sys

import pytest
from sklearn.model_selection import GridSearchCV

from recla_core import ReclaEnsemble, ReclaRegressor, compare

PACKAGE = """
import numpy as np
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from recla_core import hookimpl

USED = set()

class Line(Ridge):
    def fit(self, X, y):
        globals()["USED"].add("regressor")
        return super().fit(X, y)

class Bayes(GaussianNB):
    def fit(self, X, y):
        globals()["USED"].add("member")
        return super().fit(X, y)

def eighths(y, n_intervals):
    globals()["USED"].add("splitter")
    return np.quantile(y, np.arange(1, min(8, n_intervals)) / 8)

@hookimpl
def recla_regressors():
    return {"line": Line()}

@hookimpl
def recla_learners():
    return {"bayes": Bayes()}

@hookimpl
def recla_splitters():
    return {"eighths": eighths}
"""
RECIPE = """
from recla_core import get, hookimpl

@hookimpl
def recla_efforts():
    return {"mine": {**get("effort", "fast"), "members": ["bayes"], "centres": ["ridge"]}}
"""


def test_a_package_supplies_a_regressor_a_member_and_a_splitter_by_name(install, table):
    install("recla_outside", PACKAGE)
    X, y = table
    model = ReclaEnsemble("fast", members=["bayes"], centres=["line"], splitter="eighths")
    assert model.fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.9
    assert {"regressor", "member", "splitter"} == sys.modules["recla_outside"].USED


def ensemble(effort="fast", members=("lda",), centres=("ridge",)):
    return ReclaEnsemble(effort, members=members, centres=centres, residual="lda", evaluator=2)


@pytest.mark.parametrize(
    ("method", "edited"),
    [
        (ensemble(members=["bayes"]), "recla_outside"),
        (ensemble(centres=["line"]), "recla_outside"),
        (ensemble("mine", None, None), "recla_outside"),
        (ensemble("mine", None, None), "recla_recipe"),
        (
            GridSearchCV(ReclaRegressor(n_intervals=3), {"learner": ["bayes"]}, cv=2),
            "recla_outside",
        ),
    ],
    ids=["member", "centre", "member of an effort", "effort", "learner in a grid"],
)
def test_the_cache_scores_an_edited_part_again(install, table, tmp_path, method, edited):
    def n_reused():
        result = compare({"t": table}, {"m": method}, folds=2, cache=tmp_path)
        assert result.failures.is_empty()
        return result.n_reused

    sources = {"recla_outside": PACKAGE, "recla_recipe": RECIPE}
    for module, source in sources.items():
        install(module, source)
    assert (n_reused(), n_reused()) == (0, 2)
    install(edited, sources[edited] + "EDITED = True")
    assert n_reused() == 0
