"""What baseline.yml proposes for fabric_driver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....module_utils.model.versions import parse_driver
from ....module_utils.resources.driver.history import format_stack
from ...model import vendors
from ...model.boards import Board
from ...model.context import HostContext
from ...model.proposals import Proposal, Topic, about, spread
from . import policy


def _propose(contexts: Sequence[HostContext], _boards: Sequence[Board]) -> Iterator[Proposal]:
    drivers = {host.name: host.facts["driver"] for host in contexts if vendors.with_stack(host.facts["adapters"])}
    if not drivers:
        return
    note = about(
        "The driver", spread((host, format_stack(one["stack"], one["installed"])) for host, one in drivers.items())
    )
    stacks = {one["stack"] for one in drivers.values()}
    if len(stacks) != 1 or None in stacks:
        yield Proposal([], note or "The driver could not be read.")
        return
    stack = {"stack": stacks.pop()}
    versions = sorted(filter(None, {parse_driver(one["installed"]) for one in drivers.values()}))
    pins = [{**stack, key: str(version)} for version in versions[:1] for key in ("version", "minimum")]
    yield Proposal([*pins, stack], note)


TOPICS = (Topic(policy.VARIABLE, "The driver stack.", _propose),)
