"""Time threshold tuning against scikit-learn's TunedThresholdClassifierCV.

The peer tunes RidgeClassifier. RECLA runs twice on the same five folds: with its default, least
squares, and around the same RidgeClassifier, which gives it the same scores as the peer. The last
two columns are the metric of that run's threshold and of the peer's, computed by scikit-learn on
RidgeClassifier's out-of-fold scores.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from protocol import for_peers, print_table, tables
from scipy.special import logit
from sklearn.datasets import make_classification
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV, cross_val_predict

from recla_core import ThresholdClassifier

METRICS = {"accuracy": accuracy_score, "balanced_accuracy": balanced_accuracy_score, "f1": f1_score}
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
HEADER = [
    *("Table", "Metric", "Peer, s", "RECLA, s", "Times as fast", "Times as fast around ridge"),
    *("RECLA's value", "Peer's value"),
]


def seconds(model, X, y):
    """Return the least CPU time of three fits."""
    times = []
    for _ in range(3):
        start = time.process_time()
        model.fit(X, y)
        times.append(time.process_time() - start)
    return min(times)


def compare(name, X, X_peer, y, metrics):
    decisions = cross_val_predict(
        RidgeClassifier(), X_peer, y, cv=FOLDS, method="decision_function"
    )
    for metric in metrics:
        own = ThresholdClassifier(threshold=metric, evaluator=FOLDS)
        ridge = ThresholdClassifier(RidgeClassifier(), metric, evaluator=FOLDS)
        peer = TunedThresholdClassifierCV(RidgeClassifier(), scoring=metric, cv=FOLDS)
        own_time, ridge_time = seconds(own, X, y), seconds(ridge, X_peer, y)
        peer_time = seconds(peer, X_peer, y)
        ratios = [f"{peer_time / each:.1f}" for each in (own_time, ridge_time)]
        # RECLA's score is the logistic function of a classifier's decision function.
        cuts = (logit(ridge.threshold_), peer.best_threshold_)
        values = [f"{METRICS[metric](y, decisions > cut):.5f}" for cut in cuts]
        yield name, metric, peer_time, own_time, *ratios, *values


def synthetic(n_rows, n_columns, metrics):
    X, y = make_classification(n_rows, n_columns, weights=[0.8], flip_y=0.05, random_state=0)
    return compare(f"{n_rows:,} x {n_columns}", X, X, y, metrics)


def rows(folder):
    yield from synthetic(100_000, 30, METRICS)
    for shape in [(1_000, 30), (100_000, 5), (100_000, 100)]:
        yield from synthetic(*shape, ["f1"])
    if folder:
        for name, X, y in tables(folder, ["abalone", "california", "medical_spend", "protein"]):
            X_peer, _ = for_peers(X, X)
            yield from compare(name, X, X_peer, (y > np.quantile(y, 0.8)).astype(int), ["f1"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="CSV tables; the top fifth of each target is positive"
    )
    print_table(HEADER, rows(parser.parse_args().folder))
