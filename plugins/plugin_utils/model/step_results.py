"""What the action `step` takes from the roles' tasks, and returns to them. Import it under TYPE_CHECKING only."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

from ...module_utils.model.results import Diff
from .report import Status, Step, TrafficEntry


class StepOptions(TypedDict, total=False):
    name: str
    mode: Literal["audit", "remediate", "rollback", "release", "stage", "verify", "snapshot", "report"]
    manage: list[str]
    in_role: bool
    number: int | str


class HostStatus(TypedDict):
    """The fact hca_standing."""

    status: Status
    activation: str
    reboot_due: bool


class Statistics(TypedDict):
    """The variable rdma_fabric of AWX's later jobs."""

    mode: str
    passed: bool
    totals: dict[Status, int]
    hosts: dict[str, list[str]]
    report: str


class AnsibleStats(TypedDict):
    data: Mapping[str, Statistics]
    per_host: bool
    aggregate: bool


class Inquiry(TypedDict):
    number: int
    host: str


class Turn(TypedDict):
    part: str
    host: str
    number: int


class StepResult(TypedDict, total=False):
    changed: bool
    failed: bool
    skipped: bool
    msg: str
    reason: str
    diff: Diff | Sequence[Diff]
    ansible_facts: Mapping[str, HostStatus | None]
    ansible_stats: AnsibleStats
    plan: Sequence[Step]
    path: str
    snapshot: str
    # What the tasks of a rollout branch on.
    admitted: bool
    turns_waited: int
    outage: bool
    scheduler_host: str
    before_tasks: str
    after_tasks: str
    empty: bool
    restart: str | None
    tasks: str
    bmc_host: str
    timeout: int
    turns: Sequence[Turn]
    traffic: Sequence[TrafficEntry]
