"""`ReclaEnsemble`: fit the stack, snap it to values that can occur, and calibrate it."""

import time
from numbers import Real
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats, Rows, weighted_mean
from recla_core.data.dataset import Dataset
from recla_core.distributions.calibration import calibrate
from recla_core.distributions.distribution import Calibration, Distribution
from recla_core.ensemble.base_models import one_thread
from recla_core.ensemble.blending import SCORED
from recla_core.ensemble.inputs import Inputs
from recla_core.ensemble.recipe import Recipe
from recla_core.ensemble.seen import SeenRows
from recla_core.ensemble.stack import HeldOut, Stacking
from recla_core.ensemble.support import Support
from recla_core.ensemble.target import Target
from recla_core.fitting.estimator import DistributionRegressor
from recla_core.fitting.folds import Split, count_held_out, make_folds, with_max_rows
from recla_core.fitting.held_out import OutOfFold
from recla_core.fitting.metrics import crps
from recla_core.fitting.progress import progress_bar
from recla_core.hooks.registry import available, get

FOLD_ROWS = 50_000
"""The most rows that a named evaluator makes folds of. With no search, it can afford many."""
FIRST_LEVEL_TIME = 0.7
"""The share of ``max_seconds`` in which base models may start. The rest is for the blend."""


class ReclaEnsemble(DistributionRegressor):
    """An accurate predicted distribution, from several classifiers and with no tuning.

    The members classify the target. Their means and some regressors' predictions are mixed into
    a centre, and one more member classifies the residual from it. The members' quantiles are
    then averaged. Every weight comes from held-out rows.

    Parameters
    ----------
    effort : {"default", "fast"}, default="default"
        Sets the components that aren't given. See ``get("effort", "fast")``.
    members : list of str or classifier, optional
        Names from ``available("learner")``, or any scikit-learn classifiers.
    centres : list of str or regressor, optional
        Names from ``available("regressor")``, or any scikit-learn regressors. With ``[]``, the
        members alone make the centre. Both get the table encoded as numbers, with no gaps.
    evaluator : str, int or cross-validation splitter, default="cv"
        The folds. Their models are averaged if each row trains at least half of them;
        otherwise, as with "holdout" and "time_series", the models are fitted again on all rows.
    n_jobs : int, optional
        Workers, as in joblib. The result is the same for any number.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and any component whose own ``random_state`` is None.
    verbose : bool, default=False
        Show a progress bar on standard error.
    splitter : str or callable, optional
        Cuts the target, and the residual, into the members' classes.
    residual : str or classifier, optional
        The learner that classifies the residual.
    point : {"median", "mean"}, default="median"
        What `predict` gives, and what the centre is fitted for. The median has the least
        absolute error, and the mean the least squared error.
    max_seconds : float, optional
        Blend the centres and members that are fitted by about this time, taking them in that
        order. The first is always fitted, and a fit that has started runs to its end.
    time : "auto", str or None, default="auto"
        The column that orders rows in time; see `ReclaRegressor`.

    Attributes
    ----------
    members_ : list of dict
        Each member's ``name``, out-of-fold ``crps`` and ``weight`` in the blend. The last is
        the classifier of the residual. ``pandas.DataFrame(model.members_)`` makes a table.
    centres_ : list of dict
        Each member's and regressor's ``name``, out-of-fold ``mae`` and ``weight`` in the centre.
    crps_ : float
        The blend's out-of-fold CRPS. It is a little optimistic, as the weights were fitted to it.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only if X was a data frame.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = ReclaEnsemble(effort="fast").fit(X, y)
    >>> [member["name"] for member in model.members_]
    ['ordinal_forest', 'residual']
    >>> model.predict_interval(X[:3], coverage=0.9).shape
    (3, 2)
    """

    component_kinds = {
        "members": "learner",
        "centres": "regressor",
        "residual": "learner",
        "splitter": "splitter",
        "evaluator": "evaluator",
    }

    def __init__(
        self,
        effort: str = "default",
        members: Any = None,
        centres: Any = None,
        evaluator: Any = "cv",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
        splitter: Any = None,
        residual: Any = None,
        point: str = "median",
        max_seconds: float | None = None,
        time: str | None = "auto",
    ) -> None:
        self.effort = effort
        self.members = members
        self.centres = centres
        self.evaluator = evaluator
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.splitter = splitter
        self.residual = residual
        self.point = point
        self.max_seconds = max_seconds
        self.time = time

    def _choice(self, parameter: str) -> Any:
        try:
            usual = get("effort", str(self.effort))
        except LookupError:
            names = " or ".join(map(repr, available("effort")))
            raise ValueError(f"No effort is named {self.effort!r}. Use {names}.") from None
        given = getattr(self, parameter)
        return usual.get(parameter) if given is None else given

    def _deadline(self) -> float:
        if self.max_seconds is None:
            return np.inf
        if not (isinstance(self.max_seconds, Real) and self.max_seconds > 0):
            raise ValueError(f"max_seconds must be above 0, or None, not {self.max_seconds!r}.")
        return time.time() + FIRST_LEVEL_TIME * self.max_seconds

    def _fit(self, data: Dataset, seed: int) -> list[OutOfFold]:
        """Fit the members and centres in each fold, then weight and calibrate them."""
        if self.point not in ("median", "mean"):
            raise ValueError(f"point must be 'median' or 'mean', not {self.point!r}.")
        deadline, recipe = self._deadline(), Recipe.of(self._choice)
        splits = make_folds(with_max_rows(self.evaluator, FOLD_ROWS), data, seed)
        with progress_bar(self.verbose, "Models") as step, one_thread():
            inputs, X = Inputs.fit(data)
            target = Target.of(X, data.y, self.point)
            stacking = Stacking(recipe, data, target.learnt(), splits, seed, self.n_jobs)
            fitted = stacking.first_level(X, deadline, step)
            self.stack_, held_out = stacking.second_level(
                fitted, inputs, X, target.reach(), self.point
            )
        self.warp_, credible = target.warp, attrs.evolve(data, y=target.credible)
        out_of_fold = self._calibrate(target.support(data.weights), held_out, credible, splits)
        self._record_scores(held_out, data.y[held_out.rows])
        self.seen_ = None
        if data.agreement:
            self.seen_ = SeenRows.fit(inputs(data.rows), data, self.support_.possible)
        return out_of_fold

    def _calibrate(
        self, support: Support, held_out: HeldOut, data: Dataset, splits: list[Split]
    ) -> list[OutOfFold]:
        y, weights, blend = data.y[held_out.rows], held_out.weights, held_out.blend
        self.n_calibration_rows_, n_groups = count_held_out(splits, data)
        # The levels can't be calibrated until ties have their share, and then they move the tails.
        raw = support.matched(blend, Calibration(), y, weights).distribution(blend, Calibration())
        self.calibration_ = support.within_outliers(calibrate([(raw, y)], weights, n_groups))
        self.support_ = support.matched(blend, self.calibration_, y, weights)
        by_fold = np.split(blend, np.cumsum([len(test) for _, test in splits])[:-1])
        return [
            OutOfFold(*split, self.support_.distribution(quantiles, self.calibration_))
            for split, quantiles in zip(splits, by_fold, strict=True)
        ]

    def _record_scores(self, held_out: HeldOut, y: Floats) -> None:
        stack, weights = self.stack_, held_out.weights
        scores = [
            float(weighted_mean(crps(y, self.warp_.inverse(quantiles[:, SCORED])), weights))
            for quantiles in (*held_out.quantiles, held_out.blend)
        ]
        self.crps_ = scores.pop()
        members = [each for each in (*stack.models, stack.residual) if each.classes is not None]
        self.members_ = [
            {"name": member.name, "crps": score, "weight": float(share)}
            for member, score, share in zip(members, scores, stack.shares, strict=True)
        ]
        errors = weighted_mean(np.abs(self.warp_.inverse(held_out.means.T) - y), weights)
        self.centres_ = [
            {"name": model.name, "mae": float(error), "weight": float(share)}
            for model, error, share in zip(
                stack.models, errors, stack.centring.weights, strict=True
            )
        ]

    def _distribution(self, rows: Rows) -> Distribution:
        quantiles = self.stack_.quantiles(rows)
        if self.seen_ is not None:
            quantiles = self.seen_.sharpen(self.stack_.inputs(rows), quantiles, self.calibration_)
        return self.support_.distribution(quantiles, self.calibration_)

    def _point(self, rows: Rows) -> Floats:
        predicted = self._distribution(rows)
        return predicted.mean() if self.point == "mean" else predicted.quantile(0.5)
