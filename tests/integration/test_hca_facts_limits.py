"""Hosts at the limits, audited together under a cap on memory and CPU time. None costs more than a finding."""

import pytest

from tests.sim import Card, Fleet, Port, scenarios

pytestmark = pytest.mark.slow

ASSERTION = "mlx5_core 0000:3b:00.0: device's health compromised - reached miss count"
FLOOD = "[   77.000000] mlx5_core 0000:3b:00.0: some message that comes again and again, ninety bytes long"
CAPPED = '#!/bin/sh\nulimit -d 409600; ulimit -t 60\nexec /usr/bin/python3 "$@"'
# A limit of zero on the size of files fails each write, as a full disk does.
NO_ROOM = '#!/bin/sh\nulimit -f 0\nexec /usr/bin/python3 "$@"'


def script(text):
    return f"#!/bin/sh\n{text}"


def hosts():
    yield scenarios.healthy("sound")
    yield scenarios.healthy("full-disk", programs={"python": NO_ROOM})
    flood = f"yes '{FLOOD}' | head -c 100000000; echo; echo \"[ 99.000000] {ASSERTION}\""
    yes = {"yes": "/usr/bin/yes"}
    yield scenarios.healthy("long-log", programs=yes | {"dmesg": script(flood)})
    yield scenarios.healthy("endless-tools", programs=yes | dict.fromkeys(("devlink", "mstflint"), script("exec yes")))
    log = r"printf '[ 0.000000] Linux \377\376\n[ 9.000000] \200 %s\n' " + f'"{ASSERTION}"'
    files = {"/etc/os-release": b'ID=debian\nPRETTY_NAME="D\xe9bian"\n', "/proc/cmdline": b"ro \xff\n"}
    card = scenarios.healthy().cards[0].but(ports=[Port(netdev="odd")])
    yield scenarios.healthy("not-utf8", cards=[card], files=files, programs={"dmesg": script(log)})
    card = Card("connectx7", ports=1, vfs=127)
    yield scenarios.healthy("many-vfs", cards=[card] * 16)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("limits")) as fleet:
        for host in hosts():
            capped = host.but(programs={"python": CAPPED} | host.programs)
            fleet.add(capped, variables={"ansible_python_interpreter": "/usr/bin/python"})
        folder = fleet["not-utf8"].path("/sys/class/net/odd").resolve()
        folder.rename(folder.with_name("odd\udcff"))
        variables = {"fabric_fail_on": "never", "fabric_tool_timeout": 300, "fabric_report_formats": ["json"]}
        result = fleet.play("playbooks/audit.yml", extra_vars=variables, timeout=900)
    assert result.status == 0, result.output
    return result.report["hosts"]


def by_rule(host):
    return {finding["rule"]: finding for finding in host["findings"]}


def test_the_sound_host_is_not_affected(audited):
    assert audited["sound"]["status"] == "compliant"


def test_a_kernel_log_of_100_mb(audited):
    found = by_rule(audited["long-log"])
    assert "only its end was searched" in found["fact-unreadable"]["message"]
    assert "firmware-health-failure" in found


def test_tools_that_never_stop_printing(audited):
    assert audited["endless-tools"]["status"] == "unknown"
    assert "printed more than 16 MiB" in by_rule(audited["endless-tools"])["firmware-unreadable"]["actual"]


def test_bytes_that_are_not_utf8(audited):
    host = audited["not-utf8"]
    assert "firmware-health-failure" in by_rule(host)
    assert host["facts"]["system"]["os"]["name"] == "D\ufffdbian"
    assert host["facts"]["adapters"][0]["pfs"][0]["netdevs"] == ["odd\ufffd"]


def test_16_cards_of_127_vfs(audited):
    host = audited["many-vfs"]
    assert [len(adapter["vfs"]) for adapter in host["facts"]["adapters"]] == [127] * 16
    assert host["status"] == "compliant"


def test_a_full_disk(audited):
    assert audited["full-disk"]["status"] == "unknown"
    assert "temporary directory" in by_rule(audited["full-disk"])["host-unreadable"]["actual"]
