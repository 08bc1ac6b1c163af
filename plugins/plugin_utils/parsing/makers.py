"""Readers of what a policy says about Broadcom's and Intel's cards. A site without them never imports this."""

from __future__ import annotations

from typing import Any

from ...module_utils.model import makers
from ...module_utils.model.makers import MAKERS, Version
from ...module_utils.model.versions import parse_firmware
from . import values
from .entries import BadValue, shown

_FORMER_NAMES = ("mellanox", "mlnx")


def vendor(value: Any) -> str:
    word = values.text(value).lower()
    if word in _FORMER_NAMES:
        raise BadValue(f"{shown(value)} is not a choice here. Mellanox's cards go by {makers.NAMES[0]}.")
    if word not in makers.NAMES:
        raise BadValue(f"{shown(value)} is not a supported vendor. Use one of: {', '.join(makers.NAMES)}.")
    return word


def _written(value: Any) -> str | None:
    """YAML makes the number 4.6 of an unquoted 4.60. Nothing is lost, since Intel always writes two decimals."""
    return repr(float(value)) if isinstance(value, float) else value if isinstance(value, str) else None


def vendor_numbering(value: Any) -> str | None:
    """Name the vendor, of these, whose versions look like this one."""
    return next((name for name in MAKERS if makers.parse_version(name, _written(value))), None)


def version(value: Any, name: str) -> Version:
    maker, found = MAKERS[name], makers.parse_version(name, _written(value))
    if found:
        return found
    other = makers.NAMES[0] if parse_firmware(_written(value)) else vendor_numbering(value)
    looks = f" It is numbered like {makers.title(other)}'s." if other else ""
    raise BadValue(
        f"{shown(value)} is not a firmware version of {maker.title}'s.{looks} Give what `devlink dev info` shows as "
        f'{maker.version_key}, in quotes: "{maker.example}".'
    )
