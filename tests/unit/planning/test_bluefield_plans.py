"""How a BlueField's changes are activated, with what consent, and what is refused."""

from dataclasses import replace

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.tools import mstflint, mstreg
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import reviewed, verification
from tests.unit.builders import adapter, case, facts, plan_of, usage

OLD, NEW, CARD = "32.43.2566", "32.47.2682", "0000:3b:00.0"
ENGINE = "INTERNAL_CPU_OFFLOAD_ENGINE"
OWNERS = ("INTERNAL_CPU_PAGE_SUPPLIER", "INTERNAL_CPU_ESWITCH_MANAGER", "INTERNAL_CPU_IB_VPORT0")
CONSENT = {"fabric_reboot_consent": ["dpu"]}
CONNECTED = usage(cards={CARD: [{"kind": "connection", "detail": "Ansible's connection"}]})


def row(value, stored=None):
    return {"default": value, "current": value, "next_boot": stored or value}


def bluefield(mode="dpu", family="bluefield3", stored=NEW, rows=None, bus="3b", description="DPU", **dpu):
    engine = row("ENABLED(0)" if mode == "dpu" else "DISABLED(1)")
    own = {"mode": mode, "trust": "privileged", "os_state": "running", "can_reset": True, "can_shut_down": True}
    settings = {ENGINE: engine, **(rows or {})}
    return adapter(family, OLD, stored, bus=bus, description=description, nvconfig=settings, dpu=own | dpu)


def entry(action, boot="boot-1", **fields):
    return {"schema": 1, "time": "", "boot_id": boot, "action": action, "device": CARD, "to": None, **fields}


def planned(*cards, policy=CONSENT, has_bmc=False, **fields):
    own = {"fabric_firmware": [{"family": "bluefield3", "version": NEW}], "fabric_activate": "auto", **policy}
    return plan_of(replace(case(facts(*cards, **fields), **own), has_bmc=has_bmc))


def ways(plan):
    return [(step.activation, step.details.get("stops_dpus"), not step.blocked) for step in plan.activations]


RESET, REBOOT, STUCK = [("reset", [CARD], True)], [("reboot", [CARD], True)], [("power-cycle", None, False)]
REBOOTED_FOR_IT = entry("activate", "boot-0", device=None, to="reboot", changes=[["firmware", CARD, NEW]])


@pytest.mark.parametrize(
    ("card", "fields", "expected"),
    [
        (bluefield(), {}, RESET),
        (bluefield(can_reset=False), {}, REBOOT),
        (bluefield(can_reset=False, can_shut_down=False), {}, STUCK),
        (bluefield(can_reset=False, can_shut_down=False, os_state="off"), {}, REBOOT),
        (bluefield(rows={"NUM_OF_VFS": row("8", "4")}), {}, REBOOT),
        (bluefield(rows={ENGINE: row("ENABLED(0)", "DISABLED(1)")}), {}, STUCK),
        (bluefield(), {"usage": CONNECTED}, STUCK),
        (bluefield(), {"journal": [entry("reset", failed=True)]}, REBOOT),
        (bluefield(can_shut_down=False), {"journal": [entry("reset", failed=True)]}, STUCK),
        (bluefield(can_reset=False), {"journal": [entry("shutdown", failed=True)]}, STUCK),
        (bluefield(), {"journal": [entry("firmware", "boot-0", to=NEW)]}, RESET),  # a plain reboot was no attempt
        (bluefield(), {"journal": [entry("firmware", to=NEW, power_cycle_asked=True)]}, STUCK),
        (bluefield(), {"journal": [REBOOTED_FOR_IT]}, STUCK),
        (bluefield("nic"), {}, [("reset", None, True)]),
    ],
)
def test_the_lightest_way_that_is_open(card, fields, expected):
    assert ways(planned(card, **fields)) == expected


@pytest.mark.parametrize("consent", [["storage"], True])
def test_without_consent_the_arm_is_left_alone_and_the_plan_names_the_consent(tmp_path, consent):
    plan = planned(bluefield(), policy={"fabric_reboot_consent": consent})
    assert ways(plan) == STUCK and "fabric_reboot_consent: [dpu]" in plan.changes[0].note
    (tasks := tmp_path / "power.yml").write_text("[]")
    assert ways(planned(bluefield(), policy={"fabric_power_cycle_tasks": str(tasks)})) == [("power-cycle", None, True)]


@pytest.mark.parametrize(
    ("card", "policy", "advice"),
    [
        (bluefield(), {}, "With fabric_reboot_consent: [dpu], a rollout needs no power cycle for it, and uses a reset"),
        (bluefield(can_reset=False), {"fabric_activate": "reset"}, "[dpu] and fabric_activate: auto, a rollout"),
        (bluefield(can_shut_down=False), {**CONSENT, "fabric_activate": "reboot"}, "With fabric_activate: auto,"),
        (bluefield(can_reset=False, can_shut_down=False), CONSENT, "firmware tools are too old"),
        (bluefield(can_reset=None, can_shut_down=None), CONSENT, "did not tell"),
    ],
)
def test_a_blocked_power_cycle_names_the_least_that_would_spare_it(card, policy, advice):
    (step,) = planned(card, policy=policy).activations
    assert advice in step.blocked


def test_no_lighter_way_is_named_that_has_failed():
    (step,) = planned(bluefield(), policy={}, journal=[REBOOTED_FOR_IT]).activations
    assert step.blocked.endswith("set fabric_power or fabric_power_cycle_tasks.")


def test_a_card_that_can_only_be_reset_waits_for_the_reboot_that_another_needs():
    other = adapter("connectx3", "2.40.7000", "2.42.5000", bus="4b")
    pins = [{"family": "connectx3", "version": "2.42.5000"}, {"family": "bluefield3", "version": NEW}]
    plan = planned(bluefield(can_shut_down=False), other, policy={**CONSENT, "fabric_firmware": pins})
    assert ways(plan) == [*STUCK, ("reboot", None, True)]
    assert "Once the host needs no reboot" in plan.activations[0].blocked


def test_a_power_cycle_tells_of_the_cards_that_it_cannot_see_into():
    cold, policy = adapter(running="22.39.8002", stored="22.47.2682", description="Multi-Host"), {}
    policy["fabric_firmware"] = [{"family": "connectx6dx", "version": "22.47.2682"}]
    (step,) = planned(cold, policy=policy, has_bmc=True, excluded=["0000:4b:00.0"]).activations
    assert "The excluded 0000:4b:00.0 lose power too" in step.note
    silent = adapter("bluefield3", NEW, bus="4b", dpu=dict.fromkeys(bluefield()["dpu"]))
    (step,) = planned(cold, silent, policy=policy, has_bmc=True).activations
    assert "would lose power while it runs" in step.blocked and "did not tell its mode" in step.blocked


@pytest.mark.parametrize("unknown", [["stops_dpus"], ["stops_dpus", "digest"]], ids=["1.1.0", "1.0.0"])
def test_a_reviewed_reboot_approves_no_shutdown_that_it_did_not_list(unknown):
    (step,) = planned(bluefield(can_reset=False)).steps()
    assert reviewed.departure([step], [step]) is None
    approved = {key: value for key, value in step.items() if key not in unknown}
    assert reviewed.departure([step], [approved]) == "activate by reboot"


def test_an_audit_can_ask_for_the_ways():
    assert "bluefield_mode" in case(facts(), fabric_gather=["bluefield_mode"]).policy.gather


def test_a_bmc_is_consent_to_the_orderly_ways_but_not_to_cutting_a_running_arm_off():
    assert ways(planned(bluefield(), policy={}, has_bmc=True)) == RESET
    escalated = planned(bluefield(), policy={}, has_bmc=True, journal=[REBOOTED_FOR_IT, entry("returned")])
    assert ways(escalated) == [("power-cycle", [CARD], True)]
    (refused,) = planned(bluefield(), policy={}, has_bmc=True, usage=CONNECTED).activations
    assert "Ansible's connection" in refused.blocked and "fabric_reboot_consent: [dpu]" in refused.blocked
    (allowed,) = planned(bluefield(), has_bmc=True, usage=CONNECTED).activations
    assert not allowed.blocked and "would lose power while it runs" in allowed.note


def test_one_reboot_follows_the_shutdown_of_every_arm():
    plan = planned(bluefield(can_reset=False), bluefield(bus="4b"), bluefield("nic", bus="5e"))
    assert ways(plan) == [("reboot", [CARD, "0000:4b:00.0"], True)]
    assert "stops the services on it and all traffic" in plan.activations[0].note


def test_a_site_that_always_reboots_gets_no_reboot_that_would_load_nothing():
    policy = {**CONSENT, "fabric_activate": "reboot"}
    assert ways(planned(bluefield(), policy=policy)) == REBOOT
    assert ways(planned(bluefield(can_shut_down=False), policy=policy)) == STUCK


def test_a_reboot_for_another_card_leaves_the_arm_running():
    other = adapter("connectx3", "2.40.7000", "2.42.5000", bus="4b")
    policy = {**CONSENT, "fabric_firmware": [{"family": "connectx3", "version": "2.42.5000"}]}
    assert ways(planned(bluefield(stored=OLD), other, policy=policy)) == [("reboot", None, True)]


def test_zero_trust_blocks_firmware_and_settings():
    card = bluefield(trust="restricted", rows={"NUM_OF_VFS": row("8")})
    plan = planned(card, policy={**CONSENT, "fabric_nvconfig": [{"settings": {"NUM_OF_VFS": 4}}]})
    assert ["zero-trust" in one.blocked and "Arm side" in one.blocked for one in plan.changes] == [True, True]
    assert plan.activations == []


@pytest.mark.parametrize(("asked", "expected"), [({"lighter": "reboot"}, REBOOT), ({}, STUCK)])
def test_settings_need_the_system_level_reset_unless_the_card_asked_for_more(asked, expected):
    card = bluefield(stored=OLD, rows={"NUM_OF_VFS": row("8", "4")})
    write = entry("nvconfig", to="NUM_OF_VFS=4", activation="power-cycle", before={}, **asked)
    policy = {**CONSENT, "fabric_firmware": [], "fabric_nvconfig": [{"settings": {"NUM_OF_VFS": 4}}]}
    assert ways(planned(card, policy=policy, journal=[write])) == expected


def mode_change(card, settings):
    policy = {**CONSENT, "fabric_firmware": [], "fabric_nvconfig": [{"settings": settings}]}
    return planned(card, policy=policy).changes[0]


@pytest.mark.parametrize(
    ("mode", "value", "loss"),
    [("dpu", 1, "its virtual switch"), ("dpu", "disabled", "its virtual switch"), ("nic", 0, "away from this host")],
)
def test_a_change_of_mode_needs_a_power_cycle_and_says_what_it_takes_away(mode, value, loss):
    change = mode_change(bluefield(mode, stored=OLD), {ENGINE: value})
    assert (change.activation, change.blocked) == ("power-cycle", None) and loss in change.note


def test_a_mode_that_cannot_work_is_refused():
    assert "multi-host" in mode_change(bluefield(description="Multi-Host DPU"), {ENGINE: 1}).blocked
    older = bluefield(family="bluefield2", rows=dict.fromkeys(OWNERS, row("ECPF(0)")))
    blocked = mode_change(older, {ENGINE: 1, OWNERS[0]: "EXT_HOST_PF", OWNERS[1]: 0}).blocked
    assert f"needs {OWNERS[1]}: 1, {OWNERS[2]}: 1." in blocked
    assert mode_change(older, dict.fromkeys((ENGINE, *OWNERS), 1)).blocked is None


@pytest.mark.parametrize(
    ("state", "journal", "is_short"),
    [("running", [], False), ("other", [], True), (None, [], False), (None, [entry("shutdown", failed=False)], True)],
)
def test_a_host_returns_only_with_its_arm_running(state, journal, is_short):
    before = verification.baseline(case(facts(bluefield())))
    now = case(facts(bluefield(os_state=state), journal=journal))
    remedy = "reboot the host to start it" if journal else "if it stays so, power-cycle the host"
    assert verification.shortfalls(now, before) == [f"the system on {CARD} is not running ({remedy})"] * is_short


def test_components_are_read_from_what_is_not_quite_json():
    member = '        {{\n            "Id": "1",\n            "Name": "{}",\n            "Version": "{}",\n        }}'
    members = ",\n".join(
        [member.format("BF3_ATF", "v2.2(release):1"), member.format("BF3_CEC_FW", "Info not available")]
    )
    text = f'{{\n\n    "Name": "BFB File Content",\n\n    "Members": [\n{members}\n    ],\n}}\n'
    assert mstflint.parse_components(text) == {"BF3_ATF": "v2.2(release):1", "BF3_CEC_FW": None}


@pytest.mark.parametrize(("number", "state"), [(0, None), (3, "other"), (5, "running"), (6, "off")])
def test_only_standby_is_an_arm_that_is_off(number, state):
    assert mstreg.parse_arm_state(f"0x00000010 | 0x00000006\n0x00000014 | 0x0000000{number}\n") == state
