"""What each effort puts in the ensemble: the defaults of its component parameters."""

from sklearn.ensemble import HistGradientBoostingRegressor

from recla_builtin.learners import OrdinalForest, OrdinalNetwork
from recla_builtin.regressors import BoostedTrees, GaussianProcess


def _histogram_boosting(n_trees: int, rate: float) -> HistGradientBoostingRegressor:
    """Return the centre that finds sharp steps, which random cuts and kernels blur."""
    return HistGradientBoostingRegressor(
        max_iter=n_trees,
        learning_rate=rate,
        max_leaf_nodes=8,
        min_samples_leaf=5,
        l2_regularization=3.0,
        early_stopping=False,
    )


EFFORTS = {
    "default": {
        "members": [
            OrdinalForest(n_estimators=20, n_cuts=10, min_samples_leaf=1),
            # The blend averages away much of the network's noise, so it takes less decay.
            OrdinalNetwork(weight_decay=1.0),
        ],
        "centres": ["ridge", "gaussian_process", "boosted_trees", _histogram_boosting(80, 0.2)],
        "residual": OrdinalForest(n_estimators=16, n_cuts=6, min_samples_leaf=7),
    },
    "fast": {
        "members": [OrdinalForest(n_estimators=8, n_cuts=10, min_samples_leaf=1)],
        "centres": [
            "ridge",
            GaussianProcess(n_steps=30, batch_size=128, max_rows=1500),
            BoostedTrees(n_estimators=40, learning_rate=0.35),
            _histogram_boosting(30, 0.35),
        ],
        "residual": OrdinalForest(n_estimators=6, n_cuts=6, min_samples_leaf=12),
    },
}
