import numpy as np
import pytest
from scipy import sparse
from scipy.stats.mstats import winsorize
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from recla_core import Scaler

X = np.random.default_rng(0).lognormal(size=(200, 3))
SCALINGS = ["zscore", "minmax", "robust", "winsorized"]


def scaled(X, *arguments, **options):
    return Scaler.fit(X, *arguments, **options).transform(X)


def test_it_agrees_with_scikit_learn():
    weights = np.arange(200.0)
    expected = StandardScaler().fit(X, sample_weight=weights).transform(X)
    np.testing.assert_allclose(scaled(X, "zscore", weights), expected)
    np.testing.assert_allclose(scaled(X, "minmax"), MinMaxScaler().fit_transform(X))


def test_winsorizing_ignores_the_outer_rows_and_draws_far_values_in():
    inner = winsorize(X, 0.01, axis=0)
    plain = (X - inner.mean(axis=0)) / inner.std(axis=0)
    expected = np.where(plain > 3, 3 + np.arcsinh(plain - 3), plain)
    assert plain.max() > 4
    np.testing.assert_allclose(scaled(X, "winsorized"), expected)


def test_only_a_skewed_column_is_unskewed():
    both = np.c_[X[:, 0], np.log(X[:, 0])]
    plain, unskewed = scaled(both), scaled(both, unskew=True)
    np.testing.assert_allclose(unskewed[:, 1], plain[:, 1])
    assert np.corrcoef(plain.T)[0, 1] < 0.9 < 0.98 < np.corrcoef(unskewed.T)[0, 1]


@pytest.mark.parametrize("factor", [1e-200, 1e200])
@pytest.mark.parametrize("scaling", SCALINGS)
def test_units_do_not_matter(scaling, factor):
    np.testing.assert_allclose(scaled(X * factor, scaling), scaled(X, scaling), atol=1e-9)
    if scaling != "winsorized":
        plain, other = (scaled(sparse.csr_array(X * (X > 1) * f), scaling) for f in (1, factor))
        np.testing.assert_allclose(other.toarray(), plain.toarray(), atol=1e-9)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_a_rare_indicator_stays_near_and_a_constant_says_nothing(scaling):
    columns = np.c_[np.arange(300) == 0, np.full(300, 7.0)]
    scaler = Scaler.fit(columns, scaling)
    assert 1 <= np.ptp(scaler.transform(columns)[:, 0]) <= 2.001
    assert scaler.transform(np.array([[0, 1e6]]))[0, 1] == 0


def test_sparse_columns_get_the_dense_factors_and_keep_their_zeros():
    columns = np.c_[X[:, 0] * (X[:, 0] > 1), X[:, 1] > 4, X[:, 2]]
    scaler = Scaler.fit(sparse.csr_array(columns))
    np.testing.assert_allclose(scaler.factor, Scaler.fit(columns).factor)
    assert scaler.transform(sparse.csr_array(columns)).nnz == np.count_nonzero(columns)
