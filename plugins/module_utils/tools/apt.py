"""apt-get and apt-cache, on package lists of their own."""

import os
import re
from typing import Dict, List, Sequence
from urllib.parse import urlsplit

from ..base.errors import Refused
from . import dpkg
from .mst_names import FLINT
from .package_manager import FIRMWARE_UPDATER, Manager, carry_out, empty_folder, parse_makers, reason

# The folders with every source, and with the driver's alone.
_ALL, _OWN = "sources", "own"
_QUIETLY = ("env", "DEBIAN_FRONTEND=noninteractive", "NEEDRESTART_SUSPEND=1")
_SETTINGS = (
    "Dir::Etc::sourcelist=/dev/null",
    "Acquire::AllowInsecureRepositories=false",
    "APT::Get::AllowUnauthenticated=false",
    "APT::Get::AutomaticRemove=false",
    "APT::Install-Recommends=false",
    "DPkg::Lock::Timeout=600",
    "DPkg::Options::=--force-confdef",
    "DPkg::Options::=--force-confold",
)
_INSTALL = ("install", "--yes", "--fix-broken", "--allow-downgrades")
# After an update, the host's own hooks rebuild catalogues and touch stamps.
_NO_HOOKS = "".join(f"#clear APT::Update::{hook};\n" for hook in ("Pre-Invoke", "Post-Invoke", "Post-Invoke-Success"))


def parse_madison(text: str) -> Dict[str, str]:
    """Map each binary package to its newest version, which is listed first."""
    return dict(reversed(re.findall(r"^ *(\S+) \| +(\S+) \|.* Packages$", text, re.MULTILINE)))


def parse_removals(text: str) -> Dict[str, str]:
    return dict(re.findall(r"^Remv ([^\s:]+)(?::\S*)? \[(\S+)\]", text, re.MULTILINE))


class Apt(Manager):
    TOOLS = {  # noqa: RUF012
        FLINT: [FLINT],
        "ibv_devinfo": ["ibverbs-utils", "ibverbs-providers"],
        "rping": ["rdmacm-utils"],
        "rdma-core": ["rdma-core", "ibverbs-providers"],
    }

    @property
    def _folder(self) -> str:
        return f"{self.work}/apt"

    def _command(self, program: str, *arguments: str, sources: str = _ALL) -> List[str]:
        folder = self._folder
        places = [f"Dir::Etc::preferences={folder}/preferences", f"Dir::State::lists={folder}/lists"]
        places += [f"Dir::Cache={self.work}/downloads", f"Dir::Etc::sourceparts={folder}/{sources}"]
        options = [word for setting in (*_SETTINGS, *places) for word in ("-o", setting)]
        traceless = ["-c", f"{folder}/no-hooks", "-o", f"Dir::Log={folder}"] if self.scratch else []
        return [*_QUIETLY, program, *traceless, *options, *arguments]

    def refresh(self) -> None:
        if any(one.state not in "inc" for one in dpkg.packages(self.machine, f"{FIRMWARE_UPDATER}*")):
            raise Refused(f"{FIRMWARE_UPDATER} is half installed, and apt would let it flash the cards. Remove it.")
        self._configure()
        # Another repository's trouble matters only if a package is needed from there, and then that is reported.
        self.ask(self._command("apt-get", "update"))
        if self.repository:
            strictly = ("-o", "APT::Update::Error-Mode=any", "--no-list-cleanup")
            output = self.ask(self._command("apt-get", "update", *strictly, sources=_OWN))
            if output.status:
                raise Refused(f"apt does not accept the repository: {reason(output)} Check its url and key.")
        # If dpkg was interrupted, apt installs nothing until it has finished.
        if self.machine.entries("/var/lib/dpkg/updates") and not self.scratch:
            self.machine.execute_to_end([*_QUIETLY, "dpkg", "--force-confold", "--configure", "-a"], os.devnull, [])

    def _configure(self) -> None:
        machine, repository = self.machine, self.repository
        empty_folder(self._folder)
        for folder in (
            f"{self._folder}/{_ALL}",
            f"{self._folder}/lists/partial",
            f"{self.work}/downloads/archives/partial",
        ):
            os.makedirs(folder, exist_ok=True)
        if self.scratch:
            machine.write_file(f"{self._folder}/no-hooks", _NO_HOOKS.encode())
        drop_ins = (f"/etc/apt/sources.list.d/{name}" for name in machine.entries("/etc/apt/sources.list.d"))
        for number, path in enumerate(("/etc/apt/sources.list", *drop_ins)):
            if path.endswith((".list", ".sources")) and os.path.exists(path):
                copy = f"{self._folder}/{_ALL}/{number:03}-{os.path.basename(path)}"
                machine.write_file(copy, self._without_ours(path).encode(), 0o600)
        pins = [f"Package: {FIRMWARE_UPDATER}*\nPin: version *\nPin-Priority: -1"]
        if repository:
            key = f"{self._folder}/key.asc"
            if repository.key:
                machine.write_file(key, repository.key.encode(), 0o644)
            line = (
                f"deb [{f'signed-by={key}' if repository.key else 'trusted=yes'}] {repository.url} {repository.suite}\n"
            )
            for folder in (_ALL, _OWN):
                machine.write_file(f"{self._folder}/{folder}/driver.list", line.encode())
            # Above 1000, an older release can be installed too.
            pins.append(f'Package: *\nPin: origin "{urlsplit(repository.url).hostname or ""}"\nPin-Priority: 1001')
        pins.append(machine.value("/etc/apt/preferences") or "")
        machine.write_file(f"{self._folder}/preferences", "\n\n".join(pins).encode() + b"\n")

    def _without_ours(self, path: str) -> str:
        """apt refuses a repository that is listed twice with different keys."""
        text = self.machine.read_text(path)
        if not self.repository:
            return text
        separator, url = "\n\n" if path.endswith(".sources") else "\n", self.repository.url.rstrip("/")
        return separator.join(one for one in text.split(separator) if not {url, f"{url}/"}.intersection(one.split()))

    def installed(self) -> Dict[str, str]:
        return {one.name: one.version for one in dpkg.packages(self.machine, "*") if one.state not in "nc"}

    def makers(self) -> Dict[str, str]:
        return parse_makers(self.ask(["dpkg-query", "-W", "-f", "${Package} ${Maintainer}\n"]).stdout)

    def offered(self, names: Sequence[str]) -> Dict[str, str]:
        return self._newest(names, _OWN if self.repository else _ALL)

    def _newest(self, names: Sequence[str], sources: str) -> Dict[str, str]:
        listing = self.ask(self._command("apt-cache", "madison", *names, sources=sources)).stdout
        return {name: version for name, version in parse_madison(listing).items() if name in names}

    def exactly(self, name: str, version: str) -> str:
        return f"{name}={version}"

    def headers(self, kernel: str) -> List[str]:
        return list(self._newest([f"linux-headers-{kernel}"], _ALL))

    def download(self, requests: Sequence[str], replacing: bool) -> None:
        self.rehearse(requests, replacing)
        again = ["--reinstall"] if replacing else []
        carry_out(self.machine, "download", self._command("apt-get", *_INSTALL, "--download-only", *again, *requests))

    def rehearse(self, requests: Sequence[str], replacing: bool) -> List[str]:
        output = self.ask(self._command("apt-get", *_INSTALL, "--simulate", *requests))
        if output.status:
            raise Refused(f"apt cannot install the packages: {reason(output)}")
        if re.search(rf"^(Inst|Conf) {FIRMWARE_UPDATER}\b", output.stdout, re.MULTILINE):
            raise Refused(f"apt would install {FIRMWARE_UPDATER}, which flashes the cards. Choose another profile.")
        self.check_removals("apt", parse_removals(output.stdout))
        return re.findall(r"^Inst ([^\s:]+)", output.stdout, re.MULTILINE)

    def install(self, requests: Sequence[str]) -> None:
        carry_out(self.machine, "install", self._command("apt-get", *_INSTALL, *requests))

    def remove(self, names: Sequence[str]) -> None:
        carry_out(self.machine, "remove", [*_QUIETLY, "dpkg", "--remove", *names])

    def add(self, requests: Sequence[str]) -> None:
        carry_out(self.machine, "tools", self._command("apt-get", "install", "--yes", "--no-remove", *requests))

    def reinstall(self, requests: Sequence[str]) -> None:
        carry_out(self.machine, "rebuild", self._command("apt-get", *_INSTALL, "--reinstall", *requests))
