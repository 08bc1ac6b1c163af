"""Judging and planning the hosts at hand, from what was observed of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..checks.waivers import apply_waivers
from ..engine import fleet, planner, reviewed, waves
from ..engine.judge import as_data, findings_of
from ..engine.planner import Plan
from ..engine.waves import Visit
from ..model.changes import Blockers
from ..model.context import HostContext
from ..model.samples import still_telling
from ..parsing.values import Share
from ..reports import document
from ..store.records import Observation, Work
from ..store.run import Run
from . import observing
from .terminal import warn

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import CounterSample
    from ...module_utils.model.results import NodeInfo
    from ..engine.cost import Times
    from ..model.report import Draft, HostEntry, SkippedImage

    Samples = Mapping[str, Sequence[CounterSample]]

_NEVER_OBSERVED = "The task that observes it was left out, or Ansible failed before it could run: see above."


class Assessment:
    """Each host's entry in the report and, if it could be observed, its context and plan."""

    def __init__(self, run: Run, samples: Samples | None = None) -> None:
        self._run, self._samples = run, samples or {}
        self.entries: dict[str, HostEntry] = {}
        self.contexts: dict[str, HostContext] = {}
        self.plans: dict[str, Plan] = {}
        self.blockers: dict[str, Blockers] = defaultdict(dict)

    def add(self, name: str, scheduler_state: NodeInfo | None = None) -> None:
        try:
            self._add(name, scheduler_state)
        except Exception as error:  # whatever is wrong with one host must not cost the others their report
            self.contexts.pop(name, None)
            self.plans.pop(name, None)
            groups, policy = self._run.store.hosts[name].groups, self._run.policy_of(name)
            self.entries[name] = document.host_entry(groups, policy, None, [observing.unjudged(error)])

    def _add(self, name: str, scheduler_state: NodeInfo | None) -> None:
        run = self._run
        record = run.store.hosts[name]
        seen = run.store.observations.get(name) or Observation(reason=_NEVER_OBSERVED)
        policy = run.policy(record.policy)
        if not seen.facts:
            finding = observing.failure(seen, run.open_power_cycle(name))
            self.entries[name] = document.host_entry(record.groups, policy, None, [finding], seen.time)
            return
        host = run.context(name, seen.facts, seen.local, scheduler_state)
        earlier = still_telling(self._samples.get(name, ()), host.facts)
        if run.info.mode == "verify" and (before_traffic := run.store.before_traffic.get(name)):
            earlier.append(before_traffic)
        host = self.contexts[name] = replace(host, samples=earlier)
        plan = self.plans[name] = run.plan(host, {})
        entry = self.entries[name] = document.host_entry(
            record.groups, policy, host.facts, findings_of(host, plan), seen.time
        )
        entry["findings"] += map(as_data, apply_waivers(host, plan.findings))
        entry["counter_samples"] = earlier
        entry["plan"], entry["pending"] = plan.steps(), plan.pending()
        entry["reboot_hazard"] = planner.reboot_hazard(host, plan)
        if run.info.mode == "verify":
            from ..traffic import verdict

            entry["traffic"] = run.store.traffic.get(name) or []
            entry["findings"] += map(as_data, apply_waivers(host, verdict.findings(entry["traffic"])))

    def block(self, name: str, blockers: Blockers) -> None:
        """Block some of a host's changes for a reason that lies outside the host, and plan the rest anew."""
        if blockers:
            self.blockers[name] = {**self.blockers[name], **blockers}
            host, entry = self.contexts[name], self.entries[name]
            plan = self.plans[name] = self._run.plan(host, self.blockers[name])
            entry["plan"] = plan.steps()
            # A plan changes only the remedies of these findings, which come first.
            reworded = [as_data(found) for found in findings_of(host, plan)]
            entry["findings"][: len(reworded)] = reworded

    def with_work(self) -> list[str]:
        return [name for name in self.plans if not all(step["blocked"] for step in self.entries[name]["plan"])]

    def visits(self) -> list[Visit]:
        return [
            fleet.visit_of(self.contexts[name], self.plans[name], self.entries[name]["groups"])
            for name in self.with_work()
        ]


def assess(run: Run, earlier: Draft, samples: Samples | None = None) -> Draft:
    """Add the hosts at hand to a report, and store their work and the waves for the rollout."""
    assessment, states = Assessment(run, samples), run.store.scheduler_states.get() or {}
    for name in run.hosts:
        assessment.add(name, states.get(name))
    if run.info.scope.rolls_back:
        from ..engine import rollback

        for warning in rollback.left_out(assessment.contexts.values()):
            warn(warning)
    hosts = {**earlier["hosts"], **assessment.entries}
    for name, blockers in planner.fleet_blockers(assessment.contexts, assessment.plans).items():
        assessment.block(name, blockers)
    start = _guard_images(run, assessment, hosts, states)
    reviewed.refuse_changed(assessment.entries, run.store.reviewed.get())
    arranged = _arrange(run, assessment.visits(), start)
    _note_window(run, assessment, arranged, start.service.size)
    run.store.fleet.write(start)
    if run.info.mode not in ("stage", "verify") and any(entry["plan"] for entry in assessment.entries.values()):
        from .prediction import predict

        predict(run, assessment, {**earlier, "hosts": hosts})
    if run.info.acts:
        _store_work(run, assessment, arranged)
    elif run.info.check and run.info.mode != "audit" and arranged and states:
        _estimate(run, assessment, arranged, start.service.size)
    for name, entry in assessment.entries.items():
        if entry["plan"] and run.info.check:
            run.store.previews[name] = entry["plan"]
        elif entry["plan"] and run.info.acts and run.snapshot_of(name):
            reason = "a snapshot cannot be changed"
            entry["outcome"] = {"state": "skipped", "phase": None, "reason": reason, "extent": "untouched"}
    all_waves = earlier["waves"] + [[visit.host for visit in wave] for wave in arranged]
    return {**earlier, "hosts": hosts, "waves": all_waves, "skipped_images": _skipped_images(run, assessment)}


def _arrange(run: Run, visits: Sequence[Visit], start: fleet.FleetProgress) -> list[list[Visit]]:
    settings, lockstep = run.settings, run.info.lockstep
    if lockstep and settings.window:
        width = Share(max(settings.window.of(start.service.size), 1))
        settings = replace(settings, window=None, serial=(settings.serial[0], width))
    arranged = waves.arrange(visits, settings, start.service, start.holders if start.guards_images else {})
    has_outage = any(visit.outage for visit in visits)
    if lockstep and has_outage and any(len(wave) > 1 for wave in arranged):
        instead = " Waves as wide as fabric_window take its place." if run.settings.window else ""
        warn(
            f"{lockstep}. So the hosts of a wave take each task together, and an empty node waits for the jobs of "
            f"the others.{instead} See docs/rollouts.md."
        )
    elif visits and run.info.moves_hosts_apart and not (has_outage or settings.window):
        run.info = replace(run.info, lockstep="no host leaves service")  # so Ansible's default strategy will do
        run.store.info.write(run.info)
    return arranged


def _note_window(run: Run, assessment: Assessment, arranged: Sequence[Sequence[Visit]], fleet_size: int) -> None:
    if run.settings.window and arranged and isinstance(arranged[-1], waves.Window):
        for visit in arranged[-1]:
            assessment.entries[visit.host]["window"] = max(run.settings.window.of(fleet_size), 1)


def _guard_images(
    run: Run, assessment: Assessment, hosts: Mapping[str, HostEntry], states: Mapping[str, NodeInfo]
) -> fleet.FleetProgress:
    """Block the burns that no canary would go before, and return the fleet as the first wave finds it."""
    contexts, plans, earlier = assessment.contexts, assessment.plans, run.store.fleet.get()
    guards = not (run.settings.stage_unproven or run.info.scope.rolls_back or run.info.mode == "stage")
    lost = [name for name in run.hosts if name not in contexts and _was_lost(run, name, states.get(name))]
    start = fleet.at_start(hosts, plans, lost, earlier, guards)
    if not guards:
        return start
    visits = assessment.visits()
    per_image = waves.wave_size(run.settings, 0, len(visits))
    for name, blockers in list(fleet.unprovable_burns(start, visits, contexts, plans, per_image)):
        assessment.block(name, blockers)
    if not start.service.out:
        return start
    # A host that has nothing left to activate may now count as held.
    start = fleet.at_start(hosts, plans, lost, earlier, guards)
    for name, blockers in fleet.burns_that_keep_their_canary_out(start, assessment.visits(), plans, run.settings):
        assessment.block(name, blockers)
    return fleet.at_start(hosts, plans, lost, earlier, guards)


def _was_lost(run: Run, name: str, scheduler_state: NodeInfo | None) -> bool:
    """Tell whether an unreachable host went away in a rollout. Its journal, which would say so, cannot be read."""
    is_marked = bool(scheduler_state and scheduler_state["mark"] in ("ours", "held"))
    return (is_marked or run.restart_note(name).exists()) and not run.policy_of(name).forget_failures


def _store_work(run: Run, assessment: Assessment, arranged: Sequence[Sequence[Visit]]) -> None:
    """A snapshot has its place in the report's waves, and is never visited."""
    live = [[visit for visit in wave if not run.snapshot_of(visit.host)] for wave in arranged]
    for visit in (visit for wave in live for visit in wave):
        name, host = visit.host, assessment.contexts[visit.host]
        steps, blockers = assessment.entries[name]["plan"], assessment.blockers[name]
        state = host.scheduler_state
        run.store.work[name] = Work(visit, steps, blockers, state, host.system["stateless"], _times(run, host))
    run.store.waves.write([[visit.host for visit in wave] for wave in live if wave])


def _times(run: Run, host: HostContext) -> Times:
    from ..engine import cost

    return cost.carried_over(host.journal, host.scheduler_state, run.info.start)


def _estimate(run: Run, assessment: Assessment, arranged: Sequence[Sequence[Visit]], size: int) -> None:
    from ..engine import estimate

    contexts, plans, together = assessment.contexts, assessment.plans, bool(run.info.lockstep)
    for name, cost in estimate.costs(arranged, contexts, plans, run.settings, size, run.info.start, together):
        assessment.entries[name]["estimated_cost"] = cost


def _skipped_images(run: Run, assessment: Assessment) -> list[SkippedImage]:
    catalogues = dict.fromkeys(run.catalogue(host.policy) for host in assessment.contexts.values())
    reasons = {one.origin: one.reason for catalogue in catalogues for one in catalogue.skipped}
    used = {image.origin for catalogue in catalogues for image in catalogue.others}  # by hosts of other vendors
    return [{"origin": origin, "reason": reason} for origin, reason in reasons.items() if origin not in used]
