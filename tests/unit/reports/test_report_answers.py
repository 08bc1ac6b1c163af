"""fabric_advisory, advisories in the CSV and the metrics, and the images to download."""

import csv
import gzip
import io
import json
from pathlib import Path

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.settings import read_settings
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import (
    answer_text,
    answers,
    downloads,
    publishing,
    summary,
)
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports.view import View
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import merging
from tests.unit.builders import adapter, add_vf, case, driver, facts, plan_of, report

CVE = "CVE-2025-23351"
OLD, FIX = "22.43.3608", "22.43.8002"


def with_vf(*arguments, **fields):
    card = adapter(*arguments, **fields)
    add_vf(card, mac="02:00:00:00:00:01")
    return card


def answer(fleet, name=CVE, **policy):
    return answers.of(report(fleet, **policy), base.load(), [name])[0]


@pytest.mark.parametrize(
    ("card", "name", "expected"),
    [
        (adapter(running=OLD), CVE, ("affected", FIX, 9.0, False)),
        (with_vf(running=OLD), "CVE-2025-23350", ("affected", FIX, 9.0, True)),
        (adapter(running=OLD, virtual=True), CVE, ("affected", FIX, 9.0, True)),
        (adapter("connectx8", "40.45.1020"), CVE, ("affected", "40.46.3008", 8.0, False)),
        (adapter(running="22.32.1010"), "CVE-2023-0203", ("affected", "22.35.1012", 5.0, None)),
        (adapter("bluefield", "18.33.1048"), "CVE-2023-25519", ("affected", None, 7.8, None)),
        (adapter("connectx4lx", "14.32.2004", psid="DEL1"), CVE, ("affected", "14.32.1908", 9.0, False)),
        (with_vf(running=OLD, stored=FIX), CVE, ("fix staged", FIX, 9.0, True)),
        (adapter(running=OLD, stored="22.44.1036"), CVE, ("affected", FIX, 9.0, False)),
        (adapter(running=FIX), CVE, ("fixed", FIX, None, None)),
        (adapter("connectx5", "16.35.4030"), "CVE-2025-23350", ("not affected", None, None, None)),
        (adapter("connectx3", "2.42.5000"), "CVE-2024-0106", ("not affected", None, None, None)),
        (adapter("connectx3", "2.42.5000"), CVE, ("unknown", None, None, None)),
        (adapter("connectx4lx", "14.32.2500", psid="DEL1"), CVE, ("unknown", "14.32.1908", 9.0, False)),
        (adapter(running=None, passed_through=True), CVE, ("unknown", None, None, None)),
        (adapter(None), CVE, ("unknown", None, None, None)),
        (adapter(running=FIX), "CVE-2099-0001", ("unknown", None, None, None)),
    ],
)
def test_each_card_gets_its_answer_with_the_fix_the_score_and_the_exposure(card, name, expected):
    (found,) = answer({"a": facts(card)}, name)["hosts"]["a"]["devices"]
    assert (found["state"], found["fix"], found["cvss"], found["exposed"]) == expected


def test_a_host_is_as_bad_as_its_worst_card_and_exposed_hosts_come_first():
    fleet = {
        "a": facts(),
        "b": facts(adapter(running=FIX)),
        "c": facts(adapter(running=FIX), excluded=["0000:5e:00.0"]),
        "d": facts(with_vf(running=FIX), adapter(running=OLD, bus="5e")),
        "e": facts(with_vf(running=OLD, stored=FIX)),
        "f": facts(with_vf(running=OLD)),
    }
    hosts = answer(fleet, fabric_waivers=[{"rule": "firmware-vulnerable", "advisory": CVE, "reason": "later"}])["hosts"]
    assert [(name, host["state"], host["exposed"]) for name, host in hosts.items()] == [
        ("f", "affected", True),
        ("e", "fix staged", True),
        ("d", "affected", False),
        ("c", "unknown", None),
        ("b", "fixed", None),
        ("a", "not affected", None),
    ]


def test_a_row_that_an_import_could_not_read_clears_no_card(tmp_path):
    entries = [{"advisory": [CVE, "CVE-2099-0002"], "unread": ["connectx6dx"], "row": "a riddle", "source": "a test"}]
    content = {"kind": "bulletins", "adds": True, "as_of": "2027-01-01", "entries": entries}
    (tmp_path / "added.yml").write_text(json.dumps(content))
    fleet = {"old": facts(adapter(running=OLD)), "new": facts(adapter(running=FIX))}
    known, unread = answers.of(report(fleet), base.load([tmp_path]), [CVE, "CVE-2099-0002"])
    assert [(name, host["state"]) for name, host in known["hosts"].items()] == [("old", "affected"), ("new", "unknown")]
    assert unread["known"] and {host["state"] for host in unread["hosts"].values()} == {"unknown"}


def test_a_stored_image_without_the_fix_is_named():
    assert OLD in answer({"a": facts(adapter(running=FIX, stored=OLD))})["hosts"]["a"]["devices"][0]["detail"]


@pytest.mark.parametrize(
    ("name", "fields", "state"),
    [
        ("CVE-2025-23263", {"driver": driver("doca", "24.10-1.1.4.0")}, "affected"),
        ("CVE-2025-23263", {"driver": driver("doca", "24.10-3.2.5.0", loaded="24.10-1.1.4")}, "fix staged"),
        ("CVE-2025-23263", {"driver": driver("doca", "24.10-3.2.5.0")}, "not affected"),
        ("CVE-2025-23263", {"driver": driver("doca", "24.10-3.2.5.0", loaded=None)}, "unknown"),
        ("CVE-2018-20855", {"system": {"kernel": "4.17.1"}}, "affected"),
        ("CVE-2018-20855", {"system": {"kernel": "4.18.0-553.el8.x86_64"}}, "unknown"),
        ("CVE-2018-20855", {"system": {"kernel": None}}, "unknown"),
        ("CVE-2018-20855", {"driver": driver("doca", "24.10-3.2.5.0")}, "unknown"),
        ("CVE-2018-20855", {}, "not affected"),
    ],
)
def test_faults_of_the_driver_and_the_kernel_are_answered_for_the_host(name, fields, state):
    assert answer({"a": facts(with_vf(), **fields)}, name)["hosts"]["a"]["state"] == state


def test_an_id_that_only_a_site_rule_has_is_taken_from_the_findings_and_clears_nobody():
    rule = {"rule": "own", "advisory": "site-7", "when": "adapter.vfs", "message": "It has VFs."}
    found = answer({"a": facts(adapter()), "b": facts(with_vf())}, "SITE-7", fabric_rules=[rule])
    assert not found["known"]
    assert [(name, host["state"]) for name, host in found["hosts"].items()] == [("b", "affected"), ("a", "unknown")]


def test_every_format_has_the_ids_the_exposure_and_the_answer():
    plain = {name: facts(adapter(running="22.43.2566")) for name in ("a1", "a2")}
    result = report({**plain, "vfs": facts(with_vf(running="22.43.2566"))})
    result["answers"] = answers.of(result, base.load(), [CVE, "CVE-2099-0001"])
    view = View(result)
    files = {name: text.decode() for name, text in publishing.render(view, ("csv", "prom", "md", "html")).items()}
    rows = {row["host"]: row for row in csv.DictReader(io.StringIO(files["report.csv"]))}
    assert set(rows["vfs"]["advisories"].split()) == {CVE, "CVE-2025-23350", "CVE-2025-23262", "CVE-2025-23299"}
    assert (rows["vfs"]["exposed"], rows["a1"]["exposed"]) == ("yes", "no")
    assert rows["a1"]["answer"] == f"{CVE}: affected, CVE-2099-0001: unknown"
    labels = 'host="vfs",device="0000:3b:00.0",advisory="CVE-2025-23350",severity="error",exposed="true"'
    assert f"rdma_fabric_advisory{{{labels}}} 1" in files["report.prom"]
    assert f'advisory_answer{{host="a1",advisory="{CVE}",state="affected",exposed="false"}} 1' in files["report.prom"]
    for text in (files["report.md"], files["report.html"], " ".join(line for line, _ in summary.lines(view, ""))):
        assert text.index("affected, exposed") < text.index("affected, no VFs") and "CVE-2099-0001 is unknown" in text
    folds = [one for one in view.findings if one.first["rule"] == "firmware-vulnerable"]
    assert [(list(one.places), len(one.items)) for one in folds] == [(["vfs"], 3), (["a1", "a2"], 3)]


def test_a_report_of_the_first_release_is_answered_and_gets_every_id_into_its_csv(tmp_path):
    stored = Path(__file__).parents[2] / "contract/frozen/reports/example/report.json.gz"
    (tmp_path / "report.json").write_bytes(gzip.decompress(stored.read_bytes()))
    old = json.loads((tmp_path / "report.json").read_text())["hosts"]
    names = [" cve\u20112025\u201123351", "CVE-2025-23263", "CVE-2016-4565"]
    settings = read_settings({"fabric_report_dir": str(tmp_path), "fabric_advisory": ",".join(names)}, 0)
    view, _lines = merging.publish(settings, tolerance_is_set=False)
    hosts = view.report["answers"][0]["hosts"]
    hit = {name for name, host in old.items() if any(found["advisory"] == CVE for found in host["findings"])}
    assert hit and {name for name, host in hosts.items() if host["state"] in ("affected", "fix staged")} == hit
    assert "CVE-2025-23350" in (tmp_path / "report.csv").read_text()


@pytest.mark.parametrize(
    ("psid", "part_number", "maker", "where"),
    [
        ("MT_TEST00000001", "TEST-0001", "NVIDIA", "https://network.nvidia.com/support/firmware/connectx6dx/"),
        ("MT_0000000437", "TEST-0001", "NVIDIA", "or else from HPE"),
        ("DEL0000000027", "0F6FXM_08P2T2_Ax", "Dell", "the support site of Dell"),
        ("XYZ0000000001", "TEST-0001", "the server's maker", "the support site"),
    ],
)
def test_an_image_to_download_has_its_part_number_its_maker_and_a_place(psid, part_number, maker, where):
    host = facts(adapter(running=OLD, psid=psid), adapter(running=OLD, psid=psid, bus="5e"))
    plan = plan_of(case(host, fabric_firmware=[{"version": "auto"}])).steps()
    (wanted,) = downloads.of({"a": {"facts": host, "plan": plan}})
    assert (wanted["version"], wanted["hosts"], wanted["part_number"], wanted["maker"]) == (
        FIX,
        ["a"],
        part_number,
        maker,
    )
    assert where in downloads.about(wanted)


def test_the_reason_for_a_failure_names_warnings_only_if_there_is_nothing_worse():
    host = report({"n1": facts(adapter(running=OLD, stored=FIX))})["hosts"]["n1"]
    assert "firmware-vulnerable" in summary.failure(host, "audit")
    assert "firmware-pending" not in summary.failure(host, "audit")
    host["findings"] = [found for found in host["findings"] if found["rule"] == "firmware-pending"]
    host["status"] = "compliant"
    assert summary.failure(host, "audit") == "compliant: firmware-pending"


@pytest.mark.parametrize(
    ("card", "words"),
    [
        (adapter(running=OLD), f"The nearest fix is {FIX}."),
        (adapter(running=OLD, stored=FIX), "for its next start. CVSS 9.0. Remedy"),
        (adapter(running="22.43.9000"), f"The fix came with {FIX}."),
    ],
)
def test_the_words_for_the_fix_suit_the_answer(card, words):
    (group,) = answer_text.of(answer({"n1": facts(card)})).groups
    assert words in group.text
