"""hca_firmware on simulated hosts: first the module alone, with images on the host, then through its action."""

import hashlib
import json
import signal

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.model.results import FirmwareResult
from tests.sim import Card, Fault, Fleet, Host, Pf
from tests.sim.images import bin_zip, firmware_image, image_identity, mfa2_archive
from tests.unit.shapes import ANSIBLES_KEYS, misfits

PSID, OEM = "TST_0000000005", "OEM_0000000005"
OLD, MIDDLE, NEW = "16.28.2006", "16.32.1010", "16.35.4030"
JOURNAL = "/var/lib/rdma-fabric/journal.jsonl"
FIRST, SECOND = "0000:3b:00.0", "0000:4b:00.0"


@pytest.fixture
def fleet(tmp_path, mstflint):
    """Whatever a test burns, no flag that removes a safety is passed, and nor is -y."""
    with Fleet(tmp_path / "fleet", variables={"fabric_cache_dir": str(tmp_path / "cache")}) as fleet:
        made, add = [], fleet.add
        fleet.add = lambda host: made.append(add(host)) or made[-1]
        yield fleet
        for node in made:
            calls = node.calls("mstflint") + node.calls("flint")
            assert {word for call in calls for word in call.arguments if word.startswith("-")} <= {
                "-d",
                "-i",
                "--version",
            }


def cx5(firmware=OLD, psid=PSID, **fields):
    return Card("connectx5", firmware, psid=psid, **fields)


def image(version=NEW, psid=PSID, layout="FS4", **fields):
    return firmware_image(layout, psid, version, **fields)


def order(node, device, content, **options):
    path = node.write(f"/root/{hashlib.sha256(content).hexdigest()}", content)
    return {"device": device, "image": path, "remote_src": True, **options}


def burn(node, *orders, check=False):
    """Run the module, and collect its outcomes as the action does."""
    result = node.module("hca_firmware", {"cards": list(orders)}, check=check)
    assert "cards" not in result or misfits(result, FirmwareResult, ANSIBLES_KEYS) == []
    if result.get("burns"):
        node.module("hca_firmware", {"cards": [], "collected": [one["entry"]["id"] for one in result["burns"]]})
    return result


def entries(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def stored(node):
    return [card.stored for card in node.cards]


def test_the_journal_holds_both_versions_before_and_after(fleet):
    node = fleet.add(Host("node", [cx5(stored=MIDDLE)]))
    (entry,) = burn(node, order(node, FIRST, image()))["journal"]
    assert (entry["before"], entry["after"]) == ({"running": OLD, "stored": MIDDLE}, {"running": OLD, "stored": NEW})
    assert entries(node.path(JOURNAL)) == [entry]


def test_each_layout_is_burnt_once_per_card_and_journalled_with_a_backup(fleet):
    cards = [
        Card("connectx3", "2.40.7000", psid="TST_3"),
        Card("connectx4lx", "14.28.2006", psid="TST_4"),
        cx5(address="0000:5b:00.0", socket_direct="0000:d8:00.0"),
        cx5(address="0000:6b:00.0"),
    ]
    node = fleet.add(Host("node", cards))
    orders = [
        order(node, "mlx4_0", image("2.42.5000", "TST_3", "FS2")),
        order(node, "ens2f1", image("14.32.1010", "TST_4", "FS3")),
        order(node, "5B:00.0", image()),
        order(node, "0000:d8:00.0", image()),
    ]
    before = node.digest()
    predicted = burn(node, *orders, check=True)
    assert node.digest() == before and node.changes() == []

    result = burn(node, *orders)
    assert not result["failed"], result["msg"]
    expected = [("2.42.5000", "reboot", True), ("14.32.1010", "reset", True), (NEW, "reset", True)]
    for outcome in (predicted, result):
        assert [(card["to"], card["activation"], card["changed"]) for card in outcome["cards"]] == expected
    assert stored(node) == ["2.42.5000", "14.32.1010", NEW, OLD] and len(node.burns) == 3
    assert not [call for call in node.calls() if "6b:00" in call.line]
    journal = sorted(entries(node.path(JOURNAL)), key=lambda entry: entry["device"])
    assert journal == result["journal"] and journal[2]["sha256"] == hashlib.sha256(image()).hexdigest()
    for entry, card in zip(journal, node.cards, strict=False):
        backup = node.path(entry["backup"]).read_bytes()
        assert image_identity(backup) == (card.psid, card.firmware) == (entry["psid"], entry["from"])
        assert hashlib.sha256(backup).hexdigest() == entry["backup_sha256"] and entry["serial_number"] == card.serial

    again = burn(node, *orders)
    assert not again["changed"] and not again["failed"] and len(node.burns) == 3


def test_refused_cards_are_not_burnt_and_hide_no_other(fleet):
    cx7 = Card("connectx7", "28.43.1014", psid=PSID, part_number="MCX713104AS-ADAT")
    cases = [
        (cx5(psid=OEM), image(), {}, "no override"),
        (cx5(psid=OEM), image(), {"psid": OEM, "version": NEW}, f"reads the image as {NEW} for PSID {PSID}"),
        (cx5(), image("22.35.4030"), {}, "another family"),
        (cx5(NEW), image(OLD), {}, "allow_downgrade"),
        (cx5(stored=NEW), image(MIDDLE), {}, "allow_downgrade"),
        (cx7, image("28.39.1002"), {"allow_downgrade": True}, "below 28.39.2048"),
        (Card("bluefield3", "32.37.1306", psid=PSID), image("32.39.1002"), {}, "BFB"),
        (cx5(recovery=True), image(), {}, "recovery"),
        (cx5(pfs=[Pf(holder="guest"), Pf(holder="guest")]), image(), {}, "passed through"),
        (cx5(), image(), {"checksum": "0" * 64}, "SHA-256"),
        (cx5(), image(corrupt_code=True), {}, "fails verification"),
        (cx5(), b"<html>", {}, "cannot be read"),
        (cx5(), image(), {}, "was burnt"),
    ]
    addresses = [f"0000:{0x10 + 8 * number:02x}:00.0" for number in range(len(cases))]
    node = fleet.add(Host("node", [case[0].but(address=at) for case, at in zip(cases, addresses, strict=True)]))
    result = burn(node, *(order(node, at, case[1], **case[2]) for case, at in zip(cases, addresses, strict=True)))
    for card, case in zip(result["cards"], cases, strict=True):
        assert case[3] in card["msg"] and card["failed"] != card["changed"] == (case is cases[-1]), card
    assert result["failed"] and result["changed"]
    assert [one.card for one in node.burns] == [entry["device"] for entry in result["journal"]] == addresses[-1:]


@pytest.mark.parametrize(
    ("host", "devices", "reason"),
    [
        (Host("vfs", [cx5(vfs=1)]), ["ens1f0v0", "3b:00.2"], "virtual function"),
        (Host("guest", [cx5(virtual=True)], guest=True), [FIRST], "virtual function"),
        (Host("guest", [cx5()], guest=True), [FIRST], "virtual machine"),
        (Host("names", [cx5()]), ["lid-3", "eno1", "--nofs", "../mlx5_0", "0000:99:00.0"], "not an NVIDIA"),
        (Host("locked", [cx5()], lockdown="integrity"), [FIRST], "give an MFA2"),
        (Host("dpu", [Card("bluefield2", psid=PSID, restricted=True)]), [FIRST], "zero-trust"),
    ],
)
def test_refused_hosts_and_names(fleet, host, devices, reason):
    node = fleet.add(host)
    result = burn(node, *(order(node, device, image(), psid=PSID, version=NEW) for device in devices))
    assert [card["failed"] and reason in card["msg"] for card in result["cards"]] == [True] * len(devices), result
    assert node.burns == [] and node.changes() == []


def test_two_versions_for_one_card_are_refused(fleet):
    node = fleet.add(Host("node", [cx5()]))
    assert (
        "Give it one image" in burn(node, order(node, "ens1f0", image()), order(node, "ens1f1", image(MIDDLE)))["msg"]
    )
    assert node.burns == []


def test_a_pending_image_is_replaced_and_the_backup_stays_the_running_one(fleet):
    node = fleet.add(Host("node", [cx5()], mft=True))
    [first] = burn(node, order(node, FIRST, image(MIDDLE)))["journal"]
    [second] = burn(node, order(node, FIRST, image()))["journal"]
    assert stored(node) == [NEW]
    assert (second["from"], second["replaced"], second["backup"]) == (OLD, MIDDLE, first["backup"])

    back = {"device": FIRST, "image": second["backup"], "checksum": second["backup_sha256"], "remote_src": True}
    [card] = burn(node, {**back, "allow_downgrade": True})["cards"]
    assert (card["changed"], card["failed"], card["activation"], stored(node)) == (True, False, "none", [OLD])


def test_downgrades_secure_cards_and_encrypted_images(fleet):
    cards = [cx5(NEW), Card("connectx7", "28.39.1002", psid=PSID, security="secure-fw", encrypted=True)]
    node = fleet.add(Host("node", cards))
    result = burn(
        node,
        order(node, FIRST, image(OLD), allow_downgrade=True),
        order(node, SECOND, image("28.43.1014", secure=True, encrypted=True)),
    )
    assert stored(node) == [OLD, "28.43.1014"], result["msg"]
    assert [(bool(one["backup"]), one["image_verified"]) for one in result["journal"]] == [(True, True), (False, False)]


def test_the_yes_to_a_downgrade_passes_over_the_question_about_the_rom(fleet):
    node = fleet.add(Host("node", [Card("connectx3", "2.42.5000", psid=PSID, separate_rom=True)]))
    result = burn(node, order(node, FIRST, image("2.40.7000", layout="FS2"), allow_downgrade=True))
    assert stored(node) == ["2.40.7000"] and node.burns[-1].flags == [], result["msg"]


def test_a_burn_that_asks_for_a_power_cycle_is_believed(fleet):
    node = fleet.add(Host("node", [cx5(fw_ctrl=False, firmware_needs_power_cycle=True)]))
    for changed in (True, False):
        [card] = burn(node, order(node, FIRST, image()))["cards"]
        assert (card["changed"], card["activation"]) == (changed, "power-cycle") and "Power-cycle" in card["msg"]
    assert node.module("hca_reset", {"devices": [FIRST]})["cards"][0]["needs"] == "power-cycle" and node.resets == []


def test_success_is_the_status_and_a_fresh_query(fleet):
    faults = [
        Fault("mstflint", "no-effect", match="burn " + FIRST),
        Fault("mstflint", "late-failure", match="burn " + SECOND),
    ]
    node = fleet.add(Host("node", [cx5(), cx5(), cx5(stored=MIDDLE, reactivation=False)], faults=faults))
    result = burn(node, *(order(node, card.address, image()) for card in node.cards))
    for card, reason in zip(result["cards"], ("reported success", "burn failed", "would not drop it"), strict=True):
        assert card["failed"] and reason in card["msg"], card
    assert stored(node) == [OLD, OLD, MIDDLE] and not node.path(JOURNAL).exists()


@pytest.mark.parametrize(("running", "version"), [(OLD, NEW), (NEW, OLD)])
def test_a_burn_that_is_not_failsafe_is_never_agreed_to(fleet, running, version):
    node = fleet.add(Host("node", [cx5(running, failsafe=False)]))
    result = burn(node, order(node, FIRST, image(version), allow_downgrade=True))
    assert result["failed"] and "without the failsafe" in result["msg"] and stored(node) == [running]


def play(*tasks, hosts="all"):
    return [{"hosts": hosts, "gather_facts": False, "tasks": list(tasks)}]


def task(**options):
    return {"rdma.fabric.hca_firmware": options, "register": "burnt"}


def expect(*conditions):
    return {"ansible.builtin.assert": {"that": list(conditions)}}


def modules_files(node):
    return [path for path in node.digest() if "rdma-fabric/burns/" in path or path.startswith("/lib/firmware/rdma")]


@pytest.mark.oldest
def test_images_from_the_controller(fleet, tmp_path):
    zipped, archive = tmp_path / "any-name.bin.zip", tmp_path / "bundle.mfa2"
    zipped.write_bytes(bin_zip(image()))
    archive.write_bytes(mfa2_archive([image(), image(psid=OEM)]))
    plain = fleet.add(Host("plain", [cx5(), cx5()], user="ops"))
    locked = fleet.add(Host("locked", [cx5(burn_seconds=0.5), cx5(psid=OEM, burn_seconds=0.5)], lockdown="integrity"))
    diskless = fleet.add(Host("diskless", [cx5(), cx5(NEW)], stateless=True))
    both = task(image="{{ image }}", cards=[{"device": FIRST}, {"device": SECOND}])
    fleet.variables.update(image=str(zipped), site=str(tmp_path), fabric_state_dir="{{ site }}/state")
    fleet.host_vars["locked"]["image"] = str(archive)
    tasks = [
        {**both, "check_mode": True},
        expect("burnt is changed", "burnt.journal == []", f"burnt.diff[0].after.stored == '{NEW}'"),
        {**task(device=FIRST, image="{{ image }}", checksum="0" * 64), "ignore_errors": True},
        expect("burnt is failed", "'SHA-256' in burnt.cards[0].msg"),
        both,
        expect("burnt is changed", f"burnt.cards[0]['from'] == '{OLD}'", f"burnt.journal[0].to == '{NEW}'"),
        both,
        expect("burnt is not changed", "burnt.journal == []"),
    ]
    result = fleet.play(play(*tasks), "-b", "--diff")
    assert result.status == 0, result.output
    for node, tools in ((plain, ["mstflint"] * 2), (locked, ["devlink"] * 2), (diskless, ["mstflint"])):
        assert stored(node) == [NEW, NEW] and [one.tool for one in node.burns] == tools
        assert modules_files(node) == []
    [entry] = entries(tmp_path / "state/diskless/journal.jsonl")
    assert image_identity((tmp_path / "state/diskless" / entry["backup"]).read_bytes()) == (PSID, OLD)
    assert not diskless.path("/var/lib/rdma-fabric").exists()
    assert [path.name for path in (tmp_path / "state").iterdir()] == ["diskless"]
    first, second = sorted(locked.burns, key=lambda one: one.started)
    assert first.ended <= second.started, "flashes through devlink take turns"


@pytest.mark.slow
def test_a_burn_outlives_its_run_and_is_picked_up_once(fleet, tmp_path):
    file = tmp_path / "new.bin"
    file.write_bytes(image())
    hung_up = [Fault("mstflint", "drop", match="burn", times=1)]
    nodes = [
        fleet.add(Host("dropped", [cx5(burn_seconds=1)], faults=hung_up)),
        fleet.add(Host("diskless", [cx5(burn_seconds=1)], faults=hung_up, stateless=True)),
        fleet.add(Host("interrupted", [cx5(burn_seconds=8)])),
    ]
    burning = task(device=FIRST, image=str(file), state_dir=str(tmp_path / "state"))
    run = fleet.start(play(burning))
    for node in nodes:
        node.wait_for(lambda host: host.burns, timeout=60)
    run.kill(signal.SIGINT)
    assert run.wait().status != 0
    assert "Another run" in nodes[2].module("hca_reset", {"device": FIRST, "force": True})["msg"]

    tasks = [burning, expect("burnt is changed", "'Picked up' in burnt.msg"), burning, expect("burnt is not changed")]
    result = fleet.play(play(*tasks))
    assert result.status == 0, result.output
    journals = [nodes[0].path(JOURNAL), tmp_path / "state/diskless/journal.jsonl", nodes[2].path(JOURNAL)]
    for node, journal in zip(nodes, journals, strict=True):
        assert [one.outcome for one in node.burns] == ["burnt"] and node.resets == []
        assert [(entry["to"], bool(entry["backup"])) for entry in entries(journal)] == [(NEW, True)]


@pytest.mark.parametrize(("on_flash", "journalled"), [(OLD, []), (NEW, [NEW])])
def test_the_flash_tells_what_a_dead_worker_did(fleet, on_flash, journalled):
    node = fleet.add(Host("node", [cx5()]))
    node.module("hca_firmware", order(node, FIRST, image()))
    [path] = node.path("/var/lib/rdma-fabric/burns").glob("*/record.json")
    path.write_text(json.dumps({**json.loads(path.read_text()), "outcome": {}}))
    if not journalled:
        node.path(JOURNAL).unlink()
    with node.edit() as host:
        host.cards[0].stored = on_flash
    result = burn(node)
    assert (result["changed"], result["failed"]) == (bool(journalled), not journalled)
    assert [entry["to"] for entry in entries(node.path(JOURNAL))] == journalled
    assert burn(node)["cards"] == []
