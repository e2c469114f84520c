"""What each effort puts in the ensemble."""

from typing import Any

import attrs
import numpy as np
from sklearn.base import is_classifier
from sklearn.ensemble import HistGradientBoostingRegressor

from recla_core.ensemble.centres import AdaptiveRidge, BoostedTrees, GaussianProcess
from recla_core.fitting.learning import resolve_learner
from recla_core.hooks.components import configure, label
from recla_core.hooks.registry import get


@attrs.frozen
class Recipe:
    """Unfitted classifiers and regressors by name, and the classifier of the residual."""

    members: dict[str, Any]
    centres: dict[str, Any]
    residual: Any


def _default(n_rows: int) -> Recipe:
    growth = 1 + n_rows // 50_000  # Larger leaves bound the size of the trees.
    # The blend averages away much of the network's noise, so it takes less decay than alone.
    network = configure(get("learner", "mlp"), weight_decay=1.0)
    members = {"ordinal_forest": _forest(20, 10, growth), "mlp": network}
    centres = _centres(GaussianProcess(), BoostedTrees(), _histogram_boosting(80, 0.2, n_rows))
    return Recipe(members, centres, _forest(16, 6, 7 * growth))


def _fast(n_rows: int) -> Recipe:
    growth = 1 + n_rows // 50_000
    centres = _centres(
        GaussianProcess(n_steps=30, batch_size=128, max_rows=1500),
        BoostedTrees(n_estimators=40, learning_rate=0.35),
        _histogram_boosting(30, 0.35, n_rows),
    )
    return Recipe({"ordinal_forest": _forest(8, 10, growth)}, centres, _forest(6, 6, 12 * growth))


def _centres(process: GaussianProcess, trees: BoostedTrees, boosting: Any) -> dict[str, Any]:
    return {
        "ridge": AdaptiveRidge(),
        "gaussian_process": process,
        "boosted_trees": trees,
        "histogram_boosting": boosting,
    }


def _histogram_boosting(n_trees: int, rate: float, n_rows: int) -> Any:
    """Return the centre that finds sharp steps, which random cuts and kernels blur."""
    return HistGradientBoostingRegressor(
        max_iter=n_trees,
        learning_rate=rate,
        max_leaf_nodes=int(np.clip(n_rows**0.5 / 4, 4, 64)),
        max_bins=int(np.clip(n_rows // 16, 32, 255)),
        min_samples_leaf=5,
        l2_regularization=3.0,
        early_stopping=False,
    )


def gains_from_refit(centre: Any) -> bool:
    """Say whether one fit on all the rows beats the average of the folds' fits."""
    return isinstance(centre, AdaptiveRidge | GaussianProcess)


def _forest(n_trees: int, n_cuts: int, leaf_size: int) -> Any:
    forest = get("learner", "ordinal_forest")
    return configure(forest, n_estimators=n_trees, n_cuts=n_cuts, min_samples_leaf=leaf_size)


EFFORTS = {"default": _default, "fast": _fast}


def make_recipe(effort: Any, members: Any, centres: Any, n_rows: int) -> Recipe:
    """Return an effort's recipe, with the user's own members or centres if there are any."""
    if not isinstance(effort, str) or effort not in EFFORTS:
        raise ValueError(f"No effort is named {effort!r}. Use 'default' or 'fast'.")
    recipe = EFFORTS[effort](n_rows)
    if members is not None:
        no_seed: Any = None  # Each fold gives its own.
        named = [(label("learner", m), resolve_learner(m, no_seed)) for m in _listed(members)]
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
