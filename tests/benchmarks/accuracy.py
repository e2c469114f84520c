"""ReclaRegressor's default and its tree, beside Weka, Cubist and an earlier release.

Each model is measured in a process of its own: this file, run with --measure.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
import protocol
from protocol import LEVELS, geometric_mean, pooled, print_table, splits, tables

from recla_core import ReclaRegressor


def write_arff(path, X, y, rows):
    header = ["@relation table"]
    for index, (_, column) in enumerate(X.items()):
        values = ",".join(f'"{value}"' for value in column.dropna().unique())
        kind = "numeric" if pd.api.types.is_numeric_dtype(column) else f"{{{values}}}"
        header.append(f"@attribute x{index} {kind}")
    data = X.assign(__target=y).iloc[rows].to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join([*header, "@attribute y numeric", "@data", data]))


def weka_mae(X, y, jar):
    errors, sizes = [], []
    with tempfile.TemporaryDirectory() as folder:
        train_file, test_file = Path(folder, "train.arff"), Path(folder, "test.arff")
        for train, test in splits(len(y)):
            write_arff(train_file, X, y, train)
            write_arff(test_file, X, y, test)
            classifier = "weka.classifiers.meta.RegressionByDiscretization"
            command = ["java", "-cp", jar, classifier, "-t", train_file, "-T", test_file, "-o"]
            output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
            errors.append(float(re.findall(r"Mean absolute error\s+(\S+)", output)[-1]))
            sizes.append(len(test))
    return np.average(errors, weights=sizes)


def cubist_mae(X, y):
    from cubist import Cubist

    def fit_predict(X_train, y_train, X_test):
        arrays = protocol.for_peers(X_train, X_test)
        train, test = (pd.DataFrame(each).add_prefix("x") for each in arrays)
        return Cubist(n_rules=8, n_committees=1, random_state=0).fit(train, y_train).predict(test)

    return np.abs(np.subtract(*pooled(X, y, fit_predict))).mean()


def timed_fit(learner, X, y):
    start = process_time()
    return ReclaRegressor(learner).fit(X, y), process_time() - start


def on_table(learner, X, y):
    seconds, sizes = [], []

    def fit_predict(X_train, y_train, X_test):
        model, time = timed_fit(learner, X_train, y_train)
        seconds.append(time)
        sizes.append(len(model.rules(max_rules=None).rows))
        spread = model.predict_distribution(X_test)
        tails = model.predict(X_test, [0.01, 0.99])
        return np.c_[model.predict(X_test), spread.mean(), tails, model.predict(X_test, LEVELS)]

    truth, answers = pooled(X, y, fit_predict)
    (point, mean, low, high), quantiles = answers[:, :4].T, answers[:, 4:]
    return {
        "mae": np.abs(truth - point).mean(),
        "crps": protocol.crps(truth, quantiles),
        "coverage": protocol.coverage(truth, quantiles[:, 0], quantiles[:, -1]),
        "total": mean.sum() / truth.sum(),
        "total_error": (truth - mean).std() * np.sqrt(len(truth)) / truth.sum(),
        "below": np.mean(truth < low),
        "above": np.mean(truth > high),
        "size": np.median(sizes),
        "seconds": sum(seconds),
    }


def friedman(n_rows):
    """Friedman's first function of five columns, with fifteen idle ones."""
    draw = np.random.default_rng(0)
    X = draw.random((n_rows, 20))
    y = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2
    return X, y + 10 * X[:, 3] + 5 * X[:, 4] + draw.normal(size=n_rows)


def measure(options):
    timed_fit(options.measure, *friedman(100))  # Imports and compiling are not what is measured.
    data = tables(options.folder, options.tables)
    return {
        "tables": {name: on_table(options.measure, X, y) for name, X, y in data},
        "seconds": [timed_fit(options.measure, *friedman(n))[1] for n in options.rows],
    }


def in_process(python, learner):
    own_path = python == sys.executable
    environment = {k: v for k, v in os.environ.items() if own_path or k != "PYTHONPATH"}
    command = [python, __file__, *sys.argv[1:], "--measure", learner]
    result = json.loads(subprocess.check_output(command, env=environment))
    return pd.DataFrame(result["tables"]).T, result["seconds"]


def report(options):
    data = list(tables(options.folder, options.tables))
    if options.peer_scores:
        weka = pd.read_csv(options.peer_scores).set_index(["peer", "table"]).mae["weka"]
    else:
        weka = pd.Series({name: weka_mae(X, y, options.weka) for name, X, y in data})
    cubist = pd.Series({name: cubist_mae(X, y) for name, X, y in data})
    models = {name: in_process(sys.executable, name) for name in ("scorecard", "tree")}
    if options.old:
        models["earlier tree"] = in_process(options.old, "tree")
    errors = pd.DataFrame({name: each.mae for name, (each, _) in models.items()})
    errors = errors.assign(Cubist=cubist, Weka=weka)
    rows = ([name, *(f"{each:.4g}" for each in row)] for name, row in errors.iterrows())
    print_table(["MAE", *errors], rows)

    summary = {}
    for name, (each, seconds) in models.items():
        summary[name] = {
            "MAE over Weka's": geometric_mean(each.mae / errors.Weka),
            "MAE over Cubist's": geometric_mean(each.mae / cubist),
            "Coverage of 90% intervals": each.coverage.mean(),
            "Rows below the 1% quantile": each.below.mean(),
            "Rows above the 99% quantile": each.above.mean(),
            "Tables whose means add up, within 3% or two standard errors": int(
                ((each.total - 1).abs() <= np.maximum(0.03, 2 * each.total_error)).sum()
            ),
            "Lines or rules, median": f"{each['size'].median():.0f}",
            "CPU seconds, all tables": f"{each.seconds.sum():.1f}",
            **{f"CPU seconds, {n:,} rows": f"{s:.1f}" for n, s in zip(options.rows, seconds)},  # noqa: B905
        }
        for metric in ("mae", "crps") if options.old else ():
            ratios = each[metric] / models["earlier tree"][0][metric]
            summary[name][f"{metric.upper()} over the earlier tree's"] = geometric_mean(ratios)
    rows = ([key, *(each[key] for each in summary.values())] for key in summary["tree"])
    print_table(["", *summary], rows)


if __name__ == "__main__":
    parser = protocol.arguments(__doc__)
    parser.add_argument("--weka", default="/usr/share/java/weka.jar", help="default: Debian's")
    parser.add_argument("--peer-scores", help="a CSV of table, peer and mae, in place of Weka")
    parser.add_argument("--old", help="the python of an environment that has release 0.1.0")
    parser.add_argument("--rows", type=int, nargs="*", default=[10_000, 100_000])
    parser.add_argument("--measure", metavar="LEARNER", help="print one learner's figures as JSON")
    options = parser.parse_args()
    print(json.dumps(measure(options))) if options.measure else report(options)
