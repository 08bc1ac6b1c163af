"""The steps of baseline.yml."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...module_utils.base.errors import FabricError
from ...module_utils.base.files import replace_file
from ..engine.baseline import drafting, policy_file
from ..model import vendors
from ..model.context import HostContext
from ..parsing.entries import at
from ..parsing.ranges import fold
from ..parsing.text import counted, printable
from ..resources.registry import RESOURCES
from ..store.records import Observation
from ..store.run import Run
from .conclude import leave_summary
from .observe import observe
from .steps import Steps
from .task import Task

if TYPE_CHECKING:
    from ..model.step_results import StepResult

_TOPICS = ("usage", *(topic for resource in RESOURCES for topic in resource.baseline_facts))
_NEVER_OBSERVED = Observation(reason="see its error above.")


def _present_text(run: Run) -> str:
    with at("fabric_baseline_file"):
        return policy_file.replaceable_text(run.settings.baseline_file)


def guard(_task: Task, run: Run) -> None:
    _present_text(run)


def write(task: Task, run: Run) -> StepResult:
    path, before = run.settings.baseline_file, _present_text(run)
    draft = drafting.draft(_contexts(run))
    after = policy_file.render(draft)
    if after != before and not task.check_mode:
        replace_file(str(path), after.encode())
    verb = "is up to date" if after == before else "would be written" if task.check_mode else "is written"
    _announce(run, f"{path} {verb}", draft)
    result: StepResult = {"changed": after != before, "path": str(path)}
    if task.diff_mode:
        result["diff"] = {"before_header": str(path), "before": before, "after_header": str(path), "after": after}
    return result


def _contexts(run: Run) -> list[HostContext]:
    """Refuse a baseline that some of the hosts had no say in, unless the site tolerates their absence."""
    observations = {name: run.store.observations.get(name) or _NEVER_OBSERVED for name in sorted(run.hosts)}
    lost = {name: observation for name, observation in observations.items() if not observation.facts}
    are_unreachable = all(observation.unreachable for observation in lost.values())
    if not are_unreachable or len(lost) > run.settings.max_unreachable.of(len(observations)):
        name, observation = next(iter(lost.items()))
        raise FabricError(
            f"No baseline was written, since {fold(lost, 60)} could not be observed. Fix that, or leave such hosts "
            f"out with --limit. {name}: {printable(observation.reason)}"
        )
    contexts = [run.context(name, seen.facts, seen.local) for name, seen in observations.items() if seen.facts]
    if not any(host.facts["adapters"] for host in contexts):
        named = dict.fromkeys(vendors.named(name).title for host in contexts for name in host.policy.vendors)
        raise FabricError(
            f"No baseline was written, since none of these hosts has a card of {' or '.join(named) or 'any vendor'}. "
            "Check --limit, and fabric_vendors."
        )
    return contexts


def _announce(run: Run, outcome: str, draft: drafting.Draft) -> None:
    lines = [("", ""), (f"rdma.fabric: {outcome}, from {counted(len(draft.hosts), 'host')}.", "title")]
    if absent := set(run.hosts) - set(draft.hosts):
        lines.append((f"  Unreachable, and left out: {fold(absent, 60)}", "warning"))
    unstated = [topic.variable.name for topic, all_said in draft.sections.items() if _has_holes(all_said)]
    if unstated:
        lines.append((f"  Left open in part or whole; its comments say why: {', '.join(unstated)}", "warning"))
    lines += [(f"  Still found: {rule} on {fold(hosts, 60)}", "warning") for rule, hosts in draft.findings.items()]
    if not run.info.check:
        lines.append(("  Read it. To see how other hosts compare, pass it to audit.yml with -e @FILE.", ""))
    leave_summary(run, [(printable(text), tone) for text, tone in lines], final=True)


def _has_holes(statements: list[drafting.Statement]) -> bool:
    return any(statement.note.strip() and not statement.holds for statement in statements)


STEPS: Steps = {
    "guard": guard,
    "observe": partial(observe, topics=_TOPICS),
    "write": write,
}
