"""Findings for what the verdict needs and could not be read. The unknown is never compliant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...module_utils.base.errors import Unreadable
from ...module_utils.tools.mst_names import FLINT
from ..model import vendors
from ..model.context import HostContext, card_of
from ..model.findings import Finding, Rule
from ..parsing.selectors import Undecided
from .rules import FACT_UNREADABLE, NEEDS_ROOT, POLICY_UNDECIDED

if TYPE_CHECKING:
    from ...module_utils.model.facts import Gap


_NEEDS_ROOT = NEEDS_ROOT.finding(
    None,
    "The audit ran without root, so part of what its verdict needs could not be read.",
    "Run it with -b, or set ansible_become: true.",
)
_VENDOR_TOOLS = (FLINT, "mstconfig")
_ROOT_ONLY = (*_VENDOR_TOOLS, "mstlink", "vpd", "dmesg")
_PACKAGES = {"mstlink": FLINT, "mstconfig": FLINT, "devlink": "iproute2", "ip": "iproute2"}


def unread(
    host: HostContext, what: str, sources: Sequence[str], device: str | None = None, rule: Rule = FACT_UNREADABLE
) -> Finding:
    """Say that something could not be read, with the reasons that its sources gave and the likely remedy."""
    gaps = host.gaps(sources, device)
    reasons = tuple(gap["detail"] for gap in gaps)
    lacks_root = any(gap["source"] in _ROOT_ONLY and gap["kind"] != Unreadable.MISSING for gap in gaps)
    if host.system["root"] is False and (lacks_root or any(gap["kind"] == Unreadable.DENIED for gap in gaps)):
        return _NEEDS_ROOT
    result = rule.finding(
        device, f"{what} could not be read.", _remedy(host, gaps, device), actual="; ".join(reasons) or None
    )
    return replace(result, evidence=reasons)


def _remedy(host: HostContext, gaps: list[Gap], device: str | None) -> str:
    kinds = {gap["kind"] for gap in gaps}
    missing = [str(gap["source"]) for gap in gaps if gap["kind"] == Unreadable.MISSING and gap["source"] != "vpd"]
    if Unreadable.NOT_CAPTURED in kinds:
        return "The recording lacks it. Take a new one with snapshot.yml, as root."
    adapter = card_of(host.facts, device)
    tools = _VENDOR_TOOLS if not adapter or vendors.of(adapter).has_psid else ("devlink",)
    of_vendor = [gap for gap in gaps if gap["source"] in tools and gap["kind"] != Unreadable.MISSING]
    if adapter and (of_vendor or Unreadable.BUSY in kinds):
        from ...module_utils.vendors import registry

        slow = " If the card is only slow, raise fabric_tool_timeout." if Unreadable.TIMED_OUT in kinds else ""
        return registry.of(adapter).remedy(of_vendor or gaps, adapter, host.system) + slow
    if Unreadable.TIMED_OUT in kinds:
        return "Look in the kernel log for a stuck card, or raise fabric_tool_timeout."
    if missing:
        return f"Install {' or '.join(sorted({_PACKAGES.get(tool, tool) for tool in missing}))}."
    return "Run the tool by hand on the host."


def undecided(variable: str, device: str, problem: Undecided) -> Finding:
    return POLICY_UNDECIDED.finding(
        device,
        f"{variable} does not decide for this card: {problem}.",
        "Give the card an entry that is more specific than these, by device or board. A part number needs root.",
    )


def check(host: HostContext) -> Iterator[Finding]:
    for gap in host.facts["gaps"]:
        if gap["source"] == "pci":
            yield unread(host, "The list of PCI devices", ["pci"], gap["device"])
    if not host.has_hardware:
        return
    unrecorded = any(gap["kind"] == Unreadable.NOT_CAPTURED for gap in host.gaps(["journal"]))
    if host.facts["journal"] is None and not unrecorded:  # it may say that the host is held
        found = unread(host, "The journal of earlier runs", ["journal"])
        yield found if found is _NEEDS_ROOT else replace(found, remedy="Make it readable, or restore it.")
    log = host.facts["kernel_log"]
    if "current" not in log["boots"]:
        yield unread(host, "The kernel log of this boot", ["dmesg", "journalctl"])
    elif log["truncated"]:
        yield FACT_UNREADABLE.finding(
            None,
            "The kernel log of this boot is over the size limit, and only its end was searched.",
            "Find what floods the log, and stop it.",
        )
    if not host.system["kernel"]:
        yield unread(host, "The kernel's release", ["kernel"])
