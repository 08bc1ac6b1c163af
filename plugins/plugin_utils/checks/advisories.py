"""The built-in advisories and the site's own rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

from ...module_utils.model.addresses import format_pci
from ...module_utils.tools.mst_names import FLINT
from ..knowledge.advisories import Advisory
from ..knowledge.conditions import PLACEHOLDER
from ..knowledge.version_functions import Undecidable
from ..model import vendors
from ..model.context import HostContext, card_of
from ..model.findings import Finding
from . import rules
from .unread import unread

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Facts, KernelLogMatch


_WEEK = 7 * 24 * 3600
_MOST_LINES_SHOWN = 5
# A distribution numbers its own builds (4.18.0-553.el8, 6.1.0-59-amd64), and backports fixes into them.
_DISTRIBUTION_KERNEL = re.compile(r"[\d.]+(-\d|\+deb)")
_MAINLINE_BUILD = re.compile(r"elrepo|-\d{6}(rc\d+)?-")
# The facts that only a slow or a newer source gives, and those sources.
_COSTLY = {
    "counters": ["counters"],
    "reporters": ["devlink-health"],
    "nvconfig": ["mstconfig"],
    "security": [FLINT],
    "original_psid": [FLINT],
    "build_date": [FLINT],
    "part_number": ["vpd", FLINT],
}


class _LogLine(NamedTuple):
    """A match in the kernel log, with the card that it names. A `foreign` one cannot concern an RDMA device."""

    match: KernelLogMatch
    card: str | None
    foreign: bool


class _Scope(NamedTuple):
    """What a rule's condition and placeholders see: `names` is the facts, with `adapter` if it judges one card."""

    names: Mapping[str, object]
    cards: Sequence[Adapter]


def check(host: HostContext) -> Iterator[Finding]:
    # A card that has fallen off the bus leaves nothing but its lines in the log.
    if host.has_rdma or any("mlx" in match["line"] for match in host.facts["kernel_log"]["matches"]):
        yield from raised(host, (*host.knowledge.advisories, *host.policy.rules))


def raised(host: HostContext, advisories: Iterable[Advisory]) -> Iterator[Finding]:
    seen = set()
    matches = _log_matches(host.facts)
    covered = [card for card in host.facts["adapters"] if vendors.of(card).has_knowledge]
    whole = narrow = host, _scopes(host)
    if len(covered) < len(host.facts["adapters"]):
        narrowed = host.with_facts({**host.facts, "adapters": covered})
        narrow = narrowed, _scopes(narrowed)
    for advisory in advisories:
        if advisory.log and not matches:
            continue
        # The knowledge is about NVIDIA's cards, unless an entry asks whose a card is.
        seen_host, scopes = whole if "vendor" in advisory.fields or advisory in host.policy.rules else narrow
        for found in _judge(seen_host, advisory, matches, scopes):
            key = (found.rule, found.device, found.advisory, found.message)
            if key not in seen:
                seen.add(key)
                yield found


def _scopes(host: HostContext) -> dict[str, _Scope]:
    return {adapter["device"]: _Scope({**host.facts, "adapter": adapter}, [adapter]) for adapter in host.adapters}


def _log_matches(facts: Facts) -> list[_LogLine]:
    matches = []
    for match in facts["kernel_log"]["matches"]:
        card = card_of(facts, match["device"])
        address = format_pci(match["device"])
        is_ours = "mlx" in match["line"] or any(address == other["device"] for other in facts["other_devices"])
        if address not in facts["excluded"]:
            foreign = bool(address) and not (card or is_ours)
            matches.append(_LogLine(match, card["device"] if card else address, foreign))
    return matches


def _judge(
    host: HostContext, advisory: Advisory, matches: list[_LogLine], scopes: dict[str, _Scope]
) -> Iterator[Finding]:
    lines = [line for line in matches if line.match["signature"] in advisory.log + advisory.evidence]
    if lines and advisory not in host.policy.rules:  # a site may watch any device
        lines = [line for line in lines if not line.foreign]
    signs = [line for line in lines if line.match["signature"] in advisory.log]
    if advisory.log and not signs:
        return
    subjects: Iterable[tuple[str | None, _Scope]] = scopes.items()
    if not advisory.per_adapter:
        whole = _Scope(host.facts, host.adapters)
        subjects = [(device, whole) for device in dict.fromkeys(sign.card for sign in signs) or [None]]
    costly = sorted(advisory.fields.intersection(_COSTLY))
    for device, scope in subjects:
        own = [line for line in lines if device is None or line.card in (None, device)]
        if advisory.log and not any(line in signs for line in own):
            continue
        gaps = list(_unread_inputs(host, advisory, costly, scope)) if costly else []
        yield from gaps
        try:
            if not (gaps and advisory.per_adapter) and _holds(host, advisory, scope):
                yield _finding(host, advisory, device, scope, own)
        except Undecidable as problem:
            yield from _undecided(host, advisory, device, problem)


def _holds(host: HostContext, advisory: Advisory, scope: _Scope) -> bool:
    if not advisory.when:
        return True
    is_the_sites = any(advisory is rule for rule in host.policy.rules)
    return advisory.when.holds_beyond_doubt(scope.names) if is_the_sites else advisory.when.holds(scope.names)


def _unread_inputs(host: HostContext, advisory: Advisory, fields: list[str], scope: _Scope) -> Iterator[Finding]:
    """JMESPath takes a value that could not be read for null, and then neither answer shows anything."""
    for field in fields:
        for adapter in scope.cards:
            if adapter.get(field) is None and host.gaps(_COSTLY[field][-1:], adapter["device"]):
                yield unread(host, f"The {field} that {advisory.rule} asks about", _COSTLY[field], adapter["device"])


def _undecided(host: HostContext, advisory: Advisory, device: str | None, problem: Undecidable) -> Iterator[Finding]:
    if advisory in host.policy.rules:
        message = f"The site rule {advisory.rule} cannot be decided: {problem}."
        remedy = "Guard the value in the condition, as in \"driver.loaded && version_lt(driver.loaded, '5.8')\"."
        yield rules.POLICY_UNDECIDED.finding(device, message, remedy)
    elif advisory.severity == "error":  # a lesser one could not change the verdict
        yield unread(host, f"A value that {advisory.advisory or advisory.rule} asks about", ["dpkg-query"], device)


def _finding(
    host: HostContext, advisory: Advisory, device: str | None, scope: _Scope, lines: list[_LogLine]
) -> Finding:
    lines = sorted(lines, key=lambda line: line.match["signature"] not in advisory.log)
    signs = [line for line in lines if line.match["signature"] in advisory.log]
    stale = bool(signs) and all((sign.match["age"] or 0) > _WEEK for sign in signs)
    backported = advisory.upstream_kernel and not lines and _is_distribution_kernel(host.system["kernel"] or "")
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


def _quoted(line: _LogLine) -> str:
    return ("last boot: " if line.match["boot"] == "previous" else "") + line.match["line"]


def _filled(template: str, scope: _Scope) -> str:
    """Replace each {path.to.fact} with its value."""

    def step(value: Any, key: str) -> Any:
        return value.get(key) if isinstance(value, dict) else None

    def render(match: re.Match[str]) -> str:
        value = reduce(step, match[1].split("."), scope.names)
        return ", ".join(map(str, value)) if isinstance(value, list) else "unknown" if value is None else str(value)

    return PLACEHOLDER.sub(render, template)
