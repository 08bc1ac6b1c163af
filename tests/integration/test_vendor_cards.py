"""The modules on simulated Broadcom and Intel cards."""

import hashlib
import json

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils import gather
from ansible_collections.rdma.fabric.plugins.module_utils.base.recording import Replay
from ansible_collections.rdma.fabric.plugins.module_utils.model.facts import Facts
from ansible_collections.rdma.fabric.plugins.module_utils.model.journal_entries import JournalEntry
from tests.integration.test_hca_firmware import JOURNAL, burn, entries, order
from tests.sim import Card, Fault, Fleet, Host, PciDevice, Pf
from tests.sim.vendor_images import broadcom_package, pldm_package
from tests.unit.shapes import misfits

FIRST, SECOND, THIRD = "0000:3b:00.0", "0000:4b:00.0", "0000:5b:00.0"
ALL = ["nvidia", "broadcom", "intel"]
BOARDS = {"broadcom": "BCM957508-P2100G", "intel-e810": "K91258-000"}
VERSIONS = {"broadcom": ("216.1.216.0", "218.1.220.0"), "intel-e810": ("3.10", "4.60")}
slow = pytest.mark.slow


@pytest.fixture
def add(tmp_path):
    """Whatever a test does, no overwrite mask is given, and no tool of NVIDIA's is aimed at another vendor's card."""
    with Fleet(tmp_path) as fleet:
        made = []
        yield lambda *cards, **fields: made.append(fleet.add(Host("node", list(cards), **fields))) or made[-1]
        for node in made:
            slots = [card.address[:-1] for card in node.cards if card.family in BOARDS]
            calls = [f"{call.tool} {' '.join(call.arguments)}" for call in node.calls()]
            assert [call for call in calls if "overwrite" in call] == []
            assert [call for call in calls if call.startswith("mst") and any(slot in call for slot in slots)] == []


def facts(node, topics=(), **options):
    return node.module("hca_facts", {"gather": list(topics), **options})["ansible_facts"]["hca"]


def package(node, family, version, content=None, **options):
    content = content or (broadcom_package if family == "broadcom" else pldm_package)(version)
    given = {"board_id": BOARDS[family], "version": version, "checksum": hashlib.sha256(content).hexdigest()}
    return order(node, FIRST, content, **given | options)


def reset(node, **options):
    return node.module("hca_reset", {"devices": [FIRST], "timeout": 0.1, **options})["cards"][0]


def mixed(add):
    cards = Card("broadcom", "216.1.216.0", stored="218.1.220.0", vfs=1), Card(), Card("intel-e810", "3.10")
    return add(*(card.but(address=at) for card, at in zip(cards, (FIRST, SECOND, THIRD), strict=True)), ethtool=True)


@pytest.mark.oldest
def test_a_card_is_an_adapter_only_when_its_vendor_is_named(add):
    node = mixed(add)
    plain = facts(node)
    assert [card["vendor"] for card in plain["adapters"]] == ["nvidia"]
    assert {device["vendor"] for device in plain["other_devices"]} == {"broadcom", "intel"}

    found = facts(node, gather.TOPICS, vendors=ALL)
    assert misfits(found, Facts) == [] and found["other_devices"] == found["other_nics"] == []
    assert [(card["family"], card["board_id"], card["psid"]) for card in found["adapters"][::2]] == [
        ("bcm5750x", BOARDS["broadcom"], None),
        ("e810", BOARDS["intel-e810"], None),
    ]
    broadcom, _nvidia, intel = found["adapters"]
    assert broadcom["firmware"] == {"running": "216.1.216.0", "stored": "218.1.220.0"}
    assert intel["firmware"] == {"running": "3.10", "stored": "3.10"} and intel["subsystem_vendor_id"] == "8086"
    assert intel["components"]["fw.mgmt"] == {"running": "6.1.5", "stored": None}
    assert (len(broadcom["pfs"]), len(broadcom["vfs"]), broadcom["ports"][0]["state"]) == (2, 1, "active")
    assert {link["tool"] for link in found["links"] if link["function"] in intel["functions"]} == {"ethtool"}
    assert list(found["usage"]["cards"]) == [FIRST, SECOND, THIRD]
    assert [gap for gap in found["gaps"] if gap["source"].startswith("devlink")] == []


@slow
def test_one_snapshot_serves_any_choice_of_vendors(add):
    node = mixed(add)
    snapshot = node.module("hca_facts", {"record": True})["snapshot"]
    topics = ["link", "sriov", "reporters", "usage", "pcie"]
    for vendors in (ALL, ["nvidia"], ["intel"], ["nvidia", "broadcom"]):
        live = facts(node, topics, vendors=vendors)
        replayed = json.loads(json.dumps(gather.gather(Replay(snapshot), gather.Request(topics, vendors=vendors))))
        assert {card["vendor"] for card in live["adapters"]} == set(vendors)
        assert replayed | {"clock": None} == live | {"clock": None}


def test_only_rdma_models_count_and_they_do_without_a_driver(add):
    onboard = [
        PciDevice("0000:01:00.0", 0x8086, 0x1521, 0x020000, None),
        PciDevice("0000:02:00.0", 0x14E4, 0x165F, 0x020000, None),
    ]
    cards = Card("broadcom", driver=None), Card("intel-e810", driver="vfio-pci")
    found = facts(add(*cards, pci=onboard), vendors=ALL)
    assert [(len(card["pfs"]), card["passed_through"]) for card in found["adapters"]] == [(2, False), (2, True)]
    assert found["adapters"][0]["firmware"] == {"running": None, "stored": None}
    assert [gap["device"] for gap in found["gaps"] if "bnxt_en is not bound" in gap["detail"]] == [FIRST]


@slow
def test_an_excluded_card_is_asked_nothing_and_a_shared_one_through_the_hosts_function(add):
    node = add(Card("broadcom"), Card("intel-e810", pfs=[Pf(driver="vfio-pci"), Pf()]))
    found = facts(node, ["sriov"], vendors=ALL, exclude=[{"family": "bcm5750x"}])
    assert (len(found["excluded"]), found["other_devices"], found["other_nics"]) == (2, [], [])
    assert [call.arguments[-1] for call in node.calls("devlink") if "info" in call.arguments] == ["pci/0000:4b:00.1"]


@pytest.mark.oldest
@pytest.mark.parametrize("family", ["intel-e810", pytest.param("broadcom", marks=slow)])
def test_a_card_is_flashed_once_and_reset_once(add, family):
    old, new = VERSIONS[family]
    node = add(Card(family, old))
    flash = package(node, family, new)
    result = burn(node, flash)
    assert (result["changed"], result["failed"], result["cards"][0]["activation"]) == (True, False, "reset")
    assert not burn(node, flash)["changed"] and len(node.burns) == 1
    assert (reset(node)["running"], reset(node)["outcome"]) == (new, "not-needed")
    journal = entries(node.path(JOURNAL))
    assert misfits(journal, list[JournalEntry]) == []
    assert [(one["action"], one["from"], one["to"], one["board_id"]) for one in journal] == [
        (action, old, new, BOARDS[family]) for action in ("firmware", "reset")
    ]
    assert not list(node.path("/lib/firmware").glob("rdma-fabric-*"))


@pytest.mark.parametrize(
    ("needs", "words"), [("power-cycle", "power cycling"), pytest.param("reboot", "rebooting", marks=slow)]
)
def test_a_later_run_heeds_what_the_flash_said(add, needs, words):
    node = add(Card("intel-e810", "3.10", activation=needs))
    flash = package(node, "intel-e810", "4.60")
    assert words in burn(node, flash)["journal"][0]["activation_said"]
    assert burn(node, flash)["cards"][0]["activation"] == needs
    left = reset(node)
    assert (left["outcome"], left["needs"]) == ("left-pending", needs)
    assert not any("reload" in call.arguments for call in node.calls("devlink"))


@slow
def test_a_card_that_declines_its_reset_needs_a_reboot(add):
    node = add(Card("broadcom", "216.1.216.0", stored="218.1.220.0", activation="reboot"))
    left = reset(node)
    assert (left["outcome"], left["needs"], left["changed"]) == ("left-pending", "reboot", False)
    assert [(entry["action"], entry["failed"]) for entry in entries(node.path(JOURNAL))] == [("reset", True)]


@slow
def test_another_image_of_the_same_version_is_told_by_its_bundle(add):
    node = add(Card("intel-e810", "4.60", bundle_id=0x80000001, stored_bundle_id=0x80000001))
    flash = package(node, "intel-e810", "4.6", pldm_package("4.60", bundle_id=0x80000002))
    assert not burn(node, flash)["changed"]
    (entry,) = burn(node, flash | {"bundle_id": "0x80000002"})["journal"]
    assert (entry["replaced_bundle_id"], entry["bundle_id"], entry["activation"]) == (
        "0x80000001",
        "0x80000002",
        "reset",
    )
    assert (reset(node)["outcome"], reset(node)["outcome"]) == ("activated", "not-needed")


@slow
def test_flashing_the_running_version_drops_a_pending_one(add):
    node = add(Card("intel-e810", "3.10", stored="4.60", oldest_firmware="4.00"))
    result = burn(node, package(node, "intel-e810", "3.10", allow_downgrade=True))
    assert (result["failed"], result["cards"][0]["activation"], node.cards[0].stored) == (False, "none", "3.10")


@pytest.mark.parametrize("family", ["broadcom", pytest.param("intel-e810", marks=slow)])
def test_a_refused_downgrade_is_journalled_and_not_tried_again(add, family):
    old, new = VERSIONS[family]
    node = add(Card(family, new, oldest_firmware=new))
    flash = package(node, family, old, allow_downgrade=True)
    first = burn(node, flash)
    assert first["failed"] and not first["changed"] and "forbids going back" in first["msg"]
    assert [(one["action"], one["to"]) for one in first["journal"]] == [("downgrade-refused", old)]
    assert entries(node.path(JOURNAL)) == first["journal"]
    assert f"it refused {old}" in burn(node, flash)["msg"]
    assert sum("flash" in call.arguments for call in node.calls("devlink")) == 1


@slow
def test_an_image_that_may_not_be_the_cards_is_never_sent(add):
    node = add(Card("broadcom", "216.1.216.0", vfs=1))
    flash = package(node, "broadcom", "218.1.220.0")
    for options, said in [
        ({"board_id": "BCM957414"}, "is for board BCM957414"),
        ({"board_id": None}, "Give its board_id"),
        ({"checksum": None}, "Give checksum"),
        ({"checksum": "0" * 64}, "Get a fresh copy"),
        ({"version": None}, "Give version"),
        ({"format": "bin"}, "takes a .pkg package"),
        ({"bundle_id": "0x80000001"}, "tells no bundle ID"),
    ]:
        result = burn(node, flash | options)
        assert result["failed"] and said in result["msg"]
    assert not any("flash" in call.arguments for call in node.calls("devlink"))


@slow
@pytest.mark.parametrize(
    ("content", "faults", "said"),
    [
        (broadcom_package("218.1.220.0", board_id="BCM957414"), [], "is for another board"),
        (broadcom_package("218.1.220.0", signed=False), [], "signature"),
        (broadcom_package("217.0.1.0"), [], "holds 217.0.1.0 and not 218.1.220.0"),
        (None, [Fault("devlink", "no-effect", match="flash")], "holds 216.1.216.0 and not 218.1.220.0"),
    ],
    ids=["another board", "unsigned", "another version", "no effect"],
)
def test_a_flash_that_does_not_store_the_version_fails_with_the_reason(add, content, faults, said):
    node = add(Card("broadcom", "216.1.216.0"), faults=faults)
    result = burn(node, package(node, "broadcom", "218.1.220.0", content))
    assert result["failed"] and said in result["msg"]


@slow
def test_a_reset_that_loads_nothing_fails(add):
    card = Card("intel-e810", "4.60", bundle_id=0x80000001, stored="4.60", stored_bundle_id=0x80000002)
    failed = reset(add(card, faults=[Fault("devlink", "no-effect", match="reload")]))
    assert failed["failed"] and "not 0x80000002" in failed["msg"]


@slow
def test_what_the_flash_said_outlives_a_worker_that_died(add):
    node = add(Card("intel-e810", "3.10", activation="power-cycle"))
    (ended,) = node.module("hca_firmware", {"cards": [package(node, "intel-e810", "4.60")]})["burns"]
    begun = ended["entry"] | {"activation": "reset", "power_cycle_asked": False}
    record = f"/var/lib/rdma-fabric/burns/{begun['id']}/record.json"
    node.write(record, json.dumps({"schema": 1, "entry": begun, "outcome": {}}))
    node.path(JOURNAL).unlink()
    assert "worker died" in burn(node)["msg"] and reset(node)["needs"] == "power-cycle"


@slow
def test_a_guest_has_its_cards_read_and_not_changed(add):
    node = add(Card("broadcom", "216.1.216.0"), guest=True)
    assert [card["functions"] for card in facts(node, vendors=ALL)["adapters"]] == [[FIRST, "0000:3b:00.1"]]
    assert "virtual machine" in burn(node, package(node, "broadcom", "218.1.220.0"))["msg"]


def test_firmware_settings_are_refused(add):
    result = add(Card("broadcom")).module("hca_config", {"device": FIRST, "settings": {"SRIOV_EN": True}})
    assert result["failed"] and "is a card of Broadcom, and this module changes only those of NVIDIA" in result["msg"]


def test_two_cards_of_a_host_are_flashed_in_turn(add):
    node = add(*(Card("broadcom", "216.1.216.0", address=at, burn_seconds=0.5) for at in (FIRST, SECOND)))
    wanted = package(node, "broadcom", "218.1.220.0")
    assert not burn(node, wanted, wanted | {"device": SECOND})["failed"]
    first, second = sorted(node.burns, key=lambda one: one.started)
    assert first.ended <= second.started


@slow
def test_an_image_whose_manifest_has_the_wrong_version_is_flashed_only_once(add):
    node = add(Card("broadcom", "216.1.216.0"))
    wrong = package(node, "broadcom", "218.1.220.0", broadcom_package("217.0.1.0"))
    for result in (burn(node, wrong), burn(node, wrong), burn(node, wrong, check=True)):
        assert result["failed"] and "217.0.1.0" in result["msg"] and "Correct its manifest" in result["msg"]
    assert len(node.burns) == 1
    assert not burn(node, package(node, "broadcom", "218.1.220.0"))["failed"]


@slow
def test_a_reset_fails_if_the_card_only_names_the_package_as_running(add):
    node = add(Card("broadcom", "218.1.220.0"))
    info = json.loads(node.run("devlink", "-j", "dev", "info", f"pci/{FIRST}").stdout)
    info["info"][f"pci/{FIRST}"]["versions"]["running"]["fw.mgmt"] = "216.1.192.0"
    node.inject(Fault("devlink", "say", match="dev info", message=json.dumps(info), status=0))
    failed = reset(node)
    assert failed["failed"] and "still runs its old fw.mgmt" in failed["msg"] and len(node.resets) == 1


@slow
def test_a_card_that_is_named_by_both_functions_is_flashed_once(add):
    node = add(Card("intel-e810", "3.10"))
    wanted = package(node, "intel-e810", "4.60")
    result = burn(node, wanted, wanted | {"device": "0000:3b:00.1"})
    assert not result["failed"] and len(result["cards"]) == len(node.burns) == 1
