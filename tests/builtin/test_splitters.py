from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recla_core import discretize

EXAMPLE = [1, 3, 6, 7, 8, 9.5, 10, 11]
splitters = pytest.mark.parametrize("splitter", ["ep", "ew", "km"])
targets = st.lists(st.integers(-30, 30) | st.just(0), min_size=1, max_size=60).map(np.array)
counts = st.integers(1, 12)


def classes(y, splitter, n, **options):
    return discretize(y, splitter, n, **options).assign(y).tolist()


def sum_of_distances(y, bounds):
    return sum(np.abs(y[a:b] - y[a:b].mean()).sum() for a, b in pairwise(bounds))


def assert_no_move_helps(y, n):
    y = np.sort(y).astype(float)
    bounds = [0, *y.searchsorted(discretize(y, "km", n).cuts, side="right"), len(y)]
    cost = sum_of_distances(y, bounds)
    for i in range(1, len(bounds) - 1):
        down = y.searchsorted(y[bounds[i] - 1])
        up = y.searchsorted(y[bounds[i]], side="right")
        for moved in (down, up):
            if bounds[i - 1] < moved < bounds[i + 1]:
                other = sum_of_distances(y, [*bounds[:i], moved, *bounds[i + 1 :]])
                assert other >= cost * (1 - 1e-9)


@pytest.mark.parametrize(
    ("splitter", "cuts"), [("ep", [6.5, 9.75]), ("ew", [13 / 3, 23 / 3]), ("km", [4.5, 8.75])]
)
def test_the_worked_example(splitter, cuts):
    assert discretize(EXAMPLE, splitter, 3).cuts == pytest.approx(cuts, abs=1e-14)


@given(targets, counts)
def test_km_ends_where_no_move_helps(y, n):
    assert_no_move_helps(y, n)


@pytest.mark.parametrize("n", [2, 7, 40])
@pytest.mark.parametrize("shape", ["normal", "lognormal", "standard_cauchy"])
def test_km_ends_where_no_move_helps_on_many_values(shape, n):
    assert_no_move_helps(getattr(np.random.default_rng(1), shape)(size=5000), n)


@pytest.mark.parametrize("splitter", ["ep", "km"])
@given(y=targets, n=counts)
def test_there_are_as_many_intervals_as_asked_or_as_distinct_values(splitter, y, n):
    assert len(discretize(y, splitter, n)) == min(n, len(set(y)))


@splitters
@given(y=targets, n=counts)
def test_classes_rise_with_the_value_and_none_is_empty(splitter, y, n):
    intervals = discretize(y, splitter, n)
    labels = intervals.assign(np.sort(y))
    assert (np.diff(labels) >= 0).all()
    assert set(labels) == set(range(len(intervals)))


@splitters
@given(y=targets, n=counts, order=st.randoms())
def test_the_order_of_rows_does_not_matter(splitter, y, n, order):
    assert discretize(order.sample(list(y), len(y)), splitter, n) == discretize(y, splitter, n)


@splitters
@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-10, 0), (1, 1e15), (1, -100), (3e200, 0), (0.1, 7)]
)
@given(y=targets, n=counts)
def test_shift_and_scale_leave_the_classes(splitter, scale, shift, y, n):
    assert classes(y * scale + shift, splitter, n) == classes(y, splitter, n)


@splitters
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 4)), min_size=1), counts)
def test_a_whole_weight_is_a_repeated_row(splitter, pairs, n):
    y, weights = np.array([(5, 1), *pairs]).T
    repeated = discretize(y.repeat(weights), splitter, n)
    assert discretize(y, splitter, n, sample_weight=weights) == repeated


def test_zeros_get_their_own_interval():
    assert classes([0] * 9 + [40, 75], "ep", 3) == [0] * 9 + [1, 2]


@pytest.mark.parametrize("tie", [0, 50.5, 101])
def test_the_other_values_share_what_a_heavy_tie_leaves(tie):
    sizes = np.bincount(classes([*range(1, 101), *[tie] * 400], "ep", 5))
    assert sorted(sizes) == [25, 25, 25, 25, 400]


def test_two_heavy_ties_each_get_their_own():
    sizes = np.bincount(classes([*[0] * 300, *range(1, 91), *[100] * 500], "ep", 5))
    assert sizes.tolist() == [300, 30, 30, 30, 500]


def test_km_fills_the_intervals_that_its_start_leaves_empty():
    assert classes([1, 1, 2, 2, 50, 51], "km", 5) == [0, 0, 1, 1, 2, 3]
    assert classes([1, 2, 8, 9, 100, 101], "km", 3) == [0, 0, 1, 1, 2, 2]


def test_empty_equal_widths_are_merged_away():
    assert classes([1, 2, 3, 98, 99, 100], "ew", 3) == [0, 0, 0, 1, 1, 1]


@splitters
def test_adjacent_floats_can_be_cut_apart(splitter):
    assert classes([1.0, np.nextafter(1, 2)], splitter, 2) == [0, 1]


LONG_TARGETS = {
    "normal": lambda draw: draw.normal(size=150_000),
    "skewed": lambda draw: draw.lognormal(size=150_000),
    "ties": lambda draw: draw.integers(0, 3000, size=150_000).astype(float),
    "zeros": lambda draw: draw.normal(size=150_000).clip(min=0),
    "outlier": lambda draw: np.r_[draw.normal(size=150_000), 1e9],
    "far from zero": lambda draw: draw.integers(0, 10**6, size=150_000) + 1e15,
}
long_targets = pytest.mark.parametrize("shape", LONG_TARGETS)


@long_targets
def test_ep_is_exact_on_a_long_target(shape):
    y = LONG_TARGETS[shape](np.random.default_rng(0))
    # Small equal weights change nothing, but make the splitter sort every value.
    in_full = discretize(y, "ep", 7, sample_weight=np.full(len(y), 2.0**-10))
    assert discretize(y, "ep", 7) == in_full


@pytest.mark.parametrize("shape", ["normal", "skewed", "ties", "zeros"])
def test_km_ends_where_no_move_helps_on_a_long_target(shape):
    y = LONG_TARGETS[shape](np.random.default_rng(0))
    cuts = discretize(y, "km", 7).cuts
    y = np.sort(y)
    bounds = [0, *y.searchsorted(cuts, side="right"), len(y)]
    for low, cut, high in zip(bounds, bounds[1:], bounds[2:], strict=False):
        cost = sum_of_distances(y, [low, cut, high])
        for moved in (y.searchsorted(y[cut - 1]), y.searchsorted(y[cut], side="right")):
            assert sum_of_distances(y, [low, moved, high]) >= cost * (1 - 1e-11)


@splitters
@long_targets
def test_a_whole_weight_is_a_repeated_row_on_a_long_target(splitter, shape):
    draw = np.random.default_rng(0)
    y, weights = LONG_TARGETS[shape](draw)[-40_000:], draw.integers(1, 6, size=40_000)
    repeated = discretize(draw.permutation(y.repeat(weights)), splitter, 7)
    assert discretize(y, splitter, 7, sample_weight=weights) == repeated


def test_only_a_splitter_that_takes_any_order_gets_the_target_unsorted():
    seen = []

    def splitter(y, n_intervals):
        seen.append((y.tolist(), y.flags.writeable))
        return [-5, 1.2, 1.8, 3]

    y = np.array([3.0, 1.0, 2.0])
    in_order = discretize(y, splitter, 5)
    splitter.any_order = True
    assert discretize(y, splitter, 5) == in_order
    assert in_order.cuts.tolist() == [1.5]
    assert seen == [([1, 2, 3], False), ([3, 1, 2], False)]
    assert y.flags.writeable
