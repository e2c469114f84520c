"""What each effort puts in the ensemble."""

from typing import Any

import attrs
from sklearn.base import is_classifier

from recla_core.ensemble.centres import AdaptiveRidge, BoostedTrees, GaussianProcess
from recla_core.kernel.components import configure, label
from recla_core.kernel.learning import resolve_learner
from recla_core.kernel.registry import get


@attrs.frozen
class Recipe:
    """Unfitted classifiers and regressors by name, and the classifier of the residual."""

    members: dict[str, Any]
    centres: dict[str, Any]
    residual: Any


def _default(n_rows: int) -> Recipe:
    growth = 1 + n_rows // 10_000  # Larger leaves bound the size of the trees.
    members = {"ordinal_forest": _forest(24, growth), "mlp": get("learner", "mlp")}
    centres = _centres(GaussianProcess(), BoostedTrees())
    return Recipe(members, centres, _forest(16, 7 * growth))


def _fast(n_rows: int) -> Recipe:
    growth = 1 + n_rows // 10_000
    centres = _centres(GaussianProcess(30, 128, 1500), BoostedTrees(60, 0.3))
    return Recipe({"ordinal_forest": _forest(10, growth)}, centres, _forest(6, 12 * growth))


def _centres(process: GaussianProcess, trees: BoostedTrees) -> dict[str, Any]:
    return {"ridge": AdaptiveRidge(), "gaussian_process": process, "boosted_trees": trees}


def gains_from_refit(centre: Any) -> bool:
    """Say whether one fit on all the rows beats the average of the folds' fits."""
    return isinstance(centre, AdaptiveRidge | GaussianProcess)


def _forest(n_trees: int, leaf_size: int) -> Any:
    forest = get("learner", "ordinal_forest")
    return configure(forest, n_estimators=n_trees, n_cuts=6, min_samples_leaf=leaf_size)


EFFORTS = {"default": _default, "fast": _fast}


def make_recipe(effort: Any, members: Any, centres: Any, n_rows: int) -> Recipe:
    """Return an effort's recipe, with the user's own members or centres if there are any."""
    if not isinstance(effort, str) or effort not in EFFORTS:
        raise ValueError(f"No effort is named {effort!r}. Use 'default' or 'fast'.")
    recipe = EFFORTS[effort](n_rows)
    if members is not None:
        named = [(label("learner", each), resolve_learner(each, None)) for each in _listed(members)]
        recipe = attrs.evolve(recipe, members=_by_name(named))
    if centres is not None:
        named = [(type(each).__name__, _check_centre(each)) for each in _listed(centres)]
        recipe = attrs.evolve(recipe, centres=_by_name(named))
    if not recipe.members and not recipe.centres:
        raise ValueError("members and centres are both empty. Give at least one of either.")
    return recipe


def _listed(choice: Any) -> Any:
    return choice if isinstance(choice, list | tuple) else [choice]


def _by_name(named: list[tuple[str, Any]]) -> dict[str, Any]:
    estimators: dict[str, Any] = {}
    for position, (name, estimator) in enumerate(named, start=1):
        estimators[f"{name} #{position}" if name in estimators else name] = estimator
    return estimators


def _check_centre(centre: Any) -> Any:
    if (
        isinstance(centre, type)
        or not hasattr(centre, "predict")
        or (hasattr(centre, "__sklearn_tags__") and is_classifier(centre))
    ):
        raise TypeError(
            f"A centre must be a scikit-learn regressor, such as Ridge(), not {centre!r}."
        )
    return centre
