"""`ReclaEnsemble`: fit the stack, snap it to values that can occur, and calibrate it."""

from typing import Any

import numpy as np

from recla_core.arrays import Floats, Rows, weighted_mean
from recla_core.data.dataset import Dataset
from recla_core.distributions.calibration import calibrate
from recla_core.distributions.distribution import Distribution
from recla_core.ensemble.blending import SCORED
from recla_core.ensemble.crossfit import one_thread
from recla_core.ensemble.efforts import make_recipe
from recla_core.ensemble.recall import Recall, merge_copies
from recla_core.ensemble.stack import HeldOut, fit_stack
from recla_core.ensemble.support import distribution_of, match_ties, possible_values
from recla_core.fitting.estimator import DistributionRegressor, OutOfFold
from recla_core.fitting.folds import count_held_out, make_folds, with_max_rows
from recla_core.fitting.metrics import crps
from recla_core.fitting.progress import progress_bar


class ReclaEnsemble(DistributionRegressor):
    """An accurate predicted distribution, from several classifiers and with no tuning.

    The members classify the target. Their means and some regressors' predictions are mixed into
    a centre, and one more member classifies the residual from it. The members' quantiles are
    then averaged. Every weight comes from held-out rows. `predict` gives the median.

    Parameters
    ----------
    effort : {"default", "fast"}, default="default"
        Sets the members and centres that aren't given.
    members : list of str or classifier, optional
        Names from ``available("learner")``, or any scikit-learn classifiers.
    centres : list of regressor, optional
        Any scikit-learn regressors. With ``[]``, the members alone make the centre. Members and
        centres all get the table encoded as numbers, with no gaps.
    evaluator : str, int or cross-validation splitter, default="cv"
        The folds. Their models are averaged if each row trains at least half of them;
        otherwise, as with "holdout" and "time_series", the models are fitted again on all rows.
    n_jobs : int, optional
        Workers, as in joblib. The result is the same for any number.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and any component whose own ``random_state`` is None.
    verbose : bool, default=False
        Show a progress bar on standard error.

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

    component_kinds = {"members": "learner", "evaluator": "evaluator"}

    def __init__(
        self,
        effort: str = "default",
        members: Any = None,
        centres: Any = None,
        evaluator: Any = "cv",
        n_jobs: int | None = None,
        random_state: Any = 0,
        verbose: bool = False,
    ) -> None:
        self.effort = effort
        self.members = members
        self.centres = centres
        self.evaluator = evaluator
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, given: Dataset, seed: int) -> list[OutOfFold]:
        """Fit the members and centres in each fold, then weight and calibrate them."""
        evaluator = with_max_rows(self.evaluator, 50_000)  # With no search, it can afford more.
        data, splits = merge_copies(given, make_folds(evaluator, given, seed))
        recipe = make_recipe(self.effort, self.members, self.centres, len(data))
        with progress_bar(self.verbose, "Models") as step, one_thread():
            stack, held_out = fit_stack(recipe, data, splits, seed, self.n_jobs, step)

        truth, weights = data.y[held_out.rows], held_out.weights
        blend = np.tensordot(stack.shares, held_out.quantiles, 1)
        support = match_ties(possible_values(data.y, stack.warp), blend, truth, weights)
        n_rows, n_groups = count_held_out(splits, data)
        self.calibration_ = calibrate([(distribution_of(blend, support), truth)], weights, n_groups)
        self.stack_, self.support_, self.n_calibration_rows_ = stack, support, n_rows
        self.recall_ = None
        if given.copies is not None:
            self.recall_ = Recall.fit(stack.inputs(given.rows), given.y, support)
        self._record_scores(held_out, blend, truth)
        return []

    def _record_scores(self, held_out: HeldOut, blend: Floats, y: Floats) -> None:
        stack, weights = self.stack_, held_out.weights
        scores = [
            float(weighted_mean(crps(y, stack.warp.inverse(quantiles[:, SCORED])), weights))
            for quantiles in (*held_out.quantiles, blend)
        ]
        self.crps_ = scores.pop()
        members = [each for each in (*stack.voters, stack.residual) if each.classes is not None]
        self.members_ = [
            {"name": member.name, "crps": score, "weight": float(share)}
            for member, score, share in zip(members, scores, stack.shares, strict=True)
        ]
        errors = weighted_mean(np.abs(stack.warp.inverse(held_out.means.T) - y), weights)
        self.centres_ = [
            {"name": voter.name, "mae": float(error), "weight": float(share)}
            for voter, error, share in zip(
                stack.voters, errors, stack.centring.weights, strict=True
            )
        ]

    def _distribution(self, rows: Rows) -> Distribution:
        quantiles = self.stack_.quantiles(rows)
        if self.recall_ is not None:
            quantiles = self.recall_.sharpen(self.stack_.inputs(rows), quantiles)
        return distribution_of(quantiles, self.support_, self.calibration_)
