"""What each effort puts in the ensemble: the defaults of its component parameters."""

from sklearn.base import clone

from recla_builtin.learners import OrdinalForest, OrdinalNetwork
from recla_builtin.regressors import REGRESSORS, BoostedTrees, GaussianProcess

EFFORTS = {
    "default": {
        "members": [
            OrdinalForest(n_estimators=20, n_cuts=9, min_samples_leaf=1),
            # The blend averages away much of the network's noise, so it takes less decay.
            OrdinalNetwork(weight_decay=1.0),
        ],
        "centres": ["ridge", "gaussian_process", "boosted_trees", "histogram_boosting"],
        "residual": OrdinalForest(n_estimators=16, n_cuts=5, min_samples_leaf=7),
        "splitter": "km",
    },
    "fast": {
        "members": [OrdinalForest(n_estimators=8, n_cuts=9, min_samples_leaf=1)],
        "centres": [
            "ridge",
            GaussianProcess(n_steps=60, n_neighbours=24, max_rows=1100),
            BoostedTrees(effort=0.25),
            clone(REGRESSORS["histogram_boosting"]).set_params(effort=0.1),
        ],
        "residual": OrdinalForest(n_estimators=6, n_cuts=5, min_samples_leaf=12),
        "splitter": "km",
    },
}
