"""A card's Vital Product Data: the label on the board, readable by root."""

from typing import Dict

_PRODUCT_NAME, _READ_ONLY_FIELDS = 0x82, 0x90


def parse(data: bytes) -> Dict[str, str]:
    """Return the read-only fields by key (PN, SN, ...), and the product's name as `name`."""
    fields = {}
    position = 0
    # Only large resources carry data. Any other tag is the end, or a sign that there is no VPD.
    while position + 3 <= len(data) and 0x80 <= data[position] < 0xFF:
        start = position + 3
        end = start + int.from_bytes(data[position + 1 : start], "little")
        if data[position] == _PRODUCT_NAME:
            fields["name"] = _text(data[start:end])
        elif data[position] == _READ_ONLY_FIELDS:
            fields.update(_keyed_fields(data[start:end]))
        position = end
    return {key: value for key, value in fields.items() if value and value != "N/A"}


def _keyed_fields(body: bytes) -> Dict[str, str]:
    fields = {}
    position = 0
    while position + 3 <= len(body):
        end = position + 3 + body[position + 2]
        if end <= len(body):
            fields[_text(body[position : position + 2])] = _text(body[position + 3 : end])
        position = end
    return fields


def _text(raw: bytes) -> str:
    return raw.decode("ascii", "replace").strip(" \0")
