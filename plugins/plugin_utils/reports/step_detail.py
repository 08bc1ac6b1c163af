"""All that a step changes, for --diff and for a host's own page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..resources.registry import MANAGEABLE, resource_of

if TYPE_CHECKING:
    from ..model.report import Step


def sides(step: Step) -> tuple[list[str], list[str]]:
    """Return the lines of the state before and after the step."""
    if "summary" in step and step["action"] in MANAGEABLE:  # a later release may have written the report
        return resource_of(step["action"]).describe_step(step)
    return [step["from"] or ""], [step["to"] or step["activation"]]


def text(step: Step) -> str:
    """Say what the step's summary leaves out."""
    if "summary" not in step:
        return ""
    before, after = sides(step)
    return f"Before: {'; '.join(before)}. After: {'; '.join(after)}."
