import attrs
import numpy as np
import pytest

from recla_core import available
from recla_core.testing import ConformanceError, check_splitter, run_checks


def even(y, n_intervals):
    return np.linspace(y[0], y[-1], n_intervals + 1)[1:-1]


def with_outer_edges(y, n_intervals):
    return np.linspace(y[0], y[-1], n_intervals + 1)


def shares_not_values(y, n_intervals):
    return np.arange(1, n_intervals) / n_intervals


def needs_distinct_values(y, n_intervals):
    return even(y, n_intervals) * (np.nan if 1 < len(set(y)) < len(y) else 1)


def divides_by_the_range(y, n_intervals):
    return np.quantile((y - y[0]) / np.ptp(y), even([0, 1], n_intervals)) * np.ptp(y) + y[0]


def needs_a_row_for_each(y, n_intervals):
    return y[:: len(y) // n_intervals][1:n_intervals]


def geometric(y, n_intervals):
    return np.geomspace(y[0], y[-1], n_intervals + 1)[1:-1]


def overflows(y, n_intervals):
    return even(np.float32(y) ** 2 / np.float32(np.abs(y).max() or 1), n_intervals)


def rounds(y, n_intervals):
    return even(y, n_intervals).round(6)


def ignores_weights(y, n_intervals, sample_weight=None):
    return np.quantile(y, even([0, 1], n_intervals))


def needs_sorted_values(y, n_intervals):
    return even(y, n_intervals)


needs_sorted_values.any_order = True


def unseeded(y, n_intervals):
    return np.random.default_rng().uniform(y[0], y[-1], n_intervals - 1)


def centres_in_place(y, n_intervals):
    low = y[0]
    y -= low
    return even(y, n_intervals) + low


def sorts_in_place(y, n_intervals):
    y.sort()
    return even(y, n_intervals)


def scales_X_in_place(y, n_intervals, X):
    X /= 2
    return even(y, n_intervals)


@attrs.define
class Seeded:
    random_state: int | None = None

    def __call__(self, y, n_intervals):
        return y[0] + np.ptp(y) * np.random.default_rng(self.random_state).random(n_intervals - 1)


@attrs.define
class Drifting:
    calls: int = 0

    def __call__(self, y, n_intervals):
        self.calls += 1
        return even(y, n_intervals) * (1 + self.calls / 1e6)


@pytest.mark.parametrize("splitter", [*available("splitter"), even, Seeded()])
def test_a_sound_splitter_passes(splitter):
    check_splitter(splitter)


WRONG = [
    (with_outer_edges, "ordinary", "make 4 intervals. Return just the inner cuts, at most 2"),
    (shares_not_values, "ordinary", "leave all values in one interval"),
    (needs_distinct_values, "ties", "[nan, nan], which is not a flat list of finite numbers"),
    (divides_by_the_range, "constant", "y = [7, 7, 7,"),
    (needs_a_row_for_each, "few_rows", "slice step cannot be zero"),
    (geometric, "signs", "y = [0, "),
    (overflows, "scales", "e+30"),
    (rounds, "units", "when y is multiplied by 9.09e-13"),
    (ignores_weights, "weights", "with repeated rows"),
    (needs_sorted_values, "any_order", "with shuffled rows"),
    (unseeded, "determinism", "on another run"),
    (Drifting(), "determinism", "on another run"),
    (lambda y, n_intervals: even(y, n_intervals), "pickling", "top level of a module"),
    (centres_in_place, "mutation", "It changed y to [0, "),
    (sorts_in_place, "mutation", "read-only"),
    (scales_X_in_place, "mutation", "It changed X"),
]


@pytest.mark.parametrize(("splitter", "rule", "words"), WRONG)
def test_a_wrong_splitter_breaks_its_rule(splitter, rule, words):
    outcome = next(each for each in run_checks("splitter", splitter) if each.name == rule)
    assert outcome.status == "failed"
    assert words in str(outcome)


def test_every_rule_has_a_wrong_splitter():
    assert {each.name for each in run_checks("splitter", "ep")} == {rule for _, rule, _ in WRONG}


def test_the_error_names_the_splitter_the_rule_and_the_input():
    with pytest.raises(ConformanceError) as caught:
        check_splitter(needs_a_row_for_each)
    assert str(caught.value).splitlines() == [
        "The splitter 'needs_a_row_for_each' breaks its contract.",
        "",
        "Rule 'few_rows': It takes fewer values than intervals.",
        "  Input:   y = [1, 2]",
        "           n_intervals = 3",
        "  Problem: ValueError: slice step cannot be zero",
    ]


@pytest.mark.parametrize(
    ("splitter", "rule"), [(with_outer_edges, "ordinary"), (centres_in_place, "mutation")]
)
def test_one_fault_is_reported_once(splitter, rule):
    assert [o.name for o in run_checks("splitter", splitter) if o.status == "failed"] == [rule]


def test_a_rule_can_be_skipped_but_not_misspelt():
    check_splitter(geometric, skip=["signs"])
    with pytest.raises(LookupError, match=r"No splitter rule is named 'sign'.*signs"):
        check_splitter(geometric, skip=["sign"])


def test_a_splitter_may_choose_its_own_count_up_to_the_limit():
    def at_the_mean(y):
        return [y.mean()]

    def at_every_value(y):
        return y

    assert all(
        each.status != "failed" for each in run_checks("splitter", at_the_mean, skip="pickling")
    )
    assert "the limit is 256" in run_checks("splitter", at_every_value)[0].detail
