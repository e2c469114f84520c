import numpy as np
import pytest

from recla_core import ComponentError, Intervals, discretize


def test_intervals_are_closed_on_the_right_and_unbounded_outside():
    intervals = discretize([10, 20, 30, 40], "ew", 3)
    assert intervals.assign([5, 20, 20.5, 99]).tolist() == [0, 0, 1, 2]
    assert [tuple(each) for each in intervals] == [(-np.inf, 20), (20, 30), (30, np.inf)]
    assert intervals.labels == ["(-inf, 20]", "(20, 30]", "(30, inf)"]


def test_many_values_are_assigned_like_few():
    values = np.random.default_rng(0).integers(100, size=70_000)
    expected = np.digitize(values, [10, 50, 51], right=True)
    assert (Intervals([10, 50, 51]).assign(values) == expected).all()


def test_close_cuts_get_different_labels():
    assert len(set(Intervals([1e9 + 1, 1e9 + 2, 1e9 + 3]).labels)) == 4


def test_nan_is_in_no_interval():
    with pytest.raises(ValueError, match="position 1 is NaN"):
        Intervals([1]).assign([0, np.nan])


def test_a_splitter_gets_sorted_read_only_values_and_the_keywords_it_names():
    seen = {}

    def spy(y, n_intervals, sample_weight, X):
        seen.update(y=y, weights=sample_weight, X=X)
        return [2.5, -7, 1.5, 1.5, 99]

    intervals = discretize([3, 1, 2], spy, 3, sample_weight=[30, 10, 20], X=[[0.3], [0.1], [0.2]])
    assert intervals.cuts.tolist() == [1.5, 2.5]
    assert seen["y"].tolist() == [1, 2, 3] and not seen["y"].flags.writeable
    assert seen["weights"].tolist() == [10, 20, 30]
    assert seen["X"].ravel().tolist() == [0.1, 0.2, 0.3]


def test_cuts_that_are_not_numbers_name_the_splitter():
    def broken(y, n_intervals):
        return [np.nan]

    with pytest.raises(ComponentError, match=r"'broken' failed on 2 intervals.*finite"):
        discretize([1, 2], broken, 2)


@pytest.mark.parametrize("n", [0, 257, 2.5, "3"])
def test_a_bad_count_is_refused(n):
    with pytest.raises((ValueError, TypeError), match="n_intervals"):
        discretize([1, 2, 3], "ep", n)
