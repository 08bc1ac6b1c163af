"""The hosts and files with which each recipe begins."""

import subprocess

from tests.sim import Driver, Port, bundles, repositories
from tests.sim.wire import Wire

from . import hardware
from .hardware import CURRENT, DOCA, OLD, card, host

_FIRMWARE = "fabric_firmware:\n  - {version: auto}\nfabric_firmware_images: [firmware]\n"
_ACTIVATION = "fabric_activate: auto\nfabric_scheduler: slurm\n"
_IPOIB = ("ibs1f0",)
JOB_SECONDS = 36000


def _slurm_node(name, *cards, **fields):
    return host(name, *cards, processes=["slurmd"], **fields)


def first_audit(site):
    site.add("gpu", host("gpu001", card(), card()), host("gpu002", card(), card()))
    site.add("gpu", host("gpu003", card(OLD), card(OLD)))


def answer_a_cve(site):
    _fixed, exposed, _affected = site.add(
        "compute", _slurm_node("node1"), _slurm_node("node2", card(OLD)), _slurm_node("node3", card(OLD))
    )
    assert not exposed.module("sriov_vfs", {"device": "0000:3b:00.0", "vfs": 2, "identity": "auto"})["failed"]
    site.write("host_vars/node2.yml", "fabric_sriov:\n  - {family: connectx7, vfs: 2, identity: auto}\n")
    (site.folder / "firmware").mkdir()
    site.stand_in_slurm()


def move_to_doca(site):
    gpu_card = card("28.39.2048", gpu=True)
    nodes = site.add("gpu", *(_slurm_node(name, gpu_card, package_manager="apt") for name in ("gpu001", "gpu002")))
    for node in nodes:
        hardware.install(node, "mlnx_ofed", "23.10-1.1.9.0", hardware.gpu_driver("570.1-1"))
        node.path("/etc/modules-load.d").mkdir(exist_ok=True)
        with node.edit() as state:
            state.peer_memory = True  # someone has loaded it by hand
    hardware.mirror(site, nodes, DOCA, hardware.gpu_driver("570.1-1"))
    hardware.download(site)
    site.stand_in_slurm()


def replace_a_card(site):
    wire, settings = Wire(), {"NUM_OF_VFS": 16}
    hosts = [_slurm_node("gpu001", card(nvconfig=settings))]
    hosts += [_slurm_node("gpu002", card(nvconfig=settings, ports=[Port(up=False)]))]
    site.add("gpu", *(wire.plug(one, gbps=385, netdevs=_IPOIB) for one in hosts))
    policy = (
        f'fabric_firmware:\n  - {{family: connectx7, version: "{CURRENT}"}}\nfabric_firmware_images: [firmware]\n'
        "fabric_nvconfig:\n  - {family: connectx7, settings: {NUM_OF_VFS: 16}}\n"
        "fabric_expect:\n  - {adapters: 1, active_ports: 1, port_rate: 400}\n"
    )
    site.write("group_vars/gpu.yml", policy + _ACTIVATION)
    hardware.download(site)
    site.stand_in_slurm()


def set_up_vfs(site):
    site.add("hypervisors", *(host(name, card(ports=2, link_layer="ethernet", rate=200)) for name in ("hv1", "hv2")))


def update_a_slurm_cluster(site):
    site.add("compute", *(_slurm_node(f"node{number}", card(OLD)) for number in (1, 2, 3)))
    hardware.download(site)
    slurm = site.stand_in_slurm()
    for number, name in enumerate(site.fleet.nodes, 1):
        slurm.submit(name, number * JOB_SECONDS)


def rollout_stopped(site):
    loose = card(OLD, ports=[Port(down_after_activation=True)])
    site.add("compute", _slurm_node("node1", card(OLD)), _slurm_node("node2", loose), _slurm_node("node3", card(OLD)))
    site.write("group_vars/compute.yml", f"{_FIRMWARE}{_ACTIVATION}fabric_serial: 1\nfabric_settle_time: 0\n")
    hardware.download(site)
    site.stand_in_slurm()
    site.finish()
    night = ". ./activate && ansible-playbook -i inventory.yml -b rdma.fabric.compliance >last-night.log 2>&1"
    done = subprocess.run(["bash", "-c", night], cwd=site.folder, stdin=subprocess.DEVNULL, check=False)
    assert done.returncode == 2, (site.folder / "last-night.log").read_text()


def find_the_slow_node(site):
    wire = Wire()
    cards = {"gpu001": card(gpu=True), "gpu002": card(gpu=True, pcie_width=8), "gpu003": card(gpu=True, acs=True)}
    for name, one in cards.items():
        site.add("gpu", wire.plug(host(name, one), gbps=385 if one.pcie_width == 16 else 195, netdevs=_IPOIB))


def new_driver(site):
    release = "26.04-0.8.6.0"
    nodes = site.add("compute", *(_slurm_node(name, package_manager="apt") for name in ("node1", "node2")))
    for node in nodes:
        hardware.install(node, "doca", DOCA)
    hardware.mirror(site, nodes, release)
    updater = bundles.updater_package(release, bundles.mfa_archive([hardware.image("28.49.1014")]))
    site.write(f"vendor/mlnx-fw-updater_{release}_amd64.deb", repositories.deb(updater))
    site.stand_in_slurm()


def provision_a_node(site):
    wire, fields = Wire(), {"package_manager": "apt", "bootloader": "grub", "driver": Driver()}
    hosts = [host("node1", cmdline="ro intel_iommu=on iommu=pt"), host("node2", card(OLD), **fields)]

    _good, new = site.add("compute", *(wire.plug(one, gbps=385, netdevs=_IPOIB) for one in hosts))
    hardware.mirror(site, [new], DOCA)
    hardware.download(site)


SCENARIOS = {
    build.__name__.replace("_", "-"): build
    for build in (
        first_audit,
        answer_a_cve,
        move_to_doca,
        replace_a_card,
        set_up_vfs,
        update_a_slurm_cluster,
        rollout_stopped,
        find_the_slow_node,
        new_driver,
        provision_a_node,
    )
}
