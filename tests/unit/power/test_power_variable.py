import pickle
import subprocess
import sys

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.power.interface import Bmc
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import validation
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.policy import read_overrides
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.variables import BadPolicy
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.power import read_login

SECRET = "hunter"
LOGIN = {"username": "admin", "password": SECRET}
GOOD = {"redfish": "https://bmc", **LOGIN}


def read(value):
    return read_overrides({"fabric_power": value}).power


@pytest.mark.parametrize(
    ("given", "bmc"),
    [
        ({"redfish": " bmc-1 "}, Bmc("redfish", "bmc-1")),
        ({"redfish": "HTTP://BMC:8000/redfish/v1/"}, Bmc("redfish", "bmc", 8000, use_tls=False)),
        ({"redfish": "https://[fd00::1]/redfish/v1/Systems/Self"}, Bmc("redfish", "fd00::1", system_id="Self")),
        ({"redfish": "bmc", "system_id": 1, "via": "localhost"}, Bmc("redfish", "bmc", system_id="1")),
        ({"ipmi": "10.0.0.1:6230", "cipher_suite": "3"}, Bmc("ipmi", "10.0.0.1", 6230, cipher_suite=3)),
        (
            {"ipmi": "fd00::1", "off_time": "1m", "force_off": "yes"},
            Bmc("ipmi", "fd00::1", off_time=60, force_off=True),
        ),
    ],
)
def test_it_is_read_as_people_write_it(given, bmc):
    assert read(given | LOGIN) == bmc


def test_the_defaults_are_the_safe_ones():
    bmc = read(GOOD)
    assert bmc.validate_certs and bmc.use_tls and not bmc.force_off
    assert read(False) is read("false") is read(None) is None


def test_a_password_keeps_its_spaces_and_loses_a_files_line_end():
    assert read_login(GOOD | {"password": "\ufeff a b \r\n"}).password == " a b "


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (str(GOOD), "not a mapping"),
        ([GOOD], "not a mapping"),
        (LOGIN, "needs one of redfish, ipmi"),
        (GOOD | {"ipmi": "bmc"}, "exclude each other"),
        ({"redfish": "bmc", "username": "admin"}, "password is missing"),
        (GOOD | {"pasword": SECRET}, "Did you mean password"),
        (GOOD | {f"password:{SECRET}": None}, "space after each colon"),
        (GOOD | {SECRET: None}, "password in quotes"),
        (GOOD | {"password": [SECRET]}, "Put it in quotes"),
        (GOOD | {"password": 4711}, "Put it in quotes"),
        (GOOD | {"password": f"{SECRET}\n{SECRET}"}, "one line"),
        (GOOD | {"redfish": f"https://admin:{SECRET}/ x@bmc"}, "has a login"),
        (GOOD | {"redfish": f"https://admin:{SECRET}"}, "give a URL"),
        (GOOD | {"redfish": f"https://bmc/?key={SECRET}"}, "give a URL"),
        (GOOD | {"redfish": "ftp://bmc"}, "give a URL"),
        (LOGIN | {"ipmi": f"-P{SECRET}"}, "give a host name"),
        (LOGIN | {"ipmi": "https://bmc"}, "give a host name"),
        (LOGIN | {"ipmi": "bmc:623", "port": 624}, "port differs"),
        (GOOD | {"cipher_suite": 3}, "only for ipmi"),
        (GOOD | {"timeout": 0}, "timeout: give"),
        *((GOOD | {key: SECRET}, f"{key}: give") for key in ("port", "force_off", "off_time", "validate_certs")),
    ],
)
def test_a_bad_value_is_explained_and_never_quoted(value, words):
    with pytest.raises(BadPolicy, match=words) as refusal:
        read(value)
    assert SECRET not in str(refusal.value) and "4711" not in str(refusal.value)


def test_hosts_with_their_own_bmcs_share_a_policy_that_has_no_password():
    fleet = {name: {"fabric_power": GOOD | {"redfish": name}} for name in ("a", "b")}
    valid = validation.validate(fleet, {}, 0, lambda policy: None)
    assert list(valid.policies) == list(validation.validate({"a": {}}, {}, 0, lambda policy: None).policies)
    assert valid.hosts["b"][1].power.address == "b" and SECRET.encode() not in pickle.dumps(valid)


def test_an_audit_without_it_imports_none_of_this():
    code = (
        "import sys; from tests.unit import builders\n"
        "from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import play_hosts, steps\n"
        "steps.begin.validation.validate({'node': {}}, {}, 0, lambda policy: None)\n"
        "builders.report({'node': builders.facts(builders.adapter())}); print(*sys.modules)"
    )
    environment = {"PYTHONPATH": ":".join(sys.path)}
    loaded = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    names = {part for name in loaded.stdout.split() for part in name.split(".")}
    assert "begin" in names and not names & {"power", "ipmitool"}
