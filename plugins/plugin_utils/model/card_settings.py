"""A card's firmware settings, which the site states and which other resources can need."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ...module_utils.model.selection import DEFAULT_VENDOR
from ..parsing.selectors import Selective

# The resource that writes them.
NVCONFIG = "nvconfig"

Setting = bool | int | str
CardSettings = Mapping[str, Setting]


@dataclass(frozen=True)
class NvconfigEntry(Selective):
    settings: dict[str, Setting]

    @property
    def vendor(self) -> str:
        return DEFAULT_VENDOR


class NvconfigEntries(tuple[NvconfigEntry, ...]):
    """fabric_nvconfig."""
