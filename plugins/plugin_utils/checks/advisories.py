"""The built-in advisories and the site's own rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any

from ...module_utils.addresses import spell_pci
from ...module_utils.machine import Data
from ..case import Case, card_of
from ..findings import Finding, finding
from ..knowledge.advisories import Advisory
from ..knowledge.version_functions import Undecidable
from .unread import unread

_WEEK = 7 * 24 * 3600
_MOST_LINES_SHOWN = 5
_PLACEHOLDER = re.compile(r"\{([a-z_]+(?:\.\w+)+)\}")
# A distribution numbers its own builds (4.18.0-553.el8, 6.1.0-59-amd64), and backports fixes into them.
_DISTRIBUTION_KERNEL = re.compile(r"[\d.]+(-\d|\+deb)")
_MAINLINE_BUILD = re.compile(r"elrepo|-\d{6}(rc\d+)?-")
# The facts that only a slow source gives, and those sources.
_COSTLY = {"nvconfig": ["mstconfig"], "security": ["mstflint"], "part_number": ["vpd", "mstflint"]}


def check(case: Case) -> Iterator[Finding]:
    # A card that has fallen off the bus leaves nothing but its lines in the log.
    if case.has_rdma or any("mlx" in match["line"] for match in case.facts["kernel_log"]["matches"]):
        yield from raised(case, (*case.knowledge.advisories, *case.policy.rules))


def raised(case: Case, advisories: Iterable[Advisory]) -> Iterator[Finding]:
    seen = set()
    sightings = _sightings(case.facts)
    for advisory in advisories:
        for found in _judge(case, advisory, sightings):
            key = (found.rule, found.device, found.advisory, found.message)
            if key not in seen:
                seen.add(key)
                yield found


def _sightings(facts: Data) -> list[Data]:
    """Return the log's matches that can concern us, each with the card that it names."""
    sightings = []
    for match in facts["kernel_log"]["matches"]:
        card = card_of(facts, match["device"])
        address = spell_pci(match["device"])
        is_ours = "mlx" in match["line"] or any(address == other["device"] for other in facts["other_devices"])
        if card or not address or (is_ours and address not in facts["excluded"]):
            sightings.append({**match, "card": card["device"] if card else address})
    return sightings


def _judge(case: Case, advisory: Advisory, sightings: list[Data]) -> Iterator[Finding]:
    lines = [line for line in sightings if line["signature"] in advisory.log + advisory.evidence]
    signs = [line for line in lines if line["signature"] in advisory.log]
    if advisory.log and not signs:
        return
    subjects: list[tuple[str | None, Data | None]]
    if advisory.per_adapter:
        subjects = [(adapter["device"], adapter) for adapter in case.adapters]
    else:
        subjects = [(device, None) for device in dict.fromkeys(sign["card"] for sign in signs) or [None]]
    for device, adapter in subjects:
        own = [line for line in lines if device is None or line["card"] in (None, device)]
        if advisory.log and not any(line in signs for line in own):
            continue
        scope = {**case.facts, "adapter": adapter}
        try:
            if not advisory.when or advisory.when.holds(scope):
                yield _finding(case, advisory, device, scope, own)
            else:
                yield from _unread_inputs(case, advisory, [adapter] if adapter else case.adapters)
        except Undecidable as problem:
            if advisory in case.policy.rules:  # what a built-in one needs has a finding of its own
                message = f"The site rule {advisory.rule} cannot be decided: {problem}."
                remedy = (
                    "Guard the value in the condition, as in \"driver.loaded && version_lt(driver.loaded, '5.8')\"."
                )
                yield finding("policy-undecided", device, message, remedy)


def _unread_inputs(case: Case, advisory: Advisory, adapters: list[Data]) -> Iterator[Finding]:
    """A rule that stayed quiet about a value which could not be read has shown nothing."""
    for field in advisory.fields & _COSTLY.keys():
        for adapter in adapters:
            if adapter[field] is None and case.gaps(_COSTLY[field][-1:], adapter["device"]):
                yield unread(case, f"The {field} that {advisory.rule} asks about", _COSTLY[field], adapter["device"])


def _finding(case: Case, advisory: Advisory, device: str | None, scope: Data, lines: list[Data]) -> Finding:
    lines = sorted(lines, key=lambda line: line["signature"] not in advisory.log)
    signs = [line for line in lines if line["signature"] in advisory.log]
    stale = bool(signs) and all((sign["age"] or 0) > _WEEK for sign in signs)
    backported = advisory.upstream_kernel and not lines and _is_distribution_kernel(case.system["kernel"] or "")
    message = _filled(advisory.message, scope)
    if stale:
        message += " That was over a week ago."
    if backported:
        message += " This goes by the upstream version; the distribution may have backported the fix."
    evidence = tuple(dict.fromkeys(map(_quoted, lines)))[:_MOST_LINES_SHOWN]
    return Finding(
        rule=advisory.rule,
        severity="info" if stale or backported else advisory.severity,
        device=device,
        message=message,
        expected=None,
        actual=evidence[0] if evidence else None,
        remedy=_filled(advisory.remedy, scope),
        source=advisory.source or "fabric_rules",
        advisory=advisory.advisory,
        cure=advisory.cure,
        stale=stale,
        evidence=evidence,
    )


def _is_distribution_kernel(release: str) -> bool:
    return bool(_DISTRIBUTION_KERNEL.match(release)) and not _MAINLINE_BUILD.search(release)


def _quoted(line: Data) -> str:
    return ("last boot: " if line["boot"] == "previous" else "") + str(line["line"])


def _filled(template: str, scope: Data) -> str:
    """Replace each {path.to.fact} with its value."""

    def step(value: Any, key: str) -> Any:
        return value.get(key) if isinstance(value, dict) else None

    def spell(match: re.Match[str]) -> str:
        value = reduce(step, match[1].split("."), scope)
        return ", ".join(map(str, value)) if isinstance(value, list) else "unknown" if value is None else str(value)

    return _PLACEHOLDER.sub(spell, template)
