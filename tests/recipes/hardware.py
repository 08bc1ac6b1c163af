"""The cards, images and packages of the recipes. No real card has these PSIDs, so none takes these images."""

import shutil

from tests.sim import Card, Driver, Host, packaging, repositories
from tests.sim.images import firmware_image

PSID = "MT_TEST0000007"
OLD, CURRENT = "28.43.2566", "28.47.2682"
DOCA = "25.10-2.4.1.0"
GPU_DRIVER = "nvidia-dkms-570"


def card(firmware=CURRENT, **fields):
    usual = {"psid": PSID, "part_number": "TEST-CX7", "ports": 1, "rate": 400, "link_layer": "infiniband"}
    return Card("connectx7", firmware, **usual | fields)


def host(name, *cards, **fields):
    return Host(name, list(cards or [card()]), **{"driver": Driver("doca", "25.10-2.4.1"), **fields})


def image(version=CURRENT):
    return firmware_image("FS4", PSID, version)


def download(site):
    site.write(f"firmware/fw-ConnectX7-{CURRENT}.bin", image())


def gpu_driver(version):
    module = packaging.module_file("nvidia_peermem", repositories.KERNEL)
    package = repositories.kernel_package(GPU_DRIVER, version, {"updates/dkms/nvidia-peermem": module})
    package.maker = "NVIDIA"
    package.script += f"\nmodinfo -F version mlx5_core > {packaging.PEER_MEMORY_BUILT_FOR}"
    return package


def mirror(site, nodes, release, *further):
    """Give the hosts a signed repository of a DOCA release, as if it were on a shared file system."""
    packages = [*repositories.vendor_packages("apt", "doca", release).values(), *further]
    with repositories.publisher() as publisher:
        folder = publisher.publish("apt", site.hidden / "mirror", packages)
    site.write("doca.pub", publisher.key)
    for node in nodes:
        shutil.copytree(folder, node.path(f"/srv/mirror/doca-{release.partition('-')[0]}"))


def install(node, stack, release, *further):
    """Install a driver by hand, as the site did long ago, and boot it."""
    packages = repositories.vendor_packages("apt", stack, release)
    wanted = [packages[repositories.PROFILES[stack]], *packages[repositories.PROFILES[stack]].needs, *further]
    files = [node.write(f"/tmp/{package.name}.deb", repositories.deb(package)) for package in wanted]
    node.run("dpkg", "--install", *files).check_returncode()
    node.run("update-initramfs", "-u", "-k", repositories.KERNEL).check_returncode()
    node.reboot()
