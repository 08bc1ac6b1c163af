"""sushy-emulator, whose fake systems are simulated hosts. Its argument is the folder that bmcs.Redfish has filled."""

import json
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import flask
from sushy_tools.emulator import main
from sushy_tools.emulator.resources.systems import fakedriver

from tests.sim import Node

FOLDER = Path(sys.argv[1])
SETUP = json.loads((FOLDER / "setup.json").read_text())


def troubles():
    return json.loads((FOLDER / "troubles.json").read_text())


class Hosts(fakedriver.FakeDriver):
    def get_power_state(self, identity):
        return "Off" if Node(SETUP["systems"][identity]).is_off else "On"

    def set_power_state(self, identity, state):
        node = Node(SETUP["systems"][identity])
        with open(FOLDER / "switched", "a") as log:
            print({"On": "on", "ForceOff": "off"}.get(state, state), file=log)
        if state == "ForceOff":
            node.power_off()
        elif state != "On":
            super().set_power_state(identity, state)  # which refuses PowerCycle
        elif not troubles()["stays_off"]:
            node.power_on()


@main.app.before_request
def misbehave():
    time.sleep(troubles()["delay"])
    if troubles()["silent_while_off"] and any(Node(root).is_off for root in SETUP["systems"].values()):
        flask.abort(flask.Response(status=503))


fakedriver.FakeDriver = Hosts
systems = [{"uuid": uuid, "name": Path(root).name, "nics": []} for uuid, root in SETUP["systems"].items()]
main.app.configure(
    extra_config={
        "SUSHY_EMULATOR_FAKE_DRIVER": True,
        "SUSHY_EMULATOR_FAKE_SYSTEMS": systems,
        "SUSHY_EMULATOR_STATE_DIR": str(FOLDER / "state"),
        "SUSHY_EMULATOR_AUTH_FILE": str(FOLDER / "users"),
        "SUSHY_EMULATOR_FEATURE_SET": "minimum",
    }
)
main.app.run("127.0.0.1", SETUP["port"], ssl_context=(str(FOLDER / "cert.pem"), str(FOLDER / "key.pem")))
