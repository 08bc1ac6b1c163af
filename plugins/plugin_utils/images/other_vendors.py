"""The images for Broadcom and Intel, which are looked for only when fabric_vendors names one of them."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ...module_utils.base.errors import FabricError
from ...module_utils.model.makers import MAKERS
from .binary import BadImage
from .cache import Cache
from .catalogue import Catalogue, Skipped, Source, VendorImage
from .manifests import is_manifest_name, read_manifest
from .search import find_files, shown_path
from .vendor_files import VendorFile, files_in, is_package_name, is_wanted

_NEEDS_MANIFEST = "Give its {} and SHA-256 in manifest.yml beside it, or where you name the file."


class Located(NamedTuple):
    """An entry of fabric_firmware_images, its place on the controller, and its name for people."""

    source: Source
    path: str
    origin: str


def with_other_vendors(
    catalogue: Catalogue, entries: Iterable[Located], cache: Cache, vendors: Collection[str]
) -> Catalogue:
    files = _Files(cache)
    for entry in entries:
        files.add(entry)
    nvidia = {image.origin for image in catalogue.images}
    found: list[VendorImage | Skipped] = []
    explained = set(files.manifests)
    for path, origin in files.origins.items():
        descriptions = files.descriptions.get(path, [])
        if descriptions or origin not in nvidia:
            own = list(_read(path, origin, descriptions, cache, vendors))
            explained.update([origin, *(item.origin for item in own)] if own else ())
            found += own
    skipped = [one for one in catalogue.skipped if one.origin not in explained]
    skipped += [*files.problems, *(item for item in found if isinstance(item, Skipped))]
    images = (item for item in found if isinstance(item, VendorImage))
    return replace(catalogue, others=tuple(dict.fromkeys(images)), skipped=tuple(dict.fromkeys(skipped)))


class _Files:
    """The files that the entries lead to, and what the site says of each."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self.origins: dict[str, str] = {}
        self.descriptions: dict[str, list[Source]] = {}
        self.manifests: set[str] = set()
        self.problems: list[Skipped] = []

    def add(self, entry: Located) -> None:
        source, path, origin = entry
        if os.path.isdir(path):
            if source.version:
                raise FabricError(f"{origin} is a folder, and a version describes one file. Name the file.")
            self._search(path)
        elif source.path and is_manifest_name(os.path.basename(path)):
            self._add_manifest(path)
        else:
            self.origins.setdefault(path, origin)
            if source.version:
                self._describe(path, source)
            elif source.path:
                self._look_beside(path)

    def _search(self, folder: str) -> None:
        """The search for NVIDIA's images has reported the folders that cannot be read."""
        names = find_files(folder, lambda name: is_wanted(name) or is_manifest_name(name), self._cache.folder, _ignore)
        for path in names:
            if is_manifest_name(os.path.basename(path)):
                self._add_manifest(path)
            else:
                self.origins.setdefault(path, shown_path(path))

    def _look_beside(self, path: str) -> None:
        _folder, _folders, names = next(os.walk(os.path.dirname(path)), ("", [], []))
        for name in sorted(filter(is_manifest_name, names)):
            self._add_manifest(os.path.join(os.path.dirname(path), name), only=path)

    def _add_manifest(self, path: str, only: str | None = None) -> None:
        self.manifests.add(shown_path(path))
        for item in read_manifest(path):
            if isinstance(item, Skipped):
                self.problems.append(item)
            elif item.path and only in (None, item.path):
                self._describe(item.path, item)

    def _describe(self, path: str, description: Source) -> None:
        self.origins.setdefault(path, shown_path(path))
        self.descriptions.setdefault(path, []).append(description)


def _ignore(_error: OSError) -> None:
    pass


def _read(
    path: str, origin: str, descriptions: Sequence[Source], cache: Cache, vendors: Collection[str]
) -> Iterator[VendorImage | Skipped]:
    try:
        digest, files = files_in(path, cache)
    except BadImage as error:
        missing = "" if os.path.lexists(path) else "A manifest names this file, and it is not there. Correct the path."
        yield from (_refused(origin, missing or str(error), one) for one in descriptions)
        if is_package_name(os.path.basename(path)) and not descriptions:
            yield Skipped(origin, str(error))
        return
    said: dict[str, list[Source]] = {}
    is_in_doubt = False
    for description in descriptions:
        try:
            said.setdefault(_described(description, digest, files).sha256, []).append(description)
        except BadImage as error:
            is_in_doubt = True
            yield _refused(origin, str(error), description)
    for file in files:
        own = said.get(file.sha256, [])
        name = origin if file.member is None else f"{origin}!{file.member}"
        is_meant = own or file.vendor or is_package_name(os.path.basename(name))
        # A file that is not what the site vouched for is not used by its records either.
        if is_meant and (own or not is_in_doubt) and (file.vendor != "nvidia" or own):
            yield from _image(file, name, own, vendors)


def _refused(origin: str, reason: str, description: Source) -> Skipped:
    return Skipped(origin, reason, description.version, description.board_ids)


def _described(description: Source, digest: str, files: Sequence[VendorFile]) -> VendorFile:
    """The SHA-256 is the file's, or that of one member of a zip."""
    meant = [file for file in files if description.sha256 in (digest, file.sha256)]
    if not meant:
        raise BadImage(
            f"It has the SHA-256 {digest}, and its manifest says {description.sha256}. "
            "Download it again, or correct the manifest."
        )
    if len({file.sha256 for file in meant}) > 1:
        raise BadImage(
            f"The zip holds {len(meant)} images, so it is not clear which its manifest describes. "
            "Unpack it and describe the image, or, for a zip on the controller, give the SHA-256 of that member."
        )
    return meant[0]


def _image(
    file: VendorFile, origin: str, descriptions: Sequence[Source], vendors: Collection[str]
) -> Iterator[VendorImage | Skipped]:
    vendor = file.vendor or "broadcom"
    if vendor not in vendors and not descriptions:
        return
    boards = tuple(dict.fromkeys(board for one in descriptions for board in one.board_ids))
    version = descriptions[0].version if descriptions else file.version
    if problem := _problem(file, descriptions):
        yield Skipped(origin, problem, version, boards, tuple(file.pci_ids))
    elif version:
        kind, ids = MAKERS[vendor].image_format, tuple(file.pci_ids)
        yield VendorImage(vendor, version, kind, file.sha256, file.path, origin, boards, ids, file.bundle_id)


def _problem(file: VendorFile, descriptions: Sequence[Source]) -> str | None:
    if file.vendor == "nvidia":
        return "This is NVIDIA firmware, which states its own PSID and version. Remove it from the manifest."
    if file.problem:
        return file.problem
    stated = sorted({one.version or "" for one in descriptions})
    if len(stated) > 1:
        return f"It is described as {' and as '.join(stated)}. Keep the right version."
    is_nvm_version = bool(stated and MAKERS["intel"].parse(stated[0]))
    if file.vendor == "intel":
        if file.version and stated not in ([], [file.version]):
            return f"It holds NVM {file.version}, and its manifest says {stated[0]}. Correct the manifest."
        is_known = file.version or is_nvm_version
        return None if is_known else f"Its NVM version cannot be read. {_NEEDS_MANIFEST.format('version, like 4.60,')}"
    if is_nvm_version:
        return (
            f"{stated[0]} is an Intel version, and the file is no PLDM package, the only kind that such a card takes."
        )
    if not any(one.board_ids for one in descriptions):
        return f"It does not tell which board it is for. {_NEEDS_MANIFEST.format('board_id, version')}"
    return None
