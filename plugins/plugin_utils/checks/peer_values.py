"""The values in which like hosts are compared, and what makes hosts, cards and ports alike."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ...module_utils.facts.pci import GPU_DRIVERS
from ...module_utils.facts.rdma import NO_GID
from ..model import vendors

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Facts, OtherPort
    from ..knowledge.grades import Cure, Severity
    from ..model.report import Grounds

Value = str | int | float


class Reading(NamedTuple):
    """Values by their subject, to be compared with those of the same `place`. None was not read."""

    place: Hashable
    device: str | None
    values: Mapping[str, Value | None]
    port: str | None = None


class Card(NamedTuple):
    """Any vendor's card. Each port has its PCI function, RDMA device and interface before it."""

    board: str
    ports: list[tuple[str | None, str | None, str | None, OtherPort]]
    adapter: Adapter | None = None


class Host:
    """A host's hardware, in the terms by which it is like others."""

    def __init__(self, grounds: Grounds, facts: Facts) -> None:
        self.grounds, self.facts, system = grounds, facts, facts["system"]
        self.cards = [
            Card(
                vendors.board(card) or card["device_id"] or "",
                [(port["function"], port["rdma_device"], port["netdev"], port) for port in card["ports"]],
                card,
            )
            for card in facts["adapters"]
        ] + [
            Card(one["driver"] or "", [(one["device"], one["name"], None, port) for port in one["ports"]])
            for one in sorted(facts["other_devices"], key=lambda one: one["device"] or "")
            if not one["software"]
        ]
        boards = Counter(card.board for card in self.cards)
        has_gpu = bool(facts.get("gpus")) or any(name in facts["modules"] for name in GPU_DRIVERS)
        # A host that has lost a card is still of its kind, and no longer of its build.
        self.kind = (system["architecture"], system["cpu_vendor"], system["virtualized"], has_gpu, *sorted(boards))
        self.build = (self.kind, *sorted(boards.items()))

    @cached_property
    def slots(self) -> list[tuple[Hashable, Card]]:
        """A card is like the one in the same position on another host: a GPU's rail is not like the storage port."""
        cards = sorted(self.cards, key=lambda card: card.board)
        return [((self.build, position), card) for position, card in enumerate(cards)]

    def policy(self, *variables: str) -> Hashable:
        """Hosts of which the site asks different things are meant to differ."""
        return tuple(one["digest"] for one in self.grounds.get("criteria", ()) if one["name"] in variables)


class Compared(NamedTuple):
    """`name` stands in fabric_peers' `ignore`. Where `more_is_harmless`, a value above the usual one is info."""

    name: str
    read: Callable[[Host], Iterable[Reading]]
    severity: Severity
    cure: Cure
    remedy: str
    unit: str = ""
    more_is_harmless: bool = False

    def shown(self, value: Value) -> str:
        return f"{value:g}{self.unit}" if isinstance(value, float) else f"{value}{self.unit}"


def _cards(host: Host) -> Iterator[Reading]:
    if not any(gap["source"] in ("pci", "sos.pci", "sos.rdma") for gap in host.facts["gaps"]):
        place = host.kind, len(host.facts["excluded"]), host.policy("fabric_expect")
        yield Reading(place, None, {"number of cards": len(host.cards)})


def _active_ports(host: Host) -> Iterator[Reading]:
    states = [port["state"] for card in host.cards for *_names, port in card.ports]
    if states and None not in states:
        place = host.build, host.policy("fabric_expect")
        yield Reading(place, None, {"number of active ports": states.count("active")})


def _driver(host: Host) -> Iterator[Reading]:
    driver = host.facts["driver"]
    is_read = driver["loaded"] or driver["loaded_stack"] == "inbox"
    has_only_others = bool(host.facts["adapters"]) and not vendors.with_stack(host.facts["adapters"])
    if is_read and not has_only_others and not host.grounds["wanted"].get("driver"):
        yield Reading(host.kind, None, {"driver": f"{driver['loaded_stack']} {driver['loaded'] or ''}".strip()})


def _iommu(host: Host) -> Iterator[Reading]:
    if not host.grounds["wanted"].get("iommu"):
        place = host.kind, host.policy("fabric_kernel_args", "fabric_sriov")
        yield Reading(place, None, {"IOMMU mode": host.facts["system"]["iommu"]["mode"]})


def _names(host: Host) -> Iterator[Reading]:
    ports = [port for card in host.cards for port in card.ports]
    names = {
        "naming of RDMA devices": ", ".join(dict.fromkeys(filter(None, (port[1] for port in ports)))),
        "naming of interfaces": ", ".join(filter(None, (port[2] for port in ports))),
    }
    yield Reading(host.build, None, {subject: joined or None for subject, joined in names.items()})


def _gpu_affinity(host: Host) -> Iterator[Reading]:
    """Only an active card counts as near, and a port that is down is named by itself."""
    nearest = sorted(gpu["affinity"] or "" for gpu in host.facts.get("gpus", ()))
    if nearest and all(nearest):
        active = [port["state"] for card in host.cards for *_names, port in card.ports].count("active")
        counted = ", ".join(f"{count} {affinity}" for affinity, count in Counter(nearest).items())
        yield Reading((host.build, len(nearest), active), None, {"affinity of the GPUs to their cards": counted})


def _peer_memory(host: Host) -> Iterator[Reading]:
    if state := host.facts.get("peer_memory"):
        yield Reading(host.kind, None, {"GPU's peer memory module": "loaded" if state["is_loaded"] else "not loaded"})


def _firmware(host: Host) -> Iterator[Reading]:
    for card in host.facts["adapters"]:
        if vendors.board(card) and not card["virtual"]:
            place = vendors.of(card).name, vendors.board(card)
            yield Reading(place, card["device"], {"firmware": card["firmware"]["running"]})


def _settings(host: Host) -> Iterator[Reading]:
    """Another firmware has other defaults."""
    for slot, card in host.slots:
        if card.adapter and card.adapter["nvconfig"]:
            place = slot, card.adapter["firmware"]["running"], host.policy("fabric_nvconfig", "fabric_sriov")
            current = {f"setting {name}": one["current"] for name, one in card.adapter["nvconfig"].items()}
            yield Reading(place, card.adapter["device"], current)


def _of_ports(
    read: Callable[[Host, str | None, OtherPort], Mapping[str, Value | None]], *variables: str
) -> Callable[[Host], Iterator[Reading]]:
    """Only active ports are compared, since nobody sets up a spare one."""

    def readings(host: Host) -> Iterator[Reading]:
        policy = host.policy(*variables)
        for slot, card in host.slots:
            for position, (function, device, netdev, port) in enumerate(card.ports):
                if port["state"] == "active":
                    place, name = (slot, position, port["link_layer"], policy), netdev or f"{device}/{port['port']}"
                    yield Reading(place, function, read(host, function, port), name)

    return readings


def _gid_index(_host: Host, _function: str | None, port: OtherPort) -> Mapping[str, Value | None]:
    index = port.get("gid_index")
    return {"index of the IPv4 RoCE v2 GID": "none" if index == NO_GID else index}


def _qos(host: Host, function: str | None, _port: OtherPort) -> Mapping[str, Value | None]:
    """One tool writes all 64 DSCP values and another only those that are named, so each is compared by itself."""
    roce = host.facts.get("roce")
    own = [port for port in (roce["ports"] if roce else ()) if port["function"] == function]
    if len(own) != 1:
        return {}
    pfc, dscp = own[0]["pfc"], own[0]["dscp"]
    return {
        "list of priorities with PFC": None if pfc is None else ", ".join(map(str, pfc)) or "empty",
        "trusted QoS field": None if dscp is None else "DSCP" if dscp else "PCP",
        "ToS of RoCE": own[0]["tos"],
        **{f"priority of DSCP {code}": priority for code, priority in (dscp or {}).items()},
    }


def _read_request(host: Host, function: str | None, _port: OtherPort) -> Mapping[str, Value | None]:
    settings = host.facts.get("pcie_settings")
    return {"PCIe read request size": settings["max_read_request"].get(function or "")} if settings else {}


def _fec(host: Host, function: str | None, port: OtherPort) -> Mapping[str, Value | None]:
    """FEC follows the rate, and each tool has its own words for it."""
    links = (one for one in host.facts.get("links") or () if (one["function"], one["port"]) == (function, port["port"]))
    return {f"FEC at {port['rate'] or 0:g} Gb/s (by {link['tool']})": link["fec"] for link in links}


def _module_firmware(host: Host) -> Iterator[Reading]:
    for link in host.facts.get("links") or ():
        if (module := link["module"]) and module["part_number"]:
            subject = f"firmware of module {module['part_number']}"
            yield Reading(module["vendor"], link["function"], {subject: module["firmware"]}, link["netdev"])


FIRMWARE = Compared(
    "firmware",
    _firmware,
    "warning",
    "none-known",
    "Bring the cards of one board to one version, by pinning it in fabric_firmware.",
)
MTU = Compared(
    "mtu",
    _of_ports(lambda _host, _function, port: {"MTU": port.get("mtu")}),
    "warning",
    "host-settings",
    "Give all hosts of the fabric one MTU, in the network manager's profile. The switches must allow it.",
)
VALUES = (
    Compared(
        "cards",
        _cards,
        "warning",
        "hardware",
        "Look for a card that has fallen off the bus, and reseat it.",
        more_is_harmless=True,
    ),
    Compared(
        "active_ports",
        _active_ports,
        "warning",
        "hardware",
        "Check the cables, the transceivers, the switch ports and the subnet manager.",
        more_is_harmless=True,
    ),
    Compared("driver", _driver, "warning", "driver", "Install one driver on all, by naming it in fabric_driver."),
    Compared("iommu", _iommu, "warning", "boot-args", "Compare the BIOS settings, and set fabric_iommu."),
    Compared(
        "names",
        _names,
        "info",
        "none-known",
        "Compare the udev rules and the slots. A job that names devices, as NCCL_IB_HCA does, picks others here.",
    ),
    Compared("gpu_affinity", _gpu_affinity, "warning", "hardware", "Compare the slots of the cards and the GPUs."),
    Compared(
        "peer_memory",
        _peer_memory,
        "warning",
        "none-known",
        "Load nvidia_peermem on all. Without it, GPUDirect works only for programs that use dma-buf.",
    ),
    FIRMWARE,
    Compared("settings", _settings, "warning", "nvconfig", "Give all one value, by naming it in fabric_nvconfig."),
    Compared(
        "rate",
        _of_ports(lambda _host, _function, port: {"port rate": port["rate"]}, "fabric_expect"),
        "warning",
        "hardware",
        "Reseat or replace the cable, and check the speed and width of the switch port.",
        unit=" Gb/s",
        more_is_harmless=True,
    ),
    MTU,
    Compared(
        "gid_index",
        _of_ports(_gid_index),
        "warning",
        "host-settings",
        "Compare the interface's addresses and VLANs, or leave NCCL_IB_GID_INDEX unset, as NCCL 2.21 and later allow.",
    ),
    Compared(
        "qos",
        _of_ports(_qos, "fabric_roce"),
        "warning",
        "host-settings",
        "Give all hosts the values that the switches expect, in fabric_roce.",
    ),
    Compared(
        "read_request",
        _of_ports(_read_request, "fabric_pcie"),
        "info",
        "host-settings",
        "Give all one size, in fabric_pcie.",
    ),
    Compared("fec", _of_ports(_fec), "info", "hardware", "Compare the cable's kind and the switch port's FEC."),
    Compared(
        "module_firmware", _module_firmware, "info", "hardware", "Bring the modules of one part number to one version."
    ),
)
