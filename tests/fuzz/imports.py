"""The importers and the readers of bundles. Checksums are mended first, so that inputs get past them."""

import datetime
import functools
import gzip
import struct
import tempfile
import zlib
from pathlib import Path

from ansible_collections.rdma.fabric.plugins.plugin_utils.images import bundles as bundle_reader
from ansible_collections.rdma.fabric.plugins.plugin_utils.images import intel, mfa, packages, pldm
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.contents import Part
from ansible_collections.rdma.fabric.plugins.plugin_utils.importers import bulletins, csaf, sources
from ansible_collections.rdma.fabric.plugins.plugin_utils.importers.folder import Folder
from ansible_collections.rdma.fabric.plugins.plugin_utils.knowledge import added_bulletins, base
from tests.sim import bundles, feeds, images, repositories, vendor_images

from . import documents

ROWS = (
    b"ConnectX LTS22|ConnectX-5*, onnectX6-DX(35)|xx.35.4030 or later(BFB 3)|All versions prior to xx.35.4030|* These",
    b" BlueField 1|N/A|Contact your NVIDIA manager|All versions after 18.24.1000|CVSS score for BlueField as 8.0",
)
FILES = (
    feeds.operator_map("101d 39.10-1.2.3 22.49.1014").encode(),
    feeds.manifest("39.10-1.2.3.0-0", "9.1.0").encode(),
)
_PSID = "SIM_FS4"


class _NoCache:
    def store(self, _data):
        return "nowhere"


def bulletin():
    return feeds.bulletin(feeds.row("ConnectX GA", "ConnectX-7, ConnectX-8", "49.2000"))


def import_bulletin(document):
    """Whatever is imported must load."""
    imported = bulletins.import_bulletin(csaf.read_csaf(document), "a.json")
    for draft in imported.drafts:
        try:
            added_bulletins.merge([(draft.as_of, list(map(added_bulletins.read_added, draft.entries)))])
        except Exception as error:
            raise AssertionError(draft) from error
    return imported


def import_row(data):
    product, platform, fix, affected, notes = (*data.decode(errors="replace").split("|"), "", "", "", "")[:5]
    return import_bulletin(feeds.bulletin(feeds.row(product, platform, fix, affected), notes=notes))


@functools.cache
def _folder():
    return Folder([Path(tempfile.mkdtemp())])


def import_file(data):
    imported = sources.import_all([sources.Source(documents.saved(data))], base.load().releases, _folder().path)
    return imported.unread, imported.drafts and _folder().update(imported, datetime.date(2099, 1, 1))


def archives():
    pieces = [bundles.piece(b"ab", "16.35.4030"), bundles.piece(b"c", kind=0, group=2)]
    return [bundles.mfa_archive(boards=[(_PSID, pieces), ("B", pieces)], packed=one) for one in (False, True)]


def read_archive(data):
    archive = mfa.read_mfa(bundles.sealed(data[:-4]))
    return list(archive.images(archive.boards))


def pldm_packages():
    records = [([*bundles.pci(0x15B3, 0x1017), bundles.psid_descriptor(_PSID)], [0])]
    component = images.firmware_image("FS4", _PSID, "16.35.4030")[:0x4000]
    return [bundles.pldm_package(records, [(1, "1.0", component)], revision) for revision in (1, 2, 3)]


def _with_header_checksum(data):
    end = int.from_bytes(data[17:19], "little") - 4
    return data[:end] + struct.pack("<I", zlib.crc32(data[:end])) + data[end + 4 :]


def intel_packages():
    return [vendor_images.pldm_package("4.60")]


def read_intel_package(data):
    return intel.read_nvm_package(pldm.read_package(_with_header_checksum(data)))


def read_pldm(data):
    mended = _with_header_checksum(data)
    return [record.pci for record in pldm.read_package(mended).records], read_bundle(mended)


def read_bundle(data):
    return bundle_reader.parts_of(Part(None, "a", "0"), data, _NoCache())


def _program():
    return bundles.updater_program(archives()[0]).rstrip(b"\0")


def _cpio(name, content):
    fields = (1, 0o100644, 0, 0, 1, 0, len(content), 0, 0, 0, 0, len(name) + 1, 0)
    head = b"070701" + b"%08x" * 13 % fields + name + b"\0"
    return head + bytes(-len(head) % 4) + content + bytes(-len(content) % 4)


def updaters():
    """A program, a deb, and an rpm whose content is not packed."""
    deb = repositories.deb(repositories.Package("mlnx-fw-updater", "39.10-1.2.3.0", {bundles.PROGRAM: _program()}))
    store = b"mlnx-fw-updater\0" + b"39.10\0" + b"1.2.3.0\0"
    index = b"".join(struct.pack(">4I", tag, 6, at, 1) for tag, at in ((1000, 0), (1001, 16), (1002, 22)))
    headers = b"".join(b"\x8e\xad\xe8\1" + struct.pack(">4xII", *sizes) for sizes in ((0, 0), (3, len(store))))
    payload = _cpio(bundles.PROGRAM.encode(), _program()) + _cpio(b"TRAILER!!!", b"")
    return [_program(), deb, packages.RPM_MAGIC + bytes(92) + headers + index + store + payload]


def tars():
    return [gzip.decompress(repositories.tarball({"/mlxfw": b"abc", f"/{'long' * 30}/mlxfw": b"d"}))[:6144]]


def read_tar(data):
    """Each header's checksum is mended."""
    blocks = [data[at : at + 512] for at in range(0, len(data), 512)]
    for number, block in enumerate(blocks):
        if block[257:262] == b"ustar":
            blocks[number] = block[:148] + b"%06o\0 " % (sum(block[:148] + block[156:]) + 256) + block[156:]
    return list(packages.Package("", "", "", b"".join(blocks), packages._tar).files("mlxfw"))
