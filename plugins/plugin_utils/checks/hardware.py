"""Cards, PCIe links and ports, as far as they can be judged with no policy."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.model import families
from ..model import vendors
from ..model.context import HostContext
from ..model.findings import Finding
from . import rules, uncollected
from .unread import unread

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, OtherDevice, Pf, Port, PortStatus


_CHECK_THE_LINK = "Check the cable, the transceivers and the switch port."
_CHECK_THE_VF = "Check the VF's GUIDs and link state on its host, and virtualisation in the subnet manager."


def check(host: HostContext) -> Iterator[Finding]:
    for adapter in host.facts["adapters"]:
        state = _state(adapter)
        if state:
            yield state
        if not (adapter["passed_through"] or adapter["recovery"]):
            yield from _rdma_device(host, adapter)
            yield from _ports(adapter)
            yield from _unread_ports(host, adapter)
            if not (adapter["virtual"] or host.system["virtualized"]):  # a guest's PCIe links are made up
                yield from _pcie(adapter)
    if host.gaps(["rdma"]) and not uncollected.subjects(host):  # a sos report has its own finding
        yield unread(host, "The list of RDMA devices", ["rdma"])
    yield from (_not_judged(host, other) for other in host.facts["other_devices"] if not other["software"])


def _not_judged(host: HostContext, other: OtherDevice) -> Finding:
    from ..model import unjudged

    if not unjudged.is_a_card(other):
        return rules.FACT_UNREADABLE.finding(
            other["device"],
            "An RDMA device is hardware, and its card was not found on the PCI bus. So its firmware is not judged.",
            "Audit the host itself and not a container, or take a new recording. All of /sys must be readable.",
            actual=f"{other['name']}, firmware {other['firmware']['running'] or 'unknown'}",
        )
    return rules.ADAPTER_NOT_COVERED.finding(
        other["device"],
        f"This run does not judge {unjudged.cards(other)}.",
        unjudged.remedy(other, host.policy.vendors),
        actual=other["firmware"]["running"],
    )


def _state(adapter: Adapter) -> Finding | None:
    device, title = adapter["device"], families.title(adapter["family"])
    if adapter["recovery"]:
        remedy = "Recover it by hand, with the image for the part number on its label. Such a burn is not failsafe."
        return rules.ADAPTER_IN_RECOVERY.finding(
            device, f"{title} is in flash recovery mode, and runs nothing.", remedy
        )
    if adapter["passed_through"]:
        message = f"{title} is passed through to a guest, so its firmware is not judged here."
        return rules.ADAPTER_PASSED_THROUGH.finding(device, message, "Audit the guest.")
    unbound = [pf["address"] for pf in adapter["pfs"] if not pf["driver"]]
    if unbound:
        remedy = f"Load {vendors.of(adapter).driver_hint}. If it is loaded, the kernel log says why its probe failed."
        return rules.ADAPTER_WITHOUT_DRIVER.finding(
            device, f"{title} has no driver.", remedy, actual=", ".join(unbound)
        )
    if not adapter["family"] and vendors.of(adapter).has_knowledge:
        message = f"PCI device ID {adapter['device_id']} is not known, so no matrix row or bulletin can be applied."
        return rules.ADAPTER_UNKNOWN.finding(
            device, message, "Upgrade rdma.fabric, or name the card in fabric_exclude."
        )
    return None


def _rdma_device(host: HostContext, adapter: Adapter) -> Iterator[Finding]:
    traits = vendors.of(adapter)
    bound = any(map(traits.drives, adapter["pfs"]))
    ethernet_only = traits.has_stack and host.facts["driver"]["stack"] == "mlnx_en"
    # Bonded ports share one RDMA device, which can sit on another card's function.
    bonded = any(port["bonded"] for port in adapter["ports"])
    if bound and not (ethernet_only or bonded or any(pf["rdma_device"] for pf in adapter["pfs"])):
        message = f"{families.title(adapter['family'])} has a driver, and no RDMA device."
        module = "mlx4_ib" if any(pf["driver"] == "mlx4_core" for pf in adapter["pfs"]) else traits.rdma_module
        remedy = f"Load {module}, and check that RoCE is not switched off."
        if module in host.facts["modules"]:
            remedy = (
                f"{module} is loaded, and did not take the card. Read the kernel log for the reason: "
                "RoCE may be switched off, or the firmware too old for it."
            )
        is_spare = traits.serves_plain_ethernet and _has_another_fabric(host, adapter)
        if traits.serves_plain_ethernet:
            remedy += " If the card is only for plain Ethernet, waive this."
        yield rules.RDMA_DEVICE_MISSING.finding(
            adapter["device"], message, remedy, severity="info" if is_spare else None
        )


def _has_another_fabric(host: HostContext, adapter: Adapter) -> bool:
    """Tell whether the host does RDMA, and only with cards of other families."""
    working = {card["family"] for card in host.adapters if any(pf["rdma_device"] for pf in card["pfs"])}
    return bool(working) and adapter["family"] not in working


def _pcie(adapter: Adapter) -> Iterator[Finding]:
    """A card in two slots has two links. The finding is of the first function on the degraded one."""
    slots: dict[str, list[Pf]] = {}
    for pf in adapter["pfs"]:
        slots.setdefault(pf["address"].rpartition(".")[0], []).append(pf)
    for slot, pfs in slots.items():
        yield from _link(adapter, pfs, f" at {slot}" if len(slots) > 1 else "")


def _link(adapter: Adapter, pfs: list[Pf], place: str) -> Iterator[Finding]:
    title = families.title(adapter["family"])
    for link in (pf["pcie"] for pf in pfs):
        speed, width, top_speed, top_width = link["speed"], link["width"], link["max_speed"], link["max_width"]
        if speed and width and top_speed and top_width and (speed < top_speed or width < top_width):
            actual, expected = f"{speed:g} GT/s x{width}", f"{top_speed:g} GT/s x{top_width}"
            yield rules.PCIE_LINK_DEGRADED.finding(
                pfs[0]["address"],
                f"{title} has a PCIe link of {actual}{place}, and is capable of {expected}.",
                "Reseat the card, and check the slot's BIOS settings. Waive this if the slot can do no more.",
                expected=expected,
                actual=actual,
            )
            return


def port_name(port: Port) -> str:
    return str(port["netdev"] or f"{port['rdma_device']} port {port['port']}")


def is_active(port: PortStatus) -> bool:
    return port["state"] in ("active", "active_defer")


def _unread_ports(host: HostContext, adapter: Adapter) -> Iterator[Finding]:
    for port in adapter["ports"]:
        if port["state"] is None:
            found = unread(host, f"The state of {port_name(port)}", ["ibv_devinfo"], port["rdma_device"])
            yield replace(found, device=found.device and adapter["device"])


def _ports(adapter: Adapter) -> Iterator[Finding]:
    """A dark port beside a working one is taken to have no cable, which is normal."""

    def down(ports: list[Port], message: str, remedy: str) -> Iterator[Finding]:
        if ports:
            actual = ", ".join(f"{port_name(port)} {port['state']}" for port in ports)
            yield rules.PORT_DOWN.finding(adapter["device"], message, remedy, expected="active", actual=actual)

    ports = adapter["ports"]
    dark = [port for port in ports if port["state"] == "down"]
    waiting = [port for port in ports if port["state"] in ("init", "armed")]
    yield from down(waiting, "A link is up, and no subnet manager has activated it.", "Check the subnet manager.")
    # A port that a guest holds is out of sight, and may be the working one.
    if len(dark) == len(ports) and all(map(vendors.of(adapter).drives, adapter["pfs"])):
        is_ib_vf = adapter["virtual"] and any(port["link_layer"] == "infiniband" for port in ports)
        remedy = f"{_CHECK_THE_VF if is_ib_vf else _CHECK_THE_LINK} If the card is not meant to be used, waive this."
        yield from down(dark, "No port of the card is up.", remedy)
    else:
        yield from down([port for port in dark if port["bonded"]], "A member of a bond is down.", _CHECK_THE_LINK)
