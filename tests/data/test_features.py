import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from recla_core import ReclaRegressor


def quick(learner="tree"):
    return ReclaRegressor(learner, "ep", n_intervals=12)


@pytest.fixture
def raw():
    generator = np.random.default_rng(0)
    size, count = generator.normal(size=300), generator.integers(5, size=300)
    colour = generator.choice(["red", "green", "blue"], 300)
    flag, day = generator.random(300) < 0.5, generator.integers(900, size=300)
    columns = {
        "size": size.tolist(),
        "count": count.tolist(),
        "colour": colour.tolist(),
        "flag": flag.tolist(),
        "day": [dt.datetime(2020, 1, 1) + dt.timedelta(int(each)) for each in day],
    }
    for offset, cells in enumerate(columns.values()):
        cells[offset::40] = [None] * len(cells[offset::40])
    return columns, size + count / 2 + 4 * (colour == "red") + 2 * flag + day / 400


FRAMES = {
    "nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "arrow-backed": lambda columns: pd.DataFrame(columns).convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "categorical": lambda columns: pd.DataFrame(columns).astype({"colour": "category"}),
    "text dates": lambda c: pd.DataFrame({**c, "day": [d and d.isoformat() for d in c["day"]]}),
    "polars": pl.DataFrame,
    "polars dates": lambda c: pl.DataFrame(c).cast({"day": pl.Date, "colour": pl.Categorical}),
    "pyarrow": pa.table,
    "lists": lambda columns: [list(row) for row in zip(*columns.values(), strict=True)],
}


@pytest.mark.parametrize("make", FRAMES.values(), ids=FRAMES)
def test_every_kind_of_table_gives_the_same_model(raw, make):
    columns, y = raw
    reference = quick("lda").fit(pd.DataFrame(columns), y)
    assert reference.score(pd.DataFrame(columns), y) > 0.9
    expected = reference.predict(pd.DataFrame(columns))
    assert (quick("lda").fit(make(columns), y).predict(make(columns)) == expected).all()
    assert (reference.predict(make(columns)) == expected).all()


@pytest.mark.parametrize("learner", ["tree", "knn", "lda", "linear", "naive_bayes", "logistic"])
def test_one_row_gets_the_answer_it_gets_in_a_batch(raw, learner):
    frame, y = pd.DataFrame(raw[0]), raw[1]
    model = quick(learner).fit(frame, y)
    batch = np.c_[model.predict(frame), model.predict_interval(frame)]
    for row in range(7):  # Alone, a row with a gap makes a column of no particular type.
        one = pd.DataFrame({name: cells[row : row + 1] for name, cells in raw[0].items()})
        assert (np.c_[model.predict(one), model.predict_interval(one)] == batch[row]).all()


def test_columns_are_matched_by_name(raw):
    frame, y = pd.DataFrame(raw[0]), raw[1]
    model = quick().fit(frame, y)
    assert (model.predict(frame.iloc[:, ::-1].assign(extra="x")) == model.predict(frame)).all()
    with pytest.raises(ValueError, match="lacks the column 'colour'"):
        model.predict(frame.drop(columns="colour"))


def test_a_new_category_or_a_new_gap_gets_a_prediction(raw):
    frame, y = pd.DataFrame(raw[0]), raw[1]
    whole = frame.notna().all(axis=1)
    model = quick("lda").fit(frame[whole], y[whole])
    assert np.isfinite(model.predict(frame.assign(colour="mauve"))).all()
    assert model.score(frame, y) > 0.85


def test_a_text_that_differs_in_every_row_changes_nothing(raw):
    frame, y = pd.DataFrame(raw[0]), raw[1]
    with_id = frame.assign(id=[f"row {row}" for row in range(300)])
    model = quick("knn").fit(with_id, y)
    assert (model.predict(with_id) == quick("knn").fit(frame, y).predict(frame)).all()
    assert model.schema_.columns[-1].categories == ()


def test_many_categories_are_learnt_without_a_leak():
    generator = np.random.default_rng(0)
    codes, noise = generator.integers(200, size=3000), generator.normal(size=3000)
    frame = pd.DataFrame({"town": [f"town {code}" for code in codes]})
    y = generator.normal(scale=5, size=200)[codes] + noise
    model = quick().fit(frame[:2000], y[:2000])
    assert model.learner_.n_features_in_ == 1
    assert model.score(frame[2000:], y[2000:]) > 0.8
    useless = quick().fit(frame[:600], noise[:600])
    assert useless.best_trial_.score > 0.98 * useless.baseline_score_


def test_a_gap_can_be_the_signal():
    gap = np.arange(100) % 2 == 0
    X = np.where(gap, np.nan, np.random.default_rng(0).normal(size=100))[:, None]
    assert (ReclaRegressor("lda").fit(X, gap * 10).predict(X) == gap * 10).all()


def test_weekdays_are_learnt_from_dates():
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=200, tz="UTC")})
    y = (frame["day"].dt.day_of_week >= 5) * 100
    assert (ReclaRegressor().fit(frame[:150], y[:150]).predict(frame[150:]) == y[150:]).all()


def test_numbers_held_as_text_are_numbers_and_a_stray_word_is_named(table):
    X, y = table
    frame = pd.DataFrame({"price": X[:, 0].astype(str)})
    assert quick("lda").fit(frame, y).score(frame, y) > 0.8
    frame.loc[14, "price"] = "approx 300"
    with pytest.raises(ValueError, match=r"'price' holds numbers, but row 14 .* 'approx 300'"):
        quick().fit(frame, y)


def test_infinity_and_too_many_columns_are_refused(table):
    X, y = table
    X[7, 2] = np.inf
    with pytest.raises(ValueError, match="'x2' has infinity in row 7"):
        quick().fit(X, y)
    with pytest.raises(ValueError, match="10,001 columns"):
        quick().fit(sparse.csr_array((200, 10_001)), y)


@pytest.mark.parametrize("learner", ["tree", "knn", "lda"])
def test_sparse_matrices_with_gaps(table, learner):
    X, y = table
    X = np.where(np.abs(X) < 0.3, 0, X)
    X[::50, 3] = np.nan
    model = quick(learner).fit(sparse.coo_matrix(X), y)
    assert model.score(sparse.csc_array(X), y) > 0.8
    assert (model.predict(X) == model.predict(sparse.csr_array(X))).all()


def test_a_pipeline_gets_the_frame_it_expects():
    words = np.random.default_rng(0).choice(["small", "large"], 100)
    frame = pd.DataFrame(
        {"note": [f"a {w} one, {i}" for i, w in enumerate(words)], "tags": [[]] * 100}
    )
    y = (words == "large") * 50
    learner = make_pipeline(
        make_column_transformer((CountVectorizer(), "note")), LogisticRegression()
    )
    model = ReclaRegressor(learner).fit(frame, y)
    assert (model.predict(frame[["tags", "note"]]) == y).all()


@pytest.mark.parametrize("name", ["paid", "index"])
def test_distinct_whole_numbers_are_a_feature_whatever_their_name(name):
    frame = pd.DataFrame({name: np.random.default_rng(0).permutation(300)[:100]})
    assert quick("tree").fit(frame, frame[name] * 2).score(frame, frame[name] * 2) > 0.9


@pytest.mark.parametrize("spell", [pd.Series, pl.Series, lambda days: days.map(str)])
def test_weekdays_go_by_the_local_clock(spell):
    days = pd.date_range("2024-01-01", periods=200, tz="Europe/Oslo")
    frame = (
        pl.DataFrame({"t": spell(days)}) if spell is pl.Series else pd.DataFrame({"t": spell(days)})
    )
    model = ReclaRegressor("tree").fit(frame, (days.day_of_week >= 5) * 10)
    assert "weekday of t is Sat or Sun" in model.rules()


@pytest.mark.parametrize("spell", [lambda months: months, lambda months: months.astype(str)])
def test_months_are_dates(spell):
    frame = pd.DataFrame({"month": spell(pd.period_range("2000-01", periods=100, freq="M"))})
    assert quick("tree").fit(frame, np.arange(100)).score(frame, np.arange(100)) > 0.9


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"{n % 12 + 1}/{n // 12 + 1}/2024" for n in range(50)], "02 January 2024 or"),
        ([f"{n * 917:,}" for n in range(50)], "could be 1834 or 1.834.* Convert the column"),
        ([*pd.date_range("2024-01-01", periods=49).astype(str), "unknown"], "row 49.*'unknown'"),
    ],
)
def test_dates_and_numbers_never_turn_silently_into_categories(cells, message):
    frame = pd.DataFrame({"column": cells})
    with pytest.raises(ValueError, match=message):
        quick("tree").fit(frame, np.arange(50))
    assert quick("tree").fit(frame.astype("category"), np.arange(50)).n_features_in_ == 1


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_a_sentinel_does_not_erase_a_column_of_mostly_zeros(table, container):
    X = table[0][:, :1].clip(min=0.2) - 0.2
    y = 3 * X[:, 0]
    X[0] = 999_999_999
    assert quick("tree").fit(container(X), y).score(container(X[1:]), y[1:]) > 0.9


def test_a_sparse_column_far_from_zero_is_centred(table):
    X, y = sparse.csr_array(table[0] + [1e9, 0, 0, 0]), table[1]
    assert quick("logistic").fit(X, y).score(X, y) > 0.8


def test_many_categories_go_by_the_weights():
    draw = np.random.default_rng(0)
    codes, wrong = draw.integers(50, size=2000), draw.random(2000) < 0.7
    frame, truth = pd.DataFrame({"shop": [f"s{code}" for code in codes]}), codes * 7 % 50
    y = np.where(wrong, 49 - truth, truth) + draw.normal(size=2000)
    model = quick("tree").fit(frame, y, sample_weight=np.where(wrong, 1e-6, 1))
    assert model.score(frame, truth) > 0.9
