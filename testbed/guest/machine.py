"""What the programs inside a simulated host share: its description, and writing files."""

import json
import subprocess
from pathlib import Path

# A folder of the controller, so that a test reads and steers the host without a process in it.
SHARED = Path("/var/lib/simulated")
RUN = Path("/run/simulated")


def read():
    return json.loads((SHARED / "machine.json").read_text())


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n" if text else "")


def output(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()
