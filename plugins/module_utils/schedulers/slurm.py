"""Slurm: our mark is a drain whose reason starts with our prefix."""

from typing import Dict, Optional

from ..tools import slurm
from .marks import FOREIGN, Scheduler, Status, owner

_WORKING = frozenset(("ALLOCATED", "MIXED", "COMPLETING", "DRAINING", "FAILING"))
_OUT_OF_SERVICE = frozenset(("DRAIN", "DRAINING", "DRAINED", "DOWN"))
# We never set these, and RESUME would clear them.
_NEVER_OURS = frozenset(("FAIL", "FAILING", "FUTURE", "INVALID_REG", "REBOOT", "REBOOT_REQUESTED", "REBOOT_ISSUED"))


def status(node: slurm.Node) -> Status:
    """A drained node that stops responding turns DOWN too, and keeps the start of its reason: it is still ours."""
    mark = None
    if node.states & _NEVER_OURS:
        mark = FOREIGN
    elif node.states & _OUT_OF_SERVICE:
        mark = owner(node.reason)
    return Status(mark, node.reason if mark else None, bool(node.states & _WORKING or node.allocated_cpus))


class Slurm(Scheduler):
    def read(self, only: Optional[str] = None) -> Dict[str, Status]:
        return {name: status(node) for name, node in slurm.show_nodes(self.machine, self.command, only).items()}

    def write(self, node: str, seen: Status, reason: Optional[str]) -> bool:
        if reason:
            slurm.drain(self.machine, self.command, node, reason)
        else:
            slurm.resume(self.machine, self.command, node)
        return True  # Slurm has no conditional update

    def vacate(self, node: str, seen: Status, seconds: float) -> Optional[str]:
        if seen.busy:
            return "jobs are still running or completing"
        suspended = slurm.suspended_jobs(self.machine, self.command, node)  # their node shows as idle
        return f"jobs are suspended: {', '.join(suspended)}" if suspended else None
