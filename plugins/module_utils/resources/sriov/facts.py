"""The facts of the topic sriov: other vendors' SR-IOV functions, and what brings VFs back after a reboot."""

from typing import TYPE_CHECKING, Collection, List, Optional

from ...base.errors import Unreadable
from ...base.machine import Machine
from ...facts import pci, pfs, rdma
from ...facts.collector import Collector
from ...model.addresses import format_pci
from . import boot_files, profiles

if TYPE_CHECKING:
    from ...model.facts import Nic
    from ...model.topic_facts import StoredPf, VfPersistence


def other_nics(collector: Collector, taken: Collection[str]) -> "List[Nic]":
    """`taken` are the functions of the adapters, excluded or not."""
    machine, owners = collector.machine, rdma.owners(collector.machine)
    functions = [
        one
        for one in pci.scan(collector)
        if not (one.is_ours or one.address in taken) and machine.number(f"{pci.path(one.address)}/sriov_totalvfs")
    ]
    found = (pfs.identify(machine, function, owners) for function in functions)
    included = [pf for pf in found if not collector.excludes_other_vendor(pf.facts)]
    pfs.examine(collector, [included], owners)
    return [pf.as_nic() for pf in included]


def gather(collector: Collector) -> "Optional[VfPersistence]":
    return collector.attempt("vf-persistence", None, lambda: read(collector.machine))


def read(machine: Machine) -> "VfPersistence":
    try:
        addresses = [name for name in machine.list_dir(boot_files.PROFILES) if format_pci(name) == name]
    except Unreadable as failure:
        if failure.kind != Unreadable.MISSING:
            raise
        addresses = []
    return {
        "systemd": "system" in machine.entries("/run/systemd"),
        "pfs": [_of_pf(machine, address) for address in addresses],
    }


def _of_pf(machine: Machine, address: str) -> "StoredPf":
    """A profile is `intact` if all that acts on it is in place, as this release or an equivalent one writes it."""
    profile = machine.read_text(boot_files.profile_path(address))
    files = {**boot_files.SHARED, **boot_files.own(address, profile)}
    # The script of 1.0.0 errs beside an SMI device, and knows no switchdev mode. Elsewhere it need not be rewritten.
    takes_old = len(machine.entries(f"{pci.path(address)}/infiniband")) < 2 and not profiles.sets_switchdev(profile)
    in_place = [
        machine.value(path) in (text.strip(), (boot_files.as_of_1_0(text) if takes_old else text).strip())
        for path, text in files.items()
    ]
    enabled = machine.link_name(boot_files.enabling_link(address)) is not None
    return {"device": address, "profile": profile, "intact": enabled and all(in_place)}
