"""What holds for every vendor, and the pure rules of those that devlink reaches."""

import re
from itertools import pairwise
from unittest import mock

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import Refused
from ansible_collections.rdma.fabric.plugins.module_utils.base.machine import Output
from ansible_collections.rdma.fabric.plugins.module_utils.facts import falls, others, pci
from ansible_collections.rdma.fabric.plugins.module_utils.model import families, makers
from ansible_collections.rdma.fabric.plugins.module_utils.resources.firmware import flash, request
from ansible_collections.rdma.fabric.plugins.module_utils.vendors import registry
from ansible_collections.rdma.fabric.plugins.module_utils.vendors.flasher import Contents
from ansible_collections.rdma.fabric.plugins.module_utils.vendors.interface import Image
from ansible_collections.rdma.fabric.plugins.modules import hca_facts
from tests.unit import builders
from tests.unit.sources import PLUGINS, trees
from tests.unit.test_imports import imports

SYSTEM = builders.facts()["system"]
# NVIDIA's folder and tool files, the public filter that offers their parsers, and the modules' documentation.
MAY_NAME_THE_TOOL = r"module_utils/(vendors/nvidia/|tools/(mst\w+|vendor)\.py)|filter/parse\.py|modules/"


def test_only_nvidias_code_names_its_flash_tool():
    files = [*PLUGINS.rglob("*.py"), *PLUGINS.parent.glob("roles/**/tasks/*.yml")]
    naming = [path.relative_to(PLUGINS.parent).as_posix() for path in files if "mstflint" in path.read_text().lower()]
    assert "plugins/module_utils/tools/mstflint.py" in naming
    assert [name for name in naming if not re.match(f"plugins/({MAY_NAME_THE_TOOL})", name)] == []
    modules = {name: tree for name, tree in trees().items() if name.startswith("modules.")}
    assert [name for name, tree in modules.items() if any("mstflint" in one for one in imports(name, tree))] == []


def test_an_audit_is_sent_no_code_that_changes_firmware():
    """Ansible packs every import that it can see, also one inside a function."""
    packed, waiting = set(), ["modules.hca_facts"]
    while waiting:
        name = waiting.pop()
        if name in trees() and name not in packed:
            packed.add(name)
            waiting += [part for one in imports(name, trees()[name]) for part in (one, one.rpartition(".")[0])]
    assert "module_utils.vendors.devlink_facts" in packed
    assert [name for name in packed if re.search(r"registry$|flasher|resets|broadcom|intel", name)] == [
        "module_utils.schedulers.registry"
    ]


def test_every_list_of_vendors_is_the_same():
    assert tuple(registry.VENDORS) == makers.NAMES
    assert f"choices: [{', '.join(makers.NAMES)}]" in hca_facts.DOCUMENTATION
    assert {vendor.usual_format for vendor in registry.VENDORS.values()} <= set(request.SPEC["format"]["choices"])
    assert not makers.FAMILIES.keys() & families.FAMILIES.keys()


@pytest.mark.parametrize(
    ("vendor", "text", "spelt"),
    [
        ("broadcom", "36.11.73.00", "36.11.73.0"),
        ("broadcom", "16.35.4030", None),
        ("broadcom", "0.0.0.0", None),
        ("broadcom", "N/A", None),
        ("intel", "4.6", "4.60"),
        ("intel", "4.06", "4.06"),
        ("intel", "5.0", "5.00"),
        ("intel", "1.3.27.0", None),
        ("nvidia", "16.26.206", "16.26.0206"),
    ],
)
def test_a_version_has_one_spelling(vendor, text, spelt):
    version = makers.parse_version(vendor, text)
    assert (version and str(version)) == spelt


@pytest.mark.parametrize(
    ("vendor", "rising"), [("intel", "3.10 3.2 4.06 4.6 4.91 10.00"), ("broadcom", "9.0.0.1 218.1.99.0 218.1.220.0")]
)
def test_versions_are_ordered_as_numbers(vendor, rising):
    assert all(one < other for one, other in pairwise(makers.parse_version(vendor, text) for text in rising.split()))


@pytest.mark.parametrize("text", ["BCM57608", "Thor 2", "bcm5760x", "57604"])
def test_a_family_is_found_as_people_write_it(text):
    assert families.title(makers.family_by_name(text).name) == "BCM5760x"


@pytest.mark.parametrize(
    ("image", "fields", "said"),
    [
        (Image("4.60", "K91258-000"), {}, None),
        (Image("4.60", pci_ids="8086:1592:*:*"), {"board_id": None}, None),
        (Image("4.60", pci_ids="8086:1592:8086:0002"), {}, None),
        (Image("4.60", pci_ids="8086:1592:8086:0002"), {"subsystem_id": None}, "8086:1592:8086:????"),
        (Image("4.60", pci_ids="8086:1593:*:*"), {}, "is for PCI ID 8086:1593"),
        (Image("4.60", "K91258-000", "8086:1593:*:*"), {}, "is for PCI ID"),
        (Image("4.60", "K00000-000", "8086:1592:*:*"), {}, "is for board K00000-000"),
        (Image("4.60", "K91258-000"), {"board_id": None}, "board ID could not be read"),
        (Image("4.60"), {}, "Give its board_id"),
        (Image("16.35.4030", "K91258-000"), {}, "not a firmware version of Intel"),
        (Image("3.00", "K91258-000"), {}, "downgrade from the running 3.10"),
        (Image("4.00", "K91258-000"), {"stored": "4.60"}, "downgrade from the stored 4.60"),
        (Image("4.60", "K91258-000"), {"firmware": {"running": "3.10", "stored": None}}, "could not be verified"),
        (Image("4.60", "K91258-000"), {"passed_through": True}, "passed through"),
    ],
)
def test_what_may_be_flashed(image, fields, said):
    card = builders.other_adapter("intel", **fields)
    reason = registry.of(card).blocker(card, SYSTEM, image, False)
    assert said in reason if said else reason is None


def entry(card, action, to, **fields):
    about = {key: card[key] for key in ("device", "serial_number", "board_id")}
    return {"action": action, "time": "2026-08-20T10:00:00Z", "to": to, **about, **fields}


@pytest.mark.parametrize(
    ("version", "fields", "is_blocked"),
    [("3.00", {}, True), ("2.50", {}, True), ("3.10", {}, False), ("3.00", {"serial_number": "another"}, False)],
)
def test_a_refused_downgrade_blocks_that_version_and_older_ones_on_that_card(version, fields, is_blocked):
    card = builders.other_adapter("intel", "4.60")
    journal = [entry(card, "downgrade-refused", "3.00", reason="Component cannot be downgraded", **fields)]
    reason = registry.of(card).blocker(card, SYSTEM, Image(version, card["board_id"]), True, journal)
    assert "on 2026-08-20 it refused 3.00 (Component cannot be downgraded)" in reason if is_blocked else reason is None


@pytest.mark.parametrize(
    ("running", "version", "fields", "kind"),
    [
        ("3.10", "4.60", {"reboot_asked": True}, "reboot"),
        ("3.10", "4.60", {"power_cycle_asked": True}, "power-cycle"),
        ("3.10", "4.60", {}, "reset"),
        ("3.10", "4.70", {"reboot_asked": True}, "reset"),
        ("4.60", "4.60", {"reboot_asked": True}, "reset"),
        ("3.10", "4.60", {"reboot_asked": True, "serial_number": "another"}, "reset"),
    ],
)
def test_the_flash_of_the_pending_image_decides_its_activation(running, version, fields, kind):
    card = builders.other_adapter("intel", running, "4.60")
    assert registry.of(card).activation([entry(card, "firmware", "4.60", **fields)], card, SYSTEM, version).kind == kind


@pytest.mark.parametrize(("owners", "vendor"), [({"irdma0": "0000:00:05.0"}, "intel"), ({}, None)])
def test_a_guests_vf_is_an_adapter_only_with_an_rdma_device(owners, vendor):
    """Intel's cards without RDMA have VFs of the same ID."""
    assert others.vendor_of(pci.Function("0000:00:05.0", 0x8086, 0x1889, "iavf", None), owners) == vendor


@pytest.mark.parametrize(
    ("now", "said"),
    [(Contents("K00000-000", "3.10", "0x1"), "board ID K00000-000"), (Contents("K91258-000", "3.10", "0x2"), "(0x2)")],
)
def test_no_vendor_writes_to_a_card_that_has_changed_since_it_was_matched(now, said):
    flasher = mock.Mock(read=lambda: now)
    record = mock.Mock(entry={"psid": None, "board_id": "K91258-000", "replaced": "3.10", "replaced_bundle_id": "0x1"})
    flash.burn(flasher, record)
    assert said in record.close.call_args.args[1] and not flasher.write.called


def requested(**options):
    task = dict.fromkeys(request.SPEC) | {"device": "eth0", "image": "image"}
    return request.requests_of(task | options)[0]


@pytest.mark.parametrize("typed", ["0x80008E6A", "80008e6a", str(0x80008E6A)])
def test_a_bundle_id_is_read_as_it_is_typed(typed):
    assert requested(bundle_id=typed).bundle_id == "0x80008e6a"


@pytest.mark.parametrize("options", [{"bundle_id": "4.60"}, {"pci_ids": "8086:1592"}, {"psid": "A", "board_id": "B"}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(Refused, match=list(options.values())[-1]):
        requested(**options)


@pytest.mark.parametrize(("vendor", "driver"), [("broadcom", "bnxt_en"), ("intel", "ice")])
def test_the_falls_of_a_link_are_found_in_the_log(vendor, driver):
    first, second = builders.other_adapter(vendor)["ports"]
    events = {10: "Down", 20: "Up, 100000 Mbps", 30: "Down", 31: "Down"}
    log = "".join(
        f"[{at}.000000] {driver} {first['function']} eth0: NIC Link is {what}\n" for at, what in events.items()
    )
    falls.add([first, second], [Output("dmesg", 0, log, "")], {"epoch": None, "uptime": None})
    assert (first["falls"], second["falls"]) == ([10, 30], None)
