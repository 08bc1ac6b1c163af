"""What hca_facts tells of simulated hosts."""

import errno
import re

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils import gather as host_facts
from ansible_collections.rdma.fabric.plugins.module_utils.base.recording import Replay
from ansible_collections.rdma.fabric.plugins.module_utils.model import families
from tests.sim import Bond, Card, Driver, Fault, Fleet, Host, PciDevice, Pf, Port, Vf, catalog, scenarios
from tests.sim.rootfs import REPOSITORY

FIRST, SECOND = "0000:3b:00.0", "0000:4b:00.0"
MAC = "02:11:22:33:44:55"


@pytest.fixture
def fleet(tmp_path):
    with Fleet(tmp_path) as made:
        yield made


def facts(node, gather=(), **options):
    return node.module("hca_facts", {"gather": list(gather), **options})["ansible_facts"]["hca"]


def slow(*cases):
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


def functions(found):
    return [adapter["functions"] for adapter in found["adapters"]]


def slow_calls(node):
    of_cards = (call for call in node.calls() if call.arguments != ["--version"])
    return sorted((call.tool, call.arguments[1]) for call in of_cards if call.tool.startswith(("mst", "mlx", "fl")))


@pytest.mark.oldest
@pytest.mark.parametrize("mft", [False, True])
def test_all_that_is_known_of_a_card(fleet, mft):
    card = Card("connectx5", "16.26.206", stored="16.35.8002", psid="MT_0000000008", serial="MT2401X1", pcie_width=8)
    card = card.but(security="secure-fw", part_number="SIM-CX5", next_nvconfig={"NUM_OF_VFS": 16})
    card = card.but(link_layer="infiniband", ports=[Port(rate=56), Port(up=False)])
    node = fleet.add(Host("node", [card], mft=mft))
    before = node.digest()
    result = node.module("hca_facts", check=True)
    (adapter,) = result["ansible_facts"]["hca"]["adapters"]
    assert (adapter["family"], adapter["psid"]) == ("connectx5", "MT_0000000008")
    assert (adapter["part_number"], adapter["serial_number"]) == ("SIM-CX5", "MT2401X1")
    assert adapter["firmware"] == {"running": "16.26.0206", "stored": "16.35.8002"}
    assert adapter["security"] == ["secure-fw"]
    assert adapter["nvconfig"]["NUM_OF_VFS"] == {"default": "8", "current": "8", "next_boot": "16"}
    assert [(port["netdev"], port["link_layer"], port["state"], port["rate"]) for port in adapter["ports"]] == [
        ("ibs1f0", "infiniband", "active", 56),
        ("ibs1f1", "infiniband", "down", None),
    ]
    assert adapter["pfs"][0]["pcie"] == {"speed": 8, "width": 8, "max_speed": 8, "max_width": 16}
    assert (result["changed"], node.changes(), node.digest()) == (False, [], before)


def test_every_family_is_named(fleet):
    names = [name for name in catalog.FAMILIES if catalog.chip(name).layout]
    node = fleet.add(Host("node", [Card(name, ports=1) for name in names]))
    found = {adapter["device"]: adapter for adapter in facts(node)["adapters"]}
    assert len(found) == len(names)
    for card in node.cards:
        assert found[card.address]["family"] == families.by_name(card.family).name
        assert found[card.address]["firmware"] == {"running": card.firmware, "stored": card.firmware}


@pytest.mark.parametrize("release", ["4.21.0", "4.33.0", *slow("4.22.0", "4.25.0", "4.36.0")])
def test_settings_under_each_layout_of_mstconfig(fleet, release):
    names = {"SIM_".ljust(size, "X"): size for size in (36, 44, 48, 50)}
    node = fleet.add(Host("node", [Card(nvconfig=names, read_only_settings=["SRIOV_EN"])], tool_version=release))
    element = "HOST_CHAINING_DESCRIPTORS[3]"
    settings = facts(node, ["nvconfig"], setting_elements=[element])["adapters"][0]["nvconfig"]
    assert {name: int(settings[name]["current"]) for name in names} == names
    assert settings[element]["current"] == "0"
    hides_read_only = release in ("4.21.0", "4.22.0")
    assert settings.get("SRIOV_EN", {}).get("current") == (None if hides_read_only else "True(1)")


def test_functions_are_grouped_into_cards(fleet):
    cards = [
        Card("connectx3", address="02:00.0"),
        Card(address="0004:01:00.0", socket_direct="0004:81:00.0"),
        Card(address="0005:01:00.0", ports=1, identity=7),
        Card(address="10000:01:00.0", ports=1, identity=7, serial="CLONED-GUIDS"),
        Card(address="0006:01:00.0", ports=1, socket_direct="0006:81:00.0", driver=None),
        *(Card(address=f"0007:0{chip}:00.0", ports=1, serial="ONE-BOARD") for chip in (1, 2)),
    ]
    assert functions(facts(fleet.add(Host("node", cards)))) == [
        ["0000:02:00.0"],
        ["0004:01:00.0", "0004:01:00.1", "0004:81:00.0", "0004:81:00.1"],
        ["0005:01:00.0"],
        ["0006:01:00.0", "0006:81:00.0"],
        ["0007:01:00.0"],
        ["0007:02:00.0"],
        ["10000:01:00.0"],
    ]


def test_two_cards_in_one_slot_of_a_guest_stay_two(fleet):
    cards = [Card(address="00:05.0", ports=1), Card(address="00:05.1", ports=1, stored="22.48.1000"), Card()]
    found = facts(fleet.add(Host("node", cards, guest=True)))
    assert functions(found) == [["0000:00:05.0"], ["0000:00:05.1"], [FIRST, "0000:3b:00.1"]]
    assert found["adapters"][1]["firmware"]["stored"] == "22.48.1000"


def test_cards_that_no_driver_shows(fleet):
    cards = [Card("connectx5", recovery=True), Card(driver=None, psid="MT_0000000359"), Card(device_id=0x1027)]
    others = [PciDevice("0000:10:00.0"), PciDevice("0000:11:00.0", device=0xCF70, pci_class=0x020000, driver=None)]
    found = facts(fleet.add(Host("node", [*cards, Card(pfs=[Pf(holder="guest")])], pci=others)))
    recovering, unbound, unknown, passed = found["adapters"]
    assert (recovering["family"], recovering["recovery"], recovering["firmware"]["running"]) == (
        "connectx5",
        True,
        None,
    )
    assert (unbound["pfs"][0]["driver"], unbound["psid"]) == (None, "MT_0000000359")
    assert (unknown["family"], unknown["device_id"], unknown["firmware"]["running"]) == (None, "1027", "22.47.2682")
    assert passed["passed_through"]
    assert not [call for call in fleet["node"].calls() if passed["device"] in call.line]


def test_vfs_are_attached_to_their_pf(fleet):
    vfs = [Vf(mac=MAC), Vf(holder="guest"), Vf(holder="container"), Vf(holder="process"), Vf(driver=None)]
    guid = "02:00:00:00:00:00:00:01"
    infiniband = Card(link_layer="infiniband", ports=1, vfs=[Vf(node_guid=guid, port_guid=guid)])
    cards = [Card(pfs=[Pf(vfs=vfs), Pf(vfs=11, eswitch="switchdev")]), infiniband]
    first, second = facts(fleet.add(Host("node", cards)))["adapters"]
    assert [(vf["pf"], vf["index"]) for vf in first["vfs"][5:]] == [("0000:3b:00.1", index) for index in range(11)]
    assert [vf["holder"] for vf in first["vfs"][:5]] == [None, "guest", "container", "host", None]
    assert first["vfs"][0]["mac"] == MAC
    assert first["vfs"][0]["running"] == {"mac": MAC, "node_guid": "02:11:22:ff:fe:33:44:55"}
    assert [port["netdev"] for port in first["ports"]] == ["ens1f0", "ens1f1"]
    assert [(vf["mac"], vf["node_guid"], vf["port_guid"]) for vf in second["vfs"]] == [(None, guid, guid)]


def test_a_guest_knows_its_vfs_and_asks_no_vendor_tool(fleet):
    cards = [Card("connectx7", address=f"00:06.{function}", virtual=True, node_guid=0) for function in (0, 1)]
    node = fleet.add(Host("node", cards, guest=True))
    found = facts(node, ["security", "nvconfig"])
    assert [(one["family"], one["device_id"], one["virtual"]) for one in found["adapters"]] == 2 * [
        ("connectx7", "101e", True)
    ]
    assert found["system"]["virtualized"] and slow_calls(node) == []


def test_a_bond_keeps_each_ports_own_mac_and_state(fleet):
    node = fleet.add(Host("node", [Card(ports=[Port(), Port(up=False)])], links=[Bond("bond0", ["ens1f0", "ens1f1"])]))
    (adapter,) = facts(node)["adapters"]
    assert [pf["rdma_device"] for pf in adapter["pfs"]] == ["mlx5_bond_0", None]
    assert [(port["mac"], port["state"], port["bonded"]) for port in adapter["ports"]] == [
        (port.mac, state, True) for port, state in zip(node.cards[0].all_ports, ("active", "down"), strict=True)
    ]


def test_other_vendors_and_soft_roce(fleet):
    cards = [Card("intel-e810", ports=1), Card("broadcom", ports=1), Card("intel-igb")]
    found = facts(fleet.add(Host("node", cards, soft_roce={"rxe0": "eno1"})))
    assert found["adapters"] == []
    assert [
        (one["name"], one["driver"], one["software"], one["firmware"]["running"]) for one in found["other_devices"]
    ] == [
        ("bnxt_re0", "bnxt_en", False, "218.1.220.0"),
        ("irdma0", "ice", False, "6.1.5"),
        ("rxe0", None, True, None),
    ]


def test_soft_roce_that_the_kernel_hangs_on_a_card_is_not_the_cards_own(fleet):
    node = fleet.add(Host("node", [Card(ports=1)], soft_roce={"a_rxe": "ens1f0"}))
    snapshot = node.module("hca_facts", {"record": True})["snapshot"]
    snapshot["links"]["/sys/class/infiniband/a_rxe/device"] = f"../../../{FIRST}"
    found = host_facts.gather(Replay(snapshot), host_facts.Request())
    assert found["adapters"][0]["pfs"][0]["rdma_device"] == "mlx5_0"
    assert [(one["name"], one["software"]) for one in found["other_devices"]] == [("a_rxe", True)]


def test_the_host_around_the_cards(fleet):
    host = scenarios.incident2(cpu="amd", cmdline="ro iommu=pt", lockdown="integrity", log=["a fault"], uptime=500)
    found = facts(fleet.add(host), log_signatures=["a fault", "svc_xprt_enqueue", "absent"])
    system = found["system"]
    assert (system["kernel"], system["os"]["id"], system["os"]["version"]) == (host.kernel, "centos", "6.5")
    assert (system["cpu_vendor"], system["cmdline"], system["lockdown"]) == ("amd", "ro iommu=pt", "integrity")
    assert system["iommu"] == {"mode": "passthrough", "in_bios": True}
    assert found["driver"]["storage_modules"] == ["svcrdma", "xprtrdma"]
    now, before = found["kernel_log"]["matches"]
    assert [(one["boot"], one["signature"]) for one in (now, before)] == [
        ("current", "a fault"),
        ("previous", "svc_xprt_enqueue"),
    ]
    assert now["age"] < 500 < before["age"]


@pytest.mark.parametrize(("kind", "mode"), [(None, "translated"), ("unknown\n", None)])
def test_iommu_groups_that_do_not_tell_their_type(fleet, kind, mode):
    files = {f"/sys/kernel/iommu_groups/{group}/type": kind for group in range(3)}
    assert facts(fleet.add(Host("node", [Card(ports=1)], cpu="amd", files=files)))["system"]["iommu"]["mode"] == mode


@pytest.mark.parametrize(
    ("driver", "expected"),
    [
        (Driver(), ("inbox", None, "inbox", None)),
        (Driver("mlnx_ofed", "5.8-3.0.7.0", loaded="inbox"), ("mlnx_ofed", "5.8-3.0.7.0", "inbox", None)),
        (Driver("mlnx_en", "5.7-1.0.2.0"), ("mlnx_en", "5.7-1.0.2.0", "mlnx_en", "5.7-1.0.2")),
        (Driver("doca", "24.10-3.2.5"), ("doca", "24.10-3.2.5", "doca", "24.10-3.2.5")),
    ],
)
def test_the_installed_and_the_loaded_stack(fleet, driver, expected):
    found = facts(fleet.add(Host("node", [Card(ports=1)], driver=driver, kernel="5.4.0-42-generic")))["driver"]
    assert (found["stack"], found["installed"], found["loaded_stack"], found["loaded"]) == expected


def test_a_slow_tool_is_asked_only_for_what_is_lacking_and_wanted(fleet):
    bluefield = "0000:5e:00.0"
    node = fleet.add(Host("node", [Card(), Card("connectx3"), Card("bluefield2", vpd=False)]))
    node.inject(Fault("mstprivhost", "say", message="level : PRIVILEGED", status=0))  # else mstconfig stands in
    for options, asked in [
        ({}, [("mstconfig", bluefield)]),
        ({"gather": ["part_number"]}, [("mstconfig", bluefield), ("mstflint", bluefield)]),
        (
            {"gather": ["bluefield_mode"], "most_vfs": 8},
            [(tool, bluefield) for tool in ("mstconfig", "mstfwreset", "mstreg")],
        ),
        ({"most_vfs": 9, "exclude": [{"family": "bluefield2"}]}, [("mstconfig", FIRST), ("mstconfig", SECOND)]),
    ]:
        node.clear_calls()
        facts(node, **options)
        calls = [call for call in slow_calls(node) if call[0] != "mstprivhost"]
        assert calls == sorted([*asked, ("mstflint", SECOND)])  # mlx4 has no devlink info


def test_an_excluded_card_is_not_asked_even_by_a_snapshot(fleet):
    node = fleet.add(Host("node", [Card(vfs=1), Card()]))
    exclude = [{"device": "ens1f1"}]
    found = facts(node, ["security", "nvconfig"], exclude=exclude)
    snapshot = node.module("hca_facts", {"record": True, "exclude": exclude})["snapshot"]
    assert (found["excluded"], functions(found)) == ([FIRST, "0000:3b:00.1"], [[SECOND, "0000:4b:00.1"]])
    assert not [call.line for call in node.calls() if "3b:00" in call.line or "ens1" in call.line]
    assert f"/sys/bus/pci/devices/{FIRST}/vpd" not in snapshot["files"]


def test_cards_are_asked_side_by_side(fleet):
    """Each query waits for the other seven to begin, so asked in turn none but the last would be answered."""
    script = "#!/bin/sh\ntouch /run/asked-$2\nuntil set -- /run/asked-*; [ $# -ge 8 ]; do sleep 0.2; done\n"
    script += "echo 'FW Version: 28.47.2682'; echo 'Security Attributes: signed-fw'"
    node = fleet.add(scenarios.gpu_node(programs={"mstflint": script}))
    assert [adapter["security"] for adapter in facts(node, ["security"])["adapters"]] == [["signed-fw"]] * 8


def test_the_verbs_tools_stand_in_for_sysfs(fleet):
    names = ("fw_ver", "board_id", "node_guid", "ports/1/state")
    files = {f"/sys/class/infiniband/mlx5_0/{name}": errno.EIO for name in names}
    node = fleet.add(Host("node", [Card(ports=1)], files=files, without=["devlink", "mstflint"]))
    (adapter,), (card,) = facts(node)["adapters"], node.cards
    assert (adapter["firmware"], adapter["psid"]) == ({"running": card.firmware, "stored": None}, card.psid)
    assert int(adapter["pfs"][0]["node_guid"].replace(":", ""), 16) == card.base_guid
    assert adapter["ports"][0]["state"] == "active"


def without_ages(found):
    matches = [{**match, "age": None} for match in found["kernel_log"]["matches"]]
    return {**found, "clock": None, "kernel_log": {**found["kernel_log"], "matches": matches}}


@pytest.mark.parametrize(
    "host",
    [
        scenarios.incident4_hypervisor(),
        *slow(
            scenarios.incident3(),
            Host("mixed", [Card(socket_direct="d8:00.0", driver=None), Card(recovery=True), Card("broadcom", vfs=1)]),
            scenarios.healthy("unprivileged", user="ops", sudo=False),
        ),
    ],
    ids=lambda host: host.name,
)
def test_a_snapshot_replays_to_the_same_facts_whatever_is_asked(fleet, host):
    node, become = fleet.add(host), host.user == "root"
    replay = Replay(node.module("hca_facts", {"record": True}, become=become)["snapshot"])
    for topics in ([], list(host_facts.TOPICS)):
        options = {"gather": topics, "log_signatures": ["QP access error"]}
        live = node.module("hca_facts", options, become=become)["ansible_facts"]["hca"]
        assert without_ages(host_facts.gather(replay, host_facts.Request.of(options))) == without_ages(live)


def keys_in(value):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from () if re.fullmatch(r"[\w:]+\.\d", key) else [key]  # not a PCI address
            yield from () if key in ("nvconfig", "usage") else keys_in(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from keys_in(inner)


def test_the_manual_names_every_key_and_topic(fleet):
    host = scenarios.healthy(cards=[Card(vfs=1), Card("broadcom")], log=["a fault"])
    found = facts(fleet.add(host), host_facts.TOPICS, log_signatures=["a fault"])
    manual = "".join((REPOSITORY / "docs" / page).read_text() for page in ("facts.md", "links.md"))
    named = {word for span in re.findall(r"`([\w.]+)`", manual) for word in span.split(".")}
    assert {*keys_in(found), *host_facts.TOPICS} - named == set()


def test_a_plain_audit_imports_no_code_of_a_topic(fleet):
    """Each host compiles what the module imports, at every run."""
    code = (
        "import sys; sys.path[0] = '/.sim/lib'\n"
        "from ansible_collections.rdma.fabric.plugins.modules.hca_facts import observe\n"
        "assert observe({'time_limit': 100, 'record': False})['ansible_facts']['hca']['adapters']\n"
        "print(*sys.modules)"
    )
    node = fleet.add(scenarios.healthy())
    imported = node.run("python3", "-c", code).stdout
    assert "nvidia.adapters" in imported
    topics = r"resources\.(?!driver)|vendors\.(?!nvidia(?:\s|\.adapters))|schedulers|base\.(?:locks|recording)"
    topics += r"|facts\.(?:usage|vfs)|tools\.(?:mst(?!_names)|ip)|model\.makers"
    assert re.findall(rf"module_utils\.(?:{topics})\S*", imported) == []
    assert (
        re.findall(r"module_utils\.model\.(?:facts|results|journal_entries|outage_records|words|typed)\b", imported)
        == []
    )
    assert sorted(call.tool for call in node.calls()) == ["devlink", "dmesg", "ofed_info"]


@pytest.mark.parametrize("record", [False, True])
def test_only_the_main_thread_imports(fleet, record):
    """Before Python 3.10, a second thread would get a zipped module that is half run."""
    options = {"time_limit": 100, "record": record, "gather": list(host_facts.TOPICS)}
    code = (
        "import builtins, sys, threading; sys.path[0] = '/.sim/lib'\n"
        "from ansible_collections.rdma.fabric.plugins.modules.hca_facts import observe\n"
        "usual = builtins.__import__\n"
        "def watched(name, scope=None, *rest):\n"
        "    if (scope or {}).get('__name__', '').startswith('ansible_collections'):\n"
        "        print(threading.current_thread().name, name, *rest[1] or ())\n"
        "    return usual(name, scope, *rest)\n"
        "builtins.__import__ = watched\n"
        f"observe({options!r})"
    )
    node = fleet.add(Host("node", [Card(vfs=1), Card(vfs=1), Card("intel-e810", vfs=1)]))
    imports = [line.split() for line in node.run("python3", "-c", code).stdout.splitlines()]
    assert {"mstflint", "mstconfig", "ip", "vfs"} <= {name for words in imports for name in words}
    assert [words for words in imports if words[0] != "MainThread"] == []


@pytest.mark.oldest
def test_as_a_task_it_knows_the_built_in_signatures_and_what_yaml_mangles(fleet):
    fleet.add(scenarios.incident5())
    tasks = [
        {"rdma.fabric.hca_facts": {"exclude": [180.0]}, "register": "mangled", "ignore_errors": True},
        {"rdma.fabric.hca_facts": {"gather": []}},
        {
            "ansible.builtin.assert": {
                "that": [
                    "'0000:03:00.0' in mangled.msg",
                    "'IO_PAGE_FAULT' in ansible_facts.hca.kernel_log.matches | map(attribute='line') | join",
                ]
            }
        },
    ]
    result = fleet.play([{"hosts": "all", "gather_facts": False, "tasks": tasks}])
    assert result.status == 0, result.output


@pytest.mark.oldest
def test_the_threads_of_eight_cards_import_from_the_packed_module_at_once(fleet):
    fleet.add(Host("node", [Card(vfs=1)] * 8))
    task = {"rdma.fabric.hca_facts": {}, "loop": [1, 2], "failed_when": "found.ansible_facts.hca.gaps | length > 1"}
    result = fleet.play([{"hosts": "all", "gather_facts": False, "tasks": [task | {"register": "found"}]}])
    assert result.status == 0, result.output


@pytest.mark.parametrize(("switch", "switchdev"), [("0a", True), ("0b", False)])
def test_switchdev_is_seen_where_the_kernel_does_not_link_representors_to_their_pf(fleet, switch, switchdev):
    files = {"/sys/class/net/eth9/phys_port_name": "pf0vf0\n", "/sys/class/net/eth9/phys_switch_id": f"{switch}\n"}
    files["/sys/class/net/ens1f0/phys_switch_id"] = "0a\n"
    node = fleet.add(Host("node", [Card(vfs=1)], links=[Bond("bond0", ["ens1f0", "ens1f1"])], files=files))
    assert facts(node)["adapters"][0]["pfs"][0]["switchdev"] == switchdev


def test_a_vf_in_a_container_is_seen_although_its_pf_is_in_one_too(fleet):
    node = fleet.add(Host("node", [Card(ports=1, pfs=[Pf(holder="container", vfs=[Vf(holder="container")])])]))
    assert [vf["holder"] for vf in facts(node)["adapters"][0]["vfs"]] == ["container"]
