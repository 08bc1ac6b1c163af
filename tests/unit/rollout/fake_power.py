"""A fake host's BMC, and its operating system's part in a power cycle. The real proof and waits drive it."""

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import Refused, Unreadable
from ansible_collections.rdma.fabric.plugins.module_utils.power import cycle
from ansible_collections.rdma.fabric.plugins.module_utils.power.identity import Identity
from ansible_collections.rdma.fabric.plugins.module_utils.power.interface import OFF, ON, Bmc, Login, PowerControl
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.target import ConnectionLost


class FakePower(PowerControl):
    """It makes the host's card one that needs a power cycle. `troubles` names what is wrong."""

    def __init__(self, host, troubles=None, **options):
        super().__init__(Bmc("redfish", f"bmc-{host.name}", **options), Login("admin", "secret"))
        self.host, self.troubles, self.is_off = host, set() if troubles is None else troubles, False
        self.identity, self.patience = Identity(serial=f"SN-0{host.name}"), 120
        host.power, host.card["description"] = self, "Multi-Host adapter"

    # The rollout's Power

    def prove(self, host):
        return cycle.prove(self, host)

    def cycle(self, host, system):
        return cycle.Cycle(self, system, self.patience, self.host.clock).run(host)

    # The module host_power

    def on_the_host(self, shut_down):
        if not shut_down:
            return {"identity": list(self.identity)}
        if "shutdown fails" in self.troubles or shut_down != self.host.facts["system"]["boot_id"]:
            return {"refusal": "shutdown exited with 1"}
        self.shut_down()
        raise ConnectionLost("the connection was closed")

    def shut_down(self):
        self.host.calls.append("shutdown")
        self.is_off, self.host.reachable = "never goes off" not in self.troubles, False

    def boot(self):
        self.host.reachable = True
        self.host.reboot()

    # The BMC

    def _answer(self, request):
        self.host._record(f"bmc {request}")
        if "BMC refuses the login" in self.troubles:
            raise Refused("refuses the login")
        if "BMC unreachable" in self.troubles:
            raise Unreadable(Unreadable.TIMED_OUT, "gives no answer")

    def systems(self):
        self._answer("systems")
        return {"1": Identity(serial="SN-other") if "another host's BMC" in self.troubles else self.identity}

    def require_control(self, system):
        pass

    def state(self, system):
        self._answer("state")
        return OFF if self.is_off else ON

    def turn_on(self, system):
        self._answer("on")
        if self.is_off and "stays off" not in self.troubles:
            self.is_off = False
            self.boot()

    def force_off(self, system):
        self._answer("off")
        self.is_off = True
