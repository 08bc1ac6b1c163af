"""Draw a host's /sys and its device nodes, as a mapping from path to entry."""

import errno

from . import catalog, health, spelling, topology
from .card import config_space

FOLDER = ("folder",)


class Tree(dict):
    def put(self, folder, mode=0o444, /, **values):
        for name, value in values.items():
            self[f"{folder}/{name}"] = ("file", value if isinstance(value, bytes) else f"{value}\n".encode(), mode)

    def link(self, path, target):
        """Make a relative link, as sysfs does."""
        here, there = path.split("/")[:-1], target.split("/")
        while here and len(there) > 1 and here[0] == there[0]:
            del here[0], there[0]
        self[path] = ("link", "../" * len(here) + "/".join(there))

    def failing(self, folder, name, number):
        self.put(folder, 0o1444, **{name: number})

    def member(self, kind, path):
        self.link(f"/sys/class/{kind}/{path.rsplit('/', 1)[1]}", path)
        self.link(f"{path}/subsystem", f"/sys/class/{kind}")


def draw(tree, host):
    for folder in ("class/net", "class/iommu", "kernel/iommu_groups", "bus/pci/devices", "module"):
        tree[f"/sys/{folder}"] = FOLDER
    tree.put("/sys/bus/pci", 0o200, drivers_probe=b"", rescan=b"")
    _platform(tree, host)
    groups = iommu_groups(host)
    chipset = 0x1022 if host.cpu == "amd" else 0x8086
    _pci(tree, host, groups, "0000:00:00.0", (chipset, 0x09A2, 0x060000), None)
    for port in _root_ports(host):
        _pci(tree, host, groups, port, (chipset, 0x347A, config_space.ROOT_PORT_CLASS), "pcieport")
        tree.put(topology.device_path(port), irq=0, resource="0x0 0x0 0x0")  # for lspci -v
    for other in host.pci:
        _pci(tree, host, groups, other.address, (other.vendor, other.device, other.pci_class), other.driver)
    for function in topology.functions(host):
        _function(tree, host, groups, function)
    for netdev in topology.netdevs(host).values():
        _netdev(tree, netdev)
    for device in topology.rdma_devices(host):
        _rdma(tree, host, device)
    for card in (card for card in host.cards if card.gpu):
        _switch(tree, host, groups, card)
    health.draw(tree, host)


def _switch(tree, host, groups, card):
    switch, bridge = topology.switch(card), (0x1000, 0xC030, config_space.ROOT_PORT_CLASS)
    for path in (switch.upstream, switch.card_port, switch.gpu_port):
        _pci(tree, host, groups, path[-12:], bridge, "pcieport", path)
        if path != switch.upstream:
            tree.put(path, 0o644, config=config_space.content(*bridge) + health.acs_capability(card.acs))
    _pci(tree, host, groups, switch.gpu[-12:], (0x10DE, 0x2330, 0x030200), "nvidia", switch.gpu)
    tree.put(switch.gpu, numa_node=card.numa_node)


def _root_ports(host):
    addresses = [other.address for other in host.pci] + [pf.address for card in host.cards for pf in card.pfs]
    return sorted(set(map(topology.root_port, addresses)) - {None})


def iommu_groups(host):
    addresses = ["0000:00:00.0", *(other.address for other in host.pci)]
    addresses += [function.address for function in topology.functions(host)] + _root_ports(host)
    addresses += [path[-12:] for card in host.cards if card.gpu for path in vars(topology.switch(card)).values()]
    return {address: group for group, address in enumerate(addresses)}


def _platform(tree, host):
    modes = (f"[{mode}]" if mode == host.lockdown else mode for mode in ("none", "integrity", "confidentiality"))
    tree.put("/sys/kernel/security", lockdown=" ".join(modes))
    vendor, product = ("QEMU", "Standard PC (Q35 + ICH9, 2009)") if host.guest else ("Simulated", "Server")
    tree.put("/sys/devices/virtual/dmi/id", sys_vendor=vendor, product_name=product)
    tree.put("/sys/devices/virtual/dmi/id", 0o400, product_uuid=host.uuid, product_serial=host.serial)
    tree.member("dmi", "/sys/devices/virtual/dmi/id")
    table, unit = {"intel": ("DMAR", "dmar0"), "amd": ("IVRS", "ivhd0"), "arm": ("IORT", "smmu3.0x5000000")}[host.cpu]
    tables = ["APIC", "DSDT", "FACP", "MCFG"] + [table] * (host.iommu_in_bios and not host.guest)
    tree.put("/sys/firmware/acpi/tables", 0o400, **{name: name.encode() for name in tables})
    if host.iommu != "disabled":
        tree.member("iommu", f"/sys/devices/virtual/iommu/{unit}")


def _driver(tree, name):
    tree.put(f"/sys/bus/pci/drivers/{name}", 0o200, bind=b"", unbind=b"")


def _pci(tree, host, groups, address, identity, driver, path=None):
    path = path or topology.device_path(address)
    vendor, device, pci_class = identity
    tree.link(f"/sys/bus/pci/devices/{address}", path)
    tree.link(f"{path}/subsystem", "/sys/bus/pci")
    tree.put(path, vendor=f"{vendor:#06x}", device=f"{device:#06x}", revision="0x00", **{"class": f"{pci_class:#08x}"})
    tree.put(path, subsystem_vendor=f"{vendor:#06x}", subsystem_device="0x0001", numa_node=-1)
    tree.put(path, 0o644, config=config_space.content(*identity))
    event = f"PCI_CLASS={pci_class:X}\nPCI_ID={vendor:04X}:{device:04X}\nPCI_SLOT_NAME={address}"
    tree.put(path, 0o644, uevent=f"DRIVER={driver}\n{event}" if driver else event, driver_override="(null)")
    if driver:
        _driver(tree, driver)
        tree.link(f"{path}/driver", f"/sys/bus/pci/drivers/{driver}")
        tree.link(f"/sys/bus/pci/drivers/{driver}/{address}", path)
    if host.iommu != "disabled":
        group = f"/sys/kernel/iommu_groups/{groups[address]}"
        tree.put(group, type="identity" if host.iommu == "passthrough" else "DMA-FQ")
        tree.link(f"{group}/devices/{address}", path)
        tree.link(f"{path}/iommu_group", group)
    if driver == "vfio-pci":
        tree.put("/dev/vfio", 0o600, **{"vfio": b"", str(groups[address]): b""})


def _function(tree, host, groups, function):
    card, pf, path, chip = function.card, function.pf, function.path, function.card.chip
    pci_class = 0x020700 if pf.ports[0].link_layer == "infiniband" else 0x020000
    if chip.layout == "FS2" and card.vpi:
        pci_class = 0x028000
    identity = (chip.vendor, function.device_id, 0x058000 if card.recovery else pci_class)
    _pci(tree, host, groups, function.address, identity, function.record.driver, path)
    tree.put(path, 0o644, config=config_space.content(*identity, gateway=not function.is_virtual))
    _driver(tree, function.native_driver)
    if override := function.record.driver_override:
        _driver(tree, override)
        tree.put(path, 0o644, driver_override=override)
    tree.put(path, numa_node=-1 if host.guest else card.numa_node)
    tree.put(path, max_link_speed=f"{chip.pcie:.1f} GT/s PCIe", max_link_width=16)
    if function.is_virtual:
        tree.put(path, current_link_speed="Unknown", current_link_width=0)
    else:
        tree.put(path, current_link_speed=f"{card.pcie_speed:.1f} GT/s PCIe", current_link_width=card.pcie_width)
    if function.vf:
        parent = topology.Function(card, pf).path
        tree.link(f"{path}/physfn", parent)
        tree.link(f"{parent}/virtfn{function.index}", path)
    if function.is_virtual or card.recovery:
        return
    if card.vpd:
        tree.put(path, 0o600, vpd=_vpd(card))
    if card.total_vfs:
        tree.put(path, sriov_totalvfs=card.total_vfs, sriov_vf_device=f"{chip.vf_device:x}")
        tree.put(path, sriov_offset=topology.vf_offset(card, pf), sriov_stride=1)
        tree.put(path, 0o644, sriov_numvfs=len(pf.vfs), sriov_drivers_autoprobe=int(pf.autoprobe))


def _vpd(card):
    def resource(tag, body):
        return bytes([tag]) + len(body).to_bytes(2, "little") + body

    fields = {"PN": card.part_number.ljust(21), "EC": "A1", "SN": card.serial.ljust(24), "V0": "PCIeGen4 x16 "}
    body = b"".join(key.encode() + bytes([len(value)]) + value.encode() for key, value in fields.items())
    start = resource(0x82, f"{card.description}  ".encode()) + resource(0x90, body + b"RV\x01\x00")
    return start[:-1] + bytes([-sum(start) % 256, 0x78])


def _netdev_path(netdev):
    return f"{netdev.function.path if netdev.function else '/sys/devices/virtual'}/net/{netdev.name}"


def _netdev(tree, netdev):
    path = _netdev_path(netdev)
    tree.member("net", path)
    loopback = netdev.kind == "loopback"
    enslaved = bool(netdev.master and netdev.master.kind == "bond")
    flags = 0x8 if loopback else 0x1002 | 0x800 * enslaved | 0x400 * (netdev.kind == "bond")
    tree.put(path, address=netdev.address, addr_len=20 if netdev.infiniband else 6, ifindex=netdev.index)
    tree.put(path, mtu=netdev.port.mtu if netdev.port else 1500)
    tree.put(path, addr_assign_type=3 if enslaved else 2 if netdev.lower else int(netdev.random))
    tree.put(path, flags=hex(flags | netdev.enabled), dev_port=netdev.dev_port)
    tree.put(path, operstate="unknown" if loopback else "up" if netdev.up else "down")
    tree.put(path, type=772 if loopback else 32 if netdev.infiniband else 1)
    tree.put(path, iflink=netdev.lower[0].index if netdev.kind == "vlan" and netdev.lower else netdev.index)
    kind = f"DEVTYPE={netdev.kind}\n" if netdev.kind and not loopback else ""
    tree.put(path, uevent=f"{kind}INTERFACE={netdev.name}\nIFINDEX={netdev.index}")
    if netdev.port:
        tree.put(path, carrier_down_count=netdev.port.counters.get("carrier_down_count", 1))
        crc_errors = (netdev.port.counters.get(name, 0) for name in ("rx_fcs_err_frames", "rx_crc_errors.nic"))
        tree.put(f"{path}/statistics", rx_crc_errors=sum(crc_errors))
    if netdev.enabled:
        tree.put(path, carrier=int(netdev.up), speed=netdev.rate * 1000 if netdev.up and netdev.rate else -1)
    else:
        tree.failing(path, "carrier", errno.EINVAL)
        tree.failing(path, "speed", errno.EINVAL)
    if netdev.port_name:
        tree.put(path, phys_port_name=netdev.port_name, phys_switch_id=f"{netdev.function.card.base_guid:016x}")
    else:
        tree.failing(path, "phys_port_name", errno.EOPNOTSUPP)
        tree.failing(path, "phys_switch_id", errno.EOPNOTSUPP)
    if netdev.function:
        tree.link(f"{path}/device", netdev.function.path)
    elif netdev.name == "eno1":  # real hardware, though kept off the PCI bus so that only the described cards are on it
        tree.put("/sys/devices/platform/onboard", uevent="")
        tree.link(f"{path}/device", "/sys/devices/platform/onboard")
    if netdev.master:
        tree.link(f"{path}/master", _netdev_path(netdev.master))
    if enslaved:
        tree.put(f"{path}/bonding_slave", perm_hwaddr=netdev.permanent, mii_status="up" if netdev.up else "down")
    if netdev.kind == "bond":
        tree.put(f"{path}/bonding", slaves=" ".join(lower.name for lower in netdev.lower), mode="802.3ad 4")
    if netdev.kind == "bridge":
        tree.put(f"{path}/bridge", stp_state=0)
    for lower in netdev.lower:
        tree.link(f"{path}/lower_{lower.name}", _netdev_path(lower))
        tree.link(f"{_netdev_path(lower)}/upper_{netdev.name}", path)


def port_state(port):
    return port.state or ("4: ACTIVE" if port.up and (port.enabled or port.link_layer == "infiniband") else "1: DOWN")


def port_lid(port):
    if port.link_layer != "infiniband":
        return 0
    return port.guid % 0xBFFE + 1 if "ACTIVE" in port_state(port) else 0xFFFF


def _rdma(tree, host, device):
    function = device.function
    parent = function.path if function else "/sys/devices/virtual"
    path, verbs = f"{parent}/infiniband/{device.name}", f"{parent}/infiniband_verbs/{device.verbs}"
    tree.member("infiniband", path)
    tree.member("infiniband_verbs", verbs)
    tree.put(verbs, ibdev=device.name, abi_version=1)
    tree.put("/sys/class/infiniband_verbs", abi_version=6)
    tree.put("/dev/infiniband", 0o666, **{device.verbs: b"", "rdma_cm": b""})
    tree.put(path, node_guid=spelling.quads(device.guid), sys_image_guid=spelling.quads(device.system))
    tree.put(path, node_type="1: CA", node_desc=f"{host.name} {device.name}", fw_ver=device.firmware)
    if function:
        tree.link(f"{path}/device", parent)
        tree.link(f"{verbs}/device", parent)
        if function.card.chip.vendor == catalog.MELLANOX:
            tree.put(path, board_id=function.card.psid, hca_type=f"MT{function.device_id}", hw_rev=0)
    else:
        tree.put(path, parent=device.ports[0].netdev)
    for position, port in enumerate(device.ports, 1):
        _port(tree, f"{path}/ports/{position}", port)
        health.draw_counters(tree, f"{path}/ports/{position}", port, function and function.card.chip.driver)


def _port(tree, path, port):
    infiniband = port.link_layer == "infiniband"
    state = port_state(port)
    linked = "DOWN" not in state
    rate = port.rate if linked else 10 if infiniband else 40
    lanes = "4X SDR" if infiniband and rate == 10 else catalog.RATES.get(rate, "1X SDR")
    tree.put(path, state=state, rate=f"{rate} Gb/sec ({lanes})", link_layer="InfiniBand" if infiniband else "Ethernet")
    tree.put(path, phys_state="5: LinkUp" if linked else "2: Polling" if infiniband else "3: Disabled")
    tree.put(path, lid=hex(port_lid(port)), sm_lid=hex(infiniband and "ACTIVE" in state))
    tree.put(f"{path}/gids", **{"0": "fe80:0000:0000:0000:" + spelling.quads(port.guid)})
    if not infiniband:
        tree.put(f"{path}/gid_attrs/ndevs", **{"0": port.netdev})
        _gids(tree, path, port)


def _gids(tree, path, port):
    """mlx5 lists each address twice, from the link-local one on. The attributes of an unused index fail."""
    addresses = ["", *port.gids, *[None] * 7][: max(8, 1 + len(port.gids))]  # a real table is longer still
    for index in range(1, 2 * len(addresses)) if port.gids else ():
        address = addresses[index // 2]
        if address is None:
            tree.put(f"{path}/gids", **{str(index): ":".join(["0000"] * 8)})
            tree.failing(f"{path}/gid_attrs/types", str(index), errno.EINVAL)
            continue
        mapped = address and "0000:" * 5 + "ffff:" + bytes(map(int, address.split("."))).hex(":", 2)
        tree.put(f"{path}/gids", **{str(index): mapped or "fe80:0000:0000:0000:" + spelling.quads(port.guid)})
        tree.put(f"{path}/gid_attrs/types", **{str(index): "RoCE v2" if index % 2 else "IB/RoCE v1"})
