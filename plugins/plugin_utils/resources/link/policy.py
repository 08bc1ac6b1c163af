"""fabric_link_limits: the site's own limits for links and modules."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...model.variables import policy_value
from ...parsing.entries import BadValue, Entry, shown

VARIABLE = policy_value(
    "fabric_link_limits", "dict", "Your own [limits](links.md#limits) for bit error rates and for the modules' sensors"
)


class LinkLimits(NamedTuple):
    """An error rate that is None has the published limit of each kind of link, if there is one."""

    effective_ber: float | None = None
    symbol_ber: float | None = None
    raw_ber: float | None = None
    minutes: float = 125
    celsius_margin: float = 0
    dbm_margin: float = 0


def read_limits(value: Any) -> LinkLimits:
    entry = Entry(value, LinkLimits._fields, "{effective_ber: 1e-13, celsius_margin: 5}")
    given = (key for key in LinkLimits._fields if key in entry)
    return LinkLimits(**{key: entry.require(key, _error_rate if key.endswith("_ber") else _amount) for key in given})


def _number(value: Any) -> float:
    """YAML reads 1e-13 as text."""
    try:
        return float(str(value))
    except ValueError:
        return -1


def _error_rate(value: Any) -> float:
    if not 0 < _number(value) < 1:
        raise BadValue(f"{shown(value)} is not an error rate. Give a number between 0 and 1, like 1e-13.")
    return _number(value)


def _amount(value: Any) -> float:
    if not 0 <= _number(value) < 1e9:
        raise BadValue(f"{shown(value)} is not a number of 0 or more. Give one, without a unit.")
    return _number(value)
