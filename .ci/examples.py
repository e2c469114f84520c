"""Run the examples of Markdown pages: Python blocks, and the `$` lines of console blocks.

Each page runs from top to bottom in one namespace, in an empty folder of its own.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"^```(python|console)\b.*?\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (recla (?:.*\\\n)*.*)", re.MULTILINE)


def as_script(page: str) -> str:
    """Return a program that runs a page's examples in order."""
    parts = ["import subprocess as _subprocess"]
    for language, text in BLOCK.findall(page):
        if language == "python":
            parts.append(text)
        else:
            lines = COMMAND.findall(text)
            parts += [f"_subprocess.run({line!r}, shell=True, check=True)" for line in lines]
    return "\n".join(parts)


def passes(path: Path) -> bool:
    """Run a page, and show its output if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "page.py")
        script.write_text(as_script(path.read_text(encoding="utf-8")), encoding="utf-8")
        environment = {**os.environ, "MPLBACKEND": "agg"}
        result = subprocess.run(
            [sys.executable, script], cwd=folder, env=environment, capture_output=True, text=True
        )
    print(f"{path}: {'FAILED' if result.returncode else 'ok'}")
    if result.returncode:
        print(result.stdout, result.stderr, sep="\n")
    return result.returncode == 0


if __name__ == "__main__":
    outcomes = [passes(Path(name)) for name in sys.argv[1:]]
    sys.exit(not all(outcomes))
