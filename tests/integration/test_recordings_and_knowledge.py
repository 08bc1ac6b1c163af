"""Through Ansible: sos reports, newer knowledge files, and the filters."""

import importlib
import json
import re
from pathlib import Path

import pytest
import yaml

from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from tests.sim import Fleet, scenarios
from tests.unit.sos import reports

ROOT = Path(__file__).resolve().parents[2]
FILTERS = sorted(path.stem for path in (ROOT / "plugins" / "filter").glob("*.py"))
SOURCE = "a test"
NEWER = {
    "matrix": {"driver": "25.10-2.4.1", "evidence": "vendor-table", "firmware": {"connectx6dx": "22.99.1000"}},
    "advisories": {"rule": "newly-known", "when": "system.os.id == 'rocky'", "message": "It is known now."},
}


def write_knowledge(path, kind, as_of, entry):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"kind": kind, "schema": 1, "as_of": as_of, "entries": [entry | {"source": SOURCE}]}))


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("recorded")) as fleet:
        reports.as_archive(reports.el6(), fleet.path / "nfs1.tar.xz", "xz")
        reports.as_folder(reports.modern(), fleet.path / "n1")
        (fleet.path / "broken.tar.xz").write_bytes((fleet.path / "nfs1.tar.xz").read_bytes()[:500])
        for name, path in {"nfs1": "nfs1.tar.xz", "n1": "n1", "broken": "broken.tar.xz"}.items():
            fleet.host_vars[name] = {"fabric_snapshot": path}
        for kind, entry in NEWER.items():
            write_knowledge(fleet.path / "knowledge" / f"{kind}.yml", kind, "2099-01-01", entry)
        stale = {"advisory": "TEST-1", "cvss": 9, "effect": "none", "fixes": {"99.1000": ["connectx6dx"]}}
        write_knowledge(fleet.path / "knowledge" / "bulletins.yml", "bulletins", "2001-01-01", stale)
        result = fleet.play("playbooks/audit.yml", extra_vars={"fabric_knowledge": "knowledge"})
    assert result.report, result.output
    return result.report


def findings(report, host):
    return {found["rule"]: found for found in report["hosts"][host]["findings"]}


@pytest.mark.oldest
def test_each_sos_report_is_audited_and_a_broken_one_stops_no_other(audit):
    versions = {
        name: host["facts"] and host["facts"]["system"]["os"]["version"] for name, host in audit["hosts"].items()
    }
    assert versions == {"nfs1": "6.5", "n1": "9.6", "broken": None}
    assert audit["hosts"]["broken"]["status"] == "unknown"
    assert "cut short" in findings(audit, "broken")["host-unreadable"]["actual"]


def test_newer_files_take_the_place_of_the_built_in_ones(audit):
    found = findings(audit, "n1")
    assert (found["firmware-driver-mismatch"]["expected"], found["newly-known"]["source"]) == ("22.99.1000", SOURCE)
    assert "nfs-rdma-el6-crash" not in findings(audit, "nfs1")
    assert audit["knowledge"]["parts"]["matrix"]["origin"].endswith("knowledge/matrix.yml")


def test_an_older_file_hides_nothing(audit):
    assert audit["knowledge"]["parts"]["bulletins"]["origin"] == "built-in"
    assert "firmware-vulnerable" not in findings(audit, "n1")


@pytest.mark.oldest
def test_the_examples_of_the_filters_hold_and_a_hosts_text_stays_text(tmp_path):
    plugins = (importlib.import_module(f"ansible_collections.rdma.fabric.plugins.filter.{name}") for name in FILTERS)
    tasks = [task for plugin in plugins for task in yaml.safe_load(plugin.EXAMPLES)]
    for example in re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "filters.md").read_text(), re.DOTALL):
        tasks += yaml.safe_load(example)
    (tmp_path / "query").write_text("PSID: {{ 7 * 7 }}\n")
    newer = yaml.safe_load((base.DATA / "releases.yml").read_text())
    newer["entries"].append({"doca": "9.9.9", "driver": "99.10-1.0.0", "source": SOURCE})
    (tmp_path / "releases.yml").write_text(json.dumps(newer | {"as_of": "2099-01-01"}))
    holding = [
        "(lookup('file', folder ~ '/query') | rdma.fabric.parse('mstflint_query')).psid | length == 11",
        "parsed.psid | length == 11",
        "'9.9.9' | rdma.fabric.compare_driver('99.10', knowledge=folder ~ '/releases.yml') == 0",
    ]
    variables = {
        "folder": str(tmp_path),
        "parsed": "{{ lookup('file', folder ~ '/query') | rdma.fabric.parse('mstflint_query') }}",
    }
    tasks.append({"ansible.builtin.assert": {"that": holding}})
    with Fleet(tmp_path / "fleet", scenarios.healthy()) as fleet:
        result = fleet.play([{"hosts": "all", "gather_facts": False, "vars": variables, "tasks": tasks}])
    assert result.status == 0 and f"ok={len(tasks)} " in result.output, result.output
    assert '"msg": "MT_0000000359"' in result.output and '"verdict": "older"' in result.output
