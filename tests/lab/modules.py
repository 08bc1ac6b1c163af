"""Builds the kernel modules that the guest lacks: the lab's own, and netdevsim, which Debian does not compile."""

import hashlib
import shutil
import tempfile
from pathlib import Path

from .commands import run
from .image import cached_image

SOURCES = sorted(Path(__file__).parent.glob("*.c"))


def cached_module(name, kernel, version):
    """A module for a kernel's release and Debian version. All are built at once, if the image's folder lacks them."""
    recipe = hashlib.sha256(b"".join(file.read_bytes() for file in (Path(__file__), *SOURCES))).hexdigest()[:12]
    modules = cached_image() / f"modules-{kernel}-{recipe}"
    if not modules.is_dir():
        with tempfile.TemporaryDirectory(dir=modules.parent) as folder:
            _build(Path(folder), kernel, version).rename(modules)
    return modules / f"{name}.ko"


def _build(folder, kernel, version):
    """The packages are only unpacked, not installed."""
    series = ".".join(kernel.split(".")[:2])
    source, headers = f"linux-source-{series}", f"linux-headers-{kernel}"
    packages = (source, headers, f"{headers.removesuffix('-amd64')}-common", f"linux-kbuild-{series}")
    run("apt-get", "download", *(f"{package}={version}" for package in packages), cwd=folder)
    for package in folder.glob("*.deb"):
        run("dpkg", "--extract", package, folder)
    makefile = folder / "usr/src" / headers / "Makefile"
    makefile.write_text(makefile.read_text().replace("/usr/src/", f"{folder}/usr/src/"))
    work, built = folder / "work", folder / "built"
    work.mkdir()
    built.mkdir()
    archive = folder / "usr/src" / f"{source}.tar.xz"
    run("tar", "-xf", archive, "--strip-components=3", f"{source}/drivers/net/netdevsim", cwd=work)
    for file in SOURCES:
        shutil.copy(file, work)
    (work / "Kbuild").write_text(f"obj-m := netdevsim/ {' '.join(f'{file.stem}.o' for file in SOURCES)}\n")
    run("make", "-j2", "-C", makefile.parent, f"M={work}", "CONFIG_NETDEVSIM=m", "modules")
    for module in work.rglob("*.ko"):
        run("strip", "--strip-debug", "-o", built / module.name, module)
    return built
