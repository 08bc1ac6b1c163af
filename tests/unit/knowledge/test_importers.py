"""From the vendor's files to knowledge files, and to the findings that those give."""

import datetime
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import judge
from ansible_collections.rdma.fabric.plugins.plugin_utils.importers import csaf, impact, novelty, sources
from ansible_collections.rdma.fabric.plugins.plugin_utils.importers.folder import Folder
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.entries import BadValue
from scripts import refresh_knowledge
from tests.sim import bundles, repositories
from tests.sim.feeds import CVE, bulletin, manifest, operator_map, row
from tests.unit import builders
from tests.unit.builders import PSID, TODAY

DRIVER, OTHER_CVE = "39.10-1.2.3.0", "CVE-2099-0002"
GA, LTS = row("ConnectX GA", "ConnectX-6 DX, ConnectX-7", "49.2000"), row("ConnectX LTS25", "ConnectX-6 DX", "47.3000")
RULES = ("firmware-vulnerable", "bulletin-unread", "firmware-driver-mismatch", "driver-not-in-matrix")


class Site:
    def __init__(self, folder):
        self.given, self.folder = folder / "given", folder / "knowledge"

    def take(self, files, **entry):
        """Import these files alone, and return the knowledge that an audit then loads."""
        shutil.rmtree(self.given, ignore_errors=True)
        self.given.mkdir()
        for name, content in files.items():
            text = json.dumps(content, indent=1) if isinstance(content, dict) else content
            (self.given / name).write_bytes(text.encode() if isinstance(text, str) else text)
        folder = Folder([self.folder])
        source = sources.read_source({"path": str(self.given), **entry})
        self.imported = sources.import_all([source], folder.before.releases, folder.path)
        self.before, self.update = folder.before, folder.update(self.imported, TODAY)
        self.folder.mkdir(exist_ok=True)
        for path, text in self.update.texts.items():
            path.write_text(text)
        return self.known()

    def known(self):
        return Folder([self.folder]).before

    def write(self, kind, *entries, as_of="2099-06-01"):
        self.folder.mkdir(exist_ok=True)
        (self.folder / "own.yml").write_text(
            json.dumps({"kind": kind, "as_of": as_of, "adds": True, "entries": entries})
        )
        return self.known()

    @property
    def unread(self):
        return " ".join(f"{one.place}: {one.reason}" for one in self.imported.unread)

    @property
    def fails(self):
        return any(one.grave for one in self.imported.unread)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def host(known, running, family="connectx6dx", driver=None, **card):
    stack = builders.driver("doca", driver) if driver else builders.driver()
    case = builders.case(builders.facts(builders.adapter(family, running, **card), driver=stack))
    return replace(case, knowledge=known)


def found(known, *arguments, **options):
    findings = judge.findings_of(host(known, *arguments, **options))
    return sorted(
        (one.advisory or one.rule, "unknown" if one.unknown else one.severity) for one in findings if one.rule in RULES
    )


def archive(version="22.49.3000", psid=PSID):
    return bundles.mfa_archive(boards=[(psid, [bundles.piece(b"unread", version)])])


def updater(*archives, release=DRIVER):
    return {"mlnx-fw-updater_x.deb": repositories.deb(bundles.updater_package(release, *archives))}


def test_a_bulletin_is_judged_by_branch_and_adds_to_what_is_built_in(site):
    known = site.take({"9001.json": bulletin(GA, LTS)})
    verdicts = {one: bool(found(known, one)) for one in ("22.47.2999", "22.47.3000", "22.48.5000", "22.49.2000")}
    assert verdicts == {"22.47.2999": True, "22.47.3000": False, "22.48.5000": True, "22.49.2000": False}
    assert known.bulletins[:-1] == base.load().bulletins and not site.unread
    age = known.age(TODAY)
    assert (age["dropped"], age["as_of"]) == ([], base.load().age(TODAY)["as_of"])
    assert age["parts"]["bulletins"]["added"] == [str(site.folder / "imported-bulletin-9001.yml")]
    assert novelty.news(site.before, known)[0] == (
        f"{CVE} on ConnectX-6 Dx: CVSS 8.8; fixed in 47.3000, 49.2000; on other branches from 49.2000."
    )
    site.take({"9001.json": bulletin(GA, LTS)})
    assert not site.update.texts and not novelty.news(site.before, site.update.after)


@pytest.mark.parametrize(
    "given",
    [
        row("ConnectX GA", "onnectX6-DX ", "49.2000"),
        row("ConnectX GA", "ConnectX 6 DE(49)", "xx.49.2000 or later", "All versions prior to xx.49.2000"),
        row("ConnectX-6 Dx", "N/A(49)", "22.49.2000 to be published by May", "All versions prior to 22.49.1000"),
        row("NIC software", "ConnectX-6 Dx*", "49.2000 or newer(BFB 9 or later)", "All versions"),
        row("ConnectX-6 Dx", "N/A", "Contact your NVIDIA Customer Program Manager", "All versions prior to 49.2000"),
    ],
)
def test_the_vendors_free_text_is_understood(site, given):
    known = site.take({"a.json": bulletin(given)})
    assert (found(known, "22.49.1999"), found(known, "22.49.2000"), site.unread) == ([(CVE, "error")], [], "")


@pytest.mark.parametrize(
    "given",
    [
        row("ConnectX LTS26", "ConnectX-6 Dx", "the June release"),
        row("ConnectX LTS26", "ConnectX-6 Dx", "48.2000", "Some versions"),
        row("ConnectX LTS26", "ConnectX-6 Dx", "48.2000", "All versions prior to 48.3000"),
        row("ConnectX LTS26", "ConnectX-6 Dx", "48.2000 and 46.2000", "All versions"),
        row("ConnectX LTS26", "ConnectX-6 Dx", "28.48.2000"),
        row("ConnectX LTS26", "ConnectX-6 Qx", "48.2000"),
        row("ConnectX LTS26", "Linux", "48.2000"),
        row("ConnectX LTS26", ",", "48.2000"),
        row("ConnectX LTS26", "ConnectX-6 (Dx, Lx)", "48.2000"),
        row("ConnectX LTS26", "ConnectX-5 (also ConnectX-6 Dx)", "48.2000"),
        row("ConnectX LTS26", "ConnectX-5+", "48.2000"),
    ],
)
def test_an_unread_row_is_named_and_leaves_its_cards_unknown_until_the_site_reads_it(site, given):
    known = site.take({"a.json": bulletin(GA, given)})
    assert site.fails and f"{CVE}, row ConnectX LTS26 | {given[1]}" in site.unread
    assert found(known, "22.49.2000") == [(CVE, "unknown")] and not found(known, "32.49.2000", "bluefield3")
    known = site.write(
        "bulletins", {"advisory": CVE, "cvss": 8.8, "effect": "-", "fixes": {"48.2000": "cx6dx"}, "source": "-"}
    )
    assert [bool(found(known, one)) for one in ("22.48.1999", "22.48.2000", "22.49.1999", "22.49.2000")] == [1, 0, 1, 0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda fault: fault.pop("scores"),
        lambda fault: fault.pop("product_status"),
        lambda fault: fault["product_status"].update(under_investigation=["fixed0"]),
        lambda fault: fault["product_status"].update(fixed=["connectx7_gone"], known_affected=[]),
    ],
)
def test_a_fault_that_is_told_in_part_is_never_taken_for_not_affected(site, damage):
    document = bulletin(GA, description="NVIDIA ConnectX contains a fault.")
    damage(document["vulnerabilities"][0])
    assert found(site.take({"a.json": document}), "28.49.2000", "connectx7") == [(CVE, "unknown")] and site.fails


@pytest.mark.parametrize(
    "given", [row("ConnectX GA (DOCA 9.1)", "ConnectX-8", "49.2000"), row("Networking firmware", "All", "49.2000")]
)
def test_a_row_with_a_firmwares_version_is_never_put_aside_as_another_product(site, given):
    known = site.take({"a.json": bulletin(GA, given)})
    assert site.fails and found(known, "40.49.1000", "connectx8") == [(CVE, "unknown")]


@pytest.mark.parametrize(("stars", "second"), [("**", ""), ("*", f"* These products are only affected by {OTHER_CVE}")])
def test_a_footnote_that_may_be_another_spares_no_family(site, stars, second):
    both = row("ConnectX GA", f"ConnectX-6 Dx{stars}", "49.2000", cves=(CVE, OTHER_CVE))
    known = site.take({"a.json": bulletin(both, notes=f"* These products are only affected by {CVE}. {second}")})
    assert (OTHER_CVE, "connectx6dx") in novelty.statements(known.bulletins)
    assert "was not understood" in site.imported.remarks[0]


def test_a_later_model_is_named_and_leaves_other_cards_alone(site):
    known = site.take({"a.json": bulletin(row("ConnectX GA", "ConnectX-7, ConnectX-12", "49.2000"))})
    assert site.fails and "'ConnectX-12' is no family" in site.unread and not known.unread


def test_notes_give_the_footnote_the_familys_score_and_the_condition(site):
    both = row("ConnectX GA", "ConnectX-6 Dx*, ConnectX-7", "49.2000", cves=(CVE, OTHER_CVE))
    notes = f"<b>* These products are only affected by {CVE}.</b> the CVSS score for ConnectX-7 as 7.5 High"
    known = site.take({"a.json": bulletin(both, notes=notes, description="A user with (VF) access")})
    said = {key: text for key, text in novelty.statements(known.bulletins).items() if "2099" in key[0]}
    assert {key: text.partition("; fixed")[0] for key, text in said.items()} == {
        (CVE, "connectx6dx"): "CVSS 8.8; needs a VF",
        (CVE, "connectx7"): "CVSS 7.5; needs a VF",
        (OTHER_CVE, "connectx7"): "CVSS 7.5; needs a VF",
    }


def test_a_branch_without_a_fix_leaves_older_fixed_branches_alone(site):
    waiting = row("ConnectX GA", "ConnectX-6 Dx", "Contact your NVIDIA manager", "All versions prior to 49.2000")
    known = site.take({"a.json": bulletin(waiting, LTS)})
    assert [bool(found(known, one)) for one in ("22.47.2999", "22.47.3000", "22.49.1999")] == [True, False, True]


@pytest.mark.parametrize(
    ("fix", "cleared", "left"), [("48.2000", "22.48.2000", "22.49.1999"), ("49.1000", "22.49.1000", "22.49.0999")]
)
def test_a_branch_waits_for_its_own_fix_whatever_a_site_adds_on_others(site, fix, cleared, left):
    waiting = row("ConnectX GA", "ConnectX-6 Dx", "Contact your NVIDIA manager", "All versions prior to 49.2000")
    site.take({"a.json": bulletin(waiting, LTS)})
    known = site.write("bulletins", {"advisory": CVE, "cvss": 8, "effect": "-", "fixes": {fix: "cx6dx"}, "source": "-"})
    assert [bool(found(known, one)) for one in ("22.47.3000", cleared, left)] == [False, False, True]


def test_other_products_are_told_and_not_imported(site):
    site.take({"a.json": bulletin(row("VIRTIO-Net GA", "BlueField-3", "25.10.6"), row("GPU driver", "Linux", "1.2"))})
    assert site.imported.others == [f"{CVE} (bulletin 9001): VIRTIO-Net GA"] and not site.update.texts
    assert not site.unread


def test_the_later_revision_counts_whichever_is_imported_last(site):
    first, second = bulletin(GA), bulletin(row("ConnectX GA", "ConnectX-6 Dx", "49.1000"), date="2099-02-01")
    for files in ({"a.json": second, "b.json": first}, {"a.json": first}):
        assert not found(site.take(files), "22.49.1000")
    assert "is kept" in site.imported.remarks[0]


@pytest.mark.parametrize(("as_of", "affected"), [("2020-01-01", False), ("2099-01-01", True)])
def test_of_two_files_on_one_cve_the_later_counts_and_other_branches_stay(site, as_of, affected):
    entry = {"advisory": "CVE-2025-23351", "cvss": 9, "effect": "-", "fixes": {"35.9000": "connectx5"}, "source": "-"}
    known = site.write("bulletins", entry, as_of=as_of)
    assert bool(found(known, "16.35.8002", "connectx5")) == affected
    for card in (("16.35.4554", "connectx5"), ("20.43.3608", "connectx6")):
        assert found(known, *card) == found(base.load(), *card) != []


def test_an_advisory_adds_to_the_built_in_ones(site):
    known = site.write("advisories", {"rule": "ours", "when": "system.kernel == '1'", "message": "-", "source": "-"})
    assert [one.rule for one in known.advisories] == [*(one.rule for one in base.load().advisories), "ours"]


def test_a_schema_in_quotes_is_the_same_schema(tmp_path):
    document = {"kind": "builds", "schema": "1", "as_of": "2099-01-01", "entries": [{}]}
    assert base.read_file(tmp_path / "own.yml", document).kind == "builds"


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\r\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_files_as_other_systems_save_them_give_the_same(site, encoding, line_end):
    text = json.dumps(bulletin(GA), indent=1)
    files = {"a.json": text, "m.yaml": operator_map("101d 39.10-1.2.3 22.49.1014"), "r.yaml": manifest(DRIVER, "9.1.0")}
    files["a.json.sha256"] = f"{repositories.sha256(text.encode())}\n"
    site.take(files)
    assert len(site.update.texts) == 3
    site.take({name: text.replace("\n", line_end).encode(encoding) for name, text in files.items()})
    assert not site.update.texts and not site.unread and site.imported.files_read == 3


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"a.json": json.dumps(bulletin(GA))[:-9]}, "is not JSON"),
        ({"a.json": "<html>Sign in</html>"}, "is not JSON"),
        ({"a.json": bulletin(GA), "a.json.sha256": "0" * 64}, "does not match a.json.sha256"),
        ({"a.json": {**bulletin(GA), "product_tree": []}}, "not CSAF"),
        ({"a.json": json.dumps(bulletin(GA)).replace("NVIDIA Product", "Other")}, "only NVIDIA's"),
        ({"CVE-2099-0001.json": {"cveMetadata": {}}}, "lacks the fixes"),
        ({"notes.yml": "a: 1"}, "holds no file"),
        ({"map.yml": operator_map("101d 39.10-1.2.3 22.49.1014").replace("  ", "\t")}, "not valid YAML"),
        ({"fw.mfa": archive()}, "which driver it came with"),
        ({"mlnx-fw-updater.rpm": "<html>"}, "Download it again"),
        (updater(archive()[:-1]), "wrong CRC"),
        (updater(archive("13.2000.2162")), "no adapter's firmware"),
        (updater(archive(), release="2607.0.100-1"), "not that of a driver"),
        (updater(), "no program named"),
    ],
)
def test_a_file_that_cannot_be_read_fails_the_import(site, files, reason):
    site.take(files)
    assert site.fails and reason in site.unread and not site.update.texts


@pytest.mark.parametrize("limit", ["MAX_PRODUCTS", "MAX_CELLS", "MAX_TEXT", "MAX_CELL_TEXT"])
def test_each_limit_of_a_bulletin_holds(site, monkeypatch, limit):
    monkeypatch.setattr(csaf, limit, 1)
    site.take({"a.json": bulletin(GA)})
    assert site.fails and "more than" in site.unread


def test_a_bulletins_number_cannot_lead_out_of_the_folder(site):
    site.take({"a.json": bulletin(GA, number="../../x")})
    assert [path.parent for path in site.update.texts] == [site.folder]


def test_maps_add_up_and_name_what_they_leave_out(site):
    rows = ("1013 39.10-1.2.3 14.32.1908", "1021 39.10-1.2.3 28.49.0422", "1027 39.10-1.2.3 99.49.1000", "nonsense")
    site.take({"map.yaml": operator_map(*rows, "101d 39.10-1.2.3 22.49.1000")})
    assert [one.place[-6:] for one in site.imported.unread] == ["'row1'", "'row2'", "'row3'"] and not site.fails
    known = site.take({"map.yaml": operator_map("101d 39.10-1.2.3 22.49.1014")})
    assert found(known, "22.49.1000", driver=DRIVER) == [("firmware-driver-mismatch", "error")]
    assert not found(known, "14.32.1908", "connectx4lx", DRIVER)


@pytest.mark.parametrize(
    ("driver", "doca", "reason"),
    [
        ("TBD", "9.1.0", "no driver's build"),
        (DRIVER, "9.10", "names no DOCA release"),
        ("25.10-3.1.8.0-0", "3.2.0", "known to hold"),
        ("24.10-1.1.4.0-0", "2.9.9", "the driver of DOCA 2.9.1"),
    ],
)
def test_a_manifest_that_is_unfinished_or_stale_is_left_out(site, driver, doca, reason):
    site.take({"r.yaml": manifest(driver, doca)})
    assert reason in site.unread and not site.update.texts


def test_a_manifest_narrows_a_line_only_where_the_line_does_not_tell_the_release(site):
    site.write("releases", {"doca": "9.1.0", "driver": "39.10", "source": "-"})
    known = site.take({"r.yaml": manifest(f"{DRIVER}-2", "9.1.0")})
    assert list(map(str, known.releases.in_doca("9.1.0"))) == ["39.10"]
    known = site.take({"r.yaml": manifest("39.10-2.0.0.0-0", "9.1.1")})
    assert list(map(str, known.releases.in_doca("9.1.0"))) == [DRIVER]


@pytest.mark.parametrize("psid", [PSID, "DEL_TEST0000001"])
def test_the_drivers_package_gives_a_first_hand_verdict_for_each_psid(site, psid):
    site.take({"map.yaml": operator_map("101d 39.10-1.2.3 22.49.1014")})
    known = site.take(updater(archive(psid=psid), archive("28.49.3000", "MT_TEST00000007")))
    assert found(known, "22.49.1014", driver=DRIVER, psid=psid) == [("firmware-driver-mismatch", "error")]
    assert not found(known, "22.49.3000", driver=DRIVER, psid=psid)
    assert not found(known, "22.49.1014", driver=DRIVER, psid="MT_TEST00000002")  # the map speaks for other boards
    assert not found(known, "22.49.1014", driver="39.10-2.0.0.0", psid=psid)


def test_an_archive_needs_its_driver_and_another_build_of_the_line_is_inferred(site):
    known = site.take({"fw.mfa": archive()}, driver=DRIVER)
    assert found(known, "22.49.1014", driver="39.10-2.0.0.0") == [("firmware-driver-mismatch", "warning")]
    assert found(known, "22.49.1014", driver="39.07-2.0.0.0") == [("driver-not-in-matrix", "unknown")]
    site.take(updater(archive()), driver="39.07-2.0.0.0")
    assert f"package of driver {DRIVER}" in site.unread
    with pytest.raises(BadValue, match="whole line"):
        site.take({}, driver="24.10")


def test_the_hosts_that_an_import_affects_are_told_apart(site):
    known = site.take({"a.json": bulletin(GA), **updater(archive())})
    fleet = {"new": ("22.49.1014", DRIVER), "inbox": ("22.49.2000", None), "fine": ("22.49.3000", None)}
    hosts = [replace(host(known, running, driver=driver), name=name) for name, (running, driver) in fleet.items()]
    assert impact.effects(hosts, site.before, known) == {
        "New: firmware-driver-mismatch (error) for firmware 22.49.1014, which wants 22.49.3000": ["new"],
        f"New: firmware-vulnerable {CVE} (error) for firmware 22.49.1014, which wants 22.49.2000": ["new"],
        "Gone: driver-not-in-matrix (unknown) for firmware 22.49.1014": ["new"],
        f"Once driver {DRIVER} is loaded: firmware 22.49.2000 is older than its 22.49.3000": ["inbox"],
    }


def test_maintainers_append_what_is_new_and_are_shown_what_differs(site, tmp_path, capsys):
    data, day = shutil.copytree(base.DATA, tmp_path / "data"), datetime.date(2099, 1, 9)
    imported = site.take({"a.json": bulletin(GA, LTS), "m.yml": operator_map("101d 39.10-1.2.3 22.49.1014")})
    for lines in (3, 0):
        assert refresh_knowledge.refresh(site.given, "https://example.org/a", data, day)
        assert capsys.readouterr().out.count("Added: ") == lines
    assert not novelty.news(Folder([data]).before, imported)
    site.take({"a.json": bulletin(GA, LTS, score=9.9)})
    assert not refresh_knowledge.refresh(site.given, "-", data, day) and "Differs: " in capsys.readouterr().out


def test_an_audit_imports_no_importer_and_no_reader_of_bundles():
    steps = judge.__name__.replace("engine.judge", "runtime.steps")
    code = f"import sys; sys.path[:] = {sys.path!r}; import {steps}; from tests.unit import builders as b; "
    code += "b.status(b.facts(b.adapter(), driver=b.driver('doca', '24.10-1.1.4.0'))); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    own = {word for name in loaded if ".plugin_utils." in name for word in name.split(".")}
    assert "bulletins" in own
    assert not [name for name in loaded if name.endswith((".makers", ".card_matrix", ".unjudged"))]
    assert own.isdisjoint(
        {"importers", "importing", "added_bulletins", "bundles", "mfa", "pldm", "packages", "streams"}
    )
