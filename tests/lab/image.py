"""The guest's disk: Debian 12 with BIOS GRUB, assembled without a loop device or a virtual machine.

This file is the whole recipe, so its checksum names the image in the cache.
"""

import fcntl
import hashlib
import os
import re
import shutil
from pathlib import Path

from .commands import require_root, run
from .host import KEYRING, debian_mirror

PACKAGES = {
    # The cloud kernel has no igb, soft-RoCE or AMD IOMMU.
    "boot": "linux-image-amd64 initramfs-tools zstd grub-pc grub2-common",
    "system": "systemd-sysv udev dbus kmod procps sudo e2fsprogs openssh-server python3 python3-apt",
    "network": "iproute2 ethtool pciutils",
    "rdma": "rdma-core ibverbs-providers ibverbs-utils rdmacm-utils perftest mstflint",
    "support and signed repositories": "sosreport gnupg apt-utils",
}

HOSTNAME = "lab"
MANAGEMENT_MAC = "52:54:00:fa:b0:00"
ROOT_UUID = "fab00000-0000-4000-8000-000000000001"
# Page-table isolation makes an emulated CPU several times slower.
KERNEL_ARGUMENTS = "console=ttyS0 mitigations=off"

SECTOR = 512
MIB = 1024 * 1024
DISK_MIB = 4096
BOOT_CODE_BYTES = 440  # of the first sector; the partition table follows

# In place before the packages are installed, which keeps the initramfs small and the manuals out.
EARLY_FILES = {
    "etc/dpkg/dpkg.cfg.d/lab": "path-exclude=/usr/share/doc/*\npath-exclude=/usr/share/man/*\n",
    "etc/initramfs-tools/conf.d/lab": "MODULES=list\nRESUME=none\n",
    "etc/initramfs-tools/modules": "virtio_pci\nvirtio_blk\ncrc32c\next4\n",
}
# Ansible's modules arrive as source at every task, and an emulated CPU takes three seconds to compile one.
KEEP_BYTECODE = """
import _imp, contextlib, marshal, zipimport

def kept(path, source, compile_source=zipimport._compile_source):
    name = "/var/cache/lab-" + _imp.source_hash(0, source).hex()
    with contextlib.suppress(OSError, EOFError), open(name, "rb") as file:
        return marshal.loads(file.read())
    code = compile_source(path, source)
    with contextlib.suppress(OSError), open(name, "wb") as file:
        file.write(marshal.dumps(code))
    return code

zipimport._compile_source = kept
"""
FILES = {
    "etc/python3.11/sitecustomize.py": KEEP_BYTECODE,
    "etc/hostname": f"{HOSTNAME}\n",
    "etc/hosts": f"127.0.0.1 localhost {HOSTNAME}\n",
    "etc/resolv.conf": "",
    "etc/apt/sources.list": "",  # the guest has no way out
    "etc/fstab": f"UUID={ROOT_UUID} / ext4 defaults 0 0\n",
    "etc/systemd/network/10-management.network": (
        f"[Match]\nMACAddress={MANAGEMENT_MAC}\n\n"
        "[Network]\nAddress=10.0.2.15/24\nLinkLocalAddressing=no\nIPv6AcceptRA=no\n"
    ),
    # Serves until the guest first runs update-grub.
    "boot/grub/grub.cfg": (
        f"linux /vmlinuz root=UUID={ROOT_UUID} ro {KERNEL_ARGUMENTS} quiet\ninitrd /initrd.img\nboot\n"
    ),
}
GRUB_DEFAULTS = {"GRUB_TIMEOUT": "0", "GRUB_TERMINAL": "console", "GRUB_CMDLINE_LINUX": f'"{KERNEL_ARGUMENTS}"'}
MASKED_UNITS = [
    "apt-daily-upgrade.timer",
    "apt-daily.timer",
    "e2scrub_reap.service",
    "systemd-networkd-wait-online.service",
]


def cached_image():
    """The folder with `disk.raw`, root's `key` and `known_hosts`, built first if the cache lacks it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "rdma-fabric-lab"
    image = cache / hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not image.is_dir():
            require_root("Building the guest's image")
            print(f"Building the guest's image in {image}", flush=True)
            unfinished = cache / "unfinished"
            _remove(unfinished)
            _build(unfinished)
            unfinished.rename(image)
    return image


def _build(folder):
    root = folder / "root"
    _install_debian(root, folder / "early")
    _configure(root)
    _exchange_keys(root, folder)
    _write_disk(root, folder / "disk.raw")
    _remove(root, folder / "early")


def _install_debian(root, early):
    _write(early, EARLY_FILES)
    packages = " ".join(PACKAGES.values()).split()
    run(
        "mmdebstrap",
        "--variant=apt",
        f"--include={','.join(packages)}",
        f"--essential-hook=sync-in {early.name} /",
        "bookworm",
        root,
        f"deb [signed-by={KEYRING}] {debian_mirror()} bookworm main",
        cwd=early.parent,
    )


def _configure(root):
    _write(root, FILES)
    defaults = root / "etc/default/grub"
    text = defaults.read_text()
    for name, value in GRUB_DEFAULTS.items():
        text = re.sub(rf"^#?{name}=.*", f"{name}={value}", text, flags=re.MULTILINE)
    defaults.write_text(text)
    run("chroot", root, "systemctl", "enable", "systemd-networkd.service")
    run("chroot", root, "systemctl", "mask", *MASKED_UNITS)


def _exchange_keys(root, folder):
    run("ssh-keygen", "-t", "ed25519", "-N", "", "-C", HOSTNAME, "-f", folder / "key")
    _write(root, {"root/.ssh/authorized_keys": (folder / "key.pub").read_text()})
    host_key = (root / "etc/ssh/ssh_host_ed25519_key.pub").read_text()
    _write(folder, {"known_hosts": f"{HOSTNAME} {host_key}"})


def _write_disk(root, disk):
    """One partition from the second MiB on, with GRUB's first two stages ahead of it."""
    grub = root / "boot/grub/i386-pc"
    shutil.copytree(root / "usr/lib/grub/i386-pc", grub)
    options = ["--format=i386-pc", "--prefix=(hd0,msdos1)/boot/grub", "--output=/boot/grub/i386-pc/core.img"]
    run("chroot", root, "grub-mkimage", *options, "biosdisk", "part_msdos", "ext2")
    with disk.open("wb") as file:
        file.write((grub / "boot.img").read_bytes()[:BOOT_CODE_BYTES].ljust(SECTOR, b"\0"))
        file.write((grub / "core.img").read_bytes())
        file.truncate(DISK_MIB * MIB)
    run("sfdisk", "--wipe=never", disk, stdin=f"label: dos\nstart={MIB // SECTOR}, type=linux, bootable\n")
    run("mke2fs", "-F", "-t", "ext4", "-U", ROOT_UUID, "-E", f"offset={MIB}", "-d", root, disk, f"{DISK_MIB - 1}M")


def _write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _remove(*folders):
    # An interrupted build can leave /proc and /sys mounted inside.
    run("rm", "-rf", "--one-file-system", *folders)
