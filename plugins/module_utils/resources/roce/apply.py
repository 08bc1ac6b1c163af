"""The work of roce_qos."""

import contextlib
from typing import TYPE_CHECKING, Optional, Sequence

from ...base import rdma_cm
from ...base.errors import FabricError, Refused, Unreadable
from ...base.machine import Data
from ...facts import pfs, rdma
from ...facts.collector import Collector
from ...tools import dcb, ethtool_pause
from ..volatile import Comparison, Reading, Values
from ..volatile_apply import Setter
from . import compare, facts
from .compare import NONE, PFC, TOS

if TYPE_CHECKING:
    from ...model.facts import Port
    from ...model.journal_entries import SettingsEntry


class RoceSetter(Setter):
    action = "roce"
    kind = compare.KIND

    def _port(self, pf: pfs.Pf) -> "Port":
        address = pf.function.address
        if len(pf.ports) > 1:
            raise Refused(f"{address} cannot be set: {compare.SHARED_FUNCTION}.")
        if not (pf.ports and pf.ports[0]["link_layer"] == "ethernet" and pf.ports[0]["netdev"]):
            raise Refused(f"{address} has no Ethernet interface. Name only Ethernet ports whose driver is loaded.")
        port = pf.ports[0]
        software = (name for name, owner in rdma.owners(self.machine).items() if owner == port["netdev"])
        return {**port, "rdma_device": port["rdma_device"] or next(software, None)}

    def wanted(self, collector: Collector, pf: pfs.Pf, options: Data) -> Values:
        return compare.for_port(compare.read(options), self._port(pf))

    def read(self, collector: Collector, pf: pfs.Pf, names: Sequence[str]) -> Reading:
        return compare.running(facts.read(collector, [self._port(pf)])[0])

    def blocker(self, collector: Collector, pf: pfs.Pf, found: Comparison, allow_disruption: bool) -> Optional[str]:
        blocker = compare.blocker(facts.read(collector, [self._port(pf)])[0], pf.function.driver, found.new)
        if PFC in found.new and not (blocker or allow_disruption):
            return "A change of PFC drops the link, so nothing was changed. Drain the host, and set allow_disruption."
        return blocker

    def write(self, pf: pfs.Pf, found: Comparison, entry: "SettingsEntry") -> None:
        """PFC goes first, so that no traffic is sent to a priority before it is lossless."""
        port, new = self._port(pf), found.new
        netdev = port["netdev"] or ""
        if PFC in new:
            self._set_pfc(netdev, found, entry)
        entries, old = compare.dscp_in(new), compare.dscp_in(found.old)
        # Add before deleting: without any entry the port would stop trusting DSCP.
        mapped = {code: word for code, word in entries.items() if word != NONE}
        # mlx5 drops a replaced entry by itself, and dcb then fails to delete it. A second try finds nothing to do.
        if mapped and self.machine.execute(dcb.dscp_command("replace", netdev, mapped)).status:
            self.execute(dcb.dscp_command("replace", netdev, mapped))
        if len(mapped) < len(entries):
            self.execute(dcb.dscp_command("del", netdev, {code: old[code] for code in entries if code not in mapped}))
        if TOS in new:
            try:
                with rdma_cm.tos_file(port["rdma_device"] or "") as path:
                    self.machine.write_attribute(path, new[TOS])
            except OSError as error:
                raise FabricError(f"The ToS of {port['rdma_device']} cannot be set: {error.strerror}.") from None

    def _set_pfc(self, netdev: str, found: Comparison, entry: "SettingsEntry") -> None:
        """PFC turns global pause off, and the end of PFC does not turn it on again. So a rollback does that."""
        if found.old[PFC] == NONE:
            with contextlib.suppress(Unreadable):
                entry["before"]["pause"] = ethtool_pause.directions(self.machine, netdev)
        self.execute(dcb.pfc_command(netdev, compare.priorities_in(found.new[PFC])))
        pause = found.goal.get("pause")
        if pause and found.new[PFC] == NONE:
            self.execute(ethtool_pause.command(netdev, pause))
