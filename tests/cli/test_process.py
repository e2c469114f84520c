"""How the command behaves as a process: under a limit, and when it is told to end."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from recla_core import ThresholdClassifier, save

RECLA = [sys.executable, "-c", "from recla_core.cli import main; main()"]


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_table(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("t.csv", np.c_[table], delimiter=",", header="a,b,c,d,y", comments="")


def test_unbuffered_output_that_is_cut_short_is_an_error(table):
    save(ThresholdClassifier().fit(np.c_[table], table[1] > 10), "m")
    with open("out.csv", "w") as output:
        process = subprocess.run(
            [*RECLA, "predict", "m", "t.csv"],
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
    assert process.returncode == 1
    assert process.stderr.decode().splitlines() == ["Error: [Errno 27] File too large"]


def wait_for(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    raise TimeoutError


def is_running(pid):
    try:
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="It finds the workers through /proc.")
@pytest.mark.parametrize("line", ["fit t.csv --target y --learner mlp -o m", "compare t.csv"])
def test_sigterm_leaves_no_worker_and_no_file(line):
    process = subprocess.Popen([*RECLA, *line.split(), "--jobs", "2"], stderr=subprocess.PIPE)

    def both_workers():
        lists = Path(f"/proc/{process.pid}/task").glob("*/children")
        children = [pid for each in lists for pid in each.read_text().split()]
        found = [p for p in children if b"LokyProcess" in Path(f"/proc/{p}/cmdline").read_bytes()]
        return found if len(found) == 2 else None

    workers = wait_for(both_workers)
    time.sleep(0.2)  # Until the jobs are handed out.
    process.terminate()
    assert process.wait(60) == 143
    wait_for(lambda: not any(map(is_running, workers)))
    assert b"Traceback" not in process.communicate()[1]
    assert os.listdir() == ["t.csv"]
