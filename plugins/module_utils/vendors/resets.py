"""Load what a card has stored, by the lightest reset that it supports. The host is never rebooted."""

import abc
import time
from typing import TYPE_CHECKING, Callable, Dict, List, NamedTuple, Optional, Sequence, Tuple

from ..base import journal
from ..base.detached import Worker
from ..base.errors import FabricError, Refused, Unreadable
from ..base.live import LiveMachine
from ..base.machine import Output
from ..base.results import diff, overall, write_journal
from ..facts import rdma
from ..facts.collector import Collector
from ..facts.usage import summary
from ..model import makers, uses
from . import targets
from .interface import Activation
from .targets import Target

if TYPE_CHECKING:
    from ..model.facts import Adapter, System
    from ..model.journal_entries import JournalEntry, ResetEntry
    from ..model.results import CardResetResult, Diff, ResetResult
    from ..model.words import ActivationKind, ResetOutcome

_TOPICS = ("security", "nvconfig")
_FAILURES = f"{journal.RUNTIME_DIR}/failed-resets"
_TOOL_SECONDS = 1800.0
_POLL_SECONDS = 2.0


class Options(NamedTuple):
    force: bool
    allow_disruption: bool
    journal: Optional[bool]
    timeout: float
    check_mode: bool
    refuse_in_use: bool
    restart_dpu: bool = False


class LeftPending(FabricError):
    def __init__(self, needs: "ActivationKind", reason: str) -> None:
        super().__init__(reason)
        self.needs = needs


def run(machine: LiveMachine, names: Sequence[str], options: Options, warn: Callable[[str], None]) -> "ResetResult":
    with targets.claim(machine, names, (*_TOPICS, "usage"), options.check_mode, wait=False) as claim:
        history = journal.read(machine)
        cards = [target.vendor.reset(machine, target, claim.system, history, options) for target in claim.targets]
        in_use = _in_use(machine, claim.targets)  # here: a detached process cannot find our connection
        refused = [_result(name, "failed", reason) for name, reason in claim.refused.items()]

        def work() -> "ResetResult":
            results = [card.activate(in_use[card.device]) for card in cards]  # in turn: a bond keeps a link
            result: "ResetResult" = {
                **overall(results + refused),
                "cards": results + refused,
                "journal": [card.entry for card in cards if card.entry],
                "diff": [card.diff() for card, done in zip(cards, results) if done["changed"]],
            }
            write_journal(result, result["journal"], options.journal, claim.system["stateless"])
            return result

        # Our connection may run over the card, and a reset that dies half-way leaves it without a driver.
        result = work() if options.check_mode else Worker(work, ()).result()
    for card in result["cards"]:
        if card["changed"] and in_use[card["device"]]:
            warn(f"{card['device']} is in use. {in_use[card['device']]} Set refuse_in_use to leave such a card alone.")
    return result


def _in_use(machine: LiveMachine, named: Sequence[Target]) -> Dict[str, Optional[str]]:
    """All cards are looked at, since a use that passes through no known card counts for every one."""
    adapters = [*(target.adapter for target in named), *targets.other_cards(machine, named)]
    found = summary.gather(Collector(machine), adapters, {})["cards"]
    return {one.device: uses.reset_blocker(found[one.device]) or uses.switch_blocker(one.adapter) for one in named}


def _result(device: str, outcome: "ResetOutcome", msg: str) -> "CardResetResult":
    return {
        "device": device,
        "changed": False,
        "failed": outcome == "failed",
        "msg": msg,
        "outcome": outcome,
        "needs": None,
        "running": None,
    }


class Reset(abc.ABC):
    """One card's reset, with the checks before it and the proof after it. A vendor supplies the command."""

    _declines_for_good = False  # a card that has declined would do so again, and the host be drained in vain

    def __init__(
        self, machine: LiveMachine, target: Target, host: "System", history: "List[JournalEntry]", options: Options
    ) -> None:
        self._machine, self._target, self._host, self._history, self._options = machine, target, host, history, options
        self.device, self._adapter = target.device, target.adapter
        self._was_running, self._stored = self._adapter["firmware"]["running"], self._adapter["firmware"]["stored"]
        self._running = self._was_running
        self._settings = self._unloaded_settings()
        self._failure_mark = f"{_FAILURES}/{target.device}"
        self._was_declined = False
        self._restarts_system = False  # the card's own, as on a DPU
        self._remark: Optional[str] = None
        self.entry: "Optional[ResetEntry]" = None

    @abc.abstractmethod
    def _command(self) -> List[str]:
        """Return the lightest reset that loads the change, or raise LeftPending."""

    @abc.abstractmethod
    def _declined(self, output: Output) -> bool:
        """Tell a tool that stopped before the reset from a reset that went wrong."""

    def _unloaded_settings(self) -> List[str]:
        """Name the firmware settings that wait for this reset."""
        return []

    def _pending_settings(self, now: "Optional[Adapter]") -> List[str]:
        """Name those that the card still shows as pending."""
        return []

    def _next_way(self) -> "Tuple[ActivationKind, str]":
        return "reboot", "Reboot the host"

    def _has_failed_before(self) -> bool:
        return self._machine.value(self._failure_mark) == str(self._host["boot_id"])

    def _check_activation(self, activation: Activation) -> None:
        if activation.kind != "reset":
            raise LeftPending(activation.kind, activation.reason)
        if self._has_failed_before():
            raise LeftPending("reboot", "A reset of this card has failed since the last boot. Reboot the host.")

    def activate(self, in_use: Optional[str]) -> "CardResetResult":
        try:
            targets.check_ownership(self._machine, self._target, self._host)
            if not self._is_pending():
                return self._result("not-needed", "Nothing is pending.")
            argv = self._command()
            if in_use and self._options.refuse_in_use:
                raise Refused(f"{in_use} Stop that first, or let a reboot load the change.")
            self._check_use()
            if self._options.check_mode:
                self._running = self._stored or self._running
                return self._result("activated", f"The card would be reset: {' '.join(argv)}", changed=True)
            return self._reset(argv)
        except LeftPending as left:
            return self._result("left-pending", str(left), needs=left.needs)
        except FabricError as error:
            return self._result("failed", str(error))

    def diff(self) -> "Diff":
        before = {"running": self._was_running, "pending_settings": self._settings}
        left = self._settings if self._was_declined else []
        return diff(self.device, before, {"running": self._running, "pending_settings": left})

    def _result(
        self, outcome: "ResetOutcome", msg: str, changed: bool = False, needs: "Optional[ActivationKind]" = None
    ) -> "CardResetResult":
        msg = f"{msg} {self._remark}" if self._remark else msg
        return {
            **_result(self.device, outcome, msg),
            "changed": changed,
            "needs": needs,
            "running": self._running,
        }

    def _is_pending(self) -> bool:
        if self._options.force or self._settings:
            return True
        if not (self._running and self._stored):
            remedy = self._target.remedy(self._host)
            raise Refused(f"It cannot be told whether firmware is pending ({self._target.causes()}). {remedy}")
        return makers.is_pending(self._adapter)

    def _check_use(self) -> None:
        if self._options.allow_disruption:
            return
        collector = Collector(self._machine)
        users = sorted({user for address in self._adapter["functions"] for user in rdma.processes(collector, address)})
        vfs = _vf_count(self._adapter)
        losses = [f"delete its {vfs} VFs"] if vfs else []
        losses += [f"cut off {', '.join(users)}"] if users else []
        if losses:
            raise Refused(f"A reset would {' and '.join(losses)}. Drain the host, and set allow_disruption.")

    def _reset(self, argv: List[str]) -> "CardResetResult":
        try:
            output = self._machine.execute(argv, _TOOL_SECONDS)
            complaint = output.complaint() if output.status else None
            if complaint and self._declined(output):
                if self._restarts_system or self._declines_for_good:  # so that the planner turns to the next way
                    self.entry = self._entry(argv, failed=True)
                return self._after_decline(complaint)
        except Unreadable as failure:
            complaint = str(failure)
        # Old releases report a failure while a DPU's system is still shutting down.
        now = self._await_card(0 if complaint and not self._restarts_system else self._options.timeout)
        self._running = now["firmware"]["running"] if now else None
        fault = self._fault(now)
        has_moved = self._was_running != self._stored or makers.is_pending(self._adapter)
        if not (fault or has_moved):  # no new version can outweigh the tool's word
            fault = complaint
        elif fault and complaint:
            fault = f"{complaint}; {fault}"
        self.entry = self._entry(argv, bool(fault))
        if fault:
            self._machine.write_file(self._failure_mark, str(self._host["boot_id"]).encode())
            needs, order = self._next_way()
            msg = f"The reset failed: {fault}. {order}; a second reset can make it worse."
            return self._result("failed", msg, changed=True, needs=needs)
        left = self._pending_settings(now)
        if left:
            msg = f"The reset did not load {', '.join(left)}. Reboot the host, and if that does not, power-cycle it."
            return self._result("left-pending", msg, changed=True, needs="reboot")
        return self._result("activated", f"The card was reset, and runs {self._running}.", changed=True)

    def _after_decline(self, complaint: str) -> "CardResetResult":
        """mstfwreset deletes the VFs before it makes its last checks."""
        self._was_declined = True
        had = _vf_count(self._adapter)
        now = targets.look_again(self._machine, self._target, ()) if had else None
        lost = had - _vf_count(now) if now else 0
        loss = f", after the tool had deleted {lost} VFs" if lost else ""
        needs, order = self._next_way()
        msg = f"The reset was declined ({complaint}){loss}. {order}."
        return self._result("left-pending", msg, changed=bool(lost), needs=needs)

    def _await_card(self, seconds: float) -> "Optional[Adapter]":
        """Where the driver does the reset, the tool returns before it has begun."""
        deadline = time.monotonic() + seconds
        while True:
            now = targets.look_again(self._machine, self._target, _TOPICS)
            if not (self._fault(now) or self._pending_settings(now)) or time.monotonic() >= deadline:
                return now
            time.sleep(min(_POLL_SECONDS, seconds))

    def _fault(self, now: "Optional[Adapter]") -> Optional[str]:
        if not now:
            return "the card has left the PCI bus"
        drivers = {pf["address"]: pf["driver"] for pf in now["pfs"]}
        lost = [pf["address"] for pf in self._adapter["pfs"] if pf["driver"] and not drivers.get(pf["address"])]
        if lost:
            return f"the driver has not come back to {', '.join(lost)}"
        running = now["firmware"]["running"]
        if not running or running != (self._stored or running):
            return f"the card runs {running or 'no firmware that answers'}, not {self._stored}"
        runs, wanted = makers.bundle(now, "running"), makers.bundle(self._adapter, "stored")
        if wanted and runs != wanted:
            return f"the card runs the image {runs} of {running}, not {wanted}"
        component = makers.unloaded_component(now)
        if component:
            return f"the card names {running}, and still runs its old {component}"
        if self._settings and self._adapter["nvconfig"] and not now["nvconfig"]:
            return "the card's settings can no longer be read"
        return None

    def _entry(self, argv: List[str], failed: bool) -> "ResetEntry":
        return {
            **journal.stamp(self._machine),
            "action": "reset",
            "device": self.device,
            "from": self._was_running,
            "to": self._running,
            "vendor": self._adapter["vendor"],
            "board_id": self._adapter["board_id"],
            "psid": self._adapter["psid"],
            "serial_number": self._adapter["serial_number"],
            "command": " ".join(argv),
            "failed": failed,
        }


def _vf_count(adapter: "Adapter") -> int:
    return max(len(adapter["vfs"]), sum(pf["num_vfs"] or 0 for pf in adapter["pfs"]))
