"""Whole rollouts over fake hosts: the real planner, gate and steps, taken in the order of the roles' tasks."""

import os
import time
from itertools import zip_longest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import reviewed
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.policy import HostOverrides
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.values import Share
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import document
from ansible_collections.rdma.fabric.plugins.plugin_utils.resources.registry import MANAGEABLE
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout import drains, gate, steps
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout.forks import AWAIT_JOBS, AWAIT_TURN, Forks
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout.host import HostRollout
from ansible_collections.rdma.fabric.plugins.plugin_utils.rollout.interfaces import Services
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime.assess import assess
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime.begin import scope_of
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime.conclude import with_outcomes
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime.play_hosts import bmc_host
from ansible_collections.rdma.fabric.plugins.plugin_utils.store.records import HostRecord, PolicyRecord, RunInfo
from ansible_collections.rdma.fabric.plugins.plugin_utils.store.run import Run
from ansible_collections.rdma.fabric.plugins.plugin_utils.store.run_store import RunStore
from ansible_collections.rdma.fabric.plugins.plugin_utils.traffic import sharing, turns
from ansible_collections.rdma.fabric.plugins.plugin_utils.traffic.records import Probe, TrafficStore
from ansible_collections.rdma.fabric.plugins.plugin_utils.traffic.rounds import RoundPlanner
from tests.unit import builders
from tests.unit.rollout.fake_host import NEW, OLD, FakeHost

POLICY = {"fabric_firmware": [{"version": NEW}], "fabric_activate": "auto", "fabric_scheduler": "slurm"}


class Clock:
    def __init__(self):
        self.now = time.time()

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds


class TaskFailed(Exception):
    pass


class Killed(Exception):
    """Raise it anywhere to end a run as Ctrl-C would."""


class RunWithImages(Run):
    images = builders.catalogue(OLD, NEW)

    def catalogue(self, policy):
        return self.images


class FakeFleet:
    """Its hosts outlast a run. To a traffic test it is also the inventory."""

    def __init__(self, folder):
        self.folder, self.clock, self.hosts = folder, Clock(), {}
        self.run, self.screen, self.steps_taken, self.left_out = None, [], [], set()
        self.draft, self.scheduler_answers = None, True
        self.forks, self.in_role = 50, False

    def add(self, **options):
        name = f"n{len(self.hosts) + 1}"
        host = self.hosts[name] = FakeHost(name, self.clock, **options)
        host.link_error = self._link_error
        return host

    def _link_error(self, link):
        works = all(self.hosts[link[side]["host"]].carries_traffic for side in ("client", "server"))
        return None if works else "refused"

    def groups(self, name):
        return self.hosts[name].groups

    def variable(self, host, name):
        return None

    def new_run(self):
        store = RunStore(self.folder / "controller")
        store.clear()
        return RunWithImages(store)

    def begin(self, settings=(), mode="remediate", reviewed_report=None, **policy):
        """Observe and plan. `settings` are the run-wide variables."""
        self.run = self.new_run()
        store = self.run.store
        variables = {"fabric_state_dir": str(self.folder / "state"), **dict(settings)}
        holder = {"run": os.urandom(8).hex(), "controller": "elsewhere", "pid": 1, "started": None}
        scope = scope_of(mode, MANAGEABLE)
        store.info.write(RunInfo(mode, self.clock.time(), variables, holder, scope, in_role=self.in_role))
        store.batch.write(list(self.hosts))
        policy = {**POLICY, **policy}
        store.policies["all"] = PolicyRecord(policy, {})
        for name, host in self.hosts.items():
            store.hosts[name] = HostRecord("all", host.groups, HostOverrides(None, None, host.power and host.power.bmc))
            store.observations[name] = host.observe()
        if policy["fabric_scheduler"] == "slurm" and self.scheduler_answers:
            store.scheduler_states.write({name: host.node_state() for name, host in self.hosts.items()})
        if reviewed_report:
            store.reviewed.write(reviewed.steps_of(reviewed_report))
        self.draft = assess(self.run, document.empty(mode))
        return self.draft

    def report(self):
        """Return the last run's final report."""
        draft = with_outcomes(self.run, self.draft, self.clock.time()) if self.run.info.acts else self.draft
        return document.conclude(draft, {}, "error", Share(0))

    def audit(self, settings=(), **policy):
        self.begin(settings, "audit", **policy)
        return self.report()

    def roll_out(self, settings=(), **policy):
        """Return how the visit of each host with work has ended."""
        self.begin(settings, **policy)
        waves = self.run.store.waves.read()
        if self.in_role:
            self._in_lockstep()
        else:
            for wave in waves:
                if gate.open_wave_of(self.run, wave[0], self.clock.time(), self.screen.extend):
                    break
                self._each_by_itself(wave)
        return {name: self.outcome(name)["state"] for wave in waves for name in wave}

    def _in_lockstep(self):
        """roles/rollout/tasks/main.yml and turn.yml."""
        hosts = [name for name in self.hosts if self.run.store.work.get(name)]
        gate.open_batch(self.run, self.clock.time(), self.screen.extend)
        while hosts:
            for _tasks in zip_longest(*map(self.visit, hosts)):
                pass
            hosts = [name for name in hosts if gate.turns_waited(self.run, name)]
            if hosts:
                gate.next_turn(self.run, self.clock.time(), self.screen.extend)

    def _each_by_itself(self, wave):
        """The playbooks' strategy. The clock moves on only while every host waits for jobs."""
        forks, plays = Forks(self.run.store, wave, self.forks), {name: self._play(name) for name in wave}
        for _pass in range(10_000):
            forks.share_out()
            coming = {name: next(plays[name], "end") for name in forks.active}
            for name, step in coming.items():
                forks.finish(name) if step == "end" else forks.arrive(name, step)
            plays = {name: play for name, play in plays.items() if coming.get(name) != "end"}
            if not plays:
                return
            forks.share_out()
            if all(coming.get(name) == AWAIT_JOBS and name in drains.watched(self.run.store) for name in forks.active):
                self.clock.sleep(max(self._next_end() - self.clock.time(), 0))
        raise AssertionError(f"{list(plays)} wait for ever")

    def _play(self, name):
        """playbooks/parts/rollout.yml. It yields each step that may wait before it takes it."""
        yield AWAIT_TURN
        assert self.run.store.progress.get(name), f"{name} waits for its turn in a fork"
        if gate.may_begin(self.run, name):
            yield from (step if step == AWAIT_JOBS else None for step in self.visit(name))
            gate.leave(self.run, name, self.clock.time(), self.screen.extend)

    def outcome(self, name):
        progress = self.run.store.progress.get(name)
        return (progress and progress.outcome()) or {"state": "not-begun"}

    def step(self, name, step, failure=""):
        """As in Ansible, each step begins with nothing but the run store."""
        self.steps_taken.append(step)
        if step in self.left_out:
            return {}
        host, run = self.hosts[name], self.run
        host.stateless, host.state_folder = run.store.work[name].stateless, run.state_folder(name)
        host.prefetched, host.peers = set(), self.hosts
        node = host if run.policy_of(name).drains else None
        services = Services(host, host.observe, node, self.clock, self.screen.extend, host.power)
        result = steps.take(HostRollout(run, name, services), step, failure)
        if result.get("failed"):
            raise TaskFailed(result["msg"])
        return result

    def visit(self, name):
        """roles/rollout/tasks/visit.yml. It yields after each task."""
        try:
            if self.hosts[name].delegate != name:
                yield self.step(name, "look_up")
            if bmc_host(self.run, name):
                yield from self._check_bmc(name)
            staged = self.step(name, "stage")
            yield
            if "bmc_host" in staged:
                yield from self._check_bmc(name)
            if staged["outage"]:
                yield from self._outage(name)
            self.step(name, "finish")
        except TaskFailed as failure:
            yield self.step(name, "hold", str(failure))
            self.step(name, "fail", str(failure))

    def _outage(self, name):
        """roles/rollout/tasks/outage.yml."""
        yield self.step(name, "note_endpoints")
        yield self.step(name, "drain")
        if not self.in_role:
            yield from self._await_jobs(name)
        if self.step(name, "await_jobs")["empty"]:
            yield self.site_tasks(name, "before_tasks")
            yield self.step(name, "confirm")
            if (activation := self.step(name, "activate"))["restart"]:
                yield self.site_tasks(name, "keep")
                yield from self._restart(name, through_bmc="bmc_host" in activation)
            yield self.step(name, "verify")
            if self.run.policy_of(name).traffic:
                yield from self._test_traffic(name)
            yield self.site_tasks(name, "after_tasks")
        yield self.step(name, "resume")

    def _check_bmc(self, name):
        yield self.step(name, "identify")
        yield self.step(name, "check_bmc")

    def _restart(self, name, through_bmc):
        if through_bmc:
            yield from self._check_bmc(name)
        self.step(name, "confirm")
        self.step(name, "recheck")
        if through_bmc:
            yield self.step(name, "shut_down")
            yield self.step(name, "turn_on")
        else:
            yield self.hosts[name].reboot()

    def _await_jobs(self, name):
        """The waits of the step await_jobs, which must let other hosts go on here."""
        store = self.run.store
        yield AWAIT_JOBS
        while name in drains.watched(store) and not gate.called_off(self.run, name):
            if self.clock.time() >= self._next_end():
                try:
                    if drains.look(self.run, self.hosts[name], self.clock) > 3:
                        break  # the scheduler is silent
                except FabricError:
                    break
            yield AWAIT_JOBS
        while sharing.is_reserved(store, name):
            yield

    def _next_end(self):
        watched = drains.watched(self.run.store).items()
        return min((min(drain.until, self.hosts[name].busy_until) for name, drain in watched), default=0)

    def site_tasks(self, name, which):
        self.hosts[name].before.get(which, lambda: None)()

    def _test_traffic(self, name):
        """roles/verify/tasks/gate.yml."""
        store = TrafficStore(self.run, name)
        store.clear()
        self.step(name, "await_endpoints")
        while True:
            yield
            if not RoundPlanner(self, self.run, name).arrange(may_wait=True):
                continue
            yield
            listed = turns.of_leader(store, name)
            if not listed:
                break
            for turn in listed:
                host, assignment = self.hosts[turn["host"]], store.assignments[name][turn["number"]]
                if isinstance(assignment, Probe):
                    turns.probe(host, self, self.run, assignment)
                else:
                    getattr(turns.PairTurns(host, store, assignment), turn["part"])()
        self.step(name, "require_traffic")
