"""What a reset of each card, or a reboot of the host, would cut off. Any doubt counts as use."""

from itertools import chain
from typing import TYPE_CHECKING, Mapping, Optional, Sequence

from ..collector import Collector
from . import block, connections, filesystems, holders
from .collector import UsageCollector

if TYPE_CHECKING:
    from ...model.facts import Adapter
    from ...model.results import Processes
    from ...model.topic_facts import Usage

_STORAGE_DAEMONS = {"tgtd": "iSCSI or iSER target (tgtd)", "ganesha.nfsd": "NFS server (Ganesha)"}
_NO_PROCESSES: "Processes" = {"daemons": [], "guests": [], "ssh_sockets": [], "ssh": None}


def gather(collector: Collector, adapters: "Sequence[Adapter]", schedulers: Mapping[str, Sequence[str]]) -> "Usage":
    """`schedulers` maps each scheduler to the daemons by which its nodes are known."""
    usage = UsageCollector(collector, adapters)
    names = [holders.SUBNET_MANAGER, filesystems.GPFS_DAEMON, *_STORAGE_DAEMONS, *chain(*schedulers.values())]
    processes: "Optional[Processes]" = collector.probe("processes", *names)
    if processes is None:
        usage.role("guests", "possibly guests: the processes cannot be listed")
        processes = _NO_PROCESSES
    daemons, guests = processes["daemons"], processes["guests"]
    connection_known = connections.note(usage, processes)
    mounts = filesystems.note(usage, daemons)
    block.note(usage)
    holders.note(usage, collector, adapters, daemons)
    for daemon, detail in _STORAGE_DAEMONS.items():
        if daemon in daemons:
            usage.role("storage", detail)
    if guests:
        usage.role("guests", f"runs {', '.join(guests)}")
    return {
        "cards": usage.cards,
        "roles": usage.roles,
        "guests": guests,
        "schedulers": [name for name, agents in schedulers.items() if set(agents).intersection(daemons)],
        "mounts": mounts,
        "connection_known": connection_known,
    }
