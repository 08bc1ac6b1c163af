"""A made-up cluster of 134 hosts in twelve racks, judged and planned as under --check, with something of everything."""

import functools
import random

from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import judge, prediction
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.values import Share
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import document
from tests.unit import builders
from tests.unit.reports import fleets

BOARD, STORAGE_BOARD = "MT_0000000838", "MT_0000000359"
OLD, MINIMUM, NEW = "28.39.1002", "28.43.8002", "28.47.2682"
STORAGE_OLD, STORAGE_NEW = "22.43.8002", fleets.GOOD
GPUS = [f"gpu{number:03d}" for number in range(1, 133)]
WAIVED = {"gpu002": "CVE-2025-23262", "gpu009": "CVE-2025-23351"}
OLD_KERNEL, SMALL_MTU, NOISY, SLOW = "gpu050", "gpu033", "gpu071", "gpu120"
_ORDINARY = [name for name in GPUS if name not in (*WAIVED, OLD_KERNEL, SMALL_MTU, NOISY, SLOW)]
BEHIND = sorted([*WAIVED, *random.Random(1).sample(_ORDINARY, 27)])
AT_MINIMUM = [name for name in _ORDINARY if name not in BEHIND][::9]
# There is no image for the storage card of these.
LACKING_IMAGE = BEHIND[9:]
CANARY, *IN_WINDOW = BEHIND


def _facts(name):
    version = OLD if name in BEHIND else MINIMUM if name in AT_MINIMUM else NEW
    cards = [
        builders.adapter("connectx7", version, bus=bus, psid=BOARD, part_number="MCX75310AAS-NEA_Ax")
        for bus in ("18", "40")
    ]
    storage = STORAGE_OLD if name in LACKING_IMAGE else STORAGE_NEW
    cards.append(builders.adapter(running=storage, bus="9a", psid=STORAGE_BOARD, part_number="MCX623106AN-CDA_Ax"))
    for card in cards:
        card["ports"][0].update(mtu=9000, counters={"symbol_error": 0}, rate=100.0 if card is cards[2] else 400.0)
    if name == SMALL_MTU:
        cards[1]["ports"][0]["mtu"] = 1500
    if name == NOISY:
        cards[0]["ports"][0]["counters"] = {"symbol_error": 48211, "link_downed": 37}
    return builders.facts(*cards, system={"kernel": "5.9.16" if name == OLD_KERNEL else "6.12.30"})


def _policy(name):
    firmware = [{"psid": BOARD, "minimum": MINIMUM}, {"psid": STORAGE_BOARD, "version": STORAGE_NEW}]
    waivers = [{"rule": "firmware-vulnerable", "advisory": WAIVED[name], "reason": "No VFs"}] if name in WAIVED else []
    return {"fabric_firmware": firmware, "fabric_waivers": waivers, "fabric_activate": "auto"}


def _traffic(name):
    gbps = 187.4 if name == SLOW else 388.0 + GPUS.index(name) % 7
    peers = {"gbps": 391.0, "ports": len(GPUS), "far_below": name == SLOW}
    partners = [GPUS[GPUS.index(name) ^ 1]]
    port = {"port": "mlx5_48/1", "device": "0000:18:00.0", "address": None, "partners": partners, "detail": None}
    return [{**port, "outcome": "passed", "floor": None, "gbps": gbps, "rate": 400.0, "peers": peers}]


@functools.cache
def report(fail_on="error"):
    """Shared between tests, so copy it before changing it."""

    def planner(host):
        return builders.plan_of(host, builders.catalogue(NEW, psid=BOARD))

    draft, changed = {**document.empty("check"), "waves": [[CANARY], IN_WINDOW]}, {}
    for number, name in enumerate([*GPUS, "login1"]):
        is_gpu = name in GPUS
        host = builders.case(_facts(name) if is_gpu else builders.facts(), name, **_policy(name))
        plan, groups = planner(host), ["gpu", f"rack{number // 11 + 1}"] if is_gpu else ["service"]
        entry = document.host_entry(groups, host.policy, host.facts, judge.findings_of(host, plan))
        draft["hosts"][name] = entry = {
            **entry,
            "plan": plan.steps(),
            **({"traffic": _traffic(name)} if is_gpu else {}),
        }
        if entry["plan"]:
            changed[name] = prediction.entry_after(entry, host, plan, planner)
        if name in IN_WINDOW:
            entry["window"] = 4
    for name, predicted in prediction.of_fleet(draft["hosts"], changed, builders.TODAY).items():
        draft["hosts"][name]["predicted"] = predicted
    whole = document.conclude(draft, base.load().age(builders.TODAY), fail_on, Share(0))
    fleets.add_unreachable(whole, "store1")["hosts"]["store1"]["groups"] = ["service"]
    return fleets.dated(fleets.reconclude(whole, fail_on), "2026-12-01T06:00:00Z")
