"""BMCs for simulated hosts, on loopback: sushy-tools for Redfish, and OpenIPMI's ipmi_sim.

with Redfish(node) as bmc:
    fleet.host_vars[node.name]["fabric_power"] = bmc.variable
"""

import importlib.util
import json
import socket
import sys
import uuid
from pathlib import Path

import pytest

from .daemons import LOOPBACK, Daemons, find_programs, free_ports, run

USERNAME, PASSWORD = "admin", "Xk7-bmc$ecret"
_REPOSITORY = Path(__file__).resolve().parents[2]
# ipmi_sim runs this with `get power`, `set power 0` or `set power 1`.
_CHASSIS = """#!{python} -S
import json, sys, time, types
sys.path.append({tests!r})
sys.modules["sim"] = package = types.ModuleType("sim")  # spares the imports of sim/__init__.py
package.__path__ = [{tests!r} + "/sim"]
from sim.node import Node

node, troubles = Node({root!r}), json.load(open("troubles.json"))
time.sleep(troubles["delay"])
if troubles["silent_while_off"] and node.is_off:
    sys.exit(1)
if sys.argv[1] == "get":
    print(f"power:{{int(not node.is_off)}}")
    sys.exit()
word = {{"power 0": "off", "power 1": "on"}}.get(" ".join(sys.argv[2:]), sys.argv[2])
print(word, file=open("switched", "a"))
if word == "off":
    node.power_off()
elif word == "on" and not troubles["stays_off"]:
    node.power_on()
"""


class _Bmc(Daemons):
    """`variable` is its fabric_power."""

    def __enter__(self):
        super().__enter__()
        try:
            self.misbehave()
            (self.folder / "switched").touch()
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def misbehave(self, delay=0, stays_off=False, silent_while_off=False):
        """Without arguments it is sound again."""
        draft = self.folder / "troubles.new"
        draft.write_text(json.dumps({"delay": delay, "stays_off": stays_off, "silent_while_off": silent_while_off}))
        draft.replace(self.folder / "troubles.json")

    @property
    def switched(self):
        """All that it was asked to do to the power: on, off, or the protocol's word for anything else."""
        return (self.folder / "switched").read_text().split()


def make_certificate(folder):
    openssl = find_programs(["openssl"], "install openssl")["openssl"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", folder / "key.pem"]
    names = ["-subj", "/CN=bmc", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    run(openssl, "req", "-x509", *key, *names, "-days", "2", "-out", folder / "cert.pem")


class Redfish(_Bmc):
    """One service, with a system for each host. Like many BMCs, it lacks the reset type PowerCycle."""

    def __init__(self, *nodes):
        if not importlib.util.find_spec("sushy_tools"):
            pytest.skip("needs sushy-tools: run the tests in the environment of requirements/dev.txt")
        self._nodes = nodes

    def _start(self):
        bcrypt, (port,) = importlib.import_module("bcrypt"), free_ports(1)
        make_certificate(self.folder)
        digest = bcrypt.hashpw(PASSWORD.encode(), bcrypt.gensalt(4)).decode()
        (self.folder / "users").write_text(f"{USERNAME}:{digest}\n")
        systems = {node.state.uuid: node.root for node in self._nodes}
        (self.folder / "setup.json").write_text(json.dumps({"port": port, "systems": systems}))
        self.start("sushy", sys.executable, Path(__file__).with_name("sushy_hosts.py"), self.folder)
        self.wait_until(lambda: "Running on" in (self.folder / "sushy.log").read_text(), "sushy-emulator listens")
        self.variable = {
            "redfish": f"https://{LOOPBACK}:{port}",
            "username": USERNAME,
            "password": PASSWORD,
            "ca_path": str(self.folder / "cert.pem"),
            "off_time": 0,
        }


def _fru(serial):
    """A FRU with a product area, in which only the fifth field, the serial number, is set."""
    area = bytes([0, *[0xC0] * 4, 0xC0 | len(serial)]) + serial.encode() + bytes([0xC0, 0xC0, 0xC1])
    area += bytes(-(len(area) + 3) % 8)
    parts = [bytes([1, 0, 0, 0, 1, 0, 0]), bytes([1, (len(area) + 3) // 8]) + area]
    return b"".join(part + bytes([-sum(part) % 256]) for part in parts)


class Ipmi(_Bmc):
    """`guid` is what it sends, by default the host's UUID in the order of SMBIOS. `serial` is in its FRU."""

    def __init__(self, node, guid=None, serial=None):
        self._programs = find_programs(["ipmi_sim", "ipmitool"], "install openipmi and ipmitool")
        self._node, self._serial = node, serial or node.state.serial
        self._guid = guid or uuid.UUID(node.state.uuid).bytes_le

    def _start(self):
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind((LOOPBACK, 0))
            port = probe.getsockname()[1]
        chassis, fru = self.folder / "chassis", _fru(self._serial)
        chassis.write_text(
            _CHASSIS.format(python=sys.executable, tests=str(_REPOSITORY / "tests"), root=self._node.root)
        )
        chassis.chmod(0o755)
        (self.folder / "lan.conf").write_text(
            f'name "bmc"\nset_working_mc 0x20\nstartlan 1\naddr {LOOPBACK} {port}\npriv_limit admin\n'
            f'allowed_auths_admin md5\nguid {self._guid.hex()}\nendlan\nchassis_control "{chassis}"\n'
            f'user 2 true "{USERNAME}" "{PASSWORD}" admin 10 md5\n'
        )
        (self.folder / "commands").write_text(
            "mc_setbmc 0x20\nmc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02\n"
            f"mc_add_fru_data 0x20 0 {len(fru)} data {' '.join(map(hex, fru))}\nmc_enable 0x20\n"
        )
        self.start("ipmi_sim", self._programs["ipmi_sim"], "-c", "lan.conf", "-f", "commands", "-s", ".", "-n")
        self.wait_until(lambda: f"0100007F:{port:04X}" in Path("/proc/net/udp").read_text(), "ipmi_sim listens")
        login = {"username": USERNAME, "password": PASSWORD}
        # ipmi_sim ignores the question for its cipher suites, which costs ipmitool ten seconds at each call.
        self.variable = {"ipmi": LOOPBACK, "port": port, **login, "cipher_suite": 3, "off_time": 0}
