"""What a policy needs to know of a host, so that no slow tool is asked for anything else."""

from __future__ import annotations

from typing import TypedDict

from ..model.policy import Policy
from ..model.resource import CARD_CHANGE_TOPICS
from ..parsing.selectors import Selector
from ..resources.registry import MANAGED, RESOURCES


class FactOptions(TypedDict):
    gather: list[str]
    vendors: list[str]
    exclude: list[Selector]
    log_signatures: list[str]
    setting_elements: list[str]
    most_vfs: int
    time_limit: float


def options(policy: Policy, rolls_back: bool = False) -> FactOptions:
    """Return the options of hca_facts for a host with this policy."""
    needs = [resource.needs(policy) for resource in RESOURCES]
    fields = {field for rule in policy.rules for field in rule.fields | rule.quoted_fields}
    topics = set(policy.gather)
    if fields:
        from ..knowledge.fact_names import TOPICS  # an audit without site rules need not compile the types

        topics.update(TOPICS[field] for field in fields & TOPICS.keys())
    topics.update(topic for one in needs for topic in one.topics)
    selectors = [
        *(selector for one in needs for selector in one.selectors),
        *(row.selector for row in (*policy.matrix, *policy.card_matrix)),
        *policy.exclude,
        *(waiver["selector"] for waiver in policy.waivers),
    ]
    if any("part_number" in selector for selector in selectors):
        topics.add("part_number")
    if rolls_back:
        topics.update(CARD_CHANGE_TOPICS, *(one.undo_facts for one in MANAGED if one.name in policy.rollback))
    if policy.activate != "never":
        topics.add("usage")
    return {
        "gather": sorted(topics),
        "vendors": list(policy.vendors),
        "exclude": list(policy.exclude),
        "log_signatures": [
            *(signature for one in needs for signature in one.log_signatures),
            *(signature for rule in policy.rules for signature in rule.log + rule.evidence),
        ],
        "setting_elements": sorted({name for one in needs for name in one.setting_elements}),
        "most_vfs": max(one.most_vfs for one in needs),
        "time_limit": policy.tool_timeout,
    }
