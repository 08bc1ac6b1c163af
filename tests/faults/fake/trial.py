"""One trial: runs over a few fake hosts while strikes fall, then repairs, and the same command again."""

import random
from contextlib import ExitStack
from unittest import mock

from ansible_collections.rdma.fabric.plugins.module_utils.base import journal
from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import prediction
from tests.faults import MODES
from tests.unit.rollout.fake_fleet import Killed

from .boards import NVIDIA
from .invariants import Watch
from .strikes import STRIKES, WEIGHTS
from .world import StruckFleet, StruckHost

_MOMENTS_OF_A_VISIT = 17
_DAY = 86400
_DRAIN_SECONDS = 20


def _is_over(report):
    return not (report["offenders"] or any("waits_for" in (host["outcome"] or {}) for host in report["hosts"].values()))


class FakeTrial:
    board, host_class, strikes, weights = NVIDIA, StruckHost, STRIKES, WEIGHTS

    def __init__(self, seed, strikes=()):
        """`strikes` fall in place of those that the seed picks."""
        self.seed = seed
        self.random = pick = random.Random(seed)
        self.size = pick.choice([1, 1, 2, 2, 2, 3, 3, 4])
        self.settings = {
            "fabric_serial": pick.choice([[1], [1, 2], [2]]),
            "fabric_max_failures": pick.choice([0, 0, 1]),
            **pick.choice([{}, {}, {"fabric_max_out_of_service": 1}]),
        }
        self.policy = {"fabric_activate": pick.choice(["auto", "auto", "reset", "reboot"]), "fabric_settle_time": 0}
        self.policy["fabric_reboot_timeout"] = 1
        self.mode = MODES[seed % len(MODES)]
        keeps_draining = self.mode == "keep-draining"
        if self.mode == "window" or (keeps_draining and pick.random() < 0.5):
            self.settings["fabric_window"] = pick.choice([1, 2, 3])
        self.policy["fabric_on_busy"] = "keep-draining" if keeps_draining else "release"
        self.policy["fabric_drain_timeout"] = pick.choice([0, _DRAIN_SECONDS]) if keeps_draining else _DRAIN_SECONDS
        # Runs are a day apart, so a job ends before the first, within it, or before the second.
        self._job_ends = [0, _DAY + 5, _DAY + 15, *[1.5 * _DAY] * (3 if keeps_draining else 0)]
        if self.policy["fabric_activate"] != "reset" and pick.random() < 0.1:
            self.policy["fabric_kernel_args"] = {"present": ["pci=realloc"]}
        self.is_reviewed, self.is_pinned, self.wanted = pick.random() < 0.15, pick.random() < 0.7, self.board.new
        # Each strike falls some moments after the last: the first two mostly in one run, unless that is killed.
        gaps = [pick.randrange(_MOMENTS_OF_A_VISIT * self.size), pick.randrange(10), pick.randrange(25)]
        self._due = [*zip(gaps, pick.choices([*self.weights], [*self.weights.values()], k=3), strict=True)][
            : pick.choice([2, 3])
        ]
        if strikes:
            self._due = [*zip(gaps, strikes, strict=False)]
        self._wait = self._due[0][0]
        self.next_run, self.story, self.struck = {}, [], []

    def __str__(self):
        return f"fake seed {self.seed}, {self.mode}: {'; '.join(self.story)}"

    def run(self, folder):
        """Raise AssertionError if a promise is broken."""
        self.fleet = StruckFleet(folder, self._moment, self.board, self.host_class)
        self.fleet.forks, self.fleet.in_role = self.random.choice([1, 2, 50]), self.random.random() < 0.15
        for number in range(self.size):
            running = self.board.new if number and self.random.random() < 0.15 else self.board.old
            stateless = self.random.random() < 0.25 and "fabric_kernel_args" not in self.policy
            host = self.fleet.add(running=running, stateless=stateless)
            host.mark = "foreign" if self.random.random() < 0.08 else None
            host.busy_until = self.fleet.clock.time() + self.random.choice(self._job_ends)
        self.watch = self.fleet.watch = Watch(self.fleet)
        with ExitStack() as patches:
            patches.enter_context(mock.patch.object(prediction, "warn"))
            if self.mode != "keep-draining":  # it is costly, and decides only whether a host that waits fails the run
                patches.enter_context(mock.patch.object(prediction, "predict"))
            self._strike_and_repair()

    def _strike_and_repair(self):
        with ExitStack() as self._until_repair:
            self._roll_out(is_reviewed=self.is_reviewed)
            is_usual = not self.next_run
            report = self._roll_out()
        self._due = []
        if not (is_usual and report and _is_over(report) and not self.struck[-1] and self.fleet.scheduler_answers):
            report = self._repair_and_finish()
        self.watch.check_end(report)

    def fill_disk(self):
        self._until_repair.enter_context(mock.patch.object(journal, "append", self._no_room))
        for host in self.fleet.hosts.values():
            self.watch.truth[host.name].lost_record |= host.facts["system"]["stateless"]

    @staticmethod
    def _no_room(entries, _path):
        if entries:
            raise FabricError("Cannot write the journal: No space left on device.")

    def _moment(self, host):
        while self._due and self._wait <= 0:
            (_gap, name), *self._due = self._due
            self._wait = self._due[0][0] if self._due else 0
            victim = host if self.random.random() < 0.8 else self.random.choice(list(self.fleet.hosts.values()))
            self.story.append(f"{name} on {victim.name} at {self.watch.truth[victim.name].run.step}")
            self.struck[-1].append(name)
            self.strikes[name](self, victim)
        self._wait -= 1

    def _roll_out(self, is_reviewed=False, **policy):
        """Make one run and check it. Return its report, or None if it was killed."""
        fleet, changes, self.next_run = self.fleet, self.next_run, {}
        self.wanted = changes.pop("wanted", self.wanted)
        settings = {**self.settings, "fabric_state_dir": str(fleet.folder / changes.pop("state_dir", "state"))}
        if not settings["fabric_state_dir"].endswith("state"):
            for host in fleet.hosts.values():
                self.watch.truth[host.name].lost_record |= host.facts["system"]["stateless"]
        entry = {"version": self.wanted, "allow_downgrade": True} if self.is_pinned else {"minimum": self.wanted}
        entry |= {} if self.board is NVIDIA else {"vendor": self.board.vendor}
        policy = {**self.policy, "fabric_firmware": [entry], **changes, **policy}
        self.story.append(f"run {len(self.struck) + 1}")
        self.struck.append([])
        fleet.clock.sleep(_DAY)  # the claim of a killed run has expired
        self.watch.begin(self.wanted, settings, policy)
        try:
            fleet.roll_out(settings, reviewed_report=fleet.audit(settings, **policy) if is_reviewed else None, **policy)
        except Killed:
            return None
        report = fleet.report()
        self.watch.check_report(report)
        return report

    def _repair_and_finish(self):
        """Repair everything. A host without a record, or with a failed restart, must also be accepted."""
        fleet, self.next_run = self.fleet, {}
        fleet.images, fleet.scheduler_answers = self.board.images, True
        for host in fleet.hosts.values():
            host.repair()
            host.reachable, host.busy_until = True, 0
            self.board.put_on(host.card)
            host.set_port("active")
            host.interruption = host.unready = None
            if host.firmware["running"] == self.wanted:  # no plan replaces the stray image of a card that is right
                host.store(self.wanted)
            if host.mark_reason == "bad DIMM":
                host.mark = host.mark_reason = None
                self.watch.remarked(host)  # whoever resumes a held node takes it as it is
            host.settings["NUM_OF_VFS"]["next_boot"] = host.settings["NUM_OF_VFS"]["current"]
        repaired = {"fabric_activate": "reboot" if self.policy["fabric_activate"] == "reboot" else "auto"}
        report = self._roll_out(**repaired)
        if report["offenders"] and any(truth.lost_record for truth in self.watch.truth.values()):
            report = self._roll_out(fabric_forget_failures=True, **repaired)
        if report["offenders"]:  # a host that a held one has kept back is left to the next run
            report = self._roll_out(**repaired)
        return report
