"""The answer to fabric_advisory, for each host and card. It needs only a report's facts, however old the report."""

from __future__ import annotations

import datetime
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final

from ...module_utils.model import families
from ...module_utils.model.versions import Firmware, parse_firmware
from ..checks import advisories
from ..engine.policy import read_policy
from ..knowledge.added_bulletins import families_of
from ..knowledge.advisories import Advisory
from ..knowledge.base import Knowledge
from ..knowledge.bulletins import Bulletin
from ..knowledge.version_functions import Undecidable
from ..model import vendors
from ..model.context import HostContext
from ..model.policy import DEFAULT_VENDORS
from ..resources.firmware.bulletins import VF_CONDITION, is_exposed
from .folding import advisory_ids

if TYPE_CHECKING:
    from ...module_utils.model.facts import Adapter, Facts
    from ..model.report import Answer, AnswerState, DeviceAnswer, HostAnswer, HostEntry, Report

WORST_FIRST: Final[tuple[AnswerState, ...]] = ("affected", "fix staged", "unknown", "fixed", "not affected")
_EXPOSED_FIRST = (True, None, False)


def of(report: Report, knowledge: Knowledge, names: Sequence[str]) -> list[Answer]:
    return [_Question(name, knowledge).answer(report) for name in dict.fromkeys(names)]


def rank(answer: DeviceAnswer | HostAnswer) -> tuple[bool, int, int]:
    """A card whose fix is only staged is exposed until it is reset."""
    return not answer["exposed"], WORST_FIRST.index(answer["state"]), _EXPOSED_FIRST.index(answer["exposed"])


def _answer(device: str | None, state: AnswerState, detail: str, fix: object = None) -> DeviceAnswer:
    fix = str(fix) if fix else None
    return {
        "device": device,
        "state": state,
        "detail": detail,
        "fix": fix,
        "remedy": None,
        "cvss": None,
        "exposed": None,
    }


class _Question:
    def __init__(self, name: str, knowledge: Knowledge) -> None:
        self._name, self._knowledge = name, knowledge
        self._bulletins = [one for one in knowledge.bulletins if self._is_among(one.advisories)]
        self._unread = [one for one in knowledge.unread if self._is_among(one.advisories)]
        self._rules = [one for one in knowledge.advisories if self._is_among([one.advisory or ""])]
        self._policy, self._today = read_policy({}, knowledge), datetime.datetime.now().astimezone().date()
        self._covered = {family for one in knowledge.bulletins for family in families_of(one)}
        self._is_known = bool(self._bulletins or self._unread or self._rules)

    def _is_among(self, names: Sequence[str]) -> bool:
        return self._name in map(str.upper, names)

    def answer(self, report: Report) -> Answer:
        hosts = {name: self._of_host(name, host) for name, host in report["hosts"].items()}
        sources = [one.source for one in self._bulletins] + [one.source for one in self._rules]
        sources += [one.source for one in self._unread]
        return {
            "advisory": self._name,
            "known": self._is_known,
            "as_of": self._knowledge.age(self._today)["as_of"],
            "effect": self._bulletins[0].effect if self._bulletins else None,
            "condition": VF_CONDITION if any(one.exposure for one in self._bulletins) else None,
            "source": sources[0] if sources else None,
            "hosts": dict(sorted(hosts.items(), key=lambda item: rank(item[1]))),
        }

    def _of_host(self, name: str, host: HostEntry) -> HostAnswer:
        facts = host["facts"]
        if not facts:
            devices = [_answer(None, "unknown", "The host could not be read.")]
        elif not self._is_known:
            devices = list(self._of_findings(host)) or [_answer(None, "unknown", "The knowledge lacks this ID.")]
        else:
            devices = list(self._of_cards(host, facts)) if self._bulletins or self._unread else []
            context = HostContext(name, facts, self._policy, self._knowledge, self._today)
            devices += [one for rule in self._rules for one in _of_rule(context, rule)]
        worst = min(devices, key=lambda one: WORST_FIRST.index(one["state"]))
        exposures = [one["exposed"] for one in devices if one["state"] in WORST_FIRST[:3]]
        exposed = min(exposures, key=_EXPOSED_FIRST.index, default=None)
        return {"state": worst["state"], "exposed": exposed, "devices": devices}

    def _of_findings(self, host: HostEntry) -> Iterator[DeviceAnswer]:
        """The run may have had a site rule or a knowledge file with this ID."""
        for found in host["findings"]:
            if self._is_among(advisory_ids(found)) and not found["unknown"]:
                answer = _answer(found["device"], "affected", found["message"], found["expected"])
                yield {**answer, "remedy": found["remedy"]}

    def _of_cards(self, host: HostEntry, facts: Facts) -> Iterator[DeviceAnswer]:
        remedies = {
            found["device"]: found["remedy"] for found in host["findings"] if self._is_among(advisory_ids(found))
        }
        for card in facts["adapters"]:
            answer = self._of_card(facts, card)
            row = next((one.row for one in self._unread if card["family"] in one.families), None)
            if row and answer["state"] != "affected":
                answer = _answer(card["device"], "unknown", f"A row of the bulletin could not be read: {row}.")
            yield {**answer, "remedy": remedies.get(card["device"])} if answer["state"] in WORST_FIRST[:2] else answer
        for address in facts["excluded"]:
            yield _answer(address, "unknown", "fabric_exclude leaves this function out.")
        if not any(vendors.named(name).has_knowledge for name in host.get("vendors", DEFAULT_VENDORS)):
            yield _answer(None, "unknown", "fabric_vendors leaves NVIDIA's cards out.")
        elif not (facts["adapters"] or facts["excluded"]):
            is_unread = any(found["unknown"] for found in host["findings"])
            detail = "It is not known which cards the host has." if is_unread else "The host has no NVIDIA card."
            yield _answer(None, "unknown" if is_unread else "not affected", detail)

    def _of_card(self, facts: Facts, card: Adapter) -> DeviceAnswer:
        device, family, title = card["device"], card["family"], families.title(card["family"])
        listing = [one for one in self._bulletins if family in families_of(one)]
        if not vendors.of(card).has_knowledge:
            return _answer(
                device, "not affected", f"The bulletin is NVIDIA's, and the card {vendors.of(card).title}'s."
            )
        if not family:
            return _answer(device, "unknown", "The card's family is not known.")
        if not listing:
            is_dpu = family.startswith("bluefield")
            named = (name for one in self._bulletins for name in families_of(one))
            if family not in self._covered and any(name.startswith("bluefield") == is_dpu for name in named):
                return _answer(device, "unknown", f"No bulletin speaks of {title}, which does not make it safe.")
            return _answer(device, "not affected", f"The bulletin does not list {title}.")
        running = parse_firmware(card["firmware"]["running"])
        if not running:
            why = "is passed through: ask its guest" if card["passed_through"] else "did not tell its running firmware"
            return _answer(device, "unknown", f"The {title} {why}.")
        return min((self._by_bulletin(facts, card, running, one) for one in listing), key=rank)

    def _by_bulletin(self, facts: Facts, card: Adapter, running: Firmware, bulletin: Bulletin) -> DeviceAnswer:
        stored = parse_firmware(card["firmware"]["stored"]) or running
        now, then = (
            next((one for one in self._knowledge.exposures_of(card, version) if one.bulletin is bulletin), None)
            for version in (running, stored)
        )
        device, runs = card["device"], f"{families.title(card['family'])} runs {running}"
        if not now:
            fix = bulletin.deciding_fix(card["family"] or "", running)
            relapse = f" Its stored {stored} is not known to have the fix, and the next reset loads it." if then else ""
            return _answer(device, "fixed" if fix else "not affected", f"{runs}.{relapse}", fix)
        if not now.certain:
            answer = _answer(device, "unknown", f"{runs}, a build that may be older than the fix.", now.fix)
        elif not then:
            answer = _answer(device, "fix staged", f"{runs}, and has {stored} stored for its next start.", stored)
        elif now.fix and now.fix < running:
            answer = _answer(device, "affected", f"{runs}, which is older than the fix despite its number.", now.fix)
        else:
            answer = _answer(device, "affected", f"{runs}.{'' if now.fix else ' No fix is public.'}", now.fix)
        score = bulletin.score(card["family"], self._name)
        return {**answer, "cvss": score, "exposed": is_exposed(facts, card, bulletin)}


def _of_rule(host: HostContext, rule: Advisory) -> Iterator[DeviceAnswer]:
    """A rule has only a condition, so it cannot tell a fixed host from one that never had the fault."""
    driver, raised = host.facts["driver"], list(advisories.raised(host, [rule]))
    is_staged = rule.cure == "driver" and driver["installed"] not in (None, driver["loaded"])
    if raised and is_staged:
        restarted = host.with_facts({**host.facts, "driver": {**driver, "loaded": driver["installed"]}})
        is_staged = not list(advisories.raised(restarted, [rule]))
    for found in raised:
        if found.unknown or (rule.upstream_kernel and found.severity == "info"):
            yield {**_answer(found.device, "unknown", found.message), "remedy": found.remedy}
        elif is_staged:
            yield _answer(found.device, "fix staged", "The installed driver is not loaded yet.", driver["installed"])
        else:
            yield {**_answer(found.device, "affected", found.message), "remedy": found.remedy}
    if not raised:
        doubt = _doubt(host, rule)
        detail = doubt or "The host has the fix, or does not use the faulty part."
        yield _answer(None, "unknown" if doubt else "not affected", detail)


def _doubt(host: HostContext, rule: Advisory) -> str | None:
    """Say why a rule's silence shows nothing."""
    driver = host.facts["driver"]
    is_vendors = driver["loaded_stack"] not in (None, "inbox")
    if host.gaps(("sos.modules", "sos.driver", "sos.vfs", "sos.rdma")):
        return "The sos report does not show enough of the host."
    if rule.upstream_kernel and is_vendors:
        return "The knowledge covers only the kernel's own driver, and this host runs the vendor's."
    if rule.cure == "driver" and is_vendors and not driver["loaded"]:
        return "The loaded driver does not tell its version."
    try:
        if rule.when and not rule.per_adapter:
            rule.when.holds_beyond_doubt(host.facts)
    except Undecidable as problem:
        return f"The rule cannot be decided: {problem}."
    return None
