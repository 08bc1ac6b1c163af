"""Trials whose fake hosts need a power cycle. One strike of each is the power's own."""

from tests.unit.rollout.fake_fleet import Killed
from tests.unit.rollout.fake_power import FakePower

from .strikes import STRIKES
from .trial import FakeTrial

_TROUBLES = (
    "stays off",
    "never goes off",
    "shutdown fails",
    "BMC unreachable",
    "BMC refuses the login",
    "another host's BMC",
    "BMC lost while off",
    "killed while off",
)
POWER_STRIKES = {name: lambda trial, host, name=name: host.troubles.add(name) for name in _TROUBLES}


class StruckPower(FakePower):
    def __init__(self, host, force_off):
        super().__init__(host, host.troubles, force_off=force_off, off_time=1)
        self.patience, self._proven_in = 1, None
        self.is_down = False  # since a shutdown, whether it went off or not

    @property
    def _run(self):
        return self.host.fleet.watch.truth[self.host.name].run

    def systems(self):
        found = super().systems()
        self._proven_in = self._run if self.identity in found.values() else None
        return found

    def shut_down(self):
        host = self.host
        assert self._proven_in is self._run, f"{host.name} was shut down without proof of its BMC"
        host.fleet.watch.activation(host, "reboot")
        super().shut_down()
        self.is_down = True
        if "BMC lost while off" in self.troubles:
            self.troubles.add("BMC unreachable")

    def turn_on(self, system):
        if "killed while off" in self.troubles:
            self.troubles.remove("killed while off")
            raise Killed
        assert self._proven_in is self._run, f"{self.host.name} was turned on by a run that had not shut it down"
        super().turn_on(system)

    def force_off(self, system):
        assert self.bmc.force_off, f"the power of {self.host.name} was cut unasked"
        assert self._proven_in is self._run, f"the power was cut without proof of the BMC of {self.host.name}"
        super().force_off(system)

    def boot(self):
        self.is_off = self.is_down = False
        self.host.boot()


class FakePowerTrial(FakeTrial):
    strikes = STRIKES | POWER_STRIKES

    def __init__(self, seed):
        super().__init__(seed)
        self.policy["fabric_activate"] = self.random.choice(["auto", "reboot"])
        place = self.random.randrange(2)
        self._due[place] = (self._due[place][0], self.random.choice(_TROUBLES))

    def __str__(self):
        return f"power cycles, {super().__str__()}"

    def _strike_and_repair(self):
        for host in self.fleet.hosts.values():
            StruckPower(host, force_off=self.random.random() < 0.3)
        super()._strike_and_repair()

    def _roll_out(self, is_reviewed=False, **policy):
        report = super()._roll_out(is_reviewed, **policy)
        for host in self.fleet.hosts.values():
            run = self.watch.truth[host.name].run
            if report and host.power.is_down:
                assert host.name in report["offenders"], f"{host.name} is off, and does not fail the run"
                assert report["hosts"][host.name]["status"] == "unreachable", f"{host.name} is off, and has a verdict"
                can_mark = self.fleet.scheduler_answers and not (run.was_remarked or host.interruption)
                if "reboot" in run.done and can_mark and host.mark != "foreign":
                    assert host.mark == "held" or not host.mark, f"{host.name} is off, and its mark does not say so"
        return report

    def _repair_and_finish(self):
        for host in self.fleet.hosts.values():
            if host.power.is_down:
                host.troubles.clear()
                host.power.boot()
        return super()._repair_and_finish()
