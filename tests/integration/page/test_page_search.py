"""The search, the filters and the browser's history."""

import re
from urllib.parse import quote

import pytest

from tests.unit import builders
from tests.unit.builders import adapter, facts
from tests.unit.reports import cluster, fleets
from tests.unit.reports.cluster import BEHIND, GPUS

pytestmark = pytest.mark.slow

SEARCHES = {
    "rack1": GPUS[:11],
    "RACK12 noncompliant": [name for name in GPUS[121:] if name in BEHIND],
    "rack[1-2]": GPUS[:22],
    "compliant": [name for name in GPUS if name not in BEHIND],
    "unreachable": ["store1"],
    "not applicable": ["login1"],
    "waived": list(cluster.WAIVED),
    "blocked": cluster.LACKING_IMAGE,
    "gpu[001-008]": GPUS[:8],
    "gpu[001:003]": GPUS[:3],
    "gpu[001-002,130], login1": ["gpu001", "gpu002", "gpu130", "login1"],
    "--limit gpu004,gpu007": ["gpu004", "gpu007"],
    "--limit='gpu004,gpu007'": ["gpu004", "gpu007"],
    "gpu004 gpu007 gpu999 gpu[130-131]": ["gpu004", "gpu007", "gpu130", "gpu131"],
    "gpu002 gpu009 gpu004 waived": list(cluster.WAIVED),
    "gpu[002,009] and 14 more": ["gpu002", "gpu009"],
    "connectx7": GPUS,
    "gpu13*": GPUS[129:],
    "gpu13": GPUS[129:],
    cluster.NEW: [name for name in GPUS if name not in BEHIND + cluster.AT_MINIMUM],  # the others' remedy names it
    cluster.MINIMUM: cluster.AT_MINIMUM,  # and everybody's policy
    "28.39": BEHIND,
    "5.9.16": [cluster.OLD_KERNEL],
    "port-flapping": [cluster.NOISY],
    "rack1 cve-2025-23351 waived": ["gpu009"],
    "gpu[1-": [],
    "(?<": [],
}


def shown(page):
    script = "return [...document.querySelectorAll('#map .cells a')].map(cell => cell.title.split(':')[0])"
    return sorted(page.run(script))


def test_a_search_finds_the_hosts_of_which_it_is_true(page, racks):
    page.open(racks)
    found = {}
    for text in SEARCHES:
        page.run("location.hash = arguments[0]", f"search={quote(text)}")
        page.wait(lambda text=text: page.one("#search").get_property("value") == text, text)
        found[text] = shown(page)
    assert found == SEARCHES


def test_other_vendors_cards_are_shown_and_found(page, show):
    intel = builders.other_adapter("intel")
    intel["components"]["fw.mgmt"] = {"running": "6.1.5", "stored": "6.1.5"}
    fleet = {"a": facts(adapter()), "b": facts(builders.other_adapter("broadcom")), "i": facts(intel)}
    fleet["d"] = facts(adapter(dpu={"mode": "dpu", "trust": "restricted"}))
    fleet["u"] = facts(other_devices=[builders.other_device(None, "efa")])
    show(builders.report(fleet, fabric_vendors=["nvidia", "broadcom", "intel"]))
    assert {text.split()[0] for text in page.texts("#spread h3")} == {builders.PSID, "BCM957508-P2100G", "K91258-000"}
    assert page.texts("[aria-label='Cards that were not judged'] a") == ["u"]
    for text, name in {"nvidia dpu": "d", "bcm957508-p2100g": "b", "6.1.5": "i", "intel": "i"}.items():
        page.search(text)
        assert shown(page) == [name]
        page.run("document.activeElement.blur()")
    page.click("#matched a")
    assert {"intel", "K91258-000", "fw.mgmt"} <= set(page.texts("#host td"))
    assert page.having("#host tr", "Driver ice").text.endswith("inbox")


def test_filters_combine_and_are_cleared(page, show):
    show(fleets.mixed())
    page.search("sn-old cve-2025")
    assert page.texts("#matches, #matched a") == ["Filtered to 1 host and 1 finding.", "old1"]
    page.click("#clear")
    page.click("#severity [value=unknown]")
    assert shown(page) == ["down1", "murky1"] and page.texts("#totals b") == ["0", "1", "1", "0", "0"]
    page.click("#totals .unreachable")
    assert page.texts("#findings h3, #findings a") == ["unknownhost-unreachable ", "down1"]
    page.click("#clear")
    page.click("#group [value=rack2]")
    assert shown(page) == ["good2", "old1"]


def test_a_filter_narrows_every_section(page, show):
    earlier = {**cluster.report(), "hosts": {name: cluster.report()["hosts"]["gpu132"] for name in GPUS}}
    report = fleets.with_news(
        fleets.with_costs({**cluster.report(), "hosts": dict(cluster.report()["hosts"])}), earlier
    )
    show(report, "#group=rack4")
    page.run("document.querySelectorAll('details').forEach(one => { one.open = true })")
    own = set(GPUS[33:44])
    page.wait(lambda: len(page.all("#results .whole")) == len(page.all("#results details")), "open lists")
    for place in ("troubled", "spread", "plan", "predicted", "news", "findings", "peers", "costs"):
        named = set(page.texts(f"#{place} a[href^='#host']"))
        assert named and named <= own, place
    assert sum(map(int, re.findall(r"(\d+) card", " ".join(page.texts("#spread .bar > :last-child"))))) == 3 * len(own)
    assert page.texts("#plan [aria-label=Waves] h3") == ["Sliding window, 4 at a time "]


def test_back_and_forward_restore_the_box_and_the_hosts_together(page, racks):
    def state():
        fields = [page.one(f"#{name}").get_property("value") for name in ("search", "group")]
        return *fields, len(shown(page)), page.texts("dialog[open] #host-name")

    def step(move, expected):
        move()
        page.wait(lambda: state() == expected, str(expected))

    page.open(racks)
    page.search("CVE-2024")
    page.press("-0105")
    page.wait(lambda: page.browser.current_url.endswith("-0105"), "the whole ID in the address")
    step(lambda: page.click("#group [value=rack1]"), narrow := ("CVE-2024-0105", "rack1", 5, []))
    step(lambda: page.click("#matched a"), opened := (*narrow[:3], ["gpu001"]))
    step(page.browser.refresh, opened)
    step(page.browser.back, narrow)
    step(page.browser.back, searched := ("CVE-2024-0105", "", 29, []))
    step(page.browser.back, ("", "", 134, []))
    step(page.browser.forward, searched)
    page.browser.get("about:blank")  # as when a source's link is followed
    step(page.browser.back, searched)


@pytest.mark.parametrize("size", ["DESKTOP", "PHONE"])
def test_the_answer_to_a_search_is_in_view(page, browsers, racks, size):
    width, height = getattr(browsers, size)
    page.resize(width, height)
    page.open(racks)
    for text in ("CVE-2025-23299", "port-flapping"):
        page.search(text)
        box, answer = (page.box(page.one(selector)) for selector in ("#search", "#findings h3"))
        assert -1 <= box["top"] < box["bottom"] < answer["top"] < answer["bottom"] < height * 0.7
        page.run("document.activeElement.blur(); scrollTo(0, 99999)")


def test_the_keyboard_reaches_a_host_and_comes_back(page, show):
    show(fleets.mixed())
    page.run("document.querySelector('#troubled button').focus()")
    page.press("TAB", "DOWN", "RIGHT", "ENTER")
    page.await_texts("dialog[open] #host-name", ["old1"])
    assert "No image of" in page.one("dialog").text and page.texts("dialog a") != []
    page.press("ESCAPE")
    page.await_texts("dialog[open], a:focus", ["old1"])
    page.wait(lambda: "#" not in page.browser.current_url, "an address without the host")
    page.press("/", "murky", "ENTER")
    page.await_texts("dialog[open] #host-name", ["murky1"])


def test_every_control_has_a_name_for_a_screen_reader(page, show):
    show(fleets.with_costs(fleets.mixed()))
    assert all(control.accessible_name for control in page.all("main :is(a, button, input, select, summary)"))
