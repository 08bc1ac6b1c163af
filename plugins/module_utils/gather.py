"""All facts of a host, in one pass, and the registry of the topics that are gathered only on request."""

import re
from typing import TYPE_CHECKING, Any, Callable, Dict, List, Mapping, NamedTuple, Optional, Sequence, Set, Tuple

from .base import journal
from .base.machine import Machine, Output
from .base.threads import Job
from .facts import driver, health, log, pci, rdma, system
from .facts.collector import Collector
from .vendors.nvidia import adapters

if TYPE_CHECKING:
    from .model.facts import Adapter, Facts, OtherDevice, TopicFacts
    from .model.results import Snapshot

_Step = Callable[[Collector, "Facts"], None]

# The facts that each topic gives. These four are asked of each card by vendors/nvidia/adapters.py.
TOPICS: Dict[str, Tuple[str, ...]] = {
    "security": ("security", "original_psid", "build_date"),
    "nvconfig": ("nvconfig",),
    "part_number": ("part_number",),
    "bluefield_mode": (),
    "driver_origin": (),  # facts/driver.py asks this one
}
_STEPS: Dict[str, _Step] = {}
_WITH_REPORTERS = ("mlx5_core", "bnxt_en")
_DIRECT_ROUTE = r"\n(\S+)\t([0-9A-F]{8})\t0{8}\t(?:\S+\t){4}([0-9A-F]{8})"


def _topic(name: str, *gives: str) -> Callable[[_Step], _Step]:
    """Register the step that fills in a topic's facts. It imports its own code, since hosts compile at every run."""
    TOPICS[name] = gives
    return lambda step: _STEPS.setdefault(name, step)


@_topic("sriov", "other_nics", "vf_persistence")
def _sriov(collector: Collector, facts: "Facts") -> None:
    from .resources.sriov import facts as sriov

    taken = [*facts["excluded"], *(function for card in facts["adapters"] for function in card["functions"])]
    facts["other_nics"], facts["vf_persistence"] = sriov.other_nics(collector, taken), sriov.gather(collector)


@_topic("boot", "boot")
def _boot(collector: Collector, facts: "Facts") -> None:
    from .resources.kernel_args.facts import gather

    facts["boot"] = gather(collector)


@_topic("reporters", "reporters")
def _reporters(collector: Collector, facts: "Facts") -> None:
    from .tools.devlink_health import troubled

    if any(pf["driver"] in _WITH_REPORTERS for card in facts["adapters"] for pf in card["pfs"]):
        facts["reporters"] = collector.attempt("devlink-health", None, lambda: troubled(collector.machine))


@_topic("driver_files", "driver_files")
def _driver_files(collector: Collector, facts: "Facts") -> None:
    from .resources.driver.facts import gather

    facts["driver_files"] = gather(collector, facts["driver"], facts["modules"])


@_topic("roce", "roce")
def _roce(collector: Collector, facts: "Facts") -> None:
    from .resources.roce.facts import gather

    facts["roce"] = gather(collector, facts["adapters"])


@_topic("pcie", "pcie_settings")
def _pcie(collector: Collector, facts: "Facts") -> None:
    from .resources.pcie.facts import gather

    facts["pcie_settings"] = gather(collector, [pf["address"] for card in facts["adapters"] for pf in card["pfs"]])


@_topic("usage", "usage")
def _usage(collector: Collector, facts: "Facts") -> None:
    from .facts.usage.summary import gather
    from .schedulers.registry import SCHEDULERS

    facts["usage"] = gather(collector, facts["adapters"], {name: one.daemons for name, one in SCHEDULERS.items()})


@_topic("link", "links")
def _link(collector: Collector, facts: "Facts") -> None:
    from .resources.link.facts import gather

    facts["links"] = gather(collector, facts["adapters"], facts["other_devices"])


class Request(NamedTuple):
    """What a run wants to know: the options of hca_facts."""

    gather: Sequence[str] = ()
    exclude: Sequence[Mapping[str, str]] = ()
    log_signatures: Sequence[str] = ()
    setting_elements: Sequence[str] = ()
    most_vfs: int = 0
    vendors: Sequence[str] = ("nvidia",)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Request":
        return cls(**{name: options[name] for name in cls._fields if options.get(name)})


def not_gathered() -> "TopicFacts":
    nulls: Any = dict.fromkeys(key for name in _STEPS for key in TOPICS[name])
    facts: "TopicFacts" = nulls
    return facts


def gather(machine: Machine, request: Request, exhaustive: bool = False) -> "Facts":
    collector = Collector(
        machine, [*request.gather, "dpu"], request.setting_elements, request.most_vfs, exhaustive, request.exclude
    )
    functions = pci.scan(collector)
    owners = rdma.owners(machine)
    modules = driver.loaded_modules(machine)
    logs = Job(lambda: log.read(collector))
    stack = Job(lambda: driver.gather(collector, modules))
    cards, excluded = _adapters(collector, functions, owners, request.vendors)
    facts: "Facts" = {
        **not_gathered(),
        "adapters": cards,
        "excluded": excluded,
        "other_devices": _other_devices(collector, functions, owners, request.vendors),
        "driver": stack.result(),
        "modules": modules,
        "system": system.gather(collector, functions),
        "tools": dict(sorted(collector.releases.items())),
        "kernel_log": log.search(collector, logs.result(), request.log_signatures),
        "journal": collector.attempt("journal", None, lambda: journal.read(machine)),
        "gaps": [],
        "clock": {"epoch": collector.probe("time"), "uptime": system.uptime(machine)},
        "rdma_cm": None,
        "memlock": [],
        "gpus": [],
        "gpu_bridges": [],
        "peer_memory": None,
        "shared_subnets": [],
    }
    if cards:
        _add_health(collector, facts, logs.result()["current"])
    # Under a vendor's driver, the files on disk matter whatever the policy says.
    implied = ["driver_files"] if driver.is_from_vendor(facts["driver"]) else []
    if cards and (_has_other_vendor(facts) or log.may_hide_errors(logs.result()["current"])):
        implied.append("reporters")
    for name, step in _STEPS.items():
        if collector.wants(name) or name in implied:
            step(collector, facts)
    facts["gaps"] = collector.gaps()
    return facts


def _adapters(
    collector: Collector, functions: Sequence[pci.Function], owners: Dict[str, Optional[str]], vendors: Sequence[str]
) -> "Tuple[List[Adapter], List[str]]":
    cards, excluded = adapters.gather(collector, functions if "nvidia" in vendors else (), owners)
    if set(vendors) <= {"nvidia"}:
        return cards, excluded
    from .vendors import devlink_facts

    more, also_excluded = devlink_facts.gather(collector, functions, owners, vendors)
    order = [function.address for function in functions]
    return sorted(cards + more, key=lambda card: order.index(card["device"])), excluded + also_excluded


def _has_other_vendor(facts: "Facts") -> bool:
    return any(card["vendor"] != "nvidia" for card in facts["adapters"])


def _add_health(collector: Collector, facts: "Facts", logs: Sequence[Output]) -> None:
    """Most hosts have no GPU, no fallen link or no shared subnet, and need not compile the code for it."""
    machine = collector.machine
    health.add(collector, facts)
    if any(name in facts["modules"] for name in pci.GPU_DRIVERS):
        from .facts import gpus

        gpus.add(machine, facts)
    words = ("down", "Down", "DOWN", "is Down") if _has_other_vendor(facts) else ("down", "Down", "DOWN")
    if any(f"Link {word}" in one.stdout for one in logs for word in words):
        from .facts import falls

        falls.add([port for card in facts["adapters"] for port in card["ports"]], logs, facts["clock"])
    routes: Dict[Tuple[str, str], Set[str]] = {}
    for name, network, mask in re.findall(_DIRECT_ROUTE, machine.value("/proc/net/route") or ""):
        routes.setdefault((network, mask), set()).add(name)
    routes = {subnet: names for subnet, names in routes.items() if len(names) > 1}
    if routes:
        from .facts import subnets

        facts["shared_subnets"] = subnets.shared(machine, routes, facts["adapters"])


def _other_devices(
    collector: Collector, functions: Sequence[pci.Function], owners: Dict[str, Optional[str]], vendors: Sequence[str]
) -> "List[OtherDevice]":
    ours = {function.address for function in functions if function.is_ours and "nvidia" in vendors}
    if owners and set(owners.values()) <= ours:
        return []
    from .facts import others

    return others.rdma_devices(collector, functions, owners, vendors)


def record(machine: Machine, request: Request) -> "Snapshot":
    """Return a snapshot with every source, so that it can be audited under any policy."""
    from .base.recording import Recorder
    from .facts import others
    from .model import makers

    recorder = Recorder(machine)
    owners = rdma.owners(machine)
    if any(others.vendor_of(function, owners) in makers.MAKERS for function in pci.scan(Collector(machine))):
        # Where its vendor is not named, a card is asked other questions.
        gather(recorder, request._replace(vendors=()), exhaustive=True)
    gather(recorder, request._replace(vendors=makers.NAMES), exhaustive=True)
    return recorder.snapshot
