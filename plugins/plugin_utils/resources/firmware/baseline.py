"""What baseline.yml proposes for fabric_firmware."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...model import vendors
from ...model.boards import Board
from ...model.context import HostContext
from ...model.proposals import Proposal, Topic, about, spread
from . import policy, rules


def _propose(_cases: Sequence[HostContext], boards: Sequence[Board]) -> Iterator[Proposal]:
    for board in boards:
        running = [(host, vendors.version(card, card["firmware"]["running"])) for host, card in board.cards]
        versions = {version for _host, version in running if version}
        note = f"{board}. {about('The firmware', spread(running))}"
        if versions:
            yield Proposal(
                [{**board.selector, "version" if len(versions) == 1 else "minimum": str(min(versions))}], note
            )
        else:
            yield Proposal([], f"{board}: the firmware could not be read.")


TOPICS = (
    Topic(
        policy.VARIABLE,
        "Firmware. A version is a pin, which wins over security fixes; a minimum lets cards follow them.",
        _propose,
        of_all_entries=(rules.ADAPTER_OUTSIDE_POLICY.name,),
    ),
)
