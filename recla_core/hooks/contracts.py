"""What each kind of component must offer, and the optional parts that it may add.

A component needn't inherit from these. They are for reading, and for a type checker.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, TypeGuard, TypeVar, cast

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from recla_core.arrays import Floats, Integers, Rows
    from recla_core.distributions.distribution import Distribution
    from recla_core.distributions.marginal import Classes
    from recla_core.rules.card import Card
    from recla_core.search.task import Task

Contract = TypeVar("Contract")


class Splitter(Protocol):
    """A callable ``(y, n_intervals) -> cuts``.

    It may also name ``sample_weight`` and ``X``. One that takes `y` alone, with no count,
    chooses its own.
    """

    def __call__(self, y: "Floats", n_intervals: int, /) -> "ArrayLike":
        """Return at most ``n_intervals - 1`` inner cuts of the sorted target."""


class AnyOrderSplitter(Splitter, Protocol):
    """A splitter that may get the target unsorted, if `any_order` is true."""

    any_order: bool


class Search(Protocol):
    """A callable ``(task) -> None``."""

    def __call__(self, task: "Task", /) -> object:
        """Propose cuts to ``task.evaluate``."""


class Evaluator(Protocol):
    """A scikit-learn cross-validation splitter.

    Its `split` may also name ``time``, to get each row's time as a number, or None.
    """

    def split(self, X: "Rows", y: Any, groups: Any, /) -> Iterable[tuple["Integers", "Integers"]]:
        """Yield the training and test positions of each fold."""


class RacingEvaluator(Evaluator, Protocol):
    """An evaluator that ends hopeless candidates early."""

    def is_beaten(self, losses: "Floats", best_losses: "Floats", /) -> bool:
        """Compare a candidate's losses so far with the best one's on the same rows."""


class SamplingEvaluator(Evaluator, Protocol):
    """An evaluator that makes its folds from at most `max_rows` rows."""

    max_rows: int | None


class Learner(Protocol):
    """A scikit-learn classifier, with ``predict`` or ``predict_proba``.

    Its `fit` may also name ``sample_weight``, ``class_values``, ``target``, ``cuts`` and
    ``features``.
    """

    def fit(self, X: "Rows", y: "Integers", /) -> object:
        """Learn ordered labels from 0 to k-1."""


class ProbabilisticLearner(Learner, Protocol):
    """A learner that gives probabilities. Any other counts as sure of its class."""

    def predict_proba(self, X: "Rows", /) -> "ArrayLike":
        """Return a column for each class."""


class PreparingLearner(Learner, Protocol):
    """A learner that does a fold's work on X once for all candidates."""

    def prepare(self, X_train: "Rows", X_test: "Rows", /) -> Callable[..., Any]:
        """Return a function from training labels to the test rows' probabilities or Lookup."""


class TunableLearner(Learner, Protocol):
    """A learner whose parameters the search tunes too."""

    def settings(self) -> Sequence[dict[str, Any]]:
        """Return the parameters to score. The function from `prepare` answers for each in turn."""


class ThreadedLearner(Learner, Protocol):
    """A learner that says whether its folds run faster in threads or in processes."""

    prefers_threads: bool


class InterpolatingLearner(Learner, Protocol):
    """A learner that says whether its probabilities can place a median inside a class."""

    prefers_interpolation: bool


class ReadableLearner(Learner, Protocol):
    """A learner that can describe what it learnt."""

    def rules(self) -> object:
        """Return a text, or a structure that RECLA puts in the table's own words."""


class CardLearner(ReadableLearner, Protocol):
    """A fitted scorecard. RECLA predicts from its card's table, exactly as it prints it."""

    card_: "Card"


class Regressor(Protocol):
    """A scikit-learn regressor. Its `fit` may also name ``sample_weight``."""

    def fit(self, X: "Rows", y: "Floats", /) -> object:
        """Learn a number for each row."""

    def predict(self, X: "Rows", /) -> "ArrayLike":
        """Return a number for each row."""


class Decoder(Protocol):
    """A callable ``(probabilities, classes) -> Distribution``."""

    def __call__(self, probabilities: "Floats", classes: "Classes", /) -> "Distribution":
        """Turn each row's probabilities of the classes into a distribution of the target."""


class Configurable(Protocol):
    """A component with scikit-learn's parameters. Others have their constructor's as options."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters by name."""

    def set_params(self, **params: Any) -> Any:
        """Change some parameters."""


def implements(component: object, contract: type[Contract]) -> TypeGuard[Contract]:
    """Say whether a component has every part of a contract.

    `isinstance` won't do: it sees a method that scikit-learn hides, such as a Pipeline's
    ``predict_proba`` when its last step has none.
    """
    return all(hasattr(component, name) for name in _parts(cast(type, contract)))


@cache
def _parts(contract: type) -> set[str]:
    bases = [each for each in contract.__mro__ if each.__module__ == contract.__module__]
    names = {name for each in bases for name in (*vars(each), *each.__annotations__)}
    return {name for name in names if name[0] != "_" or name == "__call__"}
