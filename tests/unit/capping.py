"""Running code under a cap on memory and time."""

import os
import resource
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
MIB = 1 << 20


def capped(code):
    """Run code with 400 MiB of data and a minute of CPU time, and return what it prints."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (400 * MIB, 400 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    path = f"{REPOSITORY}:{REPOSITORY}/playbooks/collections"
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONPATH": path},
        preexec_fn=cap,
        capture_output=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-500:] + done.stderr[-2000:]
    return done.stdout.decode()
