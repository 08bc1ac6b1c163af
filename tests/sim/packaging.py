"""Give a host this machine's real apt or dnf, and kmod, to work on the host's own files.

Such a host's driver is whatever its files say, and `Host.driver` is only the loaded one.
"""

import os
import re
import struct
import subprocess
from pathlib import Path

from .model import Driver

_PROGRAMS = {
    "apt": "apt-cache apt-config apt-get apt-key dpkg dpkg-deb dpkg-query dpkg-split dpkg-trigger gpgv".split(),  # noqa: SIM905
    "dnf": ["cpio", "gpg", "gpg-agent", "gpgconf", "rpm", "rpm2cpio", "rpmkeys"],
}
_DATA = {"apt": ("lib/apt", "lib/dpkg", "share/dpkg"), "dnf": ("lib/rpm",)}
_FOLDERS = {
    "apt": ("etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/dpkg/updates", "var/lib/dpkg/info", "var/log/apt"),
    "dnf": ("etc/yum.repos.d", "var/lib/rpm"),
}
_RUNNING = '"$(cat /proc/sys/kernel/osrelease)"'
# An initramfs is the description of the mlx5_core that it holds.
_SCRIPTS = {
    "apt": {
        "/usr/sbin/update-initramfs": 'modinfo -k "$3" mlx5_core > "/boot/initrd.img-$3"',
        "/usr/sbin/ldconfig": "true",
        "/usr/sbin/start-stop-daemon": "true",
    },
    "dnf": {
        "/usr/bin/dracut": 'modinfo -k "$3" mlx5_core > "$2"',
        "/usr/bin/dnf": 'exec /.sim/usr/bin/python3 /.sim/usr/bin/dnf-3 "$@"',
    },
}
_INBOX = ("mlx5_core", "mlx5_ib", "nvme-rdma", "rpcrdma")
PEER_MEMORY_BUILT_FOR = "/var/lib/nvidia-peermem-built-for"  # the version of mlx5_core at the time


def module_file(name, kernel, symbols=None, **fields):
    """Return an ELF file that kmod reads as a module. `symbols` maps what it imports to checksums."""
    fields = {"name": name.replace("-", "_"), "license": "GPL", "vermagic": f"{kernel} SMP modversions", **fields}
    sections = {
        ".modinfo": "".join(f"{key}={value}\0" for key, value in fields.items()).encode(),
        "__versions": b"".join(struct.pack("<Q56s", crc, symbol.encode()) for symbol, crc in (symbols or {}).items()),
        ".shstrtab": b"\0.modinfo\0__versions\0.shstrtab\0",
    }
    body, headers = b"", bytes(64)
    for title, content in sections.items():
        place = sections[".shstrtab"].index(title.encode())
        headers += struct.pack("<IIQQQQIIQQ", place, 1, 0, 0, 64 + len(body), len(content), 0, 0, 1, 0)
        body += content
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 1, 62, 1, 0, 0, 64 + len(body), 0, 64, 0, 0, 64, 4, 3)
    return header + body + headers


def files(host):
    """Return the host's further files, as text or (content, mode)."""
    manager = host.package_manager
    scripts = {
        **_SCRIPTS[manager],
        "/usr/sbin/modinfo": f'exec /usr/lib/kmod/modinfo -k {_RUNNING} "$@"',  # uname tells this machine's kernel
    }
    found = {path: (f"#!/bin/sh\n{script}\n", 0o755) for path, script in scripts.items()}
    found["/etc/depmod.d/order.conf"] = "search updates extra built-in\n"
    if manager == "apt":
        settings = 'APT::Sandbox::User "root";\nDPkg::Use-Pty "false";\nAcquire::Languages "none";\n'
        found |= {"/etc/debian_version": "12\n", "/var/lib/dpkg/status": "", "/etc/apt/apt.conf": settings}
    else:
        found |= {"/etc/dnf/dnf.conf": "[main]\nplugins=0\n", "/etc/dnf/vars/releasever": "9\n"}
        found["/etc/rpm/macros"] = "%_dbpath /var/lib/rpm\n"
    return found


def link_tools(root, host):
    manager = host.package_manager
    links = {f"usr/bin/{name}": os.path.realpath(f"/usr/bin/{name}") for name in _PROGRAMS[manager]}
    links |= {f"usr/{folder}": f"/usr/{folder}" for folder in _DATA[manager]}
    links |= dict.fromkeys(("usr/sbin/depmod", "usr/sbin/modprobe", "usr/lib/kmod/modinfo"), "/usr/bin/kmod")
    for name, target in links.items():
        if not os.path.exists(target):
            raise RuntimeError(f"A host with {manager} needs {target}. Install what .ci/packages.txt lists.")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).symlink_to(f"/.sim{target}")
    for folder in _FOLDERS[manager]:
        (root / folder).mkdir(parents=True, exist_ok=True)


def _initramfs(root, host, kernel):
    name = f"initrd.img-{kernel}" if host.package_manager == "apt" else f"initramfs-{kernel}.img"
    return Path(root, "boot", name)


def add_kernel(root, host, kernel):
    """Install a kernel with its inbox modules and headers, as the distribution's update would."""
    folder = Path(root, "usr/lib/modules", kernel)
    for name in ("kernel", "build"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for name in _INBOX:
        (folder / "kernel" / f"{name}.ko").write_bytes(module_file(name, kernel, intree="Y"))
    depmod = ["depmod", "--basedir", f"{root}/usr", "--config", os.devnull, kernel]
    subprocess.run(depmod, executable="/usr/bin/kmod", check=True, capture_output=True)
    Path(root, "boot", f"vmlinuz-{kernel}").touch()
    _initramfs(root, host, kernel).write_text("intree: Y\n")


def driver_at_boot(root, host):
    """The initramfs comes first, so its driver is the one that runs."""
    version = re.search(r"^version:\s+(\S+)", _initramfs(root, host, host.kernel).read_text(), re.MULTILINE)
    return Driver("doca", version[1]) if version else Driver()  # the vendor's stacks share their modules


def loads_peer_memory(root, host):
    """A boot loads nvidia_peermem if it is named, is on disk, and was built against the RDMA driver that runs."""
    lines = [line for file in Path(root, "etc/modules-load.d").glob("*.conf") for line in file.read_text().splitlines()]
    built_for = Path(f"{root}{PEER_MEMORY_BUILT_FOR}")
    return (
        "nvidia_peermem" in (line.strip().replace("-", "_") for line in lines)
        and any(Path(root, "usr/lib/modules", host.kernel).rglob("nvidia-peermem.ko"))
        and built_for.exists()
        and built_for.read_text().strip() == (host.driver.version or "")
    )
