"""Simulated clusters with Broadcom and Intel cards that need a flash."""

import hashlib

from tests.integration.clusters import cluster
from tests.sim import Card
from tests.sim.vendor_images import broadcom_package, pldm_package

# For each kind of card: the old version and the wanted one.
VERSIONS = {"broadcom": ("218.1.220.0", "236.1.155.0"), "intel-e810": ("3.10", "4.60")}
PINS = [{"vendor": family.partition("-")[0], "version": new} for family, (_old, new) in VERSIONS.items()]


def outdated_card(family, **fields):
    return Card(family, VERSIONS[family][0], **fields)


def add_images(folder, which):
    """`which` is 0 for the old versions, and 1 for the wanted ones."""
    package, nvm = (versions[which] for versions in VERSIONS.values())
    content = broadcom_package(package)
    (folder / f"e810-{nvm}.bin").write_bytes(pldm_package(nvm))
    (folder / f"thor-{package}.pkg").write_bytes(content)
    with open(folder / "manifest.yml", "a") as manifest:
        manifest.write(f"- path: thor-{package}.pkg\n  board_id: BCM957508-P2100G\n  version: {package}\n")
        manifest.write(f"  sha256: '{hashlib.sha256(content).hexdigest()}'\n")


def vendor_cluster(folder, *hosts, **variables):
    policy = {"fabric_vendors": ["nvidia", "broadcom", "intel"], "fabric_firmware": [{"version": "auto"}, *PINS]}
    fleet = cluster(folder, *hosts, **policy | variables)
    add_images(folder / "images", 1)
    return fleet
