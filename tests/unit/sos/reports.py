"""sos reports as mappings of paths to text, under the names that sos 4 and EL6's sos 2.2 give. A Path is a link."""

import io
import tarfile
from pathlib import Path

LSPCI = "sos_commands/pci/lspci_-nnvv"
DMESG = "sos_commands/kernel/dmesg"
UDEV = "sos_commands/devices/udevadm_info_--export-db"
DEVINFO = "sos_commands/infiniband/ibv_devinfo_-v"
DEVLINK = "sos_commands/networking/devlink_dev_info"
RPMS = "sos_commands/rpm/sh_-c_rpm_--nodigest_-qa_--qf_-59_NVRA_INSTALLTIME_date_sort_-V"
JOURNAL = "sos_commands/logs/journalctl_--no-pager_--boot"
PAGE_FAULT = "mlx5_core 0000:3b:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0021 address=0xfe00 flags=0x0020]"

_LSPCI = """\
00:00.0 Host bridge [0600]: Intel Corporation Sky Lake-E DMI3 Registers [8086:2020] (rev 07)
3b:00.0 Ethernet controller [0200]: Mellanox Technologies MT2892 Family [ConnectX-6 Dx] [15b3:101d]
\tSubsystem: Mellanox Technologies Device [15b3:0016]
\tNUMA node: 1
\tIOMMU group: 40
\tCapabilities: [60] Express (v2) Endpoint, MSI 00
\t\tLnkCap:\tPort #0, Speed 16GT/s, Width x16, ASPM not supported
\t\tLnkSta:\tSpeed 16GT/s (ok), Width x16 (ok)
\tCapabilities: [48] Vital Product Data
\t\tProduct Name: Test adapter
\t\tRead-only fields:
\t\t\t[PN] Part number: TEST-0001
\t\t\t[SN] Serial number: SN0001
\t\tEnd
\tCapabilities: [180 v1] Single Root I/O Virtualization (SR-IOV)
\t\tIOVCtl:\tEnable+ Migration- Interrupt- MSE+ ARIHierarchy+
\t\tInitial VFs: 8, Total VFs: 8, Number of VFs: 1, Function Dependency Link: 00
\t\tVF offset: 2, stride: 1, Device ID: 101e
\tKernel driver in use: mlx5_core

3b:00.2 Ethernet controller [0200]: Mellanox Technologies ConnectX Family mlx5Gen Virtual Function [15b3:101e]
\tCapabilities: [60] Express (v2) Endpoint, MSI 00
\tKernel driver in use: vfio-pci
"""
_DEVINFO = """\
hca_id:\t{name}
\ttransport:\t\t\tInfiniBand (0)
\tfw_ver:\t\t\t\t{firmware}
\tnode_guid:\t\t\t{guid}
\tsys_image_guid:\t\t\t{guid}
\tvendor_part_id:\t\t\t{part}
\tboard_id:\t\t\t{psid}
\t\tport:\t1
\t\t\tstate:\t\t\tPORT_ACTIVE (4)
\t\t\tlink_layer:\t\t{layer}
"""
_VERBOSE = "\t\t\tactive_width:\t\t4X (2)\n\t\t\tactive_speed:\t\t25.0 Gbps (32)\n\t\t\tphys_state:\t\tLINK_UP (5)\n"


def modern(serial="01"):
    """A healthy EL9 host under DOCA, with a ConnectX-6 Dx whose one VF a guest holds."""
    card = "P: /devices/pci0000:3a/0000:3a:00.0/0000:3b:00.0"
    device = {"name": "mlx5_0", "firmware": "22.47.2682", "part": 4125, "psid": "MT_TEST00000001", "layer": "Ethernet"}
    return {
        "etc/os-release": Path("../usr/lib/os-release"),
        "usr/lib/os-release": 'ID="rocky"\nID_LIKE="rhel"\nVERSION_ID="9.6"\nPRETTY_NAME="Rocky Linux 9.6"\n',
        "installed-rpms": Path(RPMS),
        RPMS: "doca-ofed-3.2.1-044000.x86_64  Mon\nofed-scripts-25.10-OFED.25.10.2.4.1.x86_64  Mon\n",
        "proc/cmdline": "ro iommu=pt\n",
        "proc/cpuinfo": "vendor_id\t: GenuineIntel\nflags\t\t: fpu\n",
        "proc/modules": "".join(f"{name} 1 0 - Live 0x0 (OE)\n" for name in ("mlx5_ib", "ib_core", "mlx5_core")),
        "sys/module/mlx5_core/version": "25.10-2.4.1\n",
        "sos_commands/host/uptime": " 10:00:00 up 12 days,  3:04,  1 user,  load average: 0.00, 0.00, 0.00\n",
        "sos_commands/kernel/uname_-a": "Linux n1 5.14.0-570.el9.x86_64 #1 SMP x86_64 x86_64 x86_64 GNU/Linux\n",
        DMESG: "[    0.000000] Linux version 5.14.0-570.el9.x86_64\n"
        "[    0.500000] iommu: Default domain type: Passthrough (set via kernel command line)\n",
        LSPCI: _LSPCI,
        UDEV: f"{card}\nE: DRIVER=mlx5_core\nE: PCI_CLASS=20000\nE: PCI_ID=15B3:101D\n\n"
        f"{card}/infiniband/mlx5_0\n\n{card}/net/ens1\n",
        DEVINFO: _DEVINFO.format(guid=f"b8ce:f603:0000:00{serial}", **device) + _VERBOSE,
        DEVLINK: "pci/0000:3b:00.0:\n  driver mlx5_core\n  versions:\n      fixed:\n        fw.psid MT_TEST00000001\n"
        "      running:\n        fw.version 22.47.2682\n      stored:\n        fw.version 22.47.2682\n",
        "sos_commands/networking/ip_-s_-d_link": "2: ens1: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 1500 state UP\n"
        f"    link/ether b8:ce:f6:00:00:{serial} brd ff:ff:ff:ff:ff:ff\n"
        f"    vf 0     link/ether 02:00:00:00:00:{serial} brd ff:ff:ff:ff:ff:ff, spoof checking off, trust off\n",
        "sos_commands/networking/ethtool_-i_ens1": "driver: mlx5_core\nversion: 25.10-2.4.1\n"
        "firmware-version: 22.47.2682 (MT_TEST00000001)\nbus-info: 0000:3b:00.0\n",
    }


def el6(rdma_modules=("svcrdma", "xprtrdma")):
    """An NFS server on CentOS 6.5 with a ConnectX-3, which has crashed and come back."""
    kernel = "2.6.32-431.29.2.el6.x86_64"
    rpms = "sos_commands/rpm/rpm_-qa_--qf_NAME_-_VERSION_-_RELEASE_._ARCH_INSTALLTIME_date_--"
    modules = ("nfsd", "sunrpc", *rdma_modules, "mlx4_en", "mlx4_ib", "ib_core", "mlx4_core", "compat")
    device = {"name": "mlx4_0", "firmware": "2.32.5100", "part": 4099, "psid": "MT_1090120019", "layer": "InfiniBand"}
    return {
        "etc/redhat-release": "CentOS release 6.5 (Final)\n",
        "installed-rpms": Path(rpms),
        rpms: "mlnxofed-docs-2.3-1.0.1.noarch  Tue\nofed-scripts-2.3-OFED.2.3.1.0.1.x86_64  Tue\n",
        "proc/cmdline": "ro root=/dev/sda1\n",
        "proc/cpuinfo": "vendor_id\t: GenuineIntel\n",
        "sos_commands/kernel/uname_-a": f"Linux nfs1.example {kernel} #1 SMP Tue 2014 x86_64 x86_64 x86_64 GNU/Linux\n",
        "sos_commands/kernel/lsmod": "Module  Size  Used by\n" + "".join(f"{name}  1  0\n" for name in modules),
        "sos_commands/general/uptime": " 09:30:00 up 25 min,  1 user,  load average: 0.00, 0.00, 0.00\n",
        "sos_commands/general/dmesg_now": f"Linux version {kernel}\n"
        "mlx4_en: Mellanox ConnectX HCA Ethernet driver v2.3-1.0.1 (Sep 10 2014)\n",
        "sos_commands/hardware/lspci": "lspci:\n\n"
        "04:00.0 Network controller: Mellanox Technologies MT27500 Family [ConnectX-3]\n\nlspci -nvv:\n\n"
        "04:00.0 0280: 15b3:1003\n\tCapabilities: [60] Express (v2) Endpoint, MSI 00\n"
        "\t\tLnkCap:\tPort #8, Speed 8GT/s, Width x8\n\t\tLnkSta:\tSpeed 8GT/s, Width x8, TrErr-\n"
        "\tKernel driver in use: mlx4_core\n\nlspci -tv:\n\n-[0000:00]-+-03.0-[04]----00.0  Mellanox Technologies\n",
        "sos_commands/infiniband/ibv_devinfo": _DEVINFO.format(guid="f452:1403:0000:0010", **device),
        "sos_commands/networking/ip_link": "4: ib0: <BROADCAST,MULTICAST,UP,LOWER_UP> mtu 65520 state UP\n"
        "    link/infiniband a0:00:01:00:fe:80:00:00:00:00:00:00:f4:52:14:03:00:00:00:11 brd 00:ff\n",
        "sos_commands/networking/ethtool_-i_ib0": "driver: ipoib\nversion: 1.0.0\nbus-info: 0000:04:00.0\n",
        "var/log/messages-20141019": f"Oct 13 08:00:00 nfs1 kernel: Linux version {kernel}\n",
        "var/log/messages": "Oct 20 09:01:00 nfs1 kernel: [<ffffffffa07316d7>] rdma_cma_handler+0xd7/0x150 [svcrdma]\n"
        "Oct 20 09:02:00 other kernel: [<ffffffffa0731000>] rpcrdma_run_tasklet+0x87/0xb0 [xprtrdma]\n"
        f"Oct 20 09:05:00 nfs1 kernel: Linux version {kernel}\n",
    }


def without(files, *fragments):
    kept = {name: text for name, text in files.items() if not any(fragment in name for fragment in fragments)}
    assert len(kept) < len(files)
    return kept


def as_folder(files, path):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (path / name).symlink_to(content)
        else:
            (path / name).write_text(content)
    return path


def as_archive(files, path, compression="gz", top="sosreport-n1-2026-12-01-abcdefg/"):
    with tarfile.open(path, f"w:{compression}") as archive:
        for name, content in files.items():
            member, data = tarfile.TarInfo(top + name), b""
            if isinstance(content, Path):
                member.type, member.linkname = tarfile.SYMTYPE, str(content)
            else:
                data = content.encode()
                member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return path
