"""Broadcom and Intel cards through the playbooks and the module, and a rack with every kind of card."""

import hashlib

import pytest

from tests.integration.clusters import NEW, burnt, journal, outcomes, outdated, reason, running
from tests.integration.vendor_racks import PINS, VERSIONS, add_images, outdated_card, vendor_cluster
from tests.services.bmcs import Ipmi
from tests.sim import Card, Host
from tests.sim.images import firmware_image
from tests.sim.schedulers import Slurm

COMPLIANCE, ROLLBACK = "playbooks/compliance.yml", "playbooks/rollback.yml"
(OLD_PKG, NEW_PKG), (OLD_NVM, NEW_NVM) = VERSIONS.values()
DPU_PSID, DPU_NEW = "TST_00000000B3", "32.47.2682"


@pytest.mark.slow
@pytest.mark.longest
def test_one_run_takes_a_mixed_rack_to_compliant_and_a_second_changes_nothing(tmp_path):
    cards = {
        "connectx": outdated(),
        "bluefield": Card("bluefield3", "32.43.2566", psid=DPU_PSID),
        "broadcom": outdated_card("broadcom"),
        "intel": outdated_card("intel-e810", activation="power-cycle"),
    }
    slurm = Slurm(tmp_path / "slurm", list(cards))
    policy = {
        "fabric_firmware": [{"version": "auto"}, {"family": "bluefield3", "version": DPU_NEW}, *PINS],
        "fabric_reboot_consent": ["dpu"],
        "fabric_scheduler": "slurm",
        "fabric_scheduler_command": slurm.command,
    }
    hosts = [Host(name, [card], processes=["slurmd"]) for name, card in cards.items()]
    with vendor_cluster(tmp_path, *hosts, **policy) as fleet, Ipmi(fleet["intel"]) as bmc:
        (tmp_path / "images/bluefield3.bin").write_bytes(firmware_image("FS4", DPU_PSID, DPU_NEW))
        fleet.host_vars["intel"]["fabric_power"] = bmc.variable
        result = fleet.play(COMPLIANCE, timeout=1800)
        assert result.status == 0 and not result.report["skipped_images"], result.output
        assert {entry["status"] for entry in result.report["hosts"].values()} == {"compliant"}
        wanted = [[NEW], [DPU_NEW], [NEW_PKG], [NEW_NVM]]
        assert [running(host) for host in fleet] == [burnt(host) for host in fleet] == wanted
        assert [(len(host.resets), host.boots) for host in fleet] == [(1, 0), (1, 0), (1, 0), (0, 1)]
        assert bmc.switched == ["on"] and fleet["bluefield"].cards[0].arm == "running"
        assert not any(burn.flags for name in ("broadcom", "intel") for burn in fleet[name].burns)
        steps = result.report["hosts"]["intel"]["changes"]
        assert [step["activation"] for step in steps[:2]] == ["power-cycle"] * 2
        states = {name: [change["state"] for change in slurm.changes(name)] for name in cards}
        assert states == {name: ["DRAIN", "RESUME"] for name in cards}

        journals = [journal(host) for host in fleet]
        for host in fleet:
            host.clear_calls()
        again = fleet.play(COMPLIANCE, timeout=1800)
        assert again.status == 0 and again.report["waves"] == [], again.output
        assert {entry["status"] for entry in again.report["hosts"].values()} == {"compliant"}
        assert not any(host.changes() for host in fleet) and [journal(host) for host in fleet] == journals
        assert bmc.switched == ["on"] and all(len(slurm.changes(name)) == 2 for name in cards)


@pytest.mark.slow
def test_a_rollback_takes_the_old_image_and_stops_at_a_card_that_forbids_it(tmp_path):
    hosts = [
        Host("free", [outdated_card("intel-e810")]),
        Host("bound", [outdated_card("broadcom", activation="reboot", oldest_firmware=NEW_PKG)], stateless=True),
    ]
    with vendor_cluster(tmp_path, *hosts, fabric_serial=[2]) as fleet:
        result = fleet.play(COMPLIANCE, timeout=1800)
        assert result.status == 0 and [host.boots for host in fleet] == [0, 1], result.output
        add_images(tmp_path / "images", 0)
        result = fleet.play(ROLLBACK, timeout=1800)
        assert outcomes(result) == {"free": "done", "bound": "failed"}, result.output
        assert "Anti-rollback" in reason(result, "bound")
        assert [running(host) for host in fleet] == [[OLD_NVM], [NEW_PKG]]
        result = fleet.play(ROLLBACK, timeout=1800)
        (step,) = result.report["hosts"]["bound"]["plan"]
        assert result.status and f"forbids going back to {OLD_PKG}" in step["blocked"]
        assert len(fleet["bound"].burns) == 2


def test_the_module_matches_an_image_on_the_controller_to_the_card(tmp_path):
    cards = [outdated_card("broadcom"), outdated_card("intel-e810"), outdated()]
    with vendor_cluster(tmp_path, Host("node", cards)) as fleet:
        node, images = fleet["node"], tmp_path / "images"
        broadcom, intel, nvidia = (card.address for card in node.cards)
        nvm, bare = str(images / f"e810-{NEW_NVM}.bin"), tmp_path / "bare.pkg"
        bare.write_bytes((images / f"thor-{NEW_PKG}.pkg").read_bytes())

        def described(path, board_id):
            checksum = hashlib.sha256(path.read_bytes()).hexdigest()
            return {"image": str(path), "board_id": board_id, "version": NEW_PKG, "checksum": checksum}

        refused = {
            "does not tell which board": {"device": broadcom, "image": str(bare)},
            "NVIDIA firmware": {"device": broadcom, **described(images / "connectx5.bin", "BCM957508-P2100G")},
            "8086:1592": {"device": broadcom, "image": nvm},
            "": {"device": nvidia, **described(bare, node.cards[2].psid)},
        }
        tasks = [
            {
                "rdma.fabric.hca_firmware": task,
                "register": "got",
                "failed_when": f"not (got.failed and {words!r} in got.msg)",
            }
            for words, task in refused.items()
        ]
        both = [{"device": intel, "image": nvm}, {"device": broadcom, **described(bare, "BCM957508-P2100G")}]
        tasks.append({"rdma.fabric.hca_firmware": {"cards": both}})
        result = fleet.play([{"hosts": "all", "gather_facts": False, "tasks": tasks}], timeout=900)
        assert result.status == 0, result.output
        assert sorted(burn.image_version for burn in node.burns) == [NEW_PKG, NEW_NVM]
