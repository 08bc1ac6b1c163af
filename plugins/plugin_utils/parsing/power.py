"""Reading fabric_power. A slip can put the password into any value or key, so no message here quotes one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from ...module_utils.power.interface import Bmc, Login
from ...module_utils.power.registry import PROTOCOLS
from . import rollout_values, values
from .entries import BadValue, Entry, suggestion

Value = TypeVar("Value")
_EXAMPLE = '{redfish: "https://bmc-node1", username: admin, password: "{{ vaulted }}"}'
_CONTROLLER = ("localhost", "127.0.0.1")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]*:[0-9a-f:.]*(%\w+)?", re.ASCII)
_REDFISH_PATH = re.compile(r"(?:/redfish(?:/v1(?:/Systems(?:/([\w.:-]+))?)?)?)?/?")


def _quietly(read: Callable[[Any], Value], wanted: str) -> Callable[[Any], Value]:
    def read_quietly(value: object) -> Value:
        with suppress(BadValue, ValueError):
            return read(value)
        raise BadValue(f"give {wanted}.")

    return read_quietly


def _between(least: int, most: int) -> Callable[[Any], int]:
    def read(value: object) -> int:
        if not least <= values.count(value) <= most:
            raise ValueError
        return values.count(value)

    return _quietly(read, f"a whole number from {least} to {most}")


def _system_id(value: object) -> str:
    """Many BMCs call their system 1, which YAML reads as a number."""
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else values.text(value)


_TIME = "seconds, or a time like 90s or 15m"
_TRUTH = _quietly(values.boolean, "true or false")
_OPTIONS: Mapping[str, Callable[[Any], object]] = {
    "port": _between(1, 65535),
    "via": _quietly(values.text, "the name of a host of the inventory"),
    "timeout": _quietly(lambda value: values.positive(rollout_values.seconds(value)), f"more than 0 {_TIME}"),
    "shutdown_timeout": _quietly(rollout_values.seconds, _TIME),
    "off_time": _quietly(rollout_values.seconds, _TIME),
    "force_off": _TRUTH,
    "system_id": _quietly(_system_id, "a system's Id"),
    "validate_certs": _TRUTH,
    "ca_path": _quietly(values.text, "the path of a file"),
    "cipher_suite": _between(1, 17),
    "privilege": _quietly(values.one_of(("administrator", "operator")), "administrator or operator"),
}
_KEYS = (*PROTOCOLS, "username", "password", *_OPTIONS)


def _entry(value: object) -> Entry:
    if not isinstance(value, dict):
        raise BadValue(f"it is not a mapping. Write it like {_EXAMPLE}, and on the command line as JSON.")
    for key, item in value.items():
        if key not in _KEYS and (item is None or not re.fullmatch(r"[A-Za-z_-]+", key)):
            raise BadValue(
                "it has a key that is not known, and is not shown since it may be part of the password. "
                f"Put a space after each colon, and the password in quotes. {suggestion('', _KEYS)}"
            )
    return Entry(value, _KEYS, _EXAMPLE)


def _login_text(value: object) -> str:
    """A file or a vault often ends its value with a line break. Spaces count."""
    if not isinstance(value, str):
        raise BadValue("YAML did not read it as text. Put it in quotes.")
    text = value.removeprefix("\ufeff").rstrip("\r\n")
    if not text or re.search("[\0-\x1f\ud800-\udfff]", text):
        raise BadValue("it is empty, or has a line break or another control character. Give one line of text.")
    return text


def read_login(value: object) -> Login:
    entry = _entry(value)
    return Login(entry.require("username", _login_text), entry.require("password", _login_text))


def _located(protocol: str, value: object) -> Bmc:
    is_url = PROTOCOLS[protocol].has_url
    text = value.strip() if isinstance(value, str) else ""
    if "@" in text:
        raise BadValue("it has a login in it. Give that as username and password.")
    if text.count(":") > 1 and _HOST.fullmatch(text.lower()):
        text = f"[{text}]"
    with suppress(ValueError):
        parts = urlsplit(text if is_url and "://" in text else f"https://{text}")
        path = _REDFISH_PATH.fullmatch(parts.path) if is_url or not parts.path else None
        is_plain = parts.scheme in ("http", "https") and not (parts.query or parts.fragment) and parts.port != 0
        if path and is_plain and parts.hostname and _HOST.fullmatch(parts.hostname):
            return Bmc(protocol, parts.hostname, parts.port, system_id=path[1], use_tls=parts.scheme == "https")
    raise BadValue(f"give {'a URL like https://bmc-node1' if is_url else 'a host name or an address, like bmc-node1'}.")


def read_bmc(value: object) -> Bmc:
    entry = _entry(value)
    entry.at_least_one(*PROTOCOLS)
    entry.at_most_one(*PROTOCOLS)
    protocol = next(name for name in PROTOCOLS if name in entry)
    bmc = entry.require(protocol, lambda address: _located(protocol, address))
    read_login(value)
    for other in PROTOCOLS.values():
        for key in other.options if other.name != protocol else ():
            if key in entry:
                raise BadValue(f"{key} is only for {other.name}. Remove it.")
    given: dict[str, Any] = {key: entry.require(key, read) for key, read in _OPTIONS.items() if key in entry}
    for key in ("port", "system_id"):
        if key in given and getattr(bmc, key) not in (None, given[key]):
            raise BadValue(f"{key} differs from the one in {protocol}. Keep one.")
    bmc = bmc._replace(**given)
    if bmc.via and bmc.via not in _CONTROLLER:
        return bmc
    return bmc._replace(via=None, ca_path=bmc.ca_path and os.path.abspath(os.path.expanduser(bmc.ca_path)))
