"""How the benchmarks read, split and score the tables in a folder."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold

LEVELS = np.arange(1, 20) / 20


def arguments(description):
    """Return a parser for the folder of CSV tables, each with its target in the last column."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", nargs="*", help="names of the tables to use; default: all")
    return parser


def tables(folder, names=None):
    """Yield each table's name, features and target."""
    for path in sorted(Path(folder).glob("*.csv")):
        if not names or path.stem in names:
            frame = pd.read_csv(path)
            yield path.stem, frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy(float)


def splits(n_rows):
    """Five folds up to 1,500 rows; above that, at most 4,000 rows to train and 3,000 to test."""
    if n_rows <= 1500:
        return list(KFold(5, shuffle=True, random_state=0).split(np.arange(n_rows)))
    order = np.random.RandomState(0).permutation(n_rows)
    n_train = min(4000, int(0.7 * n_rows))
    return [(order[:n_train], order[n_train : n_train + 3000])]


def pooled(X, y, fit_predict):
    """Return the held-out targets, and `fit_predict(X_train, y_train, X_test)` for them."""
    folds = splits(len(y))
    answers = [fit_predict(X.iloc[train], y[train], X.iloc[test]) for train, test in folds]
    return np.concatenate([y[test] for _, test in folds]), np.concatenate(answers)


def for_peers(X_train, X_test):
    """One-hot text and median-filled gaps, as arrays."""
    train = pd.get_dummies(X_train, dtype=float)
    test = pd.get_dummies(X_test, dtype=float).reindex(columns=train.columns, fill_value=0.0)
    return (each.fillna(train.median()).to_numpy(float) for each in (train, test))


def crps(y, quantiles):
    """Twice the mean pinball loss over LEVELS."""
    misses = y[:, None] - quantiles
    return 2 * np.maximum(LEVELS * misses, (LEVELS - 1) * misses).mean()


def coverage(y, low, high):
    return np.mean((low <= y) & (y <= high))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def print_table(header, rows):
    """Print a Markdown table, each row as soon as it is made."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        print("| " + " | ".join(cells) + " |", flush=True)
