"""fabric_matrix: the site's own rows, as a list or in YAML and CSV files."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...module_utils.model.versions import Driver
from ..knowledge.matrix import SITE_KEYS, Row, read_site_row
from ..knowledge.releases import Releases
from ..model.variables import Variables
from ..parsing import values
from ..parsing.documents import read_table, read_yaml
from ..parsing.entries import BadValue
from ..parsing.selectors import describe

if TYPE_CHECKING:
    from ..knowledge.card_matrix import CardRow

_HEADINGS = {
    **{key: key for key in SITE_KEYS},
    "adapter": "family",
    "adapter_family": "family",
    "board": "board_id",
    "driver_stack": "stack",
    "driver_version": "driver",
    "firmware_version": "firmware",
    "minimum_firmware": "minimum",
}


def read_site_matrix(variables: Variables, releases: Releases) -> tuple[tuple[Row, ...], tuple[CardRow, ...]]:
    """Return the rows for NVIDIA's cards, and those for other vendors'."""
    rows = variables.read_each(_items(variables), partial(read_site_row, releases=releases))
    parts = [(place, part) for place, row in rows if isinstance(row, Row) for part in row.by_major()]
    others = [(place, row) for place, row in rows if not isinstance(row, Row)]
    return (
        variables.agreeing(parts, _subject, Row.demand),
        variables.agreeing(others, lambda row: row.subject(), lambda row: row.demand()),
    )


def _subject(row: Row) -> str:
    majors = "" if "family" in row.selector else f" with firmware {row.versions[0].major}.x"
    ruled_out = " (unsupported)" if row.kind == "unsupported" else ""
    driver = row.drivers and Driver(row.drivers[0].line, row.drivers[0].module_build)
    return f"{describe(row.selector)}{majors} under {' '.join(map(str, filter(None, (row.stack, driver))))}{ruled_out}"


def _items(variables: Variables) -> Iterator[tuple[str, Any]]:
    for place, item in variables.items("fabric_matrix"):
        if not isinstance(item, str):
            yield place, item
            continue
        rows: list[tuple[str, Any]] = []
        with variables.checking(place):
            rows = _file_rows(values.path(item))
        yield from ((f"{place}: {position}", row) for position, row in rows)


@cache
def _file_rows(path: Path) -> list[tuple[str, Any]]:
    if path.suffix.lower() not in (".yml", ".yaml", ".json"):
        return [(f"{path}, line {line}", row) for line, row in read_table(path, _HEADINGS)]
    document = read_yaml(path)
    rows = document.get("fabric_matrix") if isinstance(document, dict) else document
    if not isinstance(rows, list):
        raise BadValue(f"{path} does not hold a list of rows. Begin each row with a dash.")
    return [(f"{path}, entry {number}", row) for number, row in enumerate(rows, 1)]
