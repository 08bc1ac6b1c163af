"""What a plan is said to fix, introduce and risk. tests/resources holds predictions to real runs."""

import subprocess
import sys

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import judge, prediction, verification
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.resource import Rehearsal
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.values import Share
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import document, markdown, page, summary
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports.view import View
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import rehearsal
from tests.unit.builders import PSID, TODAY, adapter, case, catalogue, driver, facts, findings, log, plan_of, usage

OLD, NEW = "22.36.1010", "22.47.2682"
CARD = "0000:3b:00.0"
PINNED = {"fabric_firmware": [{"version": NEW}], "fabric_activate": "auto"}
GPU_MODULES = ["mlx5_core", "mlx5_ib", "nvidia"]


def report_of(fleet, images=(NEW,), rolls_back=False, **policy):
    def planner(host):
        return plan_of(host, catalogue(*images), rolls_back=rolls_back)

    draft, changed = document.empty("check"), {}
    for name, host_facts in fleet.items():
        host = case(host_facts, name, **policy)
        plan = planner(host)
        entry = document.host_entry([], host.policy, host_facts, judge.findings_of(host, plan))
        draft["hosts"][name] = entry = {**entry, "plan": plan.steps()}
        if entry["plan"]:
            changed[name] = prediction.entry_after(entry, host, plan, planner)
            draft["waves"].append([name])
    for name, predicted in prediction.of_fleet(draft["hosts"], changed, TODAY).items():
        draft["hosts"][name]["predicted"] = predicted
    return document.conclude(draft, base.load().age(TODAY), "error", Share(0))


def entry_of(host_facts, *arguments, **policy):
    return report_of({"node1": host_facts}, *arguments, **policy)["hosts"]["node1"]


def gist(entry):
    predicted = entry["predicted"]
    return predicted["status"], *({found["rule"] for found in predicted[part]} for part in ("fixed", "introduced"))


def installable(*cards, stack="doca", version="24.10-3.2.5", **fields):
    files = dict.fromkeys(("modules", "needs_signatures", "trusted_keys", "missing_tools"))
    files |= {"next_kernel": "6.12.30", "built_in": [], "storage_in_use": [], "third_party": []}
    wanted = {"stack": stack, "version": version, "repository": "configured"}
    return facts(*cards, driver_files=files, **fields), {"fabric_driver": wanted, "fabric_activate": "reboot"}


def booted_by_grub(line="ro"):
    entries = [{"name": "default", "cmdline": line}]
    return {"loader": "grub", "refusal": None, "entries": entries, "templates": [], "vfio": []}


def burnt(old, new):
    return {"action": "firmware", "device": CARD, "psid": PSID, "from": old, "to": new, "boot_id": "boot-0"}


def test_a_burn_fixes_only_once_it_is_activated():
    behind = facts(adapter(running=OLD))
    assert gist(entry_of(behind, **PINNED)) == ("compliant", {"firmware-policy", "firmware-vulnerable"}, set())
    staged = entry_of(behind, **PINNED | {"fabric_activate": "never"})
    assert gist(staged) == ("noncompliant", set(), {"firmware-pending"})
    assert gist(entry_of(behind, (), **PINNED)) == ("noncompliant", set(), set())


def test_the_fleet_is_judged_with_every_plan_made_and_a_host_without_one_gets_nothing():
    fleet = {name: facts(adapter(running=version)) for name, version in {"a": OLD, "b": NEW, "c": NEW}.items()}
    hosts = report_of(fleet, **PINNED)["hosts"]
    assert "firmware-skew" in gist(hosts["a"])[1] and "predicted" not in hosts["b"]


def test_a_reboot_loads_what_others_stored_and_a_reset_only_its_own_card():
    policy = {"fabric_firmware": [{"device": CARD, "version": NEW}]}
    cards = adapter(running=OLD), adapter(running=OLD, stored=NEW, bus="4b")
    assert "firmware-pending" in gist(entry_of(facts(*cards), fabric_activate="reboot", **policy))[1]
    assert "firmware-pending" not in gist(entry_of(facts(*cards), fabric_activate="reset", **policy))[1]


def test_a_reboot_does_not_load_what_needs_a_power_cycle():
    host = facts(adapter(running=OLD, stored=NEW, description="Multi-Host card"), boot=booted_by_grub())
    entry = entry_of(host, fabric_kernel_args={"present": ["quiet"]}, fabric_activate="reboot")
    assert gist(entry)[1] == {"kernel-args-policy"}


@pytest.mark.parametrize(("boot", "stays"), [("current", True), ("previous", False)])
def test_a_reboot_takes_only_the_last_boots_lines_out_of_the_log(boot, stays):
    lines = log("mlx5_core 0000:3b:00.0: ENABLE_HCA(0x104) timeout. Will cause a leak of a command resource", boot=boot)
    entry = entry_of(facts(adapter(running=OLD), kernel_log=lines), **PINNED | {"fabric_activate": "reboot"})
    assert "firmware-command-timeout" in {found["rule"] for found in entry["findings"]}
    assert ("firmware-command-timeout" not in gist(entry)[1]) == stays


def test_a_driver_that_the_matrix_does_not_know_shows_before_it_is_installed():
    host, policy = installable(adapter(), version="99.10-1.0.0")
    assert gist(entry_of(host, **policy)) == ("unknown", {"driver-policy"}, {"driver-not-in-matrix"})


def rolled_back():
    host = facts(
        adapter(running="22.43.8002"), driver=driver("doca", "24.10-3.2.5"), journal=[burnt(OLD, "22.43.8002")]
    )
    return report_of({"node1": host}, [OLD], rolls_back=True, fabric_activate="auto")


def test_a_rollback_says_what_it_brings_back():
    status, _fixed, introduced = gist(rolled_back()["hosts"]["node1"])
    assert (status, introduced) == ("noncompliant", {"firmware-vulnerable", "firmware-driver-mismatch"})


@pytest.mark.parametrize(
    "render", [markdown.render, page.render, lambda view: " ".join(text for text, _tone in summary.lines(view, ""))]
)
def test_each_format_for_people_tells_the_consequences(render):
    text = render(View(rolled_back()))
    assert "The plan introduces firmware-driver-mismatch, firmware-vulnerable on node1." in text
    assert "CVSS 9.0" in text and "Wave 1" in text
    text = render(View(report_of({"node1": facts(adapter(running=OLD))}, **PINNED)))
    assert "The plan fixes" in text and "1 host compliant" in text and "introduces" not in text
    assert "The plan leaves" in render(View(staging()))


def staging(**policy):
    return report_of({"node1": facts(adapter(running=OLD))}, **PINNED | {"fabric_activate": "never"}, **policy)


def test_firmware_that_is_stored_on_purpose_raises_no_alarm_unless_the_site_makes_it_an_error():
    report = staging()
    assert not View(report).alarm and View(report).consequences["The plan introduces"][0].subject == "firmware-pending"
    host = report["hosts"]["node1"]
    host["outcome"] = {"state": "staged", "phase": None, "reason": None}
    host["findings"] = host["predicted"]["introduced"]
    assert (View(report).alarm, View(report).consequences) == ("", {})
    assert "firmware-pending" in View(staging(fabric_severity={"firmware-pending": "error"})).alarm


def test_the_summary_of_a_wholly_blocked_plan_does_not_repeat_the_findings_and_asks_for_the_image():
    view = View(report_of({"node1": facts(adapter(running=OLD))}, (), **PINNED))
    text = " ".join(text for text, _tone in summary.lines(view, ""))
    assert "BLOCKED" in text and "The plan leaves" not in text and "After the plan" not in text
    assert "into a folder that fabric_firmware_images names" in text


def test_after_a_rollout_only_what_came_true_is_told():
    report = rolled_back()
    host = report["hosts"]["node1"]
    host["outcome"] = {"state": "deferred", "phase": None, "reason": "busy"}
    assert (View(report).alarm, View(report).consequences) == ("", {})
    host["findings"] = host["predicted"]["introduced"]
    assert View(report).alarm.startswith("The changes introduced firmware-driver-mismatch")


def test_a_blocker_blocks_the_whole_plan_and_takes_back_the_prediction():
    report = report_of({"node1": facts(adapter(running=OLD))}, **PINNED)
    entry = report["hosts"]["node1"]
    rehearsal.amend(entry, {"firmware": Rehearsal(unchecked="Not this.")})
    assert gist(entry)[0] == "compliant" and not any(step["blocked"] for step in entry["plan"])
    assert View(report).consequences["Not checked"][0].text == "Not this."
    rehearsal.amend(entry, {"firmware": Rehearsal("No backup.", "Not this.")})
    assert entry["predicted"]["unchecked"] == []
    assert [step["blocked"] for step in entry["plan"]] == [
        "A real run would fail here. No backup.",
        "A real run would fail at the firmware step.",
    ]
    assert gist(entry) == ("noncompliant", set(), set())


def test_a_rollback_stops_at_a_floor():
    host = facts(adapter("connectx8", "40.47.1026"), journal=[burnt("40.44.1036", "40.47.1026")])
    (step,) = entry_of(host, ["40.44.1036"], rolls_back=True, fabric_activate="auto")["plan"]
    assert "cannot be downgraded below 40.45.1020" in step["blocked"]


@pytest.mark.parametrize("cause", ["no consent", "resets only", "guests", "stranded module", "failed reboot"])
def test_auto_chooses_for_the_driver_that_will_run(cause):
    host, policy = installable(adapter(running="22.39.8002"))
    policy["fabric_firmware"] = [{"version": "auto"}]
    policy["fabric_matrix"] = [{"driver": "24.10-3.2.5", "family": "connectx6dx", "firmware": "22.43.8002"}]

    def steps():
        return [(step["action"], bool(step["blocked"])) for step in entry_of(host, ["22.43.8002"], **policy)["plan"]]

    assert steps() == [("driver", False), ("firmware", False), ("activate", False)]
    if cause in ("no consent", "resets only"):
        policy["fabric_activate"] = "never" if cause == "no consent" else "reset"
    elif cause == "guests":
        host["usage"] = usage(guests=["vm1"])
    elif cause == "stranded module":
        host["driver_files"]["third_party"] = ["ko2iblnd"]
    else:
        host["driver"] = driver("doca", "24.10-3.2.5", loaded_stack="inbox", loaded=None)
        host["journal"] = [{"action": "driver", "device": None, "to": "doca 24.10-3.2.5", "boot_id": "boot-0"}]
    assert steps() == [("driver", True)]


@pytest.mark.parametrize(
    ("mode", "modules", "warned"),
    [("disabled", GPU_MODULES, True), ("translated", GPU_MODULES, False), ("disabled", ["mlx5_core"], False)],
)
def test_turning_the_iommu_on_turns_acs_on(mode, modules, warned):
    bridges = [{"address": "0000:39:01.0", "redirects": False}] * ("nvidia" in modules)
    system = {"iommu": {"mode": mode, "in_bios": True}}
    host = facts(adapter(), system=system, boot=booted_by_grub(), modules=modules, gpu_bridges=bridges)
    entry = entry_of(host, fabric_iommu="passthrough", fabric_activate="reboot")
    assert ("ACS" in entry["plan"][0].get("risk", "")) == warned
    assert gist(entry) == ("compliant", {"iommu-policy"}, {"gpudirect-impaired"} if warned else set())


@pytest.mark.parametrize("at_boot", [True, False])
def test_the_plan_says_if_nothing_is_known_to_load_the_peer_memory_module_at_boot(at_boot):
    before, policy = installable(adapter(), modules=[*GPU_MODULES, "nvidia_peermem"])
    before["peer_memory"] = {"is_loaded": True, "at_boot": at_boot, "open_driver": True}
    (risk,) = View(report_of({"node1": before}, **policy)).consequences["The plan risks"]
    assert ("/etc/modules-load.d" in risk.text) != at_boot


def test_a_change_of_stack_is_announced_and_verified():
    before, policy = installable(adapter(), modules=[*GPU_MODULES, "nvidia_peermem"])
    (risk,) = View(report_of({"node1": before}, **policy)).consequences["The plan risks"]
    assert "rename" in risk.text and "nvidia_peermem" in risk.text
    baseline = verification.baseline(case(before))
    card = adapter()
    card["pfs"][0]["rdma_device"] = "rocep59s0f0"
    outage = {"action": "outage", "before": baseline}
    after = facts(card, driver=driver("doca", "24.10-3.2.5"), modules=GPU_MODULES, journal=[outage])

    lost, renamed = verification.shortfalls(case(after), baseline)
    assert "nvidia_peermem was loaded" in lost and "mlx5_118 is now rocep59s0f0" in renamed
    rules = {"gpudirect-impaired", "rdma-device-renamed"}
    assert rules <= {found.rule for found in findings(after)}
    waivers = [{"rule": rule, "reason": "accepted"} for rule in rules]
    assert verification.shortfalls(case(after, fabric_waivers=waivers), baseline) == []
    assert verification.shortfalls(case({**after, "driver": driver()}), baseline) == []
    del baseline["driver"]  # as release 1.0.0 journalled it
    assert verification.shortfalls(case(after), baseline) == []


def test_the_steps_of_an_audit_import_no_prediction():
    steps = rehearsal.__name__.replace("rehearsal", "steps")
    code = f"import sys; sys.path[:] = {sys.path!r}; import {steps}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    own = {name.rpartition(".")[2] for name in loaded if ".rdma.fabric." in name}
    assert "assess" in own and own.isdisjoint({"predict", "prediction", "consequences", "rehearsal", "driver_change"})
