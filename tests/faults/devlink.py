"""One trial end to end with a Broadcom or Intel card, and a fault in its flash or reload."""

from tests.integration.vendor_racks import VERSIONS, outdated_card, vendor_cluster
from tests.sim import Fault, Host

from .trial import Trial

# Their number is odd, so that the second round of seeds tries each with the other vendor.
MISHAPS = [
    *((fault, "burn") for fault in ("kill", "ctrl-c", "drop", "cut-off")),
    ("kill", "activate"),
    *((f"flash-{kind}", "burn") for kind in ("fail", "late-failure", "no-effect")),
    *((f"reload-{kind}", "activate") for kind in ("fail", "late-failure", "no-effect")),
]


class DevlinkTrial(Trial):
    cluster = staticmethod(vendor_cluster)

    def __init__(self, seed):
        super().__init__(seed, MISHAPS)
        self.family, self.activate, self.kind_of_change = list(VERSIONS)[seed % 2], "auto", None
        # What the flash asked for must outlast the run that was cut short.
        self.activation = "reboot" if self.phase == "burn" and self._random.random() < 0.6 else "reload"

    def __str__(self):
        return f"devlink, loaded by a {self.activation}, {super().__str__()}"

    def _host(self, name):
        struck = name == self.victim
        seconds = 1 if struck and self.phase == "burn" else 0
        command, _dash, kind = self.fault.partition("-")
        faults = [Fault("devlink", kind, match=command)] if struck and command in ("flash", "reload") else []
        card = outdated_card(self.family, activation=self.activation, burn_seconds=seconds)
        return Host(name, [card], processes=["slurmd"], stateless=self.stateless, faults=faults)
