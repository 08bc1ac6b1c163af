"""What a rollout records of a host around its outage. Import these types under TYPE_CHECKING only."""

from typing import Dict, List, Optional

from .typed import TypedDict
from .words import NodeFault, Stack

# A change's action, device and `to`.
Mention = List[Optional[str]]


class DriverBaseline(TypedDict):
    """The loaded driver, and what another one may lose. `rdma_devices` are by PCI address."""

    stack: Optional[Stack]
    version: Optional[str]
    rdma_devices: Dict[str, str]
    peer_memory: List[str]


class CounterSample(TypedDict):
    """The counters that are not zero, by port or PCI address. `epoch` is by the host's clock."""

    boot_id: Optional[str]
    epoch: int
    counts: Dict[str, Dict[str, int]]


class _BaselineOptions(TypedDict, total=False):
    counters: Optional[CounterSample]
    usable: List[str]  # the functions that programs could open
    driver: DriverBaseline
    dpus: List[str]  # the cards whose own system was running
    switchdev: List[str]
    subfunctions: Dict[str, int]
    node_faults: List[NodeFault]  # those that its node had already


class OutageBaseline(_BaselineOptions):
    """What must come back after an outage."""

    boot_id: Optional[str]
    functions: List[str]
    ports: Dict[str, Optional[float]]
    vfs: Dict[str, int]
    mounts: List[str]
    log: Dict[str, int]


class _Partition(TypedDict, total=False):
    pkey: Optional[int]  # only for an address on an IPoIB child


class TrafficEndpoint(_Partition):
    host: str
    device: str
    port: int
    address: str
    network: str
    function: Optional[str]
    gid: Optional[int]
    rate: Optional[float]
    measures: bool
    floor: Optional[float]
    floor_is_unknown: bool


class OutageTimes(TypedDict):
    """In seconds since the epoch. A later run reckons the host's cost from them."""

    drained: Optional[float]
    last_busy: Optional[float]
    activated: Optional[float]


class StraySetting(TypedDict):
    """A firmware setting that is stored and not in effect. A stray is one that something else stored in an outage."""

    device: str
    name: str
    value: Optional[str]
