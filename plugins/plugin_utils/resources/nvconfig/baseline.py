"""What baseline.yml proposes for fabric_nvconfig."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ....module_utils.vendors.nvidia import nvconfig
from ...model import vendors
from ...model.boards import Board
from ...model.card_settings import Setting
from ...model.context import HostContext
from ...model.proposals import WIDTH, Proposal, Topic, about, spread
from ...parsing.ranges import fold
from . import policy

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter


# These decide what a card is for, so they are stated even at their defaults.
_ALWAYS_STATED = ("LINK_TYPE_P1", "LINK_TYPE_P2", "NUM_OF_VFS", "SRIOV_EN")
_ENUMERATED = re.compile(r"([A-Za-z]\w*)\(\d+\)", re.ASCII)


def _propose(_cases: Sequence[HostContext], boards: Sequence[Board]) -> Iterator[Proposal]:
    for board in (board for board in boards if board.owned and vendors.of(board.cards[0][1]).has_nvconfig):
        unread = [host for host, card in board.owned if card["nvconfig"] is None]
        if unread:
            yield Proposal([], f"The settings of {board.label} could not be read on {fold(unread, WIDTH)}.")
            continue
        settings, notes = {}, []
        for name in notable_settings(board):
            values = [(host, setting(card, name)) for host, card in board.owned]
            differences = spread(values)
            notes.append(about(f"{name} of {board.label}", differences))
            if not differences and values[0][1] is not None:
                settings[name] = values[0][1]
        yield Proposal([{**board.selector, "settings": settings}] if settings else [], " ".join(notes))


def notable_settings(board: Board) -> list[str]:
    """Name the settings that are always stated, and those that some card has away from its default."""
    return sorted(
        {
            name
            for _host, card in board.owned
            for name, row in (card["nvconfig"] or {}).items()
            if name in _ALWAYS_STATED or (row["default"] and row["default"] != row["next_boot"])
        }
    )


def setting(card: Adapter, name: str) -> Setting | None:
    """Return a setting as a policy would spell it, or None if it is pending or no policy could state it."""
    row = (card["nvconfig"] or {}).get(name)
    printed = set(filter(None, (row["current"], row["next_boot"]) if row else ()))
    if len(printed) != 1 or nvconfig.malformed(name, text := printed.pop()):
        return None
    named = _ENUMERATED.fullmatch(text)
    word = named[1] if named else nvconfig.format_value(text)
    return int(word) if word.isdecimal() else {"true": True, "false": False}.get(word.lower(), word)


TOPICS = (
    Topic(policy.VARIABLE, "Firmware settings: link types, SR-IOV, and whatever is not at its default.", _propose),
)
