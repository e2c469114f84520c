import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from recla_builtin.learners import Scorecard
from recla_builtin.learners.scorecard.variables import decimal, roundest
from recla_core import Condition, Rate, ReclaRegressor

DRAW = np.random.default_rng(0)
X, NOISE = DRAW.random((5000, 3)), DRAW.normal(size=5000)


def quick(**options):
    return ReclaRegressor(splitter="ep", n_intervals=40, evaluator=2, **options)


def error(model, X, truth):
    return np.abs(model.predict(X) - truth).mean()


def test_it_is_the_default_and_finds_the_lines_that_made_the_data():
    draw = np.random.default_rng(0)
    homes = pd.DataFrame(
        {
            "area": draw.integers(40, 201, 1000),
            "built": draw.integers(1900, 2020, 1000),
            "district": draw.choice(["centre", "harbour", "hill", "north", "south"], 1000),
        }
    )
    price = 100 + (homes["area"] - 80).clip(0) * (homes["built"] > 1985) + NOISE[:1000]
    price += 40 * homes["district"].isin(["harbour", "hill"])
    lines = {line.conditions: line for line in ReclaRegressor().fit(homes, price).rules().rows}
    by_district = lines[(Condition("district", "in", ("harbour", "hill")),)]
    by_area = lines[(Condition("built", ">", 1985),)]
    assert by_area.rate == Rate("area", 10, 80, 200) and len(lines) <= 3
    assert by_district.points / by_area.points == pytest.approx(4, rel=0.03)
    assert by_district.n_rows == homes["district"].isin(["harbour", "hill"]).sum()


def test_sharp_steps_are_found_exactly():
    y = 10 * (X[:, 0] > 0.37) + 5 * (X[:, 1] > 0.6) * (X[:, 2] <= 0.2)
    model = ReclaRegressor().fit(X[:1000], y[:1000])
    assert len(model.rules().rows) == 2 and np.mean(model.predict(X) == y) > 0.997


def test_noise_gets_no_lines():
    assert quick().fit(X[:600], NOISE[:600]).rules().rows == ()


@pytest.mark.parametrize("max_lines", [3, 20])
def test_a_card_keeps_to_its_size(max_lines):
    y = np.sin(9 * X[:, 0] * X[:, 1]) + np.cos(7 * X[:, 2])
    rules = quick(learner=Scorecard(max_lines)).fit(X[:600], y[:600]).rules()
    assert len(rules.rows) == max_lines and len(rules.table) <= 12
    assert all(len(line.conditions) + bool(line.rate) <= 3 for line in rules.rows)


def test_a_bad_size_is_refused():
    with pytest.raises(ValueError, match="max_lines"):
        Scorecard(max_lines=0).fit(X[:10], np.arange(10) % 2)


def test_a_huge_code_in_most_rows_leaves_the_ordinary_values_in_view():
    is_code = X[:, 1] < 0.6
    coded, truth = (
        np.where(is_code, 999999999, X[:, 0])[:, None],
        np.where(is_code, 5, 10 * X[:, 0]),
    )
    assert error(quick().fit(coded[:600], (truth + NOISE / 2)[:600]), coded, truth) < 0.15


def test_a_rare_gap_in_an_idle_column_does_no_harm():
    train, new = X[:300].copy(), X.copy()
    train[0, 1] = new[:, 1] = np.nan
    assert error(quick().fit(train, (10 * X[:, 0] + NOISE / 2)[:300]), new, 10 * X[:, 0]) < 0.2


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_the_scale_of_features_changes_nothing(table, factor):
    X, y = table
    expected = quick().fit(X, y).predict(X)
    assert quick().fit(X * factor, y).predict(X * factor) == pytest.approx(expected)


def test_weights_decide_between_rows_and_their_scale_changes_nothing():
    heavy = np.arange(400) % 2 == 0
    y, weights = np.where(heavy, 10, -10) * X[:400, 0] + NOISE[:400] / 5, np.where(heavy, 500.0, 1)
    model = quick().fit(X[:400], y, weights)
    assert error(model, X, 10 * X[:, 0]) < 0.2
    assert quick().fit(X[:400], y, weights * 1e-6).rules() == model.rules()


def test_a_rare_flag_keeps_its_large_effect():
    flagged = np.c_[X[:4000, 0], np.arange(4000) % 400 == 0]
    truth = 100 + 10 * flagged[:, 0] + 5000 * flagged[:, 1]
    model = ReclaRegressor().fit(flagged, truth + NOISE[:4000])
    assert model.predict([[0.5, 1], [0.5, 0]]) == pytest.approx([5105, 105], rel=0.003)
    assert error(model, flagged, truth) < 0.3


@pytest.mark.parametrize(("every", "size"), [(97, 1e12), (15, 1e3)])
def test_outliers_that_nothing_explains_are_ignored(every, size):
    y = 10 * X[:1000, 0] + NOISE[:1000] / 2 + size * (np.arange(1000) % every == 0)
    assert error(ReclaRegressor().fit(X[:1000], y), X, 10 * X[:, 0]) < 0.3


def test_an_exclusive_or_is_found_among_200_columns():
    wide = np.random.default_rng(1).random((3000, 200))
    labels = (wide[:, 17] > 0.5) ^ (wide[:, 123] > 0.5)
    assert Scorecard(4).fit(wide[:2000], labels[:2000]).score(wide[2000:], labels[2000:]) > 0.98


def test_a_weak_column_is_found_behind_many_copies_of_a_strong_one():
    copies = X[:1000, :1] + np.random.default_rng(1).normal(0, 0.02, (1000, 60))
    y = 10 * X[:1000, 0] + X[:1000, 1]
    card = Scorecard(4).fit(np.c_[copies, X[:1000, 1]], y > 5, target=y).card_
    assert (60,) in [factor.features for term in card.terms for factor in term.factors]


def test_a_sparse_table_gives_the_card_of_the_dense_one():
    rows = sparse.random(400, 600, 0.1, format="csr", random_state=0)
    labels = (rows[:, [3, 500]].toarray().sum(axis=1) * 4).astype(int).clip(max=3)
    by_sparse, by_dense = (Scorecard(4).fit(each, labels) for each in (rows, rows.toarray()))
    assert by_sparse.card_.terms == by_dense.card_.terms and by_sparse.score(rows, labels) > 0.9


def test_intervals_widen_where_the_noise_grows():
    y = 10 * X[:, 0] + NOISE * (0.2 + 2 * X[:, 0])
    ends = quick().fit(X[:2000], y[:2000]).predict_interval(X[2000:])
    inside = (ends[:, 0] <= y[2000:]) & (y[2000:] <= ends[:, 1])
    for part in (X[2000:, 0] < 0.3, X[2000:, 0] > 0.7):
        assert inside[part].mean() == pytest.approx(0.9, abs=0.05)


def test_means_add_up_and_tails_hold_on_a_skewed_target_with_zeros():
    y = np.exp(2 * X[:, 0] + NOISE) * (X[:, 2] > 0.25)
    rows = X[:, :2]
    distribution = ReclaRegressor().fit(rows[:2500], y[:2500]).predict_distribution(rows[2500:])
    assert distribution.mean().mean() == pytest.approx(y[:2500].mean(), rel=0.05)
    assert 0.003 < np.mean(y[2500:] > distribution.quantile(0.99)) < 0.02


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(8.26, 8.27, 8.26), (0.29, 0.31, 0.3), (0.3, 0.4, 0.3), (1983, 1992, 1990), (-3, 4, 0)],
)
def test_a_threshold_is_the_roundest_number_in_its_gap(low, high, expected):
    [digits], [exponent] = roundest(np.array([low]), np.array([high]))
    assert decimal(digits, exponent) == expected
