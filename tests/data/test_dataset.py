import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recla_core import ReclaEnsemble, ReclaRegressor, ThresholdClassifier
from recla_core.data.dataset import check_dataset

DRAW = np.random.default_rng(0)
FRAME = pd.DataFrame(DRAW.normal(size=(600, 3)), columns=list("abc"))
Y = 3 * FRAME["a"] + 2 * FRAME["b"] + DRAW.normal(size=600)
ESTIMATORS = {
    "default": ReclaRegressor(splitter="ep", n_intervals=10),
    "tree": ReclaRegressor("tree", "ep", n_intervals=10),
    "lda": ReclaRegressor("lda", "ep", n_intervals=10),
    "ensemble": ReclaEnsemble("fast", evaluator=2),
    "threshold": ThresholdClassifier(),
}


def target_for(name):
    return Y > 0 if name == "threshold" else Y


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize("container", [pd.Series, pd.DataFrame])
def test_a_target_in_another_order_is_refused_with_both_ways_out(name, container):
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\].*y\.to_numpy\(\)"):
        ESTIMATORS[name].fit(FRAME, container(target_for(name).sort_values()))


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_counter_in_a_table_sorted_by_its_target_is_ignored_with_a_note(name):
    y = target_for(name).to_numpy()
    order = y[:300].argsort(kind="stable")
    expected = ESTIMATORS[name].fit(FRAME.iloc[order], y[order]).score(FRAME[300:], y[300:])
    with pytest.warns(UserWarning, match="'No' is ignored"):
        model = ESTIMATORS[name].fit(FRAME.iloc[order].assign(No=range(300)), y[order])
    score = model.score(FRAME[300:].assign(No=range(300, 600)), y[300:])
    assert score == pytest.approx(expected, abs=0.03)


@settings(max_examples=20)
@given(st.integers(-1000, 10**9), st.sampled_from([-1, 1, 10]), st.integers(0, 99))
def test_a_counter_is_found_whatever_its_start_and_step_and_after_a_shuffle(start, step, seed):
    numbered = FRAME.assign(customerid=start + step * Y.rank())
    kept = np.random.default_rng(seed).permutation(600)[:400]
    with pytest.warns(UserWarning, match="'customerid' is ignored"):
        check_dataset(numbered.iloc[kept], Y.iloc[kept])


@pytest.mark.parametrize("index", [np.arange(600), DRAW.permutation(5000)[:600]])
@pytest.mark.parametrize(
    "law",
    [
        lambda x: 2 * x,
        lambda x: x**2,
        lambda x: x // 3,
        lambda x: x > 300,
        lambda x: 2 * x + Y / 7,
        lambda x: 2 * x + 30 * Y,
        lambda x: Y,
    ],
)
def test_a_real_feature_of_distinct_whole_numbers_is_kept(index, law):
    with warnings.catch_warnings(action="error"):
        data = check_dataset(FRAME.assign(index=index), law(index))
    assert (data.rows[:, -1] == index).all()


def test_one_long_label_among_the_groups_costs_no_more_memory_than_itself():
    groups = ["x" * 2000, *(f"g{row % 50}" for row in range(4999))]
    tracemalloc.start()
    data = check_dataset(np.arange(5000.0)[:, None], np.arange(5000.0) % 7, groups=groups)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(set(data.groups)) == 51
    assert peak < 5000 * 2000  # As fixed-width text, the labels alone take four times this.
