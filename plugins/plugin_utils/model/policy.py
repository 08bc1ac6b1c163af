"""One host's policy: the variables that may differ from host to host. Each resource defines its own."""

# ruff: noqa: RUF009 (from_variable returns a field)

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar, get_args

from ...module_utils.base.live import DEFAULT_TIME_LIMIT
from ...module_utils.model.selection import DEFAULT_VENDOR
from ...module_utils.model.truth import parse_truth
from ...module_utils.schedulers import registry
from ..images.catalogue import Source
from ..images.sources import read_image_source
from ..knowledge.advisories import Advisory
from ..knowledge.grades import Severity
from ..knowledge.matrix import Row
from ..parsing import rollout_values, values
from ..parsing.selectors import Selector, read_exclusion
from . import run_ids
from .criteria import of_demands
from .peers import read_peers
from .traffic import Traffic, read_traffic
from .variables import PREFIX, Given, Variable, Variables, from_variable, policy_list

if TYPE_CHECKING:
    from ...module_utils.power.interface import Bmc
    from ..knowledge.card_matrix import CardRow
    from .report import Criterion, PeerPolicy, Waiver

Wanted = TypeVar("Wanted")
Consent = Literal["never", "reset", "reboot", "auto"]
SCHEDULERS = ("none", *registry.SCHEDULERS, "external")
KEEP_DRAINING = "keep-draining"
GATHERABLE = ("security", "nvconfig", "part_number", "reporters", "usage", "link", "roce", "pcie", "bluefield_mode")


DEFAULT_VENDORS = (DEFAULT_VENDOR,)
VENDORS = Variable(
    "fabric_vendors",
    "verdict",
    "list",
    "The [vendors](vendors.md) whose cards are judged and changed: `nvidia`, `broadcom`, `intel`",
    list(DEFAULT_VENDORS),
)


def _read_vendors(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values.some(values.words(values.vendor))(value)))


def _listed(words: tuple[str, ...]) -> str:
    return ", ".join(f"`{word}`" for word in words)


@dataclass(frozen=True)
class Policy:
    """`wanted` has, by a resource's name, what it read from its own variables. One that is not set is missing."""

    wanted: Mapping[str, object]
    card_matrix: tuple[CardRow, ...]  # the rows of fabric_matrix for other vendors than NVIDIA
    vendors: tuple[str, ...] = from_variable(VENDORS, _read_vendors)
    matrix: tuple[Row, ...] = from_variable(
        policy_list(
            "fabric_matrix",
            "Your own [matrix rows](policy.md#matrix-rows), or YAML or CSV files of them. A row says which firmware "
            "goes with a driver",
            ("site_matrix",),
        )
    )
    exclude: tuple[Selector, ...] = from_variable(
        policy_list(
            "fabric_exclude",
            "Cards that are neither queried nor changed: a device, "
            "or a [selector](policy.md#selectors) like `{family: bluefield3}`",
            ("exclusion", "exclusions"),
        ),
        read_exclusion,
    )
    rules: tuple[Advisory, ...] = from_variable(
        policy_list(
            "fabric_rules",
            "Your own [rules](extending.md#a-site-rule). They apply to hosts with an RDMA device",
            ("site_rules", "custom_rules"),
        )
    )
    waivers: tuple[Waiver, ...] = from_variable(
        policy_list(
            "fabric_waivers",
            "Findings that you [accept](policy.md#waivers-and-severities), so that they do not fail the host",
        )
    )
    severity: dict[str, Severity] = from_variable(
        Variable(
            "fabric_severity",
            "verdict",
            "dict",
            "Rule names, each with the severity that its findings should have",
            {},
            synonyms=("severities",),
        )
    )
    peers: PeerPolicy | None = from_variable(
        Variable(
            "fabric_peers",
            "verdict",
            "dict",
            "Which [similar hosts](peers.md) this host is compared with, and which values are compared",
        ),
        read_peers,
    )

    gather: tuple[str, ...] = from_variable(
        Variable(
            "fabric_gather",
            "observation",
            "list",
            f"Further [facts](facts.md#topics) to gather and report, which take longer: {_listed(GATHERABLE)}",
            [],
            layered=True,
        )
    )
    tool_timeout: float = from_variable(
        Variable(
            "fabric_tool_timeout", "observation", "float", "Seconds that one query may take", int(DEFAULT_TIME_LIMIT)
        ),
        values.positive,
    )
    stateless: bool | None = from_variable(
        Variable(
            "fabric_stateless",
            "observation",
            "bool",
            "Whether the root file system is lost at a reboot",
            unset="detected",
        ),
        values.boolean,
    )

    manage: tuple[str, ...] = from_variable(
        Variable(
            "fabric_manage",
            "staging",
            "list",
            "The [resources](policy.md#resources) that a run may change",
            unset="all of them",
        )
    )
    rollback: tuple[str, ...] = from_variable(
        Variable(
            "fabric_rollback",
            "playbook",
            "list",
            "The [resources](policy.md#resources) that [`rollback.yml`](rollback.md) takes back, or `all`",
            ["firmware"],
        )
    )
    rollback_run: str | None = from_variable(
        Variable(
            "fabric_rollback_run",
            "playbook",
            "str",
            "The [ID](reports.md#the-history) of the run that `rollback.yml` takes back",
            unset="the last change of each card, PF or host",
        ),
        run_ids.read,
    )
    firmware_images: tuple[Source, ...] = from_variable(
        Variable(
            "fabric_firmware_images",
            "staging",
            "raw",
            "Folders, files and URLs of [images](firmware-images.md)",
            [],
            layered=True,
            reserves_prefix=True,
        ),
        read_image_source,
    )
    forget_failures: bool = from_variable(
        Variable(
            "fabric_forget_failures",
            "staging",
            "bool",
            "Accept a [held host](recovery.md#a-host-is-held) as it is, and try a failed activation again. Set it for "
            "one run",
            False,
        ),
        values.boolean,
    )
    fail_on_blocked: bool = from_variable(
        Variable(
            "fabric_fail_on_blocked",
            "staging",
            "bool",
            "In [your own play](pipelines.md#your-own-play), fail a host that has a blocked step or is deferred",
            False,
        ),
        values.boolean,
    )
    activate: Consent = from_variable(
        Variable(
            "fabric_activate",
            "rollout",
            "str",
            "How a run may [activate](rollouts.md#activation) changes: `never`, `reset` of cards, `reboot`, or `auto` "
            "for the lightest way that is enough",
            "never",
        ),
        values.one_of(get_args(Consent)),
    )
    reboot_consent: tuple[str, ...] = from_variable(
        Variable(
            "fabric_reboot_consent",
            "rollout",
            "list",
            "Allows the [restart](rollouts.md#activation) of a host on which others depend: any of "
            f"{_listed(rollout_values.ROLES)}, or `true` for all three. Add `dpu` for a [BlueField](bluefield.md)",
            False,
        ),
        rollout_values.consent,
    )
    traffic: Traffic | None = from_variable(
        Variable(
            "fabric_traffic",
            "rollout",
            "raw",
            "Turns on the [traffic test](traffic.md) in a rollout, and holds the test's settings",
        ),
        read_traffic,
    )
    scheduler: str = from_variable(
        Variable(
            "fabric_scheduler",
            "rollout",
            "str",
            f"The [scheduler](schedulers.md) that drains a host: {_listed(SCHEDULERS)}",
            "none",
        ),
        values.one_of(SCHEDULERS),
    )
    scheduler_host: str | None = from_variable(
        Variable(
            "fabric_scheduler_host",
            "rollout",
            "str",
            "The host on which the scheduler's command runs",
            unset="the controller if it has the command, else the node",
        ),
        values.text,
    )
    scheduler_command: tuple[str, ...] = from_variable(
        Variable(
            "fabric_scheduler_command",
            "rollout",
            "list",
            "The scheduler's command, with its options",
            [],
            unset=" or ".join(f"`{one.program}`" for one in registry.SCHEDULERS.values()),
        ),
        rollout_values.command,
    )
    delete_emptydir_data: bool = from_variable(
        Variable(
            "fabric_delete_emptydir_data",
            "rollout",
            "bool",
            "On Kubernetes, also evict pods that have an `emptyDir`. Its data is lost",
            False,
        ),
        values.boolean,
    )
    before_tasks: Path | None = from_variable(
        Variable("fabric_before_tasks", "rollout", "path", "A task file to run on the drained host, before the outage"),
        values.path,
    )
    after_tasks: Path | None = from_variable(
        Variable("fabric_after_tasks", "rollout", "path", "A task file to run on the verified host, before its return"),
        values.path,
    )
    reboot_tasks: Path | None = from_variable(
        Variable("fabric_reboot_tasks", "rollout", "path", "A task file that replaces `ansible.builtin.reboot`"),
        values.path,
    )
    power_cycle_tasks: Path | None = from_variable(
        Variable(
            "fabric_power_cycle_tasks", "rollout", "path", "A task file that cuts the power, in place of `fabric_power`"
        ),
        values.path,
    )
    drain_timeout: float = from_variable(
        Variable(
            "fabric_drain_timeout",
            "rollout",
            "str",
            "How long a run waits for a node's jobs to end",
            unset="3600, or 0 with `keep-draining`",
        )
    )
    on_busy: str = from_variable(
        Variable(
            "fabric_on_busy",
            "rollout",
            "str",
            "What happens to a node whose jobs outlast `fabric_drain_timeout`. `release` returns it to service, and "
            "[`keep-draining`](rollouts.md#a-campaign-of-many-short-runs) leaves it for a later run",
            "release",
        )
    )
    reboot_timeout: float = from_variable(
        Variable("fabric_reboot_timeout", "rollout", "str", "How long a host has to come back from a restart", 1200),
        rollout_values.seconds,
    )
    settle_time: float = from_variable(
        Variable(
            "fabric_settle_time",
            "rollout",
            "str",
            "How long ports, VFs and mounts have to come back after a reset or restart",
            180,
        ),
        rollout_values.seconds,
    )

    @property
    def keeps_draining(self) -> bool:
        return self.drains and self.on_busy == KEEP_DRAINING

    def of(self, kind: type[Wanted]) -> Wanted | None:
        """Return what a resource's `parse` gave, by its type, or None if the site has not set its variables."""
        return next((wanted for wanted in self.wanted.values() if isinstance(wanted, kind)), None)

    @property
    def task_files(self) -> dict[str, Path]:
        names = ("before_tasks", "after_tasks", "reboot_tasks", "power_cycle_tasks")
        return {PREFIX + name: getattr(self, name) for name in names if getattr(self, name)}

    @cached_property
    def criteria(self) -> list[Criterion]:
        demands = {**self.wanted, "matrix": (*self.matrix, *self.card_matrix), "traffic": self.traffic}
        return of_demands({PREFIX + name: value for name, value in demands.items()}, self.rules)

    @property
    def judges(self) -> bool:
        """Whether the site has set anything that a verdict depends on."""
        rows = self.matrix or self.card_matrix
        return any((self.wanted, rows, self.exclude, self.rules, self.waivers, self.severity, self.peers))

    @property
    def drains(self) -> bool:
        """Whether the collection itself talks to the host's scheduler."""
        return self.scheduler in registry.SCHEDULERS


def _read_power(value: object) -> Bmc | None:
    if parse_truth(value) is False:
        return None
    from ..parsing.power import read_bmc

    return read_bmc(value)


@dataclass(frozen=True)
class HostOverrides:
    """The variables that name one host's own things. Kept apart, so that equal hosts can share one Policy."""

    snapshot: str | None = from_variable(
        Variable(
            "fabric_snapshot",
            "observation",
            "path",
            "A [snapshot or sos report](snapshots.md) to audit. The host itself is not contacted",
        ),
        lambda value: str(values.path(value)),
    )
    scheduler_node: str | None = from_variable(
        Variable(
            "fabric_scheduler_node", "rollout", "str", "The node's name in the scheduler", unset="the inventory name"
        ),
        values.text,
    )
    power: Bmc | None = from_variable(
        Variable("fabric_power", "rollout", "raw", "The host's BMC and its login, for a [power cycle](power.md)"),
        _read_power,
    )


def read_overrides(given: Given) -> HostOverrides:
    return Variables(given).record(HostOverrides)
