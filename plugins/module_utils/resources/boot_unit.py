"""The files that restore a PF's settings with no controller: a script, a unit, a profile and a udev rule."""

import contextlib
from typing import TYPE_CHECKING, Dict, List, NamedTuple, Optional

from ..base.errors import FabricError, Unreadable
from ..base.read_locks import FOLDER as LOCKS
from ..schedulers.registry import SCHEDULERS
from . import boot_profiles

if TYPE_CHECKING:
    from ..base.live import LiveMachine
    from ..model.topic_facts import BootProfile

NOTICE = "# Written by rdma.fabric, which replaces any edit.\n"
_SYSTEMD_TIME_LIMIT = 120.0
# udev starts it again for each new interface: so no RemainAfterExit, and no start limit.
_UNIT = """\
[Unit]
Description=Restore the {title} of %i
After=systemd-udev-trigger.service systemd-modules-load.service sys-kernel-config.mount openibd.service
Before=network-online.target {schedulers}

[Service]
Type=oneshot
ExecStart=/bin/sh {script} %i
TimeoutStartSec=900
StartLimitInterval=0

[Install]
WantedBy=multi-user.target
"""
_RULE = (
    'ACTION=="add|move", SUBSYSTEM=="net|infiniband", KERNELS=="{address}", '
    'TAG+="systemd", ENV{{SYSTEMD_WANTS}}+="{service}"\n'
)
# Shell, because the Python that Ansible uses may be in a virtual environment, or absent from the image.
_FUNCTIONS = r"""device=/sys/bus/pci/devices/$pf
status=0

complain() { echo "$pf: $*" >&2; status=1; }
stored() { sed -n "s/^$1 //p" "$profile" 2>/dev/null; }
value() { cat "$@" 2>/dev/null; }

await() {
    waited=0
    until "$1"; do
        [ $((waited += 1)) -le 90 ] || { complain "$2 has not appeared"; return 1; }
        sleep 1
    done
}

# The lock under which rdma.fabric changes or resets this card. The profile may change until it is taken.
lock() { mkdir -p "$locks" && exec 9>>"$locks/${pf%.*}" && flock 9 || exit 1; }

[ -f "$profile" ] || exit 0
[ -d "$device" ] || { complain "there is no such PCI device"; exit 1; }

"""


class BootUnit(NamedTuple):
    """`commands` are the resource's own part of the script."""

    name: str
    title: str
    commands: str

    def profile_path(self, address: str) -> str:
        return f"{boot_profiles.folder(self.name)}/{address}"

    def files(self, address: str) -> Dict[str, str]:
        """Return all that acts on a PF's profile, by path."""
        script, unit, rule = boot_profiles.paths(self.name, address)
        schedulers = " ".join(one for name in sorted(SCHEDULERS) for one in SCHEDULERS[name].units)
        variables = f"pf=$1\nprofile={self.profile_path('$pf')}\nlocks={LOCKS}\n"
        return {
            script: f"#!/bin/sh\n{NOTICE}{variables}{_FUNCTIONS}{self.commands}exit $status\n",
            unit: NOTICE + _UNIT.format(title=self.title, schedulers=schedulers, script=script),
            rule: NOTICE + _RULE.format(address=address, service=boot_profiles.service(self.name, address)),
        }

    def as_stored(self, address: str, profile: Optional[str]) -> "Optional[BootProfile]":
        """Return the fact that `store` leaves."""
        digest = boot_profiles.digest(self.files(address).values())
        return None if profile is None else {"profile": profile, "files_sha256": digest}

    def store(self, machine: "LiveMachine", address: str, profile: str) -> None:
        for path, text in {**self.files(address), self.profile_path(address): profile}.items():
            machine.write_file(path, text.encode(), 0o644)
        enable = ["systemctl", "enable", boot_profiles.service(self.name, address)]
        output = machine.execute(enable, _SYSTEMD_TIME_LIMIT)
        if output.status:
            raise FabricError(f"The {self.title} will not come back after a reboot: {output.complaint()}.")
        _reload(machine, ["udevadm", "control", "--reload"])

    def forget(self, machine: "LiveMachine", address: str) -> None:
        """The profile goes last, so that a run which is cut short leaves a trace for the next to follow."""
        *shared, rule = boot_profiles.paths(self.name, address)
        for path in (boot_profiles.enabling_link(self.name, address), rule, self.profile_path(address)):
            machine.remove_file(path)
        for path in () if machine.entries(boot_profiles.folder(self.name)) else shared:
            machine.remove_file(path)
        _reload(machine, ["systemctl", "daemon-reload"])
        _reload(machine, ["udevadm", "control", "--reload"])


def _reload(machine: "LiveMachine", argv: List[str]) -> None:
    with contextlib.suppress(Unreadable):  # a daemon that does not answer reads the files when it starts
        machine.execute(argv, _SYSTEMD_TIME_LIMIT)
