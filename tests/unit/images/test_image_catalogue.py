"""Directories, zips, conflicts and the cache."""

import hashlib
import io
import os
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ansible_collections.rdma.fabric.plugins.module_utils.base.errors import FabricError
from ansible_collections.rdma.fabric.plugins.plugin_utils.images import contents, search, zips
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.catalogue import Image, Source
from ansible_collections.rdma.fabric.plugins.plugin_utils.images.loading import load_catalogue
from tests.sim.images import bin_zip, firmware_image, mfa2_archive, zip_archive

OLD = firmware_image("FS4", "SIM_A", "16.9.2006")
NEW = firmware_image("FS4", "SIM_A", "16.35.4030")
OTHER = firmware_image("FS2", "SIM_B", "2.42.5000")


class Site:
    def __init__(self, root):
        self.folder, self.cache = root / "firmware", root / "cache"
        self.folder.mkdir()

    def add(self, files):
        for name, data in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data)
        return self

    def load(self):
        return load_catalogue([Source(path=str(self.folder))], self.cache)

    def cached_files(self):
        return [path for path in self.cache.rglob("*") if path.is_file()]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def bzip2_zip():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("fw.bin", NEW)
    return packed.getvalue()


def password_zip():
    data = bytearray(bin_zip(NEW))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


def test_identity_comes_from_the_image_not_its_name(site):
    path = site.add({"fw-22_43_1014.img": NEW}).folder / "fw-22_43_1014.img"
    assert load_catalogue([Source(path=str(path))], site.cache).images == (
        Image("SIM_A", "16.35.4030", "bin", hashlib.sha256(NEW).hexdigest(), str(path), str(path)),
    )


def test_a_tree_of_every_kind(site):
    site.add({"a.mfa2": mfa2_archive([NEW]), "b/c/new.BIN": NEW, "old.bin.zip": bin_zip(OLD, "x.bin"), "z.bin": OTHER})
    site.add({"README": b"text", "SHA256SUMS": b"", "._z.bin": b"macOS", ".git/x.bin": b"", "broken.bin": b"<html>"})
    (site.folder / "b/loop").symlink_to(site.folder)
    catalogue = site.load()
    assert [(image.version, image.format, image.origin) for image in catalogue.for_psid("SIM_A")] == [
        ("16.9.2006", "bin", f"{site.folder}/old.bin.zip!x.bin"),
        ("16.35.4030", "bin", f"{site.folder}/b/c/new.BIN"),
        ("16.35.4030", "mfa2", f"{site.folder}/a.mfa2"),
    ]
    assert len(catalogue.images) == 4 and catalogue.for_psid("SIM_C") == []
    assert [skipped.origin for skipped in catalogue.skipped] == [f"{site.folder}/broken.bin"]
    for image in catalogue.images:
        assert hashlib.sha256(Path(image.path).read_bytes()).hexdigest() == image.sha256


def test_odd_files_are_skipped_without_hanging(site):
    os.mkfifo(site.folder / "pipe.bin")
    (site.folder / "gone.bin").symlink_to("nowhere")
    site.add({"huge.bin": b"", os.fsdecode(b"\xe9.bin"): b""})
    os.truncate(site.folder / "huge.bin", 513 << 20)
    reasons = {Path(skipped.origin).name: skipped.reason for skipped in site.load().skipped}
    assert "regular file" in reasons["pipe.bin"] and "No such file" in reasons["gone.bin"]
    assert "512 MiB" in reasons["huge.bin"] and "empty" in reasons["\ufffd.bin"]


def test_a_tree_that_is_too_large_is_refused(site, monkeypatch):
    monkeypatch.setattr(search, "MAX_ENTRIES", 1)
    with pytest.raises(FabricError, match="more than 1 files"):
        site.add({"a": b"", "b": b""}).load()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (Source(path="no/such/folder"), "no/such/folder on the controller: No such file.*Correct the path"),
        (Source(), "either a path"),
        (Source(path=".", sha256="0" * 64), "checked only for a url"),
    ],
)
def test_a_bad_source_is_an_error(site, source, cause):
    with pytest.raises(FabricError, match=cause):
        load_catalogue([source], site.cache)


def test_identical_copies_are_one_image(site):
    assert len(site.add({"a.bin": NEW, "b.bin": NEW, "c.zip": bin_zip(NEW)}).load().images) == 1


@pytest.mark.parametrize("pack", [bytes, lambda image: mfa2_archive([image])], ids=["bin", "mfa2"])
def test_different_files_with_one_psid_and_version_are_an_error(site, pack):
    site.add({"a.bin": pack(NEW), "b.zip": bin_zip(pack(firmware_image("FS4", "SIM_A", "16.35.4030", salt="x")))})
    with pytest.raises(FabricError, match=r"16.35.4030 for PSID SIM_A: .*/a.bin .* and .*/b.zip!fw-"):
        site.load()


def test_member_names_are_never_paths(site, tmp_path):
    site.add({"a.zip": zip_archive({"../../up.bin": NEW, f"{tmp_path}/absolute.bin": OLD})})
    assert [Path(image.path).parent for image in site.load().images] == [site.cache / "files"] * 2
    assert list(tmp_path.rglob("*.bin")) == []


def test_a_bad_member_does_not_spoil_its_zip(site):
    members = {
        "good.bin": NEW,
        "bad.bin": NEW[:64],
        "inner.zip": bin_zip(OLD),
        "notes.txt": b"",
        "__MACOSX/._a.bin": b"",
    }
    catalogue = site.add({"a.zip": zip_archive(members)}).load()
    assert [image.version for image in catalogue.images] == ["16.35.4030"]
    assert [skipped.origin.partition("!")[2] for skipped in catalogue.skipped] == ["bad.bin", "inner.zip"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bin_zip(NEW)[:-30], "cannot be unpacked"),
        (zip_archive({"notes.txt": b""}), "no .bin or .mfa2"),
        (zip_archive({f"{number}.bin": b"" for number in range(2049)}), "more than 2048 members"),
        (bin_zip(NEW + bytes(8 << 20)), "500 times its size"),
        (bzip2_zip(), "other than deflate"),
        (password_zip(), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_skipped_and_nothing_extracted(site, data, cause):
    catalogue = site.add({"a.zip": data}).load()
    assert catalogue.images == () and cause in catalogue.skipped[0].reason
    assert not (site.cache / "files").exists()


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES"])
def test_zip_size_limits(site, monkeypatch, limit):
    monkeypatch.setattr(zips, limit, len(NEW) - 1)
    assert "unpacks to more than" in site.add({"a.zip": bin_zip(NEW)}).load().skipped[0].reason


def test_a_second_run_reads_no_image(site, monkeypatch):
    first = site.add({"a.bin": NEW, "b.zip": bin_zip(OLD), "c.mfa2": mfa2_archive([NEW, OLD]), "d.bin": b""}).load()
    monkeypatch.setattr(contents, "read_file", pytest.fail)
    assert site.load() == first and len(first.images) == 3


def test_a_file_replaced_with_its_size_and_mtime_kept_is_read_again(site):
    site.add({"a.bin": OLD}).load()
    before = (site.folder / "a.bin").stat()
    time.sleep(0.02)  # one tick of the file system's clock
    site.add({"a.bin": NEW})
    os.utime(site.folder / "a.bin", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert site.load().images[0].version == "16.35.4030"


@pytest.mark.parametrize("folder", ["files", "notes-3"])
@pytest.mark.parametrize(
    "damage",
    [
        Path.unlink,
        lambda path: path.write_bytes(b"\xff{"),
        lambda path: path.write_bytes(path.read_bytes().replace(b"SIM_A", b"SIM_X")),
    ],
    ids=["deleted", "garbage", "altered"],
)
def test_a_damaged_cache_mends_itself(site, folder, damage):
    first = site.add({"a.zip": bin_zip(NEW)}).load()
    time.sleep(0.02)
    damage(next((site.cache / folder).iterdir()))
    assert site.load() == first
    assert Path(first.images[0].path).read_bytes() == NEW


def test_an_unwritable_cache_matters_only_when_a_file_must_go_there(site):
    site.cache.write_text("not a folder")
    assert len(site.add({"a.bin": NEW}).load().images) == 1
    with pytest.raises(FabricError, match=r"Cannot write .*cache"):
        site.add({"b.zip": bin_zip(OLD)}).load()


def test_runs_at_once_share_the_cache(site):
    site.add({f"{number}.zip": bin_zip(firmware_image("FS4", "SIM_A", f"16.35.{number}")) for number in range(12)})
    with ThreadPoolExecutor(4) as pool:
        results = {run.result() for run in [pool.submit(site.load) for _run in range(4)]}
    assert [(len(result.images), result.skipped) for result in results] == [(12, ())]
    assert len(site.cached_files()) == 24
