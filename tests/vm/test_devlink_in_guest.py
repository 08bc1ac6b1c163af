"""The collection's devlink calls and parsers on a real kernel, and the simulator's devlink beside the real one.

netdevsim has no PCI address, so no module would find it. The tests call the modules' own code with its handle.
lab_pldm.c adds what netdevsim lacks: a PCI handle, and the kernel's reader of PLDM packages.
"""

import fnmatch
import json
import subprocess
import textwrap
from pathlib import Path

import pytest

from ansible_collections.rdma.fabric.plugins.plugin_utils.images import intel, pldm
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.binary import BadImage
from tests.sim import Card, Fault, Fleet, Host
from tests.sim.vendor_images import pldm_package

NETDEVSIM, SWITCHES = "netdevsim/netdevsim1", "/sys/kernel/debug/netdevsim/netdevsim1"
IGB, IGB_ID = "0000:01:00.0", 0x10C9
PCI_IDS = ("vendor", "device", "subsystem_vendor", "subsystem_device")
SIMULATED = {"broadcom": "pci/0000:3b:00.0", "intel": "pci/0000:4b:00.0", "nvidia": "pci/0000:5e:00.0"}
HOST_CODE = Path(__file__).resolve().parents[2] / "plugins"
PRELUDE = f"""
import json
from module_utils.base.errors import Unreadable
from module_utils.base.live import LiveMachine
from module_utils.tools import devlink, devlink_flash, devlink_health

machine, DEVICE = LiveMachine(120), {NETDEVSIM!r}

def switch(name, value):
    machine.write_attribute("{SWITCHES}/" + name, value)

def flash(device, name, *more):
    output = machine.execute_to_end([*devlink_flash.flash_command(device, name), *more], "/run/devlink/log", [])
    return dict(devlink_flash.parse_flash(output.stdout)._asdict(), failure=devlink_flash.flash_failure(output))

def reload(argv):
    output = machine.execute(argv)
    said = devlink_flash.parse_reload(output.stdout + output.stderr)
    return [output.status, *said, devlink_flash.reload_failed(machine, DEVICE)]
"""
MATCHING = pldm_package("4.60", [(0x8086, 0x1593, 0, 0), (0x8086, IGB_ID, 0, None)])
PACKAGES = {
    "matching": MATCHING,
    "any-device": pldm_package("4.60", [(0x8086, 0, None, 0)]),
    "other-device": pldm_package("4.60"),
    "other-subsystem": pldm_package("4.60", [(0x8086, IGB_ID, 0x8086, 0x0002)]),
    "bad-checksum": MATCHING.replace(b"simulated", b"Simulated", 1),
    "cut-short": MATCHING[:-1],
}


@pytest.fixture(scope="module")
def lab(guest):
    pack = ["tar", "-C", HOST_CODE, "--exclude=__pycache__", "-c", "module_utils"]
    guest.run("mkdir -p /run/devlink /lib/firmware/lab; tar -C /run/devlink -x", subprocess.check_output(pack))
    for name, package in PACKAGES.items():
        guest.run(f"cat >/lib/firmware/lab/{name}", package)
    guest.run("modprobe psample")
    guest.load("netdevsim")
    guest.load("lab_pldm")
    guest.run("echo 1 1 >/sys/bus/netdevsim/new_device; udevadm settle")
    yield guest
    guest.run("rmmod netdevsim lab_pldm psample; rm -r /run/devlink /lib/firmware/lab", check=False)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    cards = [Card("broadcom"), Card("intel-e810", device_id=IGB_ID), Card()]
    with Fleet(tmp_path_factory.mktemp("fleet"), Host("node", cards)) as fleet:
        for name, package in PACKAGES.items():
            fleet["node"].write(f"/lib/firmware/lab/{name}", package)
        yield fleet["node"]


def call(lab, code):
    """Run code in the guest after PRELUDE, and return its `result`."""
    program = f"{PRELUDE}\n{textwrap.dedent(code)}\nprint(json.dumps(result))"
    return json.loads(lab.run("cd /run/devlink; python3 -", program.encode()))


def transcripts(run, handle, *commands):
    """What each command prints into one log, and its exit status. DEV stands for the handle."""
    script = "".join(f'devlink {command} 2>&1; echo "[exit $?]"; echo ==; ' for command in commands)
    return run(script.replace("DEV", handle)).replace(handle, "DEV").split("==\n")[:-1]


def real(lab, handle, *commands):
    return transcripts(lambda script: lab.run(script).decode(), handle, *commands)


def played(node, vendor, *commands):
    return transcripts(lambda script: node.run(script).stdout, SIMULATED[vendor], *commands)


def test_info(lab):
    as_json, as_text, missing = call(
        lab,
        """
        result = [devlink.info(machine, DEVICE)._asdict()]
        result.append(devlink.parse_info(machine.execute(["devlink", "dev", "info"]).stdout)[DEVICE]._asdict())
        try:
            devlink.info(machine, "0000:02:00.0")
        except Unreadable as error:
            result.append(str(error))
        """,
    )
    versions = {"fixed": {}, "running": {"fw.mgmt": "10.20.30"}, "stored": {"fw.mgmt": "10.20.30"}}
    told = {"driver": "netdevsim", "running": "10.20.30", "stored": "10.20.30", "versions": versions}
    assert as_json == as_text == {"serial_number": None, "psid": None, "board_id": None, **told}
    assert missing == "devlink exited with 1: kernel answers: No such device"


def test_a_flash_its_progress_and_its_refusals(lab):
    done, missing, silent, taken, mismatched = call(
        lab,
        f"""
        result = [flash(DEVICE, "lab/matching"), flash(DEVICE, "lab/none")]
        result.append(flash(DEVICE, "lab/matching", "overwrite", "settings"))
        result += [flash({IGB!r}, "lab/matching"), flash({IGB!r}, "lab/other-device")]
        """,
    )
    assert done["steps"] == ["Preparing to flash", "Flashing", "Flash select", "Flashing done"]
    assert (done["failure"], done["error"], done["activation"]) == (None, None, None)
    assert missing["refusal"] == "missing-file" and "could not load the image from /lib/firmware" in missing["failure"]
    assert silent["failure"].startswith("The flash failed (devlink exited with 1). devlink gives no reason")
    assert taken["steps"][1:4] == ["[6] Flashing", "[5] Flashing", "[8] Flashing"]
    assert (taken["failure"], taken["activation"]) == (None, "reboot")
    assert (mismatched["steps"], mismatched["refusal"]) == (["Preparing to flash"], "wrong-board")


def test_a_reload_that_is_declined_fails_or_works(lab):
    declined, failed, worked = call(
        lab,
        """
        activate = devlink_flash.activate_command(DEVICE)
        reinit = [*activate[:-1], "driver_reinit"]  # the only action that netdevsim has
        result = [reload(activate)]
        switch("fail_reload", "Y")
        result.append(reload(reinit))
        switch("fail_reload", "N")
        result.append(reload(reinit))
        """,
    )
    assert "Requested reload action is not supported by the driver" in declined.pop(2)
    assert declined == [1, [], True, False]
    assert failed == [
        1,
        [],
        "netdevsim: User setup the reload to fail for testing purposes; Invalid argument",
        False,
        True,
    ]
    assert worked == [0, ["driver_reinit"], None, False, False]


def test_a_health_reporter_in_error_and_recovered(lab):
    before, broken, recovered = call(
        lab,
        """
        result = [devlink_health.troubled(machine)]
        switch("health/fail_recover", "Y")
        try:
            switch("health/break_health", "broken")
        except OSError:  # the write returns the error of the recovery
            result.append(devlink_health.troubled(machine))
        switch("health/fail_recover", "N")
        machine.execute(["devlink", "health", "recover", DEVICE, "reporter", "dummy"]).checked()
        result.append(devlink_health.troubled(machine))
        """,
    )
    reporter = {"function": "netdevsim1", "name": "dummy", "errors": 1}
    assert (before, broken, recovered) == ([], [reporter | {"healthy": False}], [reporter | {"healthy": True}])


def test_the_simulator_refuses_a_flash_in_the_kernels_words(lab, simulated):
    missing, masked = "dev flash DEV file lab/none", "dev flash DEV file lab/matching overwrite settings"
    expected = real(lab, f"pci/{IGB}", missing, masked)
    assert played(simulated, "broadcom", missing, masked) == played(simulated, "nvidia", missing, masked) == expected
    assert played(simulated, "intel", missing) == expected[:1]


def test_the_simulator_takes_the_pldm_packages_that_the_kernel_takes(lab, simulated):
    taken, refused = list(PACKAGES)[:2], list(PACKAGES)[2:]
    commands = [f"dev flash DEV file lab/{name}" for name in (*refused, *taken)]
    expected, got = real(lab, f"pci/{IGB}", *commands), played(simulated, "intel", *commands)
    assert got[: len(refused)] == expected[: len(refused)]
    for transcript in (expected, got):
        assert [one.endswith("\n[exit 0]\n") for one in transcript] == [False] * len(refused) + [True] * len(taken)


def test_the_collection_offers_a_card_the_pldm_packages_that_the_kernel_takes(lab):
    files = " ".join(f"/sys/bus/pci/devices/{IGB}/{name}" for name in PCI_IDS)
    card = ":".join(lab.run(f"cat {files}").decode().replace("0x", "").split())

    def fits(package):
        try:
            patterns, _nvm = intel.read_nvm_package(pldm.read_package(package))
        except BadImage:
            return False
        return any(fnmatch.fnmatch(card, pattern) for pattern in patterns)

    transcript = real(lab, f"pci/{IGB}", *(f"dev flash DEV file lab/{name}" for name in PACKAGES))
    assert list(map(fits, PACKAGES.values())) == [one.endswith("[exit 0]\n") for one in transcript]


def test_the_simulator_reloads_in_the_kernels_words(lab, simulated):
    activate, reinit, show = (
        "dev reload DEV action fw_activate",
        "dev reload DEV action driver_reinit",
        "-j dev show DEV",
    )
    unsupported, *working = real(lab, NETDEVSIM, activate, reinit, show, "dev show DEV")
    assert played(simulated, "intel", reinit) == [unsupported]
    assert played(simulated, "nvidia", reinit, show, "dev show DEV") == working

    lab.run(f"echo Y >{SWITCHES}/fail_reload")
    failed = real(lab, NETDEVSIM, reinit, show)[1]
    lab.run(f"echo N >{SWITCHES}/fail_reload; devlink dev reload {NETDEVSIM}")
    simulated.inject(Fault("devlink", "late-failure", match="reload", times=1))
    assert played(simulated, "broadcom", activate, show)[1] == failed


def test_the_simulator_lays_out_info_and_health_as_devlink_does(lab, simulated):
    commands = ("dev info DEV", "-j health show")
    (info, health), (own_info, own_health) = real(lab, NETDEVSIM, *commands), played(simulated, "broadcom", *commands)
    lines = info.replace("netdevsim", "bnxt_en").replace("10.20.30", "218.1.202.0").splitlines()
    assert len(lines) == 8 and [line for line in own_info.splitlines() if line in lines] == lines
    reporter, own = (json.loads(text.splitlines()[0])["health"]["DEV"][0] for text in (health, own_health))
    assert own.items() <= (reporter | {"reporter": "fw"}).items()


def test_an_mfa2_archive_reaches_the_driver_under_lockdown(lab, locked_down):
    """The burn as hca_firmware does it for NVIDIA: from the record, through /lib/firmware, to the fresh query."""
    assert b"Operation not permitted" in lab.run(f"setpci -s {IGB} CACHE_LINE_SIZE=0:0 2>&1", check=False)
    level, outcome, log, left = call(
        lab,
        """
        from module_utils.facts import system
        from module_utils.resources.firmware import flash, records
        from module_utils.vendors.nvidia.flashers import ByDevlink
        from module_utils.vendors.targets import Target

        entry = {"id": records.new_id(), "format": "mfa2", "psid": None, "backup": None, "device": DEVICE}
        record = records.Record(machine, True, dict(entry, to="10.20.30", replaced="10.20.30"), None)
        machine.write_file(record.workspace.image, b"netdevsim takes any image", 0o600)
        target = Target([DEVICE], {"device": DEVICE}, [DEVICE], [], {})
        ended = flash.burn(ByDevlink(machine, target, record.workspace), record)
        result = [system.lockdown(machine), ended["outcome"], machine.read_text(record.workspace.log)]
        result.append([name for name in machine.entries("/lib/firmware") if name.startswith("rdma-fabric")])
        record.discard()
        """,
    )
    assert (level, outcome, left) == ("integrity", {"changed": False, "failed": False, "msg": ""}, [])
    assert log.endswith("Flashing done\n")
