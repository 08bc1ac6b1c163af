"""Fuzz each target with atheris. Inputs that found new paths, and any that crashed, stay in .build/fuzz/."""

import argparse
import contextlib
import hashlib
import io
import itertools
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

REPOSITORY = Path(__file__).resolve().parents[2]
RESULTS = REPOSITORY / ".build" / "fuzz"


def load_targets():
    sys.path.insert(0, str(REPOSITORY / "playbooks" / "collections"))
    with atheris.instrument_imports(include=["ansible_collections"]), contextlib.redirect_stderr(io.StringIO()):
        from .targets import TARGETS  # noqa: PLC0415 (only what is imported here is instrumented)
    return TARGETS


def fuzz(name, target, seeds, seconds):
    """Never returns. The time is CPU time, so that a busy machine does not shorten the search."""
    folder = RESULTS / name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    counter = itertools.count()

    def one_input(data):
        inputs = next(counter)
        if inputs > len(seeds) and time.process_time() > seconds:
            print(f"{name}: no crash in {inputs:,} inputs", flush=True)
            os._exit(0)
        try:
            target.try_on(data)
        except Exception:  # Python's own exit would remove the scratch folder of the next targets
            (folder / f"crash-{hashlib.sha256(data).hexdigest()[:16]}").write_bytes(data)
            traceback.print_exc()
            os._exit(1)

    with open(folder / "log", "wb") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    atheris.Setup([name, f"-artifact_prefix={folder}/", "-timeout=120", str(folder / "corpus")], one_input)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="CPU time for each target")
    parser.add_argument("names", nargs="*", help="the targets of tests/fuzz/targets.py; all by default")
    arguments = parser.parse_args()
    # A child ends without clearing up, so all scratch files go below one folder that the parent removes.
    scratch = tempfile.TemporaryDirectory(prefix="fuzz-")
    tempfile.tempdir = scratch.name
    targets = load_targets()
    if unknown := set(arguments.names) - set(targets):
        parser.error(f"there is no target {', '.join(sorted(unknown))}; choose from {', '.join(targets)}")
    crashed = []
    for name in arguments.names or targets:
        seeds = targets[name].seeds()
        child = os.fork()
        if not child:
            fuzz(name, targets[name], seeds, arguments.seconds)
        if os.waitpid(child, 0)[1]:
            crashed.append(name)
            print(f"{name}: CRASHED. The input and the log are in {RESULTS / name}", flush=True)
    sys.exit(f"Crashed: {', '.join(crashed)}" if crashed else 0)


main()
