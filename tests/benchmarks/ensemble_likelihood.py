"""The negative log-likelihood of `ReclaEnsemble`, beside NGBoost's (Duan and others, 2020)."""

import numpy as np
from protocol import arguments, print_table, tables
from sklearn.model_selection import ShuffleSplit

from recla_core import ReclaEnsemble

NGBOOST = {
    "concrete": 3.04,
    "energy": 0.60,
    "housing": 2.43,
    "kin8nm": -0.49,
    "power": 2.79,
    "protein": 2.81,
    "yacht": 0.20,
}


def rows(data, effort):
    for name, X, y in data:
        losses = []
        splits = ShuffleSplit(1 if name == "protein" else 5, test_size=0.1, random_state=0)
        for train, test in splits.split(y):
            model = ReclaEnsemble(effort).fit(X.iloc[train], y[train])
            model.seen_ = None  # No credit for a spike on the target of a copied row.
            predicted = model.predict_distribution(X.iloc[test])
            assert not predicted.is_discrete, "A mass can't be set beside a density."
            losses.append(-predicted.logpdf(y[test]).mean())
        yield name, np.mean(losses), NGBOOST[name]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--effort", default="default")
    options = parser.parse_args()
    data = tables(options.folder, options.tables or NGBOOST)
    print_table(["Table", "RECLA", "NGBoost"], rows(data, options.effort))
