"""The cost of a rollout in the summary and the Markdown, and through a merge."""

from itertools import permutations
from pathlib import Path

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.entries import BadValue
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import merger
from tests.unit.reports import fleets

SENTENCES = [
    "Node time without work: 37 min, on 6 hosts within 71 min.",
    "Draining, with jobs still running: 3.2 h, or 32 min a host.",
    "Drained and empty: 7 min, or 70 s a host.",
    "In outage: 30 min, or 5 min a host.",
    "Empty for longest: plain1, 2 min.",
    "Not back in service, and so still counting: plain1.",
]


def rollout():
    return fleets.reconclude(fleets.with_costs(fleets.mixed()))


def test_the_totals_are_in_the_summary_and_the_markdown():
    report = rollout()
    screen = fleets.screen(report)
    assert [line.strip() for line in screen[screen.index("Cost") + 1 :][:6]] == SENTENCES
    assert "\n- ".join(["## Cost\n", *SENTENCES]) in fleets.rendered(report, "md")
    assert "Cost" not in fleets.screen(fleets.mixed())


def test_the_runs_of_a_campaign_merge_into_its_whole_cost_in_any_order():
    first = fleets.dated(rollout(), "2027-01-15T04:00:00Z")
    second, audit = (fleets.dated(fleets.mixed(), f"2027-01-15T0{hour}:00:00Z") for hour in (5, 6))
    second["hosts"]["plain1"]["cost"] = {**first["hosts"]["plain1"]["cost"], "outage": 900, "returned": True}
    for one, two, three in permutations([first, second, audit]):
        merged = merger.merge([merger.merge([one, two], None, None), three], None, None)
        assert (merged["cost"]["hosts"], merged["cost"]["outage"]) == (6, 5 * 300 + 900)
        assert merged["hosts"]["plain1"]["cost"]["returned"]


@pytest.mark.parametrize("damage", [{"empty": "soon"}, {"since": "yesterday"}])
def test_a_damaged_cost_is_refused_with_its_file(damage):
    report = rollout()
    report["hosts"]["good1"]["cost"].update(damage)
    with pytest.raises(BadValue, match=r"night\.json does not follow"):
        merger.checked(Path("night.json"), report)


def test_a_time_that_rounds_to_nothing_is_left_out():
    report = rollout()
    for host in report["hosts"].values():
        if "cost" in host:
            host["cost"].update(draining=0, empty=0.2)
    screen = [line.strip() for line in fleets.screen(fleets.reconclude(report))]
    assert screen[screen.index("Cost") + 2 :][:2] == ["Drained and empty: 1 s.", SENTENCES[3]]
