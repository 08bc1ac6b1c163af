"""mstflint and flint. The stand-in knows `query`, `burn`, `ir` and `ri`, and leaves image files to the real tool."""

import os

from .. import spelling
from ..card.memory import IDLE, Memory
from ..standin import Exit
from . import common, real

NEEDS_ROOT = True
FAILURE = (1, "-E- {reason}", "")
REAL = "/.sim/usr/bin/mstflint"
_WITH_VALUE = ("d", "device", "i", "image")
_QUERIES, _BURNS = ("q", "query"), ("b", "burn")
_HELD = (
    'Can not obtain Flash semaphore. You can run "flint -clear_semaphore -d <device>" to force semaphore unlock. '
    "See help for details."
)


def changes(call):
    options, words = common.parse(call.arguments, _WITH_VALUE)
    return "clear_semaphore" in options or (
        words and words[0] not in (*_QUERIES, "v", "verify", "ri", "query_bfb_components")
    )


def mstflint(call):
    options, words = common.parse(call.arguments, _WITH_VALUE)
    command = words[0] if words else None
    if real.answers(call, options.get("d")):
        real.run(call, start_burn(call, options).record() if command in _BURNS else None)
    common.answer_version(call, options)
    if "d" not in options:
        os.execv(REAL, ["mstflint", *call.arguments])
    if options.keys() - {"d", "i", "y", "no"} or command not in (*_QUERIES, *_BURNS, "ir", "ri"):
        raise common.not_simulated(call)
    if command in _QUERIES:
        return _query(call, open_card(call, options["d"]), words[1:] == ["full"])
    from . import burn

    if command in _BURNS:
        with start_burn(call, options) as attempt:
            return burn.burn(call, options, attempt)
    card = open_card(call, options["d"])
    return burn.reactivate(call, card, options["d"]) if command == "ir" else burn.read_image(card, words[1])


def start_burn(call, options):
    from .. import images
    from . import flash

    flags = [word for word in call.arguments if word[:1] == "-" and word.lstrip("-") not in _WITH_VALUE]
    attempt = flash.Attempt(call, options.get("d", ""), flags)
    if os.path.isfile(options.get("i", "")):
        with open(options["i"], "rb") as file:
            if (start := file.read(0x4000)).startswith((images.OLD_MAGIC, images.NEW_MAGIC)):
                attempt.burn.image_psid, attempt.burn.image_version = images.image_identity(start)
    return attempt


def open_card(call, name):
    card, reason = common.locate(call.host, name)
    if not call.is_root:
        reason = "Permission denied"
    elif card and common.locked_down(call):
        reason = "No such file or directory"
    if reason:
        told = "" if common.at_least(call, "4.31") else f"{reason}. MFE_CR_ERROR"
        raise Exit(1, f"-E- Cannot open Device: {name}. {told}")
    if not common.answers(call.host, name):
        raise Exit(1, f"-E- Cannot open Device: {name}. File exists. MFE_ICMD_BAD_PARAM")
    if not card.fw_ctrl and flash_is_held(call, card):
        raise Exit(1, f"-E- Cannot open Device: {name}. {_HELD}")
    return card


def flash_is_held(call, card):
    return "semaphore" in call.faults or "flash" in Memory("", card).held


def spell(call, card, version):
    major, minor, build = spelling.parts(version)
    padded = minor >= 100 or (card.chip.layout == "FS3" and not common.at_least(call, "4.4"))
    return f"{major}.{minor:04d}.{build:04d}" if padded else spelling.firmware(version)


def _query(call, card, full):
    old = card.chip.layout == "FS2"
    rows = [("Image type", card.chip.layout), ("FW Version", spell(call, card, card.stored))]
    if card.stored != card.firmware and not card.recovery:
        rows.append(("FW Version(Running)", spell(call, card, card.firmware)))
    rows.append(("FW Release Date", "31.1.2024"))
    if full and not old:
        rows += [("Part Number", f"{card.part_number}_Ax"), ("Description", card.description)]
    rows.append(("Product Version", card.firmware if card.fw_ctrl else f"rel-{card.stored.replace('.', '_')}"))
    rows.append(("Rom Info", f"type=UEFI version=14.29.15 cpu=AMD64\n{'':23}type=PXE version=3.6.902 cpu=AMD64"))
    for label, value in rows + (_fs2_identity(card) if old else _identity(card, full)):
        print(f"{label + ':':23}{value}")
    if card.fw_ctrl and not common.at_least(call, "4.27") and (memory := Memory("", card)).state != IDLE:
        memory.release()  # as it exits, it cancels whatever burn it has found


def _fs2_identity(card):
    guids = (card.base_guid + offset if card.vpi else 2**64 - 1 for offset in range(4))
    return [
        ("Device ID", card.chip.device),
        ("Description", "Node             Port1            Port2            Sys image"),
        ("GUIDs", "".join(f"{guid:016x} " for guid in guids)),
        ("MACs", f"{'':21}{card.base_mac:012x}     {card.base_mac + 1:012x}"),
        ("VSD", ""),
        ("PSID", card.psid),
    ]


def _identity(card, full):
    if card.family == "connectib":
        rows = [("Description", "UID                GuidsNumber  Step")]
        rows += [(f"Base GUID{at + 1}", f"{card.base_guid + at * 8:016x}        8        1") for at in (0, 1)]
        rows += [(f"Base MAC{at + 1}", f"{card.base_mac + at * 8:012x}            8        1") for at in (0, 1)]
    else:
        rows = [("Description", "UID                GuidsNumber")]
        rows += [("Base GUID", f"{card.base_guid:016x}        8"), ("Base MAC", f"{card.base_mac:012x}            8")]
    rows += [("Image VSD", "N/A"), ("Device VSD", "N/A"), ("PSID", card.psid)]
    if card.original_psid and not card.fw_ctrl:
        rows.append(("Orig PSID", card.original_psid))
    rows.append(("Security Attributes", card.security or "N/A"))
    if full:
        rows.append(("Default Update Method", "fw_ctrl" if card.fw_ctrl and not card.recovery else "Legacy"))
    return rows
