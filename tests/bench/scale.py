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
    mebibytes: float
    judging_began: float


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


def _watch(fleet, *playbook):
    start, run = time.monotonic(), fleet.start(*playbook)
    peak, last_before_judging = 0, 0
    while run.running:
        peak, now = max(peak, _mebibytes(run.process.pid)), time.time()
        if "Judge and plan]" not in run.output:
            last_before_judging = now
        time.sleep(0.25)
    return Cost(time.monotonic() - start, peak, last_before_judging), checked(run.wait())


def _audit_and_no_op(folder, size, template):
    fleet = _recorded_fleet(folder / str(size), size, template)
    audit, result = _watch(fleet, *AUDIT)
    assert result.report["totals"]["compliant"] == size
    return audit, _watch(fleet, play_of("ansible.builtin.debug"))[0]


def scale(folder):
    template = _template(folder / "template")
    (one, _one_no_op), (small, small_no_op), (large, large_no_op) = (
        _audit_and_no_op(folder, size, template) for size in (1, SMALL, LARGE)
    )
    print(f"{SMALL} and {LARGE} hosts: audit {small.seconds:.0f} s and {large.seconds:.0f} s, ", end="")
    print(f"no-op {small_no_op.seconds:.0f} s and {large_no_op.seconds:.0f} s")
    pairs = (large, small), (large_no_op, small_no_op)
    growths = (many.seconds / LARGE / (few.seconds / SMALL) for many, few in pairs)
    yield Figure(f"growth of time per host from {SMALL} to {LARGE} hosts, audit / no-op", *growths, 1.2, "times")
    further = (1024 * (cost.mebibytes - one.mebibytes) / (size - 1) for cost, size in ((large, LARGE), (small, SMALL)))
    yield Figure(f"memory for each host beyond the first, {LARGE} / {SMALL} hosts", *further, 1, "KiB")
    yield Figure(f"memory at {LARGE} hosts / 2 GiB", large.mebibytes, 2048, 1, "MiB")
    written = max(path.stat().st_mtime for path in (folder / str(LARGE) / "fabric-report").iterdir())
    with fleet_of(folder / "pinged", 250) as fleet:
        pinging = seconds(fleet, PING)
    yield Figure(f"judging and rendering {LARGE} hosts / pinging 250", written - large.judging_began, pinging, 1)
