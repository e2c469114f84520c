import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from recla_core import ComponentError, TargetCodec, get


@settings(max_examples=30, derandomize=True)
@given(
    st.integers(0, 10_000),
    st.sampled_from(["ew", "ep", "km"]),
    st.sampled_from([2, 7, 51, 3000]),
    st.sampled_from([np.positive, np.exp, np.round, lambda y: y.clip(min=0) * 1e-200]),
)
def test_two_hot_labels_decode_to_the_target(seed, splitter, n_intervals, shape):
    y = shape(np.random.default_rng(seed).normal(size=60))
    codec = TargetCodec(splitter, n_intervals, "two_hot").fit(y)
    weights = codec.encode(y)
    assert weights.shape == (60, n_intervals) and (np.count_nonzero(weights, axis=1) <= 2).all()
    assert weights.min() >= 0 and weights.sum(axis=1) == pytest.approx(1)
    assert np.abs(codec.decode(weights).mean() - y).max() < 1e-9 * np.ptp(y)


def test_hard_labels_keep_empty_intervals_and_take_values_past_the_range():
    codec = TargetCodec("ew", 5).fit([0, 1, 10])
    assert codec.intervals_.cuts.tolist() == [2, 4, 6, 8]
    assert codec.encode([-9, 2, 5, 99]).tolist() == np.eye(5)[[0, 0, 2, 4]].tolist()
    assert codec.decode([[0, 0, 1, 0, 0]]).quantile([0.25, 1]).tolist() == [[4.5, 6]]


def test_gaussian_labels_are_a_truncated_normal_curve():
    y, edges = np.array([0, 3.3, 10.2, 20]), np.arange(21)
    expected = np.diff(norm.cdf(edges, y[:, None], 0.75))
    weights = TargetCodec("ew", 20, "gaussian").fit(y).encode(y)
    assert weights == pytest.approx(expected / expected.sum(axis=1, keepdims=True), abs=1e-9)


def test_a_splitter_may_choose_its_count_and_read_weights():
    def at_the_mean(y, sample_weight):
        return [np.average(y, weights=sample_weight)]

    codec = TargetCodec(at_the_mean).fit([0, 4, 99], sample_weight=[3, 1, 0])
    assert codec.limits_.tolist() == [0, 1, 4]


@pytest.mark.parametrize(
    ("codec", "y", "error", "message"),
    [
        (TargetCodec(smoothing="soft"), [1, 2], ValueError, "two_hot"),
        (TargetCodec(n_intervals=10**6), [1, 2], ValueError, "65536"),
        (TargetCodec(), [1, 1], ValueError, "two different values"),
        (TargetCodec(lambda y, n: [1.2, 1.4], 2), [1, 2], ComponentError, "2 cuts"),
    ],
)
def test_bad_input_is_refused(codec, y, error, message):
    with pytest.raises(error, match=message):
        codec.fit(y)


def network(labels):
    return get("learner", "mlp").set_params(labels=labels, random_state=0)


def test_two_hot_labels_let_the_network_see_inside_a_class():
    y = np.random.default_rng(0).uniform(0, 3, size=300)
    X, cuts, errors = y[:, None], np.array([1, 2]), {}
    for labels in ("hard", "two_hot"):
        model = network(labels).fit(X, cuts.searchsorted(y), target=y, cuts=cuts)
        misses = model.predict_proba(X) @ [0.5, 1.5, 2.5] - y
        errors[labels] = np.abs(misses[(y > 0.5) & (y < 2.5)]).mean()
    assert errors["two_hot"] < 0.06 and errors["hard"] > 0.15


def test_the_network_learns_gaussian_labels_and_skips_rows_of_no_weight():
    y = np.random.default_rng(0).uniform(0, 5, size=300)
    cuts, weights = np.arange(1, 5), np.arange(300) % 4
    model = network("gaussian").fit(y[:, None], cuts.searchsorted(y), weights, target=y, cuts=cuts)
    expected = np.diff(norm.cdf(np.arange(6), 2.5, 0.75))
    assert model.predict_proba([[2.5]])[0] == pytest.approx(expected, abs=0.03)
