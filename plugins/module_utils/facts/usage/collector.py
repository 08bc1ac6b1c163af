"""Collects the uses that are found, and gives those that belong to no card in particular to all."""

import contextlib
from typing import TYPE_CHECKING, Dict, Iterator, List, Optional, Sequence

from ...base.errors import Unreadable
from .. import driver
from ..collector import Collector
from .topology import Cards, Topology

if TYPE_CHECKING:
    from ...model.facts import Adapter
    from ...model.topic_facts import Role, RoleKind, Use, UseKind


class UsageCollector:
    def __init__(self, collector: Collector, adapters: "Sequence[Adapter]") -> None:
        self.machine = collector.machine
        self.topology = Topology(collector, adapters)
        self.modules = set(driver.loaded_modules(collector.machine))
        self.cards: "Dict[str, List[Use]]" = {adapter["device"]: [] for adapter in adapters}
        self.roles: "List[Role]" = []
        self._working = {
            adapter["device"]
            for adapter in adapters
            if any(pf["rdma_device"] or pf["netdevs"] for pf in adapter["pfs"])
        }

    def use(self, kind: "UseKind", detail: str, cards: Cards) -> None:
        use: "Use" = {"kind": kind, "detail": detail}
        for card in self._working if cards is None else cards:
            if use not in self.cards[card]:
                self.cards[card].append(use)

    def rdma(self, kind: "UseKind", detail: str, cards: Cards = None) -> None:
        """Note RDMA traffic. If it seems to pass through no card then the trail misled, and all are suspect."""
        self.use(kind, detail, cards or None)

    def role(self, kind: "RoleKind", detail: str) -> None:
        role: "Role" = {"kind": kind, "detail": detail}
        if role not in self.roles:
            self.roles.append(role)

    def target(self, kind: "UseKind", detail: str, cards: Cards = None) -> None:
        """Note storage that this host serves over RDMA."""
        self.rdma(kind, detail, cards)
        self.role("storage", detail)

    @contextlib.contextmanager
    def in_doubt(self, kind: "Optional[UseKind]", subject: str, serves: bool = False) -> Iterator[None]:
        """Count a state that cannot be read as use."""
        try:
            yield
        except Unreadable as failure:
            detail = f"possibly {subject}: {failure}"
            if kind:
                self.rdma(kind, detail)
            if serves:
                self.role("storage", detail)

    def text(self, path: str) -> str:
        return self.machine.read_text(path).strip()

    def children(self, folder: str) -> List[str]:
        """Return the paths in a folder; none if it is absent or a file. Any other failure is raised."""
        try:
            return [f"{folder}/{entry}" for entry in self.machine.list_dir(folder)]
        except Unreadable as failure:
            if failure.kind != Unreadable.MISSING:
                raise
            return []
