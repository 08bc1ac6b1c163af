"""Stands in for mstfwreset and mlxfwreset. tests/sim_checks/test_sim_resets.py holds it to the real tool."""

from .. import kernel, topology
from ..standin import Exit
from . import common, real, resets

NEEDS_ROOT = True
FAILURE = (1, "-E- {reason}.", "")
_WITH_VALUE = ("d", "device", "l", "level", "t", "type", "sync", "method")
_LEVELS = {
    0: 'Driver, PCI link, network link will remain up ("live-Patch")',
    1: 'Only ARM side will not remain up ("Immediate reset").',
    3: "Driver restart and PCI reset",
    4: "Warm Reboot",
}
_TYPES = {
    0: "Full chip reset",
    1: "Phy-less reset (keep network port active during reset)",
    2: "NIC only reset (for SoC devices)",
    4: "ARM OS shut down",
}
_SYNCS = {0: "Tool is the owner", 1: "Driver is the owner"}
_METHODS = {0: "Link Disable method", 1: "Hot reset (SBR)"}


def changes(call):
    return common.parse(call.arguments, _WITH_VALUE)[1][:1] in (["r"], ["reset"], ["reset_fsm_register"])


def _error(text):
    return Exit(1, f"-E- {text}.")


def mstfwreset(call):
    options, words = common.parse(call.arguments, _WITH_VALUE)
    if real.answers(call, options.get("d")):
        real.run(call)
    common.answer_version(call, options)
    numbers = [options.get(name, "0") for name in ("l", "sync", "t", "type")]
    known = options.keys() <= {*_WITH_VALUE, "y"} and all(map(str.isdigit, numbers))
    if "d" not in options or not known or " ".join(words) not in ("q", "query", "r", "reset"):
        raise Exit(2, err=f"usage: {call.name} --device DEVICE [options] {{q,query,r,reset}}\n{call.name}: error")
    card = _open(call, options["d"])
    if words[0] in ("q", "query"):
        _query(call, card)
    else:
        _reset(call, card, options)


def _open(call, name):
    if not call.is_root:
        raise _error("Only root user can run this tool")
    card, reason = common.locate(call.host, name)
    if not card or common.locked_down(call):
        raise _error(f"Failed to Identify Device: {name}, mopen: {reason or 'Permission denied'}")
    if card.chip.layout == "FS2":
        raise _error(f"Unsupported Device: {name} ({card.chip.title})")
    if card.recovery:
        raise _error(f"{call.name} is not supported for device in Flash Recovery mode")
    return card


def _query(call, card):
    if not card.reset_levels:
        raise _error("There is no supported reset-level")
    _section("Reset-levels", _LEVELS, sorted(card.reset_levels) + [1] * _shuts_arm_down(call, card))
    _section("Reset-types (relevant only for reset-levels 3,4)", _TYPES, [0] + [4] * _shuts_arm_down(call, card))
    syncs = _syncs(call, card)
    if 2 in syncs:
        _section("Reset sync (relevant only for reset-level 3)", _SYNCS | {2: "FW is the owner"}, syncs)
        _section("Reset request method (relevant only for reset-level 3)", _METHODS, [1, 0] if syncs == [2] else [0, 1])
    else:
        _section("Reset-sync (relevant only for reset-level 3)", _SYNCS, syncs)


def _shuts_arm_down(call, card):
    return bool(card.is_dpu and card.arm_shutdown) and common.at_least(call, "4.31")


def _section(title, rows, supported):
    """The first that is supported is the default."""
    print(f"\n{title}:")
    for number, text in rows.items():
        status = "Supported" if number in supported else "Not Supported"
        print(f"{number}: {text:62}-{status:14}{'(default)' * ([number] == supported[:1])}")


def _syncs(call, card):
    """Only from 4.31, and if the firmware can own a reset, does the tool ask the card whether it may own one itself."""
    new = common.at_least(call, "4.31")
    offered = set(card.reset_syncs) if new and 2 in card.reset_syncs else {0, *card.reset_syncs} - {2}
    return sorted(offered - {0} if new and card.family.startswith("bluefield") else offered)


def _reset(call, card, options):
    if call.host.guest and call.host.cpu != "arm":
        raise _error("The tool is not supported on virtual machines")
    level = int(options.get("l", min(card.reset_levels, default=4)))
    sync = int(options.get("sync", _syncs(call, card)[0])) if level == 3 else 0
    if level == 1 and _shuts_arm_down(call, card):
        raise common.not_simulated(call)
    if level not in card.reset_levels:
        raise _error(f"Reset-level '{level}' is not supported in the current state of this device")
    if sync and (sync == 2 or sync not in _syncs(call, card)):
        raise _error(f"Requested reset sync '{sync}' is not supported")
    print(f"\nThe reset level for device, {options['d']} is:\n\n{level}: {_LEVELS[level]}")
    if not common.confirm(options, "Continue with reset?[y/N] "):
        raise _error("Aborted by user")
    tool_owned = level == 3 and sync == 0
    if tool_owned:
        _take_over(call, card)
    if card.restricted or card.awaits_power_cycle:
        raise _error(f"Failed to send Register MFRL: {'Method not supported' if card.restricted else 'Bad parameter'}")
    if level == 4:
        with call.edit(redraw=False) as host:
            kernel.shut_down(host)
        raise Exit(0, f"-I- {'Sending reboot command to machine':40}-Done")
    resets.perform(call, card, level, sync)
    for step in ["Sending Reset Command To Fw"] + ["Stopping Driver", "Resetting PCI", "Starting Driver"] * tool_owned:
        print(f"-I- {step:40}-Done")
    if "late-failure" in call.faults:
        raise _error("Firmware reset failed, retry operation or reboot machine")
    print("-I- FW was loaded successfully.")


def _take_over(call, card):
    if any("opensm" in process.name for process in call.host.processes):
        raise _error('Please stop "opensm" manually and resume operation!')
    with call.edit() as host:  # the VFs are gone even if the reset is then refused
        edited = host.card(card.address)
        edited.reset_handshake_stuck = False  # the tool clears it as it gives up
        for function in (topology.Function(edited, pf) for pf in edited.pfs[:2]):
            if function.bound:
                kernel.set_vf_count(host, function, 0)
    for pf in card.pfs:
        if pf.driver not in (None, "mlx5_core"):
            raise _error(f"mlxfwreset doesn't support 3rd party driver ({pf.driver})!")
    if card.reset_handshake_stuck:
        raise _error("The fsm register is busy")
    if card.multi_host or (card.socket_direct and not call.host.mft and not common.at_least(call, "4.31")):
        raise _error("fsm sync timed out")
