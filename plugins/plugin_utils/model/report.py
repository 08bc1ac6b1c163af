"""The shape of report.json. `make docs` writes docs/report.schema.json from it.

Import these types under TYPE_CHECKING only: an audit must not compile them. In Annotated, a text is the key's
description, and a pair is a further word of JSON Schema. A key that release 1.0.0 did not write is optional.
"""

from collections.abc import Mapping
from typing import Annotated, Literal, TypedDict

from ...module_utils.model.facts import Facts
from ...module_utils.model.outage_records import CounterSample
from ...module_utils.model.words import ActivationKind
from ..knowledge.grades import Cure, Severity
from ..knowledge.provenance import KnowledgeAge

Time = Annotated[str, ("pattern", "^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$")]
Count = Annotated[int, ("minimum", 0)]
Status = Literal["noncompliant", "unknown", "unreachable", "compliant", "not_applicable"]
FailOn = Literal["error", "warning", "never"]
OutcomeState = Literal["done", "staged", "failed", "deferred", "skipped", "not-begun"]
Extent = Literal["finished", "partial", "staged", "untouched"]
# What a finding counts as.
Label = Literal["error", "unknown", "warning", "info", "waived"]
EventKind = Literal["vanished", "swapped", "new", "changed", "unjudged", "fixed", "moved", "added", "absent"]


class BulletinEntry(TypedDict):
    advisories: Annotated[list[str], "Every ID of the bulletin. The finding's `advisory` is the first."]
    cvss: Annotated[float, "The vendor's score for this family."]
    condition: Annotated[str | None, "The vendor's condition for exposure: vf, or null for none."]
    exposed: Annotated[bool | None, "Whether the card meets the condition. Null if there is none, or it is unread."]


class PeerCount(TypedDict):
    value: str
    count: Count


class PeerComparison(TypedDict):
    """What is counted is hosts or, for the firmware of cards and modules, those."""

    name: Annotated[str, "The kind of value, as in the `ignore` of fabric_peers."]
    subject: Annotated[str, "The value's name in words."]
    port: str | None
    own: str
    usual: str
    total: Annotated[Count, "How many were compared, this one included."]
    counts: Annotated[
        list[PeerCount], "The eight most common values, the usual one first, and the own one. None for bandwidth."
    ]


class _FindingOptions(TypedDict, total=False):
    peers: Annotated[PeerComparison, "Only for a finding that compares a host with like hosts."]
    bulletin: Annotated[BulletinEntry, "Only for firmware-vulnerable."]
    formerly: Annotated[str, "Its rule in an earlier release. A waiver or a severity for that rule still applies."]


class FindingEntry(_FindingOptions):
    rule: str
    severity: Severity
    device: str | None
    message: str
    expected: str | None
    actual: str | None
    remedy: str
    source: str | None
    advisory: str | None
    cure: Cure
    unknown: Annotated[bool, "Something that the verdict needs could not be read."]
    stale: Annotated[bool, "Its log line is over a week old."]
    evidence: list[str]
    waived: bool
    waiver: Annotated[str | None, "The waiver's reason."]


class StepDetails(TypedDict, total=False):
    summary: Annotated[str, "What changes, in a few words that are the same for like devices. Else see from and to."]
    psid: str | None
    vendor: Annotated[str, "Only of a firmware step for another vendor than NVIDIA, like board_id and pci_ids."]
    board_id: str | None
    pci_ids: Annotated[str, "The card's vendor, device, subsystem vendor and subsystem."]
    image: Annotated[str | None, "Where the image is from. Null if it is lacking."]
    sha256: str | None
    reset_cuts_off: Annotated[list[str], "What uses the card, and so rules out a reset."]
    stops_dpus: Annotated[list[str], "The cards whose own operating system an activation shuts down or restarts."]
    deferred: Annotated[list[str], "Settings that this step unlocks. The next run sets them, in a second round."]
    risk: Annotated[str, "What the step may break that the predicted verdict cannot tell for sure."]
    before: Annotated[object, "The state that `from` describes, as complete data."]
    after: Annotated[object, "The state that `to` describes, as complete data."]
    digest: Annotated[str, "Of the wanted state. fabric_plan compares it."]
    activates: Annotated[list[str], "The digests of the changes that an activation puts into effect."]
    also_loads: Annotated[
        list[str], "The stored images that an activation loads, though the plan has no step for them."
    ]


_From = TypedDict("_From", {"from": str | None})


class Step(_From, StepDetails):  # pylint: disable=inconsistent-mro
    """`from` and `to` are text for people, and may be shortened."""

    action: Annotated[str, "The name of a resource, as in fabric_manage, or else activate or resume."]
    device: str | None
    to: str | None
    activation: ActivationKind
    blocked: Annotated[str | None, "Why the step will not be taken."]
    note: str | None


class _OutcomeOptions(TypedDict, total=False):
    extent: Annotated[Extent, "How far the run has brought the host. Absent if it failed."]
    waits_for: Annotated[Literal["jobs", "turn"], "With keep-draining, what a deferred host only waits for."]
    until: Annotated[Time, "When its last job reaches its time limit."]
    still_drained: Annotated[bool, "Present, and true, if its outage has ended under somebody else's drain."]


class Outcome(_OutcomeOptions):
    state: OutcomeState
    phase: str | None
    reason: str | None


class Waiver(TypedDict):
    rule: str
    advisory: str | None
    selector: dict[str, str]
    reason: str
    expires: str | None


class PeerBandwidth(TypedDict):
    """Of the ports in one network with one line rate."""

    gbps: Annotated[float, "Their median."]
    ports: Annotated[Count, "How many were measured, this one included."]
    far_below: Annotated[bool, "This port stayed far below the median, with a partner that did not."]


class _TrafficOptions(TypedDict, total=False):
    rate: Annotated[float | None, "The port's line rate, in Gb/s."]
    peers: Annotated[PeerBandwidth, "Only for a port that verify.yml measured with a partner as fast."]


class TrafficEntry(_TrafficOptions):
    outcome: str
    port: str | None
    device: str | None
    address: str | None
    floor: Annotated[float | None, "The least that the port must carry, in Gb/s."]
    gbps: float | None
    partners: list[str]
    detail: str | None


Wanted = Annotated[
    dict[str, str | Mapping[str, str] | None],
    "The host's policy in words, for the whole host or by device. Each resource gives its own keys.",
    ("required", ("firmware", "driver", "iommu", "kernel_args")),
]


class Criterion(TypedDict):
    name: Annotated[str, "A site rule; or a resource, matrix or traffic, with fabric_ before it."]
    selector: dict[str, str]
    digest: str


class _GroundsOptions(TypedDict, total=False):
    vendors: Annotated[list[str], "The host's fabric_vendors, unless that is the default."]
    has_policy: Annotated[bool, "Whether any variable that a verdict depends on is set."]
    criteria: Annotated[list[Criterion], "The host's policy as digests, by which the news tells that it changed."]


class Grounds(_GroundsOptions):
    """What a host's findings rest on."""

    facts: Annotated[Facts | None, "What hca_facts gave, or null. A value that could not be read is null."]
    wanted: Wanted
    picks: Annotated[dict[str, bool], "For each policy entry with a selector, whether it picks one of the cards."]


class _PredictionOptions(TypedDict, total=False):
    unchecked: Annotated[list[str], "Under --check, what may stop the real run and could not be tried."]


class Prediction(_PredictionOptions):
    """The verdict on the state that the plan would leave. A finding that is not `fixed` stays."""

    status: Status
    fixed: list[FindingEntry]
    introduced: list[FindingEntry]


Seconds = Annotated[float, ("minimum", 0)]


class _NodeTime(TypedDict):
    draining: Annotated[Seconds, "Seconds in which a node took no new work, and still had some."]
    empty: Annotated[Seconds, "Seconds from the end of its last job to its activation."]
    outage: Annotated[Seconds, "Seconds from its activation to its return to service."]


class Cost(_NodeTime):
    """One absence from service, whose three parts follow each other."""

    since: Annotated[Time, "When the drain began. That may have been in an earlier run."]
    returned: Annotated[bool, "If false, the times are those so far, and the next run's include them."]


class CostTotals(_NodeTime):
    hosts: Count
    elapsed: Annotated[Seconds, "Seconds from the first drain to the last return."]


class PeerPolicy(TypedDict):
    group: str | None
    few: Annotated[float, "A percentage."]
    bandwidth: Annotated[float, "A percentage."]
    ignore: list[str]


class _HostOptions(TypedDict, total=False):
    peers: Annotated[PeerPolicy, "The host's fabric_peers, if that is set."]
    counter_samples: Annotated[list[CounterSample], "The earlier counters against which their rise was judged."]
    cost: Annotated[Cost, "Only for a host that a rollout took out of service."]
    estimated_cost: Annotated[Cost, "Under --check, if the scheduler tells when the host's jobs end."]
    predicted: Annotated[Prediction, "Only for a host with a plan. Like the plan, it is from before the rollout."]
    observed: Annotated[Time, "When a run read the host, or its snapshot. If absent, the report's `generated`."]
    window: Annotated[Count, "Only for a host that goes through the sliding window: its width. `waves` has it last."]
    traffic: Annotated[list[TrafficEntry], "What verify.yml measured on each port."]


class HostEntry(Grounds, _HostOptions):
    status: Status
    groups: list[str]
    findings: list[FindingEntry]
    plan: list[Step]
    pending: Annotated[list[Step], "Stored, and not yet in effect."]
    reboot_hazard: Annotated[str | None, "Why a reboot would load firmware that must not run."]
    changes: Annotated[list[Step], "What this run did."]
    outcome: Annotated[Outcome | None, "Null unless a rollout had work for the host."]
    waivers: list[Waiver]
    severities: dict[str, Severity]


class _DownloadOptions(TypedDict, total=False):
    part_number: str | None
    vendor: Annotated[str, "Only for another vendor than NVIDIA, like board_id. Then psid is null."]
    board_id: str | None
    maker: Annotated[str, "Who builds the image."]
    where: Annotated[str, "Where to get it: an address, or words."]


class Download(_DownloadOptions):
    psid: str | None
    version: str
    hosts: list[str]


AnswerState = Literal["affected", "fix staged", "unknown", "fixed", "not affected"]
Exposed = Annotated[bool | None, "Whether the vendor's condition for exposure is met. Null if that is open or moot."]


class DeviceAnswer(TypedDict):
    device: Annotated[str | None, "Null stands for the host as a whole."]
    state: AnswerState
    detail: str
    fix: Annotated[str | None, "The nearest version with this fix. The remedy weighs the card's other findings too."]
    remedy: str | None
    cvss: float | None
    exposed: Exposed


class HostAnswer(TypedDict):
    state: Annotated[AnswerState, "The worst among its devices."]
    exposed: Exposed
    devices: list[DeviceAnswer]


class Answer(TypedDict):
    advisory: str
    known: Annotated[bool, "Whether the knowledge has this ID."]
    as_of: Annotated[str, "The date of the knowledge that gave the answer."]
    effect: str | None
    condition: Annotated[str | None, "The vendor's condition for exposure, in words."]
    source: str | None
    hosts: Annotated[dict[str, HostAnswer], "The exposed hosts first, and then the worst."]


class SkippedImage(TypedDict):
    origin: str
    reason: str


class _MergedRunOptions(TypedDict, total=False):
    id: str
    knowledge: KnowledgeAge
    hosts: Annotated[list[str], "The hosts that this report takes from the run."]
    waves: list[list[str]]
    skipped_images: list[SkippedImage]


class MergedRun(_MergedRunOptions):
    generated: Time
    mode: str


class _EventOptions(TypedDict, total=False):
    reason: Annotated[str | None, "Why a finding is no longer judged."]


class EventEntry(_EventOptions):
    kind: EventKind
    subject: Annotated[str, "A rule, card, host, or the name of a value."]
    old: str | None
    new: str | None
    advisory: str | None
    severity: Annotated[Label | None, "Null unless the subject is a rule."]
    hosts: Annotated[dict[str, list[str | None]], "Each host with its devices. Null stands for the host as a whole."]


class News(TypedDict):
    since: str | None
    problem: Annotated[str | None, "Why the previous report could not be compared."]
    events: list[EventEntry]


class _DraftOptions(TypedDict, total=False):
    answers: Annotated[list[Answer], "For each ID of fabric_advisory."]
    run: Annotated[str, "The ID of a run that set out to change hosts. Their journal entries have it too."]
    cost: Annotated[CostTotals, "The sum over the hosts that have a `cost`."]
    estimated_cost: Annotated[CostTotals, "The sum over the hosts that have an `estimated_cost`."]


class Draft(_DraftOptions):
    """A report before its hosts are judged together."""

    schema: Literal[1]
    mode: Annotated[str, "What the run was: audit, check, remediate, rollback and so on, or mixed after a merge."]
    waves: Annotated[list[list[str]], "The hosts that have work, in the order of the rollout."]
    skipped_images: list[SkippedImage]
    merged: Annotated[list[MergedRun], "The runs that were merged into this report."]
    news: Annotated[News | None, "Null without a previous report."]
    hosts: dict[str, HostEntry]


class Report(Draft):
    """Later releases may add keys without changing `schema`."""

    generated: Annotated[Time, "When the run ended. After a merge, when the newest one did."]
    knowledge: KnowledgeAge
    fail_on: FailOn
    max_unreachable: Annotated[Count | Annotated[str, ("pattern", "^[0-9.]+%$")], "A count or a percentage."]
    totals: dict[Status, Count]
    offenders: Annotated[list[str], "The hosts that fail the run."]
    downloads: Annotated[list[Download], "The images that the plan lacks."]
