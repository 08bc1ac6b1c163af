"""All that a visit needs of the world. runtime/ supplies it through Ansible, and the unit tests from a fake host."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from ..model.target import Target
from ..reports.summary import Line
from ..store.records import Observation

if TYPE_CHECKING:
    from ...module_utils.model.results import NodeInfo, NodeResult
    from ...module_utils.model.words import NodeState
    from ...module_utils.power.identity import Identity

Screen = Callable[[Sequence[Line]], None]


class Clock(Protocol):
    """The module `time` is one."""

    def time(self) -> float: ...

    def monotonic(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


class Node(Protocol):
    """The host as its scheduler knows it."""

    @property
    def delegate(self) -> str:
        """The host that the tasks which talk to the scheduler are delegated to."""

    @property
    def siblings(self) -> Sequence[str]:
        """The hosts that have the same scheduler, this one among them."""

    @property
    def evicts(self) -> bool:
        """Whether a drain moves the node's work away, and does not only wait for its end."""

    def of(self, sibling: str) -> Node: ...

    def look_up(self) -> NodeInfo: ...

    def look_up_many(self, siblings: Sequence[str]) -> Mapping[str, NodeInfo]: ...

    def change(self, state: NodeState, reason: str, wait: float) -> NodeResult:
        """Mark the node. For a drain, wait that many seconds for its work to end."""


class Power(Protocol):
    """The host's BMC. Only in a task whose connection leads to the host that talks to it."""

    def prove(self, host: Identity) -> str:
        """Return the BMC's name for the host, or raise if it is not this host's or cannot be used."""

    def cycle(self, host: Identity, system: str) -> bool:
        """Wait until the host is off, and turn it on. Return whether its power had to be cut."""


@dataclass(frozen=True)
class Services:
    """`node` is None unless the collection itself talks to the host's scheduler."""

    target: Target
    observe: Callable[[Sequence[str]], Observation]  # with topics beyond those of the policy
    node: Node | None
    clock: Clock
    show: Screen
    power: Power | None = None
