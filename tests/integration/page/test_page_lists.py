"""Lists of hosts open whole, and what they copy is a --limit that Ansible takes."""

import re
import shlex

import pytest
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader

from tests.unit import builders
from tests.unit.builders import adapter, facts
from tests.unit.reports import cluster, fleets
from tests.unit.test_host_names import NAMES

pytestmark = pytest.mark.slow


def picked(copied, names):
    """Return the hosts that Ansible picks, among those names, when the text is pasted into a shell."""
    option, pattern = shlex.split(copied)
    inventory = InventoryManager(DataLoader(), parse=False)
    inventory.add_group("gpu")
    for name in names:
        inventory.add_host(name, "gpu")
    inventory.reconcile_inventory()
    inventory.subset(pattern)
    assert option == "--limit" and len(pattern.encode()) < 128 * 1024
    return sorted(host.name for host in inventory.get_hosts())


@pytest.mark.parametrize(
    ("selector", "text", "names"),
    [
        ("header", "The run fails", [*cluster.BEHIND, "store1"]),
        ("#plan .entry", f"firmware {cluster.OLD}", cluster.BEHIND),
        ("#plan .entry", "Sliding window", cluster.IN_WINDOW),
        ("#plan .entry", "to download", cluster.LACKING_IMAGE),
        ("#predicted .entry", "noncompliant", cluster.LACKING_IMAGE),
        ("#findings .entry", "firmware-policy", cluster.BEHIND),
        ("#spread details", cluster.MINIMUM, cluster.AT_MINIMUM),
    ],
)
def test_a_list_opens_whole_and_is_copied(page, racks, selector, text, names):
    page.open(racks)
    place = page.having(selector, text)
    page.click("summary", place)
    page.await_texts("details[open] .links a", names)
    page.click("button.copy", place)
    assert picked(page.clipboard(), cluster.report()["hosts"]) == names


def test_a_list_beside_its_heading_takes_the_whole_row_once_it_is_open(page, racks):
    page.open(racks)
    place = page.having("#plan .entry", "Sliding window")
    page.click("summary", place)
    page.await_texts("details[open] .links a", cluster.IN_WINDOW)
    assert page.box(page.one(".whole"))["left"] == page.box(place)["left"]


def test_no_list_of_a_rollout_is_cut_short(page, show):
    report = fleets.with_costs({**cluster.report(), "hosts": dict(cluster.report()["hosts"])})
    for name in cluster.BEHIND:
        host = report["hosts"][name]
        host["cost"]["returned"], host["observed"] = False, "2026-11-29T06:00:00Z"
        host["outcome"] = {"state": "deferred", "phase": None, "reason": "jobs still run", "waits_for": "jobs"}
    show(report)
    assert not re.search(r"and \d+ more", page.one("body").text)
    for selector, text in (("#costs section > div", "Not back in"), ("#answers .entry", "Draining: 29.")):
        place = page.having(selector, text)
        page.click("summary", place)
        page.wait(lambda place=place: set(cluster.BEHIND) <= set(place.text.split()), text)
    page.click("#older_hosts + .hosts button")
    assert picked(page.clipboard(), report["hosts"]) == cluster.BEHIND
    show(report, "#group=rack1")
    assert page.texts("[aria-label=Campaign] h2") == ["Campaign The counts are those of the whole run."]


def test_what_the_browser_refuses_to_copy_is_shown_selected(page, racks):
    page.open(racks, "#host=gpu002")
    page.run("document.execCommand = () => false")
    page.having("#host button", "Copy link").click()
    field = page.one("#host textarea:focus")
    selected = "const [one] = arguments; return one.value.slice(one.selectionStart, one.selectionEnd)"
    assert field.is_displayed() and page.run(selected, field) == f"{racks}#host=gpu002"
    page.press("TAB")
    assert not page.all("textarea") and page.texts("#host .about button") == ["Copy link", "Copy --limit"]


def test_a_bar_is_reached_and_opened_with_the_keyboard(page, racks):
    page.open(racks)
    page.run("document.querySelector('#map .cells a').focus()")
    page.press("TAB", "TAB", "TAB", "ENTER")
    page.await_texts("#spread details[open] .links a", cluster.BEHIND)


def test_odd_names_pick_their_hosts_and_no_others(page, show):
    odd = [*NAMES, "it's", "$(id)", "@file", "-x", "10.0.0.1", "n.example", "tab\there", "\U0001f600"]
    report = builders.report({name: facts(adapter(running=fleets.OLD)) for name in odd})
    others = ["a", "b", "x", "r1", "n1", "rack", "rack 1 node2", "gpu1", "ab", "x0", "10.0.0.10", "nxexample"]
    show(report)
    page.click("header button.copy")
    assert picked(page.clipboard(), [*odd, *others]) == sorted(odd)
    for name in odd:  # Ansible splits a pattern without a comma in another way
        assert picked(page.run("return limit([arguments[0]])", name), [*odd, *others]) == [name]


def test_thousands_of_long_names_fit_into_one_argument(page, racks):
    names = [f"node{number:04d}.hall-b.cluster.example.org" for number in range(4000)]
    page.open(racks)
    assert picked(page.run("return limit(arguments[0])", names[1:]), names) == names[1:]


def test_a_hosts_link_is_copied_without_the_filters(page, racks):
    page.open(racks, "#search=rack1&host=gpu002")
    page.having("#host button", "Copy link").click()
    assert page.clipboard() == f"{racks}#host=gpu002"


@pytest.mark.parametrize(("name", "offered"), [("gpu999", []), ("GPU002.example.org", ["gpu002"]), ("%E0%A4%A", [])])
def test_a_link_to_an_unknown_host_says_so(page, racks, name, offered):
    page.open(racks, f"#host={name}")
    assert "This report has no host named" in page.one("dialog").text and page.texts("dialog a") == offered
