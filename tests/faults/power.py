"""One trial end to end: a power cycle through an emulated BMC, a fault, and the same command again."""

import random
import signal
import time

from tests.integration.clusters import cluster, outdated
from tests.services.bmcs import Ipmi, Redfish
from tests.sim import Fault, Host
from tests.sim.schedulers import Slurm

from . import MODES, invariants

_PLAYBOOK = "playbooks/compliance.yml"
# The seed picks a fault in turn, and then the other protocol. These are the words by which a run explains it.
FAULTS = {
    "stays off": "stays off",
    "never goes off": "has not gone off",
    "BMC lost while off": "may be off, but the BMC",
    "killed while off": None,
    "ctrl-c while off": None,
}
_VARIABLES = {
    "waves": {"fabric_serial": [1]},
    "window": {"fabric_serial": [2], "fabric_window": 1},
    "keep-draining": {"fabric_serial": [1], "fabric_on_busy": "keep-draining"},
}


class PowerTrial:
    def __init__(self, seed):
        pick = random.Random(seed)
        self.seed, self.fault = seed, list(FAULTS)[seed % len(FAULTS)]
        self.protocol = (Ipmi, Redfish)[seed // len(FAULTS) % 2]
        self.mode, self.stateless = pick.choice(MODES), pick.random() < 0.3

    def __str__(self):
        traits = [self.protocol.__name__, self.mode, *["stateless"] * self.stateless]
        return f"power cycle, seed {self.seed}: {self.fault} ({', '.join(traits)})"

    def run(self, folder):
        """Raise AssertionError if a promise is broken, or if the fault never struck."""
        slurm = Slurm(folder / "slurm", ["first", "second"])
        policy = {"fabric_scheduler": "slurm", "fabric_scheduler_command": slurm.command, **_VARIABLES[self.mode]}
        card = outdated(multi_host=True, firmware_needs_power_cycle=True)
        faults = [Fault("shutdown", "no-effect")] * (self.fault == "never goes off")
        first = Host("first", [card], processes=["slurmd"], stateless=self.stateless, faults=faults)
        fleet = cluster(folder, first, first.but(name="second", faults=[]), **policy, fabric_report_formats=["json"])
        with fleet, self.protocol(fleet["first"]) as bmc, Ipmi(fleet["second"]) as other:
            victim, watch = fleet["first"], invariants.Watch(fleet, slurm)
            fleet.host_vars["first"]["fabric_power"] = bmc.variable
            fleet.host_vars["second"]["fabric_power"] = other.variable
            bmc.misbehave(stays_off=True, silent_while_off=self.fault == "BMC lost while off")
            words = FAULTS[self.fault]
            result = watch.check(lambda: self._troubled_run(fleet, victim), cut_short=not words)
            assert victim.calls("shutdown") and "DRAIN" in slurm.state("first"), result.output
            assert not words or words in slurm.reason("first"), f"it is held for: {slurm.reason('first')}"
            bmc.misbehave()
            victim.heal()
            if victim.is_off:
                result = watch.check(lambda: fleet.play(_PLAYBOOK, timeout=1800))
                assert "may be off" in result.output and victim.is_off, result.output
                victim.power_on()
                victim.wait_for(lambda truth: truth.boots)
            watch.check(lambda: fleet.play(_PLAYBOOK, timeout=1800))
            watch.check_end(None)
            assert {*bmc.switched, *other.switched} == {"on"}, "the power was cut unasked"

    def _troubled_run(self, fleet, victim):
        run = fleet.start(_PLAYBOOK, extra_vars={"fabric_reboot_timeout": 2} if FAULTS[self.fault] else {})
        while run.running and not FAULTS[self.fault]:
            if victim.is_off:
                return run.kill(signal.SIGKILL if self.fault == "killed while off" else signal.SIGINT)
            time.sleep(0.05)
        return run.wait(1800)
