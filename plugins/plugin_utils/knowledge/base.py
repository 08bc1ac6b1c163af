"""The knowledge base: the built-in data files, or newer ones that a site has loaded."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from ...module_utils.machine import Data
from ..reading import values
from ..reading.documents import read_yaml
from ..reading.entries import BadValue, Entry, at
from .advisories import Advisory, read_advisory
from .bulletins import Bulletin, read_bulletin
from .matrix import read_built_in_rows
from .pairing import Matrix
from .releases import Releases, read_release

SCHEMA = 1
DATA = Path(__file__).with_name("data")
_KINDS = ("releases", "matrix", "bulletins", "advisories")

Item = TypeVar("Item")


@dataclass(frozen=True)
class _File:
    path: Path
    kind: str
    as_of: datetime.date
    entries: tuple[Any, ...]

    def read(self, read_entry: Callable[[Any], Item]) -> list[Item]:
        items = []
        for number, value in enumerate(self.entries, 1):
            with at(f"{self.path}, entry {number}"):
                items.append(read_entry(value))
        return items


@dataclass(frozen=True)
class Knowledge:
    releases: Releases
    matrix: Matrix
    bulletins: tuple[Bulletin, ...]
    advisories: tuple[Advisory, ...]
    files: tuple[_File, ...]

    def age(self, today: datetime.date) -> Data:
        """Say how old the knowledge is: as old as its oldest part."""
        oldest = min(file.as_of for file in self.files)
        parts = {
            file.kind: {"as_of": str(file.as_of), "origin": "built-in" if file.path.parent == DATA else str(file.path)}
            for file in self.files
        }
        return {"as_of": str(oldest), "age_days": (today - oldest).days, "parts": parts}


@cache
def load(site_paths: Sequence[Path] = ()) -> Knowledge:
    """Load each kind from its newest file, so that a site's copy never hides a newer release's."""
    paths = [DATA / f"{kind}.yml" for kind in _KINDS] + [file for path in site_paths for file in _files_at(path)]
    files = {file.kind: file for file in sorted(map(_open, paths), key=lambda file: file.as_of)}
    releases = Releases(files["releases"].read(read_release))
    tables = files["matrix"].read(partial(read_built_in_rows, releases=releases))
    return Knowledge(
        releases=releases,
        matrix=Matrix((row for table in tables for row in table), releases),
        bulletins=tuple(files["bulletins"].read(read_bulletin)),
        advisories=tuple(files["advisories"].read(_read_sourced_advisory)),
        files=tuple(files[kind] for kind in _KINDS),
    )


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted([*path.glob("*.yml"), *path.glob("*.yaml")])
    if not files:
        raise BadValue(f"{path} holds no .yml file. Put the newer matrix, releases, bulletins or advisories there.")
    return files


def _open(path: Path) -> _File:
    document = read_yaml(path)
    with at(str(path)):
        if isinstance(document, dict) and document.get("schema", SCHEMA) != SCHEMA:
            raise BadValue(f"it has schema {document['schema']}, and this release reads {SCHEMA}. Upgrade rdma.fabric.")
        entry = Entry(
            document, ("kind", "schema", "as_of", "entries"), '{kind: matrix, as_of: "2026-08-20", entries: []}'
        )
        return _File(
            path,
            entry.require("kind", values.one_of(_KINDS)),
            entry.require("as_of", values.date),
            entry.require("entries", values.several(lambda value: value)),
        )


def _read_sourced_advisory(value: Any) -> Advisory:
    advisory = read_advisory(value)
    if not advisory.source:
        raise BadValue("source is missing. Every entry of the knowledge base says where it comes from.")
    return advisory
