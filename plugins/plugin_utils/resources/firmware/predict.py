"""The firmware that each card will have stored, and will run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....module_utils.vendors import registry
from ...model.changes import Change
from ...model.context import HostContext
from ...model.resource import Activation

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter


def after_changes(host: HostContext, changes: Sequence[Change]) -> HostContext:
    burnt = {change.device: change.new for change in changes}
    for card in host.adapters:
        if card["device"] in burnt:
            host = host.with_adapter({**card, "firmware": {**card["firmware"], "stored": burnt[card["device"]]}})
    return host


def after_activation(host: HostContext, activation: Activation, changes: Sequence[Change]) -> HostContext:
    planned = {(change.device, change.new): change.activation for change in changes if not change.blocked}
    for card in host.adapters:
        device, stored = card["device"], card["firmware"]["stored"]
        needed = (
            planned.get((device, stored)) or registry.of(card).activation(host.journal, card, host.system, stored).kind
        )
        if stored and card["firmware"]["running"] and activation.loads(device, needed):
            date = card["build_date"] if stored == card["firmware"]["running"] else None
            host = host.with_adapter(
                {**_loaded(card), "firmware": {"running": stored, "stored": stored}, "build_date": date}
            )
    return host


def _loaded(card: Adapter) -> Adapter:
    """A component that differs from its stored twin would still count as a pending image."""
    if not (components := card.get("components")):
        return card
    return {
        **card,
        "components": {
            name: {"running": one["stored"] or one["running"], "stored": one["stored"]}
            for name, one in components.items()
        },
    }
