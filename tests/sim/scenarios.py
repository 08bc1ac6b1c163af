"""Ready-made hosts. Each function returns a description; keywords replace fields of the Host."""

from .model import Card, Driver, Host, Port, Vf

_DOCA = Driver("doca", "25.10-2.4.1")
_OLD_USERLAND = {"iproute2": "3.10.0", "without": ["devlink"]}
GUEST_MAC = "02:11:22:33:44:55"


def _named(host, name, repaired, fields):
    return host.but(**{"name": name + "-repaired" * repaired, **fields})


def healthy(name="healthy", **fields):
    card = Card("connectx6dx", "22.47.2682", psid="MT_0000000359", part_number="MCX623106AN-CDAT")
    return _named(Host(cards=[card], driver=_DOCA), name, False, fields)


def gpu_node(name="gpu001", firmware="28.47.2682", **fields):
    card = Card("connectx7", firmware, psid="MT_0000000838", part_number="MCX75310AAS-NEAT", ports=1, rate=400)
    cards = [card.but(link_layer="infiniband", numa_node=index // 4) for index in range(8)]
    return _named(Host(cards=cards, driver=_DOCA), name, False, fields)


def incident1(name="incident1", repaired=False, **fields):
    """An iSER target oopses, on firmware that is out of step with its driver."""
    oops = [
        "iSCSI Login timeout on Network Portal 198.51.100.7:3260",
        "isert: isert_get_login_rx: isert_conn 000000004c1d77a0 interrupted before got login req",
        "BUG: unable to handle kernel NULL pointer dereference at 00000000000002a8",
        "CPU: 5 PID: 2211 Comm: iscsi_np Tainted: G           OE     4.19.0-11-amd64 #1 Debian 4.19.146-1",
        "RIP: 0010:rdma_disconnect+0xa/0x90 [rdma_cm]",
        "Call Trace:",
        " isert_conn_terminate+0x2f/0x50 [ib_isert]",
    ]
    host = Host(
        cards=[Card("connectx4lx", "14.27.1016" if repaired else "14.25.1020", psid="MT_2420110034")],
        driver=Driver("mlnx_ofed", "4.9-0.1.7.0"),
        os="debian 10",
        kernel="4.19.0-11-amd64",
        cpu="amd",
        iproute2="4.20.0",
        modules=["ib_isert", "iscsi_target_mod", "target_core_mod"],
        files={"/sys/kernel/config/target/iscsi/iqn.2020-01.example:store/tpgt_1/np/198.51.100.7:3260/iser": "1\n"},
        log=[] if repaired else oops,
    )
    return _named(host, name, repaired, fields)


def incident2(name="incident2", repaired=False, **fields):
    """NFS over RDMA crashed an EL6 server. Its twin has gone over to TCP."""
    crash = [
        "BUG: unable to handle kernel NULL pointer dereference at 00000000000001cc",
        "IP: [<ffffffff8152a1db>] _spin_lock_bh+0x1b/0x40",
        "Call Trace:",
        " [<ffffffffa05e2f0f>] svc_xprt_enqueue+0x6f/0x220 [sunrpc]",
        " [<ffffffffa07316d7>] rdma_cma_handler+0xd7/0x150 [svcrdma]",
    ]
    host = Host(
        cards=[Card("connectx3", "2.32.5100", psid="MT_1090120019", link_layer="infiniband", rate=40)],
        driver=Driver("mlnx_ofed", "2.3-1.0.1"),
        os="centos 6.5",
        kernel="2.6.32-431.29.2.el6.x86_64",
        modules=["nfsd", "sunrpc"] + ([] if repaired else ["svcrdma", "xprtrdma"]),
        previous_log=[] if repaired else crash,
        **_OLD_USERLAND,
    )
    return _named(host, name, repaired, fields)


def incident3(name="incident3", repaired=False, **fields):
    """iSER logins fail on the Connect-IB alone, because of a bug in Linux 4.6."""
    failures = [
        "iser: iser_qp_event_callback: qp event QP access error (3)",
        " connection4:0: detected conn error (1011)",
    ]
    host = Host(
        cards=[
            Card("connectx3", "2.35.5100", psid="SM_2221000001000", address="02:00.0", link_layer="infiniband"),
            Card("connectib", "10.14.1100", psid="MT_1210110019", address="81:00.0"),
        ],
        os="centos 7",
        kernel="4.6.5" if repaired else "4.6.0",
        tool_version="4.3.0",
        modules=["ib_iser", "libiscsi"],
        log=[] if repaired else failures,
        **_OLD_USERLAND,
    )
    return _named(host, name, repaired, fields)


def _incident4_host(card, **fields):
    return Host(cards=[card], os="ol 7.8", kernel="4.14.35-1902.303.5.3.el7uek.x86_64", iproute2="5.4.0", **fields)


def _incident4_card(repaired, **fields):
    return Card("connectx5ex", "16.28.2006" if repaired else "16.26.1040", psid="MT_0000000009", **fields)


def incident4_hypervisor(name="incident4", repaired=False, **fields):
    """Two VFs without a MAC, and so without a GUID; a guest holds the first."""
    vfs = [Vf(holder="guest"), Vf()]
    if repaired:
        vfs = [Vf(holder="guest", mac=GUEST_MAC), Vf(mac="02:11:22:33:44:56")]
    host = _incident4_host(
        _incident4_card(repaired, address="af:00.0", vfs=vfs),
        cmdline="BOOT_IMAGE=/vmlinuz root=/dev/mapper/ol-root ro intel_iommu=on iommu=pt",
        modules=["kvm", "kvm_intel"],
        processes=["libvirtd"],
    )
    return _named(host, name, repaired, fields)


def incident4_guest(name="incident4-guest", repaired=False, **fields):
    """The guest, where rping crashes."""
    crash = (
        "rping[3127]: segfault at 0 ip 00007f1c6a2d4c10 sp 00007f1c673a0b90 error 4"
        " in librdmacm.so.1.1.20.2[7f1c6a2cd000+15000]"
    )
    card = _incident4_card(repaired, address="00:06.0", virtual=True, node_guid=0x021122FFFE334455 if repaired else 0)
    if repaired:
        card.ports = [Port(mac=GUEST_MAC)]
    return _named(_incident4_host(card, guest=True, log=[] if repaired else [crash]), name, repaired, fields)


def incident5(name="incident5", repaired=False, **fields):
    """IOMMU page faults under NVMe over RDMA. No cure is known: its twin is the same host with a clean log."""
    faults = [
        "mlx5_core 0000:c1:00.0: AMD-Vi: Event logged [IO_PAGE_FAULT domain=0x0031 address=0x3a41c000 flags=0x0000]",
        "infiniband mlx5_0: mlx5_handle_error_cqe:332:(pid 0): WC error: 4, Message: local protection error",
        "nvme nvme3: RECV for CQE 0x000000007b0e41c2 failed with status local protection error (4)",
        "kernel BUG at drivers/iommu/amd/io_pgtable.c:485!",
    ]
    host = Host(
        cards=[Card("connectx6", psid="MT_0000000225", address="c1:00.0")],
        os="ubuntu 21.10",
        kernel="5.13.0-28-generic",
        cpu="amd",
        modules=["nvme_rdma", "nvmet_rdma", "nvmet", "nvme_fabrics"],
        log=[] if repaired else faults,
    )
    return _named(host, name, repaired, fields)


def incidents(repaired=False):
    """Return all six hosts of the five incidents."""
    makers = (incident1, incident2, incident3, incident4_hypervisor, incident4_guest, incident5)
    return [make(repaired=repaired) for make in makers]
