"""Trials on fake hosts with a Broadcom or Intel card, and with the troubles of a flash through devlink."""

import os

from tests.unit import builders

from .boards import BROADCOM, INTEL
from .strikes import STRIKES, WEIGHTS, trouble
from .trial import FakeTrial
from .world import StruckHost

_ACTIVATIONS = ("reset", "reboot", "power-cycle")
_TROUBLES = ("flash breaks off", "flash needs reboot", "flash needs power-cycle", "no way back")


class DevlinkHost(StruckHost):
    """`needs` is what loads the stored image. Intel's flash says so, and Broadcom's card declines the reset."""

    def __init__(self, name, fleet, running, **options):
        super().__init__(name, fleet, **options)
        self.card = self.facts["adapters"][0] = builders.other_adapter(fleet.board.vendor, running, components=None)
        self.needs, self._is_intel, self._refused = "reset", fleet.board is INTEL, set()
        self._declined = None

    def store(self, version):
        super().store(version)
        self.needs = "reset"

    def repair(self):
        """These trials have no BMC, so an operator cycles the power."""
        super().repair()
        if self.needs == "power-cycle":
            self.firmware["running"], self.needs = self.firmware["stored"], "reset"

    @property
    def _has_record(self):
        return not self.fleet.watch.truth[self.name].lost_record

    def _hca_firmware(self, cards, stateless=None, collected=()):
        if not cards:
            return super()._hca_firmware(cards, stateless=stateless)
        (request,) = cards
        running, stored, version = self.firmware["running"], self.firmware["stored"], request["version"]
        if "burn fails" in self.troubles or request["board_id"] != self.card["board_id"]:
            return {"failed": True, "msg": "the burn failed"}
        self.fleet.watch.burn(self, version)
        attempt = self.card["serial_number"], version
        is_refused = "no way back" in self.troubles and version < running
        assert not (is_refused and attempt in self._refused and self._has_record), f"{self.name} had refused {version}"
        is_failed = is_refused or "flash breaks off" in self.troubles
        self._flash(None if is_failed else version)
        names = {key: self.card[key] for key in ("device", "vendor", "board_id", "psid", "serial_number")}
        said, changed = self.needs if self._is_intel else "reset", self.firmware["stored"] != stored
        entry = {**names, "action": "firmware", "from": running, "to": self.firmware["stored"], "replaced": stored}
        entry |= {"id": os.urandom(8).hex(), "backup": None, "failed": is_failed, "activation": said}
        entry |= {"reboot_asked": said == "reboot", "power_cycle_asked": said == "power-cycle"}
        burn = {"entry": self._stamped([entry], changed and not stateless)[0], "outcome": {"changed": changed}}
        if is_refused:
            refusal = {**names, "action": "downgrade-refused", "from": running, "to": version, "reason": "no"}
            (burn["refusal"],) = self._stamped([refusal], not stateless)
            self._refused.add(attempt)
        card = {**entry, "changed": changed, "msg": "the flash failed" * is_failed}
        return {"cards": [card], "journal": [], "burns": [{**burn, "stateless": True}] * bool(stateless)}

    def _flash(self, version):
        if version:
            self.store(version)
            possible = _ACTIVATIONS if self._is_intel else _ACTIVATIONS[:2]
            self.needs = next((kind for kind in possible if f"flash needs {kind}" in self.troubles), "reset")
        elif self._is_intel:  # ice has cancelled what was pending
            self.store(self.firmware["running"])

    def _would_load(self, kind):
        if _ACTIVATIONS.index(kind) >= _ACTIVATIONS.index(self.needs) or len(set(self.firmware.values())) == 1:
            return True
        has_other_cause = kind == "reboot" and self.facts["boot"]["entries"][0]["cmdline"] != "ro"
        is_excused = has_other_cause or not (self._is_intel and self._has_record)
        assert is_excused, f"{self.name} got a {kind}, and its flash asked for more"
        self.fleet.watch.truth[self.name].run.was_declined = True
        return False

    def _hca_reset(self, devices, journal, **options):
        if self._would_load("reset"):
            return super()._hca_reset(devices, journal, **options)
        self.fleet.watch.activation(self, "reset")
        assert not (self._declined == self.firmware and self._has_record), f"{self.name} was drained in vain again"
        self._declined = None if self.troubles & {"drop", "full disk"} else dict(self.firmware)  # these lose the entry
        entries = self._stamped([{"action": "reset", "device": one, "failed": True} for one in devices], journal)
        cards = [{"device": one, "outcome": "left-pending", "needs": "reboot", "msg": "declined"} for one in devices]
        return {"changed": False, "cards": cards, "journal": entries}

    def _reload_card(self):
        running, is_loaded = self.firmware["running"], self._would_load("reboot")
        super()._reload_card()
        if not is_loaded:
            self.firmware["running"] = running


def _forbid_rollback(trial, host):
    host.troubles.add("no way back")
    trial.next_run["mode"] = "rollback"


class FakeDevlinkTrial(FakeTrial):
    host_class = DevlinkHost
    strikes = STRIKES | {name: trouble(name) for name in _TROUBLES} | {"no way back": _forbid_rollback}
    weights = WEIGHTS | dict.fromkeys(_TROUBLES, 5) | {"stray setting": 0}

    def __init__(self, seed, strikes=()):
        self.board = (INTEL, BROADCOM)[seed % 2]
        super().__init__(seed, strikes)
        self.policy["fabric_vendors"] = [self.board.vendor]
        self.story.append(self.board.vendor)

    def _strike_and_repair(self):
        """What a card needs is a trait of the card, so some have it from the start."""
        for host in self.fleet.hosts.values():
            host.troubles.update(self.random.choice([[], [], ["flash needs reboot"], ["flash needs power-cycle"]]))
        super()._strike_and_repair()

    def _roll_out(self, is_reviewed=False, **policy):
        rolls_back = self.next_run.get("mode") == "rollback"
        report = super()._roll_out(is_reviewed, **policy)
        if rolls_back and any("no way back" in host.troubles for host in self.fleet.hosts.values()):
            return super()._roll_out(mode="rollback")
        return report
