"""A manifest: entries like those of fabric_firmware_images, in a file beside the images that they describe."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...module_utils.model.makers import MAKERS
from ..parsing import values
from ..parsing.documents import read_yaml
from ..parsing.entries import BadValue, Entry, at, shown
from .catalogue import Skipped, Source
from .search import shown_path

_EXAMPLE = '{path: card.pkg, board_id: BCM957508-P2100G, version: "218.1.220.0", sha256: "..."}'
_KEYS = ("path", "board_id", "version", "sha256")


def is_manifest_name(name: str) -> bool:
    return name.lower() in ("manifest.yml", "manifest.yaml", "manifest.json")


def read_manifest(path: str) -> Iterator[Source | Skipped]:
    """A bad entry costs only its own image."""
    try:
        if not os.path.isfile(path):
            raise BadValue("This is not a regular file. Check any link that leads to it.")
        document = read_yaml(Path(path))
        if not document or not isinstance(document, list | dict):
            raise BadValue(f"The manifest lists no image. Give each a line like - {_EXAMPLE}.")
    except BadValue as problem:
        yield Skipped(shown_path(path), str(problem))
        return
    for number, value in enumerate(document if isinstance(document, list) else [document], 1):
        try:
            with at("It cannot be used"):
                yield _entry(value, os.path.dirname(path))
        except BadValue as problem:
            yield Skipped(f"{shown_path(path)}, entry {number}", str(problem))


def _entry(value: Any, folder: str) -> Source:
    entry = Entry(value, _KEYS, _EXAMPLE)
    name = entry.require("path", values.text)
    if "://" in name or "\0" in name:
        raise BadValue("path is not the name of a file. Give it as seen from the manifest's folder.")
    return described(Source(path=os.path.normpath(os.path.join(folder, name))), value)


def described(source: Source, value: Any) -> Source:
    """Add what an entry says of its file."""
    entry = Entry(value, (*_KEYS, "url"), _EXAMPLE)
    return replace(
        source,
        version=entry.require("version", _version),
        sha256=entry.require("sha256", values.sha256),
        board_ids=entry.get("board_id", values.some(values.several(values.text)), ()),
    )


def _version(value: Any) -> str:
    text = str(value) if isinstance(value, float) else values.text(value)  # YAML makes 4.6 of 4.60, which is the same
    for maker in MAKERS.values():
        if version := maker.parse(text):
            return str(version)
    forms = " nor ".join(f'{maker.title}\'s, like "{maker.example}"' for maker in MAKERS.values())
    raise BadValue(
        f"{shown(value)} is neither {forms}. Write it as devlink shows it. NVIDIA's images need no manifest."
    )
