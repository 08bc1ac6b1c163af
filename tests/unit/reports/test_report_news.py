"""What is new, fixed or changed since an earlier report."""

import copy

import pytest

from tests.unit import builders
from tests.unit.builders import PSID, adapter, facts
from tests.unit.reports import fleets
from tests.unit.reports.fleets import GOOD, OLD, PIN

SLOT, OTHER_SLOT = "0000:3b:00.0", "0000:5e:00.0"


def news(before, after, **policy):
    return between(builders.report(before, **policy), builders.report(after, **policy))


def between(earlier, report):
    return {(one["kind"], one["subject"]): one for one in fleets.with_news(report, earlier)["news"]["events"]}


def on(card, running, stored=None):
    return {**copy.deepcopy(card), "firmware": {"running": running, "stored": stored or running}}


def test_the_same_fleet_has_no_news():
    report = fleets.mixed()
    assert between(report, report) == {}
    assert "  No host or finding has changed." in fleets.screen(fleets.with_news(report, report))


@pytest.mark.oldest
def test_a_flash_fixes_findings_and_its_reverse_raises_them():
    cards = {name: adapter(running=OLD) for name in ("n1", "n2")}
    old, good = ({name: facts(on(card, version)) for name, card in cards.items()} for version in (OLD, GOOD))
    events = news(old, good, **PIN)
    changes = {("changed", "status"), ("changed", "firmware")}
    assert set(events) == {("fixed", "firmware-policy"), ("fixed", "firmware-vulnerable"), *changes}
    firmware = events["changed", "firmware"]
    assert (firmware["old"], firmware["new"], firmware["hosts"]) == (OLD, GOOD, {"n1": [SLOT], "n2": [SLOT]})
    assert set(news(good, old, **PIN)) == {("new", "firmware-policy"), ("new", "firmware-vulnerable"), *changes}


def test_a_staged_image_is_news():
    card = adapter()
    events = news({"n1": facts(card)}, {"n1": facts(on(card, GOOD, "22.48.1000"))})
    assert set(events) == {("new", "firmware-pending"), ("changed", "stored firmware")}


def test_a_waived_finding_is_changed_and_not_fixed():
    fleet = {"n1": facts(adapter(stored="22.48.1000"))}
    waived = builders.report(fleet, fabric_waivers=[{"rule": "firmware-pending", "reason": "next window"}])
    ((key, event),) = between(builders.report(fleet), waived).items()
    assert (key, event["old"], event["new"]) == (("changed", "firmware-pending"), "warning", "waived")


def test_a_swapped_card_is_told_by_its_serial_number():
    before, after = (builders.report({"n1": facts(adapter(serial_number=serial))}) for serial in "AB")
    line = f"  Swapped: card on n1 ({SLOT}): PSID {PSID}, serial A -> PSID {PSID}, serial B"
    assert line in fleets.screen(fleets.with_news(after, before))


def test_without_serial_numbers_the_guid_tells():
    card = adapter()
    assert set(news({"n1": facts(card)}, {"n1": facts(adapter(serial_number=None))})) == {("swapped", "card")}
    assert news({"n1": facts(card)}, {"n1": facts({**card, "serial_number": None})}) == {}


def test_a_guests_new_guid_is_no_swap():
    before, after = ({"n1": facts(adapter(virtual=True, serial_number=None))} for _run in range(2))
    assert news(before, after) == {}


def test_a_vanished_card_does_not_fix_its_findings():
    stays, goes = adapter(), adapter(bus="5e", stored="22.48.1000")
    ((key, event),) = news({"n1": facts(stays, goes)}, {"n1": facts(stays)}).items()
    assert (key, event["hosts"]) == (("vanished", "card"), {"n1": [OTHER_SLOT]})


def test_a_hosts_last_card_can_vanish_and_come_back():
    assert ("vanished", "card") in news({"n1": facts(adapter())}, {"n1": facts()})
    assert ("added", "card") in news({"n1": facts()}, {"n1": facts(adapter())})


def test_an_excluded_card_has_not_vanished():
    stays = adapter()
    assert news({"n1": facts(stays, adapter(bus="5e"))}, {"n1": facts(stays, excluded=[OTHER_SLOT])}) == {}


def test_a_card_at_a_new_address_has_moved():
    before, after = ({"n1": facts(adapter(bus=bus, serial_number="A"))} for bus in ("3b", "5e"))
    assert set(news(before, after)) == {("moved", "card")}


def test_an_unreachable_host_has_lost_no_card_and_fixed_nothing():
    events = between(fleets.mixed(), fleets.add_unreachable(fleets.mixed(), "old1"))
    of_old1 = {key for key, event in events.items() if "old1" in event["hosts"]}
    unjudged = {("unjudged", found["rule"]) for found in fleets.mixed()["hosts"]["old1"]["findings"]}
    assert of_old1 == {("new", "host-unreachable"), ("changed", "status"), *unjudged}


def test_unreadable_firmware_fixes_nothing():
    card = adapter(running=OLD)
    events = news({"n1": facts(card)}, {"n1": facts(on(card, None))})
    assert set(events) == {("new", "firmware-unreadable"), ("changed", "status"), ("unjudged", "firmware-vulnerable")}


def test_a_duplicate_is_fixed_only_if_its_twin_was_seen():
    card = adapter()
    twins = {"n1": facts(card), "n2": facts(copy.deepcopy(card))}
    alone = {("absent", "host"), ("changed", "status"), ("unjudged", "duplicate-identity")}
    assert set(news(twins, {"n1": facts(card)})) == alone
    assert ("fixed", "duplicate-identity") in news(twins, {"n1": facts(card), "n2": facts(adapter())})


def test_a_straggler_audited_alone_is_not_fixed():
    fleet = {"n1": facts(adapter()), "n2": facts(adapter()), "n3": facts(adapter(running=OLD))}
    assert set(news(fleet, {"n3": fleet["n3"]})) == {("absent", "host"), ("unjudged", "firmware-skew")}


def test_a_new_hosts_findings_are_new():
    first = {"n1": facts(adapter())}
    events = news(first, {**first, "n2": facts(adapter(stored="22.48.1000"))})
    assert set(events) == {("added", "host"), ("new", "firmware-pending")}


def test_an_audit_does_not_fix_what_only_a_traffic_test_sees():
    report = fleets.mixed()
    earlier = copy.deepcopy(report)
    failure = {"rule": "traffic-failed", "source": "fabric_traffic", "cure": "none-known"}
    earlier["hosts"]["good1"]["findings"].append({**earlier["hosts"]["old1"]["findings"][0], **failure})
    assert set(between(earlier, report)) == {("unjudged", "traffic-failed")}
    report["hosts"]["good1"]["traffic"] = [{"outcome": "passed", "device": OTHER_SLOT}]
    assert set(between(earlier, report)) == {("unjudged", "traffic-failed")}
    report["hosts"]["good1"]["traffic"] = [{"outcome": "passed", "device": SLOT}]
    assert ("fixed", "traffic-failed") in between(earlier, report)
