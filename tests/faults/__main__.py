"""Runs the fault campaign: first on fake hosts, then end to end. The folder of a trial that fails is kept."""

import argparse
import os
import shutil
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from . import MODES
from .devlink import DevlinkTrial
from .fake.devlink import FakeDevlinkTrial
from .fake.dpus import FakeDpuTrial
from .fake.power import FakePowerTrial
from .fake.trial import FakeTrial
from .power import PowerTrial
from .trial import Trial


def attempt(trial):
    folder = Path(tempfile.mkdtemp(prefix=f"fabric-fault-{trial.seed}-"))
    try:
        trial.run(folder)
    except Exception as error:  # a crash breaks a promise too, and must not end the campaign
        (folder / "failure.txt").write_text(traceback.format_exc())
        print(f"FAILED {trial}: {error!r:.200} (see {folder}/failure.txt)", flush=True)
        return False
    shutil.rmtree(folder)
    return True


def on_fake_hosts(seed):
    trial, began = (
        {2: FakeDpuTrial, 3: FakeDevlinkTrial, 4: FakePowerTrial}.get(seed % 5, FakeTrial)(seed),
        time.process_time(),
    )
    is_kept = attempt(trial)
    twice = any(len(strikes) > 1 for strikes in trial.struck)
    strikes, seconds = sum(map(len, trial.struck)), time.process_time() - began
    return Counter({trial.mode: is_kept}, kept=is_kept, strikes=strikes, twice=twice, seconds=seconds)


def end_to_end(trial):
    is_kept = attempt(trial)
    if is_kept:
        print(f"ok     {trial}", flush=True)
    return is_kept


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
    parser.add_argument("--fake-runs", type=int, default=10_000, help="the trials on fake hosts")
    parser.add_argument(
        "--runs", type=int, default=200, help="the trials end to end; a tenth more each have power cycles and devlink"
    )
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    with ProcessPoolExecutor(options.jobs) as pool:
        seeds = range(options.seed, options.seed + options.fake_runs)
        fake = sum(pool.map(on_fake_hosts, seeds, chunksize=50), Counter())
        if seeds:
            print(f"{fake['kept']} of {len(seeds)} trials on fake hosts kept every promise")
            print(f"  By mode: {', '.join(f'{fake[mode]:d} {mode}' for mode in MODES)}")
            print(f"  {fake['strikes']} strikes fell, and {fake['twice']} trials had two in one run")
            print(f"  A trial took {fake['seconds'] / len(seeds) * 1000:.0f} ms of CPU time", flush=True)
        trials = [Trial(options.seed + number) for number in range(options.runs)]
        trials += [
            kind(options.seed + number) for kind in (PowerTrial, DevlinkTrial) for number in range(options.runs // 10)
        ]
        results = list(pool.map(end_to_end, trials))
    print(f"{sum(results)} of {len(results)} trials end to end kept every promise")
    sys.exit(not all(results) or fake["kept"] < len(seeds))
