import re
import subprocess
import sys

WITHOUT_EXTRAS_OR_NETWORK = """
import sys

class NotInstalled:
    def find_spec(self, name, *_):
        if name in ("pandas", "pyarrow", "matplotlib", "jinja2", "python_calamine", "arff"):
            raise ModuleNotFoundError(name)

def offline(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo")

sys.meta_path.insert(0, NotInstalled())
sys.addaudithook(offline)
from recla_core.cli import main
main(["demo"])
"""


def test_the_demo_does_the_whole_job_with_no_extras_and_no_network():
    command = [sys.executable, "-c", WITHOUT_EXTRAS_OR_NETWORK]
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (process.returncode, process.stderr) == (0, "")
    text = " ".join(process.stdout.split())
    assert len(set(re.findall(r"(?:ep|ew|km) \+ (?:vni|ini)", text))) == 6
    assert "(-inf, " in text
    assert "MAE (optimistic)" in text
    assert re.search(r"MAE [\d.]+ \(optimistic\)", text)
    own, constant = (re.search(rf"{who} ([\d.]+)", text)[1] for who in ("This model", "A constant"))
    assert float(own) < float(constant)
    assert 80 < float(re.search(r"cover ([\d.]+)%", text)[1]) < 100
