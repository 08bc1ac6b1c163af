"""The host that a rollout is working on, as one task of its visit sees it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from ...module_utils.base import claims, journal
from ...module_utils.base.errors import FabricError
from ..engine.cost import Times
from ..engine.planner import Plan
from ..model.changes import Change
from ..model.context import HostContext
from ..model.policy import Policy
from ..model.target import Applied, ConnectionLost, checked
from ..store import leases
from ..store.progress import HostProgress, Phase
from ..store.records import Observation, Work
from ..store.run import Run
from . import news
from .interfaces import Services
from .phases import Event, advance

if TYPE_CHECKING:
    from ...module_utils.model.journal_entries import JournalEntry, RolloutNote
    from ...module_utils.model.outage_records import OutageBaseline
    from ...module_utils.model.results import Diff, Lease, LeaseResult

_LEASE_MARGIN = 3600


class Deferred(Exception):
    """The host is left for a later run. That is no failure."""


def _on_entering(phase: Phase, times: Times, now: float) -> Times:
    if phase is Phase.DRAINING:
        return replace(times, drained=times.drained or now)
    if phase in (Phase.EMPTY, Phase.BUSY):
        return replace(times, is_empty=phase is Phase.EMPTY)
    if phase in (Phase.ACTIVATING, Phase.VERIFYING):
        return replace(times, drained=times.drained or now, activated=times.activated or now)
    return replace(times, returned=now) if phase is Phase.RESUMED else times


class HostRollout:
    def __init__(self, run: Run, name: str, services: Services) -> None:
        self.run, self.name, self._services = run, name, services
        self.target, self.node, self.clock = services.target, services.node, services.clock
        self.power = services.power
        self.progress = run.store.progress.get(name) or HostProgress()
        self.target.prefetched.update(self.progress.prefetched)
        # What this task has done.
        self.changed = False
        self.diffs: list[Diff] = []

    @cached_property
    def work(self) -> Work:
        return self.run.store.work[self.name]

    @cached_property
    def policy(self) -> Policy:
        return self.run.policy_of(self.name)

    @property
    def times(self) -> Times:
        return self.progress.times or self.work.times

    def saw_work(self, moment: float | None) -> None:
        """Note a moment at which the node still had work. It counts as empty from the latest one."""
        self.save(replace(self.progress, times=self.times.after_work(moment)))

    def save(self, progress: HostProgress) -> None:
        if progress.phase is not self.progress.phase:
            progress = replace(progress, times=_on_entering(progress.phase, self.times, self.clock.time()))
        self.progress = self.run.store.progress[self.name] = progress

    def advance(self, event: Event) -> None:
        self.save(advance(self.progress, event))

    def enter(self, event: Event, doing: str) -> None:
        """Begin a phase, unless a task of the site's lost its connection: Ansible would pass over that."""
        task = self.run.store.lost_in_task.get(self.name)
        if task:
            raise FabricError(f"the connection was lost in the task {task!r}")
        self.advance(event)
        self.announce(doing)

    def end(self, event: Event, reason: str | None) -> None:
        self.save(advance(replace(self.progress, reason=reason), event))
        self.run.store.ended[self.name] = True
        self.announce(": ".join(filter(None, (self.progress.ending, reason))))

    def announce(self, text: str) -> None:
        self._services.show(news.lines(self.run.store, self.name, text, self.clock.time(), self.progress.ending))

    def record_changes(self, changes: Sequence[Change]) -> None:
        self.changed = self.changed or bool(changes)
        self.save(replace(self.progress, changes=[*self.progress.changes, *(change.step() for change in changes)]))

    def record(self, applied: Applied) -> None:
        self.diffs += applied.diffs
        self.record_changes(applied.made)
        self._keep(applied.journal)

    def _keep(self, entries: Sequence[JournalEntry]) -> None:
        if self.target.stateless:
            journal.append(entries, self.run.journal_path(self.name))

    def observe(self, topics: Sequence[str] = ()) -> HostContext:
        """Look at the host, and keep that as the latest that is known of it."""
        observation = self.run.store.observations[self.name] = self._services.observe(topics)
        return self._context(observation)

    def last_seen(self) -> HostContext:
        return self._context(self.run.store.observations[self.name])

    def _context(self, observation: Observation) -> HostContext:
        if not observation.facts:
            raise (ConnectionLost if observation.unreachable else FabricError)(observation.reason)
        return self.run.context(self.name, observation.facts, observation.local, self.work.scheduler_state)

    def look_up_node(self) -> None:
        """Replace the mark that the run began with. Only in a task whose connection leads to the node's `delegate`."""
        if self.node:
            self.work = self.run.store.work[self.name] = replace(self.work, scheduler_state=self.node.look_up())

    def plan(self, host: HostContext, drained: bool = False) -> Plan:
        return self.run.plan(host, self.work.blockers, drained)

    def renew_lease(self) -> None:
        """Take or extend this run's lease on the host. Raise Deferred if another run has it."""
        self.append_journal([])

    def append_journal(self, notes: Sequence[RolloutNote]) -> None:
        """Only the holder of the lease may write, so this renews the lease."""
        policy = self.policy
        seconds = policy.drain_timeout + policy.reboot_timeout + policy.settle_time + _LEASE_MARGIN
        self._set_lease({**self.run.info.holder, "expires": int(self.clock.time() + seconds)}, notes)

    def outage_note(self, baseline: OutageBaseline) -> RolloutNote:
        return {"action": "outage", "before": baseline, "scheduler": self.policy.scheduler}

    def release_lease(self, last_notes: Sequence[RolloutNote]) -> None:
        self._set_lease(None, last_notes)

    def _set_lease(self, lease: Lease | None, notes: Sequence[RolloutNote]) -> None:
        if self.times.drained:
            notes = [{**note, "times": self.times.for_journal()} for note in notes]
        rival = self._swap_lease(lease, notes, None)
        takes_over = self.run.settings.take_over and not self.progress.leased
        for _place in ("controller", "host"):  # a stateless host's two leases can be of different dead runs
            if rival and (takes_over or leases.is_abandoned(rival, self.clock.time())):
                rival = self._swap_lease(lease, notes, rival["run"])
        if rival and self.progress.leased:
            raise FabricError("another run has taken the host over")
        if rival:
            raise Deferred(leases.describe(rival))
        self.save(replace(self.progress, leased=lease is not None))

    def _swap_lease(self, lease: Lease | None, notes: Sequence[RolloutNote], evict: str | None) -> Lease | None:
        run, stateless = self.run.info.holder["run"], self.target.stateless
        if stateless:  # the lease on the host is lost when it reboots
            rival: Lease | None = claims.swap(self.target.state_folder, run, lease, evict)
            if rival:
                return rival
        options = {"run": run, "claim": lease, "evict": evict, "entries": notes, "stateless": stateless}
        is_leased = self.progress.leased
        try:
            result = cast("LeaseResult", checked(self.target.run_module("host_lease", options)))
            is_leased = is_leased or not result["rival"]
        finally:
            if stateless and not is_leased:  # no later step would drop it
                claims.swap(self.target.state_folder, run, None)
        self._keep(result["journal"])
        return result["rival"]
