"""What report.html draws, on a desktop, a phone and paper."""

import base64
import copy
import gzip
import json

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.model.changes import Change
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.text import printable
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import merger
from tests.unit import builders
from tests.unit.builders import adapter, facts
from tests.unit.reports import cluster, fleets
from tests.unit.reports.cluster import MINIMUM, NEW
from tests.unit.reports.fleets import AWKWARD, GOOD, OLD

pytestmark = pytest.mark.slow

# The lowest contrast between any text and what is behind it, as WCAG defines it.
LOWEST_CONTRAST = """
const pen = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
const light = colours => {
  for (const colour of ["#808080", ...colours]) { pen.fillStyle = colour; pen.fillRect(0, 0, 1, 1); }
  const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(value => ((value / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const behind = node => node ? [...behind(node.parentElement), getComputedStyle(node).backgroundColor] : [];
const texts = [...document.querySelectorAll("body *")].filter(
  node => node.offsetParent && [...node.childNodes].some(child => child.nodeType === 3 && child.data.trim()));
const ratios = texts.map(node => light([getComputedStyle(node).color]) / light(behind(node)));
return [light(behind(document.body)), Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio)))];
"""


def bars(page):
    """Map each version in the chart to the colours of its bar."""
    script = """return Object.fromEntries([...document.querySelectorAll("#spread .bar")].map(
      bar => [bar.firstChild.textContent, [...bar.querySelectorAll("i")].map(part => part.className)]))"""
    return page.run(script)


def test_the_verdict_the_map_and_the_chart(page, show):
    show(fleets.mixed())
    assert page.one("h1").text == "3 of 6 hosts need attention" and not page.texts("#plain")
    assert page.texts("#map h3") == [
        "rack1 3 hosts, 1 to look at",
        "rack2 2 hosts, 1 to look at",
        "ungrouped 1 host, 1 to look at",
    ]
    assert page.texts("#map .noncompliant") == ["old1"]
    assert page.texts("#spread .bar") == [
        f"{GOOD}target1 card unknown, 3 cards compliant",
        f"{OLD}1 card noncompliant \u2192 {GOOD} (blocked)",
    ]
    unknown, compliant, old = (part.size["width"] for part in page.all("#spread .bar i"))
    assert unknown == pytest.approx(old, abs=1) and compliant == pytest.approx(3 * old, abs=3)


def test_the_headline_is_not_contradicted_by_the_line_below_it(page, show):
    show(fleets.reconclude(fleets.mixed(), "never"))
    assert page.one("#verdict").text == "The exit status is 0 all the same, because fabric_fail_on is never."
    assert "No host fails" not in page.one("body").text


def test_under_a_minimum_newer_cards_are_green_and_what_the_plan_replaces_is_not(page, show):
    versions = {"behind": cluster.OLD, "least": MINIMUM, "newer": NEW}
    fleet = {name: facts(adapter("connectx7", version)) for name, version in versions.items()}
    report = builders.report(fleet, fabric_firmware=[{"minimum": MINIMUM}])
    show(report)
    assert bars(page) == {NEW: ["good"], MINIMUM: ["good"], cluster.OLD: ["error"]}
    report["hosts"]["least"]["plan"] = [Change("firmware", "0000:3b:00.0", MINIMUM, NEW).step()]
    show(report)
    assert bars(page) == {NEW: ["good"], MINIMUM: ["warning"], cluster.OLD: ["error"]}
    assert f"{MINIMUM}minimum1 card to be replaced \u2192 {NEW}" in page.texts(".bar")
    show(builders.report(fleet))
    assert bars(page) == {NEW: ["plain"], MINIMUM: ["plain"], cluster.OLD: ["error"]}


def test_a_filtered_chart_does_not_say_that_no_card_runs_the_target(page, racks):
    page.open(racks, "#search=gpu002")
    assert f"{NEW}targetno card of these hosts" in page.texts("#spread .bar")


def test_a_missing_image_links_to_its_download_page(page, racks):
    page.open(racks)
    (wanted,) = cluster.report()["downloads"]
    assert [link.get_attribute("href") for link in page.all("[aria-label=Images] a[rel]")] == [wanted["where"]]


def test_a_waived_bulletin_shows_only_on_the_host_that_has_it_waived(page, racks):
    page.open(racks, "#severity=waived")
    told = zip(page.texts("#findings h3"), page.texts("#findings .links"), strict=True)
    assert {hosts: heading.split()[1] for heading, hosts in told} == cluster.WAIVED


def test_a_searched_cve_has_its_own_severity_and_source(page, racks):
    found = {one["advisory"]: one for one in cluster.report()["hosts"][cluster.CANARY]["findings"]}
    lesser, worst = found["CVE-2025-23299"], found["CVE-2025-23351"]
    assert (lesser["severity"], worst["severity"]) == ("warning", "error") and lesser["source"] != worst["source"]
    page.open(racks)
    cited = {link.get_attribute("href") for link in page.all("#findings .item a")}
    assert {lesser["source"], worst["source"]} <= cited
    page.search("CVE-2025-23299")
    assert set(page.texts("#findings .badge")) == {"warning"}
    assert {link.get_attribute("href") for link in page.all("#findings a[rel]")} == {lesser["source"]}
    assert page.texts("#findings summary")[0].startswith("29 hosts") and len(page.all("#findings .entry")) == 1


def test_kernel_cves_are_named_in_the_list(page, racks):
    page.open(racks)
    own = [one for one in cluster.report()["hosts"][cluster.OLD_KERNEL]["findings"] if one["advisory"]]
    assert own and all(f"kernel-vulnerable {one['advisory']}" in "".join(page.texts("#findings h3")) for one in own)


def test_the_predicted_verdict_stands_beside_the_plan_and_the_window_is_no_wave(page, racks):
    page.open(racks)
    plan, predicted = (page.box(page.one(selector)) for selector in ("#plan", "#predicted"))
    assert plan["top"] == predicted["top"] and plan["right"] < predicted["left"]
    assert page.texts(".prediction .bar") == [
        "Now29 noncompliant, 1 unreachable, 103 compliant, 1 not applicable",
        "Afterwards20 noncompliant, 1 unreachable, 112 compliant, 1 not applicable",
    ]
    assert page.having("#predicted .entry", "with no plan").text.split()[-3] == "store1"
    assert page.texts("#plan [aria-label=Waves] h3") == ["Wave 1 ", "Sliding window, 4 at a time "]
    page.open(racks, "#host=gpu002")
    assert {"Turn: Sliding window, 4 at a time", "Predicted verdict: compliant"} <= set(page.texts("#host p"))


def test_a_hosts_page_has_all_that_a_step_changes(page, show):
    host_facts = facts(adapter(), vf_persistence={"systemd": True, "pfs": []})
    policy = {"fabric_sriov": [{"vfs": 8, "vlan": [*range(101, 109)]}]}
    report = builders.report({"hv1": host_facts}, **policy)
    report["hosts"]["hv1"]["plan"] = builders.plan_of(builders.case(host_facts, **policy)).steps()
    show(report, "#host=hv1")
    assert "vlan 108" not in page.having("#host table", "sriov").text
    page.click("#host td summary")
    assert "VF 7 vlan 108" in page.having("#host table", "sriov").text


def test_an_outlier_and_a_slow_port_stand_beside_their_peers(page, racks):
    page.open(racks)
    usual, odd = page.texts("#peers .peer")
    assert usual == "9000131 of 132" and odd.startswith(f"15001 of 132{cluster.SMALL_MTU}")
    slow = f"{cluster.SLOW} mlx5_48/1far below its peers187.4 of 400 Gb/s, peers 391.0"
    assert page.texts("#peers .test")[0] == slow
    bar, median = (page.box(page.one(f"#peers .test {part}")) for part in ("i", "b"))
    assert bar["width"] / (median["left"] - bar["left"]) == pytest.approx(187.4 / 391, abs=0.01)
    page.open(racks, f"#host={cluster.SMALL_MTU}")
    assert page.texts("#host .peer") == ["9000131 of 132", "15001 of 132 \u25c2 this host"]


def test_a_hosts_page_shows_each_port_with_its_own_health(page, racks):
    page.open(racks, f"#host={cluster.NOISY}")
    assert page.texts(".port.warning h3") == ["en18f0 active, 400 Gb/s"]
    assert page.texts(".port .badge") == ["port-errors", "port-flapping"]
    assert "symbol_error 48,211" in page.one(".port.warning").text
    assert page.texts(".port.good h3") == ["en40f0 active, 400 Gb/s", "en9af0 active, 100 Gb/s"]
    assert page.texts(".port.plain h3") == [f"en{bus}f1 down, disabled" for bus in ("18", "40", "9a")]
    page.open(racks, f"#host={cluster.SLOW}")
    assert page.texts(".port.warning h3") == ["en18f0 active, 400 Gb/s"] and len(page.all("#host .test")) == 1
    assert "Tested with: gpu119" in page.texts("#host p")


def test_a_port_shows_its_error_rates_and_its_module(page, show):
    report = fleets.mixed()
    light = {"readings": [-1.5, -9.25, -2.0], "low": None, "high": None}
    module = {"vendor": "Maker", "part_number": "OPT-1", "celsius": None, "rx_dbm": light}
    link = {"function": "0000:3b:00.0", "port": 1, "fec": "RS", "raw_ber": 2e-8, "effective_ber": None}
    report["hosts"]["good2"]["facts"]["links"] = [{**link, "module": module}]
    show(report, "#host=good2")
    said = ["FEC: RS", "Bit error rate: raw 2e-8", "Module: Maker OPT-1", "Light received: -9.25 to -1.5 dBm"]
    assert page.texts(".port p:not(.soft)") == said


def test_a_phone_needs_no_sideways_scrolling_and_shows_the_firmware(page, browsers, show):
    page.resize(*browsers.PHONE)
    report = fleets.with_costs(copy.deepcopy(cluster.report()))
    report["hosts"]["gpu002"]["groups"] += ["a_group_with_a_rather_long_name", "and_another_one_like_it"]
    show(report)
    assert page.run("return document.documentElement.scrollWidth <= document.documentElement.clientWidth")
    page.click("#map a[href='#host=gpu002']")
    assert page.run("const one = document.querySelector('dialog'); return one.scrollWidth <= one.clientWidth")
    lines = "const range = new Range(); range.selectNodeContents(arguments[0]); return range.getClientRects().length"
    firmware = [page.one(f"#host td[data-heading={name}]") for name in ("Wanted", "Stored", "Running")]
    assert [one.text.split()[-1] for one in firmware] == [NEW, cluster.OLD, cluster.OLD]
    for element in (page.one("#host-name"), page.one("#host .top button"), *firmware):
        box = page.box(element)
        assert page.run(lines, element) == 1 and 0 < box["left"] < box["right"] <= 375 and box["bottom"] < 700


def test_a_phone_names_a_hosts_findings_above_its_cards_and_keeps_the_versions_in_one_row(page, browsers, racks):
    page.resize(*browsers.PHONE)
    page.open(racks, f"#host={cluster.NOISY}")
    firmware = [page.box(page.one(f"#host td[data-heading={name}]")) for name in ("Wanted", "Stored", "Running")]
    (top,) = {box["top"] for box in firmware}
    assert page.one(".rules").text.split() == ["port-errors", "port-flapping"]
    assert page.box(page.one(".rules"))["bottom"] < top


def test_host_text_stays_text(page, show):
    show(fleets.awkward())
    page.click("#map .noncompliant")
    page.await_texts("dialog[open] #host-name", [printable(AWKWARD)])
    assert page.texts("dialog td").count(printable(AWKWARD)) >= 5
    assert not page.texts("#made") and not page.texts("a[href]:not([href^='#'])")
    assert page.run("return document.querySelector('main').textContent").replace("\n", "").isprintable()


@pytest.mark.parametrize("window", ["chromium"], indirect=True)
def test_all_text_is_legible(page, racks):
    for scheme, media, is_dark in (("dark", "screen", True), ("dark", "print", False), ("light", "screen", False)):
        page.emulate(scheme, media)
        page.open(racks, f"#host={cluster.NOISY}")
        background, contrast = page.run(LOWEST_CONTRAST)
        assert (background < 0.1 if is_dark else background > 0.9) and contrast >= 4.5


def test_the_reports_of_release_1_0_0_are_drawn_with_each_hosts_page(page, show):
    paths = sorted(fleets.ROOT.glob("tests/contract/frozen/reports/*/report.json.gz"))
    script = """return [...document.querySelectorAll("#map .cells a")].map(link => {
      link.click(); return document.getElementById("host-name").textContent })"""
    for path in paths:
        report = merger.merge([merger.checked(path, json.loads(gzip.decompress(path.read_bytes())))], None, None)
        show(report)
        assert sorted(page.run(script)) == sorted(report["hosts"])
    assert paths


def test_printing_shows_every_finding(page, show):
    report = fleets.large(60, every=1)
    for name, host in report["hosts"].items():
        host["findings"] = [{**host["findings"][0], "message": name}]
    show(report)
    assert len(page.texts("#findings .entry")) == 50
    assert base64.b64decode(page.browser.print_page()).startswith(b"%PDF")
    assert len(page.texts("#findings .entry")) == 60


def test_five_thousand_hosts_cost_an_element_each(page, show):
    show(fleets.large(5000), "#host=gpu4990")
    assert page.texts("#host-name") == ["gpu4990"] and len(page.texts("#map .cells a")) == 5000
    assert page.run("return document.querySelectorAll('*').length") < 7000
    page.press("ESCAPE")
    page.await_texts("dialog[open]", [])
    page.search("gpu499")
    page.await_texts("#map .noncompliant", ["gpu4990"])


def test_the_timeline_is_to_scale_and_follows_the_search(page, show):
    show(fleets.with_costs(fleets.mixed()))
    assert page.texts("#costs .absence a") == ["down1", "good1", "good2", "murky1", "old1", "plain1"]
    page.click("#costs [value=empty]")
    assert page.texts("#costs .absence:has(a)")[0] == "plain1 not back12 min2 min5 min"
    draining, empty, outage = (part.rect for part in page.all("#costs .track i")[:3])
    assert empty["x"] == pytest.approx(draining["x"] + draining["width"], abs=1)
    assert outage["width"] == pytest.approx(2.5 * empty["width"], abs=3)
    page.press("/", "sn-old")
    page.await_texts("#costs .absence a", ["old1"])
    page.click("#costs .absence a")
    page.wait(
        lambda: "Cost: 60 min draining, 100 s drained and empty, 5 min in outage" in page.texts("#host p"), "cost"
    )


def test_the_timeline_of_many_hosts_is_a_chart_and_a_page_of_rows(page, show):
    show(fleets.with_costs(fleets.large(5000)))
    assert len(page.all("#costs .over-time")) == 1 and len(page.all("#costs *")) < 1000
