"""Policy entries that pick no card on any host. With a mistyped PSID, every card would pass unchecked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from ..model.findings import Finding
from ..model.variables import Variable
from ..parsing.selectors import Selective, describe
from . import rules

if TYPE_CHECKING:
    from ...module_utils.model.facts import Nic
    from ..model.report import HostEntry

RULES = (rules.POLICY_UNUSED.name,)


def picks(variable: Variable, entries: Iterable[Selective], cards: Sequence[Nic]) -> dict[str, bool]:
    """Tell, for each entry with a selector, whether it may pick one of the cards."""
    return {
        f"{variable.name} for {describe(entry.selector)}": any(entry.picks(card) is not False for card in cards)
        for entry in entries
        if entry.selector
    }


def check(hosts: Mapping[str, HostEntry]) -> Iterator[tuple[str, Finding]]:
    used = {entry for host in hosts.values() for entry, is_used in host["picks"].items() if is_used}
    remedy = "Fix its selector, unless it is for hosts outside this run."
    for name, host in hosts.items():
        for entry in (entry for entry in host["picks"] if entry not in used):
            yield name, rules.POLICY_UNUSED.finding(None, f"The entry of {entry} picks no card.", remedy)
