"""The vendor's package names, and which of them an installation asks for."""

import re
from typing import TYPE_CHECKING, Dict, List, NamedTuple, Optional

from ...base.errors import Refused
from ...facts.driver import stack_of_module, vendor_version
from ...model.versions import numbers
from ...tools.package_manager import FIRMWARE_UPDATER, Manager, is_vendors
from .request import InstallRequest

if TYPE_CHECKING:
    from ...model.topic_facts import DriverFiles

PROFILES = {"doca": "doca-ofed", "mlnx_ofed": "mlnx-ofed-basic", "mlnx_en": "mlnx-en-eth-only"}
# It holds ofed_info, and its version names the release: 24.10-OFED.24.10.3.2.5. The vendor is dropping it.
_SCRIPTS = "ofed-scripts"
WITH_DKMS = ("mlnx-ofed-kernel-dkms", "mlnx-ofa_kernel-dkms", "mlnx-en-dkms")
_CORES = (*WITH_DKMS, "mlnx-ofa_kernel", "kmod-mlnx-ofa_kernel", "mlnx-ofed-kernel-modules")
_STORAGE = {
    "nvme_rdma": "mlnx-nvme",
    "nvmet_rdma": "mlnx-nvme",
    "rpcrdma": "mlnx-nfsrdma",
    "svcrdma": "mlnx-nfsrdma",
    "xprtrdma": "mlnx-nfsrdma",
    "ib_iser": "iser",
    "ib_isert": "isert",
    "ib_srp": "srp",
}
_PROFILE = re.compile(r"doca-|mlnx-(ofed|en)-(?!kernel-(dkms|utils|modules)|dkms|utils|modules)")


class Selection(NamedTuple):
    """`spares` are the new builds of what a replacement removes, of which the profile may need any.

    What is `obsolete` would go on naming the old release, and is removed after the installation.
    """

    requests: List[str]
    spares: List[str]
    to_rebuild: List[str]
    obsolete: List[str]


def _builds_of(module: str) -> List[str]:
    """Name the packages that may hold a storage module: for DKMS, built by the vendor, or built by the site."""
    base = _STORAGE.get(module)
    return [f"{base}-dkms", f"kmod-{base}", f"{base}-modules", base] if base else []


def for_tools(manager: Manager, tools: List[str]) -> List[str]:
    return list(dict.fromkeys(name for tool in tools for name in manager.TOOLS[tool]))


def select(
    manager: Manager, request: InstallRequest, files: "DriverFiles", kernels: List[str], replacing: bool
) -> Selection:
    """Choose the packages, or refuse if the repository lacks one. `kernels` are those without headers."""
    installed = manager.installed()
    present = [name for name in manager.vendors() if not name.startswith(FIRMWARE_UPDATER)]
    present = [name for name in present if not (replacing and _PROFILE.match(name))]
    tools = for_tools(manager, [*request.tools, *["rdma-core"] * (request.stack == "inbox")])
    profile = request.profile or PROFILES.get(request.stack or "", "rdma-core")
    storage = [name for module in files["storage_in_use"] for name in _builds_of(module)]
    # The uninstaller takes the tools along, and the rollout needs them to verify the host.
    at_risk = [name for name in for_tools(manager, list(manager.TOOLS)) if replacing and name in installed]
    offered = manager.offered([profile, _SCRIPTS, *_CORES, *storage, *present, *tools, *at_risk])
    line = _core_line(offered)
    if line and not _release(offered.get(_SCRIPTS, "")).startswith(line):
        offered.pop(_SCRIPTS, None)  # of an older repository that the host still has
    names = [profile, *tools, *(name for name in at_risk if name in offered)]
    if request.stack == "inbox":
        check_inbox({name: offered[name] for name in names if name in offered})
    else:
        _check_release(request, profile, offered)
        names += [_SCRIPTS] * (_SCRIPTS in offered) + _storage_packages(request, files, offered)
    supplied = [one for module in files["third_party"] for one in request.module_packages[module]]
    supplied += [one for module in files["storage_in_use"] for one in request.module_packages.get(module, [])]
    builds = request.stack != "inbox" and any(name in offered for name in WITH_DKMS)
    headers = _headers(manager, kernels, files["next_kernel"]) if builds else []

    def formatted(some: List[str]) -> List[str]:
        return [manager.exactly(name, offered[name]) if name in offered else name for name in dict.fromkeys(some)]

    is_stale = _SCRIPTS not in offered and not request.is_release(_release(installed.get(_SCRIPTS, "")))
    followers = [name for name in present if name in offered and name not in names]
    return Selection(
        requests=[*headers, *formatted(names if replacing else names + followers), *supplied],
        spares=formatted(followers) if replacing else [],
        to_rebuild=[one for one in supplied if "dkms" in one],
        obsolete=[_SCRIPTS] if is_stale else [],
    )


def _headers(manager: Manager, kernels: List[str], next_kernel: str) -> List[str]:
    found = {kernel: manager.headers(kernel) for kernel in kernels}
    if found.get(next_kernel) == []:
        raise Refused(f"DKMS needs the headers of kernel {next_kernel}, and no repository has them. Install them.")
    return [request for requests in found.values() for request in requests]


def check_inbox(offered: Dict[str, str]) -> None:
    builds = ", ".join(f"{name} {version}" for name, version in offered.items() if is_vendors(name, version))
    if builds:
        raise Refused(
            f"The host's repositories give the vendor's {builds} in place of the distribution's. "
            "Remove the vendor's repository, or its package doca-host."
        )


def _release(version: str) -> str:
    """Read a package's version as a release, or since DOCA 3.5 as a line: 24.10.3.2.5 or 26.07."""
    return version.partition("OFED.")[2].partition("-")[0] or vendor_version(version.partition("-")[0]) or ""


def _core_line(offered: Dict[str, str]) -> Optional[str]:
    """Return the line of the newest kernel package, if its version tells no more than that."""
    lines = (_release(offered[name]) for name in _CORES if name in offered and "OFED" not in offered[name])
    return max(lines, default=None)


def _check_release(request: InstallRequest, profile: str, offered: Dict[str, str]) -> None:
    # Without ofed_info, the stack can be told only on a line that DOCA alone has.
    by_module = request.stack == "doca" and stack_of_module(request.versions[0])
    witnesses = [name for name in ((_SCRIPTS, *_CORES) if by_module else (_SCRIPTS,)) if name in offered]
    if profile not in offered or not witnesses:
        name = profile if profile not in offered else "of the kernel driver" if by_module else _SCRIPTS
        raise Refused(f"The source has no package {name}. Check that it is {request.stack} for this distribution.")
    witness = max(witnesses, key=lambda name: (name == _SCRIPTS, numbers(_release(offered[name]))))
    if not request.is_release(_release(offered[witness])):
        raise Refused(
            f"The source offers {witness} {offered[witness]}, which is not of {request.title}. "
            "Name the repository or archive of that very release."
        )


def _storage_packages(request: InstallRequest, files: "DriverFiles", offered: Dict[str, str]) -> List[str]:
    names = []
    for module in files["storage_in_use"]:
        if module not in request.module_packages:
            builds = [name for name in _builds_of(module) if name in offered]
            if not builds:
                raise Refused(
                    f"{module} is in use, and the source has no package of it, so it would stop working. "
                    f"Name one, as in module_packages: {{{module}: [PACKAGE]}}."
                )
            names.append(builds[0])
    return names
