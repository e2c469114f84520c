import contextlib
import itertools

import numpy as np
import pytest

from recla_core import available
from recla_core.testing import check_search, run_checks


def halves(task):
    task.evaluate(task.split(2))


def idle(task):
    task.split(2)


def endless(task):
    task.evaluate_many(itertools.repeat([10.0]))


def reaches_inside(task):
    task._study.trials.clear()


def counts_on_the_count(task):
    task.evaluate([task.split(3)[1]])


def needs_ten_rows(task):
    task.evaluate([task.y[9]])


def takes_logarithms(task):
    task.evaluate([np.exp(np.log(task.y).mean())])


def overflows(task):
    task.evaluate([np.float32(task.y).std()])


def adds_one(task):
    task.evaluate(task.split(2) + 1)


def trusts_interval_errors(task):
    trial = task.evaluate(task.split(4))
    int(trial.interval_errors.max())


def catches_everything(task):
    for n in (2, 3):
        with contextlib.suppress(BaseException):
            task.evaluate(task.split(n))


def unseeded(task):
    task.evaluate([np.random.default_rng().uniform(task.y[0], task.y[-1])])


def reverses_y(task):
    halves(task)
    task.y[:] = task.y[::-1]


@pytest.mark.parametrize("search", [*available("search"), halves])
def test_a_sound_search_passes(search):
    check_search(search)


WRONG = [
    (idle, "ordinary", "evaluated no candidate"),
    (endless, "ordinary", "still going after 5,000 proposals"),
    (reaches_inside, "ordinary", "no attribute '_study'"),
    (counts_on_the_count, "ties", "y = [3, 3,"),
    (needs_ten_rows, "few_rows", "index 9 is out of bounds"),
    (takes_logarithms, "signs", "finite numbers"),
    (overflows, "scales", "e+30"),
    (adds_one, "units", "with y times 9.09e-13"),
    (trusts_interval_errors, "partial", "evaluator = 'holdout'"),
    (catches_everything, "budget", "never BaseException"),
    (unseeded, "determinism", "on another run"),
    (lambda task: halves(task), "pickling", "can't be pickled"),
    (reverses_y, "mutation", "It changed y"),
]


@pytest.mark.parametrize(("search", "rule", "words"), WRONG)
def test_a_wrong_search_breaks_its_rule(search, rule, words):
    outcome = next(each for each in run_checks("search", search) if each.name == rule)
    assert outcome.status == "failed"
    assert words in str(outcome)


def test_every_rule_has_a_wrong_search():
    assert {each.name for each in run_checks("search", halves)} == {rule for _, rule, _ in WRONG}
