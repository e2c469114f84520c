import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from recla_core import rank_features


def test_the_strongest_three_of_the_breast_cancer_table():
    X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    assert [(name, round(r, 3)) for name, r in rank_features(X, benign, pos_label=0)[:3]] == [
        ("worst concave points", 0.794),
        ("worst perimeter", 0.783),
        ("mean concave points", 0.777),
    ]


def test_a_strong_negative_correlation_comes_first_with_its_sign(table):
    X, y = table
    ranking = rank_features(X * [-1e-10, 1, 1, 1e12], y)
    expected = np.corrcoef(X.T, y)[-1, :4] * [-1, 1, 1, 1]
    assert [each.column for each in ranking[:2]] == ["x0", "x1"]
    assert dict(ranking) == pytest.approx({f"x{i}": r for i, r in enumerate(expected)})


def test_a_constant_column_ranks_after_an_uncorrelated_one():
    X = pd.DataFrame(
        {"same": [0.1] * 4, "empty": [np.nan] * 4, "word": ["a"] * 4, "noise": [1, 2, 1, 2]}
    )
    assert rank_features(X, ["no", "no", "yes", "yes"]) == [
        *(("noise", 0), ("same", 0), ("empty", 0), ("word", 0))
    ]


def test_categories_correlate_through_their_means(table):
    X, y = table
    kinds = pd.Series(np.array(["b", "c", "a"])[np.digitize(X[:, 0], [-0.5, 0.5])])
    plain = np.corrcoef(pd.Series(y).groupby(kinds).transform("mean"), y)[0, 1]
    expected = np.sqrt(1 - (1 - plain**2) * 198 / 197)
    assert rank_features(pd.DataFrame({"kind": kinds}), y)[0].correlation == pytest.approx(expected)


def test_noise_in_many_categories_seldom_outranks_a_real_predictor():
    wins = 0
    for draw in map(np.random.default_rng, range(20)):
        X = pd.DataFrame({"real": draw.normal(size=100), "noise": draw.integers(30, size=100)})
        y = 0.45 * X["real"] + draw.normal(size=100)
        wins += rank_features(X.astype({"noise": "category"}), y)[0].column == "real"
    assert wins >= 17


def test_identifiers_do_not_look_like_causes(table):
    X, y = table
    frame = pd.DataFrame({"id": [f"r{i}" for i in range(200)], "size": X[:, 1]})
    frame["pair"] = [f"p{i // 2}" for i in range(200)]
    ranking = rank_features(frame, y)
    assert [each.column for each in ranking] == ["size", "pair", "id"]
    assert 0 <= ranking[1].correlation < 0.15


def test_a_whole_number_weight_is_a_repeated_row(table):
    X, y = table
    weights = np.arange(200) % 3
    repeated = rank_features(X.repeat(weights, axis=0), (y > 10).repeat(weights))
    assert dict(rank_features(X, y > 10, sample_weight=weights)) == pytest.approx(dict(repeated))


def test_three_text_labels_are_refused():
    with pytest.raises(ValueError, match="3 classes"):
        rank_features([[1], [2], [3]], ["a", "b", "c"])
