"""The shape of what each module returns. Import these types under TYPE_CHECKING only.

A module that is refused as a whole returns only `failed` and `msg`.
"""

from typing import Dict, List, Mapping, Optional, Union

from .facts import Facts, Vf
from .journal_entries import (
    DriverEntry,
    FirmwareEntry,
    KernelArgsEntry,
    NvconfigEntry,
    RefusalEntry,
    ResetEntry,
    RolloutEntry,
    SettingsEntry,
    ShutdownEntry,
    SriovEntry,
)
from .outage_records import TrafficEndpoint
from .typed import Literal, TypedDict
from .words import ActivationKind, ImageFormat, LoaderName, Mark, NodeOutcome, ResetOutcome


class Outcome(TypedDict):
    changed: bool
    failed: bool
    msg: str


class CardResult(Outcome):
    device: str


class Diff(TypedDict, total=False):
    """What Ansible shows under --diff."""

    before_header: str
    after_header: str
    before: Union[str, Mapping[str, object]]
    after: Union[str, Mapping[str, object]]
    prepared: str


# hca_facts


class AnsibleFacts(TypedDict):
    hca: Facts


class Snapshot(TypedDict):
    """Each section maps a question to the recorded answer, or to the reason why there was none."""

    format: str
    schema: int
    files: Dict[str, object]
    directories: Dict[str, object]
    links: Dict[str, object]
    commands: Dict[str, object]
    probes: Dict[str, object]


class Processes(TypedDict):
    """The probe `processes`."""

    daemons: List[str]
    guests: List[str]
    ssh_sockets: List[str]
    ssh: Optional[str]


class FactsResult(TypedDict, total=False):
    ansible_facts: AnsibleFacts
    snapshot: Snapshot


# hca_firmware


class FlashOptions(TypedDict):
    """An entry of the option `cards`."""

    device: str
    image: str
    checksum: Optional[str]
    psid: Optional[str]
    version: Optional[str]
    format: Optional[ImageFormat]
    allow_downgrade: bool
    remote_src: bool
    board_id: Optional[str]
    pci_ids: Optional[str]
    bundle_id: Optional[str]


_From = TypedDict("_From", {"from": Optional[str]})


class _BurnOptions(TypedDict, total=False):
    awaits: Optional[FlashOptions]  # the image that the controller is to send


class BurnResult(CardResult, _From, _BurnOptions):
    names: List[str]
    psid: Optional[str]
    board_id: Optional[str]
    to: Optional[str]
    replaced: Optional[str]
    activation: Optional[ActivationKind]
    backup: Optional[str]


class _Refusal(TypedDict, total=False):
    refusal: RefusalEntry


class EndedBurn(_Refusal):
    """The record of a burn, which waits on the host until a controller has collected it."""

    entry: FirmwareEntry
    outcome: Outcome
    stateless: bool


class _FirmwareOptions(TypedDict, total=False):
    burns: List[EndedBurn]  # from the module to its action
    diff: List[Diff]  # from the action


class FirmwareResult(Outcome, _FirmwareOptions):
    cards: List[BurnResult]
    journal: List[Union[FirmwareEntry, RefusalEntry]]


# hca_config


class CardConfigResult(CardResult):
    pending: List[str]
    deferred: List[str]
    activation: ActivationKind


class ConfigResult(Outcome):
    cards: List[CardConfigResult]
    journal: List[NvconfigEntry]
    diff: List[Diff]


# hca_reset


class CardResetResult(CardResult):
    outcome: ResetOutcome
    needs: Optional[ActivationKind]
    running: Optional[str]


class ResetResult(Outcome):
    cards: List[CardResetResult]
    journal: List[ResetEntry]
    diff: List[Diff]


# dpu_shutdown


class ShutdownResult(Outcome):
    cards: List[CardResult]
    journal: List[ShutdownEntry]


# sriov_vfs


class _PfOptions(TypedDict, total=False):
    image_files: Dict[str, str]


class PfResult(CardResult, _PfOptions):
    blocked: List[str]
    vfs: List[Vf]


class SriovResult(Outcome):
    pfs: List[PfResult]
    journal: List[SriovEntry]
    diff: List[Diff]


# roce_qos and pcie_settings


class SettingsPfResult(CardResult, total=False):
    image_files: Dict[str, str]


class SettingsResult(Outcome):
    pfs: List[SettingsPfResult]
    journal: List[SettingsEntry]
    diff: List[Diff]


# kernel_args


class _KernelArgsOptions(TypedDict, total=False):
    diff: List[Diff]


class KernelArgsResult(_KernelArgsOptions):
    changed: bool
    msg: str
    loader: Optional[LoaderName]
    reboot_required: bool
    files: List[str]
    backup: Optional[str]
    journal: List[KernelArgsEntry]


# hca_driver


class DriverResult(TypedDict):
    changed: bool
    activation: Literal["none", "reboot"]
    kernel: str
    journal: List[DriverEntry]
    diff: List[Diff]


# scheduler_node and scheduler_node_info


class NodeMark(TypedDict):
    mark: Optional[Mark]
    reason: Optional[str]


class NodeCondition(NodeMark):
    unready: Optional[str]
    interruption: Optional[str]


class NodeReport(NodeCondition):
    outcome: NodeOutcome
    detail: Optional[str]
    last_busy: Optional[float]


class NodeResult(NodeReport):
    changed: bool
    nodes: Dict[str, NodeReport]
    diff: Diff


class NodeInfo(NodeCondition):
    busy: bool
    known: bool
    jobs: Optional[List[str]]
    busy_until: Optional[float]
    idle_since: Optional[float]


class NodeInfoResult(TypedDict):
    changed: bool
    nodes: Dict[str, NodeInfo]


# host_lease


class LeaseHolder(TypedDict):
    run: str
    controller: str
    pid: int
    started: Optional[str]


class Lease(LeaseHolder):
    expires: int


class LeaseResult(TypedDict):
    rival: Optional[Lease]
    journal: List[RolloutEntry]


# The state host's files


class StateFilesResult(TypedDict):
    files: Dict[str, str]
    sizes: Dict[str, int]


# rdma_traffic


class PortAddress(TypedDict):
    address: str
    netdev: str
    gid: Optional[int]
    pkey: Optional[int]


class TrafficPort(TypedDict):
    device: str
    port: int
    function: Optional[str]
    virtual: bool
    infiniband: bool
    active: bool
    rate: Optional[float]
    netdevs: List[str]
    addresses: List[PortAddress]
    standby: bool


class TrafficLink(TypedDict):
    """An entry of the option `links`. A duration of 0 leaves perftest out."""

    client: TrafficEndpoint
    server: TrafficEndpoint
    port: int
    duration: int


class Trial(TypedDict):
    tool: str
    error: Optional[str]
    gbps: Optional[float]


class TrafficSurveyResult(TypedDict):
    ports: List[TrafficPort]
    tools: List[str]


class TrafficServeResult(TypedDict):
    folder: str


class TrafficCallResult(TypedDict):
    trials: List[Trial]


class TrafficStopResult(TypedDict):
    complaints: Dict[str, str]


# host_power and bmc_power


class HostPowerResult(TypedDict, total=False):
    changed: bool
    identity: List[Optional[str]]
    refusal: Optional[str]


class BmcResult(TypedDict, total=False):
    changed: bool
    system: str
    boot_id: Optional[str]
    forced: bool
