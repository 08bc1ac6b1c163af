"""The result of hca_firmware, which its module and its action both build."""

from typing import TYPE_CHECKING, List, Sequence, Union

from ...base.results import overall

if TYPE_CHECKING:
    from ...model.journal_entries import FirmwareEntry, RefusalEntry
    from ...model.results import BurnResult, FirmwareResult


def burn_result(names: List[str], device: str, blocker: str = "") -> "BurnResult":
    return {
        "device": device,
        "names": names,
        "changed": False,
        "failed": bool(blocker),
        "msg": blocker,
        "psid": None,
        "board_id": None,
        "from": None,
        "to": None,
        "replaced": None,
        "activation": None,
        "backup": None,
    }


def firmware_result(
    cards: "Sequence[BurnResult]" = (), entries: "Sequence[Union[FirmwareEntry, RefusalEntry]]" = ()
) -> "FirmwareResult":
    outcome = overall(cards)
    return {
        "changed": outcome["changed"],
        "failed": outcome["failed"],
        "msg": outcome["msg"],
        "cards": list(cards),
        "journal": list(entries),
    }
