"""An entry of fabric_firmware_images."""

from __future__ import annotations

from typing import Any

from ..parsing import values
from ..parsing.entries import BadValue, Entry
from .catalogue import Source


def read_image_source(value: Any) -> Source:
    example = '/srv/firmware or {url: "https://mirror.example/fw.bin.zip", sha256: "..."}'
    if isinstance(value, str):
        value = {"url" if "://" in value else "path": value}
    entry = Entry(value, ("path", "url", "sha256", "board_id", "version"), example)
    entry.at_least_one("path", "url")
    entry.at_most_one("path", "url")
    is_described = "board_id" in entry or "version" in entry
    if "url" in entry:
        source = Source(url=entry.require("url", _url), sha256=entry.require("sha256", values.sha256))
    else:
        source = Source(path=str(entry.require("path", values.path)))
    if is_described:
        from .manifests import described

        return described(source, value)
    entry.at_most_one("path", "sha256")
    return source


def _url(value: Any) -> str:
    if not isinstance(value, str) or not value.strip().lower().startswith(("http://", "https://")):
        raise BadValue("it is not an http or https address. Give one, or use path for a file on the controller.")
    return value.strip()
