"""Real packages on the path of a fresh interpreter, found through their entry points."""

import os
import subprocess
import sys
from textwrap import dedent

import pytest

from recla_core import ReclaRegressor, available, get

ALL_KINDS = """
import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import KFold
from recla_core import hookimpl

def geometric(y, n_intervals):
    return np.geomspace(y[0], y[-1], n_intervals + 1)[1:-1]

def odd(task):
    task.evaluate_many(task.split(n) for n in (3, 5))

@hookimpl
def recla_splitters():
    return {"geometric": geometric, "shared": geometric, "ep": geometric}

@hookimpl
def recla_searches():
    return {"odd": odd}

@hookimpl
def recla_evaluators():
    return {"three": KFold(3)}

@hookimpl
def recla_learners():
    return {"ridge": RidgeClassifier()}
"""
HOOK = "from recla_core import hookimpl\n@hookimpl\ndef {}(): return {}"
PACKAGES = {
    "a_broken": "import no_such_module",
    "all_kinds": ALL_KINDS,
    "rival": HOOK.format("recla_splitters", "{'shared': lambda y, n: [y[0]]}"),
    "misspelt": HOOK.format("recla_spliters", "{}"),
    "unmarked": "def recla_splitters(): return {}",
    "wrong_type": HOOK.format("recla_searches", "[len]"),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    for name, source in PACKAGES.items():
        (site / f"{name}.py").write_text(source)
        (info := site / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[recla]\nsame_name = {name}\n")

    def run(code):
        environment = {**os.environ, "PYTHONPATH": str(site), "COLUMNS": "200"}
        command = [sys.executable, "-c", dedent(code)]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_all_four_kinds_are_selected_by_name_beside_broken_packages(run):
    output = run("""
        from sklearn.datasets import load_diabetes
        from sklearn.model_selection import cross_validate
        from recla_core import ReclaRegressor

        model = ReclaRegressor("ridge", "geometric", "odd", "three")
        fits = cross_validate(model, *load_diabetes(return_X_y=True), cv=2, n_jobs=2,
                              return_estimator=True, error_score="raise")
        model = fits["estimator"][0]
        print(type(model.learner_).__name__)
        print([(t.splitter, t.search, t.n_intervals, len(t.fold_scores)) for t in model.trials_])
    """)
    assert output.splitlines() == [
        "RidgeClassifier",
        "[('geometric', 'odd', 3, 3), ('geometric', 'odd', 5, 3)]",
    ]


def test_clashes_and_failures_are_reported(run):
    output = run("""
        from recla_core import available, discretize, get
        from recla_core.cli import main

        print(available("splitter"), get("splitter", "ep").__name__)
        print(discretize([1, 2, 4], "rival:shared", 2).cuts)
        for name in ("shared", "absent"):
            try:
                get("splitter", name)
            except LookupError as error:
                print(error)
        main(["plugins"], standalone_mode=False)
    """)
    for expected in [
        "['all-kinds:ep', 'all-kinds:shared', 'ep', 'ew', 'geometric', 'km', 'rival:shared']",
        "equal_probability\n[1.]",
        "Ask for 'all-kinds:shared' or 'rival:shared'",
        "A plugin failed to load: a-broken (a_broken): ModuleNotFoundError",
        "unknown hook 'recla_spliters'",
        "it has no hook",
        "recla_searches must return a mapping",
    ]:
        assert expected in output


def test_plugins_and_scikit_learn_load_only_when_needed(run):
    output = run("""
        import sys
        from recla_core import discretize

        discretize([1, 2, 3], "km", 2)
        print("sklearn" in sys.modules, "all_kinds" in sys.modules)
    """) + run(
        "import sys; from recla_core import ReclaRegressor; print('recla_builtin' in sys.modules)"
    )
    assert output.split() == ["False"] * 3


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(LookupError, match=r"No splitter is named 'kmeans'\. Installed: ep, ew, km"):
        get("splitter", "kmeans")
    with pytest.raises(LookupError, match="not a kind"):
        available("splitters")


def test_each_get_is_a_fresh_copy():
    get("search", "vni").step = 7
    assert get("search", "vni").step == 16


def test_options_reach_a_component_given_by_name(table):
    model = ReclaRegressor(splitter="ep", search="vni")
    model.set_params(search__step=3, learner="knn", learner__n_neighbors=9, evaluator__n_splits=3)
    second = model.fit(*table).trials_[1]
    assert (second.search, second.n_intervals, len(second.fold_scores)) == ("vni", 11, 3)
    assert model.learner_.n_neighbors == 9
    with pytest.raises(ValueError, match=r"no option 'stride'. It has: patience, start, step"):
        model.set_params(search__stride=1)
