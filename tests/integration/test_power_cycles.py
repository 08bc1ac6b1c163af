"""Whole rollouts that power-cycle simulated hosts, through sushy-tools and through ipmitool and ipmi_sim."""

import base64
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.integration.clusters import NEW, OLD, cluster, outcomes, outdated, reason, running
from tests.services.bmcs import PASSWORD, USERNAME, Ipmi, Redfish
from tests.sim import Fleet, Host
from tests.sim.schedulers import Slurm

COMPLIANCE = "playbooks/compliance.yml"
ROLE = [{"hosts": "all", "gather_facts": False, "roles": ["rdma.fabric.rollout"]}]
SECRETS = [PASSWORD.encode(), *(base64.b64encode(f"{USERNAME}{mark}{PASSWORD}".encode())[:-4] for mark in ":\n")]


def cold(name, **fields):
    """A host whose card loads new firmware only when the power has gone."""
    return Host(name, [outdated(multi_host=True, firmware_needs_power_cycle=True)], **fields)


def vaulted(folder):
    """Put the password into a vault. Return the arguments by which a run has it as `bmc_password`."""
    (folder / "key").write_text("key")
    key = ["--vault-password-file", str(folder / "key")]
    argv = [Path(sys.executable).with_name("ansible-vault"), "encrypt_string", *key, "--stdin-name", "bmc_password"]
    (folder / "vault.yml").write_text(
        subprocess.run(argv, input=PASSWORD, text=True, capture_output=True, check=True).stdout
    )
    return ["-e", f"@{folder}/vault.yml", *key]


def path_that_logs_ipmitool(folder):
    """ipmitool blanks a password in its own command line, and is gone too soon to be seen."""
    (folder / "ipmitool").write_text(f'#!/bin/sh\necho "$@" >> "$0.log"\nexec {shutil.which("ipmitool")} "$@"\n')
    (folder / "ipmitool").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def leaks(*paths):
    found = set()
    for path in paths:
        try:
            content = b"" if path.is_symlink() else path.read_bytes()
        except OSError:
            continue
        found.update(str(path) for secret in SECRETS if secret in content)
    return found


def files(folder):
    return [Path(parent, name) for parent, _folders, names in os.walk(folder) for name in names]


def descendants(pid):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return []
    return [*children, *(one for child in children for one in descendants(child))]


@pytest.mark.oldest
def test_only_the_stand_in_can_shut_a_simulated_host_down(tmp_path):
    with Fleet(tmp_path, Host("node")) as fleet:
        node = fleet["node"]
        assert node.run("readlink -f $(which shutdown)").stdout.strip() == "/.sim/bin/standin"
        assert node.module("host_power")["identity"] == [node.state.uuid, node.state.serial, None]
        assert "restarted" in node.module("host_power", {"shut_down": "another boot"})["refusal"]
        assert node.module("host_power", {"shut_down": node.state.boot_id}, check=True)["changed"]
        assert not node.is_off and not node.changes()
        node.module("host_power", {"shut_down": node.state.boot_id})
        assert node.is_off


def test_a_host_that_could_not_shut_down_says_so_at_the_first_check(tmp_path):
    with Fleet(tmp_path, Host("bare", without=["shutdown"]), Host("sysv", without=["systemctl"])) as fleet:
        assert "no program `shutdown`" in fleet["bare"].module("host_power")["msg"]
        assert fleet["sysv"].module("host_power")["identity"]


@pytest.mark.slow
def test_a_window_cycles_hosts_by_both_protocols_and_the_password_is_written_nowhere(tmp_path):
    asking = Host("first", [outdated(fw_ctrl=False, firmware_needs_power_cycle=True)])  # as only its burn shows
    hosts = asking, cold("second", stateless=True), Host("admin")
    policy = {"fabric_hosts": "first,second", "fabric_serial": [2], "fabric_window": 2}
    with cluster(tmp_path, *hosts, **policy) as fleet, Redfish(fleet["first"], fleet["second"]) as redfish:
        with Ipmi(fleet["first"]) as ipmi:
            with fleet["admin"].edit() as truth:
                truth.binds = [str(redfish.folder)]
            secret = {"password": "{{ bmc_password }}"}
            fleet.host_vars["first"]["fabric_power"] = ipmi.variable | secret | {"ipmi": "{{ bmc_address }}"}
            fleet.host_vars["first"]["bmc_address"] = ipmi.variable["ipmi"]
            fleet.host_vars["second"]["fabric_power"] = redfish.variable | secret | {"via": "admin"}
            vault = vaulted(tmp_path)
            environment = {"ANSIBLE_LOG_PATH": str(tmp_path / "log"), "PATH": path_that_logs_ipmitool(tmp_path)}
            run = fleet.start(COMPLIANCE, "-vvvv", *vault, environment=environment)
            found, stored = set(), set()
            while run.running:  # the run directory and the command lines do not last
                pickles = [path for path in files(fleet.path / ".ansible") if path.suffix == ".pickle"]
                stored.update(path.parent.name for path in pickles)
                found |= leaks(*pickles, *(Path(f"/proc/{pid}/cmdline") for pid in descendants(run.process.pid)))
                time.sleep(0.3)
            result = run.wait()
            assert outcomes(result) == {"first": "done", "second": "done"} and not result.status, result.output
            assert ipmi.switched == redfish.switched == ["on"]
        assert [(running(node), node.boots) for node in (fleet["first"], fleet["second"])] == [([NEW], 1)] * 2
        assert fleet["admin"].boots == 0 and not fleet["admin"].changes()
        fleet.host_vars["first"]["fabric_power"]["username"] = "{{ bmc_password }}"
        snapshots = fleet.play("playbooks/snapshot.yml", *vault[:2])  # which needs no key to the vault
        assert not snapshots.status, snapshots.output
        assert {"hosts", "policies", "identities"} <= stored and "power-cycle" in (tmp_path / "log").read_text()
        assert "chassis power on" in (tmp_path / "ipmitool.log").read_text()
        assert not found | leaks(*files(tmp_path))


@pytest.mark.slow
def test_a_bmc_that_cannot_be_used_is_found_under_check_and_costs_no_outage(tmp_path):
    names = ["foreign", "locked", "untrusted"]
    slurm = Slurm(tmp_path / "slurm", names)
    policy = {"fabric_scheduler": "slurm", "fabric_scheduler_command": slurm.command, "fabric_serial": [3]}
    fleet = cluster(tmp_path, *map(cold, names), **policy, fabric_max_failures=3)
    with fleet, Ipmi(fleet["locked"]) as ipmi, Redfish(fleet["untrusted"]) as redfish:
        fleet.host_vars["foreign"]["fabric_power"] = ipmi.variable
        fleet.host_vars["locked"]["fabric_power"] = ipmi.variable | {"password": "wrong"}
        fleet.host_vars["untrusted"]["fabric_power"] = redfish.variable | {"ca_path": "{{ omit }}"}
        words = dict(zip(names, ("belongs to another host", "refuses the login", "is not trusted"), strict=True))
        checked, result = fleet.play(COMPLIANCE, "--check"), fleet.play(COMPLIANCE)
        for name, expected in words.items():
            assert expected in checked.report["hosts"][name]["plan"][-1]["blocked"], checked.output
            assert outcomes(result)[name] == "failed" and expected in reason(result, name), result.output
            assert not (fleet[name].changes() or slurm.changes(name))
        assert not (ipmi.switched or redfish.switched)


@pytest.mark.slow
def test_in_a_role_the_sites_tasks_win_and_a_host_that_stays_off_is_held(tmp_path):
    names = ["dark", "own"]
    slurm = Slurm(tmp_path / "slurm", names)
    policy = {"fabric_scheduler": "slurm", "fabric_scheduler_command": slurm.command, "fabric_serial": [2]}
    with cluster(tmp_path, *map(cold, names), **policy) as fleet, Redfish(*fleet) as bmc:
        bmc.misbehave(stays_off=True)
        fleet.variables["fabric_power"] = bmc.variable | {"shutdown_timeout": 60}
        cut = f"from tests.sim import Node; Node({fleet['own'].root!r}).power_cycle()"
        command = {"argv": [sys.executable, "-c", cut], "chdir": str(Path(__file__).parents[2])}
        (tmp_path / "cut.yml").write_text(
            json.dumps([{"ansible.builtin.command": command, "delegate_to": "localhost"}])
        )
        fleet.host_vars["own"]["fabric_power_cycle_tasks"] = str(tmp_path / "cut.yml")
        fleet.host_vars["dark"]["fabric_reboot_timeout"] = 1
        checked = fleet.play(ROLE, "--check", "--limit", "dark")
        assert "its BMC was not checked" in " ".join(checked.output.split()), checked.output
        result = fleet.play(ROLE, "-vvv")
        assert outcomes(result) == {"dark": "failed", "own": "done"}, result.output
        assert "stays off" in reason(result, "dark")
        assert "FAILED: it was shut down and stays off" in slurm.reason("dark")
        assert bmc.switched == ["on"] and not fleet["own"].calls("shutdown")
        assert fleet["dark"].is_off and running(fleet["dark"]) == [OLD]
        assert "may be off" in result.report["hosts"]["dark"]["findings"][0]["message"]
        assert PASSWORD not in result.output


@pytest.mark.oldest
@pytest.mark.parametrize("playbook", [COMPLIANCE, ROLE], ids=["playbook", "role"])
def test_a_bad_value_is_refused_without_showing_the_password(tmp_path, playbook):
    power = {"redfish": "https://127.0.0.1", "username": USERNAME, "password": PASSWORD}
    with Fleet(tmp_path, Host("template"), Host("undefined")) as fleet:
        fleet.host_vars["template"]["fabric_power"] = power | {"password": PASSWORD + "{{"}
        fleet.host_vars["undefined"]["fabric_powr"] = power | {"redfish": "{{ nowhere }}"}
        result = fleet.play(playbook, "-vvvv")
    assert result.status and "fabric_power cannot be read for template" in result.output
    assert "nowhere is undefined" in result.output and PASSWORD not in result.output
