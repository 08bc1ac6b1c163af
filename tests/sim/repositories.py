"""Real, signed apt and dnf repositories, of small packages with the vendor's names and layout."""

import contextlib
import gzip
import hashlib
import io
import struct
import subprocess
import tarfile
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from .packaging import module_file

KERNEL = "6.8.0-51-generic"
FLASHED = "/var/log/flashed-by-updater"
PROFILES = {"doca": "doca-ofed", "mlnx_ofed": "mlnx-ofed-basic", "mlnx_en": "mlnx-en-eth-only"}
_FLAVOURS = {"doca": "OFED-internal", "mlnx_ofed": "MLNX_OFED_LINUX", "mlnx_en": "mlnx-en"}
_CORE_PACKAGES = {"apt": "mlnx-ofed-kernel-dkms", "dnf": "kmod-mlnx-ofa_kernel"}
_NVME_PACKAGES = {"apt": "mlnx-nvme-dkms", "dnf": "kmod-mlnx-nvme"}
_REMOVAL = {"apt": "dpkg --purge --force-depends", "dnf": "rpm --erase --nodeps"}


@dataclass
class Package:
    """`version` is as rpm spells it, with one dash. `script` runs after the installation and after the removal."""

    name: str
    version: str = "1.0-1"
    files: dict = field(default_factory=dict)
    needs: list = field(default_factory=list)
    recommends: list = field(default_factory=list)
    conflicts: list = field(default_factory=list)
    script: str = ""
    maker: str = "rdma.fabric maintainers"


def module_version(release):
    return ".".join(release.split(".")[:4])


def checksum(release):
    """The checksum of a release's RDMA symbols, which differs from every other release's."""
    return int(hashlib.sha256(release.encode()).hexdigest()[:8], 16)


def kernel_package(name, version, modules, kernel=KERNEL):
    files = {f"/usr/lib/modules/{kernel}/{path}.ko": content for path, content in modules.items()}
    return Package(name, version, files, script=f"depmod {kernel} 2>/dev/null")


def vendor_packages(manager, stack, release, kernel=KERNEL, core=None, **fields):
    """Return a release's packages by name. `core` is its mlx5_core, or else `fields` go into one."""
    line, build = release.split("-")
    version = f"{line}-OFED.{line}.{'.'.join(build.split('.')[:3])}"
    described = {"version": module_version(release), "alias": "pci:v000015B3d*sv*sd*bc*sc*i*", **fields}
    modules = {"updates/dkms/mlx5_core": core or module_file("mlx5_core", kernel, **described)}
    if not core:
        modules |= {
            "updates/dkms/mlx5_ib": module_file("mlx5_ib", kernel),
            "updates/dkms/rdma_ucm": module_file("rdma_ucm", kernel, {"rdma_connect": checksum(release)}),
            "extra/nvme-rdma": module_file("nvme-rdma", kernel, description="nvme-rdma dummy kernel module"),
        }
    nvme = {"updates/dkms/nvme-rdma": module_file("nvme-rdma", kernel)}
    removal = f"{_REMOVAL[manager]} {PROFILES[stack]} {_CORE_PACKAGES[manager]} ofed-scripts"
    answer = f'[ "$1" = -n ] && echo {release} || echo {_FLAVOURS[stack]}-{release}:'
    scripts = {
        "/usr/bin/ofed_info": f"#!/bin/sh\n{answer}\n".encode(),
        "/usr/sbin/ofed_uninstall.sh": f'#!/bin/sh\n[ "$1" = --force ] && exec {removal}\n'.encode(),
    }
    parts = [
        Package("ofed-scripts", version, scripts),
        kernel_package(_CORE_PACKAGES[manager], version, modules, kernel),
    ]
    others = [
        Package(PROFILES[stack], release, needs=parts, recommends=["mlnx-fw-updater"]),
        Package("mlnx-fw-updater", release, script=f"touch {FLASHED}"),
        kernel_package(_NVME_PACKAGES[manager], version, nvme, kernel),
    ]
    return {package.name: package for package in parts + others}


def doca_3_5_packages(manager):
    """Its modules and their package tell only the line. It is without ofed-scripts, as announced for DOCA 3.6."""
    packages = vendor_packages(manager, "doca", "26.07-0.7.7", version="2607.0.100")
    del packages["ofed-scripts"]
    core = packages[_CORE_PACKAGES[manager]]
    core.version = packages[_NVME_PACKAGES[manager]].version = "2607.0.100-1"
    core.files["/etc/infiniband/openib.conf"] = b"ONBOOT=yes\n"
    packages["doca-ofed"].version, packages["doca-ofed"].needs = "3.5.0-082000", [core]
    return packages


def _run(*argv, **options):
    done = subprocess.run(argv, capture_output=True, check=False, **options)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


class Publisher:
    """Holds a signing key, and publishes repositories with it."""

    def __init__(self, home):
        self._home = home
        self._gpg("--passphrase", "", "--quick-generate-key", "Test repository", "rsa2048", "sign", "never")
        self.key = self._gpg("--armor", "--export").decode()

    def _gpg(self, *arguments):
        # The mark stops the clock. Else a key that took a second to make is from the future at the next call.
        return _run("gpg", "--homedir", self._home, "--batch", "--faked-system-time", "20240101T000000!", *arguments)

    def publish(self, manager, folder, packages):
        """Write a repository, and return its folder."""
        folder.mkdir(parents=True)
        (self._for_apt if manager == "apt" else self._for_dnf)(folder, list(packages))
        return folder

    def _for_apt(self, folder, packages):
        stanzas = []
        for package in packages:
            content, name = deb(package), f"{package.name}_{package.version}_all.deb"
            (folder / name).write_bytes(content)
            stanzas.append(f"{_control(package)}Filename: ./{name}\nSize: {len(content)}\nSHA256: {sha256(content)}\n")
        index = "\n".join(stanzas).encode()
        (folder / "Packages").write_bytes(index)
        date = "Mon, 01 Jan 2024 00:00:00 UTC"
        (folder / "Release").write_text(f"Date: {date}\nSHA256:\n {sha256(index)} {len(index)} Packages\n")
        self._gpg("--clearsign", "--output", folder / "InRelease", folder / "Release")

    def _for_dnf(self, folder, packages):
        with tempfile.TemporaryDirectory() as top:
            spec = ["Name: all\nVersion: 1\nRelease: 1\nSummary: -\nLicense: GPL\nBuildArch: noarch\n%description\n-"]
            spec += [_subpackage(package, Path(top, "root")) for package in packages]
            Path(top, "all.spec").write_text("\n".join(spec))
            macros = {"_topdir": top, "_dbpath": f"{top}/db", "_rpmdir": folder, "_binary_payload": "w1.gzdio"}
            macros |= {"_gpg_name": "Test repository", "_gpg_path": self._home, "__gpg": "/usr/bin/gpg"}
            macros |= {"_binaries_in_noarch_packages_terminate_build": 0, "_build_id_links": "none"}
            options = [f"--define={name} {value}" for name, value in macros.items()]
            _run("rpmbuild", *options, "-bb", "--noclean", "--buildroot", f"{top}/root", f"{top}/all.spec")
            _run("rpmsign", *options, "--addsign", *folder.glob("noarch/*.rpm"))
        _run("createrepo_c", "--no-database", "--workers=1", folder)


@contextlib.contextmanager
def publisher():
    with tempfile.TemporaryDirectory() as home:  # short enough for the agent's socket
        try:
            yield Publisher(home)
        finally:
            _run("gpgconf", "--homedir", home, "--kill", "gpg-agent")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def _control(package):
    fields = {
        "Package": package.name,
        "Version": package.version,
        "Architecture": "all",
        "Maintainer": package.maker,
        "Depends": ", ".join(f"{needed.name} (= {needed.version})" for needed in package.needs),
        "Recommends": ", ".join(package.recommends),
        "Conflicts": ", ".join(package.conflicts),
        "Description": "A package for tests",
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items() if value)


def tarball(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for folder in sorted({str(parent) for path in files for parent in Path(path).parents} - {"/"}):
            entry = tarfile.TarInfo(f".{folder}")
            entry.type, entry.mode = tarfile.DIRTYPE, 0o755
            tar.addfile(entry)
        for path, content in files.items():
            entry = tarfile.TarInfo(f".{path}")
            entry.size, entry.mode, entry.mtime = len(content), 0o755 if content[:2] == b"#!" else 0o644, time.time()
            tar.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), 1)


def deb(package):
    control = {"/control": _control(package).encode()}
    if package.script:
        control["/postinst"] = f"#!/bin/sh\n{package.script}\n".encode()
        control["/postrm"] = f"#!/bin/sh\n{package.script}\ntrue\n".encode()
    members = {"debian-binary": b"2.0\n", "control.tar.gz": tarball(control), "data.tar.gz": tarball(package.files)}
    content = b"!<arch>\n"
    for name, member in members.items():
        content += (
            f"{name:16}{0:<12}{0:<6}{0:<6}{100644:<8}{len(member):<10}`\n".encode() + member + b"\n" * (len(member) % 2)
        )
    return content


def _subpackage(package, root):
    for path, content in package.files.items():
        file = Path(f"{root}{path}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        file.chmod(0o755 if content[:2] == b"#!" else 0o644)
    version, release = package.version.split("-")
    lines = [
        f"%package -n {package.name}",
        f"Version: {version}",
        f"Release: {release}",
        "Summary: -",
        f"Vendor: {package.maker}",
        "AutoReqProv: no",
    ]
    lines += [f"Requires: {needed.name} = {needed.version}" for needed in package.needs]
    lines += [f"Recommends: {name}" for name in package.recommends]
    lines += [f"%description -n {package.name}", "-", f"%files -n {package.name}", *package.files]
    for moment in ("post", "postun") if package.script else ():
        # In Lua, since no package provides /bin/sh here.
        lines += [f"%{moment} -n {package.name} -p <lua>", f'os.execute("{package.script}")']
    return "\n".join(lines)


def signing_key(signer, folder):
    """Make a key of this name. Return it, its certificate, and its line in /proc/keys once it is enrolled."""
    key, certificate = folder / f"{signer}.key", folder / f"{signer}.pem"
    new_key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key]
    _run("openssl", "req", "-x509", *new_key, "-subj", f"/CN={signer}", "-out", certificate)
    shown = _run("openssl", "x509", "-in", certificate, "-noout", "-ext", "subjectKeyIdentifier").decode()
    identifier = shown.split()[-1].replace(":", "").lower()
    line = f"0a1b2c3d I------ 1 perm 1f010000 0 0 asymmetri {signer}: {identifier}: X509.ecdsa {identifier[-8:]} []\n"
    return key, certificate, line


def signed(module, key, certificate):
    """Append a signature, as the kernel's sign-file does."""
    options = ["-binary", "-noattr", "-nocerts", "-outform", "DER", "-signer", certificate, "-inkey", key]
    signature = _run("openssl", "cms", "-sign", *options, input=module)
    return (
        module
        + signature
        + struct.pack(">8BI", 0, 0, 2, 0, 0, 0, 0, 0, len(signature))
        + b"~Module signature appended~\n"
    )
