"""Time `recla predict` on a million rows, beside reading, predicting and writing with pandas.

Each side is a whole process that loads the same model file. The goal is at most 1.5 times
pandas's time, and under 1 GB.
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from protocol import arguments, print_table

RECLA = [sys.executable, "-c", "from recla_core.cli import main; main()"]
WITH_PANDAS = """
import sys
import pandas as pd
from recla_core import load

model, X = load(sys.argv[1]), pd.read_csv(sys.argv[2])
answers = pd.DataFrame({"prediction": model.predict(X)})
if sys.argv[4:]:
    answers[["lower", "upper"]] = model.predict_interval(X, float(sys.argv[5]))
answers.to_csv(sys.argv[3], index=False)
"""


def run(*command):
    """Return a process's wall seconds, CPU seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"This failed: {command}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def compare(table, folder, n_rows, repeats):
    header, *lines = table.read_text().splitlines(keepends=True)
    model, rows, ours, theirs = (folder / name for name in ("m.recla", "X.csv", "a.csv", "b.csv"))
    with open(rows, "w") as file:
        file.writelines([header, *random.Random(0).choices(lines, k=n_rows)])
    target = header.strip().split(",")[-1]
    run(*RECLA, "fit", table, "--target", target, "--intervals", "16", "--output", model)
    for options in ([], ["--coverage", "0.9"]):
        pairs = [
            (
                run(*RECLA, "predict", model, rows, "--output", ours, *options),
                run(sys.executable, "-c", WITH_PANDAS, model, rows, theirs, *options),
            )
            for _ in range(repeats)
        ]
        own, peer = np.min(pairs, axis=0)
        np.testing.assert_allclose(pd.read_csv(ours), pd.read_csv(theirs))
        peaks = np.max(pairs, axis=0)[:, 2].astype(int)
        yield table.stem, " ".join(options), own[0], peer[0], *(own / peer)[:2], *peaks


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        print_table(
            ["Table", "Options", "recla s", "pandas s", "Ratio", "CPU ratio", "MB", "pandas MB"],
            (
                row
                for name in given.tables or ["california", "medical_spend"]
                for row in compare(
                    given.folder / f"{name}.csv", Path(scratch), given.rows, given.repeats
                )
            ),
        )
