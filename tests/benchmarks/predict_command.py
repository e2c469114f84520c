"""Time `recla predict` on a million rows, beside pandas and beside the release 0.1.0.

Each side is a whole process. pandas reads, predicts with the same model file, and writes; 0.1.0
uses a model of its own. The goal is no more time than 0.1.0, and under 1 GB.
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

RECLA = ["-Pc", "from recla_core.cli import main; main()"]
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
    own = command[0] == sys.executable
    env = {name: value for name, value in os.environ.items() if own or name != "PYTHONPATH"}
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, stdout=quiet, stderr=quiet, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"This failed: {command}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3


def compare(table, folder, old_python, n_rows, repeats):
    header, *lines = table.read_text().splitlines(keepends=True)
    rows, target = folder / "X.csv", header.strip().split(",")[-1]
    with open(rows, "w") as file:
        file.writelines([header, *random.Random(0).choices(lines, k=n_rows)])
    commands = {}
    for side, python in {"recla": sys.executable, "0.1.0": old_python}.items():
        model = folder / f"{side}.recla"
        run(python, *RECLA, "fit", table, "--target", target, "--intervals", "16", "-o", model)
        commands[side] = [python, *RECLA, "predict", model, rows, "-o", folder / f"{side}.csv"]
    ours, theirs = folder / "recla.csv", folder / "pandas.csv"
    commands["pandas"] = [sys.executable, "-Pc", WITH_PANDAS, folder / "recla.recla", rows, theirs]
    for options in ([], ["--coverage", "0.9"]):
        runs = [[run(*each, *options) for each in commands.values()] for _ in range(repeats)]
        np.testing.assert_allclose(pd.read_csv(ours), pd.read_csv(theirs))
        for side, least, most in zip(commands, np.min(runs, 0), np.max(runs, 0), strict=True):
            yield table.stem, " ".join(options), side, *least[:2], int(most[2])


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("old_python", help="the Python of an environment that has RECLA 0.1.0")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sizes = (Path(scratch), given.old_python, given.rows, given.repeats)
        print_table(
            ["Table", "Options", "Side", "Wall s", "CPU s", "MB"],
            (
                row
                for name in given.tables or ["california", "medical_spend"]
                for row in compare(given.folder / f"{name}.csv", *sizes)
            ),
        )
