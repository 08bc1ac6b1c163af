"""What devlink prints for Broadcom's and Intel's drivers, in the words of the kernel's source."""

import json

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import Unreadable
from ansible_collections.rdma.fabric.plugins.module_utils.base.machine import Output
from ansible_collections.rdma.fabric.plugins.module_utils.tools import devlink, devlink_flash
from tests.fuzz.targets import Parrot

ADDRESS, HANDLE = "0000:3b:00.0", "pci/0000:3b:00.0"
VERSIONS = {
    "fixed": {"board.id": "SIM 1 Rev 0."},
    "running": {"fw.psid": "0.0.6", "fw": "216.1.216.0", "fw.app.name": "Two  blanks"},
    "stored": {"fw": "218.1.220.0"},
}
TEXT = f"{HANDLE}:\n  driver bnxt_en\n  serial_number 00-01\n  versions:\n" + "".join(
    f"      {kind}:\n" + "".join(f"        {name} {value}\n" for name, value in section.items())
    for kind, section in VERSIONS.items()
)
JSON = json.dumps({"info": {HANDLE: {"driver": "bnxt_en", "serial_number": "00-01", "versions": VERSIONS}}})


def failure(text, status=1):
    return devlink_flash.flash_failure(Output("devlink", status, text, ""))


@pytest.mark.parametrize("printed", [TEXT, JSON], ids=["text", "json"])
@pytest.mark.parametrize("device", [ADDRESS, HANDLE])
def test_info_keeps_every_version_and_takes_no_version_for_a_psid(printed, device):
    expected = devlink.Info("bnxt_en", "00-01", None, "216.1.216.0", "218.1.220.0", "SIM 1 Rev 0.", VERSIONS)
    assert devlink.info(Parrot(printed), device) == expected


def test_a_section_that_the_driver_lacks_is_empty():
    info = devlink.parse_info(f"{HANDLE}:\n  driver bnxt_en\n")[HANDLE]
    assert (info.board_id, info.versions) == (None, {"fixed": {}, "running": {}, "stored": {}})


def test_a_flash_has_no_overwrite_mask():
    assert devlink_flash.flash_command(ADDRESS, "a.pkg") == ["devlink", "dev", "flash", HANDLE, "file", "a.pkg"]


@pytest.mark.parametrize(
    ("last", "activation"),
    [
        ("Activate new firmware by devlink reload", "reset"),
        ("Activate new firmware by rebooting the system", "reboot"),
        ("Activate new firmware by power cycling the system", "power-cycle"),
        ("Flashing done", None),
    ],
)
def test_the_last_status_names_the_activation(last, activation):
    text = f"Preparing to flash\n[fw.mgmt] Erasing\n{last}\n"
    steps = ["Preparing to flash", "[fw.mgmt] Erasing", last]
    assert devlink_flash.parse_flash(text) == devlink_flash.Flash(steps, activation, False, None, None)
    assert failure(text, 0) is None


@pytest.mark.parametrize(
    ("error", "refusal"),
    [
        ("failed to locate the requested firmware file", "missing-file"),
        ("ice: Firmware image has no record matching this device", "wrong-board"),
        ("bnxt_en: PKG install error : Invalid device", "wrong-board"),
        ("bnxt_en: PKG install error : Invalid package", "bad-image"),
        ("bnxt_en: PKG install error : Authentication error", "unsigned"),
        ("bnxt_en: HWRM_NVM_INSTALL_UPDATE failure due to Anti-rollback detected", "downgrade"),
        ("ice: Component cannot be downgraded", "downgrade"),
        ("ice: Component comparison stamp is lower than running image", "downgrade"),
        ("ice: Component version is lower than the running image", "downgrade"),
        ("ice: Component version is identical to running image", "identical"),
        ("ice: Current firmware does not support unified update", "prerequisite"),
        ("ice: Failed to acquire device flash lock", "busy"),
        ("bnxt_en: flash update not supported from a VF", "unsupported"),
        ("bnxt_en: HWRM_NVM_INSTALL_UPDATE failure", None),
        ("ice: Timed out waiting for firmware", None),
    ],
)
@pytest.mark.parametrize("between", ["", "\n"], ids=["one-log", "two-streams"])
def test_a_refusal_is_told_from_a_flash_that_broke_off(error, refusal, between):
    text = f"Preparing to flash\nCanceling previous pending update{between}Error: {error}.\n\n"
    said = devlink_flash.parse_flash(text)
    assert (said.error, said.refusal, said.cancelled_pending) == (error, refusal, True)
    assert error in failure(text) and ("Query the card" in failure(text)) == (refusal is None)


def test_a_failure_without_a_message_points_to_the_kernel_log():
    assert failure("Preparing to flash\n").startswith(
        'The flash failed (devlink exited with 1 after "Preparing to flash"). devlink gives no reason'
    )
    assert failure("", -9).startswith("The flash failed (devlink was killed by signal 9). Query the card")


@pytest.mark.parametrize(
    ("text", "declined"),
    [
        ("Error: bnxt_en: Device not capable, requires reboot.\nkernel answers: Operation not supported\n", True),
        ("Error: bnxt_en: Reset denied by firmware, it may be inhibited by remote driver.\n", True),
        ("Error: ice: EMP reset is not available. To activate firmware, a reboot or power cycle is needed.\n", True),
        ("Error: ice: No pending firmware update.\nkernel answers: Operation canceled\n", True),
        ("devlink answers: Operation not supported\n", True),
        ('Unknown option "action"\n', True),
        ("Error: bnxt_en: Activation incomplete.\nkernel answers: Connection timed out\n", False),
        ("Error: ice: Device still resetting after 1 minute.\n", False),
    ],
)
def test_a_declined_reload_is_told_from_a_failed_one(text, declined):
    said = devlink_flash.parse_reload(text)
    assert said.error and (said.performed, said.declined) == ([], declined)


def test_a_warning_is_no_error():
    text = (
        "Warning: mlx5_core: reload while VFs are present is unfavorable.\nreload_actions_performed:\n    fw_activate\n"
    )
    assert devlink_flash.parse_reload(text) == devlink_flash.Reload(["fw_activate"], None, False)


def test_reload_failed():
    shown = Parrot(json.dumps({"dev": {HANDLE: {"reload_failed": True}, "pci/0000:3b:00.1": {}}}))
    assert [devlink_flash.reload_failed(shown, device) for device in (ADDRESS, "0000:3b:00.1")] == [True, False]
    with pytest.raises(Unreadable):
        devlink_flash.reload_failed(Parrot(""), ADDRESS)
