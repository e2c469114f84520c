"""ReclaRegressor() against Weka's RegressionByDiscretization, both at their defaults."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from protocol import arguments, geometric_mean, pooled, print_table, splits, tables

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


def rows(data, jar):
    ratios = []
    for name, X, y in data:
        truth, predictions = pooled(X, y, lambda X, y, new: ReclaRegressor().fit(X, y).predict(new))
        ours, theirs = np.abs(truth - predictions).mean(), weka_mae(X, y, jar)
        ratios.append(ours / theirs)
        yield name, f"{ours:.5g}", f"{theirs:.5g}", ratios[-1]
    yield "Geometric mean", "", "", geometric_mean(ratios)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--weka", default="/usr/share/java/weka.jar", help="default: Debian's")
    options = parser.parse_args()
    data = tables(options.folder, options.tables)
    print_table(["Table", "RECLA's MAE", "Weka's MAE", "Ratio"], rows(data, options.weka))
