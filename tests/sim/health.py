"""What a host's kernel shows of its links' health, and of the ways in which programs reach a card."""

from . import topology, vendor_cards

_COUNTERS = """link_downed link_error_recovery symbol_error port_rcv_errors port_xmit_discards
local_link_integrity_errors excessive_buffer_overrun_errors""".split()  # noqa: SIM905
_HW_COUNTERS = """local_ack_timeout_err roce_slow_restart rnr_nak_retry_err packet_seq_err out_of_sequence
implied_nak_seq_err req_transport_retries_exceeded out_of_buffer""".split()  # noqa: SIM905
_AER = {"correctable": ("BadTLP", "COR"), "nonfatal": ("CmpltTO", "NONFATAL"), "fatal": ("DLP", "FATAL")}
_ROUTE_HEADING = "Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT"


def draw(tree, host):
    _mad_devices(tree, host)
    _routes(tree, host)
    for address, counts in host.aer.items():
        path = "/sys/" + tree[f"/sys/bus/pci/devices/{address}"][1].lstrip("./")
        for kind, (name, total) in _AER.items():
            count = counts.get(kind, 0)
            tree.put(path, **{f"aer_dev_{kind}": f"{name} {count}\nTOTAL_ERR_{total} {count}"})
    for number, card in enumerate(host.cards):
        if card.celsius:
            folder = f"{topology.Function(card, card.pfs[0]).path}/hwmon/hwmon{number}"
            tree.put(folder, name="mlx5", temp1_label="asic", temp1_input=card.celsius * 1000, temp1_crit=105000)


def draw_counters(tree, path, port, driver):
    if driver in vendor_cards.DRIVERS:
        names = vendor_cards.HW_COUNTERS[driver].split()
        tree.put(f"{path}/hw_counters", **{name: port.counters.get(name, 0) for name in names})
        return
    for name, count in {**dict.fromkeys(_COUNTERS, 0), **port.counters}.items():
        if name != "carrier_down_count":
            tree.put(f"{path}/{'hw_counters' if name in _HW_COUNTERS else 'counters'}", **{name: count})


def acs_capability(redirects):
    """The extended configuration space of a switch's downstream port. Linux sets 0x1d when it has an IOMMU."""
    return bytes([0x0D, 0, 1, 0, 0x5F, 0, 0x1D * redirects, 0])


def _mad_devices(tree, host):
    ports = [(device, at, port) for device in topology.rdma_devices(host) for at, port in enumerate(device.ports, 1)]
    for number, (device, position, port) in enumerate(ports):
        if port.link_layer == "infiniband":
            tree.put(f"/sys/class/infiniband_mad/umad{number}", ibdev=device.name, port=position)
            tree.put("/dev/infiniband", 0o600, **{f"umad{number}": b""})


def _routes(tree, host):
    rows, netdevs = [_ROUTE_HEADING], topology.netdevs(host)
    tree.put("/proc/sys/net/ipv4/conf/all", arp_ignore=host.arp_ignore, arp_filter=0)
    for name, address in host.addresses.items():
        if name in netdevs and netdevs[name].enabled and isinstance(address, str) and ":" not in address:
            octets, _slash, length = address.partition("/")
            mask = int.from_bytes((-1 << 32 - int(length or 32) & 0xFFFFFFFF).to_bytes(4, "big"), "little")
            network = int.from_bytes(bytes(map(int, octets.split("."))), "little") & mask
            rows.append(f"{name}\t{network:08X}\t00000000\t0001\t0\t0\t0\t{mask:08X}\t0\t0\t0")
            tree.put(f"/proc/sys/net/ipv4/conf/{name}", arp_ignore=0, arp_filter=0)
    tree.put("/proc/net", route="\n".join(row.ljust(127) for row in rows))
