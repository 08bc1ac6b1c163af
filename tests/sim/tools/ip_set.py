"""ip link set."""

import errno
import os

from .. import kernel, topology
from ..standin import Exit

# The kernel applies a request's settings in this order, and keeps those that came before a failure.
_ORDER = ("mac", "vlan", "qos", "spoofchk", "state", "trust", "node_guid", "port_guid")
_SWITCH = {"on": True, "off": False}
_CHOICES = {"spoofchk": _SWITCH, "trust": _SWITCH, "state": {name: name for name in ("auto", "enable", "disable")}}


def _answer(number):
    return Exit(2, err=f"RTNETLINK answers: {os.strerror(number)}")


def _wrong(argument, why):
    return Exit(255, err=f'Error: argument "{argument}" is wrong: {why}')


def change(call, subject, words):
    if (subject, words[0]) != ("link", "set"):
        raise _answer(errno.EOPNOTSUPP)
    name, *rest = [word for word in words[1:] if word != "dev"] or [""]
    netdev = topology.netdevs(call.host).get(name)
    if netdev is None:
        raise Exit(1, err=f'Cannot find device "{name}"')
    if rest in (["up"], ["down"]):
        return _set_state(call, netdev, rest == ["up"])
    if len(rest) < 2 or rest[0] != "vf" or len(rest) % 2:
        raise Exit(255, err='Command line is not complete. Try option "help"')
    index = _value(netdev, "vf", rest[1])
    settings = {key: _value(netdev, key, text) for key, text in zip(rest[2::2], rest[3::2], strict=True)}
    if not call.is_root:
        raise _answer(errno.EPERM)
    if not netdev.port:
        raise _answer(errno.EOPNOTSUPP)
    if "no-effect" not in call.faults:
        _set_vf(call, netdev.function.address, index, settings)
    return 0


def _set_state(call, netdev, enabled):
    if not call.is_root:
        raise _answer(errno.EPERM)
    with call.edit() as host:
        if port := topology.netdevs(host)[netdev.name].port:
            port.enabled = enabled


def _value(netdev, key, text):
    groups = text.lower().split(":")
    hexadecimal = all(0 < len(group) <= 2 and not group.strip("0123456789abcdef") for group in groups)
    if key in ("node_guid", "port_guid"):
        if not hexadecimal or len(text) != 23:
            raise _wrong(text, "Invalid GUID format")
        return text.lower()
    if key == "mac":
        length = 20 if netdev.infiniband else 6
        if not hexadecimal:
            raise Exit(1, err=f'"{text}" is invalid lladdr.')
        if len(groups) != length:
            raise Exit(1, err=f"Invalid address length {len(groups)} - must be {length} bytes")
        return ":".join(group.zfill(2) for group in groups)
    if key in ("vf", "vlan", "qos") and text.isdigit():
        return int(text)
    if text in _CHOICES.get(key, ()):
        return _CHOICES[key][text]
    raise _wrong(text, f'Invalid "{key}" value')


def _set_vf(call, address, index, settings):
    if "vlan" in settings:
        settings.setdefault("qos", 0)
    if "node_guid" in settings:
        settings.pop("port_guid", None)  # the kernel returns as soon as it has handled the node GUID
    failure = None
    with call.edit() as host:
        try:
            for key in filter(settings.__contains__, _ORDER):
                kernel.set_vf(topology.function_at(host, address), index, key, settings[key])
        except OSError as error:
            failure = error.errno
    if failure:
        raise _answer(failure)
