"""Which of the installed kernels the next boot will start."""

import re
from typing import List, Optional, Tuple

from ..machine import Machine

_GRUB_FOLDERS = ("/boot/grub2", "/boot/grub")


def installed(machine: Machine) -> List[str]:
    """Return the releases in /boot, oldest first."""
    images = (
        re.fullmatch(r"vmlinu[zx]-(\d+\.\d+.*?)(\.efi\.signed|\.old)?", name) for name in machine.entries("/boot")
    )
    return sorted({image.group(1) for image in images if image}, key=_order)


def _order(release: str) -> Tuple[Tuple[int, ...], str]:
    return tuple(map(int, re.findall(r"\d+", re.split(r"[a-z]", release)[0]))), release


def upcoming(machine: Machine, running: str) -> str:
    """Go by GRUB's default entry. Without one that names a kernel, every common loader takes the newest."""
    kernels = installed(machine)
    if len(kernels) < 2:
        return kernels[0] if kernels else running
    entry = _default_entry(machine)
    position = re.fullmatch(r"1>(\d+)", entry)
    if position:
        entry = _in_submenu(machine, int(position.group(1)))
    elif entry.isdigit() and machine.entries("/boot/loader/entries"):  # one entry per kernel, newest first
        return kernels[max(len(kernels) - 1 - int(entry), 0)]
    named = [kernel for kernel in kernels if kernel in entry]
    return max(named, key=len) if named else kernels[-1]


def _default_entry(machine: Machine) -> str:
    drop_ins = [
        f"/etc/default/grub.d/{name}" for name in machine.entries("/etc/default/grub.d") if name.endswith(".cfg")
    ]
    settings = "\n".join(machine.value(path) or "" for path in ("/etc/default/grub", *drop_ins))
    environment = _grub_file(machine, "grubenv")
    default = _last_value("GRUB_DEFAULT", settings)
    if default == "saved" or (not default and machine.entries("/boot/loader/entries")):
        default = _last_value("saved_entry", environment)
    return _last_value("next_entry", environment) or default or ""


def _last_value(name: str, text: str) -> Optional[str]:
    values = re.findall(rf"""^[ \t]*{name}=(?:"([^"]*)"|'([^']*)'|([^#\n]*))""", text, re.MULTILINE)
    return "".join(values[-1]).strip() if values else None


def _grub_file(machine: Machine, name: str) -> str:
    return next(filter(None, (machine.value(f"{folder}/{name}") for folder in _GRUB_FOLDERS)), "")


def _in_submenu(machine: Machine, position: int) -> str:
    """Return the image of an entry under "Advanced options", which follows the one entry at the top."""
    images = re.findall(r"^\s*linux\w*\s+(\S+)", _grub_file(machine, "grub.cfg"), re.MULTILINE)[1:]
    return str(images[position]) if position < len(images) else ""
