"""What takes the whole fleet to judge: identities, skew, waivers, severities and the exit status."""

import copy
import datetime

import pytest

from tests.unit.builders import PSID, TODAY, adapter, add_vf, facts, findings, report, status

MAC = "02:00:00:00:00:01"
VULNERABLE = "22.43.4100"
WAIVER = {"rule": "firmware-vulnerable", "advisory": "CVE-2025-23351", "reason": "No image yet"}


def raised(fleet, rule, **policy):
    hosts = report(fleet, **policy)["hosts"]
    return [(name, one["severity"]) for name in hosts for one in hosts[name]["findings"] if one["rule"] == rule]


def hypervisor(*macs, holder="guest"):
    card = adapter()
    for mac in macs:
        add_vf(card, holder, mac=mac)
    return facts(card)


def guest():
    card = adapter(virtual=True)
    card["ports"][0]["mac"] = MAC
    return facts(card)


@pytest.mark.parametrize(
    ("fleet", "hosts"),
    [
        ({"a": hypervisor(MAC), "b": guest()}, ""),
        ({"a": hypervisor(*["00:00:00:00:00:00"] * 2), "b": hypervisor(*["ff:ff:ff:ff:ff:ff"] * 2)}, ""),
        ({"a": hypervisor(MAC), "b": hypervisor(MAC)}, "ab"),
        ({"a": hypervisor(MAC, MAC)}, "aa"),
        ({"a": guest(), "b": guest()}, "ab"),
        ({"a": hypervisor(MAC, holder=None), "b": guest()}, "ab"),
    ],
)
def test_an_identity_seen_twice_is_an_error_and_a_guest_and_its_vf_are_one(fleet, hosts):
    assert raised(fleet, "duplicate-identity") == [(name, "error") for name in hosts]


@pytest.mark.parametrize(("master", "duplicates"), [("bond0", 0), (None, 2)])
def test_bonded_vfs_may_wear_one_mac(master, duplicates):
    card = adapter()
    for _vf in range(2):
        add_vf(card, "host", master=master, running={"mac": MAC, "node_guid": None})
    assert len(raised({"a": facts(card)}, "duplicate-identity")) == duplicates


def test_a_cloned_card_is_named_on_both_hosts():
    original = facts(adapter())
    hosts = report({"a": original, "b": copy.deepcopy(original), "c": facts(adapter())})["hosts"]
    assert [host["status"] for host in hosts.values()] == ["noncompliant", "noncompliant", "compliant"]
    assert "is on a 0000:3b:00.0, b 0000:3b:00.0" in hosts["b"]["findings"][0]["message"]


def test_a_card_behind_its_psids_usual_firmware_warns_and_one_ahead_is_info():
    versions = {"a": "22.47.1088", "b": "22.47.1088", "behind": "22.47.1026", "ahead": "22.47.2682"}
    fleet = {name: facts(adapter(running=running)) for name, running in versions.items()}
    fleet["other"] = facts(adapter(running="22.46.3008", psid="MT_OTHER"))
    assert raised(fleet, "firmware-skew") == [("ahead", "info"), ("behind", "warning")]


@pytest.mark.parametrize(
    ("more", "waived"),
    [
        ({}, [True, True]),
        ({"advisory": "cve-2025-23350"}, [True, True]),
        ({"advisory": "CVE-2024-0105"}, [False, False]),
        ({"psid": PSID}, [True, False]),
        ({"device": "en4bf1"}, [False, True]),
        ({"part_number": "TEST*"}, [True, False]),
        ({"expires": TODAY}, [True, True]),
        ({"expires": TODAY - datetime.timedelta(days=1)}, [False, False]),
    ],
)
def test_a_waiver_covers_only_what_it_names_through_its_last_day(more, waived):
    cards = adapter(running=VULNERABLE), adapter(running=VULNERABLE, bus="4b", psid="OEM1", part_number=None)
    found = findings(facts(*cards), fabric_waivers=[WAIVER | more])
    assert [one.waived for one in found] == waived
    assert all(one.waiver == ("No image yet" if one.waived else None) for one in found)


def test_an_expired_waiver_is_reported_and_covers_nothing():
    fleet = {"needs": facts(adapter(running=VULNERABLE)), "clean": facts(adapter(psid="MT_OTHER"))}
    policy = {"fabric_waivers": [WAIVER | {"expires": "2020-01-31"}]}
    assert raised(fleet, "waiver-expired", **policy) == [("needs", "warning")]
    assert status(fleet["needs"], **policy) == "noncompliant"


def test_a_waiver_is_unused_only_when_no_host_needs_it():
    clean = {"clean": facts(adapter())}
    both = clean | {"needs": facts(adapter(running=VULNERABLE))}
    assert raised(clean, "waiver-unused", fabric_waivers=[WAIVER]) == [("clean", "info")]
    assert raised(both, "waiver-unused", fabric_waivers=[WAIVER]) == []


def test_fleet_findings_can_be_waived_and_regraded():
    twins = {"a": guest(), "b": guest()}
    waived = report(twins, fabric_waivers=[{"rule": "duplicate-identity", "reason": "A cold standby"}])
    assert waived["totals"]["compliant"] == 2
    assert raised(twins, "duplicate-identity", fabric_severity={"duplicate-identity": "info"})[0] == ("a", "info")


def test_a_severity_can_be_raised_and_lowered():
    pending, vulnerable = facts(adapter(stored="22.48.1000")), facts(adapter(running=VULNERABLE))
    policy = {"fabric_severity": {"firmware-pending": "error", "firmware-vulnerable": "warning"}}
    assert [status(pending), status(vulnerable)] == ["compliant", "noncompliant"]
    assert [status(pending, **policy), status(vulnerable, **policy)] == ["noncompliant", "compliant"]


@pytest.mark.parametrize(
    ("fail_on", "offenders"),
    [("never", []), ("error", ["error", "unknown"]), ("warning", ["error", "unknown", "warning"])],
)
def test_who_fails_the_run(fail_on, offenders):
    cards = {"error": {"running": VULNERABLE}, "unknown": {"family": None}, "warning": {"stored": "22.48.1000"}}
    fleet = {name: facts(adapter(**fields)) for name, fields in {**cards, "healthy": {}}.items()} | {"bare": facts()}
    assert report(fleet, fail_on)["offenders"] == offenders


def test_an_entry_that_picks_no_card_anywhere_is_reported():
    fleet = {"a": facts(adapter()), "b": facts(adapter(psid="MT_OTHER0000001"))}
    assert raised(fleet, "policy-unused", fabric_firmware=[{"psid": PSID, "version": "auto"}]) == []
    mistyped = [{"psid": PSID + "1", "version": "auto"}]
    assert raised(fleet, "policy-unused", fabric_firmware=mistyped) == [("a", "info"), ("b", "info")]


@pytest.mark.parametrize(
    "policy", [{"fabric_expect": [{"psid": PSID + "1", "port_rate": 400}]}, {"fabric_exclude": ["0000:3c:00.0"]}]
)
def test_so_is_a_rate_or_an_exclusion_that_picks_none(policy):
    assert raised({"a": facts(adapter())}, "policy-unused", **policy) == [("a", "info")]
