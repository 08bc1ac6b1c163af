"""The shape of the facts, which docs/facts.md explains. None is a value that was not read.

Import these types under TYPE_CHECKING only, and quote them on hosts: an audit must not compile them.
"""

from typing import Dict, List, Optional

from .journal_entries import JournalEntry, VfState
from .topic_facts import (
    BootConfig,
    DriverFiles,
    LinkQuality,
    PcieSettings,
    Reporter,
    Roce,
    Usage,
    VfPersistence,
)
from .typed import TypedDict
from .words import (
    Affinity,
    Boot,
    DpuMode,
    DpuOsState,
    DpuTrust,
    GapKind,
    Holder,
    IommuMode,
    LinkLayer,
    Lockdown,
    Stack,
    VendorName,
    Verbs,
)

# Cards


class FirmwareVersions(TypedDict):
    running: Optional[str]
    stored: Optional[str]


class SettingValues(TypedDict):
    """As mstconfig prints them."""

    default: Optional[str]
    current: Optional[str]
    next_boot: Optional[str]


Settings = Dict[str, SettingValues]


class PcieLink(TypedDict):
    speed: Optional[float]
    width: Optional[int]
    max_speed: Optional[float]
    max_width: Optional[int]


class PfNames(TypedDict):
    """The names by which a selector's `device` picks a function."""

    address: str
    rdma_device: Optional[str]
    netdevs: List[str]


class Pf(PfNames):
    driver: Optional[str]
    switchdev: bool
    subfunctions: Optional[int]
    node_guid: Optional[str]
    numa_node: Optional[int]
    pcie: PcieLink
    total_vfs: Optional[int]
    num_vfs: Optional[int]
    verbs: Optional[Verbs]
    pcie_path: Optional[List[str]]
    pcie_errors: Optional[Dict[str, Dict[str, int]]]


class PortStatus(TypedDict):
    state: Optional[str]
    physical_state: Optional[str]
    rate: Optional[float]


class OtherPort(PortStatus):
    port: int
    link_layer: Optional[LinkLayer]
    mtu: Optional[int]
    gid_index: Optional[int]


class Counters(TypedDict, total=False):
    """A port has those that its firmware and link layer give."""

    link_downed: int
    link_error_recovery: int
    symbol_error: int
    port_rcv_errors: int
    local_link_integrity_errors: int
    excessive_buffer_overrun_errors: int
    port_xmit_discards: int
    port_rcv_remote_physical_errors: int
    port_xmit_wait: int
    local_ack_timeout_err: int
    roce_slow_restart: int
    rnr_nak_retry_err: int
    packet_seq_err: int
    out_of_sequence: int
    implied_nak_seq_err: int
    req_transport_retries_exceeded: int
    out_of_buffer: int
    carrier_down_count: int
    rx_crc_errors: int


class Port(OtherPort):
    function: str
    rdma_device: Optional[str]
    netdev: Optional[str]
    mac: Optional[str]
    master: Optional[str]
    bonded: bool
    counters: Optional[Counters]
    falls: Optional[List[int]]
    mad: Optional[bool]


class VfAddresses(TypedDict):
    mac: Optional[str]
    node_guid: Optional[str]


class VfUse(TypedDict):
    """What a VF runs with, and who holds it."""

    mac_generated: bool
    driver: Optional[str]
    holder: Optional[Holder]
    held_by: Optional[str]
    netdev: Optional[str]
    master: Optional[str]
    rdma_device: Optional[str]
    running: VfAddresses
    port_state: Optional[str]


class Vf(VfState, VfUse):
    address: str
    pf: str


class Nic(TypedDict):
    """What any vendor's card has. Every Adapter is one."""

    device: str
    pfs: List[Pf]
    ports: List[Port]
    vfs: List[Vf]


class Sensor(TypedDict):
    name: str
    celsius: float
    critical: Optional[float]


class CardDriver(TypedDict):
    name: str
    version: Optional[str]
    in_tree: Optional[bool]


class Dpu(TypedDict):
    """Of a card that can run an operating system of its own."""

    mode: Optional[DpuMode]
    trust: Optional[DpuTrust]
    os_state: Optional[DpuOsState]
    can_reset: Optional[bool]
    can_shut_down: Optional[bool]


class Adapter(Nic):
    functions: List[str]
    vendor: VendorName
    device_id: Optional[str]
    subsystem_vendor_id: Optional[str]
    subsystem_id: Optional[str]
    family: Optional[str]
    virtual: bool
    recovery: bool
    passed_through: bool
    firmware: FirmwareVersions
    components: Optional[Dict[str, FirmwareVersions]]
    build_date: Optional[str]
    board_id: Optional[str]
    psid: Optional[str]
    original_psid: Optional[str]
    part_number: Optional[str]
    serial_number: Optional[str]
    description: Optional[str]
    security: Optional[List[str]]
    nvconfig: Optional[Settings]
    sensors: Optional[List[Sensor]]
    driver: Optional[CardDriver]
    dpu: Optional[Dpu]


class OtherDevice(TypedDict):
    name: str
    device: Optional[str]
    vendor: Optional[VendorName]
    software: bool
    netdev: Optional[str]
    driver: Optional[str]
    node_guid: Optional[str]
    serial_number: Optional[str]
    firmware: FirmwareVersions
    ports: List[OtherPort]


# The host


class OperatingSystem(TypedDict):
    id: Optional[str]
    like: List[str]
    version: Optional[str]
    name: Optional[str]


class Iommu(TypedDict):
    mode: Optional[IommuMode]
    in_bios: Optional[bool]


class System(TypedDict):
    kernel: Optional[str]
    architecture: Optional[str]
    page_size: Optional[int]
    os: OperatingSystem
    cpu_vendor: Optional[str]
    virtualized: bool
    cmdline: Optional[str]
    iommu: Iommu
    lockdown: Lockdown
    boot_id: Optional[str]
    stateless: bool
    root: Optional[bool]


class Driver(TypedDict):
    stack: Optional[Stack]
    installed: Optional[str]
    loaded_stack: Optional[Stack]
    loaded: Optional[str]
    replaced: bool
    storage_modules: List[str]
    placeholder_modules: List[str]
    packages: Optional[List[str]]
    flashes_at_boot: Optional[bool]


class KernelLogMatch(TypedDict):
    boot: Boot
    signature: str
    device: Optional[str]
    line: str
    times: int
    age: Optional[int]


class KernelLog(TypedDict):
    boots: List[Boot]
    truncated: bool
    matches: List[KernelLogMatch]


class Gap(TypedDict):
    source: str
    device: Optional[str]
    kind: GapKind
    detail: str


class Clock(TypedDict):
    """When the host was read, in seconds since the epoch and since its boot."""

    epoch: Optional[int]
    uptime: Optional[float]


class Memlock(TypedDict):
    daemon: str
    bytes: Optional[int]  # None is unlimited


class Gpu(TypedDict):
    address: str
    driver: Optional[str]
    numa_node: Optional[int]
    pcie_path: Optional[List[str]]
    affinity: Optional[Affinity]


class GpuBridge(TypedDict):
    address: str
    redirects: bool


class PeerMemory(TypedDict):
    is_loaded: bool
    at_boot: bool
    open_driver: Optional[bool]


class ArpSettings(TypedDict):
    name: str
    arp_ignore: Optional[int]
    arp_filter: Optional[int]


class SharedSubnet(TypedDict):
    network: str
    interfaces: List[ArpSettings]


# Topics. Their parts are in topic_facts.py


class Link(LinkQuality, PortStatus):
    function: str
    port: int
    netdev: Optional[str]
    link_layer: Optional[LinkLayer]


class TopicFacts(TypedDict):
    """Each is None unless its topic in gather.py is gathered."""

    other_nics: Optional[List[Nic]]
    vf_persistence: Optional[VfPersistence]
    boot: Optional[BootConfig]
    reporters: Optional[List[Reporter]]
    driver_files: Optional[DriverFiles]
    roce: Optional[Roce]
    pcie_settings: Optional[PcieSettings]
    usage: Optional[Usage]
    links: Optional[List[Link]]


class Facts(TopicFacts):
    adapters: List[Adapter]
    excluded: List[str]
    other_devices: List[OtherDevice]
    driver: Driver
    modules: List[str]
    system: System
    tools: Dict[str, str]
    kernel_log: KernelLog
    journal: Optional[List[JournalEntry]]
    gaps: List[Gap]
    clock: Clock
    rdma_cm: Optional[bool]
    memlock: List[Memlock]
    gpus: List[Gpu]
    gpu_bridges: List[GpuBridge]
    peer_memory: Optional[PeerMemory]
    shared_subnets: List[SharedSubnet]
