"""Write firmware settings: check those of every card, write each card's together, and read them back."""

from functools import partial
from typing import TYPE_CHECKING, Dict, List, Mapping, NamedTuple, Optional, Sequence

from ...base import journal
from ...base.errors import FabricError, Refused, Unreadable
from ...base.live import LiveMachine
from ...base.results import diff, overall, write_journal
from ...base.threads import parallel_map
from ...facts.collector import first_answer
from ...tools import mstconfig, vendor
from ...vendors import targets
from ...vendors.interface import POWER_CYCLE_ASKED
from ...vendors.nvidia import bluefield, loading, nvconfig, pending
from ...vendors.nvidia.nvconfig import WantedValue
from ...vendors.targets import Target

if TYPE_CHECKING:
    from ...model.facts import Settings, System
    from ...model.journal_entries import JournalEntry, NvconfigEntry
    from ...model.results import CardConfigResult, ConfigResult, Diff
    from ...model.words import ActivationKind


class ConfigRequest(NamedTuple):
    device: str
    settings: Mapping[str, WantedValue]


def run(
    machine: LiveMachine, requests: Sequence[ConfigRequest], keep_journal: Optional[bool], check_mode: bool
) -> "ConfigResult":
    with targets.claim(machine, [request.device for request in requests], (), check_mode, only="nvidia") as claim:
        history = journal.read(machine)
        cards = [_Card(machine, target, claim.system, history) for target in claim.targets]
        parallel_map(lambda card: card.check(requests), cards)
        all_sound = not claim.refused and not any(card.result["failed"] for card in cards)
        for_writing = [card for card in cards if card.to_write]
        if not all_sound:
            for card in for_writing:
                card.result["msg"] = "Nothing was written, because another card of the task was refused."
        else:
            parallel_map(lambda card: card.predict() if check_mode else card.write(), for_writing)
        results = [card.result for card in cards]
        results += [_result(name, reason) for name, reason in claim.refused.items()]
        result: "ConfigResult" = {
            **overall(results),
            "cards": results,
            "journal": [card.entry for card in cards if card.entry],
            "diff": [card.diff for card in cards if card.diff],
        }
        write_journal(result, result["journal"], keep_journal, claim.system["stateless"])
    return result


def _result(device: str, blocker: str = "") -> "CardConfigResult":
    return {
        "device": device,
        "changed": False,
        "failed": bool(blocker),
        "msg": blocker,
        "pending": [],
        "deferred": [],
        "activation": "none",
    }


def _wanted(target: Target, requests: Sequence[ConfigRequest]) -> Dict[str, WantedValue]:
    """Join the settings that were given under the card's several names."""
    wanted: Dict[str, WantedValue] = {}
    for request in requests:
        for name, value in request.settings.items() if request.device in target.names else ():
            problem = nvconfig.malformed(name, value)
            if problem:
                raise Refused(problem)
            first = wanted.setdefault(name.strip().upper(), value)
            if nvconfig.format_value(first) != nvconfig.format_value(value):
                raise Refused(f"{name} is wanted both as {first} and as {value} on one card. Give it once.")
    return wanted


class _Card:
    def __init__(self, machine: LiveMachine, target: Target, host: "System", history: "List[JournalEntry]") -> None:
        self._machine, self._target, self._host, self._history = machine, target, host, history
        self._wanted: Dict[str, WantedValue] = {}
        self._program, self._address = mstconfig.PROGRAMS[0], target.address
        self._shows_current = True
        self._lighter: "Optional[ActivationKind]" = None
        self._last_read: "Settings" = {}
        self.result = _result(target.device)
        self.to_write: List[nvconfig.Difference] = []
        self.entry: "Optional[NvconfigEntry]" = None
        self.diff: "Optional[Diff]" = None

    def check(self, requests: Sequence[ConfigRequest]) -> None:
        try:
            self._wanted = _wanted(self._target, requests)
            targets.check_ownership(self._machine, self._target, self._host)
            differences = self._compare()
            problems = [one.problem for one in differences if one.problem]
            problems += filter(None, [bluefield.mode_blocker(self._target.adapter, self._wanted)])
            if problems:
                raise Refused(" ".join([*problems, "Nothing was written."]))
        except FabricError as error:
            self.result.update({"failed": True, "msg": str(error)})
            return
        self.result["deferred"] = [one.name for one in differences if one.unlocked_by]
        self._wanted = {name: value for name, value in self._wanted.items() if name not in self.result["deferred"]}
        self.to_write = [one for one in differences if one.needs_write]
        self._report("The settings are stored.", [one.name for one in differences if one.pending])

    def _compare(self) -> List[nvconfig.Difference]:
        self._last_read = {}
        try:
            card = self._query()
        except Unreadable as failure:
            raise FabricError(f"The settings cannot be read ({failure}). {self._remedy(failure)}") from None
        self._last_read = card.settings
        release = vendor.release(self._machine, self._program)
        differences = nvconfig.compare(card.settings, self._wanted, card.read_only, bool(card.error), release)
        unread = [one.name for one in differences if one.unread]
        if unread and card.error:
            partly = Unreadable(Unreadable.FAILED, card.error)
            raise FabricError(f"{', '.join(unread)} cannot be read ({card.error}). {self._remedy(partly)}")
        return differences

    def _query(self) -> mstconfig.Configuration:
        machine = self._machine
        self._address, (self._program, card) = first_answer(
            self._target.addresses, partial(mstconfig.query_by, machine)
        )
        self._shows_current = "Current" in card.columns and "Next Boot" in card.columns
        elements = [one.name for one in nvconfig.compare(card.settings, self._wanted) if one.unread and "[" in one.name]
        if elements:
            more = mstconfig.query(machine, self._address, elements)
            card = card._replace(settings={**card.settings, **more.settings}, read_only=card.read_only + more.read_only)
        return card

    def _remedy(self, failure: Unreadable) -> str:
        return self._target.remedy(self._host, "mstconfig", failure)

    def predict(self) -> None:
        self._changed(self.to_write)
        self._report("The settings would be written.", self._pending_after(self.to_write))

    def write(self) -> None:
        values = {one.name: one.argument for one in self.to_write}
        failure, power_cycle = "", False
        try:
            power_cycle = mstconfig.write(self._machine, self._program, self._address, values)
        except Unreadable as error:
            is_stuck = error.kind == Unreadable.TIMED_OUT or vendor.suggests_semaphore(str(error))
            remedy = self._remedy(error) if is_stuck else "Correct them and run again."
            failure = f"The settings were not all written ({error}). {remedy}"
        try:  # also after a failure: the tool writes group by group
            missing = [one.name for one in self._compare() if not one.pending]
        except FabricError as error:
            failure, missing = f"{failure} {error}".strip(), list(values) if failure else []
        if missing and not failure:
            failure = f"{self._program} reported success, but did not store {', '.join(missing)}. Check the values."
        written = [one for one in self.to_write if one.name not in missing]
        self._report("The settings were written.", self._pending_after(written), written, power_cycle)
        if failure:
            self.result.update({"failed": True, "msg": failure})
        if written:
            self._changed(written)
            self.entry = self._entry(written, bool(failure))

    def _pending_after(self, written: List[nvconfig.Difference]) -> List[str]:
        """A write that only takes back an earlier one leaves nothing pending."""
        return [*self.result["pending"], *(one.name for one in written if not nvconfig.same(one.wanted, one.current))]

    def _changed(self, written: List[nvconfig.Difference]) -> None:
        self.result["changed"] = True
        before = {one.name: one.next_boot for one in written}
        self.diff = diff(self._target.device, before, {one.name: one.wanted for one in written})

    def _report(
        self, what: str, names: List[str], written: Sequence[nvconfig.Difference] = (), power_cycle: bool = False
    ) -> None:
        adapter = self._target.adapter
        if not self._shows_current:
            names = names + [
                name for name in pending.unloaded(self._history, adapter, self._host) if name in self._wanted
            ]
        older = set(names) - {one.name for one in written}
        activation = loading.activation(adapter, self._host, None, names)
        if power_cycle or pending.needs_power_cycle(self._history, adapter, older):
            activation = POWER_CYCLE_ASKED
        self._lighter = activation.lighter
        what = " ".join(filter(None, (what, bluefield.losses(adapter, self._wanted))))
        deferred = ", ".join(self.result["deferred"])
        later = f" Then run again for {deferred}, which the card hides until then." if deferred else ""
        self.result.update(
            {
                "pending": sorted(set(names)),
                "activation": activation.kind if names else "none",
                "msg": f"{what} {activation.reason if names else 'They are in effect.'}{later}",
            }
        )

    def _entry(self, written: List[nvconfig.Difference], failed: bool) -> "NvconfigEntry":
        adapter = self._target.adapter
        # Old tools head their only column Current.
        stored = {name: row["next_boot"] or row["current"] for name, row in self._last_read.items()}
        return {
            **journal.stamp(self._machine),
            "action": "nvconfig",
            "device": self._target.device,
            "from": nvconfig.format_settings({one.name: one.next_boot for one in written if one.next_boot}),
            "to": nvconfig.format_settings({one.name: one.wanted for one in written} if failed else self._wanted),
            "before": {one.name: one.next_boot for one in written},
            "after": {one.name: stored.get(one.name) for one in written},
            "written": [one.name for one in written],
            "psid": adapter["psid"],
            "serial_number": adapter["serial_number"],
            "activation": self.result["activation"],
            "lighter": self._lighter,
            "failed": failed,
        }
