"""Firmware against the compatibility matrix: the built-in rows, and the site's."""

import pytest
import yaml

from tests.unit.builders import adapter, case, catalogue, driver, facts, findings, plan_of, status

MISMATCH = "firmware-driver-mismatch"
DOCA_2_9_2 = ("doca", "24.10-2.1.8.0")
UNLISTED = ("mlnx_ofed", "3.1-1.0.3")
CLEAN = "22.43.8002"


def host(running, stack=DOCA_2_9_2, family="connectx6dx", **fields):
    return facts(adapter(family, running, **fields), driver=driver(*stack))


def verdict(host_facts, *rows):
    found = findings(host_facts, MISMATCH, fabric_matrix=list(rows))
    return [(one.severity, one.expected, one.cure) for one in found]


@pytest.mark.parametrize(
    ("running", "expected"),
    [
        ("22.43.2566", []),
        ("22.43.8002", []),
        ("22.43.2026", [("error", "22.43.2566", "firmware")]),
        ("22.39.8002", [("error", "22.43.2566", "firmware")]),
        ("22.47.2682", [("warning", "22.43.2566", "driver")]),
    ],
)
def test_a_vendor_table_binds_and_a_later_branch_only_warns(running, expected):
    assert verdict(host(running)) == expected


def test_a_mismatch_cites_its_source_and_a_later_branch_is_not_to_be_downgraded():
    (older,), (later,) = (findings(host(running), MISMATCH) for running in ("22.43.2026", "22.47.2682"))
    assert older.source.startswith("https://") and "Flash 22.43.2566" in older.remedy
    assert "Do not downgrade" in later.remedy


@pytest.mark.parametrize(
    ("stack", "caveat"), [(("mlnx_ofed", "5.6-2.0.9.0"), "merely tested"), (("doca", "24.10-9.9.9.0"), "inferred")]
)
def test_weaker_evidence_gives_a_warning_that_says_so(stack, caveat):
    (found,) = findings(host("22.28.1002", stack), MISMATCH)
    assert found.severity == "warning" and caveat in found.message


def test_a_vendor_table_is_info_on_a_server_makers_card_and_bulletins_still_apply():
    oem = host("22.43.2026", psid="OEM0000000001")
    assert verdict(oem) == [("info", "22.43.2566", "firmware")] and status(oem) == "noncompliant"
    assert "No stock image fits" in findings(oem, "firmware-vulnerable")[0].remedy


def test_a_vendor_statement_rules_out_a_version_and_vouches_for_no_other():
    def rules(running):
        return {one.rule: one.severity for one in findings(host(running, ("mlnx_ofed", "4.9-0.1.7.0"), "connectx4lx"))}

    assert rules("14.25.1020")[MISMATCH] == rules("14.24.1000")[MISMATCH] == "error"
    assert rules("14.26.1040").get(MISMATCH) != "error"


def test_an_inbox_driver_is_not_unknown_for_lack_of_a_pairing():
    assert findings(host(CLEAN, ("inbox",))) == []


def test_a_driver_that_nothing_covers_is_unknown_until_the_row_that_is_shown_is_added():
    uncovered = host(CLEAN, UNLISTED)
    (found,) = findings(uncovered)
    row = yaml.safe_load(found.remedy.partition("fabric_matrix: ")[2])
    assert (found.rule, status(uncovered)) == ("driver-not-in-matrix", "unknown")
    assert status(uncovered, fabric_matrix=[row]) == "compliant"


def test_the_loaded_driver_is_the_one_judged():
    stale = facts(adapter(running=CLEAN), driver=driver("doca", "25.10-2.4.1.0", loaded="24.10-2.1.8"))
    assert verdict(stale) == []
    assert [one.severity for one in findings(stale, "driver-not-loaded")] == ["error"]


def test_a_site_row_wins_over_the_vendors_and_binds_on_a_server_makers_card():
    row = {"driver": "24.10-2.1.8", "family": "ConnectX-6 Dx", "firmware": "22.39.8002"}
    assert verdict(host("22.39.8002"), row) == []
    assert verdict(host("22.39.5050", psid="OEM0000000001"), row) == [("error", "22.39.8002", "firmware")]


@pytest.mark.parametrize(
    ("scope", "applies"),
    [
        ({"driver": "24.10"}, True),
        ({"driver": "2.9.2"}, True),
        ({"driver": "MLNX_OFED_LINUX-24.10-2.1.8.0:"}, True),
        ({"stack": "doca"}, True),
        ({"driver": "24.10-1.1.4"}, False),
        ({"driver": "24.07"}, False),
        ({"stack": "mlnx_ofed", "driver": "24.10"}, False),
        ({"stack": "inbox"}, False),
        ({"driver": "24.10", "psid": "MT_OTHER"}, False),
    ],
)
def test_a_site_row_reaches_only_what_it_names(scope, applies):
    assert bool(verdict(host(CLEAN), {**scope, "minimum": "22.47.1026"})) == applies


def test_a_site_row_can_cover_the_inbox_driver():
    assert verdict(host(CLEAN, ("inbox",)), {"stack": "inbox", "minimum": "22.47.1026"})[0][0] == "error"


def test_the_most_specific_site_row_wins():
    line = {"driver": "24.10", "minimum": "22.47.1026"}
    build = {"driver": "24.10-2.1.8.0", "firmware": CLEAN}
    board = {"driver": "24.10", "psid": "mt_test*", "minimum": "22.46.3008"}
    assert verdict(host(CLEAN), line, build) == []
    assert verdict(host(CLEAN), line, build, board) == [("error", "22.46.3008", "firmware")]


def test_a_site_row_that_rules_out_old_firmware_leaves_the_rest_to_the_other_rows():
    row = {"driver": "24.10", "unsupported": "22.36.1010"}
    assert verdict(host("22.36.1010"), row) == [("error", "later than 22.36.1010", "firmware")]
    assert verdict(host("22.39.8002"), row) == [("error", "22.43.2566", "firmware")]


def test_one_familys_version_does_not_vouch_for_anothers():
    row = {"driver": "24.10", "firmware": ["16.35.8002", CLEAN]}
    assert verdict(host("22.35.8002"), row) == [("error", CLEAN, "firmware")]
    assert verdict(host("16.35.8002", family="connectx5"), row) == []


@pytest.mark.parametrize(("running", "errors"), [("22.39.8002", 0), ("22.43.3608", 1), ("22.47.2682", 0)])
def test_each_branch_of_a_minimum_has_its_own_floor(running, errors):
    assert len(verdict(host(running), {"driver": "24.10", "minimum": f"22.39.8002, {CLEAN}"})) == errors


def test_a_row_that_may_pick_the_card_leaves_it_unknown():
    rows = [{"driver": "24.10", "part_number": "TEST-*", "minimum": "22.47.1026"}]
    assert status(host(CLEAN), fabric_matrix=rows) == "noncompliant"
    assert status(host(CLEAN, part_number="OTHER"), fabric_matrix=rows) == "compliant"
    assert status(host(CLEAN, part_number=None), fabric_matrix=rows) == "unknown"


def test_no_target_is_chosen_while_a_row_is_undecided():
    rows = [{"driver": "24.10", "part_number": "TEST-*", "minimum": "22.47.1026"}]
    old = case(host("22.43.2566", part_number=None), fabric_matrix=rows, fabric_firmware=[{"version": "auto"}])
    (step,) = plan_of(old, catalogue(CLEAN)).steps()
    assert step["blocked"].startswith("fabric_matrix does not decide")


def test_rows_of_equal_rank_that_disagree_leave_the_card_unknown():
    one, other = ({"driver": "24.10", "psid": psid, "firmware": CLEAN} for psid in ("MT_*", "*TEST*"))
    assert status(host(CLEAN), fabric_matrix=[one, other]) == "compliant"
    assert status(host(CLEAN), fabric_matrix=[one, {**other, "firmware": "22.47.1026"}]) == "unknown"
