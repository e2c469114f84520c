"""`ThresholdClassifier`: fit a regression to a 0/1 target, and cut its scores in two."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from recla_core.arrays import Floats, Rows
from recla_core.data.dataset import (
    Dataset,
    check_alignment,
    check_dataset,
    draw_seed,
    prepares_own_input,
)
from recla_core.data.encoding import Encoder, Feature
from recla_core.fitting.table_estimator import TableEstimator
from recla_core.threshold.calibration import ScoreCalibration
from recla_core.threshold.curve import ThresholdCurve
from recla_core.threshold.labels import two_classes
from recla_core.threshold.objectives import LeastRecall, best_threshold, objective_of
from recla_core.threshold.scoring import (
    REGRESSOR_KINDS,
    fit_and_sweep,
    fit_rows,
    resolve_regressor,
    score_rows,
    split_rows,
)


class ThresholdClassifier(ClassifierMixin, TableEstimator):
    """Tell two classes apart: a row is positive when its score is above a threshold.

    Parameters
    ----------
    regressor : regressor, classifier or str, optional
        What gives the scores; by default, least squares with an intercept. A name is one from
        ``available("regressor")`` or ``available("learner")``. A classifier gives its probability
        of the positive class. A Pipeline or a RECLA estimator gets the table as it was given; any
        other gets it encoded.
    threshold : float, {"accuracy", "balanced_accuracy", "f1"}, Costs or LeastRecall, default=0.5
        A number, or what to tune it for. Tuning tries every threshold on out-of-fold scores.
    pos_label : label, optional
        The class that the regression sees as 1. By default, the second of `classes_`.
    evaluator : str, int or cross-validation splitter, default="cv"
        The folds, whose held-out scores tune the threshold and calibrate `predict_proba`.
    n_jobs : int, optional
        Workers for the folds, as in joblib. The result is the same for any number.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and a regressor whose own ``random_state`` is None.

    Attributes
    ----------
    threshold_ : float
    curve_ : ThresholdCurve or None
        Every threshold's result on the held-out rows, if the threshold was tuned. The best of
        them is optimistic, as it won a search.
    calibration_ : ScoreCalibration or None
        Turns scores into probabilities. None if the rows were too few to hold any out.
    feature_importances_ : ndarray of shape (n_columns,)
        Each column's share of what moves the score.
    classes_ : ndarray of shape (2,)
        The labels, sorted.
    pos_label_ : label
    regressor_ : estimator
        Fitted on all rows.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X was a data frame.

    Examples
    --------
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["low", "low", "low", "high", "high", "high"]
    >>> model = ThresholdClassifier(pos_label="high").fit(X, y)
    >>> round(model.boundary_, 6), model.predict([[4], [6]]).tolist()
    (5.0, ['low', 'high'])
    """

    component_kinds = {"regressor": REGRESSOR_KINDS, "evaluator": "evaluator"}

    def __init__(
        self,
        regressor: Any = None,
        threshold: Any = 0.5,
        pos_label: Any = None,
        evaluator: Any = "cv",
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.regressor = regressor
        self.threshold = threshold
        self.pos_label = pos_label
        self.evaluator = evaluator
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Fit the regressor, calibrate its scores, and tune the threshold unless it is a number.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            Numbers, text, categories, booleans and dates, with or without gaps.
        y : array-like of shape (n_rows,)
            Two distinct labels, of any type.
        sample_weight : array-like of shape (n_rows,), optional
            For the regressor and the tuning. Weight 0 is the same as leaving the row out.
        groups : array-like of shape (n_rows,), optional
            Rows with one label stay in one fold, so that the threshold suits new groups.

        Returns
        -------
        self
        """
        objective, seed = objective_of(self.threshold), draw_seed(self.random_state)
        regressor = resolve_regressor(self.regressor, seed)
        check_alignment(X, y=y)
        classes, positive, is_positive = two_classes(y, self.pos_label, sample_weight)
        raw = prepares_own_input(regressor) or isinstance(regressor, TableEstimator)
        can_memorise = self.regressor is not None
        data = check_dataset(
            X, is_positive, sample_weight, groups, raw=raw, few_copies_matter=can_memorise
        )
        curve, calibration = None, None
        try:
            splits = split_rows(self.evaluator, data, seed)
            model, encoder, curve = fit_and_sweep(regressor, data, splits, self.n_jobs)
        except ValueError as error:
            if objective is not None:
                raise
            model, encoder = fit_rows(regressor, data)  # Only the probabilities need the folds.
            warnings.warn(f"The model will give no probabilities. {error}", stacklevel=2)
        if curve is None or objective is None:
            threshold = float(self.threshold)
        else:
            threshold = best_threshold(curve, objective)
        if isinstance(objective, LeastRecall):
            threshold = _keep_recall(threshold, objective, model, encoder, data)
        if curve is not None:
            n_rows = min(len(data.merged()), sum(len(test) for _, test in splits))
            calibration = ScoreCalibration.of(curve, threshold, n_rows)
        self.regressor_, self.encoder_, self.calibration_ = model, encoder, calibration
        self.threshold_, self.curve_ = threshold, None if objective is None else curve
        self.classes_, self.positive_index_ = classes, positive
        self._remember_columns(data.schema, y)
        self._remember_rows(data)
        return self

    def predict_score(self, X: Any) -> Floats:
        """Return the regression's output: near 1 for a positive row and near 0 for a negative.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame
            A frame's columns are matched by name, and extra ones are ignored.

        Returns
        -------
        ndarray of shape (n_rows,)
            It can leave 0 to 1. For a probability, see `predict_proba`.
        """
        return self._in_chunks(X, self._point)

    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class, as held-out rows with such a score showed it.

        It rises with the score, so both rank rows alike. `predict` goes by the threshold, and so
        need not give the likelier class.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        ndarray of shape (n_rows, 2)
            A column for each of `classes_`.
        """
        scores = self.predict_score(X)
        if self.calibration_ is None:
            raise ValueError(
                "This model has no held-out scores to learn probabilities from: its folds failed, "
                "or RECLA 0.1.0 saved it. Fit it again, or rank rows by predict_score."
            )
        chances = self.calibration_(scores)
        return np.c_[1 - chances, chances] if self.positive_index_ else np.c_[chances, 1 - chances]

    def decision_function(self, X: Any) -> Floats:
        """Return the score minus the threshold.

        scikit-learn's scorers take a value above 0 to mean ``classes_[1]``, so the sign is
        reversed if `pos_label` is ``classes_[0]``.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        margin = self.predict_score(X) - self.threshold_
        return margin if self.positive_index_ else -margin

    def predict(self, X: Any) -> Any:
        """Return the positive label where the score is above the threshold, and else the other.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        above = self.predict_score(X) > self.threshold_
        return self.classes_[np.where(above, self.positive_index_, 1 - self.positive_index_)]

    @property
    def pos_label_(self) -> Any:
        """The label of the positive class."""
        return self.classes_[self.positive_index_]

    @property
    def coef_(self) -> Floats:
        """A linear regressor's slope for each of `coef_names_`; in log-odds if it is logistic."""
        return np.ravel(self._linear().coef_)

    @property
    def intercept_(self) -> float:
        """A linear regressor's intercept."""
        return float(np.ravel(self._linear().intercept_)[0])

    @property
    def coef_names_(self) -> list[str]:
        """What each of `coef_` multiplies: a column, or a feature such as "colour is red"."""
        self._linear()
        return [self._name(feature) for feature in self.encoder_.features]

    @property
    def boundary_(self) -> float:
        """With a linear model of one numeric column, the value at which the class changes."""
        slope, columns = self.coef_[0], self.schema_.columns
        if len(columns) != 1 or columns[0].kind != "number" or not slope:
            raise AttributeError("boundary_ needs a model of one numeric column, with a slope.")
        # Try the score as a line, then as a logistic curve, and let the model confirm which.
        for level in (self.threshold_, logit(self.threshold_)):
            value = float((level - self.intercept_) / slope)
            if np.isfinite(value):
                score = self._point(np.array([[value]]))[0]
                if abs(score - self.threshold_) < 1e-9 * (1 + abs(self.intercept_)):
                    return value
        raise AttributeError("boundary_ needs a linear or logistic score that meets the threshold.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _choice(self, parameter: str) -> Any:
        if getattr(self, parameter) is None:
            raise ValueError(f"The default {parameter} has no options. Give one that has.")
        return getattr(self, parameter)

    def _point(self, rows: Rows) -> Floats:
        return score_rows(self.regressor_, self.encoder_, rows)

    def _linear(self) -> Any:
        check_is_fitted(self, "schema_")
        if not hasattr(self.regressor_, "coef_"):
            raise AttributeError(f"{type(self.regressor_).__name__} has no coefficients.")
        return self.regressor_

    def _name(self, feature: Feature) -> str:
        column = self.schema_.columns[feature.column]
        if feature.kind == "is":
            return f"{column.name} is {column.categories[int(feature.constant)]}"
        if feature.kind == "code":
            return f"{column.name} is {feature.constant:.15g}"
        suffixes = {"value": "", "missing": " is missing", "mean": " (category's mean rank)"}
        return column.name + suffixes.get(feature.kind, f" ({feature.kind})")


def _keep_recall(
    threshold: float, least: LeastRecall, model: Any, encoder: Encoder, data: Dataset
) -> float:
    """Lower the threshold if the final model would miss the recall by a block of tied rows.

    Rows that look alike score a little differently in each fold, so the sweep can take part of
    such a block. The final model gives them one score, and must take all of it or none.
    """
    own = ThresholdCurve.from_scores(data.y, score_rows(model, encoder, data.rows), data.weights)
    enough = least.is_met(own)
    if enough[own.position(threshold)] or 2 * len(own.scores) > len(data):
        return threshold
    return float(own.thresholds[enough][-1])
