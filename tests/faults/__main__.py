"""Runs the fault campaign. The folder of a trial that fails is kept."""

import argparse
import os
import shutil
import sys
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .trial import Trial


def attempt(seed):
    trial, folder = Trial(seed), Path(tempfile.mkdtemp(prefix=f"fabric-fault-{seed}-"))
    try:
        trial.run(folder)
    except (AssertionError, TimeoutError) as error:
        (folder / "failure.txt").write_text(traceback.format_exc())
        print(f"FAILED {trial}: {str(error).splitlines()[0]} (see {folder}/failure.txt)", flush=True)
        return False
    shutil.rmtree(folder)
    print(f"ok     {trial}", flush=True)
    return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        results = list(pool.map(attempt, range(options.seed, options.seed + options.runs)))
    print(f"{sum(results)} of {len(results)} trials kept every promise")
    sys.exit(not all(results))
