"""Every key of the types, against which a site rule is checked, is really gathered."""

from ansible_collections.rdma.fabric.plugins.module_utils.gather import TOPICS
from ansible_collections.rdma.fabric.plugins.module_utils.model.facts import Counters, Facts
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge.fact_names import ANY_NAME, FACTS, OPEN
from tests.sim import Card, Driver, Fault, Fleet, Host, Module, Port, Signal, Vf
from tests.sim.model import Pf
from tests.unit.shapes import misfits


def declared(shape):
    for name, inner in () if shape is OPEN else shape.items():
        yield name
        yield from (f"{name}.{path}" for path in declared(inner))


def present(value, shape):
    for item in value if isinstance(value, list) else [value]:
        for key, inner in item.items() if isinstance(item, dict) and shape is not OPEN else ():
            name = ANY_NAME if ANY_NAME in shape else key
            yield name
            yield from (f"{name}.{path}" for path in present(inner, shape.get(name, {})))


def test_the_declared_names_are_the_real_ones(tmp_path):
    counting = Port(counters=dict.fromkeys(Counters.__annotations__, 1), signal=Signal(module=Module()))
    pfs = [Pf(ports=[counting], vfs=[Vf(holder="guest")], reporters={"fw": ("error", 1)}), Pf()]
    host = Host(
        "node",
        [Card(pfs=pfs, gpu=True, celsius=50), Card("intel-e810", vfs=1), Card("broadcom"), Card("bluefield3")],
        driver=Driver("doca", "25.10-2.4.1", loaded="inbox"),
        log=["a sign"],
        processes=["slurmd"],
        aer={"0000:3b:00.0": {}},
        addresses={"ens1f0": "198.18.0.1/24", "ens1f1": "198.18.0.2/24"},
        faults=[Fault("mstflint", "crash")],
        bootloader="grub",
        kernel="6.8.0",
        files={"/lib/modules/6.8.0/modules.dep": ""},
    )
    with Fleet(tmp_path, host) as fleet:
        fleet["node"].module("sriov_vfs", {"device": "ens1f0", "vfs": 1})
        fleet["node"].module("roce_qos", {"device": "ens1f0", "dscp": {26: 3}})
        fleet["node"].module("pcie_settings", {"device": "ens1f0", "max_read_request": 512})
        options = {"gather": list(TOPICS), "log_signatures": ["a sign"], "vendors": ["nvidia", "broadcom"]}
        facts = fleet["node"].module("hca_facts", options)
    facts = facts["ansible_facts"]["hca"]
    only_nvidias = ("other_nics.ports.counters.", "other_nics.pfs.pcie_errors.")
    expected = {name for name in declared(FACTS) if not name.startswith(only_nvidias)}
    assert set(present({**facts, "adapter": facts["adapters"]}, FACTS)) == expected
    assert misfits(facts, Facts) == []
