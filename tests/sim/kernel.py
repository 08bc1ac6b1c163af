"""What the kernel and the cards' firmware do to a host's records. Refusals are OSError."""

import errno
import time

from . import assemble, spelling, topology, vendor_cards
from .model import Vf


def refusal(number):
    return OSError(number, errno.errorcode[number])


def log(host, text):
    host.log.append([assemble.uptime(host), text])


def add_counts(port, **rises):
    port.counters = port.counters | {name: port.counters.get(name, 0) + rise for name, rise in rises.items()}


def bounce_link(host, pf, port):
    """The link falls and returns. Of an InfiniBand port, older kernels log nothing."""
    if port.link_layer == "infiniband":
        add_counts(port, link_downed=1)
    else:
        port.counters = port.counters | {"carrier_down_count": port.counters.get("carrier_down_count", 1) + 1}
        is_other = pf.driver in vendor_cards.DRIVERS
        for message in vendor_cards.link_messages(pf.driver, port.rate) if is_other else ("Link down", "Link up"):
            log(host, f"{pf.driver} {pf.address} {port.netdev}: {message}")


def _evict(host, function):
    if function.record.holder:
        host.disruptions.append(f"{function.record.holder} on {function.address}")
        function.record.holder = None


def _drop_vfs(host, card, pf):
    for index in range(len(pf.vfs)):
        _evict(host, topology.Function(card, pf, index))
    pf.vfs = []


def _forget_qos(pf):
    for port in pf.ports:
        port.pfc, port.dscp, port.tos, port.pause = [], {}, 0, ["rx", "tx"]


def set_vf_count(host, function, count):
    card, pf = function.card, function.pf
    if count > card.total_vfs:
        raise refusal(errno.ERANGE)
    if count == len(pf.vfs):
        return
    if not function.bound or pf.driver == "mlx4_core":
        raise refusal(errno.ENOENT)
    if count and pf.vfs:
        raise refusal(errno.EBUSY)
    if count and not host.sriov_in_bios:
        log(host, f"{pf.driver} {pf.address}: not enough MMIO resources for SR-IOV")
        raise refusal(errno.ENOMEM)
    if pf.ports[0].link_layer == "infiniband":
        kept = [Vf(node_guid=vf.node_guid, port_guid=vf.port_guid, state=vf.state) for vf in pf.vfs]
        pf.kept_vfs = kept + pf.kept_vfs[len(kept) :]
    _drop_vfs(host, card, pf)
    fresh = pf.kept_vfs + [Vf(spoofchk=card.chip.vendor == 0x8086)] * count
    pf.vfs = [vf.but(driver="auto" if pf.autoprobe else None) for vf in fresh[:count]]


def unbind(host, function):
    _evict(host, function)
    if not function.vf and function.bound:
        _drop_vfs(host, function.card, function.pf)
        function.pf.kept_vfs, function.pf.eswitch = [], "legacy"
        _forget_qos(function.pf)
    function.record.driver = function.record.rdma = None


def bind(function, driver):
    if function.card.recovery or driver != (function.record.driver_override or function.native_driver):
        raise refusal(errno.ENODEV)
    if function.record.driver:
        raise refusal(errno.EBUSY)
    # With autoprobe off the PCI core probes a VF only if it has a driver_override (pci_device_can_probe).
    if function.vf and not function.pf.autoprobe and not function.record.driver_override:
        raise refusal(errno.ENODEV)
    function.record.driver = driver


def set_vf(function, index, setting, value):
    """Apply one setting of `ip link set PF vf N`."""
    pf = function.pf
    if function.is_virtual or not 0 <= index < len(pf.vfs):
        raise refusal(errno.EINVAL)
    if setting not in _vf_settings(function, value):
        raise refusal(errno.EOPNOTSUPP)
    if setting == "mac" and spelling.number(value) >> 40 & 1:
        raise refusal(errno.EINVAL)
    if (setting == "vlan" and value > 4095) or (setting == "qos" and value > 7):
        raise refusal(errno.EINVAL)
    setattr(pf.vfs[index], setting, value)


def _vf_settings(function, value):
    pf = function.pf
    if pf.ports[0].link_layer == "infiniband":
        return ("node_guid", "port_guid", "state") if pf.driver == "mlx5_core" else ()
    if pf.eswitch == "switchdev":
        return ("mac", "vlan", "qos") if value == 0 else ("mac",)
    lacking = {"mlx4_core": "trust", "igb": "state"}.get(pf.driver)
    return [name for name in ("mac", "state", "trust", "spoofchk", "vlan", "qos") if name != lacking]


def activate(card, power_cycle=False):
    """Start the stored firmware with the next-boot settings, as far as this kind of reset can."""
    if power_cycle or not card.firmware_needs_power_cycle:
        card.firmware, card.bundle_id = card.stored, card.stored_bundle_id
    held_back = () if power_cycle else card.power_cycle_settings
    card.nvconfig |= {name: value for name, value in card.next_nvconfig.items() if name not in held_back}
    for position, port in enumerate(card.all_ports):
        link_type = card.nvconfig.get(f"LINK_TYPE_P{position % 2 + 1}")
        link_layer = {1: "infiniband", 2: "ethernet"}.get(link_type, port.link_layer)
        if link_layer != port.link_layer:
            port.link_layer, port.netdev = link_layer, None
        add_counts(port, **port.counters_after_activation)
        port.counters_after_activation = {}
        if port.down_after_activation:
            port.up = port.down_after_activation = False


def start_card(card, power_cycle):
    """At the host's boot. A BlueField in DPU mode goes on as it was, unless its Arm is off or the power was."""
    if card.is_dpu and not power_cycle and card.arm == "running":
        return
    card.arm_power_cuts += card.is_dpu and card.arm == "running"
    card.arm = "running"
    activate(card, power_cycle)


def restart_driver(host, card, pf, keep_vfs):
    """The driver forgets all that it knew of the PF's VFs. A reload leaves their PCI devices in place."""
    drivers = [vf.driver for vf in pf.vfs] if keep_vfs or pf.driver == "mlx4_core" else []
    _evict(host, topology.Function(card, pf))
    _drop_vfs(host, card, pf)
    pf.vfs = [Vf(driver=driver) for driver in drivers[: card.total_vfs]]
    _forget_qos(pf)
    pf.kept_vfs, pf.eswitch, pf.reload_failed = [], "legacy", False


def shut_down(host, power_cycle=False):
    host.down_until = time.time() + host.reboot_seconds
    host.power_was_cut = power_cycle
