import io
import json
import signal
import subprocess
import sys
from importlib import import_module
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, RepeatedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from recla_core import (
    ReclaEnsemble,
    ReclaRegressor,
    ThresholdClassifier,
    files,
    get,
    installed,
    load,
    save,
)
from recla_core.model_files.layouts import LAYOUTS


def built_in(kind):
    own = (each for each in installed()[0] if each.plugin.distribution == "recla")
    return [each.name for each in own if each.kind == kind]


def quick(learner="tree", **options):
    if isinstance(learner, str):
        learner = get("learner", learner)
        sizes = learner.get_params().keys() & {"n_estimators", "max_iter"}
        learner.set_params(**{name: 100 if hasattr(learner, "C") else 3 for name in sizes})
    return ReclaRegressor(learner, **{"splitter": "ep", "n_intervals": 4, "evaluator": 2} | options)


def rewrite(path, change):
    """Replace each member of an archive by ``change(name, content)``."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(name, content))


def spoil(path, change):
    """Replace each array in an archive by ``change(array)``."""

    def edit(name, content):
        if not name.endswith(".npy"):
            return content
        array = np.load(io.BytesIO(content))
        is_numeric = array.dtype.kind in "iV" and array.ndim
        np.save(buffer := io.BytesIO(), change(array) if is_numeric else array)
        return buffer.getvalue()

    rewrite(path, edit)


def change_manifest(path, change):
    def edit(name, content):
        if name != "recla.json":
            return content
        change(manifest := json.loads(content))
        return json.dumps(manifest)

    rewrite(path, edit)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.recla"


@pytest.fixture
def saved(path, table):
    save(quick().fit(*table), path)
    return path


@pytest.mark.parametrize("learner", built_in("learner"))
def test_every_built_in_learner_comes_back_the_same(learner, table, path):
    X, y = table
    save(model := quick(learner).fit(X, y), path)
    loaded = load(path)
    assert np.array_equal(loaded.predict(X), model.predict(X))
    assert np.array_equal(loaded.predict_interval(X), model.predict_interval(X))
    assert loaded.trials_ == model.trials_
    assert is_plain(path)


@pytest.mark.parametrize("kind", ["splitter", "search", "evaluator"])
def test_built_in_components_given_as_objects_come_back(kind, table, path):
    for name in built_in(kind):
        save(quick("lda", **{kind: get(kind, name)}).fit(*table), path)
        assert getattr(load(path), kind) == get(kind, name)


def test_each_stable_name_points_to_where_its_type_is_defined():
    for place in LAYOUTS.values():
        module, _, name = place.path.rpartition(".")
        assert getattr(import_module(module), name).__module__ == module


def test_a_pipeline_on_a_raw_table_comes_back(path):
    X, y = pd.DataFrame({"town": ["a", "b"] * 20}), [0, 5] * 20
    steps = make_column_transformer((OneHotEncoder(), ["town"])), DecisionTreeClassifier()
    save(quick(make_pipeline(*steps)).fit(X, y), path)
    assert load(path).predict(X).tolist() == y


def test_a_threshold_classifier_keeps_its_labels_and_curve(table, path):
    X, y = table
    model = ThresholdClassifier(threshold="f1").fit(X, pd.Series(np.where(y > 10, "yes", "no")))
    save(model, path)
    assert np.array_equal(load(path).predict(X), model.predict(X))
    assert np.array_equal(load(path).curve_.thresholds, model.curve_.thresholds)


def is_plain(path):
    """Say whether a file names no module but numpy's and scipy's, and declares every field."""
    with ZipFile(path) as archive:
        schema = archive.read("schema.json").decode()
    return not any(name in schema for name in ('"sklearn.', "recla_", '"attached"'))


@pytest.mark.parametrize("effort", ["default", "fast"])
def test_an_ensemble_is_plain_data_that_opens_under_any_scikit_learn(effort, path, table):
    X, y = pd.DataFrame(table[0][:60]).assign(day=pd.date_range("2024", periods=60)), table[1][:60]
    model = ReclaEnsemble(effort, evaluator=2).fit(pd.concat([X, X]), np.tile(y, 2))
    save(model, path)
    assert is_plain(path)
    change_manifest(path, lambda each: each["versions"].update({"scikit-learn": "1.0"}))
    later = X.assign(day=X["day"] + pd.Timedelta(days=30))
    assert np.array_equal(load(path).predict_interval(later), model.predict_interval(later))


@pytest.mark.parametrize("regressor", [None, *built_in("regressor")])
def test_a_threshold_model_is_plain_data_with_any_built_in_regressor(regressor, path, table):
    X, y = table[0][:60], table[1][:60] > 10
    save(model := ThresholdClassifier(regressor, evaluator=2).fit(X, y), path)
    assert is_plain(path)
    assert np.array_equal(load(path).predict_proba(X), model.predict_proba(X))


def test_a_file_does_not_depend_on_our_attribute_names(saved, table, monkeypatch):
    expected = load(saved).held_out_
    monkeypatch.setitem(LAYOUTS["ReclaRegressor"].attributes, "held_out", "renamed_")
    assert load(saved).renamed_ == expected


def test_what_a_user_attaches_to_a_model_comes_back(path, table):
    model = quick("lda").fit(*table)
    model.purpose = "pricing"
    save(model, path)
    assert load(path).purpose == "pricing"


@pytest.mark.parametrize(
    "evaluator", [RepeatedKFold(n_repeats=2), LeaveOneOut(), PredefinedSplit(np.arange(30) % 2)]
)
def test_scikit_learns_splitters_need_no_trust(evaluator, path, table):
    save(quick("lda", evaluator=evaluator).fit(table[0][:30], table[1][:30]), path)
    assert load(path).evaluator.get_n_splits(table[0]) == evaluator.get_n_splits(table[0])


def test_a_support_vector_machine_needs_trust(path, table):
    save(model := quick(SVC()).fit(*table), path)
    with pytest.raises(TypeError, match=r"--trust sklearn\.svm\._classes\.SVC"):
        load(path)
    loaded = load(path, trusted=["sklearn.svm._classes.SVC"])
    assert np.array_equal(loaded.predict(table[0]), model.predict(table[0]))


def test_neighbours_with_a_label_out_of_range_are_refused(path, table):
    save(quick(KNeighborsClassifier(algorithm="brute", p=1)).fit(*table), path)
    spoil(path, lambda array: array + 10**9 * (array.shape == (200,) and array.dtype.kind == "i"))
    with pytest.raises(ValueError, match="index that is out of range"):
        load(path)


def test_other_predictions_on_load_name_the_version_to_install(saved):
    def as_if_from_another_version(manifest):
        manifest["versions"] |= {"recla": "0.0.1", "scikit-learn": "1.0"}
        manifest["probe"]["answers"][0] += 1

    change_manifest(saved, as_if_from_another_version)
    with pytest.raises(ValueError, match=r"with RECLA 0\.0\.1 from its clone, scikit-learn 1\.0"):
        load(saved)


def test_a_newer_format_is_called_so(saved):
    change_manifest(saved, lambda each: each.update(format=99, versions={"recla": "9.0"}))
    with pytest.raises(ValueError, match=r"newer format.*RECLA 9\.0 or later.*clone"):
        load(saved)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"x,y\n1,2\n",
        lambda data: data[: len(data) // 2],
        lambda data: data[:1500] + bytes(50) + data[1550:],
    ],
    ids=["empty", "a table", "cut short", "overwritten"],
)
def test_a_damaged_file_is_called_so(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(ValueError, match="is damaged"):
        load(saved)


@pytest.mark.parametrize(
    ("learner", "field", "wrong"),
    [
        (RandomForestClassifier(3), "left_child", 10**6),
        (RandomForestClassifier(3), "right_child", 0),
        (RandomForestClassifier(3), "feature", 4),
        (RandomForestClassifier(3), "feature", -5),
        (HistGradientBoostingClassifier(max_iter=3), "left", 10**6),
        (HistGradientBoostingClassifier(max_iter=3), "feature_idx", 4),
    ],
)
def test_a_tree_with_an_index_out_of_range_is_refused(learner, field, wrong, table, path):
    def change(array):
        if field in (array.dtype.names or ()):
            array[field][0] = wrong
        return array

    save(quick(learner, n_intervals=2).fit(*table), path)
    load(path)
    spoil(path, change)
    with pytest.raises(ValueError, match="index that is out of range"):
        load(path)


@pytest.mark.parametrize("learner", ["tree", "ordinal_forest", "forest", "boosting"])
@pytest.mark.parametrize("wrong", [10**6, -5])
def test_trees_of_plain_arrays_are_checked_too(learner, wrong, table, path):
    def change(array):
        if (array == -1).any():  # A tree's children or features.
            array[0] = wrong
        return array

    save(quick(learner).fit(*table), path)
    spoil(path, change)
    with pytest.raises(ValueError, match="index that is out of range"):
        load(path)


def test_a_type_that_is_not_trusted_is_not_even_imported(saved, tmp_path, monkeypatch):
    (tmp_path / "stranger.py").write_text("class Tree: pass")
    monkeypatch.syspath_prepend(tmp_path)
    ours = b'"__class__": "Record", "__module__": "recla"'
    theirs = b'"__class__": "Tree", "__module__": "stranger"'
    rewrite(saved, lambda name, content: content.replace(ours, theirs))
    with pytest.raises(TypeError, match=r"--trust stranger\.Tree"):
        load(saved)
    assert "stranger" not in sys.modules


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(ValueError, match=r"unpacks to .* the limit is"):
        load(saved)


def test_what_could_not_come_back_is_not_saved(table, path):
    with pytest.raises(NotFittedError):
        save(quick(), path)
    with pytest.raises(TypeError, match="<lambda>"):
        save(quick(metric=lambda y, guess: abs(y - guess)).fit(*table), path)
    assert not path.exists()


KILLED_WHILE_WRITING = """
import os, signal, sys, zipfile
from recla_core import load, save

model, write = load(sys.argv[1]), zipfile.ZipFile.writestr

def write_then_die(archive, *arguments, **options):
    write(archive, *arguments, **options)
    if archive.filename and len(archive.filelist) == 3:
        archive.fp.flush()
        os.kill(os.getpid(), signal.SIGKILL)

zipfile.ZipFile.writestr = write_then_die
save(model, sys.argv[1])
"""


def test_a_kill_during_save_leaves_the_earlier_file_whole(saved):
    earlier = saved.read_bytes()
    process = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING, saved], check=False)
    assert process.returncode == -signal.SIGKILL
    assert saved.read_bytes() == earlier


def test_a_range_of_counts_needs_no_trust(table, path):
    save(quick(n_intervals=range(2, 5)).fit(*table), path)
    assert load(path).n_intervals == range(2, 5)


def test_a_search_tree_needs_trust_and_brute_force_does_not(table, path):
    save(quick(KNeighborsClassifier()).fit(*table), path)
    with pytest.raises(TypeError, match="KDTree"):
        load(path)
    save(model := quick(KNeighborsClassifier(algorithm="brute")).fit(*table), path)
    assert np.array_equal(load(path).predict(table[0]), model.predict(table[0]))
