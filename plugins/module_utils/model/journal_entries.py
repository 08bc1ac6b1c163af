"""The shape of the journal's entries. Import these types under TYPE_CHECKING only.

`from` and `to` are text for people. `before` and `after` are the same states as complete data, which entries of
release 1.0.0 lack. Comparing `entry["action"]` with a word tells mypy which kind an entry is.
"""

# pylint cannot follow a TypedDict that is made by a call, as one with the key `from` must be.
# pylint: disable=duplicate-bases

from typing import Dict, List, Optional, Union

from .outage_records import Mention, OutageBaseline, OutageTimes, StraySetting, TrafficEndpoint
from .typed import Literal, TypedDict
from .words import ActivationKind, ImageFormat, SettingsAction, Stack, VendorName


class _OfRun(TypedDict, total=False):
    run: Optional[str]  # None if a module was called by itself, and missing in entries of release 1.0.0


class Stamp(_OfRun):
    """The boot ID later shows whether a reboot has had the chance to activate a change."""

    schema: int
    time: str
    boot_id: Optional[str]


_From = TypedDict("_From", {"from": Optional[str]})


class _OfCard(Stamp, _From):
    device: str
    psid: Optional[str]
    serial_number: Optional[str]


# Firmware


class OfBoard(_OfCard, total=False):
    vendor: VendorName  # an entry without it is about an NVIDIA card
    board_id: Optional[str]


class FirmwareState(TypedDict):
    running: Optional[str]
    stored: Optional[str]


class Backup(TypedDict):
    """A backup of the running image, or the reason why there is none."""

    backup: Optional[str]
    backup_sha256: Optional[str]
    backup_note: Optional[str]


class _FirmwareOptions(TypedDict, total=False):
    failed: bool  # from the moment that the flash has changed
    power_cycle_asked: bool
    reboot_asked: bool
    activation_said: Optional[str]
    bundle_id: Optional[str]
    replaced_bundle_id: Optional[str]
    downgrade_refused: str  # the card's words
    described_as: Optional[str]  # the version that a manifest gave for an image which turned out to hold `to`
    before: FirmwareState
    after: FirmwareState


class FirmwareEntry(OfBoard, Backup, _FirmwareOptions):
    action: Literal["firmware"]
    to: Optional[str]
    id: str
    replaced: Optional[str]
    downgrade: bool
    sha256: str
    format: Optional[ImageFormat]
    image_verified: bool
    activation: ActivationKind
    base_guid: Optional[str]


class RefusalEntry(OfBoard):
    """The card would not go back to the version `to`."""

    action: Literal["downgrade-refused"]
    to: Optional[str]
    id: str
    reason: str


class ResetEntry(OfBoard):
    action: Literal["reset"]
    to: Optional[str]
    command: str
    failed: bool


class ShutdownEntry(_OfCard):
    """Of the operating system that a card runs itself."""

    action: Literal["shutdown"]
    to: Optional[str]
    failed: bool


# Firmware settings

# The next-boot value of each setting that was written, as mstconfig prints it. None is unread.
SettingsState = Dict[str, Optional[str]]


class _NvconfigOptions(TypedDict, total=False):
    lighter: Optional[ActivationKind]  # what may replace the power cycle, where only a DPU's mode called for one
    before: SettingsState
    after: SettingsState


class NvconfigEntry(_OfCard, _NvconfigOptions):
    action: Literal["nvconfig"]
    to: str
    written: List[str]
    activation: ActivationKind
    failed: bool


# VFs


class VfState(TypedDict):
    """What the PF holds for a VF. None is unread, and an address of zeros is unset."""

    index: int
    mac: Optional[str]
    node_guid: Optional[str]
    port_guid: Optional[str]
    vlan: Optional[int]
    spoofchk: Optional[bool]
    trust: Optional[bool]
    link_state: Optional[str]


class PfState(TypedDict):
    """All VFs of a PF, and the profile that restores them at boot."""

    vfs: List[VfState]
    profile: Optional[str]


class _SriovOptions(TypedDict, total=False):
    failed: bool
    restores: bool  # it set out to bring back a recorded state
    before: PfState
    after: PfState


class SriovEntry(Stamp, _From, _SriovOptions):
    action: Literal["sriov"]
    device: str
    to: str


# RoCE and PCIe settings


class _Pause(TypedDict, total=False):
    pause: List[str]  # the directions that had global pause before PFC ended it


class SettingsOfPf(_Pause):
    """Some running values, as the lines of a profile spell them, and the profile that is restored at boot."""

    values: Dict[str, str]
    profile: Optional[str]


class SettingsEntry(Stamp, _From):
    """`before` and `after` have only the values that it set out to change."""

    action: SettingsAction
    device: str
    to: str
    before: SettingsOfPf
    after: SettingsOfPf
    restores: bool  # it set out to bring back a recorded state
    failed: bool


# Kernel arguments


class BootLine(TypedDict):
    name: str
    cmdline: str


class BootState(TypedDict):
    """The stored command lines, as in the fact `boot`, and each written file's SHA-256: None if it is absent."""

    entries: Optional[List[BootLine]]
    templates: List[BootLine]
    files: Dict[str, Optional[str]]


class _KernelArgsOptions(TypedDict, total=False):
    restores: str  # the `backup` of the entry that it takes back
    before: BootState
    after: BootState


class KernelArgsEntry(Stamp, _From, _KernelArgsOptions):
    action: Literal["kernel_args"]
    device: None
    to: str
    files: List[str]
    backup: str


# The driver


DriverAction = Literal["driver-install", "driver"]


class DriverState(TypedDict):
    """The stack on disk, and the version of each package of the vendor's or of the RDMA libraries."""

    stack: Optional[Stack]
    version: Optional[str]
    packages: Dict[str, str]


class DriverOrigin(TypedDict):
    """Where an installation came from. Without a `repository`, from the host's own."""

    repository: Optional[Dict[str, str]]
    profile: Optional[str]
    module_packages: Dict[str, List[str]]


class _DriverOptions(TypedDict, total=False):
    source: DriverOrigin  # not for an archive: its path is of a copy, and its address may hold a token
    before: DriverState
    after: DriverState


class DriverEntry(Stamp, _From, _DriverOptions):
    """An installation begins with `driver-install`, and ends with `driver`. Only that has `after`."""

    action: DriverAction
    device: None
    to: str
    kernel: str
    modules: List[str]


# The rollout's own. An outage runs from `outage` to `returned`.


class _Timed(TypedDict, total=False):
    times: OutageTimes


class _OfRollout(Stamp, _From, _Timed):
    device: Optional[str]
    to: Optional[str]


class _OutageOptions(TypedDict, total=False):
    pending: List[StraySetting]  # when the outage was first opened; a later entry without it keeps the earlier one's
    scheduler: str  # the run's fabric_scheduler
    left_draining: bool  # the run has ended, and left the node drained for a later one


class OutageEntry(_OfRollout, _OutageOptions):
    action: Literal["outage"]
    before: OutageBaseline


class _ListedChanges(TypedDict, total=False):
    changes: List[Mention]
    digests: List[Optional[str]]  # of the wanted state of each


class ActivateEntry(_OfRollout, _ListedChanges):
    """`to` is the kind of activation that is about to be tried."""

    action: Literal["activate"]


class _HeldOptions(TypedDict, total=False):
    by_traffic: bool
    by_errors: bool  # those that came with the change
    strays: List[StraySetting]


class HeldEntry(_OfRollout, _HeldOptions):
    action: Literal["held"]
    reason: str


class ReturnedEntry(_OfRollout, _ListedChanges):
    action: Literal["returned"]


class _RollbackOptions(TypedDict, total=False):
    resource: str  # release 1.0.0 took back only firmware
    undoes: Optional[str]  # fabric_rollback_run


class RollbackEntry(_OfRollout, _RollbackOptions):
    """The changes of the run that wrote this are a rollback's."""

    action: Literal["rollback"]


class TrafficEntry(_OfRollout):
    action: Literal["traffic"]
    ends: List[TrafficEndpoint]


class _RolloutDetails(_ListedChanges, _RollbackOptions, _OutageOptions, _HeldOptions, _Timed, total=False):
    device: Optional[str]
    to: Optional[str]
    before: OutageBaseline
    reason: str
    ends: List[TrafficEndpoint]


class RolloutNote(_RolloutDetails):
    """What a rollout hands to a host, which stamps it and so makes an entry of it."""

    action: Literal["outage", "activate", "held", "returned", "rollback", "traffic"]


RolloutEntry = Union[OutageEntry, ActivateEntry, HeldEntry, ReturnedEntry, RollbackEntry, TrafficEntry]
JournalEntry = Union[
    FirmwareEntry,
    RefusalEntry,
    ResetEntry,
    ShutdownEntry,
    NvconfigEntry,
    SriovEntry,
    SettingsEntry,
    KernelArgsEntry,
    DriverEntry,
    RolloutEntry,
]
