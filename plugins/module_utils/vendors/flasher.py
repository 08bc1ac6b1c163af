"""One way to a card's flash. resources/firmware/flash.py calls its steps, and makes the checks between them."""

import abc
from typing import TYPE_CHECKING, List, NamedTuple, Optional

from ..base import locks
from ..base.live import LiveMachine
from ..base.machine import Output
from ..tools import devlink_flash

if TYPE_CHECKING:
    from ..model.journal_entries import Backup, FirmwareEntry
    from .targets import Target


class Workspace(NamedTuple):
    """The journal entry to be, which a flasher completes, and the files of one burn."""

    entry: "FirmwareEntry"
    folder: str
    image: str
    log: str
    kernel_image: str  # where the kernel can load a copy of the image
    backups: str


class Contents(NamedTuple):
    """What a card says of its flash."""

    board_id: Optional[str]
    version: Optional[str]
    bundle_id: Optional[str] = None


def no_backup(reason: str) -> "Backup":
    return {"backup": None, "backup_sha256": None, "backup_note": reason}


class Flasher(abc.ABC):
    """It is made before the worker detaches, and may import nothing later: Ansible removes the module's code."""

    def __init__(self, machine: LiveMachine, target: "Target", workspace: Workspace) -> None:
        self.machine, self.target, self.workspace = machine, target, workspace
        self.entry = workspace.entry

    @abc.abstractmethod
    def read(self) -> Contents:
        """Ask the card afresh what its flash holds."""

    @abc.abstractmethod
    def prepare(self) -> "Backup":
        """Check the image, and take a backup or say why there is none. The flash is not touched."""

    @abc.abstractmethod
    def write(self) -> None:
        """Burn, and raise FabricError if the tool complains."""

    @abc.abstractmethod
    def note_activation(self, said: str) -> None:
        """Keep in the entry what the tool's output says about activation."""

    def run(self, argv: List[str], answer: str = "") -> Output:
        return self.machine.execute_to_end(argv, self.workspace.log, self.target.locks, answer)

    def run_devlink(self, name: str) -> Output:
        """Flash an image that was offered to the kernel."""
        argv = devlink_flash.flash_command(self.target.address, name)
        with locks.devlink_flash() as turn:
            return self.machine.execute_to_end(argv, self.workspace.log, [*self.target.locks, turn])

    def offer_to_kernel(self) -> str:
        """Copy the image to where devlink's flash finds it, and return its name there."""
        self.machine.write_file(self.workspace.kernel_image, self.machine.read_whole(self.workspace.image), 0o600)
        return self.workspace.kernel_image.rpartition("/")[2]
