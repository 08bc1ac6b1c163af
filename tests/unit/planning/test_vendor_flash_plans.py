"""Plans for Broadcom's and Intel's cards."""

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import canaries, reviewed, stored, verification
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.catalogue import Catalogue, Skipped
from ansible_collections.rdma.fabric.plugins.plugin_utils.model import history, vendors
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.resource import Activation
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import downloads
from ansible_collections.rdma.fabric.plugins.plugin_utils.resources.firmware import predict
from tests.unit import builders
from tests.unit.builders import other_adapter, vendor_image

POLICY = {"fabric_vendors": ["nvidia", "broadcom", "intel"], "fabric_activate": "auto"}
PINS = [{"vendor": "broadcom", "version": "236.1.155.0"}, {"vendor": "intel", "version": "4.60"}]
PKG, NVM = vendor_image("broadcom", "236.1.155.0"), vendor_image("intel", "4.60")


def plan_of(card, *images, firmware=PINS, journal=(), skipped=(), **scope):
    host = builders.case(builders.facts(card, journal=list(journal)), fabric_firmware=firmware, **POLICY)
    return builders.plan_of(host, Catalogue(others=images, skipped=skipped), **scope)


def burn_of(*arguments, **options):
    (burn,) = plan_of(*arguments, **options).burns()
    return burn


def flashed(card, old, new, **fields):
    own = {key: card[key] for key in ("device", "vendor", "board_id", "psid", "serial_number")}
    stamp = {"action": "firmware", "time": "2026-11-30T12:00:00Z", "boot_id": "boot-1", "backup": None}
    return {**stamp, **own, "from": old, "to": new, **fields}


@pytest.mark.parametrize(("vendor", "image"), [("broadcom", PKG), ("intel", NVM)])
def test_a_card_gets_its_own_vendors_image(vendor, image):
    card = other_adapter(vendor)
    plan = plan_of(card, PKG, NVM)
    flash, reset = plan.steps()
    assert (flash["to"], flash["sha256"], flash["blocked"]) == (image.version, image.sha256, None)
    assert (flash["psid"], flash["vendor"], flash["board_id"]) == (None, vendor, card["board_id"])
    assert (reset["activation"], reset["activates"], reset.get("also_loads")) == ("reset", [flash["digest"]], None)
    assert plan.burns()[0].module_args["format"] == image.format


@pytest.mark.parametrize(
    ("ids", "boards", "fits"),
    [
        (["8086:1593:*:*", "8086:1592:8086:0002"], [], True),
        (["8086:*:*:*"], ["k91258-000"], True),
        (["8086:1592:8086:0003"], [], False),
        (["8086:1592:1028:*"], [], False),
        (["8086:1593:*:*"], ["K91258-000"], False),
        (["8086:1592:*:*"], ["K91258-001"], False),
    ],
)
def test_both_the_records_and_a_manifests_board_must_fit(ids, boards, fits):
    burn = burn_of(other_adapter("intel"), vendor_image("intel", "4.60", pci_ids=tuple(ids), board_ids=tuple(boards)))
    assert bool(burn.module_args) == fits
    assert not burn.blocked if fits else f"the PCI IDs {ids[0]}" in burn.blocked


def test_a_manifest_sends_no_image_to_another_vendors_card():
    nvidia, intel = builders.adapter(running="22.39.8002"), other_adapter("intel")
    posing = [vendor_image("broadcom", one, board_ids=(builders.PSID, "K91258-000")) for one in ("22.47.2682", "4.60")]
    assert "No image of 22.47.2682" in burn_of(nvidia, *posing, firmware=[{"version": "22.47.2682"}]).blocked
    assert "No image of 4.60" in burn_of(intel, *posing).blocked


def test_two_images_that_fit_are_named_and_neither_is_used():
    rival = vendor_image("intel", "4.60", sha256="other", origin="rival.bin")
    burn = burn_of(other_adapter("intel"), NVM, rival)
    assert f"{NVM.origin} and rival.bin" in burn.blocked and not burn.module_args
    assert not burn_of(other_adapter("intel"), NVM, vendor_image("intel", "4.60", origin="copy.bin")).blocked
    named = vendor_image("intel", "4.60", sha256="named", board_ids=("K91258-000",))
    assert burn_of(other_adapter("intel"), NVM, rival, named).details["sha256"] == "named"


def test_a_lacking_image_is_explained_and_listed_for_download():
    card, dell = other_adapter(), other_adapter(subsystem_vendor_id="1028")
    assert "needs a manifest" in burn_of(card).blocked
    bad = Skipped("a.pkg", "Its SHA-256 differs.", PKG.version, PKG.board_ids)
    assert "a.pkg was passed over. Its SHA-256 differs." in burn_of(card, skipped=(bad,)).blocked
    hosts = {"a": card, "b": card, "c": dell}
    wanted = downloads.of({name: {"plan": plan_of(one).steps(), "facts": None} for name, one in hosts.items()})
    assert [(one["maker"], one["hosts"]) for one in wanted] == [("the server's maker", ["c"]), ("Broadcom", ["a", "b"])]
    assert downloads.title(wanted[1]) == "Board BCM957508-P2100G, version 236.1.155.0"


@pytest.mark.parametrize(
    ("vendor", "minimum", "versions", "chosen"),
    [
        ("broadcom", "231.1.0.0", ["231.1.162.1", "231.1.9.0", "236.1.155.0", "36.11.73.0"], "231.1.162.1"),
        ("intel", "4.40", ["4.10", "4.91", "4.60"], "4.60"),
    ],
)
def test_a_minimum_takes_the_smallest_move(vendor, minimum, versions, chosen):
    images = [vendor_image(vendor, one) for one in versions]
    assert burn_of(other_adapter(vendor), *images, firmware=[{"vendor": vendor, "minimum": minimum}]).new == chosen


def test_a_pin_that_is_numbered_otherwise_is_blocked():
    assert "not numbered like" in burn_of(other_adapter("broadcom", "36.11.73.0"), PKG).blocked


def test_each_board_has_its_own_canary():
    cards = [
        other_adapter("intel"),
        other_adapter("intel", board_id="A B"),
        other_adapter("intel", subsystem_id="0009"),
    ]
    images = [canaries.image_of(burn_of(card, NVM)) for card in cards]
    assert len(set(images)) == 3
    assert canaries.running(builders.facts(other_adapter("intel", "4.60"))) == {images[0]}


def test_a_reviewed_plan_holds_for_one_file_on_one_board():
    approved = plan_of(other_adapter("intel"), NVM).steps()
    assert not reviewed.departure(plan_of(other_adapter("intel"), NVM).steps(), approved)
    assert reviewed.departure(plan_of(other_adapter("intel", board_id="OTHER"), NVM).steps(), approved)
    assert reviewed.departure(
        plan_of(other_adapter("intel"), vendor_image("intel", "4.60", sha256="x")).steps(), approved
    )


def test_another_image_of_the_staged_version_is_noticed():
    def host(bundle):
        card = other_adapter("intel", stored="4.60", serial_number="1")
        card["components"]["fw.bundle_id"] = {"running": "0x1", "stored": bundle}
        return builders.case(builders.facts(card), **POLICY)

    staged = stored.expected(host("0x1"), [burn_of(other_adapter("intel"), NVM)], host("0x2"), [])
    assert not stored.differences(staged, host("0x2"), [])
    assert stored.differences(staged, host("0x3"), []) == ["0000:5e:00.0 has the image 0x3 stored, not 0x2"]


def test_a_rollback_needs_the_old_image_and_the_cards_consent():
    card, old = other_adapter("intel", "4.60"), vendor_image("intel", "3.10")
    journal = [flashed(card, "3.10", "4.60", backup_note="devlink cannot read a flash.")]
    blocked = burn_of(card, NVM, journal=journal, rolls_back=True).blocked
    assert "nor an image for board K91258-000. devlink cannot read a flash. Add the image" in blocked
    assert burn_of(card, old, journal=journal, rolls_back=True).module_args["allow_downgrade"]
    assert not plan_of({**card, "board_id": "OTHER"}, old, journal=journal, rolls_back=True).burns()
    journal.append(flashed(card, "4.60", "3.10", action="downgrade-refused", reason="Component cannot be downgraded"))
    for images in ([old], []):
        assert "Component cannot be downgraded" in burn_of(card, *images, journal=journal, rolls_back=True).blocked


@pytest.mark.parametrize(("ids", "is_named"), [("8086:1592:*:*", True), ("8086:1593:*:*", False)])
def test_a_blocked_step_names_a_fitting_package_that_lacks_only_its_version(ids, is_named):
    burn = burn_of(other_adapter("intel"), skipped=[Skipped("e810.bin", "Give its version.", pci_ids=(ids,))])
    assert ("e810.bin was passed over. Give its version." in burn.blocked) == is_named


def after_a_driver_reload():
    card = other_adapter("broadcom", PKG.version)
    card["components"]["fw.mgmt"] = {"running": "218.0.219.13", "stored": "236.1.153.0"}
    return card


@pytest.mark.parametrize("key", ["version", "minimum"])
def test_a_package_that_is_only_named_as_running_is_activated_and_not_flashed_again(key):
    plan = plan_of(after_a_driver_reload(), PKG, firmware=[{"vendor": "broadcom", key: PKG.version}])
    (step,), (burn,) = plan.steps(), plan.burns()
    assert (step["action"], step["activation"], step["blocked"]) == ("activate", "reset", None)
    assert burn.stored and burn.digest == burn_of(other_adapter("broadcom"), PKG).digest


def test_such_a_package_is_no_proven_canary_and_is_predicted_to_load():
    facts = builders.facts(after_a_driver_reload())
    assert canaries.stored(facts) and not canaries.running(facts)
    host = builders.case(facts, **POLICY)
    (card,) = predict.after_activation(host, Activation("reboot"), []).adapters
    assert not vendors.is_pending(card)


def test_such_a_package_fails_the_verification_and_is_not_loaded_against_a_pin():
    plan = plan_of(after_a_driver_reload(), PKG)
    (problem,) = verification.not_in_effect(plan.changes, [history.Attempt.of(one) for one in plan.changes])
    assert f"is an earlier package, not {PKG.version}" in problem
    facts, pin = builders.facts(after_a_driver_reload()), [{"vendor": "broadcom", "version": "218.1.220.0"}]
    waivers = [{"rule": "firmware-policy", "reason": "under test"}]
    assert not builders.plan_of(builders.case(facts, fabric_firmware=pin, fabric_waivers=waivers, **POLICY)).changes


def test_a_rollback_whose_package_is_only_named_as_running_is_not_over():
    card, back = (other_adapter("broadcom", "218.1.220.0") for _twin in range(2))
    card["components"]["fw.mgmt"] = {"running": "236.1.153.0", "stored": "218.1.202.0"}
    journal = [flashed(card, "218.1.220.0", PKG.version)]
    (step,) = plan_of(card, journal=journal, rolls_back=True).steps()
    assert (step["action"], step["blocked"]) == ("activate", None)
    assert not plan_of(back, journal=journal, rolls_back=True).steps()
