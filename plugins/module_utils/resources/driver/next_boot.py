"""What is wrong with the modules that the next boot would load. The audit and the installation ask the same."""

from typing import TYPE_CHECKING, Callable, Iterator, List, NamedTuple, Optional

from ...model.families import CORES

if TYPE_CHECKING:
    from ...model.topic_facts import DriverFiles, ModuleFile


class Flaw(NamedTuple):
    problem: str
    remedy: str


def flaws(files: "DriverFiles", stack: str, is_release: Callable[[str], bool]) -> List[Flaw]:
    """Judge the facts `driver_files`. is_release tells whether a module's version is that of the stack."""
    unloadable = built_in(files, stack)
    if unloadable:
        return [unloadable]
    modules = files["modules"] or []
    cores = [flaw for core in modules if core["name"] in CORES for flaw in _of_core(files, core, stack, is_release)]
    if cores:  # all the rest follows from this
        return cores
    others = [flaw for other in modules if other["name"] not in CORES for flaw in _of_other(files, other, stack)]
    return others + list(_of_signatures(files, modules))


def built_in(files: "DriverFiles", stack: Optional[str]) -> Optional[Flaw]:
    """modinfo shows the vendor's file even where the kernel has the driver built in, and will never load it."""
    if stack in (None, "inbox") or not files["built_in"]:
        return None
    return Flaw(
        f"Kernel {files['next_kernel']} has {' and '.join(files['built_in'])} built in, so no vendor driver can load.",
        "Boot another kernel, which has the driver as modules, or use the inbox driver.",
    )


def _of_core(files: "DriverFiles", core: "ModuleFile", stack: str, is_release: Callable[[str], bool]) -> Iterator[Flaw]:
    kernel, name = files["next_kernel"], core["name"]
    build = "Build the driver for that kernel (with DKMS it needs the kernel's headers), or boot another."
    if not core["path"]:
        remedy = "Install that kernel's modules." if stack == "inbox" else build
        yield Flaw(f"Kernel {kernel} has no {name} at all.", remedy)
    elif stack == "inbox":
        if core["version"]:
            yield Flaw(f"Kernel {kernel} still has the vendor's {name} {core['version']}.", "Remove its package.")
    elif not core["version"]:
        yield Flaw(f"Kernel {kernel} has no vendor {name}, and would load the inbox one.", build)
    elif not is_release(core["version"]):
        yield Flaw(f"Kernel {kernel} would load {name} {core['version']}, of another release.", build)


def _of_other(files: "DriverFiles", module: "ModuleFile", stack: str) -> Iterator[Flaw]:
    kernel, name = files["next_kernel"], module["name"]
    if name in files["third_party"]:
        if not module["path"]:
            yield Flaw(f"Kernel {kernel} has no {name}, which is in use.", "Install it for that kernel and driver.")
        return
    remedy = f"Install the {'distribution' if stack == 'inbox' else 'vendor'}'s package of {name} for that kernel."
    if not module["path"]:
        yield Flaw(f"Kernel {kernel} has no {name}, which is in use.", remedy)
    elif module["placeholder"]:
        yield Flaw(f"Kernel {kernel} has only the vendor's empty placeholder of {name}, which is in use.", remedy)
    elif module["in_tree"] and stack != "inbox":
        yield Flaw(f"Kernel {kernel} has only the inbox {name}, which does not load beside the vendor's stack.", remedy)


def _of_signatures(files: "DriverFiles", modules: "List[ModuleFile]") -> Iterator[Flaw]:
    if not files["needs_signatures"]:
        return
    foreign = [module for module in modules if module["path"] and not module["in_tree"]]
    for signer in sorted({module["signer"] or "" for module in foreign}):
        names = ", ".join(module["name"] for module in foreign if (module["signer"] or "") == signer)
        blocker = f"Secure Boot will refuse {names} for kernel {files['next_kernel']}"
        if not signer:
            yield Flaw(f"{blocker}: no signature.", "Sign the modules with a key that is enrolled.")
        elif not _is_trusted(signer, files["trusted_keys"]):
            remedy = (
                "Enrol its certificate with mokutil --import, which takes a reboot at the console. "
                "That of DKMS is /var/lib/dkms/mok.pub, or on Ubuntu /var/lib/shim-signed/mok/MOK.der."
            )
            yield Flaw(f"{blocker}: the kernel does not know the key {signer!r}.", remedy)


def _is_trusted(signer: str, keys: Optional[List[str]]) -> bool:
    """The kernel describes a key as "[organisation: ]name: identifier". Without root it shows none."""
    return keys is None or any(f": {signer}: " in f": {key}" for key in keys)


def stranding(files: "DriverFiles", supplied: List[str]) -> Optional[str]:
    """Say why no other release may be installed, given the modules for which the site has packages."""
    stranded = [name for name in files["third_party"] if name not in supplied]
    if not stranded:
        return None
    return (
        f"It would strand {', '.join(stranded)}, built against the present RDMA stack. In fabric_driver, name "
        f"the packages that fit the new stack or can be rebuilt for it: module_packages: {{{stranded[0]}: [PACKAGE]}}."
    )
