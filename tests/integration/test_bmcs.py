"""Both protocols against their emulators, without Ansible."""

import time
import uuid

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.module_utils.base.machine import Output
from ansible_collections.rdma.fabric.plugins.module_utils.power import cycle, registry
from ansible_collections.rdma.fabric.plugins.module_utils.power.identity import Identity
from ansible_collections.rdma.fabric.plugins.module_utils.tools import ipmitool
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.power import read_bmc, read_login
from tests.services.bmcs import Ipmi, Redfish
from tests.sim import Fleet, Host

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    with Fleet(tmp_path_factory.mktemp("fleet"), Host("neighbour"), Host("node"), Host("stranger")) as fleet:
        yield fleet


@pytest.fixture(scope="module")
def redfish(fleet):
    with Redfish(fleet["neighbour"], fleet["node"]) as bmc:
        yield bmc


@pytest.fixture(scope="module")
def ipmi(fleet):
    with Ipmi(fleet["node"]) as bmc:
        yield bmc


@pytest.fixture(params=["redfish", "ipmi"])
def bmc(request, fleet):
    bmc = request.getfixturevalue(request.param)
    (bmc.folder / "switched").write_text("")
    yield bmc
    bmc.misbehave()
    fleet["node"].power_on()


def control(bmc, **changes):
    variable = {key: value for key, value in (bmc.variable | changes).items() if value is not None}
    return registry.connect(read_bmc(variable), read_login(variable))


def identity(node):
    return Identity(node.state.uuid, node.state.serial)


def run_cycle(bmc, node, shut_down=True, patience=20, **changes):
    system = cycle.prove(control(bmc, **changes), identity(node))
    if shut_down:
        node.power_off()
    return cycle.Cycle(control(bmc, **changes), system, patience, time).run(identity(node))


def test_a_slow_bmc_turns_on_the_right_host(fleet, bmc):
    bmc.misbehave(delay=0.1)
    assert run_cycle(bmc, fleet["node"]) is False
    assert bmc.switched == ["on"] and not fleet["node"].is_off and not fleet["neighbour"].state.power_was_cut


def test_the_power_is_cut_only_when_asked_for(fleet, bmc):
    with pytest.raises(FabricError, match="has not gone off"):
        run_cycle(bmc, fleet["node"], shut_down=False, shutdown_timeout=0)
    assert bmc.switched == []
    assert run_cycle(bmc, fleet["node"], shut_down=False, shutdown_timeout=0, force_off=True)
    assert bmc.switched == ["off", "on"]


@pytest.mark.parametrize(("trouble", "words"), [("stays_off", "stays off"), ("silent_while_off", "may be off")])
def test_a_host_that_is_left_off_is_said_to_be(fleet, bmc, trouble, words):
    bmc.misbehave(**{trouble: True})
    with pytest.raises(FabricError, match=words):
        run_cycle(bmc, fleet["node"], patience=0)
    assert fleet["node"].is_off


@pytest.mark.parametrize("wrong", [{"password": "wrong"}, {"username": "nobody"}])
def test_a_refused_login_is_named(fleet, bmc, wrong):
    with pytest.raises(FabricError, match="refuses the login"):
        cycle.prove(control(bmc, **wrong), identity(fleet["node"]))


def test_another_hosts_bmc_is_refused(fleet, bmc):
    with pytest.raises(
        FabricError, match=f"belongs to another host. The host has the UUID {fleet['stranger'].state.uuid}"
    ):
        cycle.prove(control(bmc), identity(fleet["stranger"]))


def test_a_bmc_that_is_too_slow_is_given_up(fleet, bmc):
    bmc.misbehave(delay=0.6)
    with pytest.raises(FabricError, match=r"gives no answer in 0\.3 s"):
        cycle.prove(control(bmc, timeout=0.3), identity(fleet["node"]))


def test_the_certificate_and_its_name_are_checked_unless_that_is_turned_off(fleet, redfish):
    host, by_name = identity(fleet["node"]), redfish.variable["redfish"].replace("127.0.0.1", "localhost")
    for changes in ({"ca_path": None}, {"redfish": by_name}):
        with pytest.raises(FabricError, match="certificate that is not trusted"):
            cycle.prove(control(redfish, **changes), host)
    with pytest.raises(FabricError, match="ca_path is no file"):
        cycle.prove(control(redfish, ca_path="missing.pem"), host)
    assert cycle.prove(control(redfish, ca_path=None, validate_certs=False), host) == host.uuid


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cipher_suite": 17}, "refuses the cipher suite"),
        ({"password": "x" * 21}, "more than 20 bytes"),
    ],
)
def test_what_ipmitool_complains_of_is_explained(fleet, ipmi, changes, words):
    with pytest.raises(FabricError, match=words):
        cycle.prove(control(ipmi, **changes), identity(fleet["node"]))


def test_a_session_that_could_only_read_is_refused(fleet, ipmi, monkeypatch):
    """ipmi_sim grants any level, so this has only ipmitool's words for a refusal."""
    said = "Set Session Privilege Level to ADMINISTRATOR failed: Unknown (0x81)\nError: Unable to establish IPMI v2"
    monkeypatch.setattr(ipmitool, "run", lambda *_arguments: Output("ipmitool", 1, "", said))
    with pytest.raises(FabricError, match="privilege level"):
        cycle.prove(control(ipmi), identity(fleet["node"]))


def test_an_inherited_password_is_not_used(fleet, ipmi, monkeypatch):
    monkeypatch.setenv("IPMITOOL_PASSWORD", "another")
    assert cycle.prove(control(ipmi, privilege="operator"), identity(fleet["node"]))


def test_ipmi_proves_by_a_guid_in_its_own_order_or_by_the_serial_number(fleet):
    node = fleet["node"]
    with Ipmi(node, guid=uuid.UUID(node.state.uuid).bytes[::-1], serial="0123456789") as bmc:
        assert cycle.prove(control(bmc), identity(node))
    with Ipmi(node, guid=bytes(16)) as bmc:
        assert cycle.prove(control(bmc), identity(node))
        with pytest.raises(FabricError, match="cannot be proven"):
            cycle.prove(control(bmc), Identity(str(uuid.UUID(int=0)), "To be filled by O.E.M."))


def test_without_a_cipher_suite_ipmitool_finds_one_which_is_then_kept(fleet, ipmi):
    bmc = control(ipmi, cipher_suite=None)
    assert bmc.state("chassis") == "On" and bmc.bmc.cipher_suite == 3 and bmc.state("chassis") == "On"
