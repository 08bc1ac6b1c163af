"""Text, YAML and CSV files, as people and their programs save them."""

from __future__ import annotations

import codecs
import csv
import io
import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from .entries import BadValue, at, shown, suggestion

SIZE_LIMIT = 8 * 1024 * 1024
DEPTH_LIMIT = 20
ITEM_LIMIT = 200_000
ROW_LIMIT = 20_000
_HEADER_ROWS_SEARCHED = 20
_ANNOTATIONS = ("note", "comment", "remark", "owner", "date", "ticket")
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise BadValue(
            f"cannot read {path}: {error.strerror}. A relative path starts at the working directory."
        ) from None
    if len(content) > limit:
        raise BadValue(f"{path} is over the limit of {limit >> 20} MiB. Check that it is the right file.")
    return content


def read_text(path: Path, limit: int = SIZE_LIMIT) -> str:
    content = read_bytes(path, limit)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BadValue(f"{path} is a workbook or an archive. Save the sheet as CSV.")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def read_yaml(path: Path) -> Any:
    text = read_text(path)
    try:
        with at(str(path)):
            _check_structure(text)
            return plain(parse_yaml(text))
    except (yaml.YAMLError, ValueError) as error:
        raise BadValue(f"{path} is not valid YAML: {' '.join(str(error).split())}. Mend that line.") from None


def parse_yaml(text: str) -> Any:
    """Parse with no limits, which is for the collection's own files."""
    return yaml.load(text, Loader=_LOADER)  # noqa: S506 (both loaders are safe ones)


def _check_structure(text: str) -> None:
    """Refuse what would overflow the C parser's stack, and a repeated key, of which YAML keeps only the last."""
    levels: list[list[Any]] = [[]]
    count = 0
    for event in yaml.parse(text, Loader=_LOADER):
        if isinstance(event, yaml.NodeEvent):
            count += 1
            _check_limits(len(levels) - 1, count)
            levels[-1].append(event)
        if isinstance(event, yaml.CollectionStartEvent):
            levels.append([])
        elif isinstance(event, yaml.SequenceEndEvent):
            levels.pop()
        elif isinstance(event, yaml.MappingEndEvent):
            _check_keys(levels.pop()[::2])


def _check_keys(keys: list[Any]) -> None:
    seen = set()
    for key in (key for key in keys if isinstance(key, yaml.ScalarEvent)):
        if key.value in seen:
            line = key.start_mark.line + 1 if key.start_mark else "?"
            raise BadValue(
                f"line {line} repeats the key {shown(key.value)}. Keep one, or begin a new entry with a dash."
            )
        seen.add(key.value)


def _check_limits(depth: int, count: int) -> None:
    if depth > DEPTH_LIMIT:
        raise BadValue(f"it is nested more than {DEPTH_LIMIT} deep. Check its brackets and indentation.")
    if count > ITEM_LIMIT:
        raise BadValue(f"it has more than {ITEM_LIMIT:,} values. Use wildcards, or split it among groups.")


def plain(value: Any) -> Any:
    """Copy a value into JSON's types, without Ansible's wrappers and within the limits of size and depth."""
    counter = itertools.count(1)

    def copy(item: Any, depth: int) -> Any:
        _check_limits(depth, next(counter))
        if item is None or isinstance(item, bool):
            return item
        if isinstance(item, int | float):
            return int(item) if isinstance(item, int) else float(item)
        if isinstance(item, Mapping):
            return {copy(str(key), depth): copy(inner, depth + 1) for key, inner in item.items()}
        if isinstance(item, list | tuple):
            return [copy(inner, depth + 1) for inner in item]
        return str.__str__(str(item))

    return copy(value, 0)


def read_table(path: Path, columns: Mapping[str, str]) -> list[tuple[int, dict[str, str]]]:
    """Return a CSV file's rows with their line numbers. `columns` maps each accepted heading to its key."""
    text = read_text(path)
    if len(re.findall(r"\w.*", text)) > ROW_LIMIT:
        raise BadValue(f"{path} has more than {ROW_LIMIT:,} rows. Check that it is the right file.")
    for delimiter in ",;\t|":
        rows = _rows(path, text, delimiter)
        for position, (_line, cells) in enumerate(rows[:_HEADER_ROWS_SEARCHED]):
            names = [re.sub(r"[^a-z0-9]+", "_", cell.lower()).strip("_") for cell in cells]
            if sum(name in columns for name in names) >= 2:
                return _records(path, _keys(path, names, columns), rows[position:])
    wanted = ", ".join(dict.fromkeys(columns.values()))
    raise BadValue(f"{path} has no header row. Add one that names its columns, out of: {wanted}.")


def _rows(path: Path, text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    try:
        rows = [(reader.line_num, [_cell(cell) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise BadValue(f"{path}, line {reader.line_num}: {error}. Save the sheet as CSV again.") from None
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def _cell(cell: str) -> str:
    """Undo the two ways in which a spreadsheet is told that 24.10 is text."""
    return re.sub(r"^'|^=\"(.*)\"$", r"\1", cell.strip(" \t\r\n\xa0\ufeff\u200b\x1a")).strip()


def _keys(path: Path, headings: list[str], columns: Mapping[str, str]) -> list[str]:
    """A misspelt heading is an error, since dropping its column could widen every row."""
    keys = [columns.get(heading, "") for heading in headings]
    for heading, key in zip(headings, keys, strict=True):
        if heading and not key and not heading.startswith(_ANNOTATIONS):
            mend = suggestion(heading, dict.fromkeys(columns.values()))
            raise BadValue(
                f"{path} has a column {shown(heading)}, which is not known. {mend} "
                "One whose heading begins with Note is ignored."
            )
        if key and keys.count(key) > 1:
            raise BadValue(f"{path} has two columns for {key}. Keep one.")
    return keys


def _records(path: Path, keys: list[str], rows: list[tuple[int, list[str]]]) -> list[tuple[int, dict[str, str]]]:
    (_line, header), *body = rows
    records = []
    for line, cells in body:
        if any(cells[len(keys) :]):
            raise BadValue(f"{path}, line {line} has more cells than the header. Quote a cell that holds a separator.")
        if cells != header:
            records.append((line, {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell}))
    return records
