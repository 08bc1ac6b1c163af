"""Backups of the running image. A file is a backup only once it has been verified."""

import hashlib
import re
from typing import TYPE_CHECKING

from ...base.errors import FabricError, Refused, Unreadable
from ...base.live import LiveMachine
from ...tools import mstflint
from ..flasher import Workspace, no_backup

if TYPE_CHECKING:
    from ...model.journal_entries import Backup


def take(machine: LiveMachine, workspace: Workspace, program: str, address: str, card: mstflint.Query) -> "Backup":
    """Return the journal's fields for a backup of the running image, or for the reason why there is none."""
    if "secure-fw" in (card.security or []):
        return no_backup("Secure firmware cannot be read back.")
    if card.stored != workspace.entry["from"]:
        return no_backup(f"The flash held the pending {card.stored}, not the running image.")
    draft = f"{workspace.folder}/flash"
    try:
        mstflint.read_flash(machine, program, address, draft)
        return _keep(machine, workspace, program, draft)
    except FabricError as error:
        if isinstance(error, Unreadable) and error.kind == Unreadable.TIMED_OUT:  # no card to burn now
            raise
        return no_backup(f"The backup failed: {error}")
    finally:
        machine.remove_file(draft)


def _keep(machine: LiveMachine, workspace: Workspace, program: str, draft: str) -> "Backup":
    read = mstflint.query_image(machine, program, draft)
    psid, version = workspace.entry["psid"], workspace.entry["from"]
    if (read.psid, read.stored) != (psid, version):
        raise Refused(f"the flash read back as {read.stored} for {read.psid}.")
    if not mstflint.verify_image(machine, program, draft):
        raise Refused("the image is encrypted, and cannot be verified.")
    content = machine.read_whole(draft)
    digest = hashlib.sha256(content).hexdigest()
    name = re.sub(r"[^\w.-]", "_", f"{psid}-{version}-{digest[:16]}.bin")
    path = f"{workspace.backups}/{name}"
    machine.write_file(path, content, 0o600)
    return {"backup": path, "backup_sha256": digest, "backup_note": None}
