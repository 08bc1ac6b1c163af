"""A host that is only data. It is a rollout's Target, its observer and its scheduler's node."""

import os
import pickle
import time

from ansible_collections.rdma.fabric.plugins.module_utils.schedulers import interface, service
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.target import ConnectionLost
from ansible_collections.rdma.fabric.plugins.plugin_utils.store.records import Observation
from tests.unit import builders

OLD, NEW = "22.39.8002", "22.47.2682"
VULNERABLE, NEWER = "22.36.1010", "22.48.1000"


class FakeHost:
    """`calls` lists all that was done to it. `before` has, by such a name, what happens to the host first."""

    def __init__(self, name, clock, running=OLD, groups=(), stateless=False):
        self.name = self.delegate = name
        self.clock, self.groups = clock, list(groups)
        self.card = builders.adapter(running=running)
        self.settings = {"NUM_OF_VFS": {"default": "8", "current": "8", "next_boot": "8"}}
        lines = [{"name": "Linux", "cmdline": "ro"}]
        boot = {"loader": "grub", "refusal": None, "entries": lines, "templates": lines, "vfio": []}
        system = {"boot_id": "boot-1", "stateless": stateless}
        self.facts = builders.facts(self.card, system=system, boot=boot, vf_persistence={"systemd": True, "pfs": []})
        self.stateless, self.state_folder, self.prefetched = None, "", set()
        self.lease = self.mark = self.mark_reason = self.unready = self.interruption = None
        self.reachable = self.carries_traffic = True
        self.busy_until, self.power = 0, None
        self.calls, self.before, self.failing = [], {}, set()

    @property
    def journal(self):
        return self.facts["journal"]

    def _record(self, call):
        self.calls.append(call)
        self.before.get(call, lambda: None)()

    def set_port(self, state):
        self.card["ports"][0]["state"] = state

    def store(self, version):
        self.card["firmware"]["stored"] = version

    def disconnect(self):
        self.reachable = False

    def reboot(self):
        self._record("reboot")
        system = self.facts["system"]
        system["boot_id"] += "+"
        system["cmdline"] = self.facts["boot"]["entries"][0]["cmdline"]
        self._reload_card()

    def _reload_card(self):
        self.card["firmware"]["running"] = self.card["firmware"]["stored"]
        for values in self.settings.values():
            values["current"] = values["next_boot"]
        self.card["vfs"].clear()
        self.card["pfs"][0]["num_vfs"] = 0

    def observe(self, topics=()):
        if not self.reachable:
            return Observation(reason="no route to host", unreachable=True)
        facts = pickle.loads(pickle.dumps(self.facts))
        if "nvconfig" in topics and facts["adapters"]:
            facts["adapters"][0]["nvconfig"] = {name: dict(values) for name, values in self.settings.items()}
        return Observation(facts)

    # The scheduler's node

    def look_up(self):
        self._record("look up")
        return self.node_state()

    evicts = False

    @property
    def siblings(self):
        return list(self.peers)

    def of(self, sibling):
        return self.peers[sibling]

    def look_up_many(self, siblings):
        self._record("look up")
        return {name: self.peers[name].node_state() for name in siblings}

    def node_state(self):
        busy = self.clock.time() < self.busy_until
        work = {"busy": busy, "jobs": ["1"] * busy, "busy_until": self.busy_until if busy else None}
        condition = {"unready": self.unready, "interruption": self.interruption}
        work["idle_since"] = None if busy else self.busy_until or None
        return {"mark": self.mark, "reason": self.mark_reason, "known": True, **work, **condition}

    def change(self, state, reason, wait):
        before = self.mark
        if self.mark != "foreign" and not (state == "drained" and self.mark):
            self._record(state)
            self.mark, self.mark_reason = service.wanted(
                state, interface.Status(self.mark, self.mark_reason, False), reason
            )[:2]
        self.clock.sleep(max(min(wait, self.busy_until - self.clock.time()), 0))
        now = self.node_state()
        is_busy = state == "drained" and (now["busy"] or self.interruption)
        state = "left" if self.mark == "foreign" and state != "drained" else state
        now["last_busy"] = self.clock.time() if now["busy"] else now["idle_since"]
        return {**now, "changed": self.mark != before, "outcome": "busy" if is_busy else state, "detail": "a job"}

    # The Target

    def run_module(self, name, arguments):
        self._record(name)
        if not self.reachable:
            raise ConnectionLost("no route to host")
        if name in self.failing:
            return {"failed": True, "msg": f"{name} broke"}
        return getattr(self, f"_{name}")(**arguments)

    def reconnect(self):
        self._record("reconnect")

    def _stamped(self, entries, write):
        stamp = {"schema": 1, "boot_id": self.facts["system"]["boot_id"], "device": None, "from": None, "to": None}
        stamp["time"] = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.clock.time()))
        entries = [{**stamp, **entry} for entry in entries]
        self.journal.extend(entries if write else [])
        return entries

    def _host_lease(self, run, claim, evict, entries, stateless):
        if self.lease and self.lease["run"] not in (run, evict):
            return {"rival": self.lease, "journal": []}
        self.lease = claim
        return {"rival": None, "journal": self._stamped(entries, not stateless)}

    def _hca_firmware(self, cards, stateless=None, collected=()):
        results, burns = [], []
        for request in cards:
            self._record("burn")
            replaced, self.card["firmware"]["stored"] = self.card["firmware"]["stored"], request["version"]
            burn = {"device": request["device"], "to": request["version"], "replaced": replaced}
            own = {"from": self.card["firmware"]["running"], "psid": self.card["psid"], "id": os.urandom(8).hex()}
            (entry,) = self._stamped([{"action": "firmware", "backup": None, **burn, **own}], not stateless)
            burns += [{"entry": entry, "outcome": {"changed": True}, "stateless": True}] * bool(stateless)
            results.append({**burn, "changed": True, "failed": False, "msg": ""})
        return {"cards": results, "journal": [], "burns": burns}

    def _hca_reset(self, devices, allow_disruption, journal):
        self._reload_card()
        cards = [{"device": device, "outcome": "activated", "needs": None, "msg": ""} for device in devices]
        entries = self._stamped([{"action": "reset", "device": device} for device in devices], journal)
        return {"changed": True, "cards": cards, "journal": entries}

    def _host_power(self, shut_down=None):
        return self.power.on_the_host(shut_down)

    def _kernel_args(self, present, absent, stateless):
        line = self.facts["boot"]["entries"][0]
        line["cmdline"] = " ".join([*(word for word in line["cmdline"].split() if word not in absent), *present])
        return {"changed": True, "journal": []}

    def _sriov_vfs(self, pfs, journal):
        while len(self.card["vfs"]) < pfs[0]["vfs"]:
            builders.add_vf(self.card)
        return {"pfs": [{"device": pf["device"], "changed": True, "failed": False} for pf in pfs], "journal": []}

    def _rdma_traffic(self, part, links=(), seconds=0, folder=None):
        if part == "survey":
            address = {"address": f"198.18.0.{self.name[1:]}/24", "netdev": "ib0", "gid": None, "pkey": None}
            port = {"device": "mlx5_0", "port": 1, "function": self.card["device"], "netdevs": ["ib0"], "rate": 100}
            state = {"virtual": False, "standby": False, "active": True, "addresses": [address]}
            return {"ports": [port | state], "tools": ["rping"]}
        return {
            "folder": "/tmp/servers",
            "trials": [{"tool": "rping", "error": self.link_error(link), "gbps": None} for link in links],
            "complaints": {},
        }
