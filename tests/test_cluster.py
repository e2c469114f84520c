"""The search, the ensemble and `compare` on a real Dask cluster, on loopback."""

import os
from collections import Counter

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.datasets import make_friedman1
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

from recla_core import ReclaEnsemble, ReclaRegressor, compare

distributed = pytest.importorskip("distributed")
cloudpickle = pytest.importorskip("cloudpickle")


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def spy(folder, dies_at=None):
    """Return a learner that logs where it arrives and fits, and can end its worker once."""
    home = os.getpid()

    def log(event):
        with open(folder / event, "a") as lines:
            print(os.getpid(), file=lines)
        return len((folder / event).read_text().split())

    class Spy(GaussianNB):
        def __reduce__(self):
            return arrive, (), vars(self)

        def __deepcopy__(self, memo):
            return Spy()

        def fit(self, X, y):
            if os.getpid() != home and log("fits") == dies_at:
                log("deaths")
                os._exit(1)
            return super().fit(X, y)

    def arrive():
        if os.getpid() != home:
            log("arrivals")
        return Spy()

    return Spy()


def count(path):
    return Counter(path.read_text().split())


def search(learner, X, y):
    model = ReclaRegressor(learner, "ep", n_jobs=-1).fit(X, y)
    return np.r_[[trial.score for trial in model.trials_], model.predict_interval(X).ravel()]


def ensemble(learner, X, y):
    model = ReclaEnsemble("fast", members=[learner, "lda"], n_jobs=-1).fit(X, y)
    return model.predict_interval(X)


def comparison(learner, X, y):
    methods = {"spy": ReclaRegressor(learner, "ep", n_intervals=4), "lda": ReclaRegressor("lda")}
    return np.array(compare({"table": (X, y)}, methods, folds=3, n_jobs=-1).folds["error"])


jobs = pytest.mark.parametrize("job", [search, ensemble, comparison])


def run_locally(job, learner, table):
    with parallel_config("sequential"):
        return job(learner, *table)


@jobs
def test_the_result_is_a_local_runs_and_no_job_carries_the_data(client, job, tmp_path, monkeypatch):
    X, y = make_friedman1(2000, random_state=0)
    expected, sizes = run_locally(job, spy(tmp_path), (X, y)), []

    def measured(send):
        def wrapper(*arguments, **keywords):
            sizes.append(len(cloudpickle.dumps((arguments, keywords))))
            return send(*arguments, **keywords)

        return wrapper

    for name in ("submit", "scatter"):
        monkeypatch.setattr(client, name, measured(getattr(client, name)))
    client.wait_for_workers(2)
    with parallel_config("dask"):
        assert np.array_equal(job(spy(tmp_path), X, y), expected)
    assert len(sizes) >= 6
    assert max(sizes) < X.nbytes / 5
    left = client.run(lambda dask_worker: [n for n in dask_worker.plugins if "recla" in n])
    assert not any(left.values())


def test_a_searchs_data_reaches_each_worker_once(client, table, tmp_path):
    client.wait_for_workers(2)
    with parallel_config("dask"):
        search(spy(tmp_path), *table)
    assert list(count(tmp_path / "arrivals").values()) == [1, 1]  # The learner travels with it.
    assert count(tmp_path / "fits").total() > 20


@jobs
def test_the_result_is_the_same_when_a_worker_dies_midway(client, job, table, tmp_path):
    client.wait_for_workers(2)
    expected = run_locally(job, spy(tmp_path), table)
    with parallel_config("dask"):
        assert np.array_equal(job(spy(tmp_path, dies_at=4), *table), expected)
    assert count(tmp_path / "deaths").total() >= 1


def test_a_grid_search_on_the_cluster_keeps_each_fit_on_its_worker(client, table):
    client.wait_for_workers(2)
    grid = GridSearchCV(ReclaRegressor("lda", "ep"), {"n_intervals": [3, 6]}, cv=2, refit=False)
    expected = grid.fit(*table).cv_results_["mean_test_score"]
    with parallel_config("dask"):
        assert np.array_equal(grid.fit(*table).cv_results_["mean_test_score"], expected)
