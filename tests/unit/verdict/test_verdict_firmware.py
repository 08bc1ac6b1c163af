"""Firmware against the bulletins and the site's policy, and the choice of the entry that governs a card."""

import pytest

from tests.unit.builders import PSID, adapter, facts, findings, status

CRITICAL, PRIVILEGES, MANAGEMENT, OVERFLOW = "CVE-2025-23351", "CVE-2024-0105", "CVE-2025-23262", "CVE-2025-23299"


def bulletins(family, running):
    return {one.advisory: one for one in findings(facts(adapter(family, running)), "firmware-vulnerable")}


@pytest.mark.parametrize(
    ("family", "running", "expected"),
    [
        ("connectx5", "16.35.8002", set()),
        ("connectx5", "16.35.4554", {CRITICAL}),
        ("connectx5", "16.35.4030", {CRITICAL, MANAGEMENT, OVERFLOW}),
        ("connectx5", "16.32.1010", {CRITICAL, MANAGEMENT, OVERFLOW, PRIVILEGES, "CVE-2023-0204"}),
        # A higher branch is not the later build.
        ("connectx6dx", "22.35.8002", set()),
        ("connectx6dx", "22.36.1010", {CRITICAL, MANAGEMENT, OVERFLOW, PRIVILEGES}),
        ("connectx7", "28.43.4100", {CRITICAL}),
        ("connectx7", "28.44.1036", {CRITICAL, MANAGEMENT, OVERFLOW}),
        ("connectx7", "28.46.3008", set()),
        ("connectx8", "40.46.1006", {CRITICAL}),
        ("connectx4", "12.28.4702", {MANAGEMENT}),
        ("connectx4lx", "14.32.1908", set()),
        ("bluefield3", "32.37.1306", {CRITICAL, OVERFLOW, "CVE-2025-23256", "CVE-2024-0106", "CVE-2023-25519"}),
        ("connectx3", "2.32.5100", set()),
    ],
)
def test_security_fixes_are_per_branch(family, running, expected):
    assert set(bulletins(family, running)) == expected


def test_a_bulletin_is_an_error_from_cvss_7_and_names_the_fix_that_clears_all():
    found = bulletins("connectx5", "16.35.3006")
    assert (found[PRIVILEGES].severity, found[MANAGEMENT].severity) == ("error", "warning")
    assert found[PRIVILEGES].expected == "16.35.4030" and "16.35.8002" in found[PRIVILEGES].remedy


def test_flashing_is_no_cure_where_no_fix_is_public():
    (found,) = bulletins("bluefield", "18.33.1048").values()
    assert found.cure == "none-known" and "flashing will not help" in found.remedy


def test_a_guest_is_not_told_to_flash():
    vf = adapter("connectx5", "16.35.4554", virtual=True)
    vf["firmware"]["stored"] = None
    assert [one.remedy.endswith("A guest cannot.") for one in findings(facts(vf))] == [True]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"version": "22.0047.2682"}, []),
        ({"version": "22.47.1026"}, [("22.47.1026", "firmware")]),
        ({"minimum": "22.47.2682"}, []),
        ({"minimum": "22.9.9000"}, []),
        ({"family": "ConnectX-6 Dx", "minimum": "22.48.1000"}, [("22.48.1000 or later", "firmware")]),
        ({"family": "connectx5", "version": "16.35.8002"}, []),
        ({"psid": PSID, "minimum": "16.35.8002"}, [("16.35.8002 or later", "none-known")]),
        ({"version": "auto"}, []),
    ],
)
def test_the_sites_version(entry, expected):
    found = findings(facts(adapter()), "firmware-policy", fabric_firmware=[entry])
    assert [(one.expected, one.cure) for one in found] == expected


def test_the_running_firmware_is_judged_and_the_stored_one_is_pending():
    staged = facts(adapter(running="22.46.3008", stored="22.47.2682"))
    found = findings(staged, fabric_firmware=[{"version": "22.47.2682"}])
    assert {one.rule: one.severity for one in found} == {"firmware-policy": "error", "firmware-pending": "warning"}


RANKED = [
    {},
    {"link_layer": "RoCE"},
    {"family": "cx6dx"},
    {"family": "cx6dx", "link_layer": "ethernet"},
    {"part_number": "test-0001"},
    {"psid": "MT_*"},
    {"psid": PSID.lower()},
    {"device": "en3b*"},
    {"device": "3B:00.1"},
]


@pytest.mark.parametrize("count", range(1, len(RANKED) + 1))
def test_the_most_specific_entry_wins_in_any_order(count):
    entries = [{**selector, "version": f"22.50.{1000 + rank}"} for rank, selector in enumerate(RANKED[:count])]
    for order in (entries, entries[::-1]):
        (found,) = findings(facts(adapter()), fabric_firmware=order)
        assert found.expected == entries[-1]["version"]


def test_an_entry_is_undecided_on_a_tie_and_on_an_unread_value():
    by_name = [{"device": "en3bf0", "version": "22.47.2682"}, {"device": "mlx5_119", "version": "22.47.1026"}]
    by_part = [{"part_number": "TEST-0002", "version": "22.47.1026"}]
    assert status(facts(adapter()), fabric_firmware=by_name) == "unknown"
    assert status(facts(adapter()), fabric_firmware=by_part) == "compliant"
    assert status(facts(adapter(part_number=None)), fabric_firmware=by_part) == "unknown"


@pytest.mark.parametrize(
    ("current", "next_boot", "cure"), [("8", "8", None), ("4", "4", "nvconfig"), ("4", "8", "activation")]
)
def test_a_setting_is_judged_by_its_current_value(current, next_boot, cure):
    card = adapter(nvconfig={"NUM_OF_VFS": {"default": "0", "current": current, "next_boot": next_boot}})
    found = findings(facts(card), fabric_nvconfig=[{"settings": {"num_of_vfs": 8}}])
    assert [(one.rule, one.cure) for one in found] == ([("nvconfig-policy", cure)] if cure else [])
