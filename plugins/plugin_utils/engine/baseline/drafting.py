"""A policy that a set of hosts meets. Each proposal is tried with the audit's own checks, and kept only if it holds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...model import boards, unjudged
from ...model.context import HostContext
from ...model.policy import DEFAULT_VENDORS, VENDORS
from ...model.proposals import Proposal, Topic
from ...model.resource import Resource
from ...model.variables import BadPolicy, Given
from ...parsing.ranges import fold
from ...resources.registry import RESOURCES
from ..judge import findings_of, founded
from ..policy import read_policy

_VENDORS = Topic(VENDORS, "The vendors whose cards are judged and changed.", lambda _hosts, _boards: ())


@dataclass(frozen=True)
class Statement:
    """A value or list entry with its comment. One that does not hold is shown only as a comment."""

    value: object
    note: str
    holds: bool


@dataclass(frozen=True)
class Draft:
    """`findings` names the hosts of each rule that they still break under this policy."""

    hosts: list[str]
    sections: dict[Topic, list[Statement]]
    findings: dict[str, list[str]]


def draft(contexts: Sequence[HostContext]) -> Draft:
    models = boards.of(contexts)
    topics = [(resource, topic) for resource in RESOURCES for topic in resource.baseline_topics()]
    named = list(dict.fromkeys(vendor for host in contexts for vendor in host.policy.vendors))
    policy: dict[str, object] = {VENDORS.name: named}
    stated = None if tuple(named) == DEFAULT_VENDORS else named
    sections = {_VENDORS: [Statement(stated, _on_vendors(contexts, named), holds=bool(stated))]}
    for resource, topic in topics:
        trial = _Trial(resource, topic, policy, contexts)
        statements = sections[topic] = [trial.settle(proposal) for proposal in topic.propose(contexts, models)]
        kept = [statement.value for statement in statements if statement.holds]
        if kept:
            policy[topic.variable.name] = kept if topic.variable.layered else kept[0]
    findings: dict[str, list[str]] = defaultdict(list)
    for host in _under(policy, contexts):
        for rule in {found.rule for found in findings_of(host) if found.severity != "info" and not found.waived}:
            findings[rule].append(host.name)
    return Draft([host.name for host in contexts], sections, dict(sorted(findings.items())))


def _on_vendors(contexts: Sequence[HostContext], named: Sequence[str]) -> str:
    """Name the cards of which the baseline says nothing."""
    hosts: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for host in contexts:
        for other in filter(unjudged.is_a_card, host.facts["other_devices"]):
            if unjudged.vendor_of(other):
                hosts[unjudged.cards(other), unjudged.remedy(other, named)][host.name] = None
    left_out = [f"It leaves out {cards} on {fold(names, 60)}. {remedy}" for (cards, remedy), names in hosts.items()]
    return " ".join([*left_out, "Then take a new baseline."] if left_out else [])


def _under(variables: Given, contexts: Sequence[HostContext]) -> list[HostContext]:
    """Put these variables in the place of the site's for every topic. Its waivers, rules and matrix stay."""
    policy = read_policy(variables, contexts[0].knowledge)
    return [replace(host, policy=replace(host.policy, wanted=policy.wanted)) for host in contexts]


class _Trial:
    def __init__(self, resource: Resource, topic: Topic, settled: Given, contexts: Sequence[HostContext]) -> None:
        self._check = resource.check
        self._topic, self._settled, self._cases = topic, settled, contexts
        self._found_anyway = {host.name: set(self._check(host)) for host in _under(settled, contexts)}

    def settle(self, proposal: Proposal) -> Statement:
        problem = None
        for choice in proposal.choices:
            problem = self._problem(choice)
            if not problem:
                return Statement(choice, proposal.note, holds=True)
        if problem:
            return Statement(proposal.choices[-1], f"{proposal.note} Left out. {problem}", holds=False)
        return Statement(None, proposal.note, holds=False)

    def _problem(self, value: object) -> str | None:
        variables = {**self._settled, self._topic.variable.name: [value] if self._topic.variable.layered else value}
        try:
            contexts = _under(variables, self._cases)
        except BadPolicy as problem:
            return str(problem)
        for host in contexts:
            for found in founded(host, self._check(host)):
                if found not in self._found_anyway[host.name] and found.rule not in self._topic.of_all_entries:
                    return f"On {host.name}: {found.message}"
        return None
