"""The PCI functions, netdevs and RDMA devices that a host's records amount to."""

from . import spelling, vendor_cards
from .model import Bond, Port

IPOIB_PREFIX = "00:00:10:29:fe:80:00:00:00:00:00:00:"


class View:
    def __init__(self, **fields):
        self.__dict__.update(fields)


class Function:
    """A PF, or one of its VFs."""

    def __init__(self, card, pf, index=None):
        self.card, self.pf, self.index = card, pf, index
        self.vf = None if index is None else pf.vfs[index]
        self.record = self.vf or pf
        self.address = spelling.pci_offset(pf.address, vf_offset(card, pf) + index) if self.vf else pf.address
        self.native_driver = card.chip.vf_driver if self.vf else card.chip.driver
        self.bound = self.record.driver == self.native_driver
        self.is_virtual = bool(self.vf or card.virtual)
        self.path = f"{switch(card).card_port}/{self.address}" if card.gpu else device_path(self.address, pf.address)
        chip = card.chip
        self.device_id = chip.vf_device if self.is_virtual else card.device_id or chip.device
        if card.recovery:
            self.device_id = chip.recovery


def device_path(address, behind=None):
    port = root_port(behind or address)
    return f"/sys/devices/pci{address.split(':')[0]}:00/{f'{port}/' if port else ''}{address}"


def switch(card):
    """Return the paths of the PCIe switch above a card, and of the GPU beside it."""
    domain, bus, _rest = card.address.split(":")
    upstream, ports, gpu = (f"{domain}:{int(bus, 16) + offset:02x}" for offset in (-2, -1, 1))
    top = device_path(f"{upstream}:00.0", card.address)
    gpu_port = f"{top}/{ports}:01.0"
    return View(upstream=top, card_port=f"{top}/{ports}:00.0", gpu_port=gpu_port, gpu=f"{gpu_port}/{gpu}:00.0")


def root_port(address):
    """Return the bridge on bus 0 that leads to an address. Each bus has its own, and bus 0 has none."""
    domain, bus, _rest = address.split(":")
    return f"{domain}:00:{int(bus, 16) >> 3:02x}.{int(bus, 16) & 7}" if int(bus, 16) else None


def root_ports(card):
    """One for each slot of the card."""
    return list(dict.fromkeys(root_port(pf.address) for pf in card.pfs))


def card_behind(host, port):
    return next((card for card in host.cards if port in root_ports(card)), None)


def vf_offset(card, pf):
    siblings = [other.address for other in card.pfs if other.address[:-1] == pf.address[:-1]]
    position = siblings.index(pf.address)
    return len(siblings) - position + position * card.total_vfs


def functions(host):
    pfs = [Function(card, pf) for card in host.cards for pf in card.pfs]
    return pfs + [Function(each.card, each.pf, index) for each in pfs for index in range(len(each.pf.vfs))]


def function_at(host, address):
    return next((function for function in functions(host) if function.address == address), None)


def _netdev(name, address, **fields):
    defaults = {"function": None, "port": None, "kind": None, "lower": [], "master": None, "port_name": None}
    defaults |= {"up": True, "enabled": True, "infiniband": False, "dev_port": 0, "random": False, "rate": None}
    return View(**{**defaults, "name": name, "address": address, "permanent": address, **fields})


def _function_netdevs(function):
    pf, vf = function.pf, function.vf
    for position, port in enumerate(pf.ports[:1] if vf else pf.ports):
        infiniband = port.link_layer == "infiniband"
        shared = {"function": function, "infiniband": infiniband, "rate": port.rate, "dev_port": position}
        if vf:
            address = IPOIB_PREFIX + (vf.port_guid or spelling.ZERO_GUID) if infiniband else vf.probed_mac
            random = not infiniband and vf.probed_mac.startswith("4a:") and vf.probed_mac != vf.mac
            yield _netdev(f"{port.netdev}v{function.index}", address, up=False, enabled=False, random=random, **shared)
            continue
        address = IPOIB_PREFIX + spelling.octets(port.guid, 8) if infiniband else port.mac
        named = function.native_driver == "mlx5_core" and not infiniband and not function.is_virtual
        uplink = pf.address[-1]
        state = {"up": port.up and port.enabled, "enabled": port.enabled}
        yield _netdev(port.netdev, address, port=port, port_name=f"p{uplink}" if named else None, **state, **shared)
        if pf.eswitch == "switchdev":
            for index in range(len(pf.vfs)):
                mac = f"6e:{port.mac[9:]}:{spelling.octets(index, 2)}"
                yield _netdev(f"{port.netdev}r{index}", mac, port_name=f"pf{uplink}vf{index}", random=True, **shared)


def netdevs(host):
    """Return the netdevs of the host's own namespace, by name."""
    found = [
        _netdev("lo", spelling.ZERO_MAC, kind="loopback"),
        _netdev("eno1", spelling.octets(0x3CECEF000000 + host.number, 6), rate=1),
    ]
    for function in functions(host):
        if function.bound and function.record.holder != "container":
            found += _function_netdevs(function)
    by_name = {netdev.name: netdev for netdev in found}
    for link in host.links:
        kind = type(link).__name__.lower()
        lower = [by_name[name] for name in link.lower if name in by_name]
        address = lower[0].address if lower else "7a:00:00:00:00:01"
        up = any(netdev.up for netdev in lower)
        infiniband = any(netdev.infiniband for netdev in lower)
        by_name[link.name] = _netdev(link.name, address, kind=kind, lower=lower, up=up, infiniband=infiniband)
        for netdev in lower:
            if kind != "vlan":
                netdev.master = by_name[link.name]
            if kind == "bond" and not infiniband:
                netdev.address = address
    for index, netdev in enumerate(by_name.values(), 1):
        netdev.index = index
    return by_name


def in_lag(host, card):
    names = {port.netdev for port in card.all_ports if port.link_layer == "ethernet"}
    bonded = any(isinstance(link, Bond) and names <= set(link.lower) for link in host.links)
    return bonded and len(names) > 1 and all(pf.driver == "mlx5_core" for pf in card.pfs)


def rdma_devices(host):
    found = []
    lags = [card.address for card in host.cards if in_lag(host, card)]
    for function in functions(host):
        card, pf, vf = function.card, function.pf, function.vf
        if not function.bound or not card.chip.rdma or (host.driver.stack == "mlnx_en" and card.chip.layout):
            continue
        name, ports, guid = function.record.rdma, pf.ports, pf.guid
        if vf:
            guid, port = vf.probed_guid, pf.ports[0]
            up = vf.state == "enable" or (vf.state == "auto" and port.up)
            own = spelling.number(vf.port_guid or 0) if port.link_layer == "infiniband" else guid
            ports = [port.but(up=up, guid=own, netdev=f"{port.netdev}v{function.index}", counters={})]
        elif card.address in lags:
            if pf is not card.pfs[0]:
                continue
            name = f"mlx5_bond_{lags.index(card.address)}"
            ports = [ports[0].but(up=any(port.up for port in card.all_ports))]
        version = card.firmware if card.chip.layout else vendor_cards.rdma_firmware(card)
        if card.chip.layout == "FS2":
            version = "{}.{}.{}".format(*spelling.parts(version))
        system_guid = card.base_guid + (3 if card.chip.layout == "FS2" else 0)
        found.append(View(name=name, function=function, ports=ports, guid=guid, system=system_guid, firmware=version))
    for name, parent in host.soft_roce.items():
        guid = spelling.guid_from_mac(netdevs(host)[parent].address) ^ 2 << 56
        port = Port(link_layer="ethernet", rate=2.5, guid=guid, netdev=parent)
        found.append(View(name=name, function=None, ports=[port], guid=guid, system=guid, firmware=""))
    for index, device in enumerate(found):
        device.verbs = f"uverbs{index}"
    return found


def has_route(host):
    if host.ssh_via == "eno1":
        return True
    netdev = netdevs(host).get(host.ssh_via)
    return bool(netdev and netdev.up)


def carries_ssh(host, card):
    def reaches(netdev):
        return (netdev.function and netdev.function.card is card) or any(map(reaches, netdev.lower))

    route = netdevs(host).get(host.ssh_via)
    return bool(route and reaches(route))
