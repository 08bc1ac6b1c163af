"""Trials on fake hosts with a BlueField in DPU mode. One strike of each falls on the shutdown of its Arm system."""

from tests.unit.rollout.fake_fleet import Killed, TaskFailed

from .boards import BLUEFIELD
from .strikes import STRIKES, trouble
from .trial import FakeTrial
from .world import StruckHost

DPU_TROUBLES = (
    "Arm stays up",
    "killed in the shutdown",
    "killed with the Arm off",
    "reboot fails",
    "Arm stays off",
    "Arm hangs",
)


class DpuHost(StruckHost):
    """Its ports stay up while the Arm is off, so that only the Arm's own state can keep it out of service."""

    def __init__(self, name, fleet, **options):
        super().__init__(name, fleet, **options)
        self.card.update(family="bluefield3", dpu={"mode": "dpu", "trust": "privileged"})
        self.offers_reset, self.has_consent, self.needs_power_cycle = False, True, False
        self.set_arm("running")

    @property
    def arm(self):
        return self.card["dpu"]["os_state"]

    def set_arm(self, state):
        is_up = state == "running"
        self.card["dpu"].update(os_state=state, can_reset=is_up and self.offers_reset, can_shut_down=is_up)

    @property
    def is_sound(self):
        return super().is_sound and self.arm == "running"

    def _falls(self, name):
        """Tell whether a trouble that strikes once does so now."""
        is_due = name in self.troubles
        self.troubles.discard(name)
        return is_due

    def _dpu_shutdown(self, devices, journal):
        truth = self.fleet.watch.truth[self.name]
        is_idle = self.mark and not self.node_state()["busy"]
        assert is_idle or truth.run.remarked_unseen, f"the Arm of {self.name} was shut down in service"
        assert self.has_consent, f"the Arm of {self.name} was shut down without consent"
        if self.arm == "off":
            return {"changed": False, "journal": []}
        failed = "Arm stays up" in self.troubles
        self.needs_power_cycle |= failed
        if not failed:
            self.set_arm("off")
            truth.unverified, truth.was_left_draining = True, False
        entries = self._stamped([{"action": "shutdown", "device": one, "failed": failed} for one in devices], journal)
        if self._falls("killed in the shutdown"):
            raise Killed
        return {"changed": True, "failed": failed, "msg": "it did not go off" * failed, "journal": entries}

    def _hca_reset(self, devices, journal, restart_dpu=False, **options):
        assert restart_dpu and self.has_consent, f"the Arm of {self.name} was restarted without consent"
        return super()._hca_reset(devices, journal, allow_disruption=options["allow_disruption"])

    def reboot(self):
        if self.arm == "off" and self._falls("killed with the Arm off"):
            raise Killed
        if "reboot fails" in self.troubles:
            raise TaskFailed("the reboot could not be asked for")
        super().reboot()

    def boot(self):
        """The card outlives the reboot unless its Arm is off, and the host resets its slot."""
        running, was_off = self.firmware["running"], self.arm == "off"
        super().boot()
        if was_off and "Arm stays off" not in self.troubles:
            self.needs_power_cycle = "Arm hangs" in self.troubles
            self.set_arm("other" if self.needs_power_cycle else "running")
            return
        self.firmware["running"] = running
        self.needs_power_cycle |= was_off
        self.fleet.watch.truth[self.name].run.was_declined = not was_off

    def repair(self):
        """An operator cycles the power where that is needed. An Arm that only awaits its reboot is left to the run."""
        super().repair()
        if self.needs_power_cycle:
            self.set_arm("off")
            self.boot()


def _withdraw_consent(trial, host):
    trial.next_run["fabric_reboot_consent"] = False


class FakeDpuTrial(FakeTrial):
    board, host_class = BLUEFIELD, DpuHost
    strikes = STRIKES | {name: trouble(name) for name in DPU_TROUBLES} | {"no consent": _withdraw_consent}
    weights = FakeTrial.weights | {"no consent": 5}

    def __init__(self, seed, strikes=()):
        super().__init__(seed, strikes)
        self.policy |= {"fabric_activate": self.random.choice(["auto", "reboot"]), "fabric_reboot_consent": ["dpu"]}
        self._due[0] = (self._due[0][0], self.random.choice(DPU_TROUBLES))
        self.story.append("DPUs")

    def _strike_and_repair(self):
        for host in self.fleet.hosts.values():
            host.offers_reset = self.random.random() < 0.3
            host.set_arm("running")
        super()._strike_and_repair()
        assert all(host.arm == "running" for host in self.fleet.hosts.values()), "an Arm was left off"

    def _roll_out(self, is_reviewed=False, **policy):
        for host in self.fleet.hosts.values():
            host.has_consent = "fabric_reboot_consent" not in self.next_run
        return super()._roll_out(is_reviewed, **policy)
