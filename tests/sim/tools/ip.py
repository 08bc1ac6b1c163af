"""ip link, ip address and ip route."""

from .. import spelling, topology
from ..standin import Exit

FAILURE = (2, "", "RTNETLINK answers: {reason}")
_IPOIB_BROADCAST = "00:ff:ff:ff:ff:12:40:1b:ff:ff:00:00:00:00:00:00:ff:ff:ff:ff"


def _split(call):
    options = [argument.lstrip("-") for argument in call.arguments if argument.startswith("-")]
    return options, [argument for argument in call.arguments if not argument.startswith("-")]


def changes(call):
    return _split(call)[1][1:2] in (["set"], ["add"], ["del"], ["delete"], ["flush"], ["replace"])


def at_least(call, version):
    return spelling.parts(call.host.iproute2) >= spelling.parts(version)


def ip(call):
    options, words = _split(call)
    as_json = "j" in options or "json" in options
    if as_json and not at_least(call, "4.14"):
        raise Exit(255, err=f'Option "-{"j" if "j" in options else "json"}" is unknown, try "ip -help".')
    if "V" in options:
        raise Exit(0, f"ip utility, iproute2-{call.host.iproute2}")
    subject = next((name for name in ("link", "address", "route") if words and name.startswith(words[0])), None)
    if subject is None:
        raise Exit(1, err=f'Object "{" ".join(words[:1])}" is unknown, try "ip help".')
    if changes(call):
        from . import ip_set

        return ip_set.change(call, subject, words[1:])
    if subject == "route":
        return _route(call, words[1:], as_json)
    netdevs = topology.netdevs(call.host)
    names = [word for word in words[1:] if word not in ("show", "list", "dev")] or netdevs
    for name in names:
        if name not in netdevs:
            raise Exit(1, err=f'Device "{name}" does not exist.')
    details = "d" in options or "details" in options
    links = [_link(call, netdevs[name], details, subject == "address") for name in names]
    print(spelling.json(links) if as_json else "\n".join(_text(link, "o" in options) for link in links))
    return 0


def _link(call, netdev, details, with_addresses):
    loopback = netdev.kind == "loopback"
    flags = ["NO-CARRIER"] * (netdev.enabled and not netdev.up)
    flags += ["LOOPBACK"] if loopback else ["BROADCAST", "MULTICAST"]
    flags += ["MASTER"] * (netdev.kind == "bond") + ["SLAVE"] * bool(netdev.master and netdev.master.kind == "bond")
    link = {"ifindex": netdev.index}
    if netdev.kind == "vlan" and netdev.lower:
        link["link"] = netdev.lower[0].name
    link |= {"ifname": netdev.name, "flags": flags + ["UP"] * netdev.enabled + ["LOWER_UP"] * netdev.up, "mtu": 1500}
    link |= {"qdisc": "mq", **({"master": netdev.master.name} if netdev.master else {})}
    link |= {"operstate": "UNKNOWN" if loopback else "UP" if netdev.up else "DOWN", "group": "default", "txqlen": 1000}
    link["link_type"] = "loopback" if loopback else "infiniband" if netdev.infiniband else "ether"
    link |= {"address": netdev.address, "broadcast": _IPOIB_BROADCAST if netdev.infiniband else "ff:ff:ff:ff:ff:ff"}
    if netdev.permanent != netdev.address and at_least(call, "5.6"):
        link["permaddr"] = netdev.permanent
    if details and netdev.lower:
        link["linkinfo"] = {"info_kind": netdev.kind}
    if details and netdev.port_name:
        link["phys_port_name"] = netdev.port_name
    if details and netdev.function and at_least(call, "5.14"):
        link |= {"parentbus": "pci", "parentdev": netdev.function.address}
    if with_addresses:
        address = "127.0.0.1/8" if loopback else call.host.addresses.get(netdev.name)
        local, _slash, prefix = (address or "").partition("/")
        link["addr_info"] = [{"family": "inet", "local": local, "prefixlen": int(prefix or 32)}] if address else []
    elif netdev.port and not netdev.function.is_virtual and (details or netdev.function.pf.vfs):
        link["vfinfo_list"] = [_vf(call, link, index, vf) for index, vf in enumerate(netdev.function.pf.vfs)]
    return link


def _vf(call, link, index, vf):
    infiniband = link["link_type"] == "infiniband"
    address = link["address"] if infiniband else vf.mac or spelling.ZERO_MAC
    shown = {"vf": index, "mac": address}
    if at_least(call, "5.3"):
        shown = {"vf": index, "link_type": link["link_type"], "address": address, "broadcast": link["broadcast"]}
    shown["vlan_list"] = [{key: value for key, value in (("vlan", vf.vlan), ("qos", vf.qos)) if value}]
    shown |= {"rate": {"max_tx": 0, "min_tx": 0}, "spoofchk": vf.spoofchk}
    if infiniband and at_least(call, "5.5"):
        shown |= {"node guid": vf.node_guid or spelling.ZERO_GUID, "port guid": vf.port_guid or spelling.ZERO_GUID}
    return shown | {"link_state": vf.state, "trust": vf.trust, "query_rss_en": False}


def _text(link, one_line):
    name = link["ifname"] + (f"@{link['link']}" if "link" in link else "")
    master = f" master {link['master']}" if "master" in link else ""
    state = f"state {link['operstate']} mode DEFAULT group default qlen 1000"
    lines = [
        f"{link['ifindex']}: {name}: <{','.join(link['flags'])}> mtu 1500 qdisc mq{master} {state}",
        f"    link/{link['link_type']} {link['address']} brd {link['broadcast']}"
        + (f" permaddr {link['permaddr']}" if "permaddr" in link else ""),
    ]
    for entry in link.get("addr_info", ()):
        lines.append(f"    inet {entry['local']}/{entry['prefixlen']} scope global {link['ifname']}")
    lines += map(_vf_text, link.get("vfinfo_list", ()))
    return ("\\" if one_line else "\n").join(lines)


def _vf_text(vf):
    address = f"MAC {vf['mac']}" if "mac" in vf else f"    link/{vf['link_type']} {vf['address']} brd {vf['broadcast']}"
    parts = [f"    vf {vf['vf']} {address}", *(f"{key} {value}" for key, value in vf["vlan_list"][0].items())]
    parts.append(f"spoof checking {'on' if vf['spoofchk'] else 'off'}")
    if "node guid" in vf:
        parts += [f"NODE_GUID {vf['node guid']}", f"PORT_GUID {vf['port guid']}"]
    parts += [f"link-state {vf['link_state']}", f"trust {'on' if vf['trust'] else 'off'}", "query_rss off"]
    return ", ".join(parts)


def _number(address):
    try:
        return int.from_bytes(bytes(map(int, address.split("."))), "big")
    except ValueError:
        raise Exit(1, err=f'Error: any valid prefix is expected rather than "{address}".') from None


def _route(call, words, as_json):
    host = call.host
    destination = words[1] if words[:1] == ["get"] else "default"
    netdev = host.ssh_via
    if destination != "default":
        for name, address in host.addresses.items():
            local, _slash, prefix = address.partition("/")
            if name != host.ssh_via and not (_number(local) ^ _number(destination)) >> 32 - int(prefix or 32):
                netdev = name
    source = host.addresses[netdev].partition("/")[0]
    if destination.startswith("127.") or destination == source:
        netdev, source = "lo", destination
    route = {"dst": destination, "dev": netdev, "prefsrc": source, "flags": []}
    # JSON came to `ip route` later than to `ip link`; in between the option is ignored.
    print(spelling.json([route]) if as_json and at_least(call, "4.17") else f"{destination} dev {netdev} src {source} ")
