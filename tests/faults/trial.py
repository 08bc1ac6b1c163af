"""One trial: a rollout over simulated hosts, a fault and a change on one of them, and the same command again."""

import random
import signal
import time

from tests.integration.clusters import cluster, outdated
from tests.sim import Fault, Host, Port
from tests.sim.schedulers import Slurm

from . import MODES, changes, invariants

# Each phase, by the words with which its progress line ends. A burn has none, and is seen on the card.
_PHASES = {
    "audit": None,
    "stage": "staging",
    "burn": None,
    "drain": "draining",
    "activate": "activating",
    "restart": "restarting by reboot",
    "verify": "verifying",
    "resume": "returning to service",
}
_PLAYBOOK = "playbooks/compliance.yml"
# In each mode one host is in progress at a time. The window's two hosts share a wave, and so move by themselves.
_VARIABLES = {
    "waves": {"fabric_serial": [1]},
    "window": {"fabric_serial": [2], "fabric_window": 1},
    "keep-draining": {"fabric_serial": [1], "fabric_on_busy": "keep-draining"},
}
_EARLY_PHASES = ("audit", "stage", "burn", "drain")
_INTERRUPTIONS = ("kill", "ctrl-c", "drop", "cut-off")
# The seed picks one of these in turn, so that any 40 seeds in a row try each fault at every phase that it can strike.
MISHAPS = [
    *((fault, phase) for phase in _PHASES for fault in _INTERRUPTIONS),
    *(("burn-" + kind, "burn") for kind in ("fail", "late-failure", "no-effect")),
    *(("reset-" + kind, "activate") for kind in ("fail", "no-effect")),
    ("lost-at-reboot", "restart"),
    ("port-down", "activate"),
    ("port-down", "restart"),
]


class Trial:
    cluster = staticmethod(cluster)

    def __init__(self, seed, mishaps=MISHAPS):
        self.seed = seed
        self.fault, self.phase = mishaps[seed % len(mishaps)]
        self._random = pick = random.Random(seed)
        reboots = self.phase == "restart" or (self.phase != "activate" and pick.random() < 0.3)
        self.family = "connectx3" if reboots else pick.choice(["connectx4lx", "connectx5"])
        self.activate = "auto" if reboots else pick.choice(["auto", "reset"])
        # A second host doubles the cost. It is there wherever a failure is certain, to show that the budget holds.
        self.names = ["first", "second"] if self.fault not in _INTERRUPTIONS or pick.random() < 0.2 else ["first"]
        self.victim = pick.choice(["first", *self.names])
        self.stateless = pick.random() < 0.25
        self.foreign = pick.choice([None, None, *self.names])
        self.repaired = self.fault not in ("lost-at-reboot", "port-down") or pick.random() < 0.5
        # The first 40 seeds have the fault alone.
        turn, kinds = seed // len(MISHAPS), changes.EARLY if self.phase in _EARLY_PHASES else changes.LATE
        self.kind_of_change = kinds[(seed % len(MISHAPS) + turn) % len(kinds)] if turn else None
        if self.kind_of_change:
            self.family, self.activate, self.foreign = "connectx5", "reboot" if reboots else "auto", None
            self.stateless |= self.kind_of_change is changes.AnotherDirectory
        self.mode, self._forks = pick.choice(MODES), pick.choice(["1", "5"])
        if self.mode == "window":
            self.names = ["first", "second"]
        self._due = None

    def __str__(self):
        traits = [self.mode, self.family, f"activate={self.activate}", *["stateless"] * self.stateless]
        traits += [f"{self.foreign} drained by its owner"] * bool(self.foreign) + ["not repaired"] * (not self.repaired)
        traits += [self.kind_of_change.__name__] if self.kind_of_change else []
        where = f"{self.victim} of {len(self.names)}"
        return f"seed {self.seed}: {self.fault} at {self.phase} on {where} ({', '.join(traits)})"

    def run(self, folder):
        """Raise AssertionError if a promise is broken, or if the fault never struck."""
        slurm = Slurm(folder / "slurm", self.names)
        if self.foreign:
            slurm.drain(self.foreign, invariants.FOREIGN_REASON)
        policy = {
            "fabric_scheduler": "slurm",
            "fabric_scheduler_command": slurm.command,
            "fabric_activate": self.activate,
            **_VARIABLES[self.mode],
            "fabric_report_formats": ["json"],
        }
        with self.cluster(folder, *map(self._host, self.names), **policy) as fleet:
            victim = fleet[self.victim]
            watch = invariants.Watch(fleet, slurm)
            change = self.kind_of_change and self.kind_of_change(fleet, slurm, victim)
            if change:
                watch.burns[victim.name] = change.burns
            if self.mode == "keep-draining":
                self._begin_campaign(fleet, slurm, watch)
            if change and change.in_drain:
                fleet.variables["fabric_drain_timeout"] = "1h"
                slurm.submit(victim.name)
                self._due = change
            watch.check(lambda: self._troubled_run(fleet, victim), cut_short=self.fault in ("kill", "ctrl-c"))
            if change:
                self._run_again_unrepaired(fleet, watch, change)
            slurm.end_jobs(victim.name)
            if self.repaired:
                _repair(victim)
            accepted = {"fabric_forget_failures": True} if change and change.loses_record and self.repaired else {}
            watch.check(lambda: self._start(fleet, accepted).wait(1800))
            # A reset that has failed is never tried again, and this site allows no reboot.
            stuck = not self.repaired or (self.fault.startswith("reset-") and self.activate == "reset")
            watch.check_end(self.victim if stuck else None)

    def _start(self, fleet, variables):
        return fleet.start(_PLAYBOOK, "--forks", self._forks, extra_vars=variables)

    def _begin_campaign(self, fleet, slurm, watch):
        """An early fault strikes the run that is to leave the victim draining. A late one strikes the next."""
        slurm.submit(self.victim)
        if self.phase not in _EARLY_PHASES:
            result = watch.check(lambda: self._start(fleet, {}).wait(1800))
            assert not result.status and "DRAIN" in slurm.state(self.victim), result.output
            slurm.end_jobs(self.victim)

    def _run_again_unrepaired(self, fleet, watch, change):
        if self.fault != "lost-at-reboot":
            change.victim.heal()
        if not change.in_drain:
            change.strike()
        watch.check(lambda: self._follow(self._start(fleet, change.second_run)))
        assert not self._due, "the change never struck"
        change.undo()

    def _follow(self, run):
        while self._due and run.running:
            self._pause(run)
        return run.wait(1800)

    def _pause(self, run):
        """Wait a moment. A change that is due strikes once its victim is drained, and then the victim's job ends."""
        time.sleep(0.03)
        change = self._due
        if change and f"] {self.victim}: draining\n" in run.output and "DRAIN" in change.slurm.state(self.victim):
            change.strike()
            change.slurm.end_jobs(self.victim)
            self._due = None

    def _host(self, name):
        struck = name == self.victim
        ports = [Port(down_after_activation=struck and self.fault == "port-down"), Port()]
        card = outdated(self.family, ports=ports, burn_seconds=1 if struck and self.phase == "burn" else 0)
        tool, _dash, kind = self.fault.partition("-")
        faults = {"burn": [Fault("mstflint", kind, match="burn")], "reset": [Fault("mstfwreset", kind, match="reset")]}
        return Host(
            name,
            [card],
            processes=["slurmd"],
            stateless=self.stateless,
            faults=faults.get(tool, []) if struck else [],
            comes_back=not (struck and self.fault == "lost-at-reboot"),
        )

    def _troubled_run(self, fleet, victim):
        # A restart that is lost or never begins is waited for to the end, as is a host that is cut off just after one.
        patience = {"fabric_reboot_timeout": 30} if (self.fault, self.phase) == ("cut-off", "verify") else {}
        if self.phase == "restart" and self.fault != "port-down":
            patience = {"fabric_reboot_timeout": 6}
        run = self._start(fleet, patience)
        if self.fault in _INTERRUPTIONS:
            while not self._has_reached_phase(run, victim):
                assert run.running, f"the run ended before the phase:\n{run.output}"
                self._pause(run)
            if self.fault in ("kill", "ctrl-c"):
                time.sleep(self._random.uniform(0, 0.4))
                result = run.kill(signal.SIGKILL if self.fault == "kill" else signal.SIGINT)
                assert result.status or self.phase == "resume", f"the signal did not end the run:\n{result.output}"
                return result
            victim.inject(Fault("ssh", "drop", times=1) if self.fault == "drop" else Fault("ssh", "fail"))
        return self._follow(run)

    def _has_reached_phase(self, run, victim):
        if self.phase == "audit":
            return "Read and check the inputs" in run.output
        if self.phase == "burn":
            return bool(victim.burns)
        return f"] {victim.name}: {_PHASES[self.phase]}\n" in run.output


def _repair(host):
    host.heal()
    with host.edit() as truth:
        for port in truth.cards[0].all_ports:
            port.up, port.down_after_activation = True, False
