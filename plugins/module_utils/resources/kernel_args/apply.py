"""The work of the kernel_args module."""

import contextlib
import fcntl
import hashlib
import os
import signal
from typing import TYPE_CHECKING, Iterator, Mapping, NamedTuple, Optional

from ...base import journal
from ...base.errors import Refused, Unreadable
from ...base.live import LiveMachine
from ...facts import pci, system
from ...facts.collector import Collector
from ...model.cmdline import Arguments
from . import detection, loaders, writing
from . import facts as boot
from .compare import ACTION, KernelArgsState

if TYPE_CHECKING:
    from ...model.facts import System
    from ...model.journal_entries import BootState, KernelArgsEntry
    from ...model.results import Diff, KernelArgsResult
    from ...model.topic_facts import BootConfig


class Edit(NamedTuple):
    """The text of each file, or None to remove it. `old` and `new` are for the journal."""

    files: Mapping[str, Optional[str]]
    wanted: Arguments
    old: str
    new: str
    restores: "Optional[KernelArgsEntry]" = None


def run(
    machine: LiveMachine, mode: Optional[str], wanted: Arguments, stateless: Optional[bool], check: bool
) -> "KernelArgsResult":
    with looking(machine, stateless, check, needs_mode=bool(mode)) as host:
        facts = boot.read(machine)
        state = KernelArgsState(mode, wanted, host, facts)
        result = unchanged(facts, reboot_required=not state.in_effect)
        if state.in_effect and not state.is_lost_at_reboot():
            return result
        is_stored = state.is_stored(journal.read(machine))
        blocker = state.mode_blocker() or state.blocker(is_stored)
        if blocker:
            raise Refused(blocker)
        result["msg"] = "The arguments are stored, and " + ("in effect." if state.in_effect else "pending a reboot.")
        if not is_stored:
            loader = detection.find(machine)
            edit = Edit(loader.edits(state.to_write()), state.to_write(), state.actual(), state.goal())
            store(machine, loader, edit, facts, result, check)
        return result


@contextlib.contextmanager
def looking(
    machine: LiveMachine, stateless: Optional[bool], check: bool, needs_mode: bool = False
) -> Iterator["System"]:
    """Give the fact `system`, and keep other runs out of the boot files until the block ends."""
    if not check and not machine.probe("root"):
        raise Refused("Changing kernel arguments needs root: use become.")
    with _undisturbed():
        collector = Collector(machine)
        host = system.gather(collector, pci.scan(collector))
        host["stateless"] = host["stateless"] if stateless is None else stateless
        if host["cmdline"] is None or (needs_mode and host["iommu"]["mode"] is None):
            raise Unreadable(Unreadable.FAILED, "/proc/cmdline or /sys/kernel/iommu_groups cannot be read.")
        yield host


def unchanged(facts: "BootConfig", reboot_required: bool) -> "KernelArgsResult":
    return {
        "changed": False,
        "msg": "The arguments are in effect.",
        "loader": facts["loader"],
        "reboot_required": reboot_required,
        "files": [],
        "backup": None,
        "journal": [],
    }


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    """Keep other runs out, and see a change through, or its undoing, when the connection drops."""
    hang_up = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    descriptor = os.open("/etc", os.O_RDONLY)  # a lock on a folder leaves no file behind, in check mode either
    try:
        with contextlib.suppress(OSError):  # NFS has none
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
        signal.signal(signal.SIGHUP, hang_up)


def store(
    machine: LiveMachine,
    loader: loaders.Loader,
    edit: Edit,
    facts: "BootConfig",
    result: "KernelArgsResult",
    check: bool,
) -> None:
    files = {path: new for path, new in edit.files.items() if new != loaders.read_exactly(machine, path)}
    # A generated file that is put back is shown by the files that it was made of.
    shown = (path for path in files if path != loader.generated)
    diffs = [_diff(path, loaders.read_exactly(machine, path) or "", files[path] or "") for path in shown]
    if loader.generator and loader.generated not in files:
        diffs.append({"prepared": f"run {' '.join(loader.generator)}"})
    result["changed"], result["files"], result["diff"] = True, list(files), diffs
    if check:
        return
    paths = [*files, *filter(None, [loader.generated])]
    before = _boot_state(facts, writing.contents(machine, paths))
    backup = writing.write(machine, loader, files, edit.wanted, edit.restores and edit.restores["before"]["entries"])
    entry: "KernelArgsEntry" = {
        "schema": journal.SCHEMA,
        "time": journal.now(machine),
        "boot_id": journal.boot_id(machine),
        "run": journal.run_id(),
        "action": ACTION,
        "device": None,
        "from": edit.old,
        "to": edit.new,
        "files": list(files),
        "backup": backup,
        "before": before,
    }
    if edit.restores:
        entry["restores"] = edit.restores["backup"]
    with contextlib.suppress(Unreadable):  # the change is made and read back, and must be journalled
        entry["after"] = _boot_state(boot.read(machine), writing.contents(machine, paths))
    journal.append([entry])
    result["backup"], result["journal"] = backup, [entry]


def _boot_state(facts: "BootConfig", contents: Mapping[str, Optional[bytes]]) -> "BootState":
    digests = {path: None if one is None else hashlib.sha256(one).hexdigest() for path, one in contents.items()}
    return {"entries": facts["entries"], "templates": facts["templates"], "files": digests}


def _diff(path: str, old: str, new: str) -> "Diff":
    before, after = (text.encode("utf-8", "replace").decode("utf-8") for text in (old, new))
    if path.endswith("/grub.cfg"):  # it can hold the hash of a boot password
        pairs = [pair for pair in zip(before.splitlines(True), after.splitlines(True)) if pair[0] != pair[1]]
        before, after = ("".join(side) for side in zip(*pairs))
    return {"before_header": path, "after_header": path, "before": before, "after": after}
