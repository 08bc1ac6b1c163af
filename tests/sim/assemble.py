"""Fill in what a description of a host leaves open. Running it again changes nothing."""

import os
import time

from . import catalog, spelling, vendor_cards
from .model import Pf, Port, Process, Vf

_BUSES = (0x3B, 0x4B, 0x5E, 0x6A, 0x86, 0x9B, 0xAF, 0xCA, 0xD8, 0xE3, 0x17, 0x2A, 0x53, 0x73, 0xB8, 0xF0)


def complete(host):
    host.machine_id = host.machine_id or f"{0x5EED:04x}{host.number:028x}"
    host.cmdline = host.cmdline or f"BOOT_IMAGE=/boot/vmlinuz-{host.kernel} root=/dev/sda2 ro quiet"
    host.uuid = host.uuid or f"5eed{host.number:04x}-1a2b-4c3d-8e4f-0123456789ab"
    host.serial = host.serial or f"SIM{host.number:07}"
    host.boot_id = host.boot_id or new_boot_id()
    host.booted_at = host.booted_at or time.time() - host.uptime
    host.previous_booted_at = host.previous_booted_at or host.booted_at - 3600
    host.addresses.setdefault(host.ssh_via, f"10.0.{host.number // 250}.{host.number % 250 + 2}/16")
    host.processes = [Process(entry) if isinstance(entry, str) else entry for entry in host.processes]
    host.log = _stamped(host.log, max(uptime(host) - 1, 0))
    host.previous_log = host.previous_log and _stamped(host.previous_log, 3400)
    for index, card in enumerate(host.cards):
        _complete_card(host, card, index)
    _name_rdma_devices(host)


def new_boot_id():
    digits = os.urandom(16).hex()
    return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))


def uptime(host):
    return time.time() - host.booted_at


def _stamped(lines, seconds):
    return [[seconds + index / 1e5, line] if isinstance(line, str) else line for index, line in enumerate(lines)]


def _complete_card(host, card, index):
    chip = card.chip
    card.identity = card.identity or host.number * 32 + index
    card.firmware = spelling.firmware(card.firmware or chip.firmware) if chip.layout else card.firmware or chip.firmware
    card.stored = spelling.firmware(card.stored or card.firmware) if chip.layout else card.stored or card.firmware
    if chip.driver in vendor_cards.DRIVERS:
        _complete_vendor_card(card)
    card.psid = card.psid or f"MT_99{chip.device:08d}"
    card.serial = card.serial or f"MT2401X{card.identity:05d}"
    card.part_number = card.part_number or f"SIM-{chip.title.upper()}"
    card.link_layer = card.link_layer or ("infiniband" if card.family == "connectib" else "ethernet")
    card.pcie_speed = card.pcie_speed or chip.pcie
    card.reset_syncs = card.reset_syncs or ([1] if card.family.startswith("bluefield") else [0, 1])
    if card.fw_ctrl is None:
        card.fw_ctrl = not chip.one_function
    if card.vpi is None:
        card.vpi = card.link_layer == "infiniband" and card.family != "connectib"
    if card.address is None:
        taken = {spelling.pci_address(other.address) for other in host.cards if other.address}
        card.address = next(free for bus in _BUSES if (free := f"0000:{bus:02x}:00.0") not in taken)
    card.address = spelling.pci_address(card.address)
    _complete_pfs(card, index)
    _complete_settings(card)


def _complete_vendor_card(card):
    if card.activation not in ("reload", "reboot", "power-cycle"):
        raise ValueError(f"A card's activation is reload, reboot or power-cycle, and not {card.activation!r}")
    card.firmware_needs_power_cycle = card.activation == "power-cycle"
    card.board_id = card.board_id or vendor_cards.BOARDS[card.chip.driver]
    if card.chip.driver == "bnxt_en":  # which takes board.id from the VPD
        card.part_number = card.board_id


def _complete_pfs(card, index):
    chip = card.chip
    if card.pfs is None:
        ports = [Port() for _port in range(card.ports)] if isinstance(card.ports, int) else card.ports
        if card.virtual or card.recovery:
            ports = ports[:1]
        groups = [ports] if chip.one_function else [[port] for port in ports]
        card.pfs = [Pf(ports=group) for group in groups]
        if card.socket_direct:
            second = spelling.pci_address(card.socket_direct)
            card.pfs += [pf.but(address=spelling.pci_offset(second, at)) for at, pf in enumerate(card.pfs)]
    if card.vfs:
        card.pfs[0].vfs, card.vfs = card.vfs, []
    position = 0
    for function, pf in enumerate(card.pfs):
        pf.address = spelling.pci_address(pf.address or spelling.pci_offset(card.address, function))
        pf.ports = pf.ports or [Port()]
        if pf.driver == "auto":
            pf.driver = "vfio-pci" if pf.holder == "guest" else card.driver
        if pf.driver == "auto":
            pf.driver = None if card.recovery else chip.driver
        if pf.guid is None:
            pf.guid = card.base_guid + position if card.node_guid is None else spelling.number(card.node_guid)
        for port in pf.ports:
            port.link_layer = port.link_layer or card.link_layer
            port.rate = port.rate or card.rate or chip.rate
            port.mac = port.mac or spelling.octets(card.base_mac + position, 6)
            port.guid = pf.guid + (position + 1 if chip.one_function else 0) if port.guid is None else port.guid
            port.netdev = port.netdev or f"{'ib' if port.link_layer == 'infiniband' else 'en'}s{index + 1}f{position}"
            position += 1
        pf.vfs = [Vf() for _vf in range(pf.vfs)] if isinstance(pf.vfs, int) else pf.vfs
        for vf in pf.vfs:
            _complete_vf(card, pf, vf)
    card.ports = position


def _complete_vf(card, pf, vf):
    infiniband = pf.ports[0].link_layer == "infiniband"
    vf.state = vf.state or ("disable" if infiniband and not vf.port_guid else "auto")
    if vf.holder == "guest":
        vf.driver = "vfio-pci"
    elif vf.driver == "auto":
        vf.driver = card.chip.vf_driver
    if vf.driver != card.chip.vf_driver:
        vf.probed_guid = vf.probed_mac = vf.rdma = None
        return
    if vf.probed_guid is None:
        if infiniband:
            vf.probed_guid = spelling.number(vf.node_guid or 0)
        else:
            vf.probed_guid = spelling.guid_from_mac(vf.mac) if vf.mac else 0
    if vf.probed_mac is None:
        assigned = vf.mac and vf.mac != spelling.ZERO_MAC
        vf.probed_mac = vf.mac if assigned else "4a:" + os.urandom(5).hex(":")


def _complete_settings(card):
    defaults = default_settings(card)
    current = dict(defaults)
    current["NUM_OF_VFS"] = max(8, *(len(pf.vfs) for pf in card.pfs))
    for position, port in enumerate(card.all_ports[:2], 1):
        if f"LINK_TYPE_P{position}" in current:
            current[f"LINK_TYPE_P{position}"] = 1 if port.link_layer == "infiniband" else 2
    if "INTERNAL_CPU_OFFLOAD_ENGINE" in current:
        current["INTERNAL_CPU_OFFLOAD_ENGINE"] = int(card.bluefield_mode == "nic")
    card.nvconfig = {name: int(value) for name, value in {**current, **card.nvconfig}.items()}
    card.next_nvconfig = {name: int(value) for name, value in {**card.nvconfig, **card.next_nvconfig}.items()}


def default_settings(card):
    def has(name):
        if name.startswith("LINK_TYPE"):
            return card.vpi and int(name[-1]) <= card.ports
        if name.startswith("INTERNAL_CPU"):
            return card.family.startswith("bluefield")
        return card.chip.layout != "FS2" or name in catalog.CONNECTX3_SETTINGS

    return {name: default for name, (default, _values) in catalog.SETTINGS.items() if has(name)}


def _name_rdma_devices(host):
    """Like the kernel, give each new device the lowest free number."""
    pfs = [(card, pf) for card in host.cards for pf in card.pfs if card.chip.rdma]
    functions = pfs + [(card, vf) for card, pf in pfs for vf in pf.vfs]
    taken = {function.rdma for _card, function in functions}
    for card, function in functions:
        if function.rdma is None and function.driver in (card.chip.driver, card.chip.vf_driver):
            function.rdma = next(name for at in range(9999) if (name := f"{card.chip.rdma}{at}") not in taken)
            taken.add(function.rdma)
