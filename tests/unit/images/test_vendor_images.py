"""Images for Broadcom and Intel: PLDM records, manifests, and what must not pass for either."""

import gzip
import hashlib
import io
import json

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.plugin_utils.images import download, intel, pldm
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.binary import BadImage
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.loading import load_catalogue
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.sources import read_image_source
from tests.sim import bundles
from tests.sim.images import firmware_image, mfa2_archive, zip_archive
from tests.sim.vendor_images import E810, broadcom_package, pldm_components, pldm_package

ALL = ("nvidia", "broadcom", "intel")
BOARD, VERSION = "BCM957508-P2100G", "236.1.155.0"
PKG, NVM = broadcom_package(VERSION), pldm_package("4.60", bundle_id=0x8001E8B1)
NVIDIA = firmware_image("FS4", "SIM_A", "16.35.4030")


def sha(content):
    return hashlib.sha256(content).hexdigest()


def line(name="card.pkg", content=PKG, version=VERSION, board=BOARD):
    board_id = f"board_id: {board}, " if board else ""
    return f'- {{path: {name}, {board_id}version: "{version}", sha256: "{sha(content)}"}}\n'


def foreign_pldm(vendor=0x8086, identifier=6, content=b"\xff" * 1024, revision=1):
    records = [([(0x0000, vendor.to_bytes(2, "little")), (0x0100, b"\x92\x15")], [0])]
    return bundles.pldm_package(records, [(identifier, "label", content)], revision)


@pytest.fixture
def load(tmp_path):
    def load_files(files, entries=None, vendors=ALL):
        for name, content in files.items():
            path = tmp_path / "images" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        sources = [read_image_source(entry) for entry in entries or [str(tmp_path / "images")]]
        catalogue = load_catalogue(sources, tmp_path / "cache", vendors)
        assert load_catalogue(sources, tmp_path / "cache", vendors) == catalogue, "the cache tells another story"
        return catalogue

    return load_files


def held(catalogue):
    return [(image.vendor, image.version, image.board_ids, image.sha256) for image in catalogue.others]


def reason(catalogue):
    assert not catalogue.others
    (skipped,) = catalogue.skipped
    return skipped.reason


THE_PKG = [("broadcom", VERSION, (BOARD,), sha(PKG))]


def test_a_pldm_package_needs_no_manifest(load):
    records = [(0x8086, 0x1592, 0x8086, 0x0002), (0x8086, 0x1593, 0, None), (0x1077, 0x1592, 0, 0)]
    catalogue = load({"e810.bin": pldm_package("4.60", records, 0x8001E8B1), "cx5.bin": NVIDIA})
    (image,) = catalogue.others
    assert (image.vendor, image.version, image.format, image.bundle_id) == ("intel", "4.60", "pldm", "0x8001e8b1")
    assert image.pci_ids == ("8086:1592:8086:0002", "8086:1593:*:*")
    assert [one.psid for one in catalogue.images] == ["SIM_A"] and not catalogue.skipped


@pytest.mark.parametrize("filler", [b"\xff", b"\0", b"\x01\x00\x00\x00", b""])
def test_a_manifest_supplies_a_version_that_cannot_be_read_and_the_records_still_count(load, filler):
    package = foreign_pldm(content=filler * 1024)
    assert "NVM version cannot be read" in reason(load({"e810.bin": package}))
    (image,) = load({"manifest.yml": line("e810.bin", package, "4.6", board=None)}).others
    assert (image.version, image.pci_ids, image.bundle_id) == ("4.60", ("8086:1592:*:*",), None)


@pytest.mark.parametrize(
    "manifest",
    [
        line().encode(),
        ("\ufeff---\r\n# Broadcom\r\n" + line().replace("\n", "\r\n")).encode(),
        line().encode("utf-16"),
        ("# caf\xe9\n" + line()).encode("cp1252"),
        line().replace(sha(PKG), f"sha256:{sha(PKG).upper()} ").replace("card.pkg", "./card.pkg").encode(),
        f"path: card.pkg\nboard_id: [{BOARD}]\nversion: 236.01.155.00\nsha256: {sha(PKG)}".encode(),
    ],
)
def test_a_manifest_as_people_save_it(load, manifest):
    catalogue = load({"thor/card.pkg": PKG, "thor/Manifest.YAML": manifest})
    assert held(catalogue) == THE_PKG and not catalogue.skipped


def test_a_manifest_in_json(load):
    entry = {"path": "card.pkg", "board_id": BOARD, "version": VERSION, "sha256": sha(PKG)}
    assert held(load({"card.pkg": PKG, "manifest.json": json.dumps([entry], indent="\t")})) == THE_PKG


@pytest.mark.parametrize("version", ["4.60", "4.10", "5.00", "4.01"])
def test_a_package_with_other_components_takes_a_manifest_whose_version_needs_no_quotes(load, version):
    package = foreign_pldm(identifier=1)
    (skipped,) = load({"e810.bin": package}).skipped
    assert "in manifest.yml" in skipped.reason and skipped.pci_ids == ("8086:1592:*:*",)
    manifest = line("e810.bin", package, version, board=None).replace(f'"{version}"', version)
    assert held(load({"manifest.yml": manifest})) == [("intel", version, (), sha(package))]


def test_boards_of_one_package_may_differ_in_their_eetrack_but_not_in_their_version(load):
    def package(*nvms):
        banks = [pldm_components(pldm_package(one, bundle_id=eetrack), E810)[6] for one, eetrack in nvms]
        records = [([(0x0000, b"\x86\x80"), (0x0100, bytes([0x92 + at, 0x15]))], [at]) for at in range(2)]
        return {"e810.bin": bundles.pldm_package(records, [(6, "label", bank) for bank in banks], 1)}

    (image,) = load(package(("4.60", 0x80000001), ("4.60", 0x80000002))).others
    assert (image.version, image.bundle_id) == ("4.60", None)
    assert "different NVMs" in reason(load(package(("4.60", 0x80000001), ("4.91", 0x80000002))))


def test_every_way_of_naming_a_described_file(load, tmp_path, monkeypatch):
    folder, keys = tmp_path / "images", {"board_id": BOARD, "version": VERSION, "sha256": sha(PKG)}
    assert held(load({"card.img": PKG}, [{"path": str(folder / "card.img"), **keys}])) == THE_PKG
    load({"manifest.yml": line("card.img")})
    for entry in (folder, folder / "card.img", folder / "manifest.yml"):
        catalogue = load({}, [str(entry)])
        assert held(catalogue) == THE_PKG and not catalogue.skipped
    monkeypatch.setattr(download, "open_url", lambda *_arguments, **_options: io.BytesIO(PKG))
    catalogue = load({}, [{"url": "https://user:secret@mirror.example/card.pkg", **keys}])
    assert held(catalogue) == THE_PKG and catalogue.others[0].origin == "https://mirror.example/card.pkg"


def test_zips(load):
    one = zip_archive({"fw/card.pkg": PKG, "README.txt": b"text"})
    two = zip_archive({"a.pkg": PKG, "b.pkg": broadcom_package(VERSION, "OTHER"), "e810.bin": NVM})
    catalogue = load({"fw.zip": one, "manifest.yml": line("fw.zip", one)})
    assert held(catalogue) == THE_PKG and not catalogue.skipped
    with open(catalogue.others[0].path, "rb") as sent:
        assert sent.read() == PKG
    catalogue = load({"fw.zip": two, "manifest.yml": line("fw.zip", two)})
    assert not catalogue.others and "not clear which" in catalogue.skipped[-1].reason
    catalogue = load({"manifest.yml": line("fw.zip", PKG)})
    assert held(catalogue) == [*THE_PKG, ("intel", "4.60", (), sha(NVM))]
    assert [one.origin.rpartition("!")[2] for one in catalogue.skipped] == ["b.pkg"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"card.pkg": PKG}, "Give its board_id, version and SHA-256 in manifest.yml"),
        ({"card.pkg": PKG, "manifest.yml": line(board=None)}, "does not tell which board"),
        ({"card.pkg": PKG + b"!", "manifest.yml": line()}, f"its manifest says {sha(PKG)}"),
        ({"card.pkg": NVM, "manifest.yml": line(version="4.60")}, "its manifest says"),
        ({"manifest.yml": line()}, "it is not there"),
        ({"card.pkg": PKG, "manifest.yml": line() + line(version="218.1.220.0")}, "218.1.220.0 and as 236.1.155.0"),
        ({"card.pkg": PKG, "manifest.yml": line(version="4.60")}, "no PLDM package"),
        ({"e.bin": NVM, "manifest.yml": line("e.bin", NVM, "4.91")}, "It holds NVM 4.60, and its manifest says 4.91"),
        ({"e.bin": NVM, "manifest.yml": line("e.bin", NVM)}, "It holds NVM 4.60"),
        ({"e.bin": NVM[:-5]}, "damaged or cut short"),
        ({"e.bin": foreign_pldm(revision=2)}, "only revision 1"),
        ({"b.pldm": foreign_pldm(0x14E4)}, "takes only a .pkg"),
        ({"manifest.yml": ""}, "lists no image"),
        ({"manifest.yml": "- [a"}, "not valid YAML"),
        ({"manifest.yml": line().replace(f'"{VERSION}"', "4")}, "Put it in quotes"),
        ({"manifest.yml": line().replace("board_id", "board")}, "Did you mean board_id?"),
        ({"manifest.yml": line(version="16.35.4030")}, "NVIDIA's images need no manifest"),
        ({"manifest.yml": f"- {{path: a.pkg, version: {VERSION}}}"}, "sha256 is missing"),
    ],
)
def test_what_cannot_be_used_says_why(load, files, words):
    assert words in reason(load(files))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (NVIDIA, "NVIDIA firmware"),
        (NVIDIA[:4096], "NVIDIA firmware"),
        (bytes(1 << 16) + NVIDIA, "NVIDIA firmware"),
        (mfa2_archive([NVIDIA]), "NVIDIA firmware"),
        (zip_archive({"fw.pkg": NVIDIA}), "NVIDIA firmware"),
        (bundles.pldm_package([([bundles.psid_descriptor("SIM_A")], [0])], [(1, "1", NVIDIA)]), "NVIDIA firmware"),
        (gzip.compress(NVIDIA, mtime=0), "an archive or a program"),
        (b"<html>Log in</html>", "a web page"),
        (foreign_pldm(0x1077), "No device record"),
    ],
    ids=range(9),
)
def test_a_manifest_passes_nothing_else_off_as_a_package(load, content, words):
    assert words in reason(load({"card.pkg": content, "manifest.yml": line(content=content)}))


def test_a_bad_entry_costs_only_its_own_image(load):
    catalogue = load({"card.pkg": PKG, "manifest.yml": "- just a name\n" + line()})
    assert held(catalogue) == THE_PKG and catalogue.skipped[0].origin.endswith("manifest.yml, entry 1")


def test_without_the_opt_in_a_mixed_folder_is_what_it_was(load, tmp_path):
    before = load({"cx5.bin": NVIDIA, "e810.bin": NVM}, vendors=["nvidia"])
    assert len(before.images) == 1 and "fits no NVIDIA adapter" in reason(before)
    absent = {"path": str(tmp_path / "absent.pkg"), "board_id": BOARD, "version": VERSION, "sha256": sha(PKG)}
    assert load({"card.pkg": PKG, "manifest.yml": "- [a"}, [str(tmp_path / "images"), absent], ["nvidia"]) == before


def test_a_folder_cannot_be_described(load, tmp_path):
    with pytest.raises(FabricError, match="is a folder"):
        load({"card.pkg": PKG}, [{"path": str(tmp_path / "images"), "version": VERSION, "sha256": sha(PKG)}])


def test_the_reader_of_intels_packages_refuses_another_vendors():
    with pytest.raises(BadImage, match="adapter of Intel"):
        intel.read_nvm_package(pldm.read_package(foreign_pldm(0x14E4)))
