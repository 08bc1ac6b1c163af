"""Simulated clusters whose cards need a burn, for the tests of rollouts."""

import json

from tests.sim import Card, Fleet, Host
from tests.sim.images import firmware_image

JOURNAL = "/var/lib/rdma-fabric/journal.jsonl"
# For each family: a PSID that no real card has, the image layout, the old version and the wanted one.
BOARDS = {
    "connectx3": ("TST_0000000003", "FS2", "2.35.5100", "2.42.5000"),
    "connectx4lx": ("TST_0000000004", "FS3", "14.25.1020", "14.32.1908"),
    "connectx5": ("TST_0000000005", "FS4", "16.28.2006", "16.35.8002"),
    "connectx6dx": ("TST_0000000006", "FS4", "22.36.1010", "22.39.8002"),
}
OLD, NEW = BOARDS["connectx5"][2:]


def outdated(family="connectx5", **fields):
    psid, _layout, old, _new = BOARDS[family]
    return Card(family, old, psid=psid, **fields)


def node(name, *families, **fields):
    return Host(name, [outdated(family) for family in families or ["connectx5"]], **fields)


def cluster(folder, *hosts, **variables):
    """A fleet with the images of BOARDS, and a policy that brings every card to its wanted version."""
    images = folder / "images"
    images.mkdir(parents=True)
    for family, (psid, layout, _old, new) in BOARDS.items():
        (images / f"{family}.bin").write_bytes(firmware_image(layout, psid, new))
    policy = {
        "fabric_firmware": [{"version": "auto"}, {"family": "connectx3", "version": BOARDS["connectx3"][3]}],
        "fabric_firmware_images": [str(images)],
        "fabric_cache_dir": str(folder / "cache"),
        "fabric_activate": "auto",
        "fabric_settle_time": 0,
    }
    return Fleet(folder / "fleet", *hosts, variables=policy | variables)


def burnt(host):
    """The versions that were really written to a host's cards."""
    return [burn.image_version for burn in host.burns if burn.outcome == "burnt"]


def running(host):
    return [card.firmware for card in host.cards]


def journal(host):
    path = host.path(JOURNAL)
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def outcomes(result):
    return {name: (host["outcome"] or {}).get("state") for name, host in result.report["hosts"].items()}


def reason(result, name):
    return result.report["hosts"][name]["outcome"]["reason"]
