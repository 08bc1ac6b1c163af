"""Draw a host's /proc and /sys/module."""

from . import sysfs, topology
from .model import Process

_COMPANIONS = {
    "mlx5_core": ("mlx5_ib", "mlxfw"),
    "mlx4_core": ("mlx4_ib", "mlx4_en"),
    "ice": ("irdma",),
    "bnxt_en": ("bnxt_re",),
}
_CPUS = {
    "intel": "vendor_id\t: GenuineIntel\nmodel name\t: Intel(R) Xeon(R) Gold 6338 CPU @ 2.00GHz\nflags\t\t: fpu vmx",
    "amd": "vendor_id\t: AuthenticAMD\nmodel name\t: AMD EPYC 7502 32-Core Processor\nflags\t\t: fpu svm",
    "arm": "BogoMIPS\t: 50.00\nCPU implementer\t: 0x41\nCPU architecture: 8\nFeatures\t: fp asimd",
}
_VENDOR_MODULES = ("mlx", "ib_", "rdma_")


def loaded_modules(host):
    names = []
    for function in topology.functions(host):
        if not function.card.recovery and function.card.driver is not None:
            names += [function.native_driver, *_COMPANIONS.get(function.native_driver, ())]
        if function.record.driver == "vfio-pci":
            names += ["vfio", "vfio_pci"]
        if function.pf.ports[0].link_layer == "infiniband" and function.bound:
            names += ["ib_ipoib", "ib_umad"]
    if any(card.gpu for card in host.cards):
        names += ["nvidia"] + ["nvidia_peermem"] * host.peer_memory
    if topology.rdma_devices(host):
        names += ["ib_core", "ib_uverbs", "rdma_cm"] + ["rdma_rxe"] * bool(host.soft_roce)
    if host.driver.stack == "mlnx_en":
        names = [name for name in names if not name.endswith("_ib")]
    if loaded_version(host) and names:
        names.append("mlx_compat")
    return list(dict.fromkeys([*names, *host.modules, "ext4"]))


def installed_version(host):
    """The vendor module's version, which is the short form of the stack's. None for the kernel's own."""
    if host.driver.stack == "inbox":
        return None
    line, _dash, build = host.driver.version.partition("-")
    return f"{line}-{'.'.join(build.split('.')[:3])}" if build else line  # since DOCA 3.5, as in 2607.0.100


def loaded_version(host):
    return None if host.driver.loaded == "inbox" else host.driver.loaded or installed_version(host)


def inbox_version(host, module):
    kernel = tuple(int(part) for part in host.kernel.split("-")[0].split(".")[:2])
    return {"mlx4_core": "4.0-0", "mlx5_core": "5.0-0" if kernel < (5, 8) else None}.get(module)


def source_version(version):
    return (version or "inbox").encode().hex().upper().ljust(23, "A")[:23]


def draw(tree, host):
    _modules(tree, host)
    _processes(tree, host)
    cpu = _CPUS[host.cpu] + " hypervisor" * (host.guest and host.cpu != "arm")
    tree.put("/proc", cmdline=host.cmdline, cpuinfo=f"processor\t: 0\n{cpu}\n", meminfo="MemTotal: 263921408 kB")
    tree.put("/proc", version=f"Linux version {host.kernel} (builder@example) #1 SMP")
    tree.put("/proc", stat=f"btime {host.booted_at:.0f}")
    tree.put("/proc/sys/kernel", osrelease=host.kernel, hostname=host.name, arch=host.architecture, dmesg_restrict=1)
    tree.put("/proc/sys/kernel/random", boot_id=host.boot_id)
    root = "tmpfs / tmpfs rw,relatime 0 0" if host.stateless else "/dev/sda2 / ext4 rw,relatime 0 0"
    mounts = [root, "proc /proc proc rw 0 0", "sysfs /sys sysfs rw 0 0", "tmpfs /run tmpfs rw 0 0", *host.mounts]
    details = (
        f"{at} 1 0:{at} / {target} rw - {kind} {source} {options}"
        for at, (source, target, kind, options, *_rest) in enumerate(map(str.split, mounts), 20)
    )
    tree.put("/proc/self", mounts="\n".join(mounts), mountinfo="\n".join(details))
    tree.link("/proc/mounts", "/proc/self/mounts")
    for name in ("fd", "exe", "status", "stat", "environ", "cmdline", "comm", "maps"):
        tree[f"/proc/self/{name}"] = ("link", f"/.sim/proc/self/{name}")
    for name in ("net", "mnt", "pid"):
        tree[f"/proc/self/ns/{name}"] = ("link", f"{name}:[4026531840]")


def _modules(tree, host):
    lines = []
    vendor = loaded_version(host)
    for name in loaded_modules(host):
        from_vendor = vendor and name.startswith(_VENDOR_MODULES)
        lines.append(f"{name} 131072 0 - Live 0x0000000000000000" + (" (OE)" if from_vendor else ""))
        folder = f"/sys/module/{name}"
        tree.put(folder, initstate="live", refcnt=0, taint="OE" if from_vendor else "")
        tree.put(folder, srcversion=source_version(vendor if from_vendor else None))
        version = vendor if from_vendor else inbox_version(host, name)
        if version and name in ("mlx5_core", "mlx4_core"):
            tree.put(folder, version=version)
    tree.put("/proc", modules="\n".join(lines))


def processes(host):
    """Return (pid, Process, in a container) for all that runs, the holders of devices included."""
    running = [(Process("systemd"), False), (Process("sshd"), False), *((each, False) for each in host.processes)]
    nodes = {device.function.address: device.verbs for device in topology.rdma_devices(host) if device.function}
    groups = sysfs.iommu_groups(host)
    for function in topology.functions(host):
        holder = function.record.holder
        if holder == "guest":
            files = ["/dev/kvm", "/dev/vfio/vfio", f"/dev/vfio/{groups[function.address]}"]
            arguments = ["-device", f"vfio-pci,host={function.address}"]
            running.append((Process("qemu-system-x86_64", files, arguments=arguments), False))
        elif holder:
            files = [f"/dev/infiniband/{nodes[function.address]}"] if function.address in nodes else []
            running.append((Process("pause") if holder == "container" else Process("ib_write_bw", files), holder))
    return [(1000 + at if at else 1, each, holder == "container") for at, (each, holder) in enumerate(running)]


def _processes(tree, host):
    for pid, process, contained in processes(host):
        folder = f"/proc/{pid}"
        command = "".join(f"{word}\0" for word in (process.name, *process.arguments))
        tree.put(folder, comm=process.name[:15], cmdline=command.encode())
        tree.put(folder, limits=f"{'Max locked memory':26}{process.memlock:<21}{process.memlock:<21}bytes")
        tree.put(folder, cgroup="0::/kubepods.slice/pod" if contained else "0::/system.slice")
        tree[f"{folder}/ns/net"] = ("link", f"net:[{4026532000 + pid if contained else 4026531840}]")
        tree[f"{folder}/fd"] = ("folder", 0o700)
        for descriptor, target in enumerate(["/dev/null"] * 3 + process.files):
            tree[f"{folder}/fd/{descriptor}"] = ("link", target)
