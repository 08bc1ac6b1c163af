"""Fake hosts that can be struck at any call, and that tell a watch of all that is done to them."""

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.target import ConnectionLost
from tests.unit.rollout.fake_fleet import FakeFleet, TaskFailed
from tests.unit.rollout.fake_host import FakeHost

from .memory import MemoryRun, MemoryStore

_WRITERS = ("host_lease", "hca_firmware", "kernel_args")


class StruckHost(FakeHost):
    """`troubles` names what is wrong with it until it is repaired."""

    def __init__(self, name, fleet, **options):
        super().__init__(name, fleet.clock, **options)
        self.fleet, self.troubles = fleet, set()
        self.facts["usage"]["schedulers"] = ["slurm"]

    @property
    def firmware(self):
        return self.card["firmware"]

    @property
    def is_sound(self):
        return self.card["ports"][0]["state"] == "active"

    @property
    def is_out(self):
        return self.mark in ("ours", "held")

    def repair(self):
        self.troubles.clear()

    def _record(self, call):
        if call != "burn":  # the module has the card's lock by then
            self.fleet.moment(self)
        self.failing = set(_WRITERS) if "full disk" in self.troubles else set()
        if call in ("look up", "drained", "held", "resumed"):
            if not self.fleet.scheduler_answers:
                raise FabricError("the scheduler does not answer")
            self.fleet.watch.scheduler_call(self, call)

    def observe(self, topics=()):
        self.fleet.moment(self)
        if self.reachable:
            self.fleet.watch.look(self)
        return super().observe(topics)

    def run_module(self, name, arguments):
        result = super().run_module(name, arguments)
        if "drop" in self.troubles:
            self.troubles.remove("drop")
            raise ConnectionLost("the connection was closed")
        return result

    def reboot(self):
        self.fleet.moment(self)
        if not self.reachable:
            raise TaskFailed("the reboot could not be asked for")
        self.fleet.watch.activation(self, "reboot")
        self.boot()

    def boot(self):
        self.facts["system"]["boot_id"] += "+"
        self.facts["system"]["cmdline"] = self.facts["boot"]["entries"][0]["cmdline"]
        self._reload_card()
        self.reachable = "lost at reboot" not in self.troubles

    def _reload_card(self):
        super()._reload_card()
        if "port down" in self.troubles:
            self.set_port("down")
        if "not taken back" in self.troubles and not self.unready:
            self.unready = "slurmd does not respond"
            self.fleet.watch.truth[self.name].run.became_unready = True

    def _stamped(self, entries, write):
        return super()._stamped(entries, write and "full disk" not in self.troubles)

    def _hca_firmware(self, cards, **options):
        for request in cards:
            if "burn fails" in self.troubles or request["psid"] != self.card["psid"]:
                return {"failed": True, "msg": "the burn failed"}
            self.fleet.watch.burn(self, request["version"])
        return super()._hca_firmware(cards, **options)

    def _hca_reset(self, devices, journal, **options):
        self.fleet.watch.activation(self, "reset")
        if "reset fails" not in self.troubles:
            return super()._hca_reset(devices, journal=journal, **options)
        cards = [{"device": device, "outcome": "failed", "needs": "reboot", "msg": "it failed"} for device in devices]
        entries = self._stamped([{"action": "reset", "device": device, "failed": True} for device in devices], journal)
        return {"changed": True, "failed": True, "msg": "the reset failed", "cards": cards, "journal": entries}


class StruckFleet(FakeFleet):
    """`moment` is called with a host before each thing that is asked of it, or of its scheduler."""

    def __init__(self, folder, moment, board, host_class):
        super().__init__(folder)
        self.moment, self.watch, self.images = moment, None, board.images
        self.board, self._host_class = board, host_class

    def add(self, **options):
        name = f"n{len(self.hosts) + 1}"
        self.hosts[name] = self._host_class(name, self, **options)
        return self.hosts[name]

    def new_run(self):
        run = MemoryRun(MemoryStore())
        run.images = self.images
        return run

    def step(self, name, step, failure=""):
        self.watch.step(self.hosts[name], step)
        return super().step(name, step, failure)

    def site_tasks(self, name, which):
        host = self.hosts[name]
        self.watch.step(host, which)
        self.moment(host)
        if which == "after_tasks" and "after_tasks fail" in host.troubles:
            raise TaskFailed("the site's health check failed")
