"""The stack: base models, a centre from their means, a classifier of the residual, a blend."""

from collections.abc import Callable, Sequence
from functools import partial

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers, Rows, take
from recla_core.data.dataset import Dataset
from recla_core.ensemble.base_models import LEVELS, BaseModel, Fitted, Problem, fit_base_models
from recla_core.ensemble.blending import blend_weights
from recla_core.ensemble.centring import Centring
from recla_core.ensemble.inputs import Inputs, fold_inputs
from recla_core.ensemble.recipe import Recipe
from recla_core.fitting.folds import Split
from recla_core.hooks.components import accepted

SECOND_FOLDS = 5
"""The blocks that a single held-out part is cut into, to cross-fit the residual's classifier."""


@attrs.frozen(eq=False)
class Stack:
    """From rows to quantiles on the warped scale.

    The `models` are the members and then the centres; a fit from a fold reads that fold's
    inputs, and their means are clipped to `reach`. The `shares` weight the members and, last,
    the `residual`, whose quantiles are drawn by `shrinkage` towards those of all the rows.
    """

    reach: Floats
    fold_inputs: tuple[Inputs, ...]
    models: tuple[BaseModel, ...]
    centring: Centring
    inputs: Inputs
    residual: BaseModel
    shares: Floats
    shrinkage: float = 0.0

    def quantiles(self, rows: Rows) -> Floats:
        """Return the blend's quantiles at `LEVELS`."""
        X, by_fold = self.inputs(rows), [inputs(rows) for inputs in self.fold_inputs]
        answers = [each.answer([X] if each.refit else by_fold) for each in self.models]
        means, stds, members = _unpack(self.models, answers, self.reach)
        centre, scale, features = self.centring(means, stds, X)
        residuals = self.residual.answer([features] * len(self.residual.fits))
        by_row, plain = _around(centre, scale, self.residual, residuals)
        return np.tensordot(self.shares, [*members, _shrunk(by_row, plain, self.shrinkage)], 1)


@attrs.frozen(eq=False)
class HeldOut:
    """Some rows' positions and weights, the base models' means, and the members' quantiles."""

    rows: Integers
    weights: Floats
    means: Floats
    quantiles: Floats
    blend: Floats


@attrs.frozen(eq=False)
class Stacking:
    """One fit of the stack to `z`, the warped target of `data`."""

    recipe: Recipe
    data: Dataset
    z: Floats
    splits: list[Split]
    seed: int
    n_jobs: int | None

    @property
    def weights(self) -> Floats | None:
        """The rows' weights, with a mean of 1."""
        return None if self.data.weights is None else self.data.weights / self.data.weights.mean()

    def first_level(self, X: Floats, deadline: float, step: Callable[..., None]) -> list[Fitted]:
        """Cross-fit the centres and then the members, and return the members first."""
        problem = Problem(partial(fold_inputs, self.data), self.z, self.weights, self.seed)
        uses = np.bincount(np.concatenate([train for train, _ in self.splits]), minlength=len(X))
        # The folds' models can stand for one fit on all the rows only if each row trains most.
        refit = bool(uses.min() < len(self.splits) / 2)
        unfitted: list[tuple[BaseModel, object]] = [
            (BaseModel(name, None, refit, gives_std="return_std" in accepted(each.predict)), each)
            for name, each in self.recipe.centres.items()
        ]
        for name, member in self.recipe.members.items():
            classes = problem.classes(self.recipe.splitter, member, X)
            unfitted.append((BaseModel(name, classes, refit), member))
        fitted = []
        for each in fit_base_models(unfitted, problem, self.splits, self.n_jobs, deadline):
            fitted.append(each)
            step(each.model.name)
        return sorted(fitted, key=lambda each: each.model.classes is None)

    def second_level(
        self, fitted: list[Fitted], inputs: Inputs, X: Floats, reach: Floats, point: str
    ) -> tuple[Stack, HeldOut]:
        """Fit the centre, the residual's classifier and the blend to out-of-fold answers."""
        rows = np.concatenate([test for _, test in self.splits])
        z, weights = self.z[rows], take(self.weights, rows)
        counts = np.ones(len(rows)) if weights is None else weights
        models, answers = zip(*fitted, strict=True)
        means, stds, members = _unpack(models, answers, reach)
        centring = Centring.fit(means, stds, z, counts, point)
        centre, scale, features = centring(means, stds, X[rows])

        problem = Problem(partial(_sides, features), (z - centre) / scale, weights, self.seed)
        learner, splits = self.recipe.residual, _second_splits(self.splits, self.data.units)
        unfitted = BaseModel("residual", problem.classes(self.recipe.splitter, learner, features))
        [(residual, residuals)] = fit_base_models(
            [(unfitted, learner)], problem, splits, self.n_jobs
        )
        in_order = np.concatenate([test for _, test in splits]).argsort()
        by_row, plain = _around(centre, scale, residual, residuals[in_order])

        shares = blend_weights(np.array([*members, by_row, plain]), z, counts)
        shrinkage = float(shares[-1] / shares[-2:].sum()) if shares[-1] else 0.0
        shares = np.r_[shares[:-2], shares[-2:].sum()]
        quantiles = np.array([*members, _shrunk(by_row, plain, shrinkage)])

        bagged = [] if all(each.refit for each in models) else self.splits
        by_fold = tuple(Inputs.fit(self.data.subset(train))[0] for train, _ in bagged)
        stack = Stack(reach, by_fold, models, centring, inputs, residual, shares, shrinkage)
        return stack, HeldOut(rows, counts, means, quantiles, np.tensordot(shares, quantiles, 1))


def _sides(X: Floats, train: Integers, test: Integers) -> tuple[Floats, Floats]:
    return X[train], X[test]


def _second_splits(splits: Sequence[Split], row_units: Integers) -> list[Split]:
    """Make folds of the held-out rows, as positions in the list of all the folds' test rows."""
    rows = np.concatenate([test for _, test in splits])
    units = row_units[rows]
    tests = np.split(np.arange(len(rows)), np.cumsum([len(test) for _, test in splits])[:-1])
    if len(splits) == 1:
        ranks = np.unique(units, return_inverse=True)[1]
        blocks = SECOND_FOLDS * ranks // (ranks.max() + 1)
        tests = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    trains = [np.flatnonzero(~np.isin(units, units[test])) for test in tests]
    # With one held-out row or group, there is no other to learn from.
    return [
        (train if len(train) else test, test) for train, test in zip(trains, tests, strict=True)
    ]


def _unpack(
    models: Sequence[BaseModel], answers: Sequence[Floats], reach: Floats
) -> tuple[Floats, Floats, list[Floats]]:
    """Return the means and any standard deviations as columns, and each member's quantiles."""
    means = np.column_stack([answer[:, 0] for answer in answers]).clip(*reach)
    rest = [(model, answer[:, 1:]) for model, answer in zip(models, answers, strict=True)]
    stds = np.hstack([means[:, :0], *(each for model, each in rest if model.classes is None)])
    return means, stds, [each for model, each in rest if model.classes is not None]


def _around(centre: Floats, scale: Floats, residual: BaseModel, answer: Floats) -> list[Floats]:
    """Return the target's quantiles from each row's own residual, and from all the rows'."""
    assert residual.classes is not None
    marginal = residual.classes.marginal
    plain = marginal.values[marginal.locate(LEVELS)]
    return [centre[:, None] + scale[:, None] * each for each in (answer[:, 1:], plain)]


def _shrunk(by_row: Floats, plain: Floats, shrinkage: float) -> Floats:
    return by_row + shrinkage * (plain - by_row)
