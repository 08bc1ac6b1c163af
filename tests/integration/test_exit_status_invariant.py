"""Exit status 0 means that every host that was asked for has a fresh verdict that passes, however the audit is run."""

import random
import time
from urllib.parse import quote

import pytest

from tests.integration.desk import (
    GOOD,
    ODD_NAMES,
    OUTDATED,
    PLAYBOOKS,
    SNAPSHOTS,
    desk,
    edit_journal,
    snapshot,
    statuses,
)

WAYS = ("import", "role", "playbook", "include")
STATUS = {
    "good": "compliant",
    "saved by 1.0.0": "compliant",
    "outdated": "noncompliant",
    "cut short": "unknown",
    "missing": "unknown",
    "journal edited": "unknown",
}
LEAVING_OUT = (
    ["--skip-tags", "always"],
    ["--start-at-task", "Observe the host"],
    ["--start-at-task", "Judge and plan"],
    ["--start-at-task", "Fail the hosts that meet fabric_fail_on"],
)


def generate(dice, folder):
    """Return a fleet and the state of each host. Half of the fleets are sound, or few runs could pass."""
    names = dice.sample([*ODD_NAMES, "node1", "node2"], dice.randint(3, 5))
    kinds = dice.choice([["good", "saved by 1.0.0"], ["good", *STATUS]])
    states = {name: dice.choice(kinds) for name in names}
    fleet = desk(folder, {name: OUTDATED if states[name] == "outdated" else GOOD[at] for at, name in enumerate(names)})
    for name, state in states.items():
        file = snapshot(fleet, name)
        if state == "saved by 1.0.0":
            file.rename(snapshot(fleet, quote(name, safe=":@")))
        elif state == "cut short":
            file.write_bytes(file.read_bytes()[:999])
        elif state == "missing":
            file.unlink()
        elif state == "journal edited":
            edit_journal(fleet, name)
    return fleet, states


def playbook(dice, way, strategy, serial):
    ours = dice.choice(["audit", "compliance"])
    play = {"hosts": "all", "gather_facts": False, "strategy": strategy, "any_errors_fatal": dice.random() < 0.3}
    play["serial"] = serial
    include = {"ansible.builtin.include_role": {"name": "rdma.fabric.audit"}, "when": "has_ib", "tags": "always"}
    return {
        "playbook": f"playbooks/{ours}.yml",
        "import": [{"ansible.builtin.import_playbook": PLAYBOOKS / f"{ours}.yml", "when": "has_ib"}],
        "role": [play | {"roles": [{"role": "rdma.fabric.audit", "when": "has_ib"}]}],
        "include": [play | {"tasks": [include]}],
    }[way]


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 34))])
def test_the_exit_status_the_report_and_the_summary_agree(tmp_path, seed):
    dice, way = random.Random(seed), WAYS[seed % len(WAYS)]
    fleet, states = generate(dice, tmp_path)
    sure = dice.choice(list(states))
    within = fleet.groups["within"] = [name for name in states if name == sure or dice.random() < 0.8]
    for name in states:
        fleet.host_vars[name]["has_ib"] = name == sure or dice.random() < 0.6
    asked = [name for name in within if way == "playbook" or fleet.host_vars[name]["has_ib"]]
    strategy = dice.choice(["linear"] * 4 + ["free", "host_pinned"])
    left_out = dice.choice(LEAVING_OUT) if way != "include" and dice.random() < 0.2 else []
    # A batch whose hosts all fail ends its play, so only sound fleets are taken in batches.
    is_sound = all(STATUS[state] == "compliant" for state in states.values())
    serial = 2 if is_sound and strategy == "linear" and not left_out else 0
    began = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    with fleet:
        tags = ["--tags", "other"] if way in ("playbook", "import") and seed % 3 == 0 else []
        arguments = ["--check", "--limit", "within", *tags, *left_out]
        result = fleet.play(
            playbook(dice, way, strategy, serial), *arguments, environment={"ANSIBLE_STRATEGY": strategy}
        )

    if way in ("role", "include") and strategy != "linear" and len(within) > 1 and not left_out:
        assert result.status == 2 and result.report is None and "strategy: linear" in result.output, result.output
    elif left_out and not (way == "role" and left_out[0] == "--skip-tags"):  # the role's tasks have no tags
        assert result.status == 2 and result.report is None and "was left out" in result.output, result.output
    else:
        expected = {name: STATUS[states[name]] for name in asked}
        failing = {name for name in asked if expected[name] != "compliant"}
        assert statuses(result) == expected and set(result.report["offenders"]) == failing, result.output
        assert all(host["observed"] >= began for host in result.report["hosts"].values())
        assert result.status == (2 if failing else 0), result.output
        said = ("The run fails on" in result.output, "No host fails the run" in result.output)
        assert said == (bool(failing), not failing) and "never reached" not in result.output, result.output


@pytest.mark.oldest
def test_an_empty_inventory_is_refused_and_the_controller_is_not_judged_in_its_place(tmp_path):
    """A mistyped -i gives one too. With the snapshot, even a broken refusal would contact no host."""
    with desk(tmp_path, {}) as fleet:
        result = fleet.play("playbooks/audit.yml", extra_vars={"fabric_snapshot": str(SNAPSHOTS / "gpu001.json")})
    assert (result.status, result.report) == (2, None) and "matches no host. Check it, the inventory" in result.output
