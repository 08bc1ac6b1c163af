"""dnf and rpm, with a cache of their own."""

import re
from typing import Dict, List, Sequence

from ..base.errors import Refused
from .mst_names import FLINT
from .package_manager import (
    FIRMWARE_UPDATER,
    Manager,
    carry_out,
    empty_folder,
    parse_makers,
    reason,
)

_ID = "rdma-fabric-driver"
_SETTINGS = ("keepcache=1", "install_weak_deps=0", "skip_if_unavailable=1")


def parse_versions(listing: str) -> Dict[str, str]:
    return {row[0]: row[1] for row in map(str.split, listing.splitlines()) if len(row) == 2}


def parse_removals(text: str) -> Dict[str, str]:
    """Read the table of a transaction, in which a long name or version pushes the rest of its row to another line."""
    sections = re.findall(r"^Removing[ a-z]*:\n((?: .*\n)+)", text, re.MULTILINE)
    return dict(re.findall(r"^ (\S+)\s+\S+\s+(\S+)\s+@", "".join(sections), re.MULTILINE))


def parse_incoming(text: str) -> List[str]:
    sections = re.findall(r"^(?:Install|Upgrad|Downgrad)ing[ a-z]*:\n((?: .*\n)+)", text, re.MULTILINE)
    return re.findall(r"^ (\S+)", "".join(sections), re.MULTILINE)


def headers_of(kernel: str) -> str:
    """A flavour follows a plus, as in +64k-debug. Oracle's kernel and the real-time one of EL 8 have it within."""
    release, _plus, flavour = kernel.partition("+")
    within = re.search(r"(?<=\d)uek|(?<=\.)rt(?=\d)", release)
    flavour = re.sub(r"[_+]", "-", flavour) or (within[0] if within else "")
    return "-".join(filter(None, ("kernel", flavour, "devel", release)))


class Dnf(Manager):
    TOOLS = {  # noqa: RUF012
        FLINT: [FLINT],
        "ibv_devinfo": ["libibverbs-utils"],
        "rping": ["librdmacm-utils"],
        "rdma-core": ["rdma-core", "libibverbs"],
    }

    @property
    def _folder(self) -> str:
        return f"{self.work}/dnf"

    def _command(self, *arguments: str) -> List[str]:
        settings = [f"reposdir=/etc/yum.repos.d,{self._folder}", f"cachedir={self.work}/downloads", *_SETTINGS]
        settings += [] if self.repository else ["*.gpgcheck=1"]
        settings += [f"logdir={self.scratch}", f"persistdir={self.scratch}"] if self.scratch else []
        options = [f"--setopt={setting}" for setting in settings]
        return ["dnf", "--assumeyes", f"--exclude={FIRMWARE_UPDATER}*", *options, *arguments]

    def refresh(self) -> None:
        empty_folder(self._folder)
        repository = self.repository
        if repository:
            lines = [
                f"[{_ID}]",
                "name=RDMA driver",
                f"baseurl={repository.url}",
                f"gpgcheck={int(bool(repository.key))}",
            ]
            lines += ["priority=1", "module_hotfixes=1", "skip_if_unavailable=0"]
            if repository.key:
                self.machine.write_file(f"{self._folder}/key.asc", repository.key.encode())
                lines.append(f"gpgkey=file://{self._folder}/key.asc")
            self.machine.write_file(f"{self._folder}/driver.repo", "\n".join(lines).encode() + b"\n")
        output = self.ask(self._command("makecache", "--refresh"))
        if output.status:
            raise Refused(f"dnf does not accept the repository: {reason(output)} Check its url.")

    def installed(self) -> Dict[str, str]:
        return parse_versions(self.ask(["rpm", "-qa", "--qf", "%{NAME} %{EVR}\n"]).checked().stdout)

    def makers(self) -> Dict[str, str]:
        return parse_makers(self.ask(["rpm", "-qa", "--qf", "%{NAME} %{VENDOR} %{PACKAGER}\n"]).checked().stdout)

    def offered(self, names: Sequence[str]) -> Dict[str, str]:
        return self._newest(*([f"--repo={_ID}"] if self.repository else []), *names)

    def _newest(self, *arguments: str) -> Dict[str, str]:
        query = self._command("--quiet", "repoquery", "--latest-limit=1", "--qf", "%{name} %{evr}\n", *arguments)
        output = self.ask(query)
        if output.status:
            raise Refused(f"dnf cannot list the packages: {reason(output)}")
        return parse_versions(output.stdout)

    def exactly(self, name: str, version: str) -> str:
        return f"{name}-{version}"

    def headers(self, kernel: str) -> List[str]:
        return [self.exactly(*found) for found in self._newest(headers_of(kernel)).items()]

    def rehearse(self, requests: Sequence[str], replacing: bool) -> List[str]:
        """--assumeno outweighs --assumeyes, and makes dnf fail once it has shown the transaction."""
        erasing = ["--allowerasing"] if replacing else []
        output = self.ask(self._command("install", "--assumeno", *erasing, *requests))
        if output.status and "Transaction Summary" not in output.stdout:
            raise Refused(f"dnf cannot install the packages: {reason(output)}")
        self.check_removals("dnf", parse_removals(output.stdout))
        return parse_incoming(output.stdout)

    def download(self, requests: Sequence[str], replacing: bool) -> None:
        """dnf checks each package's signature as it downloads, and removes none unless it is told that it may."""
        erasing = ["--allowerasing"] if replacing else []
        output = carry_out(self.machine, "download", self._command("install", "--downloadonly", *erasing, *requests))
        self.check_removals("dnf", parse_removals(output.stdout))
        present = {self.exactly(*package) for package in self.installed().items()} if replacing else set()
        again = sorted(present.intersection(requests))
        if again:
            carry_out(self.machine, "download", self._command("reinstall", "--downloadonly", *again))

    def install(self, requests: Sequence[str]) -> None:
        carry_out(self.machine, "install", self._command("install", *requests))

    def remove(self, names: Sequence[str]) -> None:
        carry_out(self.machine, "remove", ["rpm", "--erase", *names])

    def add(self, requests: Sequence[str]) -> None:
        # dnf would downgrade the vendor's libraries to suit the distribution's tools.
        kept = self.vendors()
        wanted = [request for request in requests if request not in kept]
        carry_out(self.machine, "tools", self._command(*(f"--exclude={name}" for name in kept), "install", *wanted))

    def reinstall(self, requests: Sequence[str]) -> None:
        carry_out(self.machine, "rebuild", self._command("reinstall", *requests))
