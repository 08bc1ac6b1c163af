"""The run-wide variables, which must be the same on every host."""

# ruff: noqa: RUF009 (from_variable returns a field)

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..parsing import rollout_values, values
from ..parsing.values import Share
from .state_host import StateHost, read_state_host
from .variables import Given, Variable, Variables, from_variable

if TYPE_CHECKING:
    from .report import FailOn

FORMATS = ("json", "html", "csv", "xml", "prom", "md")


@dataclass(frozen=True)
class Settings:
    hosts: tuple[str, ...] = from_variable(
        Variable(
            "fabric_hosts",
            "playbook",
            "list",
            "A host pattern that picks the hosts of the run. `--limit` narrows it further",
            "all",
        ),
        values.several(values.text),
    )
    # None lets a merge keep the setting of its reports.
    fail_on: FailOn | None = from_variable(
        Variable(
            "fabric_fail_on",
            "report",
            "str",
            "The lowest severity that fails a host: `error`, `warning` or `never`. An unknown or unreachable host "
            "counts as an error",
            unset="`error`",
        ),
        values.one_of(("error", "warning", "never")),
    )
    max_unreachable: Share = from_variable(
        Variable(
            "fabric_max_unreachable",
            "report",
            "str",
            "How many hosts (a count or a percentage) may be unreachable without failing the run. They are still "
            "reported",
            0,
        ),
        values.share,
    )
    knowledge: tuple[Path, ...] = from_variable(
        Variable(
            "fabric_knowledge",
            "verdict",
            "list",
            "Files or folders with a [newer matrix, bulletins or other knowledge](knowledge.md)",
            [],
            layered=True,
        ),
        values.path,
    )
    advisory: tuple[str, ...] = from_variable(
        Variable(
            "fabric_advisory",
            "report",
            "list",
            "CVE IDs. The report says [which hosts and cards they affect](advisories.md)",
            [],
        ),
        values.words(values.advisory_id),
    )
    imports: tuple[object, ...] = from_variable(
        Variable(
            "fabric_import",
            "playbook",
            "list",
            "The vendor's files, or folders of them, that [`knowledge.yml`](knowledge.md) reads",
            [],
            layered=True,
        ),
        lambda entry: entry,  # only that playbook looks into them
    )
    report_dir: Path = from_variable(
        Variable("fabric_report_dir", "report", "path", "The folder for the [reports](reports.md)", "fabric-report"),
        values.path,
    )
    report_formats: tuple[str, ...] = from_variable(
        Variable("fabric_report_formats", "report", "list", "The report files to write", list(FORMATS)),
        values.words(values.one_of(FORMATS)),
    )
    keep_runs: int = from_variable(
        Variable(
            "fabric_keep_runs",
            "report",
            "str",
            "How many of the runs that changed hosts [keep their reports](reports.md#the-history). 0 keeps all",
            50,
        ),
        values.count,
    )
    previous_report: Path | None = from_variable(
        Variable(
            "fabric_previous_report",
            "report",
            "path",
            "The [report](reports.md) that this run is compared with",
            unset="the last one in `fabric_report_dir`",
        ),
        values.path,
    )
    reports: tuple[Path, ...] = from_variable(
        Variable(
            "fabric_reports", "playbook", "list", "The [reports](reports.md) that `report.yml` merges", [], layered=True
        ),
        values.path,
    )
    baseline_file: Path = from_variable(
        Variable(
            "fabric_baseline_file",
            "playbook",
            "path",
            "The file that [`baseline.yml`](baseline.md) writes",
            "fabric-baseline.yml",
        ),
        values.path,
    )
    snapshot_dir: Path = from_variable(
        Variable(
            "fabric_snapshot_dir",
            "playbook",
            "path",
            "The folder that [`snapshot.yml`](snapshots.md) writes to",
            "snapshots",
        ),
        values.path,
    )
    state_dir: Path = from_variable(
        Variable(
            "fabric_state_dir",
            "observation",
            "path",
            "The controller's folder for the journals and backups of stateless nodes",
            "fabric-state",
        ),
        values.path,
    )
    cache_dir: Path = from_variable(
        Variable(
            "fabric_cache_dir",
            "staging",
            "path",
            "The controller's folder for downloaded and unpacked [images](firmware-images.md)",
            unset="`rdma-fabric` in `$XDG_CACHE_HOME` or `~/.cache`",
        )
    )
    keep_on: StateHost | None = from_variable(
        Variable(
            "fabric_keep_on",
            "observation",
            "raw",
            "A host that [stores the reports and the state](pipelines.md#keeping-files-on-a-host), if the controller "
            "loses its files after each job",
        ),
        read_state_host,
    )
    plan: Path | None = from_variable(
        Variable(
            "fabric_plan",
            "staging",
            "path",
            "A `report.json` that you have reviewed. A host is refused if it needs a step that this report lacks",
        ),
        values.path,
    )
    serial: tuple[Share, ...] = from_variable(
        Variable(
            "fabric_serial",
            "rollout",
            "list",
            "The sizes of the [waves](rollouts.md#waves), as counts or percentages",
            [1, "10%", "25%"],
        ),
        rollout_values.wave_sizes,
    )
    window: Share | None = from_variable(
        Variable(
            "fabric_window",
            "rollout",
            "str",
            "How many hosts (a count or a percentage) are in progress at once after the canaries, [in place of "
            "waves](rollouts.md#a-sliding-window)",
        ),
        rollout_values.window,
    )
    stage_unproven: bool = from_variable(
        Variable(
            "fabric_stage_unproven",
            "rollout",
            "bool",
            "Burn an image on further hosts before any card of the fleet runs it",
            False,
        ),
        values.boolean,
    )
    max_failures: Share = from_variable(
        Variable(
            "fabric_max_failures",
            "rollout",
            "str",
            "How many hosts (a count or a percentage) may fail. If more fail, the rollout starts no further host",
            0,
        ),
        values.share,
    )
    group_limits: dict[str, int] = from_variable(
        Variable(
            "fabric_group_limits",
            "rollout",
            "dict",
            "For each pattern of inventory groups, how many hosts of one group may be out of service at once",
            {},
        ),
        rollout_values.group_limits,
    )
    exclusive_groups: tuple[str, ...] = from_variable(
        Variable(
            "fabric_exclusive_groups",
            "rollout",
            "list",
            "Inventory groups that take turns: only one group at a time may have hosts out of service",
            [],
            layered=True,
        ),
        values.text,
    )
    max_out_of_service: Share | None = from_variable(
        Variable(
            "fabric_max_out_of_service",
            "rollout",
            "str",
            "How many hosts (a count or a percentage) may be out of service at once",
        ),
        values.share,
    )
    deadline: float | None = from_variable(
        Variable(
            "fabric_deadline",
            "staging",
            "str",
            'The rollout starts no host after this time: `"06:00"`, `"2027-01-15 06:00"` or `4h`',
        )
    )
    take_over: bool = from_variable(
        Variable(
            "fabric_take_over",
            "staging",
            "bool",
            "Take over the hosts that another run has claimed. Set it only if [that run is "
            "dead](recovery.md#another-run-has-the-host)",
            False,
        ),
        values.boolean,
    )


def read_settings(given: Given, start: float) -> Settings:
    variables = Variables(given)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "rdma-fabric")
    return variables.record(
        Settings,
        cache_dir=variables.single("fabric_cache_dir", values.path, cache),
        deadline=variables.single("fabric_deadline", partial(rollout_values.deadline, start=start), None),
    )
