"""Being written."""

from dataclasses import dataclass
from typing import Any

from ..reading.selectors import Selective


@dataclass(frozen=True)
class SriovEntry(Selective):
    vfs: int | None


def read_sriov(value: Any) -> SriovEntry:
    raise NotImplementedError
