"""The run directory: small files through which Ansible's workers, lookups and callbacks share one run.

Nothing fleet-sized is ever registered, since Ansible would copy it to every host. Records are pickled, and so keep
their types. That is safe here: the directory is its user's alone, and does not outlive the run.
"""

from __future__ import annotations

import fcntl
import os
import pickle
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar
from urllib.parse import quote, unquote

from ...module_utils.base.errors import FabricError
from ...module_utils.base.files import replace_file

if TYPE_CHECKING:
    from ...module_utils.model.outage_records import CounterSample
    from ...module_utils.model.results import NodeInfo
    from ...module_utils.power.identity import Identity
    from ..engine.fleet import FleetProgress
    from ..model.report import Draft, Step, TrafficEntry
    from ..model.step_results import HostStatus
    from ..reports.summary import Line
    from .progress import Drain, DrainEnd, HostProgress, Wave
    from .records import HostRecord, Observation, PolicyRecord, RunInfo, SharedResult, Trial, Work

Record = TypeVar("Record")
_ENDING = ".pickle"
TASK_LEFT_OUT = "A task of rdma.fabric was left out. Run it whole, without --start-at-task, --skip-tags or --step."


@contextmanager
def _using(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FabricError(f"Cannot use the run directory {path.parent}: {error.strerror}.") from None


class Cell(Generic[Record]):
    """One record. A reader never sees half of a write."""

    def __init__(self, folder: Path, name: str) -> None:
        self._path = folder / f"{quote(name, safe='')}{_ENDING}"

    def get(self) -> Record | None:
        with _using(self._path):
            try:
                record: Record = pickle.loads(self._path.read_bytes())  # noqa: S301
            except FileNotFoundError:
                return None
        return record

    def read(self) -> Record:
        """Return a record that an earlier step must have written."""
        record = self.get()
        if record is None:
            raise FabricError(f"{TASK_LEFT_OUT} ({self._path} is missing.)")
        return record

    def write(self, record: Record) -> None:
        replace_file(str(self._path), pickle.dumps(record), durable=False)

    def update(self, change: Callable[[Record], Record], default: Record | None = None) -> Record:
        """Replace a record that several workers change, one worker at a time."""
        with _using(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                record = change(self.read() if default is None else self.get() or default)
                self.write(record)
        return record


class Table(Generic[Record]):
    """Records of one type by name, which is a host's unless a comment says otherwise."""

    def __init__(self, folder: Path, kind: str) -> None:
        self._folder = folder / kind

    def _cell(self, name: str) -> Cell[Record]:
        return Cell(self._folder, name)

    def get(self, name: str) -> Record | None:
        return self._cell(name).get()

    def __getitem__(self, name: str) -> Record:
        return self._cell(name).read()

    def __setitem__(self, name: str, record: Record) -> None:
        self._cell(name).write(record)

    def update(self, name: str, change: Callable[[Record], Record], default: Record | None = None) -> Record:
        return self._cell(name).update(change, default)

    def names(self) -> list[str]:
        files = os.listdir(self._folder) if self._folder.is_dir() else []
        return sorted(unquote(file.removesuffix(_ENDING)) for file in files if file.endswith(_ENDING))

    def is_empty(self) -> bool:
        return not self._folder.is_dir()

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


class RunStore:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.has_callback: Cell[bool] = Cell(root, "callback")
        self.enrolled: Table[bool] = Table(root, "enrolled")  # for the run, or the batch, that is about to begin
        self.shared: Table[SharedResult] = Table(root, "shared")  # by the digest of a task
        self.folder = run = root / "run"

        self.info: Cell[RunInfo] = Cell(run, "info")
        self.batch: Cell[list[str]] = Cell(run, "batch")
        self.hosts: Table[HostRecord] = Table(run, "hosts")
        self.policies: Table[PolicyRecord] = Table(run, "policies")  # by the digest of their variables
        self.reviewed: Cell[dict[str, list[Step]]] = Cell(run, "reviewed")

        self.observations: Table[Observation] = Table(run, "observations")
        self.inquiries: Table[list[str]] = Table(run, "inquiries")  # by number: the hosts of one scheduler
        self.scheduler_states: Cell[dict[str, NodeInfo]] = Cell(run, "scheduler states")
        self.traffic: Table[list[TrafficEntry]] = Table(run, "traffic")
        self.before_traffic: Table[CounterSample] = Table(run, "counters before traffic")
        self.previews: Table[list[Step]] = Table(run, "previews")
        self.trials: Table[Trial] = Table(run, "trials")
        self.blocked: Table[list[str]] = Table(run, "blocked")

        self.waves: Cell[list[list[str]]] = Cell(run, "waves")
        self.work: Table[Work] = Table(run, "work")
        self.fleet: Cell[FleetProgress] = Cell(run, "fleet")
        self.wave: Cell[Wave] = Cell(run, "wave")
        self.progress: Table[HostProgress] = Table(run, "progress")
        self.ended: Table[bool] = Table(run, "ended")
        self.drains: Cell[dict[str, Drain]] = Cell(run, "drains")  # those that have no end yet
        self.drain_ends: Table[DrainEnd] = Table(run, "drain ends")
        self.looks_due: Cell[dict[str, float]] = Cell(run, "looks due")  # by Drain.scheduler
        self.latest_nodes: Cell[dict[str, NodeInfo]] = Cell(run, "latest nodes")
        self.reservations: Cell[dict[str, str]] = Cell(run, "reservations")  # the host whose traffic test has each
        self.identities: Table[Identity] = Table(run, "identities")
        self.bmc_systems: Table[str] = Table(run, "bmc systems")  # as proven right before the shutdown
        self.lost_in_task: Table[str] = Table(run, "lost in task")
        self.stop_reason: Cell[str] = Cell(run, "stop reason")

        self.is_judged: Cell[bool] = Cell(run, "is judged")
        self.report: Cell[Draft] = Cell(run, "report")
        self.report_is_due: Cell[bool] = Cell(run, "report is due")
        self.summary: Cell[list[Line]] = Cell(run, "summary")
        self.statuses: Table[HostStatus] = Table(run, "statuses")
        self.failures: Table[str] = Table(run, "failures")
        self.merge_failure: Cell[str] = Cell(run, "merge failure")
        self.has_failed_a_host: Cell[bool] = Cell(run, "has failed a host")

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def switch_to(self, task: str) -> None:
        """In a play with `serial`, several roles take turns. Each goes on with its own report and failure budget."""
        last, paused = self.info.get(), self._root / "paused"
        if last and last.in_role and last.task != task:
            os.renames(self.folder, paused / last.task)
            if (paused / task).is_dir():
                os.renames(paused / task, self.folder)
