"""Reading the entries of fabric_firmware_images into a catalogue."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Collection, Iterable, Iterator

from ...module_utils.base.errors import FabricError
from .binary import BadImage, MissingTool
from .cache import Cache
from .catalogue import Catalogue, Image, Skipped, Source
from .contents import Contents, contents_of, unreadable
from .search import find_files, is_image_name, shown_path
from .urls import public_url


def load_catalogue(
    sources: Iterable[Source], cache_dir: str | os.PathLike[str], vendors: Collection[str] = ()
) -> Catalogue:
    """Read every source. A bad file is skipped; a source that is not to be had, or a conflict, is an error."""
    cache, others = Cache(os.fspath(cache_dir)), set(vendors) - {"nvidia"}
    entries = [(source, *_locate(source, cache)) for source in sources if others or not source.version]
    found = [item for source, path, origin in entries if not source.version for item in _read(path, origin, cache)]
    if not others:
        return _catalogue(found)
    from .other_vendors import Located, with_other_vendors

    return with_other_vendors(_catalogue(found), map(Located._make, entries), cache, others)


def _catalogue(found: list[Image | Skipped]) -> Catalogue:
    images = _without_copies(item for item in found if isinstance(item, Image) and not item.is_bundled)
    if bundled := [item for item in found if isinstance(item, Image) and item.is_bundled]:
        further = list(_further(bundled, images))
        images += tuple(item for item in further if isinstance(item, Image))
        found += further
    return Catalogue(
        images=images,
        skipped=tuple(dict.fromkeys(item for item in found if isinstance(item, Skipped))),
    )


def _locate(source: Source, cache: Cache) -> tuple[str, str]:
    """Return where a source is on the controller, and its name for people."""
    if source.url and not source.path:
        return _fetch(source.url, source.sha256, cache), public_url(source.url)
    if not source.path or source.url:
        raise FabricError("Each entry of fabric_firmware_images is either a path, or a url with its sha256.")
    path = os.fspath(source.path)
    if "://" in path:
        raise FabricError(f"{public_url(path)} needs a checksum. Write the entry as {{url: ..., sha256: ...}}.")
    if source.sha256 and not source.version:
        raise FabricError(f"{path} is a path, and sha256 is checked only for a url. Remove it from the entry.")
    path = os.path.abspath(os.path.expanduser(path))
    try:
        os.stat(path)
    except OSError as error:
        raise FabricError(
            f"Cannot read {path} on the controller: {error.strerror}. Correct the path in fabric_firmware_images."
        ) from None
    return path, shown_path(path)


def _fetch(url: str, digest: str | None, cache: Cache) -> str:
    from .download import download

    origin = public_url(url)
    digest = (digest or "").strip().lower()
    if not re.fullmatch(r"[0-9a-f]{64}", digest):
        raise FabricError(f"{origin} needs a sha256 of 64 hexadecimal digits, as sha256sum prints it.")
    with contextlib.suppress(BadImage):
        if contents_of(cache.path_of(digest), cache).sha256 == digest:
            return cache.path_of(digest)
    return cache.store(download(url, digest))


def _read(path: str, origin: str, cache: Cache) -> Iterator[Image | Skipped]:
    errors: list[OSError] = []
    for file in find_files(path, is_image_name, cache.folder, errors.append) if os.path.isdir(path) else [path]:
        name = origin if file == path else shown_path(file)
        try:
            yield from _listed(contents_of(file, cache), name)
        except (BadImage, MissingTool) as error:
            yield Skipped(name, str(error))
    yield from (Skipped(shown_path(error.filename), str(unreadable(error))) for error in errors)


def _listed(contents: Contents, file_origin: str) -> Iterator[Image | Skipped]:
    for part in contents.parts:
        origin = file_origin if part.member is None else f"{file_origin}!{part.member}"
        for identity in part.identities:
            yield Image(identity.psid, identity.version, part.format, part.sha256, part.path, origin, part.is_bundled)
        for problem in part.problems:
            yield Skipped(origin, problem)


def _without_copies(images: Iterable[Image]) -> tuple[Image, ...]:
    kept: dict[tuple[str, str, str], Image] = {}
    for image in images:
        first = kept.setdefault((image.psid, image.version, image.format), image)
        if first.sha256 != image.sha256:
            raise FabricError(
                f"Two different files hold firmware {image.version} for PSID {image.psid}: {first.origin} "
                f"(SHA-256 {first.sha256}) and {image.origin} (SHA-256 {image.sha256}). "
                "Remove the one that should not be burnt from fabric_firmware_images."
            )
    return tuple(kept.values())


def _further(bundled: Iterable[Image], loose: Iterable[Image]) -> Iterator[Image | Skipped]:
    """A bundle has boards that the site never chose, so a conflict there stops no run. A file of its own wins."""
    taken = {(image.psid, image.version, image.format) for image in loose}
    rivals: dict[tuple[str, str, str], dict[str, Image]] = {}
    for image in bundled:
        rivals.setdefault((image.psid, image.version, image.format), {}).setdefault(image.sha256, image)
    for first, *others in (list(images.values()) for key, images in rivals.items() if key not in taken):
        if others:
            reason = f"{others[0].origin} has another image of {first.version} for PSID {first.psid}. Remove one."
            yield Skipped(first.origin, reason)
        else:
            yield first
