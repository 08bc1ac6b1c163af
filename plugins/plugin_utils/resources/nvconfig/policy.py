"""fabric_nvconfig."""

from __future__ import annotations

import re
from typing import Any

from ....module_utils.model.selection import SELECTOR_KEYS
from ...model import vendors
from ...model.card_settings import NvconfigEntries, NvconfigEntry, Setting
from ...model.policy import Policy
from ...model.variables import policy_list
from ...parsing import values
from ...parsing.entries import BadValue, Entry, at, shown
from ...parsing.selectors import read_selector, vendor_named

VARIABLE = policy_list("fabric_nvconfig", "The firmware [settings](burning.md#settings) that cards should have")


def entries(policy: Policy) -> tuple[NvconfigEntry, ...]:
    return policy.of(NvconfigEntries) or ()


def read_nvconfig(value: Any) -> NvconfigEntry:
    entry = Entry(value, (*SELECTOR_KEYS, "settings"), "{family: connectx5, settings: {NUM_OF_VFS: 8}}")
    selector = read_selector(entry)
    if (vendor := vendor_named(selector)) and not vendors.named(vendor).has_nvconfig:
        raise BadValue(f"the settings of {vendors.named(vendor).title}'s cards are not managed. Remove the entry.")
    return NvconfigEntry(selector, entry.require("settings", _settings))


def _settings(value: Any) -> dict[str, Setting]:
    if not isinstance(value, dict):
        raise BadValue(f"{shown(value)} is not a mapping. Write it like {{SRIOV_EN: true, NUM_OF_VFS: 8}}.")
    settings: dict[str, Setting] = {}
    for name, setting in value.items():
        with at(name):
            if not re.fullmatch(r"[A-Za-z]\w*(\[\d+\])?", name, re.ASCII):
                raise BadValue("it is not the name of a setting. Write it as mstconfig does: NUM_OF_VFS, or NAME[3].")
            if name.upper() in settings:
                raise BadValue("it is given twice. Keep one.")
            settings[name.upper()] = setting if isinstance(setting, int) else values.text(setting)
    return settings
