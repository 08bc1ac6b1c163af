"""Picking values out of what tools print for people."""

from __future__ import annotations

import re


def first(pattern: str, text: str) -> str | None:
    """Return the pattern's one group at its first match. ^ and $ match at each line."""
    match = re.search(pattern, text, re.MULTILINE | re.ASCII)
    return match[1].strip() or None if match else None


def field(label: str, text: str) -> str | None:
    """Return the rest of the line `label: ...`."""
    return first(rf"^[ \t]*{label}:(.*)", text)


def sections(heading: str, text: str) -> list[tuple[str, str]]:
    """Cut a text at each heading, and return the heading's one group with what follows it."""
    parts = re.split(heading, text, flags=re.MULTILINE | re.ASCII)
    return list(zip(parts[1::2], parts[2::2], strict=True))
