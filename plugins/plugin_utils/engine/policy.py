"""Reading a host's policy: the variables that all resources share, and each one's own."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..knowledge.advisories import Advisory, read_advisory
from ..knowledge.base import Knowledge
from ..model.policy import GATHERABLE, KEEP_DRAINING, Policy
from ..model.variables import BadPolicy, Given, Variables, variables_of
from ..parsing import rollout_values, values
from ..parsing.entries import BadValue
from ..resources.registry import MANAGEABLE, RESOURCES
from . import vendor_policy
from .rules import RULES
from .site_matrix import read_site_matrix
from .waiver_policy import Vocabulary, read_severities, read_waiver

VARIABLES = (*(variable for resource in RESOURCES for variable in resource.variables), *variables_of(Policy))


def read_policy(given: Given, knowledge: Knowledge) -> Policy:
    variables = Variables(given)
    rules = variables.entries("fabric_rules", _read_site_rule)
    vocabulary = Vocabulary(knowledge, rules)
    parsed = {resource.name: resource.parse(variables, knowledge) for resource in RESOURCES}
    on_busy = variables.single("fabric_on_busy", values.one_of(("release", KEEP_DRAINING)), "release")
    usual_wait = 0.0 if on_busy == KEEP_DRAINING else 3600.0
    matrix, card_matrix = read_site_matrix(variables, knowledge.releases)
    policy = variables.record(
        Policy,
        on_busy=on_busy,
        drain_timeout=variables.single("fabric_drain_timeout", rollout_values.seconds, usual_wait),
        wanted={name: wanted for name, wanted in parsed.items() if wanted is not None},
        matrix=matrix,
        card_matrix=card_matrix,
        rules=rules,
        waivers=variables.entries("fabric_waivers", partial(read_waiver, vocabulary=vocabulary)),
        severity=variables.single("fabric_severity", partial(read_severities, vocabulary=vocabulary), {}),
        gather=sum(variables.entries("fabric_gather", values.words(values.one_of(GATHERABLE))), ()),
        manage=variables.single("fabric_manage", values.words(values.one_of(MANAGEABLE)), MANAGEABLE),
        rollback=variables.single("fabric_rollback", _read_rollback, ("firmware",)),
    )
    if problems := vendor_policy.problems(policy):
        raise BadPolicy(problems)
    return policy


def _read_rollback(value: object) -> tuple[str, ...]:
    names = values.words(values.one_of((*MANAGEABLE, "all")))(value)
    if not names:
        raise BadValue("an empty list takes nothing back. Name a resource, or use all.")
    return MANAGEABLE if "all" in names else names


def _read_site_rule(value: Any) -> Advisory:
    rule = read_advisory(value)
    if rule.rule in RULES:
        raise BadValue(f"{rule.rule} is the name of a built-in rule. Choose another, or use fabric_severity.")
    return rule
