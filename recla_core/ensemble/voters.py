"""One estimator with its fitted copies, which answer together: a member, or a centre."""

from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers, check_numbers
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes, Marginal
from recla_core.fitting.learning import class_probabilities, fit_estimator
from recla_core.hooks.components import accepted
from recla_core.hooks.errors import blaming

LEVELS = np.r_[0.003, 0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99, 0.997]
"""The levels at which the members' quantiles are blended."""


@attrs.frozen(eq=False)
class Voter:
    """A classifier of `classes` or, if they are None, a regressor.

    Each of the `fits` is a model and, for a classifier, the classes that its rows had. There is
    one from each fold, or if `refit` is set, just one from all the rows.
    """

    name: str
    classes: Classes | None
    refit: bool = False
    fits: tuple[tuple[Any, Integers | None], ...] = ()

    def fit(self, estimator: Any, X: Floats, z: Floats, weights: Floats | None) -> "Voter":
        """Return a voter with one fit."""
        with blaming(self._culprit, f"{len(z)} rows"):
            if self.classes is None:
                return attrs.evolve(self, fits=((fit_estimator(estimator, X, z, weights), None),))
            numbers = self.classes.labels(self.classes.marginal.values.searchsorted(z))
            seen, labels = np.unique(numbers, return_inverse=True)
            values, model = self.classes.medians[seen], None
            if len(seen) > 1:
                model = fit_estimator(estimator, X, labels, weights, class_values=values)
        return attrs.evolve(self, fits=((model, seen),))

    def answer(self, inputs: list[Floats]) -> Floats:
        """Average the fits' probabilities or predictions. Each fit has its own of the `inputs`."""
        n_rows = len(inputs[0])
        total = np.zeros(n_rows if self.classes is None else (n_rows, len(self.classes)))
        with blaming(self._culprit, "rows to predict"):
            for (model, seen), X in zip(self.fits, inputs, strict=True):
                if seen is None:
                    total += check_numbers(np.ravel(model.predict(X)), "Its prediction")
                else:
                    total[:, seen] += class_probabilities(model, X, len(seen))
        return total / len(self.fits)

    def mean(self, answer: Floats) -> Floats:
        """Turn an answer into one number for each row."""
        return answer if self.classes is None else answer @ self.classes.means

    def quantiles(self, answer: Floats) -> Floats:
        """Turn a classifier's answer into its quantiles at `LEVELS`."""
        assert self.classes is not None
        return Distribution.of_classes(answer, self.classes).quantile(LEVELS)

    @property
    def _culprit(self) -> str:
        return f"{'Centre' if self.classes is None else 'Member'} {self.name!r}"


def classes_for(learner: Any, z: Floats, weights: Floats | None) -> Classes:
    """Cut finely for a learner that takes the classes' values, and coarsely for any other."""
    count = 128 if "class_values" in accepted(learner.fit) else min(24, max(2, int(len(z) ** 0.4)))
    marginal = Marginal.of(z, weights)[0]
    cuts = marginal.values[:-1]
    if len(marginal.values) > count:
        # Between equal counts and equal widths, to serve both the bulk and the tails.
        places = 0.7 * marginal.edges[1:-1] + 0.3 * (cuts - cuts[0]) / np.ptp(marginal.values)
        cuts = cuts[places[:-1].searchsorted(np.arange(1, count) / count)]
    return marginal.classes(cuts)
