"""How the controller's time and memory grow with the fleet, on snapshots of eight-card hosts."""

import contextlib
import re
import time
from pathlib import Path
from typing import NamedTuple

from tests.sim import Fleet, scenarios
from tests.sim.fleet import children

from .audit import AUDIT, fleet_of
from .measuring import PING, Figure, checked, play_of, seconds

SMALL, LARGE = 500, 5000
_VENDOR_PREFIX = re.compile("b8(:?)ce(:?)f6", re.IGNORECASE)


class Cost(NamedTuple):
    seconds: float
    judging: float
    mebibytes: float
    idle_seconds: float


def _template(folder):
    with Fleet(folder, scenarios.gpu_node("template")) as fleet:
        checked(fleet.play("playbooks/snapshot.yml"))
    return (folder / "snapshots/template.json").read_text()


def _recorded_fleet(folder, size, template):
    """Copies of one snapshot, each with GUIDs of its own."""
    fleet = Fleet(folder, variables={"fabric_snapshot": f"{folder}/{{{{ inventory_hostname }}}}.json"})
    for number in range(size):
        prefix = rf"b8\g<1>{number // 256:02x}\g<2>{number % 256:02x}"
        (folder / f"gpu{number:04d}.json").write_text(_VENDOR_PREFIX.sub(prefix, template))
        fleet.host_vars[f"gpu{number:04d}"] = {}
    return fleet


def _mebibytes(pid):
    """The memory of ansible-playbook and its workers together, with shared pages counted once."""
    total = 0
    for process in (pid, *children(pid)):
        with contextlib.suppress(OSError, TypeError):
            total += int(re.search(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.M)[1])
    return total / 1024


def _cost(fleet):
    start, run = time.monotonic(), fleet.start(*AUDIT)
    peak, judging_began = 0, None
    while run.running:
        peak = max(peak, _mebibytes(run.process.pid))
        if not judging_began and "Judge and plan]" in run.output:
            judging_began = time.time()
        time.sleep(0.25)
    taken = time.monotonic() - start
    assert checked(run.wait()).report["totals"]["compliant"] == len(fleet.host_vars)
    written = max(path.stat().st_mtime for path in (fleet.path / "fabric-report").iterdir())
    return Cost(taken, written - judging_began, peak, seconds(fleet, play_of("ansible.builtin.debug")))


def scale(folder):
    template = _template(folder / "template")
    small, large = (_cost(_recorded_fleet(folder / str(size), size, template)) for size in (SMALL, LARGE))
    growths = (large[field] / LARGE / (small[field] / SMALL) for field in (0, 3))
    yield Figure(f"growth of time per host from {SMALL} to {LARGE} hosts, audit / no-op", *growths, 1.2, "times")
    yield Figure(
        f"memory per host, {LARGE} / {SMALL} hosts", large.mebibytes / LARGE, small.mebibytes / SMALL, 1, "MiB"
    )
    yield Figure(f"memory at {LARGE} hosts / 2 GiB", large.mebibytes, 2048, 1, "MiB")
    with fleet_of(folder / "pinged", 250) as fleet:
        yield Figure(f"judging and rendering {LARGE} hosts / pinging 250", large.judging, seconds(fleet, PING), 1)
    print(f"The audit of {LARGE} snapshots took {large.seconds:.0f} s, and the no-op {large.idle_seconds:.0f} s.")
