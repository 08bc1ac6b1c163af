"""dcb and ethtool's pause options, on mlx5. What the driver does is from its en_dcbnl.c."""

import json

from .. import kernel, topology, vendor_cards
from ..standin import Exit

_WITH_DCB = ("mlx5_core", *vendor_cards.DRIVERS)


def _words(call):
    return [word for word in call.arguments if not word.startswith("-")]


def changes(call):
    return "-A" in call.arguments if call.tool == "ethtool" else _words(call)[1:2] != ["show"]


def _netdev(host, name):
    netdev = topology.netdevs(host).get(name)
    if not netdev:
        raise Exit(1, err="Attribute read: No such device")
    function = netdev.function
    if not (netdev.port and function.native_driver in _WITH_DCB) or function.is_virtual or netdev.infiniband:
        raise Exit(1, err="Attribute read: Operation not supported")
    return netdev


def dcb(call):
    subject, verb, _dev, name, *rest = _words(call)
    port = _netdev(call.host, name).port
    if verb == "show" and "-j" in call.arguments:
        raise Exit(0, json.dumps(_shown(port)[subject], separators=(",", ":")))
    if (subject, verb) not in (("pfc", "set"), ("app", "add"), ("app", "replace"), ("app", "del")):
        raise Exit(99, err=f"The simulator does not know dcb {subject} {verb}")
    if not call.is_root:
        raise Exit(1, err="Attribute write: Operation not permitted")
    if "no-effect" in call.faults:
        return
    pairs = [word.split(":") for word in rest[1:]]
    with call.edit(redraw=subject == "pfc") as host:
        netdev = _netdev(host, name)
        worked = _set_pfc(host, netdev, pairs) if subject == "pfc" else _set_dscp(netdev.port, verb, pairs)
    if not worked:
        raise Exit(1, err="Attribute write: No such file or directory")


def _shown(port):
    entries = sorted([int(code), priority] for code, priority in port.dscp.items())
    return {
        "dcbx": {**({"host": True} if port.dcbx == "host" else {}), "cee": True, "ieee": True},
        "pfc": {"pfc_cap": 8, "macsec_bypass": False, "delay": 7, "prio_pfc": [one in port.pfc for one in range(8)]},
        "app": {"dscp_prio": entries} if entries else {},
    }


def _set_pfc(host, netdev, pairs):
    port, enabled = netdev.port, set(netdev.port.pfc)
    for priority, state in pairs:
        named = set(range(8)) if priority == "all" else {int(priority)}
        enabled = enabled | named if state == "on" else enabled - named
    if enabled != set(port.pfc):
        port.pfc, port.pause = sorted(enabled), []
        if port.up:
            kernel.bounce_link(host, netdev.function.pf, port)
    return True


def _set_dscp(port, verb, pairs):
    """The driver keeps one entry for each DSCP. So after `replace` has added one, it finds none to delete."""
    given = {int(code): int(priority) for code, priority in pairs}
    if verb == "del":
        return all(port.dscp.get(code) == one and port.dscp.pop(code) == one for code, one in given.items())
    is_replaced = any(port.dscp.get(code, priority) != priority for code, priority in given.items())
    port.dscp |= given
    return not (verb == "replace" and is_replaced)


def ethtool(call):
    option, name, *rest = call.arguments
    netdev = topology.netdevs(call.host).get(name)
    if netdev and netdev.port and netdev.function.native_driver in vendor_cards.DRIVERS and option.lower() != "-a":
        from . import ethtool_vendors

        ethtool_vendors.ethtool(call, netdev)
    pause = _netdev(call.host, name).port.pause
    if option == "-a":
        rx, tx = ("on" if direction in pause else "off" for direction in ("rx", "tx"))
        raise Exit(0, f"Pause parameters for {name}:\nAutonegotiate:\toff\nRX:\t\t{rx}\nTX:\t\t{tx}\n")
    if option != "-A":
        raise Exit(99, err=f"The simulator does not know ethtool {option}")
    with call.edit(redraw=False) as host:
        port = _netdev(host, name).port
        port.pause = [direction for direction, state in zip(rest[::2], rest[1::2], strict=True) if state == "on"]
        port.pfc = [] if port.pause else port.pfc
