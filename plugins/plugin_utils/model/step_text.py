"""A step of a plan in a few words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .changes import ACTIVATE, IN_SERVICE, NONE, RESUME

if TYPE_CHECKING:
    from .report import Step


def format_step(step: Step, done: bool = False) -> str:
    if step["action"] == ACTIVATE:
        return f"{'activated' if done else 'activate'} by {step['activation']}"
    if step["action"] == RESUME and step["to"] == IN_SERVICE:
        return f"{'returned' if done else 'return'} to service"
    activation = "" if step["activation"] == NONE else f", needs a {step['activation']}"
    later = f", then a second round for {' '.join(step['deferred'])}" if "deferred" in step else ""
    return f"{step['action']} {_change(step)}".strip() + activation + later


def _change(step: Step) -> str:
    if "summary" in step:
        return step["summary"]
    return f"{step['from'] or '?'} -> {step['to'] or '?'}" if step["from"] or step["to"] else ""
