"""What a simulated host can be busy with. `using(host, nfs_client(...), opensm("mlx5_0"))` returns a changed copy.

Each use is a dict of Host fields, laid out as the kernel or the daemon has it.
"""

import socket
import sys

from .model import Process

_LIO = "/sys/kernel/config/target"


def using(host, *uses):
    for use in uses:
        old = {field: getattr(host, field) for field in use}
        host = host.but(
            **{field: old[field] | new if field == "files" else old[field] + new for field, new in use.items()}
        )
    return host


def _folder(path, **values):
    return {f"{path}/{name}": f"{value}\n" for name, value in values.items()}


def idle_storage_modules():
    """The modules that rdma-core loads on every host, with nothing set up."""
    files = _folder(_LIO, version="Target Engine Core ConfigFS Infrastructure v5.0") | _iscsi_host(0, "iscsi_tcp")
    return {"modules": ["rpcrdma", "ib_iser", "ib_isert", "ib_srp", "ib_srpt"], "files": files}


def nfs_client(server, point="/home", proto="rdma"):
    mount = f"{server}:/export {point} nfs4 rw,vers=4.2,hard,proto={proto},port=20049,addr={server} 0 0"
    return {"modules": ["rpcrdma"], "mounts": [mount]}


def nfs_server(rdma=True, threads=8, exports="/export\t*(rw)\n"):
    files = _folder("/proc/fs/nfsd", threads=threads, portlist="rdma 20049\n" * rdma + "tcp 2049")
    return {"modules": ["nfsd", "rpcrdma"], "files": files | {"/var/lib/nfs/etab": exports}}


def _iscsi_host(number, driver, target="203.0.113.1"):
    return (
        _folder(f"/sys/class/scsi_host/host{number}", proc_name=driver)
        | _folder(f"/sys/class/iscsi_host/host{number}/device/session{number + 1}", uevent="")
        | _folder(f"/sys/class/iscsi_connection/connection{number + 1}:0", address=target)
    )


def iser_client(target):
    return {"modules": ["ib_iser"], "files": _iscsi_host(6, "iscsi_iser", target)}


def iser_target(address="0.0.0.0", iser=True):
    portal = f"{_LIO}/iscsi/iqn.2020-01.example:store/tpgt_1/np/{address}:3260"
    return {"modules": ["ib_isert"], "files": _folder(portal, iser=int(iser)) | _folder(f"{_LIO}/iscsi", lio_version=4)}


def srp_client(rdma_device):
    files = _folder("/sys/class/scsi_host/host7", proc_name="ib_srp", local_ib_device=rdma_device)
    return {"modules": ["ib_srp"], "files": files}


def srp_target(gid):
    return {"modules": ["ib_srpt"], "files": _folder(f"{_LIO}/srpt/0x{gid.replace(':', '')}/tpgt_1", enable=1)}


def nvme_client(target, transport="rdma"):
    files = _folder("/sys/class/nvme/nvme1", transport=transport, address=f"traddr={target},trsvcid=4420")
    return {"modules": ["nvme_rdma"], "files": files}


def nvme_target(address, transport="rdma", exporting=True):
    port = "/sys/kernel/config/nvmet/ports/1"
    files = _folder(port, addr_trtype=transport, addr_traddr=address)
    if exporting:
        files |= _folder(f"{port}/subsystems/store", attr_allow_any_host=1)
    return {"modules": ["nvmet", f"nvmet_{transport}"], "files": files}


def lustre(address=None, server=False):
    """Without an address, LNet's table cannot be read."""
    mount = (
        "/dev/sdb /mnt/ost0 lustre ro,svname=fs-OST0000 0 0"
        if server
        else "203.0.113.1@o2ib:/fs /scratch lustre rw 0 0"
    )
    table = f"nid status alive refs peer rtr max tx min\n0@lo up 0 2 0 0 0 0 0\n{address}@o2ib up -1 1 8 0 256 256 250"
    files = _folder("/sys/kernel/debug/lnet", nis=table) if address else {}
    return {"modules": ["lnet", "ko2iblnd"], "mounts": [mount], "files": files}


def gpfs(server=False):
    member = "%%home%%:20_MEMBER_NODE::1:1:this:198.51.100.7:this.example:client::::::this.example:this:::Linux:N:"
    disk = f"%%home%%:60_SG_DISKS:fs:1:nsd1:0:-1:dataAndMetadata::nsd:other.example{',this.example' * server}:"
    files = _folder("/var/mmfs/gen", mmfsNodeData=member, mmsdrfs=f"{member}\n{disk}")
    return {"processes": [Process("mmfsd")], "mounts": ["fs /gpfs gpfs rw,relatime 0 0"], "files": files}


def opensm(rdma_device, name="opensm"):
    files = {f"/sys/class/infiniband_mad/{node}/ibdev": f"{rdma_device}\n" for node in ("umad0", "issm0")}
    return {"processes": [Process(name, ["/dev/infiniband/umad0", "/dev/infiniband/issm0"])], "files": files}


def guest(name):
    """A guest with no VF. For one that has, see Vf(holder="guest")."""
    return {"processes": [Process("qemu-system-x86_64", arguments=["-name", f"guest={name},debug-threads=on"])]}


def ssh_session(client, server, port=22):
    """An established socket of sshd, by which a connection is found when sudo has dropped SSH_CONNECTION."""
    own, peer = (f"{int.from_bytes(socket.inet_aton(end), sys.byteorder):08X}" for end in (server, client))
    heading = "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode"
    row = f"   0: {own}:{port:04X} {peer}:C366 01 00000000:00000000 02:000A0000 00000000     0        0 4711 2"
    return {"processes": [Process("sshd", ["socket:[4711]"])], "files": {"/proc/net/tcp": f"{heading}\n{row}\n"}}
