"""Readers of whole documents, fed so that few inputs end at the first syntax check."""

import functools
import json
import tempfile
from pathlib import Path

from ansible_collections.rdma.fabric.plugins.module_utils.facts.host import TOPICS
from ansible_collections.rdma.fabric.plugins.plugin_utils import observing, snapshots
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import base
from ansible_collections.rdma.fabric.plugins.plugin_utils.policy import site_matrix
from ansible_collections.rdma.fabric.plugins.plugin_utils.policy.host import read_policy
from ansible_collections.rdma.fabric.plugins.plugin_utils.reading.documents import read_yaml
from ansible_collections.rdma.fabric.plugins.plugin_utils.reports import files, merger
from tests.unit import builders
from tests.unit.sos import reports as sos_reports

POLICY = b"""\
fabric_firmware: [{psid: MT_0000000008, version: "16.35.8002"}, {family: ConnectX-6 Dx, minimum: "22.43.8002"}]
fabric_firmware_images: [/srv/firmware]
fabric_matrix: [{family: connectx5, driver: "5.8", firmware: "16.35.8002"}]
fabric_driver: {stack: doca, minimum: "24.10-3.2.5"}
fabric_nvconfig: [{family: connectx5, settings: {SRIOV_EN: true, NUM_OF_VFS: 8}}]
fabric_sriov: [{device: "0000:af:00.0", vfs: 4, identity: auto}]
fabric_iommu: passthrough
fabric_kernel_args: {present: [pci=realloc], absent: [iommu.strict]}
fabric_expect: [{link_layer: infiniband, adapters: 8, active_ports: 8, port_rate: 400}]
fabric_exclude: ["0000:05:00.0"]
fabric_rules: [{rule: old-kernel, when: "version_lt(system.kernel, '5.4')", message: Old., remedy: Upgrade.}]
fabric_waivers: [{rule: port-down, reason: spare, expires: "2027-03-31"}]
"""
MATRIX = b'\xef\xbb\xbfSite matrix\r\n\r\nFamily;Driver;Firmware;Notes\r\nConnectX-5;="24.10";16.35.8002;tested\r\n'
_EXAMPLE = Path(__file__).parents[2] / "examples/fleet/snapshots/incident4.json"


@functools.cache
def _scratch():
    return tempfile.TemporaryDirectory(prefix="fuzz-")


def saved(data, name="input"):
    path = Path(_scratch().name, name)
    path.write_bytes(data)
    return path


def _places(value):
    """Yield (container, key) for everything within a document."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def edited(document, data):
    """Let two bytes choose a place in a document, and put the rest there: as JSON if it is that, else as text."""
    document = json.loads(json.dumps(document))
    places = list(_places(document))
    container, key = places[int.from_bytes(data[:2], "big") % len(places)]
    try:
        container[key] = json.loads(data[2:])
    except (ValueError, RecursionError):
        container[key] = data[2:].decode("utf-8", "replace")
    return document


def edits_of(document):
    """Return, for each plain value of a document, the input for `edited` that leaves it as it is."""
    values = enumerate(container[key] for container, key in _places(document))
    return [at.to_bytes(2, "big") + json.dumps(one).encode() for at, one in values if not isinstance(one, dict | list)]


def audit(path):
    options = observing.with_known_signatures({"gather": TOPICS}, base.load())
    return json.dumps(builders.report({"node1": snapshots.replay(path, options)}), allow_nan=False)


@functools.cache
def snapshot():
    return json.loads(_EXAMPLE.read_text())


def audit_edited_snapshot(data):
    return audit(saved(json.dumps(edited(snapshot(), data)).encode()))


def sos_files():
    return {name: text for name, text in sos_reports.modern().items() if isinstance(text, str)}


def sos_archive(content):
    return sos_reports.as_archive(content, saved(b""), compression="")


def audit_edited_sos_report(data):
    content = edited(sos_files(), data)
    return audit(sos_archive({name: str(text).encode(errors="replace").decode() for name, text in content.items()}))


def policy(variables):
    return read_policy(variables if isinstance(variables, dict) else {}, base.load())


def policy_file(data):
    return policy(read_yaml(saved(data)))


@functools.cache
def policy_variables():
    return read_yaml(saved(POLICY))


def matrix_file(data):
    site_matrix._file_rows.cache_clear()
    return policy({"fabric_matrix": str(saved(data, "matrix.csv"))})


@functools.cache
def report():
    return json.loads(audit(_EXAMPLE))


def report_file(data):
    path = saved(data)
    part = merger.checked(path, files.read(path))
    with files.undamaged(path):
        return merger.merge([part], None, None)
