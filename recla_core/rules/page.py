"""What `rules()` returns, and what it is made from."""

import textwrap
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from recla_core.arrays import Floats, Rows
from recla_core.distributions.distribution import Distribution
from recla_core.distributions.marginal import Classes
from recla_core.rules.conditions import Wording

LINE_WIDTH = 100
RANGE_LEVELS = (0.1, 0.9)


class Rules(str):
    """A model as text, which prints as it reads, with the same content as data.

    Attributes
    ----------
    kind : {"scorecard", "tree"}
    rows : tuple of Line or tuple of Rule
        A scorecard's lines, or a tree's rules.
    notes : tuple of str
        The sentences that say how to read them.
    start : int
        The points that every row of a scorecard starts with.
    table : tuple of Entry
        A scorecard's table from totals to predictions.
    error : float or None
        The mean absolute error on the training rows, if the list is a shortened tree.
    """

    kind: str = "tree"
    rows: tuple[Any, ...] = ()
    notes: tuple[str, ...] = ()
    start: int = 0
    table: tuple[Any, ...] = ()
    error: float | None = None
    _evaluate: Callable[[Any], Floats]

    def __new__(cls, text: str, **content: Any) -> "Rules":
        """Attach the data to its text."""
        rules = super().__new__(cls, text)
        vars(rules).update(content)
        return rules

    def __repr__(self) -> str:
        return str(self)

    def __getstate__(self) -> dict[str, Any]:
        # A copy is for reading, and leaves the model behind.
        return {name: value for name, value in vars(self).items() if name != "_evaluate"}

    def points(self, X: Any) -> Floats:
        """Return the points that each line of a scorecard gives to each row of a table.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        ndarray of shape (n_rows, len(rows))
            For a tree, 1 for the rule that a row meets and 0 for the others.
        """
        return self._evaluate(X)

    def met(self, X: Any) -> Any:
        """Say which lines give points to each row of a table, or which rule it meets.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame

        Returns
        -------
        ndarray of bool, shape (n_rows, len(rows))
        """
        return self.points(X) != 0


@attrs.frozen
class Context:
    """What a model knows beyond its learner. `encode` turns a user's table into features."""

    wording: Wording
    encode: Callable[[Any], Rows]
    target: str
    classes: Classes
    point: str
    calibrated: Callable[[Floats], Distribution]


def rounded(predictions: Floats) -> Floats:
    """Keep four digits of each prediction, and more if they lie close together beside their size.

    A number of a digit or two more stays as it is: someone probably wrote it so.
    """
    distinct = np.unique(predictions)
    step = np.median(np.diff(distinct)) if len(distinct) > 1 else 0
    if not step:
        return predictions
    digits = 3 + np.log10(np.maximum(np.abs(predictions) / step, 10)).astype(int).clip(max=12)

    def shorten(value: float, n: int) -> float:
        longer = float(f"{value:.{n + 2}g}")
        return longer if abs(longer - value) <= 1e-14 * abs(value) else float(f"{value:.{n}g}")

    return np.array(list(map(shorten, predictions.ravel(), digits.ravel()))).reshape(digits.shape)


def wrap(text: str, first: str = "", rest: str = "") -> str:
    """Break a text at spaces to fit the page."""
    options = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(text, LINE_WIDTH, initial_indent=first, subsequent_indent=rest, **options)  # type: ignore[arg-type]
