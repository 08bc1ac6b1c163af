"""The one version that best satisfies the bulletins, the matrix and the policy together."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ....module_utils.model.versions import Firmware
from ...checks.waivers import apply_waivers
from ...model import vendors
from ...model.advice import Proposal
from ...model.context import HostContext
from ...model.findings import Finding
from . import rules
from .matrix import pairing_of

if TYPE_CHECKING:
    from ....module_utils.model.facts import Adapter
    from ...parsing.values import Version

    Judge = Callable[[HostContext, Adapter, Version], Iterable[Finding]]


def sourced_versions(host: HostContext, adapter: Adapter, running: Version) -> set[Version]:
    """Return the fixes and the binding pairs. A pair that was merely tested may name a pre-release."""
    if not isinstance(running, Firmware):
        rows = (row for row in host.policy.card_matrix if row.picks(adapter) and row.holds_under(adapter))
        named = (one for row in rows if row.kind != "unsupported" for one in row.versions)
        return {one for one in named if vendors.are_comparable(one, running)}
    fixes = (fix for one in host.knowledge.bulletins for fix in one.fixed_in(adapter["family"] or "", running.major))
    return {*fixes, *(one for one in pairing_of(host, adapter, running).binding_versions() if one.major)}


def propose(adapter: Adapter, running: Version, judge: Judge, host: HostContext, asked: set[Version]) -> Proposal:
    """Return the lowest version that leaves the least wrong. `asked` are those that single findings ask for."""
    later = {one for one in sourced_versions(host, adapter, running) if one > running}
    left = {
        version: [found for found in apply_waivers(host, judge(host, adapter, version)) if not found.waived]
        for version in sorted(asked | later)
    }

    def rank(version: Version) -> tuple[int, int, int]:
        curable = [found for found in left[version] if found.cure == "firmware"]
        return sum(found.is_error for found in curable), len(curable), len(left[version])

    best = min(left, key=rank)
    if not isinstance(running, Firmware):  # no bulletin can be at odds with the matrix
        return Proposal(best, None)
    misfit = next((found for found in left[best] if found.rule == rules.FIRMWARE_DRIVER_MISMATCH.name), None)
    paired = (
        one._replace(major=running.major) for row in pairing_of(host, adapter, running).rows for one in row.versions
    )
    if not (misfit and any(host.knowledge.exposures_of(adapter, one) for one in (running, *paired))):
        return Proposal(best, None)
    driver = host.facts["driver"]["loaded"] or host.facts["driver"]["loaded_stack"]
    conflict = f"No known upgrade satisfies both the bulletins and the matrix for driver {driver}"
    return Proposal(best, f"{conflict}, so update the driver too." if misfit.cure == "driver" else f"{conflict}.")
