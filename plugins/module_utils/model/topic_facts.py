"""The shape of the facts that are gathered only on request. Import these types under TYPE_CHECKING only."""

from typing import Dict, List, Optional

from .journal_entries import BootLine
from .typed import Literal, TypedDict
from .words import DcbOwner, LoaderName, Redirection

UseKind = Literal[
    "connection",
    "container",
    "gpfs",
    "guest",
    "iser",
    "lustre",
    "nfs-rdma",
    "nvme-of",
    "process",
    "srp",
    "subnet-manager",
]
RoleKind = Literal["guests", "storage", "subnet-manager"]


class Use(TypedDict):
    kind: UseKind
    detail: str


class Role(TypedDict):
    kind: RoleKind
    detail: str


class Usage(TypedDict):
    cards: Dict[str, List[Use]]
    roles: List[Role]
    guests: List[str]
    schedulers: List[str]
    mounts: List[str]
    connection_known: bool


class BootConfig(TypedDict):
    """`entries` is None where they lie on partitions that are not mounted."""

    loader: Optional[LoaderName]
    refusal: Optional[str]
    entries: Optional[List[BootLine]]
    templates: List[BootLine]
    vfio: List[str]


class Reporter(TypedDict):
    function: str
    name: str
    healthy: bool
    errors: int


class StoredPf(TypedDict):
    device: str
    profile: str
    intact: bool


class VfPersistence(TypedDict):
    systemd: bool
    pfs: List[StoredPf]


class BootProfile(TypedDict):
    profile: str
    files_sha256: Optional[str]  # of the script, the unit and the udev rule. None if the unit is not enabled


class BootProfiles(TypedDict):
    systemd: bool
    pfs: Dict[str, BootProfile]


class RocePort(TypedDict):
    function: str
    netdev: Optional[str]
    rdma_device: Optional[str]
    dcbx: Optional[DcbOwner]
    pfc: Optional[List[int]]
    dscp: Optional[Dict[str, int]]
    tos: Optional[int]


class Roce(TypedDict):
    ports: List[RocePort]
    profiles: Optional[BootProfiles]


class PcieSettings(TypedDict):
    max_read_request: Dict[str, Optional[int]]
    bridges_to_gpus: Dict[str, Optional[List[str]]]
    acs_redirect: Dict[str, Optional[Redirection]]
    guest_functions: List[str]
    profiles: Optional[BootProfiles]


class ModuleFile(TypedDict):
    name: str
    path: Optional[str]
    version: Optional[str]
    in_tree: bool
    placeholder: bool
    signer: Optional[str]


class DriverFiles(TypedDict):
    next_kernel: str
    built_in: List[str]
    storage_in_use: List[str]
    third_party: List[str]
    modules: Optional[List[ModuleFile]]
    needs_signatures: Optional[bool]
    trusted_keys: Optional[List[str]]
    missing_tools: Optional[List[str]]


class ModuleSensor(TypedDict):
    """One reading for each lane, or one for the module, with the module's own limits."""

    readings: List[float]
    low: Optional[float]
    high: Optional[float]


class Transceiver(TypedDict):
    vendor: Optional[str]
    part_number: Optional[str]
    serial_number: Optional[str]
    revision: Optional[str]
    firmware: Optional[str]
    celsius: Optional[ModuleSensor]
    volts: Optional[ModuleSensor]
    bias_ma: Optional[ModuleSensor]
    rx_dbm: Optional[ModuleSensor]
    tx_dbm: Optional[ModuleSensor]


class LinkQuality(TypedDict):
    tool: Optional[str]
    fec: Optional[str]
    opcode: Optional[int]
    recommendation: Optional[str]
    minutes: Optional[float]
    raw_ber: Optional[float]
    effective_ber: Optional[float]
    symbol_ber: Optional[float]
    module: Optional[Transceiver]
