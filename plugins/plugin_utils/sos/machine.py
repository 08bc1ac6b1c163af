"""A sos report as a Machine, so that the facts code of a live host runs over it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from ...module_utils import gather
from ...module_utils.base.errors import Unreadable
from ...module_utils.base.machine import Machine, Output
from ...module_utils.model import makers
from ...module_utils.model.versions import format_firmware
from ...module_utils.tools import kernel_log, vendor
from . import health, logs, network, pci, rdma, software
from .archive import Report
from .text import first
from .tree import Tree

if TYPE_CHECKING:
    from ...module_utils.model.facts import Facts

_WHOLE_OUTPUTS = {
    "devlink.info": ("devlink_dev_info",),
    "ip.link": network.IP_COMMANDS,
    "ibv_devices": ("ibv_devices",),
    "ibv_devinfo": ("ibv_devinfo_-v", "ibv_devinfo"),
}
# Where ethtool -i has the version that is judged. Broadcom's first one is that of a component.
_RELEASE = {"broadcom": r"^firmware-version: \S+/pkg (\S+)", "intel": r"^firmware-version: (\S+) 0x"}
_SINGLE_FILES = {"cpu": "/proc/cpuinfo", "cmdline": "/proc/cmdline", "mounts": "/proc/mounts"}


def _lacks(what: str) -> Unreadable:
    return Unreadable(Unreadable.NOT_CAPTURED, f"the sos report lacks {what}")


class SosMachine(Machine):
    def __init__(self, report: Report) -> None:
        self._report, self._tree = report, Tree()
        uname = report.output("uname_-a").split()
        self._uname = uname if uname[:1] == ["Linux"] and len(uname) > 3 else []
        name = uname[1] if self._uname else None
        self._kernel: str | None = uname[2] if self._uname else None
        self._ring, self._boots = logs.ring(report), logs.boots(report, name, self._kernel)
        log = "\n".join(one.stdout for one in (self._ring, self._boots.get(kernel_log.THIS_BOOT)) if one)
        self._udev = pci.Udev(report)
        self._functions = pci.functions(report, self._udev)
        self._interfaces = network.interfaces(report, self._udev)
        self._devices = rdma.devices(report, self._udev, self._functions, self._interfaces)
        layers = {
            device.owner: {number: port.get("link_layer") for number, port in device.ports.items()}
            for device in self._devices.values()
            if device.owner
        }
        if self._functions:
            pci.describe(self._tree, self._functions)
            rdma.describe(self._tree, self._devices, self._functions)
            network.describe(self._tree, self._interfaces, layers)
        health.describe(self._tree, report, self._udev, self._functions)
        self._knows_loaded_version = software.describe_modules(self._tree, report, self._interfaces, log)
        software.describe_kernel(self._tree, report, self._functions.values(), log)
        self._tree.put("/etc", debian_version="unknown" if software.debs(report) else None)

    def read_bytes(self, path: str) -> bytes:
        found = self._report.resolve(path.lstrip("/"))
        content = (found and self._report.files[found]) or self._tree.files.get(path)
        if content is None:
            raise _lacks(path)
        return content

    def list_dir(self, path: str) -> list[str]:
        if path not in self._tree.folders:
            raise _lacks("the output of lspci" if path == "/sys/bus/pci/devices" else path)
        return sorted(self._tree.folders[path])

    def read_link(self, path: str) -> str:
        if path not in self._tree.links:
            raise _lacks(path)
        return self._tree.links[path]

    def process_ids(self) -> list[str]:
        return [name.split("/")[1] for name in self._report.names(r"proc/\d+/status")]

    def run(self, source: str, device: str, argv: Sequence[str]) -> Output:
        if source in ("dmesg", "journalctl.kernel"):
            log = self._ring if source == "dmesg" else self._boots.get(device)
            if log:
                return log
        text = self._printed(source, device, argv)
        if text is None:
            raise _lacks(f"the output of {' '.join(argv)}")
        return Output(argv[0], 1 if vendor.error_line(text) else 0, text, "")  # sos keeps no exit status

    def _printed(self, source: str, device: str, argv: Sequence[str]) -> str | None:
        tool, _dot, topic = source.partition(".")
        if source in _WHOLE_OUTPUTS:
            return self._report.output(*_WHOLE_OUTPUTS[source]) or None
        if topic == "query":  # sos asks function 0 of each card
            return self._report.output(rf"{tool}_-d_{re.escape(device[:-1].replace(':', '_'))}0_(-e_)?q") or None
        if tool == "modinfo":
            return software.module_field(self._report, device, topic)
        if tool == "ofed_info":
            return software.ofed_release(self._report)
        if tool == "dpkg-query" and (debs := software.debs(self._report)):
            return "".join(f"ii {name}\n" for name, _version in debs if fnmatchcase(name, argv[-1]))
        return None

    def probe(self, name: str, *arguments: str) -> Any:
        # uname -a ends with the machine, perhaps twice more, and the system.
        architecture = next((word for word in self._uname[-2:0:-1] if word != "unknown"), None)
        answer = {
            "root": True,  # sos runs as no one else
            "kernel": self._kernel,
            "architecture": architecture,
            "page-size": 4096 if architecture == "x86_64" else None,
        }.get(name)
        if answer is None:
            raise _lacks(name)
        return answer

    def facts(self, request: gather.Request) -> Facts:
        """Gather, add what only ethtool tells, and mark as unknown what a live host's silence would prove absent."""
        facts = gather.gather(self, request)
        for adapter in facts["adapters"]:
            told = "".join(one.driver for one in self._interfaces if one.function in adapter["functions"])
            firmware = adapter["firmware"]
            if maker := makers.MAKERS.get(adapter["vendor"]):
                named = maker.parse(first(_RELEASE[maker.name], told) or "")
                firmware["running"] = firmware["running"] or (str(named) if named else None)
                continue
            firmware["running"] = firmware["running"] or format_firmware(first(r"^firmware-version: (\S+)", told))
            adapter["psid"] = adapter["psid"] or first(r"^firmware-version: \S+ \((\w+)\)", told)
        for subject, what in self._uncollected(facts):
            detail = str(_lacks(what))
            facts["gaps"].append({"source": f"sos.{subject}", "device": None, "kind": "not-captured", "detail": detail})
            if subject == "driver":
                facts["driver"]["loaded_stack"] = None
        return facts

    def _uncollected(self, facts: Facts) -> Iterator[tuple[str, str]]:
        """Yield the subjects of checks/uncollected.py, each with what would have told."""
        yield "boot", "a full view of the files that shape the next boot"
        yield "usage", "a full view of what is using the cards"
        for subject, path in _SINGLE_FILES.items():
            if not self.value(path):
                yield subject, path
        if not facts["system"]["iommu"]["mode"]:
            yield "iommu", "the lines in which the kernel logs its IOMMU mode"
        if not self._functions:
            yield "pci", "the output of lspci"
        elif facts["adapters"] and not any(function.tells_driver for function in self._functions.values()):
            yield "bindings", "the drivers that lspci -v and udevadm show"
        has_modules = "/proc/modules" in self._tree.files
        if not has_modules:
            yield "modules", "/proc/modules and lsmod"
        if not self._knows_rdma(facts, has_modules):
            yield "rdma", "ibv_devinfo and ibstat, or the means to tell which card their devices are"
        if not (self._interfaces and (self._udev.devices or any(one.function for one in self._interfaces))):
            yield "network", "ip link, or ethtool -i"
        owned = (card for card in facts["adapters"] if not (card["virtual"] or card["recovery"]))
        if not all(self._functions[address].shows_capabilities for card in owned for address in card["functions"]):
            yield "vfs", "the capabilities that lspci -vv shows"
        driver = facts["driver"]
        if driver["loaded_stack"] == "inbox" and driver["stack"] != "inbox" and not self._knows_loaded_version:
            yield "driver", "/sys/module/*/version, and ethtool -i of a card"
        if not facts["system"]["os"]["name"]:
            yield "os", "/etc/os-release"

    def _knows_rdma(self, facts: Facts, has_modules: bool) -> bool:
        if not all(device.is_known for device in self._devices.values()):
            return False
        if self._udev.devices or (has_modules and "ib_core" not in facts["modules"] and not self._devices):
            return True
        # The verbs tools skip a device whose library is not installed, so their list may be short.
        cards = [card for card in facts["adapters"] if not card["passed_through"]]
        has_hardware = any(device.owner for device in self._devices.values())
        return has_hardware and all(any(pf["rdma_device"] for pf in card["pfs"]) for card in cards)
