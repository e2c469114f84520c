"""Time threshold tuning against scikit-learn's TunedThresholdClassifierCV.

The peer tunes RidgeClassifier. RECLA runs twice on the same five folds: with its default, least
squares, and around the same RidgeClassifier, which gives it the same scores as the peer. The last
two columns are the metric of that run's threshold and of the peer's, computed by scikit-learn on
RidgeClassifier's out-of-fold scores.

A second table gives the log loss of `predict_proba` on new rows, over that of scikit-learn's
CalibratedClassifierCV on the same scores.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from protocol import for_peers, geometric_mean, print_table, tables
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, log_loss
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV, cross_val_predict

from recla_core import ThresholdClassifier

METRICS = {"accuracy": accuracy_score, "balanced_accuracy": balanced_accuracy_score, "f1": f1_score}
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
REAL = ["abalone", "california", "medical_spend", "protein"]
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
        for name, X, y in tables(folder, REAL):
            X_peer, _ = for_peers(X, X)
            yield from compare(name, X, X_peer, (y > np.quantile(y, 0.8)).astype(int), ["f1"])


def calibration(folder, n_train):
    """Return the log loss over each peer's, across tables and shares of positive rows."""
    ratios = []
    for _, X, values in tables(folder, REAL):
        order = np.random.RandomState(0).permutation(len(X))
        train, test = order[:n_train], order[-2000:]
        X_train, X_test = for_peers(X.iloc[train], X.iloc[test])
        for level in (0.6, 0.8, 0.95):
            y = values > np.quantile(values, level)
            models = [ThresholdClassifier(RidgeClassifier(), evaluator=FOLDS)] + [
                CalibratedClassifierCV(RidgeClassifier(), method=method, cv=FOLDS, ensemble=False)
                for method in ("sigmoid", "isotonic")
            ]
            chances = [each.fit(X_train, y[train]).predict_proba(X_test)[:, 1] for each in models]
            # Or isotonic regression's probabilities of 0 would lose by any margin.
            losses = np.array([log_loss(y[test], each.clip(0.001, 0.999)) for each in chances])
            ratios.append(losses[0] / losses[1:])
    return f"{n_train:,}", *map(geometric_mean, np.transpose(ratios))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", help="CSV tables; the top fifth of each target is positive"
    )
    folder = parser.parse_args().folder
    print_table(HEADER, rows(folder))
    if folder:
        header = ["Training rows", "Log loss over the sigmoid's", "Over isotonic regression's"]
        print_table(header, [calibration(folder, n_train) for n_train in (200, 2000)])
