import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from recla_core.threshold import Costs, LeastRecall, ThresholdCurve
from recla_core.threshold.objectives import best_threshold

SCORES = st.one_of(st.integers(0, 5).map(lambda k: k / 5), st.floats(-2, 2))
ROWS = st.lists(st.tuples(st.booleans(), SCORES, st.integers(1, 4)), min_size=2, max_size=25)
OBJECTIVES = [
    "accuracy",
    "balanced_accuracy",
    "f1",
    Costs(false_positive=1, false_negative=3.5),
    LeastRecall(0.75),
]


def merit(objective, truth, called, weights):
    tp, fp = weights[called & truth].sum(), weights[called & ~truth].sum()
    fn, tn = weights[~called & truth].sum(), weights[~called & ~truth].sum()
    if isinstance(objective, Costs):
        return -(objective.false_positive * fp + objective.false_negative * fn)
    if isinstance(objective, LeastRecall):
        return tp / (tp + fp) if tp / (tp + fn) >= objective.recall else -1
    return {
        "accuracy": (tp + tn) / weights.sum(),
        "balanced_accuracy": (tp / (tp + fn) + tn / (tn + fp)) / 2,
        "f1": 2 * tp / (2 * tp + fp + fn),
    }[objective]


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
@given(rows=ROWS.filter(lambda rows: len({row[0] for row in rows}) == 2))
def test_the_tuned_threshold_equals_a_brute_force_sweeps(objective, rows):
    truth, scores, weights = map(np.array, zip(*rows, strict=True))
    calls = [scores > each for each in [-np.inf, *np.unique(scores)]]
    merits = np.array([merit(objective, truth, called, weights) for called in calls])
    winners = np.flatnonzero(np.isclose(merits, merits.max(), rtol=1e-12, atol=0))

    threshold = best_threshold(ThresholdCurve.from_scores(truth, scores, weights), objective)

    assert (scores > threshold).tolist() == calls[winners[len(winners) // 2]].tolist()


@pytest.mark.parametrize("name", ["accuracy", "balanced_accuracy", "f1", "recall", "precision"])
def test_each_metric_matches_scikit_learns_at_every_threshold(name):
    generator = np.random.default_rng(0)
    truth, scores = generator.random(60) < 0.3, generator.integers(0, 8, 60) / 7
    weights = generator.random(60)
    curve = ThresholdCurve.from_scores(truth, scores, weights)
    options = {"zero_division": 0} if name == "precision" else {}
    expected = [
        getattr(metrics, f"{name}_score")(truth, scores > each, sample_weight=weights, **options)
        for each in curve.thresholds
    ]
    np.testing.assert_allclose(getattr(curve, name), expected)


def test_a_threshold_never_falls_between_equal_scores():
    # Cutting inside the tie would make no mistake.
    curve = ThresholdCurve.from_scores([0, 0, 1, 1, 1], [0.0, 0.5, 0.5, 0.5, 1.0])
    assert curve.thresholds[1:].tolist() == [0.25, 0.75, 1.0]
    assert curve.accuracy.tolist() == [0.6, 0.8, 0.6, 0.4]


def test_adjacent_floats_are_told_apart():
    low = np.nextafter(1.0, 2)
    scores = np.array([low, np.nextafter(low, 2)])
    threshold = best_threshold(ThresholdCurve.from_scores([0, 1], scores), "accuracy")
    assert (scores > threshold).tolist() == [False, True]


def test_position_finds_the_result_of_any_threshold():
    curve = ThresholdCurve.from_scores([0, 1, 1], [0.1, 0.5, 0.9])
    found = [curve.true_positives[curve.position(each)] for each in (-3, 0.49, 0.5, 0.9, 7)]
    assert found == [2, 2, 1, 0, 0]


def test_a_row_of_weight_zero_adds_no_threshold():
    curve = ThresholdCurve.from_scores([0, 1, 1], [0.0, 0.2, 1.0], [1, 0, 1])
    assert best_threshold(curve, "accuracy") == 0.5


def test_a_recall_that_is_exactly_met_counts_despite_rounding_in_the_weights():
    truth, scores = [1, 0, 0] + [1] * 9, [0, 1, 2] + [3] * 9
    curve = ThresholdCurve.from_scores(truth, scores, np.full(12, 0.7))
    assert best_threshold(curve, LeastRecall(0.9)) == 2.5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Costs(false_positive=-1), "false_positive cost must be a number above 0"),
        (lambda: Costs(false_negative=float("nan")), "false_negative cost"),
        (lambda: LeastRecall(95), "at most 1, such as 0.95"),
        (lambda: ThresholdCurve.from_scores([1, 1], [0, 1]), "all of one class"),
        (lambda: ThresholdCurve.from_scores([1, 2], [0, 1]), "a 0 or a 1"),
        (lambda: ThresholdCurve.from_scores([0, 1], [0, np.nan]), "NaN.* row 1"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(ValueError, match=message):
        make()
