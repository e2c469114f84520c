"""The ensemble's components, from its parameters or else from its effort."""

from typing import Any

import attrs
from sklearn.base import is_classifier

from recla_core.fitting.learning import resolve_learner
from recla_core.hooks.components import resolve_all
from recla_core.hooks.registry import available, get


@attrs.frozen
class Recipe:
    """Unfitted classifiers and regressors by name, and the classifier of the residual."""

    members: dict[str, Any]
    centres: dict[str, Any]
    residual: Any


def gains_from_refit(centre: Any) -> bool:
    """Say whether one fit on all the rows beats the average of the folds' fits."""
    return getattr(centre, "prefers_refit", False)


def make_recipe(effort: Any, members: Any, centres: Any, n_rows: int) -> Recipe:
    """Return an effort's recipe, with the user's own members or centres if there are any."""
    if effort not in available("effort"):
        raise ValueError(f"No effort is named {effort!r}. Use 'default' or 'fast'.")
    usual, no_seed = get("effort", effort), None
    members = resolve_all("learner", usual["members"] if members is None else members, True)
    centres = resolve_all("regressor", usual["centres"] if centres is None else centres, True)
    if any(hasattr(each, "__sklearn_tags__") and is_classifier(each) for each in centres.values()):
        raise TypeError("A centre must be a scikit-learn regressor, such as Ridge().")
    if not members and not centres:
        raise ValueError("members and centres are both empty. Give at least one of either.")
    members = {name: resolve_learner(each, no_seed) for name, each in members.items()}
    return Recipe(members, centres, usual["residual"])
