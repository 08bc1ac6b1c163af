"""Where a resource keeps what its unit restores at boot, and the facts about that. boot_unit.py writes the files."""

import hashlib
from typing import TYPE_CHECKING, Iterable, List

from ..base.errors import Unreadable
from ..base.machine import Machine

if TYPE_CHECKING:
    from ..model.topic_facts import BootProfile, BootProfiles


def folder(name: str) -> str:
    return f"/etc/rdma-fabric/{name}"


def service(name: str, address: str) -> str:
    return f"rdma-fabric-{name}@{address}.service"


def enabling_link(name: str, address: str) -> str:
    return f"/etc/systemd/system/multi-user.target.wants/{service(name, address)}"


def paths(name: str, address: str) -> List[str]:
    """Return the script and the unit, which all PFs share, and one PF's udev rule."""
    return [
        f"/etc/rdma-fabric/restore-{name}",
        f"/etc/systemd/system/{service(name, '')}",
        f"/etc/udev/rules.d/90-rdma-fabric-{name}-{address}.rules",
    ]


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(text.strip() for text in texts).encode()).hexdigest()


def read(machine: Machine, name: str) -> "BootProfiles":
    try:
        addresses = [one for one in machine.list_dir(folder(name)) if not one.startswith(".")]
    except Unreadable as failure:
        if failure.kind != Unreadable.MISSING:
            raise
        addresses = []
    return {
        "systemd": "system" in machine.entries("/run/systemd"),
        "pfs": {address: _of_pf(machine, name, address) for address in addresses},
    }


def _of_pf(machine: Machine, name: str, address: str) -> "BootProfile":
    """Only a digest of the files is read, so that the facts module need not carry their text."""
    files = digest(machine.value(path) or "" for path in paths(name, address))
    return {
        "profile": machine.read_text(f"{folder(name)}/{address}"),
        "files_sha256": files if machine.link_name(enabling_link(name, address)) else None,
    }
