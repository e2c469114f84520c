"""The fitted ensemble: voters, a centre from their means, a classifier of the residual, a blend."""

from collections.abc import Callable, Sequence

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers, Rows, take
from recla_core.data.dataset import Dataset
from recla_core.ensemble.blending import Centring, blend_weights
from recla_core.ensemble.crossfit import Fold, Plan, second_splits, trains_on_every_row
from recla_core.ensemble.efforts import Recipe, gains_from_refit
from recla_core.ensemble.inputs import Inputs
from recla_core.ensemble.voters import Voter, classes_for
from recla_core.ensemble.warp import Warp, choose_warp
from recla_core.fitting.folds import Split


@attrs.frozen(eq=False)
class Stack:
    """From rows to quantiles on the warped scale.

    The `voters` are the members and then the centres; a fit from a fold reads that fold's
    inputs, and their means are clipped to `reach`. The `shares` weight the members and, last,
    the `residual`.
    """

    warp: Warp
    reach: Floats
    fold_inputs: tuple[Inputs, ...]
    voters: tuple[Voter, ...]
    centring: Centring
    inputs: Inputs
    residual: Voter
    shares: Floats

    def quantiles(self, rows: Rows) -> Floats:
        """Return the blend's quantiles at `LEVELS`."""
        X, by_fold = self.inputs(rows), [inputs(rows) for inputs in self.fold_inputs]
        answers = [voter.answer([X] if voter.refit else by_fold) for voter in self.voters]
        centre, scale, features = self.centring(_means(self.voters, answers, self.reach), X)
        strays = self.residual.answer([features] * len(self.residual.fits))
        quantiles = _quantiles(self.voters, answers, self.residual, strays, centre, scale)
        return np.tensordot(self.shares, quantiles, 1)


@attrs.frozen(eq=False)
class HeldOut:
    """Some rows' positions and weights, each voter's means, and each member's quantiles."""

    rows: Integers
    weights: Floats
    means: Floats
    quantiles: Floats


def fit_stack(
    recipe: Recipe,
    data: Dataset,
    splits: list[Split],
    seed: int,
    n_jobs: int | None,
    step: Callable[..., None],
) -> tuple[Stack, HeldOut]:
    """Fit the voters in each fold, and all the rest on their held-out answers."""
    inputs, X = Inputs.fit(data)
    warp = choose_warp(X, data.y)
    z = warp.for_learning(data.y)
    weights = None if data.weights is None else data.weights / data.weights.mean()
    reach = np.array([z.min() - np.ptp(z), z.max() + np.ptp(z)])

    fold_inputs, folds = [], []
    for train, test in splits:
        encode, X_train = Inputs.fit(data.subset(train))
        fold_inputs.append(encode)
        folds.append(Fold(X_train, train, encode(take(data.rows, test))))
    folds.append(Fold(X, np.arange(len(data))))
    refit = not trains_on_every_row(splits, len(data))
    unfitted = []
    for name, member in recipe.members.items():
        unfitted.append((Voter(name, classes_for(member, z, weights), refit), member))
    for name, regressor in recipe.centres.items():
        unfitted.append((Voter(name, None, refit or gains_from_refit(regressor)), regressor))
    voters, answers = Plan(unfitted, folds, z, weights, seed).run(n_jobs, step)
    del folds

    rows = np.concatenate([test for _, test in splits])
    z, weights = z[rows], take(weights, rows)
    counts = np.ones(len(rows)) if weights is None else weights
    means = _means(voters, answers, reach)
    centring = Centring.fit(means, z, counts)
    centre, scale, features = centring(means, X[rows])

    residuals, second = (z - centre) / scale, second_splits(splits, data.units)
    voter = Voter("residual", classes_for(recipe.residual, residuals, weights))
    folds = [Fold(features[train], train, features[test]) for train, test in second]
    plan = Plan([(voter, recipe.residual)], folds, residuals, weights, seed)
    [residual], [strays] = plan.run(n_jobs, step)
    strays = strays[np.concatenate([test for _, test in second]).argsort()]

    quantiles = _quantiles(voters, answers, residual, strays, centre, scale)
    shares = blend_weights(quantiles, z, counts)
    stack = Stack(
        warp, reach, tuple(fold_inputs), tuple(voters), centring, inputs, residual, shares
    )
    return stack, HeldOut(rows, counts, means, quantiles)


def _means(voters: Sequence[Voter], answers: list[Floats], reach: Floats) -> Floats:
    means = [voter.mean(answer) for voter, answer in zip(voters, answers, strict=True)]
    return np.column_stack(means).clip(*reach)


def _quantiles(
    voters: Sequence[Voter],
    answers: list[Floats],
    residual: Voter,
    strays: Floats,
    centre: Floats,
    scale: Floats,
) -> Floats:
    members = [
        voter.quantiles(answer)
        for voter, answer in zip(voters, answers, strict=True)
        if voter.classes is not None
    ]
    return np.array([*members, centre[:, None] + scale[:, None] * residual.quantiles(strays)])
