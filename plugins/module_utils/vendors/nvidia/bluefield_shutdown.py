"""Shut the Arm systems of BlueField cards down in good order, for the restart of the host that follows.

Source: https://docs.nvidia.com/doca/sdk/NVIDIA+BlueField+Reset+and+Reboot+Procedures
"""

import contextlib
import time
from typing import TYPE_CHECKING, List, NamedTuple, Optional, Sequence

from ...base import journal
from ...base.detached import Worker
from ...base.errors import FabricError, Refused, Unreadable
from ...base.live import LiveMachine
from ...base.results import overall, write_journal
from ...facts.collector import Collector
from ...facts.usage import summary
from ...tools import mstfwreset, mstreg
from .. import targets
from ..targets import Target
from . import bluefield, bluefield_facts, traits

if TYPE_CHECKING:
    from ...model.facts import System
    from ...model.journal_entries import ShutdownEntry
    from ...model.results import CardResult, ShutdownResult

_TOOL_SECONDS = 1800.0
_POLL_SECONDS = 2.0
_BY_HAND = "Shut the Arm system down from itself or from the card's BMC."


class Options(NamedTuple):
    journal: Optional[bool]
    timeout: float
    check_mode: bool


def run(machine: LiveMachine, names: Sequence[str], options: Options) -> "ShutdownResult":
    with targets.claim(machine, names, ("usage",), options.check_mode, wait=False, only="nvidia") as claim:
        adapters = [*(target.adapter for target in claim.targets), *targets.other_cards(machine, claim.targets)]
        uses = summary.gather(Collector(machine), adapters, {})["cards"]
        cards = [_Card(machine, target, claim.system) for target in claim.targets]
        for card in cards:
            card.check([use["detail"] for use in uses[card.result["device"]]])
        refused = [_result(name, reason, failed=True) for name, reason in claim.refused.items()]

        def work() -> "ShutdownResult":
            results = [*(card.result for card in cards), *refused]
            for card in cards:
                if card.command and any(result["failed"] for result in results):
                    card.result["msg"] = "It was left running, because another card of the task failed."
                elif card.command:
                    card.shut_down(options)
            entries = [card.entry for card in cards if card.entry]
            result: "ShutdownResult" = {**overall(results), "cards": results, "journal": entries}
            write_journal(result, entries, options.journal, claim.system["stateless"])
            return result

        return work() if options.check_mode else Worker(work, ()).result()


def _result(device: str, msg: str, failed: bool = False) -> "CardResult":
    return {"device": device, "changed": False, "failed": failed, "msg": msg}


class _Card:
    def __init__(self, machine: LiveMachine, target: Target, host: "System") -> None:
        self._machine, self._target, self._host = machine, target, host
        self.result = _result(target.device, "No Arm system runs on this card.")
        self.command: List[str] = []
        self.entry: "Optional[ShutdownEntry]" = None

    def check(self, uses: Sequence[str]) -> None:
        try:
            self.command = self._command(uses)
        except Unreadable as failure:
            self.result.update({"failed": True, "msg": f"The card does not tell its state ({failure}). {_BY_HAND}"})
        except FabricError as error:
            self.result.update({"failed": True, "msg": str(error)})

    def _command(self, uses: Sequence[str]) -> List[str]:
        machine, adapter, address = self._machine, self._target.adapter, self._target.address
        if not traits.is_bluefield(adapter) or bluefield.mode(adapter["nvconfig"]) == "nic":
            return []
        state = mstreg.arm_state(machine, address)
        if state == "off":
            return []
        targets.check_ownership(machine, self._target, self._host)
        if traits.is_multi_host(adapter) or bluefield_facts.is_arm_side(machine):
            raise Refused(f"Other hosts depend on this card's Arm system. Drain them all. {_BY_HAND}")
        if uses:
            raise Refused(f"A shutdown would cut off: {'; '.join(uses)}. Stop that first.")
        if state != "running":
            raise Refused(f"The card does not say that its Arm system is running. {_BY_HAND}")
        program, support = mstfwreset.query(machine, address)
        if not mstfwreset.offers_shutdown(support):
            raise Refused(f"This card, or this {program}, offers no shutdown. {_BY_HAND}")
        return mstfwreset.shutdown_command(program, address)

    def shut_down(self, options: Options) -> None:
        self.result.update({"changed": True, "msg": "The Arm system would be shut down."})
        if options.check_mode:
            return
        complaint = ""
        try:
            self._machine.execute(self.command, _TOOL_SECONDS).checked()
        except Unreadable as failure:  # it may only have lost patience
            complaint = f" ({failure})"
        is_off = self._await_off(options.timeout)
        self.entry = {
            **journal.stamp(self._machine),
            "action": "shutdown",
            "device": self._target.device,
            "from": "running",
            "to": "off" if is_off else None,
            "psid": self._target.adapter["psid"],
            "serial_number": self._target.adapter["serial_number"],
            "failed": not is_off,
        }
        msg = "The Arm system is off. The card passes no traffic until the host has restarted."
        if not is_off:
            msg = f"The Arm system was not off after {options.timeout:g} seconds{complaint}. {_BY_HAND}"
        self.result.update({"failed": not is_off, "msg": msg})

    def _await_off(self, seconds: float) -> bool:
        """Only the card's own word counts."""
        deadline = time.monotonic() + seconds
        while True:
            with contextlib.suppress(Unreadable):
                if mstreg.arm_state(self._machine, self._target.address) == "off":
                    return True
            if time.monotonic() >= deadline:
                return False
            time.sleep(min(_POLL_SECONDS, seconds))
