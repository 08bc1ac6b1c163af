"""The steps that look at one host."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...module_utils.model.families import is_vendor_psid
from ...module_utils.model.versions import parse_firmware
from ..resources.registry import MANAGED
from ..store.records import Observation
from ..store.run import Run
from . import observing
from .task import Task

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts
    from ..model.step_results import StepResult


def look(task: Task, run: Run, topics: Iterable[str] = ()) -> Observation:
    """`topics` add to what the host's policy needs."""
    record = run.store.hosts[task.host]
    request = run.store.policies[record.policy].fact_request
    request["gather"] = sorted({*request["gather"], *topics})
    if record.overrides.snapshot:
        from ..store.snapshots import locate

        seen = observing.recorded(locate(record.overrides.snapshot, task.host), request)
    else:
        seen = observing.live(task.target, request, task.target.is_local)
    if seen.facts and "security" not in request["gather"] and _needs_build_date(run, seen.facts):
        return look(task, run, [*topics, "security"])
    return seen


def _needs_build_date(run: Run, facts: Facts) -> bool:
    """The flash tool is slow, so it is asked only about a server maker's build that nothing else places."""
    for card in facts["adapters"]:
        if card["security"] is None and not (card["virtual"] or is_vendor_psid(card["psid"] or "MT_")):
            running = parse_firmware(card["firmware"]["running"])
            if running and not all(one.certain for one in run.knowledge.exposures_of(card, running)):
                return True
    return False


def observe(task: Task, run: Run, topics: Iterable[str] = ()) -> StepResult:
    seen = look(task, run, topics)
    for resource in MANAGED if run.info.acts and not seen.recorded else ():
        if seen.facts and resource.await_earlier_work(task.target, seen.facts):
            seen = look(task, run, topics)
    run.store.observations[task.host] = seen
    return {} if seen.facts else {"skipped": True, "msg": seen.reason}


def record(task: Task, run: Run) -> StepResult:
    from ..store import snapshots

    request = run.store.policies[run.store.hosts[task.host].policy].fact_request
    result = observing.run_facts_module(task.target, request, record=True)
    return {"snapshot": str(snapshots.save(result["snapshot"], run.settings.snapshot_dir, task.host))}
