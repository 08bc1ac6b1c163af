"""The driver and the kernel, from package lists, modinfo, lsmod and the log."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from ...module_utils.base.errors import Unreadable
from ...module_utils.facts.driver import DRIVER_CONTAINER, FIRST_DOCA_ONLY_LINE, vendor_version
from ...module_utils.model.makers import MAKERS
from ...module_utils.model.versions import numbers
from ...module_utils.tools.kernel_log import reaches_back_to_boot
from .archive import Report
from .network import Interface
from .pci import Function
from .text import field, first, sections
from .tree import Tree

_VENDOR_PACKAGE = r"^(ofed-scripts|mlnx-ofa_kernel|mlnx-ofed-kernel|mlnx-en-)"
_DOCA_PACKAGE = r"^(doca-(?:ofed|all|networking|roce|runtime))\b"
# These carry the release as it is spelt, and the others carry it in dots: 5.8-OFED.5.8.3.0.7.
_SPELT_RELEASE = r"^(?:mlnxofed-docs|mlnx-en-utils)-(\d+\.\d+-\d+\.\d+\.\d+(?:\.\d\b)?)"
_DOTTED_RELEASE = r"^{}\S*?OFED\.(\d+\.\d+\.\d+\.\d+\.\d+)"
_CORE_VERSION = r"^mlnx-of(?:a_|ed-)kernel[a-z-]*-(\d{4}\.\d+\.\d+)"
_DOMAIN_TYPES = {"Translated": "DMA", "Passthrough": "identity"}


def debs(report: Report) -> list[tuple[str, str]]:
    return re.findall(r"^[ih]i[ \t]+([^\s:]+)\S*[ \t]+(\S+)", report.output("dpkg_-l"), re.MULTILINE)


def _packages(report: Report) -> list[str]:
    """List the installed packages as name-version."""
    rpms = report.text("installed-rpms") or report.output(r"(sh_-c_)?rpm_\S*-qa.*")
    return re.findall(r"^[\w+.-]+-\d\S*", rpms, re.MULTILINE) + [f"{name}-{version}" for name, version in debs(report)]


def ofed_release(report: Report) -> str:
    """Return what `ofed_info -s` would print. sos does not run it."""
    packages = "\n".join(_packages(report))
    if not packages:
        raise Unreadable(Unreadable.NOT_CAPTURED, "the sos report has no list of packages")
    if not first(_VENDOR_PACKAGE, packages):
        raise Unreadable(Unreadable.MISSING, "no vendor driver is among the packages")
    dotted = (first(_DOTTED_RELEASE.format(name), packages) for name in ("ofed-scripts", "mlnx-of"))
    version = first(_SPELT_RELEASE, packages) or re.sub(r"^(\d+\.\d+)\.", r"\1-", next(filter(None, dotted), ""))
    version = version or vendor_version(first(_CORE_VERSION, packages)) or ""
    if not version:
        raise Unreadable(Unreadable.FAILED, "the vendor driver's packages do not tell its release")
    if first(_DOCA_PACKAGE, packages) or numbers(version) >= FIRST_DOCA_ONLY_LINE:
        return f"OFED-internal-{version}:"
    return f"mlnx-en-{version}:" if first(r"^(mlnx-en-)", packages) else f"MLNX_OFED_LINUX-{version}:"


def module_field(report: Report, module: str, name: str) -> str | None:
    for path, body in sections(r"^filename:[ \t]*(\S+)", report.output("modinfo.*")):
        if path.rpartition("/")[2].partition(".ko")[0].replace("-", "_") == module:
            return field(name, body) or ""
    return None


def describe_modules(tree: Tree, report: Report, interfaces: Sequence[Interface], log: str) -> bool:
    """Return whether the loaded driver's version is known. modinfo cannot tell: it reads the file on disk."""
    listed = report.text("proc/modules") or report.output("lsmod").partition("Used by\n")[2]
    tree.put("/proc", modules=listed or None)
    for module, taint in re.findall(r"^(mlx\w+) .*\((\w+)\)$", listed, re.MULTILINE):
        tree.put(f"/sys/module/{module}", taint=taint)
    told = {first(r"^driver: (mlx\w+)", one.driver): field("version", one.driver) for one in interfaces}
    told.setdefault("mlx4_en", first(r"mlx4_en: Mellanox ConnectX HCA Ethernet driver v(\S+)", log))
    versions = {module: version for module, version in told.items() if module and version}
    for module, version in versions.items():
        tree.put(f"/sys/module/{module}", version=version)
    for name in report.names(r"sys/module/mlx\w+/\w+"):
        tree.files[f"/{name}"] = (report.text(name) or "").encode()
    for maker in MAKERS.values():
        _describe_module(tree, report, maker.driver, interfaces)
    if DRIVER_CONTAINER in (report.text("proc/mounts") or report.output("mount_-l")):
        tree.enter(f"{DRIVER_CONTAINER}/lib")
    return bool(versions or report.names(r"sys/module/\w+/version"))


def _describe_module(tree: Tree, report: Report, name: str, interfaces: Sequence[Interface]) -> None:
    """Only /proc/modules has the taint. For the kernel's own module, ethtool gives the kernel's release."""
    line = re.search(rf"^{name} .*?(?:\((\w+)\))?$", report.text("proc/modules") or "", re.MULTILINE)
    if line:
        tree.files[f"/sys/module/{name}/taint"] = (line[1] or "").encode()
    if line and "O" in (line[1] or ""):
        told = (field("version", one.driver) for one in interfaces if field("driver", one.driver) == name)
        tree.put(f"/sys/module/{name}", version=next(told, None))


def describe_kernel(tree: Tree, report: Report, functions: Iterable[Function], log: str) -> None:
    tree.put("/proc", uptime=_uptime(report.output("uptime")))
    if "Kernel is locked down" in log:
        tree.put("/sys/kernel/security", lockdown="[integrity]")
    domain = _DOMAIN_TYPES.get(first(r"iommu: Default domain type: (\w+)", log) or "")
    groups = set(re.findall(r"Adding to iommu group (\d+)", log))
    groups.update(filter(None, (function.iommu_group for function in functions)))
    if domain and (groups or reaches_back_to_boot(log)):  # a kernel prints the type even with no IOMMU
        tree.folders["/sys/kernel/iommu_groups"] = set()
        for group in groups:
            tree.put(f"/sys/kernel/iommu_groups/{group}", type=domain)


def _uptime(text: str) -> int | None:
    match = re.search(r" up +(?:(\d{1,5}) days?, +)?(?:(\d\d?):(\d\d)|(\d\d?) min)", text)
    if not match:
        return None
    days, hours, minutes, only_minutes = map(int, match.groups("0"))
    return ((days * 24 + hours) * 60 + minutes + only_minutes) * 60
