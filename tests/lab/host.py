"""The programs that the lab needs on the Debian machine that runs it."""

import shutil
from pathlib import Path

from .commands import LabError, require_root, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
PACKAGE_OF = {
    "mke2fs": "e2fsprogs",
    "mmdebstrap": "mmdebstrap",
    "sfdisk": "fdisk",
    "ssh": "openssh-client",
    "xz": "xz-utils",
}
BACKPORTS = "bookworm-backports"
BACKPORTS_SOURCE = Path("/etc/apt/sources.list.d/rdma-fabric-lab.list")


def install_tools():
    """Installs what is missing, and touches nothing if all is there."""
    packages = [package for program, package in PACKAGE_OF.items() if not shutil.which(program)]
    needs_qemu = not _has_qemu_with_igb()
    if not packages and not needs_qemu:
        return
    require_root("Installing QEMU and the image tools")
    if not shutil.which("apt-get"):
        raise LabError("The lab runs on Debian 12 or later, and this machine has no apt-get")
    print("Installing QEMU and the image tools", flush=True)
    run("apt-get", "update")
    _install("debian-archive-keyring", *packages)
    if needs_qemu:
        _install_qemu()


def debian_mirror():
    """The main archive that this machine's apt already uses."""
    if not _archives("Label: Debian"):
        run("apt-get", "update")
    for address, _suite in _archives("Label: Debian"):
        return address
    raise LabError("apt has no source for Debian's main archive; add one to /etc/apt/sources.list.d")


def _has_qemu_with_igb():
    installed = shutil.which("qemu-system-x86_64") and shutil.which("qemu-img")
    return bool(installed) and 'name "igb"' in run("qemu-system-x86_64", "-device", "help")


def _install_qemu():
    """The igb device, which has SR-IOV, came with QEMU 8. Debian 12 itself has 7.2."""
    options = []
    if any(suite == "bookworm" for _address, suite in _archives("Label: Debian")):
        if not _archives(f"Codename: {BACKPORTS}"):
            BACKPORTS_SOURCE.write_text(f"deb [signed-by={KEYRING}] {debian_mirror()} {BACKPORTS} main\n")
            run("apt-get", "update")
        options = ["--target-release", BACKPORTS]
    _install(*options, "qemu-system-x86", "qemu-utils")
    if not _has_qemu_with_igb():
        raise LabError("The qemu-system-x86_64 on PATH has no igb device; the lab needs QEMU 8 or later")


def _archives(condition):
    """`(address, suite)` of each archive that apt has an index of."""
    listing = run("apt-get", "indextargets", "--format", "$(REPO_URI) $(CODENAME)", "Created-By: Packages", condition)
    return [line.split() for line in listing.splitlines()]


def _install(*arguments):
    run("apt-get", "install", "--yes", "--no-install-recommends", *arguments)
