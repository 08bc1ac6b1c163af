"""The command `practice`: what a person does in the machine room, and what time does to jobs."""

import json
import sys

from tests.sim import assemble
from tests.sim.schedulers import Slurm

from . import hardware
from .site import Site


def download(site):
    hardware.download(site)
    return f"The image of {hardware.CURRENT} is in firmware/."


def swap_card(site):
    node = site.fleet["gpu002"]
    with node.edit() as host:
        host.cards = [hardware.card(hardware.OLD, identity=host.cards[0].identity + 1)]
        assemble.complete(host)
    node.power_cycle()
    return "gpu002 has a card from the spares shelf, and is up again."


def end_jobs(site):
    slurm = Slurm.open(site.hidden / "slurm")
    draining = [name for name in site.fleet.nodes if "DRAIN" in slurm.state(name)]
    for name in draining:
        slurm.end_jobs(name)
    return f"The jobs on {', '.join(draining)} have ended." if draining else "No node is draining."


def reseat_cable(site):
    with site.fleet["node2"].edit() as host:
        host.cards[0].all_ports[0].up = True
    return "The port of node2 has a link again."


def reseat_card(site):
    node = site.fleet["gpu002"]
    with node.edit() as host:
        host.cards[0].pcie_width = 16
    node.write("/etc/wire.json", json.dumps(json.loads(node.read("/etc/wire.json")) | {"gbps": 385}))
    return "The card of gpu002 has all its lanes again."


ACTIONS = {
    "answer-a-cve": {"download": download},
    "replace-a-card": {"swap-card": swap_card},
    "update-a-slurm-cluster": {"end-jobs": end_jobs},
    "rollout-stopped": {"reseat-cable": reseat_cable},
    "find-the-slow-node": {"reseat-card": reseat_card},
}


def main(folder, recipe, *words):
    actions = ACTIONS.get(recipe, {})
    if len(words) != 1 or words[0] not in actions:
        steps = f"only: practice {', '.join(actions)}" if actions else "no step that begins with `practice`."
        sys.exit(f"This recipe has {steps}")
    print(actions[words[0]](Site(folder, recipe)))


if __name__ == "__main__":
    main(*sys.argv[1:])
