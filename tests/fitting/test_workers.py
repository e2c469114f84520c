import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_info

from recla_core import ComponentError, ReclaRegressor
from recla_core.fitting.workers import start_workers

COUNTS = [2, 4, 6, 8]


@pytest.mark.parametrize(
    "options",
    [
        {"learner": "tree"},
        {"learner": "knn", "evaluator": "race"},
        {"learner": "lda", "evaluator": "race", "n_intervals": COUNTS},
        {"learner": "lda", "n_intervals": COUNTS, "max_trials": 5},
        {"learner": GaussianNB(), "n_intervals": COUNTS},
    ],
)
def test_any_number_of_jobs_gives_the_same_result(table, options):
    X, y = table
    alone, shared = (ReclaRegressor(n_jobs=n, **options).fit(X, y) for n in (None, 2))
    assert shared.trials_ == alone.trials_
    assert np.array_equal(shared.predict_interval(X), alone.predict_interval(X))


def test_an_error_in_a_worker_process_still_names_the_candidate(table):
    with pytest.raises(ComponentError, match=r"GaussianNB.*3 intervals"):
        ReclaRegressor(GaussianNB(priors=[0.5, 0.5]), "ep", n_intervals=3, n_jobs=2).fit(*table)


def most_threads(_):
    return max(pool["num_threads"] for pool in threadpool_info())


def test_threads_share_the_cores_and_the_limit_is_lifted_afterwards():
    before = most_threads(None)
    with start_workers(None, max(2, os.cpu_count()), prefer_threads=True) as workers:
        assert workers.map(most_threads, [()] * 4) == [1] * 4
    assert most_threads(None) == before


def test_joblibs_configuration_sets_the_number_of_jobs():
    with parallel_config("threading", n_jobs=3), start_workers(None, None, False) as workers:
        assert workers.count == 3


ENDLESS_FIT = """
import os, pathlib, sys, time
from sklearn.datasets import make_friedman1
from sklearn.naive_bayes import GaussianNB
from recla_core import ReclaRegressor

class Endless(GaussianNB):
    def fit(self, X, y):
        pathlib.Path(self.priors, str(os.getpid())).touch()
        time.sleep(600)

ReclaRegressor(Endless(priors=sys.argv[1]), n_jobs=2).fit(*make_friedman1())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It sends a POSIX signal.")
def test_ctrl_c_stops_the_fit_and_leaves_no_worker(tmp_path):
    psutil = pytest.importorskip("psutil")
    fit = subprocess.Popen(
        [sys.executable, "-c", ENDLESS_FIT, tmp_path],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        while not any(tmp_path.iterdir()):
            assert fit.poll() is None
            time.sleep(0.05)
        workers = [psutil.Process(int(path.name)) for path in tmp_path.iterdir()]
        fit.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in fit.communicate(timeout=120)[1]
        assert not any(worker.is_running() for worker in workers)
    finally:
        with suppress(ProcessLookupError):
            fit.kill()
