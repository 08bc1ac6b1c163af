"""Host ranges, folding and the summary in the terminal."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ansible_collections.rdma.fabric.plugins.plugin_utils.model.changes import Change
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.ranges import fold
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import folding
from tests.unit import builders
from tests.unit.builders import adapter, facts
from tests.unit.reports import fleets
from tests.unit.reports.fleets import GOOD, OLD, PIN, screen


@pytest.mark.parametrize(
    ("names", "folded"),
    [
        ("", ""),
        ("login", "login"),
        ("gpu003 gpu001 gpu002 gpu007 gpu001", "gpu[001-003,007]"),
        ("n9 n10 n11", "n[9-11]"),
        ("n09 n10", "n[09-10]"),
        ("n1 n02", "n[1,02]"),
        ("n n1 n2", "n, n[1-2]"),
        ("gpu1-ib0 gpu2-ib0 gpu3-ib0", "gpu[1-3]-ib0"),
        ("r10n1 r10n2 r2n1 r2n2", "r2n[1-2], r10n[1-2]"),
        ("a1.dc2.example a2.dc2.example", "a[1-2].dc2.example"),
        ("192.0.2.9 192.0.2.10", "192.0.2.[9-10]"),
    ],
)
def test_names_fold_into_ranges(names, folded):
    assert fold(names.split()) == folded


def unfold(text):
    for part in filter(None, text.split(", ")):
        prefix, runs, suffix = re.fullmatch(r"([^\[]*)(?:\[(.*)\])?(.*)", part).groups()
        if runs is None:
            yield part
        for first, _dash, last in (run.partition("-") for run in runs.split(",")) if runs else ():
            yield from (f"{prefix}{n:0{len(first)}d}{suffix}" for n in range(int(first), int(last or first) + 1))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.sets(st.text("n-0129", min_size=1, max_size=4), max_size=30), st.sampled_from([None, 20]))
def test_folding_loses_and_invents_no_name(names, width):
    text, _and, rest = fold(names, width).partition(" and ")
    shown = list(unfold(text))
    assert set(shown) <= names and len(set(shown)) == len(shown)
    assert len(shown) + int(rest.removesuffix(" more") or 0) == len(names)


def test_scattered_names_are_cut_short_and_counted():
    assert fold((f"n{number}" for number in range(1, 4000, 2)), 12) == "n[1,3,5,7,9,11] and 1,994 more"


def test_a_cards_bulletins_fold_into_one_finding_with_the_worst_first():
    report = builders.report({name: facts(adapter(running=OLD), adapter(running=OLD, bus="5e")) for name in "abc"})
    (one,) = folding.findings(report["hosts"])
    assert len(one.items) > 1 and one.first["severity"] == "error"
    assert folding.where(one.places) == "a, b, c (3 hosts, 0000:3b:00.0, 0000:5e:00.0)"


def test_hosts_without_any_policy_are_told_in_one_line():
    def told(report):
        return [line.partition(",")[0] for line in screen(report) if "No fabric_* policy" in line]

    fleet = {"a": facts(adapter()), "b": facts(adapter()), "login": facts()}
    bare, managed = builders.report(fleet, fabric_activate="auto"), builders.report(fleet, **PIN)
    assert (told(bare), told(managed)) == (["No fabric_* policy is set for any host"], [])
    assert told({**bare, "mode": "rollback"}) == []  # the policy is emptied for it on purpose
    managed["hosts"].update(b=bare["hosts"]["b"], login=bare["hosts"]["login"])
    assert told(managed) == ["No fabric_* policy is set for b"]
    del managed["hosts"]["b"]["has_policy"]  # as in an older report
    assert told(managed) == []


def test_errors_lead_then_the_unknown_then_warnings_and_the_waived_come_last():
    fleet = {"a": facts(adapter(stored="22.48.1000")), "b": facts(adapter(psid=None)), "c": facts(adapter(running=OLD))}
    waivers = [{"rule": "firmware-skew", "reason": "spare"}]
    report = builders.report(fleet, fabric_waivers=waivers, **PIN)
    labels = [folding.label(one.first) for one in folding.findings(report["hosts"])]
    assert list(dict.fromkeys(labels)) == ["error", "unknown", "warning", "waived"]


@pytest.mark.oldest
def test_a_small_fleet_reads_as_totals_findings_plan_and_verdict():
    lines = screen(fleets.mixed())
    totals = "6 hosts: 1 noncompliant, 1 unknown, 1 unreachable, 2 compliant, 1 not applicable"
    assert lines[1] == f"rdma.fabric: {totals}"
    start = lines.index("ERROR firmware-policy on old1 (0000:3b:00.0)")
    assert lines[start + 1 : start + 3] == [
        f"    ConnectX-6 Dx runs {OLD}, and the policy asks for {GOOD}.",
        f"    Remedy: Flash {GOOD}.",
    ]
    assert "UNKNOWN host-unreachable on down1" in lines and "    Seen: No route to host" in lines
    assert f"  PSID {builders.PSID}, version {GOOD}, for old1" in lines
    assert lines[-3:-1] == [totals, "The run fails on down1, murky1, old1 (fabric_fail_on is error)."]


def test_a_thousand_hosts_that_each_fail_in_their_own_way_fit_a_few_screens():
    report = fleets.large(1000, every=1)
    for name, host in report["hosts"].items():
        own = {**host["findings"][0], "message": f"Only {name}."}
        host["findings"] = [own, {**own, "waived": True, "waiver": f"ticket of {name}"}]
        host["outcome"] = {"state": "failed", "phase": "stage", "reason": f"{name} broke"}
    lines = screen(report)
    assert len(lines) < 70 and max(map(len, lines)) <= 120
    assert "996 more of firmware-policy, on gpu[0005-1000]" in lines
    assert lines.count("  and 988 more, which the report lists") == 2


def test_one_hosts_reason_is_not_passed_off_as_that_of_all():
    report = fleets.add_unreachable(fleets.mixed(), "down2", "Permission denied")
    assert "    Seen on down1: No route to host" in screen(report)


def test_what_was_done_no_longer_asks_for_its_activation():
    report = builders.report({"node1": facts(adapter())})
    burn = Change("firmware", "0000:3b:00.0", OLD, GOOD, "reboot", note="Reboot the host.")
    reboot = Change("activate", None, None, None, "reboot")
    outcome = {"state": "done", "phase": None, "reason": None}
    report["hosts"]["node1"].update(changes=[burn.step(), reboot.step()], outcome=outcome)
    lines = screen(report)
    assert lines[lines.index("Changed") + 1 :][:3] == [
        f"  firmware {OLD} -> {GOOD} on node1 (0000:3b:00.0)",
        "  activated by reboot on node1",
        "",
    ]


def test_a_failed_change_is_named_as_the_cause_whatever_fail_on_says():
    report = fleets.mixed()
    report["hosts"]["old1"]["outcome"] = {"state": "failed", "phase": "stage", "reason": "the burn failed"}
    assert screen(fleets.reconclude(report, "never"))[-2] == "The run fails on old1 (a failed change always fails it)."
    assert screen(fleets.reconclude(report))[-2].endswith("always fails it; fabric_fail_on is error).")


def test_a_rollback_does_not_blame_its_failure_on_findings():
    report = fleets.reconclude({**fleets.mixed(), "mode": "rollback"})
    assert screen(report)[-2].endswith(" (not all can be rolled back).")


def test_old_knowledge_comes_with_its_remedy():
    report = fleets.mixed()
    assert "fabric_knowledge" not in " ".join(screen(report))
    report["knowledge"]["age_days"] = 181
    assert "fabric_knowledge" in " ".join(screen(report))
    report["knowledge"]["parts"]["bulletins"]["added"] = ["imported-bulletin-9001.yml"]
    assert "The site has added 1 file to them." in " ".join(" ".join(screen(report)).split())


def test_no_control_character_reaches_the_terminal():
    text = "".join(screen(fleets.awkward()))
    assert text.isprintable() and "\\x1b[31m" in text


def test_a_mistyped_selector_and_a_waived_bulletin_are_named():
    waiver = {"rule": "firmware-vulnerable", "advisory": "CVE-2025-23351", "reason": "No VFs"}
    policy = {"fabric_firmware": [{"psid": "MT_TYPO", "version": GOOD}], "fabric_waivers": [waiver]}
    text = "\n".join(screen(builders.report({"n1": facts(adapter(running="22.39.1002"))}, **policy)))
    assert "policy-unused (The entry of fabric_firmware for psid MT_TYPO picks no card.) on n1" in text
    assert "firmware-vulnerable CVE-2025-23351 (No VFs) on n1" in text


def test_compliant_hosts_with_warnings_are_named_below_the_totals():
    hosts = {name: facts(adapter(running=GOOD)) for name in ("n1", "n2")}
    assert screen(builders.report(hosts))[-3] == "2 hosts: 2 compliant"
    hosts["n2"]["memlock"] = [{"daemon": "slurmd", "bytes": 65536}]
    assert screen(builders.report(hosts))[-4:-2] == ["2 hosts: 2 compliant", "Compliant, but with warnings: n2."]
