import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.machine import Output
from ansible_collections.rdma.fabric.plugins.module_utils.tools import mstconfig, mstfwreset, mstprivhost
from ansible_collections.rdma.fabric.plugins.module_utils.vendors.nvidia.flashers import judge_flint


def support(levels, types=()):
    def rows(numbers, supported):
        return [f"{n}: Phy-less (any-text)   -{'Supported' if n in supported else 'Not Supported'}  " for n in numbers]

    lines = ["Reset-levels:", *rows((0, 1, 3, 4), levels), ""]
    if types:
        lines += ["Reset-types (relevant only for reset-levels 3,4):", *rows((0, 1, 2), types), ""]
    lines += ["Reset sync (relevant only for reset-level 3):", *rows((0, 1), (0, 1)), ""]
    lines += ["Reset request method:", *rows((0, 3), (0, 3))]
    return mstfwreset.parse_query("\n".join(lines))


@pytest.mark.parametrize(
    ("levels", "types", "live", "options"),
    [
        ((0, 3, 4), (0,), True, "--level 0"),
        ((0, 3, 4), (0, 1), False, "--level 3 --type 0"),
        ((3, 4), (), True, "--level 3"),
        ((3, 4), (1,), True, None),
        ((0, 4), (0,), False, None),
        ((1, 4), (0,), True, None),
    ],
)
def test_a_reset_names_a_level_below_the_reboot(levels, types, live, options):
    argv = mstfwreset.reset_command("mstfwreset", "0000:3b:00.0", support(levels, types), live)
    assert argv == (options and f"mstfwreset -d 0000:3b:00.0 {options} -y reset".split())


@pytest.mark.parametrize(
    ("status", "text", "failure"),
    [
        (0, "Writing Boot image component -   OK\n", None),
        (1, "Burning FW image without signatures - OK\n-E- Burning FS3 image failed: timeout\n", "failed: timeout"),
        (0, "Restoring signature - OK\n-E- Flash write failed\n", "Flash write failed"),
        (
            1,
            "-E- Flash erase failed\n  This may indicate that a FW image was already updated on flash, but not loaded",
            "load it by a reset",
        ),
        (-9, "Burning FW image without signatures - 40%", "killed by signal 9"),
        (
            1,
            "Burn process will not be failsafe.\n Continue ? (y/n) [n] : -E- Aborted by user\n",
            "without the failsafe",
        ),
    ],
)
def test_ok_is_not_success(status, text, failure):
    verdict = judge_flint(Output("mstflint", status, text, ""), {"device": "0000:3b:00.0", "security": None})
    assert failure in verdict if failure else verdict is None


def test_read_only_rows():
    card = mstconfig.parse_query(" RO      ATS_ENABLED   0   0   0\n*RO      ROCE_EN   0   1   1\n")
    assert card.read_only == list(card.settings) == ["ATS_ENABLED", "ROCE_EN"]


def test_the_advice_after_a_write():
    assert mstconfig.asks_for_power_cycle("Done!\n-I- Please power cycle machine to load new configurations.\n")
    assert not mstconfig.asks_for_power_cycle("  POWER_CYCLE_EN  0  1\n-I- Please reboot machine to load them.\n")


def test_privilege_level():
    assert mstprivhost.parse_level("Host configurations\n---\nlevel       : RESTRICTED\n") == "RESTRICTED"
    assert mstprivhost.parse_level("-E- Failed to open the device\n") is None


SENDING = "-I- Sending Reset Command To Fw             -"


@pytest.mark.parametrize(
    ("text", "declined"),
    [
        ("-E- Failed to Identify Device: 0000:3b:00.0, mopen: No such file or directory.", True),
        (f"{SENDING}Done\n-E- Failed to get the driver status: unknown mode", True),
        (f"{SENDING}Failed\n-E- Failed to send Register MFRL: Bad parameter (265).", True),
        (f"{SENDING}Failed\n-E- Failed to send Register MFRL: ME_REG_ACCESS_DEV_BUSY (259).", True),
        (f"{SENDING}Failed\n-E- Failed to send Register MFRL: ME_ICMD_STATUS_EXECUTE_TO (521).", False),
        (f"{SENDING}Done\n-E- Failed to send Register MFRL: Bad parameter (265).", False),
        (f"{SENDING}Done\n-I- Stopping Driver   -Done\n-I- Resetting PCI   -Failed\n-E- It is not supported.", False),
    ],
)
def test_a_reset_is_declined_only_if_it_cannot_have_begun(text, declined):
    assert mstfwreset.parse_reset(text).declined == declined
