"""Facts as plain data, healthy unless a test says otherwise, and the judge's view of them."""

import datetime
import itertools

from ansible_collections.rdma.fabric.plugins.module_utils.gather import not_gathered
from ansible_collections.rdma.fabric.plugins.module_utils.tools import kernel_log
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine import fact_request, judge, planner
from ansible_collections.rdma.fabric.plugins.plugin_utils.engine.policy import read_policy
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.catalogue import Catalogue, Image, VendorImage
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.model.context import HostContext
from ansible_collections.rdma.fabric.plugins.plugin_utils.parsing.values import Share
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import document
from ansible_collections.rdma.fabric.plugins.plugin_utils.resources.registry import MANAGEABLE
from ansible_collections.rdma.fabric.plugins.plugin_utils.runtime import observing

TODAY = datetime.date(2026, 12, 1)
PSID = "MT_TEST00000001"
_serials = itertools.count(1)


def _bytes(number, count):
    return ":".join(f"{byte:02x}" for byte in number.to_bytes(count, "big"))


def adapter(family="connectx6dx", running="22.47.2682", stored=None, *, bus="3b", link_layer="ethernet", **fields):
    """A dual-port card whose first port is up."""
    serial = next(_serials)
    pfs, ports = [], []
    for index in range(2):
        address, netdev, name = f"0000:{bus}:00.{index}", f"en{bus}f{index}", f"mlx5_{int(bus, 16) * 2 + index}"
        pfs.append(
            {
                "address": address,
                "driver": "mlx5_core",
                "rdma_device": name,
                "netdevs": [netdev],
                "switchdev": False,
                "subfunctions": 0,
                "node_guid": _bytes(0xB8CEF60300000000 + serial * 16 + index, 8),
                "numa_node": 0,
                "pcie": {"speed": 16.0, "width": 16, "max_speed": 16.0, "max_width": 16},
                "total_vfs": 8,
                "num_vfs": 0,
                "verbs": "usable",
                "pcie_path": None,
                "pcie_errors": None,
            }
        )
        ports.append(
            {
                "function": address,
                "port": 1,
                "rdma_device": name,
                "netdev": netdev,
                "link_layer": link_layer,
                "mac": _bytes(0xB8CEF6000000 + serial * 16 + index, 6) if link_layer == "ethernet" else None,
                "master": None,
                "bonded": False,
                "state": "down" if index else "active",
                "physical_state": "disabled" if index else "linkup",
                "rate": None if index else 100.0,
                "counters": None,
                "falls": None,
                "mad": None,
                "mtu": 1500,
                "gid_index": None,
            }
        )
    return {
        "device": pfs[0]["address"],
        "functions": [pf["address"] for pf in pfs],
        "vendor": "nvidia",
        "device_id": "101d",
        "subsystem_vendor_id": None,
        "subsystem_id": None,
        "family": family,
        "virtual": False,
        "recovery": False,
        "passed_through": False,
        "firmware": {"running": running, "stored": stored or running},
        "components": None,
        "build_date": None,
        "board_id": fields.get("psid", PSID),
        "psid": PSID,
        "original_psid": None,
        "part_number": "TEST-0001",
        "serial_number": f"SN{serial:08d}",
        "description": "Test adapter",
        "security": None,
        "nvconfig": None,
        "sensors": None,
        "driver": None,
        "dpu": None,
        "pfs": pfs,
        "ports": ports,
        "vfs": [],
        **fields,
    }


def other_adapter(vendor="broadcom", running=None, stored=None, *, bus="5e", **fields):
    """A dual-port card of Broadcom or Intel, whose first port is up."""
    family, device_id, subsystem, board, driver, rdma_module, key, usual = {
        "broadcom": ("bcm5750x", "1750", "14e4:2100", "BCM957508-P2100G", "bnxt_en", "bnxt_re", "fw", "218.1.220.0"),
        "intel": ("e810", "1592", "8086:0002", "K91258-000", "ice", "irdma", "fw.psid.api", "3.10"),
    }[vendor]
    card = adapter(family, running or usual, stored, bus=bus, vendor=vendor, device_id=device_id, psid=None)
    for pf, port in zip(card["pfs"], card["ports"], strict=True):
        pf["driver"] = driver
        pf["rdma_device"] = port["rdma_device"] = pf["rdma_device"].replace("mlx5_", rdma_module)
    card["subsystem_vendor_id"], card["subsystem_id"] = subsystem.split(":")
    card["driver"] = {"name": driver, "version": None, "in_tree": True}
    return card | {"board_id": board, "components": {key: dict(card["firmware"])}} | fields


def other_device(vendor="broadcom", module="bnxt_en", function="0000:5e:00.0"):
    """The RDMA device of a card that is not judged. Its port is up."""
    port = {"port": 1, "link_layer": "ethernet", "state": "active", "physical_state": "linkup", "rate": 100.0}
    return {
        "name": f"rdma{function[-1]}",
        "device": function,
        "vendor": vendor,
        "software": False,
        "netdev": None,
        "driver": module,
        "node_guid": _bytes(0xB22628FFFE000000 + next(_serials), 8),
        "serial_number": None,
        "firmware": {"running": "218.1.202.0", "stored": None},
        "ports": [{**port, "mtu": 1500, "gid_index": None}],
    }


def add_vf(card, holder=None, running_guid=None, **fields):
    """Give a card's first PF one more Ethernet VF, with no MAC. Returns the VF."""
    pf, index = card["pfs"][0], len(card["vfs"])
    lent = holder == "guest"
    vf = {
        "address": f"{pf['address'][:-4]}{(index + 2) // 8:02x}.{(index + 2) % 8}",
        "pf": pf["address"],
        "index": index,
        "mac": "00:00:00:00:00:00",
        "node_guid": None,
        "port_guid": None,
        "vlan": 0,
        "spoofchk": False,
        "trust": False,
        "link_state": "auto",
        "driver": "vfio-pci" if lent else "mlx5_core",
        "mac_generated": False,
        "port_state": None,
        "master": None,
        "holder": holder,
        "held_by": holder and f"held by a {holder}",
        "netdev": None if lent else f"{pf['netdevs'][0]}v{index}",
        "rdma_device": None if lent else f"vf_{index}",
        "running": {"mac": None, "node_guid": None if lent else running_guid or "00:00:00:00:00:00:00:00"},
        **fields,
    }
    card["vfs"].append(vf)
    pf["num_vfs"] += 1
    return vf


def driver(stack="inbox", installed=None, **fields):
    loaded = installed and ".".join(installed.split(".")[:4])
    own = {"stack": stack, "installed": installed, "loaded_stack": stack, "loaded": loaded, "flashes_at_boot": False}
    return {**own, "replaced": False, "storage_modules": [], "placeholder_modules": [], "packages": [], **fields}


def usage(**fields):
    return {"cards": {}, "roles": [], "guests": [], "schedulers": [], "mounts": [], "connection_known": True, **fields}


def facts(*adapters, system=None, **fields):
    return {
        **not_gathered(),
        "adapters": list(adapters),
        "excluded": [],
        "other_devices": [],
        "driver": driver(),
        "modules": ["mlx5_core", "mlx5_ib"],
        "system": {
            "kernel": "6.12.30",
            "architecture": "x86_64",
            "page_size": 4096,
            "os": {"id": "debian", "like": [], "version": "13", "name": "Debian 13"},
            "cpu_vendor": "intel",
            "virtualized": False,
            "cmdline": "ro",
            "iommu": {"mode": "translated", "in_bios": True},
            "lockdown": "none",
            "boot_id": "boot-1",
            "stateless": False,
            "root": True,
            **(system or {}),
        },
        "tools": {},
        "kernel_log": {"boots": ["current"], "truncated": False, "matches": []},
        "usage": usage(),
        "journal": [],
        "gaps": [],
        "clock": {"epoch": 1796083200, "uptime": 86400.0},
        "rdma_cm": True,
        "memlock": [],
        "gpus": [],
        "gpu_bridges": [],
        "peer_memory": None,
        "shared_subnets": [],
        **fields,
    }


def log(text, age=60, boot="current", **policy):
    """The kernel_log facts of a host that has logged this text."""
    options = observing.with_known_signatures(fact_request.options(read_policy(policy, base.load())), base.load())
    found = kernel_log.search(text, options["log_signatures"])
    matches = [{"boot": boot, **match._asdict(), "age": age} for match in found]
    return {"boots": ["current", "previous"], "truncated": False, "matches": matches}


def case(host_facts, name="node1", **policy):
    """`policy` is fabric_* variables, by their full names."""
    return HostContext(name, host_facts, read_policy(policy, base.load()), base.load(), TODAY)


def findings(host_facts, rule=None, **policy):
    return [found for found in judge.findings_of(case(host_facts, **policy)) if rule in (None, found.rule)]


def report(fleet, fail_on="error", **policy):
    """Judge a mapping of host names to facts, as a run would."""
    result = document.empty("audit")
    for name, host_facts in fleet.items():
        one = case(host_facts, name, **policy)
        result["hosts"][name] = document.host_entry([], one.policy, host_facts, judge.findings_of(one))
    return document.conclude(result, base.load().age(TODAY), fail_on, Share(0))


def status(host_facts, **policy):
    return report({"node1": host_facts}, **policy)["hosts"]["node1"]["status"]


def catalogue(*versions, psid=PSID, kind="bin"):
    return Catalogue(tuple(Image(psid, one, kind, f"sha-{one}", f"/images/{one}", f"{one}.{kind}") for one in versions))


def vendor_image(vendor, version, **fields):
    """An image that fits other_adapter(vendor)."""
    own = {
        "broadcom": {"format": "pkg", "board_ids": ("BCM957508-P2100G",)},
        "intel": {"format": "pldm", "pci_ids": ("8086:1592:*:*",)},
    }[vendor]
    names = {"sha256": f"sha-{version}", "path": f"/images/{version}", "origin": f"{version}.{own['format']}"}
    return VendorImage(vendor, version, **own | names | fields)


def plan_of(host_case, images=None, **scope):
    return planner.make(host_case, images or Catalogue(), planner.Scope(MANAGEABLE, **scope), {})


def node_state(**fields):
    """An idle node in service, as a scheduler's look-up describes it."""
    condition = dict.fromkeys(("mark", "reason", "unready", "interruption", "busy_until", "idle_since"))
    return {**condition, "known": True, "busy": False, "jobs": [], **fields}
