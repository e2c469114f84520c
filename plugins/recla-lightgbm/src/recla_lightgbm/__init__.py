"""Two LightGBM learners for RECLA: ``lightgbm`` and ``lightgbm_threshold``."""

from typing import Any

from recla_core import hookimpl


@hookimpl
def recla_learners() -> dict[str, Any]:
    """Offer a booster with a tree for each class, and one with the threshold as a feature."""
    # Not at the top, so that asking for another plugin's splitter never waits for LightGBM.
    from recla_lightgbm.learners import MonotoneThreshold, booster

    return {
        "lightgbm": booster(n_estimators=50, learning_rate=0.1, num_leaves=8, reg_lambda=1.0),
        "lightgbm_threshold": MonotoneThreshold(
            booster(n_estimators=100, learning_rate=0.15, num_leaves=24, reg_lambda=1.0)
        ),
    }
