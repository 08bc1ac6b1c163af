"""Every parser, with inputs to start from. A target takes any bytes, and may raise only FabricError."""

import contextlib
import json
from collections.abc import Callable
from typing import NamedTuple

from ansible_collections.rdma.fabric.plugins.module_utils.base import journal, process_table
from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.module_utils.base.machine import Machine, Output
from ansible_collections.rdma.fabric.plugins.module_utils.base.recording import Replay
from ansible_collections.rdma.fabric.plugins.module_utils.facts import system
from ansible_collections.rdma.fabric.plugins.module_utils.model import addresses, cmdline, makers, truth, versions
from ansible_collections.rdma.fabric.plugins.module_utils.resources.driver import kernels
from ansible_collections.rdma.fabric.plugins.module_utils.resources.kernel_args import (
    grub_defaults,
    grub_editing,
    loaders,
    wanted,
)
from ansible_collections.rdma.fabric.plugins.module_utils.resources.sriov import profiles
from ansible_collections.rdma.fabric.plugins.module_utils.resources.sriov.ports import Port
from ansible_collections.rdma.fabric.plugins.module_utils.tools import (
    apt,
    devlink,
    devlink_flash,
    devlink_health,
    dnf,
    dpkg,
    ethtool_link,
    grub,
    grubby,
    ip,
    ip_routes,
    ipmitool,
    kernel_log,
    kubectl,
    modinfo,
    mstconfig,
    mstflint,
    mstfwreset,
    mstlink,
    mstprivhost,
    mstreg,
    ofed_info,
    package_manager,
    perftest,
    rping,
    slurm,
    vendor,
    verbs,
    vpd,
)
from ansible_collections.rdma.fabric.plugins.module_utils.vendors.nvidia import nvconfig
from ansible_collections.rdma.fabric.plugins.plugin_utils.images import layouts, manifests, mfa2, zips
from tests.sim import images

from . import documents, imports, links, outputs

_ARGUMENTS = cmdline.Arguments(("iommu=pt",), ("quiet",))


class Target(NamedTuple):
    read: Callable[[bytes], object]
    seeds: Callable[[], list[bytes]]

    def try_on(self, data):
        with contextlib.suppress(FabricError):
            self.read(data)


class Parrot(Machine):
    """A host on which every command prints, and every file holds, one text."""

    def __init__(self, text, folders=None):
        self._text, self._folders = text, folders or {}

    def run(self, source, device, argv):
        return Output(argv[0], 0, self._text, "")

    def read_bytes(self, path):
        return self._text.encode()

    def list_dir(self, path):
        return self._folders.get(path, [])

    read_link = probe = None


def _text(parsers, *samples):
    """Decode as the seam does."""
    return Target(
        lambda data: [parse(data.decode("utf-8", "replace")) for parse in parsers],
        lambda: [sample.encode() for sample in samples],
    )


def _edits(read, document):
    """Damage one value of a document at a time."""
    return Target(lambda data: read(documents.edited(document(), data)), lambda: documents.edits_of(document()))


def _settings(text):
    card = mstconfig.parse_query(text)
    settings = {"SRIOV_EN": True, "NUM_OF_VFS": 8, "HOST_CHAINING_DESCRIPTORS[1]": 0}
    return nvconfig.compare(card.settings, settings, card.read_only), mstconfig.pending(card.settings)


def _judged(link):
    return link, links.judge(link)


def _log(text):
    lines = [sighting.line for sighting in kernel_log.search(text, ["mlx5.*(?:health|cqe)", "DMAR"])]
    ages = [(kernel_log.seconds_since_boot(line), kernel_log.seconds_since_epoch(line)) for line in lines]
    return kernel_log.reaches_back_to_boot(text), ages


def _grub_defaults(text):
    return grub_editing.edited({grub_defaults.MAIN: text}, _ARGUMENTS, {})


def _boot_entries(text):
    host = Parrot(text, {loaders.BLS_ENTRIES: ["a.conf"]})
    loader = loaders.SystemdBoot(host, loaders.entry_files(host, loaders.BLS_ENTRIES))
    return loader.entries(), loader.templates(), loader.edits(_ARGUMENTS)


def _next_kernel(text):
    return kernels.upcoming(Parrot(text, {"/boot": ["vmlinuz-6.1.0-9", "vmlinuz-6.8.0-1"]}), "6.8.0-1")


def _releases(text):
    return [system.operating_system(Replay({"files": {f"/etc/{name}-release": text}})) for name in ("os", "redhat")]


def _vf_profile(text):
    return profiles.kept_addresses(
        Port({"driver": "mlx5_core"}, {"mac": "00:02:c9:aa:bb:00", "link_layer": "ethernet"}, []), text
    )


def _packages(text):
    host = Parrot(text)
    return dpkg.installed(host, "*"), modinfo.describe(host, "6.8", "mlx5_core"), modinfo.needed_symbols(host, "x.ko")


def _reason(text):
    return package_manager.reason(Output("dnf", 1, text, ""))


def _images():
    cards = {"FS2": "2.42.5000", "FS3": "12.28.2006", "FS4": "16.35.4030", "FS5": "40.44.1036"}
    return [images.firmware_image(layout, f"SIM_{layout}", version) for layout, version in cards.items()]


TOOLS = {
    "mstflint": _text(
        [mstflint.parse_query, mstflint.parse_burn],
        outputs.FLINT_FS2,
        outputs.FLINT_FS3,
        outputs.FLINT_FS4,
        outputs.FLINT_BURN,
    ),
    "mstconfig": _text([_settings, mstconfig.asks_for_power_cycle], outputs.MSTCONFIG_IN_PART),
    "mstfwreset": _text([mstfwreset.parse_query, mstfwreset.parse_reset], outputs.FWRESET_QUERY, outputs.FWRESET),
    "mstprivhost": _text([mstprivhost.parse_level, mstprivhost.parse_raw], outputs.PRIVHOST, "Data: 0x10000000 \n"),
    "mstreg": _text([mstreg.parse_arm_state], "0x00000010 | 0x00000000\n0x00000014 | 0x00000006\n"),
    "bfb-components": _text([mstflint.parse_components], '{"Name": "BF3_ATF",\n  "Version": "v2.2(release):1",},'),
    "ipmitool": _text(
        [ipmitool.parse_guid, ipmitool.parse_fru, ipmitool.parse_power],
        *(" 0f" * 16, " Product Serial        : SIM0001\n", "Chassis Power is off\n"),
    ),
    "vendor-versions": _text(
        [lambda text: [str(makers.parse_version(name, text)) for name in ("nvidia", *makers.MAKERS)]],
        *("28.43.8002", "218.1.220.0", "4.60"),
    ),
    "mstlink": _text([lambda text: _judged(mstlink.parse(text))], links.mstlink()),
    "mstlink-values": _edits(
        lambda output: (output, _judged(mstlink.parse(json.dumps(output)))), lambda: json.loads(links.mstlink())
    ),
    "ethtool-link": _text(
        [lambda text: _judged(ethtool_link.parse(text, text, text, 100.0))],
        links.STATISTICS + links.FEC + links.MODULE,
    ),
    "vendor": _text([vendor.parse_release], "mstfwreset 1.0.0, mstflint 4.31.0, Git SHA Hash: N/A\n"),
    "devlink": _text([devlink.parse_info], outputs.DEVLINK_TEXT, outputs.devlink_json("16.26.0206", "0.0.0000")),
    "devlink-flash": _text(
        [devlink_flash.parse_flash, lambda text: devlink_flash.flash_failure(Output("devlink", 1, text, ""))],
        "Preparing to flash\n[fw.mgmt] Flashing done\nActivate new firmware by devlink reload\n",
        "Preparing to flash\nFlashing failedError: bnxt_en: PKG install error : Invalid device.\n\n",
    ),
    "devlink-reload": _text([devlink_flash.parse_reload], "reload_actions_performed:\n    fw_activate\n"),
    "devlink-show": _text([devlink_flash.parse_failed_reloads], '{"dev":{"pci/0000:3b:00.0":{"reload_failed":true}}}'),
    "devlink-health": _text([devlink_health.parse], outputs.DEVLINK_HEALTH),
    "verbs": _text([verbs.parse_devices, verbs.parse_devinfo], outputs.IBV_DEVICES, outputs.IBV_DEVINFO),
    "ip-link": _text([ip.parse_links], outputs.IP_LINK_TEXT, outputs.IP_LINK_JSON),
    "ip-address": _text([ip_routes.parse_addresses], outputs.IP_ADDRESS),
    "ip-route": _text([lambda text: ip_routes.way_to(Parrot(text), "192.0.2.1")], "192.0.2.1 dev eno1 uid 0\n"),
    "os-release": _text([_releases], 'ID="rocky"\n', "CentOS release 6.5 (Final)\n"),
    "guest-name": _text([process_table._guest_name], "qemu-kvm\0-name\0guest=vm1,debug-threads=on\0"),
    "vf-profile": _text([_vf_profile], outputs.VF_PROFILE),
    "ofed_info": _text([ofed_info.parse], outputs.OFED_INFO),
    "kernel-log": _text([_log], outputs.KERNEL_LOG),
    "vpd": Target(vpd.parse, lambda: [outputs.VPD]),
    "versions": _text(
        [
            versions.format_firmware,
            versions.parse_driver,
            versions.numbers,
            addresses.format_pci,
            addresses.format_guid,
        ],
        *("10.0014.1100", "24.10-1.1.4.0.200", "0000:af:00.0", "0002:c903:00aa:bb00"),
    ),
    "journal": _text([lambda text: journal.read(Parrot(text))], '{"schema": 1, "action": "firmware"}\n{"sch'),
    "grub": _text([grub.parse_config, grub.parse_environment], outputs.GRUB_CONFIG, "kernelopts=ro a\\\\b\n####"),
    "grub-defaults": _text([_grub_defaults], outputs.GRUB_DEFAULTS),
    "boot-entries": _text([_boot_entries], outputs.BOOT_ENTRY),
    "next-kernel": _text([_next_kernel], "GRUB_DEFAULT=saved\nsaved_entry=Linux 6.1.0-9\n"),
    "grubby": _text([grubby.parse_info], outputs.GRUBBY),
    "packages": _text([_packages], "ii  mlnx-ofed-kernel-dkms 24.10\n", "version:        24.10-3.2.5\n0x1f ib_x\n"),
    "apt": _text([apt.parse_madison, apt.parse_removals, _reason], outputs.APT),
    "dnf": _text(
        [dnf.parse_versions, dnf.parse_removals, dnf.parse_incoming, _reason], outputs.DNF, "ofed-scripts 24.10-1\n"
    ),
    "traffic": _text(
        [perftest.parse_bandwidth, lambda text: rping.complaint(Output("rping", 0, text, ""))], outputs.PERFTEST
    ),
    "makers": _text([package_manager.parse_makers], "ucx Mellanox Technologies\n"),
    "truth": _text([truth.parse_truth], "yes"),
    "squeue": _text([slurm.parse_jobs], "17,1-02:03:04,gpu[01-03,07]\n18,UNLIMITED,cpu1\n"),
    "slurm": _text([slurm.parse_nodes, slurm.parse_config, slurm.parse_partitions], outputs.SCONTROL),
    "kubectl": _text(
        [lambda text: [get(Parrot(text), ["kubectl"]) for get in (kubectl.get_nodes, kubectl.get_workloads)]],
        "List\nnode1\t7\ttrue\tkubectl\tTrue\tKubeletReady\t\n",
    ),
}
IMAGES = {
    "image": Target(layouts.read_image, _images),
    "image-component": Target(layouts.read_component, lambda: _images()[1:]),
    "mfa2": Target(mfa2.read_mfa2, lambda: [images.mfa2_archive(_images()[1:3])]),
    "zip": Target(lambda data: list(zips.image_members(data)), lambda: [images.bin_zip(_images()[0])]),
}
DOCUMENTS = {
    "snapshot": _edits(documents.audit_snapshot, documents.snapshot),
    "snapshot-storage": _edits(documents.audit_storage, lambda: outputs.STORAGE),
    "sos-archive": Target(
        lambda data: documents.audit(documents.saved(data)),
        lambda: [documents.sos_archive(documents.sos_files()).read_bytes()],
    ),
    "sos-files": _edits(documents.audit_sos_report, documents.sos_files),
    "sos-files-el6": _edits(documents.audit_sos_report, documents.old_sos_files),
    "policy-file": Target(documents.policy_file, lambda: [documents.POLICY]),
    "policy-values": _edits(documents.policy, documents.policy_variables),
    "settings": _edits(documents.settings, lambda: documents.SETTINGS),
    "kernel-args": _text([lambda text: wanted.read([text], [], "passthrough")], "pci=realloc,noaer hugepages=4"),
    "condition": _text([documents.judged_by], *documents.CONDITIONS),
    "image-manifest": Target(
        lambda data: list(manifests.read_manifest(str(documents.saved(data)))),
        lambda: [b'- {path: a.pkg, board_id: [SIM1], version: "218.1.220.0", sha256: ' + b"ab" * 32 + b"}"],
    ),
    "site-matrix": Target(documents.matrix_file, lambda: [documents.MATRIX]),
    "knowledge": _edits(documents.knowledge_files, documents.knowledge),
    "report": _edits(lambda report: documents.report_file(json.dumps(report).encode()), documents.report),
}
IMPORTS = {
    "mfa": Target(imports.read_archive, imports.archives),
    "pldm": Target(imports.read_pldm, imports.pldm_packages),
    "intel-package": Target(imports.read_intel_package, imports.intel_packages),
    "updater": Target(imports.read_bundle, imports.updaters),
    "updater-tar": Target(imports.read_tar, imports.tars),
    "bulletin": _edits(imports.import_bulletin, imports.bulletin),
    "bulletin-row": Target(imports.import_row, lambda: list(imports.ROWS)),
    "import-file": Target(imports.import_file, lambda: [*imports.FILES, *imports.updaters()]),
}
TARGETS = TOOLS | IMAGES | DOCUMENTS | IMPORTS
