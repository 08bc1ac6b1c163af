"""The report's files."""

from __future__ import annotations

import json
from pathlib import Path

from ...module_utils.files import replace_file
from ...module_utils.machine import Data
from ..reading.documents import read_text
from ..reading.entries import BadValue
from .document import SCHEMA

NAME = "report.json"
SIZE_LIMIT = 1 << 30


def write(report: Data, folder: Path) -> Path:
    replace_file(str(folder / NAME), _as_json(report).encode())
    return folder / NAME


def _as_json(report: Data) -> str:
    """Give each host one line: grep and diff work on that, and indenting is ten times slower."""
    head = json.dumps({key: value for key, value in report.items() if key != "hosts"}, indent=1)
    hosts = ",\n".join(f"  {json.dumps(name)}: {json.dumps(host)}" for name, host in report["hosts"].items())
    return f'{head[:-2]},\n "hosts": {{\n{hosts}\n }}\n}}\n'


def read(path: Path) -> Data:
    path = path / NAME if path.is_dir() else path
    try:
        report = json.loads(read_text(path, SIZE_LIMIT))
    except (ValueError, RecursionError) as error:
        raise BadValue(f"{path} is not JSON ({error}). Give the {NAME} of a run, as it was written.") from None
    if not isinstance(report, dict) or not isinstance(report.get("hosts"), dict) or "schema" not in report:
        raise BadValue(f"{path} is not a report of rdma.fabric. Give the {NAME} of a run.")
    if report["schema"] != SCHEMA:
        raise BadValue(f"{path} has schema {report['schema']}, and this release reads {SCHEMA}. Upgrade rdma.fabric.")
    return report
