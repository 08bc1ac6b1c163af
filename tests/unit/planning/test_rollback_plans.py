"""Which changes a rollback takes back, and what it blocks."""

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.resources.sriov import ports, restoring
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import fact_request, rollback
from ansible_collections.rdma.fabric.plugins.plugin_utils.model import run_ids
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.step_text import format_step
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.variables import BadPolicy
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.entries import BadValue
from tests.unit.builders import adapter, add_vf, case, catalogue, driver, facts, plan_of

A, B, BACK = (run_ids.make(day * 86400, "remediate", "abcdef") for day in range(3))
V1, V2, V3 = "22.36.1010", "22.39.8002", "22.47.2682"
OLD, NEW = "24.10-1.1.4.0", "24.10-3.2.5.0"
PF = "0000:3b:00.0"


def entry(action, card=None, run=A, old=None, new=None, **fields):
    own = {key: card[key] for key in ("device", "psid", "serial_number")} if card else {"device": None}
    stamp = {"schema": 1, "time": "2027-01-01T00:00:00Z", "boot_id": "boot-0", "run": run}
    return {**stamp, "action": action, "from": old, "to": new, **own, **fields}


def changes(host_facts, **policy):
    host = case(host_facts, **{"fabric_rollback": "all", "fabric_activate": "auto", **policy})
    return plan_of(host, catalogue(V1, V2, V3), rolls_back=True).changes


def outline(host_facts, **policy):
    return [(change.action, change.new, change.blocked) for change in changes(host_facts, **policy)]


def burnt_twice(running, *rollbacks):
    card = adapter(running=running)
    journal = [entry("firmware", card, A, V1, V2), entry("firmware", card, B, V2, V3)]
    for old, new, named in rollbacks:
        journal += [entry("rollback", card, BACK, new=new, resource="firmware", undoes=named)]
        journal += [entry("firmware", card, BACK, old, new)]
    return facts(card, journal=journal)


def test_the_last_change_goes_first_and_an_earlier_one_by_its_run():
    assert outline(burnt_twice(V3)) == [("firmware", V2, None)]
    assert f"The last run that changed it is {B}" in outline(burnt_twice(V3), fabric_rollback_run=A)[0][2]
    assert outline(burnt_twice(V2, (V3, V2, None))) == []
    assert outline(burnt_twice(V2, (V3, V2, None)), fabric_rollback_run=A) == [("firmware", V1, None)]
    assert outline(burnt_twice(V1, (V3, V2, None), (V2, V1, A))) == []


def test_a_card_that_the_named_run_changed_must_be_there():
    host = burnt_twice(V3) | {"adapters": []}
    assert outline(host) == []
    assert "now gone" in outline(host, fabric_rollback_run=B)[0][2]


def test_a_rollback_of_release_1_0_is_not_undone():
    card = adapter(running=V1)
    journal = [entry("firmware", card, None, V1, V2), entry("rollback", card, None, new=V1)]
    assert outline(facts(card, journal=[*journal, entry("firmware", card, None, V2, V1)])) == []


def test_firmware_that_was_flashed_by_hand_is_left():
    (change,) = changes(burnt_twice("22.43.2026"))
    assert "now 22.43.2026, has been changed since" in change.blocked


def configured(now, vfs=0, **fields):
    card = adapter(nvconfig={"NUM_OF_VFS": {"default": "8", "current": now, "next_boot": now}})
    for _ in range(vfs):
        add_vf(card)
    journal = [entry("nvconfig", card, A, "NUM_OF_VFS=2", "NUM_OF_VFS=16", written=["NUM_OF_VFS"], **fields)]
    return facts(card, journal=journal)


@pytest.mark.parametrize("fields", [{}, {"before": {"NUM_OF_VFS": "2"}, "after": {"NUM_OF_VFS": "16"}}])
def test_settings_go_back_with_the_entries_of_either_release(fields):
    assert outline(configured("16", **fields)) == [("nvconfig", "NUM_OF_VFS=2", None)]
    assert outline(configured("2", **fields)) == []
    assert "NUM_OF_VFS, now 4, has been changed" in changes(configured("4", **fields))[0].blocked


def test_only_firmware_goes_back_unless_the_site_says_more():
    assert plan_of(case(configured("16")), rolls_back=True).changes == []
    assert "nvconfig" not in fact_request.options(case(None).policy, rolls_back=True)["gather"]
    wanted = {"nvconfig", "sriov", "boot", "driver_files"}
    assert wanted <= set(fact_request.options(case(None, fabric_rollback="all").policy, rolls_back=True)["gather"])


def test_settings_without_room_for_the_vfs_need_those_to_go_too():
    assert "Add sriov to fabric_rollback" in changes(configured("16", vfs=3), fabric_rollback="nvconfig")[0].blocked


def with_vfs(before, after, now, **fields):
    def card_with(vlans, holder=None):
        card = adapter()
        for vlan in vlans:
            add_vf(card, holder, vlan=vlan)
        return card

    def state(vlans):
        return restoring.state_of(next(ports.of_card(card_with(vlans))), None)

    journal = [entry("sriov", device=PF, boot_id="boot-1", before=state(before), after=state(after))]
    return facts(card_with(now, **fields), journal=journal, vf_persistence={"systemd": True, "pfs": []})


def test_vfs_go_back_unless_they_were_changed_or_are_in_use():
    assert outline(with_vfs([0], [7], [7])) == [("sriov", "VF 0 vlan 0", None)]
    assert outline(with_vfs([0], [7], [0])) == []
    for now in ([9], [7, 7], []):
        assert "has been changed since" in changes(with_vfs([0], [7], now))[0].blocked
    assert "in use by a container" in changes(with_vfs([], [7], [7], holder="container"))[0].blocked


def test_vfs_that_a_restart_took_are_made_again():
    host = with_vfs([0], [7], [])
    host["system"]["boot_id"] = "boot-2"
    assert [change.blocked for change in changes(host)] == [None]


def test_more_vfs_than_the_card_allows_wait_for_its_settings():
    (change,) = changes(with_vfs([0] * 9, [0], [0]))
    assert change.phase == "activated" and "Add nvconfig to fabric_rollback" in change.blocked


def test_smaller_settings_are_not_loaded_under_vfs_that_stay():
    host, settings = with_vfs([], [7] * 3, [7] * 3, holder="container"), configured("16")
    host["adapters"][0] |= {key: settings["adapters"][0][key] for key in ("nvconfig", "serial_number")}
    host["journal"] += settings["journal"]
    plan = plan_of(case(host, fabric_rollback="all", fabric_activate="auto"), rolls_back=True)
    assert not plan.to_activate() and "keeps its VFs" in plan.activations[0].blocked


@pytest.mark.parametrize(("former", "activation"), [([], "reset"), ([0], "reboot")])
def test_only_vfs_that_remain_after_the_rollback_rule_out_a_reset(former, activation):
    host, settings = with_vfs(former, [7] * 3, [7] * 3), configured("16")
    host["adapters"][0] |= {key: settings["adapters"][0][key] for key in ("nvconfig", "serial_number")}
    host["journal"] += settings["journal"]
    plan = plan_of(case(host, fabric_rollback="all", fabric_activate="auto"), rolls_back=True)
    assert [step.activation for step in plan.to_activate()] == [activation]
    assert former or format_step(plan.steps()[1]) == "sriov 3 -> 0 VFs"


def booting(stored, running="ro intel_iommu=on", vfio=(), boot_id="boot-1"):
    def lines(text):
        return {"entries": [{"name": "Linux", "cmdline": text}], "templates": [{"name": "grub", "cmdline": text}]}

    states = {"before": lines("ro") | {"files": {}}, "after": lines("ro intel_iommu=on") | {"files": {}}}
    boot = {"loader": "grub", "refusal": None, "vfio": list(vfio), **lines(stored)}
    journal = [entry("kernel_args", backup="/backup", **states)]
    return facts(adapter(), boot=boot, journal=journal, system={"cmdline": running, "boot_id": boot_id})


def test_arguments_need_a_reboot_only_if_they_were_booted():
    def steps(*args, **fields):
        return [(one.new, one.activation, one.stored, one.blocked) for one in changes(booting(*args, **fields))]

    assert steps("ro intel_iommu=on") == [("without intel_iommu=on", "reboot", False, None)]
    assert steps("ro intel_iommu=on", "ro", boot_id="boot-0") == [("without intel_iommu=on", "none", False, None)]
    assert steps("ro") == [("without intel_iommu=on", "reboot", True, None)]
    assert steps("ro", "ro") == []
    assert "has been changed since" in steps("ro intel_iommu=on quiet")[0][3]
    assert "VFIO holds" in steps("ro intel_iommu=on", vfio=["0000:3b:00.2"])[0][3]


@pytest.mark.parametrize(("action", "device"), [("sriov", PF), ("kernel_args", None), ("driver", None)])
def test_an_entry_of_release_1_0_is_blocked(action, device):
    host = booting("ro")
    host["journal"] = [entry(action, run=None, old="this", new="that", device=device, backup="/backup")]
    (change,) = changes(host)
    assert change.action == action and "Release 1.0.0" in change.blocked


def upgraded(installed=NEW, *earlier):
    files = {"storage_in_use": [], "third_party": [], "missing_tools": [], "modules": None, "built_in": []}
    files |= {"next_kernel": "6.12.30", "needs_signatures": False, "trusted_keys": None}
    journal = [*earlier, installation(B, OLD, NEW)]
    return facts(adapter(), driver=driver("doca", installed), driver_files=files, journal=journal)


def installation(run, old, new, **fields):
    before, after = ({"stack": "doca" if one else "inbox", "version": one, "packages": {}} for one in (old, new))
    return entry("driver", run=run, new=f"doca {new}", before=before, after=after, **fields)


def test_a_former_driver_needs_a_source_from_the_policy_or_the_journal():
    assert "No source is known for the packages of doca 24.10-1.1.4.0" in changes(upgraded())[0].blocked
    named = {"stack": "doca", "version": OLD, "repository": "configured"}
    assert outline(upgraded(), fabric_driver=named) == [("driver", f"doca {OLD}", None)]
    assert "No source" in changes(upgraded(), fabric_driver=named | {"version": NEW})[0].blocked
    repository = {"url": "https://mirror.example/old", "key": "key", "suite": "./"}
    first = installation(A, None, OLD, source={"repository": repository, "profile": None, "module_packages": {}})
    (change,) = changes(upgraded(NEW, first))
    assert (change.blocked, change.module_args["repository"], change.module_args["version"]) == (
        None,
        repository,
        [OLD],
    )
    assert outline(upgraded(OLD, first)) == []
    assert "has been changed since" in changes(upgraded("25.01-0.6.0.0", first))[0].blocked


def test_the_driver_of_a_stateless_node_is_blocked():
    journal = [entry("activate", new="reboot", changes=[["driver", None, f"doca {NEW}"]])]
    host = facts(adapter(), driver=driver("doca", NEW), journal=journal, system={"stateless": True})
    assert "stateless" in changes(host)[0].blocked
    assert outline(host | {"driver": driver("doca", OLD)}) == []


def test_a_run_of_which_nothing_would_be_undone_is_refused():
    host = configured("16")
    with pytest.raises(BadValue, match="no journal"):
        rollback.left_out([case(host, fabric_rollback_run=B)])
    with pytest.raises(BadValue, match="changed only nvconfig"):
        rollback.left_out([case(host, fabric_rollback_run=A)])
    (warning,) = rollback.left_out([case(one, fabric_rollback_run=A) for one in (host, burnt_twice(V3))])
    assert "also changed nvconfig" in warning


@pytest.mark.parametrize(("name", "value"), [("rollback", "vfs"), ("rollback", []), ("rollback_run", "last night")])
def test_bad_values_are_refused(name, value):
    with pytest.raises(BadPolicy, match=f"fabric_{name}"):
        case(None, **{f"fabric_{name}": value})
