"""mstflint, and flint, its twin from the vendor's MFT package."""

import re
from typing import Dict, List, NamedTuple, Optional

from ..addresses import is_assigned, spell_guid, spell_mac
from ..machine import Machine
from ..versions import spell_firmware
from . import vendor

PROGRAMS = ("mstflint", "flint")
_UID_TABLE_HEADER = re.compile(r"(UID|Node)\s+(GuidsNumber|Port1)")


class Query(NamedTuple):
    """What `query full` tells. `stored` is on flash; `running` is printed only when it differs."""

    image_type: Optional[str]
    stored: Optional[str]
    running: Optional[str]
    psid: Optional[str]
    original_psid: Optional[str]
    part_number: Optional[str]
    description: Optional[str]
    device_id: Optional[int]
    base_address: Optional[str]
    security: Optional[List[str]]
    update_method: Optional[str]
    error: Optional[str]


def query(machine: Machine, address: str) -> Query:
    output = vendor.ask(machine, PROGRAMS, address, ["query", "full"], "query", usable=_is_answer)
    return parse_query(output.checked().stdout)


def _is_answer(text: str) -> bool:
    answer = parse_query(text)
    return bool(answer.stored or answer.running or answer.psid) and not answer.error


def parse_query(text: str) -> Query:
    fields = _fields(text)

    def given(label: str) -> Optional[str]:
        value = fields.get(label, "")
        return value if value and value.upper() != "N/A" else None

    security = None
    if "Security Attributes" in fields:
        security = [word.strip() for word in (given("Security Attributes") or "").split(",") if word.strip()]
    device_id = fields.get("Device ID", "")
    return Query(
        image_type=given("Image type"),
        stored=spell_firmware(given("FW Version")),
        running=spell_firmware(given("FW Version(Running)")),
        psid=given("PSID"),
        original_psid=given("Orig PSID"),
        part_number=given("Part Number"),
        description=given("Description"),
        device_id=int(device_id) if re.fullmatch(r"[0-9]{1,5}", device_id) else None,
        base_address=_base_address(fields),
        security=security,
        update_method=given("Default Update Method"),
        error=vendor.error_line(text),
    )


def _fields(text: str) -> Dict[str, str]:
    fields: Dict[str, str] = {}
    for line in text.splitlines():
        label, colon, value = line.partition(":")
        if colon and not _UID_TABLE_HEADER.match(value.strip()):
            fields.setdefault(label.strip(), value.strip())
    return fields


def _base_address(fields: Dict[str, str]) -> Optional[str]:
    """Return the first GUID, or on an Ethernet-only card the first MAC: what tells one flash from another."""
    for label in ("Base GUID", "Base GUID1", "GUIDs", "Base MAC", "MACs"):
        for word in fields.get(label, "").split()[:1]:
            address = spell_guid(word) or spell_mac(word)
            if is_assigned(address):
                return address
    return None
