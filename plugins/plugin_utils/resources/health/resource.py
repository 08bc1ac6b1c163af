"""Whether a host is ready for work. It is judged in every audit, and nothing is changed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...model.findings import rules_in
from ...model.resource import Needs, Resource
from ...model.variables import policy_value
from . import rules

if TYPE_CHECKING:
    from ....module_utils.model.facts import Facts, Port
    from ....module_utils.model.outage_records import OutageBaseline
    from ...knowledge.base import Knowledge
    from ...model.context import HostContext
    from ...model.findings import Finding
    from ...model.policy import Policy
    from ...model.variables import Variables
    from .limits import Limits

VARIABLE = policy_value(
    "fabric_health",
    "dict",
    "Your own [thresholds](health.md#thresholds) for error counters and the other health checks",
)
PCIE_SIGNATURES = (
    r"mlx5_core.*PCI slot is unavailable",
    r"mlx[45]_pci_err_detected",
    r"PCIe Bus Error: severity=Uncorrect",
)


class Health(Resource):
    name = "health"
    variables = (VARIABLE,)
    rules = rules_in(rules)

    def parse(self, given: Variables, knowledge: Knowledge) -> Limits | None:
        return given.single(VARIABLE.name, _read_limits, None)

    def needs(self, policy: Policy) -> Needs:
        return Needs(log_signatures=PCIE_SIGNATURES)

    def check(self, host: HostContext) -> Iterator[Finding]:
        """Each part is compiled only if the facts hold something for it to judge."""
        facts = host.facts
        if _may_be_unready(facts):
            from . import readiness

            yield from readiness.check(host)
        if _has_counted(facts):
            from . import links

            yield from links.check(host)
        if facts["reporters"] or facts["kernel_log"]["matches"] or any(card["sensors"] for card in host.adapters):
            from . import cards

            yield from cards.check(host, PCIE_SIGNATURES)
        if facts["gpus"] or facts["gpu_bridges"]:
            from . import gpudirect

            yield from gpudirect.check(host)

    def worsened(self, host: HostContext, before: OutageBaseline) -> Iterator[Finding]:
        from . import cards, links, readiness

        sample, (lost, *lesser) = before.get("counters"), PCIE_SIGNATURES
        # Some machines log a lesser error at every boot.
        lesser = [one for one in lesser if sample and not any(key.endswith(one) for key in before["log"])]
        yield from cards.logged_pcie_errors(host, [lost, *lesser])
        if sample:
            yield from links.risen(host, sample)
        for card in host.adapters:
            if any(function in before.get("usable", ()) for function in card["functions"]):
                yield from readiness.unusable(card)


def _read_limits(value: object) -> Limits:
    from .policy import read_limits

    return read_limits(value)


def _may_be_unready(facts: Facts) -> bool:
    if (
        facts["rdma_cm"] is False
        or facts["shared_subnets"]
        or any(one["bytes"] is not None for one in facts["memlock"])
    ):
        return True
    return any(
        any(pf["verbs"] not in (None, "usable") for pf in card["pfs"])
        or any(port["mad"] is False for port in card["ports"])
        or any(vf["port_state"] for vf in card["vfs"])
        for card in facts["adapters"]
    )


def _has_counted(facts: Facts) -> bool:
    return any(
        any(port["falls"] for port in card["ports"])
        or any(map(_has_counts, card["ports"]))
        or any(any(counts.values()) for pf in card["pfs"] for counts in (pf["pcie_errors"] or {}).values())
        for card in facts["adapters"]
    )


def _has_counts(port: Port) -> bool:
    """Every interface starts without a carrier, which counts as its first fall."""
    counts = port["counters"].items() if port["counters"] else ()
    return any(count and (name, count) != ("carrier_down_count", 1) for name, count in counts)
