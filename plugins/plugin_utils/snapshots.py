"""Snapshot files on the controller."""

from __future__ import annotations

import json
from pathlib import Path
from urllib.parse import quote

from ..module_utils import recording
from ..module_utils.files import replace_file
from ..module_utils.machine import Data, Machine
from .reading.documents import read_text
from .reading.entries import BadValue

SIZE_LIMIT = 128 * 1024 * 1024


def save(snapshot: Data, folder: Path, host: str) -> Path:
    """Write a snapshot for its owner's eyes: it holds the kernel log, and the cards' serial numbers."""
    path = folder / f"{quote(host, safe=':@')}.json"
    replace_file(str(path), (json.dumps(snapshot, indent=0, sort_keys=True) + "\n").encode(), 0o600)
    return path


def open_recording(path: Path) -> Machine:
    try:
        snapshot = json.loads(read_text(path, SIZE_LIMIT))
    except (ValueError, RecursionError) as error:
        raise BadValue(f"{path} is not JSON ({error}). It may be cut short: take it again with snapshot.yml.") from None
    if not isinstance(snapshot, dict) or snapshot.get("format") != recording.FORMAT:
        raise BadValue(f"{path} is not a snapshot. Take one with snapshot.yml.")
    if snapshot.get("schema") != recording.SCHEMA:
        raise BadValue(
            f"{path} has schema {snapshot.get('schema')}, and this release reads {recording.SCHEMA}. "
            "Upgrade rdma.fabric."
        )
    for section in recording.SECTIONS:
        if not isinstance(snapshot.get(section), dict):
            raise BadValue(f"{path} lacks its {section}. Take it again with snapshot.yml.")
    return recording.Replay(snapshot)
