"""Lay out a host's root file system: a small Linux that borrows this machine's harmless programs."""

import functools
import importlib.util
import os
import shutil
import sys
from pathlib import Path

from . import catalog, packaging, releases, render, toolchain, tools

REPOSITORY = toolchain.HERE.parent.parent
OWN_PYTHON = os.path.realpath(sys.executable)
LOGIN_UID = 1000

_BORROWED = """[ awk base64 basename bash cat chgrp chmod chown cmp comm cp cut dash date dd diff dirname du echo egrep
env expr false find flock getent getopt grep gzip head hostname id install kill ln locale ls lspci md5sum mkdir mktemp
mv nice nohup od printenv printf pwd readlink realpath rm rmdir sed seq setpci setsid sh sha1sum sha256sum sleep sort
stat sync tac tail tar tee test timeout touch tr true truncate uname uniq wc which whoami xargs""".split()  # noqa: SIM905
_FOLDERS = """boot dev/shm etc/default etc/modprobe.d etc/systemd/system etc/udev/rules.d home opt proc root run/lock
run/systemd/system srv sys tmp usr/bin usr/sbin usr/lib/firmware usr/lib/modules usr/lib/systemd/system usr/local/bin
usr/local/sbin usr/local/lib usr/share var/cache var/lib var/log var/tmp""".split()  # noqa: SIM905
_VOLATILE = ("run", "tmp", "dev/shm")
_IN_THE_IMAGE = ("etc", "var", "boot", "opt", "srv", "usr/local", "usr/lib/firmware", "usr/lib/systemd")
_STANDIN = """#!/.sim/bin/python -IS
import sys
package = sys.modules["sim"] = type(sys)("sim")  # spares the imports of sim/__init__.py
package.__path__ = ["/.sim/code"]
from sim.standin import main
main()
"""
# Like sudo, it forgets the SSH session. The connection plugin has already made the caller root if it may be.
_SUDO = """#!/bin/sh
[ "$(id -u)" = 0 ] || { echo "sudo: a password is required" >&2; exit 1; }
while :; do case $1 in -u | -p) shift 2 ;; -*) shift ;; *) break ;; esac; done
unset SSH_CONNECTION SSH_CLIENT
exec "$@"
"""


def binds(host):
    """Return the real folders that the host sees, and where."""
    found = {
        "/.sim/usr": "/usr",
        "/.sim/code": str(toolchain.HERE),
        "/.sim/lib/ansible": _ansible_package(),
        "/.sim/lib/ansible_collections/rdma/fabric/plugins": str(REPOSITORY / "plugins"),
    }
    if host.mstflint == releases.NEW:
        found[tools.mstflint_folder(host)] = str(releases.folder(host.mstflint).resolve() / "usr")
    prefixes = [str(Path(python).parents[1]) for python in (OWN_PYTHON, host.python) if _inside(python) == python]
    programs = [path for path in host.programs.values() if path.startswith("/") and not path.startswith("/usr/")]
    return found | {path: path for path in (*prefixes, *programs, *host.binds)}


@functools.cache
def _ansible_package():
    return os.path.dirname(importlib.util.find_spec("ansible").origin)


@functools.cache
def _borrowed():
    links = {f"usr/bin/{name}": os.path.realpath(f"/usr/bin/{name}") for name in _BORROWED}
    patterns = ("lib/*-linux-*", "lib/python3*", "lib/locale", "lib/ssl", "lib/ld-*", "lib64", "share/zoneinfo")
    links |= {str(path)[1:]: str(path) for pattern in patterns for path in Path("/usr").glob(pattern)}
    links |= {f"usr/lib/{path.name}": str(path) for path in Path("/usr/local/lib").glob("libpython3*")}
    return {name: f"/.sim{target}" for name, target in links.items() if os.path.exists(target)}


def _inside(python):
    return f"/.sim{python}" if python.startswith("/usr/") else python


def create(root, host):
    root = Path(root)
    for folder in (*_FOLDERS, ".sim/state", ".sim/bin", ".sim/proc"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    links = {name: f"usr/{name}" for name in ("bin", "sbin", "lib", "lib64")} | _borrowed()
    links |= {"dev/fd": "/proc/self/fd", "dev/stdin": "fd/0", "dev/stdout": "fd/1", "dev/stderr": "fd/2"}
    links |= {".sim/bin/python": _inside(OWN_PYTHON), "usr/bin/python3": _inside(host.python)}
    links |= {f".sim/bin/{name}": "standin" for name in ("sysfs", "init")}
    for name, library in (("preload", toolchain.preload()), ("gateway", toolchain.gateway())):
        links[f".sim/{name}.so"] = f"/.sim/code/{library.relative_to(toolchain.HERE)}"
    for name, target in links.items():
        if os.path.basename(name) not in host.without:
            (root / name).symlink_to(target)
    for name in ("dev/null", "dev/zero", "dev/full", "dev/random", "dev/urandom", ".sim/state/power"):
        (root / name).touch()
    put(root, "/.sim/bin/standin", _STANDIN, 0o755)
    if host.sudo:
        put(root, "/usr/bin/sudo", _SUDO, 0o755)
    if host.package_manager:
        packaging.link_tools(root, host)
    _install(root, host)


def make_mount_points(root, host):
    for target, source in binds(host).items():
        point = Path(f"{root}{target}")
        if not point.exists():
            point.parent.mkdir(parents=True, exist_ok=True)
            point.mkdir() if os.path.isdir(source) else point.touch()


def put(root, path, content, mode=0o644):
    file = Path(f"{root}{path}")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    file.chmod(mode)


def _install(root, host):
    """Write what the host's image or installer brings."""
    for folder in (*_FOLDERS, f"home/{host.user}"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    for folder in ("tmp", "var/tmp"):
        (root / folder).chmod(0o1777)
    for name in ("run", "lock"):
        if not (root / "var" / name).is_symlink():
            (root / "var" / name).symlink_to("../run" if name == "run" else "../run/lock")
    login = f"{host.user}:x:{LOGIN_UID}:{LOGIN_UID}::/home/{host.user}:/bin/sh\n" * (host.user != "root")
    files = {
        "/etc/ld.so.preload": "/.sim/preload.so\n",
        "/etc/passwd": f"root:x:0:0:root:/root:/bin/sh\n{login}",
        "/etc/group": f"root:x:0:\nusers:x:{LOGIN_UID}:\n",
        "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
        "/etc/hosts": f"127.0.0.1 localhost\n127.0.1.1 {host.name}\n",
        "/etc/hostname": f"{host.name}\n",
        "/etc/machine-id": f"{host.machine_id}\n",
        **{f"/etc/libibverbs.d/{name}.driver": f"driver {name}\n" for name in ("mlx4", "mlx5")},
        **_release_files(host),
    }
    storage = "/run" if host.previous_log is None else "/var"
    files[f"{storage}/log/journal/{host.machine_id}/system.journal"] = ""
    for path, content in files.items():
        put(root, path, content)
    if loaders := tools.bootloaders(host):
        loaders.install(host, str(root))
    own_files = host.files
    if host.package_manager:
        packaging.add_kernel(root, host, host.kernel)
        own_files = packaging.files(host) | own_files
    for path, content in own_files.items():
        if render.is_kernels(path):
            continue
        if content is None:
            Path(f"{root}{path}").unlink(missing_ok=True)
        else:
            put(root, path, *(content if isinstance(content, list | tuple) else [content]))


def _release_files(host):
    identifier, _space, version = host.os.partition(" ")
    name, like = catalog.DISTRIBUTIONS.get(identifier, (identifier, ""))
    if identifier in ("centos", "rhel") and version.startswith("6"):  # older than os-release
        return {"/etc/redhat-release": f"{name.removesuffix(' Linux')} release {version} (Final)\n"}
    lines = [f'PRETTY_NAME="{name} {version}"', f'NAME="{name}"', f'VERSION_ID="{version}"', f"ID={identifier}"]
    return {"/etc/os-release": "\n".join(lines + [f'ID_LIKE="{like}"'] * bool(like)) + "\n"}


def forget(root, host):
    """Lose what a reboot loses."""
    root = Path(root)
    if host.package_manager:
        host.driver = packaging.driver_at_boot(root, host)
        host.peer_memory = packaging.loads_peer_memory(root, host)
    for folder in _VOLATILE + _IN_THE_IMAGE * host.stateless:
        shutil.rmtree(root / folder)
    if host.stateless:
        _install(root, host)
    for folder in _FOLDERS:
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "tmp").chmod(0o1777)
    make_mount_points(root, host)
