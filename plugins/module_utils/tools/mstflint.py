"""mstflint, and flint, its twin from the vendor's MFT package."""

import re
from typing import Dict, List, NamedTuple, Optional, Tuple

from ..base.errors import Refused
from ..base.live import LiveMachine
from ..base.machine import Machine
from ..model.addresses import format_guid, format_mac, is_assigned
from ..model.versions import format_firmware
from . import vendor

PROGRAMS = ("mstflint", "flint")
VERSION_PROMPT_DECLINED = 7
_PROMPT = "(y/n)"
_SLOW_SECONDS = 1800.0
# The table of contents, which encryption hides. An FS2 image has none, and is never encrypted.
_CONTENTS_CHECKED = re.compile(r"\(ITOC_HEADER\)|\(MAIN_CODE\)|\bFS2 .*image", re.IGNORECASE)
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
    build_date: Optional[str]


def query(machine: Machine, address: str) -> Query:
    return query_by(machine, address)[1]


def query_by(machine: Machine, address: str) -> Tuple[str, Query]:
    """Query a card, and name the program that could."""
    output = vendor.ask(machine, PROGRAMS, address, ["query", "full"], "query", usable=_is_answer)
    return output.program, parse_query(vendor.checked(machine, output).stdout)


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
    date = re.fullmatch(r"([0-9]{1,2})\.([0-9]{1,2})\.(20[0-9]{2})", fields.get("FW Release Date", ""))
    return Query(
        image_type=given("Image type"),
        stored=format_firmware(given("FW Version")),
        running=format_firmware(given("FW Version(Running)")),
        psid=given("PSID"),
        original_psid=given("Orig PSID"),
        part_number=given("Part Number"),
        description=given("Description"),
        device_id=int(device_id) if re.fullmatch(r"[0-9]{1,5}", device_id) else None,
        base_address=_base_address(fields),
        security=security,
        update_method=given("Default Update Method"),
        error=vendor.error_line(text),
        build_date="{2}-{1:0>2}-{0:0>2}".format(*date.groups()) if date else None,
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
            address = format_guid(word) or format_mac(word)
            if is_assigned(address):
                return address
    return None


def query_components(machine: Machine, address: str, pending: bool = False) -> Dict[str, Optional[str]]:
    """Ask a BlueField-3 for the versions of its parts. Releases up to 4.31 lack the command."""
    arguments = [*["--pending"] * pending, "query_bfb_components"]
    topic = "pending-components" if pending else "components"
    output = vendor.ask(machine, PROGRAMS, address, arguments, topic, lambda text: bool(parse_components(text)))
    return parse_components(output.stdout)


def parse_components(text: str) -> Dict[str, Optional[str]]:
    """The answer looks like JSON, but has commas that JSON forbids."""
    members = re.findall(r'"Name":\s{0,9}"(\w{1,64})",\s{0,99}"Version":\s{0,9}"([^"\n]{0,256})"', text)
    return {name: None if version in ("", "Info not available") else version for name, version in members}


class Burn(NamedTuple):
    """What a burn printed. Its "Done." and "OK" also come before failures, so they count for nothing."""

    on_flash: Optional[str]
    new: Optional[str]
    error: Optional[str]
    failsafe: bool
    prompted: bool
    blocked_by_pending_image: bool


def parse_burn(text: str) -> Burn:
    fields = _fields(text)
    error = vendor.error_line(text)
    return Burn(
        on_flash=format_firmware(fields.get("Current FW version on flash")),
        new=format_firmware(fields.get("New FW version")),
        error=error,
        failsafe="will not be failsafe" not in text,
        prompted=_PROMPT in text,
        blocked_by_pending_image=bool(error) and "pending reset" in text,
    )


def yes_to_last_question(text: str) -> str:
    """Return the input that answers a burn as before, but for its last question. One about the ROM can come first."""
    return "n\n" * (text.count(_PROMPT) - 1) + "y\n"


def asks_for_power_cycle(text: str) -> bool:
    """A burn that could not move the card's boot address says so in a warning, and exits with 0."""
    return "Power cycle the device" in text


def suspects_pending_image(text: str) -> bool:
    """Where the tool writes the flash itself, a pending image shows only as a failed erase or write."""
    return "already updated on flash, but not loaded" in text


def burn_command(program: str, address: str, image: str) -> List[str]:
    """Never with -y, which agrees to every question, a burn that is not failsafe among them."""
    return [program, "-d", address, "-i", image, "burn"]


def query_image(machine: Machine, program: str, image: str) -> Query:
    output = machine.run(f"{program}.image", image, [program, "-i", image, "query"])
    return parse_query(vendor.checked(machine, output).stdout)


def verify_image(machine: LiveMachine, program: str, image: str) -> bool:
    """Raise Refused for a damaged image. False for an encrypted one, which newer releases pass unseen."""
    output = machine.execute([program, "-i", image, "verify"], _SLOW_SECONDS)
    if output.status != 0 and "Cannot verify an encrypted" not in output.stdout:
        complaint = vendor.with_release(machine, output).complaint()
        raise Refused(f"The image fails verification ({complaint}). Get a fresh copy of it.")
    return output.status == 0 and bool(_CONTENTS_CHECKED.search(output.stdout))


def read_flash(machine: LiveMachine, program: str, address: str, path: str) -> None:
    """The tool empties the file before it tries, so path must hold nothing of value."""
    vendor.checked(machine, machine.execute([program, "-d", address, "ri", path], _SLOW_SECONDS))


def reactivate_command(program: str, address: str) -> List[str]:
    """Make the running image the one to boot again, which frees the place of a pending one."""
    return [program, "-d", address, "ir"]
