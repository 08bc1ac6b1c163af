"""A site with no network, from the files that it carried in to a finished rollout."""

import json

import pytest

from tests.integration.clusters import outcomes, running
from tests.sim import Card, Driver, Fleet, Host, bundles, feeds, repositories
from tests.sim.images import firmware_image

KNOWLEDGE = "playbooks/knowledge.yml"
DRIVER, OLD, NEW = "39.10-1.2.3.0", "22.49.1014", "22.49.3000"
BOARDS = {"stock": "MT_TEST00000006", "oem": "DEL_TEST0000006"}


def findings(result, name):
    return {one["advisory"] or one["rule"]: one for one in result.report["hosts"][name]["findings"]}


@pytest.mark.slow
def test_a_new_drivers_package_and_the_bulletins_lead_to_a_finished_rollout(tmp_path):
    carried = tmp_path / "carried-in"
    (carried / "product-security/2099/9001").mkdir(parents=True)
    bulletin = feeds.bulletin(feeds.row("ConnectX GA", "ConnectX-6 DX", "49.2000"))
    (carried / "product-security/2099/9001/9001.json").write_text(json.dumps(bulletin))
    archive = bundles.mfa_archive([firmware_image("FS4", psid, NEW) for psid in BOARDS.values()])
    package = repositories.deb(bundles.updater_package(DRIVER, archive))
    (carried / f"mlnx-fw-updater_{DRIVER}_amd64.deb").write_bytes(package)
    with repositories.publisher() as publisher:
        mirror = publisher.publish(
            "apt", tmp_path / "doca", repositories.vendor_packages("apt", "doca", DRIVER).values()
        )
    repository = {"url": f"file://{mirror}", "key": publisher.key}
    policy = {  # no firmware version is in it
        "fabric_import": str(carried),
        "fabric_knowledge": str(tmp_path / "knowledge"),
        "fabric_firmware_images": str(carried),
        "fabric_firmware": {"version": "auto"},
        "fabric_activate": "auto",
        "fabric_cache_dir": str(tmp_path / "cache"),
        "fabric_settle_time": 0,
    }
    driver = Driver("doca", DRIVER)
    card = Card("connectx6dx", "22.49.2000", psid=BOARDS["stock"])  # only the new driver finds fault with it
    bare = Host("bare", [card], package_manager="apt", binds=[str(mirror)])
    hosts = [Host(name, [Card("connectx6dx", OLD, psid=psid)], driver=driver) for name, psid in BOARDS.items()]
    with Fleet(tmp_path / "fleet", *hosts, bare, variables=policy) as fleet:
        before = fleet.play("playbooks/audit.yml", extra_vars={"fabric_knowledge": []})
        assert before.report["totals"]["unknown"] == 2, before.output

        for host in fleet:
            host.clear_calls()
        imported = fleet.play(KNOWLEDGE)
        assert imported.status == 0 and not any(host.calls() for host in fleet), imported.output
        assert f"Driver {DRIVER}, by the driver's own firmware package: {NEW} (2 PSIDs)." in imported.output
        assert f"{feeds.CVE} (error) for firmware {OLD}, which wants 22.49.2000: oem, stock" in imported.output

        audited = fleet.play("playbooks/audit.yml")
        for name in BOARDS:
            mismatch = findings(audited, name)["firmware-driver-mismatch"]
            assert (mismatch["severity"], mismatch["expected"]) == ("error", NEW)
            assert mismatch["source"].startswith("mlnx-fw-updater") and feeds.CVE in findings(audited, name)

        wanted = {"fabric_driver": {"stack": "doca", "version": DRIVER, "repository": repository}}
        rolled_out = fleet.play("playbooks/compliance.yml", extra_vars=wanted, timeout=900)
        assert rolled_out.status == 0 and rolled_out.report["totals"]["compliant"] == 3, rolled_out.output
        assert outcomes(rolled_out) == dict.fromkeys((*BOARDS, "bare"), "done")
        assert all(running(host) == [NEW] for host in fleet)
        assert (fleet["bare"].state.driver.version, fleet["bare"].state.boots) == ("39.10-1.2.3", 1)


def test_an_unread_row_fails_the_import_and_check_mode_writes_nothing(tmp_path):
    bulletin = feeds.bulletin(feeds.row("ConnectX GA", "ConnectX-7", "{{ soon }}"))
    (tmp_path / "9001.json").write_text(json.dumps(bulletin))
    with Fleet(tmp_path / "fleet") as fleet:
        result = fleet.play(KNOWLEDGE, "--check", extra_vars={"fabric_import": str(tmp_path / "9001.json")})
        assert result.status == 2 and "'{{ soon }}' is not a firmware version" in result.output, result.output
        assert "would write 1 file" in result.output and not (fleet.path / "fabric-knowledge").exists()


def test_an_import_that_cannot_begin_ends_with_the_reason(tmp_path):
    with Fleet(tmp_path / "fleet") as fleet:
        result = fleet.play(KNOWLEDGE)
        assert result.status == 2, result.output
        assert "the import stopped, because of this:\n  fabric_import: it is not set." in result.output
