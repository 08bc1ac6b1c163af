"""Ansible against simulated hosts."""

import pytest

from tests.sim import Fault, Fleet, Host

pytestmark = pytest.mark.oldest


def play(*tasks, **keywords):
    return [{"hosts": "all", "gather_facts": False, "tasks": list(tasks), **keywords}]


def test_become_files_and_lost_hosts(tmp_path):
    hosts = [
        Host("ops", user="ops"),
        Host("nosudo", user="ops", sudo=False),
        Host("off", reachable=False),
        Host("dropped", faults=[Fault("ssh", "drop", match="slurp")]),
    ]
    fleet = Fleet(tmp_path, *hosts, variables={"word": "hello"})
    tasks = (
        {"copy": {"content": "{{ word }}", "dest": "/etc/motd", "mode": "0600"}},
        {"fetch": {"src": "/etc/motd", "dest": f"{tmp_path}/{{{{ inventory_hostname }}}}", "flat": True}},
    )
    result = fleet.play(play(*tasks, become=True))
    assert result.status == 4 and result.report is None, result.output
    assert (tmp_path / "ops").read_text() == "hello"
    assert "sudo: not found" in result.output and not fleet["nosudo"].path("/etc/motd").exists()
    assert "[off]: UNREACHABLE" in result.output and "[dropped]: UNREACHABLE" in result.output


@pytest.mark.slow
def test_the_reboot_action(tmp_path):
    fleet = Fleet(tmp_path, Host("back"), Host("lost", comes_back=False))
    result = fleet.play(play({"reboot": {"reboot_timeout": "{{ 1 if inventory_hostname == 'lost' else 60 }}"}}))
    assert "changed: [back]" in result.output and "fatal: [lost]" in result.output, result.output
    assert [node.boots for node in fleet] == [1, 0]


def test_killing_the_controller_ends_only_what_is_not_detached(tmp_path):
    with Fleet(tmp_path, Host("one")) as fleet:
        node = fleet["one"]
        script = "setsid sh -c 'touch started; sleep 1.5; touch detached' >/dev/null 2>&1 & sleep 60; touch attached"
        run = fleet.start(play({"raw": script}))
        node.wait_for(lambda _host: node.path("/root/started").exists(), timeout=60)
        assert run.kill().status < 0
        node.settle()
        assert node.path("/root/detached").exists() and not node.path("/root/attached").exists()


def test_a_module_runs_without_the_controller_and_a_fleet_reopens(tmp_path):
    Fleet(tmp_path).add(Host("one"), groups=["rack"])
    fleet = Fleet(tmp_path)
    arguments = {"path": "/etc/new", "state": "directory"}
    assert fleet["one"].module("ansible.builtin.file", arguments, check=True)["changed"]
    assert not fleet["one"].path("/etc/new").exists() and fleet.groups == {"rack": ["one"]}
