"""The RoCE settings in a host's facts."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from ....module_utils.base.errors import Unreadable
from ....module_utils.resources.roce import compare
from ....module_utils.resources.roce.compare import NONE, PFC, TOS
from ....module_utils.resources.volatile import Reading, Values
from ...checks.unread import unread
from ...parsing.selectors import Undecided
from ..volatile_settings import Interruption, Options, Settings
from .rules import ROCE_POLICY

if TYPE_CHECKING:
    from ....module_utils.base.machine import Data
    from ....module_utils.model.facts import Adapter, Facts, Pf
    from ....module_utils.model.topic_facts import BootProfiles, RocePort
    from ...model.context import HostContext
    from ...model.findings import Finding

_CNP_DSCP = 48  # the cards' default for congestion notifications


def _port(facts: Facts, address: str) -> RocePort | None:
    roce = facts["roce"]
    return next((port for port in roce["ports"] if port["function"] == address), None) if roce else None


class RoceSettings(Settings):
    name = "roce"
    kind = compare.KIND
    rule = ROCE_POLICY
    module = "roce_qos"
    options = compare.OPTIONS
    example = "{link_layer: ethernet, pfc: [3], dscp: {26: 3, 48: 6}, tos: 106}"
    heading = "RoCE settings."

    def read_options(self, options: Data) -> Values:
        return compare.read(options)

    def for_pf(self, facts: Facts, card: Adapter, pf: Pf, wanted: Values) -> Values:
        ports = [port for port in card["ports"] if port["function"] == pf["address"]]
        if ports and all(port["link_layer"] == "infiniband" for port in ports):
            return {}
        if len(ports) > 1:
            raise Undecided(compare.SHARED_FUNCTION)
        if card["virtual"]:  # the rest is the hypervisor's
            wanted = {name: word for name, word in wanted.items() if name == TOS}
        return compare.for_port(wanted, ports[0]) if ports else wanted

    def running(self, facts: Facts, address: str) -> Reading:
        port = _port(facts, address)
        return compare.running(port) if port else {}

    def profiles(self, facts: Facts) -> BootProfiles | None:
        return facts["roce"]["profiles"] if facts["roce"] else None

    def unread(self, host: HostContext, address: str, name: str) -> Finding:
        port, source = _port(host.facts, address), "cm-tos" if name == TOS else "dcb"
        found = unread(host, "The ToS of RDMA CM" if name == TOS else "The port's DCB state", [source], address)
        if not (port and port["rdma_device" if name == TOS else "netdev"]):
            lack = "RDMA device" if port and name == TOS else "Ethernet interface"
            return replace(found, remedy=f"The function has no {lack}. Load its driver.")
        if not any(gap["kind"] == Unreadable.MISSING for gap in host.gaps([source], address)):
            return found
        if name == TOS:
            return replace(found, remedy="Load the kernel module rdma_cm, and mount configfs on /sys/kernel/config.")
        return replace(found, remedy="Install iproute2 5.12 or later, which has dcb.")

    def blocker(self, host: HostContext, address: str, new: Values) -> str | None:
        port = _port(host.facts, address)
        drivers = {pf["address"]: pf["driver"] for card in host.adapters for pf in card["pfs"]}
        return compare.blocker(port, drivers.get(address), new) if port else None

    def interruption(self, host: HostContext, address: str, new: Values) -> Interruption | None:
        return Interruption("A change of PFC drops the link.", drops_link=True) if PFC in new else None

    def after_loss(self, host: HostContext, address: str, restarted: bool) -> Values:
        return compare.DEFAULTS

    def with_values(self, facts: Facts, address: str, new: Values) -> Facts:
        roce, old = facts["roce"], _port(facts, address)
        if not (roce and old):
            return facts
        port = old.copy()
        if PFC in new and old["pfc"] is not None:
            port["pfc"] = list(map(int, compare.priorities_in(new[PFC])))
        if old["dscp"] is not None:
            entries = {**{code: str(priority) for code, priority in old["dscp"].items()}, **compare.dscp_in(new)}
            port["dscp"] = {code: int(priority) for code, priority in entries.items() if priority != NONE}
        if TOS in new and old["tos"] is not None:
            port["tos"] = int(new[TOS])
        return {**facts, "roce": {**roce, "ports": [port if one is old else one for one in roce["ports"]]}}

    def with_profiles(self, facts: Facts, profiles: BootProfiles) -> Facts:
        return {**facts, "roce": {**facts["roce"], "profiles": profiles}} if facts["roce"] else facts

    def proposal(self, facts: Facts, card: Adapter, pf: Pf) -> Options | None:
        port = _port(facts, pf["address"])
        if not port or port["pfc"] is None or port["dscp"] is None:
            return None
        tos, dscp = port["tos"], {int(code): priority for code, priority in port["dscp"].items()}
        if not (port["pfc"] or dscp or tos):
            return {}
        if len(dscp) == 64:  # as mlnx_qos leaves it. Only what departs from its table, or is in use, is worth stating
            used = (_CNP_DSCP, (tos or 0) >> 2)
            dscp = {code: priority for code, priority in dscp.items() if code in used or priority != code >> 3}
        return {
            "pfc": port["pfc"],
            **({"dscp": dict(sorted(dscp.items()))} if dscp else {}),
            **({"tos": tos} if tos else {}),
        }
