"""What keeps a node from work in its scheduler's eyes, apart from our own mark."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...module_utils.schedulers.interface import FOREIGN

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import OutageBaseline
    from ...module_utils.model.results import NodeCondition
    from ...module_utils.model.words import NodeFault


def of(node: NodeCondition | None) -> dict[NodeFault, str]:
    found: dict[NodeFault, str] = {}
    if node and node["unready"]:
        found["unready"] = node["unready"]
    if node and node["mark"] == FOREIGN and not node["interruption"]:
        found["foreign"] = f"the scheduler keeps it out of service ({node['reason']}) until it is resumed there"
    return found


def noted(baseline: OutageBaseline, node: NodeCondition | None) -> OutageBaseline:
    return {**baseline, "node_faults": list(of(node))} if node else baseline


def since(before: OutageBaseline | None, node: NodeCondition | None) -> list[str]:
    """Return the faults that came with an outage. Without a record, a foreign mark is taken for an older one."""
    earlier = before["node_faults"] if before and "node_faults" in before else ["foreign"]
    return [text for fault, text in of(node).items() if fault not in earlier]
